//! Splits a call into acts.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::Value;

use super::Project;
use crate::base::{json, path};
use crate::protocol::{Call, Event};
use crate::shell::{self, Access, Command, CommandLine, Env, QuickScan, Target};

/// A call, taken apart on demand.
pub struct CallFacts {
    pub call: Arc<Call>,
    /// The command line of Bash or PowerShell.
    pub command: Option<String>,
    /// The one file of Edit, Write, Read and their kin.
    pub file: Option<Target>,
    starts_in_background: bool,
    went_to_background: OnceLock<bool>,
    project: Arc<Project>,
    scan: OnceLock<QuickScan>,
    line: OnceLock<Box<CommandLine>>,
    input: OnceLock<Box<Value>>,
}

#[derive(Default, Deserialize)]
struct Fields {
    command: Option<Value>,
    file_path: Option<Value>,
    notebook_path: Option<Value>,
    path: Option<Value>,
    run_in_background: Option<Value>,
}

impl CallFacts {
    pub(super) fn new(call: Arc<Call>, project: Arc<Project>) -> Self {
        let access = match call.tool.as_str() {
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => Some(Access::Write),
            "Read" | "NotebookRead" | "Grep" => Some(Access::Read),
            _ => None,
        };
        let fields: Fields = serde_json::from_str(call.raw_input.get()).unwrap_or_default();
        let text = |value| {
            if let Some(Value::String(text)) = value {
                Some(text)
            } else {
                None
            }
        };
        let file = access
            .zip(text(
                fields.file_path.or(fields.notebook_path).or(fields.path),
            ))
            .map(|(access, file)| {
                let path = path::resolve(
                    &call.context.cwd,
                    &path::expand_home(&file, &call.context.home),
                );
                Target {
                    path,
                    access,
                    is_glob: false,
                    is_tree: call.tool == "Grep",
                    content: None,
                }
            });
        let command =
            text(fields.command).filter(|_| matches!(call.tool.as_str(), "Bash" | "PowerShell"));
        let starts_in_background = fields
            .run_in_background
            .is_some_and(|value| value == true || value == "true");
        let (went_to_background, scan, line, input) = Default::default();
        Self {
            call,
            command,
            file,
            starts_in_background,
            went_to_background,
            project,
            scan,
            line,
            input,
        }
    }

    fn shell_text(&self) -> Option<&str> {
        self.command.as_deref().filter(|_| self.call.tool == "Bash")
    }

    /// Quick answers about a Bash command.
    pub fn scan(&self) -> Option<&QuickScan> {
        self.shell_text()
            .map(|text| self.scan.get_or_init(|| QuickScan::new(text)))
    }

    /// A Bash command, parsed.
    pub fn line(&self) -> Option<&CommandLine> {
        let text = self.shell_text()?;
        Some(
            self.line
                .get_or_init(|| Box::new(shell::analyse(text, &self.env()))),
        )
    }

