//! Yes, no, or cannot be told.

/// Why it cannot be told whether a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    /// A command cannot be parsed, but names what the rule is about.
    Unparsed,
    /// The condition is about earlier events, and there is no memory of them.
    History,
}

/// Whether a condition holds. Ordered so that "all" is the minimum and "any" the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Unknown(Unknown),
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Unknown(_) => self,
            Self::Yes => Self::No,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_unknown_decides_only_where_nothing_else_does() {
        let unknown = Truth::Unknown(Unknown::History);
        assert_eq!(unknown.min(Truth::No), Truth::No);
        assert_eq!(unknown.min(Truth::Yes), unknown);
        assert_eq!(unknown.max(Truth::No), unknown);
        assert_eq!(unknown.max(Truth::Yes), Truth::Yes);
        assert_eq!(!unknown, unknown);
    }
}
