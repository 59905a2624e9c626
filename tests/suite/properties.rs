//! Seeded random tests. `DRYHOOK_ROUNDS` multiplies their rounds, which turns them into a fuzzer.

use std::fs;
use std::sync::Arc;

use dryhook::protocol::payload::{self, Payload};
use dryhook::protocol::{Answer, EventKind, Matcher};
use dryhook::replay::{self, Recording, ScriptPolicy};
use dryhook::rule::{EvalMode, Rule, drafts};
use dryhook::settings::export::{self, ExportOptions};
use dryhook::settings::{Scope, hooks};
use dryhook::transcript::{self, SessionFiles};
use dryhook::{live, review};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::scratch::Scratch;
use crate::story::Story;
use crate::{blocking, data, scratch};

fn seeds(rounds: u64) -> impl Iterator<Item = (u64, Rng)> {
    let factor = std::env::var("DRYHOOK_ROUNDS").map_or(1, |factor| factor.parse().unwrap());
    (0..rounds * factor).map(|seed| (seed, Rng::with_seed(seed)))
}

fn pick<'a>(rng: &mut Rng, from: &[&'a str]) -> &'a str {
    from[rng.usize(..from.len())]
}

fn read(scratch: &Scratch, bytes: &[u8]) -> Recording {
    let path = scratch.project.join("read.jsonl");
    fs::write(&path, bytes).unwrap();
    Recording::new(
        transcript::read(
            &SessionFiles {
                files: vec![path],
                bytes: 0,
            },
            &scratch.places(),
        ),
        [].into(),
    )
}

fn random_rule(rng: &mut Rng, id: usize) -> String {
    let about = [
        "runs = 'make'",
        "writes = '*.rs'",
        "tool = 'Read'",
        "writes = '*', failed = true",
        "runs = 'make', failed = false",
        "output = 'bad'",
    ];
    let since = [
        "'session'",
        "'turn'",
        "'fired'",
        "'compaction'",
        "{ runs = 'ls' }",
        "['turn', { writes = '*' }]",
    ];
    let on = pick(
        rng,
        &[
            "PreToolUse",
            "PostToolUse",
            "PostToolBatch",
            "Stop",
            "UserPromptSubmit",
        ],
    );
    let same_path = on.contains("Tool") && rng.u8(..4) == 0;
    let seen = format!(
        "seen = {{ {}, at_least = {}, same_path = {same_path}, since = {} }}",
        pick(rng, &about),
        rng.u8(1..4),
        pick(rng, &since)
    );
    let own = pick(
        rng,
        if on.contains("Tool") {
            &[
                "",
                "when.writes = '*'",
                "when.runs = 'ls'",
                "when.prompt = 'fix'",
            ]
        } else {
            &["", "when.prompt = 'fix'"]
        },
    );
    let once = pick(
        rng,
        &[
            "",
            "",
            "once = 'turn'",
            "once = 'compaction'",
            "once = 'session'",
        ],
    );
    format!(
        "on = '{on}'\naction = '{}'\nmessage = 'rule {id}'\n{once}\n{own}\n{}.{seen}\n",
        if on == "Stop" { "block" } else { "remind" },
        pick(rng, &["when", "unless"])
    )
}

fn random_story(rng: &mut Rng, scratch: &Scratch) -> Story {
    let mut story = Story::new("s", &scratch.project).prompt("Go.");
    for _ in 0..40 {
        let file = json!({ "file_path": pick(rng, &["a.rs", "b.rs", "c.md"]) });
        let (result, is_error) = [
            ("ok", false),
            ("bad", false),
            ("Exit code 1 bad", true),
            ("<tool_use_error>no", true),
            ("The user doesn't want to", true),
        ][rng.usize(..5)];
        story = match rng.u8(..12) {
            0 => story.say("Done.").prompt(pick(rng, &["fix it", "hello", "<task-notification>fix</task-notification>", "Stop hook feedback:\nx"])),
            1 => story.say("Done.").prompt("fix").say("Done.").prompt("more"),
            2 => {
                story.records.push(json!({ "type": "system", "subtype": "compact_boundary", "uuid": rng.u64(..).to_string() }));
                story
            }
            3..6 => story.call_with(pick(rng, &["Edit", "Read"]), file, result, is_error),
            _ => story.call_with("Bash", json!({ "command": pick(rng, &["make", "ls", "make | cat", "touch a.rs && make", "make && ls", "ls; rm b.rs"]) }), result, is_error),
        };
    }
    story.say("Done.")
}

