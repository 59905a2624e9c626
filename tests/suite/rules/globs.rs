//! The one syntax of globs, in each condition that takes them.

use super::check;

#[test]
fn braces_offer_choices_everywhere() {
    let firing = ["touch feat/x", "touch fix/y"];
    let passing = ["touch docs/x", "touch '{feat,fix}/x'"];
    check("when.args = '{feat,fix}/*'", &firing, &passing);
    check("when.runs = 'touch {feat,fix}/*'", &firing, &passing);
    check("when.writes = '{feat,fix}/*'", &firing, &passing);
}

#[test]
fn two_stars_may_stand_for_no_folder() {
    let firing = ["cat .env", "cat a/b/.env"];
    let passing = ["cat a.env"];
    check("when.args = '**/.env'", &firing, &passing);
    check("when.runs = 'cat **/.env'", &firing, &passing);
    check("when.reads = '**/.env'", &firing, &passing);
}

#[test]
fn a_tilde_is_the_home_folder_everywhere() {
    let firing = ["cat ~/.ssh/id", "cat \"$HOME/.ssh/id\""];
    let passing = ["cat .ssh/id"];
    check("when.args = '~/.ssh/*'", &firing, &passing);
    check("when.runs = 'cat ~/.ssh/*'", &firing, &passing);
    check("when.reads = '~/.ssh/*'", &firing, &passing);
}

#[test]
fn the_dash_of_a_range_is_no_member() {
    let firing = ["touch v2.sql"];
    check("when.writes = 'v[0-9]*.sql'", &firing, &["touch v-old.sql"]);
}

#[test]
fn text_that_a_line_does_not_spell_is_matched_too() {
    check("when.runs = 'cat /home/*'", &["cat ~/notes"], &[]);
    check("when.deletes = 'a'", &[r"echo -e 'ls\nrm a' | sh"], &[]);
}
