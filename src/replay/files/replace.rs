//! Replaces text in a file as Claude Code's Edit and MultiEdit do.

use serde::Deserialize;
use serde_json::Value;

use super::patch::RecordedPatch;

const CURLY_DOUBLE: [char; 2] = ['“', '”'];
const CURLY_SINGLE: [char; 2] = ['‘', '’'];

/// One replacement, as an input or a result spells it.
#[derive(Deserialize)]
pub struct TextReplacement {
    #[serde(alias = "oldString")]
    pub old_string: String,
    #[serde(alias = "newString")]
    pub new_string: String,
    #[serde(default, alias = "replaceAll")]
    replace_all: Value,
}

/// The liberties that the client takes with a replacement. They came with different versions.
#[derive(Clone, Copy)]
struct ClientHabits {
    /// Where the old text has curly quotes, the new text gets them too.
    curls_quotes: bool,
    /// A deleted text takes the line break after it along.
    deletes_line_break: bool,
}

impl ClientHabits {
    const CURRENT: Self = Self::new(true, true);
    const ALL: [Self; 4] = [
        Self::CURRENT,
        Self::new(false, true),
        Self::new(true, false),
        Self::new(false, false),
    ];

    const fn new(curls_quotes: bool, deletes_line_break: bool) -> Self {
        Self {
            curls_quotes,
            deletes_line_break,
        }
    }
}

impl TextReplacement {
    /// Those of an Edit or a MultiEdit, from its input or its result.
    pub fn all_in(fields: &Value) -> Option<Vec<Self>> {
        match fields.get("edits") {
            Some(edits) => Vec::deserialize(edits).ok(),
            None => Some(vec![Self::deserialize(fields).ok()?]),
        }
    }

    /// `None` if the client would have refused it on this text.
    fn apply(&self, text: &str, habits: ClientHabits) -> Option<String> {
        let mut new = self.new_string.replace("\r\n", "\n");
        if self.old_string.is_empty() {
            return text.trim().is_empty().then_some(new);
        }

        let mut old = find(text, &self.old_string.replace("\r\n", "\n"))?;
        let replaces_all = self.replace_all == true || self.replace_all == "true";
        if !replaces_all && text.matches(&old).nth(1).is_some() {
            return None;
        }

        // A result has the old text as the file spells it, and the new one as the model did.
        if habits.curls_quotes && old != self.old_string {
            new = curled_like(&old, &new);
        }
        let with_break = format!("{old}\n");
        if habits.deletes_line_break
            && new.is_empty()
            && !old.ends_with('\n')
            && text.contains(&with_break)
        {
            old = with_break;
        }
        Some(text.replace(&old, &new))
    }
}

/// The text after the replacements. `None` if they do not fit it, or the patch tells of another.
pub fn replaced(
    text: &str,
    replacements: &[TextReplacement],
    patch: &RecordedPatch,
) -> Option<String> {
    if !patch.starts_from(text) {
        return None;
    }

    let plain = text.replace("\r\n", "\n");
    let after = ClientHabits::ALL.iter().find_map(|habits| {
        let mut after = plain.clone();
        for replacement in replacements {
            after = replacement.apply(&after, *habits)?;
        }
        patch.leads_to(&after).then_some(after)
    })?;

    // The client writes the whole file with the line ending that most of its lines have.
    if 2 * text.matches("\r\n").count() > text.matches('\n').count() {
        return Some(after.replace('\n', "\r\n"));
    }
    Some(after)
}

/// The wanted text as the file spells it, where straight quotes also find curly ones.
fn find(text: &str, wanted: &str) -> Option<String> {
    if text.contains(wanted) {
        return Some(wanted.into());
    }
    let straight = straightened(text);
    let start = straight.find(&straightened(wanted))?;
    let characters = text.chars().skip(straight[..start].chars().count());
    Some(characters.take(wanted.chars().count()).collect())
}

fn straightened(text: &str) -> String {
    text.replace(CURLY_DOUBLE, "\"").replace(CURLY_SINGLE, "'")
}

fn curled_like(old: &str, new: &str) -> String {
    let has_double = old.contains(CURLY_DOUBLE);
    let has_single = old.contains(CURLY_SINGLE);

    let mut curled = String::new();
    let mut previous = ' ';
    for character in new.chars() {
        let closes = !previous.is_whitespace() && !"([{—–".contains(previous);
        curled.push(match character {
            '"' if has_double => CURLY_DOUBLE[usize::from(closes)],
            '\'' if has_single => CURLY_SINGLE[usize::from(closes)],
            other => other,
        });
        previous = character;
    }
    curled
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(text: &str, fields: Value, hunks: Value, expected: Option<&str>) {
        let replacements = TextReplacement::all_in(&fields).unwrap();
        let patch = RecordedPatch::deserialize(hunks).unwrap();
        assert_eq!(replaced(text, &replacements, &patch).as_deref(), expected);
    }

    fn edit(old: &str, new: &str) -> Value {
        json!({ "old_string": old, "new_string": new })
    }

    #[test]
    fn a_replacement_does_what_the_client_does() {
        let all = json!({ "oldString": "a", "newString": "$&", "replaceAll": true });
        let several = json!({ "edits": [edit("a", "b"), edit("b", "c")] });
        for (text, fields, expected) in [
            ("a a", edit("a", "b"), None),
            ("a a", all, Some("$& $&")),
            ("a", several, Some("c")),
            ("a", edit("x", "y"), None),
            ("", edit("", "new"), Some("new")),
            ("a\nb\nc\n", edit("b", ""), Some("a\nc\n")),
            ("a\r\nb\r\n", edit("a\nb", "c\nd"), Some("c\r\nd\r\n")),
            (
                "é “a” it’s",
                edit("\"a\" it's", "\"b\" it's"),
                Some("é “b” it’s"),
            ),
            ("“a”", edit("“a”", "\"a\""), Some("\"a\"")),
        ] {
            check(text, fields, json!([]), expected);
        }
    }

    #[test]
    fn the_patch_decides() {
        for (lines, expected) in [
            (json!(["-a", "+", " b"]), Some("\nb\n")),
            (json!(["-a", " b"]), Some("b\n")),
            (json!(["-a", "+typed by the user", " b"]), None),
            (json!(["-a", " another file"]), None),
        ] {
            let hunks = json!([{ "oldStart": 1, "newStart": 1, "lines": lines }]);
            check("a\nb\n", edit("a", ""), hunks, expected);
        }
    }
}
