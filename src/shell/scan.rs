//! Quick answers from a line's text, so that most lines need no parsing.
//!
//! A `Scan` may say "perhaps" wrongly, but never "no".

use std::sync::OnceLock;

use super::files::WRITING_WORDS;
use crate::base::words::listed;

/// A line with its quoting removed.
pub struct Scan {
    bare: String,
    /// Words can be put together from pieces, or decoded, so the text proves nothing.
    is_opaque: bool,
    may_write: OnceLock<bool>,
    may_reach_unnamed: OnceLock<bool>,
}

impl Scan {
    pub fn new(line: &str) -> Self {
        let mut bare = String::with_capacity(line.len());
        let mut from = 0;
        for at in memchr::memchr3_iter(b'\'', b'"', b'\\', line.as_bytes()) {
            bare.push_str(&line[from..at]);
            from = at + if line[at..].starts_with("\\\n") { 2 } else { 1 };
        }
        bare.push_str(&line[from..]);
        let is_opaque = line.contains("$'") || glues_words(&bare) || (line.contains('%') && bare.contains("printf"));
        Self { bare, is_opaque, may_write: OnceLock::new(), may_reach_unnamed: OnceLock::new() }
    }

    /// Whether any word of any command in the line could contain the text.
    pub fn may_contain(&self, text: &str) -> bool {
        self.is_opaque || self.bare.contains(text)
    }

    /// Whether the line could touch a file whose name it does not spell: through a wildcard, or with its folder.
    pub fn may_reach_unnamed(&self) -> bool {
        *self.may_reach_unnamed.get_or_init(|| {
            crate::base::glob::is_wild(&self.bare)
                || ["rm", "mv", "trash", "find", "mktemp", "TMPDIR"].iter().any(|word| self.bare.contains(word))
        })
    }

    /// Whether the line could write or delete a file.
    pub fn may_write(&self) -> bool {
        *self.may_write.get_or_init(|| {
            let to_file = |(at, _): (usize, _)| {
                let rest = self.bare[at + 1..].trim_start_matches(' ');
                let ends = |rest: &str| rest.is_empty() || rest.starts_with([' ', ';', '|', '&', ')', '\n']);
                !["&1", "&2", "/dev/null"].iter().any(|sink| rest.strip_prefix(sink).is_some_and(ends))
            };
            // A word may follow an escape such as `\n`, whose letter is still there.
            let is_writer = |word: &str| {
                let word = word.trim_start_matches('-');
                let is_listed = |word| word == "delete" || listed(WRITING_WORDS, word);
                (2..=9).contains(&word.len())
                    && (is_listed(word) || word.strip_prefix(['n', 't']).is_some_and(is_listed))
            };
            self.is_opaque
                || self.bare.match_indices('>').any(to_file)
                || self.bare.split(|c: char| !c.is_ascii_alphanumeric()).any(is_writer)
                || (self.bare.contains('|') && self.bare.contains("sh"))
        })
    }
}

/// Whether an expansion could join letters into a word that the line does not spell.
fn glues_words(bare: &str) -> bool {
    let bytes = bare.as_bytes();
    let is_letter = |at: usize| bytes.get(at).is_some_and(|b| b.is_ascii_alphanumeric() || b"-_.$`{/+".contains(b));
    let mut expansions = memchr::memchr3_iter(b'$', b'`', b'{', bytes).peekable();
    if expansions.peek().is_none() {
        return false;
    }
    expansions.any(|at| at > 0 && is_letter(at - 1))
        || memchr::memchr2_iter(b')', b'}', bytes).any(|at| is_letter(at + 1))
        || memchr::memchr_iter(b'`', bytes).any(|at| is_letter(at + 1))
        || bare
            .split('$')
            .skip(1)
            .any(|rest| rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with(['-', '.', '+']))
        || bare.contains("+=")
}

/// Whether the line seems to change nothing.
pub fn is_read_only(line: &str) -> bool {
    const LOOKING: &str = "cd ls pwd cat head tail wc grep rg find echo sleep which tree stat file du df diff sort uniq \
        cut jq date whoami true";
    const LOOKING_GIT: &str = "status log diff show rev-parse ls-files blame grep";
    let redirects = line.matches('>').count() > line.matches(">&").count() + line.matches(">/dev/null").count();
    let looks = |command: &str| {
        let mut words = command.split_whitespace();
        match words.next() {
            Some("git") => words.next().is_some_and(|subcommand| listed(LOOKING_GIT, subcommand)),
            Some("find") => words.all(|word| !listed("-delete -exec -execdir", word)),
            program => program.is_none_or(|program| listed(LOOKING, program)),
        }
    };
    !redirects && !line.contains("$(") && line.split([';', '|', '\n']).flat_map(|part| part.split("&&")).all(looks)
}
