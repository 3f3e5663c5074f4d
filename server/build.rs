//! Makes every way of building give the same program.
//!
//! Leptos must be compiled with `--cfg erase_components`, and only `.cargo/config.toml` can say so.
//! An install from a git URL ignores that file, and `RUSTFLAGS` overrides it. Cargo then builds no
//! dependency, and this script builds the program with the flag, for `main.rs` to link.

use std::{
    env,
    error::Error,
    path::PathBuf,
    process::{Command, ExitCode, Stdio},
};

const SOURCES: [&str; 7] = [
    ".",
    "../app",
    "../frontend",
    "../presets",
    "../style",
    "../Cargo.toml",
    "../Cargo.lock",
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    println!("cargo::rustc-check-cfg=cfg(erase_components)");
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() {
        return ExitCode::SUCCESS;
    }
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    if let Err(error) = ensure_wasm_target().and_then(|()| build_program()) {
        // `cargo::error=` would hide the nested compiler's messages.
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn ensure_wasm_target() -> Result<()> {
    let status = Command::new("../scripts/with-wasm-target")
        .args([&env::var("RUSTC")?, "--version"])
        .stdout(Stdio::null())
        .status()?;
    if !status.success() {
        return Err("the wasm target is missing".into());
    }
    Ok(())
}

fn build_program() -> Result<()> {
    // Its own folder, since the outer build holds the lock on the usual one.
    let folder = PathBuf::from(env::var("OUT_DIR")?).join("target");
    let target = env::var("TARGET")?;
    let profile = env::var("PROFILE")?;
    let users_flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    let mut flags: Vec<&str> = users_flags.split_terminator('\x1f').collect();
    flags.extend(["--cfg", "erase_components"]);

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--locked", "--package", "goalpost-program"]);
    cargo.arg("--target-dir").arg(&folder);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    cargo.env("RUSTC_WORKSPACE_WRAPPER", "");
    cargo.env_remove("CARGO_BUILD_TARGET");
    if profile == "release" {
        cargo.arg("--release");
    }
    let for_host = folder.join(&profile);
    let mut for_target = for_host.clone();
    if target != env::var("HOST")? {
        cargo.args(["--target", &target]);
        for_target = folder.join(&target).join(&profile);
    }
    if !cargo.status()?.success() {
        return Err("the program did not compile".into());
    }

    println!("cargo::rustc-link-search=crate={}", for_target.display());
    // Procedural macros lie in the host's folder.
    for built in [for_target, for_host] {
        let dependencies = built.join("deps");
        println!(
            "cargo::rustc-link-search=dependency={}",
            dependencies.display()
        );
    }
    Ok(())
}
