//! Syntax highlighting as roles, so that the theme also colours the code.

use std::path::Path;
use std::sync::LazyLock;

use syntect::parsing::{ParseState, ScopeStack, SyntaxSet};

use crate::report::Role;

const MAX_LINES: usize = 3000;
const MAX_LINE_BYTES: usize = 2000;
/// The first that fits the innermost scope decides.
const SCOPES: [(&str, Role); 12] = [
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
];

/// For each line, the role of each character.
pub fn roles(path: &Path, text: &str) -> Vec<Vec<Role>> {
    static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
    let by_extension = path
        .extension()
        .and_then(|end| SYNTAXES.find_syntax_by_extension(&end.to_string_lossy()));
    let Some(syntax) =
        by_extension.or_else(|| SYNTAXES.find_syntax_by_first_line(text.lines().next()?))
    else {
        return Vec::new();
    };
    let (mut state, mut scopes) = (ParseState::new(syntax), ScopeStack::new());
    let role = |scopes: &ScopeStack| {
        let mut names = scopes
            .as_slice()
            .iter()
            .rev()
            .map(|scope| scope.build_string());
        let role = names.find_map(|name| {
            SCOPES
                .iter()
                .find(|(start, _)| name.starts_with(start))
                .map(|(_, role)| *role)
        });
        role.unwrap_or(Role::Plain)
    };
    let line_roles = |line: &str| {
        let (mut roles, mut done) = (Vec::new(), 0);
        let changes = if line.len() <= MAX_LINE_BYTES {
            state.parse_line(line, &SYNTAXES).ok()?
        } else {
            Vec::new()
        };
        for (at, change) in changes {
            if at > done {
                roles.extend(std::iter::repeat_n(
                    role(&scopes),
                    line.get(done..at)?.chars().count(),
                ));
            }
            done = at;
            scopes.apply(&change).ok()?;
        }
        roles.extend(std::iter::repeat_n(
            role(&scopes),
            line[done..].chars().count(),
        ));
        Some(roles)
    };
    text.split_inclusive('\n')
        .take(MAX_LINES)
        .map_while(line_roles)
        .collect()
}
