//! `find` and `xargs`, which hand lists of files to other commands.

use super::options::Args;
use super::wrappers::{Inner, command, command_in};
use super::{Access, Command, Target, Word};
use crate::base::path;
use crate::base::words::listed;

/// The command that `xargs` starts.
pub fn xargs(args: &[Word], stdin: Option<&str>, piped_from: Option<&Command>) -> Vec<Word> {
    const VALUED: &str = "-I -n -P -L -s -d -a -E -J --max-args --max-procs --delimiter --arg-file";
    let mut words = command_in(args, VALUED, 0).to_vec();
    let placeholder = Args::with(&args[..args.len() - words.len()], VALUED).flag("-I -J");
    let unknown = Word {
        is_unknown: true,
        ..Word::plain("{}")
    };
    let spelt_out = stdin.map(|text| text.split_whitespace().map(Word::plain).collect());
    let items = spelt_out
        .or_else(|| listed_by(piped_from?))
        .unwrap_or(vec![unknown]);
    match placeholder {
        Some(placeholder) => fill(&mut words, placeholder, &items),
        None if !words.is_empty() => words.extend(items),
        None => {}
    }
    words
}

/// The files whose names a search prints, as wildcards. Of a whole folder, `grep` says too little to go by.
fn listed_by(search: &Command) -> Option<Vec<Word>> {
    let prints_names = || {
        Args::with(search.args(), "")
            .flag("-l --files-with-matches")
            .is_some()
    };
    let files: Vec<Word> = match search.program() {
        "find" => found(search.args()),
        "grep" | "rg" if prints_names() => {
            let places = search
                .targets
                .iter()
                .filter(|place| place.access == Access::Read && place.path != *search.cwd);
            let below = |place: &Target| {
                if place.is_tree && !path::name(&place.path).contains('.') {
                    "/*"
                } else {
                    ""
                }
            };
            places
                .map(|place| Word {
                    is_glob: true,
                    ..Word::plain(place.path.clone() + below(place))
                })
                .collect()
        }
        _ => return None,
    };
    (!files.is_empty()).then_some(files)
}

/// Puts the items where a word is the placeholder.
fn fill(words: &mut Vec<Word>, placeholder: &str, items: &[Word]) {
    if let Some(at) = words
        .iter()
        .skip(1)
        .position(|word| word.text == placeholder)
    {
        words.splice(at + 1..at + 2, items.iter().cloned());
    }
}

/// The files that `find` comes up with, as wildcards.
pub fn found(args: &[Word]) -> Vec<Word> {
    let name = args
        .windows(2)
        .find(|pair| matches!(pair[0].text.as_str(), "-name" | "-iname"));
    let name = name.map_or("*", |pair| &pair[1].text);
    let here = [Word::plain(".")];
    let roots = &args[..args
        .iter()
        .position(|word| word.text.starts_with(['-', '(', '!']))
        .unwrap_or(args.len())];
    let roots = if roots.is_empty() { &here } else { roots };
    roots
        .iter()
        .map(|root| Word {
            text: format!("{}/{name}", root.text),
            is_glob: true,
            span: 0..0,
            ..*root
        })
        .collect()
}

/// The commands that `find` starts.
pub fn find(args: &[Word]) -> Vec<Inner> {
    let actions = args
        .split(|word| listed("-exec -execdir -ok -okdir", &word.text))
        .skip(1);
    let commands = actions.filter_map(|action| {
        let mut words = action
            .split(|word| word.text == ";" || word.text == "+")
            .next()?
            .to_vec();
        fill(&mut words, "{}", &found(args));
        command(words, false)
    });
    commands.collect()
}
