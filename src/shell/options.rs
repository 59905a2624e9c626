//! Which arguments of a program are flags, values and operands.
//!
//! A *valued* option takes the next word as its value. A *cluster* is several one-letter flags
//! behind one dash, such as `-rf`. Lists of options are strings with spaces between the names.

use super::aliases::unversioned;
use super::line::{Word, program};
use super::programs;
pub use super::programs::{
    FlagStyle, flag_style, has_subcommands, is_known_program, may_be_value, takes_tasks,
};
use super::valued::{self, ValuedOptions};
use crate::base::words::listed;

/// One argument, understood.
#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    /// `name` keeps its dashes, and may be a cluster such as `-rf`.
    Flag {
        name: &'a str,
        value: Option<&'a str>,
    },
    Operand(&'a Word),
}

impl<'a> Arg<'a> {
    pub fn operand(self) -> Option<&'a Word> {
        match self {
            Self::Operand(word) => Some(word),
            Self::Flag { .. } => None,
        }
    }
}

/// How [`Args`] knows which options are valued.
#[derive(Clone, Copy, PartialEq)]
enum ValuedSource<'a> {
    List(&'a str),
    /// The program's table, whose answer changes once the subcommand has been read.
    Program(&'a str),
}

/// Reads arguments one at a time.
#[derive(Clone)]
pub struct Args<'a> {
    /// The words not read yet.
    pub rest: &'a [Word],
    valued: ValuedSource<'a>,
    /// The first operand, once it has been read, or the next if the first only names a group.
    subcommand: Option<&'a str>,
    /// The operand after the subcommand, once it has been read.
    action: Option<&'a str>,
    style: FlagStyle,
    /// A `--` has been read, so all that follows are operands.
    options_ended: bool,
}

impl<'a> Args<'a> {
    /// The arguments of a command, by what is known of its program.
    pub fn of(words: &'a [Word]) -> Self {
        let program = unversioned(program(words));
        Self {
            rest: words.get(1..).unwrap_or_default(),
            valued: ValuedSource::Program(program),
            subcommand: None,
            action: None,
            style: flag_style(program),
            options_ended: false,
        }
    }

    /// Arguments with the given valued options.
    pub fn with(args: &'a [Word], valued: &'a str) -> Self {
        Self {
            rest: args,
            valued: ValuedSource::List(valued),
            subcommand: None,
            action: None,
            style: FlagStyle::Clusters,
            options_ended: false,
        }
    }

    /// The same arguments, with these valued options in place of the program's.
    pub(super) fn with_valued(self, valued: &'a str) -> Self {
        Self {
            valued: ValuedSource::List(valued),
            ..self
        }
    }

