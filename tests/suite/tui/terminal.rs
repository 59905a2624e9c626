//! Terminals of every size, and without colour.

use vt100::{Cell, Color};

use super::{SIZE, with_go_rule};
use crate::pty::Shown;

/// The smallest size, those on both sides of each change of layout, and a huge one.
const SIZES: [(u16, u16); 6] = [(36, 9), (59, 15), (60, 16), (99, 20), (100, 16), (250, 70)];
/// Keys, each with the title of the window or pane that it opens.
const WINDOWS: [(&str, &str); 5] = [
    ("?", "Keys"),
    ("t", "Templates"),
    ("x", "Export to"),
    ("e", "go.toml"),
    ("3", "3 Why"),
];

fn cells(shown: &Shown) -> Vec<Cell> {
    let (columns, rows) = SIZE;
    let screen = shown.parser.screen();
    (0..rows)
        .flat_map(|row| (0..columns).filter_map(move |column| screen.cell(row, column)))
        .cloned()
        .collect()
}

#[test]
fn no_color_keeps_the_selection_visible() {
    let (_scratch, pty) = with_go_rule(&[("NO_COLOR", "1")]);

    let cells = pty.look(cells);
    assert!(cells.iter().all(|cell| cell.fgcolor() == Color::Default));
    assert!(cells.iter().any(Cell::inverse));
}

#[test]
fn every_size_draws() {
    let (_scratch, mut pty) = with_go_rule(&[("NO_COLOR", "1")]);
    pty.resize(80, 24).loses("✓ valid").sees("Why #1 fires");
    pty.resize(20, 5).sees("dryhook needs");

    for (columns, rows) in SIZES {
        pty.resize(columns, rows);
        for (key, title) in WINDOWS {
            pty.press(key).sees(title);
            pty.escape().sees("Timeline");
        }
    }
    pty.press("q").ends_restored();
}
