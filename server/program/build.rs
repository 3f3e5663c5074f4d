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
    "../../app",
    "../../frontend",
    "../../style",
    "assets",
    "../../Cargo.toml",
    "../../Cargo.lock",
];
/// What the outer build sets for itself.
const OUTER_SETTINGS: [&str; 3] = [
    "CARGO_ENCODED_RUSTFLAGS",
    "CLIPPY_ARGS",
    "CARGO_BUILD_TARGET",
];

/// In instructions.
const SMALL_FUNCTION: u64 = 40;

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
    if let Err(error) = build() {
        // `cargo::error=` would hide the nested compiler's messages.
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let is_release = env::var("PROFILE")? == "release";

    let wasm = compile_wasm(&out, is_release)?;
    let main_wasm = out.join("main.wasm");
    let parts = split_wasm(&wasm, &main_wasm, &out)?;
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(main_wasm)
        .out_name("goalpost")
        .web(true)?
        // The parts call into the main module by these exports.
        .keep_lld_exports(true)
        .demangle(false)
        .remove_producers_section(true)
        .generate(&out)?;

    let compressed = grass::Options::default().style(grass::OutputStyle::Compressed);
    let styles = grass::from_path("../../style/main.scss", &compressed)?;
    fs::write(out.join("goalpost.css"), styles)?;

    let mut assets = vec![
        read_asset(&out, "goalpost.js", "text/javascript")?,
        read_asset(&out, "parts.js", "text/javascript")?,
        read_asset(&out, "goalpost.css", "text/css")?,
        read_asset(Path::new("assets"), "boot.js", "text/javascript")?,
        read_asset(Path::new("assets"), "icon.svg", "image/svg+xml")?,
        read_asset(
            Path::new("../../app/model/locales"),
            "zh-CN.json",
            "application/json",
        )?,
    ];
    for name in parts.iter().map(String::as_str).chain(["goalpost_bg.wasm"]) {
        if is_release {
            shrink(&out.join(name))?;
        }
        assets.push(read_asset(&out, name, "application/wasm")?);
    }
    embed(&assets, &out, is_release)
}

/// Takes out what only some pages need. Returns the names of the files that hold it.
fn split_wasm(whole: &Path, main_wasm: &Path, out: &Path) -> Result<Vec<String>> {
    let whole = fs::read(whole)?;
    let mut options = wasm_split_cli_support::Options::new(&whole);
    options.output_dir = out;
    options.main_out_path = main_wasm;
    options.main_module = "./goalpost.js";
    options.link_name = "./parts.js";
    let parts = wasm_split_cli_support::transform(options)?.split_modules;
    let names = parts.iter().filter_map(|path| path.file_name()?.to_str());
    Ok(names.map(str::to_owned).collect())
}

/// Drops the names of functions, the padding that the relocations needed, and the code for
/// hydrating step by step, which Leptos gives every view and Goalpost never calls.
fn shrink(file: &Path) -> Result<()> {
    let mut config = walrus::ModuleConfig::new();
    config
        .generate_name_section(false)
        .generate_producers_section(false);
    let mut module = config.parse_file(file)?;
    for function in module.funcs.iter_mut() {
        // The compiler merges equal functions under one name, so only the entry points are
        // emptied, and no small one.
        let name = function.name.as_deref().unwrap_or_default();
        let is_unused = name.contains("into_any13hydrate_async");
        if let walrus::FunctionKind::Local(code) = &mut function.kind
            && is_unused
            && code.size() > SMALL_FUNCTION
        {
            let mut body = code.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
    // Leptos's server functions export these for streams, and Goalpost has none.
    let of_streams = module
        .exports
        .iter()
        .filter(|export| export.name.contains("intounderlying"));
    for export in of_streams.map(walrus::Export::id).collect::<Vec<_>>() {
        module.exports.delete(export);
    }
    walrus::passes::gc::run(&mut module);
    Ok(module.emit_wasm_file(file)?)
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
        // Views are large values that move often. One instruction for a move saves a twentieth.
        cargo.args(["--", "-Cllvm-args=-max-store-memcpy=1"]);
    }
    for name in OUTER_SETTINGS {
        cargo.env_remove(name);
    }
    // Empty, so that neither clippy's wrapper nor the configured one applies.
    cargo.env("RUSTC_WORKSPACE_WRAPPER", "");
    // The server half has this flag too. Hydration fails unless the two agree.
    // The relocations tell the splitter what calls what.
    cargo.env(
        "RUSTFLAGS",
        "--cfg erase_components -Clink-arg=--emit-relocs",
    );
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
