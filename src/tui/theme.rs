//! The look of each role. No widget names a colour.
//!
//! A theme is a TOML file with a line such as `block = "red bold"` for each role that it sets.
//!
//! A `Role` is what a piece of text is for, such as a warning or a border.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use foldhash::HashMap;
use include_dir::{Dir, include_dir};
use ratatui::style::{Color, Modifier, Style};
use toml_edit::DocumentMut;

use crate::base::files;
use crate::places::Places;
use crate::report::Role::{self, *};
use crate::rule::Problem;

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");

const DEFAULT_THEME: &str = "terminal";
const NO_COLOR_THEME: &str = "colourless";
/// The one key of a theme file that is not a role.
const BACKGROUND_KEY: &str = "background";
const ROLES: [Role; 24] = [
    Plain, Muted, Strong, Label, Accent, Good, Bad, Suspect, Wrong, Added, Removed, Match, Block,
    Ask, Remind, Rewrite, Warn, Prompt, Border, Selection, Keyword, Quoted, Constant, Comment,
];

#[derive(Clone, Default)]
pub struct Theme {
    pub name: String,
    pub background: Style,
    styles: HashMap<Role, Style>,
}

impl Theme {
    /// The theme of that name or path; without one, the one that the environment asks for.
    pub fn load(name: Option<&str>, places: &Places) -> Result<Self> {
        let name = name.map_or_else(name_from_environment, String::from);
        let own_file = own_file(&name, places);
        let own_text = files::read(&own_file)?;
        let Some(text) = own_text.as_deref().or(bundled_text(&name)) else {
            bail!(unknown_name("theme", &name, &names(places)));
        };

        // The default theme lies underneath, so that a theme need not set every role.
        let mut theme = Self {
            name,
            ..Self::default()
        };
        theme.apply(bundled_text(DEFAULT_THEME).unwrap_or_default())?;
        theme
            .apply(&files::plain(text))
            .with_context(|| format!("theme {}", own_file.display()))?;
        Ok(theme)
    }

    pub fn style(&self, role: Role) -> Style {
        self.styles.get(&role).copied().unwrap_or_default()
    }

    /// Takes over the styles that a theme file sets.
    fn apply(&mut self, text: &str) -> Result<()> {
        for (key, value) in text.parse::<DocumentMut>()?.iter() {
            let words = value
                .as_str()
                .with_context(|| format!("`{key}` is not a string"))?;
            self.set(key, parse_style(words)?)?;
        }
        Ok(())
    }

    fn set(&mut self, key: &str, style: Style) -> Result<()> {
        if key == BACKGROUND_KEY {
            self.background = style;
            return Ok(());
        }

        let Some(role) = ROLES.into_iter().find(|role| key_of(*role) == key) else {
            let mut keys = ROLES.map(key_of).to_vec();
            keys.push(BACKGROUND_KEY.into());
            bail!(unknown_name("key", key, &keys));
        };
        self.styles.insert(role, style);
        Ok(())
    }
}

/// The names of the bundled themes and of the user's own, sorted.
pub fn names(places: &Places) -> Vec<String> {
    let own = files::entries(&places.config.join("themes"));
    let bundled = BUNDLED.files().map(|file| file.path());
    let mut names: Vec<String> = bundled
        .chain(own.iter().map(PathBuf::as_path))
        .filter(|path| path.extension().is_some_and(|end| end == "toml"))
        .map(files::stem)
        .collect();

    names.sort();
    names.dedup();
    names
}

fn name_from_environment() -> String {
    if filled_variable("NO_COLOR").is_some() {
        return NO_COLOR_THEME.into();
    }
    filled_variable("DRYHOOK_THEME").unwrap_or_else(|| DEFAULT_THEME.into())
}

/// An empty variable counts as unset, as the convention of `NO_COLOR` has it.
fn filled_variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where the user would keep this theme. A file there wins over a bundled theme of the same name.
fn own_file(name: &str, places: &Places) -> PathBuf {
    if name.ends_with(".toml") {
        name.into()
    } else {
        places.config.join(format!("themes/{name}.toml"))
    }
}

fn bundled_text(name: &str) -> Option<&'static str> {
    BUNDLED.get_file(format!("{name}.toml"))?.contents_utf8()
}

/// A role's key in a theme file.
fn key_of(role: Role) -> String {
    format!("{role:?}").to_lowercase()
}

/// The sentence that a rule file would get for a misspelt name, with its suggestion.
fn unknown_name(what: &str, name: &str, known: &[String]) -> String {
    Problem::unknown(&(0..0), what, name, known.iter().map(String::as_str)).sentence()
}

/// Reads words such as `#ff0000 on black bold`.
fn parse_style(text: &str) -> Result<Style> {
    let mut style = Style::new();
    let mut words = text.split_whitespace();
    while let Some(word) = words.next() {
        style = if let Some(effect) = Modifier::from_name(&word.to_uppercase()) {
            style.add_modifier(effect)
        } else if word == "on" {
            style.bg(parse_colour(words.next().unwrap_or_default())?)
        } else {
            style.fg(parse_colour(word)?)
        };
    }
    Ok(style)
}

fn parse_colour(word: &str) -> Result<Color> {
    word.parse()
        .map_err(|_| anyhow!("`{word}` is no colour and no effect"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: Option<Style>) {
        assert_eq!(parse_style(text).ok(), expected);
    }

    #[test]
    fn a_style_is_colours_and_effects_in_any_order() {
        let plain = Style::new();
        check("", Some(plain));
        check("#ff0000", Some(plain.fg(Color::Rgb(255, 0, 0))));
        check("bold on black red", Some(plain.red().on_black().bold()));
        check("red on", None);
        check("shiny", None);
    }

    #[test]
    fn every_bundled_theme_loads_and_one_has_no_colour() {
        let places = Places::scratch("/nowhere".as_ref(), "shop");
        let names = names(&places);
        assert_eq!(
            names,
            ["colourless", "dark", "high-contrast", "light", "terminal"]
        );

        for name in names {
            let theme = Theme::load(Some(&name), &places).unwrap();
            let styles = ROLES.map(|role| theme.style(role));
            let has_colour = styles.iter().any(|style| style.fg.or(style.bg).is_some());
            assert_eq!(has_colour, name != NO_COLOR_THEME);
        }
    }
}
