//! What the editor's help says of the rule file's key under the cursor.

use ratatui_textarea::DataCursor;

use crate::report::{Line, pad};
use crate::rule::keys::{self, Key};
use crate::styled;
use crate::tui::buffer::Buffer;
use crate::tui::entry::RuleEntry;

/// Empty while the editor shows a script.
pub fn lines(entry: &RuleEntry) -> Vec<Line> {
    let Some(buffer) = entry.toml() else {
        return Vec::new();
    };
    if !entry.shows_toml() {
        return Vec::new();
    }

    let Some(key) = keys::at(&buffer.text(), cursor_offset(buffer)) else {
        return vec![
            styled!(Plain => "Put the cursor on a key to have it explained."),
            field("keys", names(&[keys::RULE])),
        ];
    };
    let mut lines = vec![
        styled!(Accent => key.name, Plain => "  ", Strong => key.about),
        field("takes", key.values()),
        field("example", key.example()),
    ];
    if !key.inner_tables().is_empty() {
        lines.push(field("keys", names(key.inner_tables())));
    }
    lines
}

fn field(label: &str, text: String) -> Line {
    styled!(Muted => pad(label, 9), Plain => text)
}

fn names(tables: &[&[Key]]) -> String {
    let names: Vec<&str> = tables
        .iter()
        .copied()
        .flatten()
        .map(|key| key.name)
        .collect();
    names.join(", ")
}

/// In bytes from the start of the text.
fn cursor_offset(buffer: &Buffer) -> usize {
    let DataCursor(row, column) = buffer.area().cursor();
    let lines = buffer.area().lines();
    let above: usize = lines[..row].iter().map(|line| line.len() + 1).sum();
    let in_line: usize = lines[row].chars().take(column).map(char::len_utf8).sum();
    above + in_line
}
