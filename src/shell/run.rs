//! What running one simple command does to the walk: it may change folder, print, touch files, or
//! start further commands.
//!
//! The *walk* goes through a parsed line in the order in which a shell would, and records its
//! commands without running any. A command is named by its index among those recorded. A *wrapper*
//! is a command that starts another, as `sudo` does. A `Flow` is what comes out of a statement:
//! what it prints, and which commands have succeeded if it has.

use std::iter;
use std::ops::Range;
use std::sync::Arc;

use super::line::{Access, Command, Target, UNKNOWN_FOLDER, Word, program};
use super::remote::{self, RemoteStart};
use super::shells::{self, RunsIn, ShellCode};
use super::walker::{ARGUMENTS, CommandFlow, Flow, Inherited, ShellState, Walker};
use super::wrappers::{self, Wrapped};
use super::{files, lists, options, powershell, printed};

/// The most wrappers around one command.
const MAX_WRAPPERS: usize = 32;

/// What the redirections of one statement amount to.
#[derive(Default)]
pub struct Redirections {
    pub stdin: Option<Arc<str>>,
    /// Where the text of the last heredoc stands in the line.
    pub heredoc: Option<Range<usize>>,
    pub targets: Vec<Target>,
    /// What the command prints goes elsewhere, and no longer down a pipe.
    pub captures_stdout: bool,
    /// The files that get what it prints, as indexes into `targets`.
    pub stdout_targets: Vec<usize>,
}

