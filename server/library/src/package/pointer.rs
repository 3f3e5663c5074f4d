//! JSON pointers, such as `/commands/0/id`.

use serde_json::Value;
use serde_path_to_error::Segment;

/// Longer than any in the format. Without a bound, one long key would be copied for each value
/// below it.
pub const LONGEST: usize = 160;

/// Extends a pointer by one key.
pub fn child(pointer: &str, key: &str) -> String {
    let escaped = key.replace('~', "~0").replace('/', "~1");
    format!("{pointer}/{escaped}")
}

/// The pointer of a key that the typed form has no field for.
pub fn of_ignored_key(path: &serde_ignored::Path<'_>) -> String {
    use serde_ignored::Path;
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}/{index}", of_ignored_key(parent)),
        Path::Map { parent, key } => child(&of_ignored_key(parent), key),
        Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => of_ignored_key(parent),
    }
}

/// The pointer of a value that does not fit the typed form.
pub fn of_wrong_value(path: &serde_path_to_error::Path) -> String {
    let mut pointer = String::new();
    for segment in path {
        match segment {
            Segment::Seq { index } => pointer = child(&pointer, &index.to_string()),
            Segment::Map { key } => pointer = child(&pointer, key),
            Segment::Enum { .. } | Segment::Unknown => {}
        }
    }
    pointer
}

/// Removes the nearest key that holds the value, since removing a list's item would shift the
/// places of the rest.
pub fn remove(root: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, escaped_key) = pointer.rsplit_once('/')?;
    match root.pointer_mut(parent)? {
        Value::Object(object) => object.remove(&escaped_key.replace("~1", "/").replace("~0", "~")),
        _ => remove(root, parent),
    }
}
