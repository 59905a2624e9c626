//! Reads a session's files, and hands each record to the thread of the agent that wrote it.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::value::RawValue;

use super::discover::is_agent;
use super::lines::{self, MAX_LINE_BYTES, Origin};
use super::record::{self, Block, Message, Record, or_empty};
use super::skim::{Skimmed, skim};
use super::text::{self, Input};
use super::thread::{Draft, Stamp, Thread};
use super::{Session, SessionFiles, Skipped, folder_name, home, merge};
use crate::base::{files, hash, json, words};
use crate::places::Places;
use crate::protocol::tool::current_name;
use crate::protocol::{Agent, CallStatus, EventContext};

/// Stands for the main agent, which has no id.
const MAIN: &str = "(main)";
/// A file that has this many bad lines before any record is no transcript.
const PATIENCE: usize = 100;

/// Reads a session. What cannot be read is listed in `Session::skipped`.
pub fn read(source: &SessionFiles, places: &Places) -> Session {
    let files: Vec<Arc<Path>> = source
        .files
        .iter()
        .map(|file| file.as_path().into())
        .collect();
    let mut reader = Reader {
        places,
        session: Session {
            files: files.clone(),
            ..Session::default()
        },
        threads: Vec::new(),
        thread_of: HashMap::default(),
        drafts: Vec::new(),
        draft_of: HashMap::default(),
        early: HashMap::default(),
        seen: HashSet::default(),
        deferred: Vec::new(),
        file_agent: None,
        titles: Default::default(),
        process_ended: false,
        in_copy: false,
    };
    files
        .iter()
        .enumerate()
        .for_each(|(index, file)| reader.file(index as u32, file));
    for origin in std::mem::take(&mut reader.deferred) {
        let line = origin
            .read(&files[origin.file as usize])
            .unwrap_or_default();
        let _ = record::each(&json::text(&line), |record| {
            reader.progress(record, origin, true)
        });
    }
    let Reader {
        mut session,
        mut threads,
        drafts,
        titles,
        ..
    } = reader;
    threads.iter_mut().for_each(|thread| thread.close(&drafts));
    session.title = words::brief(
        &titles
            .into_iter()
            .flatten()
            .next()
            .unwrap_or_else(|| session.id.to_string()),
        100,
    );
    merge::merge(&mut session, threads, drafts);
    session
}

struct Reader<'a> {
    places: &'a Places,
    session: Session,
    threads: Vec<Thread>,
    /// By agent id. Inline sidechains have none, and are found by record.
    thread_of: HashMap<String, usize>,
    drafts: Vec<Draft>,
    draft_of: HashMap<u64, usize>,
    /// Results that came before their call.
    early: HashMap<u64, (CallStatus, Stamp)>,
    seen: HashSet<u64>,
    /// Progress records of agents that have a file of their own, which is the better source.
    deferred: Vec<Origin>,
    file_agent: Option<String>,
    /// The user's, the model's, and the first prompt.
    titles: [Option<String>; 3],
    process_ended: bool,
    in_copy: bool,
}

