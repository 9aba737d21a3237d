//! Splits a script into statements. CQL ends with `;`, and a command with its line.
//!
//! It takes text as people paste it: with prompts, with `bin/` before a tool, and without the last semicolon.

use std::ops::Range;
use std::rc::Rc;

use crate::cql;
use crate::node::Verb;

/// The words that begin a command. Anything else is CQL.
#[rustfmt::skip]
pub(super) const COMMANDS: &[&str] = &[
    "add", "check", "client", "cluster", "config", "corrupt", "crash", "cut", "expect", "fill", "freeze", "heal", "latency", "lose", "node", "partition", "peek", "poweroff", "run", "settle", "skew", "skip", "slow", "start", "stop",
    "traffic", "until", "via", "wait",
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

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Where it begins, from 1.
    pub line: u32,
    pub text: Rc<str>,
    /// Its first word in lower case, unless it is CQL.
    pub command: Option<&'static str>,
    /// It was followed by `&`.
    pub background: bool,
    /// The files that SOURCE went through to reach it, its own last.
    pub sources: Vec<Rc<str>>,
    /// A `#` comment stood beside it, the first in its script.
    pub(super) hash_comment: bool,
    /// The text ran out before the statement's end.
    unfinished: bool,
}

/// The statements of a text, one at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    text: Rc<str>,
    position: usize,
    line: u32,
    pub(super) sources: Vec<Rc<str>>,
    /// Its statements come before the rest of this one's.
    included: Option<Box<Script>>,
    /// `Some` from the first `#` comment on, and true once a statement has carried the news.
    hash_reported: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Semicolon,
    Line,
    /// As a line, but `--` begins an option.
    ToolLine,
    /// As a line, unless its clauses plainly go on.
    Copy,
    /// A word that is neither CQL nor a command. It must not swallow the statements after it.
    Mistyped,
}

impl Statement {
    /// The statement with just this text, which need not be split off from others.
    pub fn verbatim(text: Rc<str>, line: u32, background: bool) -> Statement {
        let command = command_of(&text).0;
        Statement { line, text, command, background, sources: Vec::new(), hash_comment: false, unfinished: false }
    }

    /// Whether its text, among other lines of a file, gives this statement again, whatever line ends the file gets.
    pub fn reads_back(&self) -> bool {
        let is_open =
            |line: &str| line.contains("$$") || ['\'', '"'].iter().any(|&quote| line.matches(quote).count() % 2 == 1);
        let is_fragile = self.text.contains(|c: char| c.is_control() && !"\n\t".contains(c))
            || (self.text.contains('\n') && self.text.lines().any(is_open));
        let mut script = Script::new(&format!("{}{}\n@", self.text, if self.background { " &" } else { "" }));
        let is_same = |read: Statement| (&read.text, read.background) == (&self.text, self.background);
        !is_fragile && script.next().is_some_and(is_same) && script.next().is_some_and(|next| &*next.text == "@")
    }
}

/// The command that a text begins with, or else its CQL verb.
fn command_of(text: &str) -> (Option<&'static str>, Option<&'static str>) {
    let word = first_word(text);

    let identity = || among(&["add"], word).filter(|_| word_after(text, 1).eq_ignore_ascii_case("identity"));
    match among(&CQL_VERBS, word).or_else(identity) {
        Some("drop") if Verb::parse(word_after(text, 1)).is_some() => (Some("drop"), None),
        None => (among(COMMANDS, word).or(["?", "@"].into_iter().find(|sign| text.starts_with(sign))), None),
        verb => (None, verb),
    }
}

/// Whether a console should wait for another line before running `text`.
pub fn is_unfinished(text: &str) -> bool {
    Script::new(text).last().is_some_and(|statement| statement.unfinished)
}

/// Where the comments between statements are.
pub(super) fn comments(text: &str) -> Vec<Range<usize>> {
    let (mut script, mut found) = (Script::new(text), Vec::new());
    loop {
        script.skip_blank(&mut |range| found.push(range));
        if script.own_next().is_none() {
            return found;
        }
    }
}

/// The length of the comment that `text` starts with, if it does.
pub(super) fn comment_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'/', b'*', ..] => Some(text[2..].find("*/").map_or(text.len(), |end| end + 4)),
        [b'-', b'-', ..] | [b'/', b'/', ..] | [b'#', ..] => Some(line_length(text)),
        _ => None,
    }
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

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

pub(super) fn first_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()]
}

/// The word that follows `count` others.
fn word_after(text: &str, count: usize) -> &str {
    text.split_whitespace().nth(count).map_or("", first_word)
}

