//! Commands that run on another machine or in a container, as with `ssh` and `docker exec`.
//!
//! Their words are on the line, but their files and folders are not this machine's.

use super::line::{
    Command, UNKNOWN_FOLDER, Word, after_dashes, first_text, in_unknown_folder, join, program,
};
use super::options::{Arg, Args, wrapped_command};
use super::shells::{RunsIn, ShellCode};
use super::valued;
use super::wrappers::Wrapped;
use crate::base::path;
use crate::base::words::listed;

const DEVCONTAINER_VALUED: &str = "\
    --workspace-folder --config --override-config --container-id --id-label --remote-env \
    --docker-path --log-level";

/// What a command starts elsewhere.
pub struct RemoteStart {
    pub wrapped: Wrapped,
    /// The wrapper does not wait for it, and so does not learn whether it failed.
    pub is_detached: bool,
}

/// What the command starts elsewhere, if the line spells that out.
pub fn started_by(words: &[Word], stdin: Option<&str>) -> Option<RemoteStart> {
    let args = &words[1..];
    match program(words) {
        "ssh" => ssh(words, stdin),
        "docker" | "podman" | "docker-compose" | "podman-compose" => container(words),
        "kubectl" | "oc" => pod(words),
        "devcontainer" if first_text(args) == "exec" => {
            let command = wrapped_command(&args[1..], DEVCONTAINER_VALUED, 0);
            awaited(command.to_vec())
        }
        _ => None,
    }
}

/// `ssh` joins the words after the host for a shell, which reads stdin if there are none.
fn ssh(words: &[Word], stdin: Option<&str>) -> Option<RemoteStart> {
    let mut args = Args::of(words);
    args.find_map(Arg::operand)?;
    // More options may follow the host.
    let command = args.words_from(|_| true);
    let options = Args::of(&words[..words.len() - command.len()]);
    if options.has_flag("-N -G -V -W -O -Q -s") {
        return None;
    }

    let text = match command {
        [] => stdin?.into(),
        _ => join(command),
    };
    Some(RemoteStart {
        wrapped: Wrapped::Code(ShellCode {
            text,
            arguments: Vec::new(),
            runs_in: RunsIn::ChildProcess,
        }),
        is_detached: options.has_flag("-f"),
    })
}

/// The command follows the name of the image, container or service.
fn container(words: &[Word]) -> Option<RemoteStart> {
    let mut args = Args::of(words);
    let mut operands = args.by_ref().filter_map(Arg::operand);
    let subcommand = operands.find(|word| !valued::is_group(program(words), &word.text))?;
    if !listed("run exec", &subcommand.text) {
        return None;
    }
    operands.next()?;

    let options = Args::of(&words[..words.len() - args.rest.len()]);
    let entrypoint = options.flag("--entrypoint").unwrap_or_default();
    let mut command: Vec<Word> = entrypoint.split_whitespace().map(Word::plain).collect();
    let dashes = usize::from(first_text(args.rest) == "--");
    command.extend_from_slice(&args.rest[dashes..]);

    Some(RemoteStart {
        is_detached: options.has_flag("-d --detach"),
        ..awaited(command)?
    })
}

fn pod(words: &[Word]) -> Option<RemoteStart> {
    let subcommand = &Args::of(words).operands().next()?.text;
    if !listed("exec run debug", subcommand) {
        return None;
    }
    Some(RemoteStart {
        is_detached: subcommand != "exec",
        ..awaited(after_dashes(words)?.to_vec())?
    })
}

fn awaited(words: Vec<Word>) -> Option<RemoteStart> {
    // Options are meant for the image's own program, which the line does not name.
    if words.first()?.text.starts_with('-') {
        return None;
    }
    Some(RemoteStart {
        wrapped: Wrapped::Command {
            words,
            runs_in: RunsIn::ChildProcess,
        },
        is_detached: false,
    })
}

impl Command {
    /// Moves its folder and its files to the unknown folder, where no glob matches them.
    pub(super) fn make_remote(&mut self) {
        self.is_remote = true;
        if !is_unknown(&self.cwd) {
            self.cwd = in_unknown_folder(&self.cwd).into();
        }
        for target in &mut self.targets {
            if !is_unknown(&target.path) {
                target.path = in_unknown_folder(&target.path);
            }
        }
    }
}

fn is_unknown(file: &str) -> bool {
    path::below(file, UNKNOWN_FOLDER).is_some()
}

#[cfg(test)]
mod tests {
    use crate::shell::testing::{commands, parsed};

    /// Compares the commands that run elsewhere.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let mut line = parsed(text);
        line.commands.retain(|command| command.is_remote);
        assert_eq!(commands(&line), expected);
    }

    #[test]
    fn ssh_hands_code_to_a_shell() {
        check("ssh -p 22 web -t 'ls; rm a' b; pwd", &["ls", "rm a b"]);
        check("ssh web <<END\nrm a\nEND", &["rm a"]);
        check("ssh web bash -s <<< 'rm a'", &["bash -s", "rm a"]);
        check("ssh web ls -N", &["ls -N"]);
        check("ssh -N -L 80:a:80 web", &[]);
    }

    #[test]
    fn a_command_follows_the_name_of_its_container() {
        check("docker exec -itu root web rm -f a", &["rm -f a"]);
        check("docker container run --shm-size 1g shop ls", &["ls"]);
        check("docker compose -f a.yml exec -T web ls", &["ls"]);
        check("docker-compose run -e A=1 web ls", &["ls"]);
        check("docker run --entrypoint sh shop -c ls", &["sh -c ls", "ls"]);
        check("kubectl -n a exec web -c app -- ls", &["ls"]);
        check("docker run shop --port 80", &[]);
        check("docker logs exec web ls", &[]);
    }

    #[test]
    fn only_a_command_that_is_waited_for_decides_the_status() {
        for (text, expected) in [
            ("docker exec web ls -d", true),
            ("docker exec -d web ls", false),
            ("ssh -f web ls", false),
        ] {
            assert_eq!(parsed(text).commands[1].decides_status, expected, "{text}");
        }
    }
}
