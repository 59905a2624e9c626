//! Splits a call into acts.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::Value;

use super::{Act, LineKeeping, LineOutline, Project};
use crate::base::pairs::LetterPairs;
use crate::base::{json, path};
use crate::protocol::{Call, ToolKind};
use crate::shell::{self, Access, Command, CommandLine, Env, QuickScan, ShellLanguage, Target};

/// The fields of an input that say most about a call without a command, best first.
const TELLING_FIELDS: [&str; 7] = [
    "pattern",
    "url",
    "query",
    "description",
    "skill",
    "subject",
    "prompt",
];

/// A call, taken apart on demand.
pub struct CallFacts {
    pub call: Arc<Call>,
    /// The command line of a shell tool.
    pub command: Option<String>,
    /// The one file of a file tool.
    pub file: Option<Target>,
    tool_kind: ToolKind,
    starts_in_background: bool,
    project: Arc<Project>,

    scan: OnceLock<QuickScan>,
    // These are boxed because most calls of a session never need them.
    outline: OnceLock<Box<LineOutline>>,
    line: OnceLock<Box<CommandLine>>,
    rare: OnceLock<Box<RareFacts>>,
}

/// What few calls have, or few rules ask about.
#[derive(Default)]
struct RareFacts {
    /// The files that a search picks by its glob.
    picked: Vec<Target>,
    went_to_background: OnceLock<bool>,
    named: OnceLock<Box<[Vec<Target>]>>,
    input: OnceLock<Box<Value>>,
    /// A call that a hook rewrote has two versions, which share their index.
    other_version: OnceLock<Box<CallFacts>>,
}

/// The part of an input that is always read. A model can put any type of value in each.
#[derive(Default, Deserialize)]
struct MainFields {
    command: Option<Value>,
    file_path: Option<Value>,
    notebook_path: Option<Value>,
    path: Option<Value>,
    glob: Option<Value>,
    run_in_background: Option<Value>,
}

impl CallFacts {
    pub(super) fn new(call: Arc<Call>, project: Arc<Project>) -> Self {
        let tool_kind = call.tool_kind();
        let fields: MainFields =
            serde_json::from_str(call.raw_input.main_fields().get()).unwrap_or_default();

        let command = match fields.command {
            Some(Value::String(command)) if tool_kind.has_command() => Some(command),
            _ => None,
        };
        let file = match fields.file_path.or(fields.notebook_path).or(fields.path) {
            Some(Value::String(file)) => file_target(&call, tool_kind, &file),
            _ => None,
        };
        let rare = match fields.glob {
            Some(Value::String(globs)) if tool_kind == ToolKind::SearchFiles => {
                OnceLock::from(Box::new(RareFacts {
                    picked: picked_files(&call, file.as_ref(), &globs),
                    ..RareFacts::default()
                }))
            }
            _ => OnceLock::new(),
        };
        let background = fields.run_in_background.unwrap_or_default();

        Self {
            call,
            command,
            file,
            tool_kind,
            starts_in_background: tool_kind == ToolKind::Monitor
                || background == true
                || background == "true",
            project,
            scan: OnceLock::new(),
            outline: OnceLock::new(),
            line: OnceLock::new(),
            rare,
        }
    }

    fn rare(&self) -> &RareFacts {
        self.rare.get_or_init(Box::default)
    }

    pub(super) fn for_version(&self, call: &Arc<Call>) -> &Self {
        if Arc::ptr_eq(&self.call, call) {
            return self;
        }
        self.rare()
            .other_version
            .get_or_init(|| Box::new(Self::new(call.clone(), self.project.clone())))
    }

    /// Answers about the command line that need no parsing.
    pub fn scan(&self) -> Option<&QuickScan> {
        let text = self.command.as_deref()?;
        Some(self.scan.get_or_init(|| match self.tool_kind.language() {
            Some(ShellLanguage::Bash) => QuickScan::new(text).with_wrappers(&self.project.wrappers),
            Some(ShellLanguage::PowerShell) | None => QuickScan::inconclusive(),
        }))
    }

    /// The command line, parsed.
    pub fn line(&self) -> Option<&CommandLine> {
        let text = self.command.as_deref()?;
        let language = self.tool_kind.language()?;
        let line = self
            .line
            .get_or_init(|| Box::new(language.analyse(text, &self.env())));
        Some(line)
    }

