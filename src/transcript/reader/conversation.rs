//! Tells a thread what each record of its conversation means.

use super::SessionReader;
use crate::base::hash;
use crate::protocol::{EventKind, prompt};
use crate::transcript::pending::Stamp;
use crate::transcript::record::{Attachment, Content, Record, or_empty};
use crate::transcript::text::{self, UserText};
use crate::transcript::thread::{StampedText, StartSource};
use crate::transcript::{Origin, Provenance, ReadingDepth};

/// A record, with what is known of it before its type is looked at.
#[derive(Clone, Copy)]
pub(super) struct PlacedRecord<'a> {
    pub record: &'a Record<'a>,
    /// The record that has the folder and the branch: the one around it, or else itself.
    pub envelope: &'a Record<'a>,
    pub thread: usize,
    pub stamp: Stamp,
    /// False if the session has had this record before.
    pub is_new: bool,
}

impl SessionReader<'_> {
    pub(super) fn read_conversation(
        &mut self,
        thread: usize,
        record: &Record,
        envelope: &Record,
        origin: Origin,
    ) {
        if self.story.depth > ReadingDepth::Events {
            let agent = self.threads[thread].agent_id();
            self.story.read(agent, record, self.stamp(record, origin));
        }

        let kind = or_empty(&record.kind);
        let queued = queued_prompt(record);
        if let (Some(attachment), None) = (&record.attachment, queued) {
            self.read_rewrite(attachment);
        }
        if kind == "attachment" && queued.is_none() {
            return;
        }

        let stamp = self.stamp(record, origin);
        let placed = PlacedRecord {
            record,
            envelope,
            thread,
            stamp,
            is_new: self.seen.insert(stamp.key),
        };
        let thread = &mut self.threads[thread];
        if let Some(branch) = &envelope.git_branch {
            thread.set_branch(&branch.0);
            self.session.provenance = Provenance::Recorded;
        }
        thread.note_record(stamp);

        match (kind, &record.message, queued) {
            // Calls and results have ids of their own, by which repeats are known.
            ("assistant", Some(message), _) => self.read_assistant(placed, message),
            ("user", Some(message), _) if message.content.has("tool_result") => {
                for block in message.content.blocks("tool_result") {
                    self.read_result(placed, block);
                }
            }
            _ if !placed.is_new => {}
            ("user", Some(message), _) => self.read_user_text(placed, &message.content),
            ("system", ..) => self.read_system(placed),
            (.., Some(queued)) if thread.is_main() => {
                let text = queued.prompt.text();
                self.background.note_delivered(&text, stamp);
                // A terminal runs a prompt's hooks as it is typed, the others only between batches.
                if !matches!(or_empty(&record.entrypoint), "" | "cli") {
                    thread.close_finished_batch(&self.calls);
                }
                thread.add_queued_prompt(text, stamp);
            }
            _ => {}
        }
    }

    pub(super) fn stamp(&self, record: &Record, origin: Origin) -> Stamp {
        let key = match or_empty(&record.uuid) {
            // Only its place can name a record that has no id.
            "" => {
                let file = self.session.files[origin.file as usize].to_string_lossy();
                hash::mix(hash::of(&[&file]), origin.start)
            }
            uuid => hash::of(&[uuid]),
        };
        let time = record.time().unwrap_or(0);
        Stamp { key, time, origin }
    }

    fn read_user_text(&mut self, placed: PlacedRecord, content: &Content) {
        let PlacedRecord { record, stamp, .. } = placed;
        let thread = &mut self.threads[placed.thread];
        let user_text = UserText::of(record, content);

        // What came before ended in the old context, so it is settled first.
        match &user_text {
            UserText::Other => return,
            UserText::Nudge => return thread.may_end_silently(stamp),
            UserText::CompactionSummary(text) => {
                if thread.is_main() && self.titles.first_prompt.is_none() {
                    self.opening_summary_id = Some(or_empty(&record.prompt_id).into());
                }
                return thread.note_compaction_text(EventKind::PostCompact, text);
            }
            UserText::Interrupt => thread.interrupt(&self.calls),
            UserText::StopFeedback => thread.settle_stop(stamp, &self.calls),
            _ => thread.settle(&self.calls),
        }
        thread.slash_command = None;
        thread.set_cwd(or_empty(&record.cwd));
        thread.set_mode(or_empty(&record.permission_mode));
        thread.set_prompt_id(or_empty(&record.prompt_id));

        match user_text {
            UserText::StopFeedback => thread.stop_hook_active = true,
            UserText::Prompt(text) if thread.is_main() => self.read_prompt(placed, text),
            UserText::Prompt(text) => {
                thread.stop_hook_active = false;
                thread.task.get_or_insert(text);
            }
            UserText::SlashCommand(text) if text == "/clear" && thread.steps.is_empty() => {
                thread.starts_with = Some(StartSource::Clear);
            }
            UserText::SlashCommand(text) if thread.is_main() => {
                if let Some(instructions) = text.strip_prefix("/compact ") {
                    thread.note_compaction_text(EventKind::PreCompact, instructions);
                }
                thread.slash_command = Some(StampedText { text, stamp });
            }
            _ => {}
        }
    }

    /// A prompt to the main agent, which is also where a fork or a resume shows.
    fn read_prompt(&mut self, placed: PlacedRecord, text: String) {
        let record = placed.record;
        let thread = &mut self.threads[placed.thread];

        // A fork gives the prompts that it copies its own first `promptId`.
        let has_foreign_id = record.turn_prompt_id.is_some()
            && or_empty(&record.turn_prompt_id) != or_empty(&record.prompt_id);
        let is_first = self.titles.first_prompt.is_none();
        let is_copied = has_foreign_id && (self.in_copied_history || is_first);
        // After a compaction there may be no prompt to copy, but the summary gets that id too.
        let summary_id = self.opening_summary_id.take().filter(|id| !id.is_empty());
        let follows_copied_summary = summary_id.as_deref() == Some(or_empty(&record.prompt_id));
        if (self.in_copied_history || follows_copied_summary) && !is_copied {
            thread.starts_with = Some(StartSource::Fork);
        }
        self.in_copied_history = is_copied;

        if self.process_ended {
            self.process_ended = false;
            thread.starts_with.get_or_insert(StartSource::Resume);
        }
        if thread.starts_with.is_some() {
            self.background.note_restart(placed.stamp);
        }
        self.background.note_delivered(&text, placed.stamp);

        if self.titles.first_prompt.is_none() {
            let typed = prompt::typed_part(&text).filter(|typed| !typed.trim().is_empty());
            self.titles.first_prompt = typed.map(String::from);
        }
        thread.add_prompt(text, placed.stamp, &self.calls);
    }

    fn read_system(&mut self, placed: PlacedRecord) {
        let PlacedRecord { record, stamp, .. } = placed;
        let thread = &mut self.threads[placed.thread];
        match or_empty(&record.subtype) {
            "turn_duration" => thread.settle(&self.calls),
            // With a label, it sums up the hooks of another event.
            "stop_hook_summary" if record.hook_label.is_none() => {
                thread.note_stop_summary(stamp, &self.calls);
                // Context from a Stop hook keeps the turn going, and leaves no feedback record.
                let context = record.hook_additional_context.as_deref();
                thread.stop_hook_active |= context.is_some_and(|list| !list.is_empty());
            }
            "local_command" => thread.slash_command = None,
            "compact_boundary" => {
                let details = record.compact_metadata.as_ref();
                let trigger = details.map_or("auto", |details| or_empty(&details.trigger));
                let tokens_after = details.map_or(0, |details| details.post_tokens.0);
                thread.compact(trigger, tokens_after, stamp, &self.calls);
            }
            "informational" => {
                let notice = record.plain_content();
                if let Some(prompt) = text::blocked_prompt(&notice) {
                    thread.add_prompt(prompt.into(), stamp, &self.calls);
                }
            }
            _ => {}
        }
    }
}

/// The attachment of a prompt that arrived in the middle of a turn.
fn queued_prompt<'a>(record: &'a Record) -> Option<&'a Attachment<'a>> {
    let attachment = record.attachment.as_deref()?;
    (or_empty(&attachment.kind) == "queued_command").then_some(attachment)
}
