//! Real command lines with random syntax thrown in.

use std::collections::BTreeSet;

use dryhook::base::{glob, path};
use dryhook::facts::CallFacts;
use dryhook::replay::Recording;
use dryhook::rule::{EvalMode, Rule};
use dryhook::shell::{self, Access, Target, Word};
use dryhook::transcript::ReadingDepth;
use fastrand::Rng;

use super::random::pick;
use super::{read_to_depth, seeds};
use crate::story::Story;
use crate::{blocking, data_rows, scratch};

/// Commands with a word or a file that they do not spell, and plain ones that come close.
const HIDDEN_TARGETS: &[&str] = &[
    "rm -rf ~",
    "cd && cat notes",
    "cd .. && grep -r key .",
    "cat $PWD/a ${X:-b}c",
    "pwd | xargs ls",
    r"echo -e 'ls\nrm a' | sh",
    "find src -name '*.o' -delete",
    "rg -g '*.{env,pem}' key",
    "git -C api diff --output=patch",
    "git clean -fd && go build -o bin/app",
    "sort -o f f; uniq a b; sed -n 1p c",
    "cat .e*",
    "a=.e; cat $a*",
    "cat {x,.e}?v",
    "cat $(echo .)[e]nv",
    "rm -r ./",
    "cd $(mktemp -d); touch x",
    "npm run test && cargo build && gh pr list",
    "go test -coverprofile c ./... && cargo fmt",
    "uv run ruff format src; npx eslint --fix a",
    "git checkout a* && git stash -- b && git restore c",
    "sed -i s/a/b/ c; awk -i inplace 1 d; ln -s e f",
    "curl -O a.org/b; wget a.org/c; tar -xf d; make e",
    "cd gen && tar xf ../a.tgz",
    "pnpm run prettier -w a; npm install; uv add b",
    "yarn $X; (yarn)",
    "pip3.12 install a; docker rm a",
    "ssh web 'cat .env' > a",
    "if ls; then d=a; else d=b; fi; cat $d",
    "ls a && cd a || cd b; cat c",
    "d=a; . env; cat $d",
    "f=a/b.c; cat $f:h $f:t:r ${f:e}",
    "f=(a b); cat $f[2]",
    "=rm a; cat =ls",
    "cat .(env|npmrc) v{1..3} {a..c}",
    "echo x>!a; echo y>|b",
    "HUSKY=0 git commit; env CI=1 ls",
    "export STAGE=a; declare -x MODE=b; ls",
    "curl -F f=@notes.txt; git show HEAD:a.rs",
    "python -c 'open(\"~/notes\")'",
];

const SYNTAX: &[&str] = &[
    "''", "\"\"", "\\", "\\\n", "$x", "${x}", "$(echo)", "`", "\"", "'", "{,}", ";", " && ", "|sh",
    "(", ")", "é", "\n", "*", " x=; ", "$'", "<<E\n", "#", " ", "-", "=", "~", " ~/", ">", "&",
    " 2>&1 ", " =", ":h", "[1]", "{1..2}", "(a|b)", ">!", " || ",
];

fn commands() -> Vec<String> {
    let mut commands = Vec::new();
    for case in [data_rows("runs.jsonl"), data_rows("writes.jsonl")].concat() {
        commands.push(case["command"].as_str().unwrap().into());
    }
    // These are few, so each gets several tries.
    for _ in 0..5 {
        commands.extend(HIDDEN_TARGETS.iter().copied().map(String::from));
    }
    commands
}

/// A session that runs each command, with up to three pieces of syntax inserted anywhere.
fn mangled_session(seed: u64) -> Recording {
    let mut rng = Rng::with_seed(seed);
    let scratch = scratch();
    let mut story = Story::begin(&scratch);
    for mut command in commands() {
        for _ in 0..rng.usize(..4) {
            let at = command.floor_char_boundary(rng.usize(..=command.len()));
            command.insert_str(at, pick(&mut rng, SYNTAX));
        }
        story = story.bash(&command);
    }
    // The depth decides whether rules go by the outlines of lines.
    let depth = [ReadingDepth::Story, ReadingDepth::Events][seed as usize % 2];
    read_to_depth(&scratch, story.text().as_bytes(), depth)
}

