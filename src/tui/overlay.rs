//! What can lie on top of the screen: a list to pick from, a page to read, or a line to type.

use std::sync::Arc;

use anyhow::Result;
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};

use super::App;
use crate::report::Line;

pub type Action = Arc<dyn Fn(&mut App) -> Result<()> + Send + Sync>;

pub enum Overlay {
    Menu(Menu),
    Page(Page),
}

/// A key of a page or of a menu's item.
#[derive(Clone)]
pub struct Choice {
    /// `\n` is Enter.
    pub key: char,
    pub label: String,
    pub action: Action,
}

pub fn choice(
    key: char,
    label: &str,
    action: impl Fn(&mut App) -> Result<()> + Send + Sync + 'static,
) -> Choice {
    Choice {
        key,
        label: label.into(),
        action: Arc::new(action),
    }
}

pub struct Item {
    pub label: Line,
    pub preview: Vec<Line>,
    pub choices: Vec<Choice>,
}

#[derive(Default)]
pub struct Menu {
    pub title: String,
    pub items: Vec<Item>,
    /// Shown in place of an empty list.
    pub when_empty: String,
    pub query: String,
    /// The index among the items that the query leaves.
    pub selected: usize,
    pub top: usize,
}

#[derive(Default)]
pub struct Page {
    pub title: String,
    pub lines: Vec<Line>,
    pub choices: Vec<Choice>,
    pub scroll: usize,
}

/// What the line at the bottom is being typed for.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    Filter,
    Search,
    Sessions,
    Menu,
    Name,
}

/// The indexes of the texts that match the query loosely, the best first.
pub fn fuzzy(query: &str, texts: impl Iterator<Item = String>) -> Vec<usize> {
    if query.is_empty() {
        return (0..texts.count()).collect();
    }
    let (pattern, mut matcher, mut buffer) = (
        Pattern::parse(query, CaseMatching::Ignore, Normalization::Smart),
        Matcher::default(),
        Vec::new(),
    );
    let score = |(index, text): (usize, String)| {
        Some((
            std::cmp::Reverse(pattern.score(Utf32Str::new(&text, &mut buffer), &mut matcher)?),
            index,
        ))
    };
    let mut scored: Vec<_> = texts.enumerate().filter_map(score).collect();
    scored.sort();
    scored.into_iter().map(|(_, index)| index).collect()
}

impl Menu {
    pub fn new(title: impl Into<String>, when_empty: &str, items: Vec<Item>) -> Self {
        Self {
            title: title.into(),
            items,
            when_empty: when_empty.into(),
            ..Self::default()
        }
    }

    pub fn shown(&self) -> Vec<&Item> {
        fuzzy(
            &self.query,
            self.items.iter().map(|item| item.label.plain()),
        )
        .into_iter()
        .map(|index| &self.items[index])
        .collect()
    }
}

impl Overlay {
    pub fn page(title: impl Into<String>, lines: Vec<Line>, choices: Vec<Choice>) -> Self {
        Self::Page(Page {
            title: title.into(),
            lines,
            choices,
            scroll: 0,
        })
    }

    pub fn choices(&self) -> Vec<Choice> {
        match self {
            Self::Page(page) => page.choices.clone(),
            Self::Menu(menu) => menu
                .shown()
                .get(menu.selected)
                .map(|item| item.choices.clone())
                .unwrap_or_default(),
        }
    }

    pub fn step(&mut self, by: isize) {
        match self {
            Self::Page(page) => page.scroll = page.scroll.saturating_add_signed(by),
            Self::Menu(menu) => {
                menu.selected = menu
                    .selected
                    .saturating_add_signed(by)
                    .min(menu.shown().len().saturating_sub(1))
            }
        }
    }
}
