//! Which operands of a program are files, and what it does to them.
//!
//! A new program gets a row in `FILE_PROGRAMS`.

use std::sync::Arc;

use super::line::Access::{Delete, Write};
use super::line::{Target, Word, after_dashes, has_word, program};
use super::lists;
use super::options::{Arg, Args};
use super::sed::{self, SedDialect};
use super::targets::{self, Touch};

/// Programs that use files in the same way.
struct FileProgram {
    programs: &'static [&'static str],
    /// Their options that take the next word as their value.
    valued: &'static str,
    /// Finds the files among the arguments of one such command.
    targets: fn(&FileCommand) -> Vec<Target>,
}

const FILE_PROGRAMS: &[FileProgram] = &[
    FileProgram {
        programs: &[
            "cat",
            "bat",
            "tac",
            "nl",
            "less",
            "more",
            "wc",
            "diff",
            "cmp",
            "strings",
            "xxd",
            "od",
            "hexdump",
            "base64",
            "md5sum",
            "sha1sum",
            "sha256sum",
            "shasum",
            "source",
            ".",
            "rev",
            "paste",
        ],
        valued: "",
        targets: read_operands,
    },
    FileProgram {
        programs: &["head", "tail"],
        valued: "-n -c --lines --bytes",
        targets: read_operands,
    },
    FileProgram {
        programs: &["cut"],
        valued: "-d -f -c -b",
        targets: read_operands,
    },
    FileProgram {
        programs: &["grep", "egrep", "fgrep"],
        valued: "-e -f -m -A -B -C -d -D --regexp --file --max-count --after-context \
                 --before-context --context --include --exclude --exclude-dir --binary-files \
                 --label",
        targets: grep,
    },
    FileProgram {
        programs: &["rg"],
        valued: "-e -f -m -A -B -C -d -g -t -T -r -j -M -E --regexp --file --max-count \
                 --after-context --before-context --context --max-depth --glob --iglob --type \
                 --type-not --type-add --replace --threads --max-columns --max-filesize \
                 --encoding --color --colors --sort --sortr --ignore-file",
        targets: grep,
    },
    FileProgram {
        programs: &["jq"],
        valued: "-f --indent",
        targets: jq,
    },
    FileProgram {
        programs: &["touch", "truncate"],
        valued: "-d -r -t -s --size",
        targets: write_operands,
    },
    FileProgram {
        programs: &["tee", "sponge"],
        valued: "",
        targets: write_stdin,
    },
    FileProgram {
        programs: &["sort"],
        valued: "-o -k -t -S -T --output",
        targets: sort,
    },
    FileProgram {
        programs: &["dd"],
        valued: "",
        targets: dd,
    },
    FileProgram {
        programs: &["patch"],
        valued: "-p -i -d -o -F",
        targets: patch,
    },
    FileProgram {
        programs: &["curl"],
        valued: "",
        targets: curl,
    },
    FileProgram {
        programs: &["wget"],
        valued: "-O --output-document",
        targets: wget,
    },
    FileProgram {
        programs: &["sed", "gsed"],
        valued: "-e -f -l --expression --file",
        targets: sed,
    },
    FileProgram {
        programs: &["perl", "ruby"],
        valued: "-e -E -M -I",
        targets: one_liner,
    },
    FileProgram {
        programs: &["awk", "gawk"],
        valued: "-F -v -f -i",
        targets: awk,
    },
    FileProgram {
        programs: &["yq"],
        valued: "-o -p",
        targets: yq,
    },
    FileProgram {
        programs: &["cp"],
        valued: "-t -S --target-directory",
        targets: copy,
    },
    FileProgram {
        programs: &["rsync"],
        valued: "-e --exclude --include",
        targets: copy,
    },
    FileProgram {
        programs: &["install"],
        valued: "-m -o -g -t",
        targets: install,
    },
    FileProgram {
        programs: &["ln"],
        valued: "-t",
        targets: link,
    },
    FileProgram {
        programs: &["mv"],
        valued: "-t -S --target-directory",
        targets: rename,
    },
    FileProgram {
        programs: &["rm", "unlink", "shred"],
        valued: "",
        targets: delete_operands,
    },
    FileProgram {
        programs: &["rmdir", "trash"],
        valued: "",
        targets: delete_folders,
    },
    FileProgram {
        programs: &["find"],
        valued: "",
        targets: find,
    },
    FileProgram {
        programs: &["git"],
        valued: "",
        targets: git,
    },
];

