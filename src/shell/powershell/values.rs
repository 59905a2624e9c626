//! The values of expressions and variables, as far as the code itself tells.

use std::sync::Arc;

use super::cursor::CodeCursor;
use super::names;
use super::tree::{Assignment, Expression, ExpressionKind};
use super::walk::{Produced, SourceCode};
use crate::base::words::listed;
use crate::shell::fields::{FieldBuilder, Splitting};
use crate::shell::line::{Word, join};
use crate::shell::quoting::Quoting;
use crate::shell::walker::Walker;

/// Variables that hold a folder, each with that folder's usual path from the home.
const FOLDERS_IN_HOME: [(&str, &str); 7] = [
    ("$home", ""),
    ("HOME", ""),
    ("USERPROFILE", ""),
    ("APPDATA", "/AppData/Roaming"),
    ("LOCALAPPDATA", "/AppData/Local"),
    ("TEMP", "/AppData/Local/Temp"),
    ("TMP", "/AppData/Local/Temp"),
];
/// The properties of a file, a folder or a command that hold its path.
const PATH_PROPERTIES: &str = "fullname path providerpath source";
/// The types of .NET whose static methods touch files, start programs or set variables.
const ACTING_TYPES: &str = "file directory process zipfile streamwriter streamreader filestream \
    scriptblock filesystem";
/// The methods that do so, of whichever object.
const ACTING_METHODS: &str = "delete moveto copyto save downloadfile invokescript \
    setenvironmentvariable";

impl SourceCode<'_> {
    /// Walks the commands in the expression, and gives the objects that it stands for.
    pub fn values_of(self, walker: &mut Walker, expression: &Expression) -> Vec<Word> {
        let written = self.written(&expression.span);
        let mut values = match &expression.kind {
            ExpressionKind::Text(text) => vec![Word::plain(text)],
            ExpressionKind::Variable(name) | ExpressionKind::Splat(name) => {
                variable(walker, name).unwrap_or_else(|| vec![untold(written)])
            }
            ExpressionKind::Joined(pieces) => vec![joined(&self.values_of_each(walker, pieces))],
            ExpressionKind::Sum(terms) => sum(&self.values_of_each(walker, terms)),
            ExpressionKind::List(items) => self.values_of_each(walker, items).concat(),
            ExpressionKind::Group(block) => {
                let start = walker.line.commands.len();
                let values = self.walk_block(walker, block).values;
                walker.take_output_from(start);
                values
            }
            // Whoever is handed a script block may run it.
            ExpressionKind::Script(block) => {
                let untouched = walker.copy_of_shell();
                self.walk_block(walker, block);
                walker.shell.join(untouched);
                vec![untold(written)]
            }
            ExpressionKind::Member {
                owner,
                name,
                arguments,
            } => self
                .member(walker, owner, name, arguments.as_deref())
                .unwrap_or_else(|| vec![untold(written)]),
            ExpressionKind::Computed(parts) => {
                self.values_of_each(walker, parts);
                vec![untold(written)]
            }
        };

        walker.charge_for_words(&values);
        if !walker.has_budget() {
            return Vec::new();
        }
        if let [only] = &mut values[..] {
            let is_in_line = walker.is_in_line();
            only.span = if is_in_line {
                expression.span.clone()
            } else {
                0..0
            };
        }
        values
    }

    fn values_of_each(self, walker: &mut Walker, expressions: &[Expression]) -> Vec<Vec<Word>> {
        let all = expressions.iter();
        all.map(|each| self.values_of(walker, each)).collect()
    }

    /// The value of a property or a method, if the code tells it.
    fn member(
        self,
        walker: &mut Walker,
        owner: &Expression,
        name: &str,
        arguments: Option<&Expression>,
    ) -> Option<Vec<Word>> {
        let owners = self.values_of(walker, owner);
        let lower_name = name.to_ascii_lowercase();
        let Some(arguments) = arguments else {
            return listed(PATH_PROPERTIES, &lower_name).then_some(owners);
        };

        let values = self.values_of(walker, arguments);
        let written = self.written(&owner.span);
        let type_name = written.strip_prefix('[').and_then(|inside| {
            let name = inside.strip_suffix(']')?.rsplit('.').next()?;
            Some(name.to_ascii_lowercase())
        });
        let is_acting = listed(ACTING_METHODS, &lower_name)
            || type_name.is_some_and(|name| listed(ACTING_TYPES, &name) && lower_name != "exists");
        if is_acting {
            let call = format!("{} {name}({})", join(&owners), join(&values));
            walker.record_unparsed(&names::with_plain_spellings(&call));
        }
        None
    }

    pub fn assign(self, walker: &mut Walker, assignment: &Assignment) -> Produced {
        let start = walker.line.commands.len();
        let Produced { succeeded, values } = self.walk_statement(walker, &assignment.value);
        walker.take_output_from(start);

        let old = self.values_of(walker, &assignment.target);
        match (&assignment.target.kind, assignment.operator) {
            (ExpressionKind::Variable(name), "=") => set_variable(walker, name, values),
            (ExpressionKind::Variable(name), "+=") => {
                set_variable(walker, name, sum(&[old, values]));
            }
            _ => {
                for key in keys_used_in(self.written(&assignment.target.span)) {
                    walker.shell.variables.remove(&key);
                }
            }
        }
        Produced {
            succeeded,
            values: Vec::new(),
        }
    }
}

