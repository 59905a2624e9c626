//! The hooks that a settings file holds, read as strictly as Claude Code reads them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use jsonc_parser::ast::Value as Ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::ScopeFiles;
use super::doctor::{Finding, Severity};
use super::register::is_own_command;
use super::splice::Member::{self, Index, Key};
use super::splice::{find, tree};
use crate::base::{files, path, words};
use crate::places::Places;
use crate::protocol::{EventKind, Handler, IfFilter, Matcher};
use crate::rule::Rule;
use crate::script::named;

const DROPS_FILE: &str = "Claude Code drops this whole file, your deny rules included";
/// Each type of handler, and the field that it cannot do without.
const TYPES: [(&str, &str); 5] = [
    ("command", "command"),
    ("prompt", "prompt"),
    ("agent", "prompt"),
    ("http", "url"),
    ("mcp_tool", "tool"),
];
const HANDLER_KEYS: &str = "type command args timeout if onFailure async asyncRewake shell statusMessage once prompt \
    model url headers allowedEnvVars server tool input continueOnBlock description";

/// One handler in a settings file.
#[derive(Clone, Debug)]
pub struct InstalledHook {
    pub file: PathBuf,
    pub line: usize,
    pub kind: EventKind,
    pub matcher: Matcher,
    pub matcher_line: usize,
    /// Its `type`. Only a `command` can be replayed.
    pub of_type: &'static str,
    pub handler: Handler,
}

/// What Claude Code makes of one file.
#[derive(Default)]
pub struct Settings {
    pub file: PathBuf,
    pub hooks: Vec<InstalledHook>,
    /// What is wrong with its shape.
    pub findings: Vec<Finding>,
    /// Claude Code ignores all of it.
    pub is_dropped: bool,
    pub value: Value,
}

impl InstalledHook {
    pub fn is_own(&self) -> bool {
        is_own_command(&self.handler.command)
    }

    /// Why it cannot be replayed, if it cannot.
    pub fn obstacle(&self) -> Option<String> {
        match self.of_type {
            "command" if self.kind.is_replayed() => None,
            "command" => Some(format!("transcripts do not record {}", self.kind)),
            other => Some(format!(
                "only commands can be replayed, and its type is {other}"
            )),
        }
    }

    /// Its script's name and its line.
    pub fn id(&self, places: &Places) -> String {
        let script = named::scripts(&self.handler, places).into_iter().next();
        let name = script.map(|script| path::name(&script.path.to_string_lossy()).to_owned());
        let name = name.unwrap_or_else(|| words::brief(&self.handler.line(), 24));
        format!(
            "{}@{}:{}",
            if name.is_empty() { self.of_type } else { &name },
            files::stem(&self.file),
            self.line
        )
    }

    pub fn rule(&self, places: &Places) -> Rule {
        Rule::of_handler(
            &self.id(places),
            self.kind,
            self.matcher.clone(),
            self.handler.clone(),
        )
    }
}

/// The user's, the project's and the local settings, then the hook files of enabled plugins.
pub fn installed(places: &Places) -> Result<Vec<Settings>> {
    let mut all = Vec::new();
    for files in ScopeFiles::in_force(places)
        .into_iter()
        .filter(|files| files.settings.exists())
    {
        all.push(Settings::read(&files.settings)?);
    }
    let switches = all
        .iter()
        .filter(|settings| !settings.is_dropped)
        .filter_map(|s| s.value["enabledPlugins"].as_object());
    let enabled: serde_json::Map<String, Value> = switches.flat_map(Clone::clone).collect();
    let json = |path: PathBuf| {
        files::read(&path)
            .ok()
            .flatten()
            .and_then(|text| serde_json::from_str::<Value>(&text).ok())
    };
    let index = json(places.claude.join("plugins/installed_plugins.json")).unwrap_or_default();
    for (name, _) in enabled.iter().filter(|(_, on)| **on == true) {
        let entry = &index["plugins"][name];
        let mut installs = entry
            .as_array()
            .map_or(std::slice::from_ref(entry), Vec::as_slice)
            .iter();
        let is_here = |install: &&Value| {
            install["projectPath"]
                .as_str()
                .is_none_or(|path| Path::new(path) == places.project)
        };
        let Some(root) = installs
            .find(is_here)
            .and_then(|install| install["installPath"].as_str())
            .map(Path::new)
        else {
            continue;
        };
        let manifest = root.join(".claude-plugin/plugin.json");
        let mut paths = vec![root.join("hooks/hooks.json")];
        match &json(manifest.clone()).unwrap_or_default()["hooks"] {
            Value::String(path) => paths.push(root.join(path)),
            Value::Array(list) => paths.extend(
                list.iter()
                    .filter_map(Value::as_str)
                    .map(|path| root.join(path)),
            ),
            Value::Object(_) => paths.push(manifest),
            _ => {}
        }
        paths.dedup();
        for path in paths.iter().filter(|path| path.is_file()) {
            let mut settings = Settings::read(path)?;
            settings
                .hooks
                .iter_mut()
                .for_each(|hook| hook.handler.plugin_root = Some(root.into()));
            all.push(settings);
        }
    }
    Ok(all)
}

