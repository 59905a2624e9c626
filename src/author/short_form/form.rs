//! The parts of a `[[test]]` table. Fields are written in the order in which they are declared.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Not;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::call::FILE_FIELDS;
use super::scrub::TestScrubber;
use crate::protocol::ToolKind;
use crate::rule::Mark;
use crate::shell::ShellLanguage;

/// What a test wants the rule to do.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    Fire,
    Pass,
    Allow,
}

/// An event with its history: all of a test but what it expects.
#[derive(Clone, Serialize)]
pub struct ShortForm {
    #[serde(flatten)]
    pub(super) own: TestStep,
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) ignore_case: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) after: Vec<TestStep>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) files: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct TestTable<'a> {
    expect: Expectation,
    #[serde(flatten)]
    origin: Option<MarkOrigin<'a>>,
    #[serde(flatten)]
    form: &'a ShortForm,
}

/// The mark that a test came from, and the id of the marked event.
#[derive(Serialize)]
struct MarkOrigin<'a> {
    mark: &'static str,
    id: &'a str,
}

/// One event: the one under test, or one of those before it.
#[derive(Clone, Default, Serialize)]
pub(super) struct TestStep {
    /// `None` for a batch.
    #[serde(flatten)]
    pub body: Option<TestBody>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    pub worktree: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The event's name, where the other fields leave it open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<&'static str>,
    /// The one call that stands for a batch.
    #[serde(flatten)]
    pub batch_call: Option<TestCall>,
}

/// The fields that belong to one kind of event.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(super) enum TestBody {
    Call(TestCall),
    Prompt {
        prompt: String,
    },
    Stop {
        #[serde(skip_serializing_if = "Option::is_none")]
        reply: Option<String>,
        #[serde(skip_serializing_if = "Not::not")]
        stop_hook_active: bool,
        #[serde(skip_serializing_if = "Not::not")]
        waiting: bool,
    },
    Source {
        source: String,
    },
    /// An earlier event without a call, such as the start after a compaction.
    EarlierSource {
        event: &'static str,
        source: String,
    },
}

#[derive(Clone, Default, Serialize)]
pub struct TestCall {
    /// Which call of the session this is; `None` for one that is made up.
    #[serde(skip)]
    pub(super) index: Option<usize>,
    /// `None` where `command` implies the tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Map<String, Value>>,
    /// By path, the text of each file that was there before the call.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub existing: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    pub failed: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub invalid: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

impl ShortForm {
    /// A shell command with no history.
    pub fn of_command(command: &str) -> Self {
        let call = TestCall {
            command: Some(command.into()),
            ..TestCall::default()
        };
        Self {
            own: TestStep::of(TestBody::Call(call)),
            ignore_case: false,
            after: Vec::new(),
            files: BTreeMap::new(),
        }
    }

    /// The call under test, if the event has one.
    pub fn call(&self) -> Option<&TestCall> {
        self.own.call()
    }

    pub fn call_mut(&mut self) -> Option<&mut TestCall> {
        self.own.call_mut()
    }

    /// The language of each command line, earliest first.
    pub(super) fn languages(&self) -> Vec<ShellLanguage> {
        let steps = self.after.iter().chain(iter::once(&self.own));
        let calls = steps.filter_map(TestStep::call);
        calls
            .filter(|call| call.command.is_some())
            .map(|call| call.tool.as_deref().map(ToolKind::of))
            .map(|kind| {
                kind.and_then(ToolKind::language)
                    .unwrap_or(ShellLanguage::Bash)
            })
            .collect()
    }

    /// The command line of each step that has one, earliest first.
    pub(super) fn commands_mut(&mut self) -> Vec<&mut String> {
        let steps = self.after.iter_mut().chain(iter::once(&mut self.own));
        steps
            .filter_map(|step| step.call_mut()?.command.as_mut())
            .collect()
    }

    /// Each step's prompt, reply, output and inputs, other than its command line and its file.
    pub(super) fn free_texts_mut(&mut self) -> Vec<&mut String> {
        let steps = self.after.iter_mut().chain(iter::once(&mut self.own));
        steps.flat_map(TestStep::free_texts_mut).collect()
    }

    /// The whole `[[test]]` table.
    pub fn to_test(&self, expect: Expectation) -> Value {
        self.to_table(expect, None)
    }

    /// The whole `[[test]]` table of a mark on the event with this id.
    pub fn to_marked_test(&self, expect: Expectation, mark: Mark, id: &str) -> Value {
        let mark = mark.name();
        self.to_table(expect, Some(MarkOrigin { mark, id }))
    }

