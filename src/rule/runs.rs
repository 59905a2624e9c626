//! The syntax of `runs`: a program, its leading operands, and flags in any order.

use crate::base::{glob, path};
use crate::shell::options::{self, Arg, Args, FlagStyle};
use crate::shell::{Command, QuickScan, Word, program};

/// Words that would make the pattern a command line rather than one command.
const SHELL_OPERATORS: [&str; 6] = ["|", "||", "&&", ";", ">", ">>"];

const NO_PROGRAM: &str =
    "expected a program and its words, such as \"git push --force\"; for a regex use `command`";

/// A pattern for one command, such as `git push --force|-f`.
pub struct Runs {
    pub source: String,
    program: Spellings,
    /// The command's first operands, in this order.
    operands: Vec<Spellings>,
    flags: Vec<WantedFlag>,
}

/// A word of the pattern: the globs between its `|` or in its braces, of which one must match.
struct Spellings(Vec<String>);

struct WantedFlag {
    name: Spellings,
    /// The value that it must have.
    value: Option<Spellings>,
}

impl Runs {
    /// Reads a pattern, or says what is wrong with it.
    pub fn new(source: &str) -> Result<Self, String> {
        check_is_one_command(source)?;
        let mut words = source.split_whitespace().peekable();
        let program = Spellings::of_program(words.next().unwrap_or_default())?;
        let has_name = program.first().is_some_and(is_program_name);
        // `\s` gives away a regex.
        if !has_name || source.contains("\\s") {
            return Err(NO_PROGRAM.into());
        }

        let mut runs = Self {
            source: source.into(),
            program,
            operands: Vec::new(),
            flags: Vec::new(),
        };
        while let Some(word) = words.next() {
            let spellings = Spellings::new(word)?;
            if !spellings.first().is_some_and(is_flag) {
                runs.operands.push(spellings);
            } else if let Some((name, value)) = word.split_once('=') {
                // After an `=`, a `|` is part of the value, as in `--format=%h|%s`.
                let value = Spellings(glob::word_spellings(value)?);
                runs.flags.push(WantedFlag::new(name, Some(value))?);
            } else if word != "--" {
                let takes_value = runs.takes_value(&spellings);
                let value = words.next_if(|next| takes_value && !next.starts_with('-'));
                let value = value.map(Spellings::new).transpose()?;
                runs.flags.push(WantedFlag::new(word, value)?);
            }
        }
        Ok(runs)
    }

    /// Whether this flag of the pattern is known to take the next word, going by the program and
    /// by the operands that have been read.
    fn takes_value(&self, flag: &Spellings) -> bool {
        let program = self.program.first().unwrap_or_default();
        let operands: Vec<&str> = self.operands.iter().filter_map(Spellings::first).collect();
        flag.0
            .iter()
            .any(|name| options::takes_next_word(program, &operands, name))
    }

    /// The program, where there is just one.
    pub fn program(&self) -> Option<&str> {
        match self.program.0.as_slice() {
            [name] => Some(name),
            _ => None,
        }
    }

    /// Whether the command runs the pattern's program, with whatever arguments.
    pub fn is_program_of(&self, command: &Command) -> bool {
        self.has_program(&command.words)
    }

    /// Whether it is such a command. `home` is the folder that `~` stands for.
    pub fn matches(&self, command: &Command, home: &str) -> bool {
        command
            .spellings()
            .any(|words| self.matches_words(words, home))
    }

    fn matches_words(&self, words: &[Word], home: &str) -> bool {
        self.has_program(words)
            && self.has_operands(words, home)
            && self.flags.iter().all(|flag| flag.is_among(words, home))
            // `git push --help` pushes nothing.
            && !options::asks_for_help(words)
    }

    fn has_program(&self, words: &[Word]) -> bool {
        !words.is_empty() && self.program.matches(program(words))
    }

    /// Whether the operands of the command start with those of the pattern.
    fn has_operands(&self, words: &[Word], home: &str) -> bool {
        let program = program(words);
        let mut matched = Vec::new();
        let mut bare_flag = None;

        for arg in Args::of(words) {
            let Some(wanted) = self.operands.get(matched.len()) else {
                break;
            };
            let flag_before = bare_flag.take();
            match arg {
                Arg::Flag { name, value: None } => bare_flag = Some(name),
                Arg::Flag { .. } => {}
                Arg::Operand(word) if wanted.matches_word(&word.text, home) => {
                    matched.push(word.text.as_str());
                }
                Arg::Operand(word) => {
                    let may_be_value = flag_before.is_some_and(|flag| {
                        options::may_be_value(program, &matched, flag, &word.text)
                    });
                    // Only a task runner has the wanted word anywhere: `make clean deploy`.
                    if !may_be_value && !options::takes_tasks(program) {
                        return false;
                    }
                }
            }
        }
        matched.len() == self.operands.len()
    }

