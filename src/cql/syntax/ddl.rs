//! CREATE, ALTER, DROP and DESCRIBE.

use std::collections::BTreeMap;

use super::parser::Parser;
use super::{
    Alteration, Body, ColumnDefinition, Describe, Expr, IndexDefinition, Path, Properties, Property, SchemaChange,
    TableDefinition, Text, Topic,
};
use crate::model::{Error, ErrorKind, IndexTarget, Result, Type};

const COMPACT_NOTE: &str = "COMPACT STORAGE is not simulated: the table is created as an ordinary one.";

const TOPICS: [(&str, Topic); 19] = [
    ("cluster", Topic::Cluster),
    ("full schema", Topic::FullSchema),
    ("schema", Topic::Schema),
    ("keyspaces", Topic::Keyspaces),
    ("only keyspace", Topic::OnlyKeyspace),
    ("keyspace", Topic::Keyspace),
    ("tables", Topic::Tables),
    ("columnfamilies", Topic::Tables),
    ("table", Topic::Table),
    ("columnfamily", Topic::Table),
    ("types", Topic::Types),
    ("type", Topic::Type),
    ("index", Topic::Index),
    ("functions", Topic::Functions),
    ("aggregates", Topic::Functions),
    ("materialized view", Topic::Missing("Materialized view")),
    ("function", Topic::Missing("User defined function")),
    ("aggregate", Topic::Missing("User defined aggregate")),
    ("only schema", Topic::OnlyKeyspace),
];

