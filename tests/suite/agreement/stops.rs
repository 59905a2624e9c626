//! Stops that have no words, and stops that wait for background work.

use dryhook::protocol::{EventKind, payload};
use serde_json::{Value, json};

use super::twin::Twin;
use super::{NONE, gate};
use crate::properties::read;
use crate::scratch;
use crate::scratch::Scratch;

const FINISHED: &str =
    "<task-notification><task-id>b1</task-id><status>completed</status></task-notification>";

fn gated(limits: &str) -> Scratch {
    let scratch = scratch();
    let conditions = format!("{limits}\nunless.seen = {{ runs = 'make' }}");
    gate(&scratch, "Stop", &conditions);
    scratch
}

fn start_task(twin: &mut Twin) {
    start_in_background(twin, "sleep 9");
}

fn start_in_background(twin: &mut Twin, command: &'static str) {
    let input = json!({ "command": command, "description": "Nap", "run_in_background": true });
    twin.call("Bash", input, "Command running in background with ID: b1.");
    twin.running = vec![("b1", command)];
}

#[test]
fn a_turn_that_ends_with_structured_output_stops() {
    let scratch = gated("");
    let mut twin = Twin::begin(&scratch);

    twin.bash("ls");
    twin.call("StructuredOutput", json!({ "answer": 1 }), "ok");
    assert_eq!(twin.stop_silently(), ["gate"]);
    twin.check_replay();
}

#[test]
fn a_model_that_stays_silent_stops_and_one_that_speaks_up_stops_once() {
    let scratch = gated("");
    let mut twin = Twin::begin(&scratch);
    let nudge = "[Your previous response had no visible output. Please continue.]";

    twin.bash("ls");
    twin.user_record(nudge, json!({ "isMeta": true }));
    assert_eq!(twin.stop_silently(), ["gate"]);

    twin.prompt("Again.");
    twin.bash("ls");
    twin.user_record(nudge, json!({ "isMeta": true }));
    assert_eq!(twin.stop("Done."), ["gate"]);
    twin.check_replay();
}

#[test]
fn a_summary_of_stop_hooks_proves_a_stop_and_adds_no_second_one() {
    let scratch = gated("");
    let mut twin = Twin::begin(&scratch);
    let summary = json!({ "type": "system", "subtype": "stop_hook_summary" });

    twin.bash("ls");
    assert_eq!(twin.stop("Done."), ["gate"]);
    twin.add(summary.clone());

    twin.prompt("Again.");
    twin.bash("ls");
    twin.add(summary);
    assert_eq!(twin.stop_silently(), ["gate"]);
    twin.check_replay();
}

#[test]
fn a_gate_lets_an_agent_wait_until_its_work_is_over() {
    let scratch = gated("");
    let mut twin = Twin::begin(&scratch);

    start_task(&mut twin);
    assert_eq!(twin.stop("Waiting."), NONE);
    twin.running.clear();
    twin.prompt(FINISHED);
    assert_eq!(twin.stop("Done."), ["gate"]);
    twin.check_replay();
}

#[test]
fn work_from_an_earlier_turn_is_not_waited_for() {
    let scratch = gated("");
    let mut twin = Twin::begin(&scratch);

    start_task(&mut twin);
    assert_eq!(twin.stop("Waiting."), NONE);
    twin.prompt("Now look around.");
    twin.bash("ls");
    assert_eq!(twin.stop("Done."), ["gate"]);
    twin.check_replay();
}

#[test]
fn a_server_is_not_waited_for() {
    let scratch = gated("");
    let mut twin = Twin::begin(&scratch);

    start_in_background(&mut twin, "pnpm dev");
    assert_eq!(twin.stop("The server is up."), ["gate"]);
    twin.check_replay();
}

#[test]
fn a_gate_can_refuse_to_skip_waiting() {
    let scratch = gated("skip_waiting = false");
    let mut twin = Twin::begin(&scratch);

    start_task(&mut twin);
    assert_eq!(twin.stop("Waiting."), ["gate"]);
    twin.check_replay();
}

#[test]
fn a_rebuilt_stop_lists_the_tasks_that_still_run() {
    let scratch = gated("");
    let mut twin = Twin::begin(&scratch);
    start_task(&mut twin);
    twin.stop("Waiting.");
    twin.prompt(FINISHED);
    twin.stop("Done.");

    let recording = read(&scratch, twin.transcript().as_bytes());
    let listed: Vec<Value> = recording
        .steps()
        .filter(|(_, step)| step.event.kind == EventKind::Stop)
        .map(|(_, step)| payload::write(&step.event)["background_tasks"].take())
        .collect();
    let task = json!({
        "id": "b1",
        "type": "shell",
        "status": "running",
        "description": "Nap",
        "command": "sleep 9",
    });
    assert_eq!(listed, [json!([task]), json!([])]);
}
