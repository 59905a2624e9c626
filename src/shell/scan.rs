//! Quick answers from a line's text, so that most lines need no parsing.
//!
//! A `Scan` may say "perhaps" wrongly, but never "no".

use std::sync::OnceLock;

use super::Access;
use super::files::reach_of;
use crate::base::words::listed;

/// A line with its quoting removed.
pub struct QuickScan {
    bare: String,
    /// Words can be put together from pieces, decoded or made up, so the text proves nothing.
    is_opaque: bool,
    redirects: bool,
    reach: OnceLock<Access>,
}

impl QuickScan {
    pub fn new(line: &str) -> Self {
        let mut bare = String::with_capacity(line.len());
        let (mut from, mut after_variable, mut glues_variable) = (0, false, false);
        for at in memchr::memchr3_iter(b'\'', b'"', b'\\', line.as_bytes()) {
            bare.push_str(&line[from..at]);
            if from < at {
                after_variable = line[from..at].trim_end_matches(is_in_name).ends_with('$');
            }
            from = at + if line[at..].starts_with("\\\n") { 2 } else { 1 };
            // Without its quotes, `"$a"b` would read as one variable.
            glues_variable |= after_variable && line[from..].starts_with(is_in_name);
        }
        bare.push_str(&line[from..]);
        let is_opaque = glues_variable
            || glues_words(&bare)
            || (line.contains('$') && (line.contains("$'") || bare.contains("TMPDIR")))
            || (line.contains('%') && bare.contains("printf"))
            || bare.contains("mktemp");
        Self {
            bare,
            is_opaque,
            redirects: redirects_to_file(line),
            reach: OnceLock::new(),
        }
    }

    /// Whether any word of any command in the line could contain the text.
    pub fn may_contain(&self, text: &str) -> bool {
        self.is_opaque || self.bare.contains(text)
    }

    /// Whether a wildcard in the line could stand for the name of a file or folder.
    pub fn may_have_wildcard_for(&self, name: &str) -> bool {
        // A hidden name is reached only by a word that starts as it does, or with an expansion.
        let may_lead_to_name = |before: &str| {
            !name.starts_with('.')
                || (1..=name.len()).any(|end| before.as_bytes().ends_with(&name.as_bytes()[..end]))
                || before
                    .trim_end_matches(is_in_name)
                    .ends_with(['$', ')', '}', '`'])
        };
        let mut wildcards = memchr::memchr3_iter(b'*', b'?', b'[', self.bare.as_bytes());
        self.may_contain("find")
            || self.may_contain("xargs")
            || wildcards.any(|at| may_lead_to_name(&self.bare[..at]))
    }

    /// The most that the line could do to a file.
    pub fn reach(&self) -> Access {
        *self.reach.get_or_init(|| {
            if self.is_opaque {
                return Access::Delete;
            }
            let writes = self.redirects || (self.bare.contains('|') && self.bare.contains("sh"));
            // A word may follow an escape such as `\n`, whose letter is still there.
            let of_word = |word: &[u8]| match word {
                [b'n' | b't', rest @ ..] => reach_of(word).max(reach_of(rest)),
                _ => reach_of(word),
            };
            let words = self
                .bare
                .as_bytes()
                .split(|byte| !byte.is_ascii_alphanumeric());
            words.map(of_word).fold(
                if writes { Access::Write } else { Access::Read },
                Access::max,
            )
        })
    }
}

/// Whether the character can be part of a variable's name.
fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_@".contains(c)
}

fn redirects_to_file(line: &str) -> bool {
    let ends = |rest: &str| rest.is_empty() || rest.starts_with([' ', ';', '|', '&', ')', '\n']);
    let is_sink = |target: &str| {
        ["&1", "&2", "/dev/null"]
            .iter()
            .any(|sink| target.strip_prefix(sink).is_some_and(ends))
    };
    memchr::memchr_iter(b'>', line.as_bytes())
        .any(|at| !is_sink(line[at + 1..].trim_start_matches(' ')))
}

/// Whether an expansion could join letters into a word that the line does not spell.
fn glues_words(bare: &str) -> bool {
    let bytes = bare.as_bytes();
    let is_letter = |at: usize| {
        bytes
            .get(at)
            .is_some_and(|b| b.is_ascii_alphanumeric() || b"-_.$`{/+".contains(b))
    };
    let mut expansions = memchr::memchr3_iter(b'$', b'`', b'{', bytes).peekable();
    if expansions.peek().is_none() {
        return false;
    }
    let goes_on = |variable: &str| match variable
        .strip_prefix(|c: char| c.is_ascii_digit() || "@*".contains(c))
    {
        Some(rest) => rest.starts_with(|c| is_in_name(c) || "-.+".contains(c)),
        None => variable
            .trim_start_matches(is_in_name)
            .starts_with(['-', '.', '+']),
    };
    expansions.any(|at| at > 0 && is_letter(at - 1))
        || memchr::memchr2_iter(b'`', b'}', bytes).any(|at| is_letter(at + 1))
        || (bare.contains("$(") && memchr::memchr_iter(b')', bytes).any(|at| is_letter(at + 1)))
        || bare.split('$').skip(1).any(goes_on)
        || (bare.contains('$') && bare.contains("+="))
}

/// Whether the line seems to change nothing.
pub fn is_read_only(line: &str) -> bool {
    const LOOKING: &str = "cd ls pwd cat head tail wc grep rg find echo sleep which tree stat file du df diff sort uniq \
        cut jq date whoami true";
    const LOOKING_GIT: &str = "status log diff show rev-parse ls-files blame grep";
    let looks = |command: &str| {
        let mut words = command.split_whitespace();
        match words.next() {
            Some("git") => words
                .next()
                .is_some_and(|subcommand| listed(LOOKING_GIT, subcommand)),
            Some("find") => words.all(|word| !listed("-delete -exec -execdir", word)),
            program => program.is_none_or(|program| listed(LOOKING, program)),
        }
    };
    !redirects_to_file(line)
        && !line.contains("$(")
        && line
            .split([';', '|', '\n'])
            .flat_map(|part| part.split("&&"))
            .all(looks)
}
