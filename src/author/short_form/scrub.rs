//! Takes secrets and the paths of this machine out of a test, since rule files get committed.

use serde_json::{Map, Value};

use crate::base::{path, secrets};
use crate::rule::Test;
use crate::transcript;

/// Masks secrets, and moves the project and the home to the folders in which tests take place.
pub struct TestScrubber {
    folders: Vec<PrivateFolder>,
}

struct PrivateFolder {
    path: String,
    stand_in: &'static str,
}

impl TestScrubber {
    pub fn new(root: &str, home: &str) -> Self {
        // The root goes first, since it usually lies in the home.
        let mut folders = vec![
            PrivateFolder {
                path: root.into(),
                stand_in: Test::ROOT,
            },
            PrivateFolder {
                path: path::normal(home),
                stand_in: Test::HOME,
            },
        ];
        // Replacing `/` would wreck every path.
        folders.retain(|folder| folder.path.len() > 1);
        Self { folders }
    }

    /// Scrubs text that is no command line. Secrets are looked for in it as it was recorded, too.
    pub fn scrub_text(&self, text: &mut String) {
        *text = self.scrubbed(&secrets::mask(text));
    }

    pub fn scrub_command(&self, command: &mut String) {
        *command = self.scrubbed(command);
    }

    /// Scrubs a call's input, however deep.
    pub fn scrub_input(&self, fields: &mut Map<String, Value>) {
        // A test keeps no field named `#`, and no null, which TOML cannot spell.
        fields.retain(|name, field| name != "#" && !field.is_null());

        for (name, field) in fields {
            if let Value::String(text) = field
                && name != "command"
            {
                *text = mask_as_field(name, text);
            }
            self.scrub_value(field);
        }
    }

    fn scrub_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.scrubbed(text),
            Value::Array(items) => {
                for item in items {
                    self.scrub_value(item);
                }
            }
            Value::Object(fields) => self.scrub_input(fields),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn scrubbed(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for folder in &self.folders {
            text = folder.replace_in(text);
        }
        secrets::mask(&text)
    }
}

/// A field's name can be what gives its value away as a secret.
fn mask_as_field(name: &str, text: &str) -> String {
    let masked = secrets::mask(&format!("{name}={text}"));
    masked.split_once('=').map_or("", |(_, text)| text).into()
}

impl PrivateFolder {
    fn replace_in(&self, mut text: String) -> String {
        for spelling in self.spellings() {
            text = replace_folder(&text, &spelling, self.stand_in);
        }
        // Claude Code's own folders spell the path with dashes.
        text.replace(
            &transcript::folder_name(&self.path),
            &transcript::folder_name(self.stand_in),
        )
    }

    /// The path, and for one like `/c/shop` also `C:/shop` and `C:\shop`.
    fn spellings(&self) -> Vec<String> {
        let mut spellings = vec![self.path.clone()];
        if let Some(drive) = self.path.get(1..2)
            && let Some(rest) = self.path.get(2..)
            && rest.starts_with('/')
        {
            let windows = format!("{}:{rest}", drive.to_uppercase());
            spellings.push(windows.clone());
            spellings.push(windows.replace('/', "\\"));
        }
        spellings
    }
}

/// Replaces the folder wherever its last name ends with it, so that `/shop` leaves `/shop-api`
/// alone.
fn replace_folder(text: &str, folder: &str, stand_in: &str) -> String {
    let mut pieces = text.split(folder);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for rest in pieces {
        let name_goes_on = rest.starts_with(|c: char| c.is_alphanumeric() || c == '-' || c == '_');
        replaced += if name_goes_on { folder } else { stand_in };
        replaced += rest;
    }
    replaced
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(root: &str, mut value: Value, expected: Value) {
        TestScrubber::new(root, "/home/ann").scrub_value(&mut value);
        assert_eq!(value, expected);
    }

    #[test]
    fn private_folders_get_stand_ins() {
        for (root, text, expected) in [
            ("/home/ann/shop", "/home/ann/shop/a", "/project/a"),
            (
                "/home/ann/shop",
                "/home/ann/shop-api",
                "/home/user/shop-api",
            ),
            ("/srv/shop", "projects/-srv-shop/a", "projects/-project/a"),
            ("/c/shop", r"C:\shop and C:/shop", "/project and /project"),
            ("/", "ls /etc", "ls /etc"),
        ] {
            check(root, json!(text), json!(expected));
        }
    }

    #[test]
    fn a_name_gives_its_value_away_at_any_depth() {
        check(
            "/shop",
            json!({ "logins": [{ "password": "abc", "user": "abc" }], "note": null }),
            json!({ "logins": [{ "password": "XXX", "user": "abc" }] }),
        );
    }
}
