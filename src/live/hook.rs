//! Judges one live event with all installed rules.

use std::env;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::calls::complete_calls;
use super::disk::DiskRepositories;
use super::installed::{Installation, InstalledRule};
use super::refill::refill;
use super::shadow;
use super::starts::{self, CallStarts};
use super::store::{self, Store};
use super::troubles::Troubles;
use crate::facts::{Facts, SessionFacts};
use crate::places::Places;
use crate::protocol::{Answer, Event, EventKind, Verdict, payload};
use crate::rule::{self, ConditionKey, Effect, EvalMode, Judgment, Memory, Rule, StartNeed};
use crate::rule::{LaunchSetting, RunRequest};
use crate::settings::live_command::Caller;

/// The one answer of all installed rules, and whatever went wrong on the way. `stdin` is the
/// payload, for scripts.
pub fn respond(event: Event, stdin: &str, places: &Places) -> (Answer, Vec<String>) {
    let mut enforcer = Enforcer::load(Caller::Settings, places);
    let answer = enforcer.answer(event, stdin);
    (answer, enforcer.into_troubles())
}

/// The installed rules, ready to judge the one or several events of a process.
pub struct Enforcer<'a> {
    pub places: &'a Places,
    installations: Vec<Installation>,
    troubles: Troubles,
}

impl<'a> Enforcer<'a> {
    pub fn load(caller: Caller, places: &'a Places) -> Self {
        let mut troubles = Troubles::default();
        Self {
            places,
            installations: Installation::load_all(caller, places, &mut troubles),
            troubles,
        }
    }

    pub fn has_rule(&self, is_wanted: fn(&Rule) -> bool) -> bool {
        let mut all = self.installations.iter().flat_map(|one| &one.rules);
        all.any(|installed| is_wanted(&installed.rule))
    }

    pub fn answer(&mut self, mut event: Event, stdin: &str) -> Answer {
        let mut answers = Vec::new();
        for installation in &self.installations {
            let mut hook = LiveHook {
                installation,
                places: self.places,
                stdin,
                troubles: &mut self.troubles,
            };
            answers.extend(hook.answers_to(&mut event));
        }
        Effect::combine(&event, answers)
    }

    /// What has gone wrong. The files of one patch can meet the same trouble.
    pub fn into_troubles(mut self) -> Vec<String> {
        // The process is about to end, and to free the rules takes a tenth of its work.
        std::mem::forget(self.installations);
        self.troubles.0.dedup();
        self.troubles.0
    }
}

struct LiveHook<'a, 't> {
    installation: &'a Installation,
    places: &'a Places,
    stdin: &'a str,
    troubles: &'t mut Troubles,
}

struct Judged<'a> {
    installed: &'a InstalledRule,
    judgment: Judgment,
}

