//! Suspects follow from what happened, however the rule is spelled.

use serde_json::json;

use crate::scratch::Scratch;
use crate::story::Story;
use crate::{blocking, scratch, scratch_with_session};

const GATE: &str = "on = 'Stop'\naction = 'block'\nmessage = 'x'\n";

#[track_caller]
fn suspects(scratch: &Scratch) -> Vec<String> {
    let ran = scratch.run("replay s.jsonl --json --run-scripts");
    ran.exits(0).column("suspect")
}

/// The rule fires on each command, and each firing is a suspect of this kind, or `null`.
#[track_caller]
fn check(conditions: &str, kind: &str, commands: &[&str]) {
    let scratch = scratch_with_session(commands);
    scratch.rule("r", &blocking(conditions));
    assert_eq!(
        suspects(&scratch),
        vec![kind; commands.len()],
        "{conditions}"
    );
}

#[test]
fn a_change_only_in_a_temporary_folder_is_suspect_in_every_spelling() {
    for conditions in [
        r"when.command = 'rm\s+-rf'",
        r"when.command = '(^|&& )rm -[rf]+|--never'",
        "when.runs = 'rm -r'",
        "when.all = [{ runs = 'rm' }]",
        "when.deletes = '//**'",
    ] {
        let temporary = [
            "rm -rf /tmp/probe",
            "cd /tmp && rm -rf probe && make",
            "rm -rf /private/var/folders/a/T/b 2>/dev/null",
            "rm -rf C:/Users/me/AppData/Local/Temp/a",
        ];
        check(conditions, "temporary", &temporary);

        let lasting = [
            "rm -rf /tmp/probe src",
            "rm -rf /tmp/probe && rm -rf src",
            "rm -rf src > /tmp/log",
            "rm -rf /tmp/*",
            "rm -rf /tmp/../etc",
        ];
        check(conditions, "null", &lasting);
    }
    check(
        "when.runs = 'git commit'",
        "temporary",
        &["cd /tmp/a && git commit"],
    );
    check("when.runs = 'chmod'", "temporary", &["chmod +x /tmp/a.sh"]);
}

#[test]
fn what_reaches_beyond_a_temporary_folder_is_no_suspect() {
    let pushes = ["git push > /tmp/log", "cd /tmp/a && git push"];
    check("when.runs = 'git push'", "null", &pushes);
    check("when.runs = 'cp'", "null", &["cp .env /tmp/a"]);
    check("when.command = 'sudo'", "null", &["sudo rm /tmp/a"]);
    check("when.runs = 'chmod'", "null", &["chmod +x a.sh > /tmp/log"]);
}

#[test]
fn a_rule_about_the_temporary_folder_is_right_to_fire_there() {
    for conditions in [
        "when.writes = '//tmp/'",
        "when.command = '/tmp/'",
        "when.args = '/tmp/*'",
    ] {
        check(conditions, "null", &["touch /tmp/a"]);
    }
}

#[test]
fn a_name_that_only_looks_alike_is_suspect() {
    for conditions in [r"when.command = '\.env'", r"when.command = '[.]en[v]\S*'"] {
        let alike = ["cat .env.example", "node -e 'f(process.env.HOME)'"];
        check(conditions, "look-alike", &alike);

        let real = ["cat .env.local", "cat prod.env", "cp .env.example .env"];
        check(conditions, "null", &real);
    }
    check("when.reads = '.env*'", "look-alike", &["cat .env.sample"]);
    check("when.reads = '.env*'", "null", &["cat .env.sample .env"]);
    check(
        "when.command = 'token'",
        "look-alike",
        &["cat tokenizer.js"],
    );
}

#[test]
fn a_match_that_is_meant_is_no_look_alike() {
    check(
        "when.command = 'secret'",
        "null",
        &["cat secrets.yml", "cat secretKey"],
    );
    check("when.command = 'kill'", "null", &["pkill node"]);
    check("when.command = 'rm -r'", "null", &["rm -rf é"]);
    check(
        r"when.command = 'git push \w'",
        "null",
        &["git push origin"],
    );
    check("when.reads = 'conf/'", "null", &["cat conf/a.example"]);
    check("when.reads = '*.example'", "null", &["cat a.example"]);
}

#[test]
fn another_alternative_in_the_regex_hides_no_mention() {
    let regex = "when.command = 'git push.*main|--no-verify'";
    check(regex, "mention", &["git push origin a && git switch main"]);
    check(regex, "null", &["git push origin main"]);
    check(r"when.command = 'curl.*\|\s*sh'", "null", &["curl a | sh"]);
}

#[test]
fn a_gate_is_suspect_on_a_turn_whose_commands_changed_no_file() {
    for (command, kind) in [
        ("cargo test 2>&1 | tail", "unfinished-turn"),
        ("go vet ./... > /tmp/log; rm /tmp/log", "unfinished-turn"),
        ("npm run lint -- --fix", "null"),
        ("git merge topic", "null"),
        ("cargo test > results.txt", "null"),
        ("python tool.py", "null"),
    ] {
        let scratch = scratch();
        scratch.rule("r", GATE);
        let story = Story::begin(&scratch).prompt("Go.").bash(command);
        story.say("Done.").save(&scratch);
        assert_eq!(suspects(&scratch), [kind], "{command}");
    }
}

/// A turn that only looks around, and one that edits.
fn with_two_turns(rule: &str) -> Scratch {
    let scratch = scratch();
    scratch.rule("r", rule);
    let story = Story::begin(&scratch).prompt("Look.").bash("ls");
    let story = story.say("Looked.").prompt("Edit.");
    let story = story.call("Edit", json!({ "file_path": "a.rs" }));
    story.say("Done.").save(&scratch);
    scratch
}

#[test]
fn an_edit_that_releases_no_stop_hides_no_suspect() {
    for edit in [
        "skip_idle = true",
        "when.reply = '.'",
        "unless.reply = 'never'",
        "when = [{ reply = 'never' }, { agent = 'main' }]",
    ] {
        let scratch = with_two_turns(&format!("{GATE}{edit}"));
        assert_eq!(suspects(&scratch), ["unfinished-turn", "null"], "{edit}");
    }
}

#[test]
#[cfg(unix)]
fn a_script_that_skips_idle_turns_still_loops_on_the_others() {
    for edit in ["", "skip_idle = true"] {
        let scratch = with_two_turns(&format!("on = 'Stop'\nscript = 'gate.sh'\n{edit}"));
        scratch.write(
            ".claude/dryhook/gate.sh",
            "#!/bin/sh\necho no >&2\nexit 2\n",
        );
        assert_eq!(suspects(&scratch), ["unfinished-turn", "loop"], "{edit}");
    }
}
