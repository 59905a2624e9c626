//! The files of programs that download, upload, pack and unpack.

use super::files::FileCommand;
use super::line::Access::{self, Delete, Read, Write};
use super::line::{Target, Word, first_text, program};
use super::options::{Arg, Args};
use super::targets::{self, Touch};
use super::valued::ValuedOptions;
use crate::base::path;

/// The options of `curl` whose value names a file after an `@`.
const CURL_BODIES: &str = "-d -F -H --data --data-binary --data-ascii --data-urlencode --json \
    --form --header";

pub fn curl(command: &FileCommand) -> Vec<Target> {
    let args = command.args();
    let folder = folder_in(command, args.flag("--output-dir"));
    let mut saved: Vec<&str> = args.values("-o --output").collect();
    if args.has_flag("-O --remote-name") {
        saved.extend(args.clone().operands().filter_map(name_in_url));
    }

    let mut targets = in_folder(&Touch::WRITE, saved, &folder);
    targets.extend(command.touch_values("-D -c --dump-header --cookie-jar", Touch::WRITE));
    targets.extend(command.touch_values("-T -K --upload-file --config", Touch::READ));
    let sent = args.values(CURL_BODIES).filter_map(file_in_body);
    targets.extend(in_folder(&Touch::READ, sent, command.cwd));
    targets
}

/// The file in `@file`, or in a form's field such as `name=@file;type=text/plain`.
fn file_in_body(body: &str) -> Option<&str> {
    let file = body
        .strip_prefix('@')
        .or_else(|| body.split_once('=')?.1.strip_prefix(['@', '<']))?;
    file.split(';').next()
}

pub fn wget(command: &FileCommand) -> Vec<Target> {
    let args = command.args();
    let mut targets = command.touch_values("-i --input-file --post-file --body-file", Touch::READ);
    targets.extend(command.touch_values("-o -a --output-file --append-output", Touch::WRITE));
    if args.has_flag("-O --output-document") {
        targets.extend(command.touch_values("-O --output-document", Touch::WRITE));
    } else if !args.has_flag("--spider") {
        let folder = folder_in(command, args.flag("-P --directory-prefix"));
        let names = args
            .operands()
            .map(|url| name_in_url(url).unwrap_or("index.html"));
        targets.extend(in_folder(&Touch::WRITE, names, &folder));
    }
    targets
}

/// The name under which a download is saved, if its address has one. The scheme may be left out.
fn name_in_url(url: &Word) -> Option<&str> {
    let without_query = url.text.split(['?', '#']).next()?;
    let address = without_query
        .split_once("://")
        .map_or(without_query, |(_, rest)| rest);
    match address.rsplit_once('/') {
        Some((_, "")) => None,
        Some((_, name)) => Some(name),
        // A variable may hold a whole address, and then stands for a name that cannot be told.
        None => address.starts_with(['$', '`']).then_some(address),
    }
}

/// The folder that an option names, or else the command's own.
fn folder_in(command: &FileCommand, value: Option<&str>) -> String {
    let named = value.and_then(|value| Touch::READ.target_in_value(value, command.cwd));
    named.map_or_else(|| command.cwd.into(), |folder| folder.path)
}

fn in_folder<'a>(
    touch: &Touch,
    names: impl IntoIterator<Item = &'a str>,
    folder: &str,
) -> Vec<Target> {
    names
        .into_iter()
        .filter_map(|name| touch.target_in_value(name, folder))
        .collect()
}

pub fn rsync(command: &FileCommand) -> Vec<Target> {
    let args = command.args();
    if args.has_flag("-n --dry-run --list-only") {
        return Vec::new();
    }

    let mut targets = copy_between_hosts(command, args.clone());
    if args.has_flag("--remove-source-files") {
        targets.extend(as_deleted(&targets, Read));
    }
    // `--delete` removes whatever the destination has and the source lacks.
    if args.has_flag("--delete --del --delete-before --delete-during --delete-after") {
        targets.extend(as_deleted(&targets, Write));
    }
    targets
}

/// The targets with this access, as trees that are deleted.
fn as_deleted(targets: &[Target], access: Access) -> Vec<Target> {
    targets
        .iter()
        .filter(|target| target.access == access)
        .map(|target| Target {
            access: Delete,
            is_tree: true,
            ..target.clone()
        })
        .collect()
}

pub fn scp(command: &FileCommand) -> Vec<Target> {
    copy_between_hosts(command, command.args())
}

/// `docker cp` and `kubectl cp`, where a container takes the place of the host.
pub fn container_copy(command: &FileCommand) -> Vec<Target> {
    let mut args = command.args();
    match args.find_map(Arg::operand) {
        Some(subcommand) if subcommand.text == "cp" => copy_between_hosts(command, args),
        _ => Vec::new(),
    }
}

/// The files that `gh` sends away.
pub fn gh(command: &FileCommand) -> Vec<Target> {
    let mut targets = command.touch_values("--body-file --input", Touch::READ);
    let operands: Vec<&Word> = command.args().operands().collect();
    if let [group, action, rest @ ..] = &operands[..] {
        let files = match (group.text.as_str(), action.text.as_str()) {
            ("gist", "create") => rest,
            // A tag comes first.
            ("release", "upload") => rest.get(1..).unwrap_or_default(),
            _ => &[],
        };
        targets.extend(Touch::READ.targets(files.iter().copied(), command.cwd));
    }
    targets
}

