//! `test`, which runs the tests in the rules' files.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::cli::args::TestArgs;
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::permission::{ScriptPermission, script_policy};
use crate::cli::progress;
use crate::cli::rows::TestRow;
use crate::places::Places;
use crate::replay::ScriptPolicy;
use crate::replay::check::{TestResult, run_tests};
use crate::report::replay::RuleWarnings;
use crate::report::{self, Line};
use crate::rule::Rule;
use crate::rule::drafts::Draft;
use crate::styled;
use crate::workspace::Workspace;

pub fn test(workspace: &Workspace, args: &TestArgs) -> Result<Ending> {
    let drafts = workspace.drafts(&args.rules.paths, &args.ids)?;
    let rules = workspace.rules(&drafts)?;
    let permission = ScriptPermission::of_choice(&args.rules.paths, &args.ids);
    let policy = script_policy(&rules, permission, &args.scripts, workspace.places())?;

    let ending = run_and_print(workspace, &drafts, &rules, &policy, args.output.format())?;

    // Tests that did not run must not look like a success.
    ensure!(
        rules.iter().any(|rule| !rule.tests.is_empty()),
        "there is no test to run; add a [[test]] to a rule, or mark an event"
    );
    if ending == Ending::Fine {
        for rule in &rules {
            if !rule.tests.is_empty() && policy.withholds(rule) {
                bail!("the tests of {} need its script", rule.id);
            }
        }
    }
    Ok(ending)
}

/// Runs and prints the tests of the rules, each of which comes from the draft at its index.
/// A test that fails is a finding.
pub fn run_and_print(
    workspace: &Workspace,
    drafts: &[Draft],
    rules: &[Arc<Rule>],
    policy: &ScriptPolicy,
    format: OutputFormat,
) -> Result<Ending> {
    let mut out = Output::new();
    let mut ending = Ending::Fine;
    let mut warnings = RuleWarnings::default();

    for (draft, rule) in drafts.iter().zip(rules) {
        let results = progress::while_busy("running tests", || {
            run_tests(rule, workspace.wrappers(), policy)
        });
        if results.contains(&TestResult::Failed) {
            ending = Ending::Findings;
        }

        match format {
            OutputFormat::Text => {
                out.lines(&lines(draft, rule, &results, workspace.places()))?;
                warnings.add(rule, &workspace.places().show(&draft.path), &draft.text);
            }
            OutputFormat::Json => {
                for (test, result) in rule.tests.iter().zip(results) {
                    out.json(&TestRow::new(draft, rule, test, result))?;
                }
            }
        }
    }

    out.lines(&warnings.lines())?;
    out.flush()?;
    Ok(ending)
}

/// How many of the rule's tests pass, and under that those that fail.
fn lines(draft: &Draft, rule: &Rule, results: &[TestResult], places: &Places) -> Vec<Line> {
    let id = styled!(Strong => format!("{:<28} ", rule.id));
    let mut lines = vec![id.then(report::replay::tests(rule, results))];

    let file = places.show(&draft.path);
    lines.extend(report::replay::test_failures(
        rule,
        results,
        &file,
        &draft.text,
    ));
    lines
}
