//! Reads one settings file: the hooks that it holds, and what is wrong with its shape.
//!
//! ```text
//! { "hooks": { EVENT: [ GROUP, … ] } }
//! GROUP = { "matcher": "…", "hooks": [ HANDLER, … ] }
//! ```

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::handler::{self, FieldDiagnosis};
use super::hook::InstalledHook;
use super::source::JsonSource;
use super::{expected, stray};
use crate::base::{files, words};
use crate::protocol::{EventKind, Matcher};
use crate::settings::finding::{Diagnosis, EntryDefect, Finding, FindingCode};
use crate::settings::splice::Member::{self, Index, Key};

/// What Claude Code makes of one file.
#[derive(Default)]
pub struct Settings {
    pub file: PathBuf,
    /// The hooks that are well formed, even if the file is dropped.
    pub hooks: Vec<InstalledHook>,
    /// What is wrong with its shape.
    pub findings: Vec<Finding>,
    /// Claude Code ignores all of it.
    pub is_dropped: bool,
    /// The whole file; null if it is blank or no JSON.
    pub value: Value,
    /// The line of each top-level key.
    key_lines: Vec<(String, usize)>,
}

impl Settings {
    /// It fails if there is no such file. Whatever is wrong inside the file is a finding.
    pub fn read(file: &Path) -> Result<Self> {
        match files::read_existing(file) {
            Ok(text) => Self::parse(file, &text),
            Err(error) if file.is_file() => Ok(Self::unreadable(file, &error)),
            Err(error) => Err(error),
        }
    }

    /// Reads `text` as the content of `file`.
    pub(in crate::settings) fn parse(file: &Path, text: &str) -> Result<Self> {
        let mut settings = Self::empty(file);
        let text = files::without_bom(text);
        if text.trim().is_empty() {
            return Ok(settings);
        }

        // The syntax tree's parser would take comments, so the strict one has the first say.
        match serde_json::from_str::<Value>(text) {
            Ok(root) => {
                let mut reader = SettingsReader {
                    source: JsonSource::new(text)?,
                    settings: &mut settings,
                };
                reader.read_root(&root);
                settings.value = root;
            }
            Err(error) => {
                let diagnosis = Diagnosis::refused(
                    FindingCode::InvalidJson,
                    &format!("not valid JSON: {error}"),
                    "correct it; JSON has no comments and no trailing commas",
                );
                settings.report(error.line(), diagnosis);
            }
        }
        Ok(settings)
    }

    /// The line of a top-level key, or else the first.
    pub fn line_of(&self, key: &str) -> usize {
        let found = self.key_lines.iter().find(|(name, _)| name == key);
        found.map_or(1, |(_, line)| *line)
    }

    /// The finding that its `disableAllHooks` is on, if it is.
    pub fn disabling(&self) -> Option<Finding> {
        let mut findings = self.findings.iter();
        let found = findings.find(|finding| finding.code == FindingCode::HooksDisabled);
        found.cloned()
    }

    /// Says what a fault that would cost a whole settings file costs in this kind of file.
    pub(super) fn reword_drop(&mut self, consequence: &str) {
        for finding in &mut self.findings {
            if finding.code.drops_file() && finding.code != FindingCode::Unreadable {
                finding.consequence = consequence.into();
            }
        }
    }

    pub(super) fn empty(file: &Path) -> Self {
        Self {
            file: file.into(),
            ..Self::default()
        }
    }

    fn unreadable(file: &Path, error: &anyhow::Error) -> Self {
        let diagnosis = Diagnosis {
            code: FindingCode::Unreadable,
            what: format!("{error:#}"),
            consequence: "its hooks cannot be checked or replayed".into(),
            fix: "make it readable UTF-8".into(),
        };
        let mut settings = Self::empty(file);
        settings.report(1, diagnosis);
        settings
    }

    pub(super) fn report(&mut self, line: usize, diagnosis: Diagnosis) {
        self.is_dropped |= diagnosis.code.drops_file();
        self.findings.push(diagnosis.at(&self.file, line));
    }
}

