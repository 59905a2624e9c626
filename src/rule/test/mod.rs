//! A rule's tests. `short_event` reads an event as a test writes it, and `expand` makes the whole
//! events that it stands for. Running them is left to `replay`.

mod expand;
mod short_event;

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

pub use self::expand::TestEvent;
use self::short_event::ShortEvent;
use super::node::Node;
use super::problem::Problem;
use crate::base::path::PathCase;
use crate::protocol::{EventKind, Verdict};

/// What a person said of a firing or a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Right,
    Wrong,
    Missed,
}

impl Mark {
    pub fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Missed => "missed",
        }
    }

    fn read(node: &Node) -> Result<Self, Problem> {
        let marks = [Self::Right, Self::Wrong, Self::Missed];
        node.choice("mark", &marks.map(|mark| (mark.name(), mark)))
    }
}

/// A mark on one recorded step.
#[derive(Clone, Copy)]
pub struct StepMark {
    pub mark: Mark,
    /// The `key` of the step.
    pub key: u64,
}

/// What `expect` can ask for.
#[derive(Clone, Copy)]
enum Expected {
    AnyFiring,
    Pass,
    Verdict(Verdict),
}

const EXPECTATIONS: [(&str, Expected); 11] = [
    ("fire", Expected::AnyFiring),
    ("pass", Expected::Pass),
    ("block", Expected::Verdict(Verdict::Block)),
    ("ask", Expected::Verdict(Verdict::Ask)),
    ("remind", Expected::Verdict(Verdict::Remind)),
    ("rewrite", Expected::Verdict(Verdict::Rewrite)),
    ("warn", Expected::Verdict(Verdict::Warn)),
    ("change", Expected::Verdict(Verdict::Change)),
    ("allow", Expected::Verdict(Verdict::Allow)),
    ("stop", Expected::Verdict(Verdict::Stop)),
    ("error", Expected::Verdict(Verdict::Error)),
];

impl Expected {
    fn is_firing(self) -> bool {
        !matches!(self, Self::Pass)
    }

    fn verdict(self) -> Option<Verdict> {
        match self {
            Self::Verdict(verdict) => Some(verdict),
            Self::AnyFiring | Self::Pass => None,
        }
    }
}

/// An event with its history, and whether the rule must fire on it.
#[derive(Clone)]
pub struct Test {
    pub span: Range<usize>,
    pub expects_firing: bool,
    /// The one verdict that it must give, where the test names one.
    pub expected_verdict: Option<Verdict>,
    /// The mark that it came from.
    pub mark: Option<StepMark>,
    /// It has a `mark` and an `id`, but the id is that of no event.
    pub has_malformed_id: bool,
    /// The texts that a script finds, by their path from the project root.
    pub files: Vec<(String, String)>,
    /// Whether its paths ignore case.
    pub case: PathCase,
    /// Shared, since the editor copies every test at each key.
    scene: Arc<TestScene>,
}

/// What happens in a test.
#[derive(PartialEq)]
struct TestScene {
    name: Option<String>,
    /// The event under test.
    own: ShortEvent,
    /// What came before it, earliest first.
    after: Vec<ShortEvent>,
}

impl Test {
    /// The project root of a test's events.
    pub const ROOT: &str = "/project";
    /// The home folder of a test's events.
    pub const HOME: &str = "/home/user";

    pub(super) fn read(node: &Node) -> Result<Self, Problem> {
        let own = ShortEvent::read(node)?;
        let Some(expect) = node.get("expect") else {
            return Err(Problem::new(&node.span, "the test has no `expect`")
                .help("add expect = \"fire\" or \"pass\""));
        };
        let expected = expect.node.choice("result", &EXPECTATIONS)?;

        // Without the key of an event, a marked test is a test like any other.
        let mark = node.optional("mark", Mark::read)?;
        let id = node.optional("id", Node::owned_text)?;
        let event_key = id.as_ref().and_then(|id| u64::from_str_radix(id, 16).ok());

        let steps = node.items_under("after");
        for key in ["files", "ignore_case"] {
            if let Some(entry) = steps.iter().find_map(|step| step.get(key)) {
                let message = format!("`{key}` belongs to the test, not to a step of `after`");
                return Err(Problem::new(&entry.node.span, message));
            }
        }
        let case = match node.optional("ignore_case", Node::flag)? {
            Some(true) => PathCase::Ignored,
            Some(false) => PathCase::Matters,
            None => own.told_case(),
        };

        let after = steps.iter().map(ShortEvent::read);
        Ok(Self {
            span: node.span.clone(),
            expects_firing: expected.is_firing(),
            expected_verdict: expected.verdict(),
            mark: mark
                .zip(event_key)
                .map(|(mark, key)| StepMark { mark, key }),
            has_malformed_id: mark.is_some() && id.is_some() && event_key.is_none(),
            files: node.optional("files", read_files)?.unwrap_or_default(),
            case,
            scene: Arc::new(TestScene {
                name: node.optional("name", Node::owned_text)?,
                own,
                after: after.collect::<Result<_, _>>()?,
            }),
        })
    }

    pub fn from_json(test: &Value) -> Result<Self, Problem> {
        Self::read(&Node::from_json(test))
    }

