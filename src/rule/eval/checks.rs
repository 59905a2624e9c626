//! Whether one condition holds for one act.

use serde_json::Value;

use super::{Eval, Moment, Observation, Polarity, Truth, Unknown};
use crate::base::pairs::LetterPairs;
use crate::base::{glob, json, path};
use crate::facts::{Act, Branch, CallFacts, Location};
use crate::protocol::{Body, CallStatus, EventKind, Matcher};
use crate::rule::InputField;
use crate::rule::condition::{Check, CheckoutKind, NestedTables, PromptWatch, Table};
use crate::rule::memory::Owner;
use crate::rule::paths::{Certainty, Paths};
use crate::rule::pattern::Pattern;
use crate::rule::runs::Runs;
use crate::shell::{Access, Command, Target, Word};

impl<'a> Eval<'a> {
    /// Whether the check holds for the act.
    ///
    /// For a new condition: answer `No` where the act lacks what the condition looks at, and
    /// `Unknown` only where that exists but cannot be read. End in `search`, `globs`, `about` or
    /// `remark`, which record the evidence. Read only the act, the facts and the memory, so that
    /// replay and the live hook agree.
    pub(super) fn check(&mut self, check: &Check, act: &Act<'a>) -> Truth {
        let event = self.facts.event;
        match check {
            Check::Runs(list) => self.commands(list, act, own_command(act).into_iter()),
            Check::PipedFrom(list) => self.commands(list, act, piped_from(act)),
            Check::Via(list) => self.commands(list, act, act.wrappers()),
            Check::Args(globs) => self.args(globs, act),
            Check::Text(patterns) => self.text(patterns, act),
            Check::Flag(flags) => self.flag(flags, act),
            Check::Env(variables) => self.env(variables, act),
            Check::Names(paths) => self.names(paths, act),
            Check::File(access, paths) => self.file(*access, paths, act),
            Check::Creates(paths) => self.creates(paths, act),
            Check::Removed(patterns) => self.removed(patterns, act),
            Check::Content(patterns) => self.content(patterns, act),
            Check::Command(patterns) => self.search(patterns, command_line(act)),
            Check::Input(fields) => self.input(fields, act),
            Check::Has(names) => self.has(names, act),
            Check::Tool(matcher) => self.tool(matcher, act),
            Check::Failed(true) => self.ended_in(CallEnd::Failure, act),
            Check::Failed(false) => self.ended_in(CallEnd::Success, act),
            Check::Output(patterns) => self.output(patterns, act),
            Check::Prompt(watch) => self.prompt(watch),
            Check::Reply(patterns) => self.reply(patterns),
            Check::Cwd(paths) => self.cwd(paths, act),
            Check::Branch(globs) => self.branch(globs, act),
            Check::Agent(globs) => self.globs(globs, event.agent_name()),
            Check::Worktree(wanted) => self.worktree(*wanted, act),
            Check::Mode(_) if !event.kind.has_mode() => Truth::No,
            Check::Mode(globs) => match &event.context.mode {
                Some(mode) => self.globs(globs, mode),
                None => self.unknown(Unknown::Mode),
            },
            Check::Seen(seens) => self.any_seen(seens, act),
            Check::All(tables) => self.all_of(tables, act),
            Check::Not(tables) => self.none_of(tables, act),
        }
    }

    /// Whether there is a text, and one of the patterns is found in it.
    pub(super) fn search(&mut self, patterns: &[Pattern], text: Option<&str>) -> Truth {
        let matched = text.and_then(|text| patterns.iter().find_map(|pattern| pattern.find(text)));
        let truth = matched.is_some().into();
        if self.is_explaining() {
            let subject = text.unwrap_or_default().into();
            self.observation = Observation { subject, matched };
        }
        truth
    }

    /// Whether one of the globs matches the whole text.
    fn globs(&mut self, globs: &[String], text: &str) -> Truth {
        self.about(any_glob_matches(globs, text).into(), || text.into())
    }

