//! Reads the model's messages, and pairs each call with its result.

use serde_json::Value;
use serde_json::value::RawValue;

use super::SessionReader;
use super::conversation::PlacedRecord;
use crate::base::{hash, json};
use crate::protocol::tool::current_name;
use crate::protocol::{CallStatus, ToolKind};
use crate::transcript::pending::{CallResult, PendingCall, Stamp};
use crate::transcript::record::{
    Attachment, Block, Content, LooseText, Message, Record, SYNTHETIC_MODEL, or_empty,
};
use crate::transcript::thread::{PlanApproval, Thread};
use crate::transcript::{ReadingDepth, text};

/// How the ids of Anthropic's own API start.
const ANTHROPIC_ID: &str = "toolu_";

impl SessionReader<'_> {
    pub(super) fn read_assistant(&mut self, placed: PlacedRecord, message: &Message) {
        let thread = &mut self.threads[placed.thread];
        if placed.record.is_api_error_message == Some(true) {
            thread.fail(&self.calls);
            return;
        }
        let message_key = message_id(message).unwrap_or(placed.stamp.key);
        let tokens = message.usage.unwrap_or_default().depth;

        // The client writes synthetic messages itself, and no hook runs for them.
        let is_synthetic = or_empty(&message.model) == SYNTHETIC_MODEL;
        if placed.is_new && !is_synthetic && message.content.has("text") {
            thread.note_message(message_key, tokens, &self.calls);
            thread.set_model(or_empty(&message.model), effort(placed.record));
            if or_empty(&message.stop_reason) != "tool_use" {
                thread.add_words(message.content.text(), placed.stamp);
            }
        }

        for block in message.content.blocks("tool_use") {
            let call = pending_call(placed, message, block);
            if !self.is_repeat(placed, &call) {
                let thread = &mut self.threads[placed.thread];
                thread.note_message(message_key, tokens, &self.calls);
                thread.set_model(or_empty(&message.model), effort(placed.record));
                self.add_call(call);
            }
        }
    }

    /// Whether the session has had this call before, and not merely another with its id.
    fn is_repeat(&self, placed: PlacedRecord, call: &PendingCall) -> bool {
        let Some(&earlier) = self.call_of.get(&hash::of(&[&call.id])) else {
            return false;
        };
        let earlier = &self.calls[earlier];
        !placed.is_new
            || is_random(&call.id)
            || (earlier.message == call.message
                && json::value(&earlier.input) == json::value(&call.input))
    }

    fn add_call(&mut self, mut call: PendingCall) {
        let id_key = hash::of(&[&call.id]);
        // A call whose id is not random may yet be compared with another by its input.
        if self.story.depth == ReadingDepth::Story && is_random(&call.id) {
            call.leave_text_on_disk();
        }

        let index = self.calls.len();
        let thread = &mut self.threads[call.thread];
        call.result = self.early_results.remove(&id_key);
        self.call_of.insert(id_key, index);
        self.calls.push(call);

        thread.add_call(index);
        if self.calls[index].result.is_some() {
            thread.start_call(index, &self.calls);
            thread.finish_call(index, &self.calls);
        }
    }

    pub(super) fn read_result(&mut self, placed: PlacedRecord, block: &Block) {
        let content = block.content.map_or("", RawValue::get);
        let status = if block.is_error == Some(true) {
            let error: Content = serde_json::from_str(content).unwrap_or_default();
            text::error_status(&error.text(), placed.record)
        } else {
            CallStatus::Ok
        };
        let stamp = placed.stamp;
        let result = CallResult { status, stamp };

        let id_key = hash::of(&[or_empty(&block.tool_use_id)]);
        let Some(&index) = self.call_of.get(&id_key) else {
            self.early_results.insert(id_key, result);
            return;
        };
        if self.calls[index].result.is_some() {
            return;
        }
        self.calls[index].result = Some(result);

        // A call starts where the last `user` record left off, so the folder changes only after
        // that. The folder of an assistant record can be wrong in both directions.
        let call = &self.calls[index];
        let thread = &mut self.threads[call.thread];
        let cwd = or_empty(&placed.envelope.cwd);
        thread.start_call(index, &self.calls);
        thread.start_call_that_moved(index, cwd, &self.calls);
        thread.set_cwd(cwd);
        if status == CallStatus::Ok {
            if text::starts_background_work(content.as_bytes()) {
                self.background.note_receipt(call, content, stamp);
            }
            self.background.note_success(call, placed.record, stamp);
            note_effect(thread, call, placed);
        }
        thread.finish_call(index, &self.calls);
    }

    /// What a hook printed, in case it gave a call a new input. The events after the call carry
    /// that, while the call's own record keeps the old one.
    pub(super) fn read_rewrite(&mut self, attachment: &Attachment) {
        let id_key = hash::of(&[or_empty(&attachment.tool_use_id)]);
        let printed: Value = serde_json::from_str(or_empty(&attachment.stdout)).unwrap_or_default();
        let input = &printed["hookSpecificOutput"]["updatedInput"];
        if input.is_object()
            && let Some(&call) = self.call_of.get(&id_key)
        {
            self.calls[call].rewritten_input = serde_json::value::to_raw_value(input).ok();
        }
    }
}

