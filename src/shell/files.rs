//! Which operands of a program are files, and what it does to them.

use std::sync::Arc;

use super::Access::{self, Delete, Read, Write};
use super::options::{Arg, Args};
use super::{Target, Word, lists, program, sed};
use crate::base::path;
use crate::base::words::listed;

const GREP_VALUED: &str = "-e -f -m -A -B -C -d -D --regexp --file --max-count --after-context --before-context \
    --context --include --exclude --exclude-dir --binary-files --label";
const RG_VALUED: &str = "-e -f -m -A -B -C -d -g -t -T -r -j -M -E --regexp --file --max-count --after-context \
    --before-context --context --max-depth --glob --iglob --type --type-not --type-add --replace --threads --max-columns \
    --max-filesize --encoding --color --colors --sort --sortr --ignore-file";
const READERS: &str = "cat bat tac nl less more wc diff cmp strings xxd od hexdump base64 md5sum sha1sum sha256sum \
    shasum source . rev paste";

/// The most that a line can do to files because it has this word. `Scan` relies on it, so it has to cover `targets`.
pub fn reach_of(word: &[u8]) -> Access {
    match word {
        b"rm" | b"rmdir" | b"unlink" | b"shred" | b"trash" | b"mv" | b"delete" => Delete,
        b"touch" | b"truncate" | b"tee" | b"sponge" | b"cp" | b"install" | b"ln" | b"rsync"
        | b"dd" | b"sort" => Write,
        b"sed" | b"gsed" | b"perl" | b"ruby" | b"awk" | b"gawk" | b"yq" => Write,
        b"curl" | b"wget" | b"patch" | b"restore" | b"checkout" => Write,
        _ => Read,
    }
}

/// The target that a word names, unless it is a device.
pub fn target(word: &Word, cwd: &str, access: Access) -> Option<Target> {
    let path = word.path_from(cwd);
    let is_device = word.text.is_empty()
        || word.text == "-"
        || (path.starts_with("/dev/") && !path.starts_with("/dev/shm"));
    (!is_device).then_some(Target {
        path,
        access,
        is_glob: word.is_glob,
        is_tree: false,
        content: None,
    })
}

struct Targets<'a> {
    program: &'a str,
    cwd: &'a str,
    found: Vec<Target>,
    is_tree: bool,
    content: Option<Arc<str>>,
}

impl Targets<'_> {
    fn add<'w>(&mut self, words: impl IntoIterator<Item = &'w Word>, access: Access) {
        let content = self.content.clone().filter(|_| access == Write);
        let targets = words
            .into_iter()
            .filter_map(|word| target(word, self.cwd, access));
        self.found.extend(targets.map(|target| Target {
            is_tree: self.is_tree,
            content: content.clone(),
            ..target
        }));
    }

    fn add_named(&mut self, name: Option<&str>, access: Access) {
        self.add(
            &name.map(|name| Word {
                is_unknown: name.starts_with('$'),
                ..Word::plain(name)
            }),
            access,
        );
    }

    /// For `sed`, `grep` and their kin: the first operand is the program, unless an option gave it.
    fn after_script(&mut self, args: Args, script_flags: &str, access: Access) {
        let mut scripts: Vec<&str> = args.values(script_flags).collect();
        let mut operands = args.clone().operands().filter(|word| !word.text.is_empty());
        if scripts.is_empty() {
            scripts.extend(operands.next().map(|script| script.text.as_str()));
        }
        if access == Write {
            let script = scripts.join("\n");
            self.content = match self.program {
                "sed" | "gsed" if args.flag("-f --file").is_none() => {
                    Some(sed::additions(&script, true).join("\n").into())
                }
                "perl" => Some(sed::additions(&script, false).join("\n").into()),
                "yq" if script.contains('=') && !script.contains("del(") => Some(script.into()),
                _ => None,
            };
        }
        self.add(operands, access);
    }

    fn copy(&mut self, args: Args, sources_are: Option<Access>) {
        let folder = args.flag("-t --target-directory").map(Word::plain);
        let mut sources: Vec<&Word> = args.operands().collect();
        let Some(destination) = folder
            .as_ref()
            .or_else(|| sources.pop())
            .filter(|_| !sources.is_empty())
        else {
            return;
        };
        let has_extension =
            |word: &Word| path::name(&word.text).trim_end_matches('.').contains('.');
        // Whether the destination is a folder shows only on disk, so the names have to tell.
        let is_folder = folder.is_some()
            || sources.len() > 1
            || destination.text.ends_with(['/', '.'])
            || sources[0].is_glob
            || (has_extension(sources[0])
                && !has_extension(destination)
                && !path::is_named_like_a_file(&destination.text));
        if let Some(access) = sources_are {
            self.add(sources.iter().copied(), access);
        }
        let is_tree = std::mem::take(&mut self.is_tree);
        if !is_folder {
            self.is_tree = is_tree && !has_extension(destination);
            return self.add([destination], Write);
        }
        for source in sources {
            let text = format!(
                "{}/{}",
                destination.text,
                path::name(source.text.trim_end_matches('/'))
            );
            self.add(
                [&Word {
                    text,
                    is_glob: source.is_glob,
                    ..destination.clone()
                }],
                Write,
            );
        }
    }
}

