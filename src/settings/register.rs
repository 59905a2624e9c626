//! Puts dryhook's own entries into a settings file, and takes them out again.
//!
//! Removing all rules gives back the file byte for byte. For that, the lock remembers what had to
//! be created around the entries, since an empty list or object may also have been the user's.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::groups::{Extras, NeededGroups};
use super::live_command;
use super::lock::Lock;
use super::splice::JsonDocument;
use super::splice::Member::{Index, Key};
use crate::base::files;
use crate::protocol::EventKind;

/// The key of the events in the root, and of the handlers in a group.
const HOOKS: &str = "hooks";
const EMPTY_OBJECT: &str = "{}";

/// Why a settings file is edited.
#[derive(Clone, Copy, PartialEq)]
pub enum EditPurpose {
    /// It fails if an entry has no place in the file.
    Export,
    /// As for an export, but the command of 0.1.0 stays, since it still works.
    Check,
    /// It does what it can, however misshapen the file is.
    Removal,
}

/// The settings with the entries of `old` replaced by those of `new`; `None` stands for no file.
/// What had to be created for them is noted in `new`.
pub fn apply(
    settings: Option<&str>,
    old: &Lock,
    new: &mut Lock,
    extras: Extras,
    purpose: EditPurpose,
) -> Result<Option<String>> {
    let groups = GroupChange {
        // An old rule that cannot be read any more must not stand in the way of replacing it.
        had: NeededGroups::of(&old.readable_claims())?,
        exported: NeededGroups::of(&old.rules).unwrap_or_default(),
        wanted: NeededGroups::with(&new.rules, extras)?,
    };
    replace_groups(settings, &groups, &mut new.created, purpose)
}

/// dryhook's groups in one file, before and after an edit. Those of the live hook need no mention
/// as old ones, since their command gives them away.
#[derive(Default)]
pub struct GroupChange {
    /// All that earlier exports may have put in.
    had: NeededGroups,
    /// What the last export did put in, and the user may have edited since.
    exported: NeededGroups,
    pub wanted: NeededGroups,
}

/// As `apply`, for any file of hooks. `created` names what exports had to create in it.
pub fn replace_groups(
    settings: Option<&str>,
    groups: &GroupChange,
    created: &mut Vec<String>,
    purpose: EditPurpose,
) -> Result<Option<String>> {
    let GroupChange {
        had,
        exported,
        wanted,
    } = groups;
    let mut editor = SettingsEditor::open(settings, created.clone(), purpose);
    let root = editor.document.value().context("it is not valid JSON")?;
    if !root.is_object() || !root.get(HOOKS).is_none_or(Value::is_object) {
        ensure!(
            purpose == EditPurpose::Removal,
            "it is not an object with `hooks` as an object"
        );
        return Ok(settings.map(String::from));
    }

    if !wanted.is_empty() {
        editor.create_hooks_object()?;
    }
    for kind in EventKind::ALL {
        let wanted = as_user_spells(wanted.on(*kind), *kind, &root, purpose);
        let mut claimed = edited_groups(exported.on(*kind), *kind, &root);
        claimed.extend_from_slice(had.on(*kind));
        editor.update_event(*kind, &claimed, &wanted)?;
    }
    editor.remove_empty_hooks_object()?;

    if editor.document.value()? == json!({}) && editor.take_created(Scaffold::RootObject) {
        if editor.take_created(Scaffold::File) {
            return Ok(None);
        }
        // The file was there, but blank.
        editor.document.text = editor.document.text.replacen(EMPTY_OBJECT, "", 1);
    }

    *created = editor.created;
    created.sort();
    created.dedup();
    Ok(Some(format!("{}{}", editor.bom, editor.document.text)))
}

/// Whether the text of a settings file starts the live hook on this event.
pub fn starts_live_hook(settings: &str, kind: EventKind) -> bool {
    let document = JsonDocument {
        text: files::without_bom(settings).into(),
    };
    let root = document.value().unwrap_or_default();
    handlers_on(&root, kind).any(is_live_hook)
}

