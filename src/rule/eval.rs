//! Whether conditions hold for an act. With tracing on, the same evaluation also explains itself.

use std::ops::Range;

use serde_json::Value;

use super::{Certainty, Check, Condition, ConditionKey, Memory, Paths, Pattern, Runs, Seen, Table};
use crate::base::{glob, json, path, words};
use crate::facts::{Act, CallFacts, Facts};
use crate::protocol::{Body, CallStatus, EventKind};
use crate::shell::{Access, Command, Target};

/// Why it cannot be told whether a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    /// A command cannot be parsed, but names what the rule is about.
    Unparsed,
    History,
}

/// Ordered so that "all" is the minimum and "any" the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Unknown(Unknown),
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        if let Self::Unknown(_) = self {
            self
        } else {
            (self == Self::No).into()
        }
    }
}

/// The key of the rule file that a piece of evidence is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvidenceKey {
    Condition(ConditionKey),
    Once,
    SkipIdle,
    MaxBlocks,
}

impl EvidenceKey {
    pub fn name(self) -> &'static str {
        match self {
            Self::Condition(key) => key.name(),
            Self::Once => "once",
            Self::SkipIdle => "skip_idle",
            Self::MaxBlocks => "max_blocks",
        }
    }
}

/// One condition's result.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub key: EvidenceKey,
    pub span: Range<usize>,
    pub truth: Truth,
    /// It stands under `[unless]`, so holding means that the act is excused.
    pub excuses: bool,
    /// What the condition looked at, and the part that matched.
    pub subject: String,
    pub matched: Option<Range<usize>>,
}

impl Evidence {
    /// Whether the subject says in words what was found, rather than quoting what was searched.
    pub fn is_remark(&self) -> bool {
        matches!(
            self.key,
            EvidenceKey::Condition(
                ConditionKey::Seen
                    | ConditionKey::Failed
                    | ConditionKey::Prompt
                    | ConditionKey::Branch
            )
        )
    }
}

/// When the act under test happens.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// It is the event's own.
    Own,
    /// It comes earlier in a line that has not run yet, and may be known to have succeeded by then.
    Earlier { succeeded: bool },
}

pub(super) struct Eval<'a> {
    pub facts: Facts<'a>,
    /// `None` if history cannot be read.
    pub memory: Option<&'a Memory>,
    pub tracing: bool,
    pub findings: Vec<Evidence>,
    pub reached: u32,
    /// Holding excuses the act, so a mere possibility is not enough.
    pub excuses: bool,
    moment: Moment,
    evidence: (String, Option<Range<usize>>),
}

impl<'a> Eval<'a> {
    pub fn new(facts: Facts<'a>, memory: Option<&'a Memory>, tracing: bool) -> Self {
        let (findings, evidence) = Default::default();
        Self {
            facts,
            memory,
            tracing,
            findings,
            reached: 0,
            excuses: false,
            moment: Moment::Own,
            evidence,
        }
    }

    /// Whether any of the tables holds.
    pub fn any(&mut self, tables: &[Table], act: &Act<'a>) -> Truth {
        let mut truth = Truth::No;
        for table in tables {
            truth = truth.max(self.table(table, act));
        }
        truth
    }

    pub fn table(&mut self, table: &Table, act: &Act<'a>) -> Truth {
        let mut truth = Truth::Yes;
        for condition in &table.conditions {
            truth = truth.min(self.condition(condition, act));
            if truth == Truth::No {
                break;
            }
            self.reached |= if self.excuses { 0 } else { condition.stage };
        }
        truth
    }

    /// A table about history, which leaves no findings of its own.
    pub fn quietly(&mut self, table: &Table, act: &Act<'a>, moment: Moment) -> Truth {
        Self {
            moment,
            ..Self::new(self.facts, self.memory, false)
        }
        .table(table, act)
    }

