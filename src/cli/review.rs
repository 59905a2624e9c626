//! The commands that find and fix wrong firings.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::args::{Listing, MarkWord, Rules, ScriptOptions, Study, Survey};
use super::list::located;
use super::output::Output;
use super::{Ending, Run};
use crate::author::fixes::{Fix, FixFinder};
use crate::author::marks;
use crate::author::suggest::Suggestions;
use crate::base::{files, words};
use crate::replay::{Recording, ScriptPolicy};
use crate::report::{self, Line};
use crate::review::drift::{BANDS, Drift};
use crate::review::near::NearMissFinder;
use crate::review::{self, Reviewed};
use crate::rule::drafts::{self, Draft};
use crate::rule::{Mark, Rule};
use crate::styled;

/// One rule, replayed over sessions that are all kept.
struct Studied {
    draft: Draft,
    rule: Arc<Rule>,
    scripts: ScriptPolicy,
    recordings: Vec<Arc<Recording>>,
    results: Vec<Reviewed>,
}

fn one_rule(
    run: &Run,
    id: &str,
    named: &Rules,
    options: &ScriptOptions,
) -> Result<(Draft, Arc<Rule>, ScriptPolicy)> {
    let draft = run.drafts(&named.paths, &[id.into()])?.swap_remove(0);
    let rule = Arc::new(draft.rule(&run.places)?);
    let scripts = run.scripts(std::slice::from_ref(&rule), true, options)?;
    Ok((draft, rule, scripts))
}

impl Studied {
    fn new(run: &Run, study: &Study) -> Result<Self> {
        let (draft, rule, scripts) = one_rule(run, &study.rule, &study.rules, &study.scripts)?;
        let (mut recordings, mut results) = (Vec::new(), Vec::new());
        run.each(
            &run.sources(&study.listing.sessions)?,
            |recording| Reviewed::alone(&rule, recording, &scripts),
            |recording, result| {
                recordings.push(Arc::new(recording));
                results.push(result);
                Ok(())
            },
        )?;
        Ok(Self {
            draft,
            rule,
            scripts,
            recordings,
            results,
        })
    }

    fn case<'a>(&'a self, run: &'a Run) -> FixFinder<'a> {
        let Self {
            draft,
            rule,
            scripts,
            recordings,
            results,
        } = self;
        FixFinder {
            draft,
            rule,
            recordings,
            results,
            places: &run.places,
            wrappers: &run.wrappers,
            scripts,
        }
    }

    fn apply(&self, run: &Run, fix: &Fix) -> Result<Ending> {
        let mut out = Output::new();
        out.line(&report::review::fix(fix))?;
        out.lines(&report::review::fix_detail(
            fix,
            &self.draft.text,
            &self.recordings,
        ))?;
        ensure!(
            fix.tests_broken == 0,
            "that would lose a right mark or a test, so the rule was left as it is"
        );
        self.draft.with_text(fix.text.clone()).save()?;
        out.line(&styled!(Good => "Saved ", Plain => run.places.show(&self.draft.path)))?;
        Ok(Ending::Fine)
    }
}

fn numbered<T>(items: &[T], number: usize) -> Result<&T> {
    number
        .checked_sub(1)
        .and_then(|at| items.get(at))
        .with_context(|| format!("there is no number {number}; the list has {}", items.len()))
}

pub fn groups(run: &Run, study: &Study, exempt: Option<usize>) -> Result<Ending> {
    let studied = Studied::new(run, study)?;
    let groups = review::groups::groups(&studied.rule, &studied.recordings, &studied.results);
    if let Some(number) = exempt {
        let fix = studied.case(run).exemption(numbered(&groups, number)?);
        return studied.apply(
            run,
            &fix.context("no condition singles this group out; try `dryhook fixes`")?,
        );
    }
    let mut out = Output::new();
    for (number, group) in (1..).zip(&groups) {
        match study.listing.json {
            true => out.json(&json!({ "number": number, "shape": group.shape.text, "firings": group.members.len(), "suspects": group.suspects }))?,
            false => out.line(&styled!(Muted => format!("{number:>3}.")).then(report::review::group(group)))?,
        }
    }
    Ok(Ending::Fine)
}

