//! Text for people. It is written in English where it is used, and translated when it is shown.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

/// Each English template with its translation, sorted by the English.
static CHINESE: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/zh-CN.rs"));

/// A language of the interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Locale {
    #[default]
    English,
    Chinese,
}

impl Locale {
    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en-US",
            Self::Chinese => "zh-CN",
        }
    }

    fn translate(self, template: &str) -> Option<String> {
        let translations = match self {
            Self::English => return None,
            Self::Chinese => CHINESE,
        };
        let place = translations.binary_search_by_key(&template, |(english, _)| english);
        Some(translations[place.ok()?].1.to_owned())
    }

    /// The first language we speak in a list such as an `Accept-Language` header.
    pub fn negotiate(wanted: &str) -> Self {
        let spoken = |tag: &str| match language_of(tag.trim()).to_ascii_lowercase().as_str() {
            "en" => Some(Self::English),
            "zh" => Some(Self::Chinese),
            _ => None,
        };
        wanted.split(',').find_map(spoken).unwrap_or_default()
    }
}

/// `zh` for `zh-CN`.
pub fn language_of(tag: &str) -> &str {
    tag.split(['-', '_', ';']).next().unwrap_or(tag)
}

/// An English sentence with `%{name}` gaps, and what fills them. Make one with [`phrase!`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phrase {
    template: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    arguments: BTreeMap<String, Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
enum Argument {
    Text(String),
    Phrase(Phrase),
}

impl Phrase {
    #[doc(hidden)]
    pub fn new(template: &'static str, arguments: &[(&str, &dyn fmt::Display)]) -> Self {
        let mut phrase = Self {
            template: template.into(),
            arguments: BTreeMap::new(),
        };
        for (name, value) in arguments {
            phrase
                .arguments
                .insert((*name).to_owned(), Argument::Text(value.to_string()));
        }
        phrase
    }

    /// Somebody else's words, which are never translated.
    pub fn verbatim(text: impl fmt::Display) -> Self {
        Self::new("%{text}", &[("text", &text)])
    }

    /// Fills a gap with words that are translated too.
    pub fn with(mut self, name: &str, words: Self) -> Self {
        self.arguments
            .insert(name.to_owned(), Argument::Phrase(words));
        self
    }

    pub fn text(&self, locale: Locale) -> String {
        self.text_by(&|template| locale.translate(template))
    }

    /// A template that has no translation stays in English.
    pub fn text_by(&self, translate: &dyn Fn(&str) -> Option<String>) -> String {
        let mut text = String::new();
        let translation = translate(&self.template);
        let mut rest = translation.as_deref().unwrap_or(&self.template);
        while let Some((before, gap)) = rest.split_once("%{")
            && let Some((name, after)) = gap.split_once('}')
        {
            let words = match self.arguments.get(name) {
                Some(Argument::Text(words)) => words.clone(),
                Some(Argument::Phrase(phrase)) => phrase.text_by(translate),
                None => format!("%{{{name}}}"),
            };
            if let (Some(before), Some(after)) = (before.strip_suffix('`'), after.strip_prefix('`'))
            {
                text.extend([before, &crate::markup::code_span(&words)]);
                rest = after;
            } else {
                text.extend([before, &words]);
                rest = after;
            }
        }
        text + rest
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text_by(&|_| None))
    }
}

/// Builds a [`Phrase`]. Each gap is given as `name = value`, or as a variable of that name.
#[macro_export]
macro_rules! phrase {
    ($template:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::Phrase::new($template, &[$((stringify!($name), &$crate::phrase!(@value $name $($value)?))),*])
    };
    (@value $name:ident $value:expr) => { $value };
    (@value $name:ident) => { $name };
}