impl Parser<'_> {
    pub fn schema_change(&mut self) -> Result<Body> {
        let Some(verb) = ["create", "alter", "drop"].into_iter().find(|verb| self.eat(verb)) else {
            return Err(self.expected("a statement, such as SELECT, INSERT or CREATE"));
        };
        let custom = verb == "create" && self.eat_words("custom index");
        let object = match () {
            () if custom || verb != "alter" && self.eat("index") => "index",
            () if self.eat_any(&["keyspace", "schema"]) => "keyspace",
            () if self.eat_any(&["table", "columnfamily"]) => "table",
            () if self.eat("type") => "type",
            () => return Err(self.expected("KEYSPACE, TABLE, TYPE or INDEX")),
        };
        let lenient = self.leniency(verb == "create")?;
        if (verb, object) == ("create", "index") {
            let (table, index) = self.index(custom)?;
            return Ok(Body::Schema(table, lenient, Box::new(SchemaChange::CreateIndex(index))));
        }
        if object == "type"
            && Type::native(&self.peek().text.to_ascii_lowercase()).is_some()
            && self.ahead(1).text != "."
        {
            return Err(self.expected("a name that no native type has"));
        }
        let path = if object == "keyspace" {
            self.name().map(|name| Path { keyspace: Some(name.clone()), name })?
        } else {
            self.path()?
        };
        let change = match (verb, object) {
            ("drop", "keyspace") => SchemaChange::DropKeyspace,
            ("drop", "table") => SchemaChange::DropTable,
            ("drop", "type") => SchemaChange::DropType,
            ("drop", _) => SchemaChange::DropIndex,
            (_, "keyspace") => {
                self.expect("with")?;
                let change = if verb == "create" { SchemaChange::CreateKeyspace } else { SchemaChange::AlterKeyspace };
                change(self.properties()?)
            }
            ("create", "table") => SchemaChange::CreateTable(self.table()?),
            ("create", _) => SchemaChange::CreateType(self.columns(false)?.columns),
            _ => {
                let (alteration, lenient) = self.alteration(object == "table")?;
                (if object == "table" { SchemaChange::AlterTable } else { SchemaChange::AlterType })(
                    alteration, lenient,
                )
            }
        };
        Ok(Body::Schema(path, lenient, Box::new(change)))
    }

    /// IF NOT EXISTS before what is new, IF EXISTS before what is not.
    fn leniency(&mut self, new: bool) -> Result<bool> {
        self.clause("if", if new { &["not", "exists"] } else { &["exists"] })
    }

    fn table(&mut self) -> Result<TableDefinition> {
        let mut table = self.columns(true)?;
        let mut more = self.eat("with");
        while more {
            if self.eat_words("compact storage") {
                self.notes.push(COMPACT_NOTE);
            } else if self.clause("clustering", &["order", "by", "("])? {
                table.order.extend(self.separated(",", |parser| {
                    let name = parser.name()?;
                    Ok((name, parser.eat("desc") || parser.expect("asc").map(|()| false)?))
                })?);
                self.expect(")")?;
            } else {
                self.property(&mut table.properties)?;
            }
            more = self.eat("and");
        }
        Ok(table)
    }

    /// The parenthesized list of a table or a type. As in Cassandra, spare commas do no harm.
    fn columns(&mut self, is_table: bool) -> Result<TableDefinition> {
        let mut table = TableDefinition::default();
        self.expect("(")?;
        loop {
            if is_table && self.clause("primary", &["key", "("])? {
                let partition_key = if self.sees("(") { self.names()? } else { vec![self.name()?] };
                let clustering = if self.eat(",") { self.separated(",", Self::name)? } else { Vec::new() };
                self.expect(")")?;
                table.primary_keys.push((partition_key, clustering));
            } else {
                let column = if is_table { self.column()? } else { self.field()? };
                if is_table && self.clause("primary", &["key"])? {
                    table.primary_keys.push((vec![column.name.clone()], Vec::new()));
                }
                table.columns.push(column);
            }
            if !self.sees(")") {
                self.expect(",")?;
                while self.eat(",") {}
            }
            if self.eat(")") {
                return Ok(table);
            }
        }
    }

    fn field(&mut self) -> Result<ColumnDefinition> {
        Ok(ColumnDefinition { name: self.name()?, ty: self.raw_type()?, is_static: false })
    }

    fn column(&mut self) -> Result<ColumnDefinition> {
        let column = self.field()?;
        let is_static = self.eat("static");
        self.refuse_masking()?;
        Ok(ColumnDefinition { is_static, ..column })
    }

    fn refuse_masking(&mut self) -> Result<()> {
        if self.eat_words("masked with") || self.eat_words("drop masked") {
            return Err(Error::not_simulated("Dynamic data masking is not simulated"));
        }
        Ok(())
    }

    fn alteration(&mut self, is_table: bool) -> Result<(Alteration, bool)> {
        let verbs = &["add", "rename", "alter", "drop", "with"][..if is_table { 5 } else { 3 }];
        let Some(&verb) = verbs.iter().find(|verb| self.eat(verb)) else {
            return Err(self.expected(if is_table { "ADD, DROP, RENAME or WITH" } else { "ADD or RENAME" }));
        };
        let lenient = self.leniency(verb == "add")?;
        let alteration = match verb {
            "add" if !is_table => Alteration::Add(vec![self.field()?]),
            "add" if self.eat("(") => {
                let columns = self.separated(",", Self::column)?;
                self.expect(")").map(|()| Alteration::Add(columns))?
            }
            "add" => Alteration::Add(vec![self.column()?]),
            "rename" => Alteration::Rename(self.separated("and", |parser| {
                let old = parser.name()?;
                parser.expect("to")?;
                Ok((old, parser.name()?))
            })?),
            "alter" => {
                self.name()?;
                self.refuse_masking()?;
                self.expect("type")?;
                self.raw_type().map(|_| Alteration::Retype)?
            }
            "drop" if self.eat_words("compact storage") => {
                return Err(Error::invalid("DROP COMPACT STORAGE is disabled. Enable in cassandra.yaml to use."));
            }
            "drop" => {
                let names = if self.sees("(") { self.names()? } else { vec![self.name()?] };
                if self.clause("using", &["timestamp"])? {
                    self.term()?;
                }
                Alteration::Drop(names)
            }
            _ => Alteration::With(self.properties()?),
        };
        Ok((alteration, lenient))
    }

    fn index(&mut self, custom: bool) -> Result<(Path, IndexDefinition)> {
        let name = if self.sees("on") { None } else { Some(self.name()?) };
        self.expect("on")?;
        let table = self.path()?;
        self.expect("(")?;
        let targets = if self.sees(")") { Vec::new() } else { self.separated(",", Self::index_target)? };
        self.expect(")")?;
        let class = if self.eat("using") { Some(self.string()?) } else { None };
        let properties = if self.eat("with") { self.properties()? } else { Vec::new() };
        Ok((table, IndexDefinition { name, custom, targets, class, properties }))
    }

    fn index_target(&mut self) -> Result<(Text, IndexTarget)> {
        use IndexTarget::{Entries, Full, Keys, Simple, Values};
        let forms = [("values (", Values), ("keys (", Keys), ("entries (", Entries), ("full (", Full)];
        let target = forms.into_iter().find(|(words, _)| self.eat_words(words)).map_or(Simple, |(_, target)| target);
        let column = self.name()?;
        if target != Simple {
            self.expect(")")?;
        }
        Ok((column, target))
    }

    fn properties(&mut self) -> Result<Properties> {
        let mut properties = Vec::new();
        loop {
            self.property(&mut properties)?;
            if !self.eat("and") {
                return Ok(properties);
            }
        }
    }

    fn property(&mut self, properties: &mut Properties) -> Result<()> {
        let name = self.name()?;
        self.expect("=")?;
        let value = if self.eat("{") {
            let mut entries = BTreeMap::new();
            while !self.eat("}") {
                if !entries.is_empty() {
                    self.expect(",")?;
                }
                let key = self.constant_text()?;
                self.expect(":")?;
                if entries.insert(key.to_string(), self.constant_text()?.to_string()).is_some() {
                    return Err(Error::new(ErrorKind::Syntax, format!("Multiple definition for property {key}")));
                }
            }
            Property::Map(entries)
        } else if self.is_column_at(0) {
            Property::Simple(self.name()?)
        } else {
            Property::Simple(self.constant_text()?)
        };
        // There are few known properties, so a long list is refused later in any case.
        if properties.iter().take(100).any(|(known, _)| *known == name) {
            return Err(Error::new(ErrorKind::Syntax, format!("Multiple definitions for property '{name}'")));
        }
        properties.push((name, value));
        Ok(())
    }

    fn constant_text(&mut self) -> Result<Text> {
        match self.constant() {
            Some(Expr::Constant(_, text)) => Ok(text),
            _ => Err(self.expected("a constant, such as a number or a string in single quotes")),
        }
    }

    pub fn describe(&mut self) -> Result<Describe> {
        let topic =
            TOPICS.into_iter().find(|(words, _)| self.eat_words(words)).map_or(Topic::Anything, |(_, topic)| topic);
        let named = match topic {
            Topic::Keyspace | Topic::OnlyKeyspace => self.is_column_at(0) && !self.sees("with"),
            Topic::Table | Topic::Type | Topic::Index | Topic::Missing(_) | Topic::Anything => true,
            _ => false,
        };
        let path = if named { Some(self.path()?) } else { None };
        Ok(Describe { topic, path, internals: self.clause("with", &["internals"])? })
    }
}
