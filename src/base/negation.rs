//! The parts of an English sentence that forbid or quote a thing, rather than ask for it.

use std::sync::LazyLock;

use regex::Regex;

/// Words that forbid the rest of their clause.
const FORBIDS: &str = concat!(
    r"do not|don['’]?t|never|not|no need to|without|avoid|stop|instead of|rather than",
    r"|shouldn['’]?t|mustn['’]?t",
);
/// Phrases that only look as if they forbade: "don't forget to deploy" asks for it.
const ASKS: &str = r"(?:do not|don['’]?t|never) (?:forget|hesitate)|why not";
const CLAUSE_END: &str = r"[.,;:!?](?:\s|$)|\n|$|\sbut\s";
/// Text in quotation marks, or in a Markdown quote.
const QUOTATION: &str = r#""[^"\n]*"|“[^”\n]*”|(?m:^>.*)"#;

/// `ASKS` comes first, so that it uses up its words before `FORBIDS` can match them.
static NEGATED: LazyLock<Regex> = LazyLock::new(|| {
    let forbidden = format!(r"\b(?:{FORBIDS})\b.*?(?P<end>{CLAUSE_END})");
    Regex::new(&format!(r"(?i)\b(?P<asks>{ASKS})|{forbidden}|{QUOTATION}"))
        .expect("the pattern is fixed, and a test compiles it")
});

/// The text without the parts that forbid or quote.
pub fn blank(text: &str) -> String {
    // A match is dropped, except for a phrase that asks after all, and the end of a clause.
    NEGATED.replace_all(text, "$asks$end").into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_is_asked_for_stays() {
        for (prompt, asks) in [
            ("Please deploy.", true),
            ("Do NOT deploy yet, just build.", false),
            ("Don't wait, deploy now", true),
            ("Don't forget to deploy", true),
            ("Why does the log say \"deploy failed\"?", false),
            ("> deploy failed\nWhat does this mean?", false),
            ("Fix it without a deploy", false),
        ] {
            assert_eq!(super::blank(prompt).contains("deploy"), asks, "{prompt}");
        }
    }
}
