//! Walks one stage of a pipeline: a program, a cmdlet, a function or a plain value.

use std::ops::Range;

use super::binding::{BoundCmdlet, GivenArgument, provider_item};
use super::cmd;
use super::cmdlets::{Cmdlet, CmdletEffect};
use super::names::{self, as_path, is_cmdlet};
use super::tree::{
    Expression, ExpressionKind, FileRedirection, PipelineStage, StageAction, WrittenArgument,
};
use super::values::{self, as_text, joined, untold};
use super::walk::{Produced, SourceCode};
use crate::base::path;
use crate::base::words::listed;
use crate::shell::files;
use crate::shell::line::{Word, join};
use crate::shell::run::Redirections;
use crate::shell::shells::RunsIn;
use crate::shell::targets::Touch;
use crate::shell::walker::{CommandFlow, Flow, Walker};

/// Aliases that name a Unix program wherever PowerShell does not run on Windows.
const ALSO_PROGRAMS: &str = "rm rmdir cp mv cat ls tee mkdir sort";
/// Programs whose arguments are code, in which a backslash has to stay.
const TAKE_CODE: &str = "cmd powershell pwsh";

/// A command, with what is piped into it.
struct StageCall<'a> {
    name: Word,
    arguments: &'a [WrittenArgument],
    input: &'a [Word],
    span: Range<usize>,
}

/// What comes out of a stage, before its redirections are applied.
struct StageOutput {
    produced: Produced,
    /// The command that the redirections belong to.
    innermost: Option<usize>,
}

impl From<Produced> for StageOutput {
    fn from(produced: Produced) -> Self {
        Self {
            produced,
            innermost: None,
        }
    }
}

