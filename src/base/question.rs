//! Whether a reply leaves the user with a question.

use std::sync::LazyLock;

use regex::RegexSet;

/// A reply asks if one of these matches. They are regexes so that a rule can hold them under
/// `reply`, as the templates of the gates do.
pub const PATTERNS: [&str; 3] = [
    // A question mark of any script comes last, but for markup, emoji or a hint such as `(y/n)`.
    // Greek writes a semicolon, Armenian marks a word, and Japanese may do with a particle. A
    // backtick is no such markup, since code may end in `?`.
    concat!(
        r"([?？﹖؟፧‽⁇⁈⁉❓❔]|[ά-ώ][;\x{37E}]|՞.*|か。)",
        r#"[\s*_~!！"\x27\p{Pe}\p{Pf}\p{Pi}\p{So}\p{Cf}\x{FE0F}🏻-🏿]*"#,
        r"(\s[(\[].*[)\]][*_]*\s*)?$",
    ),
    // Options follow, and perhaps a line that asks for a choice. What follows a heading, or the
    // head of a table, is mostly the answer.
    concat!(
        r"(?m:^)[^#|\n].*([?？﹖؟፧]|[ά-ώ][;\x{37E}]|か。)[^a-zA-Z`\n]*",
        r"(\(.*\))?(\s*\**Options:\**)?",
        r"(\s*\n *([-*+•] |\||\**(Option |[(\[]?([0-9]+|[a-zA-Z])[.):\]）、])).*(\n+  .*)*)+",
        r"(\n+.*(?i:let me|tell me|you|recommend|pick|choose|prefer).*)?\s*$",
    ),
    // A remark follows. Only a question that is put to the user counts then, since "Why? A typo."
    // answers itself. With Unicode word boundaries, any reply beyond ASCII would fall to the slowest
    // of the regex engines.
    concat!(
        r"(?i)((?-u:\b)((do|would|can|could|are) you|want (me|it)|(shall|should) (I|we))(?-u:\b)",
        r"([^.\n]|\.\S)*\?[*_)]*( .*)?|\?[*_)]*\s+(let me know|tell me|if yes)(?-u:\b).*)",
        r"(\n+.*:)?(\n\s*([0-9]+\.|[-*]) .*)*",
        r"(\n+(let me know|tell me|if ).*)?\s*$",
    ),
];

static ASKS: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(PATTERNS).expect("the patterns are fixed, and tested"));

pub fn is_asked(reply: &str) -> bool {
    ASKS.is_match(reply)
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(replies: &[&str], expected: bool) {
        for reply in replies {
            assert_eq!(super::is_asked(reply), expected, "{reply}");
        }
    }

    #[test]
    fn markup_may_close_a_question() {
        let replies = [
            "Shall I push?",
            "**Round up?**\n",
            "Done (or round up?)",
            "The open point is “round up?”",
            "Round up? 🤔",
            "Round up? 👍🏽 ⚠️",
            "Round up?!",
            "Round up? (y/n)",
        ];
        check(&replies, true);
    }

    #[test]
    fn other_scripts_have_their_own_marks() {
        let replies = [
            "要继续吗？",
            "「続けますか？」",
            "続けますか。",
            "هل أتابع؟",
            "Να συνεχίσω;",
            "Շարունակե՞մ։",
            "ልቀጥል፧",
        ];
        check(&replies, true);
    }

    #[test]
    fn options_or_a_remark_may_follow() {
        let replies = [
            "Which way?\n1. Up\n2. Down",
            "**Which way?**\r\n\r\n- Up\r\n  as today\r\n- Down\r\n",
            "Which way?\n\n**A)** Up\n\n**B)** Down\n\nI recommend A.",
            "Which way?\n\nOptions:\n(a) Up\n(b) Down",
            "Which way?\n\n| way | cost |\n|---|---|\n| up | 1 |",
            "选哪个？\n1、向上\n2、向下",
            "Want me to change cart.rs too? It is five lines.",
            "Would you like more? I can:\n1. Round\n2. Cut",
            "Should I round up?\n\nLet me know.",
            "Sound right? If yes, I will go on.",
        ];
        check(&replies, true);
    }

    #[test]
    fn a_report_is_no_question() {
        let replies = [
            "",
            "Why did it fail? A typo.",
            "Why did it fail? Two reasons:\n- a typo\n- a race",
            "## What changed?\n- the cart\n- the tax",
            "What was wrong?\n- a typo\n\nIt is fixed now.",
            "Should I round up?\n\nThe spec says yes, so it does now.",
            "| step | atomic? |\n|---|---|\n| push | no |",
            "It now ends in `parse()?`",
            "```rust\nparse()?\n```",
            "It calls /cart?id=1",
            "It ends in let x = 1;",
            "Done:\n- the cart\n- the tax",
        ];
        check(&replies, false);
    }
}
