//! The languages in which a command line can be written.

use super::line::{CommandLine, Env};
use super::walker::Walker;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShellLanguage {
    /// bash, or zsh where that reads a line in another way.
    Bash,
    PowerShell,
}

impl ShellLanguage {
    /// Takes a command line apart.
    pub fn analyse(self, text: &str, env: &Env) -> CommandLine {
        if self == Self::Bash {
            return super::analyse(text, env);
        }
        let mut walker = Walker::new(env);
        let flow = walker.walk_powershell(text);
        walker.finish(text, flow)
    }

    /// False only if the line leaves the shell in the folder where it was.
    pub fn may_change_folder(self, text: &str) -> bool {
        match self {
            Self::Bash => text.contains("cd") || text.contains("pushd"),
            Self::PowerShell => {
                let text = text.to_ascii_lowercase();
                let names = ["cd", "chdir", "pushd", "sl ", "-location"];
                names.iter().any(|name| text.contains(name))
            }
        }
    }
}
