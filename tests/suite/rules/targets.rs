//! The files of editors, compilers, downloads and formatters.

use super::check;

#[test]
fn a_download_needs_no_scheme() {
    let firing = [
        "wget example.com/a.sh",
        "wget -nv --limit-rate 1m example.com/x/a.sh?v=1/2",
        "wget $MIRROR/a.sh",
        "curl -O example.com/a.sh",
    ];
    let passing = [
        "wget a.sh",
        "wget --referer example.com/a.sh example.com/b",
        "wget -qO- example.com/a.sh",
    ];
    check("when.writes = 'a.sh'", &firing, &passing);
    check(
        "when.writes = 'index.html'",
        &["wget example.com"],
        &["wget $URL"],
    );
}

#[test]
fn a_compiler_writes_its_output() {
    let firing = [
        "go build -o bin/shop .",
        "go build -o=bin/ ./...",
        "go test -coverprofile bin/cover.out",
        "gcc -O2 -Wall -o bin/shop a.c",
        "rustc a.rs -o bin/shop",
    ];
    let passing = ["go run . -o bin/shop", "go build ./bin/shop", "gcc bin/a.c"];
    check("when.writes = 'bin/'", &firing, &passing);
}

#[test]
fn an_editor_writes_unless_it_only_views() {
    let editing = [
        "vim -es -u NONE -c %s/a/b/ +wq .env",
        "printf '1d\\nw\\n' | ed -s .env",
        "nano +3 .env",
    ];
    let viewing = ["vim -R .env", "nano -v .env", "view .env"];
    check("when.writes = '.env'", &editing, &viewing);
    check(
        "when.reads = '.env'",
        &[editing, viewing].concat(),
        &["vim -u .env a"],
    );
}

#[test]
fn a_file_may_be_read_where_a_script_or_an_option_stands() {
    let firing = [
        "xargs -a .env echo",
        "xargs -0 --arg-file=.env",
        "yq -p props .env",
        "yq -p props -o json api/prod.env",
    ];
    let passing = ["xargs ls -a .env", "yq .env a.yml", "yq .jobs.build.env"];
    check("when.reads = '*.env'", &firing, &passing);
}

#[test]
fn a_formatter_without_a_path_writes_its_folder() {
    let firing = [
        "cd api && cargo fmt",
        "cd api && cargo +nightly fmt --all",
        "cd api && cargo clippy --fix",
        "cd api && ruff format",
        "cd api && golangci-lint run --fix",
        "go -C api fmt",
        "go fmt ./api/...",
        "terraform -chdir=api fmt",
    ];
    let passing = [
        "cd api && cargo fmt --check",
        "cd api && cargo fmt -- --check",
        "cd api && cargo fmt --version",
        "cd api && cargo clippy",
        "cd api && ruff format -",
        "cd api && ruff format -h",
        "cd api && black",
        "cd web && ruff format",
    ];
    check("when.writes = 'api/**'", &firing, &passing);
}

#[test]
fn its_folder_does_not_excuse_a_formatter_of_the_whole_project() {
    let conditions = "when.runs = 'cargo|ruff'\nunless.writes = 'api/**'";
    check(
        conditions,
        &["cd api && cargo fmt"],
        &["cd api && ruff format"],
    );
}
