//! Reads the prose of CLAUDE.md: its lines, and the rule that a hard line spells out.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::seed::slug;
use crate::base::words;
use crate::shell::options::is_known_program;

/// The paragraphs and list items, each on one line, with the number of its first.
pub fn lines(text: &str) -> Vec<(usize, String)> {
    let (mut found, mut is_skipped, mut is_open): (Vec<(usize, String)>, _, _) = (Vec::new(), false, false);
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
    let [hard, tokens] = &PIECES[..] else { return None };
    hard.find(line)?;
    let tokens: Vec<&str> = tokens.find_iter(line).map(|token| token.as_str().trim()).collect();
    let (mut forbids, mut excepts, mut verb) = (false, false, String::new());
    let (mut commands, mut paths, mut wanted, mut exceptions) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let (word, bare) = (token.to_lowercase().replace('’', "'"), token.trim_matches('`').trim());
        let follows_verb = at > 0 && words::listed("use run not never", &tokens[at - 1].to_lowercase());
        let is_code = token.starts_with('`');
        let program = bare.split(' ').next().unwrap_or_default();
        let is_command = (is_known_program(program)
            && (is_code || (follows_verb && !words::listed("make just find go kill sleep", bare))))
            || (is_code
                && (program.starts_with("./") && verb == "run"
                    || (bare.contains(' ') || verb == "run")
                        && program.chars().all(|c| c.is_ascii_lowercase() || c == '-')));
        let is_path = !bare.contains([' ', '('])
            && (bare.contains('/') || bare.rsplit_once('.').is_some_and(|(_, end)| end.len() > 1))
            && (is_code || bare.ends_with('/') || bare.starts_with('.'));
        match word.as_str() {
            "never" | "don't" | "do not" | "must not" | "not" | "avoid" | "no" | "instead of" | "rather than"
            | "over" => forbids = true,
            "." | ";" | "!" | "instead" | "always" | "but" | "unless" | "without" => {
                (forbids, excepts) = (false, false)
            }
            // Two negations ask for the thing.
            "forget" | "skip" | "skipping" | "omit" | "bypass" | "hesitate" | "fail" | "ignore" => forbids = false,
            "outside" | "except" | "besides" => excepts = forbids,
            _ if excepts && (is_command || is_path) => exceptions.push((is_command, bare)),
            "use" | "prefer" if !commands.is_empty() || !paths.is_empty() => forbids = false,
            _ if is_command => {
                let more = tokens[at + 1..].iter().take_while(|next| {
                    !is_code
                        && (next.starts_with('-')
                            || words::listed("build push commit install test add reset rebase pull publish", next))
                });
                let words = bare
                    .split(' ')
                    .chain(more.copied())
                    .take_while(|word| !word.starts_with(['<', '[', '|', '&', '…']) && *word != "...");
                if forbids { &mut commands } else { &mut wanted }.push(words.collect::<Vec<_>>().join(" "));
            }
            _ if is_path && forbids => paths.push((verb.clone(), bare)),
            _ if words::listed(
                "run edit hand-edit modify change touch write read open delete remove commit",
                &word,
            ) =>
            {
                verb = word
            }
            _ => {}
        }
    }
    let rule = |on: &str, when: Value, unless: Value| json!({ "on": on, "action": "block", "message": line, "instead": wanted.first().filter(|_| on != "Stop" && unless["seen"].is_null()), "when": when, "unless": unless });
    let one_or_all = |all: Vec<&str>| if all.len() == 1 { json!(all[0]) } else { json!(all) };
    let file_key = |verb: &str| match verb {
        "read" | "open" => "reads",
        "delete" | "remove" => "deletes",
        _ => "writes",
    };
    let excuses = |file_key: &str| -> Vec<Value> {
        exceptions
            .iter()
            .map(|(is_command, text)| json!({ if *is_command { "runs" } else { file_key }: text }))
            .collect()
    };
    let any_of = |tables: Vec<Value>| if tables.len() > 1 { json!(tables) } else { json!(tables.first()) };
    if commands.is_empty() && paths.is_empty() && exceptions.iter().any(|(is_command, _)| !is_command) {
        // "Never write outside `src/`" is about every file.
        paths.push((verb.clone(), "*"));
    }
    let lower = line.to_lowercase();
    let gate = [("commit", "git commit"), ("push", "git push")].into_iter().find(|(word, _)| {
        lower.contains("before") && lower.split("before").last().is_some_and(|rest| rest.contains(word))
    });
    Some(match (commands.first(), paths.first(), wanted.first(), gate) {
        (Some(first), _, Some(check), _) if lower.contains("without") => Some((
            slug(&format!("{check} before {first}")),
            rule(
                "PreToolUse",
                json!({ "runs": first }),
                json!({ "seen": { "runs": check, "since": { "writes": "*" } } }),
            ),
        )),
        (Some(first), ..) => {
            let wrapper = wanted.first().and_then(|wanted| wanted.split(' ').next());
            let wrapper = wrapper.filter(|wrapper| words::listed("uv poetry pipenv mise bundle", wrapper));
            let unless =
                any_of(wrapper.map(|via| json!({ "via": via })).into_iter().chain(excuses("writes")).collect());
            Some((
                slug(&format!("no {first}")),
                rule(
                    "PreToolUse",
                    json!({ "runs": one_or_all(commands.iter().map(String::as_str).collect()) }),
                    unless,
                ),
            ))
        }
        (_, Some((verb, first)), ..) => {
            let globs = one_or_all(paths.iter().map(|(_, path)| *path).collect());
            let when = match verb.as_str() {
                "commit" if exceptions.is_empty() => json!({ "runs": "git add", "args": globs }),
                "" | "run" | "commit" => return Some(None),
                verb => json!({ file_key(verb): globs }),
            };
            let id = exceptions
                .first()
                .filter(|_| *first == "*")
                .map_or(format!("guard {first}"), |(_, only)| format!("only {only}"));
            Some((slug(&id), rule("PreToolUse", when, any_of(excuses(file_key(verb))))))
        }
        (.., Some(check), Some((word, command))) => Some((
            slug(&format!("{check} before {word}")),
            rule(
                "PreToolUse",
                json!({ "runs": command }),
                json!({ "seen": { "runs": check, "since": { "writes": "*" } } }),
            ),
        )),
        (.., Some(check), _) if lower.contains("after") || lower.contains("before") => Some((
            slug(&format!("{check} before finishing")),
            rule("Stop", json!({ "seen": { "writes": "*", "since": ["turn", { "runs": check }] } }), Value::Null),
        )),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hard_lines_become_conditions() {
        for (line, when) in [
            ("Never run `go build` directly; use `make build`.", json!({ "runs": "go build" })),
            ("Use pnpm, not npm.", json!({ "runs": "npm" })),
            ("Always use `uv` instead of `pip` or `python`", json!({ "runs": ["pip", "python"] })),
            ("NEVER use git push --force on shared branches", json!({ "runs": "git push --force" })),
            ("Do not edit `api/gen/` by hand.", json!({ "writes": "api/gen/" })),
            ("Never read `.env`.", json!({ "reads": ".env" })),
            ("Always run `make lint` before committing.", json!({ "runs": "git commit" })),
        ] {
            assert_eq!(read_line(line).flatten().map(|(_, rule)| rule["when"].clone()), Some(when), "{line}");
        }
        for (line, when, unless) in [
            ("Never run `rm -rf` outside `build/`.", json!({ "runs": "rm -rf" }), json!({ "writes": "build/" })),
            ("Do not edit files outside `src/`.", json!({ "writes": "*" }), json!({ "writes": "src/" })),
            ("Never use `npm`, except `npm run`.", json!({ "runs": "npm" }), json!({ "runs": "npm run" })),
        ] {
            let (_, rule) = read_line(line).flatten().unwrap();
            assert_eq!([&rule["when"], &rule["unless"]], [&when, &unless], "{line}");
        }
        assert_eq!(read_line("Don't forget to run `cargo fmt`. Never skip `make lint`."), Some(None));
        assert_eq!(read_line("Always prefer small, readable functions."), Some(None));
        assert_eq!(read_line("The API lives in `api/`."), None);
    }
}
