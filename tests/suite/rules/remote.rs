//! Commands on another machine or in a container.

use super::check;

const VIA: &str = "when.via = ['ssh', 'docker', 'kubectl']";
const DELETING_ELSEWHERE: &[&str] = &[
    "ssh web 'rm -rf src'",
    "ssh web 'cd /tmp && rm -rf a'",
    "ssh web rm -rf ~/a $PWD/src",
    "docker exec web sh -c 'rm -rf /tmp/a; echo x > /tmp/b'",
    "docker compose run --rm web rm -rf src",
    "ssh web docker exec db rm -rf /tmp/a",
    "kubectl exec web -- rm -rf src",
];

#[test]
fn the_inner_command_fires_only_a_rule_that_names_its_wrapper() {
    let passing = ["ssh web echo rm -rf a", "docker run --name rm shop -rf"];
    check(
        &format!("when.runs = 'rm -rf'\n{VIA}"),
        DELETING_ELSEWHERE,
        &passing,
    );

    check(
        "when.runs = 'rm'",
        &["ssh web ls; rm a"],
        DELETING_ELSEWHERE,
    );
    check(
        "when.runs = 'rm'\nunless.via = 'uv'",
        &["rm a"],
        DELETING_ELSEWHERE,
    );
}

#[test]
fn its_files_neither_accuse_nor_excuse() {
    check(
        &format!("when.writes = ['*', '//**']\n{VIA}"),
        &[],
        DELETING_ELSEWHERE,
    );
    let conditions = format!("when.runs = 'rm'\n{VIA}\nunless.deletes = ['*', '//tmp/**']");
    check(&conditions, DELETING_ELSEWHERE, &["rm /tmp/a"]);
}

#[test]
fn the_shell_around_it_stays_on_this_machine() {
    let firing = [
        "docker exec db pg_dump > src/a",
        "ssh web 'cd /srv; cat a' > src/a",
        "ssh web cd /srv; touch src/a",
        "ssh web ls $(touch src/a)",
    ];
    check("when.writes = 'src/a'", &firing, &["ssh web 'ls > src/a'"]);
}
