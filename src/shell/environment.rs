//! The variables that a line puts into a command's environment.
//!
//! What earlier lines or the user's profile have set is not known, and counts as not set.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::choices::Choice;
use super::line::{Word, program};
use super::options::Args;
use super::walker::Walker;
use crate::base::words::listed;

/// The cost of handing one variable to a command, whose values are shared and not copied.
const SETTING_COST: usize = 16;
/// Wrappers that drop most of the environment, unless they are told or set up to keep it.
const RESET_ENVIRONMENT: &str = "sudo doas";
/// Wrappers that set a variable for each operand such as `A=1` before their command.
const TAKE_ASSIGNMENTS: &str = "env sudo cross-env time";

/// A variable in a command's environment.
#[derive(Debug)]
pub struct EnvSetting {
    pub name: String,
    /// One for each way through the line that tells a value.
    values: Vec<Arc<[Word]>>,
    /// It has one of these values on every way.
    pub is_sure: bool,
}

impl EnvSetting {
    /// The values that it may have. There are none if the line exports it without telling one.
    pub fn values(&self) -> impl Iterator<Item = &Word> {
        self.values.iter().filter_map(|words| words.first())
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        let mut pairs = self.values.iter().zip(&other.values);
        self.name == other.name
            && self.values.len() == other.values.len()
            && pairs.all(|(own, others)| Word::are_alike(own, others))
    }
}

/// Whether a child process gets a variable on every way through the line.
#[derive(Clone, Copy, PartialEq)]
pub enum Exported {
    Surely,
    Perhaps,
}

/// The names of the variables that a child process gets.
#[derive(Clone, Default)]
pub struct Exports(BTreeMap<String, Exported>);

impl Exports {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn add(&mut self, name: &str) {
        self.0.insert(name.into(), Exported::Surely);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Joins those at the end of another way through the line to these.
    pub fn join(&mut self, other: Self) {
        for (name, exported) in &mut self.0 {
            if other.0.get(name) != Some(&Exported::Surely) {
                *exported = Exported::Perhaps;
            }
        }
        for name in other.0.into_keys() {
            self.0.entry(name).or_insert(Exported::Perhaps);
        }
    }
}

/// A variable as it was before an assignment in front of a command hid it.
pub struct ShadowedVariable {
    name: String,
    choices: Vec<Choice>,
    exported: Option<Exported>,
}

impl Walker<'_> {
    /// The environment of a command that starts now.
    pub fn environment(&mut self) -> Box<[EnvSetting]> {
        self.charge_budget(SETTING_COST * self.shell.exported.count());
        let mut settings = Vec::new();
        for (name, exported) in &self.shell.exported.0 {
            let choices = self.shell.variables.all_choices(name);
            settings.push(EnvSetting {
                name: name.clone(),
                is_sure: *exported == Exported::Surely && choices.iter().all(Option::is_some),
                values: choices.into_iter().flatten().collect(),
            });
        }
        settings.into()
    }

    /// Exports the variable for one command, and returns what `unshadow` needs to undo that.
    pub fn shadow(&mut self, name: &str) -> ShadowedVariable {
        ShadowedVariable {
            name: name.into(),
            choices: self.shell.variables.all_choices(name),
            exported: self.shell.exported.0.insert(name.into(), Exported::Surely),
        }
    }

    pub fn unshadow(&mut self, shadowed: ShadowedVariable) {
        let name = shadowed.name;
        self.shell.variables.set_choices(&name, shadowed.choices);
        match shadowed.exported {
            Some(exported) => self.shell.exported.0.insert(name, exported),
            None => self.shell.exported.0.remove(&name),
        };
    }

    /// Follows what `export`, `declare -x` and their kin do to the environment.
    pub fn declare_exports(&mut self, words: &[Word]) {
        let is_export = program(words) == "export";
        let args = Args::with(&words[1..], "");
        // `-f` is about functions, and `-p` only prints.
        if args.has_flag("-f -p") {
            return;
        }

        let takes_back =
            (is_export && args.has_flag("-n")) || words.iter().any(|word| word.text == "+x");
        let exports = is_export || args.has_flag("-x");
        for operand in args.operands().filter(|word| !word.is_unknown) {
            let name = operand.text.split(['+', '=']).next().unwrap_or_default();
            if takes_back {
                self.shell.exported.remove(name);
            } else if exports {
                self.shell.exported.add(name);
            }
        }
    }

    /// Sets the variable, if the word is like `A=1`, and returns its name.
    pub fn assign_from_word<'w>(&mut self, word: &'w Word) -> Option<&'w str> {
        let (name, value) = word.text.split_once('=')?;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return None;
        }
        let value = word.end(value.len());
        self.shell.variables.insert(name.into(), [value].into());
        Some(name)
    }

    /// Changes the environment as the command at index `wrapper` does for the command that it
    /// starts, which has this many words.
    pub fn pass_environment_on(&mut self, wrapper: usize, inner_length: usize) {
        let command = &self.line.commands[wrapper];
        if !listed(TAKE_ASSIGNMENTS, command.program())
            && !listed(RESET_ENVIRONMENT, command.program())
        {
            return;
        }
        let own_length = command.words.len().saturating_sub(inner_length).max(1);
        let own = command.words[..own_length].to_vec();

        if program(&own) == "env" {
            self.clear_as_env_does(&own[1..]);
        } else if listed(RESET_ENVIRONMENT, program(&own))
            && !Args::with(&own[1..], "-u -g").has_flag("-E --preserve-env")
        {
            self.shell.exported.join(Exports::default());
        }
        for word in &own[1..] {
            self.export_from_word(word);
        }
    }

    /// Sets what `docker run -e A=1` and its kin hand into the container.
    pub fn enter_container_environment(&mut self, wrapper: usize, inner_length: usize) {
        let words = &self.line.commands[wrapper].words;
        let own = words[..words.len().saturating_sub(inner_length)].to_vec();
        for value in Args::of(&own).value_words(&["-e", "--env"]) {
            self.export_from_word(&value);
        }
    }

    fn export_from_word(&mut self, word: &Word) {
        if let Some(name) = self.assign_from_word(word) {
            self.shell.exported.add(name);
        }
    }

    fn clear_as_env_does(&mut self, args: &[Word]) {
        let args = Args::with(args, "-u -C --unset --chdir");
        if args.has_flag("-i --ignore-environment")
            || args.clone().operands().any(|word| word.text == "-")
        {
            self.shell.exported = Exports::default();
        }
        for name in args.values("-u --unset") {
            self.shell.exported.remove(name);
        }
    }
}
