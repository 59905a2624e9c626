//! A name that only looks like the one that the rule is after: `.env.example` or `process.env` for
//! `.env`, and `tokenizer` for `token`.

use std::ops::Range;

use super::suspect::{Suspect, SuspectKind};
use super::text_match::{OTHER_WORD, TextMatch};
use crate::base::{path, words};
use crate::shell::Target;

/// The endings of a file that only shows what the real one should hold.
const SAMPLE_ENDINGS: [&str; 5] = [".example", ".sample", ".template", ".tmpl", ".dist"];
/// Objects in code whose fields read like file names.
const CODE_OBJECTS: &str = "process import.meta os self this Deno Bun";
/// Programs that do what the shorter name within theirs does.
pub const KINDRED_PROGRAMS: &str = "pkill killall rmdir egrep fgrep gsed gawk pipx";
/// What can follow a word and leave it the same word.
const INFLECTIONS: &str = "s es d ed ing";

pub fn of_match(found: &TextMatch) -> Option<Suspect> {
    if found.range.is_empty() {
        return None;
    }
    let reason = sample_file(found)
        .or_else(|| field_in_code(found))
        .or_else(|| longer_word(found))?;
    Some(Suspect::new(SuspectKind::LookAlike, reason))
}

/// `is_wanted` says whether the rule's globs take a file.
pub fn of_file(file: &Target, is_wanted: impl Fn(&Target) -> bool) -> Option<Suspect> {
    let name = path::name(&file.path);
    let real = Target {
        path: without_sample_ending(&file.path)?.into(),
        ..file.clone()
    };
    // A glob that takes the whole folder is not after this name.
    let neighbour = Target {
        path: format!("{}{OTHER_WORD}", file.path.strip_suffix(name)?),
        ..file.clone()
    };
    (is_wanted(&real) && !is_wanted(&neighbour))
        .then(|| Suspect::new(SuspectKind::LookAlike, only_a_sample(name)))
}

fn sample_file(found: &TextMatch) -> Option<String> {
    let end = found.range.end;
    let place = widened(found.text, end..end, is_in_name);
    let name = &found.text[place.clone()];
    let real = without_sample_ending(name)?;

    let is_after_real = found.survives(place.clone(), real) && !found.survives(place, OTHER_WORD);
    is_after_real.then(|| only_a_sample(name))
}

fn without_sample_ending(name: &str) -> Option<&str> {
    SAMPLE_ENDINGS
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
}

fn only_a_sample(name: &str) -> String {
    format!("`{name}` is only a sample of the real file")
}

fn field_in_code(found: &TextMatch) -> Option<String> {
    if !found.as_str().starts_with('.') {
        return None;
    }
    let place = widened(found.text, found.range.clone(), is_in_name);
    let object = &found.text[place.start..found.range.start];
    let is_called = !object.is_empty() && found.text[place.end..].starts_with(['(', '[']);

    (is_called || words::listed(CODE_OBJECTS, object))
        .then(|| format!("`{}` is code, and no file", &found.text[place]))
}

fn longer_word(found: &TextMatch) -> Option<String> {
    let Range { start, end } = found.range;
    let cut = [start, end].into_iter().find(|at| cuts_word(found, *at))?;
    let word = &found.text[widened(found.text, cut..cut, char::is_alphabetic)];
    Some(format!("the match is only a part of the word `{word}`"))
}

/// Whether the edge of the match at `at` cuts out of a word a part that means something else.
fn cuts_word(found: &TextMatch, at: usize) -> bool {
    let text = found.text;
    // A capital starts a word of its own, as in `apiToken`.
    if !text[..at].ends_with(|c: char| c.is_ascii_alphabetic())
        || !text[at..].starts_with(|c: char| c.is_ascii_lowercase())
    {
        return false;
    }

    let word = widened(text, at..at, char::is_alphabetic);
    let is_end = at == found.range.end;
    let is_flag_cluster = text[..word.start].ends_with(" -");
    let is_inflected = is_end && words::listed(INFLECTIONS, &text[at..word.end]);
    if is_flag_cluster || is_inflected || words::listed(KINDRED_PROGRAMS, &text[word]) {
        return false;
    }

    // A regex that takes any letter here, as `\w` does, stops within a word by chance.
    let letter = if is_end { at - 1..at } else { at..at + 1 };
    !found.survives(letter.clone(), "q") || !found.survives(letter, "z")
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "._-".contains(c)
}

/// The range with all the characters on both sides of it that belong.
fn widened(text: &str, range: Range<usize>, belongs: fn(char) -> bool) -> Range<usize> {
    let before = text[..range.start].trim_end_matches(belongs);
    let after = text[range.end..].trim_start_matches(belongs);
    before.len()..text.len() - after.len()
}
