//! What is wrong with installed hooks. Their commands and scripts are read, never run.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hooks::{self, InstalledHook, Settings};
use super::{Lock, Scope, ScopeFiles, commands, export};
use crate::base::{files, words};
use crate::places::Places;
use crate::protocol::{Matcher, tool};
use crate::rule::config::Config;
use crate::rule::drafts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

use Severity::*;

impl Severity {
    pub fn name(self) -> &'static str {
        if self == Error { "error" } else { "warning" }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: &'static str,
    pub severity: Severity,
    pub file: PathBuf,
    pub line: usize,
    pub what: String,
    pub consequence: String,
    pub fix: String,
}

impl Finding {
    pub(super) fn new(
        code: &'static str,
        severity: Severity,
        file: &Path,
        line: usize,
        words: [&str; 3],
    ) -> Self {
        let [what, consequence, fix] = words.map(String::from);
        Self {
            code,
            severity,
            file: file.into(),
            line: line.max(1),
            what,
            consequence,
            fix,
        }
    }

    pub fn message(&self) -> String {
        format!("{}: {}. Fix: {}", self.what, self.consequence, self.fix)
    }
}

/// Checks one file, or else everything that is installed for the project.
pub fn examine(file: Option<&Path>, places: &Places) -> Result<Vec<Finding>> {
    let mut places = places.clone();
    let mut knows_project = true;
    let all = match file {
        None => hooks::installed(&places)?,
        Some(file) => {
            // Scripts can be looked for only if the file is where it belongs.
            let folder = std::path::absolute(file)?
                .parent()
                .map(Path::to_owned)
                .unwrap_or_default();
            knows_project =
                folder == places.claude || folder == places.project || folder.ends_with(".claude");
            if folder.ends_with(".claude") && folder != places.claude {
                places.project = folder.parent().unwrap_or(&folder).into();
            }
            vec![Settings::read(file)?]
        }
    };
    let mut findings = Vec::new();
    for mut settings in all {
        for hook in std::mem::take(&mut settings.hooks) {
            check_matcher(&hook, &mut settings);
            if hook.is_own() {
                check_binary(&hook, &mut settings);
            } else if hook.of_type == "command" {
                commands::check(&hook, knows_project, &places, &mut settings);
            }
        }
        settings.findings.sort_by_key(|finding| finding.line);
        settings.findings.dedup();
        findings.append(&mut settings.findings);
    }
    if file.is_none() {
        check_locks(&places, &mut findings);
    }
    Ok(findings)
}

fn check_matcher(hook: &InstalledHook, settings: &mut Settings) {
    const NEVER: &str = "the hook never runs";
    let (kind, text) = (hook.kind, hook.matcher.text().unwrap_or_default());
    let known: Vec<&str> = if kind.has_tool() {
        tool::names().collect()
    } else {
        kind.sources().into()
    };
    let mut dead = |severity, what: String, consequence: &str, fix: &str| {
        settings.add(
            "dead-matcher",
            severity,
            hook.matcher_line,
            [&what, consequence, fix],
        );
    };
    let hint = |name: &str| match words::closest(name, known.iter().copied()) {
        _ if name.starts_with(tool::MCP_PREFIX) => {
            format!("write `{}__.*`", name.trim_end_matches('_'))
        }
        _ if name.contains(' ') => "put `|` between names".into(),
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of {}", known.join(", ")),
    };
    match &hook.matcher {
        Matcher::Any => {}
        _ if text == ".*" => {}
        _ if kind.ignores_matcher() => {
            let words = [
                &format!("{kind} ignores the matcher `{text}`"),
                "the hook runs every time",
                "filter inside the script",
            ];
            settings.add("ignored-matcher", Warning, hook.matcher_line, words);
        }
        _ if let Some(error) = hook.matcher.error() => {
            dead(
                Error,
                format!("the matcher `{text}` is no valid regex ({error})"),
                NEVER,
                "write names, such as `Edit|Write`",
            );
        }
        Matcher::Names(names) if !known.is_empty() => {
            let is_mcp_tool = |name: &str| {
                name.strip_prefix(tool::MCP_PREFIX)
                    .and_then(|rest| rest.split_once("__"))
                    .is_some_and(|(_, tool)| !tool.is_empty())
            };
            for name in names.iter().filter(|name| {
                !(known.contains(&name.as_str()) || kind.has_tool() && is_mcp_tool(name))
            }) {
                // A newer client may have a tool that is not known here.
                let may_exist = kind.has_tool()
                    && name.starts_with(char::is_uppercase)
                    && !name.contains(' ')
                    && !known.iter().any(|k| k.eq_ignore_ascii_case(name));
                let what = format!(
                    "no {} is called `{name}`",
                    if kind.has_tool() {
                        "tool"
                    } else {
                        kind.source_field()
                    }
                );
                dead(
                    if may_exist { Warning } else { Error },
                    what,
                    "the hook never runs for it",
                    &hint(name),
                );
            }
        }
        Matcher::Regex(..) if known.is_empty() || text.contains("mcp") || text.contains("__") => {}
        Matcher::Regex(..) if !known.iter().any(|name| hook.matcher.matches(name)) => {
            let is_rule = known
                .iter()
                .any(|name| text.starts_with(&format!("{name}(")));
            let fix = if is_rule {
                format!("match the tool alone, and give the handler \"if\": \"{text}\"")
            } else {
                hint(&text)
            };
            let severity = if is_rule || !kind.has_tool() {
                Error
            } else {
                Warning
            };
            dead(
                severity,
                format!("the matcher `{text}` is tested on the name alone, and fits none"),
                NEVER,
                &fix,
            );
        }
        _ => {}
    }
    let Some(filter) = hook
        .handler
        .filter
        .as_ref()
        .filter(|filter| !filter.0.is_empty())
    else {
        return;
    };
    let (what, fix) = match filter.parts() {
        _ if !kind.has_tool() => (
            format!("`if` needs a tool call, and {kind} has none"),
            "remove it",
        ),
        Some((tool, pattern))
            if (tool::is_built_in(tool) || tool.starts_with(tool::MCP_PREFIX))
                && !pattern.is_some_and(|p| p.contains(")|")) =>
        {
            if hook.matcher.matches(tool::current_name(tool)) {
                return;
            }
            (
                format!("`if` is about {tool}, which the matcher leaves out"),
                "make the two name the same tool",
            )
        }
        _ => (
            format!("`if` cannot be `{}`", filter.0),
            "write one rule, such as `Bash(git push *)`",
        ),
    };
    settings.add("dead-if", Error, hook.line, [&what, NEVER, fix]);
}

