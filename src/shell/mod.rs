//! What a command line runs, reads and writes, found without running it.
//!
//! [`analyse`] walks a line as a shell would, and gives a [`CommandLine`]. [`QuickScan`] answers
//! from the text alone, so that most lines are never parsed.
//!
//! | files | own |
//! |---|---|
//! | `line` | the data types of the result |
//! | `programs`, `valued`, `options`, `table` | which arguments are flags, values and operands |
//! | `aliases` | the other spellings of a command |
//! | `files`, `targets`, `sed` | which files a program touches, and what it writes there |
//! | `git_files`, `formatters`, `transfers`, `patch` | the same for four families of programs |
//! | `wrappers`, `runners`, `shells`, `lists`, `remote` | which commands a program starts |
//! | `printed` | what a program prints |
//! | `walker` | the state of a walk, and its limits |
//! | `parse`, `statements`, `compound`, `expand` | the parser's tree, and the walk over it |
//! | `run`, `builtins`, `variables`, `guesses` | the steps of the walk that need no tree |
//! | `environment` | the variables that each command gets |
//! | `named`, `literals` | the files that a command names, also in inline code |
//! | `choices`, `readings` | what a line leaves open, and the walk over each possibility |
//! | `fields`, `quoting`, `patterns`, `zsh`, `nesting` | the work on plain text that the walk needs |
//! | `language`, `powershell` | the same walk over PowerShell and `cmd` |
//! | `scan`, `harmless`, `inert`, `services` | further questions about a line |
//!
//! Only the files in the row of `parse` name the parser's types, so that it can be replaced.

pub mod aliases;
mod builtins;
mod choices;
mod compound;
mod environment;
mod expand;
mod fields;
mod files;
mod formatters;
mod git_files;
mod guesses;
mod harmless;
mod inert;
mod language;
mod line;
mod lists;
mod literals;
mod named;
mod nesting;
pub mod options;
mod parse;
pub mod patch;
mod patterns;
mod powershell;
mod printed;
mod programs;
mod quoting;
mod readings;
mod remote;
mod run;
mod runners;
mod scan;
mod sed;
mod services;
mod shells;
mod statements;
mod table;
mod targets;
#[cfg(test)]
mod testing;
mod transfers;
mod valued;
mod variables;
mod walker;
mod wrappers;
mod zsh;

pub use environment::EnvSetting;
pub use files::picked_by_glob;
pub use inert::{InertKind, InertRange, blank, inert_ranges};
pub use language::ShellLanguage;
pub use line::{
    Access, Command, CommandLine, Env, MAX_BYTES, Target, UNKNOWN_FOLDER, Word, program,
};
pub use named::named_files;
pub use powershell::without_program_suffix;
pub use scan::QuickScan;
pub use services::runs_until_stopped;
pub use shells::is_shell;
pub use statements::analyse;