    /// Its `expect`, as it is written.
    pub fn expectation(&self) -> &'static str {
        match self.expected_verdict {
            Some(verdict) => verdict.name(),
            None if self.expects_firing => "fire",
            None => "pass",
        }
    }

    /// Its name, or else what it is about.
    pub fn title(&self) -> String {
        let TestScene { name, own, after } = &*self.scene;
        if let Some(title) = name.clone().or_else(|| own.summary()) {
            return title;
        }
        match after.iter().rev().find_map(ShortEvent::summary) {
            Some(last) => format!("after {last}"),
            None => "no history".into(),
        }
    }

    /// The events for a rule on the given ones. The last is the one under test.
    pub fn events(&self, rule_events: &[EventKind], root: &str, home: &str) -> Vec<TestEvent> {
        let TestScene { own, after, .. } = &*self.scene;
        expand::events(own, own.kind_among(rule_events), after, root, home)
    }

    /// Whether the two tests stand for the same events.
    pub fn has_events_of(&self, other: &Self) -> bool {
        self.case == other.case
            && (Arc::ptr_eq(&self.scene, &other.scene) || self.scene == other.scene)
    }
}

fn read_files(table: &Node) -> Result<Vec<(String, String)>, Problem> {
    let mut files = Vec::new();
    for entry in table.entries()? {
        let name = &entry.key;
        if name.is_empty()
            || name.starts_with(['/', '~'])
            || name.split('/').any(|part| part == "..")
        {
            return Err(
                Problem::new(&entry.node.span, "a test's file must be in the project")
                    .help("name it from the project root, as in \"src/a.py\""),
            );
        }
        let text = entry.node.owned_text().map_err(|problem| {
            problem.help("put a name with a dot in quotes: files = { \"a.py\" = \"…\" }")
        })?;
        files.push((name.clone(), text));
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::EventKind::*;
    use crate::rule::keys;

    fn read(toml: &str) -> Result<Test, Problem> {
        Test::read(&Node::from_toml(&format!("expect = 'fire'\n{toml}"))?)
    }

    /// Checks the kinds of the events that a test stands for in a rule on the given ones.
    #[track_caller]
    fn check(on: &[EventKind], toml: &str, expected: &[EventKind]) {
        let events = read(toml).unwrap().events(on, Test::ROOT, Test::HOME);
        let kinds: Vec<EventKind> = events.iter().map(|made| made.event.kind).collect();
        assert_eq!(kinds, expected);
    }

    #[test]
    fn a_call_has_its_events_up_to_the_one_under_test() {
        let after_call = [PostToolUse, PostToolUseFailure, PostToolBatch];
        let failed = "command = 'x'\nfailed = true";
        let invalid = "command = 'x'\ninvalid = true";
        check(&[Stop, PreToolUse], "command = 'x'", &[PreToolUse]);
        check(&after_call, "command = 'x'", &[PreToolUse, PostToolUse]);
        check(&after_call, failed, &[PreToolUse, PostToolUseFailure]);
        check(&after_call, invalid, &[PostToolBatch]);
    }

    #[test]
    fn history_comes_first() {
        let call_then_stop = [PreToolUse, PostToolUse, PostToolBatch, Stop];
        check(&[Stop], "after.command = 'x'", &call_then_stop);
        check(&[Stop], "after.event = 'PreCompact'", &[PreCompact, Stop]);
    }

    #[test]
    fn the_prompt_of_a_test_opens_the_last_turn() {
        let one_turn = "prompt = 'a'\nafter.reply = 'b'";
        check(&[Stop], one_turn, &[UserPromptSubmit, Stop, Stop]);
        let two_turns = "prompt = 'a'\nafter = { prompt = 'b', reply = 'c' }";
        let expected = [UserPromptSubmit, Stop, UserPromptSubmit, Stop];
        check(&[Stop], two_turns, &expected);
    }

    #[test]
    fn a_test_without_a_name_is_called_by_what_it_is_about() {
        for (toml, title) in [
            ("name = 'a'\ncommand = 'b'", "a"),
            ("prompt = 'a'\ncommand = 'b'", "b"),
            ("tool = 'Task'\ninput.a = 1", r#"Agent {"a":1}"#),
            ("after = [{ command = 'a' }, { reply = 'b' }]", "after b"),
            ("", "no history"),
        ] {
            assert_eq!(read(toml).unwrap().title(), title);
        }
    }

    #[test]
    fn a_wrong_test_is_refused() {
        for (toml, message) in [
            ("comand = 'x'", "unknown key `comand`"),
            ("input.a = 1", "`input` needs a `tool`"),
            (
                "files = { '../a' = '' }",
                "a test's file must be in the project",
            ),
            (
                "after.files.a = ''",
                "`files` belongs to the test, not to a step of `after`",
            ),
            ("mark = 'good'", "unknown mark `good`"),
            ("after.cwd = 1", "expected a string in quotes"),
        ] {
            assert_eq!(read(toml).err().unwrap().message, message);
        }
    }

    #[test]
    fn every_documented_key_is_read() {
        for key in keys::TEST {
            let problem = read(&format!("after.{} = 1", key.name)).err();
            let is_unknown = problem.is_some_and(|found| found.message.contains("unknown key"));
            assert!(!is_unknown, "{}", key.name);
        }
    }
}
