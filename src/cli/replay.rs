//! `replay`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use foldhash::HashSet;
use serde_json::{Value, json};

use super::args::{FailOn, ReplayArgs};
use super::list::located;
use super::output::{Output, tell};
use super::run::search;
use super::{Ending, Run};
use crate::base::words::{self, count};
use crate::protocol::{Handler, Matcher};
use crate::replay::check::run_tests;
use crate::replay::{Firing, Recording, ScriptPolicy};
use crate::report::replay::Tally;
use crate::report::{self, Line};
use crate::review::{self, Reviewed, Suspect};
use crate::rule::Rule;
use crate::settings::hooks::{self, Settings};
use crate::styled;

const FOLLOW_EVERY: Duration = Duration::from_millis(400);

pub fn replay(run: &Run, args: &ReplayArgs) -> Result<Ending> {
    let survey = &args.survey;
    let rules = subjects(run, args)?;
    let are_named = args.hook.is_some()
        || args.settings.is_some()
        || args.installed
        || !survey.rules.paths.is_empty()
        || !survey.ids.is_empty();
    let scripts = run.scripts(&rules, are_named, &survey.scripts)?;
    if let Some(rule) = rules
        .iter()
        .find(|rule| args.fail_on.is_some() && scripts.withholds(rule))
    {
        bail!("--fail-on cannot check {} without its script", rule.id);
    }
    if args.follow {
        return follow(run, args, &rules, &scripts);
    }
    let mut out = Output::new();
    let mut reports = vec![(Tally::default(), Vec::<Vec<Line>>::new()); rules.len()];
    let (mut sessions, mut calls) = (0, 0);
    let work = |recording: &Recording| review::review(&rules, recording, &scripts);
    let ending = run.each(
        &run.sources(&survey.listing.sessions)?,
        work,
        |recording, results| {
            (sessions, calls) = (sessions + 1, calls + recording.own_calls());
            for ((tally, listed), result) in reports.iter_mut().zip(&results) {
                tally.add(result, &recording);
                let room = if survey.listing.json {
                    0
                } else {
                    args.limit - listed.len()
                };
                let firings = result
                    .firings(&recording)
                    .filter(|(_, suspect)| suspect.is_some() || !args.suspects);
                listed.extend(
                    firings
                        .take(room)
                        .map(|(firing, suspect)| lines(&recording, firing, suspect)),
                );
            }
            for (rule, firing, suspect) in in_order(&rules, &results, &recording, args)
                .into_iter()
                .filter(|_| survey.listing.json)
            {
                out.json(&row(rule, &recording, firing, suspect))?;
            }
            Ok(out.flush()?)
        },
    )?;
    ensure!(
        sessions > 0 || args.fail_on.is_none(),
        "there is no session for --fail-on to check"
    );
    if !survey.listing.json {
        out.line(&styled!(Muted => format!("{} on {}, {}", count(rules.len(), "rule"), count(sessions, "session"), count(calls, "call"))))?;
        for (rule, (tally, _)) in rules.iter().zip(&reports) {
            out.lines(&totals(run, rule, tally, &scripts))?;
        }
        for (rule, (tally, listed)) in rules
            .iter()
            .zip(&reports)
            .filter(|(_, (_, listed))| !listed.is_empty())
        {
            out.lines(
                &[
                    &[Line::default(), styled!(Strong => &rule.id)],
                    &listed.concat()[..],
                ]
                .concat(),
            )?;
            let more = if args.suspects {
                tally.suspects()
            } else {
                tally.totals.firings()
            } - listed.len();
            out.lines(&Vec::from_iter((more > 0).then(
                || styled!(Muted => format!("  … and {} more; raise --limit", words::number(more))),
            )))?;
        }
        out.flush()?;
    }
    let fails = |(tally, _): &(Tally, _)| match args.fail_on {
        Some(FailOn::Any) => tally.totals.firings() > 0,
        Some(FailOn::Suspect) => tally.suspects() > 0,
        None => false,
    };
    Ending::findings_if(ending == Ending::Findings || reports.iter().any(fails))
}

/// The rules, or the hooks that stand in for them.
fn subjects(run: &Run, args: &ReplayArgs) -> Result<Vec<Arc<Rule>>> {
    if let Some((command, kind)) = args.hook.as_ref().zip(args.on) {
        let matcher = Matcher::new(args.matcher.as_deref().unwrap_or_default());
        if let Some(error) = matcher.error() {
            bail!(
                "the matcher is no valid regex ({error}), so Claude Code would never run the hook"
            );
        }
        return Ok(vec![
            Rule::of_handler("hook", kind, matcher, Handler::shell(command)).into(),
        ]);
    }
    let all = match &args.settings {
        Some(file) => vec![Settings::read(file)?],
        None if args.installed => hooks::installed(&run.places)?,
        None => return run.rules(&run.drafts(&args.survey.rules.paths, &args.survey.ids)?),
    };
    for settings in all
        .iter()
        .filter(|settings| settings.is_dropped || settings.value["disableAllHooks"] == true)
    {
        let message = format!(
            "no hook of {} is in force; `dryhook doctor` says why",
            settings.file.display()
        );
        if args.settings.is_some() && settings.is_dropped {
            bail!(
                "{message}: {}",
                settings
                    .findings
                    .iter()
                    .map(|finding| &finding.what[..])
                    .collect::<Vec<_>>()
                    .join("; ")
            );
        }
        tell(&format!("warning: {message}"));
    }
    if all
        .iter()
        .flat_map(|settings| &settings.hooks)
        .any(hooks::InstalledHook::is_own)
    {
        tell(
            "note: dryhook's own rules are left out; replay them with `dryhook replay`, or compare with `dryhook diff`",
        );
    }
    let (replayed, others): (Vec<_>, Vec<_>) = hooks::in_force(&all)
        .into_iter()
        .partition(|hook| hook.obstacle().is_none());
    for (hook, obstacle) in others
        .iter()
        .filter_map(|hook| Some((hook, hook.obstacle()?)))
    {
        tell(&format!(
            "not replayed: {} on {}: {obstacle}",
            hook.id(&run.places),
            hook.kind
        ));
    }
    Ok(replayed
        .iter()
        .map(|hook| hook.rule(&run.places).into())
        .collect())
}

