//! Literals, which take their type from where they stand.

use std::rc::Rc;

use super::{Compiler, Function, Node, Op, Receiver, assignable};
use crate::cql::limits::VALUE_OVERHEAD;
use crate::cql::syntax::{Expr, Literal};
use crate::cql::value::{self, Decimal, Number, part_type};
use crate::cql::{bail, column_index, ensure, invalid, schema};
use crate::model::{Bytes, Result, Type, UserType};

pub fn field_index(user: &UserType, name: &str) -> Option<usize> {
    user.fields.iter().position(|(field, _)| **field == *name)
}

fn accepts(ty: &Type, literal: Literal) -> bool {
    use Type::*;
    match literal {
        Literal::String => matches!(ty, Text | Ascii | Inet | Date | Time | Timestamp),
        Literal::Integer => Number::shape(ty).is_some() || matches!(ty, Date | Time | Timestamp | Duration),
        Literal::Float => matches!(ty, Float | Double | Decimal),
        Literal::Boolean => matches!(ty, Boolean),
        Literal::Uuid => matches!(ty, Uuid | Timeuuid),
        Literal::Hex => matches!(ty, Blob),
        Literal::Duration => matches!(ty, Duration),
    }
}

pub fn constant(literal: Literal, text: &str, (name, ty): Receiver) -> Result<Bytes> {
    ensure!(accepts(ty, literal), "Invalid {literal} constant ({text}) for \"{name}\" of type {ty}");
    value::from_text(ty, if literal == Literal::Hex { &text[2..] } else { text })
}

/// The type that a constant has when nothing asks for another.
pub fn preferred(literal: Literal, text: &str) -> Type {
    let exact = |text: &str| Decimal::parse(text).map(|number| number.digits().trim_end_matches('0').to_string());
    match literal {
        Literal::String if text.is_ascii() => Type::Ascii,
        Literal::String => Type::Text,
        Literal::Integer if text.parse::<i32>().is_ok() => Type::Int,
        Literal::Integer if text.parse::<i64>().is_ok() => Type::Bigint,
        Literal::Integer => Type::Varint,
        Literal::Float if text.len() > 400 => Type::Decimal,
        Literal::Float if exact(text) == exact(&Number::Double(text.parse().unwrap_or(0.0)).to_string()) => {
            Type::Double
        }
        Literal::Float => Type::Decimal,
        Literal::Boolean => Type::Boolean,
        Literal::Uuid if text.as_bytes()[14] == b'1' => Type::Timeuuid,
        Literal::Uuid => Type::Uuid,
        Literal::Hex => Type::Blob,
        Literal::Duration => Type::Duration,
    }
}

/// The items of a compound literal, each with the position of the part of `ty` that it gives.
fn slots<'e>(expr: &'e Expr, ty: &Type) -> Option<Vec<(Option<usize>, &'e Expr)>> {
    match (expr, ty.bare()) {
        (Expr::Set(items), Type::Map(..)) if items.is_empty() => Some(Vec::new()),
        (Expr::Map(items), Type::User(user)) => {
            let slot = |entry: &'e [Expr]| match &entry[0] {
                Expr::Column(field) => Some((field_index(user, field), &entry[1])),
                _ => None,
            };
            items.chunks(2).map(slot).collect()
        }
        (Expr::List(items), Type::List(_) | Type::Vector(..))
        | (Expr::Set(items), Type::Set(_))
        | (Expr::Map(items), Type::Map(..))
        | (Expr::Tuple(items), Type::Tuple(_)) => Some((0..).map(Some).zip(items).collect()),
        _ => None,
    }
}

