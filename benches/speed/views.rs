//! How soon each of the TUI's views opens.

use std::path::Path;
use std::time::Instant;

use crate::project;
use crate::tui::open;

/// A view, the keys that open it, and a text that shows that it has.
const VIEWS: [(&str, &str, &str); 10] = [
    ("activity", "i", "What your hooks did"),
    ("ready rules", "I", "Ready rules"),
    ("fixes", "F", "Fixes for"),
    ("groups", "b", "Firings of"),
    ("drift", "T", "Drift, over"),
    ("overlap", "O", "Many rules at once"),
    ("status", "V", "Status of the"),
    ("export", "x", "Export to"),
    ("near misses", "fjj\r", "━ near misses "),
    ("filter", "/goreleaser\r", "━ /goreleaser "),
];

/// Each is opened once, since a second time would find the work done.
pub fn time_all(name: &str, sessions: &Path) {
    let scratch = project::with_mixed_rules();
    scratch.run("export rule-01 --yes").exits(0);
    let mut pty = open(&scratch, sessions);

    let mut figures = Vec::new();
    for (view, keys, text) in VIEWS {
        let began = Instant::now();
        pty.press(keys).sees(text);
        let time = began.elapsed().as_secs_f64() * 1000.0;
        figures.push(format!("{view} {time:.0}"));
        pty.escape().loses(text);
    }
    println!("  {name}, in ms: {}", figures.join(", "));
}
