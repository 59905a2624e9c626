//! The installed hook: one event on stdin, one reply on stdout.

mod gap;
pub mod shadow;
mod store;

use std::env;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};

use crate::base::{files, json, words};
use crate::facts::{BranchSource, Facts, Project, SessionFacts};
use crate::places::Places;
use crate::protocol::payload::Payload;
use crate::protocol::{Answer, Body, CallStatus, Event, EventKind, Verdict};
use crate::rule::ConditionKey;
use crate::rule::config::Config;
use crate::rule::{self, Effect, EvalMode, Judgment, Memory, Rule};
use crate::script::Launch;
use crate::settings::{Lock, ScopeFiles};
use crate::shell;
use store::Store;

const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

/// Runs `dryhook hook`. Its own failures exit 1, never 2, which would block the call.
pub fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        complain(&panic.to_string());
        std::process::exit(1);
    }));
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            complain(&format!("{error:#}"));
            ExitCode::from(1)
        }
    }
}

fn complain(message: &str) {
    // There is nowhere else to say that stderr is closed.
    let _ = writeln!(
        io::stderr(),
        "dryhook hook: {}",
        words::brief(message, 1000)
    );
}

fn serve() -> Result<()> {
    let mut bytes = Vec::with_capacity(8192);
    io::stdin()
        .take(MAX_PAYLOAD_BYTES + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_PAYLOAD_BYTES,
        "the event is larger than {} MiB",
        MAX_PAYLOAD_BYTES >> 20
    );
    let text = json::text(&bytes);
    let text = files::without_bom(&text);
    let payload: Payload = serde_json::from_str(text).context("stdin is not a hook event")?;
    let project = env::var_os("CLAUDE_PROJECT_DIR")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    let project = project
        .or(payload.cwd.as_ref().map(PathBuf::from))
        .map_or_else(env::current_dir, Ok)?;
    let places = Places::of_project(project)?;
    let Some(event) = payload
        .into_event(&places.home.to_string_lossy())
        .map_err(|why| anyhow!(why))?
    else {
        return Ok(());
    };
    let kind = event.kind;
    let (mut answer, troubles) = respond(event, text, &places);
    if !troubles.is_empty() {
        // Next to a JSON reply Claude Code shows no error, so there the trouble goes into the reply.
        ensure!(
            !answer.to_output(kind).stdout.is_empty(),
            troubles.join("; ")
        );
        answer
            .notices
            .push(format!("dryhook: {}", troubles.join("; ")));
    }
    Ok(io::stdout()
        .write_all(answer.to_output(kind).stdout.as_bytes())
        .and_then(|()| io::stdout().flush())?)
}

/// The one answer of all installed rules, and whatever went wrong on the way. `stdin` is for scripts.
pub fn respond(mut event: Event, stdin: &str, places: &Places) -> (Answer, Vec<String>) {
    let mut hook = Hook::load(places);
    let mut store = hook.open_store(&event);
    settle_calls(&mut event, store.as_ref(), &hook);
    let scene = SessionFacts::new(
        Project::new(&places.project.to_string_lossy(), hook.wrappers.clone()),
        event.calls().len(),
    );
    let facts = Facts {
        event: &event,
        session: &scene,
        branch: BranchSource::Disk,
    };
    let rules = std::mem::take(&mut hook.rules);
    let mut rulings = None;
    if let Some(store) = &mut store {
        if store.note_call(&event) {
            rule::fold(&remembering(&rules), &facts, &mut store.memory);
        }
        let judged = judge(&rules, &facts, Some(&store.memory));
        let fired = judged
            .iter()
            .filter(|(_, ruling)| matches!(ruling, Judgment::Fire(_)));
        fired.for_each(|(installed, _)| installed.rule.remember_firing(&facts, &mut store.memory));
        // What cannot be saved must not count: a gate that cannot count its blocks would never give up.
        rulings = hook.attempt(store.save()).map(|()| judged);
    }
    drop(store);
    let mut answers = Vec::new();
    for (Installed { rule, shadow }, ruling) in
        rulings.unwrap_or_else(|| judge(&rules, &facts, None))
    {
        let answer = match ruling {
            Judgment::Fire(answer) => *answer,
            Judgment::Run => hook.run_script(rule, &facts, stdin),
            _ => continue,
        };
        if *shadow {
            hook.attempt(shadow::append(rule, &facts, &answer, places));
        } else {
            hook.troubles.extend(
                answer
                    .error
                    .as_ref()
                    .map(|error| format!("{}: {error}", rule.id)),
            );
            answers.push((rule, answer));
        }
    }
    (Effect::combine(&event, answers), hook.troubles)
}

struct Installed {
    rule: Rule,
    shadow: bool,
}

struct Hook<'a> {
    places: &'a Places,
    rules: Vec<Installed>,
    wrappers: Arc<[String]>,
    locks: Vec<PathBuf>,
    troubles: Vec<String>,
}

fn remembering(rules: &[Installed]) -> Vec<&Rule> {
    rules
        .iter()
        .map(|installed| &installed.rule)
        .filter(|rule| rule.has_memory())
        .collect()
}

