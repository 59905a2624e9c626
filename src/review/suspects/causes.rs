//! Doubts about what made a rule fire on a call.
//!
//! A *cause* is a match of a regex, or an act. A firing is a suspect only if each of its causes is
//! in doubt: `rm -rf /tmp/a src` is none. `[unless]` is not read, since it can only release.

use super::suspect::Suspect;
use super::text_match::TextMatch;
use super::{look_alike, mention, temporary};
use crate::facts::{Act, CallFacts, Facts};
use crate::protocol::Verdict;
use crate::replay::{Firing, Recording};
use crate::review::phrases;
use crate::rule::{Certainty, Check, ConditionKey, Paths, Rule, Table};
use crate::shell::{self, Target};

/// The fields of a tool's input that hold a path.
const PATH_FIELDS: [&str; 3] = ["file_path", "notebook_path", "path"];

pub fn suspect(rule: &Rule, firing: &Firing, recording: &Recording) -> Option<Suspect> {
    let facts = recording.facts(firing.step);
    let call = facts.session.call(facts.event.call()?);
    if let Some(suspect) = mention::of_script(firing) {
        return Some(suspect);
    }
    if firing.verdict == Verdict::Error {
        return None;
    }

    if rule.when.is_empty() {
        // A script that rewrites or formats may well be meant for every file.
        if !matches!(firing.verdict, Verdict::Block | Verdict::Ask) {
            return None;
        }
        return TableOnCall::new(&[], call).doubt();
    }
    let tables = rule.when.iter();
    let holding = tables.filter(|table| may_hold(table, call, &facts));
    if_all(holding.map(|table| TableOnCall::new(std::slice::from_ref(table), call).doubt()))
}

/// A table that needs history cannot be judged here, so it is taken to hold.
fn may_hold<'a>(table: &Table, call: &'a CallFacts, facts: &Facts<'a>) -> bool {
    table.uses(ConditionKey::Seen)
        || table.uses(ConditionKey::Prompt)
        || table.holds_for(call, facts)
}

/// The first doubt, if no cause is without one.
fn if_all(mut doubts: impl Iterator<Item = Option<Suspect>>) -> Option<Suspect> {
    let first = doubts.next()??;
    doubts.all(|doubt| doubt.is_some()).then_some(first)
}

/// Conditions that must all hold, with the call on which they do.
struct TableOnCall<'a> {
    checks: Vec<&'a Check>,
    call: &'a CallFacts,
}

impl<'a> TableOnCall<'a> {
    fn new(tables: &'a [Table], call: &'a CallFacts) -> Self {
        let mut checks = Vec::new();
        for condition in tables.iter().flat_map(|table| &table.conditions) {
            match &condition.check {
                Check::All(inner) => checks.extend(Self::new(inner, call).checks),
                check => checks.push(check),
            }
        }
        Self { checks, call }
    }

    /// The table needs each condition, so one in doubt is enough.
    fn doubt(&self) -> Option<Suspect> {
        let mut checks = self.checks.iter();
        checks
            .find_map(|check| self.doubt_about_line(check))
            .or_else(|| if_all(self.path_matches().iter().map(look_alike::of_match)))
            .or_else(|| if_all(self.acts().map(|act| self.doubt_about_act(&act))))
    }

    fn line_matches(&self, check: &'a Check) -> Vec<TextMatch<'a>> {
        let text = self.call.command.as_deref().unwrap_or_default();
        TextMatch::all(phrases::command_patterns_in(check), text)
    }

    fn path_matches(&self) -> Vec<TextMatch<'a>> {
        let mut matches = Vec::new();
        for check in &self.checks {
            let Check::Input(fields) = check else {
                continue;
            };
            for field in fields {
                if PATH_FIELDS.contains(&field.name.as_str())
                    && let Some(text) = self.call.input()[&field.name].as_str()
                {
                    matches.extend(TextMatch::all(&field.patterns, text));
                }
            }
        }
        matches
    }

    fn doubt_about_line(&self, check: &'a Check) -> Option<Suspect> {
        let matches = self.line_matches(check);
        if matches.is_empty() {
            return None;
        }
        let line = self.call.line()?;
        let inert = shell::inert_ranges(line);

        if_all(matches.iter().map(|found| {
            mention::in_inert_text(found, &inert)
                .or_else(|| mention::without_command(found, line))
                .or_else(|| look_alike::of_match(found))
                .or_else(|| self.if_temporary(temporary::confines_match(found, self.call)))
        }))
    }

