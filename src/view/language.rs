//! The page's words in the reader's language. The English text is the key, and a translation is data.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::{Display, Write};

/// Translations, by their English text.
pub type Catalog = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

impl Language {
    /// By the code that the loader settles on.
    pub fn named(code: &str) -> Language {
        if code == Language::Chinese.code() { Language::Chinese } else { Language::English }
    }

    pub fn code(self) -> &'static str {
        ["en", "zh"][self as usize]
    }

    /// For the `lang` attribute, by which a browser picks its fonts and a screen reader its voice.
    pub fn tag(self) -> &'static str {
        ["en", "zh-Hans"][self as usize]
    }

    /// Where its lessons are in the site. Its catalog is the `.json` file of the same name.
    pub fn folder(self) -> &'static str {
        ["lessons", "lang/zh"][self as usize]
    }
}

thread_local! {
    /// A wasm instance serves one element, so each element has its own.
    static CATALOG: Cell<Option<(Language, &'static Catalog)>> = const { Cell::new(None) };
}

/// `None` is English.
pub fn set(catalog: Option<(Language, &'static Catalog)>) {
    CATALOG.set(catalog);
}

pub fn current() -> Language {
    CATALOG.get().map_or(Language::English, |(language, _)| language)
}

pub fn translate(english: &'static str) -> &'static str {
    CATALOG.get().and_then(|(_, catalog)| catalog.get(english)).map_or(english, String::as_str)
}

/// Translates a text, and puts values in place of its `{names}`.
pub fn fill(english: &'static str, values: &[(&str, &dyn Display)]) -> String {
    let (mut text, mut rest) = (String::new(), translate(english));
    while let Some((before, (name, after))) =
        rest.split_once('{').and_then(|(before, after)| Some((before, after.split_once('}')?)))
    {
        let value = values.iter().find(|(other, _)| *other == name).map_or(&name as &dyn Display, |(_, value)| value);
        let _ = write!(text, "{before}{value}");
        rest = after;
    }
    text + rest
}

/// Words for the reader: `t!("Play")` is a `&'static str`, and `t!("{node} asks {other}.", node, other = id)` a `String`.
macro_rules! t {
    ($text:literal $(,)?) => {
        $crate::view::language::translate($text)
    };
    ($text:literal, $($name:ident $(= $value:expr)?),+ $(,)?) => {{
        // Has the compiler match the names with the text.
        if false {
            let _ = format_args!(concat!($text), $($name = 0),+);
        }
        $crate::view::language::fill($text, &[$((stringify!($name), &t!(@value $name $($value)?))),+])
    }};
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}

/// The first text if `n` is 1, and otherwise the second: `plural!("{n} row", "{n} rows", n = rows.len())`.
macro_rules! plural {
    ($one:literal, $other:literal, $n:ident $(= $count:expr)? $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        let number = t!(@value $n $($count)?);
        $crate::view::language::fill(
            if number == 1 { $one } else { $other },
            &[(stringify!($n), &number) $(, (stringify!($name), &t!(@value $name $($value)?)))*],
        )
    }};
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_translation_may_reorder_values_and_a_value_stays_text() {
        let say = |key: &str| t!("{node} holds {key}.", node = "n1", key);
        assert_eq!(say("{node}"), "n1 holds {node}.");
        set(Some((
            Language::Chinese,
            Box::leak(Box::new([("{node} holds {key}.".into(), "{key} 在 {node} 上。".into())].into())),
        )));
        assert_eq!(say("k"), "k 在 n1 上。");
        assert_eq!([1, 2].map(|n| plural!("{n} row", "{n} rows", n)), ["1 row", "2 rows"]);
    }
}
