//! Real command lines with random syntax thrown in.

use dryhook::replay::Recording;
use dryhook::rule::{EvalMode, Rule};
use dryhook::shell;
use fastrand::Rng;

use super::random::pick;
use super::{read, seeds};
use crate::story::Story;
use crate::{blocking, data_rows, scratch};

/// Commands that reach a file without spelling its name, which a scan for words would miss.
const HIDDEN_TARGETS: [&str; 6] = [
    "cat .e*",
    "a=.e; cat $a*",
    "cat {x,.e}?v",
    "cat $(echo .)[e]nv",
    "rm -r ./",
    "cd $(mktemp -d); touch x",
];

const SYNTAX: &[&str] = &[
    "''", "\"\"", "\\", "\\\n", "$x", "${x}", "$(echo)", "`", "\"", "'", "{,}", ";", " && ", "|sh",
    "(", ")", "é", "\n", "*", " x=; ", "$'", "<<E\n", "#", " ", "-", "=",
];

const CONDITIONS: &[&str] = &[
    "runs = 'git push'",
    "runs = 'go build'",
    "runs = 'rm -r -f'",
    "runs = 'npm inst*'",
    "via = 'bash'",
    "writes = 'locales/en.json'",
    "writes = '*.json'",
    "reads = 'en.json'",
    "reads = '.env'",
    "writes = '//tmp/'",
    "deletes = 'build'",
    "content = 'Hi'",
    "command = '(?i)PUSH'",
];

fn commands() -> Vec<String> {
    let mut commands = Vec::new();
    for case in [data_rows("runs.jsonl"), data_rows("writes.jsonl")].concat() {
        commands.push(case["command"].as_str().unwrap().into());
    }
    // These are few, so each gets several tries.
    for _ in 0..5 {
        commands.extend(HIDDEN_TARGETS.map(String::from));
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
    read(&scratch, story.text().as_bytes())
}

/// The quick evaluation of the rule from the lock agrees with the full one of its draft.
fn check_condition(condition: &str, recording: &Recording, seed: u64) {
    let draft = Rule::parse("r", &blocking(&format!("when.{condition}"))).unwrap();
    let locked = Rule::from_definition("r", draft.definition.clone()).unwrap();

    for (index, _) in recording
        .steps()
        .filter(|(_, step)| draft.applies_to(&step.event))
    {
        let facts = recording.facts(index);
        let quick = locked.judge(&facts, None, EvalMode::Quick);
        let full = draft.judge(&facts, None, EvalMode::Explain);
        assert_eq!(
            quick.judgment,
            full.judgment,
            "seed {seed}: {condition} on {:?}",
            recording.summary(index)
        );
    }
}

#[test]
fn no_shortcut_changes_a_verdict() {
    for seed in seeds(20) {
        let recording = mangled_session(seed);
        for condition in CONDITIONS {
            check_condition(condition, &recording, seed);
        }
    }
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