fn in_order<'a>(
    rules: &'a [Arc<Rule>],
    results: &'a [Reviewed],
    recording: &'a Recording,
    args: &ReplayArgs,
) -> Vec<(&'a Rule, &'a Firing, Option<&'a Suspect>)> {
    let of_rule = |(rule, result): (&'a Arc<Rule>, &'a Reviewed)| {
        result
            .firings(recording)
            .map(|(firing, suspect)| (&**rule, firing, suspect))
    };
    let mut all: Vec<_> = rules
        .iter()
        .zip(results)
        .flat_map(of_rule)
        .filter(|(.., suspect)| suspect.is_some() || !args.suspects)
        .collect();
    all.sort_by_key(|(_, firing, _)| firing.step);
    all
}

pub fn row(
    rule: &Rule,
    recording: &Recording,
    firing: &Firing,
    suspect: Option<&Suspect>,
) -> Value {
    let event = &recording.step(firing.step).event;
    let row = json!({
        "rule": rule.id,
        "event": event.kind.name(),
        "tool_use_id": recording.step(firing.anchor).event.call().map(|call| &call.id),
        "verdict": firing.verdict.name(),
        "proceeds": firing.outcome(event).proceeds,
        "message": firing.message,
        "suspect": suspect.map(|suspect| suspect.kind.name()),
        "reason": suspect.map(|suspect| &suspect.reason),
        "about": words::brief(&recording.summary(firing.anchor), 300),
        "updated_input": firing.answer.input,
        "blocks": (firing.blocks_in_a_row > 0).then_some(firing.blocks_in_a_row),
    });
    located(row, recording, firing.step)
}

fn lines(recording: &Recording, firing: &Firing, suspect: Option<&Suspect>) -> Vec<Line> {
    let place = styled!(Muted => format!("  {}", report::replay::place(recording, firing.step)));
    let line = styled!(Plain => "  ")
        .then(report::replay::verdict(firing.verdict))
        .then(report::replay::step(recording, firing.anchor, 80));
    let reason = suspect.map(
        |suspect| styled!(Suspect => format!("    ? {}: {}", suspect.kind.name(), suspect.reason)),
    );
    [line.then(place)].into_iter().chain(reason).collect()
}

fn totals(run: &Run, rule: &Rule, tally: &Tally, scripts: &ScriptPolicy) -> Vec<Line> {
    let mut line = styled!(Strong => format!("{:<28} ", rule.id)).then(tally.line());
    if !rule.tests.is_empty() {
        line = line
            .then(styled!(Plain => "  "))
            .then(report::replay::tests(
                rule,
                &run_tests(rule, &run.wrappers, scripts),
            ));
    }
    let notes = tally.remark(rule).into_iter().chain(tally.caveats(rule));
    [line]
        .into_iter()
        .chain(notes.map(|note| styled!(Muted => format!("  {note}"))))
        .collect()
}

/// Lists the firings that are there, then each new one, until it is interrupted.
fn follow(
    run: &Run,
    args: &ReplayArgs,
    rules: &[Arc<Rule>],
    scripts: &ScriptPolicy,
) -> Result<Ending> {
    let (mut out, mut shown) = (Output::new(), HashSet::default());
    loop {
        let sources = search(&args.survey.listing.sessions).sources(&run.places)?;
        run.each(
            &sources,
            |recording| review::review(rules, recording, scripts),
            |recording, results| {
                for (rule, firing, suspect) in in_order(rules, &results, &recording, args) {
                    let step = recording.step(firing.step);
                    // A session that is still running has not ended.
                    if step.event.kind != crate::protocol::EventKind::SessionEnd
                        && shown.insert((rule.id.clone(), step.key))
                    {
                        match args.survey.listing.json {
                            true => out.json(&row(rule, &recording, firing, suspect))?,
                            false => out.lines(
                                &[
                                    &[styled!(Strong => &rule.id)],
                                    &lines(&recording, firing, suspect)[..],
                                ]
                                .concat(),
                            )?,
                        }
                    }
                }
                Ok(out.flush()?)
            },
        )?;
        std::thread::sleep(FOLLOW_EVERY);
    }
}