    /// Whether one of the commands is one of those in the list.
    fn commands(
        &mut self,
        list: &[Runs],
        act: &Act,
        mut commands: impl Iterator<Item = &'a Command> + Clone,
    ) -> Truth {
        if let Some(code) = act.unparsed {
            let is_named = list.iter().any(|runs| runs.is_named_in(code));
            return self.unparsed(is_named.into());
        }

        let home = &self.facts.event.context.home;
        let takes_shortcuts = !self.is_explaining();
        let found = commands.clone().find(|command| {
            let mut programs = LetterPairs::default();
            command.add_program_to(&mut programs);
            list.iter()
                .filter(|runs| !takes_shortcuts || runs.may_be_among(&programs))
                .any(|runs| runs.matches(command, home))
        });
        self.about(found.is_some().into(), || {
            let shown = found.or_else(|| commands.next());
            shown.map_or_else(String::new, |command| joined(&command.words))
        })
    }

    /// The result for shell code that cannot be parsed. That its text names what the condition is
    /// about proves nothing, so the result is never `Yes`.
    pub(super) fn unparsed(&mut self, is_named: Truth) -> Truth {
        let truth = is_named.min(Truth::Unknown(Unknown::Unparsed));
        self.remark(truth, || "the command cannot be parsed".into())
    }

    pub(super) fn touched_by_unparsed(&mut self, paths: &Paths, code: &str) -> Truth {
        let case = self.facts.session.project.case;
        self.unparsed(paths.may_be_touched_by_code(code, case).into())
    }

    fn text(&mut self, patterns: &[Pattern], act: &Act) -> Truth {
        match act.unparsed {
            Some(code) => self.unparsed(is_found_in_code(patterns, code).into()),
            None => self.search(patterns, args_and_stdin(act).as_deref()),
        }
    }

    fn content(&mut self, patterns: &[Pattern], act: &Act) -> Truth {
        let Some(code) = act.unparsed else {
            return self.search(patterns, act.added_lines().as_deref());
        };
        let scan = act.call.and_then(CallFacts::scan);
        let may_write = scan.is_some_and(|scan| scan.reach() != Access::Read);
        self.unparsed((may_write && is_found_in_code(patterns, code)).into())
    }

    fn args(&mut self, globs: &[String], act: &Act) -> Truth {
        if let Some(code) = act.unparsed {
            let is_named = words_of_code(code).any(|word| any_glob_matches(globs, word));
            return self.unparsed(is_named.into());
        }

        let args = own_command(act).map(Command::args).unwrap_or_default();
        let home = &self.facts.event.context.home;
        let found = args.iter().find(|arg| {
            globs
                .iter()
                .any(|glob| glob::matches_word(glob, &arg.text, home))
        });
        match found {
            Some(arg) => self.about(Truth::Yes, || arg.text.clone()),
            None => self.about(Truth::No, || joined(args)),
        }
    }

    fn file(&mut self, access: Access, paths: &Paths, act: &Act) -> Truth {
        if let Some(code) = act.unparsed {
            return self.touched_by_unparsed(paths, code);
        }
        let Some(target) = act.target.filter(|target| counts_as(target.access, access)) else {
            return self.remark(Truth::No, || format!("it {} no file", verb(access)));
        };
        self.file_is_among(paths, target)
    }

    /// Whether the check is on files, and the outline of the call's line shows none of them.
    pub(super) fn misses_all_targets(&mut self, check: &Check, call: &CallFacts) -> bool {
        let Check::File(access, paths) = check else {
            return false;
        };
        let Some(targets) = call.outline().and_then(|line| line.targets.as_ref()) else {
            return false;
        };
        targets
            .iter()
            .filter(|target| counts_as(target.access, *access))
            .all(|target| self.file_is_among(paths, target) == Truth::No)
    }

