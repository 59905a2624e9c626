//! The formatter, the linter and the tests of a project, for the templates that run them.

use std::path::Path;

use serde_json::Value;
use toml_edit::DocumentMut;

use crate::base::files;

/// Programs that a project installs for itself come before those of the machine.
const NODE_PATH: &str = "PATH=node_modules/.bin:$PATH";
const PYTHON_PATH: &str = "PATH=.venv/bin:venv/bin:$PATH";

/// The tools of one language.
struct Toolchain {
    extensions: &'static [&'static str],
    format: String,
    lint: String,
    /// `None` if the project has no tests to run.
    test: Option<String>,
    /// For the templates' own tests: a source file's name and a text that is badly laid out.
    untidy: (&'static str, &'static str),
    /// Files with which the linter, and the tests, fail at once whatever else the project has.
    breaks_lint: (&'static str, &'static str),
    breaks_tests: (&'static str, &'static str),
}

/// Fills the holes of a template, such as `"{{format}}"`, for the project in this folder.
pub fn fill_in(template: &str, project: &Path) -> String {
    if !template.contains("\"{{") {
        return template.into();
    }
    let found = [rust(project), go(project), python(project), node(project)];
    let mut all: Vec<Toolchain> = found.into_iter().flatten().collect();
    if all.is_empty() {
        all.push(node_with(&Value::Null, project));
    }

    let first = &all[0];
    let tests: Vec<&str> = all.iter().filter_map(|one| one.test.as_deref()).collect();
    let tested = all.iter().find(|one| one.test.is_some()).unwrap_or(first);
    let test = if tests.is_empty() {
        "CI=1 npm test --if-present".into()
    } else {
        tests.join(" && ")
    };
    let values = [
        ("files", glob(&all)),
        ("format", for_each_file(&all, |one| &one.format)),
        ("lint", for_each_file(&all, |one| &one.lint)),
        ("test", test),
        ("source", first.untidy.0.into()),
        ("untidy", first.untidy.1.into()),
        ("lint_file", first.breaks_lint.0.into()),
        ("lint_text", first.breaks_lint.1.into()),
        ("tests_file", tested.breaks_tests.0.into()),
        ("tests_text", tested.breaks_tests.1.into()),
    ];

    let mut text = template.to_owned();
    for (name, value) in values {
        let written = toml_edit::Value::from(value).to_string();
        text = text.replace(&format!("\"{{{{{name}}}}}\""), &written);
    }
    text
}

fn glob(all: &[Toolchain]) -> String {
    let extensions: Vec<&str> = all.iter().flat_map(|one| one.extensions).copied().collect();
    match extensions[..] {
        [only] => format!("*.{only}"),
        _ => format!("*.{{{}}}", extensions.join(",")),
    }
}

/// The one toolchain's command, or a command that picks one by the file.
fn for_each_file(all: &[Toolchain], command: fn(&Toolchain) -> &String) -> String {
    if let [only] = all {
        return command(only).clone();
    }
    let mut text = String::from("case {path} in\n");
    for one in all {
        let patterns: Vec<String> = one
            .extensions
            .iter()
            .map(|end| format!("*.{end}"))
            .collect();
        text += &format!("{}) {} ;;\n", patterns.join("|"), command(one));
    }
    text + "esac"
}

/// A file that cannot be read counts as not there.
fn text_of(project: &Path, name: &str) -> Option<String> {
    files::read(&project.join(name)).ok()?
}

fn rust(project: &Path) -> Option<Toolchain> {
    let manifest: DocumentMut = text_of(project, "Cargo.toml")?.parse().unwrap_or_default();
    let packages = [
        manifest.get("package"),
        manifest.get("workspace").and_then(|all| all.get("package")),
    ];
    let mut editions = packages
        .into_iter()
        .filter_map(|package| package?.get("edition")?.as_str());
    // The edition goes into a command, so it must be a plain year.
    let edition = editions
        .find_map(|year| year.parse::<u16>().ok())
        .unwrap_or(2021);

    Some(Toolchain {
        extensions: &["rs"],
        format: format!("rustfmt --edition {edition} {{path}}"),
        lint: "cargo clippy --quiet --message-format short -- -D warnings".into(),
        test: Some("cargo test --quiet".into()),
        untidy: ("src/sample.rs", "fn  sample( ){ }"),
        breaks_lint: ("Cargo.toml", "broken"),
        breaks_tests: ("Cargo.toml", "broken"),
    })
}

fn go(project: &Path) -> Option<Toolchain> {
    text_of(project, "go.mod")?;
    Some(Toolchain {
        extensions: &["go"],
        format: "gofmt -w {path}".into(),
        lint: "go vet \"$(dirname {path})\"".into(),
        test: Some("go test ./...".into()),
        untidy: ("sample.go", "package  sample"),
        breaks_lint: ("sample.go", "broken"),
        breaks_tests: ("go.mod", "broken"),
    })
}