    fn program_and_operands(&self) -> impl Iterator<Item = &Spellings> {
        std::iter::once(&self.program).chain(&self.operands)
    }

    /// False only if no command of the line can match.
    pub fn may_match(&self, scan: &QuickScan) -> bool {
        // Flags are left out, since `-f` may be hidden in `-rf`.
        self.program_and_operands().all(|word| word.may_be_in(scan))
    }

    /// Whether the program and its operands stand in the text as words. This is for code that
    /// cannot be parsed.
    pub fn is_named_in(&self, text: &str) -> bool {
        self.program_and_operands().all(|wanted| {
            text.split(ends_word)
                .any(|word| wanted.matches(word) || wanted.matches(path::name(word)))
        })
    }
}

impl Spellings {
    fn new(word: &str) -> Result<Self, String> {
        let mut spellings = Vec::new();
        for alternative in alternatives(word) {
            spellings.extend(glob::word_spellings(alternative)?);
        }
        Ok(Self(spellings))
    }

    /// Commands are matched by their program's base name, so folders are dropped.
    fn of_program(word: &str) -> Result<Self, String> {
        let Self(programs) = Self::new(word)?;
        let names = programs.iter().map(|program| path::name(program).into());
        Ok(Self(names.collect()))
    }

    fn first(&self) -> Option<&str> {
        self.0.first().map(String::as_str)
    }

    fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|spelling| glob::matches(spelling, text))
    }

    fn matches_word(&self, word: &str, home: &str) -> bool {
        self.0
            .iter()
            .any(|spelling| glob::matches_word(spelling, word, home))
    }

    fn may_be_in(&self, scan: &QuickScan) -> bool {
        self.0.iter().any(|spelling| {
            // A line may spell the home folder in another way than the pattern does.
            glob::after_home(spelling).is_some()
                || scan.may_contain(glob::longest_literal(spelling))
        })
    }
}

impl WantedFlag {
    fn new(name: &str, value: Option<Spellings>) -> Result<Self, String> {
        Ok(Self {
            name: Spellings::new(name)?,
            value,
        })
    }

    /// Whether the command has the flag in one of its spellings.
    fn is_among(&self, words: &[Word], home: &str) -> bool {
        let mut spellings = self.name.0.iter().filter(|spelling| is_flag(spelling));
        spellings.any(|spelling| {
            self.is_given(spelling, words, home) || self.has_letters(spelling, words, home)
        })
    }

    /// Whether the spelling is a cluster such as `-rf`, whose letters the command has in any order.
    fn has_letters(&self, spelling: &str, words: &[Word], home: &str) -> bool {
        let letters = &spelling[1..];
        let is_cluster = letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            && options::flag_style(program(words)) == FlagStyle::Clusters;
        let Some(last) = letters.chars().next_back() else {
            return false;
        };
        // A value belongs to the last letter alone, as in `-xzf a.tgz`.
        is_cluster
            && letters
                .chars()
                .all(|letter| Args::of(words).has_flag(&format!("-{letter}")))
            && self.is_given(&format!("-{last}"), words, home)
    }

    /// Whether the command has this one spelling, with the wanted value.
    fn is_given(&self, spelling: &str, words: &[Word], home: &str) -> bool {
        let style = options::flag_style(program(words));
        Args::of(words).any(|arg| match arg {
            Arg::Flag { name, value } => {
                let is_named =
                    options::is_flag(name, spelling, style) || glob::matches(spelling, name);
                (is_named && self.accepts(value, home))
                    || self.is_with_value(spelling, name, value, home)
            }
            Arg::Operand(_) => false,
        })
    }

    /// Whether the pattern has the command's short flag and its value in one word, as in `-uno`.
    fn is_with_value(&self, spelling: &str, name: &str, value: Option<&str>, home: &str) -> bool {
        let (Some(value), Some(attached)) = (value, spelling.strip_prefix(name)) else {
            return false;
        };
        if name.starts_with("--") || attached.is_empty() {
            return false;
        }
        // The pattern `-eKEY=1` was split at its `=`, while the command's value still has it.
        match value.split_once('=') {
            Some((key, rest)) => glob::matches(attached, key) && self.accepts(Some(rest), home),
            None => glob::matches(attached, value) && self.accepts(None, home),
        }
    }

    fn accepts(&self, value: Option<&str>, home: &str) -> bool {
        match &self.value {
            Some(wanted) => value.is_some_and(|value| wanted.matches_word(value, home)),
            None => true,
        }
    }
}

