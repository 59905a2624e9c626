//! Which operands of a program are files, and what it does to them.
//!
//! A new program gets a row in `FILE_PROGRAMS`.

use std::sync::Arc;

use super::aliases::unversioned;
use super::line::Access::{Delete, Read};
use super::line::{Target, Word, has_word, program};
use super::options::FlagStyle::Clusters;
use super::options::{Arg, Args, is_flag};
use super::sed::{self, SedDialect};
use super::table::ProgramTable;
use super::targets::{self, Touch};
use super::{formatters, git_files, lists, transfers};
use crate::base::words::listed;
use crate::base::{glob, path};

/// Finds the files among the arguments of one command.
type FindTargets = fn(&FileCommand) -> Vec<Target>;

/// Programs that read each of their operands.
const READERS: &str = "\
    cat bat batcat tac nl less more wc diff cmp comm join strings od hexdump md5 md5sum sha1sum \
    sha256sum sha512sum shasum cksum rev paste head tail cut column fold fmt expand unexpand pr \
    zcat bzcat xzcat zless gcat ghead gtail zstdcat lz4cat zmore sdiff diff3 colordiff base32 \
    b2sum sha224sum sha384sum hexyl view";

/// Programs that write the file after `-o`, among operands that are of many kinds.
const COMPILERS: &str = "gcc g++ cc c++ clang clang++ rustc swiftc pandoc";
/// The options of `go build` and `go test` that name a file to write.
const GO_OUTPUTS: &str =
    "-o -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace";

/// Programs that use files in the same way. Those that rewrite code are in `formatters`.
const FILE_PROGRAMS: &[(&str, FindTargets)] = &[
    (READERS, read_operands),
    ("git", git_files::targets),
    ("grep egrep fgrep zgrep ggrep rg ag ack", grep),
    ("source .", read_first_operand),
    ("jq", jq),
    ("touch truncate sudoedit", write_operands),
    ("vi vim nvim ex ed nano pico", editor),
    (COMPILERS, write_output_option),
    ("tree", write_output_option),
    ("go", go),
    ("xargs", xargs),
    ("tee sponge", write_stdin),
    ("sort base64 iconv shuf", filter_with_output_option),
    ("uniq xxd json.tool", filter_with_output_operand),
    ("openssl", openssl),
    ("dd", dd),
    ("patch", patch),
    ("apply_patch applypatch", super::patch::targets),
    ("sed gsed", sed),
    ("sd", sd),
    ("perl ruby", one_liner),
    ("awk gawk mawk", awk),
    ("yq", yq),
    ("cp gcp", copy),
    ("install", install),
    ("ln gln", link),
    ("mv gmv", rename),
    ("rm grm srm unlink shred", delete_operands),
    ("rmdir trash trash-put rimraf del-cli", delete_folders),
    ("find", find),
    ("curl", transfers::curl),
    ("wget", transfers::wget),
    ("rsync", transfers::rsync),
    ("scp", transfers::scp),
    ("docker podman kubectl", transfers::container_copy),
    ("gh", transfers::gh),
    ("tar gtar bsdtar", transfers::tar),
    ("zip", transfers::zip),
    ("unzip", transfers::unzip),
    ("gzip gunzip bzip2 bunzip2 xz unxz", transfers::compress),
];

static BY_PROGRAM: ProgramTable<(&str, FindTargets)> =
    ProgramTable::new(FILE_PROGRAMS, |(programs, _)| programs);

/// The files among the command's arguments. `root` is the top folder of the project.
pub fn targets(words: &[Word], cwd: &str, root: &str, stdin: Option<&Arc<str>>) -> Vec<Target> {
    let command = FileCommand {
        words,
        cwd,
        root,
        stdin,
    };
    let program = unversioned(program(words));
    match BY_PROGRAM.row(program) {
        Some((_, find_targets)) => find_targets(&command),
        None => formatters::targets(words, cwd),
    }
}

/// A command of one of the `FILE_PROGRAMS`.
pub struct FileCommand<'a> {
    pub words: &'a [Word],
    pub cwd: &'a str,
    pub root: &'a str,
    pub stdin: Option<&'a Arc<str>>,
}

/// The arguments of `sed`, `grep` and their kin.
struct ScriptAndFiles<'a> {
    /// The script or pattern. There are several if options give them.
    scripts: Vec<&'a str>,
    files: Vec<&'a Word>,
}

