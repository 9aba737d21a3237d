//! Splits a script into statements. CQL ends with `;`, and a command with its line.

use std::rc::Rc;

/// The words that begin a command. Anything else is CQL.
pub(super) const COMMANDS: [&str; 31] = [
    "add",
    "client",
    "cluster",
    "config",
    "consistency",
    "corrupt",
    "crash",
    "cut",
    "expect",
    "fill",
    "freeze",
    "heal",
    "latency",
    "lose",
    "node",
    "nodetool",
    "partition",
    "peek",
    "poweroff",
    "run",
    "serial",
    "settle",
    "skew",
    "skip",
    "slow",
    "start",
    "stop",
    "traffic",
    "until",
    "via",
    "wait",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Where it begins, from 1.
    pub line: u32,
    pub text: Rc<str>,
    /// Its first word in lower case, unless it is CQL.
    pub command: Option<&'static str>,
    /// It was followed by `&`.
    pub background: bool,
}

/// The statements of a text, one at a time.
#[derive(Clone, Debug)]
pub struct Script {
    text: Rc<str>,
    position: usize,
    line: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Semicolon,
    Line,
    /// As a line, but `--` begins an option.
    ToolLine,
}

/// The length of the comment that `text` starts with, if it does.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("/*") {
        Some(text[2..].find("*/").map_or(text.len(), |end| end + 4))
    } else {
        (text.starts_with("--") || text.starts_with("//") || text.starts_with('#'))
            .then(|| text.find('\n').unwrap_or(text.len()))
    }
}

fn first_word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// The length of the statement that `text` starts with.
fn statement_length(text: &str, ending: Ending) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let mut in_batch = first_word(text).eq_ignore_ascii_case("begin");
    let limit = if ending == Ending::Semicolon { text.len() } else { text.find('\n').unwrap_or(text.len()) };
    while at < limit {
        let closing =
            |quote: &str| text[at + quote.len()..limit].find(quote).map_or(limit - at, |end| end + 2 * quote.len());
        at += match bytes[at] {
            b'\'' => closing("'"),
            b'"' => closing("\""),
            b'$' if text[at..].starts_with("$$") => closing("$$"),
            b';' if !in_batch => return at + 1,
            b'-' if ending == Ending::ToolLine => 1,
            b'-' | b'/' | b'#' => match comment_length(&text[at..]) {
                Some(length) if ending == Ending::Semicolon => length,
                Some(_) if at > 0 && bytes[at - 1].is_ascii_whitespace() => return at,
                _ => 1,
            },
            byte if in_batch && byte.is_ascii_alphabetic() => {
                let word = first_word(&text[at..]);
                in_batch = !(word.eq_ignore_ascii_case("apply")
                    && first_word(text[at + 5..].trim_start()).eq_ignore_ascii_case("batch"));
                word.len()
            }
            _ => 1,
        };
    }
    limit
}

impl Script {
    pub fn new(text: &str) -> Script {
        Script { text: text.into(), position: 0, line: 1 }
    }

    fn rest(&self) -> &str {
        &self.text[self.position..]
    }

    fn advance(&mut self, length: usize) {
        self.line += self.rest()[..length].bytes().filter(|&byte| byte == b'\n').count() as u32;
        self.position += length;
    }

    fn skip_blank(&mut self) {
        loop {
            let rest = self.rest();
            let blank =
                rest.len() - rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';' || c == '\u{feff}').len();
            match blank + comment_length(&rest[blank..]).unwrap_or(0) {
                0 => return,
                length => self.advance(length),
            }
        }
    }
}

impl Iterator for Script {
    type Item = Statement;

    fn next(&mut self) -> Option<Statement> {
        self.skip_blank();
        let (rest, line) = (self.rest(), self.line);
        let word = first_word(rest);
        let command = COMMANDS.into_iter().find(|command| command.eq_ignore_ascii_case(word));
        let ending = match command {
            None | Some("peek") => Ending::Semicolon,
            Some("nodetool") => Ending::ToolLine,
            Some(_) => Ending::Line,
        };
        let (text, after) = rest.split_at(statement_length(rest, ending));
        let after_mark = after.trim_start_matches([' ', '\t']).strip_prefix('&');
        let before_mark = text.trim_end().strip_suffix('&');
        let background = after_mark.or(before_mark).is_some();
        let (text, length) =
            (before_mark.unwrap_or(text).trim_end().into(), rest.len() - after_mark.unwrap_or(after).len());
        self.advance(length);
        (length > 0).then_some(Statement { line, text, command, background })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<(u32, String, bool)> {
        Script::new(text).map(|statement| (statement.line, statement.text.to_string(), statement.background)).collect()
    }

    #[test]
    fn cql_ends_with_a_semicolon_and_commands_with_their_line() {
        let script = "-- a; comment\ncrash n3 -- why\nSELECT 'a;b' /* ; */\n  FROM t; &\nadd &\nnodetool decommission --force\nUSE k";
        let expected = [
            (2, "crash n3", false),
            (3, "SELECT 'a;b' /* ; */\n  FROM t;", true),
            (5, "add", true),
            (6, "nodetool decommission --force", false),
            (7, "USE k", false),
        ];
        assert_eq!(split(script), expected.map(|(line, text, background)| (line, text.to_string(), background)));
    }

    #[test]
    fn a_batch_is_one_statement() {
        let batch = "BEGIN BATCH INSERT INTO t (apply) VALUES (1); DELETE FROM t WHERE k = 2; APPLY BATCH;";
        assert_eq!(split(&format!("{batch} heal")), [(1, batch.to_string(), false), (1, "heal".to_string(), false)]);
    }
}