/// Conditions on what parsing finds in the call. Nearly all hold, so a shortcut that overlooks a
/// word or a file fails on one of them.
fn conditions_from(call: &CallFacts) -> BTreeSet<String> {
    let mut conditions = BTreeSet::new();
    for act in call.acts() {
        for file in act.named_files() {
            conditions.insert(condition(
                "names",
                &format!("/{}", glob::escape(&file.path)),
            ));
        }
    }
    for command in &call.line().unwrap().commands {
        for setting in &command.env {
            conditions.insert(format!("when.env = {{ '{}' = '*' }}", setting.name));
        }
        for pattern in command.spellings().flat_map(runs_patterns) {
            for key in ["runs", "via", "piped_from"] {
                conditions.insert(condition(key, &pattern));
            }
        }
        for target in &command.targets {
            conditions.extend(file_conditions(target));
        }
    }
    conditions
}

fn condition(key: &str, value: &str) -> String {
    format!("when.{key} = {}", serde_json::Value::from(value))
}

/// The program alone, and with each longer run of its first operands.
fn runs_patterns(words: &[Word]) -> Vec<String> {
    let mut pattern = glob::escape(shell::program(words));
    let mut patterns = vec![pattern.clone()];
    for operand in shell::options::Args::of(words).operands().take(3) {
        pattern = format!("{pattern} {}", glob::escape(&operand.text));
        patterns.push(pattern.clone());
    }
    let aliases: Vec<String> = patterns.iter().flat_map(|each| aliases_of(each)).collect();
    [patterns, aliases].concat()
}

/// The other spellings of the command, which the line does not have.
fn aliases_of(command: &str) -> Vec<String> {
    let mut found = Vec::new();
    for group in shell::aliases::groups(|program| command.starts_with(program)) {
        let spellings = group
            .spellings()
            .map(|words| words.collect::<Vec<_>>().join(" "));
        let spellings: Vec<String> = spellings.collect();
        if spellings.iter().any(|spelling| spelling == command) {
            found.extend(spellings);
        }
    }
    found
}

/// Conditions on the whole path, on each of its names, and on files that it may stand for.
fn file_conditions(target: &Target) -> Vec<String> {
    let whole = glob::escape(&target.path);
    let mut globs = vec![
        format!("/{whole}"),
        format!("/{whole}/inner"),
        ".env".into(),
    ];
    globs.extend(whole.split('/').map(|name| format!("//**/{name}")));
    globs.push(path::name(&target.path).replace(['*', '?'], "z"));

    let keys: &[&str] = match target.access {
        Access::Read => &["reads"],
        Access::Write => &["writes", "creates"],
        Access::Delete => &["writes", "deletes"],
    };
    let mut conditions = Vec::new();
    for key in keys {
        conditions.extend(globs.iter().map(|glob| condition(key, glob)));
    }
    if target.content.is_some() {
        conditions.push(condition("content", "."));
    }
    conditions
}

#[test]
fn no_shortcut_changes_a_verdict() {
    let mut compared = 0;
    for seed in seeds(6) {
        let recording = mangled_session(seed);
        for (index, _) in recording
            .steps()
            .filter(|(_, step)| step.started_call().is_some())
        {
            let facts = recording.facts(index);
            for condition in conditions_from(facts.calls().next().unwrap()) {
                // Not every word can stand in a rule.
                let Ok(draft) = Rule::parse("r", &blocking(&condition)) else {
                    continue;
                };
                let locked = Rule::from_definition("r", draft.definition.clone()).unwrap();

                assert_eq!(
                    locked.judge(&facts, None, EvalMode::Quick).judgment,
                    draft.judge(&facts, None, EvalMode::Explain).judgment,
                    "seed {seed}: {condition} on {:?}",
                    recording.summary(index)
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 5000, "{compared}");
}

#[test]
fn blanking_the_inert_text_of_a_line_never_panics() {
    for seed in seeds(20) {
        let recording = mangled_session(seed);
        for (index, _) in recording
            .steps()
            .filter(|(_, step)| step.started_call().is_some())
        {
            let facts = recording.facts(index);
            let call = facts.calls().next().unwrap();
            let inert = shell::inert_ranges(call.line().unwrap());
            shell::blank(call.command.as_ref().unwrap(), &inert);
        }
    }
}
