//! Files in the repository that must agree with the code.

use std::fs;

use goalpost_library::package::{Code, spec};

#[test]
fn the_kept_schemas_are_the_generated_ones() {
    for (name, schema) in spec::schemas() {
        let path = format!("../../docs/schemas/{name}");
        let generated = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &generated).unwrap();
        }
        assert!(
            fs::read_to_string(&path).unwrap() == generated,
            "{name} is out of date: run the tests with UPDATE_SCHEMAS=1"
        );
    }
}

#[test]
fn the_reference_explains_every_diagnostic_code() {
    let reference = fs::read_to_string("../../docs/format.md").unwrap();
    let missing: Vec<_> = Code::ALL
        .iter()
        .filter(|code| !reference.contains(&format!("`{}`", code.name)))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}
