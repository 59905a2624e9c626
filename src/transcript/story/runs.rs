//! Makes runs of traces. A Stop hook that blocks can leave four: its start, its reason, a record
//! of its own, and a line in the summary.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::Value;

use super::place::PlacedEvent;
use super::trace::{EndedRun, Trace, TraceKind};
use super::{HookRun, Noted, RunResult, wording};
use crate::protocol::{EventKind, Verdict, own_notice};

/// No event has more hooks than this. It bounds the search for the run that a trace belongs to.
const MAX_HOOKS: usize = 200;

type PlacedTrace = (Option<PlacedEvent>, Noted<Trace>);

/// The runs, in the order of their steps.
pub fn from_traces(mut traces: Vec<PlacedTrace>) -> Vec<HookRun> {
    for (event, noted) in &mut traces {
        let is_subagents = event.is_some_and(|event| event.is_subagent_stop);
        if is_subagents && noted.found.event == EventKind::Stop.name() {
            noted.found.event = EventKind::SubagentStop.name().into();
        }
    }
    traces.sort_by(|one, other| {
        let by_kind = rank(&one.1.found.kind).cmp(&rank(&other.1.found.kind));
        occasion(one).cmp(&occasion(other)).then(by_kind)
    });

    let mut texts = SharedTexts::default();
    let mut runs = Vec::new();
    for together in traces.chunk_by(|one, next| occasion(one) == occasion(next)) {
        let mut hooks = EventHooks {
            runs: Vec::new(),
            texts: &mut texts,
        };
        for trace in together {
            hooks.add(trace);
        }
        runs.extend(hooks.runs.into_iter().map(RunDraft::finish));
    }
    runs.sort_by_key(|run| (run.step, run.origin.file, run.origin.start));
    runs
}

/// What the traces of one event have in common.
fn occasion((event, noted): &PlacedTrace) -> (Option<u32>, &str) {
    (event.map(|event| event.step), &noted.found.event)
}

/// Traces that name their hook come first, so that the others can be matched with them.
fn rank(kind: &TraceKind) -> u8 {
    match kind {
        TraceKind::Started { .. } => 0,
        TraceKind::Ended(_) => 1,
        TraceKind::Listed { .. } => 2,
        TraceKind::Blocked(_) => 3,
        TraceKind::ListedError(_) => 4,
        TraceKind::Stopped(_) | TraceKind::Context(_) | TraceKind::Notice(_) => 5,
    }
}

/// Hooks say the same again and again, so each text is kept once.
#[derive(Default)]
struct SharedTexts(HashSet<Arc<str>>);

impl SharedTexts {
    /// `None` for an empty text.
    fn get(&mut self, text: &str) -> Option<Arc<str>> {
        if text.is_empty() {
            return None;
        }
        if !self.0.contains(text) {
            self.0.insert(text.into());
        }
        self.0.get(text).cloned()
    }
}

/// A run, with what is needed to match further traces with it.
struct RunDraft {
    run: HookRun,
    id: String,
    /// A record has told how it ended. A line of the summary does not.
    has_ending: bool,
    is_listed: bool,
    /// Its JSON output. A text in it counts as heard only once a record shows that it was.
    json: Value,
}

impl RunDraft {
    fn finish(self) -> HookRun {
        let mut run = self.run;
        let notice = run.to_user.as_deref();
        // With a verdict or a text for the model, the rules have worked at least in part.
        let has_answered = run.is_block() || run.request.is_some() || run.to_model.is_some();
        if !has_answered && notice.is_some_and(own_notice::tells_of_failure) {
            run.is_own_failure = true;
            run.result = Some(RunResult::Error);
        }
        run
    }

    fn is(&self, id: &str, command: &str) -> bool {
        self.id == id && self.run.command.as_deref().unwrap_or_default() == command
    }

    fn has_said(&self, text: &str) -> bool {
        let words = wording::own_words(text, self.run.command.as_deref());
        self.has_ending && self.run.message().unwrap_or_default() == words
    }

