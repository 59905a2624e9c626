//! The entries that locked rules need in a settings file.
//!
//! Under each event, a settings file lists groups: a matcher, with the handlers that run for it.
//! All rules share one group for the live hook on each event. Only a script rule with no condition
//! gets a group of its own, in which Claude Code starts the script directly.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::live_command::Caller;
use super::lock::LockedRule;
use crate::protocol::{EventKind, Matcher, tool};
use crate::rule::Rule;

/// The groups that some rules need, by event.
#[derive(Default)]
pub struct NeededGroups {
    /// As JSON values, since they are compared with whatever a settings file holds.
    by_event: BTreeMap<EventKind, Vec<Value>>,
}

/// What a registration serves besides the events of its own lock's rules.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    /// The project's rules, if these are local settings that relay them.
    pub relayed: &'a [LockedRule],
    /// Whether the live hook hears of a skill's inline commands, if a rule could stop one.
    pub covers_skills: bool,
}

/// A group as it is written in a settings file.
#[derive(Serialize)]
struct GroupJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<String>,
    hooks: [HandlerJson<'a>; 1],
}

/// A handler as it is written in a settings file.
#[derive(Serialize)]
#[serde(tag = "type", rename = "command")]
struct HandlerJson<'a> {
    command: &'a str,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<u64>,
}

impl NeededGroups {
    pub fn of(rules: &[LockedRule]) -> Result<Self> {
        Self::with(rules, Extras::default())
    }

    pub fn with(rules: &[LockedRule], extras: Extras) -> Result<Self> {
        let mut groups = Self::default();
        let mut live = LiveMatchers::default();
        for locked in rules {
            let rule = locked.to_rule()?;
            // Only the live hook can turn a script's answer into a line of the shadow log.
            if !locked.shadow
                && let Some(script) = rule.plain_script()
            {
                for kind in &rule.events {
                    let handler = HandlerJson {
                        command: &script.command,
                        timeout: script.timeout.map(|timeout| timeout.as_secs()),
                    };
                    groups.add(*kind, &rule.matcher_on(*kind), handler)?;
                }
                continue;
            }

            live.add(&rule, extras);
        }
        // A script's own command would look for it in the subfolder, so the live hook starts it.
        for locked in extras.relayed {
            live.add(&locked.to_rule()?, extras);
        }

        for (kind, matcher) in live.by_event {
            let handler = HandlerJson {
                command: &Caller::Settings.command_for(kind),
                timeout: None,
            };
            groups.add(kind, &matcher, handler)?;
        }
        Ok(groups)
    }

    /// The live hook on each of these events, with no matcher.
    pub fn for_every_call(events: &[EventKind], caller: Caller) -> Result<Self> {
        let mut groups = Self::default();
        for kind in events {
            let handler = HandlerJson {
                command: &caller.command_for(*kind),
                timeout: None,
            };
            groups.add(*kind, &Matcher::Any, handler)?;
        }
        Ok(groups)
    }

    pub fn is_empty(&self) -> bool {
        self.by_event.is_empty()
    }

    /// The events that have a group.
    pub fn events(&self) -> impl Iterator<Item = EventKind> {
        self.by_event.keys().copied()
    }

    /// The groups of one event: those of scripts first, then that of the live hook.
    pub fn on(&self, kind: EventKind) -> &[Value] {
        self.by_event.get(&kind).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, kind: EventKind, matcher: &Matcher, handler: HandlerJson) -> Result<()> {
        let group = serde_json::to_value(GroupJson {
            matcher: matcher.text(),
            hooks: [handler],
        })?;
        self.by_event.entry(kind).or_default().push(group);
        Ok(())
    }
}

/// What the live hook has to hear of, for all rules together.
#[derive(Default)]
struct LiveMatchers {
    by_event: BTreeMap<EventKind, Matcher>,
}

impl LiveMatchers {
    fn add(&mut self, rule: &Rule, extras: Extras) {
        for (kind, matcher) in rule.needs() {
            self.widen(kind, matcher);
        }
        // To Copilot CLI, a command that exits with an error has succeeded.
        if rule.events.contains(&EventKind::PostToolUseFailure) && rule.tools.covers(tool::BASH) {
            self.widen(EventKind::PostToolUse, Matcher::new(tool::BASH));
        }
        if extras.covers_skills && rule.stops_commands() {
            self.widen(EventKind::PreSkillShellCommand, Matcher::new(tool::BASH));
        }
        // The start of a session is when a teammate without dryhook is told so.
        self.widen(EventKind::SessionStart, Matcher::new("startup"));
    }

    fn widen(&mut self, kind: EventKind, matcher: Matcher) {
        let so_far = self.by_event.remove(&kind).unwrap_or_else(Matcher::none);
        self.by_event.insert(kind, so_far.or(matcher));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::live_command;

    const SCRIPT: &str = "on = 'Stop'\nscript = 'gate.sh'\ntimeout = 5";

    fn locked(draft: &str) -> LockedRule {
        LockedRule::of(&Rule::parse("rule", draft).unwrap())
    }

    fn block_on(tool: &str) -> LockedRule {
        let rule = "on = 'PreToolUse'\naction = 'block'\nmessage = 'No.'";
        locked(&format!("{rule}\ntool = '{tool}'"))
    }

    /// Expects each group as its event, its matcher, and `live` or the command of its script.
    #[track_caller]
    fn check(rules: &[LockedRule], expected: &[&str]) {
        let groups = NeededGroups::of(rules).unwrap();
        let mut found = Vec::new();
        for kind in groups.events() {
            for group in groups.on(kind) {
                let matcher = group["matcher"].as_str().unwrap_or("*");
                let command = group["hooks"][0]["command"].as_str().unwrap();
                let is_live = live_command::is_own(command);
                let runs = if is_live { "live" } else { command };
                found.push(format!("{kind} {matcher} {runs}"));
            }
        }
        found.sort();
        assert_eq!(found, expected);
    }

    #[test]
    fn rules_share_the_live_hook() {
        check(&[], &[]);
        check(
            &[block_on("Write"), block_on("Edit")],
            &["PreToolUse Edit|Write live", "SessionStart startup live"],
        );
    }

    #[test]
    fn a_plain_script_needs_the_live_hook_only_as_a_shadow() {
        check(&[locked(SCRIPT)], &["Stop * gate.sh"]);

        let shadow = LockedRule {
            shadow: true,
            ..locked(SCRIPT)
        };
        check(&[shadow], &["SessionStart startup live", "Stop * live"]);
    }

    #[test]
    fn a_group_is_written_as_in_claude_codes_manual() {
        let groups = NeededGroups::of(&[locked(SCRIPT)]).unwrap();
        assert_eq!(
            groups.on(EventKind::Stop)[0].to_string(),
            r#"{"hooks":[{"type":"command","command":"gate.sh","timeout":5}]}"#
        );
    }
}
