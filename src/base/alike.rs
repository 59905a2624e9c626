//! Gathering warnings and notes, so that many of one kind make one line.

use super::words::number;

/// Sentences, each with the rules, files or hooks that it is said of, in order of arrival.
#[derive(Default)]
pub struct AlikeNotes {
    groups: Vec<NoteGroup>,
}

pub struct NoteGroup {
    pub sentence: String,
    /// There is at least one.
    pub subjects: Vec<String>,
}

impl AlikeNotes {
    pub fn add(&mut self, subject: impl Into<String>, sentence: impl Into<String>) {
        let subject = subject.into();
        let sentence = sentence.into();
        match self
            .groups
            .iter_mut()
            .find(|group| group.sentence == sentence)
        {
            Some(group) => group.subjects.push(subject),
            None => self.groups.push(NoteGroup {
                sentence,
                subjects: vec![subject],
            }),
        }
    }

    pub fn groups(&self) -> &[NoteGroup] {
        &self.groups
    }

    /// Whether the sentence is said of several subjects.
    pub fn is_shared(&self, sentence: &str) -> bool {
        let mut groups = self.groups.iter();
        groups.any(|group| group.sentence == sentence && group.subjects.len() > 1)
    }
}

impl NoteGroup {
    /// `a, b, c`
    pub fn all(&self) -> String {
        self.subjects.join(", ")
    }

    /// `a, b and 7 more`
    pub fn first(&self, most: usize) -> String {
        if self.subjects.len() <= most {
            return self.all();
        }
        let more = number(self.subjects.len() - most);
        format!("{} and {more} more", self.subjects[..most].join(", "))
    }

    /// `a, b, c: the sentence`
    pub fn line(&self) -> String {
        format!("{}: {}", self.all(), self.sentence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sentence_makes_one_line() {
        let mut notes = AlikeNotes::default();
        for (subject, sentence) in [("a", "slow"), ("b", "odd"), ("c", "slow"), ("d", "slow")] {
            notes.add(subject, sentence);
        }

        let lines: Vec<String> = notes.groups().iter().map(NoteGroup::line).collect();
        assert_eq!(lines, ["a, c, d: slow", "b: odd"]);
        assert_eq!(notes.groups()[0].first(1), "a and 2 more");
        assert!(notes.is_shared("slow") && !notes.is_shared("odd"));
    }
}
