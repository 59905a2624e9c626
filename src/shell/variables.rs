//! The values of `$name` and `${…}`, as far as the line itself tells.
//!
//! `written` is always the expansion as the line spells it, which stands in for an unknown value.
//!
//! The `Walker` goes through a line and keeps the variables that it sets. Values are added to
//! *fields*, the arguments that one written word becomes. A line is *dynamic* if its meaning may
//! depend on more than its text.

use std::ops::Range;
use std::sync::Arc;

use super::fields::FieldBuilder;
use super::line::Word;
use super::quoting::{self, Quoting};
use super::walker::{ARGUMENTS, Walker};
use super::zsh::{self, Dialect};
use crate::base::{glob, path};

/// The variable that holds [`Env::root`](super::line::Env::root).
const ROOT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
/// Variables that hold a known folder, and so do not make a line dynamic.
const FIXED_VARIABLES: &[&str] = &["HOME", "PWD", ROOT_VARIABLE];
/// The longest value and pattern that are tried against each other at every offset.
const MAX_TRIMMED_BYTES: usize = 512;

impl Walker<'_> {
    /// Adds the variable's value to the fields.
    pub fn expand_variable(
        &mut self,
        name: &str,
        written: &str,
        quoting: Quoting,
        fields: &mut FieldBuilder,
    ) {
        let name = if name == "*" { ARGUMENTS } else { name };
        self.line.is_dynamic |= !FIXED_VARIABLES.contains(&name);

        let Some(values) = self.value_of(name) else {
            fields.push_unknown(written);
            return;
        };
        self.charge_for_words(&values);

        let is_whole_list = name == ARGUMENTS || written.contains("[@]") || written.contains("[*]");
        if !self.has_budget() {
            fields.push_unknown(written);
        } else if is_whole_list || self.is_zsh() {
            fields.push_list(&values, quoting);
        } else if let Some(first) = values.first() {
            // To bash, an array without a subscript stands for its first element.
            fields.push_value(first, quoting);
        }
    }

    /// Whether the code is read as zsh reads it.
    pub fn is_zsh(&self) -> bool {
        self.inherited.dialect == Some(Dialect::Zsh)
    }

    /// Adds the value of zsh's `$name[2]` or `$name:h` to the fields.
    pub fn expand_with_suffix(
        &mut self,
        name: &str,
        suffix: &str,
        written: &str,
        quoting: Quoting,
        fields: &mut FieldBuilder,
    ) {
        self.line.is_dynamic |= !FIXED_VARIABLES.contains(&name);
        let values = self.value_of(name);
        self.charge_for_words(values.as_deref().unwrap_or_default());
        match values.and_then(|values| zsh::with_suffix(&values, suffix)) {
            Some(values) if self.has_budget() => fields.push_list(&values, quoting),
            _ => fields.push_unknown(written),
        }
    }

    /// The home folder, which the line may have changed by setting `HOME`.
    pub fn home(&self) -> Word {
        let set = self
            .shell
            .variables
            .get("HOME")
            .and_then(|values| values.first());
        set.cloned().unwrap_or_else(|| Word::plain(self.env.home))
    }

    /// Adds the folder that a `~` at the start of a word's text stands for, and returns the rest.
    pub fn expand_tilde<'t>(&self, mut text: &'t str, fields: &mut FieldBuilder) -> &'t str {
        // bash also expands it in an argument that looks like an assignment, as in `dd of=~/a`.
        if let Some(equals) = memchr::memchr(b'=', text.as_bytes())
            && text[equals..].starts_with("=~/")
            && equals > 0
            && text[..equals].chars().all(is_name_character)
        {
            fields.push(&text[..=equals]);
            text = &text[equals + 1..];
        }
        if !text.starts_with('~') {
            return text;
        }

        let (prefix, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        let folder = match prefix {
            "~" => Some(self.home()),
            "~+" => Some(self.shell.folder()),
            "~-" => self.shell.previous_folder.clone(),
            // Another user's home.
            _ if prefix[1..]
                .chars()
                .all(|c| is_name_character(c) || ".-".contains(c)) =>
            {
                None
            }
            _ => return text,
        };
        match folder {
            Some(folder) => fields.push_value(&folder, Quoting::Quoted),
            None => fields.push_unknown(prefix),
        }
        rest
    }

    /// The variable's elements; `None` if the line does not tell them.
    fn value_of(&self, name: &str) -> Option<Arc<[Word]>> {
        if let Some(values) = self.shell.variables.get(name) {
            return Some(values.clone());
        }
        if let Ok(position @ 1..) = name.parse::<usize>() {
            let arguments = self.shell.variables.get(ARGUMENTS)?;
            return Some(arguments.get(position - 1).into_iter().cloned().collect());
        }

        let folder = match name {
            "HOME" => self.env.home,
            "PWD" => return Some([self.shell.folder()].into()),
            "OLDPWD" => return Some([self.shell.previous_folder.clone()?].into()),
            ROOT_VARIABLE => self.env.root,
            "TMPDIR" => "/tmp",
            _ => return None,
        };
        // An `Env` leaves empty what its maker does not know.
        if folder.is_empty() {
            return None;
        }
        Some([Word::plain(folder)].into())
    }

    /// Adds the value of the expansion at `span` to the fields. `${name}`, `${name[@]}`,
    /// `${name:?message}`, `${name:-default}`, `${name%end}` and `${name#start}` are followed. Any
    /// other form is unknown.
    pub fn expand_parameter(
        &mut self,
        span: Range<usize>,
        source: &str,
        quoting: Quoting,
        fields: &mut FieldBuilder,
    ) {
        let written = source.get(span.clone()).unwrap_or_default();
        self.walk_substitutions_in(span, source);
        if written == "${@}" {
            self.expand_variable(ARGUMENTS, written, quoting, fields);
            return;
        }
        let Some((name, modifier)) = split_parameter(written) else {
            fields.push_unknown(written);
            return;
        };

        let default = modifier.trim_start_matches(':').strip_prefix(['-', '=']);
        let keeps_value = matches!(modifier, "" | "[@]" | "[*]") || modifier.starts_with(":?");
        if let Some(default) = default
            && self.takes_default(name, modifier)
        {
            self.expand_default(name, default, written, quoting, fields);
        } else if default.is_some() || keeps_value {
            self.expand_variable(name, written, quoting, fields);
        } else if self.is_zsh() && zsh::suffix_length(modifier) == modifier.len() {
            self.expand_with_suffix(name, modifier, written, quoting, fields);
        } else if let Some(value) = self.trimmed_value(name, modifier) {
            self.line.is_dynamic = true;
            fields.push_value(&value, quoting);
        } else {
            fields.push_unknown(written);
        }
    }

    /// The value of `${name%.js}` or `${name#src/}`, if the line tells both value and pattern.
    fn trimmed_value(&mut self, name: &str, modifier: &str) -> Option<Word> {
        let values = self.value_of(name)?;
        let value = values.first()?;
        let is_untold = value.is_unknown || value.text.contains(['$', '`']);
        if is_untold || value.text.len() + modifier.len() > MAX_TRIMMED_BYTES {
            return None;
        }

        self.charge_budget(value.text.len() * value.text.len());
        Some(Word {
            text: trim(&value.text, modifier)?.into(),
            ..value.clone()
        })
    }

    /// Whether the variable has no value that the line tells. After a colon, an empty one is none.
    fn takes_default(&self, name: &str, modifier: &str) -> bool {
        self.value_of(name)
            .is_none_or(|values| match values.first() {
                Some(value) => value.text.is_empty() && modifier.starts_with(':'),
                None => true,
            })
    }

    fn expand_default(
        &mut self,
        name: &str,
        default: &str,
        written: &str,
        quoting: Quoting,
        fields: &mut FieldBuilder,
    ) {
        self.line.is_dynamic = true;
        if default.contains(['$', '`']) {
            fields.push_unknown(written);
            return;
        }

        let text = path::expand_home(default.trim_matches(['"', '\'']), self.env.home);
        let value = Word {
            // The environment may set a variable that the line says nothing about.
            is_guess: self.value_of(name).is_none(),
            ..Word::plain(text)
        };
        fields.push_value(&value, quoting);
    }

    /// Walks the `$(…)` and backticks in text whose other structure does not matter: a test, a sum,
    /// a default.
    pub fn walk_substitutions_in(&mut self, span: Range<usize>, source: &str) {
        let text = source.get(span.clone()).unwrap_or_default();
        for body in quoting::substitution_bodies(text) {
            self.line.has_substitution = true;
            let start = self.line.commands.len();
            self.in_subshell(|walker| walker.walk_nested(&text[body], span.clone()));
            self.take_output_from(start);
        }
    }
}