/// The place of the live hook's own group among those of an event.
pub fn index_of_live_hook(settings: &str, kind: EventKind) -> Option<usize> {
    let root: Value = serde_json::from_str(files::without_bom(settings)).ok()?;
    let groups = root[HOOKS][kind.name()].as_array()?;
    groups.iter().position(has_only_live_hook)
}

/// Every handler that the settings have on an event.
pub fn handlers_on(root: &Value, kind: EventKind) -> impl Iterator<Item = &Value> {
    let groups = root[HOOKS][kind.name()].as_array().into_iter().flatten();
    groups.flat_map(handlers)
}

/// The groups that took the place of exported ones, and differ in a matcher, a timeout or the like.
fn edited_groups(exported: &[Value], kind: EventKind, root: &Value) -> Vec<Value> {
    let Some(listed) = root[HOOKS][kind.name()].as_array() else {
        return Vec::new();
    };
    let mut edited = Vec::new();
    for gone in exported.iter().filter(|group| !listed.contains(group)) {
        let command = &gone[HOOKS][0]["command"];
        let mut groups = listed.iter().rev();
        // Export puts its groups after the user's own.
        let found = groups
            .find(|group| handlers(group).len() == 1 && group[HOOKS][0]["command"] == *command);
        edited.extend(found.cloned());
    }
    edited
}

/// The groups, with the live hook's command as the user has edited it. A path in it may be all that
/// lets Claude Code find dryhook.
fn as_user_spells(
    groups: &[Value],
    kind: EventKind,
    root: &Value,
    purpose: EditPurpose,
) -> Vec<Value> {
    let mut groups = groups.to_vec();
    let Some(edited) = edited_live_hook(kind, root, purpose) else {
        return groups;
    };
    for group in groups.iter_mut().filter(|group| has_only_live_hook(group)) {
        for key in ["command", "args"] {
            if let Some(value) = edited.get(key) {
                group[HOOKS][0][key] = value.clone();
            }
        }
    }
    groups
}

/// The event's own edited handler. An event that has no live hook yet follows the others.
fn edited_live_hook(kind: EventKind, root: &Value, purpose: EditPurpose) -> Option<&Value> {
    let has_own = handlers_on(root, kind).any(is_live_hook);
    let kinds = if has_own { &[kind] } else { EventKind::ALL };
    let mut all = kinds.iter().flat_map(|kind| handlers_on(root, *kind));
    all.find(|handler| {
        let command = handler["command"].as_str().unwrap_or_default();
        let stays = purpose == EditPurpose::Check && live_command::is_old(command);
        stays || (is_live_hook(handler) && !live_command::is_standard(command))
    })
}

/// What has to be there around the entries, from the outside in.
#[derive(Clone, Copy)]
enum Scaffold {
    File,
    RootObject,
    HooksObject,
    EventList(EventKind),
}

impl Scaffold {
    /// Its name in `Lock::created`.
    fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::RootObject => "object",
            Self::HooksObject => "hooks",
            Self::EventList(kind) => kind.name(),
        }
    }
}

/// A settings file while its entries are being changed.
struct SettingsEditor {
    /// The file's byte order mark, or nothing. The parsers do not take one.
    bom: &'static str,
    document: JsonDocument,
    /// The names of what this export and earlier ones have created.
    created: Vec<String>,
    purpose: EditPurpose,
}

impl SettingsEditor {
    /// Starts from the file's text, with a root object if it has none.
    fn open(settings: Option<&str>, created: Vec<String>, purpose: EditPurpose) -> Self {
        // A new file ends with a line end, like any other.
        let original = settings.unwrap_or("\n");
        let has_bom = original.starts_with(files::BOM);
        let mut editor = Self {
            bom: if has_bom { files::BOM } else { "" },
            document: JsonDocument {
                text: files::without_bom(original).into(),
            },
            created,
            purpose,
        };

        if settings.is_none() {
            editor.note_created(Scaffold::File);
        }
        if editor.document.text.trim().is_empty() {
            editor.document.text.insert_str(0, EMPTY_OBJECT);
            editor.note_created(Scaffold::RootObject);
        }
        editor
    }

