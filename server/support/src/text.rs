//! Text that comes from files and programs.

use std::{fs::File, io::Read, path::Path};

use goalpost_model::{Phrase, Problem, limits::UNPACKED_BYTES, phrase, problem::Result};

/// A file's bytes as text with LF line ends. A BOM picks the encoding; None if the bytes do not fit it.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Reads a text file that a user wrote.
pub fn read(path: &Path) -> Result<String> {
    read_within(path, UNPACKED_BYTES, |name| {
        phrase!("%{name} is over the limit of 100 MiB.", name)
    })
}

pub fn read_within(path: &Path, most_bytes: u64, refusal: fn(&str) -> Phrase) -> Result<String> {
    let bytes = read_bytes_within(path, most_bytes, refusal)?;
    decode(&bytes).ok_or_else(|| {
        let message = phrase!("%{name} is not UTF-8 text.", name = path_text(path));
        Problem::bad_input("file-unreadable", message).hint(phrase!("Save it as UTF-8."))
    })
}

/// Stops at the limit, also where the file is a stream.
pub fn read_bytes_within(
    path: &Path,
    most_bytes: u64,
    refusal: impl FnOnce(&str) -> Phrase,
) -> Result<Vec<u8>> {
    let name = path_text(path);
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(most_bytes + 1).read_to_end(&mut bytes));
    if let Err(error) = read {
        let message = phrase!("Cannot read %{name}: %{error}", name, error);
        return Err(Problem::bad_input("file-unreadable", message).caused_by(error));
    }
    if bytes.len() as u64 > most_bytes {
        return Err(Problem::too_large(refusal(&name)));
    }
    Ok(bytes)
}

/// Drops terminal escapes and control characters, so that showing the text does nothing else.
pub fn printable(text: &str) -> String {
    let is_harmful = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(is_harmful) {
        return text.to_owned();
    }
    // The escape parser would drop tabs too.
    let pieces = text
        .split('\t')
        .map(|piece| strip_ansi_escapes::strip_str(piece).replace(is_harmful, ""));
    pieces.collect::<Vec<_>>().join("\t")
}

pub fn cut_mark(bytes: usize) -> String {
    format!("\n[… {bytes} bytes cut …]\n")
}

/// Cuts the middle out of text that is over `limit` bytes, and marks the place.
pub fn cut_middle(text: &mut String, limit: usize) {
    if text.len() > limit {
        let half = limit.saturating_sub(cut_mark(text.len()).len()) / 2;
        let cut = text.floor_char_boundary(half)..text.ceil_char_boundary(text.len() - half);
        let mark = cut_mark(cut.len());
        text.replace_range(cut, &mark);
    }
}

/// The last `limit` bytes, or a few less.
pub fn tail(text: &str, limit: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..]
}

pub fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A path's last part.
pub fn file_name(path: &Path) -> String {
    path.file_name().map_or_else(
        || path_text(path),
        |name| name.to_string_lossy().into_owned(),
    )
}

/// Whether a name can serve as one folder and as one part of an address.
pub fn is_plain_name(name: &str) -> bool {
    name.len() <= 128
        && name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.: ".contains(c))
}

/// Trimmed, printable, and without its middle if it is over `limit` bytes.
pub fn shortened(words: &str, limit: usize) -> String {
    let mut words = printable(words.trim());
    cut_middle(&mut words, limit);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_both_ends_and_whole_characters() {
        let mut text = format!("start{}end", "茶".repeat(1000));
        cut_middle(&mut text, 200);
        assert!(
            text.len() <= 200 && text.starts_with("start茶") && text.ends_with("茶end"),
            "{text}"
        );
        assert!(text.contains("bytes cut"));
    }

    #[test]
    fn escapes_go_and_layout_stays() {
        assert_eq!(
            printable("\x1b[31mred\x1b[0m\t\x1b]0;title\x07茶\r\n\u{9b}x\0"),
            "red\t茶\nx"
        );
    }
}