/// The text without the end that `%` or `%%` and a pattern take, or the start that `#` or `##` do.
/// `None` for any other modifier.
fn trim<'t>(text: &'t str, modifier: &str) -> Option<&'t str> {
    let operator = ["%%", "%", "##", "#"]
        .into_iter()
        .find(|one| modifier.starts_with(one))?;
    let pattern = &modifier[operator.len()..];
    if pattern.contains(['$', '`', '"', '\'', '(']) {
        return None;
    }

    let mut halves = (0..=text.len()).filter_map(|at| text.split_at_checked(at));
    let kept = match operator {
        "%%" => halves
            .find(|(_, end)| glob::matches(pattern, end))
            .map(|half| half.0),
        "%" => halves
            .rfind(|(_, end)| glob::matches(pattern, end))
            .map(|half| half.0),
        "##" => halves
            .rfind(|(start, _)| glob::matches(pattern, start))
            .map(|half| half.1),
        _ => halves
            .find(|(start, _)| glob::matches(pattern, start))
            .map(|half| half.1),
    };
    Some(kept.unwrap_or(text))
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Splits `${name:-default}` into the name and what follows it. `None` if it starts with no name.
fn split_parameter(written: &str) -> Option<(&str, &str)> {
    let inside = written.strip_prefix("${")?.strip_suffix('}')?;
    let modifier = inside.trim_start_matches(is_name_character);
    let name = &inside[..inside.len() - modifier.len()];
    if name.is_empty() {
        return None;
    }
    Some((name, modifier))
}