    pub fn operands(self) -> impl Iterator<Item = &'a Word> {
        self.filter_map(Arg::operand)
    }

    /// Whether one of these flags is there.
    pub fn has_flag(&self, wanted: &str) -> bool {
        self.flag(wanted).is_some()
    }

    /// The value of the first of these flags that is there; empty if it has none.
    pub fn flag(&self, wanted: &str) -> Option<&'a str> {
        self.values(wanted).next()
    }

    /// The value of each of these flags that is there.
    pub fn values(&self, wanted: &str) -> impl Iterator<Item = &'a str> {
        self.clone().filter_map(move |arg| match arg {
            Arg::Flag { name, value } if self.is_one_of(name, wanted) => {
                Some(value.unwrap_or_default())
            }
            _ => None,
        })
    }

    /// The value of each of these flags, which are taken to have one even where no table says so.
    pub fn value_words(mut self, wanted: &[&str]) -> Vec<Word> {
        let all = self.rest;
        let mut found = Vec::new();
        while let Some(arg) = self.next() {
            let Arg::Flag { name, value } = arg else {
                continue;
            };
            let Some(flag) = wanted.iter().find(|flag| is_flag(name, flag, self.style)) else {
                continue;
            };

            let last_read = &all[all.len() - self.rest.len() - 1];
            let is_cluster = self.style == FlagStyle::Clusters && name != *flag;
            let after_letter = match name.split_once(&flag[1..]) {
                Some((_, after)) if is_cluster => after,
                _ => "",
            };
            if !after_letter.is_empty() {
                // In `-mtext`, what was read as more flags is the value.
                let attached = last_read.text.strip_prefix(name).map(str::len);
                found.extend(attached.map(|rest| last_read.end(after_letter.len() + rest)));
            } else if let Some(value) = value {
                found.push(last_read.end(value.len()));
            } else if let Some(Arg::Operand(next)) = self.clone().next() {
                found.push(next.clone());
            }
        }
        found
    }

    /// Reads up to the first operand that is `wanted`, and gives the words from that operand on.
    pub(super) fn words_from(mut self, mut wanted: impl FnMut(&Word) -> bool) -> &'a [Word] {
        let all = self.rest;
        while let Some(arg) = self.next() {
            if arg.operand().is_some_and(&mut wanted) {
                let read = all.len() - self.rest.len();
                return &all[read - 1..];
            }
        }
        &[]
    }

    fn is_one_of(&self, written: &str, wanted: &str) -> bool {
        wanted
            .split(' ')
            .any(|wanted| is_flag(written, wanted, self.style))
    }

    fn is_option(&self, text: &str) -> bool {
        // A lone `-` is an operand: it names stdin.
        if self.options_ended || text.len() < 2 {
            return false;
        }
        // The toolchain in `cargo +nightly build` must not pass for the subcommand.
        let may_be_toolchain =
            self.valued == ValuedSource::Program("cargo") && self.subcommand.is_none();
        text.starts_with('-') || (may_be_toolchain && text.starts_with('+'))
    }

    /// Whether the next operand decides the options: `-f` takes a file after `docker compose`,
    /// and nothing after `docker compose logs`.
    fn awaits_subcommand(&self) -> bool {
        match (self.valued, self.subcommand) {
            (_, None) => true,
            (ValuedSource::Program(program), Some(name)) => valued::is_group(program, name),
            (ValuedSource::List(_), Some(_)) => false,
        }
    }

    fn valued_options(&self) -> ValuedOptions<'a> {
        match self.valued {
            ValuedSource::List(options) => ValuedOptions::from_list(options),
            ValuedSource::Program(program) => {
                ValuedOptions::of_action(program, self.subcommand, self.action).unwrap_or_default()
            }
        }
    }

    /// Reads `-rf`, `-am text`, `-n5` or `-i.bak`.
    fn read_cluster(&mut self, text: &'a str) -> Arg<'a> {
        let valued = self.valued_options();
        for (at, letter) in text.char_indices().skip(1) {
            if let Some(place) = value_place(letter, valued) {
                // Whatever follows a valued letter is its value, and no longer part of the cluster.
                let (name, attached) = text.split_at(at + 1);
                let value = match (attached, place) {
                    ("", ValuePlace::AttachedOrNext) => self.read_value(),
                    ("", ValuePlace::Attached) => None,
                    _ => Some(attached),
                };
                return Arg::Flag { name, value };
            }
            // Punctuation cannot be a flag, so a value starts here even if the table knows none.
            if !letter.is_ascii_alphanumeric() {
                let (name, attached) = text.split_at(at);
                let value = Some(attached.trim_start_matches('='));
                return Arg::Flag { name, value };
            }
        }
        Arg::Flag {
            name: text,
            value: None,
        }
    }

    /// Reads `--force`, `--file=name` or `--file name`.
    fn read_whole_flag(&mut self, text: &'a str) -> Arg<'a> {
        if let Some((name, value)) = text.split_once('=') {
            let value = Some(value);
            return Arg::Flag { name, value };
        }
        let value = if self.valued_options().contains(text) {
            self.read_value()
        } else {
            None
        };
        Arg::Flag { name: text, value }
    }

    fn read_value(&mut self) -> Option<&'a str> {
        let word = self.rest.split_off_first()?;
        Some(&word.text)
    }
}

impl<'a> Iterator for Args<'a> {
    type Item = Arg<'a>;

