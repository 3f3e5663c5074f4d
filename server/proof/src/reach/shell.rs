//! Splits shell text into its simple commands. It expands nothing.

use std::{iter::Peekable, mem, str::Chars};

/// Stands in a word for the output of a command.
const SUBSTITUTED: &str = "$_";
const DEEPEST_NESTING: usize = 32;

#[derive(Debug, Default, PartialEq)]
pub struct Command {
    /// Without quotes and redirections.
    pub words: Vec<String>,
    pub output: Output,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Output {
    #[default]
    Shown,
    Piped,
    /// In a variable or a file.
    Captured,
    /// In a log, or nowhere.
    PutAway,
}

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
                '|' if text.next_if_eq(&'|').is_none() => {
                    self.end_word();
                    self.command.output = Output::Piped;
                    self.end_command();
                }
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
            for mut command in inner.read(text, Some(closer)) {
                command.output = Output::Captured;
                self.commands.push(command);
            }
        }
        self.word().push_str(SUBSTITUTED);
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match self.redirection.take() {
            Some('>') if word.parse::<u8>().is_ok() => {}
            Some('>') if word == "/dev/null" || word.contains("log") => {
                self.command.output = Output::PutAway;
            }
            Some('>') => self.command.output = Output::Captured,
            _ => self.command.words.push(word),
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        let command = mem::take(&mut self.command);
        if !command.words.is_empty() {
            self.commands.push(command);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<(String, Output)> {
        let commands = commands_in(text).into_iter();
        commands
            .map(|command| (command.words.join("·"), command.output))
            .collect()
    }

    #[test]
    fn commands_are_told_apart_and_keep_their_quoted_words() {
        let found = split("cd 'my app' && ./a.sh 2>&1 | tee log # note\ntest \"$(./b.sh 1)\" = 2");
        let expected = [
            ("cd·my app", Output::Shown),
            ("./a.sh", Output::Piped),
            ("tee·log", Output::Shown),
            ("./b.sh·1", Output::Captured),
            ("test·$_·=·2", Output::Shown),
        ];
        assert_eq!(found, expected.map(|(words, to)| (words.to_owned(), to)));
    }

    #[test]
    fn text_that_is_no_shell_ends_well() {
        assert!(!commands_in(&"$(\"".repeat(100_000)).is_empty());
    }
}
