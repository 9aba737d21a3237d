//! Statements as written. Names are already folded to lower case unless they were quoted.

use crate::model::{IndexTarget, Type};

/// A string that needs no allocation when short.
pub type Text = byteview::StrView;

#[derive(Clone, Debug)]
pub struct Statement {
    pub(in crate::cql) body: Body,
    /// Liberties that were taken with the text.
    pub(in crate::cql) notes: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub enum Body {
    Use(Text),
    Select(Box<Query>),
    Modify(Modify),
    Batch(Batch),
    Truncate(Path),
    /// The flag is IF EXISTS or IF NOT EXISTS.
    Schema(Path, bool, Box<SchemaChange>),
    Describe(Describe),
    Role(Box<super::Role>),
}

/// A name with or without its keyspace.
#[derive(Clone, Debug)]
pub struct Path {
    pub keyspace: Option<Text>,
    pub name: Text,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Null,
    Constant(Literal, Text),
    Column(Text),
    List(Vec<Expr>),
    /// Also `{}`, which may turn out to be a map.
    Set(Vec<Expr>),
    /// Keys and values in turn. With names as keys it is a value of a user type.
    Map(Vec<Expr>),
    Tuple(Vec<Expr>),
    Hint(Box<RawType>, Box<Expr>),
    Call(Box<Path>, Vec<Expr>),
    CountRows,
    Cast(Box<Expr>, Type),
    Binary(u8, Box<[Expr; 2]>),
    Negate(Box<Expr>),
    Field(Box<Expr>, Text),
    Element(Box<[Expr; 2]>),
    /// `m[from..to]`.
    Slice(Box<(Expr, Option<Expr>, Option<Expr>)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    String,
    Integer,
    Float,
    Boolean,
    Uuid,
    Hex,
    Duration,
}

#[derive(Clone, Debug)]
pub enum RawType {
    Native(Type),
    List(Box<RawType>),
    Set(Box<RawType>),
    Map(Box<[RawType; 2]>),
    Tuple(Vec<RawType>),
    Vector(Box<RawType>, u32),
    Frozen(Box<RawType>),
    User(Path),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Eq,
    Lt,
    Lte,
    Gt,
    Gte,
    Neq,
    In,
    Contains,
    ContainsKey,
    Like,
    IsNot,
}

/// A column, or a part of one.
#[derive(Clone, Debug)]
pub struct Place {
    pub column: Text,
    pub part: Option<Box<Part>>,
}

#[derive(Clone, Debug)]
pub enum Part {
    Element(Expr),
    Field(Text),
}

#[derive(Clone, Debug)]
pub enum Subject {
    Place(Place),
    Columns(Vec<Text>),
    Token(Vec<Text>),
}

/// One clause of WHERE or IF. The value of IN is a tuple of the choices.
#[derive(Clone, Debug)]
pub struct Relation {
    pub subject: Subject,
    pub operator: Operator,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub json: bool,
    pub distinct: bool,
    /// With their aliases. Empty for `*`.
    pub selectors: Vec<(Expr, Option<Text>)>,
    pub table: Path,
    pub relations: Vec<Relation>,
    pub group_by: Vec<Expr>,
    /// True for DESC.
    pub order_by: Vec<(Text, bool)>,
    pub per_partition_limit: Option<Expr>,
    pub limit: Option<Expr>,
    pub allow_filtering: bool,
}

#[derive(Clone, Debug)]
pub struct Modify {
    pub table: Path,
    pub verb: Verb,
    pub relations: Vec<Relation>,
    pub using: Using,
    pub guard: Option<Guard>,
}

#[derive(Clone, Debug)]
pub enum Verb {
    Insert(Vec<Text>, Vec<Expr>),
    /// The flag is DEFAULT UNSET.
    InsertJson(Text, bool),
    Update(Vec<(Place, Assignment, Expr)>),
    Delete(Vec<Place>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    Set,
    Add,
    Subtract,
    Prepend,
}

#[derive(Clone, Debug, Default)]
pub struct Using {
    pub ttl: Option<Box<Expr>>,
    pub timestamp: Option<Box<Expr>>,
}

#[derive(Clone, Debug)]
pub enum Guard {
    Exists,
    NotExists,
    Conditions(Vec<Relation>),
}

#[derive(Clone, Debug)]
pub struct Batch {
    pub kind: BatchKind,
    pub using: Using,
    pub statements: Vec<Modify>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchKind {
    Logged,
    Unlogged,
    Counter,
}

#[derive(Clone, Debug)]
pub enum SchemaChange {
    CreateKeyspace(Properties),
    AlterKeyspace(Properties),
    DropKeyspace,
    CreateTable(TableDefinition),
    /// The flag is the inner IF EXISTS or IF NOT EXISTS.
    AlterTable(Alteration, bool),
    DropTable,
    CreateType(Vec<ColumnDefinition>),
    AlterType(Alteration, bool),
    DropType,
    /// The path names the table.
    CreateIndex(IndexDefinition),
    DropIndex,
}

pub type Properties = Vec<(Text, Property)>;

#[derive(Clone, Debug)]
pub enum Property {
    Simple(Text),
    Map(std::collections::BTreeMap<String, String>),
}

#[derive(Clone, Debug)]
pub struct ColumnDefinition {
    pub name: Text,
    pub ty: RawType,
    pub is_static: bool,
}

#[derive(Clone, Debug, Default)]
pub struct TableDefinition {
    pub columns: Vec<ColumnDefinition>,
    /// Each PRIMARY KEY that was declared, as partition key and clustering columns.
    pub primary_keys: Vec<(Vec<Text>, Vec<Text>)>,
    pub order: Vec<(Text, bool)>,
    pub properties: Properties,
}

#[derive(Clone, Debug)]
pub enum Alteration {
    Add(Vec<ColumnDefinition>),
    Drop(Vec<Text>),
    Rename(Vec<(Text, Text)>),
    Retype,
    With(Properties),
}

#[derive(Clone, Debug)]
pub struct IndexDefinition {
    pub name: Option<Text>,
    pub custom: bool,
    pub targets: Vec<(Text, IndexTarget)>,
    pub class: Option<Text>,
    pub properties: Properties,
}

#[derive(Clone, Debug)]
pub struct Describe {
    pub topic: Topic,
    pub path: Option<Path>,
    pub internals: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Cluster,
    Schema,
    FullSchema,
    Keyspaces,
    Keyspace,
    OnlyKeyspace,
    Tables,
    Table,
    Types,
    Type,
    Index,
    /// Functions or aggregates, of which there are never any.
    Functions,
    /// One view, function or aggregate, under the name that the error gives it.
    Missing(&'static str),
    Anything,
}

impl Operator {
    pub const SYMBOLS: [(&str, Operator); 6] =
        [("=", Self::Eq), ("<", Self::Lt), ("<=", Self::Lte), (">", Self::Gt), (">=", Self::Gte), ("!=", Self::Neq)];

    pub fn is_slice(self) -> bool {
        matches!(self, Self::Lt | Self::Lte | Self::Gt | Self::Gte)
    }

    /// Whether a comparison with this outcome satisfies the operator.
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Lt => order.is_lt(),
            Self::Lte => order.is_le(),
            Self::Gt => order.is_gt(),
            Self::Gte => order.is_ge(),
            Self::Neq => order.is_ne(),
            _ => order.is_eq(),
        }
    }
}
