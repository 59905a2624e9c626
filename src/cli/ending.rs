//! What a command tells the shell.

/// How a command ended, if it could run at all. One that could not returns an error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Fine,
    /// There is something to look at, such as a failing test or a file that cannot be read.
    Findings,
}

impl Ending {
    pub fn findings_if(found: bool) -> Self {
        if found { Self::Findings } else { Self::Fine }
    }
}
