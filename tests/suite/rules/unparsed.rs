//! Rules on files, and lines that cannot be parsed.

use super::syntax::check_verdict;

#[test]
fn a_wide_glob_asks_about_a_line_that_cannot_be_parsed() {
    let broken = "cp notes old; echo 'open";
    for key in ["reads", "writes", "deletes"] {
        for globs in ["'*'", "'**'", "'//**'", "'[a-z]*'", "['*', '!*.md']"] {
            check_verdict(&format!("when.{key} = {globs}"), broken, "ask");
        }
        check_verdict(&format!("when.{key} = '*.md'"), broken, "pass");
    }
}
