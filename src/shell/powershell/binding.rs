//! Gives a cmdlet's arguments to its parameters, and says what it then does in a program's words.
//!
//! `Remove-Item a -Rec` does what `rm -r a` does, so the tables of programs know its files.

use super::cmdlets::{Cmdlet, CmdletEffect};
use super::names::as_path;
use super::values::{joined, untold};
use crate::base::path;
use crate::base::words::listed;
use crate::shell::line::Word;

/// The parameters that every cmdlet has, with their short forms.
const COMMON_VALUED: &str = "ErrorAction EA WarningAction WA InformationAction ProgressAction \
    ErrorVariable EV WarningVariable OutVariable OV PipelineVariable";
const COMMON_SWITCHES: &str = "WhatIf Confirm Verbose Debug";
/// The names of the parameter that takes the files which a cmdlet works on.
const MAIN_PATH: &str = "Path LiteralPath FilePath";
const OTHER_PATHS: &str = "Destination DestinationPath ChildPath OutFile InFile WorkingDirectory \
    RedirectStandardOutput RedirectStandardError";

/// An argument with its values: `value`, `-Name` or `-Name:value`.
pub struct GivenArgument {
    pub parameter: Option<String>,
    pub values: Option<Vec<Word>>,
}

/// A cmdlet with the values of its parameters.
pub struct BoundCmdlet {
    pub cmdlet: &'static Cmdlet,
    /// A switch that is on is here with no values.
    parameters: Vec<(&'static str, Vec<Word>)>,
    /// Its arguments, with the full name of each parameter.
    pub arguments: Vec<Word>,
    /// It was given a parameter that the table does not have.
    pub has_unknown_parameter: bool,
}

impl BoundCmdlet {
    pub fn new(cmdlet: &'static Cmdlet, given: &[GivenArgument], home: &str) -> Self {
        let mut bound = Self {
            cmdlet,
            parameters: Vec::new(),
            arguments: Vec::new(),
            has_unknown_parameter: false,
        };
        let mut free = free_positions(cmdlet, given).into_iter();
        let mut last_position = "";

        let mut given = given.iter();
        while let Some(GivenArgument { parameter, values }) = given.next() {
            let values = values.as_deref();
            let Some(written) = parameter else {
                last_position = free.next().unwrap_or(last_position);
                bound.add(last_position, values.unwrap_or_default(), home);
                continue;
            };
            let Some(name) = full_name(cmdlet, written) else {
                bound.has_unknown_parameter = true;
                bound.arguments.push(Word::plain(format!("-{written}")));
                bound.add("", values.unwrap_or_default(), home);
                continue;
            };

            if !listed(cmdlet.switches, name) && !listed(COMMON_SWITCHES, name) {
                let values = values.or_else(|| given.next()?.values.as_deref());
                bound.arguments.push(Word::plain(format!("-{name}")));
                bound.add(name, values.unwrap_or_default(), home);
            } else if !matches!(values, Some([value]) if value.text == "False") {
                bound.arguments.push(Word::plain(format!("-{name}")));
                bound.add(name, &[], home);
            }
        }
        bound
    }

    fn add(&mut self, name: &'static str, values: &[Word], home: &str) {
        let mut values = values.to_vec();
        if !name.is_empty() && (listed(MAIN_PATH, name) || listed(OTHER_PATHS, name)) {
            for value in &mut values {
                *value = as_path(value, home);
            }
        }
        self.arguments.extend(values.iter().cloned());
        self.parameters.push((name, values));
    }

    /// Takes what is piped into it for its files, if it has been given none.
    pub fn take_paths_from(&mut self, input: &[Word], home: &str) {
        let takes_paths = match self.cmdlet.effect {
            CmdletEffect::Like(_) | CmdletEffect::Renames | CmdletEffect::Packs => true,
            // Piped text is searched itself, and only a listing stands for files.
            CmdletEffect::Searches => input.iter().all(|value| value.is_glob),
            _ => false,
        };
        if takes_paths && !input.is_empty() && !self.has(MAIN_PATH) {
            let paths = input.iter().map(|value| as_path(value, home));
            self.parameters.push(("Path", paths.collect()));
        }
    }

