//! `replay`, which shows what rules or hooks would have done.
//!
//! As text, it prints each rule's totals and then its first firings, so it has to read every
//! session first. JSON rows, and the firings of `--follow`, are printed as they come.

use std::io;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use foldhash::HashSet;

use super::hooks;
use super::many_rules::ChosenRules;
use crate::base::alike::AlikeNotes;
use crate::base::words::{count, number};
use crate::cli::args::{FailOn, ReplayArgs};
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::permission::{ScriptPermission, script_policy};
use crate::cli::rows::{FiringRow, UndecidedRow};
use crate::cli::sessions;
use crate::protocol::EventKind;
use crate::replay::check::run_tests;
use crate::replay::{Firing, Recording, ScriptPolicy, Undecided};
use crate::report::replay::TallyNote;
use crate::report::{self, Line, Role};
use crate::review::{Reviewed, Suspect, Tally};
use crate::rule::Rule;
use crate::script::Sandbox;
use crate::styled;
use crate::workspace::Workspace;

const FOLLOW_EVERY: Duration = Duration::from_millis(400);

pub fn replay(workspace: &Workspace, args: &ReplayArgs) -> Result<Ending> {
    let chosen = rules_or_hooks(workspace, args)?;

    ensure!(
        !chosen.rules.is_empty() || args.fail_on.is_none(),
        "there is no hook for --fail-on to check"
    );
    // A script that does not run never fires, so the check would pass without having looked.
    if args.fail_on.is_some()
        && let Some(rule) = chosen
            .rules
            .iter()
            .find(|rule| chosen.policy.withholds(rule))
    {
        bail!("--fail-on cannot check {} without its script", rule.id);
    }

    if args.follow {
        follow(workspace, args, chosen)
    } else if args.unknown {
        list_undecided(workspace, args, &chosen)
    } else {
        replay_once(workspace, args, &chosen)
    }
}

fn rules_or_hooks(workspace: &Workspace, args: &ReplayArgs) -> Result<ChosenRules> {
    let places = workspace.places();
    let Some(rules) = hooks::chosen(args, places)? else {
        return ChosenRules::load(workspace, &args.common);
    };

    // To ask for hooks is to ask for their scripts to run, since they are nothing else.
    let policy = script_policy(&rules, ScriptPermission::All, &args.common.scripts, places)?;
    Ok(ChosenRules { rules, policy })
}

fn replay_once(workspace: &Workspace, args: &ReplayArgs, chosen: &ChosenRules) -> Result<Ending> {
    let listing = &args.common.listing;
    let mut out = Output::new();
    let mut summary = ReplaySummary::new(chosen);

    let reading = chosen.replay(workspace, &listing.sessions, |recording, results| {
        summary.count(recording, results);
        match listing.format() {
            OutputFormat::Text => summary.keep_first_firings(recording, results, args),
            OutputFormat::Json => {
                for listed in firings_in_order(chosen, recording, results, args) {
                    out.json(&listed.row())?;
                }
            }
        }
        Ok(out.flush()?)
    })?;
    ensure!(
        summary.sessions > 0 || args.fail_on.is_none(),
        "there is no session for --fail-on to check"
    );

    if listing.format() == OutputFormat::Text {
        summary.print(workspace, &chosen.policy, args, &mut out)?;
    }
    if args.fail_on.is_some_and(|fail_on| summary.has(fail_on)) {
        return Ok(Ending::Findings);
    }
    Ok(reading)
}

fn list_undecided(
    workspace: &Workspace,
    args: &ReplayArgs,
    chosen: &ChosenRules,
) -> Result<Ending> {
    let listing = &args.common.listing;
    let mut out = Output::new();
    chosen.replay(workspace, &listing.sessions, |recording, results| {
        for (rule, result) in chosen.rules.iter().zip(results) {
            let all = result.replay.undecided.iter();
            for &undecided in all.filter(|one| recording.is_own(one.step)) {
                match listing.format() {
                    OutputFormat::Json => {
                        out.json(&UndecidedRow::new(rule, recording, undecided))?
                    }
                    OutputFormat::Text => {
                        out.lines(&undecided_lines(rule, recording, undecided))?
                    }
                }
            }
        }
        Ok(out.flush()?)
    })
}

fn undecided_lines(rule: &Rule, recording: &Recording, undecided: Undecided) -> [Line; 2] {
    let place = report::replay::place(recording, undecided.step);
    let event = styled!(Strong => format!("{}  ", rule.id))
        .then(report::replay::step(recording, undecided.step, 80))
        .then(styled!(Muted => format!("  {place}")));
    [
        event,
        styled!(Warn => format!("    ? {}", undecided.why.reason())),
    ]
}

