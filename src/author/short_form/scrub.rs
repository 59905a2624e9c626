//! Takes secrets and the paths of this machine out of a test, since rule files get committed.

use serde_json::{Map, Value};

use crate::base::scrub::Scrubber;
use crate::base::secrets::{MaskExtent, MaskStyle};
use crate::rule::Test;

/// Stands for a home that is not the session's own.
const OTHER_HOME: &str = "/home/other";

/// Masks known secrets, and moves the project and the home to the folders in which tests take
/// place. Suspected ones are left to `trim`, which can tell whether the rule needs them.
pub struct TestScrubber(Scrubber);

impl TestScrubber {
    /// Each of the `worktrees` is moved to where a test knows it for a part of the project.
    pub fn new(root: &str, home: &str, worktrees: &[String], style: MaskStyle) -> Self {
        let mut scrubber = Scrubber::new(OTHER_HOME, style).with_extent(MaskExtent::Known);
        for (number, worktree) in (1..).zip(worktrees) {
            let stand_in = format!("{}/.claude/worktrees/{number}", Test::ROOT);
            scrubber = scrubber.with_folder(worktree, &stand_in);
        }
        let scrubber = scrubber.with_folder(root, Test::ROOT);
        Self(scrubber.with_folder(home, Test::HOME))
    }

    pub fn scrub_text(&self, text: &mut String) {
        *text = self.0.scrub(text);
    }

    /// Scrubs a call's input, however deep.
    pub fn scrub_input(&self, fields: &mut Map<String, Value>) {
        // A test keeps no field named `#`, and no null, which TOML cannot spell.
        fields.retain(|name, field| name != "#" && !field.is_null());

        for (name, field) in fields {
            if let Value::String(text) = field
                && name != "command"
            {
                *text = self.mask_as_field(name, text);
            }
            self.scrub_value(field);
        }
    }

    fn scrub_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.scrub_text(text),
            Value::Array(items) => {
                for item in items {
                    self.scrub_value(item);
                }
            }
            Value::Object(fields) => self.scrub_input(fields),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// A field's name can be what gives its value away as a secret.
    fn mask_as_field(&self, name: &str, text: &str) -> String {
        // In quotes, a value of several words is masked to its end.
        let masked = self.0.mask(&format!("{name}='{text}"));
        masked[name.len() + 2..].into()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(root: &str, mut value: Value, expected: Value) {
        TestScrubber::new(root, "/home/ann", &[], MaskStyle::Blank).scrub_value(&mut value);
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
