//! Replaces folders in a text by others: in a hook's code, in a command, or in a script's output.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// An entry of `/tmp`, whose name may come from a variable, and a `*` after it.
static ENTRY_OF_TMP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"/tmp/(\.?[\w${][\w.${}-]*)(\*)?").expect("the pattern is fixed, and tested")
});

/// Paths, each with the one that takes its place.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PathMoves {
    /// The longest comes first, so that a folder does not win over one inside it.
    moves: Vec<PathMove>,
}

#[derive(Clone, Serialize, Deserialize)]
struct PathMove {
    from: String,
    to: String,
}

impl PathMoves {
    /// Of two moves of one path, the first counts.
    pub fn add(&mut self, from: &str, to: &str) {
        if from.len() > 1 {
            let at = self.moves.partition_point(|it| it.from.len() >= from.len());
            let (from, to) = (from.into(), to.into());
            self.moves.insert(at, PathMove { from, to });
        }
    }

    pub fn extend(&mut self, other: &Self) {
        for PathMove { from, to } in &other.moves {
            self.add(from, to);
        }
    }

    /// Moves the paths that stand by themselves, and not as a part of another.
    pub fn apply(&self, text: &str) -> String {
        self.replace(text, starts_path)
    }

    /// For scratch paths, which are no part of any other, and may follow an escape such as `\n`.
    pub fn apply_anywhere(&self, text: &str) -> String {
        self.replace(text, |_| true)
    }

    /// Where the path goes, if it starts as one with a variable does, such as `/tmp/seen-$id`.
    pub fn by_start(&self, path: &str) -> Option<String> {
        self.moves.iter().find_map(|PathMove { from, to }| {
            let (start, open_end) = from.split_at(from.find('$')?);
            let rest = path.strip_prefix(start).filter(|_| !start.ends_with('/'))?;
            Some(format!("{}{rest}", to.strip_suffix(open_end)?))
        })
    }

    /// The same moves, for paths within the strings of a JSON text.
    pub fn within_json(&self) -> Self {
        let mut escaped = self.clone();
        for PathMove { to, .. } in &mut escaped.moves {
            *to = to.replace('\\', r"\\").replace('"', r#"\""#);
        }
        escaped
    }

    fn replace(&self, text: &str, may_follow: fn(&str) -> bool) -> String {
        let mut moved = String::with_capacity(text.len());
        let mut done = 0;
        for (at, _) in text.match_indices('/') {
            if at >= done
                && may_follow(&text[..at])
                && let Some(found) = self.moves.iter().find(|it| it.begins(&text[at..]))
            {
                moved += &text[done..at];
                moved += &found.to;
                done = at + found.from.len();
            }
        }
        moved + &text[done..]
    }
}

impl PathMove {
    fn begins(&self, text: &str) -> bool {
        // A full stop may end a sentence, where it does not start an extension.
        text.strip_prefix(&self.from)
            .is_some_and(|rest| !rest.trim_start_matches('.').starts_with(is_of_name))
    }
}

fn is_of_name(character: char) -> bool {
    character.is_alphanumeric() || "_-@+".contains(character)
}

/// Whether a slash after this text is the start of a path.
fn starts_path(before: &str) -> bool {
    let is_continued = before.ends_with(is_of_name) || before.ends_with(['.', '/', '~', '}', ')']);
    // In `"$HOME"/tmp`, the quote closes a part of the same word.
    let closes_quote = before
        .strip_suffix('"')
        .is_some_and(|quoted| quoted.ends_with(is_of_name) || quoted.ends_with(['}', ')']));
    before.ends_with(":-") || !(is_continued || closes_quote)
}

/// The names in `/tmp` that code has as files of its own, rather than as patterns.
pub fn names_in_tmp(code: &str) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for found in ENTRY_OF_TMP.captures_iter(code) {
        let name = found.get(1).map_or("", |name| name.as_str());
        // These follow a regular expression, as in `sed /tmp/d` and `/tmp/i.test(path)`.
        let is_flag = matches!(name.split('.').next(), Some("d" | "p" | "g" | "i"))
            || matches!(name, ".test" | ".exec");
        if !is_flag && found.get(2).is_none() {
            names.insert(name);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_moved() {
        let mut moves = PathMoves::default();
        moves.add("/shop", "/A");
        moves.add("/shop/docs", "/B");
        for (text, expected) in [
            (
                "cd /shop && ls '/shop/a' >/shop/docs/b",
                "cd /A && ls '/A/a' >/B/b",
            ),
            ("It is in /shop.", "It is in /A."),
            ("${DIR:-/shop}", "${DIR:-/A}"),
            ("/shop-api /shop.old /x/shop", "/shop-api /shop.old /x/shop"),
            (r#"~/shop "$HOME"/shop"#, r#"~/shop "$HOME"/shop"#),
        ] {
            assert_eq!(moves.apply(text), expected);
        }
    }

    #[test]
    fn patterns_are_no_files_in_tmp() {
        let code = r#"echo >/tmp/x; f="/tmp/seen-$id/a"; case $p in /tmp/*|/tmp/claude-*) ;; esac
            p.startswith("/tmp/"); /tmp/i.test(p); /tmp/.test(p"#;
        let names = names_in_tmp(code);
        assert!(names.contains("x") && names.contains("seen-$id"));
        assert_eq!(names.len(), 2);
    }
}
