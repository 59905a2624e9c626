//! Lines that can be meant in several ways: each way can fire a rule, and an excuse needs all.

use super::fires_on_command;

const OUTSIDE_PROJECT: &str = "when.runs = 'rm -r'\nunless.deletes = '*'";

/// The conditions hold on each of the first commands, and on none of the second.
#[track_caller]
fn check(conditions: &str, firing: &[&str], passing: &[&str]) {
    let missed = firing
        .iter()
        .filter(|line| !fires_on_command(conditions, line));
    let fired = passing
        .iter()
        .filter(|line| fires_on_command(conditions, line));
    let wrong: Vec<_> = missed.chain(fired).collect();
    assert!(wrong.is_empty(), "{conditions}: {wrong:#?}");
}

#[test]
fn each_value_from_a_branch_can_fire() {
    let lines = [
        "if make; then d=a; else d=b; fi; rm -r $d",
        "if make; then d=c; elif ls; then d=a; else d=b; fi; rm -r \"${d}\"",
        "case $1 in x) d=a;; y) d=b;; esac; rm -r $d",
        "case $1 in x) d=a;& y) rm -r ${d:-b};; esac",
        "make && d=a || d=b; rm -r $d",
        "d=a; make && d=b; rm -r $d",
        "d=a; while make; do d=b; done; rm -r $d",
        "d=a; [ -d x ] && d=b; e=$d/x; rm -r $e",
        "d=a; [ -d x ] && d=b; d+=/x; rm -r $d",
        "d=a; [ -d x ] && d=b; echo $d | xargs rm -r",
        "d=a; [ -d x ] && d=b; for f in $d/*; do rm $f; done",
        "d=a; [ -d x ] && d=b; clean() { rm -r $d; }; clean",
        "d=a; [ -d x ] && d=b; echo x > $d/x",
        "d=a; [ -d x ] && d=b; sh <<END\nrm -r $d\nEND",
        "d=a; [ -d x ] && d=b; cd $d && rm x",
        "d=$([ -d x ] && echo a || echo b); rm -r $d",
        "if make; then set -- a; else set -- b; fi; rm -r $1",
        "if make; then cd a; else cd b; fi; rm x",
        "cd a || cd b; rm x",
        "[ -d a ] && cd a || cd b; echo > x",
    ];
    check("when.writes = '/a'", &lines, &[]);
    check("when.writes = '/b'", &lines, &[]);
    check("when.writes = '/z'", &[], &lines);

    let either = "if make; then f=-n; else f=--force; fi; git push $f";
    check("when.runs = 'git push --force'", &[either], &[]);
    check("when.runs = 'git push'\nunless.args = '-n'", &[either], &[]);
}

#[test]
fn an_excuse_needs_every_value() {
    let arms: Vec<String> = (0..20).map(|arm| format!("{arm}) d=v{arm};;")).collect();
    let too_many = format!("case $1 in {} *) d=v;; esac; rm -r $d", arms.join(" "));
    check(
        OUTSIDE_PROJECT,
        &[
            "if make; then d=a; fi; rm -r $d",
            "case $1 in x) d=a;; y) d=b;; esac; rm -r $d",
            "make && d=a || d=/srv; rm -r $d",
            "rm -r $([ -d a ] && echo a || echo /srv)",
            "cd a || cd /srv; rm -r x",
            &too_many,
        ],
        &[
            "if make; then d=a; else d=b; fi; rm -r $d",
            "case $1 in x) d=a;; *) d=b;; esac; rm -r $d",
            "case $1 in x) d=a;; *) exit 1;; esac; rm -r $d",
            "[ -d a ] && d=a || d=b; rm -r $d",
            "d=/srv; [ -d x ] && d=/opt; d=a; rm -r $d",
            "d=a; [ -d x ] && { d=/srv; exit; }; rm -r $d",
            "if make; then cd a; else cd b; fi; rm -r x",
        ],
    );
}

#[test]
fn one_reading_does_not_come_before_another() {
    check(
        "when = { runs = 'make', seen.runs = 'make' }",
        &["[ -d a ] && cd a; make; make"],
        &["[ -d a ] && cd a; make"],
    );
}

#[test]
fn code_that_the_line_does_not_spell_may_set_any_variable() {
    let lines = [
        "d=build; source env.sh; rm -r $d",
        "d=build; . ./env.sh && rm -r \"$d\"",
        "d=build; eval \"$(direnv export bash)\"; rm -r $d",
        "d=build; eval \"$setup\"; rm -r $d",
        "d=build; export $(cat .env); rm -r $d",
    ];
    check("when.deletes = 'build'", &lines, &[]);
    check(
        OUTSIDE_PROJECT,
        &lines,
        &[
            "source .venv/bin/activate && rm -rf build",
            "cd web; eval \"$(fnm env)\"; rm -r dist $PWD/out",
            "source env.sh; d=build; rm -r $d",
            "d=build; (source env.sh); rm -r $d",
            "d=build; eval 'ls $d'; rm -r $d",
        ],
    );
}

#[test]
fn the_words_of_zsh_can_fire() {
    check(
        "when.writes = '/gen/a'",
        &[
            "f=gen/b; touch $f:h/a",
            "f=gen/b; touch \"$f:h/a\"",
            "f=gen/b; touch ${f:h}/a",
            "f=src/a.c; touch gen/$f:t:r",
            "f=b.a; touch gen/$f:e",
            "f=(b gen/a); touch $f[2]",
            "f=(b gen/a); touch \"$f[-1]\"",
            "f=(b gen/a); touch $f",
            "=touch gen/a",
            "touch gen/(a|b)",
            "touch (gen|src)/a",
            "ls; if ls; then touch x (gen|src)/(a|b) y; fi",
            "echo $(ls | tee gen/(a|b))",
            "echo x > gen/{a..c}",
            "touch gen/@(a|b)",
            "touch gen/{a..c}",
            "echo x>!gen/a",
            "echo x>! gen/a",
            "echo x>|gen/a",
            "echo x >| gen/a",
            "echo x >>| gen/a",
            "echo x &>| gen/a",
            "echo x >&| gen/a",
            "cat <<END\nEND\necho x>!gen/a",
        ],
        &[
            "f=gen/b; touch ${f}:h/a",
            "f=gen/b; touch \"$f\":h/a",
            "bash -c 'f=gen/b; touch $f:h/a'",
            "touch 'gen/(a|b)' gen/\\(a\\) 'gen/{a..c}'",
        ],
    );
    check(
        "when.deletes = 'v2'",
        &["rm v{1..3}", "rm v{1..500}", "n=3; rm v{1..$n}"],
        &["rm v{3..5}"],
    );
}

#[test]
fn neither_shell_alone_excuses() {
    check(
        OUTSIDE_PROJECT,
        &[
            "rm -r $PWD:h",
            "d=$PWD/a; rm -r $d:h:h",
            "d=a; rm -r $d:A",
            "d=(a /srv); rm -r $d[2]",
            "d=(/srv a); rm -r $d[2]",
            "d=(a /srv); rm -r $d[$i]",
            "rm -r =node",
            "rm -r *(:h)",
            "rm -r (a|$d)",
        ],
        &[
            "d=a/b; rm -r $d:h",
            "rm -r v{1..3} *.(js|ts)",
            "bash -c 'rm -r =node'",
        ],
    );
    check(
        "when.writes = '*'\nunless.writes = '/gen/**'",
        &["echo x>!gen/a", "echo x >! gen/a"],
        &["echo x>|gen/a", "zsh -c 'echo x>!gen/a'"],
    );
}
