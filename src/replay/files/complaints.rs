//! Finds the places that a linter's output points at.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A remark on one line of a file.
#[derive(Debug, PartialEq)]
pub struct LinterRemark {
    /// As the linter spells it; empty if it names none.
    pub file: String,
    pub line: usize,
    pub message: String,
}

static COLOURS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[mK]"));
/// `--> src/a.rs:12:3`, under its message.
static ARROW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:-->|┌─|╭─\[) ?(?<file>.+?):(?<line>\d+)"));
/// `  12:3  error  …`, under its file.
static INDENTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s+(?<line>\d+):\d+\s+(?<message>.*)"));
static WITH_FILE: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^\s*(?:\[\w+\] )?(?<file>[^:]+): (?<message>.*) \((?<line>\d+):\d+\)$",
        r#"^\s*(?:File "|In )(?<file>.+?)"?,? line (?<line>\d+)[:,]?(?<message>.*)"#,
        r"^(?<file>[^:]+?)\((?<line>\d+),\d+\):(?<message>.*)",
        r"^\s*(?:\w+: )?(?<file>[^:]*[^:\d][^:]*):(?<line>\d+)(?::\d+)?(?:[: ](?<message>.*))?$",
    ]
    .map(pattern)
});
/// `12:…`, as `grep -n` prints it for one file.
static BARE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?<line>\d+):(?:\d+:)?(?<message>.*)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub fn remarks(output: &str, most: usize) -> Vec<LinterRemark> {
    let output = COLOURS.replace_all(output, "");
    let mut remarks = Vec::new();
    // The latest line that is no remark: a file's name, or a message.
    let mut heading = "";
    for line in output.lines() {
        if let Some(found) = ARROW.captures(line) {
            remarks.extend(remark(&found, "", heading));
        } else if let Some(found) = INDENTED.captures(line) {
            remarks.extend(remark(&found, heading, ""));
        } else if let Some(found) = BARE.captures(line) {
            remarks.extend(remark(&found, "", ""));
        } else if let Some(found) = WITH_FILE.iter().find_map(|form| form.captures(line)) {
            remarks.extend(remark(&found, "", ""));
        } else if !line.trim().is_empty() {
            heading = line;
        }
        if remarks.len() >= most {
            break;
        }
    }
    remarks
}

/// `file` and `message` stand in for what the line itself does not have.
fn remark(found: &Captures, file: &str, message: &str) -> Option<LinterRemark> {
    let file = found.name("file").map_or(file, |part| part.as_str());
    let message = found.name("message").map_or(message, |part| part.as_str());
    let words: Vec<&str> = message
        .trim_start_matches([' ', '-'])
        .split_whitespace()
        .collect();
    Some(LinterRemark {
        file: file.trim().into(),
        line: found["line"].parse().ok()?,
        message: words.join(" "),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_forms_are_read() {
        for (output, expected) in [
            ("a.py:12:3: F401 unused", "a.py 12 F401 unused"),
            ("\x1b[1ma b.py\x1b[0m:12: error: x", "a b.py 12 error: x"),
            ("vet: ./a.go:12:3: undefined", "./a.go 12 undefined"),
            ("a.ts(12,3): error TS1: x", "a.ts 12 error TS1: x"),
            ("a.ts:12:3 - error TS1: x", "a.ts 12 error TS1: x"),
            (
                "error[E1]: x\n  --> src/a.rs:12:3\n   |",
                "src/a.rs 12 error[E1]: x",
            ),
            (
                "\n/s/a.js\n  12:3  error  x  semi\n\n1 problem",
                "/s/a.js 12 error x semi",
            ),
            (
                "[error] a.js: SyntaxError: x (12:3)",
                "a.js 12 SyntaxError: x",
            ),
            ("  File \"a.py\", line 12", "a.py 12 "),
            ("12:TODO", " 12 TODO"),
            ("All checks passed!", ""),
        ] {
            let found = remarks(output, 9).into_iter();
            let found = found.map(|one| format!("{} {} {}", one.file, one.line, one.message));
            assert_eq!(found.collect::<String>(), expected, "{output}");
        }
    }
}
