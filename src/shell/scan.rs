//! Quick answers from a line's text, so that most lines need no parsing.
//!
//! The full answer comes from `shell::analyse`, which parses the line, expands its words and finds
//! the files that its commands touch. A [`QuickScan`] only says what `analyse` could find. It may
//! say "perhaps" wrongly, but must never say "no" wrongly. So whenever `analyse` learns a new way
//! to make up a word or to touch a file, this file has to learn of it too.
//!
//! A line's *reach* is the most harmful thing that it could do to a file: read, write or delete.

use std::sync::OnceLock;

use memchr::{memchr_iter, memchr2_iter, memchr3_iter};

use super::files::reach_of;
use super::line::Access;
use crate::base::words::listed;

/// Programs that only look at things.
const READ_ONLY_PROGRAMS: &str = "\
    cd ls pwd cat head tail wc grep rg find echo sleep which tree stat file du df diff sort uniq \
    cut jq date whoami true false";
const READ_ONLY_GIT_SUBCOMMANDS: &str = "status log diff show rev-parse ls-files blame grep";
/// The actions by which `find` does more than look.
const CHANGING_FIND_ACTIONS: &str = "-delete -exec -execdir";
/// What may follow a `>` without being a file.
const SINKS: &[&str] = &["&1", "&2", "/dev/null"];

/// What the text of a line tells without parsing.
pub struct QuickScan {
    /// The line without its quotes and backslashes, so that `r"m"` reads as `rm`.
    bare: String,
    /// The line may put words together from pieces, decode them or make them up. Its text then
    /// proves nothing, and every answer is "perhaps".
    is_opaque: bool,
    redirects_to_file: bool,
    /// Worked out when first asked for, since only questions about files need it.
    reach: OnceLock<Access>,
}

impl QuickScan {
    pub fn new(line: &str) -> Self {
        let BareLine {
            text: bare,
            glues_variable,
        } = BareLine::new(line);
        Self {
            is_opaque: glues_variable || glues_words(&bare) || makes_up_words(line, &bare),
            bare,
            redirects_to_file: redirects_to_file(line),
            reach: OnceLock::new(),
        }
    }

    /// Whether any word of any command in the line could contain the text.
    pub fn may_contain(&self, text: &str) -> bool {
        self.is_opaque || self.bare.contains(text)
    }

    /// Whether a wildcard in the line could stand for the name of a file or folder.
    pub fn may_have_wildcard_for(&self, name: &str) -> bool {
        // `analyse` stands a wildcard in for the files that `find` and `xargs` hand to a command:
        // `find src -delete` deletes `src/*`. So these two count although the line shows no
        // wildcard.
        if self.may_contain("find") || self.may_contain("xargs") {
            return true;
        }
        memchr3_iter(b'*', b'?', b'[', self.bare.as_bytes())
            .any(|at| wildcard_may_match(&self.bare[..at], name))
    }

    /// The most that the line could do to a file.
    pub fn reach(&self) -> Access {
        *self.reach.get_or_init(|| self.work_out_reach())
    }

    fn work_out_reach(&self) -> Access {
        if self.is_opaque {
            return Access::Delete;
        }

        // Text that is piped into a shell may hold a redirection that the line does not show.
        let may_feed_shell = self.bare.contains('|') && self.bare.contains("sh");
        let least = if self.redirects_to_file || may_feed_shell {
            Access::Write
        } else {
            Access::Read
        };
        self.bare
            .as_bytes()
            .split(|byte| !byte.is_ascii_alphanumeric())
            .map(reach_of_bare_word)
            .fold(least, Access::max)
    }
}

/// A line without its quotes and backslashes.
struct BareLine {
    text: String,
    /// Taking them out has joined a variable to the text after it, as in `"$a"b`.
    glues_variable: bool,
}

impl BareLine {
    fn new(line: &str) -> Self {
        let mut text = String::with_capacity(line.len());
        let mut glues_variable = false;
        let mut is_after_variable = false;
        let mut from = 0;
        for at in memchr3_iter(b'\'', b'"', b'\\', line.as_bytes()) {
            let piece = &line[from..at];
            text.push_str(piece);
            // An empty piece lies between two quotes, and leaves a variable before them in view.
            if !piece.is_empty() {
                is_after_variable = piece.trim_end_matches(is_variable_char).ends_with('$');
            }

            let continues_line = line[at..].starts_with("\\\n");
            from = if continues_line { at + 2 } else { at + 1 };
            glues_variable |= is_after_variable && line[from..].starts_with(is_variable_char);
        }
        text.push_str(&line[from..]);

        Self {
            text,
            glues_variable,
        }
    }
}

/// The reach that one word gives a line, such as `Delete` for `rm`.
fn reach_of_bare_word(word: &[u8]) -> Access {
    match word {
        // Without its backslash, `\nrm` reads as `nrm`, so the word is also tried without that
        // letter.
        [b'n' | b't', rest @ ..] => reach_of(word).max(reach_of(rest)),
        _ => reach_of(word),
    }
}

/// Whether a wildcard that follows the text `before` could stand for the name.
fn wildcard_may_match(before: &str, name: &str) -> bool {
    if !name.starts_with('.') {
        return true;
    }
    // A hidden name is matched only by a word that starts as it does, or with an expansion.
    let starts_alike =
        (1..=name.len()).any(|end| before.as_bytes().ends_with(&name.as_bytes()[..end]));
    let before_name = before.trim_end_matches(is_variable_char);
    starts_alike || before_name.ends_with(['$', ')', '}', '`'])
}

/// Whether the character can be part of a variable's name.
fn is_variable_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '@'
}