/// Refuses shell syntax, which would be taken for words that no command has.
fn check_is_one_command(source: &str) -> Result<(), &'static str> {
    let mut words = source.split_whitespace();
    if words.clone().any(|word| SHELL_OPERATORS.contains(&word)) {
        return Err("this takes one command; use a list for several, or `piped_from` for a pipe");
    }
    if source.contains(['"', '\'']) {
        return Err(
            "commands are matched without their quotes; for an argument with spaces use `text`",
        );
    }
    if words.next().is_some_and(|first| first.contains('=')) {
        return Err("start with the program; to match a variable in front of it use `command`");
    }
    Ok(())
}

/// Whether the word can name a program, and is not a flag or the start of a regex.
fn is_program_name(word: &str) -> bool {
    !word.is_empty() && !word.starts_with(['-', '^'])
}

/// A lone `-` is an operand, which stands for standard input.
fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

fn alternatives(word: &str) -> impl Iterator<Item = &str> {
    word.split('|').filter(|spelling| !spelling.is_empty())
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "\"'`;&|()<>{}[],\\".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::{self, Env};

    /// Checks that the pattern matches a command of each of the hits, and of none of the misses.
    #[track_caller]
    fn check(source: &str, hits: &[&str], misses: &[&str]) {
        let runs = Runs::new(source).unwrap();
        let env = Env {
            cwd: "/project",
            home: "/home/user",
            root: "/project",
            wrappers: &[],
        };

        for line in hits.iter().chain(misses) {
            let commands = shell::analyse(line, &env).commands;
            let matches = commands
                .iter()
                .any(|command| runs.matches(command, env.home));
            assert_eq!(matches, hits.contains(line), "{line}");
            assert!(!matches || runs.may_match(&QuickScan::new(line)), "{line}");
        }
    }

    #[test]
    fn a_program_is_matched_by_its_base_name() {
        check("npm|yarn", &["yarn add x", "/bin/npm i"], &["echo npm"]);
        check("./bin/deploy", &["deploy"], &["deploy-docs"]);
        check("python*", &["python3 x.py"], &["ipython"]);
    }

    #[test]
    fn operands_lead_in_their_order() {
        let hits = ["git push origin", "git -C api push"];
        check("git push", &hits, &["git stash push", "git push --help"]);
        check("make deploy", &["make clean deploy"], &["make clean"]);
        check("acme up", &["acme --env prod up"], &["acme prod up"]);
    }

    #[test]
    fn the_home_folder_is_one_however_it_is_spelled() {
        let hits = ["rm -rf ~", "rm -rf ~/", "rm -rf $HOME", "rm -rf /home/user"];
        check("rm -rf ~", &hits, &["rm -rf ~/build", "rm -rf /home/other"]);
        check("rm -rf /home/*", &hits, &["rm -rf home"]);
        check("git -C ~/api", &["git -C ~/api log"], &["git -C api log"]);
    }

    #[test]
    fn a_word_may_have_braces() {
        check("{npm,yarn} {add,i}", &["npm i", "yarn add"], &["npm ci"]);
        check("git push {-f,--force}", &["git push -f"], &["git push"]);
        check("acme --env={a,b}", &["acme --env=b"], &["acme --env=c"]);
    }

    #[test]
    fn flags_stand_anywhere() {
        let hits = ["git push -f", "git push origin --force"];
        let misses = ["git push", "git push --force-with-lease"];
        check("git push --force|-f", &hits, &misses);
        check("rm -rf", &["rm -fr x", "rm -r x -f"], &["rm -r x"]);
    }

    #[test]
    fn a_flag_can_need_a_value() {
        check("acme --env=prod*", &["acme --env=prod1"], &["acme --env=a"]);
        check("git -C api", &["git -C api log"], &["git -C web log"]);
    }

    #[test]
    fn a_value_may_be_attached_or_have_spellings() {
        check("git status -uno", &["git status -uno"], &["git status -u"]);
        check("curl -X PUT|POST", &["curl -XPOST a"], &["curl -X GET a"]);
        check("tar -xf a", &["tar -xzf a", "tar -x -f a"], &["tar -xf b"]);
    }

    #[test]
    fn unparsed_code_names_a_command_by_its_words() {
        let runs = Runs::new("git push -f").unwrap();
        assert!(runs.is_named_in("if (/usr/bin/git 'push'"));
        assert!(!runs.is_named_in("if (git pushd"));
    }

    #[test]
    fn what_is_not_one_command_is_refused() {
        for (source, message) in [
            ("curl x | sh", "one command"),
            ("git commit -m 'x'", "without their quotes"),
            ("CI=1 make", "start with the program"),
            ("", "expected a program"),
            ("--force", "expected a program"),
            ("^git", "for a regex"),
            (r"git\s+push", "for a regex"),
        ] {
            let error = Runs::new(source).err().unwrap_or_default();
            assert!(error.contains(message), "{source}: {error}");
        }
    }
}
