//! Formatters and linters, which rewrite the files and folders that they are given.
//!
//! One that is given none finds its files by its own settings, which the line does not show.

use super::line::{Access, Target, Word, program};
use super::options::{Arg, Args};
use super::targets::Touch;
use crate::base::words::listed;

/// When a formatter writes. Each list has flags with spaces between them.
enum Rewrites {
    With(&'static str),
    Unless(&'static str),
}

use Rewrites::{Unless, With};

struct Formatter {
    programs: &'static str,
    /// The first operand must be one of these. Empty if there are no subcommands.
    subcommands: &'static str,
    rewrites: Rewrites,
    /// Its options that take the next word as their value.
    valued: &'static str,
}

const RUFF_VALUED: &str = "\
    --config --select --ignore --extend-select --exclude --extend-exclude --line-length \
    --target-version --output-format --stdin-filename";

const FORMATTERS: &[Formatter] = &[
    Formatter {
        programs: "prettier",
        subcommands: "",
        rewrites: With("-w --write"),
        valued: "--config --ignore-path --parser --plugin --log-level --print-width --tab-width \
                 --trailing-comma --end-of-line --cache-location",
    },
    Formatter {
        programs: "eslint stylelint markdownlint markdownlint-cli2",
        subcommands: "",
        rewrites: With("--fix"),
        valued: "-c -f -o --config --ext --format --rule --ignore --ignore-path --ignore-pattern \
                 --max-warnings --output-file --cache-location",
    },
    Formatter {
        programs: "biome",
        subcommands: "check format lint",
        rewrites: With("--write --fix --apply --apply-unsafe"),
        valued: "--config-path",
    },
    Formatter {
        programs: "ruff",
        subcommands: "format",
        rewrites: Unless("--check --diff"),
        valued: RUFF_VALUED,
    },
    Formatter {
        programs: "ruff",
        subcommands: "check",
        rewrites: With("--fix --fix-only"),
        valued: RUFF_VALUED,
    },
    Formatter {
        programs: "black isort",
        subcommands: "",
        rewrites: Unless("-c --check --check-only --diff"),
        valued: "-l -t --line-length --target-version --config --exclude --profile --skip",
    },
    Formatter {
        programs: "autopep8 yapf clang-format",
        subcommands: "",
        rewrites: With("-i --in-place"),
        valued: "--style --max-line-length",
    },
    Formatter {
        programs: "gofmt goimports gofumpt shfmt",
        subcommands: "",
        rewrites: With("-w --write"),
        valued: "-r -i -local",
    },
    Formatter {
        programs: "rustfmt",
        subcommands: "",
        rewrites: Unless("--check --emit --print-config"),
        valued: "--edition --config --config-path",
    },
    Formatter {
        programs: "rubocop",
        subcommands: "",
        rewrites: With("-a -A -x --autocorrect --autocorrect-all"),
        valued: "-c -f -r --config --format --require --only --except",
    },
    Formatter {
        programs: "deno terraform tofu",
        subcommands: "fmt",
        rewrites: Unless("-check --check"),
        valued: "--config --ext",
    },
    Formatter {
        programs: "dos2unix unix2dos",
        subcommands: "",
        rewrites: Unless("-i -n --info"),
        valued: "-c",
    },
];

/// What the command rewrites; nothing if it is no formatter, or only checks.
pub fn targets(words: &[Word], cwd: &str) -> Vec<Target> {
    let program = program(words);
    let files = FORMATTERS
        .iter()
        .filter(|formatter| listed(formatter.programs, program))
        .flat_map(|formatter| formatter.rewritten(words));
    Touch::tree(Access::Write).targets(files, cwd)
}

impl Formatter {
    fn rewritten<'a>(&self, words: &'a [Word]) -> Vec<&'a Word> {
        let mut args = Args::of(words).with_valued(self.valued);
        let writes = match self.rewrites {
            With(flags) => args.has_flag(flags),
            Unless(flags) => !args.has_flag(flags),
        };
        let has_subcommand = self.subcommands.is_empty()
            || args
                .find_map(Arg::operand)
                .is_some_and(|word| listed(self.subcommands, &word.text));

        if writes && has_subcommand {
            args.operands().collect()
        } else {
            Vec::new()
        }
    }
}
