//! PowerShell, read into the same commands as a line of bash.
//!
//! Programs go the way that they go from bash, so their options, files and wrappers are known here
//! too. Code that is beyond this reader is recorded as unparsed.
//!
//! | files | own |
//! |---|---|
//! | `tree` | what the reader makes of the text |
//! | `cursor`, `statements`, `expressions`, `words` | the reader |
//! | `walk`, `values`, `invoke` | the walk over statements, values and commands |
//! | `names`, `cmdlets`, `binding` | what a command's name and a cmdlet's arguments mean |
//! | `launch`, `cmd` | the code that `powershell -Command` and `cmd /c` are handed |

mod binding;
mod cmd;
mod cmdlets;
mod cursor;
mod expressions;
mod invoke;
mod launch;
mod names;
mod statements;
#[cfg(test)]
mod tests;
mod tree;
mod values;
mod walk;
mod words;

pub(super) use launch::code_started_by;
pub use names::without_program_suffix;
pub(super) use names::{cmdlet_only_looks, is_cmdlet};
