//! Everyday lines whose meaning lies in their syntax: variables, branches, pipes and zsh's forms.

use dryhook::base::parallel;
use dryhook::replay::ScriptPolicy;
use dryhook::replay::check::{TestResult, run_test};
use dryhook::rule::{Rule, Test};
use serde_json::json;

use super::check;
use crate::blocking;

/// A blocking rule with the conditions gives the verdict on the command.
#[track_caller]
pub(super) fn check_verdict(conditions: &str, command: &str, verdict: &str) {
    let rule = Rule::parse("rule", &blocking(conditions)).unwrap();
    let test = Test::from_json(&json!({ "command": command, "expect": verdict })).unwrap();
    let result = run_test(&rule, &test, &[].into(), &ScriptPolicy::default());
    assert_eq!(result, TestResult::Passed, "{conditions}: {command:.80}");
}

#[test]
fn a_target_that_cannot_be_told_earns_no_excuse() {
    let untold = [
        "cat list | xargs -I{} rm -rf {}/build",
        "cat list | xargs -i rm -rf {}",
        "cat list | xargs -I% sh -c \"rm -rf '%'\"",
        "echo $DIRS | xargs rm -rf",
        "echo build | xargs -a list rm -rf",
        "xargs rm -rf <<< \"$stale\"",
        "find -L ~ -name x -exec rm -rf {} +",
        "find ~ -name x -exec rm -rf {}/cache \\;",
        "find ~ -name package.json -execdir rm -rf node_modules \\;",
        "find \"${ROOT:-.}\" -name dist | xargs rm -rf",
        "rm -rf \"${OUT:-build}\"",
        "rm -rf ${HOME:-.}/cache",
        "rm -rf ~deploy/cache",
        "rm -rf {build,$OUT}",
        "rm -rf $(which node)",
        "rm -rf $(cat list; echo build)",
        "rm -rf $=DIRS",
        "cd \"${WORK:-web}\" && rm -rf dist",
        "cd /srv/app && rm -rf \"$(git rev-parse --show-toplevel)/dist\"",
        "env --chdir=$WORK rm -rf dist",
        "d=$BASE; d+=/cache; rm -rf $d",
        "d=\"build $EXTRA\"; rm -rf $d",
        "if [ -n \"$CI\" ]; then d=/srv/cache; else d=cache; fi; rm -rf $d",
        "case $1 in all) d=/srv;; *) d=out;; esac; rm -rf $d",
        "d=out; test -d out || d=/srv/out; rm -rf $d",
        "d=build; bash -c 'rm -rf $d/'",
        "d=out; printf -v d %s \"$1\"; rm -rf $d",
        "f=out; for f; do rm -rf $f; done",
        "pushd +1; rm -rf dist",
        "[ -z \"$d\" ] && d=build; rm -rf \"$d\"",
        "d=/srv; [[ -n $CI ]] && d=build; rm -rf $d",
        "cd /srv && test -d /project && cd /project\nrm -rf dist",
        "d=/srv; env | grep -q CI && d=build; rm -rf $d",
    ];
    let in_project = [
        "rm -rf build/$name",
        "rm -rf \"build/${NAME:-old}\"",
        "rm -rf \"${PWD:-/}/dist\"",
        "d=; rm -rf ${d:-dist}",
        "export d=build; bash -c 'rm -rf $d/'",
        "cd web || exit 1; rm -rf dist",
        "[ -d web ] && cd web && rm -rf dist",
        "[ -d web ] && cd web || exit 1; rm -rf dist",
        "d=out; [ -d $d ] && ls $d; rm -rf $d",
        "mkdir -p web && cd web; rm -rf dist",
        "cd web || { echo missing; exit 1; }; rm -rf dist",
        "if [ -d dist ]; then rm -rf dist; fi; rm -rf out",
        "if [ -d /srv ]; then cd /srv; else rm -rf dist; fi",
        "rm -rf \"$(cd web && pwd)/dist\"",
        "rm -rf \"$(git rev-parse --show-toplevel)/dist\"",
        "printf '%s\\n' web api | xargs -I{} rm -rf {}/dist",
        "find . -name dist -execdir rm -rf {} +",
        "pushd /srv; cd /opt; popd; rm -rf dist",
        "cd /srv; cd -; cd -; cd \"$OLDPWD\"; rm -rf dist",
        "clean() { shift; rm -rf \"$1\"; }; clean /srv dist",
    ];
    check(
        "when.runs = 'rm -r'\nunless.deletes = '*'",
        &untold,
        &in_project,
    );
    check(
        "when = { runs = 'rm -r', not.deletes = '*' }",
        &untold,
        &in_project,
    );
}

#[test]
fn a_likely_target_still_accuses() {
    check(
        "when.writes = 'gen/**'",
        &[
            "echo x > \"${OUT:-gen}/a\"",
            "if [ -d gen ]; then cd gen; fi; touch a",
            "for f in gen/*.js; do cp \"$f\" \"${f%.js}.ts\"; done",
            "f=src/a.ts; touch \"gen/${f##*/}\"",
            "echo a | xargs -I{} cp {} gen/{}",
        ],
        &["cp -t $OUT gen/a", "OUT=dist; echo x > ${OUT:-gen}/a"],
    );
}

#[test]
fn a_copy_in_a_loop_goes_to_a_file() {
    check(
        "when.writes = '*'\nunless.writes = '*.bak'",
        &["cp src/*.js old"],
        &[
            "for f in src/*.js; do cp \"$f\" \"$f.bak\"; done",
            "find . -name a -exec cp {} {}.bak \\;",
        ],
    );
    check(
        "when.writes = '*.js'",
        &[],
        &["for f in *.js; do cp $f $f.bak; done"],
    );
}

