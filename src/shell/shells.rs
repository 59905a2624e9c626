//! What a shell such as `bash` is asked to run: a text, its stdin, or a script file.

use std::iter;

use super::line::{Command, Word, program};
use super::options::Args;

const SHELLS: &[&str] = &["bash", "sh", "zsh", "dash", "ksh", "ash"];
/// The options of a shell that take the next word as their value.
const VALUED: &str = "-o -O --rcfile";

/// Where something runs that a command starts.
#[derive(Clone, Copy, PartialEq)]
pub enum RunsIn {
    /// Its `cd` and its variables outlast it, as with `eval` and `source`.
    SameShell,
    ChildProcess,
}

/// Text that is run as shell code.
pub struct ShellCode {
    pub text: String,
    /// What the code sees as `$1`, `$2` and so on, if it runs in a child process.
    pub arguments: Vec<Word>,
    pub runs_in: RunsIn,
}

/// The arguments of a shell. Its own options end at the first operand.
struct ShellArgs<'a> {
    options: Args<'a>,
    operands: &'a [Word],
}

impl<'a> ShellArgs<'a> {
    fn new(args: &'a [Word]) -> Self {
        // A shell also has options that start with a plus, such as `+x`.
        let operands = Args::with(args, VALUED).words_from(|word| !word.text.starts_with('+'));
        let options = Args::with(&args[..args.len() - operands.len()], VALUED);
        Self { options, operands }
    }
}

pub fn is_shell(program: &str) -> bool {
    SHELLS.contains(&program)
}

/// The code that a shell with these arguments runs, if the line spells it out.
pub fn code(args: &[Word], stdin: Option<&str>) -> Option<ShellCode> {
    let ShellArgs { options, operands } = ShellArgs::new(args);
    // `-n` only checks the syntax.
    if options.has_flag("-n") {
        return None;
    }

    let (text, arguments) = match operands {
        // The word after the text becomes `$0`, and is no argument.
        [text, rest @ ..] if options.has_flag("-c") => {
            (text.text.as_str(), rest.get(1..).unwrap_or_default())
        }
        [] => (stdin?, operands),
        _ if options.has_flag("-s") => (stdin?, operands),
        [script, rest @ ..] if script.text == "-" || script.text == "/dev/stdin" => (stdin?, rest),
        _ => return None,
    };
    Some(ShellCode {
        text: text.into(),
        arguments: arguments.into(),
        runs_in: RunsIn::ChildProcess,
    })
}

impl Command {
    /// Its words, and those of the script if it is a shell that runs one: `bash deploy.sh prod`
    /// is also `deploy.sh prod`. A cmdlet also has the words of its aliases.
    pub fn spellings(&self) -> impl Iterator<Item = &[Word]> {
        iter::once(self.words.as_slice())
            .chain(script_file(&self.words))
            .chain(self.other_spellings.iter().map(Vec::as_slice))
    }
}

/// The script file that a shell is handed, with its arguments.
fn script_file(words: &[Word]) -> Option<&[Word]> {
    if !is_shell(program(words)) {
        return None;
    }
    let ShellArgs { options, operands } = ShellArgs::new(&words[1..]);
    if operands.is_empty() || options.has_flag("-c -n -s") {
        return None;
    }
    Some(operands)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::line::join;
    use crate::shell::testing::words;

    #[track_caller]
    fn check(command: &str, expected: Option<&str>) {
        let script = script_file(&words(command)).map(join);
        assert_eq!(script.as_deref(), expected);
    }

    #[test]
    fn a_script_file_follows_the_options() {
        check("bash deploy.sh -n", Some("deploy.sh -n"));
        check("/bin/sh -o errexit +x deploy.sh", Some("deploy.sh"));
        check("bash -n deploy.sh", None);
        check("bash -c ls", None);
        check("bash", None);
        check("ssh host", None);
    }
}