    /// Whether the table fails for every act of the call, as far as can be told without parsing it.
    pub fn rules_out(&mut self, table: &Table, call: &'a CallFacts) -> bool {
        for condition in &table.conditions {
            if !condition.check.is_same_for_every_act() {
                return call.scan().is_some_and(|scan| match &condition.check {
                    Check::Runs(list) | Check::Via(list) | Check::PipedFrom(list) => {
                        !list.iter().any(|runs| runs.may_match(scan))
                    }
                    Check::File(access, paths) => !paths.may_be_touched(*access, scan, &call.env()),
                    Check::Content(_) => scan.reach() == Access::Read,
                    _ => false,
                });
            }
            if self.check(&condition.check, &call.whole()) == Truth::No {
                return true;
            }
            self.reached |= condition.stage;
        }
        false
    }

    fn condition(&mut self, condition: &Condition, act: &Act<'a>) -> Truth {
        let truth = self.check(&condition.check, act);
        if self.tracing {
            let (subject, matched) = std::mem::take(&mut self.evidence);
            let (key, span) = (
                EvidenceKey::Condition(condition.key),
                condition.span.clone(),
            );
            self.findings.push(Evidence {
                key,
                span,
                truth,
                excuses: self.excuses,
                subject,
                matched,
            });
        }
        truth
    }

    /// A result whose evidence is the whole subject.
    fn about(&mut self, holds: bool, subject: impl FnOnce() -> String) -> Truth {
        if self.tracing {
            let subject = subject();
            let matched = holds.then_some(0..subject.len());
            self.evidence = (subject, matched);
        }
        holds.into()
    }

    /// A result with a remark in place of evidence.
    fn remark(&mut self, truth: Truth, remark: impl FnOnce() -> String) -> Truth {
        if self.tracing {
            self.evidence = (remark(), None);
        }
        truth
    }

    fn search(&mut self, patterns: &[Pattern], text: Option<&str>) -> Truth {
        let found = text.and_then(|text| patterns.iter().find_map(|pattern| pattern.find(text)));
        if self.tracing {
            self.evidence = (text.unwrap_or_default().into(), found.clone());
        }
        found.is_some().into()
    }

    fn globs(&mut self, globs: &[String], text: &str) -> Truth {
        self.about(globs.iter().any(|glob| glob::matches(glob, text)), || {
            text.into()
        })
    }

    fn commands(
        &mut self,
        list: &[Runs],
        act: &Act,
        mut commands: impl Iterator<Item = &'a Command> + Clone,
    ) -> Truth {
        if let Some(text) = act.unparsed {
            return self.unparsed(list.iter().any(|runs| runs.is_named_in(text)));
        }
        let first = commands.clone().next();
        let found = commands.find(|command| list.iter().any(|runs| runs.matches(command)));
        self.about(found.is_some(), || {
            found
                .or(first)
                .map(|command| joined(&command.words))
                .unwrap_or_default()
        })
    }

    fn unparsed(&mut self, is_named: bool) -> Truth {
        let truth = if is_named {
            Truth::Unknown(Unknown::Unparsed)
        } else {
            Truth::No
        };
        self.remark(truth, || "the command cannot be parsed".into())
    }

