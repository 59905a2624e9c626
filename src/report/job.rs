//! The jobs by which `--help`, the `?` list and the manual group commands and keys.

/// What a user sets out to do. All but the last make the main loop, in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UserJob {
    Read,
    Write,
    Judge,
    Export,
    Check,
    Other,
}

impl UserJob {
    pub fn title(self) -> &'static str {
        match self {
            Self::Read => "See what happened",
            Self::Write => "Write a rule",
            Self::Judge => "Replay and judge it",
            Self::Export => "Export it",
            Self::Check => "Check what is installed",
            Self::Other => "Everything else",
        }
    }
}
