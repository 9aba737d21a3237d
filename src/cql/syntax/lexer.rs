//! Splits a statement into tokens. It also takes what word processors and web pages do to CQL, and notes where
//! Cassandra would not.

use crate::cql::limits;
use crate::model::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    QuotedName,
    String,
    Integer,
    Float,
    Hex,
    Uuid,
    Duration,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As written, quotes included.
    pub text: &'a str,
    pub offset: usize,
}

const CURLY_NOTE: &str = "Curly quotes were read as straight ones. Cassandra 5.0 would refuse this statement.";
pub const HASH_NOTE: &str = "# was read as the start of a comment. Cassandra 5.0 would refuse it: use -- or //.";

/// A syntax error at a byte offset, placed as Cassandra places it: lines count from 1 and columns from 0.
#[cold]
pub fn error_at(source: &str, offset: usize, message: &str) -> Error {
    let before = &source[..offset];
    let column = before.chars().rev().take_while(|&c| c != '\n').count();
    let line = 1 + before.bytes().filter(|&byte| byte == b'\n').count();
    Error::new(ErrorKind::Syntax, format!("line {line}:{column} {message}"))
}

/// The tokens of `source`, ending with [`Kind::End`].
pub fn tokenize<'a>(source: &'a str, notes: &mut Vec<&'static str>) -> Result<Vec<Token<'a>>> {
    limits::STATEMENT.check(source.len())?;
    let mut tokens = Vec::with_capacity(32);
    let mut note = |text| {
        if !notes.contains(&text) {
            notes.push(text);
        }
    };
    let mut offset = 0;
    while offset < source.len() {
        let rest = &source[offset..];
        let unclosed = |what: &str| error_at(source, offset, &format!("this {what} is never closed"));
        let line = || rest.find(['\n', '\r']).unwrap_or(rest.len());
        let (kind, length) = match rest.as_bytes() {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => (None, 1),
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', ..] => {
                let (kind, length) = alphanumeric(rest.as_bytes());
                (Some(kind), length)
            }
            [b'\'', ..] => (Some(Kind::String), quoted(rest, '\'').ok_or_else(|| unclosed("string"))?),
            [b'"', ..] => (Some(Kind::QuotedName), quoted(rest, '"').ok_or_else(|| unclosed("name"))?),
            [b'$', b'$', ..] => (Some(Kind::String), 4 + rest[2..].find("$$").ok_or_else(|| unclosed("string"))?),
            [b'-', b'-', ..] | [b'/', b'/', ..] => (None, line()),
            [b'/', b'*', ..] => (None, 4 + rest[2..].find("*/").ok_or_else(|| unclosed("comment"))?),
            [b'#', ..] => {
                note(HASH_NOTE);
                (None, line())
            }
            [b'<' | b'>' | b'!' | b'+' | b'-', b'=', ..] | [b'.', b'.', ..] => (Some(Kind::Symbol), 2),
            [0..0x80, ..] => (Some(Kind::Symbol), 1),
            _ => match rest.chars().next().unwrap_or_default() {
                open @ ('‘' | '’' | '“' | '”') => {
                    note(CURLY_NOTE);
                    let kind = if matches!(open, '‘' | '’') { Kind::String } else { Kind::QuotedName };
                    (Some(kind), curly_length(rest).ok_or_else(|| unclosed("string"))?)
                }
                blank if blank.is_whitespace() || matches!(blank, '\u{feff}' | '\u{200b}') => (None, blank.len_utf8()),
                other => (Some(Kind::Symbol), other.len_utf8()),
            },
        };
        if let Some(kind) = kind {
            tokens.push(Token { kind, text: &rest[..length], offset });
            limits::TOKENS.check(tokens.len())?;
        }
        offset += length;
    }
    tokens.push(Token { kind: Kind::End, text: "", offset });
    Ok(tokens)
}

/// The length of a quoted run in which the quote escapes itself.
fn quoted(text: &str, quote: char) -> Option<usize> {
    let mut end = 1;
    loop {
        end += text[end..].find(quote)? + 1;
        if !text[end..].starts_with(quote) {
            return Some(end);
        }
        end += 1;
    }
}

/// The length of a run in curly quotes. A quote before a letter is an apostrophe, as in ‘O’Brien’.
pub fn curly_length(text: &str) -> Option<usize> {
    let closers = if text.starts_with(['‘', '’']) { ['’', '‘', '\''] } else { ['”', '“', '"'] };
    let mut ends = text.char_indices().skip(1).filter(|(_, c)| closers.contains(c)).map(|(at, c)| at + c.len_utf8());
    ends.find(|&end| !text[end..].starts_with(char::is_alphanumeric))
}

/// Whether `bytes` start with a pattern in which `x` is a hex digit and `9` a decimal one.
fn starts_like(bytes: &[u8], pattern: &[u8]) -> bool {
    bytes.len() >= pattern.len()
        && pattern.iter().zip(bytes).all(|(wanted, byte)| match wanted {
            b'x' => byte.is_ascii_hexdigit(),
            b'9' => byte.is_ascii_digit(),
            _ => byte == wanted,
        })
}

fn alphanumeric(bytes: &[u8]) -> (Kind, usize) {
    let run = |from: usize, test: fn(&u8) -> bool| from + bytes[from..].iter().take_while(|byte| test(byte)).count();
    if bytes.get(8) == Some(&b'-') && starts_like(bytes, b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") {
        return (Kind::Uuid, 36);
    }
    match bytes {
        [b'0', b'x' | b'X', ..] => (Kind::Hex, run(2, u8::is_ascii_hexdigit)),
        [b'P', ..] if starts_like(bytes, b"P9999-99-99T99:99:99") => (Kind::Duration, 20),
        [b'0'..=b'9', ..] => {
            let whole = run(0, u8::is_ascii_digit);
            let mut end = match bytes[whole..] {
                [b'.', b'.', ..] => whole,
                [b'.', ..] => run(whole + 1, u8::is_ascii_digit),
                [b'y' | b'Y' | b'm' | b'M' | b'w' | b'W' | b'd' | b'D' | b'h' | b'H' | b's' | b'S', ..]
                | [b'u' | b'U' | b'n' | b'N', b's' | b'S', ..]
                | [0xc2, 0xb5, b's' | b'S', ..] => return (Kind::Duration, duration_length(bytes)),
                _ => whole,
            };
            if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
                end = run(end + 2, u8::is_ascii_digit);
            }
            (if end == whole { Kind::Integer } else { Kind::Float }, end)
        }
        _ => (Kind::Word, run(1, |byte| byte.is_ascii_alphanumeric() || *byte == b'_')),
    }
}

fn duration_length(bytes: &[u8]) -> usize {
    let mut end = 0;
    loop {
        match bytes[end..] {
            [0xc2, 0xb5, ..] => end += 2,
            [byte, ..] if byte.is_ascii_alphanumeric() => end += 1,
            _ => return end,
        }
    }
}

/// What a string or quoted name says.
pub fn unquote(text: &str) -> std::borrow::Cow<'_, str> {
    let mut chars = text.chars();
    let (open, _) = (chars.next(), chars.next_back());
    match (open, chars.as_str()) {
        (Some('$'), inner) => inner[1..inner.len() - 1].into(),
        (Some('\''), inner) if inner.contains('\'') => inner.replace("''", "'").into(),
        (Some('"'), inner) if inner.contains('"') => inner.replace("\"\"", "\"").into(),
        (_, inner) => inner.into(),
    }
}
