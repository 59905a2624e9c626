//! Finding the key that a place in a rule file belongs to.
//!
//! Help is wanted most while the text is invalid, so this follows brackets and names, and accepts
//! anything.

use std::sync::LazyLock;

use regex::Regex;

use super::{Key, RULE};

/// A string, which may lack its end, a comment, a word, or a single sign.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s:""".*?"""|'{3}.*?'{3})|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|#.*|[\w-]+|\S|\n"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The innermost known key whose name, value or table holds this byte of the text.
pub fn at(text: &str, offset: usize) -> Option<&'static Key> {
    let mut tables: &[&[Key]] = &[RULE];
    let mut found = None;
    for name in path_at(text, offset) {
        let Some(key) = tables
            .iter()
            .copied()
            .flatten()
            .find(|key| key.name == name)
        else {
            break;
        };
        tables = key.inner_tables();
        found = Some(key);
    }
    found
}

/// The names that lead to the place, such as `when`, `seen`, `since`.
fn path_at(text: &str, offset: usize) -> Vec<&str> {
    // On an indentation or a header's bracket, the name that follows is meant.
    let ahead = text.get(offset..).unwrap_or_default();
    let offset = text.len() - ahead.trim_start_matches([' ', '\t', '[']).len();

    let mut walk = KeyWalk::default();
    for token in TOKEN.find_iter(text) {
        // A cursor on what ends a value still stands at that value.
        let ends_value = matches!(token.as_str(), "\n" | "," | "}" | "]");
        if token.start() > offset || (token.start() == offset && ends_value) {
            break;
        }
        walk.take(token.as_str());
    }
    walk.path
}

#[derive(Default)]
struct KeyWalk<'t> {
    path: Vec<&'t str>,
    /// How much of the path comes from the last header.
    header_length: usize,
    open: Vec<OpenBracket>,
    reading: KeyWalkPart,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum KeyWalkPart {
    #[default]
    Name,
    Header,
    Value,
}

struct OpenBracket {
    is_table: bool,
    /// The length of the path at the bracket.
    depth: usize,
}

impl<'t> KeyWalk<'t> {
    fn take(&mut self, token: &'t str) {
        match token {
            "\n" if self.open.is_empty() => {
                if self.reading == KeyWalkPart::Header {
                    self.header_length = self.path.len();
                }
                self.return_to(self.header_length, KeyWalkPart::Name);
            }
            "[" if self.reading != KeyWalkPart::Value => {
                self.open.clear();
                self.return_to(0, KeyWalkPart::Header);
            }
            "[" | "{" => {
                let is_table = token == "{";
                self.open.push(OpenBracket {
                    is_table,
                    depth: self.path.len(),
                });
                if is_table {
                    self.reading = KeyWalkPart::Name;
                }
            }
            "]" | "}" => {
                if let Some(bracket) = self.open.pop() {
                    self.return_to(bracket.depth, KeyWalkPart::Value);
                }
            }
            "," => {
                if let Some(&OpenBracket {
                    is_table: true,
                    depth,
                }) = self.open.last()
                {
                    self.return_to(depth, KeyWalkPart::Name);
                }
            }
            "=" => self.reading = KeyWalkPart::Value,
            "." | "\n" => {}
            _ if token.starts_with('#') || self.reading == KeyWalkPart::Value => {}
            name => self.path.push(name.trim_matches(['"', '\''])),
        }
    }

    fn return_to(&mut self, depth: usize, reading: KeyWalkPart) {
        self.path.truncate(depth);
        self.reading = reading;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cursor is at the `@`.
    #[track_caller]
    fn check(text: &str, expected: &str) {
        let offset = text.find('@').unwrap();
        assert_eq!(path_at(&text.replace('@', ""), offset).join("."), expected);
    }

    #[test]
    fn the_path_follows_headers_dots_and_brackets() {
        check("@on = 'Stop'", "on");
        check("on = 'Stop'@\naction = 'block'", "on");
        check("on = 'Stop'\n@\n", "");
        check("@[[test]]\nexpect = 'fire'", "test");
        check("[when]\nruns = 'a'\n@", "when");
        check("[when.seen]\n@  at_least = 2", "when.seen.at_least");
        check(
            "when.seen = { runs = 'a', since = { wr@ites = 'b' } }",
            "when.seen.since.writes",
        );
        check(
            "when.seen = { since = { runs = 'a' }, at_least = 2@ }",
            "when.seen.at_least",
        );
        check(
            "[[test]]\nafter = [\n{ cwd = 'a' },\n{ command = 'é@",
            "test.after.command",
        );
    }

    #[test]
    fn strings_and_comments_hold_no_keys() {
        check("why = \"\"\"\n[when]\nruns = @1\n\"\"\"", "why");
        check("message = 'a { b' # [c\nact@ion = ", "action");
        check("message = \"open\nact@ion = ", "action");
    }

    #[test]
    fn a_name_means_what_it_does_in_its_table() {
        for (text, expected) in [
            ("[[test]]\ncommand", "A Bash call"),
            ("[when]\ncommand", "A regex on the raw command line"),
            (
                "[when]\ninput.command",
                "Regexes on fields of the tool input",
            ),
            ("[when]\ncomand", "Fire when an act meets these"),
        ] {
            assert_eq!(at(text, text.len()).unwrap().about, expected);
        }
    }
}