/// What a successful call does to its agent at once, with no record of its own.
fn note_effect(thread: &mut Thread, call: &PendingCall, result: PlacedRecord) {
    match ToolKind::of(&call.tool) {
        ToolKind::EnterPlanMode => thread.enter_plan_mode(),
        ToolKind::ExitPlanMode => thread.leave_plan_mode(plan_approval(result.record)),
        ToolKind::FinalOutput => thread.may_end_silently(result.stamp),
        _ => {}
    }
}

fn plan_approval(result: &Record) -> PlanApproval {
    let decision = result.permission_decision.map(json::value);
    if decision.is_some_and(|decision| decision["grantScope"] == "once") {
        PlanApproval::Plain
    } else {
        PlanApproval::MayPickMode
    }
}

fn effort<'a>(record: &'a Record) -> Option<&'a str> {
    match &record.effort {
        Some(LooseText::Text(level)) => Some(&level.0),
        _ => None,
    }
}

fn message_id(message: &Message) -> Option<u64> {
    message.id.as_ref().map(|id| hash::of(&[&id.0]))
}

fn pending_call(placed: PlacedRecord, message: &Message, block: &Block) -> PendingCall {
    let id = or_empty(&block.id);
    // A random id names the call in every session that repeats it. Any other needs its record.
    let mut key = hash::of(&[id]);
    if !is_random(id) {
        key = hash::mix(key, placed.stamp.key);
    }

    PendingCall {
        id: id.into(),
        tool: current_name(or_empty(&block.name)).into(),
        input: block.input.unwrap_or(RawValue::NULL).to_owned(),
        input_hash: None,
        rewritten_input: None,
        message: if id.starts_with(ANTHROPIC_ID) {
            None
        } else {
            message_id(message)
        },
        stamp: Stamp {
            key,
            ..placed.stamp
        },
        thread: placed.thread,
        result: None,
    }
}

/// Whether a call's id is random. Some providers count instead, from 0 in each session or message.
fn is_random(id: &str) -> bool {
    let mut parts = id.split(|c: char| !c.is_ascii_alphanumeric());
    id.len() >= 16
        && (id.starts_with(ANTHROPIC_ID)
            || parts.any(|part| part.len() >= 12 && part.contains(char::is_numeric)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn counted_ids_are_not_random() {
        for (id, expected) in [
            ("toolu_01BzmRSRXtW26R5x", true),
            ("call_9f8e7d6c5b4a3210", true),
            ("toolu_1", false),
            ("functions.AskUserQuestion:12", false),
        ] {
            assert_eq!(super::is_random(id), expected, "{id}");
        }
    }
}