    fn next(&mut self) -> Option<Arg<'a>> {
        let word = self.rest.split_off_first()?;
        let text = word.text.as_str();
        if text == "--" && !self.options_ended {
            self.options_ended = true;
            return self.next();
        }

        if !self.is_option(text) {
            if self.awaits_subcommand() {
                self.subcommand = Some(text);
            } else if self.action.is_none() {
                self.action = Some(text);
            }
            Some(Arg::Operand(word))
        } else if self.style == FlagStyle::Clusters && !text.starts_with("--") {
            Some(self.read_cluster(text))
        } else {
            Some(self.read_whole_flag(text))
        }
    }
}

/// Where the value of a one-letter option stands.
enum ValuePlace {
    AttachedOrNext,
    /// The value is optional, so the next word is never taken for it.
    Attached,
}

fn value_place(letter: char, valued: ValuedOptions) -> Option<ValuePlace> {
    // The entry is spelled on the stack, because this runs for every letter of every cluster.
    let entry = [b'-', u8::try_from(letter).ok()?, b'?'];
    let entry = str::from_utf8(&entry).ok()?;
    if valued.contains(&entry[..2]) {
        Some(ValuePlace::AttachedOrNext)
    } else if valued.contains(entry) {
        Some(ValuePlace::Attached)
    } else {
        None
    }
}

/// Whether the flag, or the last letter of a cluster, is known to take the next word when it
/// follows these operands.
pub fn takes_next_word(program: &str, operands: &[&str], flag: &str) -> bool {
    let texts = [&[program], operands, &[flag, "value"]].concat();
    let words: Vec<Word> = texts.into_iter().map(Word::plain).collect();
    matches!(Args::of(&words).last(), Some(Arg::Flag { .. }))
}

/// Whether the flag as written is, or holds, the wanted one.
pub fn is_flag(written: &str, wanted: &str, style: FlagStyle) -> bool {
    // Programs without clusters take `-race` and `--race` alike.
    if style == FlagStyle::WholeWords {
        return written.trim_start_matches('-') == wanted.trim_start_matches('-');
    }
    if style == FlagStyle::Parameters {
        return written.eq_ignore_ascii_case(wanted);
    }
    if written == wanted {
        return true;
    }
    let wants_one_letter = wanted.len() == 2;
    wants_one_letter && !written.starts_with("--") && written[1..].contains(&wanted[1..])
}

/// Whether the command only prints its usage, and so does nothing else.
pub fn asks_for_help(words: &[Word]) -> bool {
    let names = programs::help_options(program(words));
    // The first test is the cheap one. The second rules out a value, as in `git commit -m --help`.
    words
        .iter()
        .any(|word| word.text.starts_with('-') && listed(names, &word.text))
        && Args::of(words).any(|arg| matches!(arg, Arg::Flag { name, .. } if listed(names, name)))
}

/// The folder that an option such as `git -C dir` moves the command to.
pub fn folder(words: &[Word]) -> Option<Word> {
    let names = programs::folder_options(program(words))?;
    let args = match program(words) {
        "env" => Args::with(&words[1..], "-C --chdir -u"),
        _ => Args::of(words),
    };

    // After the subcommand the same letter means something else, as in `git commit -C HEAD`.
    let mut leading_flags = args.take_while(|arg| arg.operand().is_none());
    let folder = leading_flags.find_map(|arg| match arg {
        Arg::Flag { name, value } if listed(names, name) => value,
        _ => None,
    })?;

    // A value is only text. Its word, if it has one to itself, also tells whether it is unknown.
    let own_word = words.iter().find(|word| word.text == folder);
    Some(
        own_word
            .cloned()
            .unwrap_or_else(|| Word::from_expanded(folder)),
    )
}

/// The command among a wrapper's arguments: what is left after options, `NAME=value` words and the
/// wrapper's own operands, such as the duration of `timeout`.
pub(super) fn wrapped_command<'a>(
    args: &'a [Word],
    valued: &'a str,
    own_operands: usize,
) -> &'a [Word] {
    let mut operands_read = 0;
    Args::with(args, valued).words_from(|word| {
        if !sets_environment(word) {
            operands_read += 1;
        }
        operands_read > own_operands
    })
}

