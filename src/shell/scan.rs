//! Quick answers from a line's text, so that most lines need no parsing.
//!
//! The full answer comes from `shell::analyse`. A [`QuickScan`] only says what `analyse` could
//! find: it may say "perhaps" wrongly, but never "no". So it lists what is safe, and says "perhaps"
//! to all else. A line is *plain* if it has only the syntax that this file names, which expands to
//! nothing, and only the commands that `harmless` names. The words of a plain line are those that
//! it spells.

use super::harmless::{self, KnownUse, known_use};
use super::line::{Access, UNKNOWN_FOLDER, Word};
use super::{files, nesting, zsh};
use crate::base::pairs::LetterPairs;
use crate::base::{glob, path};

/// A longer line is left to `analyse`, which has limits of its own.
const MAX_PLAIN_BYTES: usize = 4096;
/// Besides letters and digits, what the shell leaves in a word as it is, or takes for a wildcard.
const PLAIN_PUNCTUATION: &[u8] = b"-_./:,=+@%^*?";
/// Redirections that touch no file.
const SINKS: [&str; 7] = [
    "2>&1",
    ">&2",
    "2>/dev/null",
    "2> /dev/null",
    ">/dev/null",
    "> /dev/null",
    "&>/dev/null",
];
/// What may stand between two commands. One that starts like another comes before it.
const SEPARATORS: [&str; 5] = ["&&", "||", "|", ";", "\n"];
/// Follows each word in [`PlainLine::words`].
const WORD_END: char = '\0';

/// What the text of a line tells without parsing.
pub struct QuickScan {
    /// `None` if the line is not plain.
    plain: Option<Box<PlainLine>>,
}

struct PlainLine {
    /// The words of all its commands, without their quotes.
    words: String,
    /// The most that it does to a file that it names.
    reach: Access,
    /// Of the names of its programs.
    programs: LetterPairs,
}

impl QuickScan {
    pub fn new(line: &str) -> Self {
        let plain = PlainLine::read(line).map(Box::new);
        Self { plain }
    }

    /// The scan of a line whose text tells nothing without parsing.
    pub fn inconclusive() -> Self {
        Self { plain: None }
    }

    /// Allows for the user's own wrappers, which can make any program start another.
    pub fn with_wrappers(mut self, wrappers: &[String]) -> Self {
        let mut programs = wrappers
            .iter()
            .filter_map(|wrapper| wrapper.split_whitespace().next());
        if programs.any(|program| self.may_contain(path::name(program))) {
            self.plain = None;
        }
        self
    }

    /// Whether any word of any command in the line could contain the text.
    pub fn may_contain(&self, text: &str) -> bool {
        self.plain
            .as_ref()
            .is_none_or(|plain| plain.words.contains(text))
    }

    /// The pairs in the names of the line's programs; `None` if it takes parsing to tell.
    pub fn programs(&self) -> Option<&LetterPairs> {
        Some(&self.plain.as_ref()?.programs)
    }

    /// The pairs in all words of the line.
    pub fn words(&self) -> LetterPairs {
        let plain = self.plain.as_ref();
        plain.map_or(LetterPairs::ALL, |plain| LetterPairs::of(&plain.words))
    }

    /// Whether a word could stand for files that it does not spell. Quotes make no difference,
    /// since a program may expand a pattern by itself, as `rg -g` does.
    pub fn may_have_wildcard(&self) -> bool {
        self.plain
            .as_ref()
            .is_none_or(|plain| plain.words.contains(['*', '?', '[', '{']))
    }

    /// The most that any target of the line could have done to it.
    pub fn reach(&self) -> Access {
        self.plain
            .as_ref()
            .map_or(Access::Delete, |plain| plain.reach)
    }
}

