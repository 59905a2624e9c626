//! The structured result that PostToolUse carries, for a call of which a transcript keeps only the
//! text that the model saw. That is so for a subagent's calls under `claude -p`.

use serde_json::{Value, json};

use super::{Call, ToolKind, is_receipt};

const NO_OUTPUT: &str = "(Bash completed with no output)";

/// As much of the result as the input and the text tell. Of other tools, the text stays.
pub fn rebuilt(call: &Call, text: String) -> Value {
    let input = call.input();
    let file = &input["file_path"];
    match call.tool_kind() {
        ToolKind::Shell if !is_receipt(text.as_bytes()) => {
            let stdout = if text == NO_OUTPUT { "" } else { &text };
            json!({ "stdout": stdout, "stderr": "", "interrupted": false })
        }
        ToolKind::WriteFile => json!({ "filePath": file, "content": input["content"] }),
        ToolKind::EditFile => json!({
            "filePath": file,
            "oldString": input["old_string"],
            "newString": input["new_string"],
        }),
        ToolKind::EditNotebook => json!({ "new_source": input["new_source"] }),
        ToolKind::ReadFile => json!({
            "type": "text",
            "file": { "filePath": file, "content": without_line_numbers(&text) },
        }),
        _ => text.into(),
    }
}

fn without_line_numbers(shown: &str) -> String {
    let lines: Vec<&str> = shown.lines().filter_map(numbered_line).collect();
    lines.join("\n")
}

/// Older clients pad the number, and put an arrow in place of the tab.
fn numbered_line(line: &str) -> Option<&str> {
    let (number, text) = line.split_once(['\t', '→'])?;
    number.trim().parse::<usize>().is_ok().then_some(text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_is_read_back_from_its_numbered_lines() {
        for shown in [
            "1\ta\tb\n2\tc",
            "     1→a\tb\n     2→c\n\n<system-reminder>",
        ] {
            assert_eq!(super::without_line_numbers(shown), "a\tb\nc");
        }
    }
}