    fn check(&mut self, check: &Check, act: &Act<'a>) -> Truth {
        let (event, project) = (self.facts.event, &self.facts.session.project);
        let command = act.command.map(|(_, command)| command);
        let is_over = event.kind.is_after_call() && matches!(self.moment, Moment::Own);
        match check {
            Check::Runs(list) => self.commands(list, act, command.into_iter()),
            Check::Via(list) => self.commands(list, act, act.wrappers()),
            Check::PipedFrom(list) => self.commands(
                list,
                act,
                command
                    .map_or(&[][..], |own| &act.commands()[own.piped_from.clone()])
                    .iter(),
            ),
            Check::Args(globs) => {
                let args = command.map_or(&[][..], Command::args);
                let found = args
                    .iter()
                    .find(|word| globs.iter().any(|glob| glob::matches(glob, &word.text)));
                self.about(found.is_some(), || {
                    found.map_or_else(|| joined(args), |word| word.text.clone())
                })
            }
            Check::Text(patterns) => {
                let text = command.map(|command| match &command.stdin {
                    Some(stdin) => format!("{}\n{stdin}", joined(command.args())),
                    None => joined(command.args()),
                });
                self.search(patterns, text.as_deref())
            }
            Check::File(access, paths) => self.file(*access, paths, act),
            Check::Content(patterns) => self.search(patterns, act.added_lines().as_deref()),
            Check::Command(patterns) => {
                self.search(patterns, act.call.and_then(|call| call.command.as_deref()))
            }
            Check::Input(fields) => fields
                .iter()
                .all(|(name, patterns)| {
                    self.search(patterns, field(act, name).map(json::plain).as_deref())
                        == Truth::Yes
                })
                .into(),
            Check::Has(names) => {
                let found = names
                    .iter()
                    .find_map(|name| Some((name, field(act, name)?)));
                self.about(found.is_some(), || {
                    found
                        .map(|(name, value)| format!("{name}: {value}"))
                        .unwrap_or_default()
                })
            }
            Check::Tool(matcher) => {
                let tool = act.call.map(|call| call.call.tool.as_str());
                self.about(tool.is_some_and(|tool| matcher.matches(tool)), || {
                    tool.unwrap_or_default().into()
                })
            }
            Check::Failed(wanted) => self.failed(*wanted, act, is_over),
            Check::Output(patterns) => {
                let text = act
                    .call
                    .filter(|_| is_over)
                    .map(|call| call.call.response_text(event.kind));
                self.search(patterns, text.as_deref())
            }
            Check::Prompt(prompt) if event.kind == EventKind::UserPromptSubmit => {
                self.search(&prompt.patterns, event.person_prompt())
            }
            Check::Prompt(prompt) => match self.memory {
                Some(memory) => self.remark((memory.count(prompt.key, 0) > 0).into(), || {
                    "the turn's prompt".into()
                }),
                None => Truth::Unknown(Unknown::History),
            },
            Check::Reply(patterns) => self.search(
                patterns,
                if let Body::Stop { reply, .. } = &event.body {
                    Some(reply)
                } else {
                    None
                },
            ),
            Check::Cwd(paths) => {
                let path = path::normal(act.cwd(event));
                let folder = Target {
                    path,
                    access: Access::Read,
                    is_glob: false,
                    is_tree: true,
                    content: None,
                };
                let holds = paths.matches(&folder, project, &event.context.home, Certainty::Sure);
                self.about(holds, || project.name(&folder.path, &event.context.home))
            }
            Check::Branch(globs) => match self.facts.branch_of(act) {
                Some(branch) => self.globs(globs, &branch),
                None => self.remark(Truth::No, || "no branch is known here".into()),
            },
            Check::Agent(globs) => self.globs(globs, event.agent_name()),
            Check::Mode(globs) => {
                self.globs(globs, event.context.mode.as_deref().unwrap_or("default"))
            }
            Check::Seen(seens) => seens
                .iter()
                .map(|seen| self.seen(seen, act))
                .max()
                .unwrap_or(Truth::No),
            Check::All(tables) => self.nested(tables, act, false).min().unwrap_or(Truth::Yes),
            Check::Not(tables) => !self.nested(tables, act, true).max().unwrap_or(Truth::No),
        }
    }

    fn nested(
        &self,
        tables: &[Table],
        act: &Act<'a>,
        negates: bool,
    ) -> impl Iterator<Item = Truth> {
        let (excuses, moment) = (self.excuses != negates, self.moment);
        tables.iter().map(move |table| {
            Self {
                excuses,
                moment,
                ..Self::new(self.facts, self.memory, false)
            }
            .table(table, act)
        })
    }

