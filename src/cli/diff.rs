//! `diff`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::json;

use super::args::Diff;
use super::output::Output;
use super::{Ending, Run};
use crate::base::secrets;
use crate::base::words::{self, number};
use crate::replay::diff::{self, Change, Difference};
use crate::replay::{Firing, Recording};
use crate::report::{self, Line, Role, pad};
use crate::review;
use crate::rule::{Rule, drafts};
use crate::settings::{Lock, export};
use crate::styled;

pub fn diff(run: &Run, args: &Diff) -> Result<Ending> {
    let before = if args.before.is_empty() {
        export::installed_rules(&run.places)?
    } else {
        rule_set(run, &args.before)?
    };
    let after = rule_set(run, &args.after)?;
    let mut scripts = run.scripts(&before, !args.before.is_empty(), &args.scripts)?;
    let later = run.scripts(&after, !args.after.is_empty(), &args.scripts)?;
    scripts.allowed.extend(later.allowed);
    scripts.sandbox = scripts.sandbox.or(later.sandbox);
    let (mut out, mut totals, mut listed) =
        (Output::new(), BTreeMap::<Change, usize>::new(), Vec::new());
    let work = |recording: &Recording| {
        [&before, &after].map(|rules| review::review(rules, recording, &scripts))
    };
    let ending = run.each(
        &run.sources(&args.listing.sessions)?,
        work,
        |recording, [was, is]| {
            let differences = diff::between(
                was.iter().map(|result| &*result.replay),
                is.iter().map(|result| &*result.replay),
            );
            for difference in differences
                .iter()
                .filter(|difference| recording.is_own(difference.firing.step))
            {
                *totals.entry(difference.change).or_default() += 1;
                let rule = match (difference.after, difference.before) {
                    (Some((index, _)), _) => &after[index],
                    (_, Some((index, _))) => &before[index],
                    _ => continue,
                };
                if args.listing.json {
                    let side = |side: Option<(usize, &Firing)>| {
                        side.map(|(_, firing)| firing.verdict.name())
                    };
                    let mut row = super::replay::row(rule, &recording, difference.firing, None);
                    row.as_object_mut().into_iter().for_each(|row| {
                        row.retain(|key, _| !matches!(key.as_str(), "suspect" | "reason"))
                    });
                    (row["change"], row["before"], row["after"]) = (
                        json!(difference.change.name()),
                        json!(side(difference.before)),
                        json!(side(difference.after)),
                    );
                    out.json(&row)?;
                } else if listed.len() < args.limit {
                    listed.push(line(difference, rule, &recording, args.markdown));
                }
            }
            Ok(())
        },
    )?;
    if !args.listing.json {
        let total = |change: Change| {
            format!(
                "{} {}",
                number(totals.get(&change).copied().unwrap_or(0)),
                change.name()
            )
        };
        let [caught, released, changed] =
            [Change::Caught, Change::Released, Change::Changed].map(total);
        let more = totals.values().sum::<usize>() - listed.len();
        if args.markdown {
            out.line(&styled!(Plain => format!("### dryhook: {caught}, {released}, {changed}")))?;
            let head = [
                "",
                "| change | rule | before | after | event |",
                "|---|---|---|---|---|",
            ]
            .map(|text| styled!(Plain => text));
            out.lines(if listed.is_empty() { &[] } else { &head })?;
        } else {
            out.line(&styled!(Added => format!("+{caught}  "), Removed => format!("-{released}  "), Warn => format!("~{changed}")))?;
        }
        out.lines(&listed)?;
        if more > 0 {
            out.lines(&[
                Line::default(),
                styled!(Muted => format!("… and {} more", number(more))),
            ])?;
        }
    }
    out.flush()?;
    Ok(ending)
}

/// Rule files, folders and locks; the drafts if none is named. It may be empty.
fn rule_set(run: &Run, paths: &[PathBuf]) -> Result<Vec<Arc<Rule>>> {
    let (locks, files): (Vec<PathBuf>, Vec<_>) = paths
        .iter()
        .cloned()
        .partition(|path| path.extension().is_some_and(|end| end == "lock"));
    let mut rules = if files.is_empty() && !locks.is_empty() {
        Vec::new()
    } else {
        run.rules(&drafts::load(&files, &run.places)?)?
    };
    for path in locks {
        for locked in Lock::read(&path)?
            .with_context(|| format!("{} does not exist", path.display()))?
            .rules
        {
            rules.push(locked.into_rule()?.into());
        }
    }
    Ok(rules)
}

fn line(difference: &Difference, rule: &Rule, recording: &Recording, is_markdown: bool) -> Line {
    let [before, after] = [difference.before, difference.after]
        .map(|side| side.map_or("pass", |(_, firing)| firing.verdict.name()));
    let (change, anchor) = (difference.change.name(), difference.firing.anchor);
    if is_markdown {
        // This goes to a pull request: no secret, no home folder, and nothing that Markdown would act on.
        let home = &recording.step(anchor).event.context.home;
        let text = recording
            .summary(anchor)
            .replace(&recording.session.root, ".")
            .replace(&**home, "~");
        let cell = |text: &str| {
            format!(
                "`{}`",
                words::brief(&secrets::mask(text), 100)
                    .replace('`', "'")
                    .replace('|', "\\|")
            )
        };
        let event = cell(&format!(
            "{} {text}",
            report::replay::actor(recording, anchor)
        ));
        return styled!(Plain => format!("| {change} | {} | {before} | {after} | {event} |", cell(&rule.id)));
    }
    let role = match difference.change {
        Change::Caught => Role::Added,
        Change::Released => Role::Removed,
        Change::Changed => Role::Warn,
    };
    let lead = styled!(role => pad(change, 9), Plain => pad(&rule.id, 22), Muted => pad(&format!(" {before} → {after}"), 19));
    lead.then(report::replay::step(recording, anchor, 70)).then(
        styled!(Muted => format!("  {}", report::replay::place(recording, difference.firing.step))),
    )
}