impl SourceCode<'_> {
    pub fn walk_stage(
        self,
        walker: &mut Walker,
        stage: &PipelineStage,
        input: &[Word],
    ) -> Produced {
        let output = match &stage.action {
            StageAction::Value(value) => StageOutput::from(Produced {
                succeeded: Vec::new(),
                values: self.values_of(walker, value),
            }),
            StageAction::Command { name, arguments } => {
                self.walk_command(walker, name, arguments, input, stage.span.clone())
            }
        };
        if stage.redirections.is_empty() {
            return output.produced;
        }

        let Produced {
            succeeded,
            mut values,
        } = output.produced;
        let walked = CommandFlow {
            flow: Flow {
                succeeded,
                stdout: as_text(&values),
            },
            innermost: output.innermost,
        };
        let redirections = self.redirections(walker, &stage.redirections);
        if redirections.captures_stdout {
            values.clear();
        }
        let flow = walker.apply_redirections(redirections, walked, stage.span.clone());
        let succeeded = flow.succeeded;
        Produced { succeeded, values }
    }

    fn redirections(self, walker: &mut Walker, written: &[FileRedirection]) -> Redirections {
        let mut all = Redirections::default();
        for redirection in written {
            let mut files = self.values_of(walker, &redirection.file);
            files.retain(|file| !file.text.eq_ignore_ascii_case("nul"));
            for file in &mut files {
                *file = as_path(file, walker.env.home);
            }
            let mut targets = Touch::WRITE.targets(&files, &walker.shell.cwd);
            walker.add_unknown_for_guesses(&files, &mut targets);

            let first_new = all.targets.len();
            all.targets.extend(targets);
            if redirection.takes_output {
                all.captures_stdout = true;
                all.stdout_targets.extend(first_new..all.targets.len());
            }
        }
        all
    }

    fn walk_command(
        self,
        walker: &mut Walker,
        name: &Expression,
        arguments: &[WrittenArgument],
        input: &[Word],
        span: Range<usize>,
    ) -> StageOutput {
        if let ExpressionKind::Script(block) = &name.kind {
            self.given_arguments(walker, arguments, input);
            return self.walk_block(walker, block).into();
        }

        let call = StageCall {
            name: joined(&[self.values_of(walker, name)]),
            arguments,
            input,
            span,
        };
        let given = self.given_arguments(walker, arguments, input);
        let function_key = names::function_key(&call.name.text);
        if let Some(body) = walker.shell.functions.get(&function_key).cloned() {
            return self.call_function(walker, &call, &given, &body);
        }
        let Some(cmdlet) = Cmdlet::named(&call.name.text) else {
            return self.run_program(walker, &call, &given);
        };

        let mut bound = BoundCmdlet::new(cmdlet, &given, walker.env.home);
        let has_unix_flags = bound.has_unknown_parameter
            || bound
                .arguments
                .iter()
                .any(|word| word.text.starts_with("--"));
        if has_unix_flags && listed(ALSO_PROGRAMS, &call.name.text) {
            return self.run_program(walker, &call, &given);
        }
        let is_understood = !bound.has_unknown_parameter && !has_splat(arguments);
        if cmdlet.effect == CmdletEffect::Redefines
            || !is_understood && cmdlet.needs_all_arguments()
        {
            self.give_up(walker);
        }
        bound.take_paths_from(input, walker.env.home);
        self.run_cmdlet(walker, &call, &bound)
    }

    fn given_arguments(
        self,
        walker: &mut Walker,
        arguments: &[WrittenArgument],
        input: &[Word],
    ) -> Vec<GivenArgument> {
        let mut given = Vec::new();
        for WrittenArgument { parameter, value } in arguments {
            let values = value.as_ref().map(|value| match &value.kind {
                // As with `ForEach-Object`, the block is run for each object that is piped in.
                ExpressionKind::Script(block) if !input.is_empty() => {
                    self.walk_for_each(walker, "_", input, block);
                    vec![untold("${…}")]
                }
                ExpressionKind::Script(_) => {
                    self.values_of(walker, value);
                    vec![untold("${…}")]
                }
                _ => self.values_of(walker, value),
            });
            let parameter = parameter.clone();
            given.push(GivenArgument { parameter, values });
        }
        given
    }

    fn call_function(
        self,
        walker: &mut Walker,
        call: &StageCall,
        given: &[GivenArgument],
        body: &str,
    ) -> StageOutput {
        let start = walker.line.commands.len();
        // Its parameters may hide any variable, and its own assignments end with it.
        let outer = walker.copy_of_shell().variables;
        walker.doubt_variables();
        let arguments = program_arguments(call, given);
        values::set_variable(walker, "args", arguments.clone());
        let flow = walker.walk_nested_powershell(body, call.span.clone());
        walker.shell.variables.join(&outer);

        // Arguments are not given to parameters, so the code may do anything with them.
        let mut words = walker.line.commands[start..]
            .iter()
            .flat_map(|command| &command.words);
        if !arguments.is_empty() && words.any(|word| word.told_start().is_some()) {
            let code = format!("{body}\n{}", join(&arguments));
            walker.record_unparsed(&names::with_plain_spellings(&code));
        }
        StageOutput::from(Produced {
            succeeded: flow.succeeded,
            values: vec![untold(self.written(&call.span))],
        })
    }

    fn run_program(
        self,
        walker: &mut Walker,
        call: &StageCall,
        given: &[GivenArgument],
    ) -> StageOutput {
        if is_untold_program(&call.name) {
            self.give_up(walker);
        }

        let arguments = program_arguments(call, given);
        let CommandFlow { flow, innermost } =
            start_program(walker, &call.name, arguments, call.span.clone());
        let values = match flow.stdout {
            Some(text) => text.lines().map(Word::from_expanded).collect(),
            None => vec![untold(self.written(&call.span))],
        };
        let succeeded = flow.succeeded;
        StageOutput {
            produced: Produced { succeeded, values },
            innermost,
        }
    }

    fn run_cmdlet(self, walker: &mut Walker, call: &StageCall, bound: &BoundCmdlet) -> StageOutput {
        let index = record_cmdlet(walker, call, bound);
        let mut succeeded = vec![index];
        let mut values = bound.output(call.input);
        match bound.cmdlet.effect {
            CmdletEffect::Like("pwd") => values = Some(vec![walker.shell.folder()]),
            CmdletEffect::Like("rm") | CmdletEffect::WritesInput => set_environment(walker, bound),
            CmdletEffect::RunsCode => {
                let code = joined(&[bound.values("Command"), call.input.to_vec()]);
                if code.told_start().is_some() {
                    self.give_up(walker);
                }
                let flow = walker.under_wrapper(index, RunsIn::SameShell, |walker| {
                    walker.walk_nested_powershell(&code.text, call.span.clone())
                });
                succeeded.extend(flow.succeeded);
            }
            CmdletEffect::StartsProgram if bound.paths().iter().any(is_untold_program) => {
                self.give_up(walker)
            }
            CmdletEffect::StartsProgram => start_process(walker, index, bound, call.span.clone()),
            _ => {}
        }

        let values = values.unwrap_or_else(|| vec![untold(self.written(&call.span))]);
        StageOutput {
            produced: Produced { succeeded, values },
            innermost: Some(index),
        }
    }
}

/// A program in a folder that the code does not tell is still known by its name.
fn is_untold_program(word: &Word) -> bool {
    let name = path::name(&word.text);
    name.is_empty() || (word.told_start().is_some() && name.contains(['$', ')']))
}

fn has_splat(arguments: &[WrittenArgument]) -> bool {
    let mut values = arguments.iter().filter_map(|each| each.value.as_ref());
    values.any(|value| matches!(value.kind, ExpressionKind::Splat(_)))
}

