//! `new` and `test`.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::args::{New, Rules, ScriptOptions};
use super::output::Output;
use super::{Ending, Run};
use crate::base::files;
use crate::replay::ScriptPolicy;
use crate::replay::check::{TestResult, run_tests};
use crate::report::{self, pad};
use crate::rule::drafts::{self, Draft};
use crate::rule::{Rule, templates};
use crate::script::consent;
use crate::styled;

pub fn new(run: &Run, args: &New) -> Result<Ending> {
    let (mut out, places) = (Output::new(), &run.places);
    let Some(name) = &args.name else {
        out.lines(
            &templates::all()
                .iter()
                .map(|t| styled!(Strong => pad(t.name, 26), Plain => t.about()))
                .collect::<Vec<_>>(),
        )?;
        return Ok(Ending::Fine);
    };
    let template = templates::named(args.from.as_deref().unwrap_or(templates::STARTER))?;
    let (folder, claude) = match args.user {
        true => (drafts::user_folder(places), places.claude.clone()),
        false => (drafts::project_folder(places), places.project_claude()),
    };
    let draft = Draft::new(name, &folder, template.text.into())?;
    ensure!(
        !draft.path.exists(),
        "{} exists already",
        places.show(&draft.path)
    );
    let mut wanted = vec![(draft.path.clone(), template.text)];
    let script = template.script(&folder).filter(|(path, _)| !path.exists());
    wanted.extend(script.clone());
    if let Some((path, text)) = template.agent(&claude).filter(|(path, _)| !path.exists()) {
        let question = format!("Also write the subagent {}?", places.show(&path));
        if args.with_agent
            || (io::stdin().is_terminal() && out.confirm(&question, "--with-agent")?)
        {
            wanted.push((path, text));
        } else {
            out.line(&styled!(Muted => format!("The rule hands work to a subagent; --with-agent writes {}.", places.show(&path))))?;
        }
    }
    for (path, text) in wanted.iter().filter(|(path, _)| !path.exists()) {
        files::create(path, text)?;
        out.line(&styled!(Good => "Created ", Plain => places.show(path)))?;
    }
    // The user named the template, and its script is dryhook's own.
    if let Some(handler) = script.and(draft.rule(places)?.script()) {
        consent::give(handler, places)?;
    }
    out.line(&styled!(Muted => "Run `dryhook` to see what it would do to your sessions."))?;
    Ok(Ending::Fine)
}

pub fn test(
    run: &Run,
    ids: &[String],
    named: &Rules,
    options: &ScriptOptions,
    as_json: bool,
) -> Result<Ending> {
    let drafts = run.drafts(&named.paths, ids)?;
    let rules = run.rules(&drafts)?;
    let scripts = run.scripts(&rules, !ids.is_empty() || !named.paths.is_empty(), options)?;
    let mut out = Output::new();
    let report = if as_json {
        report_tests_as_json
    } else {
        report_tests
    };
    let has_failure = !report(run, &drafts, &rules, &scripts, &mut out)?;
    let is_untested = |rule: &&Arc<Rule>| !rule.tests.is_empty() && scripts.withholds(rule);
    if let Some(rule) = rules.iter().find(is_untested).filter(|_| !has_failure) {
        bail!("the tests of {} need its script", rule.id);
    }
    Ending::findings_if(has_failure)
}

fn report_tests_as_json(
    run: &Run,
    drafts: &[Draft],
    rules: &[Arc<Rule>],
    scripts: &ScriptPolicy,
    out: &mut Output,
) -> Result<bool> {
    let mut all_pass = true;
    for (draft, rule) in drafts.iter().zip(rules) {
        for (test, result) in rule
            .tests
            .iter()
            .zip(run_tests(rule, &run.wrappers, scripts))
        {
            all_pass &= result != TestResult::Failed;
            out.json(&json!({
                "rule": rule.id,
                "test": test.title(),
                "expect": if test.expects_firing { "fire" } else { "pass" },
                "passed": (result != TestResult::Skipped).then_some(result == TestResult::Passed),
                "file": draft.path.to_string_lossy(),
                "line": files::position(&draft.text, test.span.start).0,
            }))?;
        }
    }
    out.flush()?;
    Ok(all_pass)
}

/// Runs and prints the tests. False if one fails.
pub fn report_tests(
    run: &Run,
    drafts: &[Draft],
    rules: &[Arc<Rule>],
    scripts: &ScriptPolicy,
    out: &mut Output,
) -> Result<bool> {
    let mut all_pass = true;
    for (draft, rule) in drafts.iter().zip(rules) {
        let results = run_tests(rule, &run.wrappers, scripts);
        all_pass &= !results.contains(&TestResult::Failed);
        out.line(
            &styled!(Strong => format!("{:<28} ", rule.id))
                .then(report::replay::tests(rule, &results)),
        )?;
        out.lines(&report::replay::test_troubles(
            rule,
            &results,
            &run.places.show(&draft.path),
            &draft.text,
        ))?;
    }
    out.flush()?;
    Ok(all_pass)
}