    pub fn has(&self, names: &str) -> bool {
        let mut parameters = self.parameters.iter();
        parameters.any(|(name, _)| !name.is_empty() && listed(names, name))
    }

    pub fn values(&self, names: &str) -> Vec<Word> {
        let parameters = self.parameters.iter();
        let wanted = parameters.filter(|(name, _)| !name.is_empty() && listed(names, name));
        wanted.flat_map(|(_, values)| values).cloned().collect()
    }

    /// What it works on, which may also be on a drive such as `Env:`.
    pub fn paths(&self) -> Vec<Word> {
        self.values(MAIN_PATH)
    }

    /// The files that it works on, narrowed down by `-Filter` and `-Include`.
    fn files(&self) -> Vec<Word> {
        let mut files = self.paths();
        files.retain(|file| provider_item(file).is_none());
        let patterns = self.values("Filter Include");
        if patterns.is_empty() {
            return files;
        }
        matches_in(&files, &patterns)
    }

    /// The command of a program that does the same to files and to the current folder.
    pub fn equivalent(&self) -> Option<Vec<Word>> {
        let files = self.files();
        if self.has("WhatIf") || (files.is_empty() && !self.paths().is_empty()) {
            return None;
        }

        let (start, operands) = match self.cmdlet.effect {
            CmdletEffect::Like(program) => (program, self.with_destination(files)),
            CmdletEffect::ListsFolder => ("ls", self.paths()),
            CmdletEffect::Prints => ("echo", self.values("InputObject")),
            CmdletEffect::WritesInput => ("tee", files),
            CmdletEffect::MakesItem => self.made_items(files),
            CmdletEffect::Renames => ("mv", self.old_and_new_name(files)?),
            CmdletEffect::Searches => ("cat", files),
            CmdletEffect::Downloads if self.has("InFile") => ("cat", self.values("InFile")),
            CmdletEffect::Downloads => ("tee", self.values("OutFile")),
            CmdletEffect::Packs => ("zip -r", [self.values("DestinationPath"), files].concat()),
            CmdletEffect::Unpacks => ("unzip -d", [vec![self.unpacked_to()], files].concat()),
            _ => return None,
        };

        let mut words: Vec<Word> = start.split(' ').map(Word::plain).collect();
        if listed("rm cp mv", start) {
            for (switch, flag) in [("Recurse", "-r"), ("Force", "-f")] {
                if self.has(switch) {
                    words.push(Word::plain(flag));
                }
            }
        }
        words.extend(operands);
        Some(words)
    }

    fn with_destination(&self, mut files: Vec<Word>) -> Vec<Word> {
        if self.has("Destination") {
            files.extend(self.values("Destination"));
        } else if listed(self.cmdlet.positional, "Destination") {
            files.push(Word::plain("."));
        }
        files
    }

    fn unpacked_to(&self) -> Word {
        let folder = self.values("DestinationPath").pop();
        folder.unwrap_or_else(|| Word::plain("."))
    }

    fn made_items(&self, mut files: Vec<Word>) -> (&'static str, Vec<Word>) {
        if let Some(name) = self.values("Name").first() {
            let folder = files.pop().unwrap_or_else(|| Word::plain("."));
            files.push(in_folder(&folder, &as_path(name, "")));
        }
        let kinds = self.values("ItemType Type");
        let is_folder = kinds.iter().any(|kind| kind.text.starts_with(['d', 'D']));
        (if is_folder { "mkdir" } else { "tee" }, files)
    }

    /// The new name stays in the folder of the old one.
    fn old_and_new_name(&self, mut files: Vec<Word>) -> Option<Vec<Word>> {
        let old = files.pop()?;
        let name = self.values("NewName").pop()?;
        let folder = in_folder(&old, &Word::plain(".."));
        let new = in_folder(&folder, &Word::plain(path::name(&name.text)));
        Some(vec![old, new])
    }