/// The files among the command's arguments.
pub fn targets(words: &[Word], cwd: &str, stdin: Option<&Arc<str>>) -> Vec<Target> {
    let program = program(words);
    let Some(row) = FILE_PROGRAMS
        .iter()
        .find(|row| row.programs.contains(&program))
    else {
        return Vec::new();
    };
    (row.targets)(&FileCommand {
        words,
        valued: row.valued,
        cwd,
        stdin,
    })
}

/// A command of one of the `FILE_PROGRAMS`.
struct FileCommand<'a> {
    words: &'a [Word],
    valued: &'a str,
    cwd: &'a str,
    stdin: Option<&'a Arc<str>>,
}

/// The arguments of `sed`, `grep` and their kin.
struct ScriptAndFiles<'a> {
    /// The script or pattern. There are several if options give them.
    scripts: Vec<&'a str>,
    files: Vec<&'a Word>,
}

impl<'a> FileCommand<'a> {
    fn args(&self) -> Args<'a> {
        Args::with(&self.words[1..], self.valued)
    }

    /// The arguments, read as if no option took a value.
    fn args_without_values(&self) -> Args<'a> {
        Args::with(&self.words[1..], "")
    }

    fn touch_operands(&self, touch: Touch) -> Vec<Target> {
        touch.targets(self.args().operands(), self.cwd)
    }

    /// The file that an option such as `--output` names, if the option is there.
    fn output_file(&self, value: Option<&str>) -> Vec<Target> {
        let target = value.and_then(|value| Touch::WRITE.target_in_value(value, self.cwd));
        target.into_iter().collect()
    }

    /// The first operand is the script, unless one of `script_options` gives it.
    fn split_script(&self, script_options: &str) -> ScriptAndFiles<'a> {
        let mut scripts: Vec<&str> = self.args().values(script_options).collect();
        // An empty word is no script, but the backup suffix in BSD's `sed -i ''`.
        let mut operands = self.args().operands().filter(|word| !word.text.is_empty());
        if scripts.is_empty()
            && let Some(script) = operands.next()
        {
            scripts.push(&script.text);
        }
        ScriptAndFiles {
            scripts,
            files: operands.collect(),
        }
    }

    /// The targets of an edit in place.
    fn edit(&self, files: Vec<&Word>, content: Option<String>) -> Vec<Target> {
        let touch = Touch {
            content: content.map(Arc::from),
            ..Touch::WRITE
        };
        touch.targets(files, self.cwd)
    }
}

fn read_operands(command: &FileCommand) -> Vec<Target> {
    command.touch_operands(Touch::READ)
}

fn grep(command: &FileCommand) -> Vec<Target> {
    let touch = Touch {
        is_tree: program(command.words) == "rg" || command.args().has_flag("-r -R --recursive"),
        ..Touch::READ
    };
    // With `--files` there is no pattern, so all operands are paths, as they are after `-e`.
    let files = command.split_script("-e -f --regexp --file --files").files;
    touch.targets(files, command.cwd)
}

fn jq(command: &FileCommand) -> Vec<Target> {
    // `--arg` takes two values and `-n` needs no file, so the operands cannot be counted.
    if command.args_without_values().has_flag("--arg --argjson -n") {
        let last = command.words.last();
        let file = last.filter(|word| word.text.ends_with(".json"));
        return Touch::READ.targets(file, command.cwd);
    }
    Touch::READ.targets(command.split_script("-f").files, command.cwd)
}

fn write_operands(command: &FileCommand) -> Vec<Target> {
    command.touch_operands(Touch::WRITE)
}

fn write_stdin(command: &FileCommand) -> Vec<Target> {
    command.touch_operands(Touch {
        content: command.stdin.cloned(),
        ..Touch::WRITE
    })
}

fn sort(command: &FileCommand) -> Vec<Target> {
    let mut targets = command.output_file(command.args().flag("-o --output"));
    targets.extend(read_operands(command));
    targets
}

fn dd(command: &FileCommand) -> Vec<Target> {
    command.words[1..]
        .iter()
        .filter_map(|word| match word.text.split_once('=')? {
            ("if", file) => Touch::READ.target_in_value(file, command.cwd),
            ("of", file) => Touch::WRITE.target_in_value(file, command.cwd),
            _ => None,
        })
        .collect()
}

