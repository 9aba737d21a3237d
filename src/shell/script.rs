//! Splits a script into statements. CQL ends with `;`, and a command with its line.
//!
//! It takes text as people paste it: with prompts, with `bin/` before a tool, and without the last semicolon.

use std::ops::Range;
use std::rc::Rc;

use super::scan::{
    COMMANDS, CQL_VERBS, Ending, Extent, TOOLS, after_word, among, comment_length, first_word, input_length, is_blank,
    is_open_comment, line_breaks, line_length, measure, prompt_length, shell_prefix_length,
};
use crate::cql::Limit;
use crate::model::Result;
use crate::node::Verb;

const NESTING: Limit = Limit("SOURCE and cqlsh -e may nest", 8, "deep");

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Where it begins, from 1.
    pub line: u32,
    pub text: Rc<str>,
    /// Its first word in lower case, unless it is CQL.
    pub command: Option<&'static str>,
    /// It was followed by `&`.
    pub background: bool,
    /// The files that SOURCE went through to reach it, its own last. `None` is a `cqlsh -e`.
    pub(super) sources: Vec<Option<Rc<str>>>,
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
    /// Where the line of the last statement ends. It is found once for all the statements on that line.
    line_end: usize,
    sources: Vec<Option<Rc<str>>>,
    /// Its statements come before the rest of this one's.
    included: Option<Box<Script>>,
    /// `Some` from the first `#` comment on, and true once a statement has carried the news.
    hash_reported: Option<bool>,
}

impl Statement {
    /// The statement with just this text, which need not be split off from others.
    pub fn verbatim(text: Rc<str>, line: u32, background: bool) -> Statement {
        let command = command_of(&text).0;
        Statement { line, text, command, background, sources: Vec::new(), hash_comment: false, unfinished: false }
    }

    /// The script that it brings in: a file's, or one that it holds itself.
    pub(super) fn nested(&self, text: &str, file: Option<&str>) -> Result<Script> {
        NESTING.check(self.sources.len() + 1)?;
        Ok(Script { sources: self.sources.iter().cloned().chain([file.map(Rc::from)]).collect(), ..Script::new(text) })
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
    let (word, second) = (first_word(text), || first_word(after_word(text)));
    let identity = || among(&["add"], word).filter(|_| second().eq_ignore_ascii_case("identity"));
    match among(&CQL_VERBS, word).or_else(identity) {
        Some("drop") if Verb::parse(second()).is_some() => (Some("drop"), None),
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

impl Script {
    pub fn new(text: &str) -> Script {
        Script {
            text: text.into(),
            position: 0,
            line: 1,
            line_end: 0,
            sources: Vec::new(),
            included: None,
            hash_reported: None,
        }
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
        self.line += line_breaks(&self.rest()[..length]);
        // Only the whole of a CRLF counts.
        self.line -= u32::from(self.rest()[..length].ends_with('\r') && self.rest()[length..].starts_with('\n'));
        self.position += length;
    }

    fn skip_blank(&mut self, on_comment: &mut dyn FnMut(Range<usize>)) {
        loop {
            self.advance(self.rest().len() - self.rest().trim_start_matches(|c| is_blank(c) || c == ';').len());
            self.notice_hash();
            let rest = self.rest();
            // One that is never closed becomes a statement, so that what it hides is not skipped in silence.
            let comment = comment_length(rest).filter(|_| !is_open_comment(rest));
            let comment = comment.inspect(|length| on_comment(self.position..self.position + length));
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
        if self.line_end <= self.position {
            self.line_end = self.position + line_length(self.rest());
        }
        let line_end = self.line_end - self.position;
        let (rest, line) = (Some(self.rest()).filter(|rest| !rest.is_empty())?, self.line);
        let (command, verb) = command_of(rest);
        let ending = match command.or(verb) {
            None if rest.starts_with("/*") => Ending::Semicolon,
            None => Ending::Mistyped,
            Some("copy") => Ending::Copy,
            Some(tool) if TOOLS.contains(&tool) => Ending::ToolLine,
            Some("desc" | "describe") => Ending::Line,
            Some(word) if verb.is_some() || word == "peek" => Ending::Semicolon,
            Some(_) => Ending::Line,
        };
        let Extent { mut length, mut unfinished, prompts } = match command {
            Some("@") => Extent { length: line_end, ..Extent::default() },
            _ => measure(rest, ending, line_end),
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
    fn every_kind_of_line_end_counts_once() {
        for end in ["\n", "\r\n", "\r"] {
            let script = ["-- one", "heal", "COPY t FROM STDIN;", "1", "\\.", "", "USE", "k;", "heal"].join(end);
            assert_eq!(Script::new(&script).map(|statement| statement.line).collect::<Vec<_>>(), [2, 3, 7, 9]);
        }
    }

    #[test]
    fn a_comment_that_is_never_closed_is_a_statement() {
        assert_eq!(texts("heal\n/* oops\ncrash n1;\nheal"), ["heal", "/* oops\ncrash n1;\nheal"]);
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
