//! The code that `powershell` and `cmd` are handed, from either shell.

use std::ops::Range;

use super::cmd;
use super::walk::SourceCode;
use crate::base::words::listed;
use crate::shell::line::{Word, join, program};
use crate::shell::walker::{Flow, Walker};

/// The options of `powershell` and `pwsh` that take a value, in lower case, with their short forms.
const VALUED: &str = "executionpolicy ep ex exec inputformat outputformat of windowstyle w \
    workingdirectory wd version configurationname settingsfile";

/// What a shell of Windows is asked to run.
pub enum WindowsCode {
    PowerShell(String),
    /// Code that cannot be read.
    Unread(String),
}

/// The code that the command runs, if it starts one of those shells and spells the code out.
pub fn code_started_by(words: &[Word], stdin: Option<&str>) -> Option<WindowsCode> {
    let name = program(words);
    if name.eq_ignore_ascii_case("cmd") {
        code_of_cmd(&words[1..])
    } else if name.eq_ignore_ascii_case("powershell") || name == "pwsh" {
        code_of_powershell(&words[1..], stdin)
    } else {
        None
    }
}

fn code_of_powershell(mut args: &[Word], stdin: Option<&str>) -> Option<WindowsCode> {
    let mut moves = String::new();
    while let Some(option) = args.first().and_then(|word| word.text.strip_prefix('-')) {
        let option = option.trim_start_matches('-').to_ascii_lowercase();
        args = &args[1..];
        if "command".starts_with(&option) {
            break;
        }
        if "file".starts_with(&option) {
            let words = args.iter().map(|word| cmd::quoted(&word.text));
            let call = words.collect::<Vec<_>>().join(" ");
            return Some(WindowsCode::PowerShell(format!("{moves}& {call}")));
        }
        if "encodedcommand".starts_with(&option) || option == "ec" {
            return Some(WindowsCode::Unread(join(args)));
        }
        if listed(VALUED, &option) {
            let value = args.split_off_first()?;
            if listed("workingdirectory wd", &option) {
                moves = format!("cd {}; ", cmd::quoted(&value.text));
            }
        }
    }

    let text = match join(args).as_str() {
        "" | "-" => stdin?.into(),
        text => text.to_owned(),
    };
    Some(WindowsCode::PowerShell(moves + &text))
}

fn code_of_cmd(args: &[Word]) -> Option<WindowsCode> {
    // Git Bash needs the slash doubled, or it takes `/c` for a drive.
    let mut texts = args.iter().map(|word| word.text.to_ascii_lowercase());
    let option = texts.position(|text| listed("/c //c /k //k", &text))?;
    let line = match &args[option + 1..] {
        [only] => only.text.clone(),
        words => words.iter().map(for_cmd).collect::<Vec<_>>().join(" "),
    };
    Some(match cmd::as_powershell(&line) {
        Some(code) => WindowsCode::PowerShell(code),
        None => WindowsCode::Unread(line),
    })
}

/// The word as Windows hands it to `cmd`.
fn for_cmd(word: &Word) -> String {
    if word.text.contains(' ') {
        format!("\"{}\"", word.text)
    } else {
        word.text.clone()
    }
}

impl WindowsCode {
    /// Walks it on behalf of the command at `span`.
    pub(in crate::shell) fn walk(self, walker: &mut Walker, span: Range<usize>) -> Flow {
        walker.start_child_shell();
        match self {
            Self::PowerShell(text) => walker.walk_nested_powershell(&text, span),
            Self::Unread(text) => {
                SourceCode(&text).give_up(walker);
                Flow::default()
            }
        }
    }
}
