//! The pieces of a script's text, and where a statement ends. Each search stops where its piece does, so that reading a
//! script takes linear time.

use std::ops::Range;

use crate::cql;

/// The words that begin a command. Anything else is CQL.
#[rustfmt::skip]
pub(super) const COMMANDS: &[&str] = &[
    "add", "check", "client", "cluster", "config", "corrupt", "crash", "cut", "expect", "fill", "freeze", "heal",
    "latency", "lose", "node", "partition", "peek", "poweroff", "run", "settle", "skew", "skip", "slow", "start",
    "stop", "traffic", "until", "via", "wait",
    "cqlsh", "nodetool", "sstabledump",
    "capture", "clear", "cls", "consistency", "copy", "exit", "expand", "help", "history", "login", "paging", "quit",
    "serial", "show", "source", "tracing",
];

pub(super) const TOOLS: [&str; 3] = ["cqlsh", "nodetool", "sstabledump"];

#[rustfmt::skip]
pub(super) const CQL_VERBS: [&str; 15] = [
    "select", "insert", "update", "delete", "begin", "use", "create", "alter", "drop", "truncate", "describe", "desc",
    "grant", "revoke", "list",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Semicolon,
    Line,
    /// As a line, but `--` begins an option.
    ToolLine,
    /// As a line, unless its clauses plainly go on.
    Copy,
    /// A word that is neither CQL nor a command. It must not swallow the statements after it.
    Mistyped,
}

/// The length of the comment that `text` starts with, if it does.
pub(super) fn comment_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'/', b'*', ..] => Some(text[2..].find("*/").map_or(text.len(), |end| end + 4)),
        [b'-', b'-', ..] | [b'/', b'/', ..] | [b'#', ..] => Some(line_length(text)),
        _ => None,
    }
}

fn opens_comment(text: &str) -> bool {
    ["/*", "--", "//", "#"].iter().any(|mark| text.starts_with(mark))
}

/// Whether `text` is a block comment that is never closed.
pub(super) fn is_open_comment(text: &str) -> bool {
    text.strip_prefix("/*").is_some_and(|rest| !rest.contains("*/"))
}

/// The length of the quoted run that `text` starts with, if it does. An unclosed one takes all the text.
pub(super) fn quoted_length(text: &str) -> Option<usize> {
    let closed_by = |quote: &str| text[quote.len()..].find(quote).map(|end| end + 2 * quote.len());
    let length = match text.chars().next()? {
        '\'' | '"' => closed_by(&text[..1]),
        '$' if text.starts_with("$$") => closed_by("$$"),
        '‘' | '’' | '“' | '”' => cql::curly_length(text),
        _ => return None,
    };
    Some(length.unwrap_or(text.len()))
}

pub(super) fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// How many lines end in `text`, by LF, CRLF or CR.
pub(super) fn line_breaks(text: &str) -> u32 {
    let bytes = text.as_bytes();
    let ends = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    (0..bytes.len()).filter(ends).count() as u32
}

pub(super) fn first_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()]
}

/// What follows the first word and the space after it.
pub(super) fn after_word(text: &str) -> &str {
    text[first_word(text).len()..].trim_start()
}