    fn to_table(&self, expect: Expectation, origin: Option<MarkOrigin>) -> Value {
        json!(TestTable {
            expect,
            origin,
            form: self,
        })
    }

    pub(super) fn scrub(&mut self, scrubber: &TestScrubber) {
        self.own.scrub(scrubber);
        for step in &mut self.after {
            step.scrub(scrubber);
        }
    }
}

impl TestStep {
    pub fn of(body: TestBody) -> Self {
        Self {
            body: Some(body),
            ..Self::default()
        }
    }

    pub fn call(&self) -> Option<&TestCall> {
        match &self.body {
            Some(TestBody::Call(call)) => Some(call),
            _ => self.batch_call.as_ref(),
        }
    }

    fn call_mut(&mut self) -> Option<&mut TestCall> {
        match &mut self.body {
            Some(TestBody::Call(call)) => Some(call),
            _ => self.batch_call.as_mut(),
        }
    }

    fn free_texts_mut(&mut self) -> Vec<&mut String> {
        match &mut self.body {
            Some(TestBody::Call(call)) => call.free_texts_mut(),
            Some(TestBody::Prompt { prompt }) => vec![prompt],
            Some(TestBody::Stop { reply, .. }) => reply.iter_mut().collect(),
            Some(TestBody::Source { .. } | TestBody::EarlierSource { .. }) | None => {
                let calls = self.batch_call.iter_mut();
                calls.flat_map(TestCall::free_texts_mut).collect()
            }
        }
    }

    fn scrub(&mut self, scrubber: &TestScrubber) {
        // Each `scrub` names all the fields, so that a new one cannot reach a file unscrubbed.
        let Self {
            body,
            branch,
            worktree: _,
            mode,
            agent,
            event: _,
            batch_call,
        } = self;

        if let Some(body) = body {
            body.scrub(scrubber);
        }
        for text in [branch, mode, agent].into_iter().flatten() {
            scrubber.scrub_text(text);
        }
        if let Some(call) = batch_call {
            call.scrub(scrubber);
        }
    }
}

impl TestBody {
    fn scrub(&mut self, scrubber: &TestScrubber) {
        match self {
            Self::Call(call) => call.scrub(scrubber),
            Self::Prompt { prompt } => scrubber.scrub_text(prompt),
            Self::Stop {
                reply,
                stop_hook_active: _,
                waiting: _,
            } => {
                if let Some(reply) = reply {
                    scrubber.scrub_text(reply);
                }
            }
            Self::Source { source } | Self::EarlierSource { event: _, source } => {
                scrubber.scrub_text(source);
            }
        }
    }
}

impl TestCall {
    fn free_texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = Vec::from_iter(&mut self.output);
        texts.extend(self.existing.values_mut());
        for (name, field) in self.input.iter_mut().flatten() {
            if !FILE_FIELDS.contains(&name.as_str()) {
                texts.extend(strings_mut(field));
            }
        }
        texts
    }

    fn scrub(&mut self, scrubber: &TestScrubber) {
        let Self {
            index: _,
            tool,
            command,
            input,
            existing,
            cwd,
            failed: _,
            invalid: _,
            output,
        } = self;

        for text in [tool, command, cwd, output].into_iter().flatten() {
            scrubber.scrub_text(text);
        }
        if let Some(input) = input {
            scrubber.scrub_input(input);
        }
        for (mut file, mut text) in std::mem::take(existing) {
            scrubber.scrub_text(&mut file);
            scrubber.scrub_text(&mut text);
            existing.insert(file, text);
        }
    }
}

/// The strings in a value, however deep.
fn strings_mut(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(strings_mut).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(strings_mut).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_has_only_the_fields_that_are_set() {
        let mut form = ShortForm::of_command("make");
        assert_eq!(
            form.to_test(Expectation::Fire).to_string(),
            r#"{"expect":"fire","command":"make"}"#
        );

        form.own.branch = Some("main".into());
        let prompt = "go".into();
        form.after.push(TestStep::of(TestBody::Prompt { prompt }));
        let test = form.to_marked_test(Expectation::Pass, Mark::Wrong, "1f");
        let expected = concat!(
            r#"{"expect":"pass","mark":"wrong","id":"1f","#,
            r#""command":"make","branch":"main","after":[{"prompt":"go"}]}"#
        );
        assert_eq!(test.to_string(), expected);
    }
}