    fn names(&mut self, paths: &Paths, act: &Act) -> Truth {
        if let Some(code) = act.unparsed {
            return self.touched_by_unparsed(paths, code);
        }
        if let Some(file) = act.named {
            return self.file_is_among(paths, file);
        }

        for file in act.named_files() {
            if self.file_is_among(paths, file) == Truth::Yes {
                return Truth::Yes;
            }
        }
        self.remark(Truth::No, || "it names no such file".into())
    }

    /// The act once for each file by which it meets a table with `names`, so that an excuse has to
    /// be about that same file.
    pub(in crate::rule) fn by_named_file(&self, when: &[&Table], act: &Act<'a>) -> Vec<Act<'a>> {
        let mut acts = Vec::new();
        for table in when {
            for (index, condition) in table.conditions.iter().enumerate() {
                let Check::Names(paths) = &condition.check else {
                    continue;
                };
                let mut inner = self.inner(Polarity::Accuses, self.moment);
                let mut earlier = table.conditions[..index].iter();
                if earlier.any(|earlier| inner.fails_for_any_file(&earlier.check, act)) {
                    break;
                }

                for file in act.named_files() {
                    let named = Some(file);
                    let by_file = Act { named, ..*act };
                    if inner.file_is_among(paths, file) == Truth::Yes
                        && inner.table(table, &by_file) != Truth::No
                    {
                        acts.push(by_file);
                    }
                }
            }
        }
        acts
    }

    /// Whether the act fails the check, whichever of its named files is being judged.
    fn fails_for_any_file(&mut self, check: &Check, act: &Act<'a>) -> bool {
        matches!(check.nested_tables(), NestedTables::None) && self.check(check, act) == Truth::No
    }

    pub(super) fn file_is_among(&mut self, paths: &Paths, target: &Target) -> Truth {
        let certainty = match self.polarity {
            Polarity::Accuses => Certainty::Possible,
            Polarity::Excuses => Certainty::Sure,
        };
        let as_written = self.target(paths, target, certainty);

        // Through a link, either name accuses the act, and only the real one excuses it.
        let is_accused = as_written == Truth::Yes && self.polarity == Polarity::Accuses;
        if !is_accused && let Some(real) = self.behind_links(target) {
            let really = self.target(paths, &real, certainty);
            // A rule may well name a folder by a link to it, as `/tmp` is on macOS.
            let stays_outside = self.facts.session.project.inside(&real.path).is_none();
            return if stays_outside {
                really.max(as_written)
            } else {
                really
            };
        }
        as_written
    }

    /// The file that the target really is, if a symbolic link leads there.
    fn behind_links(&self, target: &Target) -> Option<Target> {
        // Deleting a link leaves the file that it points to.
        let project = &self.facts.session.project;
        let path = match (target.access, target.path.rsplit_once('/')) {
            (Access::Delete, Some((folder, name))) => {
                path::resolve(&project.real_path(folder)?, name)
            }
            _ => project.real_path(&target.path)?,
        };
        Some(Target {
            path,
            ..target.clone()
        })
    }

    fn cwd(&mut self, paths: &Paths, act: &Act<'a>) -> Truth {
        let folder = Target {
            path: path::normal(act.cwd(self.facts.event)),
            access: Access::Read,
            is_glob: false,
            is_tree: true,
            content: None,
        };
        self.target(paths, &folder, Certainty::Sure)
    }

    /// Whether the target is among the paths.
    fn target(&mut self, paths: &Paths, target: &Target, certainty: Certainty) -> Truth {
        let project = &self.facts.session.project;
        let home = &self.facts.event.context.home;
        let holds = paths.matches(target, project, home, certainty);
        self.about(holds.into(), || project.name(&target.path, home))
    }

    fn input(&mut self, fields: &[InputField], act: &Act) -> Truth {
        for InputField { name, patterns } in fields {
            let text = input_field(act, name).map(json::plain);
            if self.search(patterns, text.as_deref()) != Truth::Yes {
                return Truth::No;
            }
        }
        Truth::Yes
    }

    fn has(&mut self, names: &[String], act: &Act) -> Truth {
        for name in names {
            if let Some(value) = input_field(act, name) {
                return self.about(Truth::Yes, || format!("{name}: {value}"));
            }
        }
        Truth::No
    }

    fn tool(&mut self, matcher: &Matcher, act: &Act) -> Truth {
        let Some(call) = act.call else {
            return Truth::No;
        };
        let tool = &call.call.tool;
        self.about(matcher.covers(tool).into(), || tool.to_string())
    }

    /// Whether the act's call has run. A transcript knows every call's result beforehand, but the
    /// live hook does not, so nothing may read it before this holds.
    fn has_run(&self) -> bool {
        self.facts.event.kind.is_after_call() && matches!(self.moment, Moment::Own)
    }

    /// Whether the act is known to have ended in this way.
    fn ended_in(&mut self, wanted: CallEnd, act: &Act) -> Truth {
        let Some(call) = act.call else {
            return Truth::No;
        };
        // In `make && deploy`, `make` will have succeeded if `deploy` runs at all.
        if let Moment::Earlier { succeeded } = self.moment {
            return (succeeded && wanted == CallEnd::Success).into();
        }

        let end = match call.call.status {
            CallStatus::Failed | CallStatus::Invalid if self.has_run() => CallEnd::Failure,
            CallStatus::Ok if self.has_run() => CallEnd::Success,
            _ => return self.remark(Truth::No, || "the call has not run".into()),
        };
        let truth = Truth::from(end == wanted);
        if end == CallEnd::Failure {
            self.remark(truth, || "the call failed".into())
        } else if wanted == CallEnd::Success && !decides_status(act, call) {
            let remark = "the call succeeded, but this act did not decide that";
            self.remark(Truth::No, || remark.into())
        } else {
            self.remark(truth, || "the call succeeded".into())
        }
    }

    fn output(&mut self, patterns: &[Pattern], act: &Act) -> Truth {
        match act.call {
            Some(call) if self.has_run() => {
                let output = call.call.response_text(self.facts.event.kind);
                self.search(patterns, Some(&output))
            }
            _ => Truth::No,
        }
    }

    fn prompt(&mut self, watch: &PromptWatch) -> Truth {
        let event = self.facts.event;
        if event.kind == EventKind::UserPromptSubmit {
            return self.search(&watch.patterns, event.person_prompt());
        }

        // Later events do not carry the prompt, so only the memory knows whether it matched.
        let Some(memory) = self.memory else {
            return Truth::Unknown(Unknown::History);
        };
        let has_matched = memory.count(watch.key, Owner::ANYONE) > 0;
        self.remark(has_matched.into(), || "the turn's prompt".into())
    }

    fn reply(&mut self, patterns: &[Pattern]) -> Truth {
        let Body::Stop { reply, .. } = &self.facts.event.body else {
            return Truth::No;
        };
        self.search(patterns, Some(reply))
    }

    fn branch(&mut self, globs: &[String], act: &Act<'a>) -> Truth {
        match self.facts.branch_of(act) {
            Branch::Named(name) => self.globs(globs, &name),
            Branch::None => self.remark(Truth::No, || "no branch is checked out here".into()),
            Branch::Either(old, new) => {
                let holds = any_glob_matches(globs, &old);
                if holds == any_glob_matches(globs, &new) {
                    self.about(holds.into(), || format!("{old} or {new}"))
                } else {
                    self.unknown(Unknown::Branch)
                }
            }
            Branch::Unknown(untold) => self.unknown(untold.into()),
        }
    }

    fn worktree(&mut self, wanted: CheckoutKind, act: &Act<'a>) -> Truth {
        let (kind, remark) = match self.facts.location_of(act) {
            Location::In(checkout) if checkout.is_linked => {
                (Some(CheckoutKind::Linked), "it is in a linked worktree")
            }
            Location::In(_) => (Some(CheckoutKind::Main), "it is in the main checkout"),
            Location::OutsideGit => (None, "it is in no checkout"),
            Location::InRecordedRoot(_) => return self.unknown(Unknown::Branch),
            Location::Unknown(untold) => return self.unknown(untold.into()),
        };
        self.remark((kind == Some(wanted)).into(), || remark.into())
    }

    fn all_of(&self, tables: &[Table], act: &Act<'a>) -> Truth {
        let mut inner = self.inner(self.polarity, self.moment);
        // Each table may be about another of the files that the command names.
        let act = Act {
            named: None,
            ..*act
        };
        let truths = tables.iter().map(|table| inner.table(table, &act));
        truths.min().unwrap_or(Truth::Yes)
    }

    fn none_of(&self, tables: &[Table], act: &Act<'a>) -> Truth {
        let mut inner = self.inner(self.polarity.opposite(), self.moment);
        let truths = tables.iter().map(|table| inner.table(table, act));
        !truths.max().unwrap_or(Truth::No)
    }
}

/// How a call that has run came out.
#[derive(Clone, Copy, PartialEq)]
enum CallEnd {
    Success,
    Failure,
}

/// Whether the call's success is the act's too. It is not for `test` in `test | tail`, or for a
/// call that has only been started in the background.
fn decides_status(act: &Act, call: &CallFacts) -> bool {
    own_command(act).is_none_or(|command| command.decides_status) && !call.is_in_background()
}

/// Whether an access meets a condition on the wanted one. Deleting a file is a way of writing it.
fn counts_as(access: Access, wanted: Access) -> bool {
    access == wanted || (access == Access::Delete && wanted == Access::Write)
}

fn verb(access: Access) -> &'static str {
    match access {
        Access::Read => "reads",
        Access::Write => "writes",
        Access::Delete => "deletes",
    }
}

