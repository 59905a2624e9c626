//! A mark's test gives the verdict of the marked event, and keeps little of it.

use std::path::PathBuf;
use std::{env, fs};

use dryhook::author::marks::MarkableEvent;
use dryhook::replay::check::{Conduct, TestResult, run_test};
use dryhook::replay::{Recording, ScriptPolicy, replay_one};
use dryhook::rule::{Mark, Rule, templates};
use dryhook::transcript::{self, Search};

use super::mark;
use crate::story::Story;
use crate::{blocking, scratch, scratch_with_session};

/// Marks the command, and checks the command of the test that this gives.
#[track_caller]
fn check(conditions: &str, command: &str, word: &str, kept: &str) {
    let scratch = scratch_with_session(&[command]);
    scratch.rule("r", &blocking(conditions));
    mark(&scratch, "r", 0, word);

    let marked: toml_edit::DocumentMut = scratch.read_rule("r").parse().unwrap();
    assert_eq!(marked["test"][0]["command"].as_str(), Some(kept));
    scratch.run("test").exits(i32::from(word != "right"));
}

#[test]
fn a_firing_keeps_its_folder_and_each_statement_that_fires() {
    let push = "when.runs = 'git push'";
    let line = "cd api && unlock opensesame && git push a | cat; ls; git push b && unlock again";
    check(
        push,
        line,
        "wrong",
        "cd api && git push a | cat; git push b",
    );
    let looped = "unlock opensesame; for r in a b; do git push $r; done";
    check(push, looped, "right", "for r in a b; do git push $r; done");
}

#[test]
fn a_pass_keeps_what_the_rule_comes_near() {
    let line = "unlock opensesame && echo 'git push'";
    check("when.runs = 'git push'", line, "right", "echo 'git push'");
}

#[test]
fn a_miss_keeps_every_statement() {
    let line = "make && ./publish";
    check("when.runs = 'git push'", line, "missed", line);
}

#[test]
fn values_that_the_rule_does_not_need_are_masked() {
    let line = "MAGIC=opensesame NODE_ENV=production deploy --with q8Zr2LmX0p";
    let kept = "MAGIC=XXXXXXXXXX NODE_ENV=production deploy --with XXXXXXXXXX";
    check("when.runs = 'deploy'", line, "right", kept);
    let pinned = "git checkout 3fa9c01d";
    check(
        r"when.command = 'checkout [0-9a-f]{8}'",
        pinned,
        "right",
        pinned,
    );
}

#[test]
fn a_heredoc_keeps_the_lines_that_the_rule_needs() {
    let line = "cat > a.txt <<E\nopensesame\nFIXME\nmore\nE\nls";
    let kept = "cat > a.txt <<E\nFIXME\nE";
    check("when.content = 'F.X'", line, "right", kept);
}

#[test]
fn a_long_name_is_no_secret() {
    let line = "touch CustomerSubscriptionBillingController.java";
    check("when.writes = '*Controller.java'", line, "wrong", line);
}

#[test]
fn a_mask_keeps_the_classes_that_the_rule_asks_for() {
    let digits = r"when.command = 'TOKEN=[a-f]+\d+'";
    check(digits, "TOKEN=fade42 make", "right", "TOKEN=aaaa00 make");
}

#[test]
fn a_mark_whose_test_would_differ_is_refused() {
    let scratch = scratch_with_session(&["TOKEN=FAKE1 make"]);
    let rule = blocking("when.command = 'TOKEN=FA'");
    scratch.rule("r", &rule);

    let ran = scratch.run("mark r s.jsonl --at toolu_0 --as wrong");
    ran.exits(2).says("nothing was marked");
    assert_eq!(scratch.read_rule("r"), rule);
}

#[test]
#[cfg(unix)]
fn a_script_that_fails_does_not_fire() {
    let scratch = scratch_with_session(&["make"]);
    scratch.write(".claude/dryhook/no.sh", "#!/bin/sh\necho No. >&2; exit 1\n");
    scratch.rule("r", "on = 'PreToolUse'\nscript = 'no.sh'");

    scratch
        .run("mark r s.jsonl --at toolu_0 --as wrong")
        .exits(2);
    mark(&scratch, "r", 0, "missed");
    mark(&scratch, "r", 0, "right");
    scratch.run("test r").exits(0).says("marks 1/1 met");
}

