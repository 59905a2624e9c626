//! `diff`, which shows the events that two sets of rules answer differently.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::base::scrub::Scrubber;
use crate::base::secrets::MaskStyle;
use crate::base::words::{self, number};
use crate::cli::args::DiffArgs;
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::permission::{ScriptPermission, script_policy};
use crate::cli::rows::DifferenceRow;
use crate::cli::sessions;
use crate::replay::diff::{self, Change, Difference, RuleFiring};
use crate::replay::{Recording, ScriptPolicy};
use crate::report::{self, Line, Role, pad};
use crate::review::{self, Reviewed};
use crate::rule::{Rule, drafts};
use crate::settings::{Lock, export};
use crate::styled;
use crate::workspace::Workspace;

/// The most characters in a cell of the Markdown table.
const CELL_LENGTH: usize = 100;

pub fn diff(workspace: &Workspace, args: &DiffArgs) -> Result<Ending> {
    let rules = ComparedRules::load(workspace, args)?;

    let mut printer = DiffPrinter::new(args);
    let mut has_session = false;
    let ending = sessions::read(
        workspace,
        &args.listing.sessions,
        |recording| rules.review(recording),
        |recording, results| {
            has_session = true;
            for difference in results.differences(&recording) {
                if let Some(rule) = rules.rule_behind(&difference) {
                    printer.add(&difference, rule, &recording)?;
                }
            }
            Ok(())
        },
    )?;

    // Totals of zero would read as "nothing changes".
    ensure!(has_session, "there is no session to compare the rules on");
    printer.finish()?;
    Ok(ending)
}

/// The two sets of rules, with one policy for the scripts of both.
struct ComparedRules {
    before: Vec<Arc<Rule>>,
    after: Vec<Arc<Rule>>,
    policy: ScriptPolicy,
}

/// The result of each rule of both sets on one recording.
struct ComparedResults {
    before: Vec<Reviewed>,
    after: Vec<Reviewed>,
}

impl ComparedRules {
    fn load(workspace: &Workspace, args: &DiffArgs) -> Result<Self> {
        let places = workspace.places();
        let before = if args.before.is_empty() {
            export::installed_rules(places)?
        } else {
            rules_at(workspace, &args.before)?
        };
        let after = rules_at(workspace, &args.after)?;

        // Naming one side's rules says nothing about the other's scripts, so each is asked apart.
        let before_permission = ScriptPermission::of_choice(&args.before, &[]);
        let after_permission = ScriptPermission::of_choice(&args.after, &[]);
        let mut policy = script_policy(&before, before_permission, &args.scripts, places)?;
        let after_policy = script_policy(&after, after_permission, &args.scripts, places)?;
        policy.allowed.extend(after_policy.allowed);
        policy.sandbox = policy.sandbox.or(after_policy.sandbox);

        Ok(Self {
            before,
            after,
            policy,
        })
    }

    fn review(&self, recording: &Recording) -> ComparedResults {
        ComparedResults {
            before: review::review(&self.before, recording, &self.policy),
            after: review::review(&self.after, recording, &self.policy),
        }
    }

    /// The rule that fires on the event now, or else the one that did.
    fn rule_behind(&self, difference: &Difference) -> Option<&Rule> {
        if let Some(fired) = difference.after {
            return Some(&self.after[fired.rule]);
        }
        let fired = difference.before?;
        Some(&self.before[fired.rule])
    }
}

impl ComparedResults {
    /// The differences on the events that no earlier session has.
    fn differences(&self, recording: &Recording) -> Vec<Difference<'_>> {
        let mut differences = diff::between(
            self.before.iter().map(|result| &*result.replay),
            self.after.iter().map(|result| &*result.replay),
        );
        differences.retain(|difference| recording.is_own(difference.firing.step));
        differences
    }
}

/// The rules in these files, folders and locks; the drafts if there are no paths. It may be empty.
fn rules_at(workspace: &Workspace, paths: &[PathBuf]) -> Result<Vec<Arc<Rule>>> {
    let (locks, files): (Vec<PathBuf>, Vec<PathBuf>) =
        paths.iter().cloned().partition(|path| is_lock(path));

    // To `drafts::load`, no files means the drafts, which a lock alone must not bring in.
    let mut rules = Vec::new();
    if !files.is_empty() || locks.is_empty() {
        rules = workspace.rules(&drafts::load(&files, workspace.places())?)?;
    }

    for path in locks {
        let lock = Lock::read(&path)?;
        let lock = lock.with_context(|| format!("{} does not exist", path.display()))?;
        for locked in lock.rules {
            rules.push(Arc::new(locked.into_rule()?));
        }
    }
    Ok(rules)
}

fn is_lock(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "lock")
}

#[derive(Clone, Copy)]
enum DiffFormat {
    Text,
    Markdown,
    Json,
}

/// Prints JSON rows as they come. The other formats lead with the totals, so their lines wait.
struct DiffPrinter {
    out: Output,
    format: DiffFormat,
    limit: usize,
    totals: BTreeMap<Change, usize>,
    /// A line for each of the first `limit` differences.
    lines: Vec<Line>,
}