fn patch(command: &FileCommand) -> Vec<Target> {
    if command.args_without_values().has_flag("--dry-run") {
        return Vec::new();
    }
    // A second operand is the patch itself.
    Touch::WRITE.targets(command.args().operands().next(), command.cwd)
}

fn curl(command: &FileCommand) -> Vec<Target> {
    // The valued options of `curl` are in `programs`, because rules need them too.
    command.output_file(Args::of(command.words).flag("-o --output"))
}

fn wget(command: &FileCommand) -> Vec<Target> {
    command.output_file(command.args().flag("-O --output-document"))
}

fn sed(command: &FileCommand) -> Vec<Target> {
    let ScriptAndFiles { scripts, files } = command.split_script("-e -f --expression --file");
    if !command.args().has_flag("-i --in-place") {
        return Touch::READ.targets(files, command.cwd);
    }

    // A script in a file cannot be seen from the line.
    if command.args().has_flag("-f --file") {
        return command.edit(files, None);
    }
    let added = sed::additions(&scripts.join("\n"), SedDialect::Sed);
    command.edit(files, Some(added))
}

/// `perl` and `ruby`, whose operands are known to be files only when they loop over them.
fn one_liner(command: &FileCommand) -> Vec<Target> {
    if !command.args().has_flag("-i -n -p") {
        return Vec::new();
    }
    let ScriptAndFiles { scripts, files } = command.split_script("-e -E");
    if !command.args().has_flag("-i") {
        return Touch::READ.targets(files, command.cwd);
    }

    let added = match program(command.words) {
        "perl" => Some(sed::additions(&scripts.join("\n"), SedDialect::Perl)),
        _ => None,
    };
    command.edit(files, added)
}

fn awk(command: &FileCommand) -> Vec<Target> {
    let touch = match command.args().flag("-i") {
        Some("inplace") => Touch::WRITE,
        _ => Touch::READ,
    };
    touch.targets(command.split_script("-f").files, command.cwd)
}

fn yq(command: &FileCommand) -> Vec<Target> {
    let ScriptAndFiles { scripts, files } = command.split_script("--from-file");
    if !command.args().has_flag("-i --inplace") {
        return Touch::READ.targets(files, command.cwd);
    }

    // An assignment spells out what it adds. A deletion names what goes.
    let script = scripts.join("\n");
    let assigns = script.contains('=') && !script.contains("del(");
    command.edit(files, assigns.then_some(script))
}

fn copy(command: &FileCommand) -> Vec<Target> {
    let of_sources = Touch {
        is_tree: command
            .args_without_values()
            .has_flag("-r -R -a --recursive"),
        ..Touch::READ
    };
    targets::of_copy(command.args(), Some(of_sources), command.cwd)
}

fn install(command: &FileCommand) -> Vec<Target> {
    // `-d` only makes folders.
    if command.args().has_flag("-d") {
        return Vec::new();
    }
    targets::of_copy(command.args(), Some(Touch::READ), command.cwd)
}

fn link(command: &FileCommand) -> Vec<Target> {
    targets::of_copy(command.args(), None, command.cwd)
}

fn rename(command: &FileCommand) -> Vec<Target> {
    targets::of_copy(command.args(), Some(Touch::tree(Delete)), command.cwd)
}

fn delete_operands(command: &FileCommand) -> Vec<Target> {
    command.touch_operands(Touch {
        is_tree: command.args().has_flag("-r -R --recursive"),
        ..Touch::DELETE
    })
}

fn delete_folders(command: &FileCommand) -> Vec<Target> {
    command.touch_operands(Touch::tree(Delete))
}

fn find(command: &FileCommand) -> Vec<Target> {
    if !has_word(command.words, "-delete") {
        return Vec::new();
    }
    Touch::DELETE.targets(&lists::found_files(&command.words[1..]), command.cwd)
}