impl<'a> FileCommand<'a> {
    pub fn args(&self) -> Args<'a> {
        Args::of(self.words)
    }

    fn touch_operands(&self, touch: Touch) -> Vec<Target> {
        touch.targets(self.args().operands(), self.cwd)
    }

    /// The files that options such as `--output` name.
    pub fn touch_values(&self, options: &str, touch: Touch) -> Vec<Target> {
        self.args()
            .values(options)
            .filter_map(|value| touch.target_in_value(value, self.cwd))
            .collect()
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

/// The other operands of `source` are the arguments of the script.
fn read_first_operand(command: &FileCommand) -> Vec<Target> {
    Touch::READ.targets(command.words.get(1), command.cwd)
}

fn grep(command: &FileCommand) -> Vec<Target> {
    let args = command.args();
    let touch = Touch {
        is_tree: listed("rg ag ack", program(command.words)) || args.has_flag("-r -R --recursive"),
        ..Touch::READ
    };
    // With `--files` there is no pattern, so all operands are paths, as they are after `-e`.
    let files = command.split_script("-e -f --regexp --file --files").files;
    let mut targets = touch.targets(files, command.cwd);

    // `--files` lists names, and opens none of the files that a glob picks.
    if touch.is_tree && !args.has_flag("--files") {
        let mut folders: Vec<&str> = targets.iter().map(|each| each.path.as_str()).collect();
        if folders.is_empty() {
            folders.push(command.cwd);
        }
        let picked: Vec<Target> = args
            .values("-g --glob --iglob --include")
            .flat_map(|glob| {
                folders
                    .iter()
                    .flat_map(|folder| picked_by_glob(folder, glob))
            })
            .collect();
        targets.extend(picked);
    }
    targets.extend(command.touch_values("-f --file", Touch::READ));
    targets
}

/// The files that a search of the folder reads because a glob picks them. They may lie at any
/// depth, and are taken to lie in the folder itself.
pub fn picked_by_glob(folder: &str, glob: &str) -> Vec<Target> {
    if glob.is_empty() || glob.starts_with('!') {
        return Vec::new();
    }
    let glob = glob.trim_start_matches("**/").trim_start_matches('/');
    glob::expand_braces(glob)
        .iter()
        .map(|choice| Target {
            path: path::resolve(folder, choice),
            access: Read,
            is_glob: true,
            is_tree: false,
            content: None,
        })
        .collect()
}

fn jq(command: &FileCommand) -> Vec<Target> {
    let mut args = command.args();
    let mut files = Vec::new();
    let mut operands = Vec::new();
    while let Some(arg) = args.next() {
        match arg {
            // These options take two words: a name, and then its value.
            Arg::Flag {
                name: "--arg" | "--argjson",
                ..
            } => {
                args.rest = args.rest.get(2..).unwrap_or_default();
            }
            Arg::Flag {
                name: "--slurpfile" | "--rawfile",
                ..
            } => {
                files.extend(args.rest.get(1));
                args.rest = args.rest.get(2..).unwrap_or_default();
            }
            Arg::Flag {
                name: "--args" | "--jsonargs",
                ..
            } => break,
            Arg::Flag { .. } => {}
            Arg::Operand(word) => operands.push(word),
        }
    }

    // The first operand is the filter, unless a file gives it.
    let filters = usize::from(!command.args().has_flag("-f --from-file"));
    files.extend(operands.into_iter().skip(filters));
    Touch::READ.targets(files, command.cwd)
}

fn write_operands(command: &FileCommand) -> Vec<Target> {
    command.touch_operands(Touch::WRITE)
}

/// An editor shows its files, and whether it saves them is not on the line.
fn editor(command: &FileCommand) -> Vec<Target> {
    let args = command.args();
    // `+12` and `+wq` say where to start and what to do.
    let operands = args.clone().operands();
    let files: Vec<&Word> = operands
        .filter(|word| !word.text.starts_with('+'))
        .collect();
    let only_views = match program(command.words) {
        "nano" | "pico" => args.has_flag("-v --view"),
        _ => args.has_flag("-R -M -m"),
    };

    let mut targets = Touch::READ.targets(files.iter().copied(), command.cwd);
    if !only_views {
        targets.extend(Touch::WRITE.targets(files, command.cwd));
    }
    targets
}

fn write_output_option(command: &FileCommand) -> Vec<Target> {
    command.touch_values("-o --output", Touch::WRITE)
}

fn go(command: &FileCommand) -> Vec<Target> {
    let subcommand = command.args().operands().next();
    // The `-o` in `go run . -o a` belongs to the program that is run.
    if !subcommand.is_some_and(|word| listed("build test", &word.text)) {
        return formatters::targets(command.words, command.cwd);
    }
    command
        .args()
        .values(GO_OUTPUTS)
        .filter_map(|output| {
            let touch = Touch {
                is_tree: output.ends_with('/'),
                ..Touch::WRITE
            };
            touch.target_in_value(output, command.cwd)
        })
        .collect()
}

/// The list that `xargs` reads. The options after its command's name are that command's own.
fn xargs(command: &FileCommand) -> Vec<Target> {
    let own_options = command.args().take_while(|arg| arg.operand().is_none());
    own_options
        .filter_map(|arg| match arg {
            Arg::Flag { name, value } if name == "--arg-file" || is_flag(name, "-a", Clusters) => {
                Touch::READ.target_in_value(value?, command.cwd)
            }
            _ => None,
        })
        .collect()
}

fn write_stdin(command: &FileCommand) -> Vec<Target> {
    command.touch_operands(Touch {
        content: command.stdin.cloned(),
        ..Touch::WRITE
    })
}

fn filter_with_output_option(command: &FileCommand) -> Vec<Target> {
    let mut targets = command.touch_values("-o --output", Touch::WRITE);
    targets.extend(read_operands(command));
    targets
}

/// A program of the form `uniq input output`.
fn filter_with_output_operand(command: &FileCommand) -> Vec<Target> {
    let mut operands = command.args().operands();
    let mut targets = Touch::READ.targets(operands.next(), command.cwd);
    targets.extend(Touch::WRITE.targets(operands.next(), command.cwd));
    targets
}

fn openssl(command: &FileCommand) -> Vec<Target> {
    command
        .words
        .windows(2)
        .filter_map(|pair| match pair[0].text.as_str() {
            "-in" | "-key" | "-inkey" => Touch::READ.target(&pair[1], command.cwd),
            "-out" | "-keyout" => Touch::WRITE.target(&pair[1], command.cwd),
            _ => None,
        })
        .collect()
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
    if command.args().has_flag("--dry-run") {
        return Vec::new();
    }
    if command.args().has_flag("-o --output") {
        return command.touch_values("-o --output", Touch::WRITE);
    }
    // A second operand is the patch itself.
    Touch::WRITE.targets(command.args().operands().next(), command.cwd)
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

/// `sd old new files…`, which edits in place unless it is asked for a preview.
fn sd(command: &FileCommand) -> Vec<Target> {
    let mut operands = command.args().operands().skip(1);
    let replacement = operands.next().map(|word| word.text.clone());
    if command.args().has_flag("-p --preview") {
        return Touch::READ.targets(operands, command.cwd);
    }
    command.edit(operands.collect(), replacement)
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
    let ScriptAndFiles {
        mut scripts,
        mut files,
    } = command.split_script("--from-file --expression");
    // In `yq eval script file`, the word that was taken for the script is a subcommand.
    if matches!(scripts[..], ["e" | "eval" | "ea" | "eval-all"]) && !files.is_empty() {
        scripts = vec![&files.remove(0).text];
    }
    // `yq a.yml` has no script, and prints the whole file.
    if files.is_empty()
        && let [only] = scripts[..]
        && is_named_like_data(only)
    {
        return Touch::READ.targets(command.args().operands().last(), command.cwd);
    }
    if !command.args().has_flag("-i --inplace") {
        return Touch::READ.targets(files, command.cwd);
    }

    // An assignment spells out what it adds. A deletion names what goes.
    let script = scripts.join("\n");
    let assigns = script.contains('=') && !script.contains("del(");
    command.edit(files, assigns.then_some(script))
}

/// `yq` takes a lone operand for a file if there is one of that name, which only the name can tell.
fn is_named_like_data(word: &str) -> bool {
    let name = path::name(word);
    let Some((stem, extension)) = name.rsplit_once('.') else {
        return false;
    };
    if name == ".env" || name.starts_with(".env.") {
        return true;
    }
    // A script such as `.jobs.build.env` ends like a file too.
    let is_other_data = !stem.starts_with('.')
        && listed("env properties toml xml csv tsv ini hcl tf lua", extension);
    !stem.is_empty() && (is_other_data || listed("yml yaml json", extension))
}

fn copy(command: &FileCommand) -> Vec<Target> {
    let of_sources = Touch {
        is_tree: command.args().has_flag("-r -R -a --recursive --archive"),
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
        check("rg -g '*.rs' word src", &["Read src/**", "Read src/*.rs"]);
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
        check("apply_patch '*** Delete File: a'", &["Delete a"]);
        check(
            "ls && apply_patch <<E\n*** Update File: a\n*** Move to: b\n old\n+new\nE",
            &["Delete a", "Write b <new>"],
        );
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
