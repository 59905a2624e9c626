//! Puts together the arguments, or *fields*, that one written word expands to.

use super::line::Word;
use super::quoting::Quoting;
use crate::base::glob;

/// Whether one written word may become several fields.
#[derive(Clone, Copy, PartialEq)]
pub enum Splitting {
    /// In arguments.
    On,
    /// In assignments, redirections and heredocs.
    Off,
}

/// The fields of one word, while its parts are expanded one after the other.
pub struct FieldBuilder<'a> {
    finished: &'a mut Vec<Word>,
    /// The field that the next text joins. `""` opens one, but an empty `$variable` does not.
    open: Option<Word>,
    splitting: Splitting,
    /// The commands that have succeeded if the word's last `$(…)` has, as indexes into the line's
    /// commands.
    pub last_substitution: Vec<usize>,
}

impl<'a> FieldBuilder<'a> {
    /// A builder that appends to `finished`.
    pub fn new(finished: &'a mut Vec<Word>, splitting: Splitting) -> Self {
        Self {
            finished,
            open: None,
            splitting,
            last_substitution: Vec::new(),
        }
    }

    /// Whether the next text would start a field.
    pub fn is_at_start(&self) -> bool {
        self.open.is_none()
    }

    /// The field being built, which is opened if need be.
    pub fn open_field(&mut self) -> &mut Word {
        self.open.get_or_insert_default()
    }

    /// Adds text that means just itself.
    pub fn push(&mut self, text: &str) {
        self.open_field().text.push_str(text);
    }

    /// Adds an expansion whose value the line does not tell, as it is written.
    pub fn push_unknown(&mut self, written: &str) {
        let field = self.open_field();
        // After a known start, as in `src/$name`, the field still tells where it points.
        field.is_unknown |= field.text.is_empty();
        field.untold_from.get_or_insert(field.text.len());
        field.text.push_str(written);
    }

    /// Adds the value of a variable or a substitution.
    pub fn push_value(&mut self, value: &Word, quoting: Quoting) {
        // After a known start, as in `src/${name:-a}`, it is no guess where the field points.
        if value.is_guess && !value.text.is_empty() {
            let field = self.open_field();
            field.is_guess |= field.text.is_empty();
        }

        if let Some(told) = value.told_start()
            && !value.text.is_empty()
        {
            let field = self.open_field();
            field
                .untold_from
                .get_or_insert(field.text.len() + told.len());
        }

        if value.is_unknown {
            self.push_unknown(&value.text);
        } else if quoting == Quoting::Quoted || self.splitting == Splitting::Off {
            self.push(&value.text);
            self.open_field().is_glob |= value.is_glob;
        } else {
            self.push_split(value);
        }
    }

    /// Adds the elements of an array: as fields of their own, or else with spaces between them.
    pub fn push_list(&mut self, values: &[Word], quoting: Quoting) {
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                match self.splitting {
                    Splitting::On => self.close_field(),
                    Splitting::Off => self.push(" "),
                }
            }
            self.push_value(value, quoting);
        }
    }

    /// Adds an unquoted value, in which whitespace ends a field and wildcards are live.
    fn push_split(&mut self, value: &Word) {
        for (index, piece) in value.text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.close_field();
            }
            if !piece.is_empty() {
                let field = self.open_field();
                if index > 0 {
                    *field = Word::from_expanded(piece);
                    field.is_guess = value.is_guess;
                    field.untold_from = value.told_start().map(|_| 0);
                } else {
                    field.text.push_str(piece);
                }
                field.is_glob |= glob::is_wild(piece);
            }
        }
    }

    /// Ends the field being built, if there is one.
    pub fn close_field(&mut self) {
        if let Some(field) = self.open.take() {
            self.finished.push(field);
        }
    }
}