/// The files among the command's operands.
pub fn targets(words: &[Word], cwd: &str, stdin: Option<&Arc<str>>) -> Vec<Target> {
    let mut out = Targets {
        program: program(words),
        cwd,
        found: Vec::new(),
        is_tree: false,
        content: None,
    };
    let args = |valued| Args::with(&words[1..], valued);
    let in_place = |args: &Args, flags| {
        if args.flag(flags).is_some() {
            Write
        } else {
            Read
        }
    };
    match program(words) {
        "rm" | "unlink" | "rmdir" | "shred" | "trash" => {
            out.is_tree =
                listed("trash rmdir", out.program) || args("").flag("-r -R --recursive").is_some();
            out.add(args("").operands(), Delete);
        }
        "touch" | "truncate" => out.add(args("-d -r -t -s --size").operands(), Write),
        "tee" | "sponge" => {
            out.content = stdin.cloned();
            out.add(args("").operands(), Write);
        }
        "cp" | "rsync" => {
            out.is_tree = args("").flag("-r -R -a --recursive").is_some();
            let valued = if program(words) == "cp" {
                "-t -S --target-directory"
            } else {
                "-e --exclude --include"
            };
            out.copy(args(valued), Some(Read));
        }
        "install" if args("-m -o -g -t").flag("-d").is_none() => {
            out.copy(args("-m -o -g -t"), Some(Read))
        }
        "ln" => out.copy(args("-t"), None),
        "mv" => {
            out.is_tree = true;
            out.copy(args("-t -S --target-directory"), Some(Delete));
        }
        "sed" | "gsed" => {
            let args = args("-e -f -l --expression --file");
            let access = in_place(&args, "-i --in-place");
            out.after_script(args, "-e -f --expression --file", access);
        }
        "perl" | "ruby" if args("-e -E -M -I").flag("-i -n -p").is_some() => {
            let args = args("-e -E -M -I");
            let access = in_place(&args, "-i");
            out.after_script(args, "-e -E", access);
        }
        "awk" | "gawk" => {
            let args = args("-F -v -f -i");
            let access = if args.flag("-i") == Some("inplace") {
                Write
            } else {
                Read
            };
            out.after_script(args, "-f", access);
        }
        "yq" => out.after_script(
            args("-o -p"),
            "--from-file",
            in_place(&args("-o -p"), "-i --inplace"),
        ),
        "jq" if args("").flag("--arg --argjson -n").is_none() => {
            out.after_script(args("-f --indent"), "-f", Read)
        }
        "jq" => out.add(
            words.last().filter(|word| word.text.ends_with(".json")),
            Read,
        ),
        "grep" | "egrep" | "fgrep" | "rg" => {
            let valued = if out.program == "rg" {
                RG_VALUED
            } else {
                GREP_VALUED
            };
            out.is_tree = out.program == "rg" || args(valued).flag("-r -R --recursive").is_some();
            out.after_script(args(valued), "-e -f --regexp --file --files", Read);
        }
        "head" | "tail" => out.add(args("-n -c --lines --bytes").operands(), Read),
        "cut" => out.add(args("-d -f -c -b").operands(), Read),
        "sort" => {
            let args = args("-o -k -t -S -T --output");
            out.add_named(args.flag("-o --output"), Write);
            out.add(args.operands(), Read);
        }
        "dd" => {
            for word in &words[1..] {
                out.add_named(word.text.strip_prefix("if="), Read);
                out.add_named(word.text.strip_prefix("of="), Write);
            }
        }
        "patch" if args("").flag("--dry-run").is_none() => {
            out.add(args("-p -i -d -o -F").operands().take(1), Write)
        }
        "curl" => out.add_named(Args::of(words).flag("-o --output"), Write),
        "wget" => out.add_named(
            args("-O --output-document").flag("-O --output-document"),
            Write,
        ),
        "find" if words.iter().any(|word| word.text == "-delete") => {
            out.add(&lists::found(&words[1..]), Delete)
        }
        "git" => git(words, &mut out),
        program if listed(READERS, program) => out.add(args("").operands(), Read),
        _ => {}
    }
    out.found
}

fn git(words: &[Word], out: &mut Targets) {
    let mut args = Args::of(words);
    let Some(Arg::Operand(subcommand)) = args.find(|arg| matches!(arg, Arg::Operand(_))) else {
        return;
    };
    out.is_tree = true;
    match subcommand.text.as_str() {
        "rm" if args.flag("--cached -n --dry-run").is_none() => {
            out.is_tree = args.flag("-r").is_some();
            out.add(args.operands(), Delete);
        }
        "mv" => out.copy(args, Some(Delete)),
        "restore" if args.flag("--staged -S").is_none() || args.flag("--worktree -W").is_some() => {
            out.add(args.operands(), Write);
        }
        "checkout" => out.add(
            args.rest
                .iter()
                .skip_while(|word| word.text != "--")
                .skip(1),
            Write,
        ),
        _ => {}
    }
}
