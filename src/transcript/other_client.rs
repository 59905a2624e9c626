//! Recognises the transcripts of other agents, which are not read.

use memchr::memmem;

/// Each client's mark stands this early in its first line.
const OPENING_BYTES: usize = 200;

/// A client's name, and its mark. Quotes inside strings are escaped, so no prompt can pass for one.
const MARKS: [(&str, &str); 3] = [
    ("Codex", r#""type":"session_meta""#),
    ("Copilot CLI", r#""type":"session.start""#),
    ("Gemini CLI", r#""projectHash":"#),
];

/// Why a file with this first line is not read, if it is another client's.
pub fn refusal(first_line: &[u8]) -> Option<String> {
    let opening = &first_line[..first_line.len().min(OPENING_BYTES)];
    let mut marks = MARKS.iter();
    let (client, _) = marks.find(|(_, mark)| memmem::find(opening, mark.as_bytes()).is_some())?;
    Some(format!(
        "{client} transcripts are not read yet, only Claude Code's"
    ))
}
