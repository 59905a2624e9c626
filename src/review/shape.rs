//! The shape of an act: what is left of it without the details that differ from call to call.

use super::acts::{command_name, subcommand_count};
use super::conditions::{ConditionSet, file_key};
use crate::base::{glob, path};
use crate::facts::{Act, Facts};
use crate::rule::ConditionKey;
use crate::shell::options::{Arg, Args};
use crate::shell::{Command, Target, UNKNOWN_FOLDER};

/// Operands that say what a command is for, rather than which file it is about.
const TELLING_OPERANDS: &[&str] = &["./...", ".", "/", "-"];
/// A glob for Go's way of naming all the packages below a folder.
pub const ANY_PACKAGE_TREE: &str = "*/...";
/// The one value of a flag that a shape keeps: it says that the output is thrown away.
const NOWHERE: &str = "/dev/null";
/// As `anchored_name` spells it.
pub const TEMPORARY_FOLDER: &str = "//tmp/";

#[derive(Clone)]
pub struct ActShape {
    /// As it is shown, such as `go build -o …` or `src/*.rs`.
    pub text: String,
    /// `None` for an event without a call.
    pub selector: Option<ShapeSelector>,
}

/// What singles out the acts of one shape, in the syntax of conditions.
#[derive(Clone)]
pub enum ShapeSelector {
    Command {
        /// The command's name and flags.
        runs: String,
        /// Its first telling operand.
        args: Option<String>,
        /// Its outermost wrapper.
        via: Option<String>,
        /// The condition on the files that it works on, with its glob.
        place: Option<(ConditionKey, String)>,
    },
    File {
        key: ConditionKey,
        glob: String,
    },
    Tool(String),
}

/// Which side gives the shape to an act that has both, such as `rm notes.md`.
#[derive(Clone, Copy, PartialEq)]
pub enum ShapeFocus {
    Command,
    File,
}

impl ShapeSelector {
    pub fn conditions(&self) -> ConditionSet {
        match self {
            Self::Command {
                runs,
                args,
                via,
                place,
            } => {
                let conditions = ConditionSet::of(ConditionKey::Runs, runs)
                    .and(ConditionKey::Args, args)
                    .and(ConditionKey::Via, via);
                match place {
                    Some((key, glob)) => conditions.and(*key, glob),
                    None => conditions,
                }
            }
            Self::File { key, glob } => ConditionSet::of(*key, glob),
            Self::Tool(tool) => ConditionSet::of(ConditionKey::Tool, tool),
        }
    }
}

impl ActShape {
    pub fn of(act: &Act, facts: &Facts, focus: ShapeFocus) -> Self {
        let file_comes_first = focus == ShapeFocus::File && act.target.is_some();
        // A bare redirection is a command without words: only its file says anything.
        if let Some((_, command)) = act.command
            && !command.words.is_empty()
            && !file_comes_first
        {
            let via = act.wrappers().last().map(command_name);
            return Self::of_command(command, via);
        }
        if let Some(target) = act.target {
            return Self::of_file(target, facts);
        }

        match act.call {
            Some(call) => Self {
                text: call.call.tool.to_string(),
                selector: Some(ShapeSelector::Tool(call.call.tool.to_string())),
            },
            None => Self {
                text: facts.event.kind.name().into(),
                selector: None,
            },
        }
    }

    /// Narrows the shape of a command to where its first file lies, as in `rm -rf … in /tmp/`.
    pub fn with_place(mut self, act: &Act, facts: &Facts) -> Self {
        let Some(ShapeSelector::Command {
            place, args: None, ..
        }) = &mut self.selector
        else {
            return self;
        };
        let Some(target) = act.command.and_then(|(_, command)| operand_target(command)) else {
            return self;
        };
        let Some(name) = anchored_name(target, facts) else {
            if path::below(&target.path, UNKNOWN_FOLDER).is_some() {
                self.text += " in an unknown folder";
                self.selector = None;
            }
            return self;
        };

        let top = top_folder(&name);
        let shown = top.strip_prefix('/').unwrap_or(top);
        self.text += if top.ends_with('/') { " in " } else { " on " };
        self.text += shown;
        *place = Some((file_key(target.access), glob::escape(top)));
        self
    }

    fn of_command(command: &Command, via: Option<String>) -> Self {
        let outline = CommandOutline::of(command);
        let text = match &via {
            Some(via) => format!("{via} {}", outline.shown),
            None => outline.shown,
        };
        let selector = ShapeSelector::Command {
            runs: outline.runs,
            args: outline.first_telling_operand,
            via,
            place: None,
        };
        Self {
            text,
            selector: Some(selector),
        }
    }

    fn of_file(target: &Target, facts: &Facts) -> Self {
        let home = &facts.event.context.home;
        let file = facts.session.project.name(&target.path, home);
        let text = sibling_glob(&file);

        // Without a slash in front, a bare name would match in every folder, and an absolute path
        // would be read from the project root.
        let needs_anchor = path::name(&file) == file || file.starts_with('/');
        let glob = if needs_anchor {
            format!("/{text}")
        } else {
            text.clone()
        };
        let key = file_key(target.access);
        Self {
            text,
            selector: Some(ShapeSelector::File { key, glob }),
        }
    }
}

