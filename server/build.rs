//! Builds the wasm half and the styles, so that plain cargo makes the whole binary.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::{Command, ExitCode, Stdio},
};

const TARGET: &str = "wasm32-unknown-unknown";
const SOURCES: [&str; 6] = [
    "../app",
    "../frontend",
    "../style",
    "assets",
    "../Cargo.toml",
    "../Cargo.lock",
];
/// When it is set, a debug build embeds the assets of a release. The tests then need no second server.
const SHIPPING_WASM: &str = "GOALPOST_SHIPPING_WASM";
/// What the outer build sets for itself.
const OUTER_SETTINGS: [&str; 3] = [
    "CARGO_ENCODED_RUSTFLAGS",
    "CLIPPY_ARGS",
    "CARGO_BUILD_TARGET",
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Hash)]
struct Asset {
    name: String,
    media_type: &'static str,
    bytes: Vec<u8>,
}

fn main() -> ExitCode {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    println!("cargo::rerun-if-env-changed={SHIPPING_WASM}");
    if let Err(error) = build() {
        // `cargo::error=` would hide the nested compiler's messages.
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let is_release = env::var("PROFILE")? == "release" || env::var_os(SHIPPING_WASM).is_some();

    // The tests start a debug build thousands of times, and relocating it would take half of each start.
    if env::var("PROFILE")? == "debug" && env::var("TARGET")?.ends_with("linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }

    ensure_wasm_target()?;
    let wasm = compile_wasm(&out, is_release)?;
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .out_name("goalpost")
        .web(true)?
        .remove_name_section(is_release)
        .remove_producers_section(true)
        .generate(&out)?;

    let compressed = grass::Options::default().style(grass::OutputStyle::Compressed);
    let styles = grass::from_path("../style/main.scss", &compressed)?;
    fs::write(out.join("goalpost.css"), styles)?;

    let assets = vec![
        read_asset(&out, "goalpost.js", "text/javascript")?,
        read_asset(&out, "goalpost_bg.wasm", "application/wasm")?,
        read_asset(&out, "goalpost.css", "text/css")?,
        read_asset(Path::new("assets"), "boot.js", "text/javascript")?,
        read_asset(Path::new("assets"), "icon.svg", "image/svg+xml")?,
        read_asset(
            Path::new("../app/model/locales"),
            "zh-CN.json",
            "application/json",
        )?,
    ];
    embed(&assets, &out, is_release)
}

/// `.cargo/config.toml` does this sooner, but an install from a git URL ignores that file.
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

fn compile_wasm(out: &Path, is_release: bool) -> Result<PathBuf> {
    // Its own folder, since the outer build holds the lock on the usual one. Clippy and build share it.
    let outer_folder = out.ancestors().nth(3);
    let folder = outer_folder
        .ok_or("OUT_DIR is not in a target folder")?
        .join("wasm-front");
    let profile = if is_release { "wasm" } else { "dev" };

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["rustc", "--locked", "--package", "goalpost-frontend"]);
    cargo.args(["--target", TARGET, "--profile", profile]);
    cargo.arg("--target-dir").arg(&folder);
    if is_release {
        // Without inlining at link time, generic code stays alike and compresses a twentieth better.
        cargo.args(["--", "-Cllvm-args=-inline-threshold=-20000"]);
    }
    for name in OUTER_SETTINGS {
        cargo.env_remove(name);
    }
    // Empty, so that neither clippy's wrapper nor the configured one applies.
    cargo.env("RUSTC_WORKSPACE_WRAPPER", "");
    // The flag changes the HTML, so hydration fails unless both halves agree on it.
    let erases_components = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();
    let flags = if erases_components {
        "--cfg erase_components"
    } else {
        ""
    };
    cargo.env("RUSTFLAGS", flags);
    if !cargo.status()?.success() {
        return Err("the wasm half did not compile".into());
    }

    let profile_folder = if is_release { "wasm" } else { "debug" };
    let built = folder.join(TARGET).join(profile_folder);
    Ok(built.join("goalpost_frontend.wasm"))
}

fn read_asset(folder: &Path, name: &str, media_type: &'static str) -> Result<Asset> {
    Ok(Asset {
        name: name.to_owned(),
        media_type,
        bytes: fs::read(folder.join(name))?,
    })
}

/// Writes `assets.rs`, which includes the assets and names a folder after their hash.
fn embed(assets: &[Asset], out: &Path, is_release: bool) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    assets.hash(&mut hasher);
    let hash = hasher.finish();

    let mut code = String::new();
    writeln!(code, r#"pub const FOLDER: &str = "/assets/{hash:016x}";"#)?;
    writeln!(code, "static ASSETS: &[Asset] = &[")?;
    for asset in assets {
        let name = &asset.name;
        let mut compressed = Vec::new();
        if is_release {
            let best = brotli::enc::BrotliEncoderParams::default();
            brotli::BrotliCompress(&mut asset.bytes.as_slice(), &mut compressed, &best)?;
        }
        fs::write(out.join(name), &asset.bytes)?;
        fs::write(out.join(format!("{name}.br")), compressed)?;
        writeln!(
            code,
            "Asset {{ name: {name:?}, media_type: {:?},",
            asset.media_type
        )?;
        writeln!(code, r#"plain: include_bytes!("{name}"),"#)?;
        writeln!(code, r#"brotli: include_bytes!("{name}.br") }},"#)?;
    }
    writeln!(code, "];")?;
    fs::write(out.join("assets.rs"), code)?;
    Ok(())
}