/// The arguments as a program gets them, which knows nothing of lists and parameters.
fn program_arguments(call: &StageCall, given: &[GivenArgument]) -> Vec<Word> {
    let mut words = Vec::new();
    for (written, GivenArgument { parameter, values }) in call.arguments.iter().zip(given) {
        let kind = written.value.as_ref().map(|value| &value.kind);
        let mut values = values.clone().unwrap_or_default();
        if matches!(kind, Some(ExpressionKind::List(_))) {
            let items = values.into_iter();
            let pieces: Vec<_> = items
                .flat_map(|item| [vec![Word::plain(",")], vec![item]])
                .skip(1)
                .collect();
            values = vec![joined(&pieces)];
        }

        match (parameter, kind) {
            (None, _) => words.extend(values),
            (Some(name), None) => words.push(Word::plain(format!("-{name}"))),
            (Some(name), Some(_)) => {
                words.push(joined(&[vec![Word::plain(format!("-{name}:"))], values]));
            }
        }
    }
    words
}

/// Records a program and whatever it starts, as the walk over bash does.
fn start_program(
    walker: &mut Walker,
    name: &Word,
    mut arguments: Vec<Word>,
    span: Range<usize>,
) -> CommandFlow {
    let name = names::program_word(name);
    let takes_text = listed(TAKE_CODE, path::name(&name.text)) || name.text.starts_with("Write-");
    for word in &mut arguments {
        if !takes_text && names::seems_a_path(word) {
            *word = as_path(word, walker.env.home);
        }
    }
    // A script that runs in this shell may set any variable.
    if !is_cmdlet(&name.text) && name.text.ends_with(".ps1") {
        walker.doubt_variables();
    }

    let index = walker.line.commands.len();
    arguments.insert(0, name);
    let flow = walker.run(arguments, span);
    walker.line.commands[index].ignores_case = true;
    flow
}

/// Records the cmdlet under its full name, with its files, and returns its index.
fn record_cmdlet(walker: &mut Walker, call: &StageCall, bound: &BoundCmdlet) -> usize {
    let words = [&[Word::plain(bound.cmdlet.name)], &bound.arguments[..]].concat();
    let index = walker.record(words, call.span.clone());

    let mut other_spellings = Vec::new();
    let namesake = bound.cmdlet.namesake();
    // To a pattern for `rm`, the parameter `-Force` would be the flags `-F -o -r -c -e`.
    if !is_cmdlet(&call.name.text) && namesake != Some(&call.name.text.to_ascii_lowercase()) {
        other_spellings.push([std::slice::from_ref(&call.name), &bound.arguments].concat());
    }

    let mut targets = Vec::new();
    if let Some(equivalent) = bound.equivalent() {
        let value = as_text(&bound.values("Value InputObject"));
        let content = value.as_ref().or(walker.inherited.stdin.as_ref());
        targets = files::targets(&equivalent, &walker.shell.cwd, walker.env.root, content);
        walker.add_unknown_for_guesses(&equivalent, &mut targets);
        walker.run_builtin(&equivalent);
        if namesake == Some(&equivalent[0].text) {
            other_spellings.push(equivalent);
        }
    }

    let command = &mut walker.line.commands[index];
    command.ignores_case = true;
    command.other_spellings = other_spellings.into();
    command.targets = targets;
    index
}

/// Follows `Set-Item Env:CI 1` and `Remove-Item Env:CI`.
fn set_environment(walker: &mut Walker, bound: &BoundCmdlet) {
    for item in bound.paths() {
        if let Some((drive, name)) = provider_item(&item)
            && drive.eq_ignore_ascii_case("env")
        {
            values::set_variable(walker, &format!("env:{name}"), bound.values("Value"));
        }
    }
}

/// Walks what the `Start-Process` at index `wrapper` starts. Its arguments reach the program as one
/// line, which that program splits.
fn start_process(walker: &mut Walker, wrapper: usize, bound: &BoundCmdlet, span: Range<usize>) {
    let Some(program) = bound.paths().pop() else {
        return;
    };
    let line = join(&bound.values("ArgumentList Args"));
    let texts = cmd::split_arguments(&line);
    let arguments = texts.iter().map(|text| Word::from_expanded(text)).collect();

    let outputs = bound.values("RedirectStandardOutput RedirectStandardError");
    let command = &mut walker.line.commands[wrapper];
    command.targets = Touch::WRITE.targets(&outputs, &command.cwd);
    if let Some(folder) = bound.values("WorkingDirectory").pop() {
        command.cwd = folder.path_from(&command.cwd).into();
    }
    walker.under_wrapper(wrapper, RunsIn::ChildProcess, |walker| {
        start_program(walker, &program, arguments, span)
    });
}
