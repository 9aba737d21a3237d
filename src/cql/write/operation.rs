//! What a statement does to one column, and the cells and tombstones that this comes to.

use std::rc::Rc;

use crate::cql::expr::{Compiler, Context, field_index};
use crate::cql::read::RowView;
use crate::cql::syntax::{Assignment, Expr, Part, Place};
use crate::cql::value::{self, Value, order, parts, temporal};
use crate::cql::{bail, column_index, distinct, ensure, invalid, reworded, sorted_by};
use crate::model::{Bytes, Cell, CellState, Column, Deletion, Expiry, Result, Row, Second, Sorted, Timestamp, Type};

/// Prepended list elements get times that run backwards from here: 2010, in microseconds.
const PREPEND_ORIGIN: i64 = 1_262_304_000_000_000;

#[derive(Clone, Debug)]
pub enum Operation {
    Set(Value),
    /// DELETE of the column.
    Clear,
    Increment(i64),
    /// Elements for a set, a map or the end of a list.
    Add(Value),
    Prepend(Value),
    /// Elements of a set or list, or keys of a map.
    Remove(Value),
    /// The element of a set or map with this key, or the field with this number. Null deletes it.
    SetPart(Bytes, Value),
    /// The element of a list at this position. Null deletes it.
    SetAt(i64, Value),
}

/// The times that a statement's cells carry.
pub struct Stamp {
    pub timestamp: Timestamp,
    pub expiry: Option<Expiry>,
    pub now: Second,
    /// The statement is a DELETE.
    pub deletes: bool,
}

impl Stamp {
    pub fn new(timestamp: Timestamp, ttl_seconds: u32, now: Second, deletes: bool) -> Stamp {
        let expiry = (ttl_seconds > 0).then_some(Expiry { at: Second(now.0 + i64::from(ttl_seconds)), ttl_seconds });
        Stamp { timestamp, expiry, now, deletes }
    }

    pub fn deletion(&self) -> Deletion {
        Deletion { timestamp: self.timestamp, at: self.now }
    }

    fn cell(&self, column: &Column, path: Sorted, value: Value) -> Cell {
        let state = if value.is_none() {
            CellState::Deleted(self.now)
        } else {
            self.expiry.map_or(CellState::Live, CellState::Expiring)
        };
        Cell { column: column.id, path, timestamp: self.timestamp, state, value: value.unwrap_or_default() }
    }
}

/// The path of an element of a set or map, or of a field.
fn path(column: &Column, key: &Value) -> Sorted {
    let ty = if let Type::Set(key) | Type::Map(key, _) = &column.ty { key } else { &Type::Smallint };
    Sorted { order: order(ty, key), values: key.clone().unwrap_or_default() }
}

/// A path after, or before, those of all list elements that this coordinator has written.
fn list_path(context: &mut Context, prepend: bool) -> Sorted {
    let (serial, bits) = context.issue();
    let (micros, serial) =
        if prepend { (2 * PREPEND_ORIGIN - context.wall.0, !serial) } else { (context.wall.0, serial) };
    // The mask undoes the signed comparison of a timeuuid's last bytes.
    let tail = (u64::from(serial) << 32 | bits >> 32) ^ 0x8080_8080_8080_8080;
    let id = temporal::timeuuid(micros * 10, tail);
    Sorted { order: order(&Type::Timeuuid, &Some(id.clone())), values: id }
}

