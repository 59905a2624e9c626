//! The patch that Claude Code records with a change. It is made for display, so it can confirm a
//! text but cannot give one: each leading tab has become two spaces.

use serde::Deserialize;

#[derive(Default, Deserialize)]
pub struct RecordedPatch(Vec<PatchHunk>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PatchHunk {
    old_start: usize,
    new_start: usize,
    /// Each starts with a space, `-` or `+`, or is a remark that starts with `\`.
    lines: Vec<String>,
}

impl RecordedPatch {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the text has the patch's old lines, each at its number.
    pub fn starts_from(&self, text: &str) -> bool {
        let mut hunks = self.0.iter();
        hunks.all(|hunk| has_lines(text, hunk.old_start, hunk.side('-')))
    }

    /// Whether the text has the patch's new lines, each at its number.
    pub fn leads_to(&self, text: &str) -> bool {
        let mut hunks = self.0.iter();
        hunks.all(|hunk| has_lines(text, hunk.new_start, hunk.side('+')))
    }
}

impl PatchHunk {
    fn side(&self, sign: char) -> impl Iterator<Item = &str> {
        let lines = self.lines.iter();
        lines.filter_map(move |line| line.strip_prefix([' ', sign]))
    }
}

fn has_lines<'a>(text: &str, first: usize, mut wanted: impl Iterator<Item = &'a str>) -> bool {
    let mut lines = text.lines().skip(first.saturating_sub(1));
    wanted.all(|shown| lines.next().is_some_and(|line| is_shown_as(line, shown)))
}

fn is_shown_as(line: &str, shown: &str) -> bool {
    let line = line.trim_start_matches('\u{feff}');
    let shown = shown.trim_start_matches('\u{feff}').trim_end_matches('\r');
    let rest = line.trim_start_matches('\t');
    let tabs = line.len() - rest.len();
    line == shown || shown.strip_suffix(rest) == Some(&"  ".repeat(tabs))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_patch_fits_only_at_its_own_lines() {
        let lines = ["   a", "-b", "+c", "\\ No newline at end of file"];
        let hunks = json!([{ "oldStart": 2, "newStart": 2, "lines": lines }]);
        let patch = RecordedPatch::deserialize(hunks).unwrap();
        for (text, is_start, is_end) in [
            ("x\n  a\nb", true, false),
            ("x\n\ta\nb", true, false),
            ("x\r\n\ta\r\nc", false, true),
            ("  a\nb", false, false),
            ("x\n a\nb", false, false),
            ("x\n  a\n", false, false),
        ] {
            assert_eq!(patch.starts_from(text), is_start, "{text:?}");
            assert_eq!(patch.leads_to(text), is_end, "{text:?}");
        }
    }
}
