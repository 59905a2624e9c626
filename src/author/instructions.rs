//! Reads the prose of CLAUDE.md: its lines, and the rule that a hard line spells out.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::seed::slug;
use crate::base::words;
use crate::rule::edit::one_or_all;
use crate::shell::options::is_known_program;

/// The paragraphs and list items, each on one line, with the number of its first.
pub fn lines(text: &str) -> Vec<(usize, String)> {
    let (mut found, mut is_skipped, mut is_open): (Vec<(usize, String)>, _, _) =
        (Vec::new(), false, false);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let is_fence = line.starts_with("```") || line.starts_with("<!-- dryhook:");
        is_skipped ^= is_fence;
        let item = line
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix(['-', '*', '+', '.'])
            .and_then(|rest| rest.strip_prefix(' '));
        let is_prose = !(is_fence || is_skipped || line.is_empty() || line.starts_with(['#', '|']));
        match (item, found.last_mut()) {
            _ if !is_prose => {}
            (None, Some((_, open))) if is_open => *open += &format!(" {}", line.replace("**", "")),
            _ => found.push((number, item.unwrap_or(line).replace("**", ""))),
        }
        is_open = is_prose && !line.ends_with(['.', '!', ':']);
    }
    found
}

/// `None` for a line that demands nothing; inside, `None` for one that names nothing to check.
pub fn read_line(line: &str) -> Option<Option<(String, Value)>> {
    static PIECES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let hard = r"(?i)\b(never|always|must|do not|don['’]t|avoid|forbidden|instead of|rather than|prefer|only use|no)\b|, not\b|\bbefore (commit|push|finish)";
        let tokens = r"`[^`]+`|[.;!](?:\s|$)|(?i:instead of|rather than|must not|do not)|[\w'’./*:=-]*[\w*/]";
        [hard, tokens].into_iter().flat_map(Regex::new).collect()
    });
    let [hard, tokens] = &PIECES[..] else {
        return None;
    };
    hard.find(line)?;
    let tokens: Vec<&str> = tokens
        .find_iter(line)
        .map(|token| token.as_str().trim())
        .collect();
    Some(Demands::of(&tokens).rule(line))
}

/// The commands and paths that a line names, by what it says of them.
#[derive(Default)]
struct Demands<'a> {
    forbidden: Vec<String>,
    wanted: Vec<String>,
    /// Each with what must not be done to it.
    paths: Vec<(String, &'a str)>,
    excused_commands: Vec<&'a str>,
    excused_paths: Vec<&'a str>,
}

