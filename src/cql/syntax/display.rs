//! Pieces of statements, printed as Cassandra prints them in messages and column headings.

use std::fmt::{self, Display, Formatter};

use super::{Expr, Literal, Operator, Part, Path, Place, Quoted, RawType, Relation, Subject};
use crate::cql::joined;
use crate::model::Type;

impl Display for Path {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.keyspace {
            Some(keyspace) => write!(f, "{keyspace}.{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(["STRING", "INTEGER", "FLOAT", "BOOLEAN", "UUID", "HEX", "DURATION"][*self as usize])
    }
}

impl Display for Operator {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let words = ["=", "<", "<=", ">", ">=", "!=", "IN", "CONTAINS", "CONTAINS KEY", "LIKE", "IS NOT"];
        f.write_str(words[*self as usize])
    }
}

/// The alternate form is a column heading, where native functions carry their keyspace.
impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let heading = f.alternate();
        let show = |expr: &Expr| if heading { format!("{expr:#}") } else { expr.to_string() };
        let list = |items: &[Expr]| joined(items.iter().map(show));
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Constant(Literal::String, text) => write!(f, "'{text}'"),
            Self::Constant(_, text) | Self::Column(text) => f.write_str(text),
            Self::List(items) => write!(f, "[{}]", list(items)),
            Self::Set(items) => write!(f, "{{{}}}", list(items)),
            Self::Map(items) => {
                let entry = |entry: &[Expr]| format!("{}: {}", show(&entry[0]), show(&entry[1]));
                write!(f, "{{{}}}", joined(items.chunks(2).map(entry)))
            }
            Self::Tuple(items) => write!(f, "({})", list(items)),
            Self::Hint(ty, inner) => write!(f, "({ty}){}", show(inner)),
            Self::Call(function, arguments) => {
                let bare = !heading || function.keyspace.is_some() || crate::cql::expr::is_cell_time(&function.name);
                write!(f, "{}{function}({})", if bare { "" } else { "system." }, list(arguments))
            }
            Self::CountRows => f.write_str("count"),
            Self::Cast(inner, ty) => write!(f, "cast({} as {ty})", show(inner)),
            Self::Binary(operator, sides) => write!(f, "{} {} {}", show(&sides[0]), *operator as char, show(&sides[1])),
            Self::Negate(inner) => write!(f, "-{}", show(inner)),
            Self::Field(inner, field) => write!(f, "{}.{field}", show(inner)),
            Self::Element(sides) => write!(f, "{}[{}]", show(&sides[0]), sides[1]),
            Self::Slice(slice) => {
                let bound = |bound: &Option<Expr>| bound.as_ref().map(Expr::to_string).unwrap_or_default();
                write!(f, "{}[{}..{}]", show(&slice.0), bound(&slice.1), bound(&slice.2))
            }
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.column)?;
        match self.part.as_deref() {
            Some(Part::Element(key)) => write!(f, "[{key}]"),
            Some(Part::Field(field)) => write!(f, ".{field}"),
            None => Ok(()),
        }
    }
}

impl Display for Relation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.subject {
            Subject::Place(place) => place.fmt(f)?,
            Subject::Columns(names) => write!(f, "({})", joined(names.iter().map(|name| Quoted(name).to_string())))?,
            Subject::Token(names) => write!(f, "token({})", joined(names.iter().map(|name| Quoted(name).to_string())))?,
        }
        write!(f, " {} {}", self.operator, self.value)
    }
}

impl Display for RawType {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Native(native) => native.fmt(f),
            Self::List(element) => write!(f, "list<{element}>"),
            Self::Set(element) => write!(f, "set<{element}>"),
            Self::Map(sides) => write!(f, "map<{}, {}>", sides[0], sides[1]),
            Self::Tuple(fields) => write!(f, "tuple<{}>", joined(fields.iter().map(RawType::to_string))),
            Self::Vector(element, dimension) => write!(f, "vector<{element}, {dimension}>"),
            Self::Frozen(inner) => write!(f, "frozen<{inner}>"),
            Self::User(path) => path.fmt(f),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::List(element) => write!(f, "list<{element}>"),
            Self::Set(element) => write!(f, "set<{element}>"),
            Self::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Self::Tuple(fields) => write!(f, "frozen<tuple<{}>>", joined(fields.iter().map(Type::to_string))),
            Self::Vector(element, dimension) => write!(f, "vector<{element}, {dimension}>"),
            Self::Frozen(inner) => write!(f, "frozen<{inner}>"),
            Self::User(user) if Type::native(&user.name).is_some() => write!(f, "\"{}\"", user.name),
            Self::User(user) => Quoted(&user.name).fmt(f),
            native => f.write_str(Type::NATIVE.iter().find(|(_, known)| known == native).map_or("", |(name, _)| name)),
        }
    }
}
