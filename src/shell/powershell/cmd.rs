//! Plain lines of `cmd`, turned into PowerShell, which has aliases for its common commands.

use std::mem;

use crate::base::words::listed;

/// Commands of `cmd` whose switches start with a slash, and which PowerShell has under that name.
const BUILT_IN: &str = "del erase rd rmdir copy move ren type cd chdir pushd md mkdir dir";
/// Those that take any number of files.
const TAKE_FILES: &str = "del erase rd rmdir type md mkdir";
/// Commands that are not read.
const UNREAD: &str = "if for start goto setlocal rename mklink";
/// What may follow a command. One that starts like another comes before it.
const SEPARATORS: [(&str, &str); 5] = [
    ("&&", "&&"),
    ("||", "||"),
    ("&", ";"),
    ("|", "|"),
    ("\n", ";"),
];

/// The line in PowerShell's syntax; `None` unless it has only plain commands.
pub fn as_powershell(mut line: &str) -> Option<String> {
    let mut code = String::new();
    loop {
        let (command, rest) = line.split_at(command_length(line)?);
        code.push_str(&command_as_powershell(command)?);
        let mut separators = SEPARATORS.iter();
        let Some((written, meant)) = separators.find(|(each, _)| rest.starts_with(each)) else {
            return Some(code);
        };
        code.push_str(&format!(" {meant} "));
        line = &rest[written.len()..];
    }
}

/// Where the first command ends. `None` if it has groups, escapes or input from a file.
fn command_length(line: &str) -> Option<usize> {
    let mut is_quoted = false;
    for (at, character) in line.char_indices() {
        match character {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | ')' | '^' | '<' => return None,
            '&' if line[..at].ends_with('>') => {}
            '&' | '|' | '\n' => return Some(at),
            _ => {}
        }
    }
    Some(line.len())
}

fn command_as_powershell(command: &str) -> Option<String> {
    let (mut words, redirections) = without_redirections(command)?;
    if words.first().is_some_and(|name| name == "call") {
        words.remove(0);
    }
    let Some((name, args)) = words.split_first() else {
        return Some(String::new());
    };
    let name = name.trim_start_matches('@');
    let lower_name = name.to_ascii_lowercase();

    let code = match lower_name.as_str() {
        "rem" => "$null".into(),
        "echo" => format!("echo {}", expanding(&args.join(" "))),
        "set" => {
            let assignment = args.join(" ");
            let (variable, value) = assignment.split_once('=')?;
            // The parentheses keep a `&&` after it out of the value.
            format!("(${{env:{variable}}} = {})", expanding(value))
        }
        name if listed(UNREAD, name) => return None,
        name if listed(BUILT_IN, name) => built_in(name, args),
        _ => {
            let args: Vec<String> = args.iter().map(|word| expanding(word)).collect();
            format!("& {} {}", expanding(name), args.join(" "))
        }
    };
    Some(code + &redirections)
}

fn built_in(name: &str, args: &[String]) -> String {
    let mut code = String::from(name);
    let mut operands = Vec::new();
    for word in args {
        let switches = word.to_ascii_lowercase();
        let mut letters = switches.split('/').filter(|letter| !letter.is_empty());
        if !word.starts_with('/') || letters.clone().any(|letter| letter.len() > 1) {
            operands.push(expanding(word));
        } else if listed("del erase rd rmdir", name) {
            let deletes_tree = letters.any(|letter| letter == "s");
            code.push_str(if deletes_tree { " -Recurse" } else { " -Force" });
        }
    }
    let separator = if listed(TAKE_FILES, name) { "," } else { " " };
    format!("{code} {}", operands.join(separator))
}

/// The words of the command, and its redirections in PowerShell's syntax.
fn without_redirections(command: &str) -> Option<(Vec<String>, String)> {
    let mut outside_quotes = command.split('"').step_by(2);
    if !outside_quotes.any(|text| text.contains('>')) {
        return Some((split_arguments(command), String::new()));
    }

    let mut words = Vec::new();
    let mut redirections = String::new();
    let mut all = split_arguments(command).into_iter();
    while let Some(word) = all.next() {
        let Some((before, after)) = word.split_once('>') else {
            words.push(word);
            continue;
        };
        let stream = if before == "2" { "2" } else { "" };
        if !matches!(before, "" | "1" | "2") {
            words.push(before.into());
        }
        let file = match after.trim_start_matches('>') {
            "" => all.next()?,
            file => file.into(),
        };
        if !file.starts_with('&') {
            redirections.push_str(&format!(" {stream}> {}", expanding(&file)));
        }
    }
    Some((words, redirections))
}

/// The arguments in a line as a Windows program splits it: at spaces outside double quotes.
pub fn split_arguments(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut is_quoted = false;
    for character in line.chars() {
        if character == '"' {
            is_quoted = !is_quoted;
        } else if is_quoted || !character.is_whitespace() {
            word.push(character);
        } else {
            words.push(mem::take(&mut word));
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

/// The text as a string of PowerShell that means just itself.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// The word as a string of PowerShell, in which each `%NAME%` is that variable. A `$` stays as it
/// is, since it marks a value that the shell outside could not tell.
fn expanding(word: &str) -> String {
    let escaped = word.replace('`', "``");
    let pieces: Vec<&str> = escaped.split('%').collect();
    let mut text = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        if index % 2 == 0 {
            text.push_str(piece);
        } else if index + 1 < pieces.len() && piece.chars().all(super::cursor::is_name_character) {
            text.push_str(&format!("${{env:{piece}}}"));
        } else {
            text.push('%');
            text.push_str(piece);
            if index + 1 < pieces.len() {
                text.push('%');
            }
        }
    }
    format!("\"{text}\"")
}
