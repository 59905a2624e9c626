//! Judges one live event with all installed rules.

use std::env;

use anyhow::{Context, Result};

use super::calls::complete_calls;
use super::installed::{Installation, InstalledRule};
use super::refill::refill;
use super::shadow;
use super::store::{self, Store};
use super::troubles::Troubles;
use crate::facts::{BranchSource, Facts, Project, SessionFacts};
use crate::places::Places;
use crate::protocol::{Answer, Event, EventKind, Handler, Verdict};
use crate::rule::{self, ConditionKey, Effect, EvalMode, Judgment, Memory, Rule};
use crate::script::Launch;

/// The one answer of all installed rules, and whatever went wrong on the way. `stdin` is the
/// payload, for scripts.
pub fn respond(mut event: Event, stdin: &str, places: &Places) -> (Answer, Vec<String>) {
    let mut troubles = Troubles::default();
    let installation = Installation::load(places, &mut troubles);
    let mut hook = LiveHook {
        installation: &installation,
        places,
        stdin,
        troubles,
    };

    let store = hook.open_store(&event);
    let project = Project::new(
        &places.project.to_string_lossy(),
        installation.wrappers.clone(),
    );
    let state = store.as_ref().map(|store| &store.state);
    complete_calls(&mut event, state, &project);
    let facts = Facts {
        event: &event,
        session: &SessionFacts::new(project, event.calls().len()),
        branch: BranchSource::Disk,
    };

    // The store is closed before any script runs, so that other hooks need not wait for that.
    let judged = store
        .and_then(|store| hook.judge_with_history(&facts, store))
        .unwrap_or_else(|| hook.judge(&facts, None));
    let answer = hook.answer(&facts, judged);
    (answer, hook.troubles.0)
}

struct LiveHook<'a> {
    installation: &'a Installation,
    places: &'a Places,
    stdin: &'a str,
    troubles: Troubles,
}

struct Judged<'a> {
    installed: &'a InstalledRule,
    judgment: Judgment,
}

impl<'a> LiveHook<'a> {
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
        let mut store = Store::open(&event.context.session_id, self.places)?;
        refill(&mut store.state, self.installation, event, self.places)
            .context("history cannot be read, so the rules that need it are skipped")?;
        Ok(store)
    }

    /// `None` if the state cannot be saved. Then it must not count: a gate that cannot count its
    /// blocks would never give up.
    fn judge_with_history(&mut self, facts: &Facts, mut store: Store) -> Option<Vec<Judged<'a>>> {
        let state = &mut store.state;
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

    /// Runs the scripts, logs what shadow rules would do, and adds up the rest.
    fn answer(&mut self, facts: &Facts, all_judged: Vec<Judged>) -> Answer {
        let mut answers = Vec::new();
        for judged in all_judged {
            let rule = &judged.installed.rule;
            let answer = match (judged.judgment, rule.script()) {
                (Judgment::Fire(answer), _) => *answer,
                (Judgment::Run, Some(handler)) => self.run_script(rule, handler, facts),
                _ => continue,
            };

            if judged.installed.shadow {
                let logged = shadow::append(rule, facts, &answer, self.places);
                self.troubles.attempt(logged);
                continue;
            }
            if let Some(error) = &answer.error {
                self.troubles.0.push(format!("{}: {error}", rule.id));
            }
            answers.push((rule, answer));
        }
        Effect::combine(facts.event, answers)
    }

    fn run_script(&mut self, rule: &Rule, handler: &Handler, facts: &Facts) -> Answer {
        let event = facts.event;
        let mut launch = Launch::new(
            handler,
            &self.places.project,
            &event.context.session_id,
            self.stdin.trim_end().into(),
            handler.timeout_on(event.kind),
        );
        // Claude Code started this process in the folder in which it would start the script.
        if let Ok(folder) = env::current_dir() {
            launch.cwd = folder;
        }
        let answer = Answer::read(event.kind, &launch.run().output, handler);

        let verdict = answer.verdict(event.kind);
        if rule.has_memory() && verdict.is_some_and(|(verdict, _)| verdict != Verdict::Error) {
            let remembered = self.remember_firing(rule, facts);
            self.troubles.attempt(remembered);
        }
        answer
    }

    fn remember_firing(&self, rule: &Rule, facts: &Facts) -> Result<()> {
        let mut store = Store::open(&facts.event.context.session_id, self.places)?;
        rule.remember_firing(facts, &mut store.state.memory);
        store.save()
    }
}

fn needs_state(rule: &Rule) -> bool {
    // A batch does not say which of its calls failed, so their own events have to be remembered.
    let reads_batches =
        rule.events.contains(&EventKind::PostToolBatch) && rule.uses(ConditionKey::Failed);
    rule.has_memory() || reads_batches
}
