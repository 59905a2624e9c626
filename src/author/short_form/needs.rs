//! Which parts of an event a rule reads, and so which ones its test must keep.

use super::excerpt::excerpt;
use crate::rule::{Check, Pattern, Rule, Table};

/// What a test must say of its events, beyond the tool, the command and the file.
#[derive(Default)]
pub struct TestNeeds<'a> {
    /// The rule is a script, which may read any part of an event.
    pub has_script: bool,
    pub content: TextNeed<'a>,
    pub removed: TextNeed<'a>,
    /// Which of the files that a call writes were there before it.
    pub existing: bool,
    pub output: TextNeed<'a>,
    pub prompt: TextNeed<'a>,
    pub reply: TextNeed<'a>,
    pub branch: bool,
    pub worktree: bool,
    pub mode: bool,
    pub agent: bool,
    /// The folder of every call.
    pub cwd: bool,
    /// The folder of a command, from which its relative paths are found.
    pub command_cwd: bool,
    /// Whether a call that seems to have succeeded is in fact still running.
    pub background: bool,
    /// The top-level fields of a call's input that conditions name.
    input_fields: Vec<&'a str>,
    /// For a rule that rewrites the input, its definition as JSON.
    rewrite_definition: Option<String>,
}

/// Whether a rule reads one of an event's texts, and with which regexes.
#[derive(Default)]
pub struct TextNeed<'a> {
    pub is_read: bool,
    patterns: Vec<&'a Pattern>,
}

impl<'a> TestNeeds<'a> {
    pub fn of(rule: &'a Rule) -> Self {
        let mut needs = Self::default();
        needs.add_tables(&rule.when);
        needs.add_tables(&rule.unless);

        if rule.script().is_some() {
            needs.has_script = true;
            needs.content.is_read = true;
            needs.output.is_read = true;
            needs.prompt.is_read = true;
            needs.reply.is_read = true;
        }
        let definition = &rule.definition;
        if definition["set"].is_object() || !definition["replace"].is_null() {
            needs.rewrite_definition = Some(definition.to_string());
        }
        needs
    }

    /// Whether a condition or a rewrite names this top-level field of a call's input.
    pub fn names_input_field(&self, name: &str) -> bool {
        // `set` has the field as a key and `replace` as a value: in JSON, both are in quotes.
        let definition = self.rewrite_definition.as_ref();
        self.input_fields.contains(&name)
            || definition.is_some_and(|definition| definition.contains(&format!("\"{name}\"")))
    }

    fn add_tables(&mut self, tables: impl IntoIterator<Item = &'a Table>) {
        for condition in tables.into_iter().flat_map(|table| &table.conditions) {
            self.add(&condition.check);
        }
    }

    /// If this leaves out something that a condition reads, a mark's test can get another verdict
    /// than the marked event did.
    fn add(&mut self, check: &'a Check) {
        match check {
            // Every test has the tool and the whole command line.
            Check::Runs(_)
            | Check::PipedFrom(_)
            | Check::Via(_)
            | Check::Args(_)
            | Check::Text(_)
            | Check::Flag(_)
            | Check::Env(_)
            | Check::Command(_)
            | Check::Tool(_) => {}
            Check::File(..) | Check::Names(_) => self.command_cwd = true,
            Check::Creates(_) => {
                self.command_cwd = true;
                self.existing = true;
            }
            Check::Removed(patterns) => self.removed.add(patterns),
            Check::Cwd(_) => self.cwd = true,
            Check::Branch(_) => self.branch = true,
            Check::Worktree(_) => self.worktree = true,
            Check::Agent(_) => self.agent = true,
            Check::Mode(_) => self.mode = true,
            Check::Failed(_) => self.background = true,
            Check::Content(patterns) => self.content.add(patterns),
            Check::Output(patterns) => self.output.add(patterns),
            Check::Reply(patterns) => self.reply.add(patterns),
            Check::Prompt(watch) => self.prompt.add(&watch.patterns),
            Check::Input(fields) => self.add_input_fields(fields.iter().map(|field| &field.name)),
            Check::Has(paths) => self.add_input_fields(paths),
            Check::All(tables) | Check::Not(tables) => self.add_tables(tables),
            Check::Seen(seens) => {
                self.agent |= seens.iter().any(|seen| seen.tells_agents_apart());
                self.add_tables(seens.iter().flat_map(|seen| seen.tables()));
            }
        }
    }

    /// Of a path such as `edits.new_string`, the test keeps the whole of the first field.
    fn add_input_fields(&mut self, paths: impl IntoIterator<Item = &'a String>) {
        let fields = paths.into_iter().filter_map(|path| path.split('.').next());
        self.input_fields.extend(fields);
    }
}

impl<'a> TextNeed<'a> {
    fn add(&mut self, patterns: &'a [Pattern]) {
        self.is_read = true;
        self.patterns.extend(patterns);
    }

    /// As much of the text as the rule needs to come to the same verdict.
    pub fn excerpt(&self, text: &str) -> String {
        excerpt(text, &self.patterns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(conditions: &str, holds: fn(&TestNeeds) -> bool) {
        let text = format!("on = 'PreToolUse'\naction = 'block'\nmessage = 'No.'\n{conditions}");
        let rule = Rule::parse("rule", &text).expect("a valid rule");
        assert!(holds(&TestNeeds::of(&rule)), "{conditions}");
    }

    #[test]
    fn a_condition_counts_wherever_it_stands() {
        check("when.runs = 'make'", |needs| !needs.branch && !needs.cwd);
        check("when.writes = '*'", |needs| needs.command_cwd && !needs.cwd);
        check("unless.branch = 'main'", |needs| needs.branch);
        check("when.not.mode = 'plan'", |needs| needs.mode);
        check("when.seen.output = 'FAIL'", |needs| needs.output.is_read);
        check("when.has = 'a.b'", |needs| needs.names_input_field("a"));
        check("when.has = 'a.b'", |needs| !needs.names_input_field("b"));
    }
}