fn judge<'a>(
    rules: &'a [Installed],
    facts: &Facts,
    memory: Option<&Memory>,
) -> Vec<(&'a Installed, Judgment)> {
    let asked = rules
        .iter()
        .filter(|installed| installed.rule.applies_to(facts.event));
    asked
        .map(|installed| {
            (
                installed,
                installed
                    .rule
                    .judge(facts, memory, EvalMode::Quick)
                    .judgment,
            )
        })
        .collect()
}

impl<'a> Hook<'a> {
    /// One broken file costs its own rules, not the others'.
    fn load(places: &'a Places) -> Self {
        let mut hook = Self {
            places,
            rules: Vec::new(),
            wrappers: [].into(),
            locks: Vec::new(),
            troubles: Vec::new(),
        };
        let config = hook.attempt(Config::load(places)).unwrap_or_default();
        for files in ScopeFiles::in_force(places) {
            let Some(Some(lock)) = hook.attempt(Lock::in_force(&files)) else {
                continue;
            };
            hook.locks.push(files.lock);
            for locked in lock
                .rules
                .into_iter()
                .filter(|locked| !config.off.contains(&locked.id))
            {
                let shadow = locked.shadow;
                let is_same =
                    |other: &&mut Installed| other.rule.id == locked.id && locked.is(&other.rule);
                if let Some(same) = hook.rules.iter_mut().find(is_same) {
                    same.shadow &= shadow;
                } else if let Some(rule) = hook.attempt(locked.into_rule()) {
                    hook.rules.push(Installed { rule, shadow });
                }
            }
        }
        // Claude Code runs these itself.
        hook.rules
            .retain(|installed| installed.shadow || installed.rule.plain_script().is_none());
        hook.wrappers = config.wrappers.into();
        hook
    }

    fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        result
            .map_err(|error| self.troubles.push(format!("{error:#}")))
            .ok()
    }

    /// `None` if no rule needs a memory, or if there is none to trust.
    fn open_store(&mut self, event: &Event) -> Option<Store> {
        let rules = remembering(&self.rules);
        let reads_batches = |installed: &Installed| {
            installed.rule.events.contains(&EventKind::PostToolBatch)
                && installed.rule.uses(ConditionKey::Failed)
        };
        if rules.is_empty() && !self.rules.iter().any(reads_batches) {
            return None;
        }
        let opened = Store::open(&event.context.session_id, self.places).and_then(|mut store| {
            let filled = gap::fill(
                &mut store,
                &rules,
                event,
                &self.locks,
                &self.wrappers,
                self.places,
            );
            filled.context("history cannot be read, so the rules that need it are skipped")?;
            Ok(store)
        });
        if event.kind == EventKind::SessionStart {
            store::clean_up(self.places);
        }
        self.attempt(opened)
    }

    fn run_script(&mut self, rule: &Rule, facts: &Facts, stdin: &str) -> Answer {
        let (Some(handler), event) = (rule.script(), facts.event) else {
            return Answer::default();
        };
        let timeout = handler.timeout_on(event.kind);
        let mut launch = Launch::new(
            handler,
            &self.places.project,
            &event.context.session_id,
            stdin.trim_end().into(),
            timeout,
        );
        launch.cwd = env::current_dir().unwrap_or(launch.cwd);
        let answer = Answer::read(event.kind, &launch.run().output, handler);
        if rule.has_memory()
            && answer
                .verdict(event.kind)
                .is_some_and(|(verdict, _)| verdict != Verdict::Error)
        {
            self.attempt(
                Store::open(&event.context.session_id, self.places).and_then(|mut store| {
                    rule.remember_firing(facts, &mut store.memory);
                    store.save()
                }),
            );
        }
        answer
    }
}

/// Adds what the payload leaves out: how each call of a batch ended, and the folder in which a call started.
fn settle_calls(event: &mut Event, store: Option<&Store>, hook: &Hook) {
    let (kind, mut context) = (event.kind, event.context.clone());
    let calls = match &mut event.body {
        Body::Call(call) => std::slice::from_mut(call),
        Body::Batch(calls) => calls,
        _ => return,
    };
    for call in calls.iter_mut().rev().filter_map(Arc::get_mut) {
        if call.id.is_empty() {
            // Version 1.0 sends no id, and every call has to count.
            call.id = format!("{}-{:?}", std::process::id(), std::time::SystemTime::now());
        }
        if kind == EventKind::PostToolBatch {
            call.status = store
                .and_then(|store| store.status_of(&call.id))
                .unwrap_or(call.status);
        }
        // A `cd` sticks only for the main agent, and only if the line succeeded.
        let failed = matches!(call.status, CallStatus::Failed | CallStatus::Invalid);
        if kind.is_after_call() && call.tool == "Bash" && context.agent.is_none() && !failed {
            let root = hook.places.project.to_string_lossy();
            let setting = shell::Env {
                cwd: &context.cwd,
                home: &context.home,
                root: &root,
                wrappers: &hook.wrappers,
            };
            if let Some(start) = call.input()["command"]
                .as_str()
                .and_then(|command| shell::start_of(command, &setting))
            {
                Arc::make_mut(&mut context).cwd = start.into();
            }
        }
        call.context = context.clone();
    }
}
