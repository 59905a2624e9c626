//! What a person typed, out of the text that UserPromptSubmit carries.

/// The blocks in which Claude Code itself, or another agent, sends a prompt.
const SENDER_TAGS: [&str; 5] = [
    "task-notification",
    "ci-monitor-event",
    "agent-message",
    "cross-session-message",
    "teammate-message",
];
/// The blocks of context that editors and the client put around what was typed.
const CONTEXT_TAGS: [&str; 5] = [
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "browser_instruction",
];

/// The words that a person typed; `None` if the prompt is not a person's.
///
/// A scheduled prompt counts as a person's, since its payload does not differ from one.
pub fn typed_part(prompt: &str) -> Option<&str> {
    let text = without_context(prompt);
    let is_sent = SENDER_TAGS.iter().any(|tag| opens_with(text, tag));
    (!is_sent).then_some(text)
}

/// The text without the blocks of context before and after it.
pub fn without_context(text: &str) -> &str {
    let mut text = text.trim_start();
    while let Some(rest) = CONTEXT_TAGS.iter().find_map(|tag| after_block(text, tag)) {
        text = rest.trim_start();
    }
    while let Some(rest) = CONTEXT_TAGS.iter().find_map(|tag| before_block(text, tag)) {
        text = rest.trim_end();
    }
    text
}

/// Another agent's message, out of the sentences in which a transcript stores it.
pub fn sent_block(stored: &str) -> Option<&str> {
    let (start, tag) = stored.match_indices('<').find_map(|(at, _)| {
        let tag = SENDER_TAGS
            .iter()
            .find(|tag| opens_with(&stored[at..], tag));
        Some((at, tag?))
    })?;
    let closing = format!("</{tag}>");
    stored.get(start..stored.rfind(&closing)? + closing.len())
}

/// The text between a tag and its closing tag.
pub fn tag_value<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (inside, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(inside.trim())
}

fn opens_with(text: &str, tag: &str) -> bool {
    let rest = text
        .strip_prefix('<')
        .and_then(|rest| rest.strip_prefix(tag));
    rest.is_some_and(|rest| rest.starts_with(['>', ' ', '\n']))
}

/// What follows the block with this tag, if the text starts with one.
fn after_block<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    if !opens_with(text, tag) {
        return None;
    }
    let (_, rest) = text.split_once(&format!("</{tag}>"))?;
    Some(rest)
}

/// What comes before the block with this tag, if the text ends with one.
fn before_block<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let unclosed = text.trim_end().strip_suffix('>')?.strip_suffix(tag)?;
    let (before, _) = unclosed
        .strip_suffix("</")?
        .rsplit_once(&format!("<{tag}>"))?;
    Some(before)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_person_typed_is_left() {
        for (prompt, expected) in [
            ("deploy", Some("deploy")),
            ("<ide_opened_file>a</ide_opened_file>\nfix", Some("fix")),
            ("fix\n<ide_selection>a</ide_selection>", Some("fix")),
            (
                "<ide_selection>never closed",
                Some("<ide_selection>never closed"),
            ),
            ("what is <agent-message>?", Some("what is <agent-message>?")),
            (
                "<agent-messages> is a tag",
                Some("<agent-messages> is a tag"),
            ),
            ("<task-notification>\n</task-notification>", None),
            ("<agent-message from=\"a1\">hi</agent-message>", None),
            ("<teammate-message teammate_id=\"x\">hi", None),
            (
                "<system-reminder>x</system-reminder><task-notification>",
                None,
            ),
        ] {
            assert_eq!(typed_part(prompt), expected, "{prompt}");
        }
    }

    #[test]
    fn a_stored_message_loses_its_wrapping() {
        let block = "<agent-message from=\"a1\">\na < b\n</agent-message>";
        let stored = format!("A session sent a message:\n{block}\n\nTreat it as a report.");
        assert_eq!(sent_block(&stored), Some(block));
        assert_eq!(sent_block("a < b"), None);
    }
}
