//! The conditions on values that a command line may leave open: `env` and `flag`.

use super::checks::{any_glob_matches, is_found_in_code, own_command, words_of_code};
use super::{Eval, Polarity, Truth, Unknown};
use crate::base::glob;
use crate::facts::Act;
use crate::rule::condition::{WantedFlagValue, WantedVariable};
use crate::shell::options::Args;
use crate::shell::{Command, EnvSetting, Word};

impl Eval<'_> {
    pub(super) fn env(&mut self, variables: &[WantedVariable], act: &Act) -> Truth {
        if let Some(code) = act.unparsed {
            let is_named = variables.iter().all(|wanted| {
                let mut names = words_of_code(code).filter_map(|word| word.split('=').next());
                names.any(|name| any_glob_matches(&wanted.names, name))
            });
            return self.unparsed(is_named.into());
        }

        let settings = own_command(act).map_or(&[][..], |command| &command.env);
        let mut truth = Truth::Yes;
        for wanted in variables {
            truth = truth.min(self.variable(wanted, settings));
            if truth == Truth::No {
                break;
            }
        }
        truth
    }

    fn variable(&mut self, wanted: &WantedVariable, settings: &[EnvSetting]) -> Truth {
        let mut truth = self.remark(Truth::No, || "the line does not set it".into());
        for setting in settings {
            if truth != Truth::Yes && any_glob_matches(&wanted.names, &setting.name) {
                truth = truth.max(self.setting(&wanted.values, setting));
            }
        }
        truth
    }

    /// One way through the line is enough to accuse a command. To excuse it, all must agree.
    fn setting(&mut self, globs: &[String], setting: &EnvSetting) -> Truth {
        let truths = setting.values().map(|value| value_matches(globs, value));
        let truth = match self.polarity {
            Polarity::Accuses => truths.max(),
            Polarity::Excuses => truths.min().map(|truth| truth.min(setting.is_sure.into())),
        };
        let Some(truth @ (Truth::Yes | Truth::No)) = truth else {
            return self.unknown(Unknown::Value);
        };

        self.about(truth, || {
            let mut values = setting.values();
            let found = values.find(|value| value_matches(globs, value) == truth);
            let shown = found.or_else(|| setting.values().next());
            format!("{}={}", setting.name, shown.map_or("", |value| &value.text))
        })
    }

    pub(super) fn flag(&mut self, flags: &[WantedFlagValue], act: &Act) -> Truth {
        if let Some(code) = act.unparsed {
            let is_named = flags.iter().all(|flag| {
                // Where a value cannot be cut out, only the flag's name can rule the code out.
                words_of_code(code).any(|word| flag.may_be_given_by(word))
                    && (self.polarity == Polarity::Accuses
                        || is_found_in_code(&flag.patterns, code))
            });
            return self.unparsed(is_named.into());
        }

        let mut truth = Truth::Yes;
        for flag in flags {
            truth = truth.min(self.flag_value(flag, own_command(act)));
            if truth == Truth::No {
                break;
            }
        }
        truth
    }

    fn flag_value(&mut self, flag: &WantedFlagValue, command: Option<&Command>) -> Truth {
        let Some(value) = command.and_then(|command| first_value(flag, command)) else {
            return self.remark(Truth::No, || "the flag is not given a value".into());
        };
        let Some(start) = value.told_start() else {
            return self.search(&flag.patterns, Some(&value.text));
        };

        if !start.is_empty() && flag.patterns.iter().any(|one| one.is_sure_after(start)) {
            self.search(&flag.patterns, Some(start))
        } else if flag.patterns.iter().all(|one| one.is_ruled_out_by(start)) {
            self.about(Truth::No, || value.text.clone())
        } else {
            self.unknown(Unknown::Value)
        }
    }
}

fn first_value(flag: &WantedFlagValue, command: &Command) -> Option<Word> {
    let names: Vec<&str> = flag.names.iter().map(String::as_str).collect();
    Args::of(&command.words)
        .value_words(&names)
        .into_iter()
        .next()
}

fn value_matches(globs: &[String], value: &Word) -> Truth {
    let Some(start) = value.told_start() else {
        return any_glob_matches(globs, &value.text).into();
    };
    // Only a glob that ends in `*` holds whatever follows.
    let mut open_ended = globs.iter().filter(|glob| glob.ends_with('*'));
    if open_ended.any(|glob| glob::matches(glob, start)) {
        Truth::Yes
    } else {
        Truth::Unknown(Unknown::Value)
    }
}
