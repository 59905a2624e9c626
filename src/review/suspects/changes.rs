//! Whether a call left work behind that a completion gate could check.

use super::temporary;
use crate::base::{path, words};
use crate::facts::CallFacts;
use crate::shell::{self, Access, Command, Target};

/// The plans of plan mode are notes to the user.
const PLANS: &str = "/.claude/plans/";

/// A command with one of these among its words changes things that parsing does not name.
const CHANGING_WORDS: &str = "\
    add am apply bump checkout cherry codegen commit create delete deploy edit fix fmt format gen \
    generate i init install merge migrate mv new patch publish pull push rebase release remove \
    reset restore revert rm set stash switch sync tidy uninstall update upgrade write";
/// Programs that build, test, lint or ask, unless one of those words says otherwise.
const CHECKING_PROGRAMS: &str = "\
    bun cargo curl dig docker eslint gh git go golangci-lint gradle jest just kubectl lsof make \
    mise mvn mypy npm ping pnpm pyright pytest ruff swift tsc vitest yarn";

/// Anything that is not known to leave the files alone may change them.
pub fn may_change_a_file(call: &CallFacts) -> bool {
    let Some(line) = call.line() else {
        let written = call
            .file
            .as_ref()
            .filter(|file| file.access != Access::Read);
        return written.is_none_or(|file| is_work(file, call));
    };
    !line.unparsed.is_empty()
        || call.acts().any(|act| {
            let Some((index, command)) = act.command else {
                return false;
            };
            // What a wrapper starts is among the commands, and is judged there.
            let is_wrapper = line.commands.iter().any(|inner| inner.via == Some(index));
            let is_known = is_wrapper
                || command.only_looks()
                || only_checks(command)
                || temporary::confines(&act, call);
            !is_known || act.target.is_some_and(|file| is_work(file, call))
        })
}

fn is_work(file: &Target, call: &CallFacts) -> bool {
    file.access != Access::Read && !file.path.contains(PLANS) && !temporary::holds(&file.path, call)
}

fn only_checks(command: &Command) -> bool {
    words::listed(CHECKING_PROGRAMS, command.program()) && !command.args().iter().any(says_change)
}

/// Also within a longer word, as in `--fix` and `db:migrate`.
fn says_change(word: &shell::Word) -> bool {
    let is_path = path::name(&word.text) != word.text;
    let mut parts = word.text.split(['-', ':', '_', '=']);
    !is_path && parts.any(|part| words::listed(CHANGING_WORDS, part))
}