/// Lists the firings that are there, then each new one, until it is interrupted.
fn follow(workspace: &Workspace, args: &ReplayArgs, mut chosen: ChosenRules) -> Result<Ending> {
    let listing = &args.common.listing;
    let search = listing.sessions.search();
    let mut loader = workspace.loader();
    let mut printer = FollowPrinter {
        out: Output::new(),
        format: listing.format(),
        printed: HashSet::default(),
    };

    loop {
        let sources = search.sources(workspace.places())?;
        sessions::read_changed(
            &mut loader,
            &sources,
            |recording| chosen.review(recording),
            |recording, results| {
                for listed in firings_in_order(&chosen, &recording, &results, args) {
                    printer.print_if_new(&listed)?;
                }
                Ok(printer.out.flush()?)
            },
        )?;
        std::thread::sleep(FOLLOW_EVERY);
        chosen.policy.sandbox = chosen.policy.sandbox.as_ref().map(Sandbox::afresh);
    }
}

/// Prints each firing once, although a session that grows is replayed from its start.
struct FollowPrinter {
    out: Output,
    format: OutputFormat,
    /// The rule's id and the step's key of each firing so far.
    printed: HashSet<(String, u64)>,
}

impl FollowPrinter {
    fn print_if_new(&mut self, listed: &ListedFiring) -> io::Result<()> {
        let step = listed.recording.step(listed.firing.step);
        // A transcript ends where it was last written, but its session may still be running.
        if step.event.kind == EventKind::SessionEnd {
            return Ok(());
        }
        let is_new = self.printed.insert((listed.rule.id.clone(), step.key));
        if !is_new {
            return Ok(());
        }

        match self.format {
            OutputFormat::Text => {
                self.out.line(&styled!(Strong => &listed.rule.id))?;
                self.out.lines(&listed.lines())
            }
            OutputFormat::Json => self.out.json(&listed.row()),
        }
    }
}

/// A firing, with all that it takes to print it.
struct ListedFiring<'a> {
    rule: &'a Rule,
    recording: &'a Recording,
    firing: &'a Firing,
    suspect: Option<&'a Suspect>,
}

impl ListedFiring<'_> {
    fn row(&self) -> FiringRow<'_> {
        FiringRow::new(self.rule, self.recording, self.firing, self.suspect)
    }

    /// The verdict and the event, and under them why it looks wrong, if it does.
    fn lines(&self) -> Vec<Line> {
        let place = report::replay::place(self.recording, self.firing.step);
        let line = styled!(Plain => "  ")
            .then(report::replay::verdict(self.firing.verdict))
            .then(report::replay::matched_step(
                self.rule,
                self.recording,
                self.firing.anchor,
                80,
            ))
            .then(styled!(Muted => format!("  {place}")));

        let mut lines = vec![line];
        if let Some(findings) = &self.firing.findings {
            let found = report::why::brief_findings(findings).into_iter();
            lines.extend(found.map(|line| styled!(Plain => "      ").then(line)));
        }
        if let Some(suspect) = self.suspect {
            let kind = suspect.kind.name();
            lines.push(styled!(Suspect => format!("    ? {kind}: {}", suspect.reason)));
        }
        lines
    }
}

/// One rule's firings on a recording: all of them, or with `--suspects` those that look wrong.
fn firings_of<'a>(
    rule: &'a Rule,
    recording: &'a Recording,
    result: &'a Reviewed,
    args: &ReplayArgs,
) -> impl Iterator<Item = ListedFiring<'a>> {
    result
        .firings(recording)
        .filter(|(_, suspect)| suspect.is_some() || !args.suspects)
        .map(move |(firing, suspect)| ListedFiring {
            rule,
            recording,
            firing,
            suspect,
        })
}

/// The firings of all rules on a recording, in the order of its steps.
fn firings_in_order<'a>(
    chosen: &'a ChosenRules,
    recording: &'a Recording,
    results: &'a [Reviewed],
    args: &ReplayArgs,
) -> Vec<ListedFiring<'a>> {
    let mut firings = Vec::new();
    for (rule, result) in chosen.rules.iter().zip(results) {
        firings.extend(firings_of(rule, recording, result, args));
    }
    firings.sort_by_key(|listed| listed.firing.step);
    firings
}

/// What is kept of the sessions read so far. The recordings themselves are let go.
struct ReplaySummary<'a> {
    sessions: usize,
    calls: usize,
    rules: Vec<ReplayedRuleSummary<'a>>,
}

struct ReplayedRuleSummary<'a> {
    rule: &'a Rule,
    tally: Tally,
    /// The lines of each of its first firings, up to `--limit`.
    first_firings: Vec<Vec<Line>>,
}

