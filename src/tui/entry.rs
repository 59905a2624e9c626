//! One thing that can be replayed and edited: a draft, or a hook that is already installed.
//!
//! A [`RuleEntry`] is an item of the TUI's list of rules, with its open files, valid or not. A
//! *draft* is a rule file of dryhook's. A [`Subject`] is what is replayed for an entry: the rule
//! from its last valid text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::buffer::Buffer;
use crate::base::{files, hash};
use crate::places::Places;
use crate::rule::drafts::Draft;
use crate::rule::{EarlierReading, Problem, Rule};
use crate::script::{consent, named};
use crate::settings::hooks::InstalledHook;

/// A rule that is replayed, with what tells its results apart from those of any other.
#[derive(Clone)]
pub struct Subject {
    pub rule: Arc<Rule>,
    /// The text that it was read from; empty if it has no rule file.
    pub text: Arc<str>,
    /// Subjects with the same key have the same results, which are cached by it.
    pub key: u64,
    /// The rule has a script, and the user has agreed to run it on recorded events.
    pub may_run: bool,
}

impl Subject {
    pub fn new(rule: Arc<Rule>, text: &str, places: &Places) -> Self {
        let script = rule.script();
        let digest = script
            .map(|handler| consent::digest(handler, places))
            .unwrap_or_default();
        let may_run = script.is_some_and(|handler| consent::is_given(handler, places));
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

    /// `earlier` is the subject of another text of the draft.
    fn of_draft(draft: &Draft, earlier: Option<&Self>, places: &Places) -> Result<Self, Problem> {
        let rule = match earlier {
            Some(Self { rule, text, .. }) => {
                draft.parse_edited(EarlierReading { rule, text }, places)?
            }
            None => draft.parse(places)?,
        };
        Ok(Self::new(rule.into(), &draft.text, places))
    }

    /// Whether it is a script that the user has yet to agree to.
    pub fn needs_consent(&self) -> bool {
        self.rule.script().is_some() && !self.may_run
    }

    /// Whether the rule is the same, and only what it starts has changed.
    fn differs_only_in_script(&self, other: &Self) -> bool {
        self.key != other.key && self.rule.fingerprint() == other.rule.fingerprint()
    }
}

/// Subjects are equal if they come from the same reading of a rule. The key would not do: it stays
/// the same when only a test, a comment or the user's consent changes.
impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rule, &other.rule)
    }
}

/// What an entry's subject and baseline were read from.
#[derive(PartialEq)]
struct EntryInputs {
    text: Option<String>,
    saved_text: Option<String>,
    /// A count that rises whenever a script or the consent to it may have changed on disk.
    disk_revision: u64,
}

pub struct RuleEntry {
    id: String,
    /// An entry has either this or `toml`.
    hook: Option<InstalledHook>,
    toml: Option<Buffer>,
    script: Option<Buffer>,
    /// The editor shows the script in place of the rule file.
    shows_script: bool,
    /// From the last text that was valid. Its verdicts stay on screen while there is a `problem`.
    subject: Option<Subject>,
    /// Why the text in the editor is invalid, if it is.
    problem: Option<Problem>,
    /// What an edit is compared with: the rule as it is on disk, or a script before its last
    /// change.
    baseline: Option<Subject>,
    last_read: Option<EntryInputs>,
}

impl RuleEntry {
    fn named(id: String) -> Self {
        Self {
            id,
            hook: None,
            toml: None,
            script: None,
            shows_script: false,
            subject: None,
            problem: None,
            baseline: None,
            last_read: None,
        }
    }

    pub fn of_draft(path: PathBuf, places: &Places) -> Result<Self> {
        let mut entry = Self::named(files::stem(&path));
        entry.toml = Some(Buffer::open(path, places)?);
        Ok(entry)
    }

    pub fn of_hook(hook: InstalledHook, places: &Places) -> Self {
        let mut entry = Self::named(hook.id(places));
        entry.hook = Some(hook);
        entry
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn hook(&self) -> Option<&InstalledHook> {
        self.hook.as_ref()
    }

    /// Why it is not replayed, if it is a hook that cannot be.
    pub fn obstacle(&self) -> Option<String> {
        self.hook()?.obstacle()
    }

    pub fn subject(&self) -> Option<&Subject> {
        self.subject.as_ref()
    }

    /// The subject. It fails if the text in the editor is invalid, or if the entry is a hook that
    /// cannot be replayed.
    pub fn valid_subject(&self) -> Result<&Subject> {
        if let Some(problem) = &self.problem {
            bail!("Correct the rule first: {}", problem.sentence());
        }
        self.subject().with_context(|| {
            format!(
                "This hook is not replayed: {}.",
                self.obstacle().unwrap_or_default()
            )
        })
    }

    pub fn problem(&self) -> Option<&Problem> {
        self.problem.as_ref()
    }

    pub fn baseline(&self) -> Option<&Subject> {
        self.baseline.as_ref()
    }

    /// The rule file with the text that is in the editor.
    pub fn draft(&self) -> Option<Draft> {
        self.toml().map(|toml| Draft {
            id: self.id.clone(),
            path: toml.path().to_owned(),
            text: toml.text(),
        })
    }

    pub fn is_draft_at(&self, path: &Path) -> bool {
        self.toml().is_some_and(|toml| toml.path() == path)
    }

    pub fn is_unedited_hook(&self) -> bool {
        self.hook.is_some() && !self.is_unsaved()
    }
}

/// Its files.
impl RuleEntry {
    pub fn toml(&self) -> Option<&Buffer> {
        self.toml.as_ref()
    }