pub(super) fn any_glob_matches(globs: &[String], text: &str) -> bool {
    globs.iter().any(|glob| glob::matches(glob, text))
}

pub(super) fn own_command<'a>(act: &Act<'a>) -> Option<&'a Command> {
    act.command.map(|(_, command)| command)
}

/// The commands whose output is piped into the act's own.
fn piped_from<'a>(act: &Act<'a>) -> impl Iterator<Item = &'a Command> + Clone + use<'a> {
    let commands = act.commands();
    let indexes = own_command(act).map_or(&[][..], |command| &command.piped_from);
    indexes.iter().map(move |index| &commands[*index])
}

/// Whether one of the patterns is found in code that cannot be parsed. A pattern may be anchored to
/// the start or end of a text, so each quoted stretch and each word is tried on its own too.
pub(super) fn is_found_in_code(patterns: &[Pattern], code: &str) -> bool {
    let mut pieces = std::iter::once(code)
        .chain(code.split(['\'', '"', '\n']))
        .chain(words_of_code(code));
    pieces.any(|piece| patterns.iter().any(|pattern| pattern.find(piece).is_some()))
}

/// What may be the words of code that cannot be parsed.
pub(super) fn words_of_code(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| c.is_whitespace() || "'\"`;&|()<>".contains(c))
        .filter(|word| !word.is_empty())
}

/// The whole command line of the act's call, as it was written.
fn command_line<'a>(act: &Act<'a>) -> Option<&'a str> {
    act.call?.command.as_deref()
}

/// The arguments of the act's command, with its heredoc on the lines below.
fn args_and_stdin(act: &Act) -> Option<String> {
    let command = own_command(act)?;
    let mut text = joined(command.args());
    if let Some(stdin) = &command.stdin {
        text.push('\n');
        text.push_str(stdin);
    }
    Some(text)
}

fn joined(words: &[Word]) -> String {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    texts.join(" ")
}

/// A field of the tool input that is not null. Dots lead into nested fields, unless a field has
/// that very name.
fn input_field<'a>(act: &Act<'a>, name: &str) -> Option<&'a Value> {
    let input = act.call?.input();
    let value = match input.get(name) {
        Some(value) => value,
        None => name.split('.').try_fold(input, Value::get)?,
    };
    (!value.is_null()).then_some(value)
}
