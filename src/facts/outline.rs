//! A few facts of a parsed command line, by which most rules can pass it over. They take a tenth of
//! the line's memory.

use crate::base::pairs::LetterPairs;
use crate::shell::{CommandLine, Target, aliases};

pub struct LineOutline {
    /// The pairs in the names of its programs.
    pub programs: LetterPairs,
    /// The pairs in its commands' words, written or implied.
    pub words: LetterPairs,
    /// Those of all its commands, without their content. `None` if it has code that is not parsed.
    pub targets: Option<Box<[Target]>>,
}

impl LineOutline {
    pub(super) fn of(line: &CommandLine) -> Self {
        if !line.unparsed.is_empty() {
            return Self {
                programs: LetterPairs::ALL,
                words: LetterPairs::ALL,
                targets: None,
            };
        }

        let mut words = LetterPairs::default();
        for spelling in line.commands.iter().flat_map(|command| command.spellings()) {
            for word in spelling {
                words.add(&word.text);
            }
            words.add(aliases::implied_subcommand(spelling).unwrap_or_default());
        }

        let targets = line.commands.iter().flat_map(|command| &command.targets);
        let bare = targets.map(|target| Target {
            content: None,
            ..target.clone()
        });
        Self {
            programs: line.programs,
            words,
            targets: Some(bare.collect()),
        }
    }
}