impl Operation {
    pub fn assignment(
        place: &Place,
        how: Assignment,
        term: &Expr,
        compiler: &mut Compiler,
    ) -> Result<(usize, Operation)> {
        let index = column_index(compiler.table, &place.column)?;
        let column @ Column { name, ty, .. } = &compiler.table.columns[index];
        ensure!(!column.is_primary_key(), "PRIMARY KEY part {name} found in SET part");
        let refused = |kind: &str| {
            let written = match how {
                Assignment::Set => format!("{place} = {term}"),
                Assignment::Add => format!("{name} = {name} + {term}"),
                Assignment::Subtract => format!("{name} = {name} - {term}"),
                Assignment::Prepend => format!("{name} = {term} - {name}"),
            };
            invalid!("Invalid operation ({written}) for {kind} column {name}")
        };
        let operation = match (place.part.as_deref(), how, ty) {
            (Some(Part::Field(field)), _, Type::User(user)) => {
                let (position, ty) = field_of(user, name, field)?;
                Self::SetPart(position, compiler.value(term, &format!("{name}.{field}"), ty)?)
            }
            (Some(Part::Field(_)), ..) => {
                return Err(refused(if matches!(ty.bare(), Type::User(_)) { "frozen UDT" } else { "non-UDT" }));
            }
            (Some(Part::Element(key)), _, Type::List(element) | Type::Map(_, element)) => {
                Self::element(column, key, Some((term, element)), compiler)?
            }
            (Some(_), _, Type::Set(_)) => return Err(refused("set")),
            (Some(_), ..) => {
                return Err(refused(if ty.is_collection() { "frozen collection" } else { "non collection" }));
            }
            (_, Assignment::Set, _) => {
                let value = compiler.value(term, name, ty)?;
                ensure!(
                    *ty != Type::Counter,
                    "Cannot set the value of counter column {name} (counters can only be \
                     incremented/decremented, not set)"
                );
                Self::Set(value)
            }
            (_, Assignment::Prepend, _) => match (compiler.value(term, name, ty)?, ty, ty.bare()) {
                (value, Type::List(_), _) => Self::Prepend(value),
                (.., Type::List(_)) => return Err(refused("frozen list")),
                _ => return Err(refused("non list")),
            },
            (.., Type::Counter) => Self::increment(compiler.value(term, name, ty)?, how == Assignment::Subtract)?,
            (_, Assignment::Add, Type::Map(..)) => {
                let value = compiler.value(term, name, ty);
                let refusal = |_: &str| invalid!("Value for a map addition has to be a map, but was: '{term}'");
                Self::Add(value.map_err(|error| reworded(error, refusal))?)
            }
            (.., Type::Map(key, _)) => {
                let value = compiler.value(term, name, &Type::Set(Rc::clone(key)));
                let refusal = |_: &str| invalid!("Value for a map substraction has to be a set, but was: '{term}'");
                Self::Remove(value.map_err(|error| reworded(error, refusal))?)
            }
            (_, Assignment::Add, Type::List(_) | Type::Set(_)) => Self::Add(compiler.value(term, name, ty)?),
            (.., Type::List(_) | Type::Set(_)) => Self::Remove(compiler.value(term, name, ty)?),
            (_, Assignment::Add, _) if matches!(ty.bare(), Type::Tuple(_) | Type::User(_)) => {
                return Err(refused("tuple"));
            }
            _ => return Err(refused(if ty.is_collection() { "frozen collection" } else { "non counter" })),
        };
        Ok((index, operation))
    }

    pub fn deletion(place: &Place, compiler: &mut Compiler) -> Result<(usize, Operation)> {
        let index = column_index(compiler.table, &place.column)?;
        let column @ Column { name, ty, .. } = &compiler.table.columns[index];
        ensure!(!column.is_primary_key(), "Invalid identifier {name} for deletion (should not be a PRIMARY KEY part)");
        let operation = match (place.part.as_deref(), ty) {
            (None, _) => Self::Clear,
            (Some(Part::Field(field)), Type::User(user)) => Self::SetPart(field_of(user, name, field)?.0, None),
            (Some(Part::Field(_)), _) if matches!(ty.bare(), Type::User(_)) => {
                bail!("Frozen UDT column {name} does not support field deletions")
            }
            (Some(Part::Field(_)), _) => bail!("Invalid field deletion operation for non-UDT column {name}"),
            (Some(Part::Element(key)), Type::List(_) | Type::Set(_) | Type::Map(..)) => {
                Self::element(column, key, None, compiler)?
            }
            _ if ty.is_collection() => bail!("Invalid deletion operation for frozen collection column {name}"),
            _ => bail!("Invalid deletion operation for non collection column {name}"),
        };
        Ok((index, operation))
    }

    fn increment(amount: Value, negate: bool) -> Result<Operation> {
        let Some(amount) = amount.map(|bytes| value::integer(&bytes)) else {
            bail!("Invalid null value for counter increment")
        };
        ensure!(
            !negate || amount != i64::MIN,
            "The negation of {amount} overflows supported counter precision (signed 8 bytes integer)"
        );
        Ok(Self::Increment(if negate { -amount } else { amount }))
    }

    /// Sets or deletes `column[key]`.
    fn element(column: &Column, key: &Expr, new: Option<(&Expr, &Type)>, compiler: &mut Compiler) -> Result<Operation> {
        let (role, key_type, null) = match &column.ty {
            Type::Map(key, _) => ("key", &**key, "map key"),
            Type::Set(element) => ("value", &**element, "set element"),
            _ => ("idx", &Type::Int, "value for list index"),
        };
        let key = compiler.value(key, &format!("{role}({})", column.name), key_type)?;
        let new =
            new.map(|(term, ty)| compiler.value(term, &format!("value({})", column.name), ty)).transpose()?.flatten();
        let Some(key) = key else { bail!("Invalid null {null}") };
        Ok(if role == "idx" { Self::SetAt(value::integer(&key), new) } else { Self::SetPart(key, new) })
    }

    pub fn reads_first(&self, column: &Column) -> bool {
        matches!((self, &column.ty), (Self::SetAt(..) | Self::Remove(_), Type::List(_)))
    }