/// The first file that the command has as an operand, and not by a redirection or a flag.
fn operand_target(command: &Command) -> Option<&Target> {
    command.targets.iter().find(|target| {
        let name = path::name(&target.path);
        Args::of(&command.words)
            .operands()
            .any(|word| path::name(word.text.trim_end_matches('/')) == name)
    })
}

/// A file as a glob names it: `/src/a.rs` in the project, `~/a`, or `//tmp/a`. `None` for one in an
/// unknown folder, and for a root, which would stand for everything below it.
pub fn anchored_name(target: &Target, facts: &Facts) -> Option<String> {
    if path::below(&target.path, UNKNOWN_FOLDER).is_some() {
        return None;
    }
    let home = &facts.event.context.home;
    let mut name = facts.session.project.name(&target.path, home);
    if name.starts_with("/private/") {
        name = path::macos_alias(&name).unwrap_or(name);
    }

    match name.as_str() {
        "." | "/" | "~/" => None,
        _ if name.starts_with("~/") => Some(name),
        _ => Some(format!("/{name}")),
    }
}

/// The outermost folder of an anchored name, with its slash, or the name itself if it has none.
pub fn top_folder(name: &str) -> &str {
    let anchor = name.len() - name.trim_start_matches(['~', '/']).len();
    match name[anchor..].find('/') {
        Some(slash) => &name[..=anchor + slash],
        None => name,
    }
}

/// A glob for the files that share this one's folder and extension. A file at the project root,
/// or without an extension, stands for itself.
fn sibling_glob(file: &str) -> String {
    let name = path::name(file);
    let folder = glob::escape(&file[..file.len() - name.len()]);
    match name.rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() && !folder.is_empty() => {
            format!("{folder}*.{extension}")
        }
        _ => format!("{folder}{}", glob::escape(name)),
    }
}

/// A command with its flags, but without most of their values and most operands.
struct CommandOutline {
    /// With `…` for what was left out.
    shown: String,
    /// In the syntax of `runs`.
    runs: String,
    first_telling_operand: Option<String>,
}

impl CommandOutline {
    fn of(command: &Command) -> Self {
        let name = command_name(command);
        let mut subcommands_left = subcommand_count(&name);
        let mut outline = Self {
            shown: name.clone(),
            runs: name,
            first_telling_operand: None,
        };

        for arg in Args::of(&command.words) {
            match arg {
                Arg::Operand(_) if subcommands_left > 0 => subcommands_left -= 1,
                // An option before the subcommand, as in `git -C api push`, is no part of the job.
                Arg::Flag { .. } if subcommands_left > 0 => {}
                Arg::Flag { name, value } => outline.add_flag(name, value),
                Arg::Operand(word) => outline.add_operand(&word.text),
            }
        }
        if outline.runs.starts_with("git push") {
            outline.add_pushed_branch(command);
        }
        outline
    }

    /// A push has no file, and its target is the branch.
    fn add_pushed_branch(&mut self, command: &Command) {
        // The subcommand and the remote come first.
        if let Some(branch) = Args::of(&command.words).operands().nth(2)
            && !branch.is_unknown
        {
            self.shown += &format!(" to {}", branch.text);
            self.first_telling_operand = Some(glob::escape(&branch.text));
        }
    }

    fn add_flag(&mut self, name: &str, value: Option<&str>) {
        self.shown += &format!(" {name}");
        self.runs += &format!(" {}", glob::escape(name));

        if value == Some(NOWHERE) {
            self.shown += &format!(" {NOWHERE}");
            self.runs += &format!(" {NOWHERE}");
        } else if value.is_some() {
            self.shown += " …";
        }
    }

    fn add_operand(&mut self, operand: &str) {
        if TELLING_OPERANDS.contains(&operand) {
            self.add_telling_operand(operand);
        } else if operand.ends_with("/...") {
            self.add_telling_operand(ANY_PACKAGE_TREE);
        } else if !self.shown.ends_with('…') {
            self.shown += " …";
        }
    }

    fn add_telling_operand(&mut self, operand: &str) {
        self.first_telling_operand
            .get_or_insert_with(|| operand.into());
        // One package tree or several make the same shape.
        if !self.shown.ends_with(ANY_PACKAGE_TREE) {
            self.shown += &format!(" {operand}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell;

    fn check(line: &str, shown: &str, runs: &str) {
        let parsed = shell::analyse(line, &shell::Env::default());
        let outline = CommandOutline::of(&parsed.commands[0]);
        assert_eq!(outline.shown, shown, "{line}");
        assert_eq!(outline.runs, runs, "{line}");
    }

    #[test]
    fn an_outline_keeps_flags_and_telling_operands() {
        check("rm -rf build dist", "rm -rf …", "rm -rf");
        check("git -C api push -f", "git push -f", "git push -f");
        check("git push origin main", "git push … to main", "git push");
        check("go build ./...", "go build ./...", "go build");
        check("go build ./a/... ./b/...", "go build */...", "go build");
        check("go build -o bin/x", "go build -o …", "go build -o");

        let discarding = "go build -o /dev/null";
        check(discarding, discarding, discarding);
    }

    #[test]
    fn a_file_stands_for_its_siblings() {
        for (file, expected) in [
            ("src/main.rs", "src/*.rs"),
            ("/tmp/out.log", "/tmp/*.log"),
            ("README.md", "README.md"),
            ("api/.env", "api/.env"),
            ("api/Makefile", "api/Makefile"),
        ] {
            assert_eq!(sibling_glob(file), expected);
        }
    }
}