impl Reader<'_> {
    fn file(&mut self, index: u32, path: &Arc<Path>) {
        self.file_agent = is_agent(path).then(|| files::stem(path)["agent-".len()..].to_owned());
        let (mut is_transcript, mut has_text, mut bad) = (false, false, Vec::new());
        let read = lines::each(path, index, |origin, line| {
            // A thread's first record, which sets it up, is always read in full.
            let is_set_up = self
                .thread_of
                .contains_key(self.file_agent.as_deref().unwrap_or(MAIN));
            let read = match line {
                Some(line)
                    if is_set_up && let Some(skimmed) = skim(line, self.file_agent.is_some()) =>
                {
                    if let Skimmed::Record(record) = skimmed {
                        self.record(&record, origin);
                    }
                    Ok(())
                }
                Some(line) => record::each(&json::text(line), |record| {
                    is_transcript |= record.kind.is_some()
                        && (record.uuid.is_some() || record.session_id.is_some());
                    is_transcript |= matches!(
                        or_empty(&record.kind),
                        "user" | "assistant" | "summary" | "file-history-snapshot"
                    );
                    has_text = true;
                    self.record(record, origin);
                }),
                None => Err(format!(
                    "longer than the limit of {} MiB",
                    MAX_LINE_BYTES >> 20
                )),
            };
            bad.extend(read.err().map(|why| Skipped {
                file: path.clone(),
                line: Some(origin.line),
                why,
            }));
            is_transcript || bad.len() < PATIENCE
        });
        let whole = |why: String| {
            vec![Skipped {
                file: path.clone(),
                line: None,
                why,
            }]
        };
        self.session.skipped.extend(match read {
            Err(error) => whole(error.to_string()),
            Ok(()) if !is_transcript && (has_text || !bad.is_empty()) => {
                whole("not a Claude Code transcript".into())
            }
            Ok(()) => bad,
        });
    }

    fn record(&mut self, record: &Record, origin: Origin) {
        let kind = or_empty(&record.kind);
        match kind {
            "custom-title" => self.titles[0] = Some(or_empty(&record.custom_title).into()),
            "ai-title" => self.titles[1] = Some(or_empty(&record.ai_title).into()),
            // Written when the process exits, so a later prompt belongs to a resume.
            "cost-state" => self.process_ended = true,
            "progress" => self.progress(record, origin, false),
            "user" | "assistant" | "system" | "attachment" => {
                let thread = self.thread_for(record, origin);
                self.conversation(thread, record, record, origin);
            }
            _ => {}
        }
    }

    /// From 2.1.14 to 2.1.50 a subagent's records are also, or only, nested in its parent's file.
    fn progress(&mut self, record: &Record, origin: Origin, is_deferred: bool) {
        let Some(data) = record
            .data
            .as_ref()
            .filter(|data| or_empty(&data.kind) == "agent_progress")
        else {
            return;
        };
        let parent = or_empty(&record.parent_tool_use_id);
        let id = Some(or_empty(&data.agent_id))
            .filter(|id| !id.is_empty())
            .unwrap_or(parent);
        let own_file = format!("agent-{id}.jsonl");
        if !is_deferred
            && self
                .session
                .files
                .iter()
                .any(|file| file.ends_with(&own_file))
        {
            return self.deferred.push(origin);
        }
        let Some(inner) = data
            .message
            .and_then(|inner| serde_json::from_str::<Record>(inner.get()).ok())
        else {
            return;
        };
        let thread = self.thread(id, record, origin);
        self.threads[thread].parent_call = Some(parent.into());
        let content = inner.message.as_ref().map(|message| &message.content);
        let about_calls = content.is_some_and(|c| {
            c.blocks("tool_use")
                .chain(c.blocks("tool_result"))
                .next()
                .is_some()
        });
        if about_calls || !is_deferred {
            self.conversation(thread, &inner, record, origin);
        }
    }

    fn thread_for(&mut self, record: &Record, origin: Origin) -> usize {
        if let Some(thread) = self
            .file_agent
            .as_ref()
            .and_then(|agent| self.thread_of.get(agent))
        {
            return *thread;
        }
        if let Some(agent) = self.file_agent.clone() {
            return self.thread(&agent, record, origin);
        }
        if record.is_sidechain != Some(true) {
            return self.thread(MAIN, record, origin);
        }
        if record.agent_id.is_some() {
            return self.thread(or_empty(&record.agent_id), record, origin);
        }
        // In 1.0 a subagent's records stand in the main file, and only their chain tells them apart.
        let uuid = or_empty(&record.uuid);
        let parent = record
            .parent_uuid
            .as_ref()
            .and_then(|_| self.thread_of.get(or_empty(&record.parent_uuid)).copied());
        let thread = parent.unwrap_or_else(|| {
            self.thread(
                if uuid.is_empty() { "sidechain" } else { uuid },
                record,
                origin,
            )
        });
        if !uuid.is_empty() {
            self.thread_of.insert(uuid.into(), thread);
        }
        thread
    }

    fn thread(&mut self, agent: &str, record: &Record, origin: Origin) -> usize {
        if let Some(thread) = self.thread_of.get(agent) {
            return *thread;
        }
        let session = &mut self.session;
        if self.threads.is_empty() {
            let id = or_empty(&record.session_id);
            session.id = if id.is_empty() {
                files::stem(&session.files[0]).into()
            } else {
                id.into()
            };
            session.started = record.time().unwrap_or(0);
            session.root = launch_folder(or_empty(&record.cwd), &session.files[0], self.places);
        }
        let file = &session.files[origin.file as usize];
        let meta = self
            .file_agent
            .as_ref()
            .and_then(|_| files::read(&file.with_extension("meta.json")).ok()?);
        let meta: serde_json::Value = meta
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default();
        let kind = meta["agentType"].as_str().unwrap_or_default().into();
        let subagent = Agent {
            id: agent.into(),
            kind,
            transcript_path: file.to_string_lossy().into(),
        };
        let mut thread = Thread::new(EventContext {
            session_id: session.id.clone(),
            transcript_path: session.files[0].to_string_lossy().into(),
            home: home::guess(&session.root, self.places).into(),
            cwd: Some(or_empty(&record.cwd))
                .filter(|cwd| !cwd.is_empty())
                .unwrap_or(&session.root)
                .into(),
            agent: (agent != MAIN).then(|| Arc::new(subagent)),
            ..EventContext::default()
        });
        thread.parent_call = meta["toolUseId"].as_str().map(Into::into);
        self.threads.push(thread);
        self.thread_of.insert(agent.into(), self.threads.len() - 1);
        self.threads.len() - 1
    }

    /// `envelope` has the folder and branch; it differs from `record` only for a nested one.
    fn conversation(&mut self, index: usize, record: &Record, envelope: &Record, origin: Origin) {
        let key = match or_empty(&record.uuid) {
            "" => hash::mix(
                hash::of(&[&self.session.files[origin.file as usize].to_string_lossy()]),
                origin.start,
            ),
            uuid => hash::of(&[uuid]),
        };
        let kind = or_empty(&record.kind);
        let queued = record
            .attachment
            .as_ref()
            .filter(|attachment| or_empty(&attachment.kind) == "queued_command");
        if kind == "attachment" && queued.is_none() {
            return;
        }
        let stamp = Stamp {
            key,
            time: record.time().unwrap_or(0),
            origin,
        };
        let is_new = self.seen.insert(key);
        let thread = &mut self.threads[index];
        let branch =
            Some(or_empty(&envelope.git_branch)).filter(|branch| !matches!(*branch, "" | "HEAD"));
        if envelope.git_branch.is_some() && thread.branch.as_deref() != branch {
            thread.branch = branch.map(Arc::from);
        }
        thread.begin_agent(stamp);
        match (kind, &record.message, queued) {
            ("assistant", Some(message), _) => {
                self.assistant(index, record, message, stamp, is_new)
            }
            ("user", Some(message), _)
                if message.content.blocks("tool_result").next().is_some() =>
            {
                message
                    .content
                    .blocks("tool_result")
                    .for_each(|block| self.result(block, record, envelope, stamp));
            }
            ("user", Some(message), _) if is_new => self.input(index, record, message, stamp),
            ("system", ..) if is_new => self.system(index, record, stamp),
            (.., Some(queued)) if is_new && thread.is_main() => {
                thread.queued_prompt(text::without_injected(&queued.prompt.text()).into(), stamp);
            }
            _ => {}
        }
    }

    fn assistant(
        &mut self,
        index: usize,
        record: &Record,
        message: &Message,
        stamp: Stamp,
        is_new: bool,
    ) {
        let thread = &mut self.threads[index];
        let id = message
            .id
            .as_ref()
            .map_or(stamp.key, |_| hash::of(&[or_empty(&message.id)]));
        let tokens = message.usage.as_ref().map_or(0, record::Usage::depth);
        if record.is_api_error_message == Some(true) {
            return thread.interrupt(&self.drafts, true);
        }
        if is_new
            && or_empty(&message.model) != "<synthetic>"
            && message.content.blocks("text").next().is_some()
        {
            thread.message(id, tokens, &self.drafts);
            if or_empty(&message.stop_reason) != "tool_use" {
                thread.say(message.content.text(), stamp);
            }
        }
        for block in message.content.blocks("tool_use") {
            let call_id = or_empty(&block.id);
            let id_key = hash::of(&[call_id]);
            let input = block.input.unwrap_or(RawValue::NULL);
            let message_id = message
                .id
                .as_ref()
                .map(|_| id)
                .filter(|_| !call_id.starts_with("toolu_"));
            let is_another = |earlier: &Draft| {
                is_new
                    && !is_unique(call_id)
                    && (earlier.message != message_id
                        || json::value(&earlier.input) != json::value(input))
            };
            if self
                .draft_of
                .get(&id_key)
                .is_some_and(|earlier| !is_another(&self.drafts[*earlier]))
            {
                continue;
            }
            let call = self.drafts.len();
            self.draft_of.insert(id_key, call);
            thread.message(id, tokens, &self.drafts);
            let key = if is_unique(call_id) {
                id_key
            } else {
                hash::mix(id_key, stamp.key)
            };
            self.drafts.push(Draft {
                id: call_id.into(),
                tool: current_name(or_empty(&block.name)).into(),
                input: input.to_owned(),
                message: message_id,
                stamp: Stamp { key, ..stamp },
                thread: index,
                result: self.early.remove(&id_key),
            });
            thread.call(call);
            if self.drafts[call].result.is_some() {
                thread.start_for(call, &self.drafts);
                thread.finish(call, &self.drafts);
            }
        }
    }

    fn result(&mut self, block: &Block, record: &Record, envelope: &Record, stamp: Stamp) {
        let raw = block.content.map_or("", RawValue::get);
        let status = match block.is_error {
            Some(true) => {
                let content = serde_json::from_str::<record::Content>(raw).unwrap_or_default();
                text::error_status(&content.text(), record.tool_denial_kind.is_some())
            }
            _ => CallStatus::Ok,
        };
        let id_key = hash::of(&[or_empty(&block.tool_use_id)]);
        let Some(&call) = self.draft_of.get(&id_key) else {
            self.early.insert(id_key, (status, stamp));
            return;
        };
        if self.drafts[call].result.is_some() {
            return;
        }
        self.drafts[call].result = Some((status, stamp));
        let thread = &mut self.threads[self.drafts[call].thread];
        thread.start_for(call, &self.drafts);
        // A call starts where the last `user` record left off. The assistant record's folder can be wrong.
        thread.set(
            or_empty(&envelope.cwd),
            |context| Some(&context.cwd),
            |context, cwd| context.cwd = cwd,
        );
        if text::starts_background_work(raw.as_bytes()) {
            thread.background.push(self.drafts[call].id.clone());
        }
        thread.finish(call, &self.drafts);
    }

    fn input(&mut self, index: usize, record: &Record, message: &Message, stamp: Stamp) {
        let (thread, drafts) = (&mut self.threads[index], &self.drafts);
        let is_meta = record.is_meta == Some(true) || record.is_compact_summary == Some(true);
        let input = text::input(&message.content.text(), is_meta);
        match input {
            Input::Other => return,
            Input::Interrupt => thread.interrupt(drafts, false),
            _ => thread.settle(drafts),
        }
        thread.command = None;
        thread.set(
            or_empty(&record.cwd),
            |context| Some(&context.cwd),
            |context, cwd| context.cwd = cwd,
        );
        thread.set(
            or_empty(&record.permission_mode),
            |context| context.mode.as_deref(),
            |c, mode| c.mode = Some(mode),
        );
        thread.set(
            or_empty(&record.prompt_id),
            |context| context.prompt_id.as_deref(),
            |c, id| c.prompt_id = Some(id),
        );
        match input {
            Input::StopFeedback => thread.stop_hook_active = true,
            Input::Prompt(text) if !thread.is_main() => {
                thread.stop_hook_active = false;
                thread.task.get_or_insert(text);
            }
            Input::Prompt(text) => {
                // A fork gives the prompts that it copies its own first `promptId`.
                let is_copy = record.turn_prompt_id.is_some()
                    && or_empty(&record.turn_prompt_id) != or_empty(&record.prompt_id);
                let is_copy = is_copy && (self.in_copy || thread.entries.is_empty());
                if std::mem::replace(&mut self.in_copy, is_copy) && !is_copy {
                    thread.starts_with = Some("fork");
                }
                if std::mem::take(&mut self.process_ended) {
                    thread.starts_with.get_or_insert("resume");
                }
                if !text.trim().is_empty() {
                    self.titles[2].get_or_insert_with(|| text.clone());
                }
                thread.prompt(text, stamp, drafts);
            }
            Input::Command(command) if command == "/clear" && thread.entries.is_empty() => {
                thread.starts_with = Some("clear");
            }
            Input::Command(command) if thread.is_main() => thread.command = Some((command, stamp)),
            _ => {}
        }
    }

    fn system(&mut self, index: usize, record: &Record, stamp: Stamp) {
        let (thread, drafts) = (&mut self.threads[index], &self.drafts);
        match or_empty(&record.subtype) {
            "stop_hook_summary" | "turn_duration" => {
                thread.settle(drafts);
                thread.stop_hook_active |= record
                    .hook_additional_context
                    .as_ref()
                    .is_some_and(|list| !list.is_empty());
            }
            "local_command" => thread.command = None,
            "compact_boundary" => {
                let details = record.compact_metadata.as_ref();
                let trigger = details.map_or("auto", |details| or_empty(&details.trigger));
                thread.compact(
                    trigger,
                    details.map_or(0, |details| details.post_tokens.count()),
                    stamp,
                    drafts,
                );
            }
            "informational" => {
                let notice: String = record
                    .content
                    .and_then(|raw| serde_json::from_str(raw.get()).ok())
                    .unwrap_or_default();
                if let Some(prompt) = text::blocked_prompt(&notice) {
                    thread.prompt(prompt.into(), stamp, drafts);
                }
            }
            _ => {}
        }
    }
}

/// Whether a call's id is random. Some providers count instead, from 0 in each session or message.
fn is_unique(id: &str) -> bool {
    let mut parts = id.split(|c: char| !c.is_ascii_alphanumeric());
    id.len() >= 16
        && (id.starts_with("toolu_")
            || parts.any(|part| part.len() >= 12 && part.contains(char::is_numeric)))
}

/// The folder that the session began in. Its first record may come after a `cd`; the transcript's folder tells.
fn launch_folder(cwd: &str, file: &Path, places: &Places) -> String {
    if cwd.is_empty() {
        return places.project.to_string_lossy().into();
    }
    let kept_in = file.parent().and_then(Path::file_name).unwrap_or_default();
    let mut above = cwd.rmatch_indices(['/', '\\']).map(|(at, _)| &cwd[..at]);
    above
        .find(|folder| *kept_in == *folder_name(folder))
        .unwrap_or(cwd)
        .into()
}