impl<'a> ReplaySummary<'a> {
    fn new(chosen: &'a ChosenRules) -> Self {
        let rules = chosen.rules.iter().map(|rule| ReplayedRuleSummary {
            rule,
            tally: Tally::default(),
            first_firings: Vec::new(),
        });
        Self {
            sessions: 0,
            calls: 0,
            rules: rules.collect(),
        }
    }

    fn count(&mut self, recording: &Recording, results: &[Reviewed]) {
        self.sessions += 1;
        self.calls += recording.own_calls();
        for (summary, result) in self.rules.iter_mut().zip(results) {
            summary.tally.add(result, recording);
        }
    }

    fn keep_first_firings(
        &mut self,
        recording: &Recording,
        results: &[Reviewed],
        args: &ReplayArgs,
    ) {
        for (summary, result) in self.rules.iter_mut().zip(results) {
            let room = args.limit - summary.first_firings.len();
            for listed in firings_of(summary.rule, recording, result, args).take(room) {
                summary.first_firings.push(listed.lines());
            }
        }
    }

    /// Whether any rule has what `--fail-on` asks about.
    fn has(&self, fail_on: FailOn) -> bool {
        self.rules.iter().any(|summary| match fail_on {
            FailOn::Any => summary.tally.totals.firings() > 0,
            FailOn::Suspect => summary.tally.suspects() > 0,
        })
    }

    fn print(
        &self,
        workspace: &Workspace,
        policy: &ScriptPolicy,
        args: &ReplayArgs,
        out: &mut Output,
    ) -> io::Result<()> {
        let rules = count(self.rules.len(), "rule");
        let sessions = count(self.sessions, "session");
        let calls = count(self.calls, "call");
        out.line(&styled!(Muted => format!("{rules} on {sessions}, {calls}")))?;

        let totals: Vec<RuleTotalsText> = self
            .rules
            .iter()
            .map(|summary| summary.totals(workspace, policy))
            .collect();
        out.lines(&totals_lines(&totals))?;
        for summary in &self.rules {
            summary.print_firings(args, out)?;
        }
        out.flush()
    }
}

struct RuleTotalsText<'a> {
    id: &'a str,
    line: Line,
    notes: Vec<TallyNote>,
}

/// Each rule's line with its own notes, and then once each note that several rules share.
fn totals_lines(totals: &[RuleTotalsText]) -> Vec<Line> {
    let mut alike = AlikeNotes::default();
    for rule in totals {
        for note in &rule.notes {
            alike.add(rule.id, &note.in_general);
        }
    }

    let mut lines = Vec::new();
    for rule in totals {
        lines.push(rule.line.clone());
        let own = rule
            .notes
            .iter()
            .filter(|note| !alike.is_shared(&note.in_general));
        lines.extend(own.map(|note| styled!(Plain => "  ").then(note.line())));
    }
    for group in alike
        .groups()
        .iter()
        .filter(|group| group.subjects.len() > 1)
    {
        lines.push(styled!(Muted => format!("for each of {}", group.line())));
    }
    lines
}

impl ReplayedRuleSummary<'_> {
    /// The rule's counts and the result of its tests, which this runs, and any notes on them.
    fn totals(&self, workspace: &Workspace, policy: &ScriptPolicy) -> RuleTotalsText<'_> {
        let rule = self.rule;
        let results = run_tests(rule, workspace.wrappers(), policy);
        let mut line = styled!(Strong => format!("{:<28} ", rule.id))
            .then(report::replay::tally_line(&self.tally));
        if !rule.tests.is_empty() {
            line.add(Role::Plain, "  ");
            line = line.then(report::replay::tests(rule, &results));
        }

        let mut notes = Vec::from_iter(report::replay::remark(&self.tally, rule, &results));
        notes.extend(report::replay::tally_caveats(&self.tally, rule));
        RuleTotalsText {
            id: &rule.id,
            line,
            notes,
        }
    }

    fn print_firings(&self, args: &ReplayArgs, out: &mut Output) -> io::Result<()> {
        if self.first_firings.is_empty() {
            return Ok(());
        }

        out.blank_line()?;
        out.line(&styled!(Strong => &self.rule.id))?;
        for lines in &self.first_firings {
            out.lines(lines)?;
        }

        let all = if args.suspects {
            self.tally.suspects()
        } else {
            self.tally.totals.firings()
        };
        let more = all - self.first_firings.len();
        if more > 0 {
            out.line(&styled!(Muted => format!("  … and {} more; raise --limit", number(more))))?;
        }
        Ok(())
    }
}
