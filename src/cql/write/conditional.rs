//! Writes with IF: what they read, whether they apply, and what the client is told. Paxos is the coordinator's job.

use std::rc::Rc;

use super::modification::{Extent, Modification, read_rows};
use crate::cql::expr::{Compiler, Context, field_index};
use crate::cql::read::{RowView, holds};
use crate::cql::restrictions::{Contained, contained, holds_duration};
use crate::cql::rows::APPLIED;
use crate::cql::syntax::{self, Expr, Operator, Part, Relation, Subject};
use crate::cql::value::{self, Value, compare, parts};
use crate::cql::{ColumnSpec, Plan, Rows, bail, column_index, ensure, sorted_by};
use crate::model::{
    Bytes, Cell, Column, ColumnKind, DecoratedKey, Mutation, Partition, ReadCommand, ReadResponse, Result, Sorted,
    Table, Timestamp, Type,
};

#[derive(Clone, Debug)]
pub enum Guard {
    Exists(bool),
    Conditions(Vec<Condition>),
}

#[derive(Clone, Debug)]
pub struct Condition {
    column: usize,
    /// The key of a map entry, or the position of a list element or a field.
    part: Value,
    /// Of what is compared.
    ty: Type,
    operator: Operator,
    values: Vec<Value>,
    contained: Option<Contained>,
}

#[derive(Clone, Debug)]
pub struct Conditional {
    table: Rc<Table>,
    key: DecoratedKey,
    /// The rows that are tested or read, sorted.
    rows: Vec<Sorted>,
    modifications: Vec<Modification>,
    is_batch: bool,
    context: Context,
}

impl Guard {
    pub fn new(guard: &syntax::Guard, compiler: &mut Compiler) -> Result<Guard> {
        Ok(match guard {
            syntax::Guard::Exists => Guard::Exists(true),
            syntax::Guard::NotExists => Guard::Exists(false),
            syntax::Guard::Conditions(all) => {
                Guard::Conditions(all.iter().map(|one| Condition::new(one, compiler)).collect::<Result<_>>()?)
            }
        })
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        (if let Guard::Conditions(all) = self { &all[..] } else { &[] }).iter().map(|condition| condition.column)
    }
}

impl Condition {
    fn new(relation: &Relation, compiler: &mut Compiler) -> Result<Condition> {
        let (Subject::Place(place), false) =
            (&relation.subject, matches!(relation.operator, Operator::Like | Operator::IsNot))
        else {
            bail!("Unsupported condition: {relation}")
        };
        let index = column_index(compiler.table, &place.column)?;
        let (column @ Column { name, .. }, operator) = (&compiler.table.columns[index], relation.operator);
        ensure!(!column.is_primary_key(), "PRIMARY KEY column '{name}' cannot have IF conditions");
        ensure!(column.ty != Type::Counter, "Conditions on counters are not supported");
        let (part, ty, receiver) = Self::subject(column, place.part.as_deref(), compiler)?;
        match holds_duration(ty).filter(|_| operator.is_slice()) {
            Some(_) if *ty == Type::Duration => bail!("Slice conditions ( {operator} ) are not supported on durations"),
            Some(holder) => bail!("Slice conditions are not supported on {holder}"),
            None => {}
        }
        let mut condition =
            Condition { column: index, part, ty: ty.clone(), operator, values: Vec::new(), contained: None };
        let terms = match (operator, &relation.value) {
            (Operator::Contains | Operator::ContainsKey, _) => {
                condition.contained = Some(contained(&receiver, ty, relation, compiler)?);
                &[]
            }
            (Operator::In, Expr::Tuple(choices)) => &choices[..],
            (_, term) => std::slice::from_ref(term),
        };
        condition.values = terms.iter().map(|term| compiler.value(term, &receiver, ty)).collect::<Result<_>>()?;
        Ok(condition)
    }