pub(super) fn among(words: &[&'static str], word: &str) -> Option<&'static str> {
    words.iter().copied().find(|known| known.eq_ignore_ascii_case(word))
}

pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// The length of a leading `cqlsh>`, `cqlsh:demo>` or `cassandra@cqlsh>`.
pub(super) fn prompt_length(text: &str) -> Option<usize> {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_@:".contains(byte)).count();
    let prompt = text[length..].starts_with('>').then(|| &text[..length])?;
    (prompt.rsplit('@').next()?.split(':').next() == Some("cqlsh")).then_some(length + 1)
}

/// The length of a shell's `$ ` or `me@host:~$ `, of `sudo `, or of the directories before a tool's name.
pub(super) fn shell_prefix_length(text: &str) -> Option<usize> {
    let path = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_./~$-".contains(byte)).count();
    let directories =
        text[..path].rfind('/').map(|slash| slash + 1).filter(|start| TOOLS.contains(&&text[*start..path]));
    let word = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_./~$-@:#".contains(byte)).count();
    let is_prefix =
        matches!(&text[..word], "$" | "sudo") || (text[..word].contains('@') && text[..word].ends_with(['$', '#']));
    directories.or((is_prefix && text[word..].starts_with(' ')).then_some(word + 1))
}

/// Where a statement ends, and the `...` prompts within it.
#[derive(Default)]
pub(super) struct Extent {
    pub length: usize,
    pub unfinished: bool,
    pub prompts: Vec<Range<usize>>,
}

impl Ending {
    /// Whether the statement in `before` ends at the line break that `after` starts with.
    fn stops_between(self, before: &str, after: &str) -> bool {
        let next = after.trim_start_matches(is_blank);
        let word = first_word(next.trim_start_matches(['.', ' ']));
        match self {
            _ if prompt_length(next).is_some() => true,
            Ending::Semicolon => false,
            Ending::Line | Ending::ToolLine => true,
            Ending::Copy if is_open(before) => false,
            Ending::Copy => {
                !next.starts_with('(')
                    && !next.starts_with(')')
                    && among(&["from", "to", "with", "and"], word).is_none()
            }
            Ending::Mistyped => among(COMMANDS, word).or(among(&CQL_VERBS, word)).is_some(),
        }
    }
}

/// Whether a COPY so far ends in a word or sign that something must follow.
fn is_open(text: &str) -> bool {
    let last = text.trim_end().rsplit(char::is_whitespace).next().unwrap_or_default();
    last.ends_with(['(', ',', '=']) || among(&["from", "to", "with", "and"], last).is_some()
}

/// `line_end` is the length of the first line.
pub(super) fn measure(text: &str, ending: Ending, mut line_end: usize) -> Extent {
    let one_line = matches!(ending, Ending::Line | Ending::ToolLine | Ending::Mistyped);
    // The statement of a `fill` comes after its numbers.
    let after_numbers = || after_word(text).trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').trim_start();
    let cql = first_word(if first_word(text).eq_ignore_ascii_case("fill") { after_numbers() } else { text });
    let (mut extent, mut in_batch) = (Extent::default(), cql.eq_ignore_ascii_case("begin"));
    while let Some(c) = text[extent.length..].chars().next() {
        let (before, rest) = text.split_at(extent.length);
        extent.length += match c {
            ';' if !in_batch => return Extent { length: extent.length + 1, ..extent },
            '&' if !in_batch && rest[1..].trim_start_matches([' ', '\t']).starts_with([';', '\n', '\r']) => {
                return extent;
            }
            '\n' | '\r' if ending.stops_between(before, rest) => return extent,
            '\n' | '\r' => {
                let indent = rest.len() - rest.trim_start_matches(is_blank).len();
                let prompt =
                    ["...", "…"].into_iter().find(|prompt| rest[indent..].starts_with(prompt)).map_or(0, str::len);
                if prompt > 0 {
                    let line_start = rest[..indent].rfind(['\n', '\r']).unwrap_or(0) + 1;
                    let space = usize::from(rest[indent + prompt..].starts_with(' '));
                    extent.prompts.push(before.len() + line_start..before.len() + indent + prompt + space);
                }
                line_end = before.len() + indent + if one_line { line_length(&rest[indent..]) } else { 0 };
                indent + prompt
            }
            ' ' | ',' | '(' | ')' | '=' | '.' | '0'..='9' => 1,
            '-' if ending == Ending::ToolLine => 1,
            '-' | '/' | '#' if ending == Ending::Semicolon => comment_length(rest).unwrap_or(1),
            '-' | '/' | '#' if opens_comment(rest) && before.ends_with(is_blank) => return extent,
            'a'..='z' | 'A'..='Z' => {
                let word = first_word(rest);
                let next = || first_word(rest[word.len()..].trim_start_matches(|c| is_blank(c) || c == '.'));
                in_batch = in_batch && !(word.eq_ignore_ascii_case("apply") && next().eq_ignore_ascii_case("batch"));
                word.len()
            }
            _ => quoted_length(if one_line { &text[before.len()..line_end] } else { rest }).unwrap_or(c.len_utf8()),
        };
    }
    Extent { unfinished: ending == Ending::Semicolon || (ending == Ending::Copy && is_open(text)), ..extent }
}

/// The length of the lines that follow a COPY FROM STDIN, through the `\.` that ends them.
pub(super) fn input_length(text: &str) -> Option<usize> {
    let mut length = 0;
    text.split_inclusive(['\n', '\r']).find_map(|line| {
        length += line.len();
        matches!(line.trim(), "\\." | ".").then_some(length)
    })
}

/// A COPY, and the lines of input after it without the one that ends them.
pub(super) fn split_input(text: &str) -> (&str, &str) {
    let (command, rest) = text.split_at(measure(text, Ending::Copy, line_length(text)).length);
    let rest = &rest[line_length(rest)..];
    let input = ["\r\n", "\n", "\r"].iter().find_map(|end| rest.strip_prefix(end)).unwrap_or(rest);
    (
        command,
        if input_length(input).is_some() {
            input.trim_end().trim_end_matches('.').trim_end_matches('\\')
        } else {
            input
        },
    )
}
