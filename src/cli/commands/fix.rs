//! `groups` and `fixes`. Each prints a numbered list, and given a number edits the rule.

use std::io;

use anyhow::{Context, Result, ensure};

use super::one_rule::NamedRuleReplay;
use crate::author::fixes::{Fix, FixFinder};
use crate::cli::args::{FixesArgs, GroupsArgs};
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::progress;
use crate::cli::rows::{FixRow, GroupRow};
use crate::report::{self, Line};
use crate::workspace::Workspace;
use crate::{review, styled};

pub fn groups(workspace: &Workspace, args: &GroupsArgs) -> Result<Ending> {
    let replay = NamedRuleReplay::run(workspace, &args.common)?;
    let groups = review::groups::groups(&replay.named.rule, &replay.recordings, &replay.results);

    if let Some(number) = args.exempt {
        let fix = fix_finder(workspace, &replay)
            .exemption(numbered(&groups, number)?)
            .context("no condition singles this group out; try `dryhook fixes`")?;
        return apply(workspace, &replay, &fix);
    }

    let mut out = Output::new();
    for (number, group) in (1..).zip(&groups) {
        match args.common.listing.format() {
            OutputFormat::Text => {
                let lead = styled!(Muted => format!("{number:>3}."));
                out.line(&lead.then(report::review::group(group)))?;
            }
            OutputFormat::Json => out.json(&GroupRow::new(number, group))?,
        }
    }
    Ok(replay.ending)
}

pub fn fixes(workspace: &Workspace, args: &FixesArgs) -> Result<Ending> {
    let replay = NamedRuleReplay::run(workspace, &args.common)?;
    let finder = fix_finder(workspace, &replay);
    let fixes = progress::while_busy("replaying edits", || finder.fixes());

    if let Some(number) = args.apply {
        return apply(workspace, &replay, numbered(&fixes, number)?);
    }

    let mut out = Output::new();
    match args.common.listing.format() {
        OutputFormat::Text => print_fixes(&fixes, &replay, &mut out)?,
        OutputFormat::Json => {
            for (number, fix) in (1..).zip(&fixes) {
                out.json(&FixRow::new(number, fix))?;
            }
        }
    }
    Ok(replay.ending)
}

fn print_fixes(fixes: &[Fix], replay: &NamedRuleReplay, out: &mut Output) -> io::Result<()> {
    if fixes.is_empty() {
        return out.line(&styled!(Muted => "No edit is proposed. Mark a wrong firing first."));
    }

    for (number, fix) in (1..).zip(fixes) {
        out.line(&styled!(Accent => format!("{number}. ")).then(report::review::fix(fix)))?;

        let mut lines = detail(fix, replay);
        lines.push(Line::default());
        for line in lines {
            out.line(&styled!(Plain => "   ").then(line))?;
        }
    }
    out.line(&styled!(Muted => "--apply N makes an edit."))
}

/// Shows the fix, and saves it unless it breaks a test.
fn apply(workspace: &Workspace, replay: &NamedRuleReplay, fix: &Fix) -> Result<Ending> {
    let mut out = Output::new();
    out.line(&report::review::fix(fix))?;
    out.lines(&detail(fix, replay))?;
    ensure!(
        fix.tests_broken == 0,
        "that would lose a right mark or a test, so the rule was left as it is"
    );

    let draft = &replay.named.draft;
    draft.save_edited(&fix.text)?;
    out.line(&styled!(Good => "Saved ", Plain => workspace.places().show(&draft.path)))?;
    Ok(replay.ending)
}

fn detail(fix: &Fix, replay: &NamedRuleReplay) -> Vec<Line> {
    report::review::fix_detail(
        fix,
        &replay.named.rule,
        &replay.named.draft.text,
        &replay.recordings,
    )
}

fn fix_finder<'a>(workspace: &'a Workspace, replay: &'a NamedRuleReplay) -> FixFinder<'a> {
    FixFinder {
        draft: &replay.named.draft,
        rule: &replay.named.rule,
        recordings: &replay.recordings,
        results: &replay.results,
        places: workspace.places(),
        wrappers: workspace.wrappers(),
        policy: &replay.named.policy,
    }
}

/// The item that a list shows with this number, counting from 1.
fn numbered<T>(items: &[T], number: usize) -> Result<&T> {
    number
        .checked_sub(1)
        .and_then(|index| items.get(index))
        .with_context(|| format!("there is no number {number}; the list has {}", items.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_count_from_one() {
        for (number, expected) in [(0, None), (1, Some(&'a')), (2, Some(&'b')), (3, None)] {
            assert_eq!(numbered(&['a', 'b'], number).ok(), expected);
        }
    }
}
