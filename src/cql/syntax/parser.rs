//! The parser's cursor, and the choice of statement.

use super::lexer::{Kind, Token, error_at, tokenize, unquote};
use super::names::is_reserved;
use super::{Body, Expr, Path, Statement, Text};
use crate::cql::limits;
use crate::model::{Error, Result};

/// Valid statements that are known by their first words and not read further.
const NOT_SIMULATED: [(&str, &str); 6] = [
    ("create function,create or replace function,drop function", "User-defined functions"),
    ("create aggregate,create or replace aggregate,drop aggregate", "User-defined aggregates"),
    ("create trigger,drop trigger", "Triggers"),
    ("create materialized view,alter materialized view,drop materialized view", "Materialized views"),
    ("add identity,drop identity", "Identities"),
    ("grant,revoke,list", "Permissions"),
];

/// Reads one statement. The final semicolon is optional.
pub fn parse(text: &str) -> Result<Statement> {
    let mut parser = Parser::new(text)?;
    let body = parser.statement()?;
    while parser.eat(";") {}
    parser.finish()?;
    Ok(Statement { body, notes: parser.notes })
}

/// Reads one value as it would stand in an INSERT.
pub fn parse_term(text: &str) -> Result<Expr> {
    let mut parser = Parser::new(text)?;
    let term = parser.term()?;
    parser.finish().map(|()| term)
}

pub(super) struct Parser<'a> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    pub position: usize,
    pub nesting: usize,
    /// The greatest nesting within the term that is being read.
    pub deepest: usize,
    pub notes: Vec<&'static str>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str) -> Result<Parser<'a>> {
        let mut notes = Vec::new();
        Ok(Parser { source, tokens: tokenize(source, &mut notes)?, position: 0, nesting: 0, deepest: 0, notes })
    }

    fn finish(&self) -> Result<()> {
        if self.peek().kind == Kind::End { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    fn statement(&mut self) -> Result<Body> {
        if self.eat("select") {
            return Ok(Body::Select(self.query()?));
        }
        if let Some(modify) = self.modify()? {
            return Ok(Body::Modify(modify));
        }
        if self.eat("begin") {
            return Ok(Body::Batch(self.batch()?));
        }
        if self.eat("use") {
            return Ok(Body::Use(self.name()?));
        }
        if self.eat("truncate") {
            self.eat_any(&["table", "columnfamily"]);
            return Ok(Body::Truncate(self.path()?));
        }
        if self.eat_any(&["describe", "desc"]) {
            return Ok(Body::Describe(self.describe()?));
        }
        if let Some(role) = self.role()? {
            return Ok(Body::Role(Box::new(role)));
        }
        for (openings, feature) in NOT_SIMULATED {
            if openings.split(',').any(|opening| self.eat_words(opening)) {
                return Err(Error::not_simulated(format!("{feature} are not simulated")));
            }
        }
        self.schema_change()
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += 1;
        token
    }

    /// Whether the next token is this keyword or symbol.
    pub fn sees(&self, word: &str) -> bool {
        self.peek().text.eq_ignore_ascii_case(word)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let seen = self.sees(word);
        self.position += usize::from(seen);
        seen
    }

    pub fn eat_any(&mut self, words: &[&str]) -> bool {
        words.iter().any(|word| self.eat(word))
    }

    /// Takes all of the words, or none.
    pub fn eat_words(&mut self, words: &str) -> bool {
        let start = self.position;
        let seen = words.split(' ').all(|word| self.eat(word));
        if !seen {
            self.position = start;
        }
        seen
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("'{}'", word.to_ascii_uppercase()))) }
    }

    /// Takes `first`, which commits to the words of `rest`.
    pub fn clause(&mut self, first: &str, rest: &[&str]) -> Result<bool> {
        if !self.eat(first) {
            return Ok(false);
        }
        rest.iter().try_for_each(|word| self.expect(word)).map(|()| true)
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let token = self.peek();
        let found: String =
            if token.kind == Kind::End { "<EOF>".into() } else { token.text.chars().take(40).collect() };
        error_at(self.source, token.offset, &format!("mismatched input '{found}' expecting {what}"))
    }

    /// Goes one level deeper. The caller restores `nesting`.
    pub fn descend(&mut self) -> Result<()> {
        self.nesting += 1;
        self.deepest = self.deepest.max(self.nesting);
        limits::NESTING.check(self.nesting)
    }

    /// An operator makes an operand of the term so far, which puts all of that one level deeper.
    pub fn wrap(&mut self) -> Result<()> {
        self.deepest += 1;
        limits::NESTING.check(self.deepest)
    }

    pub fn name(&mut self) -> Result<Text> {
        let token = self.peek();
        let name = match token.kind {
            Kind::Word if token.text.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                Text::new(&token.text.to_ascii_lowercase())
            }
            Kind::Word => Text::new(token.text),
            Kind::QuotedName if token.text.chars().nth(2).is_some() => Text::new(&unquote(token.text)),
            _ => return Err(self.expected("a name")),
        };
        if token.kind == Kind::Word && is_reserved(&name) {
            return Err(self.expected(&format!("a name (a reserved word needs quotes: \"{name}\")")));
        }
        self.position += 1;
        limits::NAME.check(name.len()).map(|()| name)
    }

    pub fn path(&mut self) -> Result<Path> {
        let first = self.name()?;
        Ok(if self.eat(".") {
            Path { keyspace: Some(first), name: self.name()? }
        } else {
            Path { keyspace: None, name: first }
        })
    }

    pub fn string(&mut self) -> Result<Text> {
        if self.peek().kind != Kind::String {
            return Err(self.expected("a string"));
        }
        Ok(Text::new(&unquote(self.advance().text)))
    }

    /// One or more items.
    pub fn separated<T>(&mut self, separator: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(separator) {
                return Ok(items);
            }
        }
    }

    /// One or more names in parentheses.
    pub fn names(&mut self) -> Result<Vec<Text>> {
        self.expect("(")?;
        let names = self.separated(",", Self::name)?;
        self.expect(")").map(|()| names)
    }
}