impl DiffPrinter {
    fn new(args: &DiffArgs) -> Self {
        let format = match args.listing.format() {
            OutputFormat::Json => DiffFormat::Json,
            OutputFormat::Text if args.markdown => DiffFormat::Markdown,
            OutputFormat::Text => DiffFormat::Text,
        };
        Self {
            out: Output::new(),
            format,
            limit: args.limit,
            totals: BTreeMap::new(),
            lines: Vec::new(),
        }
    }

    fn add(
        &mut self,
        difference: &Difference,
        rule: &Rule,
        recording: &Recording,
    ) -> io::Result<()> {
        *self.totals.entry(difference.change).or_default() += 1;

        match self.format {
            DiffFormat::Json => self
                .out
                .json(&DifferenceRow::new(rule, recording, difference))?,
            _ if self.lines.len() >= self.limit => {}
            DiffFormat::Text => self.lines.push(text_line(difference, rule, recording)),
            DiffFormat::Markdown => self.lines.push(table_row(difference, rule, recording)),
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        let heading = match self.format {
            DiffFormat::Json => return self.out.flush(),
            DiffFormat::Text => self.text_heading(),
            DiffFormat::Markdown => self.markdown_heading(),
        };
        self.out.lines(&heading)?;
        self.out.lines(&self.lines)?;

        let more = self.totals.values().sum::<usize>() - self.lines.len();
        if more > 0 {
            let note = styled!(Muted => format!("… and {} more", number(more)));
            // Without the blank line, Markdown would take the note for a row of the table.
            self.out.blank_line()?;
            self.out.line(&note)?;
        }
        self.out.flush()
    }

    fn text_heading(&self) -> Vec<Line> {
        let totals = styled!(
            Added => format!("+{}  ", self.total(Change::Caught)),
            Removed => format!("-{}  ", self.total(Change::Released)),
            Warn => format!("~{}", self.total(Change::Changed)),
        );
        vec![totals]
    }

    fn markdown_heading(&self) -> Vec<Line> {
        let caught = self.total(Change::Caught);
        let released = self.total(Change::Released);
        let changed = self.total(Change::Changed);
        let title = format!("### dryhook: {caught}, {released}, {changed}");

        let mut lines = vec![styled!(Plain => title)];
        if !self.lines.is_empty() {
            lines.push(Line::default());
            lines.push(styled!(Plain => "| change | rule | before | after | event |"));
            lines.push(styled!(Plain => "|---|---|---|---|---|"));
        }
        lines
    }

    /// `3 caught`
    fn total(&self, change: Change) -> String {
        let events = self.totals.get(&change).copied().unwrap_or(0);
        format!("{} {}", number(events), change.name())
    }
}

/// The verdict on one side of a difference.
fn verdict_name(side: Option<RuleFiring>) -> &'static str {
    side.map_or("pass", |fired| fired.firing.verdict.name())
}

fn text_line(difference: &Difference, rule: &Rule, recording: &Recording) -> Line {
    let role = match difference.change {
        Change::Caught => Role::Added,
        Change::Released => Role::Removed,
        Change::Changed => Role::Warn,
    };
    let before = verdict_name(difference.before);
    let after = verdict_name(difference.after);
    let lead = styled!(
        role => pad(difference.change.name(), 9),
        Plain => pad(&rule.id, 22),
        Muted => pad(&format!(" {before} → {after}"), 19),
    );

    let place = report::replay::place(recording, difference.firing.step);
    lead.then(report::replay::matched_step(
        rule,
        recording,
        difference.firing.anchor,
        70,
    ))
    .then(styled!(Muted => format!("  {place}")))
}

fn table_row(difference: &Difference, rule: &Rule, recording: &Recording) -> Line {
    // Others will read the pull request, so it should not show the user's folders.
    let anchor = difference.firing.anchor;
    let home = &recording.step(anchor).event.context.home;
    let scrubber = Scrubber::new("~other", MaskStyle::Blank)
        .with_folder(&recording.session.root, ".")
        .with_folder(home, "~");
    // Scrubbing comes before cutting, because a secret that is cut short may not be recognised.
    let summary = scrubber.scrub(&recording.summary(anchor));
    let actor = report::replay::actor(recording, anchor);

    let change = difference.change.name();
    let id = code_cell(&rule.id);
    let before = verdict_name(difference.before);
    let after = verdict_name(difference.after);
    let event = code_cell(&format!("{actor} {summary}"));
    styled!(Plain => format!("| {change} | {id} | {before} | {after} | {event} |"))
}

/// The text as code in a table: with nothing that ends the code or the cell.
fn code_cell(text: &str) -> String {
    let text = words::brief(text, CELL_LENGTH);
    format!("`{}`", text.replace('`', "'").replace('|', "\\|"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        assert_eq!(code_cell(text), expected);
    }

    #[test]
    fn no_text_breaks_out_of_its_cell() {
        check("ls", "`ls`");
        check("ls | wc", r"`ls \| wc`");
        check("echo `date`", "`echo 'date'`");
        check("cd a\n\n# b", "`cd a # b`");
    }
}