impl<'a> Demands<'a> {
    fn of(tokens: &[&'a str]) -> Self {
        const VERBS: &str =
            "run edit hand-edit modify change touch write read open delete remove commit";
        let (mut all, mut forbids, mut excepts, mut verb) =
            (Self::default(), false, false, String::new());
        for (at, token) in tokens.iter().enumerate() {
            let (word, bare) = (
                token.to_lowercase().replace('’', "'"),
                token.trim_matches('`').trim(),
            );
            let (command, is_path) = (command_at(tokens, at, &verb), is_path(token, bare));
            match word.as_str() {
                "never" | "don't" | "do not" | "must not" | "not" | "avoid" | "no"
                | "instead of" | "rather than" | "over" => forbids = true,
                "." | ";" | "!" | "instead" | "always" | "but" | "unless" | "without" => {
                    (forbids, excepts) = (false, false)
                }
                // Two negations ask for the thing.
                "forget" | "skip" | "skipping" | "omit" | "bypass" | "hesitate" | "fail"
                | "ignore" => forbids = false,
                "outside" | "except" | "besides" => excepts = forbids,
                "use" | "prefer" if !all.forbidden.is_empty() || !all.paths.is_empty() => {
                    (forbids, excepts) = (false, false)
                }
                _ if excepts && command.is_some() => all.excused_commands.push(bare),
                _ if excepts && is_path => all.excused_paths.push(bare),
                _ if command.is_some() => if forbids {
                    &mut all.forbidden
                } else {
                    &mut all.wanted
                }
                .extend(command),
                _ if is_path && forbids => all.paths.push((verb.clone(), bare)),
                _ if words::listed(VERBS, &word) => verb = word,
                _ => {}
            }
        }
        if all.forbidden.is_empty() && all.paths.is_empty() && !all.excused_paths.is_empty() {
            // "Never write outside `src/`" is about every file.
            all.paths.push((verb, "*"));
        }
        all
    }

    /// The rule's id and definition.
    fn rule(&self, line: &str) -> Option<(String, Value)> {
        let lower = line.to_lowercase();
        let rule = |id: String, on: &str, when: Value, unless: Value| {
            let instead = self
                .wanted
                .first()
                .filter(|_| on != "Stop" && unless["seen"].is_null());
            let rule = json!({
                "on": on, "action": "block", "message": line, "instead": instead, "when": when, "unless": unless,
            });
            Some((slug(&id), rule))
        };
        let only_after = |check: &str, name: &str, command: &str| {
            let unless = json!({ "seen": { "runs": check, "since": { "writes": "*" } } });
            rule(
                format!("{check} before {name}"),
                "PreToolUse",
                json!({ "runs": command }),
                unless,
            )
        };
        let gated = lower.rsplit_once("before").and_then(|(_, rest)| {
            ["commit", "push"]
                .into_iter()
                .find(|word| rest.contains(word))
        });
        match (
            self.forbidden.first(),
            self.paths.first(),
            self.wanted.first(),
            gated,
        ) {
            (Some(first), _, Some(check), _) if lower.contains("without") => {
                only_after(check, first, first)
            }
            (Some(first), ..) => {
                let when = json!({ "runs": one_or_all(&self.forbidden) });
                rule(
                    format!("no {first}"),
                    "PreToolUse",
                    when,
                    self.excuses("writes"),
                )
            }
            (_, Some((verb, first)), ..) => {
                let key = match verb.as_str() {
                    "commit" if self.excused_paths.is_empty() => "args",
                    "" | "run" | "commit" => return None,
                    "read" | "open" => "reads",
                    "delete" | "remove" => "deletes",
                    _ => "writes",
                };
                let globs: Vec<&str> = self.paths.iter().map(|(_, path)| *path).collect();
                let when = match key {
                    "args" => json!({ "runs": "git add", key: one_or_all(&globs) }),
                    _ => json!({ key: one_or_all(&globs) }),
                };
                let only = self.excused_paths.first().filter(|_| *first == "*");
                rule(
                    only.map_or(format!("guard {first}"), |only| format!("only {only}")),
                    "PreToolUse",
                    when,
                    self.excuses(key),
                )
            }
            (.., Some(check), Some(word)) => only_after(check, word, &format!("git {word}")),
            (.., Some(check), _) if lower.contains("after") || lower.contains("before") => {
                let when =
                    json!({ "seen": { "writes": "*", "since": ["turn", { "runs": check }] } });
                rule(
                    format!("{check} before finishing"),
                    "Stop",
                    when,
                    Value::Null,
                )
            }
            _ => None,
        }
    }

    fn excuses(&self, file_key: &str) -> Value {
        let wrapper = self
            .wanted
            .first()
            .and_then(|wanted| wanted.split(' ').next());
        let wrapper =
            wrapper.filter(|wrapper| words::listed("uv poetry pipenv mise bundle", wrapper));
        let mut tables = Vec::from_iter(wrapper.map(|via| json!({ "via": via })));
        tables.extend(
            self.excused_commands
                .iter()
                .map(|command| json!({ "runs": command })),
        );
        tables.extend(
            self.excused_paths
                .iter()
                .map(|path| json!({ file_key: path })),
        );
        one_or_all(&tables)
    }
}

/// The command that starts at this token, without its placeholders.
fn command_at(tokens: &[&str], at: usize, verb: &str) -> Option<String> {
    let (is_code, bare) = (
        tokens[at].starts_with('`'),
        tokens[at].trim_matches('`').trim(),
    );
    let program = bare.split(' ').next().unwrap_or_default();
    let follows_verb = at > 0 && words::listed("use run not never", &tokens[at - 1].to_lowercase());
    let is_command = if is_code {
        let is_plain = program.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        is_known_program(program)
            || (verb == "run" && program.starts_with("./"))
            || (is_plain && (verb == "run" || bare.contains(' ')))
    } else {
        is_known_program(program)
            && follows_verb
            && !words::listed("make just find go kill sleep", bare)
    };
    let goes_on = |next: &&&str| {
        !is_code
            && (next.starts_with('-')
                || words::listed(
                    "build push commit install test add reset rebase pull publish",
                    next,
                ))
    };
    let words = bare
        .split(' ')
        .chain(tokens[at + 1..].iter().take_while(goes_on).copied());
    let words =
        words.take_while(|word| !word.starts_with(['<', '[', '|', '&', '…']) && *word != "...");
    is_command.then(|| words.collect::<Vec<_>>().join(" "))
}

fn is_path(token: &str, bare: &str) -> bool {
    !bare.contains([' ', '('])
        && (bare.contains('/') || bare.rsplit_once('.').is_some_and(|(_, end)| end.len() > 1))
        && (token.starts_with('`') || bare.ends_with('/') || bare.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hard_lines_become_conditions() {
        for (line, when) in [
            (
                "Never run `go build` directly; use `make build`.",
                json!({ "runs": "go build" }),
            ),
            ("Use pnpm, not npm.", json!({ "runs": "npm" })),
            (
                "Always use `uv` instead of `pip` or `python`",
                json!({ "runs": ["pip", "python"] }),
            ),
            (
                "NEVER use git push --force on shared branches",
                json!({ "runs": "git push --force" }),
            ),
            (
                "Do not edit `api/gen/` by hand.",
                json!({ "writes": "api/gen/" }),
            ),
            ("Never read `.env`.", json!({ "reads": ".env" })),
            (
                "Always run `make lint` before committing.",
                json!({ "runs": "git commit" }),
            ),
        ] {
            assert_eq!(
                read_line(line)
                    .flatten()
                    .map(|(_, rule)| rule["when"].clone()),
                Some(when),
                "{line}"
            );
        }
        for (line, when, unless) in [
            (
                "Never run `rm -rf` outside `build/`.",
                json!({ "runs": "rm -rf" }),
                json!({ "writes": "build/" }),
            ),
            (
                "Do not edit files outside `src/`.",
                json!({ "writes": "*" }),
                json!({ "writes": "src/" }),
            ),
            (
                "Never use `npm`, except `npm run`.",
                json!({ "runs": "npm" }),
                json!({ "runs": "npm run" }),
            ),
        ] {
            let (_, rule) = read_line(line).flatten().unwrap();
            assert_eq!([&rule["when"], &rule["unless"]], [&when, &unless], "{line}");
        }
        assert_eq!(
            read_line("Don't forget to run `cargo fmt`. Never skip `make lint`."),
            Some(None)
        );
        assert_eq!(
            read_line("Always prefer small, readable functions."),
            Some(None)
        );
        assert_eq!(read_line("The API lives in `api/`."), None);
    }
}
