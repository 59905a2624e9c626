//! The syntax of `runs`: a program, its leading operands, and flags in any order.

use std::iter;
use std::sync::OnceLock;

use crate::base::pairs::LetterPairs;
use crate::base::{glob, path};
use crate::facts::CallFacts;
use crate::shell::aliases::{self, AliasGroup};
use crate::shell::options::{self, Arg, Args, FlagStyle};
use crate::shell::{Command, QuickScan, Word, program, without_program_suffix};

/// Words that would make the pattern a command line rather than one command.
const SHELL_OPERATORS: [&str; 6] = ["|", "||", "&&", ";", ">", ">>"];

const NO_PROGRAM: &str =
    "expected a program and its words, such as \"git push --force\"; for a regex use `command`";

/// A pattern for one command, such as `git push --force|-f`.
pub struct Runs {
    pub source: String,
    written: LeadingWords,
    /// The same command under its other names, such as `npm i` for `npm install`. Most are
    /// never asked for, since most lines do not run the program.
    aliases: OnceLock<Vec<LeadingWords>>,
    flags: Vec<WantedFlag>,
    /// For each name of its program, the pairs that a program must have to match it. The program
    /// of an alias has one of these names in its own.
    program_pairs: Vec<LetterPairs>,
}

/// What a command starts with.
struct LeadingWords {
    program: Spellings,
    /// The command's first operands, in this order.
    operands: Vec<Spellings>,
}

/// A word of the pattern: the globs between its `|` or in its braces, of which one must match.
#[derive(Clone)]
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
            program_pairs: program.pairs().collect(),
            written: LeadingWords {
                program,
                operands: Vec::new(),
            },
            aliases: OnceLock::new(),
            flags: Vec::new(),
        };
        while let Some(word) = words.next() {
            let spellings = Spellings::new(word)?;
            if !spellings.first().is_some_and(is_flag) {
                runs.written.operands.push(spellings);
            } else if let Some((name, value)) = word.split_once('=') {
                // After an `=`, a `|` is part of the value, as in `--format=%h|%s`.
                let value = Spellings(glob::word_spellings(value)?);
                runs.flags.push(WantedFlag::new(name, Some(value))?);
            } else if word != "--" {
                let value =
                    words.next_if(|next| !next.starts_with('-') && runs.takes_value(&spellings));
                let value = value.map(Spellings::new).transpose()?;
                runs.flags.push(WantedFlag::new(word, value)?);
            }
        }
        Ok(runs)
    }

    /// False only if its program is none of those whose names have these pairs.
    pub fn may_be_among(&self, programs: &LetterPairs) -> bool {
        let mut names = self.program_pairs.iter();
        names.any(|name| programs.may_contain(name))
    }

    /// Whether this flag of the pattern is known to take the next word, going by the program and
    /// by the operands that have been read.
    fn takes_value(&self, flag: &Spellings) -> bool {
        let program = self.written.program.first().unwrap_or_default();
        let operands: Vec<&str> = self
            .written
            .operands
            .iter()
            .filter_map(Spellings::first)
            .collect();
        flag.0
            .iter()
            .any(|name| options::takes_next_word(program, &operands, name))
    }

    /// The program, where there is just one.
    pub fn program(&self) -> Option<&str> {
        match self.written.program.0.as_slice() {
            [name] => Some(name),
            _ => None,
        }
    }

    /// Whether the command runs the pattern's program, with whatever arguments.
    pub fn is_program_of(&self, command: &Command) -> bool {
        self.forms()
            .any(|form| self.has_program(form, command, &command.words))
    }

    /// Whether it is such a command. `home` is the folder that `~` stands for.
    pub fn matches(&self, command: &Command, home: &str) -> bool {
        command
            .spellings()
            .any(|words| self.matches_words(command, words, home))
    }

    fn matches_words(&self, command: &Command, words: &[Word], home: &str) -> bool {
        self.forms().any(|form| self.has_program(form, command, words) && form.has_operands(words, home))
            && self.flags.iter().all(|flag| flag.is_among(words, home))
            // `git push --help` pushes nothing.
            && !options::asks_for_help(words)
    }

    fn forms(&self) -> impl Iterator<Item = &LeadingWords> {
        let aliases = self.aliases.get_or_init(|| self.written.aliases());
        iter::once(&self.written).chain(aliases)
    }

    /// `words` is one of the command's spellings.
    fn has_program(&self, form: &LeadingWords, command: &Command, words: &[Word]) -> bool {
        let name = program(words);
        !words.is_empty()
            && (self.is_name_of(form, name)
                || command.ignores_case && form.program.matches_on_windows(name))
    }

    fn is_name_of(&self, form: &LeadingWords, name: &str) -> bool {
        if form.program.matches(name) {
            return true;
        }
        // A rule against `python` as such is often there to ask for `python3`.
        aliases::less_versioned(name)
            .skip(1)
            .filter(|shorter| *shorter != "python" || self.names_a_use())
            .any(|shorter| form.program.matches(shorter))
    }

    /// Whether it is after a certain use of its program, as `python manage.py` is and `python *.py`
    /// is not.
    fn names_a_use(&self) -> bool {
        let mut operands = self.written.operands.iter().flat_map(|word| &word.0);
        !self.flags.is_empty() || operands.any(|word| !matches!(word.as_str(), "*" | "*.py"))
    }

    /// False only if no command of the line can match.
    pub fn may_match(&self, scan: &QuickScan) -> bool {
        // Flags are left out, since `-f` may be hidden in `-rf`.
        self.forms()
            .any(|form| form.words().all(|word| word.may_be_in(scan)))
    }

    /// Like `may_match`, for a line of which the scan tells nothing.
    pub fn may_match_outline(&self, scan: &QuickScan, call: &CallFacts) -> bool {
        if scan.programs().is_some() {
            return true;
        }
        let Some(outline) = call.outline() else {
            return true;
        };
        self.forms().any(|form| {
            let mut operands = form.operands.iter();
            operands.all(|word| word.may_be_spelled_from(&outline.words))
        })
    }

    /// Whether the program and its operands stand in the text as words. This is for code that
    /// cannot be parsed.
    pub fn is_named_in(&self, text: &str) -> bool {
        let words = text.split(ends_word);
        self.forms().any(|form| {
            words
                .clone()
                .any(|word| self.is_name_of(form, path::name(word)))
                && form.operands.iter().all(|wanted| {
                    words
                        .clone()
                        .any(|word| wanted.matches(word) || wanted.matches(path::name(word)))
                })
        })
    }
}