pub(super) fn among(words: &[&'static str], word: &str) -> Option<&'static str> {
    words.iter().copied().find(|known| known.eq_ignore_ascii_case(word))
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// The length of a leading `cqlsh>`, `cqlsh:demo>` or `cassandra@cqlsh>`.
fn prompt_length(text: &str) -> Option<usize> {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_@:".contains(byte)).count();
    let prompt = text[length..].starts_with('>').then(|| &text[..length])?;
    (prompt.rsplit('@').next()?.split(':').next() == Some("cqlsh")).then_some(length + 1)
}

/// The length of a shell's `$ ` or `me@host:~$ `, of `sudo `, or of the directories before a tool's name.
fn shell_prefix_length(text: &str) -> Option<usize> {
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
struct Extent {
    length: usize,
    unfinished: bool,
    prompts: Vec<Range<usize>>,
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

fn measure(text: &str, ending: Ending) -> Extent {
    let one_line = matches!(ending, Ending::Line | Ending::ToolLine | Ending::Mistyped);
    // The statement of a `fill` comes after its numbers.
    let cql = if first_word(text).eq_ignore_ascii_case("fill") { word_after(text, 2) } else { first_word(text) };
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
                indent + prompt
            }
            ' ' | ',' | '(' | ')' | '=' | '.' | '0'..='9' => 1,
            '-' if ending == Ending::ToolLine => 1,
            '-' | '/' | '#' => match comment_length(rest) {
                Some(length) if ending == Ending::Semicolon => length,
                Some(_) if before.ends_with(is_blank) => return extent,
                _ => 1,
            },
            'a'..='z' | 'A'..='Z' => {
                let word = first_word(rest);
                let next = || first_word(rest[word.len()..].trim_start_matches(|c| is_blank(c) || c == '.'));
                in_batch = in_batch && !(word.eq_ignore_ascii_case("apply") && next().eq_ignore_ascii_case("batch"));
                word.len()
            }
            _ => quoted_length(rest).map_or(c.len_utf8(), |n| if one_line { line_length(&rest[..n]) } else { n }),
        };
    }
    Extent { unfinished: ending == Ending::Semicolon || (ending == Ending::Copy && is_open(text)), ..extent }
}

/// The length of the lines that follow a COPY FROM STDIN, through the `\.` that ends them.
fn input_length(text: &str) -> Option<usize> {
    let mut length = 0;
    text.split_inclusive('\n').find_map(|line| {
        length += line.len();
        matches!(line.trim(), "\\." | ".").then_some(length)
    })
}

/// A COPY, and the lines of input after it without the one that ends them.
pub(super) fn split_input(text: &str) -> (&str, &str) {
    let (command, rest) = text.split_at(measure(text, Ending::Copy).length);
    let input = rest.split_once('\n').map_or("", |(_, input)| input);
    (
        command,
        if input_length(input).is_some() {
            input.trim_end().trim_end_matches('.').trim_end_matches('\\')
        } else {
            input
        },
    )
}

impl Script {
    pub fn new(text: &str) -> Script {
        Script { text: text.into(), position: 0, line: 1, sources: Vec::new(), included: None, hash_reported: None }
    }

    /// What the first statement of a text begins with, up to a space.
    pub fn first_word_of(text: &str) -> &str {
        let mut rest = text.trim_start_matches(is_blank);
        while let Some(length) = comment_length(rest) {
            rest = rest[length..].trim_start_matches(is_blank);
        }
        rest.split(is_blank).next().unwrap_or_default()
    }

    /// Puts another script's statements next.
    pub fn include(&mut self, other: Script) {
        match &mut self.included {
            Some(included) => included.include(other),
            None => self.included = Some(Box::new(other)),
        }
    }

    fn rest(&self) -> &str {
        &self.text[self.position..]
    }

    fn advance(&mut self, length: usize) {
        self.line += self.rest()[..length].bytes().filter(|&byte| byte == b'\n').count() as u32;
        self.position += length;
    }

    fn skip_blank(&mut self, on_comment: &mut dyn FnMut(Range<usize>)) {
        loop {
            self.advance(self.rest().len() - self.rest().trim_start_matches(|c| is_blank(c) || c == ';').len());
            self.notice_hash();
            let rest = self.rest();
            let comment = comment_length(rest).inspect(|length| on_comment(self.position..self.position + length));
            let Some(length) = comment.or_else(|| prompt_length(rest)).or_else(|| shell_prefix_length(rest)) else {
                return;
            };
            self.advance(length);
        }
    }

    fn notice_hash(&mut self) {
        if self.rest().trim_start_matches([' ', '\t']).starts_with('#') {
            self.hash_reported.get_or_insert(false);
        }
    }

    fn own_next(&mut self) -> Option<Statement> {
        self.skip_blank(&mut drop);
        let (rest, line) = (Some(self.rest()).filter(|rest| !rest.is_empty())?, self.line);
        let (command, verb) = command_of(rest);
        let ending = match command.or(verb) {
            None => Ending::Mistyped,
            Some("copy") => Ending::Copy,
            Some(tool) if TOOLS.contains(&tool) => Ending::ToolLine,
            Some("desc" | "describe") => Ending::Line,
            Some(word) if verb.is_some() || word == "peek" => Ending::Semicolon,
            Some(_) => Ending::Line,
        };
        let Extent { mut length, mut unfinished, prompts } = match command {
            Some("@") => Extent { length: line_length(rest), ..Extent::default() },
            _ => measure(rest, ending),
        };
        if ending == Ending::Copy && super::copy::reads_input(&rest[..length]) {
            let input = input_length(&rest[length..]);
            (length, unfinished) = (input.map_or(rest.len(), |input| length + input), input.is_none());
        }
        let (text, after) = rest.split_at(length);
        let after_mark = after.trim_start_matches([' ', '\t']).strip_prefix('&');
        let before_mark = text.trim_end().strip_suffix('&');
        let background = after_mark.or(before_mark).is_some();
        let (text, length) =
            (without(before_mark.unwrap_or(text), &prompts), rest.len() - after_mark.unwrap_or(after).len());
        self.advance(length);
        match self.rest().trim_start_matches([' ', '\t']) {
            // No server would see a comment on a command's line.
            comment if comment.starts_with('#') && command.is_some() => self.advance(line_length(self.rest())),
            _ => self.notice_hash(),
        }
        let hash_comment =
            command.is_none() && self.hash_reported.as_mut().is_some_and(|reported| !std::mem::replace(reported, true));
        Some(Statement { line, text, command, background, sources: self.sources.clone(), hash_comment, unfinished })
    }
}

fn without(text: &str, prompts: &[Range<usize>]) -> Rc<str> {
    let Some(last) = prompts.last() else { return text.trim_end().into() };
    let starts = std::iter::once(0).chain(prompts.iter().map(|prompt| prompt.end));
    let kept: String = starts.zip(prompts).map(|(start, prompt)| &text[start..prompt.start]).collect();
    (kept + text.get(last.end..).unwrap_or_default()).trim_end().into()
}

impl Iterator for Script {
    type Item = Statement;

    fn next(&mut self) -> Option<Statement> {
        self.included.as_mut().and_then(Iterator::next).or_else(|| {
            self.included = None;
            self.own_next()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<(u32, String, bool)> {
        Script::new(text).map(|statement| (statement.line, statement.text.to_string(), statement.background)).collect()
    }

    fn texts(text: &str) -> Vec<String> {
        split(text).into_iter().map(|(_, text, _)| text).collect()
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
    fn an_ampersand_can_stand_for_the_semicolon_or_before_it() {
        let expected = [(1, "USE a", true), (2, "USE b", true), (3, "add", true), (3, "wait", false)];
        let expected = expected.map(|(line, text, background)| (line, text.to_string(), background));
        assert_eq!(split("USE a &\nUSE b &;\nadd &; wait"), expected);
    }

    #[test]
    fn a_batch_is_one_statement() {
        let batch = "BEGIN BATCH INSERT INTO t (apply) VALUES (1); DELETE FROM t WHERE k = 2; APPLY BATCH;";
        assert_eq!(texts(&format!("{batch} heal")), [batch, "heal"]);
    }

    #[test]
    fn prompts_and_paths_are_left_out() {
        let pasted = "\u{feff}$ ./bin/cqlsh\r\ncqlsh> USE k\r\nme@cqlsh:k> SELECT '\n...'\r\n     ... FROM t;\r\ncqlsh:k>\u{a0}DESC t\r\nbin/nodetool ring";
        assert_eq!(texts(pasted), ["cqlsh", "USE k", "SELECT '\n...'\r\nFROM t;", "DESC t", "nodetool ring"]);
        assert_eq!(texts("SELECT ‘a;b’; USE k;"), ["SELECT ‘a;b’;", "USE k;"]);
    }

    #[test]
    fn a_mistyped_word_swallows_no_other_statement() {
        assert_eq!(
            texts("crahs n3's\nrun 5s\nSELEKT *\nFROM t;\nheal"),
            ["crahs n3's", "run 5s", "SELEKT *\nFROM t;", "heal"]
        );
    }

    #[test]
    fn copy_runs_over_lines_and_takes_its_input() {
        let (long, input) = ("COPY t (a,\n b\n)\nFROM 'x;y'\nWITH HEADER = true", "COPY t FROM STDIN;\n1,it's\n\\.");
        assert_eq!(texts(&format!("{long}\n{input}\nheal")), [long, input, "heal"]);
    }

    #[test]
    fn a_console_waits_only_for_what_is_open() {
        for open in
            ["SELECT * FROM t", "heal\nINSERT ';", "BEGIN BATCH DELETE x;", "COPY t FROM STDIN;\n1", "peek n1 SELECT"]
        {
            assert!(is_unfinished(open), "{open}");
        }
        for closed in ["", "-- why", "USE k; -- why", "nodetool status", "DESCRIBE TABLES", "oops", "COPY t TO STDOUT"]
        {
            assert!(!is_unfinished(closed), "{closed}");
        }
    }
}
