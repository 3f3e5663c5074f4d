//! Turns the translations into a sorted table, so that nothing has to be parsed at run time.

use std::{collections::BTreeMap, env, error::Error, fs, path::Path};

const TRANSLATIONS: &str = "locales/zh-CN.json";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TRANSLATIONS}");
    let translations: BTreeMap<String, String> = serde_json::from_slice(&fs::read(TRANSLATIONS)?)?;
    let table: Vec<_> = translations.iter().collect();
    let file = Path::new(&env::var("OUT_DIR")?).join("zh-CN.rs");
    fs::write(file, format!("{table:?}"))?;
    Ok(())
}
