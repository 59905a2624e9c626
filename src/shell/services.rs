//! The commands that run until they are stopped: servers and watchers.

use super::line::{Command, CommandLine, has_word};
use super::options::Args;
use crate::base::words::listed;

/// Programs that do nothing else.
const SERVICES: &str = "\
    air cargo-watch daphne entr gunicorn http-server http.server hypercorn json-server \
    live-server mongod ngrok nodemon postgres puma redis-server serve uvicorn watch watchexec \
    webpack-dev-server";
/// Programs that start one by a subcommand, or by the name of a project's task.
const STARTERS: &str = "\
    astro bun cargo composer deno dotnet expo fastapi flask foreman gatsby hugo jekyll just make \
    manage.py mise mix mkdocs netlify next ng npm nuxi nuxt nx pdm php pnpm poe python python3 \
    rails react-scripts remix storybook task trunk turbo vercel vite webpack wrangler yarn";
/// Those subcommands and names, also as the first part of `dev:web`.
const SERVICE_NAMES: &str =
    "dev develop phx.server preview runserver serve server start storybook watch";

/// Whether the line ends in such a command, and so does not end by itself.
pub fn runs_until_stopped(line: &CommandLine) -> bool {
    let mut commands = line.commands.iter();
    let Some(last) = commands.rposition(|command| !is_afterword(command)) else {
        return false;
    };
    let pipeline = line.commands[last].piped_from.iter().chain([&last]);
    let with_wrappers: Vec<&Command> = pipeline
        .flat_map(|index| std::iter::successors(Some(*index), |index| line.commands[*index].via))
        .map(|index| &line.commands[index])
        .collect();

    !with_wrappers.iter().copied().any(cuts_short) && with_wrappers.into_iter().any(is_service)
}

/// Whether it only reports how the command before it ended, or is the redirection of a group.
fn is_afterword(command: &Command) -> bool {
    command.words.is_empty() || listed("echo exit printf true", command.program())
}

fn cuts_short(command: &Command) -> bool {
    match command.program() {
        "timeout" | "head" => true,
        "grep" | "rg" => Args::of(&command.words).has_flag("-q --quiet -m --max-count"),
        _ => false,
    }
}

fn is_service(command: &Command) -> bool {
    let args = Args::of(&command.words);
    let operands = args.clone().operands().map(|word| word.text.as_str());
    let operands: Vec<&str> = operands.collect();
    let watches = has_word(&command.words, "--watch") && !operands.contains(&"false");
    match (command.program(), &operands[..]) {
        ("flask" | "streamlit" | "caddy", ["run", ..]) | ("rails", ["s", ..]) => true,
        ("vite", _) => watches || !operands.iter().any(|word| listed("build optimize", word)),
        ("tsc", _) => watches || args.has_flag("-w"),
        ("tail", _) => args.has_flag("-f -F --follow") && !args.has_flag("--pid"),
        ("docker" | "podman", ["compose", "up", ..]) | ("docker-compose", ["up", ..]) => {
            !args.has_flag("-d --detach --wait --abort-on-container-exit --exit-code-from")
        }
        // They watch a check or a rollout until that has ended.
        ("gh", _) | ("kubectl", ["rollout", ..]) => false,
        (program, _) if listed(SERVICES, program) || watches => true,
        (program, ["run" | "task" | "artisan" | "manage.py", name, ..] | [name, ..]) => {
            let first_part = name.split(':').next().unwrap_or(name);
            listed(STARTERS, program) && listed(SERVICE_NAMES, first_part)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::testing::parsed;

    #[test]
    fn servers_and_watchers_run_until_they_are_stopped() {
        for text in [
            "pnpm dev --port 3001",
            "cd web && PORT=1 npm run dev:web > log 2>&1",
            "npm start 2>&1 | tee log",
            "npx next dev",
            "npx vite",
            "uv run uvicorn app:app --reload",
            "python3 -m http.server 8000",
            "python manage.py runserver",
            "docker compose up --build",
            "npx tsc --watch",
            "tail -f log",
            "tail -f log | grep ERROR",
            "npx vite --port 3000",
            "npx tsc -w",
            "docker compose -f dev.yml up",
            "(cd web && npm run dev) > log 2>&1",
            "npm run dev || echo failed",
        ] {
            assert!(runs_until_stopped(&parsed(text)), "{text}");
        }
    }

    #[test]
    fn other_work_ends_by_itself() {
        for text in [
            "npm test",
            "npx vite build",
            "npm install serve",
            "cargo test server",
            "git pull origin dev",
            "npm run dev & sleep 5; npm test",
            "timeout 10 npm run dev",
            "npm run dev | head",
            "docker compose up -d",
            "gh pr checks --watch",
            "make test | tail -5",
            "make test; echo done",
            "docker compose run --rm migrate up",
            "tail -f log | grep -m1 DONE",
            "tail --pid=123 -f /dev/null",
            "kubectl rollout status deploy/api --watch",
            "ng test --watch false",
            "caddy validate",
        ] {
            assert!(!runs_until_stopped(&parsed(text)), "{text}");
        }
    }
}