    /// Adds this operation's cells to `row`.
    pub fn apply(
        &self,
        index: usize,
        old: &RowView,
        stamp: &Stamp,
        context: &mut Context,
        row: &mut Row,
    ) -> Result<()> {
        let column = &old.table.columns[index];
        let elements = |value: &Value, ty: &Type| value.as_ref().map_or_else(Vec::new, |bytes| parts(ty, bytes));
        let mut put = |path: Sorted, value: Value| row.cells.push(stamp.cell(column, path, value));
        match (self, &column.ty) {
            (Self::Set(value), ty) if !ty.is_multi_cell() => put(Sorted::default(), value.clone()),
            (Self::Increment(amount), _) => {
                let cell = stamp.cell(column, Sorted::default(), Some(amount.to_be_bytes().into()));
                row.cells.push(Cell { state: CellState::Counter, ..cell });
            }
            (Self::Set(value) | Self::Add(value), ty) => {
                let elements = elements(value, ty);
                for (position, entry) in elements.chunks(value::stride(ty)).enumerate() {
                    match ty {
                        Type::List(_) => put(list_path(context, false), entry[0].clone()),
                        Type::Set(_) => put(path(column, &entry[0]), Some(Bytes::default())),
                        Type::Map(..) => put(path(column, &entry[0]), entry[1].clone()),
                        _ if entry[0].is_some() => {
                            put(path(column, &Some((position as u16).to_be_bytes().into())), entry[0].clone())
                        }
                        _ => {}
                    }
                }
                if matches!(self, Self::Set(_)) {
                    // What was there is deleted just before the new elements are written.
                    let timestamp = Timestamp(stamp.timestamp.0 - 1);
                    row.collection_deletions.push((column.id, Deletion { timestamp, at: stamp.now }));
                }
            }
            (Self::Clear, ty) if ty.is_multi_cell() => row.collection_deletions.push((column.id, stamp.deletion())),
            (Self::Clear, _) => put(Sorted::default(), None),
            (Self::Prepend(value), ty) => {
                elements(value, ty).into_iter().rev().for_each(|element| put(list_path(context, true), element))
            }
            (Self::Remove(value), ty @ Type::List(_)) => {
                let unwanted = distinct(elements(value, ty).into_iter().flatten().collect());
                old.cells(index)
                    .filter(|cell| unwanted.binary_search(&cell.value).is_ok())
                    .for_each(|cell| put(cell.path.clone(), None));
            }
            (Self::Remove(keys), _) => {
                elements(keys, &Type::Set(Rc::new(Type::Blob))).iter().for_each(|key| put(path(column, key), None));
            }
            (Self::SetPart(key, value), _) => put(path(column, &Some(key.clone())), value.clone()),
            (Self::SetAt(position, value), _) => {
                let size = old.cells(index).count();
                context.budget.spend(size)?;
                ensure!(
                    size > 0,
                    "Attempted to {} a list which is null",
                    if stamp.deletes { "delete an element from" } else { "set an element on" }
                );
                let cell = usize::try_from(*position).ok().and_then(|position| old.cells(index).nth(position));
                let Some(cell) = cell else { bail!("List index {position} out of bound, list has size {size}") };
                put(cell.path.clone(), value.clone());
            }
        }
        Ok(())
    }
}

fn field_of<'u>(user: &'u crate::model::UserType, column: &str, field: &str) -> Result<(Bytes, &'u Type)> {
    let Some(position) = field_index(user, field) else {
        bail!("UDT column {column} does not have a field named {field}")
    };
    Ok(((position as u16).to_be_bytes().into(), &user.fields[position].1))
}

/// Puts a new row in order. Two writes of one cell reconcile as they would on a replica, and increments add up.
pub fn settle(row: &mut Row) {
    if !row.cells.is_sorted_by(|a, b| a.place(b).is_lt()) {
        let place = |cell: &Cell| Bytes::fused(&cell.column.0.to_be_bytes(), &cell.path.order);
        row.cells = sorted_by(std::mem::take(&mut row.cells), place);
        row.cells.dedup_by(|later, kept| {
            let same = kept.place(later).is_eq();
            if same && kept.state == CellState::Counter && later.state == CellState::Counter {
                kept.value =
                    value::integer(&kept.value).wrapping_add(value::integer(&later.value)).to_be_bytes().into();
            } else if same && later.supersedes(kept) {
                std::mem::swap(kept, later);
            }
            same
        });
    }
    if !row.collection_deletions.is_empty() {
        let deletions = std::mem::take(&mut row.collection_deletions);
        row.collection_deletions = sorted_by(deletions, |(column, _)| column.0.to_be_bytes().into());
        row.collection_deletions.dedup();
        row.drop_shadowed(None);
    }
}
