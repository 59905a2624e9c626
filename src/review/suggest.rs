//! Which rules deserve a hook: drafts from the hard lines of CLAUDE.md, and from calls that the user kept refusing.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use regex::Regex;
use serde_json::{Value, json};

use super::seed::slug;
use super::{Reviewed, groups};
use crate::base::places::Places;
use crate::base::{files, words};
use crate::protocol::{EventKind, Status};
use crate::replay::{Recording, Scripts};
use crate::rule::{Rule, edit};
use crate::shell::options::is_known_program;

const FILES: [&str; 4] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];

/// A line of instructions, or a habit of the user's.
#[derive(Clone)]
pub struct Suggestion {
    /// `CLAUDE.md:12`, or how often the user refused.
    pub origin: String,
    pub line: String,
    /// `None` for a judgment call, which should stay prose.
    pub draft: Option<(Arc<Rule>, String)>,
    /// The firings that are not suspects, and the sessions that have one.
    pub violations: usize,
    pub sessions: usize,
}

/// The suggestions so far, while recordings are being added.
pub struct Suggestions {
    all: Vec<Suggestion>,
    /// For each shape of call: its conditions, how often it was refused, and in how many sessions.
    refused: BTreeMap<String, (Value, usize, usize)>,
}

impl Suggestions {
    pub fn new(places: &Places) -> Result<Self> {
        let mut all: Vec<Suggestion> = Vec::new();
        for path in FILES.iter().map(|name| places.project.join(name)).chain([places.claude.join("CLAUDE.md")]) {
            let text = files::plain(&files::read(&path)?.unwrap_or_default());
            for (number, line) in instructions(&text) {
                let Some(definition) = read_line(&line) else { continue };
                let draft = definition.and_then(|(id, definition)| draft(&id, &definition));
                let id = |draft: &Option<(Arc<Rule>, String)>| draft.as_ref().map(|(rule, _)| rule.id.clone());
                if all.iter().all(|other| other.line != line && (draft.is_none() || id(&other.draft) != id(&draft))) {
                    all.push(Suggestion {
                        origin: format!("{}:{number}", places.show(&path)),
                        line,
                        draft,
                        violations: 0,
                        sessions: 0,
                    });
                }
            }
        }
        Ok(Self { all, refused: BTreeMap::new() })
    }

    pub fn rules(&self) -> Vec<Arc<Rule>> {
        self.all.iter().filter_map(|suggestion| Some(suggestion.draft.as_ref()?.0.clone())).collect()
    }

    /// Each of `rules`, replayed alone.
    pub fn replay(rules: &[Arc<Rule>], recording: &Recording) -> Vec<Reviewed> {
        rules.iter().map(|rule| Reviewed::alone(rule, recording, &Scripts::default())).collect()
    }

    pub fn add(&mut self, recording: &Recording, results: &[Reviewed]) {
        for (suggestion, result) in self.all.iter_mut().filter(|suggestion| suggestion.draft.is_some()).zip(results) {
            let violations = result.firings(recording).filter(|(_, suspect)| suspect.is_none()).count();
            suggestion.violations += violations;
            suggestion.sessions += usize::from(violations > 0);
        }
        let mut here = Vec::new();
        for (index, step) in recording.own_steps() {
            let Some(call) = step.started_call().filter(|call| call.status == Status::Denied) else { continue };
            let (facts, act) = (recording.facts(index), groups::main_act(recording.scene.call(call)));
            if (act.command.is_none() && act.target.is_none())
                || !call.response_text(EventKind::PostToolBatch).starts_with("The user doesn't want")
            {
                continue;
            }
            let (name, conditions) = match (act.command, act.target) {
                (Some((_, command)), _) => (groups::name(command), json!({ "runs": groups::name(command) })),
                _ => Some(groups::shape_of(&act, &facts, true))
                    .map(|shape| (shape.text, json!(shape.conditions)))
                    .unwrap_or_default(),
            };
            let (_, times, sessions) = self.refused.entry(name.clone()).or_insert((conditions, 0, 0));
            *times += 1;
            *sessions += usize::from(!here.contains(&name));
            here.push(name);
        }
    }

    /// The most violated first, and judgment calls last.
    pub fn ranked(mut self) -> Vec<Suggestion> {
        for (name, (conditions, violations, sessions)) in
            self.refused.into_iter().filter(|(_, (_, times, _))| *times > 1)
        {
            let message = format!("You have refused `{name}` before.");
            let definition = json!({ "on": "PreToolUse", "action": "ask", "message": message, "when": conditions });
            let (origin, draft) =
                (format!("refused {violations} times"), draft(&slug(&format!("ask {name}")), &definition));
            self.all.push(Suggestion { origin, line: name, draft, violations, sessions });
        }
        self.all.sort_by_key(|suggestion| (suggestion.draft.is_none(), std::cmp::Reverse(suggestion.violations)));
        self.all
    }
}

fn draft(id: &str, definition: &Value) -> Option<(Arc<Rule>, String)> {
    let text = edit::write(definition);
    Some((Rule::parse(id, &text).ok()?.into(), text))
}

/// The paragraphs and list items, each on one line, with the number of its first.
fn instructions(text: &str) -> Vec<(usize, String)> {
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
fn read_line(line: &str) -> Option<Option<(String, Value)>> {
    static PIECES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let hard = r"(?i)\b(never|always|must|do not|don['’]t|avoid|forbidden|instead of|rather than|prefer|only use|no)\b|, not\b|\bbefore (commit|push|finish)";
        let tokens = r"`[^`]+`|[.;!](?:\s|$)|(?i:instead of|rather than|must not|do not)|[\w'’./*:=-]*[\w*/]";
        [hard, tokens].into_iter().flat_map(Regex::new).collect()
    });
    let [hard, tokens] = &PIECES[..] else { return None };
    hard.find(line)?;
    let tokens: Vec<&str> = tokens.find_iter(line).map(|token| token.as_str().trim()).collect();
    let (mut forbids, mut verb) = (false, String::new());
    let (mut commands, mut paths, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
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
            "." | ";" | "!" | "instead" | "always" | "but" | "unless" | "without" => forbids = false,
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
            let unless = json!(
                wanted
                    .first()
                    .and_then(|wanted| wanted.split(' ').next())
                    .filter(|wrapper| words::listed("uv poetry pipenv mise bundle", wrapper))
                    .map(|wrapper| json!({ "via": wrapper }))
            );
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
                "read" | "open" => json!({ "reads": globs }),
                "delete" | "remove" => json!({ "deletes": globs }),
                "commit" => json!({ "runs": "git add", "args": globs }),
                "" | "run" => return Some(None),
                _ => json!({ "writes": globs }),
            };
            Some((slug(&format!("guard {first}")), rule("PreToolUse", when, Value::Null)))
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
        assert_eq!(read_line("Always prefer small, readable functions."), Some(None));
        assert_eq!(read_line("The API lives in `api/`."), None);
    }
}