impl PlainLine {
    fn read(line: &str) -> Option<Self> {
        if line.len() > MAX_PLAIN_BYTES || line.contains(WORD_END) {
            return None;
        }
        let mut plain = Self {
            words: String::with_capacity(line.len() + 1),
            reach: Access::Read,
            programs: LetterPairs::default(),
        };

        let mut rest = plain.read_command(line.trim_matches([' ', '\n']))?;
        while !rest.is_empty() {
            let next = SEPARATORS.iter().find_map(|each| rest.strip_prefix(each))?;
            rest = plain.read_command(after_blanks(next.trim_start_matches([' ', '\n'])))?;
        }
        // A line that `analyse` refuses is judged in another way.
        nesting::is_shallow(line).then_some(plain)
    }

    /// Reads the command that the text starts with, and gives the text after it.
    fn read_command<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let start = self.words.len();
        let mut rest = self.read_word(text)?;
        loop {
            rest = after_blanks(rest);
            if let Some(after) = after_sink(rest) {
                rest = after;
            } else if is_at_word_end(rest) {
                break;
            } else {
                rest = self.read_word(rest)?;
            }
        }

        let words: Vec<&str> = self.words[start..].split_terminator(WORD_END).collect();
        let (program, args) = words.split_first()?;
        let known = known_use(program, args)?;

        let innermost = harmless::without_runners(&words);
        for word in &words[..=words.len() - innermost.len()] {
            self.programs.add(word);
        }
        if known == KnownUse::MayChangeFiles {
            self.reach = self.reach.max(reach_of(innermost));
        }
        Some(rest)
    }

    /// Reads the word that the text starts with, and gives the text after it.
    fn read_word<'a>(&mut self, mut rest: &'a str) -> Option<&'a str> {
        if zsh::command_after_equals(rest).is_some() {
            return None;
        }
        while !is_at_word_end(rest) {
            if let Some(quoted) = rest.strip_prefix('\'') {
                let (inside, after) = quoted.split_once('\'')?;
                self.words.push_str(inside);
                rest = after;
            } else if let Some(quoted) = rest.strip_prefix('"') {
                let (inside, after) = quoted.split_once('"')?;
                if !is_plain_in_double_quotes(inside) {
                    return None;
                }
                self.words.push_str(inside);
                rest = after;
            } else {
                let (unquoted, after) = rest.split_at(plain_length(rest)?);
                self.words.push_str(unquoted);
                rest = after;
            }
        }
        self.words.push(WORD_END);
        Some(rest)
    }
}

/// The most that a command with these plain words does to a file that it names.
fn reach_of(texts: &[&str]) -> Access {
    let as_word = |text: &&str| Word {
        is_glob: glob::is_wild(text),
        ..Word::plain(*text)
    };
    let words: Vec<Word> = texts.iter().map(as_word).collect();
    // Of all folders, one that is not the project's top gives the most targets.
    let targets = files::targets(&words, UNKNOWN_FOLDER, "/", None);
    let accesses = targets.iter().map(|target| target.access);
    accesses.max().unwrap_or(Access::Read)
}

fn is_at_word_end(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', '\n', ';', '|', '&'])
}

/// The text after any spaces and continued line ends.
fn after_blanks(text: &str) -> &str {
    let mut rest = text.trim_start_matches(' ');
    while let Some(next_line) = rest.strip_prefix("\\\n") {
        rest = next_line.trim_start_matches(' ');
    }
    rest
}

fn after_sink(text: &str) -> Option<&str> {
    let after = SINKS.iter().find_map(|sink| text.strip_prefix(sink))?;
    is_at_word_end(after).then_some(after)
}

/// How many bytes at the start of unquoted text mean just themselves; `None` if none does.
fn plain_length(text: &str) -> Option<usize> {
    let mut length = 0;
    let mut follows_letter = false;
    for byte in text.bytes() {
        // After a letter, as in `HEAD~2`, a tilde is not the home folder.
        let is_plain = byte.is_ascii_alphanumeric()
            || PLAIN_PUNCTUATION.contains(&byte)
            || (byte == b'~' && follows_letter);
        if !is_plain {
            break;
        }
        follows_letter = byte.is_ascii_alphanumeric();
        length += 1;
    }
    (length > 0).then_some(length)
}