impl Walker<'_> {
    /// Records the command and whatever it starts. There must be at least one word.
    pub fn run(&mut self, words: Vec<Word>, span: Range<usize>) -> CommandFlow {
        if options::asks_for_help(&words) {
            let index = self.record(words, span);
            return CommandFlow {
                flow: Flow::of_command(index),
                innermost: Some(index),
            };
        }

        // These look at the shell as it is before the command changes it.
        let function = self.function_called(&words[0].text);
        let wrapped = self.started_by(&words);
        let stdin = self.inherited.stdin.as_ref();
        let remote = remote::started_by(&words, stdin.map(|text| &**text));
        let windows_code = powershell::code_started_by(&words, stdin.map(|text| &**text));
        let stdout = printed::stdout(&words, stdin, &self.shell.cwd, self.env.root);

        let index = self.record_with_effects(words, span.clone());
        let mut result = CommandFlow {
            flow: Flow {
                succeeded: vec![index],
                stdout,
            },
            innermost: Some(index),
        };

        if let Some(body) = function {
            let body_flow = self.call_function(&body, index, span);
            result.flow.succeeded.extend(body_flow.succeeded);
        } else if self.wrappers_around(index) >= MAX_WRAPPERS {
            // With no budget left the walk ends, and the line counts as unparsed.
            self.exhaust_budget();
        } else if let Some(code) = windows_code {
            let flow = self.under_wrapper(index, RunsIn::ChildProcess, |walker| {
                code.walk(walker, span)
            });
            result.flow.succeeded.extend(flow.succeeded);
        } else if let Some(remote) = remote
            // A wrapper of the user's own, such as `docker exec app`, overrules what is built in.
            && wrapped.is_empty()
        {
            let succeeded = self.run_remote(remote, index, span);
            result.flow.succeeded.extend(succeeded);
        } else {
            for each in wrapped {
                self.run_wrapped(each, index, span.clone(), &mut result);
            }
        }
        result
    }

    /// Gives the redirections of the statement at `span` to the command that has been walked.
    pub fn apply_redirections(
        &mut self,
        mut redirections: Redirections,
        walked: CommandFlow,
        span: Range<usize>,
    ) -> Flow {
        let mut flow = walked.flow;
        if redirections.captures_stdout {
            let content = flow.stdout.take();
            for index in redirections.stdout_targets {
                redirections.targets[index].content = content.clone();
            }
        }

        let owner = match walked.innermost {
            Some(index) => index,
            None if redirections.targets.is_empty() => return flow,
            // The files of `{ …; } > file` need a command to belong to, so they get an empty one.
            None => self.record(Vec::new(), span),
        };
        let command = &mut self.line.commands[owner];
        command.targets.extend(redirections.targets);
        command.heredoc = redirections.heredoc;
        flow
    }

    /// Records the command with its folder and files, lets it change the shell, and returns its
    /// index.
    fn record_with_effects(&mut self, words: Vec<Word>, span: Range<usize>) -> usize {
        let cwd: Arc<str> = match options::folder(&words) {
            Some(folder) => folder.path_from(&self.shell.cwd).into(),
            None => self.shell.cwd.clone(),
        };
        let stdin = self.inherited.stdin.as_ref();
        let mut targets = files::targets(&words, &cwd, self.env.root, stdin);
        self.add_unknown_for_guesses(&words, &mut targets);
        self.run_builtin(&words);

        let index = self.record(words, span);
        let command = &mut self.line.commands[index];
        command.cwd = cwd;
        command.targets = targets;
        index
    }

    /// The body of the function that a command of this name calls.
    fn function_called(&self, name: &str) -> Option<Arc<str>> {
        // `command git` skips a function called `git`.
        if let Some(wrapper) = self.inherited.via
            && self.line.commands[wrapper].program() == "command"
        {
            return None;
        }
        self.shell.functions.get(name).cloned()
    }

    fn call_function(&mut self, body: &str, caller: usize, span: Range<usize>) -> Flow {
        let arguments = self.line.commands[caller].args().into();
        let outer_arguments = self.shell.variables.insert(ARGUMENTS.into(), arguments);
        let flow = self.walk_nested(body, span);

        let restored = outer_arguments.unwrap_or_default();
        self.shell.variables.insert(ARGUMENTS.into(), restored);
        flow
    }

    fn wrappers_around(&self, index: usize) -> usize {
        let commands = &self.line.commands;
        iter::successors(commands[index].via, |wrapper| commands[*wrapper].via).count()
    }

    /// What the command starts, as a wrapper or as a script that the line wrote.
    fn started_by(&mut self, words: &[Word]) -> Vec<Wrapped> {
        let stdin = self.inherited.stdin.as_deref();
        let piped_from = self.inherited.piped_from.last();
        let piped_from = piped_from.map(|index| &self.line.commands[*index]);
        let mut wrapped = wrappers::started_by(words, stdin, piped_from, self.env.wrappers);

        if let Some(code) = self.script_written_earlier(words) {
            wrapped.push(Wrapped::Code(code));
        }
        wrapped
    }

    /// The shell script that the command runs, if an earlier command of the line wrote it. That
    /// command is marked, since its text is then more than data.
    fn script_written_earlier(&mut self, words: &[Word]) -> Option<ShellCode> {
        let runs_in = match program(words) {
            "." | "source" => RunsIn::SameShell,
            _ => RunsIn::ChildProcess,
        };
        let is_handed_to_shell = runs_in == RunsIn::SameShell || shells::is_shell(program(words));
        let (script, arguments) = if is_handed_to_shell {
            words[1..].split_first()?
        } else if words[0].text.contains('/') {
            words.split_first()?
        } else {
            return None;
        };

        let path = script.path_from(&self.shell.cwd);
        let mut latest_first = self.line.commands.iter_mut().rev();
        let writer = latest_first.find(|command| write_to(command, &path).is_some())?;
        let text = write_to(writer, &path)?.content.clone()?;
        if !is_handed_to_shell && !is_shell_script(&text) {
            return None;
        }

        writer.is_obeyed = true;
        Some(ShellCode {
            text: text.to_string(),
            arguments: arguments.into(),
            runs_in,
        })
    }

    /// Walks what the command at index `wrapper` starts, and adds that to the wrapper's `result`.
    fn run_wrapped(
        &mut self,
        wrapped: Wrapped,
        wrapper: usize,
        span: Range<usize>,
        result: &mut CommandFlow,
    ) {
        let flow = match wrapped {
            Wrapped::Command { words, runs_in } => {
                let inner = self.under_wrapper(wrapper, runs_in, |walker| {
                    walker.pass_environment_on(wrapper, words.len());
                    walker.run(words, span)
                });
                result.innermost = inner.innermost;
                inner.flow
            }
            Wrapped::Code(code) => {
                self.under_wrapper(wrapper, code.runs_in, |walker| walker.run_code(code, span))
            }
        };

        if wrappers::passes_status_on(self.line.commands[wrapper].program()) {
            result.flow.succeeded.extend(flow.succeeded);
        }
        result.flow.stdout = flow.stdout;
    }

    /// Walks what the command at index `wrapper` starts elsewhere, and returns the commands that
    /// have succeeded if the wrapper has. The statement's redirections stay with the wrapper, since
    /// their files are on this machine.
    fn run_remote(
        &mut self,
        remote: RemoteStart,
        wrapper: usize,
        span: Range<usize>,
    ) -> Vec<usize> {
        let flow = self.under_wrapper(wrapper, RunsIn::ChildProcess, |walker| {
            walker.shell = ShellState {
                cwd: UNKNOWN_FOLDER.into(),
                ..ShellState::default()
            };
            match remote.wrapped {
                Wrapped::Command { words, .. } => {
                    walker.enter_container_environment(wrapper, words.len());
                    walker.run(words, span).flow
                }
                Wrapped::Code(code) => walker.run_code(code, span),
            }
        });
        for command in &mut self.line.commands[wrapper + 1..] {
            command.make_remote();
        }

        if remote.is_detached {
            return Vec::new();
        }
        flow.succeeded
    }

    /// Walks commands that the command at index `wrapper` starts.
    pub fn under_wrapper<T>(
        &mut self,
        wrapper: usize,
        runs_in: RunsIn,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let inherited = Inherited {
            via: Some(wrapper),
            ..self.inherited.clone()
        };
        self.inheriting(inherited, |walker| match runs_in {
            RunsIn::SameShell => walk(walker),
            RunsIn::ChildProcess => walker.in_subshell(|walker| {
                // The wrapper may have changed the folder, as `env -C` does.
                let wrapper = &walker.line.commands[wrapper];
                walker.shell.cwd = wrapper.cwd.clone();
                walker.shell.is_cwd_a_guess |= lists::works_in_found_folders(wrapper);
                walk(walker)
            }),
        })
    }

    fn run_code(&mut self, code: ShellCode, span: Range<usize>) -> Flow {
        if code.runs_in == RunsIn::ChildProcess {
            self.start_child_shell();
            let arguments = code.arguments.into();
            self.shell.variables.insert(ARGUMENTS.into(), arguments);
        }

        let mut inherited = self.inherited.clone();
        inherited.is_from_text = true;
        // A shell that reads its code from stdin leaves nothing there for that code to read.
        inherited.stdin.take_if(|stdin| **stdin == *code.text);
        self.inheriting(inherited, |walker| walker.walk_nested(&code.text, span))
    }
}

