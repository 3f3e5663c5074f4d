//! Backticks around code, by the rules of Markdown, so that those within it stay text.

/// Text in a fence that nothing in it can close.
pub fn fenced(text: &str) -> String {
    let fence = "`".repeat(most_backticks_in(text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

/// The same within a sentence.
pub fn code_span(text: &str) -> String {
    match most_backticks_in(text) {
        0 => format!("`{text}`"),
        most => format!("{fence} {text} {fence}", fence = "`".repeat(most + 1)),
    }
}

fn most_backticks_in(text: &str) -> usize {
    let runs = text.split(|character| character != '`');
    runs.map(str::len).max().unwrap_or(0)
}

#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Words(&'a str),
    Code(&'a str),
}

/// Backticks without a partner, or in the middle of a word, are words too.
pub fn pieces_of(sentence: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut words_start = 0;
    let mut searched = 0;
    while let Some(opening) = backticks_from(sentence, searched) {
        searched = opening.end;
        let mut closing = backticks_from(sentence, opening.end);
        while let Some(other) = closing.clone().filter(|other| other.len() != opening.len()) {
            closing = backticks_from(sentence, other.end);
        }
        let is_in_word =
            sentence[..opening.start].ends_with(|last: char| last.is_ascii_alphanumeric());
        if let Some(closing) = closing.filter(|_| !is_in_word) {
            let code = &sentence[opening.end..closing.start];
            pieces.push(Piece::Words(&sentence[words_start..opening.start]));
            pieces.push(Piece::Code(code.trim_matches(' ')));
            words_start = closing.end;
            searched = closing.end;
        }
    }
    pieces.push(Piece::Words(&sentence[words_start..]));
    pieces.retain(|piece| !matches!(piece, Piece::Words("") | Piece::Code("")));
    pieces
}

fn backticks_from(text: &str, place: usize) -> Option<std::ops::Range<usize>> {
    let start = place + text[place..].find('`')?;
    Some(start..text.len() - text[start..].trim_start_matches('`').len())
}

#[cfg(test)]
mod tests {
    use super::{Piece::*, *};

    #[test]
    fn text_cannot_close_its_fence() {
        assert_eq!(fenced("plain"), "```text\nplain\n```");
        assert_eq!(fenced("````\n# x"), "`````text\n````\n# x\n`````");
    }

    #[test]
    fn code_comes_out_as_it_went_in() {
        for code in ["npm test", "test -n `date`", "`", "a``b"] {
            let sentence = format!("Run {}.", code_span(code));
            assert_eq!(
                pieces_of(&sentence),
                [Words("Run "), Code(code), Words(".")]
            );
        }
    }

    #[test]
    fn a_stray_backtick_is_not_dropped() {
        for sentence in ["EOF while looking for `", "a`b and c`d"] {
            assert_eq!(pieces_of(sentence), [Words(sentence)]);
        }
    }
}