/// Goes through a file's JSON from the root down, and fills in its `Settings`.
struct SettingsReader<'a> {
    source: JsonSource<'a>,
    settings: &'a mut Settings,
}

/// What the handlers of one group share.
struct GroupHeader<'a> {
    path: &'a [Member<'a>],
    kind: EventKind,
    matcher: Matcher,
    matcher_line: usize,
}

impl SettingsReader<'_> {
    fn read_root(&mut self, root: &Value) {
        let Some(keys) = root.as_object() else {
            self.report(&[], not_an_object(FindingCode::RootShape));
            return;
        };
        for key in keys.keys() {
            let line = self.source.line(&[Key(key)]);
            self.settings.key_lines.push((key.clone(), line));
        }

        self.check_values(root);
        self.check_hooks_enabled(root);
        self.check_misplaced_hooks(root);
        self.check_repeated_keys();

        if let Some(hooks) = root.get("hooks") {
            self.read_events(hooks);
        }
    }

    /// These keys have nothing to do with hooks, but the hooks are lost with the file.
    fn check_values(&mut self, root: &Value) {
        for mismatch in expected::in_settings(root) {
            let diagnosis =
                Diagnosis::refused(FindingCode::WrongType, &mismatch.what(), &mismatch.fix());
            self.report(&mismatch.path, diagnosis);
        }
    }

    fn check_hooks_enabled(&mut self, root: &Value) {
        let key = "disableAllHooks";
        if root[key] == true {
            let diagnosis = Diagnosis {
                code: FindingCode::HooksDisabled,
                what: "`disableAllHooks` is on".into(),
                consequence: "no hook runs, from this file or any other".into(),
                fix: "remove the key".into(),
            };
            self.report(&[Key(key)], diagnosis);
        }
    }

    fn check_misplaced_hooks(&mut self, root: &Value) {
        let strays = stray::find(root);
        for path in &strays {
            let diagnosis = Diagnosis::refused(
                FindingCode::StrayHook,
                &format!("`{}` is a hook in the wrong place", expected::dotted(path)),
                r#"move it to { "hooks": { EVENT: [ … ] } }, or take it out of the file"#,
            );
            self.report(path, diagnosis);
        }

        for name in EventKind::names().filter(|name| root.get(name).is_some()) {
            if strays.contains(&vec![Key(name)]) {
                continue;
            }
            let diagnosis = Diagnosis {
                code: FindingCode::EventOutsideHooks,
                what: format!("`{name}` stands outside `hooks`"),
                consequence: "its hooks never run".into(),
                fix: "move it into a `hooks` object".into(),
            };
            self.report(&[Key(name)], diagnosis);
        }
    }

    fn check_repeated_keys(&mut self) {
        for key in self.source.repeated_keys() {
            let diagnosis = Diagnosis {
                code: FindingCode::DuplicateKey,
                what: format!("`{}` stands twice in one object", key.name),
                consequence: "only the last one counts".into(),
                fix: "remove one".into(),
            };
            self.settings.report(key.line, diagnosis);
        }
    }

    fn read_events(&mut self, hooks: &Value) {
        let Some(events) = hooks.as_object() else {
            let code = match hooks.as_array() {
                Some(list) if list.iter().any(Value::is_object) => FindingCode::RootShape,
                _ => FindingCode::EmptyShape,
            };
            self.report(&[Key("hooks")], not_an_object(code));
            return;
        };
        for (name, groups) in events {
            self.read_event(name, groups);
        }
    }

    fn read_event(&mut self, name: &str, groups: &Value) {
        let path = [Key("hooks"), Key(name)];
        let Some(kind) = EventKind::named(name) else {
            self.report(&path, unknown_event(name));
            return;
        };
        let Some(groups) = groups.as_array() else {
            self.report(&path, not_a_list(kind, groups));
            return;
        };

        for (index, group) in groups.iter().enumerate() {
            self.read_group(kind, &below(&path, &[Index(index)]), group);
        }
    }

    fn read_group(&mut self, kind: EventKind, path: &[Member], group: &Value) {
        let Some(entries) = group["hooks"].as_array() else {
            self.report(path, no_handler_list(kind));
            return;
        };

        let matcher_line = self.source.line(&below(path, &[Key("matcher")]));
        let matcher = match group.get("matcher") {
            None => Matcher::Any,
            Some(Value::String(text)) => Matcher::new(text),
            Some(_) => {
                self.settings.report(matcher_line, matcher_shape(kind));
                return;
            }
        };

        let header = GroupHeader {
            path,
            kind,
            matcher,
            matcher_line,
        };
        for (index, entry) in entries.iter().enumerate() {
            self.read_handler(&header, index, entry);
        }
    }

    fn read_handler(&mut self, group: &GroupHeader, index: usize, entry: &Value) {
        let path = below(group.path, &[Key("hooks"), Index(index)]);
        let accepted = match handler::read(entry, group.kind) {
            Ok(accepted) => accepted,
            Err(refusal) => {
                self.report_field(&path, refusal);
                return;
            }
        };
        for warning in accepted.warnings {
            self.report_field(&path, warning);
        }

        self.settings.hooks.push(InstalledHook {
            file: self.settings.file.clone(),
            line: self.source.line(&below(&path, &[Key("command")])),
            kind: group.kind,
            matcher: group.matcher.clone(),
            matcher_line: group.matcher_line,
            handler_type: accepted.handler_type,
            handler: accepted.handler,
            status_message: entry["statusMessage"].as_str().map(String::from),
        });
    }

    fn report(&mut self, path: &[Member], diagnosis: Diagnosis) {
        self.settings.report(self.source.line(path), diagnosis);
    }

    fn report_field(&mut self, handler_path: &[Member], field: FieldDiagnosis) {
        self.report(&below(handler_path, &[Key(field.key)]), field.diagnosis);
    }
}