fn python(project: &Path) -> Option<Toolchain> {
    let names = [
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "requirements.txt",
        "requirements-dev.txt",
    ];
    let texts = names.into_iter().filter_map(|name| text_of(project, name));
    let config = texts.reduce(|all, text| all + "\n" + &text)?;
    let has_ruff = names_tool(&config, "ruff") || project.join("ruff.toml").exists();

    let format = if !has_ruff && names_tool(&config, "black") {
        "black --quiet"
    } else {
        "ruff format --force-exclude"
    };
    let has_flake8 = names_tool(&config, "flake8") || project.join(".flake8").exists();
    let lint = if !has_ruff && has_flake8 {
        "flake8"
    } else {
        "ruff check --force-exclude --output-format concise"
    };
    // Poetry keeps its environment outside the project.
    let runner = if project.join("poetry.lock").exists() {
        "poetry run"
    } else {
        PYTHON_PATH
    };

    Some(Toolchain {
        extensions: &["py"],
        format: format!("{runner} {format} {{path}}"),
        lint: format!("{runner} {lint} {{path}}"),
        test: Some(format!("{runner} pytest -q")),
        untidy: ("sample.py", "x=[ 1 ]"),
        breaks_lint: ("sample.py", "def broken(:"),
        breaks_tests: ("conftest.py", "def broken(:"),
    })
}

fn names_tool(config: &str, tool: &str) -> bool {
    let mut words = config.split(|c: char| !c.is_alphanumeric());
    words.any(|word| word == tool)
}

fn node(project: &Path) -> Option<Toolchain> {
    let package = serde_json::from_str(&text_of(project, "package.json")?).unwrap_or_default();
    Some(node_with(&package, project))
}

fn node_with(package: &Value, project: &Path) -> Toolchain {
    let has_biome = depends_on(package, "@biomejs/biome");
    let format = if has_biome && !depends_on(package, "prettier") {
        "biome format --write --no-errors-on-unmatched"
    } else {
        "prettier --write"
    };
    let lint = if depends_on(package, "eslint") {
        "eslint"
    } else if has_biome {
        "biome lint --no-errors-on-unmatched"
    } else if depends_on(package, "oxlint") {
        "oxlint"
    } else {
        "eslint"
    };
    // `npm init` writes a test script that only fails.
    let script = package["scripts"]["test"].as_str();
    let has_tests = script.is_some_and(|script| !script.contains("no test specified"));

    Toolchain {
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx"],
        format: format!("{NODE_PATH} {format} {{path}}"),
        lint: format!("{NODE_PATH} {lint} {{path}}"),
        // Without `CI`, some runners go on watching the files.
        test: has_tests.then(|| format!("CI=1 {} test", script_runner(project))),
        untidy: ("src/sample.js", "let  x=[ 1 ]"),
        breaks_lint: ("src/sample.js", "const = ;"),
        breaks_tests: ("package.json", r#"{"scripts":{"test":"exit 1"}}"#),
    }
}

fn depends_on(package: &Value, name: &str) -> bool {
    let lists = ["dependencies", "devDependencies"];
    lists.iter().any(|list| !package[list][name].is_null())
}

fn script_runner(project: &Path) -> &'static str {
    let by_lock = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun run"),
        ("bun.lockb", "bun run"),
    ];
    let found = by_lock.iter().find(|(lock, _)| project.join(lock).exists());
    found.map_or("npm", |(_, runner)| runner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(files: &[(&str, &str)], hole: &str, expected: &str) {
        let project = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(project.path().join(name), text).unwrap();
        }
        let filled = fill_in(&format!("run = \"{{{{{hole}}}}}\""), project.path());
        let command = &filled.parse::<DocumentMut>().unwrap()["run"];
        assert!(command.as_str().unwrap().ends_with(expected), "{filled}");
    }

    #[test]
    fn the_command_is_that_of_the_project() {
        let cargo = ("Cargo.toml", "[package]\nedition = '2024'");
        let biome = (
            "package.json",
            r#"{"devDependencies":{"@biomejs/biome":"2"}}"#,
        );
        let jest = ("package.json", r#"{"scripts":{"test":"jest"}}"#);
        check(&[cargo], "format", "rustfmt --edition 2024 {path}");
        check(&[("go.mod", "")], "test", "go test ./...");
        check(
            &[("pyproject.toml", "[tool.black]")],
            "format",
            "black --quiet {path}",
        );
        check(
            &[("pyproject.toml", "# blacklist")],
            "format",
            "ruff format --force-exclude {path}",
        );
        check(
            &[biome],
            "lint",
            "biome lint --no-errors-on-unmatched {path}",
        );
        check(&[jest, ("pnpm-lock.yaml", "")], "test", "CI=1 pnpm test");
        check(&[], "format", "prettier --write {path}");
    }

    #[test]
    fn a_project_of_several_languages_gets_the_tools_of_each() {
        let files = [("go.mod", ""), ("package.json", "{}")];
        check(&files, "files", "*.{go,js,jsx,mjs,cjs,ts,tsx}");
        check(&files, "test", "go test ./...");
        let picked = "*.go) gofmt -w {path} ;;\n*.js|*.jsx|*.mjs|*.cjs|*.ts|*.tsx) \
                      PATH=node_modules/.bin:$PATH prettier --write {path} ;;\nesac";
        check(&files, "format", picked);
    }
}
