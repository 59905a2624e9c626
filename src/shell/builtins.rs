//! What running one simple command does to the walk: it may move, print, or start further commands.

use std::ops::Range;
use std::sync::Arc;

use super::walk::{Flow, Place, Walker};
use super::wrappers::{self, Inner};
use super::{Access, Target, UNKNOWN_FOLDER, Word, files, options, program};
use crate::base::words::listed;

const MAX_WRAPPERS: usize = 32;

impl Walker<'_> {
    /// Records the command and whatever it starts. Also returns the index of the innermost command.
    pub fn run(&mut self, words: Vec<Word>, span: Range<usize>) -> (Flow, usize) {
        if options::asks_for_help(&words) {
            let index = self.record(words, span);
            return (
                Flow {
                    succeeded: vec![index],
                    stdout: None,
                },
                index,
            );
        }
        let stdin = self.place.stdin.clone();
        let function = self
            .scope
            .functions
            .get(&words[0].text)
            .filter(|_| !self.is_bypassed())
            .cloned();
        let piped_from = self.line.commands[self.place.piped_from.clone()].last();
        let mut inners =
            wrappers::inner(&words, stdin.as_deref(), piped_from, self.setting.wrappers);
        inners.extend(self.written_script(&words));
        let mut flow = Flow {
            succeeded: Vec::new(),
            stdout: self.stdout(&words),
        };
        let cwd =
            options::folder(&words).map(|folder| Arc::from(folder.path_from(&self.scope.cwd)));
        let targets = files::targets(
            &words,
            cwd.as_ref().unwrap_or(&self.scope.cwd),
            stdin.as_ref(),
        );
        let here = self.scope.cwd.clone();
        self.change_scope(&words);
        let arguments = function.is_some().then(|| Arc::from(&words[1..]));
        let index = self.record(words, span.clone());
        let command = &mut self.line.commands[index];
        command.targets = targets;
        command.cwd = cwd.unwrap_or(here);
        let (cwd, mut innermost) = (command.cwd.clone(), index);
        flow.succeeded.push(index);
        if let (Some(body), Some(arguments)) = (function, arguments) {
            let outer = self.scope.variables.insert("@".into(), arguments);
            flow.succeeded.extend(self.nested(&body, span).succeeded);
            self.scope
                .variables
                .insert("@".into(), outer.unwrap_or_default());
            return (flow, index);
        }
        if std::iter::successors(Some(index), |index| self.line.commands[*index].via)
            .nth(MAX_WRAPPERS)
            .is_some()
        {
            self.afford(usize::MAX / 4);
            return (flow, index);
        }
        for inner in inners {
            let mut place = Place {
                via: Some(index),
                ..self.place.clone()
            };
            let inner_flow = match inner {
                Inner::Command {
                    words,
                    shares_shell,
                } => {
                    let (inner_flow, inner_index) = self.placed(place, |walker| {
                        walker.within(shares_shell, &cwd, |walker| walker.run(words, span.clone()))
                    });
                    innermost = inner_index;
                    inner_flow
                }
                Inner::Code {
                    text,
                    arguments,
                    shares_shell,
                } => {
                    place.is_from_text = true;
                    place.stdin = place.stdin.filter(|stdin| **stdin != text);
                    self.placed(place, |walker| {
                        walker.within(shares_shell, &cwd, |walker| {
                            if !shares_shell {
                                walker.scope.variables.insert("@".into(), arguments.into());
                            }
                            walker.nested(&text, span.clone())
                        })
                    })
                }
            };
            if wrappers::passes_status_on(self.line.commands[index].program()) {
                flow.succeeded.extend(inner_flow.succeeded);
            }
            flow.stdout = inner_flow.stdout;
        }
        (flow, innermost)
    }

    /// The shell script that the command runs, if an earlier command of the line wrote it.
    fn written_script(&mut self, words: &[Word]) -> Option<Inner> {
        let shares_shell = matches!(program(words), "." | "source");
        let is_handed = shares_shell || listed(wrappers::SHELLS, program(words));
        let at = if is_handed {
            1
        } else {
            words[0].text.contains('/').then_some(0)?
        };
        let path = words.get(at)?.path_from(&self.scope.cwd);
        let writes_it = |target: &&Target| target.path == path && target.access == Access::Write;
        let (text, writer) = self.line.commands.iter_mut().rev().find_map(|command| {
            Some((
                command.targets.iter().find(writes_it)?.content.clone(),
                command,
            ))
        })?;
        let text = text.filter(|text| {
            is_handed
                || text
                    .lines()
                    .next()
                    .is_some_and(|first| !first.starts_with("#!") || first.contains("sh"))
        })?;
        writer.is_obeyed = true;
        Some(Inner::Code {
            text: text.to_string(),
            arguments: words[at + 1..].into(),
            shares_shell,
        })
    }

    /// `command git` skips a function called `git`.
    fn is_bypassed(&self) -> bool {
        self.place
            .via
            .is_some_and(|via| self.line.commands[via].program() == "command")
    }

    fn within<T>(
        &mut self,
        shares_shell: bool,
        cwd: &Arc<str>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if shares_shell {
            return walk(self);
        }
        self.subshell(|walker| {
            walker.scope.cwd = cwd.clone();
            walk(walker)
        })
    }

    fn change_scope(&mut self, words: &[Word]) {
        let scope = &mut self.scope;
        let operand = words[1..]
            .iter()
            .find(|word| word.text == "-" || !word.text.starts_with('-'));
        match (program(words), operand) {
            ("popd", _) => scope.cwd = scope.earlier.pop().unwrap_or(UNKNOWN_FOLDER.into()),
            ("cd" | "pushd", _) => {
                let next: Arc<str> = match operand {
                    None => crate::base::path::normal(self.setting.home).into(),
                    Some(word) if word.text == "-" => {
                        scope.earlier.pop().unwrap_or(UNKNOWN_FOLDER.into())
                    }
                    Some(word) => word.path_from(&scope.cwd).into(),
                };
                let bytes = next.len();
                scope.earlier.push(std::mem::replace(&mut scope.cwd, next));
                self.afford(bytes);
            }
            ("set", _) => {
                let has_flag = |word: &Word| word.text.starts_with('-') && word.text.contains('e');
                scope.errexit = (scope.errexit || words.iter().any(has_flag))
                    && words.iter().all(|w| w.text != "+e");
                scope.pipefail |= words.iter().any(|word| word.text == "pipefail");
            }
            ("read" | "unset", _) => words[1..]
                .iter()
                .for_each(|word| drop(scope.variables.remove(&word.text))),
            _ => {}
        }
    }

    /// What the command prints, for the few whose output the line decides.
    fn stdout(&self, words: &[Word]) -> Option<Arc<str>> {
        let args = &words[1..];
        let texts = || args.iter().map(|word| word.text.as_str());
        let text = match program(words) {
            "echo" | "printf" if args.iter().any(|word| word.is_unknown) => return None,
            "echo" => {
                let is_option = |text: &&str| matches!(*text, "-n" | "-e" | "-E" | "-ne" | "-en");
                let text = texts().skip_while(is_option).collect::<Vec<_>>().join(" ") + "\n";
                if texts()
                    .take_while(is_option)
                    .any(|option| option.contains('e'))
                {
                    breaks(&text)
                } else {
                    text
                }
            }
            "printf" => printf(
                &breaks(texts().next()?),
                &texts().skip(1).collect::<Vec<_>>(),
            )?,
            "cat" if texts().all(|text| text == "-") => return self.place.stdin.clone(),
            "tee" => return self.place.stdin.clone(),
            "pwd" => self.scope.cwd.to_string(),
            "mktemp" if texts().all(|text| matches!(text, "-d" | "-t" | "-q")) => {
                "/tmp/tmp.XXXXXXXXXX".into()
            }
            "mktemp" => texts().find(|text| text.starts_with('/'))?.into(),
            "which" if args.len() == 1 => args[0].text.clone(),
            "command" if args.len() == 2 && args[0].text == "-v" => args[1].text.clone(),
            "git" if texts().eq(["rev-parse", "--show-toplevel"]) => self.setting.root.into(),
            _ => return None,
        };
        Some(text.into())
    }
}

fn breaks(text: &str) -> String {
    text.replace("\\n", "\n").replace("\\t", "\t")
}

/// `printf` with nothing but `%s`, which repeats its format while values are left.
fn printf(format: &str, values: &[&str]) -> Option<String> {
    let pieces: Vec<&str> = format.split("%s").collect();
    if pieces.len() == 1 || values.is_empty() {
        return Some(pieces.concat());
    }
    let round = |values: &[&str]| -> String {
        pieces
            .iter()
            .enumerate()
            .flat_map(|(at, piece)| [*piece, values.get(at).copied().unwrap_or("")])
            .collect()
    };
    (format.len() * values.len() <= super::MAX_BYTES)
        .then(|| values.chunks(pieces.len() - 1).map(round).collect())
}