/// A copy in which either side may be `host:path`, which is no file of this machine.
fn copy_between_hosts(command: &FileCommand, args: Args) -> Vec<Target> {
    let of_sources = Touch {
        is_tree: args.has_flag("-r -a --recursive --archive"),
        ..Touch::READ
    };
    let operands: Vec<&Word> = args.operands().collect();
    let [sources @ .., destination] = &operands[..] else {
        return Vec::new();
    };

    let local_sources = sources
        .iter()
        .copied()
        .filter(|word| remote_path(word).is_none());
    let mut targets = of_sources.targets(local_sources, command.cwd);
    if remote_path(destination).is_some() || sources.is_empty() {
        return targets;
    }

    // With a slash at its end, a source stands for what is in it, and its name is not copied.
    if of_sources.is_tree && sources.iter().all(|word| word.text.ends_with('/')) {
        targets.extend(Touch::tree(Write).target(destination, command.cwd));
        return targets;
    }
    // The options stay behind, since `-t` names no folder here as it does for `cp`.
    let paths: Vec<Word> = operands.iter().map(|word| without_host(word)).collect();
    let copied = targets::of_copy(Args::with(&paths, ""), Some(of_sources), command.cwd);
    targets.extend(copied.into_iter().filter(|target| target.access == Write));
    targets
}

fn remote_path(word: &Word) -> Option<&str> {
    let (host, file) = word.text.split_once(':')?;
    // One letter is a drive of Windows.
    (host.len() > 1 && !host.contains('/')).then_some(file)
}

fn without_host(word: &Word) -> Word {
    remote_path(word).map_or_else(|| word.clone(), Word::plain)
}

pub fn tar(command: &FileCommand) -> Vec<Target> {
    let words = with_dashed_letters(command.words);
    let args = Args::of(&words);
    let archives = args.values("-f --file");
    let named_folder = args.flag("-C --directory");

    if args.has_flag("-c -r -u --create --append --update") {
        let folder = folder_in(command, named_folder);
        let mut targets = in_folder(&Touch::WRITE, archives, command.cwd);
        targets.extend(Touch::tree(Read).targets(args.clone().operands(), &folder));
        return targets;
    }

    let mut targets = in_folder(&Touch::READ, archives, command.cwd);
    if args.has_flag("-x --extract") && !args.has_flag("-O --to-stdout") {
        targets.extend(unpacked(command, named_folder, args.clone().operands()));
    }
    targets
}

/// `tar czf a.tgz src` as `tar -c -z -f a.tgz src`: in the old form, each letter that takes a value
/// gets the next free word.
fn with_dashed_letters(words: &[Word]) -> Vec<Word> {
    let letters = first_text(&words[1..]);
    if letters.is_empty() || letters.starts_with('-') {
        return words.to_vec();
    }

    let valued = ValuedOptions::of("tar", None).unwrap_or_default();
    let mut rest = words[2..].iter().cloned();
    let mut dashed = vec![words[0].clone()];
    for letter in letters.chars() {
        let flag = format!("-{letter}");
        let takes_value = valued.contains(&flag);
        dashed.push(Word::plain(flag));
        if takes_value {
            dashed.extend(rest.next());
        }
    }
    dashed.extend(rest);
    dashed
}

/// What unpacking writes: the members that are named, or else anything in the folder.
fn unpacked<'a>(
    command: &FileCommand,
    named_folder: Option<&str>,
    members: impl Iterator<Item = &'a Word>,
) -> Vec<Target> {
    let folder = folder_in(command, named_folder);
    let named = Touch::tree(Write).targets(members, &folder);
    if named.is_empty() {
        // To take the whole project for written would fire every rule about a file.
        let here = (command.cwd != command.root).then_some(".");
        return in_folder(&Touch::tree(Write), named_folder.or(here), command.cwd);
    }
    named
}

pub fn zip(command: &FileCommand) -> Vec<Target> {
    // All that follows `-x` is left out of the archive.
    let mut parts = command.words.split(|word| word.text == "-x");
    let mut operands = Args::of(parts.next().unwrap_or_default()).operands();
    let mut targets = Touch::WRITE.targets(operands.next(), command.cwd);
    targets.extend(Touch::tree(Read).targets(operands, command.cwd));
    targets
}

pub fn unzip(command: &FileCommand) -> Vec<Target> {
    let args = command.args();
    let mut parts = command.words.split(|word| word.text == "-x");
    let mut operands = Args::of(parts.next().unwrap_or_default()).operands();
    let mut targets = Touch::READ.targets(operands.next(), command.cwd);
    if !args.has_flag("-l -t -p -c -v -Z") {
        targets.extend(unpacked(command, args.flag("-d"), operands));
    }
    targets
}

/// `gzip` and its kin, which replace each file with its packed or unpacked form.
pub fn compress(command: &FileCommand) -> Vec<Target> {
    let args = command.args();
    let files: Vec<&Word> = args.clone().operands().collect();
    let mut targets = Touch::READ.targets(files.iter().copied(), command.cwd);
    if args.has_flag("-c -l -t --stdout --list --test") {
        return targets;
    }

    if !args.has_flag("-k --keep") {
        targets.extend(Touch::DELETE.targets(files.iter().copied(), command.cwd));
    }
    if program(command.words).contains("un") || args.has_flag("-d --decompress") {
        let unpacked = files
            .iter()
            .filter_map(|file| without_extension(&file.text));
        targets.extend(in_folder(&Touch::WRITE, unpacked, command.cwd));
    }
    targets
}

fn without_extension(file: &str) -> Option<&str> {
    let (_, extension) = path::name(file).rsplit_once('.')?;
    file.strip_suffix(extension)?.strip_suffix('.')
}
