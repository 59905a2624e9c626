//! The completion gates among the templates let a turn end when it has done its part.

use dryhook::base::question;
use dryhook::rule::templates;
use serde_json::json;

use crate::scratch;
use crate::story::Story;

const TEST_RUNS: &str = "\
cargo +nightly test -p cart 2>&1 | tail
cargo t
cargo nextest run
go test -run '^$' -bench . ./...
go test -v -count=1 ./...
uv run pytest -n 4 -x tests
python3.12 -m pytest -v
python -m unittest discover
python3 tests/test_cart.py
python3 web/manage.py test
coverage run -m pytest
tox -e py312
npm run test:unit -- --watch=false
pnpm --filter web test
yarn workspace web run test
npx vitest run
npx turbo run test
npx nx run-many -t test
node --test
bundle exec rspec
bin/rails test
vendor/bin/phpunit
php artisan test
./mvnw -q clean install
mvn verify -DskipTests=false
./gradlew :app:testDebugUnitTest
./gradlew build -x lint
sbt test
bazel test //...
mix test
flutter test
zig build test
dotnet test
cmake --build build --target test
ctest --test-dir build
xcodebuild -scheme Shop -destination 'platform=macOS' test
make -j4 lint unit-test
make integration_test
rake
act -j test
./build/unit_tests
just test
task test
mise run test:ci
./scripts/test.sh
bash run_tests.sh
bin/test -v
docker compose run --rm tests
docker compose -f dev.yml exec -T web pytest -x
docker exec app npm test
docker run --rm -v $PWD:/src -w /src golang:1.22 go test ./...
docker-compose run --rm web bundle exec rspec
podman run --rm shop sh -c 'npm install && npm run test:unit'
kubectl exec web -- python manage.py test
pytest --version && pytest";

const NO_TEST_RUNS: &str = "\
pytest --version
uv run pytest --collect-only -q
python -m pytest --co
python -m unittest -h
cargo test --help
cargo test --no-run
cargo test -- --list
cargo nextest list
go test -list . ./...
go test -c ./cart
go test -run '^$' ./...
npm test -- --listTests
npx jest -v
npx vitest list
npx playwright test --list
npx playwright install
tox -l
tox -e lint
rspec --dry-run
ctest -N
swift test list
dotnet test --list-tests
make -n test
mvn package -DskipTests
./gradlew build -x test
./gradlew help --task test
npm install -D jest
npm run build
python -m mypy tests/test_cart.py
node --check cart.test.js
./gradlew testClasses
rake db:migrate
docker compose exec web pytest --version
docker exec app sh -c 'cargo test --no-run'
docker run --rm shop pip install pytest
docker build -t test .
which pytest
test -x bin/test
cat tests/test_cart.py
docker compose run --rm web ls tests";

/// Runs `test-after-edit` on turns that edit a file and then run one of the commands.
#[track_caller]
fn check(commands: &str, expected: &str) {
    let mut rule = templates::named("test-after-edit").unwrap().text.to_owned();
    for command in commands.lines() {
        rule += &format!(
            "[[test]]\nexpect = '{expected}'\nname = {command:?}\n\
             after = [{{ command = 'echo 1 > a.py' }}, {{ command = {command:?} }}]\n"
        );
    }

    let scratch = scratch();
    scratch.rule("gate", &rule);
    scratch.run("test").exits(0);
}

#[test]
fn a_test_run_opens_the_gate() {
    check(TEST_RUNS, "pass");
}

#[test]
fn listing_or_building_the_tests_does_not() {
    check(NO_TEST_RUNS, "fire");
}

#[test]
fn the_gates_know_the_same_questions_as_the_suspects() {
    for name in [
        "delegate-before-finishing",
        "sync-locales-block",
        "test-after-edit",
        "update-learnings",
    ] {
        let text = templates::named(name).unwrap().text;
        for pattern in question::PATTERNS {
            assert!(text.contains(&format!("'{pattern}'")), "{name}: {pattern}");
        }
    }
}

#[test]
fn only_a_rule_that_fires_on_the_reply_may_block_a_question() {
    for (condition, expected) in [
        ("unless.reply = 'Done'", "unfinished-turn"),
        ("when.not.reply = 'Done'", "unfinished-turn"),
        ("when.reply = 'Up'", "null"),
    ] {
        let scratch = scratch();
        Story::begin(&scratch)
            .prompt("Round the total.")
            .call("Write", json!({ "file_path": "a.py", "content": "1" }))
            .say("Which way？\n1. Up\n2. Down")
            .save(&scratch);
        let rule = format!("on = 'Stop'\naction = 'block'\nmessage = 'x'\n{condition}");
        scratch.rule("gate", &rule);

        let replayed = scratch.run("replay s.jsonl --json").exits(0);
        assert_eq!(replayed.column("suspect"), [expected], "{condition}");
    }
}