/// Whether the line has a `>` that may lead to a file.
fn redirects_to_file(line: &str) -> bool {
    memchr_iter(b'>', line.as_bytes())
        .any(|at| !starts_with_sink(line[at + 1..].trim_start_matches(' ')))
}

fn starts_with_sink(text: &str) -> bool {
    SINKS
        .iter()
        .filter_map(|sink| text.strip_prefix(sink))
        .any(|rest| rest.is_empty() || rest.starts_with([' ', ';', '|', '&', ')', '\n']))
}

/// Whether `analyse` could come up with text that the line does not hold: by decoding `$'\x72m'`,
/// by filling in a format, or as the name of a temporary folder.
fn makes_up_words(line: &str, bare: &str) -> bool {
    // The searches for one character are quick, and spare most lines the longer ones.
    (line.contains('$') && (line.contains("$'") || bare.contains("TMPDIR")))
        || (line.contains('%') && bare.contains("printf"))
        || bare.contains("mktemp")
}

/// Whether an expansion could join letters into a word that the line does not spell.
fn glues_words(bare: &str) -> bool {
    let bytes = bare.as_bytes();
    let mut expansion_starts = memchr3_iter(b'$', b'`', b'{', bytes).peekable();
    if expansion_starts.peek().is_none() {
        return false;
    }

    expansion_starts.any(|at| at > 0 && continues_word(bytes, at - 1))
        || has_text_after_expansion(bare)
        || (bare.contains('$') && bare.contains("+="))
}

/// Whether a word goes on after an expansion, as in `${a}b`, `$(a)b` or `$a.b`.
fn has_text_after_expansion(bare: &str) -> bool {
    let bytes = bare.as_bytes();
    let mut parentheses = memchr_iter(b')', bytes);
    memchr2_iter(b'`', b'}', bytes).any(|at| continues_word(bytes, at + 1))
        || (bare.contains("$(") && parentheses.any(|at| continues_word(bytes, at + 1)))
        || bare.split('$').skip(1).any(has_text_after_variable)
}

/// Whether the byte at this offset would be one word with an expansion next to it.
fn continues_word(bytes: &[u8], at: usize) -> bool {
    bytes
        .get(at)
        .is_some_and(|byte| byte.is_ascii_alphanumeric() || b"-_.$`{/+".contains(byte))
}

/// Whether a word goes on after the variable that the text starts with, given without its `$`.
fn has_text_after_variable(text: &str) -> bool {
    const JOINERS: [char; 3] = ['-', '.', '+'];

    // The names of `$1`, `$@` and `$*` end after one character, whatever follows.
    match text.strip_prefix(|c: char| c.is_ascii_digit() || c == '@' || c == '*') {
        Some(rest) => rest.starts_with(is_variable_char) || rest.starts_with(JOINERS),
        None => text
            .trim_start_matches(is_variable_char)
            .starts_with(JOINERS),
    }
}

/// Whether the line seems to change nothing. Unlike a [`QuickScan`], this is only a guess.
pub fn is_read_only(line: &str) -> bool {
    if redirects_to_file(line) || line.contains("$(") {
        return false;
    }
    line.split([';', '|', '\n'])
        .flat_map(|part| part.split("&&"))
        .all(is_read_only_command)
}

fn is_read_only_command(command: &str) -> bool {
    let mut words = command.split_whitespace();
    match words.next() {
        None => true,
        Some("git") => words
            .next()
            .is_some_and(|subcommand| listed(READ_ONLY_GIT_SUBCOMMANDS, subcommand)),
        Some("find") => !words.any(|word| listed(CHANGING_FIND_ACTIONS, word)),
        Some(program) => listed(READ_ONLY_PROGRAMS, program),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_ruled_out_only_if_nothing_could_spell_it() {
        for (line, expected) in [
            ("git push", true),
            ("git pu's'\\h", true),
            ("git pu\\\nsh", true),
            ("git pu$x", true),
            ("git ${x}sh", true),
            ("git \"$x\"sh", true),
            ("git $1sh", true),
            ("git pu{sh,ll}", true),
            (r"git $'\x70ush'", true),
            ("printf 'git pu%s' sh | bash", true),
            ("git status", false),
            ("git log \"$branch\"", false),
        ] {
            assert_eq!(QuickScan::new(line).may_contain("push"), expected, "{line}");
        }
    }

    #[test]
    fn a_hidden_name_needs_a_wildcard_that_starts_like_it() {
        for (line, name, expected) in [
            ("cat *", "notes", true),
            ("cat *", ".env", false),
            ("cat .e*", ".env", true),
            ("cat $x*", ".env", true),
            ("find . -delete", ".env", true),
            ("cat a", "notes", false),
        ] {
            let found = QuickScan::new(line).may_have_wildcard_for(name);
            assert_eq!(found, expected, "{name} in {line}");
        }
    }

    #[test]
    fn reach_is_the_worst_that_a_word_allows() {
        for (line, expected) in [
            ("cat a 2>&1 > /dev/null", Access::Read),
            ("cat a > b", Access::Write),
            ("sed -i p a", Access::Write),
            ("cp a b && /bin/rm a", Access::Delete),
            (r"echo -e 'ls;\nrm a' | sh", Access::Delete),
            ("r${x} a", Access::Delete),
        ] {
            assert_eq!(QuickScan::new(line).reach(), expected, "{line}");
        }
    }

    #[test]
    fn a_line_is_read_only_if_all_its_commands_are() {
        for (line, expected) in [
            ("cd api && git status; ls | wc -l", true),
            ("find . -name a 2>/dev/null", true),
            ("find . -delete", false),
            ("ls && git push", false),
            ("ls > list", false),
            ("echo $(make)", false),
        ] {
            assert_eq!(is_read_only(line), expected, "{line}");
        }
    }
}
