//! The rules that plain prohibitions in CLAUDE.md spell out. Any other line gets none.

mod sentence;

use std::sync::Arc;

use serde_json::{Value, json};

use super::definition::{RuleDefinition, slug};
use super::prose::Paragraph;
use super::seed::SeededRule;
use crate::base::words;
use crate::replay::ScriptPolicy;
use crate::replay::check::{TestResult, run_tests};
use crate::review::conditions::ConditionSet;
use crate::rule::edit::{self, RuleTable, one_or_all};
use crate::rule::{ConditionKey, Rule};
use crate::shell::options::is_known_program;
use sentence::Prohibition;

/// Programs that run other commands: where one is asked for, what it runs is not forbidden.
const RUNNERS: &str = "uv poetry pipenv mise bundle";
/// The endings that tell a file from a name in code, such as `process.env`.
const EXTENSIONS: &str = "\
    c cfg conf cpp css go gradle h html ini java js json jsx kt lock md mod php prisma proto py \
    rb rs sh sql sum swift toml ts tsx txt xml yaml yml";

/// A tested rule for each plain prohibition in the paragraph.
pub fn rules_of(paragraph: &Paragraph) -> Vec<SeededRule> {
    let Paragraph { text, context, .. } = paragraph;
    let prohibitions = sentence::prohibitions(text);
    if prohibitions.is_empty() || sentence::is_qualified(text) || sentence::is_qualified(context) {
        return Vec::new();
    }

    // Whatever else the paragraph names may be what it asks for, so that must pass.
    let mut others = sentence::code_spans(text);
    others.retain(|span| !prohibitions.iter().any(|one| one.names.contains(span)));
    prohibitions
        .iter()
        .filter_map(|prohibition| rule_of(prohibition, text, &others))
        .collect()
}

fn rule_of(prohibition: &Prohibition, message: &str, others: &[&str]) -> Option<SeededRule> {
    let ban = Ban::of(prohibition)?;
    let patterns: Vec<&str> = ban.patterns.iter().copied().map(all_spellings).collect();
    let when = ConditionSet::of(ban.key, one_or_all(&patterns));
    let mut definition = RuleDefinition::blocking(when, message);
    if let Some(program) = prohibition.instead.map(first_word)
        && words::listed(RUNNERS, program)
    {
        let through_runner = ConditionSet::of(ConditionKey::Via, program);
        definition.unless.push(through_runner);
    }
    definition.instead = prohibition.instead.map(String::from);

    let mut text = definition.to_toml();
    let firing = ban.patterns.iter().map(|name| ban.breach(name));
    let tests = firing
        .map(|command| test("fire", &command))
        .chain(others.iter().filter_map(|other| ban.sparing_test(other)));
    for test in tests {
        text = edit::add_table(&text, RuleTable::Test, &test).ok()?;
    }

    let id = slug(&format!("{} {}", ban.title, ban.patterns[0]));
    passes_its_tests(&id, &text).then_some(SeededRule { id, text })
}

/// What a prohibition forbids, as a condition.
struct Ban<'a> {
    key: ConditionKey,
    patterns: Vec<&'a str>,
    /// How the rule's id begins.
    title: &'static str,
    /// A program that does the forbidden thing to a path; `None` if commands are forbidden.
    program: Option<&'static str>,
}

impl<'a> Ban<'a> {
    /// `None` unless every name is of the kind that the verb takes.
    fn of(prohibition: &Prohibition<'a>) -> Option<Self> {
        let Prohibition { verb, names, .. } = prohibition;
        let (key, title, program) = match verb.as_str() {
            "run" | "use" => (ConditionKey::Runs, "no", None),
            "read" => (ConditionKey::Reads, "no reading", Some("cat")),
            "delete" | "remove" => (ConditionKey::Deletes, "keep", Some("rm")),
            _ => (ConditionKey::Writes, "guard", Some("touch")),
        };
        let fits = |name: &&str| match program {
            Some(_) => is_path(name),
            // One also "uses" a type or a function, so that verb takes a program that is known.
            None => is_command(name) && (verb == "run" || is_known_program(first_word(name))),
        };
        let patterns = names.iter().map(|name| name.trim_start_matches("./"));

        names.iter().all(fits).then(|| Self {
            key,
            patterns: patterns.collect(),
            title,
            program,
        })
    }

    /// A command that does the forbidden thing with this name.
    fn breach(&self, name: &str) -> String {
        let Some(program) = self.program else {
            return name.into();
        };
        let path = name.replace("**", "*").replace('*', "a");
        let file = if path.ends_with('/') { "a" } else { "" };
        format!("{program} {path}{file}")
    }

