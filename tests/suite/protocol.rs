//! Every observed reply, matcher and `if` of the real client.

use dryhook::protocol::{
    Answer, Decision, Event, EventKind, Handler, HookOutput, IfFilter, Matcher, Outcome,
};
use dryhook::rule::Rule;
use serde_json::{Value, json};

use crate::{data, event_of};

/// Where the observations were made.
const PROJECT: &str = "/tmp/demo/shop";

/// The words that the observed replies carry, one in each place that can hold a text.
const PROBES: [&str; 4] = ["REASON_TEXT", "CONTEXT_TEXT", "ERR_TEXT", "OUT_TEXT"];

fn observations(file: &str) -> Value {
    serde_json::from_str(&data(file)).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn tool_event(name: &str, tool: &str, input: Value) -> Event {
    let payload = json!({
        "hook_event_name": name,
        "cwd": PROJECT,
        "tool_name": tool,
        "tool_input": input,
    });
    event_of(&payload.to_string())
}

/// How dryhook reads the reply in a row of `verdicts.json`.
fn answer_of(row: &Value, kind: EventKind) -> Answer {
    let output = HookOutput {
        exit: row["exit"].as_i64().map(|code| code as i32),
        stdout: text(&row["stdout"]).into(),
        stderr: text(&row["stderr"]).into(),
    };
    let handler = Handler {
        blocks_on_failure: row["variant"] == "onFailure_block",
        ..Handler::shell("HOOK_COMMAND")
    };
    Answer::read(kind, &output, &handler)
}

fn probes_in(told: &str) -> Vec<&'static str> {
    PROBES
        .into_iter()
        .filter(|probe| told.contains(probe))
        .collect()
}

/// The fields of a row's observation that dryhook would have predicted otherwise.
fn mispredictions(row: &Value) -> Vec<&'static str> {
    let event = tool_event(text(&row["event"]), "Bash", json!({}));
    let answer = answer_of(row, event.kind);
    let outcome = Outcome::of(&event, &answer);
    // In this variant the call was not approved beforehand, and the user always said no.
    let is_refused = row["variant"] == "needs_approval" && answer.decision == Decision::None;
    let proceeds = outcome.proceeds && !is_refused;
    let calls_model_again = !outcome.ends_turn || is_refused;
    let prompts_user = outcome.asks || is_refused;
    let mut told = outcome.model.concat();
    told.extend(answer.output.iter().map(Value::to_string));

    let observed = &row["observed"];
    let mut wrong = Vec::new();
    if observed["action_proceeded"] != proceeds {
        wrong.push("action_proceeded");
    }
    if observed
        .get("model_called_again")
        .is_some_and(|again| *again != calls_model_again)
    {
        wrong.push("model_called_again");
    }
    if event.kind == EventKind::PreToolUse && observed["user_prompted"] != prompts_user {
        wrong.push("user_prompted");
    }
    if probes_in(&observed["model_told"].to_string()) != probes_in(&told) {
        wrong.push("model_told");
    }
    wrong
}

#[test]
fn every_reply_has_its_observed_outcome() {
    let table = observations("verdicts.json");
    let rows = list(&table["rows"]);
    assert_eq!(rows.len(), 535);

    let mut misses = Vec::new();
    for row in rows {
        let wrong = mispredictions(row);
        if !wrong.is_empty() {
            let case = format!("{} {} {}", row["event"], row["reply"], row["variant"]);
            misses.push(format!("{case}: {wrong:?}"));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

/// Checks one part of `matchers.json`. Each of its rows has a filter, and lists those of the
/// part's candidates that it fired on.
#[track_caller]
fn check_filters(
    part: &str,
    filter_key: &str,
    candidates_key: &str,
    fires: fn(&str, &str) -> bool,
) {
    let table = &observations("matchers.json")[part];
    for row in list(&table["rows"]) {
        // A filter that was left out acts as an empty one.
        let filter = row[filter_key].as_str().unwrap_or_default();
        let mut fired = list(&table[candidates_key]).to_vec();
        fired.retain(|candidate| fires(filter, text(candidate)));
        assert_eq!(fired, list(&row["fired_on"]), "{}", row[filter_key]);
    }
}

fn if_holds(filter: &str, event: &Event) -> bool {
    IfFilter(filter.into()).holds(event, PROJECT)
}

#[test]
fn every_matcher_fires_on_the_tools_that_it_was_seen_to() {
    check_filters("tool_matchers", "matcher", "tools", |matcher, tool| {
        Matcher::new(matcher).matches(tool)
    });
}

#[test]
fn every_if_fires_on_the_commands_that_it_was_seen_to() {
    check_filters("if_bash", "if", "commands", |filter, command| {
        let event = tool_event("PreToolUse", "Bash", json!({ "command": command }));
        if_holds(filter, &event)
    });
}

#[test]
fn every_if_fires_on_the_files_that_it_was_seen_to() {
    check_filters("if_files", "if", "calls", |filter, call| {
        let (tool, file) = call.split_once(' ').unwrap();
        let event = tool_event("PreToolUse", tool, json!({ "file_path": file }));
        if_holds(filter, &event)
    });
}

#[test]
fn an_if_never_holds_on_an_event_without_a_tool() {
    assert!(!if_holds("Bash(*)", &tool_event("Stop", "", json!({}))));
}

/// An event of this kind, with the source that it had when it was observed.
fn observed_event(kind: EventKind) -> Event {
    let source = kind.sources().first().unwrap_or(&"general-purpose");
    let payload = json!({
        "hook_event_name": kind.name(),
        "agent_id": "a",
        "agent_type": "general-purpose",
        kind.source_field(): source,
        "tool_calls": [{ "tool_name": "Bash" }],
    });
    event_of(&payload.to_string())
}

#[test]
fn every_matcher_fires_on_the_other_events_that_it_was_seen_to() {
    let table = observations("matchers.json");
    for row in list(&table["other_events"]["rows"]) {
        let kind = EventKind::named(text(&row["event"])).unwrap();
        let matcher = Matcher::new(text(&row["matcher"]));
        let rule = Rule::of_handler("hook", kind, matcher, Handler::default());

        let fires = rule.applies_to(&observed_event(kind));
        assert_eq!(row["times_fired"], u8::from(fires), "{row}");
    }
}

fn answer_saying(decision: Decision, text: &str) -> Answer {
    Answer {
        decision,
        reason: text.into(),
        context: vec![text.into()],
        ..Answer::default()
    }
}

#[test]
fn of_several_answers_the_strictest_wins_and_no_context_is_lost() {
    let mut merged = answer_saying(Decision::Allow, "a");
    merged.merge(answer_saying(Decision::Block, "b"));
    merged.merge(answer_saying(Decision::Ask, "c"));
    merged.merge(answer_saying(Decision::Block, "d"));

    assert_eq!(merged.decision, Decision::Block);
    assert_eq!(merged.reason, "b\nd");
    assert_eq!(merged.context.concat(), "abcd");
}