    /// The acts that meet the conditions on commands and files. Other conditions may rule out more.
    fn acts(&self) -> impl Iterator<Item = Act<'a>> {
        let picks_acts = self
            .checks
            .iter()
            .any(|check| matches!(check, Check::Runs(_)) || paths_of(check).is_some());
        self.call.acts().filter(move |act| {
            if picks_acts {
                return self.checks.iter().all(|check| self.may_meet(act, check));
            }
            // Without such conditions the whole call counts, less a `cd` that leads up to it.
            act.command
                .is_none_or(|(_, command)| command.program() != "cd")
        })
    }

    fn may_meet(&self, act: &Act<'a>, check: &Check) -> bool {
        if act.unparsed.is_some() {
            return true;
        }
        if let Check::Runs(wanted) = check {
            let home = self.call.env().home;
            return act
                .command
                .is_some_and(|(_, command)| wanted.iter().any(|runs| runs.matches(command, home)));
        }
        paths_of(check).is_none() || !self.files_meeting(act, check).is_empty()
    }

    fn files_meeting(&self, act: &Act<'a>, check: &Check) -> Vec<&'a Target> {
        let Some(paths) = paths_of(check) else {
            return Vec::new();
        };
        let files = match check {
            Check::Names(_) => act.named_files(),
            _ => act.target.map_or(&[][..], std::slice::from_ref),
        };
        files
            .iter()
            .filter(|file| self.takes(paths, file))
            .filter(|file| !matches!(check, Check::File(access, _) if !covers(*access, file)))
            .collect()
    }

    fn takes(&self, paths: &Paths, file: &Target) -> bool {
        let home = self.call.env().home;
        paths.matches(file, self.call.project(), home, Certainty::Possible)
    }

    fn doubt_about_act(&self, act: &Act<'a>) -> Option<Suspect> {
        let mut checks = self.checks.iter();
        if checks.clone().all(|check| paths_of(check).is_none()) {
            return self.if_temporary(temporary::confines(act, self.call));
        }
        checks.find_map(|check| {
            let paths = paths_of(check)?;
            let files = self.files_meeting(act, check).into_iter();
            if_all(files.map(|file| self.doubt_about_file(file, paths)))
        })
    }

    fn doubt_about_file(&self, file: &Target, paths: &Paths) -> Option<Suspect> {
        look_alike::of_file(file, |other| self.takes(paths, other)).or_else(|| {
            let is_taken_anywhere = self.takes(paths, &temporary::moved_out(file));
            self.if_temporary(is_taken_anywhere && temporary::is_changed(file, self.call))
        })
    }

    fn if_temporary(&self, is_temporary: bool) -> Option<Suspect> {
        (is_temporary && !self.seeks_temporary()).then(temporary::suspect)
    }

    /// A rule such as "keep out of /tmp" is right to fire there.
    fn seeks_temporary(&self) -> bool {
        self.path_matches().iter().any(temporary::is_sought_by)
            || self.checks.iter().any(|check| {
                matches!(check, Check::Args(globs)
                    if globs.iter().any(|glob| temporary::is_named_in(glob)))
                    || self.line_matches(check).iter().any(temporary::is_sought_by)
            })
    }
}

/// The globs of a condition on files.
fn paths_of(check: &Check) -> Option<&Paths> {
    use Check::*;
    match check {
        File(_, paths) | Creates(paths) | Names(paths) => Some(paths),
        Runs(_) | PipedFrom(_) | Via(_) | Args(_) | Text(_) | Flag(_) | Removed(_) | Env(_)
        | Content(_) | Command(_) | Input(_) | Has(_) | Tool(_) | Failed(_) | Output(_)
        | Prompt(_) | Reply(_) | Cwd(_) | Branch(_) | Worktree(_) | Agent(_) | Mode(_)
        | Seen(_) | All(_) | Not(_) => None,
    }
}

/// `writes` also takes a file that is deleted.
fn covers(wanted: shell::Access, file: &Target) -> bool {
    file.access == wanted || (wanted == shell::Access::Write && file.access > wanted)
}