    /// Which part of a column is tested, its type, and its name in messages.
    fn subject<'c>(
        column: &'c Column,
        part: Option<&Part>,
        compiler: &mut Compiler,
    ) -> Result<(Value, &'c Type, String)> {
        let name = &column.name;
        let (key, role, key_type, ty, kind) = match (part, column.ty.bare()) {
            (None, _) => return Ok((None, &column.ty, name.to_string())),
            (Some(Part::Field(field)), ty) => {
                let found = if let Type::User(user) = ty {
                    field_index(user, field).map(|at| (at, &user.fields[at].1))
                } else {
                    None
                };
                let Some((position, ty)) = found else { bail!("Unknown field {field} for column {name}") };
                return Ok((Some((position as u32).to_be_bytes().into()), ty, format!("{name}.{field}")));
            }
            (Some(Part::Element(key)), Type::List(element)) => (key, "idx", &Type::Int, element, "list"),
            (Some(Part::Element(key)), Type::Map(key_type, value)) => (key, "key", &**key_type, value, "map"),
            (_, Type::Set(_)) => bail!("Invalid element access syntax for set column {name}"),
            _ => bail!("Invalid element access syntax for non-collection column {name}"),
        };
        let Some(key) = compiler.value(key, &format!("{role}({name})"), key_type)? else {
            bail!("Invalid null value for {kind} element access")
        };
        ensure!(kind == "map" || value::integer(&key) >= 0, "Invalid negative list index {}", value::integer(&key));
        Ok((Some(key), ty, format!("value({name})")))
    }

    fn found(&self, row: &RowView) -> Value {
        let (ty, whole) = (&row.table.columns[self.column].ty, row.value(self.column)?);
        match (&self.part, ty.bare()) {
            (None, _) => Some(whole),
            (key, Type::Map(key_type, _)) => {
                parts(ty, &whole).chunks(2).find(|entry| compare(key_type, &entry[0], key).is_eq())?[1].clone()
            }
            (Some(position), _) => parts(ty, &whole).into_iter().nth(value::integer(position) as usize)?,
        }
    }

    fn holds(&self, row: &RowView) -> Result<bool> {
        let (found, operator) = (self.found(row), self.operator);
        let null_comparison = || crate::cql::invalid!("Invalid comparison with null for operator \"{operator}\"");
        if let Some(wanted) = &self.contained {
            return match [&wanted.key, &wanted.value].contains(&&Some(None)) {
                true => Err(null_comparison()),
                false => Ok(found.is_some_and(|collection| holds(&self.ty, &collection, wanted))),
            };
        }
        for value in &self.values {
            // An empty unfrozen collection is null.
            let is_empty = self.part.is_none()
                && self.ty.is_multi_cell()
                && self.ty.is_collection()
                && value.as_ref().is_some_and(|bytes| bytes.len() == 4);
            let satisfied = match (&found, if is_empty { &None } else { value }) {
                (_, None) if operator.is_slice() && is_empty => {
                    let kind = self.ty.to_string().split('<').next().unwrap_or_default().to_string();
                    bail!("Invalid comparison with an empty {kind} for operator \"{operator}\"")
                }
                (_, None) if operator.is_slice() => return Err(null_comparison()),
                (None, Some(_)) => operator == Operator::Neq,
                (found, value) => operator.accepts(compare(&self.ty, found, value)),
            };
            if satisfied {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Conditional {
    pub(super) fn plan(modifications: Vec<Modification>, is_batch: bool, context: Context) -> Result<Plan> {
        modifications.iter().try_for_each(Modification::check_no_in)?;
        let key = modifications[0].keys[0].clone();
        ensure!(
            modifications.iter().all(|each| each.keys[..] == [key.clone()]),
            "Batch with conditions cannot span multiple partitions"
        );
        let tests_row =
            |each: &Modification| matches!(each.guard, Some(Guard::Exists(_))) || each.tests(ColumnKind::Regular);
        let needed = modifications.iter().filter(|each| tests_row(each) || each.reads_first());
        let mut rows = sorted_by(needed.flat_map(Modification::rows).cloned().collect(), |row| row.order.clone());
        rows.dedup();
        check_agreement(&modifications, &rows)?;
        let table = modifications[0].table.clone();
        Ok(Plan::Conditional(Box::new(Conditional { table, key, rows, modifications, is_batch, context })))
    }

    pub fn read(&self) -> ReadCommand {
        read_rows(&self.table, &self.key, &self.rows, self.context.wall.second())
    }

    /// Given the answer to [`Conditional::read`]: the update to propose if the conditions hold, and the client's
    /// result.
    pub fn evaluate(&self, current: &ReadResponse, ballot: Timestamp) -> Result<(Option<Mutation>, Rows)> {
        let (current, now) = (current.partition(&self.key), self.context.wall.second());
        let key = value::key_components(self.table.partition_key(), &self.key.key);
        let fetched = current.map(|current| self.fetched(current));
        let statics =
            fetched.as_ref().and_then(|fetched| fetched.statics.as_deref()).filter(|statics| statics.is_live(now));
        for modification in &self.modifications {
            let clustering = modification.rows().first();
            let row = fetched
                .as_ref()
                .zip(clustering)
                .and_then(|(current, clustering)| current.row(clustering))
                .filter(|row| row.is_live(now));
            let view = RowView::new(&self.table, &key, statics, row, now);
            let holds = match &modification.guard {
                None => true,
                Some(Guard::Exists(wanted)) => {
                    *wanted == if clustering.is_some() { row.is_some() } else { statics.is_some() }
                }
                Some(Guard::Conditions(all)) => {
                    all.iter().try_fold(true, |so_far, one| one.holds(&view).map(|holds| so_far && holds))?
                }
            };
            if !holds {
                let mut rows: Vec<_> = fetched
                    .iter()
                    .flat_map(|fetched| &fetched.rows)
                    .filter(|row| row.is_live(now))
                    .take(self.rows.len().max(1))
                    .map(Some)
                    .collect();
                rows.extend((rows.is_empty() && statics.is_some()).then_some(None));
                let views: Vec<RowView> =
                    rows.into_iter().map(|row| RowView::new(&self.table, &key, statics, row, now)).collect();
                return Ok((None, self.outcome(false, &views)));
            }
        }
        let mut context = self.context.clone();
        context.wall = Timestamp(context.wall.0.max(ballot.0).min((now.0 + 1) * 1_000_000 - 1));
        let mut update = Partition::new(self.key.clone());
        for modification in &self.modifications {
            update.merge(modification.update(&self.key, current, ballot, &mut context)?);
        }
        Ok((Some(Mutation { table: self.table.id, update }), self.outcome(true, &[])))
    }

    /// What Cassandra would have read: the columns that are tested, and all of a kind that is written to. This decides
    /// which rows a failure shows.
    fn fetched(&self, current: &Partition) -> Partition {
        let any = |test: &dyn Fn(&Modification) -> bool| self.modifications.iter().any(test);
        let (statics, regulars) =
            (any(&|each| each.touches(ColumnKind::Static)), any(&|each| !matches!(each.extent, Extent::Partition)));
        let mut fetched = current.clone();
        let rows = fetched.rows.iter_mut().map(|row| (row, regulars));
        for (row, all) in rows.chain(fetched.statics.as_deref_mut().map(|row| (row, statics))) {
            let tests =
                |guard: &Guard, cell: &Cell| guard.columns().any(|index| self.table.columns[index].id == cell.column);
            row.cells.retain(|cell| all || any(&|each| each.guard.as_ref().is_some_and(|guard| tests(guard, cell))));
        }
        fetched
    }

    /// `[applied]`, and beside it what was found in the columns that were tested.
    fn outcome(&self, applied: bool, found: &[RowView]) -> Rows {
        let guards = || self.modifications.iter().filter_map(|each| each.guard.as_ref());
        let everything = guards().any(|guard| matches!(guard, Guard::Exists(_)));
        let always = |column: &&Column| everything || self.is_batch && column.is_primary_key();
        let mut shown: Vec<usize> = (0..self.table.columns.iter().take_while(always).count()).collect();
        let in_order = |guard: &Guard| {
            sorted_by(guard.columns().collect(), |&index| {
                [u8::from(self.table.columns[index].kind == ColumnKind::Static)].into()
            })
        };
        for index in guards().flat_map(in_order) {
            shown.extend((!shown.contains(&index)).then_some(index));
        }
        shown.truncate(if found.is_empty() { 0 } else { shown.len() });
        let spec = |&index: &usize| ColumnSpec {
            name: self.table.columns[index].name.clone(),
            ty: self.table.columns[index].ty.clone(),
        };
        let columns = [ColumnSpec { name: APPLIED.into(), ty: Type::Boolean }]
            .into_iter()
            .chain(shown.iter().map(spec))
            .collect();
        let flag = || [Some(Bytes::from([u8::from(applied)]))];
        let row = |view: &RowView| flag().into_iter().chain(shown.iter().map(|&index| view.value(index))).collect();
        Rows { columns, rows: if found.is_empty() { vec![flag().into()] } else { found.iter().map(row).collect() } }
    }
}

/// Refuses a batch that asks one row both to exist and not to, or for its existence and its values.
fn check_agreement(modifications: &[Modification], rows: &[Sorted]) -> Result<()> {
    // The last place is for the static row.
    let mut seen = vec![None; rows.len() + 1];
    for modification in modifications {
        let Some(guard) = &modification.guard else { continue };
        let existence = if let Guard::Exists(wanted) = guard { Some(*wanted) } else { None };
        let row = modification.rows().first().and_then(|row| rows.binary_search(row).ok()).unwrap_or(rows.len());
        match (*seen[row].get_or_insert(existence), existence) {
            (earlier, _) if earlier == existence => {}
            (Some(_), Some(_)) => bail!("Cannot mix IF EXISTS and IF NOT EXISTS conditions for the same row"),
            (_, Some(true)) => bail!("Cannot mix IF conditions and IF EXISTS for the same row"),
            _ => bail!("Cannot mix IF conditions and IF NOT EXISTS for the same row"),
        }
    }
    Ok(())
}