#[test]
fn find_is_judged_by_the_names_that_it_seeks() {
    check(
        "when.deletes = '*'\nunless.deletes = '*.log'",
        &[
            "find . ! -name '*.log' -delete",
            "find . \\( -name '*.log' -o -name '*.db' \\) -delete",
            "find . -name '*.log' -prune -o -type f -exec rm {} +",
        ],
        &[
            "find -L . -name '*.log' -delete",
            "find . -name .git -prune -o -name '*.log' -exec rm {} +",
            "rm -f **/*.log(N)",
        ],
    );
}

#[test]
fn macos_has_two_names_for_its_temporary_folder() {
    let elsewhere = [
        "rm -r /private/notes",
        "cd $X && rm -r ../../tmp/a",
        "rm -r $(mktemp -dp $X)",
    ];
    let temporary = [
        "rm -r /tmp/a",
        "rm -r /private/tmp/claude-501/a",
        "cd /private/tmp && rm -r a",
        "d=$(mktemp -d); trap 'rm -r \"$d\"' EXIT",
        "d=$(mktemp -d -t build.XXXX); rm -r \"$d\"",
    ];
    for folder in ["//tmp/", "//private/tmp/"] {
        let conditions = format!("when.runs = 'rm -r'\nunless.deletes = '{folder}'");
        check(&conditions, &elsewhere, &temporary);
    }
    check(
        "when.deletes = ['//**', '!//tmp/']",
        &["rm -r /srv/a"],
        &temporary,
    );
    check(
        "when.reads = '//etc/hosts'",
        &["cat /private/etc/hosts"],
        &[],
    );
    check("when.reads = '//private/etc/'", &["cat /etc/hosts"], &[]);
}

#[test]
fn a_disk_is_a_target_and_a_stream_is_none() {
    check(
        "when.writes = '//dev/**'",
        &["dd if=a.img of=/dev/sda", "cat a.img > /dev/rdisk2"],
        &[
            "make > /dev/null",
            "make | tee /dev/stderr /dev/tty /dev/fd/3",
        ],
    );
}

#[test]
fn the_forms_of_zsh_are_read() {
    for command in [
        "echo x >! gen/a",
        "echo x >>!gen/a",
        "make &>! gen/a",
        "{ echo x; } >! gen/a",
        "for f (a b) touch gen/$f",
        "for f (a b) { touch gen/$f }",
        "repeat 2 touch gen/a",
        "{ make } always { touch gen/a }",
        "if [[ -d gen ]] { touch gen/a }",
        "diff =(make | tee gen/a) b",
    ] {
        check_verdict("when.writes = 'gen/a'", command, "block");
    }
    let classic_loop = "foreach f (a b)\n  git push $f\nend";
    check_verdict("when.runs = 'git push'", classic_loop, "ask");
    check(
        "when.content = '<b>!'",
        &[
            "echo '<b>!' > a",
            "echo \"\\\"<b>!\" > a",
            "cat > a <<END\n<b>!\nEND",
            "cat > a <<'END'\n<b>!\nEND",
            "cat > a <<-'END'\n\t<b>!\n\tEND",
            "print -r -- '<b>!' > a",
        ],
        &[],
    );
}

#[test]
fn content_goes_where_the_output_does() {
    check(
        "when = { writes = 'a', content = 'token' }",
        &[
            "echo token > a 2> log",
            "echo \"$NAME=token\" >> a",
            "(echo token && echo more) > a",
            "for word in token more; do echo $word; done > a",
        ],
        &["echo token > log 2> a", "echo token 2> a"],
    );
}

#[test]
fn a_pipe_is_fed_by_the_commands_that_print_into_it() {
    check(
        "when = { runs = 'tail', piped_from = 'make' }",
        &[
            "(make; ls | wc) | tail",
            "time make 2>&1 | tail",
            "{ ls | wc; make; } | tail",
        ],
        &[
            "echo $(make) | tail",
            "make | wc | tail",
            "diff <(make) a | tail",
        ],
    );
}

#[test]
fn options_of_the_shell_can_be_switched_off() {
    check(
        "when = { runs = 'git push', seen = { runs = 'make', failed = false } }",
        &[
            "set -euo pipefail; make | tail; git push",
            "setopt PIPE_FAIL; make | tail && git push",
            "bash -eo pipefail -c 'make | tail; git push'",
        ],
        &[
            "set -o pipefail; set +o pipefail; make | tail && git push",
            "set -e; set +eu; make; git push",
            "set -- -e; make; git push",
            "set -o pipefail; bash -c 'make | tail && git push'",
        ],
    );
}

#[test]
fn a_line_that_cannot_be_parsed_is_asked_about() {
    let broken = "echo 'token=1' > a; git push origin main; echo 'open";
    for (conditions, verdict) in [
        ("when.content = '^token='", "ask"),
        ("when.content = 'password'", "pass"),
        ("when = { runs = 'git push', args = 'main' }", "ask"),
        ("when = { runs = 'git push', args = 'release' }", "pass"),
        ("when.text = 'origin main'", "ask"),
    ] {
        check_verdict(conditions, broken, verdict);
    }
}

#[test]
fn ten_thousand_commands_are_followed() {
    let checks = parallel::thread().spawn(|| {
        for link in ["echo a && ", "false || ", "echo a; "] {
            let command = link.repeat(9_999) + "git push";
            check_verdict("when.runs = 'git push'", &command, "block");
        }
        let command = "ls; ".repeat(10_001) + "git push";
        check_verdict("when.runs = 'git push'", &command, "ask");
    });
    checks.unwrap().join().unwrap();
}