    fn create_hooks_object(&mut self) -> Result<()> {
        if self.document.value()?.get(HOOKS).is_none() {
            self.document.add_property(&[], HOOKS, &json!({}))?;
            self.note_created(Scaffold::HooksObject);
        }
        Ok(())
    }

    fn remove_empty_hooks_object(&mut self) -> Result<()> {
        if self.document.value()?[HOOKS] == json!({}) && self.take_created(Scaffold::HooksObject) {
            self.document.delete(&[], Key(HOOKS))?;
        }
        Ok(())
    }

    /// Replaces the groups that the old rules `had` on an event by those that are `wanted`.
    fn update_event(&mut self, kind: EventKind, had: &[Value], wanted: &[Value]) -> Result<()> {
        match self.document.value()?[HOOKS].get(kind.name()) {
            Some(Value::Array(listed)) => {
                self.update_list(kind, listed, had, wanted)?;
                self.remove_empty_list(kind)
            }
            _ if wanted.is_empty() => Ok(()),
            None => self.create_list(kind, wanted),
            Some(_) if self.purpose == EditPurpose::Removal => Ok(()),
            Some(_) => bail!("`hooks.{kind}` is not a list; `dryhook doctor` shows the fix"),
        }
    }

    fn create_list(&mut self, kind: EventKind, groups: &[Value]) -> Result<()> {
        let list = Value::from(groups);
        self.document
            .add_property(&[Key(HOOKS)], kind.name(), &list)?;
        self.note_created(Scaffold::EventList(kind));
        Ok(())
    }

    /// A wanted group that is `listed` already stays where it is, so that exporting twice changes
    /// nothing the second time.
    fn update_list(
        &mut self,
        kind: EventKind,
        listed: &[Value],
        had: &[Value],
        wanted: &[Value],
    ) -> Result<()> {
        let path = [Key(HOOKS), Key(kind.name())];
        let mut unclaimed = had.to_vec();
        let mut missing = wanted.to_vec();

        // Going backwards, a deletion leaves the indices of the remaining groups as they are.
        for (index, group) in listed.iter().enumerate().rev() {
            // A script's group looks like any of the user's, so only the old lock can claim it.
            let is_own = remove_one(&mut unclaimed, group) || has_only_live_hook(group);
            if !is_own {
                self.remove_live_hook_from(kind, index, group)?;
            } else if !remove_one(&mut missing, group) {
                self.document.delete(&path, Index(index))?;
            }
        }

        for group in &missing {
            self.document.add_element(&path, group)?;
        }
        Ok(())
    }

    /// Takes the live hook out of a group that also has handlers of the user's.
    fn remove_live_hook_from(
        &mut self,
        kind: EventKind,
        group_index: usize,
        group: &Value,
    ) -> Result<()> {
        let path = [Key(HOOKS), Key(kind.name()), Index(group_index), Key(HOOKS)];
        for (index, handler) in handlers(group).iter().enumerate().rev() {
            if is_live_hook(handler) {
                self.document.delete(&path, Index(index))?;
            }
        }
        Ok(())
    }

    fn remove_empty_list(&mut self, kind: EventKind) -> Result<()> {
        let is_empty = self.document.value()?[HOOKS][kind.name()] == json!([]);
        if is_empty && self.take_created(Scaffold::EventList(kind)) {
            self.document.delete(&[Key(HOOKS)], Key(kind.name()))?;
        }
        Ok(())
    }

    fn note_created(&mut self, scaffold: Scaffold) {
        self.created.push(scaffold.name().into());
    }

    /// Whether an export created it. That is then forgotten, since the caller removes it.
    fn take_created(&mut self, scaffold: Scaffold) -> bool {
        let count_before = self.created.len();
        self.created.retain(|name| name != scaffold.name());
        self.created.len() < count_before
    }
}

