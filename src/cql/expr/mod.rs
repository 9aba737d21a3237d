//! Terms and selectors: checked against the types that they must have, then evaluated.

mod aggregate;
mod apply;
mod literal;
mod signature;

use std::rc::Rc;

use super::read::RowView;
use super::syntax::{Expr, Text};
use super::value::{self, Value};
use super::{bail, column_index, ensure, schema};
use crate::model::{Result, Schema, Table, Type};

pub use aggregate::{Accumulator, Aggregate};
pub use apply::Context;
use apply::Function;
pub use literal::field_index;

/// A checked expression.
#[derive(Clone, Debug)]
pub struct Node {
    pub ty: Type,
    op: Op,
}

#[derive(Clone, Debug)]
enum Op {
    Value(Value),
    Column(usize),
    /// Of a column, or of one element or field of it.
    CellTime(CellTime, usize, Value),
    Call(Function, Vec<Node>),
    /// A position in [`Compiler::aggregates`].
    Aggregate(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellTime {
    Ttl,
    WriteTime,
    MaxWriteTime,
}

const CELL_TIMES: [(&str, CellTime); 3] =
    [("ttl", CellTime::Ttl), ("writetime", CellTime::WriteTime), ("maxwritetime", CellTime::MaxWriteTime)];

pub fn is_cell_time(function: &str) -> bool {
    CELL_TIMES.iter().any(|(name, _)| *name == function)
}

/// What a value is for: the name that errors use, and the type.
type Receiver<'a> = (&'a str, &'a Type);

/// Checks the expressions of one statement.
pub struct Compiler<'a> {
    schema: &'a Schema,
    pub table: &'a Table,
    pub context: Context,
    /// In the selection clause, where aggregates may stand.
    pub selecting: bool,
    pub aggregates: Vec<(Aggregate, Node)>,
    /// Each mention of a column so far.
    pub mentioned: Vec<usize>,
}

impl<'a> Compiler<'a> {
    pub fn new(schema: &'a Schema, table: &'a Table, context: Context) -> Compiler<'a> {
        Compiler { schema, table, context, selecting: false, aggregates: Vec::new(), mentioned: Vec::new() }
    }

    /// The value of a term that goes into something named `name`.
    pub fn value(&mut self, term: &Expr, name: &str, ty: &Type) -> Result<Value> {
        match term {
            Expr::Constant(literal, text) => literal::constant(*literal, text, (name, ty)).map(Some),
            _ => self.compile(term, Some((name, ty)))?.evaluate(&mut self.context, None, &[]),
        }
    }

    pub fn selector(&mut self, expr: &Expr) -> Result<Node> {
        self.compile(expr, None)
    }

