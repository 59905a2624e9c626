//! Which command lines Claude Code starts side by side with the calls next to them.
//!
//! This imitates the judgment of Claude Code 2.1.358, and says nothing of what a line really
//! changes. It is asked while a transcript is read, so it goes by the text alone.

use memchr::memchr_iter;

use crate::base::words::listed;

const PROGRAMS: &str = "\
    [ basename cat cd cmp column comm cut date df diff dirname du echo egrep false fd fi file grep \
    head hostname id jq ls md5sum nl od paste printf ps pwd readlink realpath rev rg seq sha256sum \
    sleep stat strings tac tail test tr tree true type uname uniq wc which whoami";
const GIT_SUBCOMMANDS: &str = "\
    blame cat-file describe diff for-each-ref grep log ls-files merge-base reflog rev-list \
    rev-parse shortlog show status";
/// With just these options, `git branch`, `git tag` and `git remote` only list.
const LISTING_GIT_OPTIONS: &str = "-a -l -r -v -vv --all --list --show-current";
/// The actions by which `find` does more than look.
const CHANGING_FIND_ACTIONS: &str = "-delete -exec -execdir -fprint";
/// What may follow a `>` without being a file.
const SINKS: &[&str] = &["&1", "&2", "/dev/null"];
/// Stands for a character that quoting has robbed of its meaning.
const QUOTED: char = '_';

pub fn runs_side_by_side(line: &str) -> bool {
    let line = unquoted(line);
    let has_group_or_expansion = line.contains(['$', '`', '(', '{']) || line.contains("<<");
    if has_group_or_expansion || redirects_to_file(&line) || line.trim_end().ends_with('&') {
        return false;
    }
    line.split([';', '|', '\n'])
        .flat_map(|part| part.split("&&"))
        .all(|command| is_listed_command(&Vec::from_iter(command.split_whitespace())))
}

/// The line without its quotes, and with [`QUOTED`] for the syntax that they held.
fn unquoted(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    let mut quote = None;
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None | Some('"'), '\\') => {
                let escaped = characters.next().filter(|escaped| *escaped != '\n');
                text.extend(escaped.map(|_| QUOTED));
            }
            (None, _) | (Some('"'), '$' | '`') => text.push(character),
            (Some(_), _) if " \t\n$`({;|&<>".contains(character) => text.push(QUOTED),
            (Some(_), _) => text.push(character),
        }
    }
    text
}

fn is_listed_command(words: &[&str]) -> bool {
    match words {
        [] | ["node" | "python3", "--version"] | ["xargs", "wc" | "grep", ..] => true,
        ["if" | "then" | "else" | "command", rest @ ..] | ["timeout", _, rest @ ..] => {
            is_listed_command(rest)
        }
        [first, rest @ ..] if first.starts_with("LC_ALL=") || first.starts_with("NO_COLOR=") => {
            is_listed_command(rest)
        }
        ["git", args @ ..] => is_listed_git(args),
        ["find", args @ ..] => !args.iter().any(|arg| listed(CHANGING_FIND_ACTIONS, arg)),
        ["sort", args @ ..] => !args.contains(&"-o"),
        ["sed", "-n", script, ..] => {
            script.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',') == "p"
        }
        [program, ..] => listed(PROGRAMS, program),
    }
}

fn is_listed_git(args: &[&str]) -> bool {
    match args {
        ["stash" | "worktree", "list", ..] | ["config", "--get", ..] => true,
        ["branch" | "tag" | "remote", options @ ..] => {
            let mut options = options.iter();
            options.all(|option| listed(LISTING_GIT_OPTIONS, option) || option.contains('>'))
        }
        [subcommand, rest @ ..] => {
            listed(GIT_SUBCOMMANDS, subcommand)
                && !rest.iter().any(|arg| arg.starts_with("--output"))
        }
        [] => false,
    }
}

/// Whether the line has a `>` that may lead to a file.
fn redirects_to_file(line: &str) -> bool {
    memchr_iter(b'>', line.as_bytes())
        .any(|at| !starts_with_sink(line[at + 1..].trim_start_matches(' ')))
}

fn starts_with_sink(text: &str) -> bool {
    SINKS
        .iter()
        .filter_map(|sink| text.strip_prefix(sink))
        .any(|rest| rest.is_empty() || rest.starts_with([' ', ';', '|', '&', ')', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_only_look_run_side_by_side() {
        for line in [
            "cd api && git status; ls | wc -l",
            "find . -name '*.py' 2>/dev/null",
            "timeout 5 ls",
            "LC_ALL=C ls &>/dev/null",
            "grep -E 'a|b>c' a.py",
            r#"grep "a\|b" a.py"#,
            "echo '$(x)'",
            "ls \\\n -l",
            "if true; then ls; fi",
            "sed -n '1,5p' a.py",
            "ls | xargs grep a",
            "git branch --show-current",
            "git stash list",
        ] {
            assert!(runs_side_by_side(line), "{line}");
        }
    }

    #[test]
    fn other_lines_run_alone() {
        for line in [
            "find . -delete",
            "ls && git push",
            "ls > list",
            "echo $(make)",
            "echo \"$PATH\"",
            "echo `pwd`",
            "ls {a,b}",
            "ls &",
            "cat <<X\nls\nX",
            "A=1 ls",
            "command -v ls",
            "timeout -s KILL 5 ls",
            "sed -n '/a/p' a.py",
            "sort -o x a.py",
            "git branch x",
            "git -C src status",
            "git diff --output=x",
        ] {
            assert!(!runs_side_by_side(line), "{line}");
        }
    }
}
