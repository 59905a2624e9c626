//! Commands on another machine or in a container.

use super::check;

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
fn the_inner_command_is_run_via_its_wrapper() {
    let passing = ["ssh web echo rm -rf a", "docker run --name rm shop -rf"];
    check("when.runs = 'rm -rf'", DELETING_ELSEWHERE, &passing);

    let local = "when.runs = 'rm'\nunless.via = ['ssh', 'docker', 'kubectl']";
    check(local, &["ssh web ls; rm a"], DELETING_ELSEWHERE);
}

#[test]
fn its_files_neither_accuse_nor_excuse() {
    check("when.writes = ['*', '//**']", &[], DELETING_ELSEWHERE);
    let conditions = "when.runs = 'rm'\nunless.deletes = ['*', '//tmp/**']";
    check(conditions, DELETING_ELSEWHERE, &["rm /tmp/a"]);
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
