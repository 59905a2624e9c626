//! One thing that an event does, which is what a rule's conditions are tested on.

use std::borrow::Cow;

use foldhash::HashSet;
use serde_json::Value;

use super::CallFacts;
use super::before::edits;
use crate::protocol::Event;
use crate::shell::{Access, Command, Target};

/// One thing that an event does. The default is the one act of an event without a call.
#[derive(Clone, Copy, Default)]
pub struct Act<'a> {
    pub call: Option<&'a CallFacts>,
    /// The simple command, with its index in the line.
    pub command: Option<(usize, &'a Command)>,
    /// The one file that it reads, writes or deletes.
    pub target: Option<&'a Target>,
    /// For a rule with `names`, the one of its named files that is being judged.
    pub named: Option<&'a Target>,
    /// Shell code that could not be parsed.
    pub unparsed: Option<&'a str>,
}

impl<'a> Act<'a> {
    /// The folder in which it happens.
    pub fn cwd(&self, event: &'a Event) -> &'a str {
        match (self.command, self.call) {
            (Some((_, command)), _) => &command.cwd,
            (_, Some(call)) => &call.call.context.cwd,
            _ => &event.context.cwd,
        }
    }

    /// All the commands of the act's line. An act that is a whole call has none, so that asking
    /// does not cause the line to be parsed.
    pub fn commands(&self) -> &'a [Command] {
        match (self.command, self.call) {
            (Some(_), Some(call)) => call.line().map_or(&[], |line| &line.commands),
            _ => &[],
        }
    }

    pub fn earlier_commands(&self) -> &'a [Command] {
        let index = self.command.map_or(0, |(index, _)| index);
        &self.commands()[..index]
    }

    /// The wrappers around the act's command, from the inside out.
    pub fn wrappers(&self) -> impl Iterator<Item = &'a Command> + Clone + use<'a> {
        let commands = self.commands();
        let own = self.command.map(|(_, command)| command);
        std::iter::successors(own, |command| Some(&commands[command.via?])).skip(1)
    }

    /// The files that its command names, or else the file of its tool.
    pub fn named_files(&self) -> &'a [Target] {
        match (self.command, self.call) {
            (Some((index, _)), Some(call)) => call.files_named_by(index),
            _ => self.target.map_or(&[], std::slice::from_ref),
        }
    }

    /// The lines being added to the act's file, where the call spells them out.
    pub fn added_lines(&self) -> Option<Cow<'a, str>> {
        let target = self.target?;
        if target.access != Access::Write {
            return None;
        }
        if self.command.is_some() {
            return target.content.as_deref().map(Cow::Borrowed);
        }

        let input = self.call?.input();
        if let Some(whole) = input["content"].as_str().or(input["new_source"].as_str()) {
            return Some(whole.into());
        }
        let added: Vec<&str> = edits(input).iter().flat_map(new_lines).collect();
        Some(added.join("\n").into())
    }
}

/// An edit repeats the lines around its change, and those are not added.
fn new_lines(edit: &Value) -> impl Iterator<Item = &str> {
    let old = edit["old_string"].as_str().unwrap_or_default();
    let new = edit["new_string"].as_str().unwrap_or_default();
    let old_lines: HashSet<&str> = old.lines().collect();
    new.lines().filter(move |line| !old_lines.contains(line))
}