    fn file(&mut self, wanted: Access, paths: &Paths, act: &Act) -> Truth {
        if let (Some(text), Some(call)) = (act.unparsed, act.call) {
            let may = call
                .scan()
                .is_some_and(|scan| paths.may_be_touched(wanted, scan, &call.env()));
            return self.unparsed(may && paths.is_named_in(text));
        }
        let (project, home) = (&self.facts.session.project, &self.facts.event.context.home);
        match act.target.filter(|own| {
            own.access == wanted || (own.access, wanted) == (Access::Delete, Access::Write)
        }) {
            Some(own) => self.about(
                paths.matches(
                    own,
                    project,
                    home,
                    if self.excuses {
                        Certainty::Sure
                    } else {
                        Certainty::Possible
                    },
                ),
                || project.name(&own.path, home),
            ),
            None => self.remark(Truth::No, || {
                format!(
                    "it {} no file",
                    match wanted {
                        Access::Read => "reads",
                        Access::Write => "writes",
                        Access::Delete => "deletes",
                    }
                )
            }),
        }
    }

    fn failed(&mut self, wanted: bool, act: &Act, is_over: bool) -> Truth {
        let Some(call) = act.call else {
            return Truth::No;
        };
        let decides = || {
            act.command
                .is_none_or(|(_, command)| command.decides_status)
                && !call.is_in_background()
        };
        let (holds, remark) = match (self.moment, call.call.status) {
            (Moment::Earlier { succeeded }, _) => (succeeded && !wanted, ""),
            (_, CallStatus::Failed | CallStatus::Invalid) if is_over => (wanted, "the call failed"),
            (_, CallStatus::Ok) if is_over && (wanted || decides()) => {
                (!wanted, "the call succeeded")
            }
            (_, CallStatus::Ok) if is_over => (
                false,
                "the call succeeded, but this act did not decide that",
            ),
            _ => (false, "the call has not run"),
        };
        self.remark(holds.into(), || remark.into())
    }

    fn seen(&mut self, seen: &Seen, act: &Act<'a>) -> Truth {
        let Some(memory) = self.memory else {
            return self.remark(Truth::Unknown(Unknown::History), || {
                "history cannot be read".into()
            });
        };
        let Some(scope) = seen.scope(act) else {
            return self.remark(Truth::No, || "this act has no file".into());
        };
        let (mut before, mut in_line) = (memory.count(seen.key, scope), false);
        if let (Some(call), Some((own, command)), false) =
            (act.call, act.command, self.facts.event.kind.is_after_call())
        {
            let is_wrapper =
                |other: &Command| act.wrappers().any(|wrapper| std::ptr::eq(wrapper, other));
            let is_earlier = matches!(self.moment, Moment::Own);
            for earlier in call.acts().filter(|_| is_earlier) {
                let Some((index, other)) = earlier.command.filter(|(index, _)| *index < own) else {
                    break;
                };
                let moment = Moment::Earlier {
                    succeeded: command.after_success_of.contains(&index),
                };
                let change = seen.change(self, &earlier, moment);
                in_line |=
                    change.counts && seen.scope(&earlier) == Some(scope) && !is_wrapper(other);
                if change
                    .restarts
                    .is_some_and(|restarted| restarted.is_none_or(|restarted| restarted == scope))
                {
                    (before, in_line) = (0, false);
                }
            }
        }
        let count = before + usize::from(in_line);
        self.remark((count >= seen.at_least).into(), || match count {
            0 => "no such call before this".into(),
            _ if count >= seen.at_least => format!(
                "at least {} before this",
                words::count(seen.at_least, "such call")
            ),
            _ => format!("only {count} of the {} calls it takes", seen.at_least),
        })
    }
}

fn joined(words: &[crate::shell::Word]) -> String {
    words
        .iter()
        .map(|word| word.text.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A field of the tool input; dots lead into nested ones.
fn field<'a>(act: &Act<'a>, name: &str) -> Option<&'a Value> {
    let input = act.call?.input();
    input
        .get(name)
        .or_else(|| {
            name.split('.')
                .try_fold(input, |value, part| value.get(part))
        })
        .filter(|value| !value.is_null())
}
