//! Builds the wasm half and the styles, so that plain cargo makes the whole binary.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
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
/// What the outer build sets for itself.
const OUTER_SETTINGS: [&str; 5] = [
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "RUSTC_WORKSPACE_WRAPPER",
    "CLIPPY_ARGS",
    "CARGO_BUILD_TARGET",
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    // `cargo::error=` would hide the nested compiler's messages.
    build()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn build() -> Result<()> {
    let (out, is_release) = (
        PathBuf::from(env::var("OUT_DIR")?),
        env::var("PROFILE")? == "release",
    );
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen
        .input_path(compile_wasm(&out, is_release)?)
        .out_name("goalpost")
        .web(true)?;
    bindgen
        .remove_name_section(is_release)
        .remove_producers_section(true)
        .generate(&out)?;
    let styles = grass::from_path(
        "../style/main.scss",
        &grass::Options::default().style(grass::OutputStyle::Compressed),
    )?;
    let assets = [
        (
            "goalpost_bg.wasm",
            "application/wasm",
            fs::read(out.join("goalpost_bg.wasm"))?,
        ),
        (
            "goalpost.js",
            "text/javascript",
            fs::read(out.join("goalpost.js"))?,
        ),
        ("boot.js", "text/javascript", fs::read("assets/boot.js")?),
        ("icon.svg", "image/svg+xml", fs::read("assets/icon.svg")?),
        ("goalpost.css", "text/css", styles.into_bytes()),
    ];

    let mut hasher = DefaultHasher::new();
    assets.hash(&mut hasher);
    let mut code = format!(
        "pub const FOLDER: &str = \"/assets/{:016x}\";\nstatic ASSETS: &[Asset] = &[\n",
        hasher.finish()
    );
    for (name, media_type, bytes) in &assets {
        let mut compressed = Vec::new();
        if is_release {
            brotli::BrotliCompress(
                &mut bytes.as_slice(),
                &mut compressed,
                &brotli::enc::BrotliEncoderParams::default(),
            )?;
        }
        fs::write(out.join(name), bytes)?;
        fs::write(out.join(format!("{name}.br")), compressed)?;
        writeln!(
            code,
            "Asset {{ name: {name:?}, media_type: {media_type:?}, plain: include_bytes!({name:?}), brotli: include_bytes!(\"{name}.br\") }},"
        )?;
    }
    Ok(fs::write(out.join("assets.rs"), code + "];\n")?)
}

fn compile_wasm(out: &Path, is_release: bool) -> Result<PathBuf> {
    let libraries = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).exists() {
        return Err(format!(
            "the {TARGET} target is missing\nhint: run `rustup target add {TARGET}`"
        )
        .into());
    }
    // Its own folder, since the outer build holds the lock on the usual one. Clippy and build share it.
    let folder = out
        .ancestors()
        .nth(3)
        .ok_or("OUT_DIR is not in a target folder")?
        .join("wasm-front");
    let (profile, profile_folder) = if is_release {
        ("wasm", "wasm")
    } else {
        ("dev", "debug")
    };
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args([
            "build",
            "--locked",
            "-p",
            "goalpost-frontend",
            "--target",
            TARGET,
            "--profile",
            profile,
            "--target-dir",
        ])
        .arg(&folder);
    for name in OUTER_SETTINGS {
        cargo.env_remove(name);
    }
    // Hydration needs both halves to agree on this.
    cargo.env(
        "RUSTFLAGS",
        if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() {
            "--cfg erase_components"
        } else {
            ""
        },
    );
    if !cargo.status()?.success() {
        return Err("the wasm half did not compile".into());
    }
    Ok(folder
        .join(TARGET)
        .join(profile_folder)
        .join("goalpost_frontend.wasm"))
}
