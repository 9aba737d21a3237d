//! The types of CQL. What their values mean is the `cql` layer's business: below it they are bytes.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Ascii,
    Bigint,
    Blob,
    Boolean,
    Counter,
    Date,
    Decimal,
    Double,
    Duration,
    Float,
    Inet,
    Int,
    Smallint,
    Text,
    Time,
    Timestamp,
    Timeuuid,
    Tinyint,
    Uuid,
    Varint,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>, Rc<Type>),
    Tuple(Rc<[Type]>),
    User(Rc<UserType>),
    Vector(Rc<Type>, u32),
    /// A collection or user type that is stored as one cell. What it holds is frozen too.
    Frozen(Rc<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UserType {
    pub keyspace: Rc<str>,
    pub name: Rc<str>,
    pub fields: Vec<(Rc<str>, Type)>,
}

impl Type {
    pub const NATIVE: [(&str, Type); 20] = [
        ("ascii", Type::Ascii),
        ("bigint", Type::Bigint),
        ("blob", Type::Blob),
        ("boolean", Type::Boolean),
        ("counter", Type::Counter),
        ("date", Type::Date),
        ("decimal", Type::Decimal),
        ("double", Type::Double),
        ("duration", Type::Duration),
        ("float", Type::Float),
        ("inet", Type::Inet),
        ("int", Type::Int),
        ("smallint", Type::Smallint),
        ("text", Type::Text),
        ("time", Type::Time),
        ("timestamp", Type::Timestamp),
        ("timeuuid", Type::Timeuuid),
        ("tinyint", Type::Tinyint),
        ("uuid", Type::Uuid),
        ("varint", Type::Varint),
    ];

    pub fn native(name: &str) -> Option<Type> {
        let name = if name == "varchar" { "text" } else { name };
        Self::NATIVE.into_iter().find(|(known, _)| *known == name).map(|(_, native)| native)
    }

    /// The type without its `frozen<>`.
    pub fn bare(&self) -> &Type {
        match self {
            Self::Frozen(inner) => inner,
            _ => self,
        }
    }

    /// Whether a column of this type has a cell for each element or field.
    pub fn is_multi_cell(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Map(..) | Self::User(_))
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.bare(), Self::List(_) | Self::Set(_) | Self::Map(..))
    }

    pub fn frozen(&self) -> Type {
        if !self.is_multi_cell() {
            return self.clone();
        }
        Self::Frozen(Rc::new(self.with_parts(&Type::frozen)))
    }

    /// The same shape with each element type replaced. The fields of a user type stay as they are.
    pub fn with_parts(&self, change: &dyn Fn(&Type) -> Type) -> Type {
        let part = |part: &Type| Rc::new(change(part));
        match self {
            Self::List(element) => Self::List(part(element)),
            Self::Set(element) => Self::Set(part(element)),
            Self::Map(key, value) => Self::Map(part(key), part(value)),
            Self::Tuple(fields) => Self::Tuple(fields.iter().map(change).collect()),
            Self::Vector(element, dimension) => Self::Vector(part(element), *dimension),
            Self::Frozen(inner) => Self::Frozen(part(inner)),
            _ => self.clone(),
        }
    }

    /// Whether this type, or any within it, passes the test.
    pub fn any(&self, test: &dyn Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(part) | Self::Set(part) | Self::Vector(part, _) | Self::Frozen(part) => part.any(test),
                Self::Map(key, value) => key.any(test) || value.any(test),
                Self::Tuple(fields) => fields.iter().any(|field| field.any(test)),
                Self::User(user) => user.fields.iter().any(|(_, field)| field.any(test)),
                _ => false,
            }
    }
}