/// Whether the word is `NAME=value`, or the `-` by which `env` clears the environment.
fn sets_environment(word: &Word) -> bool {
    match word.text.split_once('=') {
        Some((name, _)) => !name.contains('/'),
        None => word.text == "-",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::testing::words;

    /// Operands are shown in angle brackets, and values in round ones.
    #[track_caller]
    fn check(command: &str, expected: &str) {
        let shown: Vec<String> = Args::of(&words(command))
            .map(|arg| match arg {
                Arg::Operand(word) => format!("<{}>", word.text),
                Arg::Flag { name, value: None } => name.to_owned(),
                Arg::Flag { name, value } => format!("{name}({})", value.unwrap()),
            })
            .collect();
        assert_eq!(shown.join(" "), expected);
    }

    #[test]
    fn values_belong_to_their_flags() {
        check("git commit -am fix a.rs", "<commit> -am(fix) <a.rs>");
        check("git commit -mfix", "<commit> -m(fix)");
        check("git commit --message fix", "<commit> --message(fix)");
        check("git commit --message=a=b", "<commit> --message(a=b)");
        check("git commit -m", "<commit> -m");
        check("sed -i.bak p", "-i(.bak) <p>");
        check("git commit -auno -S a.rs", "<commit> -au(no) -S <a.rs>");
        check("grep -ierror log", "-ie(rror) <log>");
    }

    #[test]
    fn the_subcommand_decides_which_options_are_valued() {
        check("git -C api push -o ci up", "-C(api) <push> -o(ci) <up>");
        check("git status -s src", "<status> -s <src>");
        check("docker compose -f a.yml up", "<compose> -f(a.yml) <up>");
        check("docker rm -f web", "<rm> -f <web>");
        check("gh pr create -m v1 -d", "<pr> <create> -m(v1) -d");
        check("gh pr merge -m 12", "<pr> <merge> -m <12>");
        check("bun -r ./setup.ts test", "-r(./setup.ts) <test>");
        check("bun add -d vitest", "<add> -d <vitest>");
        check("uv add -r a.txt", "<add> -r(a.txt)");
        check(
            "yarn workspaces foreach -p run",
            "<workspaces> <foreach> -p <run>",
        );
    }

    #[test]
    fn dashes_and_pluses() {
        check("rm -rf -- -x --", "-rf <-x> <-->");
        check("cat -", "<->");
        check("go test -run Login .", "<test> -run(Login) <.>");
        check("cargo +nightly fmt +x", "+nightly <fmt> <+x>");
    }

    #[test]
    fn a_flag_is_found_however_it_is_written() {
        for (command, wanted, expected) in [
            ("rm -rf x", "-f", true),
            ("rm --force x", "-f --force", true),
            ("rm --force x", "-r", false),
            ("git commit -m -n", "-n", false),
            ("go test --race", "-race", true),
            ("go test -race", "-r", false),
        ] {
            let found = Args::of(&words(command)).has_flag(wanted);
            assert_eq!(found, expected, "{wanted} in {command}");
        }
    }

    #[test]
    fn help_is_asked_for_by_a_flag() {
        for (command, expected) in [
            ("rm --help", true),
            ("git push -h", true),
            ("psql -h db", false),
            ("git commit -m --help", false),
            ("rm -- --help", false),
        ] {
            assert_eq!(asks_for_help(&words(command)), expected, "{command}");
        }
    }

    #[test]
    fn an_option_may_move_the_command() {
        for (command, expected) in [
            ("git -C api status", Some("api")),
            ("npm --prefix=web test", Some("web")),
            ("env -u X -C api make", Some("api")),
            ("git commit -C HEAD", None),
            ("grep -C 3 x", None),
        ] {
            let found = folder(&words(command)).map(|word| word.text);
            assert_eq!(found.as_deref(), expected, "{command}");
        }
    }
}
