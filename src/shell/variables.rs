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

/// The variable that holds [`Env::root`](super::line::Env::root).
const ROOT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
/// Variables that hold a known folder, and so do not make a line dynamic.
const FIXED_VARIABLES: &[&str] = &["HOME", "PWD", ROOT_VARIABLE];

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

        if !self.has_budget() {
            fields.push_unknown(written);
        } else if name == ARGUMENTS || written.contains("[@]") || written.contains("[*]") {
            fields.push_list(&values, quoting);
        } else if let Some(first) = values.first() {
            // Without a subscript, an array stands for its first element.
            fields.push_value(first, quoting);
        }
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
            "PWD" => &self.shell.cwd,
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
    /// `${name:?message}` and `${name:-default}` are followed. Any other form is unknown.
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
            && !self.shell.variables.contains_key(name)
            && !default.contains(['$', '`'])
        {
            // The default is only the likeliest value: the environment may set the variable.
            self.line.is_dynamic = true;
            fields.push_value(&Word::plain(default.trim_matches(['"', '\''])), quoting);
        } else if default.is_some() || keeps_value {
            self.expand_variable(name, written, quoting, fields);
        } else {
            fields.push_unknown(written);
        }
    }

    /// Walks the `$(…)` and backticks in text whose other structure does not matter: a test, a sum,
    /// a default.
    pub fn walk_substitutions_in(&mut self, span: Range<usize>, source: &str) {
        let text = source.get(span.clone()).unwrap_or_default();
        for body in quoting::substitution_bodies(text) {
            self.line.has_substitution = true;
            self.in_subshell(|walker| walker.walk_nested(&text[body], span.clone()));
        }
    }
}

/// Splits `${name:-default}` into the name and what follows it. `None` if it starts with no name.
fn split_parameter(written: &str) -> Option<(&str, &str)> {
    let inside = written.strip_prefix("${")?.strip_suffix('}')?;
    let modifier = inside.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let name = &inside[..inside.len() - modifier.len()];
    if name.is_empty() {
        return None;
    }
    Some((name, modifier))
}