    fn offered_context(&self) -> Option<&str> {
        self.json["hookSpecificOutput"]["additionalContext"].as_str()
    }
}

/// The runs of one event.
struct EventHooks<'a> {
    runs: Vec<RunDraft>,
    texts: &'a mut SharedTexts,
}

impl EventHooks<'_> {
    fn add(&mut self, trace: &PlacedTrace) {
        match &trace.1.found.kind {
            TraceKind::Started { command } => {
                self.start(trace, Some(command));
            }
            TraceKind::Ended(ended) => self.add_ended(trace, ended),
            TraceKind::Listed { command, ms } => self.add_listed(trace, command, *ms),
            TraceKind::Blocked(reason) => self.add_ending(trace, RunResult::Block, reason),
            TraceKind::ListedError(error) => self.add_ending(trace, RunResult::Error, error),
            TraceKind::Stopped(reason) => self.add_stop(trace, reason),
            TraceKind::Context(text) => self.add_context(trace, text),
            TraceKind::Notice(text) => self.add_notice(trace, text),
        }
    }

    fn find(&self, fits: impl Fn(&RunDraft) -> bool) -> Option<usize> {
        let first = self.runs.len().saturating_sub(MAX_HOOKS);
        (first..self.runs.len()).find(|index| fits(&self.runs[*index]))
    }

    /// The run that fits, if no other does.
    fn find_only(&self, fits: impl Fn(&RunDraft) -> bool) -> Option<usize> {
        let first = self.find(&fits)?;
        (!self.runs[first + 1..].iter().any(fits)).then_some(first)
    }

    /// Adds a run of which nothing is known but its command, and returns its index.
    fn start(&mut self, (event, noted): &PlacedTrace, command: Option<&str>) -> usize {
        let trace = &noted.found;
        let names_call = event.is_some_and(|event| event.names_call);
        let run = HookRun {
            event: self.texts.get(&trace.event).unwrap_or_default(),
            step: event.map(|event| event.step),
            call_id: names_call.then(|| trace.id.as_str().into()),
            command: command.and_then(|command| self.texts.get(command)),
            key: noted.stamp.key,
            time: noted.stamp.time,
            origin: noted.stamp.origin,
            ..HookRun::default()
        };
        self.runs.push(RunDraft {
            run,
            id: trace.id.clone(),
            has_ending: false,
            is_listed: false,
            json: Value::Null,
        });
        self.runs.len() - 1
    }

    fn add_ended(&mut self, trace: &PlacedTrace, ended: &EndedRun) {
        let command = ended.command.as_deref();
        let id = &trace.1.found.id;
        let started = self.find(|one| !one.has_ending && one.is(id, command.unwrap_or_default()));
        let index = started.unwrap_or_else(|| self.start(trace, command));
        self.end(index, ended.result, &ended.text);

        let draft = &mut self.runs[index];
        draft.json = serde_json::from_str(&ended.json).unwrap_or_default();
        draft.run.ms = ended.ms;
        draft.run.exit = ended.exit;
        draft.run.timed_out = ended.timed_out;
        draft.run.request = request_in(&draft.json);

        if draft.run.request == Some(Verdict::Ask) {
            let reason = draft.json["hookSpecificOutput"]["permissionDecisionReason"].as_str();
            draft.run.to_user = self.texts.get(reason.unwrap_or_default().trim());
        }
        if ended.is_late {
            let context = draft.offered_context().unwrap_or_default();
            draft.run.to_model = self.texts.get(context.trim());
        }
    }

    /// Notes how a run ended, and gives its text to whoever got it.
    fn end(&mut self, index: usize, result: RunResult, text: &str) {
        let draft = &mut self.runs[index];
        draft.has_ending = true;

        let run = &mut draft.run;
        run.result = Some(result);
        let words = self
            .texts
            .get(wording::own_words(text, run.command.as_deref()));
        match (result, run.kind()) {
            (RunResult::Block, Some(EventKind::UserPromptSubmit)) => run.to_user = words,
            (RunResult::Block, _) => run.to_model = words,
            (RunResult::Ok, Some(kind)) if kind.takes_plain_text() => run.to_model = words,
            (RunResult::Ok, _) => run.unheard = words,
            (RunResult::Error | RunResult::Cancelled, _) => run.to_user = words,
        }
    }

    fn add_listed(&mut self, trace: &PlacedTrace, command: &str, ms: Option<u32>) {
        let id = &trace.1.found.id;
        let known = self.find(|one| {
            let times_agree = one.run.ms.zip(ms).is_none_or(|(own, listed)| own == listed);
            !one.is_listed && one.is(id, command) && times_agree
        });
        let index = known.unwrap_or_else(|| self.start(trace, Some(command)));

        let draft = &mut self.runs[index];
        draft.is_listed = true;
        draft.run.ms = draft.run.ms.or(ms);
        // The summary's errors are added later.
        draft.run.result.get_or_insert(RunResult::Ok);
    }

    /// A block or an error, whose text is all that says whose it is.
    fn add_ending(&mut self, trace: &PlacedTrace, result: RunResult, text: &str) {
        if self.find(|one| one.has_said(text)).is_some() {
            return;
        }
        let named = self.find(|one| {
            let command = one.run.command.as_deref().unwrap_or_default();
            !one.has_ending && wording::after_bracketed(text, command).is_some()
        });
        // The summary gives no time for a hook that blocked.
        let only_one_left = self
            .find_only(|one| !one.has_ending)
            .or_else(|| self.find_only(|one| !one.has_ending && one.run.ms.is_none()));

        let command = wording::bracketed(text).map(|(command, _)| command);
        let index = named.or(only_one_left);
        let index = index.unwrap_or_else(|| self.start(trace, command));
        self.end(index, result, text);
    }

    fn add_stop(&mut self, trace: &PlacedTrace, reason: &str) {
        let asked = self.find(|one| one.json["continue"] == false);
        let index = asked.unwrap_or_else(|| self.start(trace, None));
        let run = &mut self.runs[index].run;
        run.result = Some(RunResult::Block);
        run.request = Some(Verdict::Stop);
        run.to_user = self.texts.get(reason.trim());
    }

    fn add_context(&mut self, trace: &PlacedTrace, text: &str) {
        // The client shortens a very long text, which then equals no hook's.
        let offered = self
            .find(|one| one.run.to_model.is_none() && one.offered_context() == Some(text))
            .or_else(|| {
                self.find(|one| one.run.to_model.is_none() && one.offered_context().is_some())
            });
        let index = offered.unwrap_or_else(|| self.start(trace, None));
        let run = &mut self.runs[index].run;
        run.result.get_or_insert(RunResult::Ok);
        run.to_model = self.texts.get(text.trim());
    }

    fn add_notice(&mut self, trace: &PlacedTrace, text: &str) {
        // A hook that blocks, or gives a prompt context, leaves no output to compare.
        let offered = self
            .find(|one| one.json["systemMessage"] == text)
            .or_else(|| {
                self.find(|one| {
                    let hides_output = one.run.command.is_none() || one.run.is_block();
                    hides_output && one.run.to_user.is_none()
                })
            });
        let index = offered.unwrap_or_else(|| self.start(trace, None));
        let run = &mut self.runs[index].run;
        run.result.get_or_insert(RunResult::Ok);

        let earlier = run.to_user.as_deref().unwrap_or_default();
        run.to_user = self.texts.get(format!("{earlier}\n{}", text.trim()).trim());
    }
}

/// What a hook's JSON asks for, beyond giving text.
fn request_in(json: &Value) -> Option<Verdict> {
    let specific = &json["hookSpecificOutput"];
    match specific["permissionDecision"].as_str() {
        Some("ask") => Some(Verdict::Ask),
        _ if specific["updatedInput"].is_object() => Some(Verdict::Rewrite),
        Some("allow") => Some(Verdict::Allow),
        _ => None,
    }
}
