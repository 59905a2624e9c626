//! `writes`, `deletes`, `reads`, `cwd` and `content`.

use serde_json::json;

use super::{check, fires, fires_on_command};
use crate::data_rows;

/// Two ways to name a folder `build` at any depth.
const BUILD_FOLDER: [&str; 2] = ["build/", "**/build/**"];
const TODO: &str = "when.content = 'TODO'";

#[test]
fn writes_agrees_with_bash() {
    for case in data_rows("writes.jsonl") {
        let condition = format!("when.writes = {}", case["path"]);

        let command = case["command"].as_str().unwrap();
        assert_eq!(
            case["expect"],
            fires_on_command(&condition, command),
            "{case}"
        );
    }
}

#[test]
fn every_target_needs_its_own_excuse() {
    let firing = [
        "rm -rf /tmp/x src",
        "rm -rf /tmp/../etc",
        "rm -rf \"$DIR\"",
        "rm -rf /t*",
        "(cd /tmp); rm -rf x",
        "ls | xargs rm -rf",
    ];
    let passing = [
        "rm -rf /tmp/x",
        "cd /tmp && rm -rf x 2>/dev/null",
        "d=$(mktemp -d); rm -rf \"$d\"",
        "rm -rf /tmp/$x",
        "sudo rm -rf /tmp/*",
    ];
    check(
        "when.runs = 'rm -r|-R -f'\nunless.deletes = '//tmp/**'",
        &firing,
        &passing,
    );
}

#[test]
fn a_glob_without_a_slash_matches_at_any_depth_of_the_project() {
    check(
        "when.writes = '*.rs'",
        &["touch a/b.rs", "rm src/*.rs", "git rm a.rs"],
        &["touch /elsewhere/a.rs", "cat a.rs", "rm build/*"],
    );
}

#[test]
fn a_leading_slash_is_the_root_of_the_project_or_worktree() {
    check(
        "when.writes = '/dist/'",
        &[
            "touch dist/a/b",
            "rm -r dist",
            "touch .claude/worktrees/w/dist/a",
        ],
        &["touch web/dist/a"],
    );
}

#[test]
fn writing_a_folder_is_not_writing_a_file_of_that_name() {
    let firing = [
        "touch a/build/b",
        "rm -r build",
        "rmdir build",
        "mv build x",
        "git restore build",
    ];
    let passing = ["touch build", "sed -i s/a/b/ scripts/build"];
    for glob in BUILD_FOLDER {
        check(&format!("when.writes = '{glob}'"), &firing, &passing);
    }
}

#[test]
fn searching_a_folder_reads_it() {
    let firing = ["grep -r x build", "rg x build"];
    for glob in BUILD_FOLDER {
        check(
            &format!("when.reads = '{glob}'"),
            &firing,
            &["cat scripts/build"],
        );
    }
}

#[test]
fn cwd_is_where_the_command_runs_and_not_what_it_names() {
    for glob in BUILD_FOLDER {
        check(
            &format!("when.cwd = '{glob}'"),
            &["cd build && ls"],
            &["ls build"],
        );
    }
}

#[test]
fn a_negated_glob_makes_an_exception() {
    check(
        "when.writes = ['.env*', '!.env.example']",
        &["cp .env.example .env", "echo >>api/.env.local"],
        &["touch .env.example"],
    );
}

#[test]
fn a_file_is_deleted_by_whatever_takes_it_away() {
    let firing = [
        "rm -rf locales",
        "mv locales/en.json x",
        "rm locales/{de,en}.json",
        "find locales -name '*.json' -delete",
    ];
    check(
        "when.deletes = 'locales/en.json'",
        &firing,
        &["touch locales/en.json", "rm locales"],
    );
}

#[test]
fn a_tilde_is_the_home() {
    check(
        "when.reads = '~/.ssh/**'",
        &[
            "cat ~/.ssh/id_rsa",
            "grep x $HOME/.ssh/config",
            "wc < ~/.ssh/a",
        ],
        &["cat .ssh/a", "grep ~/.ssh/x README.md"],
    );
}

#[test]
fn a_write_reaches_the_files_that_a_search_or_a_patch_names() {
    let firing = [
        "find src/gen -type f | xargs rm",
        "grep -rl x src/gen | xargs sed -i s/a/b/",
        "patch src/gen/a p",
    ];
    let passing = [
        "find src/gen | xargs wc",
        "grep -rl src/gen docs | xargs rm",
    ];
    check("when.writes = 'src/gen/'", &firing, &passing);
}

#[test]
fn the_pattern_of_a_search_is_no_file() {
    check(
        "when.reads = '.env'",
        &["grep --color x .env"],
        &["rg --color never .env", "grep --max-count 3 .env f"],
    );
}

#[test]
fn a_redirection_to_a_device_or_descriptor_writes_no_file() {
    check(
        "when.writes = '//**'",
        &["echo > /etc/hosts", "echo 2>\\&1"],
        &["echo >/dev/null 2>&1", "echo >&2"],
    );
}

#[test]
fn content_sees_the_lines_of_an_echo_or_a_heredoc() {
    check(
        "when = { writes = '*.yml', content = '^key:' }",
        &["echo 'key: 1' >> a.yml", "cat <<E | tee a.yml\nkey: 1\nE"],
        &["echo '# key:' > a.yml"],
    );
}

fn edit_adds_todo(old: &str, new: &str) -> bool {
    let input = json!({ "file_path": "a.py", "old_string": old, "new_string": new });
    fires(TODO, json!({ "tool": "Edit", "input": input }))
}

#[test]
fn the_content_of_an_edit_is_only_its_new_lines() {
    assert!(edit_adds_todo("a", "a\nTODO"));
    assert!(!edit_adds_todo("TODO", "TODO\nb"));
}

#[test]
fn the_content_of_an_edit_in_place_is_only_what_it_puts_in() {
    let firing = [
        "sed -i s/a/TODO/ f",
        "sed -i -e /a/d -e 's|a|b\\nTODO|g' f",
        "sed -i '/^a/I { s,[^,]*,TODO,; }' f",
        "sed -i '$a TODO' f",
        "sed -i '/a;b/i\\\nTODO' f",
        "perl -pi -e 's{a}{TODO}' f",
        "yq -i '.a = \"TODO\"' f",
    ];
    let passing = [
        "sed -i s/TODO/done/ f",
        "sed -i '/TODO/d' f",
        "sed -i '\\,TODO,d;s/a\\/TODO/b/w TODO' f",
        "sed -i '/TODO/a done' f",
        "sed -i -f s/a/TODO/ f",
        "perl -ni -e 'print if !/TODO/' f",
        "awk -i inplace '!/TODO/' f",
        "yq -i 'del(.TODO)' f",
    ];
    check(TODO, &firing, &passing);
}