/// The hooks that run, other than dryhook's own. Identical commands on one event run once.
pub fn in_force(all: &[Settings]) -> Vec<InstalledHook> {
    let mut hooks: Vec<InstalledHook> = Vec::new();
    for hook in all
        .iter()
        .filter(|settings| !settings.is_dropped)
        .flat_map(|settings| &settings.hooks)
    {
        let identity = |hook: &InstalledHook| {
            let Handler {
                command,
                args,
                filter,
                plugin_root,
                ..
            } = hook.handler.clone();
            (
                hook.kind,
                command,
                args,
                filter.map(|filter| filter.0),
                plugin_root,
            )
        };
        match hooks
            .iter_mut()
            .find(|other| hook.of_type == "command" && identity(other) == identity(hook))
        {
            Some(same) if hook.matcher.error().is_none() => {
                same.matcher = same.matcher.clone().or(hook.matcher.clone())
            }
            None if !hook.is_own() => hooks.push(hook.clone()),
            _ => {}
        }
    }
    hooks
}

impl Settings {
    pub fn read(file: &Path) -> Result<Self> {
        let mut settings = Self {
            file: file.into(),
            ..Self::default()
        };
        let text = match files::read_existing(file) {
            Err(error) if file.is_file() => {
                let words = [
                    &format!("{error:#}"),
                    "its hooks cannot be checked or replayed",
                    "make it readable UTF-8",
                ];
                settings.add("unreadable", Severity::Error, 1, words);
                return Ok(Self {
                    is_dropped: true,
                    ..settings
                });
            }
            read => read?,
        };
        let text = files::without_bom(&text);
        if text.trim().is_empty() {
            return Ok(settings);
        }
        match serde_json::from_str::<Value>(text) {
            Ok(value) => {
                Walk {
                    ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
                    root: tree(text)?,
                    settings: &mut settings,
                }
                .file(&value);
                settings.value = value;
            }
            Err(error) => {
                let fix = "correct it; JSON has no comments and no trailing commas";
                settings.add(
                    "invalid-json",
                    Severity::Error,
                    error.line(),
                    [&format!("not valid JSON: {error}"), DROPS_FILE, fix],
                );
            }
        }
        Ok(settings)
    }

    /// Adds a finding from what is wrong, its consequence and its fix.
    pub fn add(&mut self, code: &'static str, severity: Severity, line: usize, words: [&str; 3]) {
        self.is_dropped |= words[1] == DROPS_FILE;
        self.findings
            .push(Finding::new(code, severity, &self.file, line, words));
    }
}

struct Walk<'a> {
    /// The offset of each line's end.
    ends: Vec<usize>,
    root: Ast<'a>,
    settings: &'a mut Settings,
}

