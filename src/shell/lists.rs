//! `find` and `xargs`, which hand lists of files to other commands.
//!
//! The names in such a list show only on disk, so wildcards stand for them: `find src -name '*.o'`
//! lists `src/*.o`.

use super::line::{Access, Command, MAX_BYTES, Target, Word, first_text, in_unknown_folder, join};
use super::options::{Args, wrapped_command};
use crate::base::words::listed;
use crate::base::{glob, path};

/// The options of `xargs` that take the next word as their value.
const XARGS_VALUED: &str =
    "-I -n -P -L -s -d -a -E -J --max-args --max-procs --delimiter --arg-file";
/// The actions of `find` that start a command.
const FIND_ACTIONS: &str = "-exec -execdir -ok -okdir";
/// The word that `find` replaces with each file.
const PLACEHOLDER: &str = "{}";
/// The flags of GNU's and BSD's `find` that come before its folders.
const FIND_LEADING_FLAGS: &str = "-H -L -P -E -X -d -s -x -f -O0 -O1 -O2 -O3 --";
const ANY_NAME: &str = "*";
/// The most wildcards that several names in several folders are spelled out as.
const MAX_WILDCARDS: usize = 256;

/// The commands that `xargs` starts; none if it names none.
pub fn xargs_commands(
    args: &[Word],
    stdin: Option<&str>,
    piped_from: Option<&Command>,
) -> Vec<Vec<Word>> {
    let words = wrapped_command(args, XARGS_VALUED, 0);
    if words.is_empty() {
        return Vec::new();
    }

    let own_words = &args[..args.len() - words.len()];
    let own_options = Args::with(own_words, XARGS_VALUED);
    let placeholder = own_options
        .flag("-I -J")
        .or_else(|| older_placeholder(own_words));
    let items = match stdin {
        _ if own_options.has_flag("-a --arg-file") => Vec::new(),
        // For a placeholder, a whole line is one item.
        Some(text) if placeholder.is_some() => text.lines().map(item_of_text).collect(),
        Some(text) => text.split_whitespace().map(item_of_text).collect(),
        None => piped_from.map(files_printed_by).unwrap_or_default(),
    };
    let items = if items.is_empty() {
        vec![unknown_item()]
    } else {
        items
    };

    match placeholder {
        Some(placeholder) => filled_for_each(words, placeholder, &items),
        None => vec![[words, &items].concat()],
    }
}

/// The placeholder of `-i` or `--replace`, the older spellings of `-I`.
fn older_placeholder(options: &[Word]) -> Option<&str> {
    options.iter().find_map(|word| match word.text.as_str() {
        "-i" | "--replace" => Some(PLACEHOLDER),
        text => text.strip_prefix("--replace=").or(text.strip_prefix("-i")),
    })
}

fn item_of_text(text: &str) -> Word {
    Word {
        is_glob: glob::is_wild(text),
        ..Word::from_expanded(text.trim_start())
    }
}

/// Stands for a list that the line does not tell.
fn unknown_item() -> Word {
    Word {
        is_unknown: true,
        ..Word::plain(PLACEHOLDER)
    }
}

