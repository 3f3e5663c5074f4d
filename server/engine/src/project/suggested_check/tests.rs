use goalpost_support::Environment;
use goalpost_testing::Folder;

use super::{CMAKE, MINITEST, suggest};

const PROGRAMS: &str = "npm npx pnpm node bun deno uv python3 make just cargo cargo-nextest mvn \
    gradle dotnet cmake ruby rspec rake";
const TEST: &str = "def test_sum(): pass";
const PYTEST: (&str, &str) = ("pyproject.toml", "[tool.pytest]");
const INSTALLED: (&str, &str) = (".venv/bin/pytest", "");

#[track_caller]
fn assert_checks(files: &[(&str, &str)], expected: &[&str]) {
    let (bin, project) = (Folder::temporary(), Folder::temporary());
    for program in PROGRAMS.split_whitespace() {
        bin.script(program, "");
    }
    let mut environment = Environment::default();
    let path = bin.path_text().into();
    environment.variables.insert("PATH".into(), path);
    for (name, text) in files {
        project.write(name, text);
    }
    assert_eq!(suggest(project.path(), &environment).checks, expected);
}

#[track_caller]
fn assert_scripts(scripts: &str, expected: &[&str]) {
    let package = format!("\u{feff}{{\"scripts\": {{{scripts}}}}}");
    assert_checks(&[("package.json", &package)], expected);
}

#[test]
fn a_script_is_suggested_if_it_runs_tests_and_ends() {
    assert_scripts(
        r#""test": "npm run lint && jest", "lint": "eslint""#,
        &["npm test"],
    );
    assert_scripts(
        r#""test": "jest --watchAll=false", "lint": "eslint""#,
        &["npm test", "npm run lint"],
    );
    assert_scripts(
        r#""test": "jest --watch", "test:ci": "jest --ci""#,
        &["npm run test:ci"],
    );
    assert_scripts(
        r#""test": "standard", "test:unit": "mocha""#,
        &["npm run test:unit"],
    );
    assert_scripts(
        r#""test": "react-scripts test""#,
        &["npm test -- --watchAll=false"],
    );
    assert_scripts(r#""test": "echo \"no test specified\" && exit 1""#, &[]);
}

#[test]
fn the_lock_file_names_the_package_manager_if_that_is_installed() {
    let package = ("package.json", r#"{"scripts": {"test": "jest"}}"#);
    assert_checks(&[package, ("pnpm-lock.yaml", "")], &["pnpm test"]);
    assert_checks(&[package, ("bun.lock", "")], &["bun run test"]);
    assert_checks(&[package, ("yarn.lock", "")], &["npm test"]);
}

#[test]
fn a_runner_needs_no_script() {
    let vitest = r#"{"scripts": {"test": "vitest --watch"}, "devDependencies": {"vitest": "5"}}"#;
    assert_checks(&[("package.json", vitest)], &["npx vitest run"]);
    let bare = ("package.json", "{}");
    assert_checks(
        &[bare, ("a.test.js", "import 'node:test'")],
        &["node --test"],
    );
    assert_checks(&[bare, ("a.test.ts", "import 'bun:test'")], &["bun test"]);
    assert_checks(&[("deno.json", "{}"), ("a_test.ts", "")], &["deno test"]);
    let task = r#"{"tasks": {"test": "deno test -A"}}"#;
    assert_checks(&[("deno.json", task)], &["deno task test"]);
}

#[test]
fn pytest_is_suggested_only_so_that_it_collects_tests() {
    assert_checks(&[PYTEST, ("test_a.py", TEST)], &[]);
    assert_checks(&[PYTEST, INSTALLED], &[]);
    assert_checks(
        &[PYTEST, INSTALLED, ("stats/ab_test.py", "def lift(): pass")],
        &[],
    );
    assert_checks(
        &[PYTEST, INSTALLED, ("a/b/test_c.py", TEST)],
        &[".venv/bin/pytest"],
    );
    assert_checks(
        &[INSTALLED, ("tests.py", TEST)],
        &[".venv/bin/pytest tests.py"],
    );
    assert_checks(
        &[PYTEST, ("uv.lock", ""), ("test_a.py", TEST)],
        &["uv run pytest"],
    );
    let case = ("tests/test_a.py", "import unittest\ndef test_a(): pass");
    assert_checks(&[case], &["python3 -m unittest discover -s tests"]);
    assert_checks(
        &[("manage.py", ""), ("shop/tests.py", TEST)],
        &["python3 manage.py test"],
    );
}

#[test]
fn a_workspace_is_tested_whole() {
    assert_checks(&[("Cargo.toml", "[package]")], &["cargo test"]);
    let workspace = ("Cargo.toml", "[package]\n[workspace]\nmembers = ['a']");
    assert_checks(&[workspace], &["cargo test --workspace"]);
    assert_checks(
        &[workspace, (".config/nextest.toml", "")],
        &["cargo nextest run --workspace"],
    );
}

#[test]
fn other_builds_are_known_by_their_files() {
    assert_checks(&[("pom.xml", "")], &["mvn test"]);
    assert_checks(&[("pom.xml", ""), ("mvnw", "")], &["./mvnw test"]);
    assert_checks(&[("build.gradle.kts", "")], &["gradle test"]);
    assert_checks(&[("Shop.sln", "")], &["dotnet test"]);
    assert_checks(&[("CMakeLists.txt", "include(CTest)")], &[CMAKE]);
    assert_checks(&[("spec/cart_spec.rb", "")], &["rspec"]);
    assert_checks(&[("test/cart_test.rb", "")], &[MINITEST]);
    assert_checks(
        &[
            ("test/cart_test.rb", ""),
            ("Rakefile", "Rake::TestTask.new"),
        ],
        &["rake test"],
    );
}

#[test]
fn a_recipe_serves_where_no_runner_is_known() {
    assert_checks(
        &[("go.mod", ""), ("Makefile", "unittest:\ncheck: all")],
        &["make check"],
    );
    assert_checks(
        &[("justfile", "test := 'a'\n@test *args: build\n  ./t")],
        &["just test"],
    );
    assert_checks(&[("justfile", "test name:\n  ./t")], &[]);
    let only_lint = ("package.json", r#"{"scripts": {"lint": "eslint"}}"#);
    assert_checks(
        &[only_lint, ("Makefile", "test:")],
        &["make test", "npm run lint"],
    );
}