    /// The objects that it puts out, if its arguments and its input tell them.
    pub fn output(&self, input: &[Word]) -> Option<Vec<Word>> {
        match self.cmdlet.effect {
            CmdletEffect::Prints if self.has("InputObject") => Some(self.values("InputObject")),
            CmdletEffect::Filters if self.has("ExpandProperty") => None,
            CmdletEffect::Filters | CmdletEffect::Prints => Some(input.to_vec()),
            CmdletEffect::FindsPath => Some(self.files()),
            CmdletEffect::ListsFolder => Some(self.listed_files()),
            CmdletEffect::JoinsPath => {
                let parts = self.values("Path ChildPath").into_iter();
                let whole = parts.reduce(|folder, name| in_folder(&folder, &name))?;
                Some(vec![whole])
            }
            // The name does as well as the full path, since programs are known by their base name.
            CmdletEffect::FindsProgram => {
                let name = self.values("Name").pop()?;
                Some(vec![in_folder(&untold("$PATH"), &name)])
            }
            _ => None,
        }
    }

    /// Wildcards for the files in a listing. They are taken to lie in the folder itself.
    fn listed_files(&self) -> Vec<Word> {
        let mut folders = self.paths();
        if folders.is_empty() {
            folders.push(Word::plain("."));
        }
        let patterns = self.values("Filter Include");
        if !patterns.is_empty() {
            return matches_in(&folders, &patterns);
        }

        for folder in &mut folders {
            let name = path::name(&folder.text).trim_start_matches('.');
            if !folder.is_glob && !name.contains('.') && !folder.text.ends_with(".env") {
                *folder = in_folder(folder, &Word::plain("*"));
            }
            folder.is_glob = true;
        }
        folders
    }
}

/// The positional parameters that no argument names.
fn free_positions(cmdlet: &Cmdlet, given: &[GivenArgument]) -> Vec<&'static str> {
    let named: Vec<&str> = given
        .iter()
        .filter_map(|argument| full_name(cmdlet, argument.parameter.as_ref()?))
        .map(|name| match name {
            "LiteralPath" => "Path",
            "FilePath" if listed(cmdlet.positional, "Path") => "Path",
            other => other,
        })
        .collect();
    let positions = cmdlet.positional.split_whitespace();
    positions.filter(|name| !named.contains(name)).collect()
}

/// The parameter that a name stands for. Any case will do, and so will the start of the name.
fn full_name(cmdlet: &Cmdlet, written: &str) -> Option<&'static str> {
    let lists = [
        cmdlet.positional,
        cmdlet.switches,
        cmdlet.valued,
        COMMON_SWITCHES,
        COMMON_VALUED,
    ];
    let mut names = lists.into_iter().flat_map(str::split_whitespace);
    let exact = names
        .clone()
        .find(|name| name.eq_ignore_ascii_case(written));
    exact.or_else(|| {
        names.find(|name| {
            let start = name.get(..written.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(written))
        })
    })
}

/// The drive and the name of an item that is no file, such as `Env:CI` or `HKCU:\Software`.
pub fn provider_item(word: &Word) -> Option<(&str, &str)> {
    let (drive, name) = word.text.split_once(':')?;
    let is_provider = drive.len() > 1 && drive.chars().all(|c| c.is_ascii_alphabetic());
    is_provider.then(|| (drive, name.trim_start_matches('/')))
}

fn in_folder(folder: &Word, name: &Word) -> Word {
    joined(&[folder.clone(), Word::plain("/"), name.clone()].map(|piece| vec![piece]))
}

/// A wildcard for each pattern in each folder. The `*` of `src/*` gives way to the pattern.
fn matches_in(folders: &[Word], patterns: &[Word]) -> Vec<Word> {
    let mut found = Vec::new();
    for folder in folders {
        let mut folder = folder.clone();
        if path::name(&folder.text) == "*" {
            folder.text.pop();
            folder.text.push('.');
        }
        found.extend(patterns.iter().map(|pattern| Word {
            is_glob: true,
            ..in_folder(&folder, pattern)
        }));
    }
    found
}
