//! Hands text to the parser, and works round what it does not take.
//!
//! Every repair keeps the length of the text, so that the spans hold for the text as written.

use std::borrow::Cow;
use std::ops::Range;

use shuck_ast as ast;
use shuck_parser::parser::{ParseResult, Parser, ShellDialect};

use super::quoting;

/// The parser takes about 1,000 links in one chain of `&&` and `||`. This many cuts are enough for
/// the most commands that a line may have.
const MAX_CUTS: usize = 12;
/// Text with fewer `&` and `|` than this cannot hold a chain that is too long.
const LONG_CHAIN_BYTES: usize = 1000;

/// The tree of some shell code.
pub struct SyntaxTree {
    pub body: ast::StmtSeq,
    /// It is not bash's reading of the text as written.
    pub is_second_try: bool,
}

/// Reads the text as bash, or else as zsh, which runs the agent's commands on macOS.
pub fn parse(text: &str) -> Option<SyntaxTree> {
    let text = &*without_force_marks(text);
    let as_bash = Parser::new(text).parse();
    if has_foreach_loop(text, &as_bash.file.body) {
        return None;
    }
    if as_bash.is_ok() {
        return Some(SyntaxTree {
            body: as_bash.file.body,
            is_second_try: false,
        });
    }

    let parsed = with_chains_cut(text, as_bash)
        .unwrap_or_else(|| Parser::with_dialect(text, ShellDialect::Zsh).parse());
    parsed.is_ok().then_some(SyntaxTree {
        body: parsed.file.body,
        is_second_try: true,
    })
}

/// Where zsh's groups stand that the parser has taken for subshells. It ends a command before the
/// `(` of `rm src/(a|b)` without a complaint.
pub fn misread_groups(sequence: &ast::StmtSeq, source: &str) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    for (previous, statement) in sequence.iter().zip(sequence.iter().skip(1)) {
        // The span of a subshell starts after its parenthesis.
        let start = statement.span.start.offset().saturating_sub(1);
        let (before, text) = source.split_at_checked(start).unwrap_or_default();
        if previous.terminator.is_some() || !text.starts_with('(') {
            continue;
        }
        let before = before.trim_end_matches([' ', '\t']);
        if before.ends_with('\n') && !before.ends_with("\\\n") {
            continue;
        }

        let word = text.split(char::is_whitespace).next().unwrap_or_default();
        if let Some(end) = quoting::closing_parenthesis(word.as_bytes()) {
            groups.push(start..start + end + 1);
        }
    }
    groups
}

/// Parses a stretch of the source anew, with plain characters for the syntax of the groups in it.
pub fn parse_with_groups(
    source: &str,
    stretch: Range<usize>,
    groups: &[Range<usize>],
) -> Option<SyntaxTree> {
    let end = stretch.end.max(groups.last()?.end);
    let mut text = " ".repeat(stretch.start) + source.get(stretch.start..end)?;
    for group in groups {
        let plain = text.get(group.clone())?.replace(['(', '|', ')'], "%");
        text.replace_range(group.clone(), &plain);
    }
    parse(&text)
}

/// The text with a space for the `!` of zsh's `>!`, `>>!` and `>&!`, which the parser takes for the
/// file. Quotes need no heed, since the walk reads quoted text from the line as written. A heredoc
/// is read from the parser's copy, so after a `<<` only a `>` that starts a word counts, and not that
/// of `<b>!`.
fn without_force_marks(text: &str) -> Cow<'_, str> {
    let mut repaired = Cow::Borrowed(text);
    let mut heredoc = None;
    for at in memchr::memchr_iter(b'!', text.as_bytes()) {
        let before = text[..at].strip_suffix('&').unwrap_or(&text[..at]);
        let Some(before) = before.strip_suffix('>') else {
            continue;
        };
        let starts_word = before.trim_end_matches(['>', '&', '1', '2']).ends_with(' ');
        if starts_word || *heredoc.get_or_insert_with(|| text.find("<<").unwrap_or(text.len())) > at
        {
            repaired.to_mut().replace_range(at..=at, " ");
        }
    }
    repaired
}

/// Whether the code has zsh's `foreach name (…) … end`. The parser lets that pass as bash, and
/// reads its `end` as a command. It does not know the loop as zsh either, so the code is unparsed.
fn has_foreach_loop(text: &str, as_bash: &ast::StmtSeq) -> bool {
    let has_end = as_bash.iter().any(|statement| match &statement.command {
        ast::Command::Simple(simple) => {
            let span = simple.name.span;
            text.get(span.start.offset()..span.end.offset()) == Some("end")
        }
        _ => false,
    });
    has_end && text.contains("foreach")
}

/// Parses the text with a `;` in place of each `&&` or `||` at which the parser gives up.
fn with_chains_cut(text: &str, mut parsed: ParseResult) -> Option<ParseResult> {
    if memchr::memchr2_iter(b'&', b'|', text.as_bytes()).count() < LONG_CHAIN_BYTES {
        return None;
    }

    let mut text = text.to_owned();
    for _ in 0..MAX_CUTS {
        let link = link_beyond_limit(&text, &parsed)?;
        text.replace_range(link..link + 2, "; ");
        parsed = Parser::new(&text).parse();
        if parsed.is_ok() {
            return Some(parsed);
        }
    }
    None
}

/// The offset of the `&&` or `||` that made a chain too long, if that is the parser's complaint.
fn link_beyond_limit(text: &str, parsed: &ParseResult) -> Option<usize> {
    let complaint = parsed.diagnostics.first()?;
    if !complaint.message.contains("command list") {
        return None;
    }
    let before = text.get(..complaint.span.start.offset())?;
    let before = before.trim_end_matches([' ', '\t', '\n', '\\']);
    let before_link = before.strip_suffix("&&").or(before.strip_suffix("||"))?;
    Some(before_link.len())
}
