//! Works out the commands that test a project, as they would really run on this machine.

mod folder;
mod node;
mod python;
#[cfg(test)]
mod tests;

use std::path::Path;

use goalpost_support::Environment;

use self::folder::Folder;

const CMAKE: &str =
    "cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure";
const MINITEST: &str =
    r#"ruby -Ilib -Itest -e 'Dir["./test/**/{*_test,test_*}.rb"].each { |file| require file }'"#;

#[derive(Debug, Default, PartialEq)]
pub struct Suggestions {
    /// Those that run tests come first.
    pub checks: Vec<String>,
    pub setup: Option<String>,
    pub preview: Option<String>,
}

pub fn suggest(path: &Path, environment: &Environment) -> Suggestions {
    let folder = Folder::new(path, environment);
    let finders: [fn(&Folder) -> Option<String>; 10] = [
        cargo,
        go,
        java,
        dotnet,
        elixir,
        ruby,
        cmake,
        node::tests,
        node::deno_tests,
        python::tests,
    ];
    let mut checks: Vec<String> = finders.iter().filter_map(|find| find(&folder)).collect();
    if checks.is_empty() {
        checks.extend(recipe(&folder));
    }
    checks.extend(node::linters(&folder));
    Suggestions {
        checks,
        setup: node::setup(&folder).or_else(|| python::setup(&folder)),
        preview: node::dev_server(&folder).or_else(|| dev_server(&folder)),
    }
}

/// Each takes its port from `PORT`, which a preview sets.
fn dev_server(folder: &Folder) -> Option<String> {
    let django = "manage.py runserver $PORT";
    folder.first_of([
        (
            folder.has("manage.py"),
            &*format!(".venv/bin/python {django}"),
        ),
        (folder.has("manage.py"), &*format!("python3 {django}")),
        (true, "bin/rails server"),
        (
            folder.read("mix.exs").contains(":phoenix"),
            "mix phx.server",
        ),
        (folder.has("hugo.toml"), "hugo server --port $PORT"),
        (
            folder.has("mkdocs.yml"),
            "mkdocs serve --dev-addr 127.0.0.1:$PORT",
        ),
        (folder.has("Trunk.toml"), "trunk serve --port $PORT"),
        (
            folder.has("index.html") && !folder.has("package.json"),
            "python3 -m http.server --bind 127.0.0.1 $PORT",
        ),
    ])
}

fn cargo(folder: &Folder) -> Option<String> {
    // Without it, a package at the root would hide the members' tests.
    let is_workspace = folder.read("Cargo.toml").contains("[workspace");
    let all = if is_workspace { " --workspace" } else { "" };
    let uses_nextest = folder.has(".config/nextest.toml") && folder.can_run("cargo-nextest");
    let command = if uses_nextest {
        "cargo nextest run"
    } else {
        "cargo test"
    };
    folder.first_of([(folder.has("Cargo.toml"), &*format!("{command}{all}"))])
}

fn go(folder: &Folder) -> Option<String> {
    folder.first_of([(folder.has("go.mod"), "go test ./...")])
}

fn java(folder: &Folder) -> Option<String> {
    let uses_gradle = folder.has("build.gradle") || folder.has("build.gradle.kts");
    folder.first_of([
        (true, "./gradlew test"),
        (true, "./mvnw test"),
        (folder.has("pom.xml"), "mvn test"),
        (uses_gradle, "gradle test"),
    ])
}

fn dotnet(folder: &Folder) -> Option<String> {
    let endings = [".sln", ".slnx", ".csproj", ".fsproj"];
    let mut at_top = folder.files().iter().filter(|name| !name.contains('/'));
    let has_project = at_top.any(|name| endings.iter().any(|ending| name.ends_with(ending)));
    folder.first_of([(has_project, "dotnet test")])
}

fn elixir(folder: &Folder) -> Option<String> {
    folder.first_of([(folder.has("mix.exs"), "mix test")])
}

fn ruby(folder: &Folder) -> Option<String> {
    let has_in = |top: &str, mark: &str| {
        let is_one = |name: &String| {
            name.strip_prefix(top)
                .is_some_and(|rest| rest.contains(mark))
                && Path::new(name)
                    .extension()
                    .is_some_and(|ending| ending == "rb")
        };
        folder.files().iter().any(is_one)
    };
    let (has_specs, has_tests) = (has_in("spec/", "_spec"), has_in("test/", "test"));
    let has_task = has_tests && folder.read("Rakefile").contains("TestTask");
    let is_bundled = folder.has("Gemfile");
    folder.first_of([
        (has_specs && is_bundled, "bundle exec rspec"),
        (has_specs, "rspec"),
        (has_tests, "bin/rails test"),
        (has_task && is_bundled, "bundle exec rake test"),
        (has_task, "rake test"),
        (has_tests, MINITEST),
    ])
}

fn cmake(folder: &Folder) -> Option<String> {
    let list = folder.read("CMakeLists.txt").to_lowercase();
    let has_tests = list.contains("enable_testing") || list.contains("(ctest)");
    folder.first_of([(has_tests, CMAKE)])
}

fn recipe(folder: &Folder) -> Option<String> {
    let books = [
        ("make", ["Makefile", "makefile", "GNUmakefile"]),
        ("just", ["justfile", "Justfile", ".justfile"]),
    ];
    books.into_iter().find_map(|(program, files)| {
        let text = files.map(|file| folder.read(file)).join("\n");
        // A recipe of just's may be quiet, and may take parameters.
        let name_in = |line: &str| {
            let (head, rest) = line.trim_start_matches('@').split_once(':')?;
            let mut words = head.split(' ').filter(|_| !rest.starts_with('='));
            let name = words.next()?.to_owned();
            let is_optional = |word: &str| word.is_empty() || word.contains(['*', '=']);
            (program == "make" || words.all(is_optional)).then_some(name)
        };
        let names: Vec<String> = text.lines().filter_map(name_in).collect();
        let mut targets = ["test", "tests", "check"].into_iter();
        let target = targets.find(|target| names.iter().any(|name| name == target))?;
        folder.first_of([(true, &*format!("{program} {target}"))])
    })
}