    pub fn toml_mut(&mut self) -> Option<&mut Buffer> {
        self.toml.as_mut()
    }

    pub fn script(&self) -> Option<&Buffer> {
        self.script.as_ref()
    }

    /// The file that the editor shows.
    pub fn buffer(&self) -> Option<&Buffer> {
        if self.shows_toml() {
            self.toml()
        } else {
            self.script()
        }
    }

    pub fn buffer_mut(&mut self) -> Option<&mut Buffer> {
        if self.shows_toml() {
            self.toml.as_mut()
        } else {
            self.script.as_mut()
        }
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.toml.iter().chain(&self.script)
    }

    pub fn buffers_mut(&mut self) -> impl Iterator<Item = &mut Buffer> {
        self.toml.iter_mut().chain(&mut self.script)
    }

    pub fn shows_toml(&self) -> bool {
        self.toml.is_some() && !self.shows_script
    }

    pub fn has_two_files(&self) -> bool {
        self.toml.is_some() && self.script.is_some()
    }

    pub fn show_other_file(&mut self) -> Result<()> {
        ensure!(self.has_two_files(), "Only a script rule has two files.");
        self.shows_script = !self.shows_script;
        Ok(())
    }

    pub fn is_unsaved(&self) -> bool {
        self.buffers().any(Buffer::is_unsaved)
    }

    /// Saves the unsaved files. Consent to run the script carries over to its new text, since the
    /// user wrote the change themselves.
    pub fn save(&mut self, places: &Places) -> Result<()> {
        // Consent is given to a script's text, so it is looked up before the text changes.
        let agreed = self
            .subject()
            .and_then(|subject| subject.rule.script())
            .filter(|handler| consent::is_given(handler, places))
            .cloned();

        for buffer in self.buffers_mut().filter(|buffer| buffer.is_unsaved()) {
            buffer.save_unless_changed()?;
        }

        if let Some(handler) = agreed {
            consent::give(&handler, places)?;
        }
        Ok(())
    }

    /// Takes the id and the path of `renamed`.
    pub fn rename(&mut self, renamed: Draft) -> Result<()> {
        let toml = self.toml_mut().context("Only a draft can be renamed.")?;
        toml.rename(renamed.path)?;
        self.id = renamed.id;
        Ok(())
    }
}

/// Reading the rule.
impl RuleEntry {
    /// Reads the rule again, unless its text and `disk_revision` are what they were last time.
    pub fn read_if_changed(&mut self, disk_revision: u64, places: &Places) {
        let inputs = EntryInputs {
            text: self.toml().map(Buffer::text),
            saved_text: self.toml().and_then(|toml| toml.saved().map(String::from)),
            disk_revision,
        };
        let last = self.last_read.as_ref();
        if last == Some(&inputs) {
            return;
        }
        let was_saved_anew = last.is_none_or(|last| last.saved_text != inputs.saved_text);
        self.last_read = Some(inputs);

        let previous = self.subject.clone();
        match self.read(places) {
            Some(Ok(subject)) => {
                self.subject = Some(subject);
                self.problem = None;
            }
            Some(Err(problem)) => self.problem = Some(problem),
            None => return,
        }

        // A script is only replayed once it is saved, so its last save would be no comparison.
        if let (Some(old), Some(new)) = (&previous, &self.subject)
            && new.differs_only_in_script(old)
        {
            self.baseline = previous;
        } else if was_saved_anew {
            self.baseline = self.subject_on_disk(places);
        }
        self.open_script(places);
    }

    /// `None` for a hook that cannot be replayed.
    fn read(&self, places: &Places) -> Option<Result<Subject, Problem>> {
        if let Some(draft) = self.draft() {
            return Some(Subject::of_draft(&draft, self.subject(), places));
        }
        let hook = self.hook().filter(|hook| hook.obstacle().is_none())?;
        Some(Ok(Subject::new(hook.rule(places).into(), "", places)))
    }

    fn subject_on_disk(&self, places: &Places) -> Option<Subject> {
        if !self.is_unsaved() {
            return self.subject.clone();
        }
        let saved_text = self.toml()?.saved()?.to_owned();
        let saved = self.draft()?.with_text(saved_text);
        Subject::of_draft(&saved, self.subject(), places).ok()
    }

    /// Opens the script that the rule names now. One with unsaved edits stays open.
    fn open_script(&mut self, places: &Places) {
        let path = self.script_path(places);
        if let Some(open) = self.script()
            && (Some(open.path()) == path.as_deref() || open.is_unsaved())
        {
            return;
        }
        self.script = path.and_then(|path| Buffer::open(path, places).ok());
        if self.script.is_none() {
            self.shows_script = false;
        }
    }

    fn script_path(&self, places: &Places) -> Option<PathBuf> {
        let handler = self.subject()?.rule.script()?;
        named::scripts(handler, places)
            .into_iter()
            .map(|script| script.path)
            .find(|path| path.is_file())
    }
}
