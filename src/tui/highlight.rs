//! Syntax highlighting as roles, so that the theme also colours the code.
//!
//! A `Role` is what a piece of text is for, such as a keyword or a comment. A *scope* is the name
//! that a syntect grammar gives to such a piece.

use std::iter;
use std::path::Path;
use std::sync::LazyLock;

use syntect::parsing::{ParseState, ScopeStack, SyntaxReference, SyntaxSet};

use crate::report::{Line, Role};

/// The whole text is highlighted again after each key, so a huge one is left plain in part.
const MAX_LINES: usize = 3000;
const MAX_LINE_BYTES: usize = 2000;
/// A command is highlighted again at each step through the timeline.
const MAX_COMMAND_LINES: usize = 60;

/// The starts of the grammars' scope names, each with its role. The first that fits decides.
const SCOPE_ROLES: [(&str, Role); 13] = [
    ("comment", Role::Comment),
    ("punctuation.definition.comment", Role::Comment),
    ("meta.mapping.key", Role::Keyword),
    ("entity.name.table", Role::Accent),
    ("punctuation.definition.table", Role::Accent),
    ("entity", Role::Keyword),
    ("string", Role::Quoted),
    ("constant", Role::Constant),
    ("keyword.control", Role::Keyword),
    ("storage", Role::Keyword),
    ("support", Role::Keyword),
    ("variable.other", Role::Constant),
    ("variable.function", Role::Strong),
];

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// For each line, the role of each character. The list ends early where the grammar fails, and is
/// empty for an unknown language.
pub fn roles(path: &Path, text: &str) -> Vec<Vec<Role>> {
    let Some(syntax) = syntax_of(path, text) else {
        return Vec::new();
    };

    let mut highlighter = Highlighter {
        state: ParseState::new(syntax),
        scopes: ScopeStack::new(),
    };
    // These grammars expect each line with its newline.
    text.split_inclusive('\n')
        .take(MAX_LINES)
        .map_while(|line| highlighter.next_line(line))
        .collect()
}

/// The lines of a shell command. A long one is plain after its start.
pub fn command(text: &str) -> Vec<Line> {
    let start: Vec<&str> = text.lines().take(MAX_COMMAND_LINES).collect();
    let roles = roles(Path::new("command.sh"), &(start.join("\n") + "\n"));

    let mut lines = Vec::new();
    for (index, text) in text.lines().enumerate() {
        let own_roles = roles.get(index).into_iter().flatten().copied();
        let all_roles = own_roles.chain(iter::repeat(Role::Plain));
        let mut line = Line::default();
        for (character, role) in text.chars().zip(all_roles) {
            match line.0.last_mut() {
                Some((last, piece)) if *last == role => piece.push(character),
                _ => line.0.push((role, character.into())),
            }
        }
        lines.push(line);
    }
    lines
}

/// By the file's extension, or else by a first line such as `#!/bin/sh`.
fn syntax_of(path: &Path, text: &str) -> Option<&'static SyntaxReference> {
    path.extension()
        .and_then(|extension| SYNTAXES.find_syntax_by_extension(&extension.to_string_lossy()))
        .or_else(|| SYNTAXES.find_syntax_by_first_line(text.lines().next()?))
}

/// What carries over from line to line, such as a string that is still open.
struct Highlighter {
    state: ParseState,
    scopes: ScopeStack,
}

impl Highlighter {
    fn next_line(&mut self, line: &str) -> Option<Vec<Role>> {
        let scope_changes = if line.len() <= MAX_LINE_BYTES {
            self.state.parse_line(line, &SYNTAXES).ok()?
        } else {
            Vec::new()
        };

        let mut roles = Vec::new();
        let mut start = 0;
        for (offset, change) in scope_changes {
            if offset > start {
                roles.extend(self.roles_of(line.get(start..offset)?));
            }
            start = offset;
            self.scopes.apply(&change).ok()?;
        }
        roles.extend(self.roles_of(&line[start..]));
        Some(roles)
    }

    /// For each character of a piece, the role of the innermost open scope that has one.
    fn roles_of(&self, piece: &str) -> impl Iterator<Item = Role> {
        let mut innermost_first = self.scopes.as_slice().iter().rev();
        let role = innermost_first.find_map(|scope| role_of_scope(&scope.build_string()));
        iter::repeat_n(role.unwrap_or(Role::Plain), piece.chars().count())
    }
}

fn role_of_scope(name: &str) -> Option<Role> {
    let (_, role) = SCOPE_ROLES
        .iter()
        .find(|(start, _)| name.starts_with(start))?;
    Some(*role)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the role of the text's last `x`.
    #[track_caller]
    fn check(file: &str, text: &str, expected: Option<Role>) {
        let characters_before = text[..text.rfind('x').unwrap()].chars().count();
        let roles = roles(file.as_ref(), text).concat();
        assert_eq!(roles.get(characters_before).copied(), expected);
    }

    #[test]
    fn roles_follow_the_language_of_the_file() {
        check("rule.toml", "x = 1", Some(Role::Keyword));
        check("rule.toml", "[x]", Some(Role::Accent));
        check("rule.toml", "a = '日本語' # x", Some(Role::Comment));
        check("rule.toml", "a = '''\nx\n'''", Some(Role::Quoted));
        check("hook", "#!/bin/sh\necho 'x'", Some(Role::Quoted));
        check("hook", "x", None);
    }
}