/// Stands for a value that only running the code would tell.
pub fn untold(written: &str) -> Word {
    let mut word = if written.starts_with('$') {
        Word::from_expanded(written)
    } else {
        Word::from_expanded(&format!("$({written})"))
    };
    word.untold_from = Some(0);
    word
}

/// The values as a program gets them on stdin, if the code tells anything of them.
pub fn as_text(values: &[Word]) -> Option<Arc<str>> {
    if values.iter().all(|value| value.is_unknown) {
        return None;
    }
    let lines = values.iter().map(|value| format!("{}\n", value.text));
    Some(lines.collect::<String>().into())
}

/// One string of all the pieces. The elements of a piece get spaces between them.
pub fn joined(pieces: &[Vec<Word>]) -> Word {
    let mut finished = Vec::new();
    let mut fields = FieldBuilder::new(&mut finished, Splitting::Off);
    for piece in pieces {
        fields.push_list(piece, Quoting::Quoted);
    }
    fields.close_field();
    finished.pop().unwrap_or_default()
}

/// `+` joins strings, and appends to a list. A list of one is not told from its element here, so a
/// flag after the `+` is taken to show that there is a list before it.
fn sum(terms: &[Vec<Word>]) -> Vec<Word> {
    let mut appended = terms.iter().skip(1).flatten();
    if terms.iter().all(|term| term.len() == 1) && !appended.any(|word| word.text.starts_with('-'))
    {
        return vec![joined(terms)];
    }
    terms.concat()
}

/// The name under which the walk keeps a variable. One of the environment has its bare name, as in
/// bash. Any other starts with a `$`, so that a shell which is started from here does not see it.
pub fn variable_key(name: &str) -> String {
    match name.split_once(':') {
        Some((scope, name)) if scope.eq_ignore_ascii_case("env") => name.into(),
        Some((_, name)) => format!("${}", name.to_lowercase()),
        None if name.eq_ignore_ascii_case("PSItem") => "$_".into(),
        None => format!("${}", name.to_lowercase()),
    }
}

/// The keys of the variables in the text. Quotes get no heed, since one too many costs little.
pub fn keys_used_in(text: &str) -> Vec<String> {
    let starts = text.match_indices('$').map(|(at, _)| &text[at..]);
    let mut keys: Vec<String> = starts
        .filter_map(|rest| CodeCursor::new(rest).variable_name())
        .map(|name| variable_key(&name))
        .collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

fn variable(walker: &Walker, name: &str) -> Option<Vec<Word>> {
    let key = variable_key(name);
    if let Some(values) = walker.shell.variables.get(&key) {
        return Some(values.to_vec());
    }

    match key.as_str() {
        "$null" => Some(Vec::new()),
        "$pwd" => Some(vec![walker.shell.folder()]),
        "$true" => Some(vec![Word::plain("True")]),
        "$false" => Some(vec![Word::plain("False")]),
        "CLAUDE_PROJECT_DIR" => in_known_folder(walker.env.root, ""),
        _ => {
            let mut folders = FOLDERS_IN_HOME.iter();
            let (_, below) = folders.find(|(name, _)| name.eq_ignore_ascii_case(&key))?;
            in_known_folder(walker.env.home, below)
        }
    }
}

/// An `Env` leaves empty the folders that its maker does not know.
fn in_known_folder(folder: &str, below: &str) -> Option<Vec<Word>> {
    (!folder.is_empty()).then(|| vec![Word::plain(format!("{folder}{below}"))])
}

pub fn set_variable(walker: &mut Walker, name: &str, values: Vec<Word>) {
    let key = variable_key(name);
    if key == "$null" {
        return;
    }
    if !key.starts_with('$') {
        if values.is_empty() {
            walker.shell.exported.remove(&key);
        } else {
            walker.shell.exported.add(&key);
        }
    }
    walker.shell.variables.insert(key, values.into());
}
