//! The commands that change the shell itself: its folder, its options and its variables.

use std::sync::Arc;

use super::line::{UNKNOWN_FOLDER, Word, program};
use super::shells;
use super::walker::{ARGUMENTS, ShellState, Walker};
use super::zsh::Dialect;

impl Walker<'_> {
    /// Changes the shell's state, if the command is one of those that do.
    pub fn run_builtin(&mut self, words: &[Word]) {
        let args = &words[1..];
        match program(words) {
            "cd" | "chdir" => self.change_folder(args),
            "pushd" => self.push_folder(args),
            "popd" => self.pop_folder(args),
            "set" => self.set(args),
            "setopt" => self.shell.set_zsh_options(args, Switch::On),
            "unsetopt" => self.shell.set_zsh_options(args, Switch::Off),
            // The parser takes `export` for a command only after a wrapper, such as `command`.
            "export" => {
                for word in args {
                    self.assign_from_word(word);
                }
                self.declare_exports(words);
            }
            "unset" => self.unset(args),
            "shift" => self.shift(args),
            // These leave in a variable something that the line does not tell.
            "read" | "mapfile" | "readarray" | "getopts" => self.forget(args),
            "printf" if args.len() > 1 && args[0].text == "-v" => self.forget(&args[1..2]),
            "source" | "." => self.doubt_variables(),
            "eval" if args.iter().any(|word| word.is_guess) => self.doubt_variables(),
            // `eval "$(…)"` comes here as a command whose name is unknown.
            _ if words[0].is_unknown && self.is_under_eval() => self.doubt_variables(),
            _ => {}
        }
    }

    fn is_under_eval(&self) -> bool {
        let via = self.inherited.via;
        via.is_some_and(|index| self.line.commands[index].program() == "eval")
    }

    /// Turns the state into that of a new shell, which the command in `via` starts.
    pub fn start_child_shell(&mut self) {
        let starter = self.inherited.via.map(|index| &self.line.commands[index]);
        // The code of a trap is walked apart because it runs later, but it runs in this shell.
        if starter.is_some_and(|starter| starter.program() == "trap") {
            return;
        }

        self.shell.allexport = false;
        self.shell.errexit = false;
        self.shell.pipefail = false;
        if let Some(starter) = starter
            && shells::is_shell(starter.program())
        {
            self.shell.set_options(starter.args());
            self.inherited.dialect = Some(Dialect::of(starter.program()));
        }
        self.shell.doubt_unexported();
    }

    fn change_folder(&mut self, args: &[Word]) {
        let next = match folder_operands(args) {
            [] => Some(self.home()),
            [word] if word.text == "-" => self.shell.previous_folder.clone(),
            [word] => Some(word.clone()),
            // zsh's `cd old new` replaces a part of the path.
            _ => None,
        };
        self.enter(next);
    }

    fn push_folder(&mut self, args: &[Word]) {
        let left = self.shell.folder();
        if args.iter().any(is_stack_position) {
            self.lose_folder_stack();
            return;
        }

        if folder_operands(args).is_empty() {
            let top = self.shell.pushed_folders.pop();
            self.enter(top);
        } else {
            self.change_folder(args);
        }
        self.shell.pushed_folders.push(left);
    }

    fn pop_folder(&mut self, args: &[Word]) {
        if args.iter().any(is_stack_position) {
            self.lose_folder_stack();
        } else {
            let top = self.shell.pushed_folders.pop();
            self.enter(top);
        }
    }

    /// Earlier lines may have left folders on the stack, so a position in it tells nothing.
    fn lose_folder_stack(&mut self) {
        self.shell.pushed_folders.clear();
        self.enter(None);
    }

    /// Moves the shell to the folder; `None` stands for one that the line does not tell.
    fn enter(&mut self, folder: Option<Word>) {
        let folder = folder.unwrap_or_else(|| Word::plain(UNKNOWN_FOLDER));
        let next: Arc<str> = folder.path_from(&self.shell.cwd).into();
        // A `cd` in a loop makes the path longer in each round.
        self.charge_budget(next.len());

        let shell = &mut self.shell;
        shell.previous_folder = Some(shell.folder());
        let is_relative = !folder.text.starts_with('/');
        shell.is_cwd_a_guess = folder.is_guess || (shell.is_cwd_a_guess && is_relative);
        shell.cwd = next;
    }

    fn set(&mut self, args: &[Word]) {
        if let Some(arguments) = self.shell.set_options(args) {
            self.shell
                .variables
                .insert(ARGUMENTS.into(), arguments.into());
        }
    }

    fn shift(&mut self, args: &[Word]) {
        let count = args.first().map_or(Ok(1), |count| count.text.parse());
        if let Some(arguments) = self.shell.variables.remove(ARGUMENTS)
            && let Ok(count) = count
        {
            let rest = arguments.get(count..).unwrap_or(&arguments);
            self.charge_for_words(rest);
            self.shell.variables.insert(ARGUMENTS.into(), rest.into());
        }
    }

    fn unset(&mut self, names: &[Word]) {
        self.forget(names);
        for name in names {
            self.shell.exported.remove(&name.text);
        }
    }

    fn forget(&mut self, names: &[Word]) {
        for name in names {
            self.shell.variables.remove(&name.text);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Switch {
    On,
    Off,
}

impl ShellState {
    /// The folder that the shell is in, as the value of `$PWD`.
    pub fn folder(&self) -> Word {
        Word {
            is_guess: self.is_cwd_a_guess,
            ..Word::plain(&*self.cwd)
        }
    }

    /// Follows options such as `-euo pipefail` and `+e`. Returns the operands, if there are any or
    /// a `--` says that there are none.
    fn set_options<'w>(&mut self, mut args: &'w [Word]) -> Option<&'w [Word]> {
        while let Some((word, rest)) = args.split_first() {
            let (switch, letters) = match word.text.split_at_checked(1) {
                Some(("-", "-")) => return Some(rest),
                Some(("-", letters)) => (Switch::On, letters),
                Some(("+", letters)) => (Switch::Off, letters),
                _ => return Some(args),
            };
            args = rest;
            // The letters of a long option, such as `--noprofile`, are no options.
            if letters.starts_with('-') {
                continue;
            }

            if letters.contains('a') {
                self.set_option("allexport", switch);
            }
            if letters.contains('e') {
                self.set_option("errexit", switch);
            }
            if letters.contains('o')
                && let Some((name, rest)) = args.split_first()
            {
                self.set_option(&name.text, switch);
                args = rest;
            }
        }
        None
    }

    /// zsh ignores case and underscores in the name of an option, and `no` before it inverts it.
    fn set_zsh_options(&mut self, names: &[Word], switch: Switch) {
        for name in names {
            let name = name.text.to_lowercase().replace('_', "");
            match (name.strip_prefix("no"), switch) {
                (Some(name), Switch::On) => self.set_option(name, Switch::Off),
                (Some(name), Switch::Off) => self.set_option(name, Switch::On),
                (None, _) => self.set_option(&name, switch),
            }
        }
    }

    fn set_option(&mut self, name: &str, switch: Switch) {
        match name {
            "allexport" => self.allexport = switch == Switch::On,
            "errexit" => self.errexit = switch == Switch::On,
            "pipefail" => self.pipefail = switch == Switch::On,
            _ => {}
        }
    }
}

/// The arguments of `cd` or `pushd` after its options.
fn folder_operands(args: &[Word]) -> &[Word] {
    let options = args
        .iter()
        .take_while(|word| word.text.starts_with('-') && word.text != "-");
    &args[options.count()..]
}

/// Whether the word is like the `+1` of `pushd +1`.
fn is_stack_position(word: &Word) -> bool {
    let digits = word.text.strip_prefix(['+', '-']);
    digits.is_some_and(|digits| digits.parse::<usize>().is_ok())
}