/// The command's write to the path, if it makes one.
fn write_to<'a>(command: &'a Command, path: &str) -> Option<&'a Target> {
    command
        .targets
        .iter()
        .find(|target| target.path == path && target.access == Access::Write)
}

/// Whether a shell reads the text when it is started as a program: it names no other interpreter.
fn is_shell_script(text: &str) -> bool {
    text.lines()
        .next()
        .is_some_and(|first| !first.starts_with("#!") || first.contains("sh"))
}

#[cfg(test)]
mod tests {
    use crate::shell::testing::parsed;

    /// Compares the folders in which the line runs `ls`.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let line = parsed(text);
        let folders: Vec<&str> = line
            .commands
            .iter()
            .filter(|command| command.program() == "ls")
            .map(|command| &*command.cwd)
            .collect();
        assert_eq!(folders, expected);
    }

    #[test]
    fn the_shell_moves() {
        check("ls; cd -P api; ls", &["/shop", "/shop/api"]);
        check("cd; ls; cd -; ls", &["/home/me", "/shop"]);
        check("pushd /tmp; ls; popd; ls", &["/tmp", "/shop"]);
        check("cd $DIR; ls", &["/$/$DIR"]);
        check("cd api || cd web; ls", &["/shop/api", "/shop/web"]);
        check("eval cd api; ls", &["/shop/api"]);
    }

    #[test]
    fn a_child_process_moves_alone() {
        check("(cd api; ls); ls", &["/shop/api", "/shop"]);
        check("sh -c 'cd api; ls'; ls", &["/shop/api", "/shop"]);
        check("env -C api ls; ls", &["/shop/api", "/shop"]);
    }

    #[test]
    fn a_script_that_the_line_wrote_is_followed() {
        check("echo 'cd $1; ls' > s; bash s api", &["/shop/api"]);
        check("echo ls > s; ./s", &["/shop"]);
        check("echo cd api > s; source s; ls", &["/shop/api"]);
        check(r"printf '#!/usr/bin/python\nls' > s; ./s", &[]);
    }
}