#[test]
fn a_place_that_two_files_have_is_refused() {
    let scratch = scratch();
    scratch.rule("r", &blocking("when.runs = 'make'"));
    for name in ["a", "b"] {
        let story = Story::new(name, &scratch.project).prompt(name);
        let text = story.bash(&format!("make {name}")).text();
        scratch.write(format!("{name}/s.jsonl"), &text.replace("toolu_", name));
    }

    let ran = scratch.run("mark r a b --at s.jsonl:2 --as right");
    ran.exits(2).says("could be any of");
    let ran = scratch.run("mark r a b --at b/s.jsonl:2 --as right");
    ran.exits(0).says("make b");
}

#[test]
fn a_transcript_that_cannot_be_read_is_a_finding() {
    let scratch = scratch_with_session(&["make"]);
    scratch.rule("r", &blocking("when.runs = 'make'"));
    scratch.write("bad.jsonl", "not a transcript\n");

    for command in ["groups r", "fixes r", "mark r --at toolu_0 --as right"] {
        scratch
            .run(&format!("{command} s.jsonl bad.jsonl"))
            .exits(1);
    }
}

#[test]
fn an_id_that_names_no_event_is_pointed_out() {
    let scratch = scratch();
    let test = "[[test]]\nexpect = 'fire'\nmark = 'right'\nid = 'first'\ncommand = 'make'";
    scratch.rule("r", &blocking(&format!("when.runs = 'make'\n{test}")));

    scratch.run("test").exits(0).says("marks no event");
}

#[test]
fn a_gate_is_marked_on_a_write_in_an_added_worktree() {
    let scratch = scratch_with_session(&["git worktree add /srv/wt", "touch /srv/wt/a.go"]);
    let gate = "on = 'Stop'\naction = 'block'\nmessage = 'No.'\nwhen.seen.writes = './*.go'";
    scratch.rule("r", gate);

    let rows = scratch.run("replay s.jsonl --json").rows();
    let at = format!("s.jsonl:{}", rows[0]["line"]);
    scratch
        .run(&format!("mark r s.jsonl --at {at} --as right"))
        .exits(0);
    scratch.run("test").exits(0);
}

#[test]
fn a_command_is_respelled_without_the_separator_after_it() {
    let scratch = scratch();
    scratch.rule("r", &blocking("when.runs = 'make'"));

    let spellings = scratch.run("respell r make&&ls --json").column("command");
    assert_eq!(spellings[0], "make");
}

/// Marks the firings and passes of every template as right. `DRYHOOK_SESSIONS` names a folder of
/// transcripts to take in place of the demo's.
#[test]
fn the_templates_can_be_marked_on_recorded_sessions() {
    let demo = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("recordings");
    let folder = env::var_os("DRYHOOK_SESSIONS").map_or(demo, PathBuf::from);
    let places = scratch().places();
    let sources = Search::Paths(vec![fs::canonicalize(folder).unwrap()]).sources(&places);

    let mut tally = MarkTally::default();
    for source in sources.unwrap() {
        let recording = Recording::new(
            transcript::read(&source, &places, transcript::ReadingDepth::Events),
            [].into(),
        );
        for template in templates::all() {
            let rule = Rule::parse(template.name, template.text).unwrap();
            if rule.script().is_none() {
                tally.mark_all(&rule, template.text, &recording);
            }
        }
    }

    println!("{} firings, {} passes", tally.firings, tally.passes);
    assert!(tally.firings > 0 && tally.passes > 0);
    assert!(tally.refused.is_empty(), "{}", tally.refused.join("\n"));
}

#[derive(Default)]
struct MarkTally {
    firings: usize,
    passes: usize,
    refused: Vec<String>,
}

impl MarkTally {
    /// Passes are many and alike, so only one in this many is marked.
    const PASS_STRIDE: u32 = 11;

    fn mark_all(&mut self, rule: &Rule, text: &str, recording: &Recording) {
        let policy = &ScriptPolicy::default();
        let replay = &replay_one(rule, recording, policy);
        for step in replay.asked_steps() {
            let event = MarkableEvent {
                rule,
                recording,
                replay,
                step,
                policy,
            };
            match event.conduct() {
                Conduct::Passes if step % Self::PASS_STRIDE != 0 => continue,
                Conduct::Passes => self.passes += 1,
                Conduct::Fires | Conduct::Approves => self.firings += 1,
            }

            let place = dryhook::report::replay::place(recording, step);
            let Ok(marked) = event.apply(text, Some(Mark::Right)) else {
                let conduct = event.conduct();
                self.refused
                    .push(format!("{} {conduct:?} {place}", rule.id));
                continue;
            };
            let marked = Rule::parse(&rule.id, &marked).unwrap();
            let result = run_test(&marked, marked.tests.last().unwrap(), &[].into(), policy);
            assert_eq!(result, TestResult::Passed, "{} at {place}", rule.id);
        }
    }
}