/// The path that goes on from `path` by `steps`.
fn below<'a>(path: &[Member<'a>], steps: &[Member<'a>]) -> Vec<Member<'a>> {
    [path, steps].concat()
}

fn not_an_object(code: FindingCode) -> Diagnosis {
    Diagnosis::refused(
        code,
        "the file and its `hooks` must be objects",
        r#"write { "hooks": { "PreToolUse": [ … ] } }"#,
    )
}

fn unknown_event(name: &str) -> Diagnosis {
    let closest = words::closest(name, EventKind::names());
    let fix = match closest.filter(|event| is_spelling_of(name, event)) {
        Some(event) => format!("did you mean `{event}`?"),
        None => "use an event such as PreToolUse, PostToolUse or Stop".into(),
    };
    Diagnosis {
        code: FindingCode::UnknownEvent,
        what: format!("`{name}` is not an event"),
        consequence: "its hooks never run, and an older client drops the whole file".into(),
        fix,
    }
}

/// Whether two names have more in common than a start such as `Pre`, which many events share.
fn is_spelling_of(name: &str, event: &str) -> bool {
    const MAX_EDITS: usize = 3;
    let name = name.to_lowercase().replace(['_', '-'], "");
    let event = event.to_lowercase();
    name.contains(&event)
        || event.contains(&name)
        || strsim::levenshtein(&name, &event) <= MAX_EDITS
}

fn not_a_list(kind: EventKind, found: &Value) -> Diagnosis {
    let fix = r#"write [{ "hooks": [{ "type": "command", "command": "…" }] }]"#;
    if found.is_string() {
        let code = FindingCode::Misshapen(EntryDefect::StringShorthand, kind);
        Diagnosis::refused(code, &format!("`{kind}` is a string"), fix)
    } else if found.is_null() {
        Diagnosis::refused(FindingCode::EmptyShape, &format!("`{kind}` is null"), fix)
    } else {
        let code = FindingCode::Misshapen(EntryDefect::NotAList, kind);
        Diagnosis::refused(code, &format!("`{kind}` is not a list"), fix)
    }
}

fn no_handler_list(kind: EventKind) -> Diagnosis {
    Diagnosis::refused(
        FindingCode::Misshapen(EntryDefect::NoHandlerList, kind),
        "this entry has no `hooks` list",
        r#"put the handler in a list: { "matcher": …, "hooks": [{ "type": "command", … }] }"#,
    )
}

fn matcher_shape(kind: EventKind) -> Diagnosis {
    Diagnosis::refused(
        FindingCode::Misshapen(EntryDefect::MatcherShape, kind),
        "the matcher is not a string",
        r#"write "Edit|Write""#,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Expects the hooks and then the findings, each with its line, and last whether the file is
    /// dropped.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let settings = Settings::parse("settings.json".as_ref(), text).unwrap();

        let mut found = Vec::new();
        for hook in &settings.hooks {
            found.push(format!("{} {}", hook.kind, hook.line));
        }
        for finding in &settings.findings {
            found.push(format!("{} {}", finding.code.name(), finding.line));
        }
        if settings.is_dropped {
            found.push("dropped".into());
        }
        assert_eq!(found, expected);
    }

    #[test]
    fn a_file_without_hooks_is_sound() {
        for text in ["", " \n", "{}", "\u{feff}{}", r#"{"hooks": {"Stop": []}}"#] {
            check(text, &[]);
        }
    }

    #[test]
    fn some_faults_cost_the_whole_file() {
        for (text, finding) in [
            ("{\n// note\n}", "invalid-json 2"),
            ("[]", "wrong-shape 1"),
            ("{\n\"hooks\": [{}]}", "wrong-shape 2"),
            ("{\"sandbox\": {\n\"enabled\": 1}}", "wrong-type 2"),
            (r#"{"PreToolUse": "gate.sh"}"#, "missing-wrapper 1"),
            (r#"{"cleanupPeriodDays": "30"}"#, "wrong-type 1"),
        ] {
            check(text, &[finding, "dropped"]);
        }
    }

    #[test]
    fn other_faults_leave_the_file_in_force() {
        check(r#"{"disableAllHooks": true}"#, &["hooks-disabled 1"]);
        check(r#"{"hooks": []}"#, &["wrong-shape 1"]);
        check(r#"{"hooks": {"PreToolUse": null}}"#, &["wrong-shape 1"]);
        check(r#"{"Stop": []}"#, &["missing-wrapper 1"]);
        check(r#"{"hooks": {"stop": []}}"#, &["unknown-event 1"]);
        check("{\"a\": [{\"b\": 1,\n\"b\": 2}]}", &["duplicate-key 2"]);
    }

    #[test]
    fn a_misshapen_entry_costs_the_file_only_where_permissions_are_guarded() {
        for (groups, finding) in [
            (r#""gate.sh""#, "string-shorthand 1"),
            ("{}", "wrong-shape 1"),
            (r#"[{"command": "gate.sh"}]"#, "missing-wrapper 1"),
            (r#"[{"matcher": [], "hooks": []}]"#, "matcher-shape 1"),
            (r#"[{"hooks": [{}]}]"#, "handler-type 1"),
        ] {
            let text = format!(r#"{{"hooks": {{"EVENT": {groups}}}}}"#);
            check(&text.replace("EVENT", "Stop"), &[finding]);
            for guard in ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"] {
                check(&text.replace("EVENT", guard), &[finding, "dropped"]);
            }
        }
    }

    #[test]
    fn a_refused_handler_leaves_its_neighbours() {
        let text = r#"{"hooks": {"Stop": [{"hooks": [
            { "type": "command" },
            { "type": "command",
              "command": "true" },
            { "type": "prompt", "prompt": "Done?" }
        ]}]}}"#;
        check(text, &["Stop 4", "Stop 5", "handler-field 2"]);
    }
}
