//! dryhook's own entries in a settings file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::splice::Document;
use super::splice::Member::{Index, Key};
use super::{Lock, LockedRule};
use crate::base::files;
use crate::protocol::{EventKind, Matcher};

/// The same in every scope and on every machine, so that Claude Code runs it once. Without the binary it is quiet.
const HOOK: &str = "command -v dryhook >/dev/null || exit 0; exec dryhook hook";
/// At the start of a session, a missing binary is worth one message.
const HOOK_AT_START: &str = "command -v dryhook >/dev/null && exec dryhook hook; echo '{\"systemMessage\":\"dryhook is \
    not installed, so the rules in dryhook.lock are not enforced. Use cargo install as its README shows, and put it on PATH.\"}'";

/// Names in `Lock::created`, beside those of events.
const FILE: &str = "file";
const OBJECT: &str = "object";
const HOOKS: &str = "hooks";

pub fn is_registered(settings: &str) -> bool {
    settings.contains("dryhook hook\"") || settings.contains("dryhook hook;")
}

/// A command that does anything more is the user's.
pub fn is_own_command(command: &str) -> bool {
    [HOOK, HOOK_AT_START, "dryhook hook"].contains(&command)
}

/// The groups that the rules need, by event.
pub fn groups(rules: &[LockedRule]) -> Result<BTreeMap<EventKind, Vec<Value>>> {
    let group = |matcher: &Matcher, handler: Value| match matcher.text() {
        Some(matcher) => json!({ "matcher": matcher, "hooks": [handler] }),
        None => json!({ "hooks": [handler] }),
    };
    let mut groups: BTreeMap<EventKind, Vec<Value>> = BTreeMap::new();
    let mut matchers: BTreeMap<EventKind, Matcher> = BTreeMap::new();
    for locked in rules {
        let rule = locked.to_rule()?;
        if let Some(script) = rule.plain_script().filter(|_| !locked.shadow) {
            let mut handler = json!({ "type": "command", "command": script.command });
            script
                .timeout
                .into_iter()
                .for_each(|timeout| handler["timeout"] = timeout.as_secs().into());
            for kind in &rule.events {
                groups
                    .entry(*kind)
                    .or_default()
                    .push(group(&rule.matcher_on(*kind), handler.clone()));
            }
            continue;
        }
        for (kind, matcher) in rule
            .needs()
            .into_iter()
            .chain([(EventKind::SessionStart, Matcher::new("startup"))])
        {
            let so_far = matchers.remove(&kind).unwrap_or_else(Matcher::none);
            matchers.insert(kind, so_far.or(matcher));
        }
    }
    for (kind, matcher) in matchers {
        let command = if kind == EventKind::SessionStart {
            HOOK_AT_START
        } else {
            HOOK
        };
        groups.entry(kind).or_default().push(group(
            &matcher,
            json!({ "type": "command", "command": command }),
        ));
    }
    Ok(groups)
}

/// The settings with the entries of `old` replaced by those of `new`; `None` stands for no file.
/// What had to be created for them is noted in `new`.
pub fn apply(settings: Option<&str>, old: &Lock, new: &mut Lock) -> Result<Option<String>> {
    let (had, wanted) = (groups(&old.rules).unwrap_or_default(), groups(&new.rules)?);
    let original = settings.unwrap_or("\n");
    let body = files::without_bom(original);
    let is_blank = body.trim().is_empty();
    let mut document = Document {
        text: if is_blank {
            format!("{{}}{body}")
        } else {
            body.into()
        },
    };
    let root = document
        .value()
        .context("it is not valid JSON, and Claude Code ignores it as it is")?;
    ensure!(
        root.is_object() && root.get(HOOKS).is_none_or(Value::is_object),
        "it is not an object with `hooks` as an object"
    );
    let mut created = new.created.clone();
    created.extend(
        [(FILE, settings.is_none()), (OBJECT, is_blank)]
            .iter()
            .filter(|(_, is)| *is)
            .map(|(name, _)| name.to_string()),
    );
    if root.get(HOOKS).is_none() && !wanted.is_empty() {
        document.append(&[], Some(HOOKS), &json!({}))?;
        created.push(HOOKS.into());
    }
    for kind in EventKind::ALL {
        let of = |groups: &BTreeMap<EventKind, Vec<Value>>| {
            groups.get(kind).cloned().unwrap_or_default()
        };
        update_event(
            &mut document,
            kind.name(),
            &of(&had),
            &of(&wanted),
            &mut created,
        )?;
    }
    let mut take = |name: &str| created.extract_if(.., |other| other == name).count() > 0;
    if document.value()?[HOOKS] == json!({}) && take(HOOKS) {
        document.delete(&[], Key(HOOKS))?;
    }
    if document.value()? == json!({}) && take(OBJECT) {
        if take(FILE) {
            return Ok(None);
        }
        document.text = document.text.replacen("{}", "", 1);
    }
    created.sort();
    created.dedup();
    new.created = created;
    Ok(Some(
        original[..original.len() - body.len()].to_owned() + &document.text,
    ))
}

fn update_event(
    document: &mut Document,
    event: &str,
    had: &[Value],
    wanted: &[Value],
    created: &mut Vec<String>,
) -> Result<()> {
    let path = [Key(HOOKS), Key(event)];
    let listed = document.value()?[HOOKS].get(event).cloned();
    let Some(Value::Array(groups)) = listed else {
        if !wanted.is_empty() {
            ensure!(
                listed.is_none(),
                "`hooks.{event}` is not a list; `dryhook doctor` shows the fix"
            );
            document.append(&path[..1], Some(event), &wanted.into())?;
            created.push(event.into());
        }
        return Ok(());
    };
    let (mut had, mut missing) = (had.to_vec(), wanted.to_vec());
    let take = |list: &mut Vec<Value>, group: &Value| {
        list.iter()
            .position(|other| other == group)
            .map(|at| list.remove(at))
            .is_some()
    };
    for (index, group) in groups.iter().enumerate().rev() {
        let handlers = group[HOOKS].as_array().map_or(&[][..], Vec::as_slice);
        let is_own = |at: &usize| {
            handlers[*at]["command"]
                .as_str()
                .is_some_and(is_own_command)
        };
        let own: Vec<usize> = (0..handlers.len()).filter(is_own).collect();
        let is_whole = take(&mut had, group) || (!own.is_empty() && own.len() == handlers.len());
        if !is_whole {
            for at in own.into_iter().rev() {
                document.delete(
                    &[Key(HOOKS), Key(event), Index(index), Key(HOOKS)],
                    Index(at),
                )?;
            }
        } else if !take(&mut missing, group) {
            document.delete(&path, Index(index))?;
        }
    }
    missing
        .iter()
        .try_for_each(|group| document.append(&path, None, group))?;
    if document.value()?[HOOKS][event] == json!([])
        && created.extract_if(.., |name| name == event).count() > 0
    {
        document.delete(&path[..1], Key(event))?;
    }
    Ok(())
}
