//! The values that a variable may have. After branches there may be several, its *choices*.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::line::Word;

/// The most told values that are kept for a variable or the folder. Any further one is untold.
pub const MAX_CHOICES: usize = 8;

/// One value of a variable; `None` if the line does not tell it. A value is a list, so that arrays
/// and plain variables are kept alike.
pub type Choice = Option<Arc<[Word]>>;

/// The variables that a line has set.
#[derive(Clone, Default)]
pub struct Variables {
    /// For a variable with choices, this has the first told one, as a guess.
    values: BTreeMap<String, Arc<[Word]>>,
    /// Only for the variables that have more than one.
    choices: BTreeMap<String, Arc<[Choice]>>,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Arc<[Word]>> {
        self.values.get(name)
    }

    /// Gives the variable this one value, and returns the one that it had.
    pub fn insert(&mut self, name: String, value: Arc<[Word]>) -> Choice {
        self.choices.remove(&name);
        self.values.insert(name, value)
    }

    pub fn remove(&mut self, name: &str) -> Choice {
        self.choices.remove(name);
        self.values.remove(name)
    }

    pub fn set(&mut self, name: &str, choice: Choice) {
        match choice {
            Some(value) => self.insert(name.into(), value),
            None => self.remove(name),
        };
    }

    pub fn count(&self) -> usize {
        self.values.len() + self.choices.len()
    }

    /// The variable's values, if it may have more than one.
    pub fn choices(&self, name: &str) -> Option<&Arc<[Choice]>> {
        self.choices.get(name)
    }

    /// Lets each variable also have the values that it has in `other`.
    pub fn join(&mut self, other: &Self) {
        let all_names = self.values.keys().chain(other.values.keys());
        let differing: BTreeSet<String> = all_names
            .filter(|name| !self.shares(name, other))
            .cloned()
            .collect();
        for name in differing {
            self.add_choices(name.clone(), other.all_choices(&name));
        }
    }

    /// Lets the variables with such a name also have a value that the line does not tell.
    pub fn doubt(&mut self, is_doubted: impl Fn(&str) -> bool) {
        let names = self.values.keys().filter(|name| is_doubted(name));
        for name in names.cloned().collect::<Vec<_>>() {
            self.add_choices(name, vec![None]);
        }
    }

    /// Whether both have the variable from the same assignment or join.
    fn shares(&self, name: &str, other: &Self) -> bool {
        match (self.choices(name), other.choices(name)) {
            (Some(own), Some(others)) => Arc::ptr_eq(own, others),
            (None, None) => {
                let both = self.get(name).zip(other.get(name));
                both.is_some_and(|(own, others)| Arc::ptr_eq(own, others))
            }
            _ => false,
        }
    }

    /// Gives the variable back the values that `all_choices` has listed.
    pub fn set_choices(&mut self, name: &str, choices: Vec<Choice>) {
        self.set(name, choices.first().cloned().flatten());
        self.add_choices(name.into(), choices);
    }

    pub fn all_choices(&self, name: &str) -> Vec<Choice> {
        match self.choices(name) {
            Some(choices) => choices.to_vec(),
            None => vec![self.get(name).cloned()],
        }
    }

    fn add_choices(&mut self, name: String, more: Vec<Choice>) {
        let mut choices = self.all_choices(&name);
        for mut choice in more {
            if choices.iter().any(|known| is_same(known, &choice)) {
                continue;
            }
            if choices.iter().flatten().count() >= MAX_CHOICES {
                choice = None;
            }
            if choice.is_some() || choices.iter().all(Option::is_some) {
                choices.push(choice);
            }
        }

        if choices.len() > 1
            && let Some(first) = choices.iter().flatten().next()
        {
            let guesses = first.iter().map(Word::as_guess).collect();
            self.values.insert(name.clone(), guesses);
            self.choices.insert(name, choices.into());
        }
    }
}

fn is_same(one: &Choice, other: &Choice) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => Word::are_alike(one, other),
        _ => one.is_none() && other.is_none(),
    }
}
