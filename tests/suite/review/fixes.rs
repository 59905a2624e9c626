//! Groups of firings, the edits that are proposed for them, and the difference that those make.

use super::mark;
use crate::scratch::Scratch;
use crate::{blocking, scratch_with_session};

fn with_go_builds() -> Scratch {
    let commands = [
        "go build ./...",
        "go build ./...",
        "go build -o x .",
        "go install .",
    ];
    let scratch = scratch_with_session(&commands);
    scratch.rule("go", &blocking("[when]\nruns = 'go build'"));
    scratch
}

/// The rule `go` with a mark of each kind, two of which it does not meet.
fn marked() -> Scratch {
    let scratch = with_go_builds();
    mark(&scratch, "go", 0, "wrong");
    mark(&scratch, "go", 2, "right");
    mark(&scratch, "go", 3, "missed");
    scratch
}

/// The rule `go` after the best fix for each unmet mark. `before/` has it as it was.
fn fixed() -> Scratch {
    let scratch = marked();
    scratch.write("before/go.toml", &scratch.read_rule("go"));
    for _ in 0..2 {
        scratch.run("fixes go s.jsonl --apply 1").exits(0);
    }
    scratch
}

#[test]
fn firings_are_grouped_by_their_shape() {
    let shapes = with_go_builds()
        .run("groups go s.jsonl --json")
        .column("shape");

    assert_eq!(shapes, ["go build ./...", "go build -o … ."]);
}

#[test]
fn a_group_with_a_right_mark_cannot_be_exempted() {
    marked()
        .run("groups go s.jsonl --exempt 2")
        .exits(2)
        .says("lose a right mark");
}

#[test]
fn an_unmet_mark_stops_an_export() {
    marked()
        .run("export --yes --rules .claude/dryhook/go.toml")
        .exits(1);
}

#[test]
fn the_best_fixes_meet_the_marks() {
    fixed().run("test").exits(0).says("marks 3/3 met");
}

#[test]
fn the_diff_shows_what_the_fixes_released_and_caught() {
    let changes = fixed()
        .run("diff s.jsonl --before before --json")
        .column("change");

    assert_eq!(changes, ["released", "released", "caught"]);
}

#[test]
fn the_diff_in_markdown_has_totals_and_a_row_for_each_change() {
    // Nothing is installed, so every firing is new.
    fixed()
        .run("diff s.jsonl --markdown")
        .says("### dryhook: 2 caught, 0 released, 0 changed")
        .says("| caught | `go` | pass | block | `Bash go install .` |");
}

fn still_caught(scratch: &Scratch) -> Vec<String> {
    scratch.run("replay s.jsonl --json").column("about")
}

#[test]
fn a_fix_can_excuse_one_operand_and_no_other() {
    let scratch = scratch_with_session(&["rm -rf dist", "rm -rf src", "rm -rf dist src"]);
    scratch.rule("rm", &blocking("when.runs = 'rm -rf'"));

    mark(&scratch, "rm", 0, "wrong");
    scratch.run("fixes rm s.jsonl --apply 1").exits(0);

    assert_eq!(still_caught(&scratch), ["rm -rf src", "rm -rf dist src"]);
}

#[test]
fn a_group_that_only_its_operand_tells_apart_can_be_exempted() {
    let scratch = scratch_with_session(&["go build ./lib", "go build -o x ./app"]);
    scratch.rule("go", &blocking("when.runs = 'go build'"));

    let shapes = scratch.run("groups go s.jsonl --json").column("shape");
    let index = shapes
        .iter()
        .position(|shape| shape == "go build …")
        .unwrap();
    scratch
        .run(&format!("groups go s.jsonl --exempt {}", index + 1))
        .exits(0);

    assert_eq!(still_caught(&scratch), ["go build -o x ./app"]);
}