    pub fn env(&self) -> Env<'_> {
        let context = &self.call.context;
        Env {
            cwd: &context.cwd,
            home: &context.home,
            root: &self.project.start,
            wrappers: &self.project.wrappers,
        }
    }

    /// Whether a call that succeeded is in fact still running.
    pub fn is_in_background(&self) -> bool {
        self.starts_in_background
            || (self.command.is_some()
                && *self
                    .went_to_background
                    .get_or_init(|| self.call.went_to_background()))
    }

    pub fn input(&self) -> &Value {
        self.input.get_or_init(|| Box::new(self.call.input()))
    }

    /// The call as one act, without looking into a command line.
    pub fn whole(&self) -> Act<'_> {
        Act {
            call: Some(self),
            target: self.file.as_ref(),
            ..Act::default()
        }
    }

    /// One act for each target of each command, one for a command without any, and one for code that could not be
    /// parsed. There is always at least one.
    pub fn acts(&self) -> impl Iterator<Item = Act<'_>> {
        let (commands, unparsed) = self
            .line()
            .map_or((&[][..], &[][..]), |line| (&line.commands, &line.unparsed));
        let whole = self.whole();
        let parsed = commands
            .iter()
            .enumerate()
            .flat_map(move |(index, command)| {
                let targets = command
                    .targets
                    .iter()
                    .map(Some)
                    .chain(command.targets.is_empty().then_some(None));
                targets.map(move |target| Act {
                    command: Some((index, command)),
                    target,
                    ..whole
                })
            });
        let unknown = unparsed.iter().map(move |text| Act {
            unparsed: Some(text),
            ..whole
        });
        parsed
            .chain(unknown)
            .chain((commands.is_empty() && unparsed.is_empty()).then_some(whole))
    }

    /// A few words for lists: the command, the file, or whatever else says most.
    pub fn summary(&self) -> String {
        if let Some(command) = &self.command {
            return command.clone();
        }
        let input = self.call.input();
        let named = [
            "pattern",
            "url",
            "query",
            "description",
            "skill",
            "subject",
            "prompt",
        ]
        .map(|key| input[key].as_str());
        let file = self
            .file
            .as_ref()
            .map(|file| self.project.name(&file.path, &self.call.context.home));
        match (named.into_iter().flatten().next(), file) {
            (Some(pattern), Some(file)) if self.call.tool == "Grep" => {
                format!("{pattern} in {file}")
            }
            (_, Some(file)) => file,
            (Some(text), None) => text.into(),
            (None, None) => {
                let fields = input.as_object().into_iter().flatten();
                fields
                    .map(|(key, value)| format!("{key}: {}", json::plain(value)))
                    .collect::<Vec<_>>()
                    .join(", ")
            }
        }
    }
}

/// One thing that an event does. The default is the one act of an event without a call.
#[derive(Clone, Copy, Default)]
pub struct Act<'a> {
    pub call: Option<&'a CallFacts>,
    /// The simple command, with its index in the line.
    pub command: Option<(usize, &'a Command)>,
    pub target: Option<&'a Target>,
    /// Shell code that could not be parsed.
    pub unparsed: Option<&'a str>,
}

impl<'a> Act<'a> {
    pub fn cwd(&self, event: &'a Event) -> &'a str {
        match (self.command, self.call) {
            (Some((_, command)), _) => &command.cwd,
            (_, Some(call)) => &call.call.context.cwd,
            _ => &event.context.cwd,
        }
    }

    /// All the commands of the act's line.
    pub fn commands(&self) -> &'a [Command] {
        self.command
            .and_then(|_| self.call?.line())
            .map_or(&[], |line| &line.commands)
    }

    pub fn earlier_commands(&self) -> &'a [Command] {
        &self.commands()[..self.command.map_or(0, |(index, _)| index)]
    }

    /// The wrappers around the act's command, from the inside out.
    pub fn wrappers(&self) -> impl Iterator<Item = &'a Command> + Clone + use<'a> {
        let commands = self.commands();
        let own = self.command.map(|(_, command)| command);
        std::iter::successors(own, move |command| command.via.map(|via| &commands[via])).skip(1)
    }

    /// The lines being added to the act's file, where the call spells them out.
    pub fn added_lines(&self) -> Option<Cow<'a, str>> {
        let target = self
            .target
            .filter(|target| target.access == Access::Write)?;
        if self.command.is_some() {
            return target.content.as_deref().map(Cow::Borrowed);
        }
        let input = self.call?.input();
        if let Some(whole) = input["content"].as_str().or(input["new_source"].as_str()) {
            return Some(whole.into());
        }
        let edits = input["edits"]
            .as_array()
            .map_or(std::slice::from_ref(input), Vec::as_slice);
        let added = edits.iter().flat_map(|edit| {
            let old: foldhash::HashSet<&str> = edit["old_string"]
                .as_str()
                .unwrap_or_default()
                .lines()
                .collect();
            edit["new_string"]
                .as_str()
                .unwrap_or_default()
                .lines()
                .filter(move |line| !old.contains(line))
        });
        Some(added.collect::<Vec<_>>().join("\n").into())
    }
}