    /// The pairs in the names of the programs that the command line may run.
    pub fn programs(&self) -> Option<&LetterPairs> {
        let scanned = self.scan()?.programs();
        scanned
            .or_else(|| Some(&self.outline()?.programs))
            .or_else(|| Some(&self.line()?.programs))
    }

    /// The outline of the command line, in a session that keeps those.
    pub fn outline(&self) -> Option<&LineOutline> {
        if self.project.line_keeping == LineKeeping::Whole {
            return None;
        }
        let text = self.command.as_deref()?;
        let language = self.tool_kind.language()?;
        Some(self.outline.get_or_init(|| {
            Box::new(match self.line.get() {
                Some(line) => LineOutline::of(line),
                None => LineOutline::of(&language.analyse(text, &self.env())),
            })
        }))
    }

    /// The files that the line's command at `index` names.
    pub(super) fn files_named_by(&self, index: usize) -> &[Target] {
        let Some(line) = self.line() else {
            return &[];
        };
        let home = &self.call.context.home;
        let by_command = self.rare().named.get_or_init(|| {
            let indexes = 0..line.commands.len();
            indexes
                .map(|index| shell::named_files(line, index, home))
                .collect()
        });
        &by_command[index]
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// What the shell knows when the command line starts.
    pub fn env(&self) -> Env<'_> {
        Env {
            cwd: &self.call.context.cwd,
            home: &self.call.context.home,
            root: &self.project.start,
            wrappers: &self.project.wrappers,
        }
    }

    /// Whether a call that succeeded is in fact still running.
    pub fn is_in_background(&self) -> bool {
        if self.starts_in_background {
            return true;
        }
        // A command that runs out of time is moved there, which only its result tells.
        self.command.is_some()
            && *self
                .rare()
                .went_to_background
                .get_or_init(|| self.call.went_to_background())
    }

    /// The whole input, as hooks get it.
    pub fn input(&self) -> &Value {
        self.rare()
            .input
            .get_or_init(|| Box::new(self.call.input()))
    }

    /// The call as one act, without looking into a command line.
    pub fn whole(&self) -> Act<'_> {
        Act {
            call: Some(self),
            target: self.file.as_ref(),
            ..Act::default()
        }
    }

    /// One act for each target of each command, one for a command without any, and one for code
    /// that could not be parsed. There is always at least one.
    pub fn acts(&self) -> impl Iterator<Item = Act<'_>> {
        let line = self.line();
        let commands = line.map_or(&[][..], |line| &line.commands);
        let unparsed = line.map_or(&[][..], |line| &line.unparsed);

        let of_commands = commands
            .iter()
            .enumerate()
            .flat_map(|(index, command)| self.acts_of(index, command));
        let of_unparsed = unparsed.iter().map(|text| Act {
            unparsed: Some(text),
            ..self.whole()
        });
        let picked = self.rare.get().map_or(&[][..], |rare| &rare.picked);
        let of_picked = picked.iter().map(|target| Act {
            target: Some(target),
            ..self.whole()
        });
        let is_one_act = commands.is_empty() && unparsed.is_empty();
        of_commands
            .chain(of_unparsed)
            .chain(is_one_act.then(|| self.whole()))
            .chain(of_picked)
    }

    fn acts_of<'a>(&'a self, index: usize, command: &'a Command) -> impl Iterator<Item = Act<'a>> {
        let count = command.targets.len().max(1);
        (0..count).map(move |target| Act {
            command: Some((index, command)),
            target: command.targets.get(target),
            ..self.whole()
        })
    }

    /// A few words for lists: the command, the file, or whatever else says most.
    pub fn summary(&self) -> String {
        if let Some(command) = &self.command {
            return command.clone();
        }

        let home = &self.call.context.home;
        let file = self.file.as_ref();
        let file = file.map(|file| self.project.name(&file.path, home));
        if self.tool_kind != ToolKind::SearchFiles
            && let Some(file) = file
        {
            return file;
        }

        // Not `self.input()`, which would keep every listed call's input in memory.
        let input = self.call.input();
        let telling = TELLING_FIELDS.iter().find_map(|key| input[key].as_str());
        match (telling, file) {
            (Some(pattern), Some(file)) => format!("{pattern} in {file}"),
            (None, Some(file)) => file,
            (Some(text), None) => text.into(),
            (None, None) => all_fields(&input),
        }
    }
}

