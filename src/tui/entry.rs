//! One thing that can be replayed and edited: a draft, or a hook that is already installed.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::buffer::Buffer;
use crate::base::{files, hash};
use crate::places::Places;
use crate::rule::drafts::Draft;
use crate::rule::{Problem, Rule};
use crate::script::{consent, named};
use crate::settings::hooks::InstalledHook;

/// A rule with what tells its results apart from those of any other.
#[derive(Clone)]
pub struct Subject {
    pub rule: Arc<Rule>,
    /// The text that it was read from.
    pub text: Arc<str>,
    pub key: u64,
    /// It is a script that the user has agreed to.
    pub may_run: bool,
}

impl Subject {
    pub fn new(rule: Arc<Rule>, text: &str, places: &Places) -> Self {
        let digest = rule
            .script()
            .map(|handler| consent::digest(handler, places))
            .unwrap_or_default();
        let may_run = rule
            .script()
            .is_some_and(|handler| consent::is_given(handler, places));
        let events = format!(
            "{:?}{:?}{:?}",
            rule.events,
            rule.tools.text(),
            rule.source.text()
        );
        Self {
            key: hash::mix(rule.fingerprint(), hash::of(&[&digest, &events])),
            rule,
            text: text.into(),
            may_run,
        }
    }
}

pub struct Entry {
    pub id: String,
    pub hook: Option<InstalledHook>,
    /// The rule's file; an installed hook has none.
    pub toml: Option<Buffer>,
    pub script: Option<Buffer>,
    pub shows_script: bool,
    /// The last text that was valid. Its verdicts stay on screen while `problem` is set.
    pub subject: Option<Subject>,
    pub problem: Option<Problem>,
    /// What Δ compares with: the rule as it is on disk, or a script as it was before its last change.
    pub baseline: Option<Subject>,
    checked: Option<(String, Option<String>)>,
}

impl Entry {
    fn new(id: String, hook: Option<InstalledHook>, toml: Option<Buffer>) -> Self {
        Self {
            id,
            hook,
            toml,
            script: None,
            shows_script: false,
            subject: None,
            problem: None,
            baseline: None,
            checked: None,
        }
    }

    pub fn of_draft(path: PathBuf, places: &Places) -> Result<Self> {
        Ok(Self::new(
            files::stem(&path),
            None,
            Some(Buffer::open(path, places)?),
        ))
    }

    pub fn of_hook(hook: InstalledHook, places: &Places) -> Self {
        Self::new(hook.id(places), Some(hook), None)
    }

    /// The file that the editor shows.
    pub fn buffer(&self) -> Option<&Buffer> {
        if self.shows_script {
            self.script.as_ref()
        } else {
            self.toml.as_ref().or(self.script.as_ref())
        }
    }

    pub fn buffer_mut(&mut self) -> Option<&mut Buffer> {
        if self.shows_script {
            self.script.as_mut()
        } else {
            self.toml.as_mut().or(self.script.as_mut())
        }
    }

    pub fn buffers(&mut self) -> impl Iterator<Item = &mut Buffer> {
        self.toml.iter_mut().chain(&mut self.script)
    }

    pub fn is_unsaved(&self) -> bool {
        self.toml.iter().chain(&self.script).any(Buffer::is_unsaved)
    }

    pub fn draft(&self) -> Option<Draft> {
        self.toml.as_ref().map(|toml| Draft {
            id: self.id.clone(),
            path: toml.path.clone(),
            text: toml.text(),
        })
    }

    /// Reads the rule again if its text has changed, or if `files_changed`. True if it did.
    pub fn check(&mut self, files_changed: bool, places: &Places) -> bool {
        let texts = Some(
            self.toml
                .as_ref()
                .map(|toml| (toml.text(), toml.saved.clone()))
                .unwrap_or_default(),
        );
        if texts == self.checked && !files_changed {
            return false;
        }
        let saved_has_changed =
            texts.as_ref().map(|(_, saved)| saved) != self.checked.as_ref().map(|(_, saved)| saved);
        self.checked = texts;
        let read = |draft: &Draft| {
            draft
                .parse(places)
                .map(|rule| Subject::new(rule.into(), &draft.text, places))
        };
        let result = match (self.draft(), &self.hook) {
            (Some(draft), _) => read(&draft),
            (_, Some(hook)) if hook.obstacle().is_none() => {
                Ok(Subject::new(hook.rule(places).into(), "", places))
            }
            _ => return true,
        };
        self.problem = result.as_ref().err().cloned();
        let before = self.subject.clone();
        self.subject = result.ok().or(before.clone());
        let is_other_script = |old: &Subject| {
            self.subject.as_ref().is_some_and(|new| {
                new.key != old.key && new.rule.fingerprint() == old.rule.fingerprint()
            })
        };
        if before.as_ref().is_some_and(is_other_script) {
            self.baseline = before;
        } else if saved_has_changed {
            let saved = self
                .draft()
                .zip(self.toml.as_ref().and_then(|toml| toml.saved.clone()));
            self.baseline = if self.is_unsaved() {
                saved.and_then(|(draft, text)| read(&draft.with_text(text)).ok())
            } else {
                self.subject.clone()
            };
        }
        self.find_script(places);
        true
    }

    fn find_script(&mut self, places: &Places) {
        let handler = self
            .subject
            .as_ref()
            .and_then(|subject| subject.rule.script());
        let path = handler.and_then(|handler| {
            named::scripts(handler, places)
                .into_iter()
                .map(|script| script.path)
                .find(|path| path.is_file())
        });
        if self
            .script
            .as_ref()
            .is_none_or(|script| Some(&script.path) != path.as_ref() && !script.is_unsaved())
        {
            self.script = path.and_then(|path| Buffer::open(path, places).ok());
            self.shows_script &= self.script.is_some();
        }
    }
}
