//! Privacy mode, which keeps secrets and home folders off a screen that others see.
//!
//! A secret is often known only by what stands beside it. So text is masked whole, before it is cut
//! or split into styled pieces.

use std::ops::Range;

use foldhash::HashSet;
use serde_json::Value;

use crate::base::scrub::Scrubber;
use crate::base::secrets::{self, MaskStyle};
use crate::places::Places;
use crate::report::Line;

/// How many bytes on each side of a row's text are searched for what gives a secret away.
const CONTEXT: usize = 4096;
/// A shorter part of a secret would match ordinary words too.
const MIN_PART: usize = 4;

pub struct Privacy(Scrubber);

impl Privacy {
    pub fn new(places: &Places) -> Self {
        let scrubber = Scrubber::new("~", MaskStyle::Blank);
        Self(scrubber.with_folder(&places.home.to_string_lossy(), "~"))
    }

    /// The line as it may be shown. Each piece keeps its role.
    pub fn line(&self, line: &Line) -> Line {
        let plain = line.plain();
        let masked = self.0.mask(&plain);
        let homes = self.0.folders_in(&plain);

        let mut shown = Line::default();
        let mut start = 0;
        for (role, piece) in &line.0 {
            let mut text = String::new();
            for (offset, c) in masked[start..start + piece.len()].char_indices() {
                let at = start + offset;
                match homes.iter().find(|home| home.range.contains(&at)) {
                    Some(home) if home.range.start == at => text += &home.text,
                    Some(_) => {}
                    None => text.push(c),
                }
            }
            shown.add(*role, text);
            start += piece.len();
        }
        shown
    }

    /// The text up to well past `start`, with its secrets masked and nothing moved.
    pub fn mask_around(&self, text: &str, start: usize) -> String {
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT));
        let to = text.floor_char_boundary(start + CONTEXT);
        format!("{}{}", &text[..from], self.0.mask(&text[from..to]))
    }

    /// The line and column, counted from 0, of each character of the text that must not be shown.
    pub fn hidden_places(&self, text: &str) -> HashSet<(usize, usize)> {
        let mut hidden = secrets::find(text);
        hidden.extend(self.0.folders_in(text).into_iter().map(|home| home.range));

        let mut places = HashSet::default();
        let mut start = 0;
        for (row, line) in text.split('\n').enumerate() {
            for (column, (offset, c)) in line.char_indices().enumerate() {
                let at = start + offset;
                if c.is_alphanumeric() && hidden.iter().any(|range| range.contains(&at)) {
                    places.insert((row, column));
                }
            }
            start += line.len() + 1;
        }
        places
    }
}

/// The secrets of one event, as their runs of letters and digits.
#[derive(Default)]
pub struct EventSecrets(HashSet<String>);

impl EventSecrets {
    pub fn add(&mut self, text: &str) {
        for secret in secrets::find(text) {
            let secret = &text[secret];
            let parts = secrets::runs(secret).filter(|run| run.len() >= MIN_PART);
            self.0.extend(parts.map(|run| secret[run].to_owned()));
        }
    }

    /// `name` is that of the field which holds the value, and can be what gives it away.
    pub fn add_json(&mut self, name: &str, value: &Value) {
        match value {
            Value::String(text) => self.add(&format!("{name}=' {text}")),
            Value::Array(items) => {
                for item in items {
                    self.add_json(name, item);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.add_json(name, field);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    pub fn mask(&self, line: &mut Line) {
        if self.0.is_empty() {
            return;
        }
        let plain = line.plain();
        let mut masked = plain.clone();
        for run in secrets::runs(&plain) {
            if self.has(&plain, &run) {
                masked.replace_range(run.clone(), &"X".repeat(run.len()));
            }
        }

        let mut start = 0;
        for (_, piece) in &mut line.0 {
            *piece = masked[start..start + piece.len()].into();
            start += piece.len();
        }
    }

    /// Whether the run is a secret, or what a cut has left of one.
    fn has(&self, text: &str, run: &Range<usize>) -> bool {
        let before = &text[..run.start];
        let word = &text[run.clone()];
        if before.ends_with('…') || text[run.end..].starts_with('…') {
            return self
                .0
                .iter()
                .any(|secret| secret.contains(word) || word.contains(secret));
        }
        // A secret may follow an option's letter, or the `n` of an escaped line break.
        self.0.contains(word) || self.0.contains(&word[1..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::styled;

    fn privacy() -> Privacy {
        Privacy(Scrubber::new("~", MaskStyle::Blank))
    }

    #[test]
    fn a_line_is_masked_across_its_pieces() {
        let line = styled!(Match => "Bearer", Plain => " FAKE12 /home/", Match => "ann/x");
        let expected = styled!(Match => "Bearer", Plain => " XXXXXX ~", Match => "/x");
        assert_eq!(privacy().line(&line), expected);
    }

    #[test]
    fn a_secret_is_known_without_its_surroundings() {
        let mut secrets = EventSecrets::default();
        secrets.add("mysql -pFAKEpw12 shop");
        let mut line = styled!(Plain => "…Epw12 shop ", Match => "-pFAKE", Plain => "pw12");
        secrets.mask(&mut line);
        assert_eq!(line.plain(), "…XXXXX shop -XXXXXXXXX");
    }

    #[test]
    fn the_value_of_any_variable_is_masked() {
        let line = styled!(Plain => "export X=", Match => "word");
        assert_eq!(privacy().line(&line).plain(), "export X=XXXX");
        assert_eq!(privacy().hidden_places("command = 'X=word'").len(), 4);
    }

    #[test]
    fn places_count_characters() {
        let places = privacy().hidden_places("a\né PW=b");
        assert_eq!(Vec::from_iter(places), [(1, 5)]);
    }
}
