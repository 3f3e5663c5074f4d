//! What tools write into a project by convention, as opposed to what people put there.

use std::{fs::File, io::Read, path::Path};

use goalpost_support::text::file_name;

/// Installed packages.
const DEPENDENCY_FOLDERS: [&str; 9] = [
    "node_modules",
    ".venv",
    "venv",
    "vendor",
    "deps",
    "Pods",
    ".yarn",
    ".bundle",
    "bower_components",
];
/// Build output and caches.
const OUTPUT_FOLDERS: [&str; 22] = [
    "target",
    "build",
    "_build",
    "dist",
    "out",
    "bin",
    "obj",
    "coverage",
    "htmlcov",
    "__pycache__",
    ".cache",
    ".gradle",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".tox",
    ".nox",
    ".hypothesis",
    ".terraform",
    ".nyc_output",
    "test-results",
];
const OUTPUT_ENDINGS: [&str; 9] = [
    ".pyc",
    ".o",
    ".d",
    ".class",
    ".log",
    ".tsbuildinfo",
    ".egg-info",
    ".coverage",
    "cache",
];
/// Of those folders, the ones whose names people do not give to their own.
pub const TOOL_FOLDERS: [&str; 20] = [
    "node_modules",
    "bower_components",
    "Pods",
    ".venv",
    ".yarn",
    ".bundle",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    "htmlcov",
    ".gradle",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".tox",
    ".nox",
    ".hypothesis",
    ".nyc_output",
];
/// Among ignored files, these too show that their folder is a tool's.
const OUTPUT_MARKERS: [&str; 6] = [
    "CMakeCache.txt",
    "lcov.info",
    "autoload.php",
    "modules.txt",
    "maven-status",
    "project.assets.json",
];
/// How a compiled program or library begins: ELF, an archive, Mach-O and WebAssembly.
const COMPILED_STARTS: [&[u8; 4]; 4] = [b"\x7fELF", b"!<ar", b"\xcf\xfa\xed\xfe", b"\0asm"];
/// A folder that holds one of these is a tool's, whatever it is called.
const MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];
/// After a change to one of these, packages must be installed. Cargo and Go do that by themselves.
const DEPENDENCY_FILES: [&str; 15] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "requirements.txt",
    "Gemfile.lock",
    "composer.lock",
    "mix.lock",
    "Podfile.lock",
];
const BOOKKEEPING_ENDINGS: [&str; 8] = [
    ".d",
    ".log",
    "lock",
    ".rustc_info.json",
    "invoked.timestamp",
    "root-output",
    "stderr",
    "stdout",
];
const DATABASE_ENDINGS: [&str; 7] = [
    ".db", ".sqlite", ".sqlite3", ".duckdb", "-wal", "-shm", "-journal",
];

/// Whether an ignored file or folder can be made again by a tool.
pub fn is_generated(path: &Path) -> bool {
    let name = file_name(path);
    // A virtual environment ignores its own content, so git names the folders in it.
    let is_marked = |folder: &Path| MARKERS.iter().any(|marker| folder.join(marker).exists());
    holds_dependencies(path)
        || OUTPUT_FOLDERS.contains(&name.as_str())
        || OUTPUT_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || path.ancestors().take(2).any(is_marked)
}

/// Whether an ignored file is known to be a tool's. A folder's name such as `build` is not enough,
/// since a pattern for it may catch sources too. `top` is the outermost ignored folder around the file.
pub fn is_made_by_tool(file: &Path, top: &Path) -> bool {
    let is_tools = |path: &Path| {
        let name = file_name(path);
        let mut markers = MARKERS.iter().chain(&OUTPUT_MARKERS);
        TOOL_FOLDERS.contains(&name.as_str())
            || (name.starts_with('.') && name.ends_with("cache"))
            || name.ends_with(".egg-info")
            || (path != file && markers.any(|marker| path.join(marker).exists()))
    };
    let mut ignored = file.ancestors().take_while(|path| path.starts_with(top));
    // Not a folder's ending, since `conf.d` is no dependency file.
    let mut endings = OUTPUT_ENDINGS
        .iter()
        .filter(|ending| ending.starts_with('.'));
    ignored.any(is_tools)
        || endings.any(|ending| file_name(file).ends_with(ending))
        || is_compiled(file)
}

/// What an editor or a file manager writes unasked.
pub fn is_editors_own(path: &Path) -> bool {
    let names = [".idea", ".vscode", ".vs", ".zed", ".DS_Store"];
    path.iter()
        .any(|part| names.iter().any(|name| part == *name))
        || file_name(path).ends_with('~')
}

fn is_compiled(file: &Path) -> bool {
    let mut start = [0; 4];
    // Only a regular file, since opening a pipe would wait for ever.
    file.symlink_metadata().is_ok_and(|found| found.is_file())
        && File::open(file).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && COMPILED_STARTS.contains(&&start)
}

/// Whether it is made from the project's own sources. Installed packages are not.
pub fn is_build_output(path: &Path) -> bool {
    is_generated(path) && !holds_dependencies(path)
}

pub fn holds_dependencies(path: &Path) -> bool {
    let is_environment = |folder: &Path| folder.join("pyvenv.cfg").exists();
    DEPENDENCY_FOLDERS.iter().any(|name| path.ends_with(name))
        || path.ancestors().take(2).any(is_environment)
}

/// Whether a file of installed packages is one whose installer's writes a proof can tell apart.
pub fn is_known_to_proof(file: &Path) -> bool {
    let mut folders = file.ancestors();
    folders.any(|folder| folder.ends_with("node_modules") || folder.join("pyvenv.cfg").exists())
        || file.iter().any(|part| part == "site-packages")
}

/// Python makes it anew whenever it is missing.
pub fn is_bytecode(file: &Path) -> bool {
    file.parent()
        .is_some_and(|folder| folder.ends_with("__pycache__"))
}

pub fn lists_dependencies(path: &Path) -> bool {
    DEPENDENCY_FILES.iter().any(|name| path.ends_with(name))
}

/// Whether a tool overwrites this file, where it would replace any other. A hard link would pass the
/// write on, and a build in the copy would then take stale output for fresh.
pub fn is_rewritten_in_place(file: &Path) -> bool {
    let name = file_name(file);
    let is_in = |folder: &str| {
        file.ancestors()
            .nth(2)
            .is_some_and(|above| above.ends_with(folder))
    };
    let is_cargos_record =
        (name.starts_with("dep-") && is_in(".fingerprint")) || (name == "output" && is_in("build"));
    is_cargos_record
        || name.ends_with(".tsbuildinfo")
        || name == ".package-lock.json"
        || DATABASE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// What a build tool notes of its own work. A newer one at worst makes it build again.
pub fn is_bookkeeping(file: &Path) -> bool {
    let name = file_name(file);
    let in_cargos_records = |part| part == ".fingerprint" || part == "incremental";
    BOOKKEEPING_ENDINGS
        .iter()
        .any(|ending| name.ends_with(ending))
        || file.iter().any(in_cargos_records)
}