fn check_binary(hook: &InstalledHook, settings: &mut Settings) {
    const CODE: &str = "binary-missing";
    if files::on_path("dryhook").is_none()
        && settings.findings.iter().all(|finding| finding.code != CODE)
    {
        let words = [
            "`dryhook` is not on PATH",
            "no rule is enforced",
            "add its folder to the PATH that Claude Code starts with",
        ];
        settings.add(CODE, Error, hook.line, words);
    }
}

fn check_locks(places: &Places, findings: &mut Vec<Finding>) {
    if let Err(error) = Config::load(places) {
        let words = [
            &format!("{error:#}"),
            "wrappers and switches are ignored",
            "correct it",
        ];
        findings.push(Finding::new(
            "broken-config",
            Error,
            &Config::project_file(places),
            1,
            words,
        ));
    }
    let drafts = drafts::load(&[], places).unwrap_or_default();
    // An unreadable settings file has its own finding.
    for files in ScopeFiles::in_force(places)
        .into_iter()
        .filter(|scope| files::read(&scope.settings).is_ok())
    {
        let mut add = |code, severity, words: [&str; 3]| {
            findings.push(Finding::new(code, severity, &files.lock, 1, words))
        };
        let export = format!("run `dryhook export --scope {}`", files.scope.name());
        let lock = Lock::in_force(&files).and_then(|_| Lock::read(&files.lock));
        let rules = match lock.and_then(|lock| {
            lock.iter()
                .flat_map(|lock| &lock.rules)
                .try_for_each(|locked| locked.to_rule().map(drop))
                .map(|()| lock)
        }) {
            Ok(lock) => lock.map(|lock| lock.rules).unwrap_or_default(),
            Err(error) => {
                add(
                    "broken-lock",
                    Error,
                    [&format!("{error:#}"), "its rules are not enforced", &export],
                );
                continue;
            }
        };
        for locked in &rules {
            let own = drafts
                .iter()
                .filter(|draft| draft.id == locked.id)
                .map(|draft| draft.parse(places).is_ok_and(|rule| locked.is(&rule)));
            let is_current = own.max();
            if is_current.is_none() && files == Scope::Project.files(places) {
                let fix = format!("restore the draft, or run `dryhook remove {}`", locked.id);
                add(
                    "stale-lock",
                    Warning,
                    [
                        &format!("`{}` has no draft", locked.id),
                        "it still runs",
                        &fix,
                    ],
                );
            } else if is_current == Some(false) {
                add(
                    "stale-lock",
                    Warning,
                    [
                        &format!("`{}` differs from its draft", locked.id),
                        "the older rule is the one that runs",
                        &export,
                    ],
                );
            }
        }
        let options = export::ExportOptions {
            scope: files.scope,
            ..Default::default()
        };
        for difference in export::differences(&[], options, places)
            .into_iter()
            .flatten()
            .filter(|_| !rules.is_empty())
        {
            add(
                "stale-settings",
                Error,
                [&difference, "some rules may not run", &export],
            );
        }
    }
}