fn git(command: &FileCommand) -> Vec<Target> {
    let cwd = command.cwd;
    let mut args = Args::of(command.words);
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
        "mv" => targets::of_copy(args, Some(Touch::tree(Delete)), cwd),
        "restore" if !args.has_flag("--staged -S") || args.has_flag("--worktree -W") => {
            Touch::tree(Write).targets(args.operands(), cwd)
        }
        // Without a `--`, an operand may as well be a branch.
        "checkout" => Touch::tree(Write).targets(after_dashes(args.rest).unwrap_or_default(), cwd),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::QuickScan;
    use crate::shell::testing::parsed;

    /// A target is shown as its access, its path from `/shop`, `/**` for a tree, and its content.
    fn show(target: &Target) -> String {
        let path = target.path.strip_prefix("/shop/").unwrap_or(&target.path);
        let mut shown = format!("{:?} {path}", target.access);
        if target.is_tree {
            shown.push_str("/**");
        }
        if let Some(content) = &target.content {
            shown.push_str(&format!(" <{}>", content.trim_end()));
        }
        shown
    }

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let commands = parsed(text).commands;
        let targets: Vec<&Target> = commands.iter().flat_map(|each| &each.targets).collect();
        let shown: Vec<String> = targets.iter().copied().map(show).collect();
        assert_eq!(shown, expected);

        let reach = QuickScan::new(text).reach();
        let is_foreseen = targets.iter().all(|target| target.access <= reach);
        assert!(is_foreseen, "the quick scan expects only {reach:?}");
    }

    #[test]
    fn readers() {
        check("cat a - /dev/null", &["Read a"]);
        check("head -n 5 a", &["Read a"]);
        check("grep -A 3 word a", &["Read a"]);
        check("grep -r -e word src", &["Read src/**"]);
        check("rg -g '*.rs' word src", &["Read src/**"]);
        check("jq .name a.json", &["Read a.json"]);
        check("jq --arg k v .name a.json", &["Read a.json"]);
        check("sed -n 1p a", &["Read a"]);
        check("awk -F , '{print}' a", &["Read a"]);
    }

    #[test]
    fn writers() {
        check("touch -r model a", &["Write a"]);
        check("echo hi | tee -a log", &["Write log <hi>"]);
        check("sort -o b a", &["Write b", "Read a"]);
        check("dd if=a of=/dev/shm/b", &["Read a", "Write /dev/shm/b"]);
        check("curl -sSo a https://example.com", &["Write a"]);
        check("wget -O $OUT https://example.com", &["Write /$/$OUT"]);
        check("patch -p 1 a", &["Write a"]);
        check("patch --dry-run a", &[]);
    }

    #[test]
    fn edits_in_place() {
        check("sed -i '' s/old/new/ a", &["Write a <new>"]);
        check("sed -i -f edits.sed a", &["Write a"]);
        check("perl -pi -e 's/old/new/' a", &["Write a <new>"]);
        check("gawk -i inplace '{print}' a", &["Write a"]);
        check("yq -i '.port = 80' a", &["Write a <.port = 80>"]);
        check("yq -i 'del(.port)' a", &["Write a"]);
    }

    #[test]
    fn copies_guess_their_destination_from_the_names() {
        check("cp a.txt b.txt", &["Read a.txt", "Write b.txt"]);
        check("cp a.txt out", &["Read a.txt", "Write out/a.txt"]);
        check("cp a.mk Makefile", &["Read a.mk", "Write Makefile"]);
        check("cp -t out a", &["Read a", "Write out/a"]);
        check("cp -r src old", &["Read src/**", "Write old/**"]);
        check("mv src lib", &["Delete src/**", "Write lib/**"]);
        check("ln -s a b", &["Write b"]);
        check("cp a", &[]);
    }

    #[test]
    fn deleters() {
        check("rm -f a ../b", &["Delete a", "Delete /b"]);
        check("rm -rf build", &["Delete build/**"]);
        check("find src -name '*.o' -delete", &["Delete src/*.o"]);
        check("rm --help a", &[]);
    }

    #[test]
    fn git_counts_where_it_changes_the_files_themselves() {
        check("git -C api rm a", &["Delete api/a"]);
        check("git rm --cached a", &[]);
        check("git restore -s HEAD src", &["Write src/**"]);
        check("git restore --staged src", &[]);
        check("git checkout main -- src", &["Write src/**"]);
        check("git checkout main", &[]);
    }

    #[test]
    fn redirections() {
        check("echo hi > a", &["Write a <hi>"]);
        check("echo hi 2> log", &["Write log"]);
        check("wc < a >> b 2>&1", &["Read a", "Write b"]);
        check("cat > a <<'END'\n$x\nEND", &["Write a <$x>"]);
        check("{ echo 1; echo 2; } > a", &["Write a <1\n2>"]);
        check("ls > /dev/null", &[]);
    }
}
