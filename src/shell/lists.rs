//! `find` and `xargs`, which hand lists of files to other commands.
//!
//! The names in such a list show only on disk, so wildcards stand for them: `find src -name '*.o'`
//! lists `src/*.o`.

use super::line::{Access, Command, Target, Word};
use super::options::{Args, wrapped_command};
use crate::base::path;
use crate::base::words::listed;

/// The options of `xargs` that take the next word as their value.
const XARGS_VALUED: &str =
    "-I -n -P -L -s -d -a -E -J --max-args --max-procs --delimiter --arg-file";
/// The actions of `find` that start a command.
const FIND_ACTIONS: &str = "-exec -execdir -ok -okdir";
/// The word that `find` replaces with each file.
const PLACEHOLDER: &str = "{}";

/// The command that `xargs` starts; empty if it names none.
pub fn xargs_command(
    args: &[Word],
    stdin: Option<&str>,
    piped_from: Option<&Command>,
) -> Vec<Word> {
    let mut words = wrapped_command(args, XARGS_VALUED, 0).to_vec();
    if words.is_empty() {
        return words;
    }

    let own_options = Args::with(&args[..args.len() - words.len()], XARGS_VALUED);
    let items = xargs_items(stdin, piped_from);
    match own_options.flag("-I -J") {
        Some(placeholder) => fill_in(&mut words, placeholder, items),
        None => words.extend(items),
    }
    words
}

/// What `xargs` reads. One unknown word stands for a list that the line does not tell.
fn xargs_items(stdin: Option<&str>, piped_from: Option<&Command>) -> Vec<Word> {
    if let Some(text) = stdin {
        return text.split_whitespace().map(Word::plain).collect();
    }

    let files = piped_from.map(files_printed_by).unwrap_or_default();
    if !files.is_empty() {
        return files;
    }
    vec![Word {
        is_unknown: true,
        ..Word::plain(PLACEHOLDER)
    }]
}

/// The files whose names a command prints; none if it is no search.
fn files_printed_by(command: &Command) -> Vec<Word> {
    let args = command.args();
    match command.program() {
        "find" => found_files(args),
        "grep" | "rg" if Args::with(args, "").has_flag("-l --files-with-matches") => command
            .targets
            .iter()
            // A search of the whole current folder says too little about the names to go by.
            .filter(|target| target.access == Access::Read && target.path != *command.cwd)
            .map(files_searched_at)
            .collect(),
        _ => Vec::new(),
    }
}

/// The wildcard for the files that `grep` searches at one of its operands.
fn files_searched_at(target: &Target) -> Word {
    let is_folder = target.is_tree && !path::name(&target.path).contains('.');
    let text = if is_folder {
        format!("{}/*", target.path)
    } else {
        target.path.clone()
    };
    Word {
        is_glob: true,
        ..Word::plain(text)
    }
}

/// Puts the items in place of the first argument that is the placeholder.
fn fill_in(words: &mut Vec<Word>, placeholder: &str, items: Vec<Word>) {
    if let Some(at) = (1..words.len()).find(|at| words[*at].text == placeholder) {
        words.splice(at..=at, items);
    }
}

/// The files that `find` comes up with: one wildcard for each folder that it starts in.
pub fn found_files(args: &[Word]) -> Vec<Word> {
    let name = args
        .windows(2)
        .find(|pair| matches!(pair[0].text.as_str(), "-name" | "-iname"))
        .map_or("*", |pair| &pair[1].text);

    let files: Vec<Word> = args
        .iter()
        .take_while(|word| !word.text.starts_with(['-', '(', '!']))
        .map(|folder| wildcard_in(folder, name))
        .collect();
    if files.is_empty() {
        return vec![wildcard_in(&Word::plain("."), name)];
    }
    files
}

fn wildcard_in(folder: &Word, name: &str) -> Word {
    Word {
        is_glob: true,
        is_unknown: folder.is_unknown,
        ..Word::plain(format!("{}/{name}", folder.text))
    }
}

/// The commands that `find` starts.
pub fn find_commands(args: &[Word]) -> Vec<Vec<Word>> {
    let actions = args.split(|word| listed(FIND_ACTIONS, &word.text)).skip(1);

    let mut commands = Vec::new();
    for action in actions {
        let mut words: Vec<Word> = action
            .iter()
            .take_while(|word| word.text != ";" && word.text != "+")
            .cloned()
            .collect();
        if !words.is_empty() {
            fill_in(&mut words, PLACEHOLDER, found_files(args));
            commands.push(words);
        }
    }
    commands
}

#[cfg(test)]
mod tests {
    use crate::shell::testing::{commands, parsed};

    /// Compares the commands that `find` or `xargs` start.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let mut line = parsed(text);
        line.commands.retain(|command| command.via.is_some());
        assert_eq!(commands(&line), expected);
    }

    #[test]
    fn find_hands_on_wildcards() {
        check("find a b -name '*.o' -exec rm {} +", &["rm a/*.o b/*.o"]);
        check(r"find -type f -execdir cat {} \;", &["cat ./*"]);
        check(r"find a -exec ls \; -ok rm {} \;", &["ls", "rm a/*"]);
        check("find a -name x", &[]);
    }

    #[test]
    fn xargs_hands_on_what_it_reads() {
        check("echo a b | xargs -n 1 rm -f", &["rm -f a b"]);
        check("echo a | xargs -I % cp % out", &["cp a out"]);
        check("find src -name '*.o' | xargs rm", &["rm src/*.o"]);
        check("grep -rl old src | xargs rm", &["rm /shop/src/*"]);
        check("rg -l old a.rs | xargs rm", &["rm /shop/a.rs"]);
        check("echo a | xargs", &[]);
    }

    #[test]
    fn a_list_that_cannot_be_told_is_one_word() {
        check("cat list | xargs rm", &["rm {}"]);
        check("grep -rl old . | xargs rm", &["rm {}"]);
        check("grep -r old src | xargs rm", &["rm {}"]);
    }
}
