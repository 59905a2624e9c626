//! Every observed reply, matcher and `if` of the real client.

use dryhook::protocol::payload::Payload;
use dryhook::protocol::{
    Answer, Decision, Event, EventKind, Handler, HookOutput, IfFilter, Matcher, Outcome,
};
use serde_json::{Value, json};

use crate::data;

const PROJECT: &str = "/tmp/demo/shop";

fn event(name: &str, tool: &str, input: Value) -> Event {
    let text =
        json!({ "hook_event_name": name, "cwd": PROJECT, "tool_name": tool, "tool_input": input })
            .to_string();
    serde_json::from_str::<Payload>(&text)
        .unwrap()
        .into_event("/tmp/demo/home")
        .unwrap()
        .unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

#[test]
fn every_reply_has_its_observed_outcome() {
    let table: Value = serde_json::from_str(&data("verdicts.json")).unwrap();
    let mut misses = Vec::new();
    for row in list(&table["rows"]) {
        let (event, observed) = (
            event(row["event"].as_str().unwrap(), "Bash", json!({})),
            &row["observed"],
        );
        let [stdout, stderr] =
            ["stdout", "stderr"].map(|key| row[key].as_str().unwrap().to_owned());
        let reply = HookOutput {
            exit: row["exit"].as_i64().map(|code| code as i32),
            stdout,
            stderr,
        };
        let handler = Handler {
            blocks_on_failure: row["variant"] == "onFailure_block",
            ..Handler::shell("HOOK_COMMAND")
        };
        let answer = Answer::read(event.kind, &reply, &handler);
        let outcome = Outcome::of(&event, &answer);
        // In these runs the call was not approved beforehand, and every question was answered with no.
        let needs_approval =
            row["variant"] == "needs_approval" && answer.decision == Decision::None;
        let probes = |told: String| {
            ["REASON_TEXT", "CONTEXT_TEXT", "ERR_TEXT", "OUT_TEXT"]
                .map(|probe| told.contains(probe))
        };
        let told = outcome.model.concat()
            + &answer
                .output
                .iter()
                .map(Value::to_string)
                .collect::<String>();
        let is_right = observed["action_proceeded"] == (outcome.proceeds && !needs_approval)
            && observed
                .get("model_called_again")
                .is_none_or(|again| *again != (outcome.ends_turn && !needs_approval))
            && (event.kind != EventKind::PreToolUse
                || observed["user_prompted"] == (outcome.asks || needs_approval))
            && probes(told) == probes(observed["model_told"].to_string());
        misses.extend((!is_right).then(|| {
            format!(
                "{} {} {}: {outcome:?}",
                row["event"], row["reply"], row["variant"]
            )
        }));
    }
    assert_eq!(list(&table["rows"]).count(), 535);
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn every_matcher_and_if_fires_where_it_was_seen_to() {
    let table: Value = serde_json::from_str(&data("matchers.json")).unwrap();
    let check = |part: &str, candidates: &str, key: &str, fires: &dyn Fn(&str, &str) -> bool| {
        for row in list(&table[part]["rows"]) {
            let fired = list(&table[part][candidates]).filter(|each| {
                fires(
                    row[key].as_str().unwrap_or_default(),
                    each.as_str().unwrap(),
                )
            });
            assert_eq!(
                fired.collect::<Vec<_>>(),
                list(&row["fired_on"]).collect::<Vec<_>>(),
                "{}",
                row[key]
            );
        }
    };
    check("tool_matchers", "tools", "matcher", &|matcher, tool| {
        Matcher::new(matcher).matches(tool)
    });
    check("if_bash", "commands", "if", &|rule, command| {
        IfFilter(rule.into()).holds(
            &event("PreToolUse", "Bash", json!({ "command": command })),
            PROJECT,
        )
    });
    check("if_files", "calls", "if", &|rule, call| {
        let (tool, file) = call.split_once(' ').unwrap();
        IfFilter(rule.into()).holds(
            &event("PreToolUse", tool, json!({ "file_path": file })),
            PROJECT,
        )
    });
    assert!(!IfFilter("Bash(*)".into()).holds(&event("Stop", "", json!({})), PROJECT));
    for row in list(&table["other_events"]["rows"]) {
        let kind = EventKind::named(row["event"].as_str().unwrap()).unwrap();
        let rule = dryhook::rule::Rule::of_handler(
            "hook",
            kind,
            Matcher::new(row["matcher"].as_str().unwrap()),
            Handler::default(),
        );
        let fields = json!({ "hook_event_name": kind.name(), "agent_id": "a", "agent_type": "general-purpose", kind.source_field(): kind.sources().first().unwrap_or(&"general-purpose"), "tool_calls": [{ "tool_name": "Bash" }] });
        let event = serde_json::from_str::<Payload>(&fields.to_string())
            .unwrap()
            .into_event("")
            .unwrap()
            .unwrap();
        assert_eq!(
            row["times_fired"],
            u8::from(rule.applies_to(&event)),
            "{row}"
        );
    }
}

#[test]
fn of_several_answers_the_strictest_wins_and_no_text_is_lost() {
    let answer = |decision, reason: &str| Answer {
        decision,
        reason: reason.into(),
        context: vec![reason.into()],
        ..Answer::default()
    };
    let mut all = answer(Decision::Allow, "a");
    [
        (Decision::Block, "b"),
        (Decision::Ask, "c"),
        (Decision::Block, "d"),
    ]
    .into_iter()
    .for_each(|(d, r)| all.merge(answer(d, r)));
    assert_eq!(
        (
            all.decision,
            all.reason.as_str(),
            all.context.concat().as_str()
        ),
        (Decision::Block, "b\nd", "abcd")
    );
}
