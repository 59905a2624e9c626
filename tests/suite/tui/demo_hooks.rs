//! The hooks that ran in the demo's sessions, found by following the tour.

use super::kept_demo;
use crate::scratch;

#[test]
fn the_tour_leads_to_the_block_that_the_agent_got_round() {
    let mut scratch = scratch();
    let mut pty = kept_demo(&mut scratch);

    pty.sees("i shows what the shop's hooks really did");
    pty.press("i").sees("One hook is slow");
    pty.press("jjb").sees("J jumps to how").sees("got round it");
    pty.press("J")
        .sees("Separate flags")
        .sees("18 tests passed");
    pty.loses("This gate blocks");
}

#[test]
fn the_slowest_run_and_the_errors_have_advice_of_their_own() {
    let mut scratch = scratch();
    let mut pty = kept_demo(&mut scratch);

    pty.press("i").sees("▲ took");
    pty.press("s").sees("while the user waits");
    pty.press("i").sees("▲ took");
    pty.press("je").sees("nothing was linted").sees("not found");
}

#[test]
fn each_recorded_hook_is_installed_and_can_be_replayed() {
    for (keys, totals) in [("r", "13 pass"), ("jr", "6 error"), ("jjr", "1 block")] {
        let mut scratch = scratch();
        let mut pty = kept_demo(&mut scratch);

        pty.press("i").sees("What your hooks did");
        pty.press(keys).sees("on the recorded events?");
        pty.press("y").sees(totals);
    }
}
