//! The parts of an English sentence that forbid or quote a thing, rather than ask for it.

use std::sync::LazyLock;

use regex::Regex;

/// The text without those parts.
pub fn blank(text: &str) -> String {
    static FORBIDS: LazyLock<Regex> = LazyLock::new(|| {
        let cue = r"do not|don['’]?t|never|not|no need to|without|avoid|stop|instead of|rather than|shouldn['’]?t|mustn['’]?t";
        let clause_end = r"[.,;:!?](?:\s|$)|\n|$|\sbut\s";
        // "Don't forget to deploy" asks for it.
        let asks = r"(?:do not|don['’]?t|never) (?:forget|hesitate)|why not";
        Regex::new(&format!(
            r#"(?i)\b(?P<asks>{asks})|\b(?:{cue})\b.*?(?P<end>{clause_end})|"[^"\n]*"|“[^”\n]*”|(?m:^>.*)"#
        ))
        .expect("the pattern is fixed, and a test compiles it")
    });
    FORBIDS.replace_all(text, "$asks$end").into_owned()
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
            ("Fix it without a deploy", false),
        ] {
            assert_eq!(super::blank(prompt).contains("deploy"), asks, "{prompt}");
        }
    }
}