/// The hook is given only what the exported matchers let through, and has no transcript to lean on.
#[test]
fn folding_payloads_live_equals_replay() {
    let mut firings = 0;
    for (seed, mut rng) in seeds(60) {
        let scratch = scratch();
        let places = scratch.places();
        (0..3).for_each(|id| scratch.rule(&format!("r{id}"), &random_rule(&mut rng, id)));
        let rules: Vec<Arc<Rule>> = drafts::load(&[], &places)
            .unwrap()
            .iter()
            .map(|draft| draft.rule(&places).unwrap().into())
            .collect();
        export::install(&rules, ExportOptions::default(), &places)
            .unwrap()
            .apply()
            .unwrap();
        let registered = hooks::Settings::read(&Scope::Project.files(&places).settings)
            .unwrap()
            .hooks;
        let recording = read(&scratch, random_story(&mut rng, &scratch).text().as_bytes());
        let results = review::review(&rules, &recording, &ScriptPolicy::default());
        for (index, step) in recording.steps().filter(|(_, step)| step.reached_hooks) {
            let passes = |kind: EventKind, matcher: &Matcher| {
                kind == step.event.kind
                    && step
                        .event
                        .subject()
                        .is_none_or(|name| matcher.matches(name))
            };
            let mut payload = payload::write(&step.event);
            payload["transcript_path"] = "/nowhere".into();
            let mut answer = Answer::default();
            if registered
                .iter()
                .any(|hook| passes(hook.kind, &hook.matcher))
            {
                let text = payload.to_string();
                let event = serde_json::from_str::<Payload>(&text)
                    .unwrap()
                    .into_event("/home")
                    .unwrap()
                    .unwrap();
                let troubles;
                (answer, troubles) = live::respond(event, &text, &places);
                assert_eq!(troubles, [""; 0]);
            }
            let fired = rules.iter().zip(&results).filter_map(|(rule, result)| {
                Some((
                    &**rule,
                    &result.replay.firings[result.replay.firing_at(index)?],
                ))
            });
            assert_eq!(
                answer,
                replay::combined(&step.event, fired),
                "seed {seed}: {payload}"
            );
            firings += usize::from(answer != Answer::default());
        }
    }
    assert!(firings > 300);
}