impl Compiler<'_> {
    /// Whether an expression could be of a type, judging by its form. Calls are judged when they are compiled.
    pub(super) fn fits(&self, expr: &Expr, ty: &Type) -> bool {
        match expr {
            Expr::Null => *ty != Type::Counter,
            Expr::Constant(literal, _) => accepts(ty, *literal),
            Expr::Column(name) => {
                column_index(self.table, name).map_or(true, |index| assignable(&self.table.columns[index].ty, ty))
            }
            Expr::Tuple(only) if only.len() == 1 && !matches!(ty, Type::Tuple(_)) => self.fits(&only[0], ty),
            Expr::List(_) | Expr::Set(_) | Expr::Map(_) | Expr::Tuple(_) => slots(expr, ty).is_some_and(|slots| {
                let fits = |&(slot, item): &(Option<usize>, &Expr)| {
                    slot.is_none_or(|slot| part_type(ty, slot).is_some_and(|part| self.fits(item, part)))
                };
                slots.iter().all(fits)
            }),
            _ => true,
        }
    }

    pub(super) fn literal(&mut self, expr: &Expr, receiver: Option<Receiver>) -> Result<Node> {
        let Some((name, ty)) = receiver else { return self.inferred(expr, false) };
        let op = match expr {
            Expr::Null if *ty == Type::Counter => bail!("Invalid null value for counter increment/decrement"),
            Expr::Null => Op::Value(None),
            Expr::Constant(literal, text) => Op::Value(Some(constant(*literal, text, (name, ty))?)),
            _ => Op::Call(Function::Pack, self.items(expr, (name, ty))?),
        };
        Ok(Node { ty: ty.clone(), op })
    }

    /// An expression with the type that its own form gives. Constants have one only if `guess` allows.
    pub(super) fn inferred(&mut self, expr: &Expr, guess: bool) -> Result<Node> {
        let unknown =
            || invalid!("Cannot infer type for term {expr} in selection clause (try using a cast to force a type)");
        let items = match expr {
            Expr::Constant(literal, text) if guess => {
                return self.literal(expr, Some(("", &preferred(*literal, text))));
            }
            Expr::Map(items) if guess => items,
            Expr::Null | Expr::Constant(..) | Expr::Map(_) => return Err(unknown()),
            Expr::Tuple(only) if only.len() == 1 => return self.inferred(&only[0], guess),
            Expr::List(items) | Expr::Set(items) | Expr::Tuple(items) => items,
            _ => return self.selector(expr),
        };
        let is_open = |item: &Expr| matches!(item, Expr::Null) || !guess && matches!(item, Expr::Constant(..));
        let typed = items.iter().map(|item| (!is_open(item)).then(|| self.inferred(item, guess)).transpose());
        let typed: Vec<Option<Node>> = typed.collect::<Result<_>>()?;
        let first = |start: usize, step: usize| {
            typed.iter().skip(start).step_by(step).flatten().next().map(|node| node.ty.frozen()).ok_or_else(unknown)
        };
        let ty = match expr {
            Expr::List(_) => Type::List(Rc::new(first(0, 1)?)).frozen(),
            Expr::Set(_) => Type::Set(Rc::new(first(0, 1)?)).frozen(),
            Expr::Map(_) => Type::Map(Rc::new(first(0, 2)?), Rc::new(first(1, 2)?)).frozen(),
            _ => Type::Tuple((0..items.len()).map(|index| first(index, items.len())).collect::<Result<_>>()?),
        };
        schema::check_type(&ty)?;
        let (name, mut parts) = (expr.to_string(), Vec::new());
        for (index, (item, node)) in items.iter().zip(typed).enumerate() {
            let part = part_type(&ty, index).unwrap_or(&ty);
            parts.push(match node {
                Some(node) if node.ty.frozen() == *part => node,
                Some(_) => return Err(unknown()),
                None => self.literal(item, Some((&name, part)))?,
            });
        }
        Ok(Node::call(Function::Pack, ty, parts))
    }

    /// The parts of a compound literal, in the order in which they are packed.
    fn items(&mut self, expr: &Expr, (name, ty): Receiver) -> Result<Vec<Node>> {
        let form = match (expr, ty.bare()) {
            (Expr::List(_), Type::Vector(..)) => "vector",
            (Expr::List(_), _) => "list",
            (Expr::Set(_), _) => "set",
            (Expr::Map(items), _) if matches!(items[0], Expr::Column(_)) => "user type",
            (Expr::Map(_), _) => "map",
            _ => "tuple",
        };
        let Some(slots) = slots(expr, ty).filter(|_| form != "user type" || self.selecting || !ty.is_collection())
        else {
            ensure!(form != "list", "Unexpected receiver type '{ty}'; only list and vector are expected");
            bail!("Invalid {form}{} literal for {name} of type {ty}", if form == "tuple" { " type" } else { "" })
        };
        let count = slots.len();
        let width = match ty.bare() {
            Type::Vector(_, dimension) if *dimension as usize != count => {
                bail!(
                    "Invalid vector literal for {name} of type {ty}; expected {dimension} elements, but given {count}"
                )
            }
            Type::User(user) => user.fields.len(),
            _ => count,
        };
        self.context.budget.spend(width * VALUE_OVERHEAD)?;
        let mut parts = vec![Node { ty: Type::Blob, op: Op::Value(None) }; width];
        for (position, (slot, item)) in slots.into_iter().enumerate() {
            let Some((slot, part)) = slot.and_then(|slot| Some((slot, part_type(ty, slot)?))) else {
                match (expr, ty.bare()) {
                    (Expr::Map(items), Type::User(user)) => {
                        bail!("Unknown field '{}' in value of user defined type {}", items[position * 2], user.name)
                    }
                    _ => bail!(
                        "Invalid tuple literal for {name}: too many elements. Type {ty} expects {position} but \
                         got {count}"
                    ),
                }
            };
            if !self.fits(item, part) {
                let culprit = match ty.bare() {
                    Type::User(user) => format!("field {}", user.fields[slot].0),
                    Type::Tuple(_) => format!("component {slot}"),
                    Type::Map(..) if slot % 2 == 0 => format!("key {item}"),
                    _ => format!("value {item}"),
                };
                bail!("Invalid {form} literal for {name}: {culprit} is not of type {part}");
            }
            parts[slot] = self.compile(item, Some((name, part)))?;
        }
        Ok(parts)
    }
}
