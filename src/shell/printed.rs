//! What a command prints, for the few whose output the line decides.
//!
//! That output becomes the content of a redirection, the next stage's stdin, or a word of `$(…)`.

use std::sync::Arc;

use super::line::{Command, MAX_BYTES, Word, join, program};
use crate::base::path;
use crate::base::words::listed;

/// Stands for the name that `mktemp` makes up.
const TEMPORARY_NAME: &str = "tmp.XXXXXXXXXX";
const TEMPORARY_FOLDER: &str = "/tmp";
const ECHO_OPTIONS: &[&str] = &["-n", "-e", "-E", "-ne", "-en"];
/// Programs that print nothing when they succeed.
const SILENT_PROGRAMS: &str = "cd set export local test [ true : mkdir touch";

/// What the command prints when it runs in `cwd`, within the project at `root`.
pub fn stdout(words: &[Word], stdin: Option<&Arc<str>>, cwd: &str, root: &str) -> Option<Arc<str>> {
    let args = &words[1..];
    match (program(words), args) {
        ("echo", _) => Some(echo(args).into()),
        ("print", _) => Some(zsh_print(args).into()),
        ("printf", [format, values @ ..]) => printf(&format.text, values).map(Arc::from),
        ("cat", _) if args.iter().all(|word| word.text == "-") => stdin.cloned(),
        ("tee", _) => stdin.cloned(),
        ("pwd", _) => Some(cwd.into()),
        ("mktemp", _) => mktemp(args).map(Arc::from),
        // The name does as well as the full path, since programs are known by their base name.
        ("which", [name]) => Some(name.text.as_str().into()),
        ("command", [flag, name]) if flag.text == "-v" => Some(name.text.as_str().into()),
        ("git", [subcommand, flag])
            if subcommand.text == "rev-parse" && flag.text == "--show-toplevel" =>
        {
            Some(root.into())
        }
        _ => None,
    }
}

/// The value of a substitution. `text` is as much as is known of what it prints, and `printing`
/// has the indexes of the commands that print it.
pub fn as_value(text: &str, commands: &[Command], printing: &[usize], root: &str) -> Word {
    let mut value = Word::from_expanded(text.trim_end_matches('\n'));
    for &index in printing {
        let command = &commands[index];
        let is_wrapper = commands
            .get(index + 1)
            .is_some_and(|next| next.via == Some(index));
        if is_wrapper || command.words.is_empty() || listed(SILENT_PROGRAMS, command.program()) {
            continue;
        }

        value.is_guess |= command.words.iter().any(|word| word.is_guess);
        match command.program() {
            // The name of the program is known, but not the folder that holds it.
            "which" | "command" => value.is_unknown = true,
            // Another folder may belong to another repository.
            "git" if path::below(&command.cwd, root).is_none() => value.is_guess = true,
            _ => {
                let known = stdout(&command.words, command.stdin.as_ref(), &command.cwd, root);
                value.is_guess |= known.is_none();
            }
        }
    }
    value
}

fn echo(args: &[Word]) -> String {
    let option_count = args
        .iter()
        .take_while(|word| ECHO_OPTIONS.contains(&word.text.as_str()))
        .count();
    let (options, operands) = args.split_at(option_count);

    let text = join(operands) + "\n";
    if options.iter().any(|option| option.text.contains('e')) {
        decode_escapes(&text)
    } else {
        text
    }
}

fn zsh_print(args: &[Word]) -> String {
    let options = args.iter().take_while(|word| word.text.starts_with('-'));
    join(&args[options.count()..]) + "\n"
}

/// Fills in `%s`, and no other conversion. The format repeats while values are left.
fn printf(format: &str, values: &[Word]) -> Option<String> {
    let format = decode_escapes(format);
    let pieces: Vec<&str> = format.split("%s").collect();
    let values_per_round = pieces.len() - 1;
    if values_per_round == 0 || values.is_empty() {
        return Some(pieces.concat());
    }
    // A long format with many values could print far more than the line holds.
    if format.len() * values.len() > MAX_BYTES {
        return None;
    }

    let mut text = String::new();
    for round in values.chunks(values_per_round) {
        for (at, piece) in pieces.iter().enumerate() {
            text.push_str(piece);
            if let Some(value) = round.get(at) {
                text.push_str(&value.text);
            }
        }
    }
    Some(text)
}

/// Turns `\n` and `\t` into the characters that they stand for.
fn decode_escapes(text: &str) -> String {
    text.replace("\\n", "\n").replace("\\t", "\t")
}

/// A stand-in for the new path. Its folder is right, and its name is not.
fn mktemp(args: &[Word]) -> Option<String> {
    let mut folder = None;
    let mut template = None;
    let mut texts = args.iter().map(|word| word.text.as_str());
    while let Some(text) = texts.next() {
        let letters = text.strip_prefix('-').filter(|rest| !rest.starts_with('-'));
        if let Some(named) = text.strip_prefix("--tmpdir=") {
            folder = Some(named);
        } else if letters.is_some_and(|letters| letters.ends_with('p')) {
            folder = Some(texts.next()?);
        } else if letters.is_some_and(|letters| letters.contains('p')) || text == "--suffix" {
            return None;
        } else if text == "--tmpdir" || letters.is_some_and(|letters| letters.contains('t')) {
            folder = folder.or(Some(TEMPORARY_FOLDER));
        } else if !text.starts_with('-') {
            template = Some(text);
        }
    }

    Some(match (folder, template) {
        (None, Some(template)) => template.into(),
        _ => {
            let folder = folder.unwrap_or(TEMPORARY_FOLDER);
            format!("{folder}/{}", template.unwrap_or(TEMPORARY_NAME))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::testing::words;

    #[track_caller]
    fn check(command: &str, expected: Option<&str>) {
        let printed = stdout(&words(command), Some(&"input".into()), "/shop/api", "/shop");
        assert_eq!(printed.as_deref(), expected);
    }

    #[test]
    fn text_is_printed() {
        check(r"echo a\tb -e", Some("a\\tb -e\n"));
        check(r"echo -e a\tb", Some("a\tb\n"));
        check(r"printf %s=%s\n a 1 b", Some("a=1\nb=\n"));
        check("printf plain", Some("plain"));
    }

    #[test]
    fn stdin_is_passed_on() {
        check("cat", Some("input"));
        check("tee log", Some("input"));
        check("cat file", None);
    }

    #[test]
    fn folders_are_printed() {
        check("git rev-parse --show-toplevel", Some("/shop"));
        check("mktemp -d", Some("/tmp/tmp.XXXXXXXXXX"));
        check("mktemp -dt x.XXX", Some("/tmp/x.XXX"));
        check("mktemp -p /srv", Some("/srv/tmp.XXXXXXXXXX"));
        check("mktemp /var/x.XXX", Some("/var/x.XXX"));
        check("git rev-parse HEAD", None);
    }
}
