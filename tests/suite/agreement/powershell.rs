//! Calls of the PowerShell tool.

use serde_json::json;

use super::twin::Twin;
use super::{NONE, gate, warn};
use crate::scratch;

fn powershell(twin: &mut Twin, command: &str) -> Vec<String> {
    twin.call("PowerShell", json!({ "command": command }), "ok")
}

#[test]
fn an_exported_rule_hears_of_powershell_unless_it_names_bash() {
    let scratch = scratch();
    let push = "when.runs = 'git push'";
    warn(&scratch, "any", "PreToolUse", push);
    warn(
        &scratch,
        "bash",
        "PreToolUse",
        &format!("tool = 'Bash'\n{push}"),
    );
    warn(&scratch, "wrote", "PostToolUse", "when.writes = 'src/'");

    let mut twin = Twin::begin(&scratch);
    assert_eq!(powershell(&mut twin, "& Git.exe push"), ["any"]);
    assert_eq!(powershell(&mut twin, "'git push'"), NONE);
    assert_eq!(powershell(&mut twin, r"Set-Content src\a x"), ["wrote"]);
    twin.check_replay();
}

#[test]
fn tests_that_ran_in_powershell_open_a_gate() {
    let scratch = scratch();
    let seen = "unless.seen = { runs = 'npm test', failed = false }";
    gate(&scratch, "Stop", seen);

    let mut twin = Twin::begin(&scratch);
    powershell(&mut twin, "Write-Host 'npm test'");
    assert_eq!(twin.stop("Done."), ["gate"]);
    twin.prompt("Test it.");
    powershell(&mut twin, "npm.cmd test 2>&1 | Select-Object -Last 5");
    assert_eq!(twin.stop("Tested."), NONE);
    twin.check_replay();
}