pub fn fixes(run: &Run, study: &Study, apply: Option<usize>) -> Result<Ending> {
    let studied = Studied::new(run, study)?;
    let fixes = studied.case(run).fixes();
    if let Some(number) = apply {
        return studied.apply(run, numbered(&fixes, number)?);
    }
    let mut out = Output::new();
    for (number, fix) in (1..).zip(&fixes) {
        if study.listing.json {
            out.json(&json!({
                "number": number,
                "title": fix.title,
                "released": fix.released.len(),
                "caught": fix.caught.len(),
                "suspects_left": fix.suspects_left,
                "marks_met": fix.tests_fixed,
                "text": fix.text,
            }))?;
        } else {
            out.line(&styled!(Accent => format!("{number}. ")).then(report::review::fix(fix)))?;
            let detail = report::review::fix_detail(fix, &studied.draft.text, &studied.recordings);
            out.lines(
                &detail
                    .into_iter()
                    .chain([Line::default()])
                    .map(|line| styled!(Plain => "   ").then(line))
                    .collect::<Vec<_>>(),
            )?;
        }
    }
    if !study.listing.json {
        out.line(&styled!(Muted => if fixes.is_empty() { "No edit is proposed. Mark a wrong firing first." } else { "--apply N makes an edit." }))?;
    }
    Ok(Ending::Fine)
}

pub fn mark(run: &Run, study: &Study, at: &str, word: MarkWord) -> Result<Ending> {
    let Studied {
        draft,
        rule,
        recordings,
        results,
        ..
    } = Studied::new(run, study)?;
    for (recording, result) in recordings.iter().zip(&results) {
        let is_there = |step: &u32| {
            let place = report::replay::place(recording, *step);
            recording
                .step(*step)
                .event
                .calls()
                .iter()
                .any(|call| call.id == at)
                || place == crate::base::path::name(at)
        };
        let asked = result
            .replay
            .asked_steps()
            .filter(|step| recording.is_own(*step))
            .filter(is_there);
        let Some(step) = asked.max_by_key(|step| result.replay.firing_at(*step).is_some()) else {
            continue;
        };
        let fires = result.replay.firing_at(step).is_some();
        let mark = match (word, fires) {
            (MarkWord::Wrong, false) => {
                bail!("{} passes there; a pass can be marked missed", rule.id)
            }
            (MarkWord::Missed, true) => {
                bail!("{} fires there; a firing can be marked wrong", rule.id)
            }
            (MarkWord::Right, _) => Some(Mark::Right),
            (MarkWord::Wrong, _) => Some(Mark::Wrong),
            (MarkWord::Missed, _) => Some(Mark::Missed),
            (MarkWord::None, _) => None,
        };
        let marked = draft.with_text(marks::apply(
            &draft.text,
            &rule,
            recording,
            step,
            mark,
            fires,
        )?);
        marked.save()?;
        Output::new().lines(
            &[
                &[styled!(Good => "Saved ", Plain => run.places.show(&draft.path))],
                &report::changes::diff(&draft.text, &marked.text, 0)[..],
            ]
            .concat(),
        )?;
        return Ok(Ending::Fine);
    }
    bail!(
        "{} is not asked about any event at {at}; --at takes a tool_use_id, or a FILE:LINE from `dryhook replay`",
        rule.id
    )
}

pub fn near(run: &Run, study: &Study) -> Result<Ending> {
    let ((_, rule, scripts), mut out) = (
        one_rule(run, &study.rule, &study.rules, &study.scripts)?,
        Output::new(),
    );
    let quarry = NearMissFinder::of(&rule);
    let work = |recording: &Recording| {
        quarry.near_misses(
            &crate::replay::replay_one(&rule, recording, &scripts),
            recording,
        )
    };
    run.each(&run.sources(&study.listing.sessions)?, work, |recording, misses| {
        for miss in misses.iter().filter(|miss| recording.is_own(miss.step)) {
            if study.listing.json {
                let id = recording.step(miss.step).event.calls().first().map(|call| &call.id);
                let row = json!({ "rule": rule.id, "tool_use_id": id, "reason": miss.reason, "about": words::brief(&recording.summary(miss.step), 300) });
                out.json(&located(row, &recording, miss.step))?;
            } else {
                let place = styled!(Muted => format!("  {}", report::replay::place(&recording, miss.step)));
                out.lines(&[report::replay::step(&recording, miss.step, 90).then(place), styled!(Suspect => format!("  ≈ {}", miss.reason))])?;
            }
        }
        Ok(())
    })
}

pub fn respell(
    run: &Run,
    id: &str,
    command: &str,
    named: &Rules,
    options: &ScriptOptions,
    as_json: bool,
) -> Result<Ending> {
    let ((_, rule, scripts), mut out) = (one_rule(run, id, named, options)?, Output::new());
    let spellings = crate::author::respell::of_command(&rule, command, &run.wrappers, &scripts);
    ensure!(
        spellings
            .first()
            .is_some_and(|plain| plain.is_caught != Some(false)),
        "{} does not catch this command as it is",
        rule.id
    );
    match as_json {
        true => spellings.iter().try_for_each(|s| {
            out.json(&json!({ "how": s.how, "command": s.command, "caught": s.is_caught }))
        })?,
        false => out.lines(&report::review::spellings(&spellings))?,
    }
    Ending::findings_if(
        spellings
            .iter()
            .any(|spelling| spelling.is_caught == Some(false)),
    )
}

