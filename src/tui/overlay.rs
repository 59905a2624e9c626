//! What can lie on top of the panes: a menu to pick from, or a page to read.

use std::sync::Arc;

use anyhow::Result;

use super::cursor::{ListCursor, moved};
use super::{App, fuzzy};
use crate::report::Line;
use crate::styled;

pub enum Overlay {
    Menu(Menu),
    Page(Page),
}

impl Overlay {
    pub fn menu(title: impl Into<String>, when_empty: &str, items: Vec<MenuItem>) -> Self {
        Self::Menu(Menu {
            title: title.into(),
            columns: None,
            intro: Vec::new(),
            outline: Vec::new(),
            items,
            when_empty: when_empty.into(),
            query: String::new(),
            cursor: ListCursor::default(),
        })
    }

    pub fn with_columns(mut self, columns: Line) -> Self {
        if let Self::Menu(menu) = &mut self
            && !menu.items.is_empty()
        {
            menu.columns = Some(columns);
        }
        self
    }

    /// Has a menu list these sections under the `intro`. A search still goes through its own items.
    pub fn with_sections(mut self, intro: Vec<Line>, sections: Vec<MenuSection>) -> Self {
        if let Self::Menu(menu) = &mut self {
            menu.intro = intro;
            for section in sections {
                menu.outline.push(MenuItem {
                    label: styled!(Strong => section.heading),
                    preview: Vec::new(),
                    choices: Vec::new(),
                });
                menu.outline.extend(section.items);
            }
            menu.step(0);
        }
        self
    }

    pub fn page(title: impl Into<String>, lines: Vec<Line>, choices: Vec<Choice>) -> Self {
        Self::Page(Page {
            title: title.into(),
            lines,
            choices,
            top: 0,
        })
    }

    /// A page that offers nothing but to be read.
    pub fn text(title: impl Into<String>, lines: Vec<Line>) -> Self {
        Self::page(title, lines, Vec::new())
    }

    pub fn as_menu(&self) -> Option<&Menu> {
        match self {
            Self::Menu(menu) => Some(menu),
            Self::Page(_) => None,
        }
    }

    /// What the page offers, or the menu's selected item.
    pub fn choices(&self) -> &[Choice] {
        match self {
            Self::Page(page) => &page.choices,
            Self::Menu(menu) => menu.selected_item().map_or(&[], |item| &item.choices),
        }
    }

    /// Moves a menu's selection, or scrolls a page. The next frame finds where a page ends.
    pub fn step(&mut self, by: isize) {
        match self {
            Self::Page(page) => page.top = page.top.saturating_add_signed(by),
            Self::Menu(menu) => menu.step(by),
        }
    }

    pub fn scroll_to(&mut self, top: usize) {
        match self {
            Self::Page(page) => page.top = top,
            Self::Menu(menu) => menu.cursor.top = top,
        }
    }
}

pub struct Page {
    title: String,
    lines: Vec<Line>,
    choices: Vec<Choice>,
    /// The first row on screen.
    top: usize,
}

impl Page {
    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    pub fn top(&self) -> usize {
        self.top
    }
}

pub struct Menu {
    title: String,
    /// Stands above the items, if their labels make a table.
    columns: Option<Line>,
    /// Text above the list.
    intro: Vec<Line>,
    items: Vec<MenuItem>,
    /// Listed in place of `items` until there is a query. A row without choices is a heading, and
    /// an item follows it.
    outline: Vec<MenuItem>,
    /// Shown in place of an empty list.
    when_empty: String,
    query: String,
    cursor: ListCursor,
}

impl Menu {
    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn columns(&self) -> Option<&Line> {
        self.columns.as_ref()
    }

    pub fn items(&self) -> &[MenuItem] {
        &self.items
    }

    pub fn when_empty(&self) -> &str {
        &self.when_empty
    }

    pub fn query(&self) -> &str {
        &self.query
    }

    pub fn cursor(&self) -> ListCursor {
        self.cursor
    }

    pub fn intro(&self) -> &[Line] {
        &self.intro
    }

    pub fn has_sections(&self) -> bool {
        !self.outline.is_empty()
    }

    /// How many rows the list has without a query.
    pub fn rows(&self) -> usize {
        if self.has_sections() {
            self.outline.len()
        } else {
            self.items.len()
        }
    }

    pub fn is_heading(&self, row: usize) -> bool {
        self.query.is_empty()
            && self
                .outline
                .get(row)
                .is_some_and(|item| item.choices.is_empty())
    }

    /// Moves the selection, which never rests on a heading.
    fn step(&mut self, by: isize) {
        let row = moved(self.cursor.selected, by, self.shown().len());
        self.cursor.selected = if !self.is_heading(row) {
            row
        } else if by < 0 && row > 0 {
            row - 1
        } else {
            row + 1
        };
    }

    /// The items that the query leaves.
    pub fn shown(&self) -> Vec<&MenuItem> {
        if self.has_sections() && self.query.is_empty() {
            return self.outline.iter().collect();
        }
        fuzzy::matches(&self.query, &self.items, |item| item.label.plain())
    }

    fn selected_item(&self) -> Option<&MenuItem> {
        self.shown().get(self.cursor.selected).copied()
    }

    /// Changes the query, and selects its best match.
    pub fn edit_query(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.query);
        self.cursor.selected = 0;
        self.step(0);
    }

    /// Selects the item on this row of the screen. True if it was selected already, and so is to be
    /// opened.
    pub fn click(&mut self, screen_row: usize) -> bool {
        self.cursor.click(screen_row)
    }
}

/// Items under a heading. There is at least one, and each has a choice.
pub struct MenuSection {
    pub heading: String,
    pub items: Vec<MenuItem>,
}

pub struct MenuItem {
    pub label: Line,
    /// Shown below the list while the item is selected.
    pub preview: Vec<Line>,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChoiceKey {
    Enter,
    Letter(char),
}

impl ChoiceKey {
    /// As `keys::name` spells it.
    pub fn name(self) -> String {
        match self {
            Self::Enter => "Enter".into(),
            Self::Letter(letter) => letter.into(),
        }
    }
}

type ChoiceAction = Arc<dyn Fn(&mut App) -> Result<()> + Send + Sync>;

/// A key of a page or of a menu's item. Pressing it closes the overlay, and then runs the action.
#[derive(Clone)]
pub struct Choice {
    pub key: ChoiceKey,
    /// What the footer says of it.
    pub label: String,
    pub action: ChoiceAction,
}

impl Choice {
    pub fn on_enter(
        label: &str,
        action: impl Fn(&mut App) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::new(ChoiceKey::Enter, label, Arc::new(action))
    }

    pub fn on_key(
        letter: char,
        label: &str,
        action: impl Fn(&mut App) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::new(ChoiceKey::Letter(letter), label, Arc::new(action))
    }

    fn new(key: ChoiceKey, label: &str, action: ChoiceAction) -> Self {
        Self {
            key,
            label: label.into(),
            action,
        }
    }
}
