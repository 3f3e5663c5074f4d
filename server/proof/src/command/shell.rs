//! Splits shell text into its simple commands. It expands nothing.

use std::{iter::Peekable, mem, str::Chars};

/// Stands in a word for the output of a command.
const SUBSTITUTED: &str = "$_";
const DEEPEST_NESTING: usize = 32;

/// Its words, without quotes and redirections.
type Command = Vec<String>;

pub fn commands_in(text: &str) -> Vec<Command> {
    Reader::default().read(&mut text.chars().peekable(), None)
}

#[derive(Default)]
struct Reader {
    commands: Vec<Command>,
    command: Command,
    word: Option<String>,
    /// The `<` or `>` that the next word belongs to.
    redirection: Option<char>,
    depth: usize,
}

impl Reader {
    fn read(mut self, text: &mut Peekable<Chars>, closer: Option<char>) -> Vec<Command> {
        while let Some(character) = text.next() {
            match character {
                _ if Some(character) == closer => break,
                '\'' => self
                    .word()
                    .extend(text.by_ref().take_while(|next| *next != '\'')),
                '"' => self.read_quoted(text),
                '#' if self.word.is_none() => while text.next_if(|next| *next != '\n').is_some() {},
                '<' | '>' if text.next_if_eq(&'(').is_some() => self.substitute(text, ')'),
                '<' | '>' => {
                    self.word.take_if(|word| word.parse::<u8>().is_ok());
                    self.end_word();
                    text.next_if_eq(&'&');
                    self.redirection = Some(character);
                }
                '|' | '&' | ';' | '\n' | '(' | ')' => self.end_command(),
                ' ' | '\t' | '\r' => self.end_word(),
                _ => self.read_plain(character, text),
            }
        }
        self.end_command();
        self.commands
    }

    fn read_quoted(&mut self, text: &mut Peekable<Chars>) {
        self.word();
        while let Some(character) = text.next().filter(|next| *next != '"') {
            self.read_plain(character, text);
        }
    }

    fn read_plain(&mut self, character: char, text: &mut Peekable<Chars>) {
        match character {
            '\\' => {
                if let Some(escaped) = text.next().filter(|next| *next != '\n') {
                    self.word().push(escaped);
                }
            }
            '$' if text.next_if_eq(&'(').is_some() => self.substitute(text, ')'),
            '`' => self.substitute(text, '`'),
            _ => self.word().push(character),
        }
    }

    fn substitute(&mut self, text: &mut Peekable<Chars>, closer: char) {
        if self.depth < DEEPEST_NESTING {
            let inner = Self {
                depth: self.depth + 1,
                ..Self::default()
            };
            self.commands.extend(inner.read(text, Some(closer)));
        }
        self.word().push_str(SUBSTITUTED);
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        if self.redirection.take() != Some('>') {
            self.command.push(word);
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        let command = mem::take(&mut self.command);
        if !command.is_empty() {
            self.commands.push(command);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_told_apart_and_keep_their_quoted_words() {
        let text = "cd 'my app' && ./a.sh 2>&1 | tee log # note\ntest \"$(./b.sh 1)\" = 2";
        let found: Vec<String> = commands_in(text)
            .iter()
            .map(|words| words.join("·"))
            .collect();
        assert_eq!(
            found,
            ["cd·my app", "./a.sh", "tee·log", "./b.sh·1", "test·$_·=·2"]
        );
    }

    #[test]
    fn text_that_is_no_shell_ends_well() {
        assert!(!commands_in(&"$(\"".repeat(100_000)).is_empty());
    }
}
