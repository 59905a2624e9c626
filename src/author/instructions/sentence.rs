//! The few forms of sentence that forbid a command or a path outright.
//!
//! A sentence must fit a form from its first word to its last, so a word that might turn its
//! meaning round is never passed over.

use std::sync::LazyLock;

use regex::Regex;

const EMPHASIS: &str = r"(?:(?:important|critical|note|warning): )?(?:please |you )?";
const NEVER: &str = r"(?:never|do not|don['’]t|must not|must never)(?: ever| manually| directly)?";
const VERB: &str = "run|use|edit|hand-edit|modify|change|touch|write to|read|delete|remove";
/// May stand before and after the names, and changes nothing.
const ARTICLE: &str = r"(?:the |(?:any )?(?:files?|anything) (?:in|under) (?:the )?)?";
const FILLER: &str =
    r"(?: files?| folder| directory| commands?)?(?: directly| manually| by hand| here)*";
const NAMES: &str = r"(?<names>`[^`]+`(?:(?:,|,? or|,? and) `[^`]+`)*)";
/// A further clause must begin as an alternative or a reason does.
const FURTHER_CLAUSE: &str = concat!(
    r"(?:(?:[;,:] | ?[—–] ?| --? | \()",
    r"(?<clause>(?:use|run|prefer|always|instead|edit|regenerate|it|they|this|these|because)\b.*))?",
);

static PROHIBITION: LazyLock<Regex> = LazyLock::new(|| {
    regex(&format!(
        "^{EMPHASIS}{NEVER} (?<verb>{VERB}) {ARTICLE}{NAMES}{FILLER}{FURTHER_CLAUSE}$"
    ))
});
static REPLACEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let not = "(?:,? not|,? never|,? instead of|,? rather than)";
    regex(&format!(
        "^{EMPHASIS}(?:always )?(?<verb>use|run) `(?<instead>[^`]+)`{not} {NAMES}{FILLER}$"
    ))
});
static ALTERNATIVE: LazyLock<Regex> =
    LazyLock::new(|| regex("^(?:always |instead,? )?(?:use|run|prefer) `([^`]+)`"));
static QUALIFIER: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"\b(?:unless|except|exceptions?|without|if|when|whenever|while|during|until|only|before",
        r"|after|but|however|outside|otherwise|fine|ok|okay|allowed|no longer|used to|examples?",
        r"|myths?|outdated|obsolete)\b|, (?:on|in|for) ",
    ))
});
static CODE: LazyLock<Regex> = LazyLock::new(|| regex("`([^`]+)`"));
static SENTENCE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"((?:`[^`]*`|[^`])+?)(?:[.!]+(?: +|$)|$)"));

fn regex(source: &str) -> Regex {
    Regex::new(&format!("(?i){source}")).expect("the regex is valid")
}

/// "Never run `pip`; use `uv`", taken apart.
pub struct Prohibition<'a> {
    /// In lower case.
    pub verb: String,
    /// The commands or paths. There is at least one.
    pub names: Vec<&'a str>,
    pub instead: Option<&'a str>,
}

/// One for each sentence that has a known form.
pub fn prohibitions(paragraph: &str) -> Vec<Prohibition<'_>> {
    let sentences = first_groups(&SENTENCE, paragraph);
    (0..sentences.len())
        .filter_map(|at| prohibition(sentences[at], sentences.get(at + 1).copied()))
        .collect()
}

fn prohibition<'a>(sentence: &'a str, next: Option<&'a str>) -> Option<Prohibition<'a>> {
    let parts = PROHIBITION
        .captures(sentence)
        .or_else(|| REPLACEMENT.captures(sentence))?;
    let part = |name| parts.name(name).map(|found| found.as_str());
    let offered = || first_groups(&ALTERNATIVE, part("clause").or(next)?).pop();

    Some(Prohibition {
        verb: part("verb")?.to_lowercase(),
        names: code_spans(part("names")?),
        instead: part("instead").or_else(offered),
    })
}

/// Whether the text has a word that may bring in a condition or an exception.
pub fn is_qualified(text: &str) -> bool {
    QUALIFIER.is_match(&CODE.replace_all(text, ""))
}

/// What stands in backticks.
pub fn code_spans(text: &str) -> Vec<&str> {
    first_groups(&CODE, text)
}

fn first_groups<'a>(regex: &Regex, text: &'a str) -> Vec<&'a str> {
    regex
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_str().trim()))
        .collect()
}