impl LeadingWords {
    /// The literal words, of which the first is the program, and then the rest.
    fn new<'a>(mut words: impl Iterator<Item = &'a str>, rest: &[Spellings]) -> Self {
        let program = Spellings::literal(words.next().unwrap_or_default());
        let operands = words.map(Spellings::literal).chain(rest.iter().cloned());
        Self {
            program,
            operands: operands.collect(),
        }
    }

    fn words(&self) -> impl Iterator<Item = &Spellings> {
        iter::once(&self.program).chain(&self.operands)
    }

    /// Whether the operands of the command start with those of the pattern.
    fn has_operands(&self, words: &[Word], home: &str) -> bool {
        if let (Some(implied), [wanted]) = (aliases::implied_subcommand(words), &self.operands[..])
        {
            return wanted.matches(implied);
        }

        let program = aliases::unversioned(program(words));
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

    fn aliases(&self) -> Vec<Self> {
        if self.operands.is_empty() {
            return Vec::new();
        }

        let mut found = self.scripts_with_or_without_run();
        found.extend(self.with_old_compose_programs());
        for group in aliases::groups(|program| self.program.matches(program)) {
            let Some(rest) = self.operands_after(group) else {
                continue;
            };
            found.extend(group.spellings().map(|words| Self::new(words, rest)));
        }
        found
    }

    /// The operands that follow one of the group's spellings, if these words start with one.
    fn operands_after(&self, group: AliasGroup) -> Option<&[Spellings]> {
        group.spellings().enumerate().find_map(|(index, words)| {
            // A wildcard stands only for full spellings, or `npm r*` would be `npm uninstall` too.
            let is_spelled = self
                .words()
                .zip(words.clone())
                .all(|(own, word)| match index {
                    0 => own.matches(word),
                    _ => own.0.iter().any(|spelling| spelling == word),
                });
            is_spelled.then(|| self.operands.get(words.count() - 1..))?
        })
    }

    /// `docker-compose up` for `docker compose up`. It does not go the other way round, since a
    /// rule on the old program is often there to ask for the new one.
    fn with_old_compose_programs(&self) -> Vec<Self> {
        match self.operands.split_first() {
            Some((first, rest)) if first.0.iter().any(|word| word == "compose") => {
                aliases::OLD_COMPOSE_PROGRAMS
                    .into_iter()
                    .filter(|(program, _)| self.program.matches(program))
                    .map(|(_, old)| Self::new(iter::once(old), rest))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// `pnpm run build` for `pnpm build`, and the other way round.
    fn scripts_with_or_without_run(&self) -> Vec<Self> {
        let (other_start, script, rest) = match &self.operands[..] {
            [first, script, rest @ ..] if first.0.iter().any(|word| word == "run") => {
                (None, script, rest)
            }
            [script, rest @ ..] => (Some("run"), script, rest),
            [] => return Vec::new(),
        };

        let mut found = Vec::new();
        for (program, subcommands) in aliases::script_runners() {
            if !self.program.matches(program) {
                continue;
            }
            let mut names = script.clone();
            names
                .0
                .retain(|name| !subcommands.split(' ').any(|own| glob::matches(name, own)));
            let start = iter::once(program).chain(other_start);
            found.push(Self::new(start, &[&[names], rest].concat()));
        }
        found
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

    fn literal(word: &str) -> Self {
        Self(vec![word.into()])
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

    /// Whether it names the program, whatever the case, and with or without an ending like `.cmd`.
    fn matches_on_windows(&self, program: &str) -> bool {
        let program = program.to_lowercase();
        self.0.iter().any(|spelling| {
            let spelling = spelling.to_lowercase();
            let stem = without_program_suffix(&spelling);
            // Without its ending, `*.bat` would be every program.
            let wanted = if glob::is_wild(stem) { &spelling } else { stem };
            glob::matches(wanted, &program)
        })
    }

    fn matches_word(&self, word: &str, home: &str) -> bool {
        self.0
            .iter()
            .any(|spelling| glob::matches_word(spelling, word, home))
    }

    /// For each spelling, the pairs that every program which it names has, on any system.
    fn pairs(&self) -> impl Iterator<Item = LetterPairs> {
        self.0.iter().map(|spelling| {
            // Beyond ASCII, the pairs differ with the case.
            if !spelling.is_ascii() {
                return LetterPairs::default();
            }
            let spelling = spelling.to_ascii_lowercase();
            LetterPairs::of(glob::longest_literal(without_program_suffix(&spelling)))
        })
    }

    fn may_be_spelled_from(&self, pairs: &LetterPairs) -> bool {
        self.0.iter().any(|spelling| {
            glob::after_home(spelling).is_some()
                || pairs.may_contain(&LetterPairs::of(glob::longest_literal(spelling)))
        })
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
        return Err("start with the program; to match a variable in front of it use `env`");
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
    fn an_alias_is_the_same_command() {
        check(
            "npm install -g",
            &["npm i -g a", "npm add a -g"],
            &["npm i a", "npm ci -g"],
        );
        check("npm i", &["npm install"], &["npm info", "pnpm install"]);
        check(
            "npm run-script build",
            &["npm run build"],
            &["npm run lint"],
        );
        check(
            "cargo t",
            &["cargo test", "cargo +nightly t"],
            &["cargo tree"],
        );
        check(
            "docker rm -f",
            &["docker container rm -f a"],
            &["docker image rm -f a"],
        );
        check("docker image rm", &["docker rmi a"], &["docker rm a"]);
        check(
            "docker compose up",
            &["docker-compose -f a up"],
            &["docker up"],
        );
        check(
            "yarn install",
            &["yarn", "yarn --immutable"],
            &["yarn -v", "yarn build"],
        );
    }

    #[test]
    fn a_wildcard_stands_for_full_names() {
        check("npm test*", &["npm t"], &["npm run build"]);
        check("npm r*", &["npm rm a", "npm urn a"], &["npm uninstall a"]);
    }

    #[test]
    fn a_script_may_do_without_run() {
        check("pnpm run test*", &["pnpm test:unit"], &["pnpm build"]);
        check("yarn build", &["yarn run build"], &["yarn run lint"]);
        check("bun run build", &["bun run build"], &["bun build a.ts"]);
        check("pnpm run *", &["pnpm run a"], &["pnpm install"]);
    }

    #[test]
    fn a_name_may_have_a_longer_version() {
        let hits = [
            "pip3 install a",
            "pip3.12 --proxy p install a",
            "python3.12 -mpip install a",
        ];
        check("pip install", &hits, &["pipx install a"]);
        check(
            "python3",
            &["python3.12 a.py"],
            &["python2.7", "python3-config"],
        );
        check("python3.1", &["python3.1"], &["python3.12", "python3"]);
    }

    #[test]
    fn a_rule_against_an_old_name_allows_the_new_one() {
        for source in ["python", "python|pip", "python *", "python *.py"] {
            check(source, &["python a.py"], &["python3 a.py"]);
        }
        for source in ["docker-compose", "docker-compose up", "docker-compose *"] {
            check(source, &["docker-compose up"], &["docker compose up"]);
        }
        for (old, new) in [
            ("podman-compose up", "podman compose up"),
            ("docker build", "docker buildx build"),
            ("uv tool run ruff", "uvx ruff"),
            ("pnpx vite", "pnpm dlx vite"),
        ] {
            check(old, &[old], &[new]);
        }
    }

    #[test]
    fn a_certain_use_of_python_is_one_in_any_version() {
        check("python manage.py", &["python3 manage.py"], &[]);
        check("python -c", &["python3.12 -c pass"], &[]);
        check("python|pip", &["pip3 list"], &["python3"]);
    }

    #[test]
    fn a_wildcard_reaches_no_other_program() {
        check("npm e*", &["npm exec a"], &["npx eslint"]);
        check("docker *", &["docker compose up"], &["docker-compose up"]);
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
        assert!(Runs::new("npm install").unwrap().is_named_in("if (npm i"));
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