/// The files whose names a command prints; none if it is no search.
fn files_printed_by(command: &Command) -> Vec<Word> {
    let args = command.args();
    match command.program() {
        // With these, `find` prints something other than the names.
        "find"
            if args
                .iter()
                .any(|word| word.text == "-printf" || is_find_action(word)) =>
        {
            Vec::new()
        }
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

/// One command for each item, with the item in place of the placeholder.
fn filled_for_each(words: &[Word], placeholder: &str, items: &[Word]) -> Vec<Vec<Word>> {
    let uses: usize = words
        .iter()
        .map(|word| word.text.matches(placeholder).count())
        .sum();
    if uses == 0 || placeholder.is_empty() {
        return vec![words.to_vec()];
    }
    // A long command with many items could come to far more than the line holds.
    if join(words).len() * items.len() + uses * join(items).len() > MAX_BYTES {
        return vec![filled(words, placeholder, &unknown_item())];
    }
    items
        .iter()
        .map(|item| filled(words, placeholder, item))
        .collect()
}

fn filled(words: &[Word], placeholder: &str, item: &Word) -> Vec<Word> {
    words
        .iter()
        .map(|word| filled_word(word, placeholder, item))
        .collect()
}

fn filled_word(word: &Word, placeholder: &str, item: &Word) -> Word {
    if !word.text.contains(placeholder) {
        return word.clone();
    }
    if word.text == placeholder {
        return item.clone();
    }

    let mut text = String::new();
    for (index, piece) in word.text.split(placeholder).enumerate() {
        let starts_path = text.is_empty() || text.ends_with([' ', '"', '\'', '=', '>', '<']);
        if index > 0 && item.is_unknown && starts_path {
            // The word may be code for `sh -c`, so its text alone must tell that this is unknown.
            text.push_str(&in_unknown_folder(&item.text));
        } else if index > 0 {
            text.push_str(&item.text);
        }
        text.push_str(piece);
    }
    Word {
        text,
        is_glob: word.is_glob || item.is_glob,
        ..word.clone()
    }
}

/// The files that `find` comes up with: a wildcard for each name that it looks for, in each folder
/// that it starts in.
pub fn found_files(args: &[Word]) -> Vec<Word> {
    let args = without_leading_options(args);
    let folder_count = args
        .iter()
        .take_while(|word| !word.text.starts_with(['-', '(', '!']))
        .count();
    let (folders, expression) = args.split_at(folder_count);

    let here = [Word::plain(".")];
    let folders = if folders.is_empty() { &here } else { folders };
    let mut names = names_sought(expression);
    if folders.len() * names.len() > MAX_WILDCARDS {
        names = vec![ANY_NAME];
    }

    let mut files = Vec::new();
    for folder in folders {
        files.extend(names.iter().map(|name| wildcard_in(folder, name)));
    }
    files
}

/// The arguments of `find` from its first folder on.
fn without_leading_options(mut args: &[Word]) -> &[Word] {
    loop {
        args = match args {
            [flag, _, rest @ ..] if flag.text == "-D" => rest,
            [flag, rest @ ..] if listed(FIND_LEADING_FLAGS, &flag.text) => rest,
            _ => return args,
        };
    }
}

/// The pattern for names in each alternative of the expression of `find`.
fn names_sought(expression: &[Word]) -> Vec<&str> {
    // What stands before `-prune -o` is left out of the search.
    let pruned = expression
        .windows(2)
        .rposition(|pair| pair[0].text == "-prune" && is_or(&pair[1]));
    let tests = &expression[pruned.map_or(0, |at| at + 2)..];
    if tests
        .windows(2)
        .any(|pair| is_not(&pair[0]) && pair[1].text == "(")
    {
        return vec![ANY_NAME];
    }

    let mut names: Vec<&str> = tests.split(is_or).map(name_sought).collect();
    names.dedup();
    names
}

fn name_sought(tests: &[Word]) -> &str {
    for (at, pair) in tests.windows(2).enumerate() {
        if is_find_action(&pair[0]) {
            break;
        }
        let is_negated = tests[..at].last().is_some_and(is_not);
        if listed("-name -iname", &pair[0].text) && !is_negated {
            return &pair[1].text;
        }
    }
    ANY_NAME
}

fn is_or(word: &Word) -> bool {
    word.text == "-o" || word.text == "-or"
}

fn is_not(word: &Word) -> bool {
    word.text == "!" || word.text == "-not"
}

fn is_find_action(word: &Word) -> bool {
    listed(FIND_ACTIONS, &word.text)
}

/// Whether the command is a `find` that runs its commands in folders that it comes across, and
/// hands them no file.
pub fn works_in_found_folders(command: &Command) -> bool {
    let args = command.args();
    command.program() == "find"
        && args
            .iter()
            .any(|word| listed("-execdir -okdir", &word.text))
        && !args.iter().any(|word| word.text.contains(PLACEHOLDER))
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
    let files = found_files(args);
    let mut commands = Vec::new();
    for action in args.split(is_find_action).skip(1) {
        let end = action
            .iter()
            .position(|word| word.text == ";" || word.text == "+");
        let (words, rest) = action.split_at(end.unwrap_or(action.len()));
        match words {
            [] => {}
            // With `+`, one command gets all the files.
            [start @ .., last] if last.text == PLACEHOLDER && first_text(rest) == "+" => {
                commands.push([start, &files].concat());
            }
            _ => commands.extend(filled_for_each(words, PLACEHOLDER, &files)),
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
