//! Hooks that stand in the wrong place of a settings file.
//!
//! Such a hook might be what guards the permissions beside it, so Claude Code drops the file. That
//! includes hooks that somebody has parked under a key such as `_disabled`.

use serde_json::Value;

use super::expected::members;
use crate::base::words;
use crate::protocol::EventKind;
use crate::settings::finding::guards_permissions;
use crate::settings::splice::Member::{self, Key};

const HOOKS: &str = "hooks";
/// The top-level keys whose members have names of the user's choosing. They are not searched.
const FREE_FORM: &str = "enabledPlugins env extraKnownMarketplaces lspServers managedMcpServers \
    mcpServers modelSettings pluginConfigs skillOverrides";
/// How many levels the client looks into a value.
const DEPTH: usize = 3;

/// What counts as a stray hook.
#[derive(Clone, Copy, PartialEq)]
enum Sought {
    /// The name of an event that guards permissions, with something under it.
    Guards,
    /// Also a group of handlers, since no event above it tells that it is harmless.
    GuardsAndGroups,
}

/// The path of each stray hook that costs the file.
pub fn find(root: &Value) -> Vec<Vec<Member<'_>>> {
    let mut found = Vec::new();
    for (member, value) in members(root) {
        let path = vec![member];
        match member {
            Key(HOOKS) => found.extend(in_hooks(value)),
            Key(key) if is_guard(key, value) => found.push(path),
            Key(key) if !words::listed(FREE_FORM, key) => {
                let sought = Sought::GuardsAndGroups.below(member);
                found.extend(search(value, path, DEPTH, sought));
            }
            _ => {}
        }
    }
    found
}

fn in_hooks(hooks: &Value) -> Vec<Vec<Member<'_>>> {
    if is_group(hooks) {
        return vec![vec![Key(HOOKS)]];
    }

    let mut found = Vec::new();
    for (name, value) in hooks.as_object().into_iter().flatten() {
        let path = vec![Key(HOOKS), Key(name)];
        if !value.is_array() {
            let sought = Sought::GuardsAndGroups.below(Key(name));
            found.extend(search(value, path, DEPTH, sought));
            continue;
        }

        // Under a name that is no event, the list itself takes up one level.
        let depth = EventKind::named(name).map_or(DEPTH - 1, |_| DEPTH);
        for (index, group) in members(value) {
            let path = [&path[..], &[index]].concat();
            found.extend(search(group, path, depth, Sought::Guards));
        }
    }
    found
}

/// The first stray hook in `value`, which stands at `path`.
fn search<'a>(
    value: &'a Value,
    path: Vec<Member<'a>>,
    depth: usize,
    sought: Sought,
) -> Option<Vec<Member<'a>>> {
    if sought == Sought::GuardsAndGroups && is_group(value) {
        return Some(path);
    }

    // A handler's own values, such as the input of an MCP tool, may have any keys.
    let is_handler = value["type"].is_string() && matches!(path[..], [.., Key(HOOKS), _]);
    for (member, inner) in members(value) {
        let path = [&path[..], &[member]].concat();
        if matches!(member, Key(key) if is_guard(key, inner)) {
            return Some(path);
        }
        if depth > 0
            && !is_handler
            && let Some(found) = search(inner, path, depth - 1, sought.below(member))
        {
            return Some(found);
        }
    }
    None
}

impl Sought {
    fn below(self, member: Member) -> Self {
        match member {
            Key(key) if EventKind::named(key).is_some() => Self::Guards,
            _ => self,
        }
    }
}

fn is_guard(key: &str, value: &Value) -> bool {
    let is_empty = value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    !is_empty && EventKind::named(key).is_some_and(guards_permissions)
}

fn is_group(value: &Value) -> bool {
    let has_matcher = value.get("matcher").is_some();
    if !has_matcher && EventKind::names().any(|name| value.get(name).is_some()) {
        return false;
    }
    match &value[HOOKS] {
        Value::Array(handlers) => !handlers.is_empty(),
        Value::Object(handler) => has_matcher || handler.get("type").is_some_and(Value::is_string),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::hooks::expected::dotted;

    /// `G` stands for a group with one handler.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let text = text.replace(
            'G',
            r#"{"hooks": [{"type": "command", "command": "true"}]}"#,
        );
        let root: Value = serde_json::from_str(&text).unwrap();
        let found: Vec<String> = find(&root).iter().map(|path| dotted(path)).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn a_hook_that_may_be_a_guard_is_found() {
        check(r#"{"PreToolUse": [G]}"#, &["PreToolUse"]);
        check(r#"{"off": {"PreToolUse": [G]}}"#, &["off.PreToolUse"]);
        check(r#"{"off": [G]}"#, &["off[0]"]);
        check(r#"{"hooks": {"before": G}}"#, &["hooks.before"]);
        check(
            r#"{"hooks": {"Stop": [{"PreToolUse": [G]}]}}"#,
            &["hooks.Stop[0].PreToolUse"],
        );
    }

    #[test]
    fn other_misplaced_hooks_are_tolerated() {
        check(r#"{"hooks": {"PreToolUse": [G], "before": [G]}}"#, &[]);
        check(r#"{"Stop": [G], "PreToolUse": []}"#, &[]);
        check(r#"{"off": {"Stop": [G]}}"#, &[]);
        check(r#"{"env": {"PreToolUse": "1"}}"#, &[]);
    }
}
