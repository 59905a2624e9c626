//! What a user has typed outlasts dryhook's edits.

use super::mark;
use crate::{blocking, scratch_with_session};

const INLINE_TESTS: &str = "when.runs = 'go'
# My tests.
test = [ # All of them.
  # The plain case.
  { expect = 'fire', command = 'go build' }, # Seen in May.
  # { expect = 'pass', command = 'go vet' },
] # No more.";

#[test]
fn inline_tests_stay_as_written_through_marks() {
    let scratch = scratch_with_session(&["go run"]);
    let written = blocking(INLINE_TESTS);
    scratch.rule("r", &written);

    for word in ["wrong", "right"] {
        mark(&scratch, "r", 0, word);
        let marked = scratch.read_rule("r");
        let (new, old): (Vec<_>, Vec<_>) = marked.lines().partition(|line| line.contains(word));
        assert_eq!(new.len(), 1, "{marked}");
        assert_eq!(old.join("\n"), written.trim_end());
    }
    scratch.run("test r").exits(0);

    mark(&scratch, "r", 0, "none");
    assert_eq!(scratch.read_rule("r"), written);
}

#[test]
fn notes_on_a_mark_outlast_it() {
    let scratch = scratch_with_session(&["go run"]);
    scratch.rule("r", &blocking("when.runs = 'go'"));
    mark(&scratch, "r", 0, "wrong");
    let notes = "# Ask Ann.\n[[test]]\nname = 'A run' # For now.";
    scratch.rule("r", &scratch.read_rule("r").replace("[[test]]", notes));

    mark(&scratch, "r", 0, "right");
    assert!(scratch.read_rule("r").contains(notes));
    mark(&scratch, "r", 0, "none");
    assert!(scratch.read_rule("r").ends_with("# Ask Ann.\n# For now.\n"));
}

#[test]
fn a_switch_keeps_the_notes_on_other_rules() {
    let config = "../home/.claude/dryhook.toml";
    let written = "off = [\n  'slow', # Until June.\n]\n";
    let scratch = scratch_with_session(&[]);
    scratch.rule("r", &blocking("when.runs = 'go'"));
    scratch.write(config, written);

    scratch.run("off r").exits(0);
    assert!(scratch.read(config).contains("June.\n  \"r\",\n"));
    scratch.run("on r").exits(0);
    assert_eq!(scratch.read(config), written);
}
