//! SELECT, INSERT, UPDATE, DELETE and batches.

use super::parser::Parser;
use super::{
    Assignment, Batch, BatchKind, Expr, Guard, Literal, Modify, Operator, Part, Place, Query, Relation, Subject, Text,
    Using, Verb,
};
use crate::cql::limits;
use crate::model::{Error, ErrorKind, Result};

impl Parser<'_> {
    pub fn query(&mut self) -> Result<Box<Query>> {
        let (json, distinct) = (self.modifier("json"), self.modifier("distinct"));
        let selectors = if self.eat("*") { Vec::new() } else { self.separated(",", Self::aliased)? };
        self.expect("from")?;
        let table = self.path()?;
        let relations = if self.eat("where") { self.conjunction(Self::relation)? } else { Vec::new() };
        let group_by = if self.clause("group", &["by"])? { self.separated(",", Self::selector)? } else { Vec::new() };
        let order_by = if self.clause("order", &["by"])? { self.separated(",", Self::ordering)? } else { Vec::new() };
        let per_partition_limit =
            if self.clause("per", &["partition", "limit"])? { Some(self.integer()?) } else { None };
        let limit = if self.eat("limit") { Some(self.integer()?) } else { None };
        let allow_filtering = self.clause("allow", &["filtering"])?;
        #[rustfmt::skip]
        let query = Query {
            json, distinct, selectors, table, relations, group_by, order_by, per_partition_limit, limit, allow_filtering,
        };
        Ok(Box::new(query))
    }

    /// JSON and DISTINCT are also names of columns.
    fn modifier(&mut self, word: &str) -> bool {
        self.sees(word)
            && !["from", ",", "as"].iter().any(|next| self.ahead(1).text.eq_ignore_ascii_case(next))
            && self.eat(word)
    }

    fn aliased(&mut self) -> Result<(Expr, Option<Text>)> {
        Ok((self.selector()?, if self.eat("as") { Some(self.name()?) } else { None }))
    }

    fn ordering(&mut self) -> Result<(Text, bool)> {
        let column = self.name()?;
        if self.eat_words("ann of") {
            return Err(Error::not_simulated("Vector search is not simulated"));
        }
        Ok((column, !self.eat("asc") && self.eat("desc")))
    }

    fn integer(&mut self) -> Result<Expr> {
        let start = self.position;
        match self.constant() {
            Some(integer @ Expr::Constant(Literal::Integer, _)) => Ok(integer),
            None if self.sees("?") || self.sees(":") => self.term(),
            _ => {
                self.position = start;
                Err(self.expected("an integer"))
            }
        }
    }

    fn place(&mut self) -> Result<Place> {
        let column = self.name()?;
        let part = if self.eat("[") {
            let key = self.term()?;
            self.expect("]")?;
            Some(Box::new(Part::Element(key)))
        } else if self.eat(".") {
            Some(Box::new(Part::Field(self.name()?)))
        } else {
            None
        };
        Ok(Place { column, part })
    }

    fn conjunction(&mut self, item: fn(&mut Self) -> Result<Relation>) -> Result<Vec<Relation>> {
        let relations = self.separated("and", item)?;
        limits::RELATIONS.check(relations.len()).map(|()| relations)
    }

    fn relation(&mut self) -> Result<Relation> {
        let is_list = matches!(self.ahead(2).text, "," | ")");
        if self.sees("(") && !is_list {
            self.advance();
            self.descend()?;
            let inner = self.relation()?;
            self.nesting -= 1;
            return self.expect(")").map(|()| inner);
        }
        if self.eat_words("expr (") {
            return Err(Error::not_simulated("Custom index expressions are not simulated"));
        }
        let subject = if self.sees("(") {
            Subject::Columns(self.names()?)
        } else if self.eat("token") {
            Subject::Token(self.names()?)
        } else if self.ahead(1).text == "." {
            self.advance();
            return Err(self.expected("an operator"));
        } else {
            Subject::Place(self.place()?)
        };
        self.comparison(subject)
    }

    fn condition(&mut self) -> Result<Relation> {
        let place = self.place()?;
        self.comparison(Subject::Place(place))
    }

    fn comparison(&mut self, subject: Subject) -> Result<Relation> {
        let is_place = matches!(subject, Subject::Place(_));
        let operator = match Operator::SYMBOLS.iter().find(|(symbol, _)| self.eat(symbol)) {
            Some(&(_, operator)) => operator,
            None if !matches!(subject, Subject::Token(_)) && self.eat("in") => Operator::In,
            None if is_place && self.eat_words("contains key") => Operator::ContainsKey,
            None if is_place && self.eat("contains") => Operator::Contains,
            None if is_place && self.eat("like") => Operator::Like,
            None if is_place && self.clause("is", &["not"])? => Operator::IsNot,
            None => return Err(self.expected("an operator")),
        };
        let needs_list = operator == Operator::In || matches!(subject, Subject::Columns(_));
        let value = match self.peek().text {
            "(" if needs_list => Expr::Tuple(self.enclosed(")", false)?),
            "?" | ":" => self.term()?,
            _ if needs_list => return Err(self.expected("'('")),
            _ => self.term()?,
        };
        Ok(Relation { subject, operator, value })
    }

    /// An INSERT, UPDATE or DELETE, if one starts here.
    pub fn modify(&mut self) -> Result<Option<Modify>> {
        if self.clause("insert", &["into"])? {
            return self.insert().map(Some);
        }
        let (table, using, verb);
        if self.eat("update") {
            (table, using) = (self.path()?, self.using(true)?);
            self.expect("set")?;
            let assignments = self.separated(",", Self::assignment)?;
            check_compatible(&assignments)?;
            verb = Verb::Update(assignments);
        } else if self.eat("delete") {
            verb = Verb::Delete(if self.sees("from") { Vec::new() } else { self.separated(",", Self::place)? });
            self.expect("from")?;
            (table, using) = (self.path()?, self.using(false)?);
        } else {
            return Ok(None);
        }
        self.expect("where")?;
        let relations = self.conjunction(Self::relation)?;
        let guard = match self.eat("if") {
            true if self.eat("exists") => Some(Guard::Exists),
            true => Some(Guard::Conditions(self.conjunction(Self::condition)?)),
            false => None,
        };
        Ok(Some(Modify { table, verb, relations, using, guard }))
    }

    fn insert(&mut self) -> Result<Modify> {
        let table = self.path()?;
        let verb = if self.eat("json") {
            let json = self.string()?;
            Verb::InsertJson(json, !self.eat_words("default null") && self.eat_words("default unset"))
        } else {
            let columns = self.names()?;
            self.expect("values")?;
            self.expect("(")?;
            let values = self.separated(",", Self::term)?;
            self.expect(")")?;
            Verb::Insert(columns, values)
        };
        let guard = self.clause("if", &["not", "exists"])?.then_some(Guard::NotExists);
        Ok(Modify { table, verb, relations: Vec::new(), using: self.using(true)?, guard })
    }

    fn using(&mut self, takes_ttl: bool) -> Result<Using> {
        let mut using = Using::default();
        let mut more = self.eat("using");
        while more {
            if takes_ttl && self.eat("ttl") {
                using.ttl = Some(Box::new(self.integer()?));
            } else {
                self.expect("timestamp")?;
                using.timestamp = Some(Box::new(self.integer()?));
            }
            more = takes_ttl && self.eat("and");
        }
        Ok(using)
    }

    fn assignment(&mut self) -> Result<(Place, Assignment, Expr)> {
        let place = self.place()?;
        let whole = place.part.is_none();
        for (symbol, assignment) in [("+=", Assignment::Add), ("-=", Assignment::Subtract)] {
            if whole && self.eat(symbol) {
                return Ok((place, assignment, self.term()?));
            }
        }
        self.expect("=")?;
        let unsupported = |form: &str| {
            Error::new(ErrorKind::Syntax, format!("Only expressions of the form X = {form} are supported."))
        };
        if whole && matches!(self.ahead(1).text, "+" | "-") && self.is_column_at(0) {
            let (other, sign) = (self.name()?, self.advance().text);
            if other != place.column {
                return Err(unsupported(&format!("X {sign}<value>")));
            }
            return Ok((place, if sign == "+" { Assignment::Add } else { Assignment::Subtract }, self.term()?));
        }
        let value = self.term()?;
        if whole && self.eat("+") {
            if self.name()? != place.column {
                return Err(unsupported("<value> + X"));
            }
            return Ok((place, Assignment::Prepend, value));
        }
        Ok((place, Assignment::Set, value))
    }

    pub fn batch(&mut self) -> Result<Batch> {
        let kinds = [("unlogged", BatchKind::Unlogged), ("counter", BatchKind::Counter)];
        let kind = kinds.into_iter().find(|(word, _)| self.eat(word)).map_or(BatchKind::Logged, |(_, kind)| kind);
        self.expect("batch")?;
        let using = self.using(true)?;
        let mut statements = Vec::new();
        while let Some(statement) = self.modify()? {
            statements.push(statement);
            limits::BATCH.check(statements.len())?;
            self.eat(";");
        }
        if !self.clause("apply", &["batch"])? {
            return Err(self.expected("INSERT, UPDATE, DELETE or APPLY BATCH"));
        }
        Ok(Batch { kind, using, statements })
    }
}

/// Setting a whole column rules out any other assignment to it.
fn check_compatible(assignments: &[(Place, Assignment, Expr)]) -> Result<()> {
    let overwrites = assignments.iter().filter(|(place, how, _)| *how == Assignment::Set && place.part.is_none());
    // No table has more columns, so a longer list is refused later in any case.
    for (place, ..) in overwrites.take(limits::COLUMNS.most()) {
        if assignments.iter().filter(|(other, ..)| other.column == place.column).count() > 1 {
            let message = format!("Multiple incompatible setting of column {}", place.column);
            return Err(Error::new(ErrorKind::Syntax, message));
        }
    }
    Ok(())
}