/// What a file tool does to the file that it names; `None` for any other tool.
fn file_target(call: &Call, tool_kind: ToolKind, file: &str) -> Option<Target> {
    let access = if tool_kind.writes_file() {
        Access::Write
    } else if tool_kind.reads_file() {
        Access::Read
    } else {
        return None;
    };

    let context = &call.context;
    Some(Target {
        path: path::resolve(&context.cwd, &path::expand_home(file, &context.home)),
        access,
        is_glob: false,
        is_tree: tool_kind == ToolKind::SearchFiles,
        content: None,
    })
}

/// The files that the globs of a search pick, in its folder or else in the current one.
fn picked_files(call: &Call, folder: Option<&Target>, globs: &str) -> Vec<Target> {
    let folder = folder.map_or(&*call.context.cwd, |folder| &folder.path);
    globs
        .split_whitespace()
        // Outside braces, a comma parts two globs.
        .flat_map(|list| list.split(move |c| c == ',' && !list.contains('{')))
        .flat_map(|glob| shell::picked_by_glob(folder, glob))
        .collect()
}

fn all_fields(input: &Value) -> String {
    let fields = input.as_object().into_iter().flatten();
    let listed: Vec<String> = fields
        .map(|(key, value)| format!("{key}: {}", json::plain(value)))
        .collect();
    listed.join(", ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::protocol::{CallStatus, EventContext};

    fn facts(tool: &str, input: &Value) -> CallFacts {
        let call = Call {
            index: 0,
            id: String::new(),
            tool: tool.into(),
            raw_input: serde_json::value::to_raw_value(input).unwrap().into(),
            status: CallStatus::Ok,
            context: Arc::new(EventContext {
                cwd: "/shop".into(),
                ..EventContext::default()
            }),
            fetch_response: None,
        };
        CallFacts::new(call.into(), Project::new("/shop", [].into()).into())
    }

    fn describe(act: Act) -> String {
        let program = act.command.map_or("-", |(_, command)| command.program());
        match (act.unparsed, act.target) {
            (Some(_), _) => "unparsed".into(),
            (_, Some(target)) => format!("{program} {:?} {}", target.access, target.path),
            _ => program.into(),
        }
    }

    #[test]
    fn a_call_has_one_act_for_each_target() {
        let two_files = ["cd", "rm Delete /shop/a/b", "rm Delete /shop/a/c"];
        for (tool, input, expected) in [
            ("Bash", json!({ "command": "cd a; rm b c" }), &two_files[..]),
            ("Bash", json!({ "command": "echo 'open" }), &["unparsed"]),
            ("Bash", json!({ "command": "" }), &["-"]),
            ("Bash", json!({ "command": 1 }), &["-"]),
            ("PowerShell", json!({ "command": "'open" }), &["unparsed"]),
            ("Write", json!({ "file_path": "a" }), &["- Write /shop/a"]),
            ("Grep", json!({ "path": "a" }), &["- Read /shop/a"]),
            ("Glob", json!({ "path": "a" }), &["-"]),
        ] {
            let acts: Vec<String> = facts(tool, &input).acts().map(describe).collect();
            assert_eq!(acts, expected, "{tool} {input}");
        }
    }

    #[test]
    fn only_new_lines_count_as_added() {
        let edit = json!({ "file_path": "f", "old_string": "a\nb", "new_string": "a\nc" });
        let edits = json!({ "file_path": "f", "edits": [edit, edit] });
        let write = json!({ "file_path": "f", "content": "a" });
        for (tool, input, expected) in [
            ("Edit", &edit, Some("c")),
            ("MultiEdit", &edits, Some("c\nc")),
            ("Write", &write, Some("a")),
            ("Read", &write, None),
        ] {
            let facts = facts(tool, input);
            assert_eq!(facts.whole().added_lines().as_deref(), expected, "{tool}");
        }
    }

    #[test]
    fn a_summary_is_the_most_telling_field() {
        for (tool, input, expected) in [
            ("Grep", json!({ "pattern": "x", "path": "src" }), "x in src"),
            ("Read", json!({ "file_path": "/shop/a" }), "a"),
            ("WebFetch", json!({ "prompt": "p", "url": "u" }), "u"),
            ("mcp__a__b", json!({ "n": 1, "s": "t" }), "n: 1, s: t"),
        ] {
            assert_eq!(facts(tool, &input).summary(), expected);
        }
    }
}
