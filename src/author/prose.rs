//! Finds the running text of a Markdown file, such as CLAUDE.md.

/// A paragraph or a list item.
pub struct Paragraph {
    /// The number of its first line, from 1.
    pub line_number: usize,
    /// Its text on one line, without a bullet or bold marks.
    pub text: String,
    /// The headings above it, and the text that leads into its list, which may narrow its meaning.
    pub context: String,
}

/// The paragraphs and list items. Headings, tables, code and dryhook's own section are left out.
pub fn paragraphs(markdown: &str) -> Vec<Paragraph> {
    let mut found: Vec<Paragraph> = Vec::new();
    let mut is_fenced = false;
    // The line before was prose that did not end its sentence.
    let mut is_open = false;
    let mut headings: Vec<&str> = Vec::new();
    let mut lead_in = String::new();

    for (line_number, line) in (1..).zip(markdown.lines().map(str::trim)) {
        let is_fence = line.starts_with("```") || line.starts_with("<!-- dryhook:");
        if is_fence {
            is_fenced = !is_fenced;
        }
        if !is_fenced && line.starts_with('#') {
            headings.retain(|outer| level(outer) < level(line));
            headings.push(line);
            lead_in.clear();
        }
        if is_fence || is_fenced || line.is_empty() || line.starts_with(['#', '|']) {
            is_open = false;
            continue;
        }

        let item = list_item(line);
        let text = without_bold(item.unwrap_or(line));
        match found.last_mut() {
            Some(open) if is_open && item.is_none() => open.text += &format!(" {text}"),
            _ => {
                found.push(Paragraph {
                    line_number,
                    text,
                    context: format!("{} {lead_in}", headings.join(" ")),
                });
                if item.is_none() {
                    lead_in.clear();
                }
            }
        }
        if let Some(last) = found.last().filter(|last| last.text.ends_with(':')) {
            lead_in += &format!(" {}", last.text);
        }
        is_open = !line.ends_with(['.', '!', ':']);
    }
    found
}

/// In backticks, two stars are part of a glob, and stay.
fn without_bold(text: &str) -> String {
    let mut parts: Vec<String> = text.split('`').map(String::from).collect();
    for prose in parts.iter_mut().step_by(2) {
        *prose = prose.replace("**", "");
    }
    parts.join("`")
}

fn level(heading: &str) -> usize {
    heading.chars().take_while(|c| *c == '#').count()
}

/// The text after the line's bullet or number, if it has one.
fn list_item(line: &str) -> Option<&str> {
    line.trim_start_matches(|c: char| c.is_ascii_digit())
        .strip_prefix(['-', '*', '+', '.'])?
        .strip_prefix(' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(markdown: &str, expected: &[&str]) {
        let found: Vec<String> = paragraphs(markdown)
            .iter()
            .map(|paragraph| format!("{} {}", paragraph.line_number, paragraph.text))
            .collect();
        assert_eq!(found, expected, "{markdown}");
    }

    #[test]
    fn lines_are_joined_until_a_sentence_or_an_item_ends() {
        check(
            "Use **uv**\nfor all.\nTest.",
            &["1 Use uv for all.", "3 Test."],
        );
        check("- one\n  more\n2. two", &["1 one more", "3 two"]);
        check("one\n\ntwo", &["1 one", "3 two"]);
    }

    #[test]
    fn what_is_not_prose_is_left_out() {
        check("# Title\n| a |\n```\ncode\n```\nText", &["6 Text"]);
    }
}
