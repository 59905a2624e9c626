//! The look of each role. No widget names a colour.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use foldhash::HashMap;
use include_dir::{Dir, include_dir};
use ratatui::style::{Modifier, Style};

use crate::base::files;
use crate::places::Places;
use crate::report::Role::{self, *};
use crate::rule::Problem;

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");

const DEFAULT: &str = "terminal";
const BACKGROUND: &str = "background";
const ROLES: [Role; 23] = [
    Plain, Muted, Strong, Accent, Good, Bad, Suspect, Wrong, Added, Removed, Match, Block, Ask,
    Remind, Rewrite, Warn, Prompt, Border, Selection, Keyword, Quoted, Constant, Comment,
];

#[derive(Clone, Default)]
pub struct Theme {
    pub name: String,
    pub background: Style,
    styles: HashMap<Role, Style>,
}

/// The bundled themes, and the user's own.
pub fn names(places: &Places) -> Vec<String> {
    let own = files::entries(&places.config.join("themes"));
    let paths = BUNDLED
        .files()
        .map(|file| file.path())
        .chain(own.iter().map(|path| path.as_path()));
    let mut names: Vec<String> = paths
        .filter(|path| path.extension().is_some_and(|end| end == "toml"))
        .map(files::stem)
        .collect();
    names.sort();
    names.dedup();
    names
}

impl Theme {
    /// The named theme; without a name, the one that the environment asks for.
    pub fn load(name: Option<&str>, places: &Places) -> Result<Self> {
        let set = |variable| env::var(variable).ok().filter(|value| !value.is_empty());
        let name = name
            .map(String::from)
            .or(set("NO_COLOR").map(|_| "colourless".into()))
            .or(set("DRYHOOK_THEME"));
        let name = name.unwrap_or(DEFAULT.into());
        let bundled = |name: &str| {
            BUNDLED
                .get_file(format!("{name}.toml"))
                .and_then(|file| file.contents_utf8())
        };
        let own = if name.ends_with(".toml") {
            Path::new(&name).into()
        } else {
            places.config.join(format!("themes/{name}.toml"))
        };
        let Some(text) = files::read(&own)?.or(bundled(&name).map(String::from)) else {
            bail!(
                Problem::unknown(
                    &(0..0),
                    "theme",
                    &name,
                    names(places).iter().map(String::as_str)
                )
                .sentence()
            );
        };
        let mut theme = Self {
            name,
            ..Self::default()
        };
        theme.add(bundled(DEFAULT).unwrap_or_default())?;
        theme
            .add(&files::plain(&text))
            .with_context(|| format!("theme {}", own.display()))?;
        Ok(theme)
    }

    fn add(&mut self, text: &str) -> Result<()> {
        let names = ROLES.map(|role| format!("{role:?}").to_lowercase());
        for (key, value) in text.parse::<toml_edit::DocumentMut>()?.iter() {
            let style = style(
                value
                    .as_str()
                    .with_context(|| format!("`{key}` is not a string"))?,
            )?;
            match names.iter().position(|name| name == key) {
                Some(at) => drop(self.styles.insert(ROLES[at], style)),
                None if key == BACKGROUND => self.background = style,
                None => bail!(
                    Problem::unknown(
                        &(0..0),
                        "key",
                        key,
                        names.iter().map(String::as_str).chain([BACKGROUND])
                    )
                    .sentence()
                ),
            }
        }
        Ok(())
    }

    pub fn style(&self, role: Role) -> Style {
        self.styles.get(&role).copied().unwrap_or_default()
    }
}

/// Reads words such as `#ff0000 on black bold`.
fn style(text: &str) -> Result<Style> {
    let colour = |word: &str| {
        word.parse()
            .map_err(|_| anyhow!("`{word}` is no colour and no effect"))
    };
    let (mut style, mut words) = (Style::new(), text.split_whitespace());
    while let Some(word) = words.next() {
        style = match Modifier::from_name(&word.to_uppercase()) {
            Some(effect) => style.add_modifier(effect),
            None if word == "on" => style.bg(colour(words.next().unwrap_or_default())?),
            None => style.fg(colour(word)?),
        };
    }
    Ok(style)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bundled_theme_loads_and_one_has_no_colour() {
        let places = Places::scratch("/nowhere".as_ref(), "shop");
        assert_eq!(
            names(&places),
            ["colourless", "dark", "high-contrast", "light", "terminal"]
        );
        for name in names(&places) {
            let theme = Theme::load(Some(&name), &places).unwrap();
            let has_colour = ROLES
                .iter()
                .map(|role| theme.style(*role))
                .any(|style| style.fg.or(style.bg).is_some());
            assert_eq!(has_colour, name != "colourless");
        }
    }
}