    /// The test that another command or path of the paragraph is left alone.
    fn sparing_test(&self, other: &str) -> Option<Value> {
        if self.program.is_some() && is_path(other) {
            return Some(test("pass", &self.breach(other)));
        }
        // A lone flag, as in "use `--force-with-lease`", is no command to try.
        (!other.starts_with('-')).then(|| test("pass", other))
    }
}

/// Who forbids one spelling of these commands means the others too.
fn all_spellings(pattern: &str) -> &str {
    match pattern {
        "git push --force" | "git push -f" => "git push --force|-f",
        "git commit --no-verify" | "git commit -n" => "git commit --no-verify|-n",
        "git add --all" | "git add -A" => "git add --all|-A",
        _ => pattern,
    }
}

fn test(expect: &str, command: &str) -> Value {
    json!({ "expect": expect, "command": command })
}

fn passes_its_tests(id: &str, text: &str) -> bool {
    Rule::parse(id, text).is_ok_and(|rule| {
        run_tests(&rule, &Arc::default(), &ScriptPolicy::default())
            .into_iter()
            .all(|result| matches!(result, TestResult::Passed))
    })
}

/// Whether this is one simple command, with no placeholder.
fn is_command(code: &str) -> bool {
    code.starts_with(|c: char| c.is_ascii_lowercase() || c == '.')
        && !code.ends_with(" ...")
        && is_made_of(code, " -_./:=@")
}

fn is_path(code: &str) -> bool {
    let extension = code.rsplit_once('.').map_or("", |(_, end)| end);
    let has_sign =
        code.contains(['/', '*']) || code.starts_with('.') || words::listed(EXTENSIONS, extension);
    // A leading slash may mean the project's root or the system's.
    has_sign && !code.starts_with('/') && is_made_of(code, "-_./*~")
}

fn is_made_of(code: &str, punctuation: &str) -> bool {
    code.chars()
        .all(|c| c.is_alphanumeric() || punctuation.contains(c))
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::author::prose;

    fn drafts(markdown: &str) -> Vec<String> {
        let paragraphs = prose::paragraphs(markdown);
        let rules = paragraphs.iter().flat_map(rules_of);
        rules.map(|rule| rule.text).collect()
    }

    #[test]
    fn a_plain_prohibition_becomes_a_condition() {
        for (line, part) in [
            ("Never run `go build` directly.", r#"runs = "go build""#),
            ("- **NEVER** use `npm` or `yarn`!", r#"["npm", "yarn"]"#),
            ("Use `pnpm`, not `npm`.", r#"runs = "npm""#),
            ("Don't use `pip`. Use `uv pip`.", r#"via = "uv""#),
            ("Never run `tsc` — use `make`", r#"instead = "make""#),
            ("Never use `git push -f`", "git push --force|-f"),
            ("Never run `git add .`.", r#"runs = "git add .""#),
            ("Do not edit `api/gen/` by hand.", r#"writes = "api/gen/""#),
            ("Never modify files in `dist/**`", r#"writes = "dist/**""#),
            ("It has keys. Never read `.env`.", r#"reads = ".env""#),
            ("You must not delete `go.sum`.", r#"deletes = "go.sum""#),
        ] {
            let found = drafts(line);
            assert!(
                matches!(&found[..], [one] if one.contains(part)),
                "{line}: {found:?}"
            );
        }
    }

    #[test]
    fn one_prohibition_is_not_the_alternative_of_another() {
        let found = drafts("Never use `npm`. Never use `yarn`.");
        assert_eq!(found.len(), 2);
        assert!(!found.concat().contains("instead"));
    }

    #[test]
    fn any_other_line_gets_no_rule() {
        for line in [
            "Work is NOT complete until `git push` succeeds.",
            "Never amend; make a fixup commit (`git commit --fixup`).",
            "Don't forget to run `cargo fmt`. Never skip `make lint`.",
            "Always run `make lint` before committing.",
            "Never run `git push` without `make test`.",
            "Never run `git push` (on main).",
            "Never run `npm test`; use `make`, on Windows.",
            "Never run `git push`, the user says, is bad advice.",
            "Never use `git push --force` on shared branches.",
            "Never run `rm -rf`. An exception is the build folder.",
            "Never run `go build`; use `go build -o bin/app`.",
            "Do not edit `gen/`. Edit `gen/config.yaml`.",
            "Do not edit files outside `src/`.",
            "If you do not run `make`, nothing works.",
            "Never run `git push <remote>`.",
            "Never use `any`. Do not modify `process.env`.",
            "When CI is red:\n\n- Be calm.\n- Never run `git push`.",
            "## During a release\n### Git\nNever run `git push`.",
        ] {
            assert_eq!(drafts(line), [""; 0], "{line}");
        }
    }
}