    fn compile(&mut self, expr: &Expr, receiver: Option<Receiver>) -> Result<Node> {
        let node = match expr {
            Expr::Tuple(only) if only.len() == 1 && !matches!(receiver, Some((_, Type::Tuple(_)))) => {
                return self.compile(&only[0], receiver);
            }
            Expr::Null | Expr::Constant(..) | Expr::List(_) | Expr::Set(_) | Expr::Map(_) | Expr::Tuple(_) => {
                return self.literal(expr, receiver);
            }
            Expr::Column(name) => {
                let index = column_index(self.table, name)?;
                self.mentioned.push(index);
                Node::column(self.table, index)
            }
            Expr::Hint(raw, inner) => {
                let ty = schema::resolve_type(raw, &self.table.keyspace, self.schema)?;
                let fits = self.fits(inner, &ty);
                ensure!(fits || !self.selecting, "Cannot assign value {expr} to {expr} of type {ty}");
                ensure!(fits, "Cannot cast value {inner} to type {raw}");
                Node { op: self.compile(inner, Some((&expr.to_string(), &ty)))?.op, ty }
            }
            Expr::Call(function, arguments) => match CELL_TIMES.iter().find(|(name, _)| **name == *function.name) {
                Some(&(name, time)) if self.selecting && arguments.len() == 1 => {
                    self.cell_time(name, time, &arguments[0])?
                }
                _ => self.call(function, arguments, receiver.map(|(_, ty)| ty))?,
            },
            Expr::CountRows => {
                self.aggregate(Aggregate::Count, Node { ty: Type::Blob, op: Op::Value(Some([].into())) }, Type::Bigint)?
            }
            Expr::Cast(inner, ty) => self.cast(inner, ty)?,
            Expr::Binary(operator, sides) => self.operation(*operator, sides, receiver.map(|(_, ty)| ty))?,
            Expr::Negate(inner) => self.negation(inner, receiver.map(|(_, ty)| ty))?,
            Expr::Field(whole, field) => self.field(whole, field)?,
            Expr::Element(sides) => self.elements(&sides[0], "element", &[Some(&sides[1])])?,
            Expr::Slice(slice) => self.elements(&slice.0, "slice", &[slice.1.as_ref(), slice.2.as_ref()])?,
        };
        match (receiver, expr) {
            (None, _) => {}
            (Some((_, wanted)), _) if assignable(&node.ty, wanted) => {}
            (Some((name, wanted)), Expr::Call(function, _)) => {
                let (function, ty) = (&function.name, &node.ty);
                bail!(
                    "Type error: cannot assign result of function system.{function} (type {ty}) to {name} (type \
                     {wanted})"
                )
            }
            (Some((name, wanted)), Expr::Binary(operator, _)) => {
                let (operator, ty) = (*operator as char, &node.ty);
                bail!("Type error: cannot assign result of operation {operator} (type {ty}) to {name} (type {wanted})")
            }
            (Some((name, wanted)), _) => bail!("Cannot assign value {expr} to {name} of type {wanted}"),
        }
        Ok(node)
    }

    fn aggregate(&mut self, aggregate: Aggregate, input: Node, ty: Type) -> Result<Node> {
        ensure!(self.selecting, "Aggregation function are not supported in the where clause");
        ensure!(!input.has_aggregate(), "aggregate functions cannot be used as arguments of aggregate functions");
        self.aggregates.push((aggregate, input));
        Ok(Node { ty, op: Op::Aggregate(self.aggregates.len() - 1) })
    }

    fn field(&mut self, expr: &Expr, field: &Text) -> Result<Node> {
        let whole = self.selector(expr)?;
        let ty = whole.ty.bare();
        let Type::User(user) = ty else { bail!("Invalid field selection: {expr} of type {ty} is not a user type") };
        let Some(index) = field_index(user, field) else { bail!("{expr} of type {} has no field {field}", whole.ty) };
        let position = Node { ty: Type::Smallint, op: Op::Value(Some((index as u16).to_be_bytes().into())) };
        Ok(Node::call(Function::Field, user.fields[index].1.clone(), vec![whole, position]))
    }

    /// One element of a set or map, or those between two bounds.
    fn elements(&mut self, expr: &Expr, form: &str, keys: &[Option<&Expr>]) -> Result<Node> {
        let whole = self.selector(expr)?;
        let (key_type, element, role) = match whole.ty.bare().clone() {
            Type::Set(element) => (element.clone(), element, "value"),
            Type::Map(key, value) => (key, value, "key"),
            Type::List(_) if keys.len() == 1 => {
                bail!("Element selection is only allowed on sets and maps, but {expr} is a list")
            }
            Type::List(_) => bail!("Slice selection is only allowed on sets and maps, but {expr} is a list"),
            _ if keys.len() == 1 => {
                bail!("Invalid element selection: {expr} is of type {} is not a collection", whole.ty)
            }
            _ => bail!("Invalid slice selection: {expr} of type {} is not a collection", whole.ty),
        };
        let (function, ty) = if keys.len() == 1 {
            (Function::Element, Rc::unwrap_or_clone(element))
        } else {
            (Function::Slice, whole.ty.clone())
        };
        let mut arguments = vec![whole];
        for key in keys {
            let value = key.map(|key| self.value(key, &format!("{role}({expr})"), &key_type)).transpose()?;
            ensure!(value != Some(None), "Invalid null value for {form} selection on {expr}");
            arguments.push(Node { ty: (*key_type).clone(), op: Op::Value(value.flatten()) });
        }
        Ok(Node::call(function, ty, arguments))
    }

