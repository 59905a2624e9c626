//! The code that a line hands to an interpreter such as `python -c`, and the strings in it.
//!
//! The languages are not parsed. Their quotes and comments are alike enough to find the strings.

use super::aliases::unversioned;
use super::line::{Command, Word};
use super::options::{Arg, Args, FlagStyle, is_flag};
use crate::base::words::listed;

struct Interpreter {
    programs: &'static str,
    /// The options whose value is code.
    code_options: &'static str,
    /// Those, and the other options that take a value.
    valued: &'static str,
    /// What starts a comment that runs to the end of its line.
    comment: &'static str,
}

const INTERPRETERS: &[Interpreter] = &[
    Interpreter {
        programs: "python pypy py",
        code_options: "-c",
        valued: "-c -W -X",
        comment: "#",
    },
    Interpreter {
        programs: "node nodejs bun deno tsx ts-node",
        code_options: "-e -p --eval --print",
        valued: "-e -p -r --eval --print --require --import --input-type",
        comment: "//",
    },
    Interpreter {
        programs: "ruby perl Rscript julia",
        code_options: "-e -E",
        valued: "-e -E -I -M -r -i? -F?",
        comment: "#",
    },
    Interpreter {
        programs: "php",
        code_options: "-r",
        valued: "-r -d -c",
        comment: "//",
    },
    Interpreter {
        programs: "lua luajit osascript",
        code_options: "-e",
        valued: "-e -l",
        comment: "--",
    },
];

/// Functions whose first argument is a message or a search pattern.
const TAKE_TEXT: &str = "\
    print puts echo say die warn log error info search match fullmatch findall sub compile RegExp \
    startswith endswith startsWith endsWith includes";
/// Functions whose first argument is a command line.
const TAKE_COMMAND: &str = "system popen Popen run call check_call check_output getoutput \
    exec execSync shell_exec";
/// Functions whose first argument is a path, even if it has spaces.
const TAKE_PATH: &str = "open Path read readFile readFileSync writeFile writeFileSync";

/// What an interpreter is handed.
#[derive(Default)]
pub struct InlineCode<'a> {
    /// The pieces of code, as the line spells them.
    pub pieces: Vec<&'a str>,
    comment: &'static str,
}

impl<'a> InlineCode<'a> {
    /// Has no pieces if the command is no interpreter, or runs a file.
    pub fn of(command: &'a Command) -> Self {
        let name = unversioned(command.program());
        let Some(interpreter) = INTERPRETERS.iter().find(|row| listed(row.programs, name)) else {
            return Self::default();
        };
        Self {
            pieces: interpreter.code_of(command),
            comment: interpreter.comment,
        }
    }

    /// The strings in the code that may be paths.
    pub fn possible_paths(&self) -> Vec<&'a str> {
        let mut paths = Vec::new();
        for code in &self.pieces {
            for Literal { text, callee } in literals(code, self.comment) {
                let has_spaces = text.contains(char::is_whitespace);
                if listed(TAKE_TEXT, callee) {
                    continue;
                }
                if listed(TAKE_COMMAND, callee) {
                    paths.extend(text.split(|c: char| c.is_whitespace() || "<>|;&".contains(c)));
                } else if !has_spaces || listed(TAKE_PATH, callee) {
                    // Perl writes the mode in front of the name, as in `open(F, "<a")`.
                    paths.push(text.trim_start_matches(['<', '>']));
                }
            }
        }
        paths
    }
}

impl Interpreter {
    fn code_of<'a>(&self, command: &'a Command) -> Vec<&'a str> {
        let mut pieces = Vec::new();
        let mut args = Args::with(command.args(), self.valued);
        let mut script: Option<&Word> = None;
        while let Some(arg) = args.next() {
            match arg {
                // The `e` of node's `-pe` is no code, but the option before it.
                Arg::Flag {
                    name: "-p",
                    value: Some("e"),
                } => pieces.extend(next_text(args.rest)),
                Arg::Flag { name, value } if self.takes_code(name) => pieces.extend(value),
                Arg::Flag { .. } => {}
                Arg::Operand(word) if word.text == "eval" => pieces.extend(next_text(args.rest)),
                Arg::Operand(word) => {
                    script = Some(word);
                    break;
                }
            }
        }

        if pieces.is_empty() && script.is_none_or(|word| listed("- /dev/stdin", &word.text)) {
            pieces.extend(command.stdin.as_deref());
        }
        pieces
    }

    fn takes_code(&self, flag: &str) -> bool {
        let mut options = self.code_options.split(' ');
        options.any(|option| is_flag(flag, option, FlagStyle::Clusters))
    }
}

fn next_text(words: &[Word]) -> Option<&str> {
    words.first().map(|word| word.text.as_str())
}

struct Literal<'a> {
    text: &'a str,
    /// The name just before it, which is that of the function whose first argument it is.
    callee: &'a str,
}

fn literals<'a>(code: &'a str, comment: &str) -> Vec<Literal<'a>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(next) = code[at..].chars().next() {
        let (before, rest) = code.split_at(at);
        if rest.starts_with(comment) && (at == 0 || before.ends_with(char::is_whitespace)) {
            at += rest.find('\n').unwrap_or(rest.len());
        } else if let Some(quote) = opening_quote(rest) {
            let text = quoted_text(&rest[quote.len()..], quote);
            let callee = callee_at_end(before);
            found.push(Literal { text, callee });

            at += quote.len() + text.len();
            if code[at..].starts_with(quote) {
                at += quote.len();
            }
        } else {
            at += next.len_utf8();
        }
    }
    found
}

fn opening_quote(code: &str) -> Option<&'static str> {
    let quotes = ["\"\"\"", "'''", "\"", "'", "`"];
    quotes.into_iter().find(|quote| code.starts_with(quote))
}

/// The text up to the closing quote. A plain string also ends with its line, so that a stray quote
/// in a regex hides no more than that.
fn quoted_text<'a>(rest: &'a str, quote: &str) -> &'a str {
    let is_one_line = quote == "'" || quote == "\"";
    let mut characters = rest.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if rest[at..].starts_with(quote) || (is_one_line && character == '\n') {
            return &rest[..at];
        }
    }
    rest
}

fn callee_at_end(code: &str) -> &str {
    // Python marks some strings by a letter in front, as in `f"…"`.
    let unmarked = code.strip_suffix(['f', 'r', 'b']);
    let code = unmarked.filter(|code| code.ends_with('(')).unwrap_or(code);

    let code = code.trim_end_matches([' ', '(']);
    let before_name = code.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    &code[before_name.len()..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::testing::parsed;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let line = parsed(text);
        let code = InlineCode::of(line.commands.last().unwrap());
        assert_eq!(code.possible_paths(), expected, "{text}");
    }

    #[test]
    fn code_comes_from_an_option_or_from_stdin() {
        check(r#"python3.12 -uc 'open("a")'"#, &["a"]);
        check(r#"node -pe 'f("a", `b`)'"#, &["a", "b"]);
        check(r#"deno eval 'f("a")'"#, &["a"]);
        check("python - <<E\nopen('a')\nE", &["a"]);
        check("python run.py -c \"'b'\" <<E\n'a'\nE", &[]);
    }

    #[test]
    fn comments_and_messages_are_no_paths() {
        check("python <<E\n# it's 'a'\nopen('b')\nE", &["b"]);
        check("python <<E\n'''it's\n'a' '''\nprint(f'b', 'c d')\nE", &[]);
        check(r#"python -c 'os.system("cat a")'"#, &["cat", "a"]);
    }
}