impl Walk<'_> {
    fn line_at(&self, offset: usize) -> usize {
        self.ends.partition_point(|end| *end < offset) + 1
    }

    /// The line of the entry, or of the nearest one around it that exists.
    fn line(&self, path: &[Member]) -> usize {
        let ast = path.iter().fold(&self.root, |ast, member| {
            find(ast, *member).map_or(ast, |(_, inner)| inner)
        });
        self.line_at(ast.range().start)
    }

    fn add(&mut self, code: &'static str, severity: Severity, path: &[Member], words: [&str; 3]) {
        self.settings.add(code, severity, self.line(path), words);
    }

    /// A wrong shape costs the whole file under the events that guard permissions, and one entry elsewhere.
    fn misshapen(
        &mut self,
        code: &'static str,
        kind: EventKind,
        path: &[Member],
        what: &str,
        fix: &str,
    ) {
        let guards = matches!(kind, EventKind::PreToolUse | EventKind::PermissionRequest);
        self.add(
            code,
            Severity::Error,
            path,
            [
                what,
                if guards {
                    DROPS_FILE
                } else {
                    "Claude Code skips this entry"
                },
                fix,
            ],
        );
    }

    fn file(&mut self, value: &Value) {
        use Severity::*;
        if !value.is_object() || value.get("hooks").is_some_and(|hooks| !hooks.is_object()) {
            let fix = "write { \"hooks\": { \"PreToolUse\": [ … ] } }";
            return self.add(
                "wrong-shape",
                Error,
                &[Key("hooks")],
                ["the file and its `hooks` must be objects", DROPS_FILE, fix],
            );
        }
        if value
            .get("cleanupPeriodDays")
            .is_some_and(|days| !days.is_number())
        {
            let words = [
                "`cleanupPeriodDays` is not a number",
                DROPS_FILE,
                "write it without quotes",
            ];
            self.add("wrong-type", Error, &[Key("cleanupPeriodDays")], words);
        }
        if value["disableAllHooks"] == true {
            let words = [
                "`disableAllHooks` is on",
                "no hook runs, from this file or any other",
                "remove the key",
            ];
            self.add("hooks-disabled", Error, &[Key("disableAllHooks")], words);
        }
        for name in EventKind::names().filter(|name| value.get(name).is_some()) {
            let what = format!("`{name}` stands outside `hooks`");
            self.add(
                "missing-wrapper",
                Error,
                &[Key(name)],
                [
                    &what,
                    "its hooks never run",
                    "move it into a `hooks` object",
                ],
            );
        }
        let mut repeated = Vec::new();
        repeated_keys(&self.root, &mut repeated);
        for (key, offset) in repeated {
            let words = [
                &format!("`{key}` stands twice in one object"),
                "only the last one counts",
                "remove one",
            ];
            self.settings
                .add("duplicate-key", Warning, self.line_at(offset), words);
        }
        for (name, groups) in value["hooks"].as_object().into_iter().flatten() {
            let path = [Key("hooks"), Key(name)];
            match (EventKind::named(name), groups) {
                (None, _) => {
                    let fix = words::closest(name, EventKind::names())
                        .map(|name| format!("did you mean `{name}`?"));
                    let consequence =
                        "its hooks never run, and an older client drops the whole file";
                    let fix = fix
                        .as_deref()
                        .unwrap_or("use an event such as PreToolUse, PostToolUse or Stop");
                    self.add(
                        "unknown-event",
                        Error,
                        &path,
                        [&format!("`{name}` is not an event"), consequence, fix],
                    );
                }
                (Some(kind), Value::Array(groups)) => {
                    (0..groups.len()).for_each(|at| self.group(kind, at, &groups[at]))
                }
                (Some(kind), other) => {
                    let (code, is) = if other.is_string() {
                        ("string-shorthand", "a string")
                    } else {
                        ("wrong-shape", "not a list")
                    };
                    let fix =
                        "write [{ \"hooks\": [{ \"type\": \"command\", \"command\": \"…\" }] }]";
                    self.misshapen(code, kind, &path, &format!("`{name}` is {is}"), fix);
                }
            }
        }
    }

    fn group(&mut self, kind: EventKind, index: usize, group: &Value) {
        let path = [Key("hooks"), Key(kind.name()), Index(index)];
        let below = |members: &[Member<'static>]| [&path[..], members].concat();
        let Some(handlers) = group["hooks"].as_array() else {
            let fix = "put the handler in a list: { \"matcher\": …, \"hooks\": [{ \"type\": \"command\", … }] }";
            return self.misshapen(
                "missing-wrapper",
                kind,
                &path,
                "this entry has no `hooks` list",
                fix,
            );
        };
        let at_matcher = below(&[Key("matcher")]);
        if group
            .get("matcher")
            .is_some_and(|matcher| !matcher.is_string())
        {
            return self.misshapen(
                "matcher-shape",
                kind,
                &at_matcher,
                "the matcher is not a string",
                "write \"Edit|Write\"",
            );
        }
        let matcher = Matcher::new(group["matcher"].as_str().unwrap_or_default());
        for (index, entry) in handlers.iter().enumerate() {
            let at = |key: &'static str| below(&[Key("hooks"), Index(index), Key(key)]);
            let Some((of_type, needs)) = TYPES.into_iter().find(|(name, _)| entry["type"] == *name)
            else {
                self.misshapen(
                    "handler-type",
                    kind,
                    &at("type"),
                    "the handler has no known `type`",
                    "write \"type\": \"command\"",
                );
                continue;
            };
            if !entry[needs].is_string() {
                self.misshapen(
                    "handler-field",
                    kind,
                    &at(needs),
                    &format!("the handler has no `{needs}` string"),
                    "add it",
                );
                continue;
            }
            let timeout = entry["timeout"]
                .as_f64()
                .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            if entry.get("timeout").is_some() && timeout.is_none_or(|timeout| timeout.is_zero()) {
                self.misshapen(
                    "timeout-type",
                    kind,
                    &at("timeout"),
                    "the timeout is not a number above 0",
                    "write seconds, without quotes",
                );
                continue;
            }
            if let Some(seconds) = timeout
                .map(|timeout| timeout.as_secs())
                .filter(|seconds| *seconds >= 1000 && !matches!(seconds, 1200 | 1800 | 3600))
            {
                let consequence = format!(
                    "timeouts are in seconds, so a stuck hook holds the session for {} minutes",
                    seconds / 60
                );
                let what = format!("a timeout of {seconds} looks like milliseconds");
                self.add(
                    "timeout-unit",
                    Severity::Warning,
                    &at("timeout"),
                    [&what, &consequence, &format!("write {}", seconds / 1000)],
                );
            }
            for key in entry
                .as_object()
                .into_iter()
                .flat_map(|fields| fields.keys())
                .filter(|key| !words::listed(HANDLER_KEYS, key))
            {
                let fix = if key.contains("background") {
                    "use \"async\": true"
                } else {
                    "remove it, or correct its name"
                };
                let path = [&path[..], &[Key("hooks"), Index(index), Key(key)]].concat();
                self.add(
                    "unknown-field",
                    Severity::Warning,
                    &path,
                    [
                        &format!("a handler has no field `{key}`"),
                        "it is ignored",
                        fix,
                    ],
                );
            }
            let handler = Handler {
                command: entry["command"].as_str().unwrap_or_default().into(),
                args: entry["args"].as_array().map(|args| {
                    args.iter()
                        .map(|arg| crate::base::json::plain(arg).into())
                        .collect()
                }),
                timeout,
                filter: entry["if"].as_str().map(|filter| IfFilter(filter.into())),
                blocks_on_failure: entry["onFailure"] == "block",
                is_async: entry["async"] == true,
                plugin_root: None,
            };
            let (line, matcher_line) = (self.line(&at("command")), self.line(&at_matcher));
            let (file, matcher) = (self.settings.file.clone(), matcher.clone());
            self.settings.hooks.push(InstalledHook {
                file,
                line,
                kind,
                matcher,
                matcher_line,
                of_type,
                handler,
            });
        }
    }
}

fn repeated_keys(ast: &Ast, found: &mut Vec<(String, usize)>) {
    match ast {
        Ast::Array(array) => array
            .elements
            .iter()
            .for_each(|element| repeated_keys(element, found)),
        Ast::Object(object) => {
            let mut seen = foldhash::HashSet::default();
            for property in &object.properties {
                found.extend(
                    (!seen.insert(property.name.as_str()))
                        .then(|| (property.name.as_str().into(), property.range().start)),
                );
                repeated_keys(&property.value, found);
            }
        }
        _ => {}
    }
}