    fn cell_time(&mut self, name: &str, time: CellTime, expr: &Expr) -> Result<Node> {
        let selected = self.selector(expr)?;
        let (index, path) = match &selected.op {
            Op::Column(index) => (*index, None),
            Op::Call(Function::Element | Function::Field, arguments) => match (&arguments[0].op, &arguments[1].op) {
                (Op::Column(index), Op::Value(key)) => (*index, Some(value::order(&arguments[1].ty, key))),
                _ => bail!("Cannot use selection function {name} on {expr}"),
            },
            _ => bail!("Cannot use selection function {name} on {expr}"),
        };
        let column = &self.table.columns[index];
        ensure!(!column.is_primary_key(), "Cannot use selection function {name} on PRIMARY KEY part {}", column.name);
        let single = if time == CellTime::Ttl { Type::Int } else { Type::Bigint };
        let several = column.ty.is_multi_cell() && path.is_none() && time != CellTime::MaxWriteTime;
        let ty = if several { Type::List(Rc::new(single)).frozen() } else { single };
        Ok(Node { ty, op: Op::CellTime(time, index, path.filter(|_| column.ty.is_multi_cell())) })
    }
}

/// Whether the bytes of one type are good as another.
fn assignable(from: &Type, to: &Type) -> bool {
    use Type::*;
    from.frozen() == to.frozen()
        || matches!(
            (from, to),
            (_, Blob)
                | (Ascii, Text)
                | (Timeuuid, Uuid)
                | (Int | Bigint | Timestamp, Varint)
                | (Timestamp, Bigint)
                | (Bigint, Timestamp | Time | Counter)
                | (Int, Date)
        )
}

impl Node {
    pub fn column(table: &Table, index: usize) -> Node {
        Node { ty: table.columns[index].ty.clone(), op: Op::Column(index) }
    }

    fn call(function: Function, ty: Type, arguments: Vec<Node>) -> Node {
        Node { ty, op: Op::Call(function, arguments) }
    }

    fn has_aggregate(&self) -> bool {
        match &self.op {
            Op::Call(_, arguments) => arguments.iter().any(Node::has_aggregate),
            op => matches!(op, Op::Aggregate(_)),
        }
    }

    /// Whether this is just a column, as a cast to its own type is.
    pub fn as_column(&self) -> Option<usize> {
        if let Op::Column(index) = self.op { Some(index) } else { None }
    }

    /// The types of a call, as in `(timestamp) -> text`.
    pub fn signature(&self) -> String {
        let arguments = if let Op::Call(_, arguments) = &self.op { &arguments[..] } else { &[] };
        format!("({}) -> {}", super::joined(arguments.iter().map(|argument| argument.ty.to_string())), self.ty)
    }

    /// Whether a greater input never gives a smaller result, as GROUP BY needs.
    pub fn is_monotonic(&self) -> bool {
        match &self.op {
            Op::Call(Function::Floor | Function::Temporal, arguments) => arguments[0].is_monotonic(),
            op => !matches!(op, Op::Call(..)),
        }
    }

    /// Without a row, columns are null.
    pub fn evaluate(&self, context: &mut Context, row: Option<&RowView>, aggregates: &[Value]) -> Result<Value> {
        Ok(match &self.op {
            Op::Value(value) => value.clone(),
            Op::Column(index) => row.and_then(|row| row.value(*index)),
            Op::CellTime(time, index, path) => row.and_then(|row| row.cell_time(*time, *index, path, &self.ty)),
            Op::Aggregate(position) => aggregates[*position].clone(),
            Op::Call(function, arguments) => {
                let mut values = Vec::with_capacity(arguments.len());
                for argument in arguments {
                    let value = argument.evaluate(context, row, aggregates)?;
                    context.budget.spend(value::length(&value).max(4))?;
                    values.push(value);
                }
                function.apply(arguments, values, &self.ty, context)?
            }
        })
    }
}
