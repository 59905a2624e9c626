//! The files that `git` shows, changes or deletes.
//!
//! Before a `--`, git tells a path from a revision by looking at the disk. Here the spelling has to
//! tell.

use super::files::FileCommand;
use super::line::Access::{Delete, Read, Write};
use super::line::{Target, Word, after_dashes};
use super::options::{Arg, Args};
use super::targets::{self, Touch};
use crate::base::path;
use crate::base::words::listed;

/// With one of these, `git diff` and `git show` print no line of a file.
const NAMES_ONLY: &str = "--stat --numstat --shortstat --name-only --name-status --quiet -s";
/// The first parts of names that have a slash and are revisions all the same.
const REVISION_FOLDERS: &str = "origin upstream refs remotes tags";

pub fn targets(command: &FileCommand) -> Vec<Target> {
    let cwd = command.cwd;
    let mut args = command.args();
    let Some(subcommand) = args.find_map(Arg::operand) else {
        return Vec::new();
    };

    // `--cached` and `--staged` change the index, and leave the files alone.
    match subcommand.text.as_str() {
        "rm" if !args.has_flag("--cached -n --dry-run") => {
            let touch = Touch {
                is_tree: args.has_flag("-r"),
                ..Touch::DELETE
            };
            touch.targets(args.operands(), cwd)
        }
        "mv" if !args.has_flag("-n --dry-run") => {
            targets::of_copy(args, Some(Touch::tree(Delete)), cwd)
        }
        "clean" if !args.has_flag("-n --dry-run") => cleaned(args, cwd),
        "worktree" => removed_worktree(args, cwd),
        "restore" if !args.has_flag("--staged -S") || args.has_flag("--worktree -W") => {
            Touch::tree(Write).targets(args.operands(), cwd)
        }
        "checkout" => Touch::tree(Write).targets(checked_out(args), cwd),
        "stash" => Touch::tree(Write).targets(after_dashes(args.rest).unwrap_or_default(), cwd),
        "diff" | "show" | "cat-file" if !args.has_flag(NAMES_ONLY) => shown(command, args),
        "log" if args.has_flag("-p -u --patch") => shown(command, args),
        "blame" | "annotate" => Touch::READ.targets(args.operands().last(), cwd),
        "grep" => {
            // The first operand is the pattern, unless an option gives it.
            if !args.has_flag("-e -f") {
                args.find_map(Arg::operand);
            }
            shown(command, args)
        }
        _ => Vec::new(),
    }
}

fn cleaned(args: Args, cwd: &str) -> Vec<Target> {
    let paths: Vec<&Word> = args.operands().collect();
    if paths.is_empty() {
        return Touch::tree(Delete).targets([&Word::plain(".")], cwd);
    }
    Touch::tree(Delete).targets(paths, cwd)
}

fn removed_worktree(args: Args, cwd: &str) -> Vec<Target> {
    let mut operands = args.operands();
    match operands.next() {
        Some(action) if action.text == "remove" => Touch::tree(Delete).targets(operands, cwd),
        _ => Vec::new(),
    }
}

/// The paths of `git checkout`. Only its first operand can be a revision.
fn checked_out(args: Args<'_>) -> Vec<&Word> {
    if let Some(paths) = after_dashes(args.rest) {
        return paths.iter().collect();
    }
    if args.has_flag("-b -B -t --track --orphan --detach") {
        return Vec::new();
    }

    let has_only_paths = args.has_flag("--ours --theirs");
    let mut operands: Vec<&Word> = args.operands().collect();
    if !has_only_paths && operands.first().is_some_and(|first| !is_surely_path(first)) {
        operands.remove(0);
    }
    operands
}

/// The files whose lines are printed: paths, and objects such as `HEAD:a.txt`.
fn shown(command: &FileCommand, mut args: Args) -> Vec<Target> {
    let named_paths = after_dashes(args.rest);
    let mut targets = Touch::tree(Read).targets(named_paths.unwrap_or_default(), command.cwd);

    targets.extend(command.touch_values("--output", Touch::WRITE));

    args.rest = &args.rest[..args.rest.len() - named_paths.map_or(0, <[Word]>::len)];
    for word in args.operands() {
        if let Some((_, file)) = word.text.rsplit_once(':') {
            targets.extend(Touch::READ.target_in_value(file, object_folder(command, file)));
        } else if named_paths.is_none() && may_be_path(word) {
            targets.extend(Touch::tree(Read).target(word, command.cwd));
        }
    }
    targets
}

/// The folder from which the path in `HEAD:path` counts: the top of the repository, which is taken
/// to be the project's, unless the path says otherwise.
fn object_folder<'a>(command: &FileCommand<'a>, file: &str) -> &'a str {
    let is_relative = file.starts_with("./") || file.starts_with("../");
    if !is_relative && path::below(command.cwd, command.root).is_some() {
        command.root
    } else {
        command.cwd
    }
}

/// Whether the word is spelled as no branch or tag is, or ends in a file's extension.
fn is_surely_path(word: &Word) -> bool {
    let text = word.text.as_str();
    if is_range(text) {
        return false;
    }
    let name = path::name(text);
    if word.is_glob || text.starts_with(['.', '/']) || text.ends_with('/') || name.starts_with('.')
    {
        return true;
    }
    // Versions such as `v1.2` and `2.x` have no extension.
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        let is_version = stem.ends_with(|c: char| c.is_ascii_digit()) && extension == "x";
        !is_version && extension.starts_with(char::is_alphabetic) && !extension.contains('-')
    })
}

fn may_be_path(word: &Word) -> bool {
    let has_plain_folder = word
        .text
        .split_once('/')
        .is_some_and(|(folder, _)| !listed(REVISION_FOLDERS, folder));
    is_surely_path(word) || (has_plain_folder && !is_range(&word.text))
}

/// Whether this is `main..topic` or one of its kin, and not a path through `../`.
fn is_range(text: &str) -> bool {
    text.split('/')
        .any(|part| part != ".." && part.contains(".."))
}
