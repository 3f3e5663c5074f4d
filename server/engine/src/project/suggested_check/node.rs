//! The checks of a project in JavaScript or TypeScript.

use serde_json::Value;

use super::folder::{Folder, Manager};

const MANAGERS: [Manager; 5] = [
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun", "bun install --frozen-lockfile"),
    ("bun.lockb", "bun", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm", "npm ci"),
];
/// The scripts that may run the tests, the likeliest first.
const SCRIPTS: [&str; 7] = [
    "test",
    "test:ci",
    "ci:test",
    "test:run",
    "test:once",
    "test:unit",
    "unit",
];
const LINTERS: [&str; 7] = [
    "eslint", "standard", "xo", "biome", "prettier", "tsc", "echo",
];
/// A package, and how it runs the tests once.
const RUNNERS: [(&str, &str); 5] = [
    ("vitest", "npx vitest run"),
    ("jest", "npx jest"),
    ("mocha", "npx mocha"),
    ("tape", "npx tape 'test/**/*.js'"),
    ("@playwright/test", "npx playwright test"),
];

fn package(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("package.json")).unwrap_or_default()
}

pub fn setup(folder: &Folder) -> Option<String> {
    folder
        .manager(&MANAGERS)
        .map(|(_, install)| install.to_owned())
}

fn running(folder: &Folder, script: &str) -> Option<String> {
    let manager = folder
        .manager(&MANAGERS)
        .map_or("npm", |(manager, _)| manager);
    // `bun test` is bun's own runner.
    let run = if script == "test" && manager != "bun" {
        ""
    } else {
        "run "
    };
    folder.first_of([(true, &*format!("{manager} {run}{script}"))])
}

pub fn tests(folder: &Folder) -> Option<String> {
    let package = package(folder);
    package.as_object()?;
    let script = |name: &str| package["scripts"][name].as_str();
    let ends_well = |name: &&str| script(name).is_some_and(runs_tests_once);
    if let Some(name) = SCRIPTS.into_iter().find(ends_well) {
        return running(folder, name);
    }
    if let Some(option) = script("test")
        .filter(|text| watches(text))
        .and_then(option_to_end)
    {
        let command = running(folder, "test")?;
        let separator = if command.starts_with("npm") {
            " --"
        } else {
            ""
        };
        return Some(format!("{command}{separator} {option}"));
    }
    let needs = |name: &str| {
        package["devDependencies"][name].is_string() || package["dependencies"][name].is_string()
    };
    let imports = |module: &str| {
        let mut tests = folder.files().iter().filter(|name| name.contains("test"));
        tests.any(|name| folder.read(name).contains(module))
    };
    folder
        .first_of(RUNNERS.map(|(name, command)| (needs(name), command)))
        .or_else(|| {
            folder.first_of([
                (imports("bun:test"), "bun test"),
                (imports("node:test"), "node --test"),
            ])
        })
}

/// A library's `dev` script only builds or tests, so the package must need something that serves.
pub fn dev_server(folder: &Folder) -> Option<String> {
    const SERVERS: [&str; 14] = [
        "vite",
        "next",
        "nuxt",
        "astro",
        "react-scripts",
        "webpack-dev-server",
        "parcel",
        "@angular/cli",
        "@vue/cli-service",
        "@docusaurus/core",
        "gatsby",
        "express",
        "fastify",
        "hono",
    ];
    let package = package(folder);
    let needs = |name: &&str| {
        package["devDependencies"][*name].is_string() || package["dependencies"][*name].is_string()
    };
    let serves = |name: &&str| {
        package["scripts"][*name].as_str().is_some_and(|script| {
            !["vitest", "jest", "build --watch"]
                .iter()
                .any(|word| script.contains(word))
        })
    };
    let script = ["dev", "start", "serve"]
        .into_iter()
        .find(serves)
        .filter(|_| SERVERS.iter().any(needs))?;
    running(folder, script)
}

pub fn deno_tests(folder: &Folder) -> Option<String> {
    let settings = folder.read("deno.json") + &folder.read("deno.jsonc");
    let task = settings.split_once("\"tasks\"").and_then(|(_, tasks)| {
        let own = tasks.split('}').next()?;
        own.split_once("\"test\"")?.1.split('"').nth(1)
    });
    let has_tests = || folder.files().iter().any(|name| name.contains("test."));
    folder.first_of([
        (task.is_some_and(|text| !watches(text)), "deno task test"),
        (!settings.is_empty() && has_tests(), "deno test"),
    ])
}

/// Those that the tests' script does not run anyway.
pub fn linters(folder: &Folder) -> Vec<String> {
    let package = package(folder);
    let script = |name: &str| package["scripts"][name].as_str();
    let is_run_by_tests = |name: &str| {
        let mut around = ["pretest", "test", "posttest"]
            .into_iter()
            .filter_map(script);
        script("test").is_some_and(runs_tests_once)
            && around.any(|text| text.split([' ', ';']).any(|word| word == name))
    };
    let names = ["lint", "typecheck"].into_iter();
    names
        .filter(|name| script(name).is_some_and(|text| !watches(text)) && !is_run_by_tests(name))
        .filter_map(|name| running(folder, name))
        .collect()
}

fn runs_tests_once(script: &str) -> bool {
    !watches(script) && !only_lints(script)
}

fn watches(script: &str) -> bool {
    let script = script.replace(" false", "=false");
    let says_so = |word: &str| {
        [
            "--watch",
            "--watchAll",
            "--watch=true",
            "--watchAll=true",
            "watch",
        ]
        .contains(&word)
    };
    let is_told_to_end =
        script.contains("=false") || script.contains("--no-watch") || script.contains("CI=");
    let does_by_default = script.contains("react-scripts test")
        || script
            .split("&& ")
            .any(|command| command.starts_with("ng test"));
    script.split(' ').any(says_so) || (does_by_default && !is_told_to_end)
}

fn option_to_end(script: &str) -> Option<&'static str> {
    match script.split("&& ").last()? {
        last if last.contains("react-scripts") || last.contains("--watchAll") => {
            Some("--watchAll=false")
        }
        last if last.contains("jest") || last.starts_with("ng test") => Some("--watch=false"),
        _ => None,
    }
}

fn only_lints(script: &str) -> bool {
    let is_linter = |command: &str| {
        let program = command.split_whitespace().next().unwrap_or_default();
        LINTERS.contains(&program) || command.trim().ends_with(" lint") || program == "exit"
    };
    script.split("&&").all(is_linter)
}
