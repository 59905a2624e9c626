//! The hooks that are installed, read as strictly as Claude Code reads them.
//!
//! `file` reads one settings file, with the help of `handler` and `source`, and gives a `hook` for
//! each handler in it. `expected` and `stray` know what else makes the client drop the file.
//! `plugins` finds the files that plugins bring, and `managed` those of an administrator.
//! `front_matter` reads the hooks of skills and agents, with the help of `yaml`.

mod expected;
mod file;
pub(super) mod front_matter;
mod handler;
mod hook;
pub(super) mod managed;
mod plugins;
mod source;
mod stray;
mod yaml;

use anyhow::Result;

pub use self::file::Settings;
pub use self::handler::HandlerType;
pub use self::hook::InstalledHook;
use super::scope::ScopeFiles;
use crate::places::Places;

/// The user's, the project's, the local and the managed settings, then the hook files of enabled
/// plugins.
pub fn installed(places: &Places) -> Result<Vec<Settings>> {
    let mut all = Vec::new();
    for files in ScopeFiles::of_client(places) {
        if files.settings.exists() {
            all.push(Settings::read(&files.settings)?);
        }
    }
    all.extend(managed::read_all());

    let of_plugins = plugins::read_enabled(&all, places)?;
    all.extend(of_plugins);
    Ok(all)
}

/// The hooks that run, other than dryhook's own. Identical commands on one event run once, so they
/// become one hook that has the matchers of all.
pub fn in_force(all: &[Settings]) -> Vec<InstalledHook> {
    let listed = all
        .iter()
        .filter(|settings| !settings.is_dropped)
        .flat_map(|settings| &settings.hooks);

    let mut hooks: Vec<InstalledHook> = Vec::new();
    for hook in listed {
        if let Some(earlier) = hooks.iter_mut().find(|earlier| hook.repeats(earlier)) {
            // An invalid regex matches nothing, and would spoil the matcher that it is joined to.
            if hook.matcher.error().is_none() {
                earlier.matcher = earlier.matcher.clone().or(hook.matcher.clone());
            }
        } else if !hook.is_own() {
            hooks.push(hook.clone());
        }
    }
    hooks
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each pair is the matcher and the command of a PreToolUse hook, in a file of its own.
    #[track_caller]
    fn check(listed: &[(&str, &str)], expected: &[&str]) {
        let mut all = Vec::new();
        for (matcher, command) in listed {
            let handler = json!({ "type": "command", "command": command });
            let group = json!({ "matcher": matcher, "hooks": [handler] });
            let text = json!({ "hooks": { "PreToolUse": [group] } }).to_string();
            all.push(Settings::parse("settings.json".as_ref(), &text).unwrap());
        }

        let found: Vec<String> = in_force(&all)
            .iter()
            .map(|hook| format!("{} {}", hook.matcher.text().unwrap(), hook.handler.command))
            .collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn identical_commands_run_once() {
        check(&[("A", "lint"), ("B", "lint")], &["A|B lint"]);
        check(&[("A", "lint"), ("A", "test")], &["A lint", "A test"]);
        check(&[("A", "lint"), ("(", "lint")], &["A lint"]);
    }

    #[test]
    fn the_live_hook_is_left_out() {
        check(&[("A", "dryhook hook"), ("A", "lint")], &["A lint"]);
    }
}