fn handlers(group: &Value) -> &[Value] {
    group[HOOKS].as_array().map_or(&[], Vec::as_slice)
}

pub fn is_live_hook(handler: &Value) -> bool {
    live_command::line_of(handler).is_some_and(|line| live_command::is_own(&line))
}

fn has_only_live_hook(group: &Value) -> bool {
    let handlers = handlers(group);
    !handlers.is_empty() && handlers.iter().all(is_live_hook)
}

/// Removes the first group that equals this one, and tells whether there was one.
fn remove_one(groups: &mut Vec<Value>, group: &Value) -> bool {
    let Some(index) = groups.iter().position(|other| other == group) else {
        return false;
    };
    groups.remove(index);
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Rule;
    use crate::settings::lock::LockedRule;

    fn export(settings: Option<&str>, old: &Lock, new: &mut Lock) -> Result<Option<String>> {
        apply(settings, old, new, Extras::default(), EditPurpose::Export)
    }

    /// A lock with one rule, which needs one group on Stop.
    fn lock_with_rule() -> Lock {
        let rule = Rule::parse("gate", "on = 'Stop'\nscript = 'gate.sh'").unwrap();
        let mut lock = Lock::default();
        lock.rules.push(LockedRule::of(&rule));
        lock
    }

    /// An export notes what it `created`, a second one changes nothing, and a removal gives back
    /// the `original`.
    #[track_caller]
    fn check(original: Option<&str>, created: &[&str]) {
        let mut lock = lock_with_rule();
        let exported = export(original, &Lock::default(), &mut lock).unwrap();
        assert!(exported.as_ref().unwrap().contains("gate.sh"));
        assert_eq!(lock.created, created);

        let again = export(exported.as_deref(), &lock, &mut lock.clone()).unwrap();
        assert_eq!(again, exported);

        let mut emptied = lock.clone();
        emptied.rules.clear();
        let removed = export(exported.as_deref(), &lock, &mut emptied).unwrap();
        assert_eq!(removed.as_deref(), original);
    }

    #[test]
    fn a_removal_takes_out_just_what_the_export_created() {
        check(None, &["Stop", "file", "hooks", "object"]);
        check(Some(" \n"), &["Stop", "hooks", "object"]);
        check(Some("\u{feff}{}\r\n"), &["Stop", "hooks"]);
        check(Some("{\n\t\"model\": \"a\"\n}"), &["Stop", "hooks"]);
        check(Some(r#"{"hooks": {}}"#), &["Stop"]);
        check(Some(r#"{"hooks": {"Stop": []}}"#), &[]);
        check(Some(r#"{"hooks": {"Stop": [{"hooks": []}]}}"#), &[]);
        check(Some(r#"{"hooks": {"SessionEnd": "misshapen"}}"#), &["Stop"]);
    }

    #[test]
    fn the_users_handlers_stay_when_the_live_hook_leaves_their_group() {
        let own = json!({ "command": "dryhook hook" });
        let users = json!({ "command": "lint" });
        let groups = json!([{ "hooks": [own, users] }, { "hooks": [own] }]);
        let before = json!({ "hooks": { "Stop": groups } });
        let after = json!({ "hooks": { "Stop": [{ "hooks": [users] }] } });

        let text = before.to_string();
        let removed = export(Some(&text), &Lock::default(), &mut Lock::default()).unwrap();
        assert_eq!(removed, Some(after.to_string()));
    }

    #[test]
    fn a_file_of_the_wrong_shape_is_refused() {
        for (settings, says) in [
            ("{", "not valid JSON"),
            ("[]", "not an object"),
            (r#"{"hooks": []}"#, "not an object"),
            (r#"{"hooks": {"Stop": "a"}}"#, "`hooks.Stop` is not a list"),
        ] {
            let error =
                export(Some(settings), &Lock::default(), &mut lock_with_rule()).unwrap_err();
            assert!(error.to_string().contains(says), "{error}");
        }
    }
}
