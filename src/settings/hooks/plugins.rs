//! The hooks that enabled plugins bring.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Map, Value};

use super::file::Settings;
use crate::base::files;
use crate::places::Places;

/// The hook files of the plugins that these settings files enable.
pub fn read_enabled(scopes: &[Settings], places: &Places) -> Result<Vec<Settings>> {
    let index = read_json(&places.claude.join("plugins/installed_plugins.json"));

    let mut all = Vec::new();
    for name in enabled_names(scopes) {
        let Some(root) = install_folder(&index["plugins"][&name], &places.project) else {
            continue;
        };
        for file in hook_files(root) {
            let mut settings = Settings::read(&file)?;
            for hook in &mut settings.hooks {
                hook.handler.plugin_root = Some(root.into());
            }
            all.push(settings);
        }
    }
    Ok(all)
}

/// The plugins that are switched on. A later file overrides an earlier one.
fn enabled_names(scopes: &[Settings]) -> Vec<String> {
    let mut switches = Map::new();
    for settings in scopes.iter().filter(|settings| !settings.is_dropped) {
        if let Some(plugins) = settings.value["enabledPlugins"].as_object() {
            switches.extend(plugins.clone());
        }
    }

    switches
        .into_iter()
        .filter(|(_, is_on)| *is_on == true)
        .map(|(name, _)| name)
        .collect()
}

/// Where a plugin is installed for this project, from its entry in Claude Code's index.
fn install_folder<'a>(entry: &'a Value, project: &Path) -> Option<&'a Path> {
    // The index has had two formats: one installation for each plugin, and a list of them.
    let installations = match entry {
        Value::Array(list) => list.as_slice(),
        single => std::slice::from_ref(single),
    };
    let installation = installations
        .iter()
        .find(|installation| serves(installation, project))?;
    installation["installPath"].as_str().map(Path::new)
}

/// Whether an installation holds in this project. One that names no project holds in all.
fn serves(installation: &Value, project: &Path) -> bool {
    let own_project = installation["projectPath"].as_str();
    own_project.is_none_or(|path| Path::new(path) == project)
}

/// The files that hold a plugin's hooks: the usual one, and those that its manifest names.
fn hook_files(root: &Path) -> Vec<PathBuf> {
    let manifest = root.join(".claude-plugin/plugin.json");
    let mut paths = vec![root.join("hooks/hooks.json")];
    match &read_json(&manifest)["hooks"] {
        Value::String(path) => paths.push(root.join(path)),
        Value::Array(list) => {
            let named = list.iter().filter_map(Value::as_str);
            paths.extend(named.map(|path| root.join(path)));
        }
        // The hooks stand in the manifest itself.
        Value::Object(_) => paths.push(manifest),
        _ => {}
    }

    // A manifest may name the usual file.
    paths.dedup();
    paths.retain(|path| path.is_file());
    paths
}

/// The file's JSON, or null if it is missing or damaged.
fn read_json(path: &Path) -> Value {
    let Ok(Some(text)) = files::read(path) else {
        return Value::Null;
    };
    serde_json::from_str(&text).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(entry: Value, expected: Option<&str>) {
        let found = install_folder(&entry, Path::new("/shop"));
        assert_eq!(found, expected.map(Path::new));
    }

    #[test]
    fn the_installation_for_this_project_is_taken() {
        let everywhere = json!({ "installPath": "/all" });
        let here = json!({ "installPath": "/here", "projectPath": "/shop" });
        let elsewhere = json!({ "installPath": "/else", "projectPath": "/blog" });

        check(json!([elsewhere, here]), Some("/here"));
        check(json!([elsewhere, everywhere]), Some("/all"));
        check(json!([elsewhere]), None);
        check(everywhere, Some("/all"));
        check(Value::Null, None);
    }

    #[test]
    fn a_later_file_overrides_an_earlier_one() {
        let scopes = [
            r#"{"enabledPlugins": {"a": true, "b": true}}"#,
            r#"{"enabledPlugins": {"a": false, "c": true}}"#,
            r#"{"enabledPlugins": {"b": false}, "model": ["drops the file"]}"#,
        ]
        .map(|text| Settings::parse("settings.json".as_ref(), text).unwrap());
        assert_eq!(enabled_names(&scopes), ["b", "c"]);
    }
}
