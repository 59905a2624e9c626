//! What a command prints, for the few whose output the line decides.
//!
//! That output becomes the content of a redirection, the next stage's stdin, or a word of `$(…)`.

use std::sync::Arc;

use super::line::{MAX_BYTES, Word, join, program};

/// Stands for the name that `mktemp` makes up.
const TEMPORARY_NAME: &str = "/tmp/tmp.XXXXXXXXXX";
const ECHO_OPTIONS: &[&str] = &["-n", "-e", "-E", "-ne", "-en"];

/// What the command prints when it runs in `cwd`, within the project at `root`.
pub fn stdout(words: &[Word], stdin: Option<&Arc<str>>, cwd: &str, root: &str) -> Option<Arc<str>> {
    let args = &words[1..];
    match (program(words), args) {
        ("echo" | "printf", _) if args.iter().any(|word| word.is_unknown) => None,
        ("echo", _) => Some(echo(args).into()),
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

/// A stand-in for the new path: a name in `/tmp`, or the first absolute path among the arguments.
fn mktemp(args: &[Word]) -> Option<&str> {
    let mut texts = args.iter().map(|word| word.text.as_str());
    if texts.clone().all(|text| matches!(text, "-d" | "-t" | "-q")) {
        return Some(TEMPORARY_NAME);
    }
    texts.find(|text| text.starts_with('/'))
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
        check("mktemp -d", Some(TEMPORARY_NAME));
        check("mktemp /var/x.XXX", Some("/var/x.XXX"));
        check("git rev-parse HEAD", None);
    }
}