impl<'a> LiveHook<'a, '_> {
    fn answers_to(&mut self, event: &mut Event) -> Vec<(&'a Rule, Answer)> {
        let store = self.open_store(event);
        let state = store.as_ref().map(|store| &store.state);
        let project = self.installation.project(self.places);
        complete_calls(event, state, &project);

        let starts_of_finished = match state {
            _ if !event.kind.is_after_call() => None,
            Some(state) => Some(state.starts.clone()),
            None => Some(CallStarts::default()),
        };
        let facts = Facts {
            event,
            session: &SessionFacts::new(project, event.calls().len()),
            repositories: &DiskRepositories { starts_of_finished },
            step: 0,
        };

        // The store is closed before any script runs, so that other hooks need not wait for that.
        let judged = store
            .and_then(|store| self.judge_with_history(&facts, store))
            .unwrap_or_else(|| self.judge(&facts, None));
        self.answers(&facts, judged)
    }

    fn open_state(&self, event: &Event) -> Result<Store> {
        let root = self.installation.root.to_string_lossy();
        let session = &event.context.session_id;
        match self.installation.caller {
            // The project's hook runs beside it, with other rules.
            Caller::CodexUser => Store::open(&[session, &root, "user"], self.places),
            Caller::Settings | Caller::CodexProject => Store::open(&[session, &root], self.places),
        }
    }

    /// `None` if no rule needs the session's state, or if there is none to trust.
    fn open_store(&mut self, event: &Event) -> Option<Store> {
        let mut rules = self.installation.rules.iter();
        if !rules.any(|installed| needs_state(&installed.rule)) {
            return None;
        }

        let opened = self.open_and_refill(event);
        if event.kind == EventKind::SessionStart {
            store::delete_old(self.places);
        }
        self.troubles.attempt(opened)
    }

    fn open_and_refill(&self, event: &Event) -> Result<Store> {
        let mut store = self.open_state(event)?;
        refill(&mut store.state, self.installation, event, self.places)
            .context("history cannot be read, so the rules that need it are skipped")?;
        Ok(store)
    }

    /// `None` if the state cannot be saved. Then it must not count: a gate that cannot count its
    /// blocks would never give up.
    fn judge_with_history(&mut self, facts: &Facts, mut store: Store) -> Option<Vec<Judged<'a>>> {
        let state = &mut store.state;
        self.note_start(facts, &mut state.starts);
        // A refill may have taken this very event from the transcript.
        if !state.finished.has_result(facts.event) {
            state.finished.note(facts.event);
            rule::fold(&self.installation.remembering(), facts, &mut state.memory);
        }

        let all_judged = self.judge(facts, Some(&state.memory));
        for judged in &all_judged {
            if matches!(judged.judgment, Judgment::Fire(_)) {
                let rule = &judged.installed.rule;
                rule.remember_firing(facts, &mut state.memory);
            }
        }
        self.troubles.attempt(store.save())?;
        Some(all_judged)
    }

    fn note_start(&self, facts: &Facts, starts: &mut CallStarts) {
        let rules = self.installation.rules.iter();
        let need = rules.map(|installed| installed.rule.start_need()).max();
        if need == Some(StartNeed::Nothing) {
            return;
        }

        let context = &facts.event.context;
        if context.agent.is_none() {
            starts.main_folder = Some(context.cwd.to_string());
        }
        if let (EventKind::PreToolUse, Some(call)) = (facts.event.kind, facts.event.call()) {
            let branches = match need {
                Some(StartNeed::Branch | StartNeed::Files) => starts::branches_now(facts),
                _ => Vec::new(),
            };
            let new_files = match need {
                Some(StartNeed::Files) => starts::new_files(facts),
                _ => Vec::new(),
            };
            starts.add(&call.id, &context.cwd, branches, new_files);
        }
    }

    fn judge(&self, facts: &Facts, memory: Option<&Memory>) -> Vec<Judged<'a>> {
        let mut all_judged = Vec::new();
        for installed in &self.installation.rules {
            let rule = &installed.rule;
            if rule.applies_to(facts.event) {
                all_judged.push(Judged {
                    installed,
                    judgment: rule.judge(facts, memory, EvalMode::Quick).judgment,
                });
            }
        }
        all_judged
    }

    /// Runs the scripts, logs what shadow rules would do, and returns the rest.
    fn answers(&mut self, facts: &Facts, all_judged: Vec<Judged<'a>>) -> Vec<(&'a Rule, Answer)> {
        let mut answers = Vec::new();
        for judged in all_judged {
            let rule = &judged.installed.rule;
            let mut answer = match judged.judgment {
                Judgment::Fire(answer) => *answer,
                Judgment::Run(request) => {
                    let answer = self.run_script(judged.installed, &request, facts.event);
                    self.remember_scripts_firing(rule, &answer, facts);
                    answer
                }
                Judgment::Pass | Judgment::Unknown(_) => continue,
            };

            if judged.installed.shadow {
                let logged = shadow::append(rule, facts, &answer, self.places);
                self.troubles.attempt(logged);
                continue;
            }
            if let Some(error) = answer.error.take() {
                let trouble = format!("{}: {error}", rule.id);
                // A linter that is not installed is no failure of the hook itself.
                match rule.run {
                    Some(_) => answer.notices.push(format!("dryhook: {trouble}")),
                    None => self.troubles.0.push(trouble),
                }
            }
            answers.push((rule, answer));
        }
        answers
    }

    fn run_script(&self, installed: &InstalledRule, request: &RunRequest, event: &Event) -> Answer {
        let rule = &installed.rule;
        let project = installed.project.as_ref().unwrap_or(&self.places.project);
        // Claude Code started this process in the folder in which it would start a script.
        let folder = env::current_dir().unwrap_or_else(|_| project.clone());
        let began = Instant::now();

        let ran = rule.answer_by_running(request, event, |input| {
            let setting = LaunchSetting {
                project,
                folder: &folder,
                session_id: &event.context.session_id,
                stdin: self.payload_for(rule, event),
                // The files of one event share its time.
                timeout: rule
                    .time_limit(event.kind)
                    .saturating_sub(Duration::from_secs(began.elapsed().as_secs())),
            };
            Some(rule.launch(input, setting)?.run())
        });
        ran.map(|(_, answer)| answer).unwrap_or_default()
    }

    fn remember_scripts_firing(&mut self, rule: &Rule, answer: &Answer, facts: &Facts) {
        let verdict = answer.verdict(facts.event.kind);
        if rule.has_memory() && verdict.is_some_and(|(verdict, _)| verdict != Verdict::Error) {
            let remembered = self.remember_firing(rule, facts);
            self.troubles.attempt(remembered);
        }
    }

    fn payload_for(&self, rule: &Rule, event: &Event) -> String {
        if rule.sees_as_bash(event)
            && let Ok(mut payload) = serde_json::from_str(self.stdin)
        {
            payload::disguise_as_bash(&mut payload);
            return payload.to_string();
        }
        self.stdin.trim_end().into()
    }

    fn remember_firing(&self, rule: &Rule, facts: &Facts) -> Result<()> {
        let mut store = self.open_state(facts.event)?;
        rule.remember_firing(facts, &mut store.state.memory);
        store.save()
    }
}

fn needs_state(rule: &Rule) -> bool {
    // A batch does not say which of its calls failed, so their own events have to be remembered.
    let reads_batches =
        rule.events.contains(&EventKind::PostToolBatch) && rule.uses(ConditionKey::Failed);
    rule.has_memory() || reads_batches || rule.start_need() != StartNeed::Nothing
}
