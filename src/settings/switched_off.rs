//! The settings that keep hooks from running, however sound the files that hold the hooks are.

use anyhow::Result;
use serde_json::Value;

use super::finding::{Diagnosis, Finding, FindingCode};
use super::hooks::{Settings, managed};
use super::scope::{Scope, ScopeFiles};
use crate::places::Places;

const DISABLE_ALL: &str = "disableAllHooks";
/// The keys of managed settings that each leave no hook of a user's or a project's.
const MANAGED_KEYS: [&str; 3] = [
    DISABLE_ALL,
    "allowManagedHooksOnly",
    "strictPluginOnlyCustomization",
];

/// Each setting that switches the hooks off in this project, for this user.
pub fn in_project(places: &Places) -> Result<Vec<Finding>> {
    among(ScopeFiles::of_client(places))
}

/// Each that does so wherever a project does not say otherwise.
pub fn everywhere(places: &Places) -> Result<Vec<Finding>> {
    among(vec![Scope::User.files(places)])
}

fn among(scopes: Vec<ScopeFiles>) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    for files in scopes.iter().filter(|files| files.settings.exists()) {
        let settings = Settings::read(&files.settings)?;
        // A dropped file switches nothing off.
        if settings.is_dropped {
            continue;
        }
        match settings.value[DISABLE_ALL].as_bool() {
            Some(true) => found.extend(settings.disabling()),
            // A project's shared file can switch hooks off, but only a personal one back on.
            Some(false) if files.scope == Scope::Local => found.clear(),
            _ => {}
        }
    }

    found.extend(by_administrator());
    Ok(found)
}

/// What the managed files say.
fn by_administrator() -> Vec<Finding> {
    let all = managed::read_all();

    let mut found = Vec::new();
    for key in MANAGED_KEYS {
        // Of the files that have a key, the last one counts.
        let last = all.iter().rfind(|file| file.value.get(key).is_some());
        if let Some(settings) = last
            && covers_hooks(&settings.value[key])
        {
            let diagnosis = Diagnosis {
                code: FindingCode::HooksDisabled,
                what: format!("`{key}` is on in the managed settings"),
                consequence: "no hook of yours or of the project runs".into(),
                fix: "ask your administrator".into(),
            };
            found.push(diagnosis.at(&settings.file, settings.line_of(key)));
        }
    }
    found
}

/// A restriction is `true`, or the list of what it restricts.
fn covers_hooks(value: &Value) -> bool {
    match value {
        Value::Array(restricted) => restricted.iter().any(|name| name == "hooks"),
        _ => *value == true,
    }
}
