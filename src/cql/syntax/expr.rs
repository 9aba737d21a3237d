//! Terms, selectors and types. A selector is a term that may name columns.

use super::lexer::{Kind, unquote};
use super::parser::Parser;
use super::{Expr, Literal, Path, RawType, Text};
use crate::model::{Error, Result, Type};

const REMOVED_NOTE: &str = "dateOf and unixTimestampOf are gone from Cassandra 5.0, which would refuse this statement: \
    use to_timestamp and to_unix_timestamp.";

impl Parser<'_> {
    pub fn term(&mut self) -> Result<Expr> {
        self.sum(false)
    }

    pub fn selector(&mut self) -> Result<Expr> {
        self.sum(true)
    }

    fn sum(&mut self, columns: bool) -> Result<Expr> {
        let (outer, beside) = (self.nesting, std::mem::take(&mut self.deepest));
        self.descend()?;
        let mut left = self.product(columns)?;
        while let &[operator @ (b'+' | b'-')] = self.peek().text.as_bytes() {
            // `[1] + l` prepends to a list, so the name is not ours.
            if !columns && self.is_column_at(1) {
                break;
            }
            self.advance();
            self.wrap()?;
            left = Expr::Binary(operator, Box::new([left, self.product(columns)?]));
        }
        (self.nesting, self.deepest) = (outer, self.deepest.max(beside));
        Ok(left)
    }

    fn product(&mut self, columns: bool) -> Result<Expr> {
        let mut left = self.signed(columns)?;
        while let &[operator @ (b'*' | b'/' | b'%')] = self.peek().text.as_bytes() {
            self.advance();
            self.wrap()?;
            left = Expr::Binary(operator, Box::new([left, self.signed(columns)?]));
        }
        Ok(left)
    }

    fn signed(&mut self, columns: bool) -> Result<Expr> {
        if let Some(constant) = self.constant() {
            return Ok(constant);
        }
        if self.eat("-") {
            return Ok(Expr::Negate(Box::new(self.accessed(columns)?)));
        }
        self.accessed(columns)
    }

    fn accessed(&mut self, columns: bool) -> Result<Expr> {
        let mut expr = self.atom(columns)?;
        while columns && (self.sees(".") || self.sees("[")) {
            self.wrap()?;
            if self.advance().text == "." {
                expr = Expr::Field(Box::new(expr), self.name()?);
                continue;
            }
            let from = if self.sees("..") { None } else { Some(self.term()?) };
            expr = match (self.eat(".."), from) {
                (false, Some(key)) => Expr::Element(Box::new([expr, key])),
                (_, from) => {
                    Expr::Slice(Box::new((expr, from, if self.sees("]") { None } else { Some(self.term()?) })))
                }
            };
            self.expect("]")?;
        }
        Ok(expr)
    }

    /// Whether a name that is no constant and no function stands this far ahead.
    pub fn is_column_at(&mut self, distance: usize) -> bool {
        let start = self.position;
        self.position += distance;
        let found = matches!(self.peek().kind, Kind::Word | Kind::QuotedName)
            && self.constant().is_none()
            && !self.sees_call()
            && !self.sees("null");
        self.position = start;
        found
    }

    fn sees_call(&self) -> bool {
        self.ahead(1).text == "(" || self.ahead(1).text == "." && self.ahead(3).text == "("
    }

    pub fn constant(&mut self) -> Option<Expr> {
        let negative = self.peek().text == "-";
        let token = self.ahead(usize::from(negative));
        let is = |word: &str| token.text.eq_ignore_ascii_case(word);
        let (literal, text) = match token.kind {
            Kind::Integer => (Literal::Integer, token.text.into()),
            Kind::Float => (Literal::Float, token.text.into()),
            Kind::Duration => (Literal::Duration, token.text.into()),
            Kind::Word if is("nan") => (Literal::Float, "NaN".into()),
            Kind::Word if is("infinity") => (Literal::Float, "Infinity".into()),
            Kind::Word if is_iso_duration(token.text) => (Literal::Duration, token.text.into()),
            _ if negative => return None,
            Kind::Word if is("true") || is("false") => (Literal::Boolean, token.text.into()),
            Kind::String => (Literal::String, unquote(token.text)),
            Kind::Hex => (Literal::Hex, token.text.into()),
            Kind::Uuid => (Literal::Uuid, token.text.into()),
            _ => return None,
        };
        self.position += 1 + usize::from(negative);
        Some(Expr::Constant(literal, if negative { Text::new(&format!("-{text}")) } else { Text::new(&text) }))
    }

    fn atom(&mut self, columns: bool) -> Result<Expr> {
        if let Some(constant) = self.constant() {
            return Ok(constant);
        }
        let token = self.peek();
        match token.text {
            "[" => self.enclosed("]", columns).map(Expr::List),
            "{" => self.braces(columns),
            "(" => match self.hint() {
                Some(ty) => {
                    self.descend()?;
                    Ok(Expr::Hint(Box::new(ty), Box::new(self.signed(columns)?)))
                }
                None if self.ahead(1).text == ")" => Err(self.expected("a value")),
                None => self.enclosed(")", columns).map(Expr::Tuple),
            },
            "?" | ":" => Err(Error::invalid("Invalid amount of bind variables")),
            _ if self.eat("null") => Ok(Expr::Null),
            _ if matches!(token.kind, Kind::Word | Kind::QuotedName) && self.sees_call() => self.call(columns),
            _ if columns => self.name().map(Expr::Column),
            text if text.starts_with(['“', '”']) => {
                Ok(Expr::Constant(Literal::String, Text::new(&unquote(self.advance().text))))
            }
            _ if token.kind == Kind::QuotedName => Err(self.expected("a value (strings take single quotes)")),
            _ => Err(self.expected("a value")),
        }
    }

    /// `(type)` before a value.
    fn hint(&mut self) -> Option<RawType> {
        let (start, nesting) = (self.position, self.nesting);
        self.advance();
        // Looking first keeps a long list of tuples from building an error for each.
        if (self.is_column_at(0) || self.sees("set"))
            && let Ok(ty) = self.raw_type()
            && self.eat(")")
            && self.starts_value(&ty)
        {
            return Some(ty);
        }
        (self.position, self.nesting) = (start, nesting);
        None
    }

    fn starts_value(&self, ty: &RawType) -> bool {
        let next = self.peek();
        match next.kind {
            Kind::Symbol if next.text == "-" => !matches!(ty, RawType::User(_)),
            Kind::Symbol => matches!(next.text, "(" | "[" | "{" | "?"),
            Kind::End => false,
            _ => !self.sees("from") && !self.sees("as"),
        }
    }

    /// Skips the opening bracket and reads items up to `close`.
    pub fn enclosed(&mut self, close: &str, columns: bool) -> Result<Vec<Expr>> {
        self.advance();
        if self.eat(close) {
            return Ok(Vec::new());
        }
        let items = self.separated(",", if columns { Self::selector } else { Self::term })?;
        self.expect(close).map(|()| items)
    }

    fn braces(&mut self, columns: bool) -> Result<Expr> {
        self.advance();
        let mut items = Vec::new();
        let mut is_map = false;
        while !self.eat("}") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            let is_field = self.ahead(1).text == ":" && self.is_column_at(0);
            items.push(if is_field { Expr::Column(self.name()?) } else { self.sum(columns)? });
            is_map |= items.len() == 1 && self.sees(":");
            if is_map {
                self.expect(":")?;
                items.push(self.sum(columns)?);
            }
        }
        Ok(if is_map { Expr::Map(items) } else { Expr::Set(items) })
    }

    fn call(&mut self, columns: bool) -> Result<Expr> {
        let counts_rows = self.ahead(2).text == "*" || self.ahead(2).kind == Kind::Integer;
        if columns && counts_rows && self.sees("count") && self.ahead(3).text == ")" {
            self.position += 4;
            return Ok(Expr::CountRows);
        }
        if self.eat_words("cast (") {
            let inner = self.sum(columns)?;
            self.expect("as")?;
            let native = Type::native(&self.peek().text.to_ascii_lowercase());
            let ty = native.ok_or_else(|| self.expected("a native type"))?;
            self.advance();
            return self.expect(")").map(|()| Expr::Cast(Box::new(inner), ty));
        }
        if (self.sees("dateof") || self.sees("unixtimestampof")) && !self.notes.contains(&REMOVED_NOTE) {
            self.notes.push(REMOVED_NOTE);
        }
        let function = if self.eat("token") { Path { keyspace: None, name: "token".into() } } else { self.path()? };
        Ok(Expr::Call(Box::new(function), self.enclosed(")", columns)?))
    }

    pub fn raw_type(&mut self) -> Result<RawType> {
        if self.peek().kind == Kind::String {
            return Err(Error::not_simulated("Custom types are not simulated"));
        }
        let word = self.peek().text.to_ascii_lowercase();
        if let Some(native) = Type::native(&word) {
            self.advance();
            return Ok(RawType::Native(native));
        }
        if self.ahead(1).text != "<" || !matches!(&*word, "list" | "set" | "map" | "tuple" | "vector" | "frozen") {
            return self.path().map(RawType::User);
        }
        self.position += 2;
        self.descend()?;
        let ty = match &*word {
            "tuple" => RawType::Tuple(self.separated(",", Self::raw_type)?),
            "list" => RawType::List(Box::new(self.raw_type()?)),
            "set" => RawType::Set(Box::new(self.raw_type()?)),
            "frozen" => RawType::Frozen(Box::new(self.raw_type()?)),
            _ => {
                let first = self.raw_type()?;
                self.expect(",")?;
                if word == "map" {
                    RawType::Map(Box::new([first, self.raw_type()?]))
                } else {
                    let dimension = self.peek().text.parse().map_err(|_| self.expected("a dimension"))?;
                    self.advance();
                    RawType::Vector(Box::new(first), dimension)
                }
            }
        };
        self.nesting -= 1;
        self.expect(">").map(|()| ty)
    }
}

/// Whether a word is like `P1Y2M` or `PT30S`.
fn is_iso_duration(word: &str) -> bool {
    let Some(rest) = word.strip_prefix('P') else { return false };
    rest.trim_start_matches('T').starts_with(|c: char| c.is_ascii_digit())
        && !rest.ends_with(|c: char| c.is_ascii_digit())
        && rest.bytes().all(|byte| b"0123456789YMWDTHS".contains(&byte))
}