#[test]
fn no_shortcut_changes_a_verdict_and_no_line_breaks_the_analysis() {
    let scratch = scratch();
    let cases = data("runs.jsonl") + &data("writes.jsonl");
    let cases: Vec<String> = cases
        .lines()
        .map(|line| {
            serde_json::from_str::<Value>(line).unwrap()["command"]
                .as_str()
                .unwrap()
                .into()
        })
        .collect();
    let hidden = [
        "cat .e*",
        "a=.e; cat $a*",
        "cat {x,.e}?v",
        "cat $(echo .)[e]nv",
        "rm -r ./",
        "cd $(mktemp -d); touch x",
    ];
    let cases = [
        cases,
        hidden.repeat(5).into_iter().map(String::from).collect(),
    ]
    .concat();
    let pieces = [
        "''", "\"\"", "\\", "\\\n", "$x", "${x}", "$(echo)", "`", "\"", "'", "{,}", ";", " && ",
        "|sh", "(", ")", "é", "\n", "*", " x=; ", "$'", "<<E\n", "#", " ", "-", "=",
    ];
    let conditions = [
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
    for (seed, mut rng) in seeds(20) {
        let mut story = Story::new("s", &scratch.project);
        for case in &cases {
            let mut command = case.clone();
            for _ in 0..rng.usize(..4) {
                command.insert_str(
                    command.floor_char_boundary(rng.usize(..=command.len())),
                    pick(&mut rng, &pieces),
                );
            }
            story = story.bash(&command);
        }
        let recording = read(&scratch, story.text().as_bytes());
        for condition in conditions {
            let rule = Rule::parse("r", &blocking(&format!("when.{condition}"))).unwrap();
            let locked = Rule::from_definition("r", rule.definition.clone()).unwrap();
            for (index, _) in recording
                .steps()
                .filter(|(_, step)| rule.applies_to(&step.event))
            {
                let facts = recording.facts(index);
                let (quick, plain) = (
                    locked.judge(&facts, None, EvalMode::Quick),
                    rule.judge(&facts, None, EvalMode::Explain),
                );
                assert_eq!(
                    quick.judgment,
                    plain.judgment,
                    "seed {seed}: {condition} on {:?}",
                    recording.summary(index)
                );
                let call = facts.calls().next().unwrap();
                dryhook::shell::blank(
                    call.command.as_ref().unwrap(),
                    &dryhook::shell::inert_ranges(call.line().unwrap()),
                );
            }
        }
    }
}

/// A space in front of each line keeps the reader from skimming it.
#[test]
fn skimming_gives_what_full_parsing_gives() {
    let scratch = scratch();
    let files = ["tests/data/golden", "recordings/sessions"]
        .map(|folder| walkdir::WalkDir::new(crate::in_repository(folder)));
    let paths = files
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.into_path());
    let tricks = [
        r#"\"cwd\":\"/x\"}]},\"uuid\":"#,
        r#"\\"#,
        r"\ud83d",
        "{",
        r#"\"is_error\":true"#,
        ",{",
    ];
    let mut rng = Rng::with_seed(1);
    for path in paths.filter(|path| path.extension().is_some_and(|end| end == "jsonl")) {
        let text = fs::read_to_string(&path).unwrap();
        let odd = text.replace(
            r#""stdout":""#,
            &format!(
                r#""cwd":"/x","userType":1,"stdout":"{}"#,
                pick(&mut rng, &tricks)
            ),
        );
        let odd = odd.replace(
            r#""content":""#,
            &format!(r#""content":"{}"#, pick(&mut rng, &tricks)),
        );
        for text in [text, odd] {
            let [quick, plain] = [text.clone(), text.replace("\n{", "\n {")].map(|text| {
                let recording = read(&scratch, text.as_bytes());
                let steps = recording.steps().map(|(_, step)| {
                    (
                        payload::write(&step.event),
                        step.key,
                        step.tokens,
                        step.branch.clone(),
                    )
                });
                steps.collect::<Vec<_>>()
            });
            assert_eq!(quick, plain, "{}", path.display());
        }
    }
}

#[test]
fn damage_to_a_line_costs_at_most_that_line() {
    let scratch = scratch();
    let ids = |recording: &Recording| {
        recording
            .steps()
            .filter_map(|(_, step)| Some(step.started_call()?.id.clone()))
            .collect::<Vec<_>>()
    };
    for (seed, mut rng) in seeds(200) {
        let text = random_story(&mut rng, &scratch).text();
        let mut lines: Vec<Vec<u8>> = text.lines().map(Into::into).collect();
        let victim = rng.usize(..lines.len());
        let (line, own) = (&mut lines[victim], text.lines().nth(victim).unwrap());
        match (rng.u8(..3), rng.usize(..line.len())) {
            (0, at) => line.truncate(at),
            (1, at) => line[at] = rng.u8(..),
            (_, at) => drop(line.splice(
                at..at,
                pick(&mut rng, &["\\ud800", "\"", "{", "null", "\0", "\\"]).bytes(),
            )),
        }
        let damaged = read(&scratch, &lines.join(&b'\n'));
        damaged
            .steps()
            .for_each(|(_, step)| drop(payload::write(&step.event)));
        let (before, after) = (ids(&read(&scratch, text.as_bytes())), ids(&damaged));
        let may_be_lost = |id: &String| {
            own.contains(&format!("\"id\":\"{id}\""))
                || (own.contains("tool_use\"") && after.len() + 1 == before.len())
        };
        assert!(
            after.len() <= before.len()
                && before
                    .iter()
                    .all(|id| after.contains(id) || may_be_lost(id)),
            "seed {seed}"
        );
    }
}

#[test]
fn any_settings_file_comes_back_byte_for_byte() {
    let scratch = scratch();
    let places = scratch.places();
    let group = r#"{~"matcher"~:~"é\u00e9"~,~"hooks":[~{"type":"command","command":"x"}~]~}"#;
    let rule = |text: &str| Arc::new(Rule::parse("r", text).unwrap());
    let versions = [
        rule(&blocking("when.runs = 'ls'")),
        rule("on = 'Stop'\naction = 'block'\nmessage = 'x'"),
    ];
    for (seed, mut rng) in seeds(150) {
        let events = [
            "",
            "\"Stop\":~[~]",
            "\"PreToolUse\":~[~G~]",
            "\"PreToolUse\":[G~,~G],~\"SessionStart\":[]",
            "\"Stop\":[],\"Stop\":~[G]",
        ];
        let hooks = format!(
            "\"hooks\"~:~{{~{}~}}",
            pick(&mut rng, &events).replace('G', group)
        );
        let body = pick(
            &mut rng,
            &["", "H", "\"a\":~1.50", "\"a\":[~]~,~H", "H~,~\"z\":~{}"],
        )
        .replace('H', &hooks);
        let newline = pick(&mut rng, &["\n", "\r\n"]);
        let spaced = |piece: &str| {
            piece.to_owned()
                + &pick(&mut rng, &["", "", " ", "\n", "\n  ", "\n\t"]).replace('\n', newline)
        };
        let original: String = if seed % 25 == 0 {
            "~".into()
        } else {
            format!("~{{~{body}~}}~")
        }
        .split('~')
        .map(spaced)
        .collect();
        scratch.write(".claude/settings.json", &original);
        for version in versions
            .iter()
            .cycle()
            .skip(seed as usize % 2)
            .take(rng.usize(1..4))
        {
            let install = || {
                export::install(
                    std::slice::from_ref(version),
                    ExportOptions {
                        scope: Scope::Project,
                        ..ExportOptions::default()
                    },
                    &places,
                )
                .unwrap()
            };
            install().apply().unwrap();
            assert!(
                install().changes.is_empty(),
                "seed {seed}: a second export changes {original:?}"
            );
        }
        export::remove(&[], Scope::Project, &places)
            .unwrap()
            .apply()
            .unwrap();
        assert_eq!(
            scratch.read(".claude/settings.json"),
            original,
            "seed {seed}"
        );
    }
}
