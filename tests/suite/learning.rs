//! What keeps the output short and calm: groups in the help, remarks on a rule that does not fire,
//! and one line for many warnings.

use crate::scratch::Ran;
use crate::{blocking, scratch, scratch_with_session};

const FIRES_ON_RM: &str = "test = [{ expect = 'fire', command = 'rm a' }]";

fn times(ran: &Ran, text: &str) -> usize {
    ran.stdout.matches(text).count() + ran.stderr.matches(text).count()
}

#[test]
fn help_begins_with_the_main_loop() {
    for flag in ["-h", "--help", "help"] {
        let help = scratch().run(flag).exits(0).stdout;
        let places = [
            "  activity ",
            "  new ",
            "  replay ",
            "  export ",
            "  doctor ",
            "  man ",
        ]
        .map(|command| help.find(command).unwrap());
        assert!(places.is_sorted(), "{help}");
    }
    scratch().run("replay --help").exits(0).says("--fail-on");
}

#[test]
fn the_reasons_for_no_firing_are_told_apart() {
    for (conditions, tests, expected) in [
        (
            "when.runs = 'rm'",
            FIRES_ON_RM,
            "a test shows that it can fire",
        ),
        (
            "when.runs = 'rn'",
            FIRES_ON_RM,
            "neither here nor where its tests expect",
        ),
        ("when.runs = 'rm'", "", "add a test to see that it can fire"),
        ("tool = 'WebFetch'", "", "no event of its kind was recorded"),
        (
            "when.writes = '/etc/hosts'",
            "",
            "it has a warning: one slash",
        ),
    ] {
        let scratch = scratch_with_session(&["ls"]);
        scratch.rule("r", &blocking(&format!("{conditions}\n{tests}")));
        scratch.run("replay s.jsonl").exits(0).says(expected);
    }
}

#[test]
fn what_several_rules_share_is_said_once() {
    let scratch = scratch_with_session(&["ls"]);
    for id in ["a", "b", "c"] {
        scratch.rule(id, &blocking(&format!("when.runs = 'rm'\n{FIRES_ON_RM}")));
    }

    let replay = scratch.run("replay s.jsonl").says("a, b, c: nothing here");
    assert_eq!(times(&replay, "sets it off"), 1);
    scratch
        .run("drift s.jsonl")
        .says("a, b, c: no firing to chart");
    let export = scratch
        .run("export --docs --dry-run")
        .says("a, b, c have no `why`");
    assert_eq!(times(&export, "expects it to pass"), 1);
}

#[test]
fn skipped_lines_of_one_kind_make_one_warning() {
    let scratch = scratch_with_session(&["ls"]);
    let damaged = "garbage\n".repeat(7) + &scratch.read("s.jsonl");
    scratch.write("s.jsonl", &damaged);

    let ran = scratch.run("calls s.jsonl").says("skipped 7 lines");
    assert_eq!(ran.stderr.lines().count(), 1);
}