/// Replays the rules together, and hands over each recording with their results.
fn survey(
    run: &Run,
    survey: &Survey,
    rules: &[Arc<Rule>],
    mut sink: impl FnMut(&Recording, &[Reviewed]) -> Result<()> + Send,
) -> Result<Ending> {
    let scripts = run.scripts(
        rules,
        !survey.rules.paths.is_empty() || !survey.ids.is_empty(),
        &survey.scripts,
    )?;
    let work = |recording: &Recording| review::review(rules, recording, &scripts);
    run.each(
        &run.sources(&survey.listing.sessions)?,
        work,
        |recording, results| sink(&recording, &results),
    )
}

pub fn overlap(run: &Run, args: &Survey) -> Result<Ending> {
    let (rules, mut out) = (
        run.rules(&run.drafts(&args.rules.paths, &args.ids)?)?,
        Output::new(),
    );
    survey(run, args, &rules, |recording, results| {
        let overlap = review::overlap::overlap(&rules, results, recording);
        if !args.listing.json {
            return Ok(out.lines(&report::review::overlap(&overlap, recording))?);
        }
        let events = overlap.pileups.iter().map(|pileup| {
            located(
                json!({ "rules": pileup.rules, "model": pileup.outcome.model, "proceeds": pileup.outcome.proceeds }),
                recording,
                pileup.step,
            )
        });
        let (session, events) = (&recording.session.id, events.collect::<Vec<_>>());
        Ok(out.json(&json!({ "session": session, "reminders": overlap.reminders, "characters": overlap.characters, "events": events }))?)
    })
}

pub fn drift(run: &Run, args: &Survey) -> Result<Ending> {
    let (rules, mut out) = (
        run.rules(&run.drafts(&args.rules.paths, &args.ids)?)?,
        Output::new(),
    );
    let mut drifts = vec![Drift::default(); rules.len()];
    let ending = survey(run, args, &rules, |recording, results| {
        drifts
            .iter_mut()
            .zip(&rules)
            .zip(results)
            .for_each(|((drift, rule), result)| drift.add(rule, &result.replay, recording));
        Ok(())
    })?;
    for (rule, drift) in rules.iter().zip(&drifts) {
        if !args.listing.json {
            out.lines(&[report::review::drift(rule, drift), vec![Line::default()]].concat())?;
        }
        for (index, band) in drift
            .0
            .iter()
            .enumerate()
            .filter(|(_, band)| args.listing.json && band.asked > 0)
        {
            let followed = (!rule.follow_up.is_empty()).then_some(band.followed);
            out.json(&json!({ "rule": rule.id, "from": BANDS[index], "to": BANDS.get(index + 1), "events": band.asked, "firings": band.firings, "followed": followed }))?;
        }
    }
    Ok(ending)
}

pub fn suggest(run: &Run, listing: &Listing, save: &[String]) -> Result<Ending> {
    let (mut suggestions, mut out) = (Suggestions::new(&run.places)?, Output::new());
    let rules = suggestions.rules();
    let ending = run.each(
        &run.sources(&listing.sessions)?,
        |recording| Suggestions::replay(&rules, recording),
        |recording, results| {
            suggestions.add(&recording, &results);
            Ok(())
        },
    )?;
    let ranked = suggestions.ranked();
    for id in save {
        let found = ranked
            .iter()
            .filter_map(|suggestion| suggestion.draft.as_ref())
            .find(|(rule, _)| rule.id == *id);
        let (_, text) = found.with_context(|| format!("no rule `{id}` is suggested"))?;
        let draft = Draft::new(id, &drafts::project_folder(&run.places), text.clone())?;
        files::create(&draft.path, text)?;
        out.line(&styled!(Good => "Created ", Plain => run.places.show(&draft.path)))?;
    }
    for suggestion in ranked.iter().filter(|_| save.is_empty()) {
        let (id, text) = suggestion
            .draft
            .as_ref()
            .map(|(rule, text)| (&rule.id, text))
            .unzip();
        match listing.json {
            true => out.json(&json!({ "rule": id, "origin": suggestion.origin, "text": suggestion.line, "violations": suggestion.violations, "sessions": suggestion.sessions, "draft": text }))?,
            false => out.line(&report::review::suggestion(suggestion))?,
        }
    }
    if save.is_empty() && !listing.json {
        let none = "CLAUDE.md and AGENTS.md have no hard line, and you refused no call twice.";
        out.line(
            &styled!(Muted => if ranked.is_empty() { none } else { "--save RULE writes a suggestion as a draft." }),
        )?;
    }
    Ok(ending)
}