/// Whether nothing in the text is expanded, and each backslash stays, as in `"a\|b"`.
fn is_plain_in_double_quotes(inside: &str) -> bool {
    let mut after_backslashes = inside.split('\\').skip(1);
    // An exit status is never known, so `$?` stays as it is written.
    let mut after_dollars = inside.split('$').skip(1);
    !inside.contains('`')
        && !inside.contains("\\$")
        && after_dollars.all(|after| after.starts_with('?'))
        && after_backslashes.all(|after| !after.is_empty() && !after.starts_with('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::analyse;
    use crate::shell::testing::ENV;

    #[test]
    fn a_word_is_ruled_out_only_if_nothing_could_spell_it() {
        for (line, expected) in [
            ("git push", true),
            ("git pu's'\"h\"", true),
            ("git pu\\\nsh", true),
            ("git log \"$x\"", true),
            ("git log pu{sh,ll}", true),
            ("ls ~", true),
            ("pwd | xargs ls", true),
            ("unheard-of", true),
            ("git status", false),
            (
                "cd api && git diff HEAD~2 2>&1 | grep \"a\\|b\" '$x'",
                false,
            ),
            ("go test ./... >/dev/null\n\ngit commit -m 'a; b'\n", false),
        ] {
            assert_eq!(QuickScan::new(line).may_contain("push"), expected, "{line}");
        }
    }

    #[test]
    fn a_line_reaches_as_far_as_its_commands_do() {
        for (line, expected) in [
            ("cat a 2>&1 > /dev/null", Access::Read),
            ("grep rm a | sort -u", Access::Read),
            ("sed -n 1,5p a", Access::Read),
            ("sed -n 1,5p -i a", Access::Write),
            ("go test ./... && git commit -m 'rm a'", Access::Read),
            ("go build -o a", Access::Write),
            ("uv run npx prettier --write a", Access::Write),
            ("cat a > /dev/null.txt", Access::Delete),
            ("ls && rm a", Access::Delete),
            (r"echo -e 'ls\nrm a' | sh", Access::Delete),
            ("git clean -fd", Access::Delete),
        ] {
            assert_eq!(QuickScan::new(line).reach(), expected, "{line}");
        }
    }

    #[test]
    fn a_wrapper_of_the_user_may_do_anything() {
        let wrappers = ["bin/cat --then".to_owned()];
        for (line, expected) in [("cat --then rm a", Access::Delete), ("ls", Access::Read)] {
            let scan = QuickScan::new(line).with_wrappers(&wrappers);
            assert_eq!(scan.reach(), expected, "{line}");
        }
    }

    #[test]
    fn a_plain_line_has_the_words_that_parsing_finds() {
        let pieces = [
            " ",
            " ",
            " ",
            "a",
            "2",
            "-",
            "=",
            "*",
            "?",
            "~",
            "/",
            ":",
            "@",
            "%",
            "^",
            "+",
            ",",
            "'",
            "\"",
            "''",
            "'$a'",
            "\"\\|\"",
            "\"!é\"",
            "\\",
            "$",
            "#",
            "(",
            "{",
            "&",
            ";",
            "|",
            "\n",
            "; ls ",
            "|cat ",
            "&& cd ",
            "2>&1",
            ">&2",
            " \\\n",
            "\"a $?\"",
            "\"\\$?\"",
            "&>/dev/null",
            "> /dev/null",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut plain_count = 0;

        for _ in 0..50_000 {
            let mut text = String::from("echo ");
            for _ in 0..rng.usize(..8) {
                text.push_str(pieces[rng.usize(..pieces.len())]);
            }
            let Some(plain) = PlainLine::read(&text) else {
                continue;
            };
            plain_count += 1;

            let line = analyse(&text, &ENV);
            let words = line.commands.iter().flat_map(|command| &command.words);
            let parsed: Vec<&str> = words.map(|word| word.text.as_str()).collect();
            let scanned: Vec<&str> = plain.words.split_terminator(WORD_END).collect();
            assert_eq!(scanned, parsed, "{text:?}");
        }
        assert!(plain_count > 5000);
    }
}
