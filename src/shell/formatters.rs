//! Formatters and linters, which rewrite the files and folders that they are given.
//!
//! One that is given none may find its files by itself, and is then taken to write its folder.

use super::aliases::unversioned;
use super::line::{Access, Target, UNKNOWN_FOLDER, Word, after_dashes, has_word, program};
use super::options::{Arg, Args};
use super::table::ProgramTable;
use super::targets::Touch;
use crate::base::words::listed;

/// When a formatter writes. Each list has flags with spaces between them.
enum Rewrites {
    With(&'static str),
    Unless(&'static str),
}

/// Which files a formatter works on.
#[derive(Clone, Copy, PartialEq)]
enum FormatterScope {
    Operands,
    /// Without an operand, it works on the current folder.
    OperandsOrFolder,
    /// It looks for its project, which may start above the current folder.
    WholeProject,
}

use FormatterScope::{Operands, OperandsOrFolder, WholeProject};
use Rewrites::{Unless, With};

struct Formatter {
    programs: &'static str,
    /// The first operand must be one of these. Empty if there are no subcommands.
    subcommands: &'static str,
    rewrites: Rewrites,
    scope: FormatterScope,
    /// Its options that take the next word as their value. Empty to go by the program's own table.
    valued: &'static str,
}

const RUFF_VALUED: &str = "\
    -o --config --select --ignore --extend-select --exclude --extend-exclude --line-length \
    --target-version --output-format --output-file --extension --per-file-ignores \
    --extend-per-file-ignores --fixable --unfixable --extend-fixable --cache-dir --range --color";
const GOLANGCI_VALUED: &str = "\
    -c -E -D -j --config --enable --disable --enable-only --timeout --build-tags --new-from-rev";
/// With these, no formatter writes a file.
const NEVER_WRITE: &str = "--version --stdin-filename --stdin-file-path";

const FORMATTERS: &[Formatter] = &[
    Formatter {
        programs: "prettier",
        subcommands: "",
        rewrites: With("-w --write"),
        scope: Operands,
        valued: "--config --ignore-path --parser --plugin --log-level --print-width --tab-width \
                 --trailing-comma --end-of-line --cache-location --cache-strategy --arrow-parens \
                 --prose-wrap --quote-props --object-wrap --config-precedence --range-start \
                 --range-end --embedded-language-formatting --html-whitespace-sensitivity \
                 --stdin-filepath",
    },
    Formatter {
        programs: "eslint oxlint stylelint markdownlint markdownlint-cli2",
        subcommands: "",
        rewrites: With("--fix"),
        scope: OperandsOrFolder,
        valued: "-c -f -o --config --ext --format --rule --ignore --ignore-path --ignore-pattern \
                 --max-warnings --output-file --cache-location --cache-file --cache-strategy \
                 --parser --parser-options --plugin --global --fix-type --concurrency",
    },
    Formatter {
        programs: "biome",
        subcommands: "check format lint",
        rewrites: With("--write --fix --apply --apply-unsafe"),
        scope: OperandsOrFolder,
        valued: "--config-path --max-diagnostics --reporter --diagnostic-level --log-level \
                 --since --only --skip --indent-style --indent-width --line-width --line-ending",
    },
    Formatter {
        programs: "ruff",
        subcommands: "format",
        rewrites: Unless("--check --diff"),
        scope: OperandsOrFolder,
        valued: RUFF_VALUED,
    },
    Formatter {
        programs: "ruff",
        subcommands: "check",
        rewrites: With("--fix --fix-only"),
        scope: OperandsOrFolder,
        valued: RUFF_VALUED,
    },
    Formatter {
        programs: "black",
        subcommands: "",
        rewrites: Unless("-c --code --check --diff"),
        scope: Operands,
        valued: "-l -t -W --line-length --target-version --config --exclude --extend-exclude \
                 --force-exclude --include --line-ranges --required-version --workers",
    },
    Formatter {
        programs: "isort",
        subcommands: "",
        rewrites: Unless("-c -d --check --check-only --diff --stdout --show-config --show-files"),
        scope: Operands,
        valued: "-l -w -m -s -p -o -a --line-length --profile --skip --skip-glob --extend-skip \
                 --settings-path --settings-file --sp --src --project --thirdparty --add-import \
                 --py",
    },
    Formatter {
        programs: "autopep8 yapf clang-format autoflake",
        subcommands: "",
        rewrites: With("-i --in-place"),
        scope: Operands,
        valued: "--style --max-line-length",
    },
    Formatter {
        programs: "gofmt goimports gofumpt shfmt",
        subcommands: "",
        rewrites: With("-w --write"),
        scope: Operands,
        valued: "-r -i -ln -local -cpuprofile --language-dialect --filename",
    },
    Formatter {
        programs: "go",
        subcommands: "fmt fix",
        rewrites: Unless("-n -diff"),
        scope: OperandsOrFolder,
        valued: "",
    },
    Formatter {
        programs: "fieldalignment modernize",
        subcommands: "",
        rewrites: With("-fix"),
        scope: Operands,
        valued: "",
    },
    Formatter {
        programs: "golangci-lint",
        subcommands: "fmt",
        rewrites: Unless("-d --diff --stdin"),
        scope: OperandsOrFolder,
        valued: GOLANGCI_VALUED,
    },
    Formatter {
        programs: "golangci-lint",
        subcommands: "run",
        rewrites: With("--fix"),
        scope: OperandsOrFolder,
        valued: GOLANGCI_VALUED,
    },
    Formatter {
        programs: "rustfmt",
        subcommands: "",
        rewrites: Unless("--check --emit --print-config"),
        scope: Operands,
        valued: "--edition --style-edition --config --config-path --color",
    },
    Formatter {
        programs: "cargo",
        subcommands: "fmt fix",
        rewrites: Unless("--check --emit"),
        scope: WholeProject,
        valued: "",
    },
    Formatter {
        programs: "cargo",
        subcommands: "clippy",
        rewrites: With("--fix"),
        scope: WholeProject,
        valued: "",
    },
    Formatter {
        programs: "rubocop",
        subcommands: "",
        rewrites: With("-a -A -x --autocorrect --autocorrect-all"),
        scope: OperandsOrFolder,
        valued: "-c -f -r --config --format --require --only --except",
    },
    Formatter {
        programs: "deno terraform tofu dprint taplo bun",
        subcommands: "fmt",
        rewrites: Unless("-check --check"),
        scope: OperandsOrFolder,
        valued: "--config --ext",
    },
    Formatter {
        programs: "dotnet mix",
        subcommands: "format",
        rewrites: Unless("--verify-no-changes --check-formatted --dry-run"),
        scope: WholeProject,
        valued: "",
    },
    Formatter {
        programs: "dos2unix unix2dos",
        subcommands: "",
        rewrites: Unless("-i -n --info"),
        scope: Operands,
        valued: "-c",
    },
];

static BY_PROGRAM: ProgramTable<Formatter> = ProgramTable::new(FORMATTERS, |row| row.programs);

/// What the command rewrites; nothing if it is no formatter, or only checks.
pub fn targets(words: &[Word], cwd: &str) -> Vec<Target> {
    let program = unversioned(program(words));
    let files: Vec<Word> = BY_PROGRAM
        .rows(program)
        .flat_map(|formatter| formatter.rewritten(words))
        .collect();
    Touch::tree(Access::Write).targets(&files, cwd)
}

impl Formatter {
    fn rewritten(&self, words: &[Word]) -> Vec<Word> {
        let mut args = Args::of(words);
        if !self.valued.is_empty() {
            args = args.with_valued(self.valued);
        }
        let writes = self.writes(&args);
        let has_subcommand = self.subcommands.is_empty()
            || args
                .find_map(Arg::operand)
                .is_some_and(|word| listed(self.subcommands, &word.text));
        if !writes || !has_subcommand {
            return Vec::new();
        }

        let operands: Vec<Word> = args.operands().map(without_go_wildcard).collect();
        match self.scope {
            // The unknown folder keeps the current one from excusing the command.
            WholeProject => vec![Word::plain("."), Word::plain(UNKNOWN_FOLDER)],
            OperandsOrFolder if operands.is_empty() => vec![Word::plain(".")],
            Operands | OperandsOrFolder => operands,
        }
    }

    fn writes(&self, args: &Args) -> bool {
        if args.has_flag(NEVER_WRITE) || has_word(args.rest, "-h") {
            return false;
        }
        // `cargo fmt -- --check` hands its flag on to `rustfmt`.
        let handed_on = Args::with(after_dashes(args.rest).unwrap_or_default(), "");
        match self.rewrites {
            With(flags) => args.has_flag(flags),
            Unless(flags) => !args.has_flag(flags) && !handed_on.has_flag(flags),
        }
    }
}

/// Go's tools write `api/...` for a folder with all that is below it.
fn without_go_wildcard(word: &Word) -> Word {
    Word {
        text: word.text.strip_suffix("/...").unwrap_or(&word.text).into(),
        ..word.clone()
    }
}
