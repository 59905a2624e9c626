//! The copy of the project that a replayed script works in, and the paths that lead there.

use std::os::unix::fs::symlink;

use super::replay_script;
use crate::scratch::Scratch;
use crate::scratch_with_session;

/// What the script prints, call by call.
#[track_caller]
fn printed(scratch: &Scratch, lines: &str, options: &str) -> Vec<String> {
    let ran = replay_script(scratch, &format!("{{\n{lines}\n}} >&2; exit 2"), options);
    let messages = ran.column("message");
    messages
        .iter()
        .map(|message| message.split_once("]: ").unwrap().1.into())
        .collect()
}

#[test]
fn each_session_finds_the_project_as_it_is() {
    let scratch = scratch_with_session(&["ls"]);
    let mut sessions = String::new();
    // There are more sessions than workers, so that copies are used again.
    for index in 0..=2 * std::thread::available_parallelism().unwrap().get() {
        let text = scratch.read("s.jsonl");
        let text = text.replace(r#"uid":""#, &format!(r#"uid":"{index}-"#));
        scratch.write(format!("s{index}.jsonl"), &text);
        sessions += &format!("s{index}.jsonl ");
    }
    for name in ["src/changed", "src/gone", "lib/replaced"] {
        scratch.write(name, "a");
    }
    let script = "echo $(cat src/* lib/* ~/state 2>/dev/null)
        printf b >src/changed; rm src/gone; echo c >src/new; echo d >~/state
        rm -r lib; ln -s src lib";

    for options in ["", "--no-sandbox"] {
        let answers = printed(&scratch, script, &format!("{sessions} {options}"));
        assert!(answers.len() > 2);
        assert!(answers.iter().all(|text| text == "aaa"), "{answers:?}");
    }
}

#[test]
fn a_session_from_another_folder_is_judged_and_told_as_it_was() {
    let scratch = scratch_with_session(&["rm /Users/x/shop/a", "rm /Users/x/shop-api/a"]);
    let project = scratch.project.to_string_lossy();
    let moved = scratch.read("s.jsonl").replace(&*project, "/Users/x/shop");
    scratch.write("s.jsonl", &moved);

    let script = r#"grep -q "rm $CLAUDE_PROJECT_DIR/" && echo "in $PWD" || echo outside"#;
    let expected = ["in /Users/x/shop", "outside"];
    assert_eq!(printed(&scratch, script, ""), expected);
}

#[test]
fn paths_that_a_script_spells_out_can_be_written() {
    let scratch = scratch_with_session(&["one", "two"]);
    let unique = scratch.root().file_name().unwrap().to_string_lossy();
    let in_tmp = format!("/tmp/count{unique}");
    let in_project = scratch.project.join("count").display().to_string();

    let script = format!("echo >>{in_tmp}; echo >>{in_project}; cat {in_tmp} count | grep -c ^");
    assert_eq!(printed(&scratch, &script, ""), ["2", "4"]);
    assert!(!scratch.has(&in_tmp) && !scratch.has("count"));
}

#[test]
fn git_works_on_a_copy_also_in_a_worktree() {
    let mut scratch = scratch_with_session(&["ls"]);
    scratch.write("a", "old\n");
    let setup = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a \
        && git worktree add -q ../other";
    let status = scratch.command("sh").args(["-c", setup]).status().unwrap();
    assert!(status.success());

    for project in [scratch.project.clone(), scratch.root().join("other")] {
        scratch.project = project;
        let script = "echo new >a; git add a; echo $(git show HEAD:a :a)";
        assert_eq!(printed(&scratch, script, ""), ["old new"]);
        let real = scratch.command("git").args(["show", ":a"]).output();
        assert_eq!(real.unwrap().stdout, b"old\n");
    }
}

#[test]
fn a_program_that_the_path_only_links_to_is_found() {
    let scratch = scratch_with_session(&["ls"]);
    let program = scratch.write("../home/apps/lint/lint", "#!/bin/sh\necho found\n");
    let other = scratch.write("../bin/other", "");
    symlink(program, other.with_file_name("lint")).unwrap();

    assert_eq!(printed(&scratch, "lint", ""), ["found"]);
}
