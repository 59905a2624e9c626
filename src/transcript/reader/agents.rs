//! Decides which agent a record belongs to. Clients have kept subagents' records in three ways:
//! among the main file's own, nested in its progress records, and in a file for each.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::SessionReader;
use crate::base::{files, json};
use crate::places::Places;
use crate::protocol::{Agent, EventContext};
use crate::transcript::record::{self, Record, or_empty};
use crate::transcript::thread::Thread;
use crate::transcript::{Origin, folder_name, group, home};

/// Stands for the main agent, which has no id.
const MAIN: &str = "(main)";

impl SessionReader<'_> {
    pub(super) fn has_thread_of_file(&self) -> bool {
        let agent = self.file_agent.as_deref().unwrap_or(MAIN);
        self.thread_of.contains_key(agent)
    }

    pub(super) fn thread_of_record(&mut self, record: &Record, origin: Origin) -> usize {
        if let Some(agent) = &self.file_agent {
            return match self.thread_of.get(agent) {
                Some(thread) => *thread,
                None => self.add_thread(&agent.clone(), record, origin),
            };
        }

        if record.is_sidechain != Some(true) {
            self.thread_of_agent(MAIN, record, origin)
        } else if record.agent_id.is_some() {
            self.thread_of_agent(or_empty(&record.agent_id), record, origin)
        } else {
            self.thread_of_chain(record, origin)
        }
    }

    /// In 1.0 only the chain of parents tells the records of different subagents apart.
    fn thread_of_chain(&mut self, record: &Record, origin: Origin) -> usize {
        let uuid = or_empty(&record.uuid);
        let parent = record.parent_uuid.as_ref();
        let thread = match parent.and_then(|parent| self.thread_of.get(&*parent.0)) {
            Some(thread) => *thread,
            None if uuid.is_empty() => self.thread_of_agent("sidechain", record, origin),
            None => self.thread_of_agent(uuid, record, origin),
        };

        if !uuid.is_empty() {
            self.thread_of.insert(uuid.into(), thread);
        }
        thread
    }

    fn thread_of_agent(&mut self, agent: &str, record: &Record, origin: Origin) -> usize {
        match self.thread_of.get(agent) {
            Some(thread) => *thread,
            None => self.add_thread(agent, record, origin),
        }
    }

    /// Sets up an agent's thread from its first record.
    fn add_thread(&mut self, agent: &str, record: &Record, origin: Origin) -> usize {
        if self.threads.is_empty() {
            self.begin_session(record);
        }
        let session = &self.session;
        let file = &session.files[origin.file as usize];
        let meta = match self.file_agent {
            Some(_) => meta_beside(file).unwrap_or_default(),
            None => Value::Null,
        };

        let subagent = (agent != MAIN).then(|| Agent {
            id: agent.into(),
            kind: meta["agentType"].as_str().unwrap_or_default().into(),
            transcript_path: file.to_string_lossy().into(),
            worktree_branch: meta["worktreeBranch"].as_str().map(String::from),
        });
        let mut thread = Thread::new(EventContext {
            session_id: session.id.clone(),
            transcript_path: session.files[0].to_string_lossy().into(),
            home: home::guess(&session.root, self.places).into(),
            cwd: session.root.as_str().into(),
            agent: subagent.map(Arc::new),
            ..EventContext::default()
        });
        thread.set_cwd(or_empty(&record.cwd));
        thread.parent_call = meta["toolUseId"].as_str().map(String::from);

        let index = self.threads.len();
        self.threads.push(thread);
        self.thread_of.insert(agent.into(), index);
        index
    }

    fn begin_session(&mut self, first: &Record) {
        let session = &mut self.session;
        session.id = match or_empty(&first.session_id) {
            "" => files::stem(&session.files[0]).into(),
            id => id.into(),
        };
        session.started = first.time().unwrap_or(0);
        session.root = launch_folder(or_empty(&first.cwd), &session.files[0], self.places);
        let project = self.places.project_around(session.root.as_ref());
        session.enclosing_project = project.map(|folder| folder.to_string_lossy().into());
    }

    /// From 2.1.14 to 2.1.50 a subagent's records are also, or only, nested in its parent's file.
    pub(super) fn read_progress(&mut self, record: &Record, origin: Origin) {
        let Some(agent) = agent_in_progress(record) else {
            return;
        };
        let own_file = group::agent_file_name(agent);
        let mut session_files = self.session.files.iter();
        if session_files.any(|file| file.ends_with(&own_file)) {
            self.deferred.push(origin);
        } else if let Some(nested) = record.nested() {
            let thread = self.thread_in_progress(agent, record, origin);
            self.read_conversation(thread, &nested, record, origin);
        }
    }

    /// An agent's own file can lack its last calls, and does not name the call that started it.
    pub(super) fn read_deferred_progress(&mut self) {
        for origin in std::mem::take(&mut self.deferred) {
            let file = &self.session.files[origin.file as usize];
            let line = origin.read(file).unwrap_or_default();
            // What is wrong with the line was reported when it was first read.
            let _ = record::each(&json::text(&line), |record| {
                self.read_calls_in_progress(record, origin);
            });
        }
    }

    fn read_calls_in_progress(&mut self, record: &Record, origin: Origin) {
        let (Some(agent), Some(nested)) = (agent_in_progress(record), record.nested()) else {
            return;
        };
        let thread = self.thread_in_progress(agent, record, origin);
        if nested.has_block("tool_use") || nested.has_block("tool_result") {
            self.read_conversation(thread, &nested, record, origin);
        }
    }

    fn thread_in_progress(&mut self, agent: &str, record: &Record, origin: Origin) -> usize {
        let thread = self.thread_of_agent(agent, record, origin);
        self.threads[thread].parent_call = Some(or_empty(&record.parent_tool_use_id).into());
        thread
    }
}

/// The subagent that a progress record is about: its id, or else that of its call.
fn agent_in_progress<'a>(record: &'a Record) -> Option<&'a str> {
    let data = record.data.as_ref()?;
    if or_empty(&data.kind) != "agent_progress" {
        return None;
    }
    match or_empty(&data.agent_id) {
        "" => Some(or_empty(&record.parent_tool_use_id)),
        id => Some(id),
    }
}

/// The `.meta.json` of a subagent's file.
fn meta_beside(file: &Path) -> Option<Value> {
    let text = files::read(&file.with_extension("meta.json")).ok()??;
    serde_json::from_str(&text).ok()
}

/// The folder that the session began in. Its first record may come after a `cd`; then the name of
/// the transcript's folder tells.
fn launch_folder(cwd: &str, file: &Path, places: &Places) -> String {
    if cwd.is_empty() {
        return places.project.to_string_lossy().into();
    }
    let kept_in = file.parent().and_then(Path::file_name).unwrap_or_default();
    let mut above = cwd.rmatch_indices(['/', '\\']).map(|(at, _)| &cwd[..at]);
    let launched_in = above.find(|folder| *kept_in == *folder_name(folder));
    launched_in.unwrap_or(cwd).into()
}
