//! The one spelling of a program's name and of a path, each of which PowerShell takes in many.

use super::cmdlets::Cmdlet;
use crate::base::path;
use crate::base::words::listed;
use crate::shell::line::Word;

/// The endings by which Windows knows a program, and which need not be typed.
const PROGRAM_SUFFIXES: [&str; 4] = [".exe", ".cmd", ".bat", ".com"];
/// The programs of Node.js that also come as a PowerShell script.
const WITH_SCRIPT_SHIM: &str = "npm npx pnpm pnpx yarn";
/// The first words of common cmdlets.
const VERBS: &str = "add clear compare compress convertfrom convertto copy expand export foreach \
    format get group import install invoke join measure move new out pop push remove rename \
    resolve restart select set sort split start stop tee test uninstall update wait where write";
/// The first words of cmdlets that change nothing but the files which they are known to write.
const LOOKING_VERBS: &str = "Compare ConvertFrom ConvertTo ForEach Format Get Group Join Measure \
    Out Resolve Select Sort Split Test Where Write";
/// The start of a path that Windows is to take as it is.
const VERBATIM_PREFIX: &str = "//?/";

/// Whether the name, in its one spelling, is that of a cmdlet such as `Remove-Item`.
pub fn is_cmdlet(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name
            .split_once('-')
            .is_some_and(|(verb, _)| listed(VERBS, &verb.to_ascii_lowercase()))
        && !name.contains('.')
}

pub fn cmdlet_only_looks(name: &str) -> bool {
    name.split_once('-')
        .is_some_and(|(verb, noun)| listed(LOOKING_VERBS, verb) || noun == "Location")
}

/// A name in lower case, without an ending such as `.exe`.
pub fn without_program_suffix(name: &str) -> &str {
    let of_shim = name.strip_suffix(".ps1");
    let mut suffixes = PROGRAM_SUFFIXES.iter();
    suffixes
        .find_map(|suffix| name.strip_suffix(suffix))
        .or(of_shim.filter(|stem| listed(WITH_SCRIPT_SHIM, stem)))
        .unwrap_or(name)
}

/// The first word of a command, with a program's name as the tables of programs have it.
pub fn program_word(word: &Word) -> Word {
    let (initial, rest) = word.text.split_at_checked(1).unwrap_or_default();
    let capitalised = initial.to_ascii_uppercase() + rest;
    if is_cmdlet(&capitalised) {
        return Word {
            text: capitalised,
            ..word.clone()
        };
    }

    let name = path::name(&word.text);
    let folder = word.text[..word.text.len() - name.len()].replace('\\', "/");
    let lower_name = name.to_ascii_lowercase();
    let name = match without_program_suffix(&lower_name) {
        // A script keeps its name, which is that of a file.
        stem if stem.contains('.') => name,
        stem => stem,
    };
    Word {
        text: folder + name,
        ..word.clone()
    }
}

/// The name under which the walk keeps a function, apart from those of bash.
pub fn function_key(name: &str) -> String {
    format!("function:{}", name.to_lowercase())
}

/// The word as a path, with slashes and with the home folder for `~`.
pub fn as_path(word: &Word, home: &str) -> Word {
    let slashed = word.text.replace('\\', "/");
    let bare = slashed.strip_prefix(VERBATIM_PREFIX).unwrap_or(&slashed);
    let mut text = path::expand_home(bare, home).into_owned();
    if matches!(text.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic()) {
        text.push('/');
    }
    let untold_from = word.untold_from;
    Word {
        is_glob: word.is_glob || text.contains(['*', '?']),
        untold_from: untold_from.map(|at| (at + text.len()).saturating_sub(word.text.len())),
        text,
        ..word.clone()
    }
}

/// Whether an argument of a program seems to be a path, and no pattern, message or code.
pub fn seems_a_path(word: &Word) -> bool {
    let text = &word.text;
    let starts_like_one = word.is_unknown
        || path::has_drive(text)
        || [r".\", r"..\", r"~\", r"\\", "/"]
            .iter()
            .any(|start| text.starts_with(start));
    if starts_like_one {
        return !text.contains(['\n', '"', '|', ';']);
    }
    let is_plain = !text.contains(|c: char| c.is_whitespace() || "|^()[]{}+\"".contains(c));
    is_plain && !text.starts_with('\\') && !text.ends_with(':')
}

/// Code that cannot be read, and below it the other spellings of its words. A rule looks for `git`,
/// `rm` or `src/a` in such code, which may have `Git.exe`, `Remove-Item` or `src\a`.
pub fn with_plain_spellings(code: &str) -> String {
    let mut spellings = Vec::new();
    for word in code.split(|c: char| c.is_whitespace() || "'\"`;&|(){},=".contains(c)) {
        let name = program_word(&Word::plain(word)).text;
        if let Some(cmdlet) = Cmdlet::named(&name) {
            spellings.push(cmdlet.name.to_owned());
            spellings.extend(cmdlet.namesake().map(String::from));
        } else if name != word {
            spellings.push(name);
        }
        if word.contains('\\') {
            spellings.push(word.replace('\\', "/"));
        }
    }
    format!("{code}\n{}", spellings.join(" "))
}
