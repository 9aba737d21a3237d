//! One INSERT, UPDATE or DELETE, checked and with its values computed.

use std::rc::Rc;

use smallvec::SmallVec;

use super::conditional::Guard;
use super::operation::{Operation, Stamp, settle};
use crate::cql::expr::{Compiler, Context};
use crate::cql::limits::{self, Budget, CELL_OVERHEAD};
use crate::cql::read::RowView;
use crate::cql::restrictions::{Restriction, Restrictions, column_names, null_in_condition};
use crate::cql::syntax::{self, Expr, Modify, Operator, Text, Using, Verb};
use crate::cql::value::{self, Components, Value};
use crate::cql::{Env, MAX_TTL, bail, column_index, ensure, invalid, joined, reworded};
use crate::model::ColumnKind::{self, Clustering, PartitionKey, Regular, Static};
use crate::model::{
    DecoratedKey, Marker, Partition, RangeTombstone, ReadCommand, Result, Row, Second, Slice, Sorted, Table, Timestamp,
    Type,
};

#[derive(Clone, Debug)]
pub struct Modification {
    pub table: Rc<Table>,
    pub verb: &'static str,
    pub keys: SmallVec<[DecoratedKey; 1]>,
    pub extent: Extent,
    /// With the position of each one's column. None in a DELETE of whole rows.
    pub operations: Vec<(usize, Operation)>,
    pub timestamp: Option<Timestamp>,
    ttl_seconds: u32,
    /// On the partition key, and on the clustering columns.
    has_in: [bool; 2],
    pub guard: Option<Guard>,
}

/// What of each partition is changed.
#[derive(Clone, Debug)]
pub enum Extent {
    /// Its static cells, or all of it if it is deleted.
    Partition,
    Rows(SmallVec<[Sorted; 1]>),
    Ranges(Vec<Slice>),
}

/// The TIMESTAMP and TTL of a USING clause.
pub fn attributes(using: &Using, compiler: &mut Compiler) -> Result<(Option<Timestamp>, Option<u32>)> {
    let mut number = |term: &Option<Box<Expr>>, name: &str, ty: &Type| match term {
        Some(term) => compiler.value(term, name, ty).map(|bytes| bytes.map(|bytes| value::integer(&bytes))),
        None => Ok(None),
    };
    let (timestamp, ttl) =
        (number(&using.timestamp, "[timestamp]", &Type::Bigint)?, number(&using.ttl, "[ttl]", &Type::Int)?);
    if let Some(ttl) = ttl {
        ensure!(ttl >= 0, "A TTL must be greater or equal to 0, but was {ttl}");
        ensure!(ttl <= MAX_TTL.into(), "ttl is too large. requested ({ttl}) maximum ({MAX_TTL})");
    }
    ensure!(timestamp != Some(i64::MIN), "Out of bound timestamp, must be in [{}, {}]", i64::MIN + 1, i64::MAX);
    Ok((timestamp.map(Timestamp), ttl.map(|ttl| ttl as u32)))
}

impl Modification {
    pub fn new(modify: &Modify, env: &Env, context: &mut Context) -> Result<Modification> {
        Modification::of(modify, env.table(&modify.table)?, env, context)
    }

    pub fn of(modify: &Modify, table: &Rc<Table>, env: &Env, context: &mut Context) -> Result<Modification> {
        let mut compiler = Compiler::new(env.schema, table, context.clone());
        let (timestamp, ttl) = attributes(&modify.using, &mut compiler)?;
        if matches!(modify.guard, Some(syntax::Guard::Conditions(_))) {
            ensure!(timestamp.is_none(), "Cannot provide custom timestamp for conditional updates");
        }
        let mut new = Modification {
            table: table.clone(),
            verb: "INSERT",
            keys: SmallVec::new(),
            extent: Extent::Partition,
            operations: Vec::new(),
            timestamp,
            has_in: [false; 2],
            ttl_seconds: ttl.unwrap_or(table.params.default_time_to_live),
            guard: modify.guard.as_ref().map(|guard| Guard::new(guard, &mut compiler)).transpose()?,
        };
        match &modify.verb {
            Verb::Insert(..) | Verb::InsertJson(..) if table.is_counter() => {
                bail!("INSERT statements are not allowed on counter tables, use UPDATE instead")
            }
            Verb::Insert(names, terms) => new.insert(listed(names, terms, &mut compiler)?, env)?,
            Verb::InsertJson(json, unset) => {
                new.insert(decoded(json, *unset, table, &mut compiler.context.budget)?, env)?
            }
            Verb::Update(assignments) => {
                new.verb = "UPDATE";
                let operation =
                    |(place, how, term): &(_, _, _)| Operation::assignment(place, *how, term, &mut compiler);
                new.operations = assignments.iter().map(operation).collect::<Result<_>>()?;
                new.locate(modify, &mut compiler)?;
            }
            Verb::Delete(places) => {
                new.verb = "DELETE";
                new.operations =
                    places.iter().map(|place| Operation::deletion(place, &mut compiler)).collect::<Result<_>>()?;
                new.locate(modify, &mut compiler)?;
            }
        }
        new.check_using(modify)?;
        *context = compiler.context;
        Ok(new)
    }

    fn check_using(&self, modify: &Modify) -> Result<()> {
        let (stamped, conditional) = (self.timestamp.is_some(), self.guard.is_some());
        ensure!(!self.table.is_counter() || !conditional, "Conditional updates are not supported on counter tables");
        ensure!(!conditional || !stamped, "Cannot provide custom timestamp for conditional updates");
        if self.table.is_counter() {
            ensure!(!stamped, "Cannot provide custom timestamp for counter updates");
            ensure!(modify.using.ttl.is_none(), "Cannot provide custom TTL for counter updates");
        }
        Ok(())
    }

    pub fn touches(&self, kind: ColumnKind) -> bool {
        self.operations.iter().any(|(index, _)| self.table.columns[*index].kind == kind)
    }

    pub fn tests(&self, kind: ColumnKind) -> bool {
        self.guard.as_ref().is_some_and(|guard| guard.columns().any(|index| self.table.columns[index].kind == kind))
    }

    /// Takes the key out of the columns of an INSERT.
    fn insert(&mut self, mut operations: Vec<(usize, Operation)>, env: &Env) -> Result<()> {
        let table = &*self.table;
        let (partition_key, clustering) = (table.partition_key(), table.clustering());
        let mut given: SmallVec<[Option<Value>; 4]> = SmallVec::from_elem(None, partition_key.len() + clustering.len());
        operations.retain_mut(|(index, operation)| match (given.get_mut(*index), operation) {
            (Some(slot), Operation::Set(value)) => slot.replace(value.take()).is_some(),
            _ => true,
        });
        self.operations = operations;
        let (key, row) = given.split_at(partition_key.len());
        let only_statics = row.iter().all(Option::is_none) && self.touches(Static) && !self.touches(Regular);
        check_complete(table, PartitionKey, &|index| given[index].is_some())?;
        if !only_statics {
            check_complete(table, Clustering, &|index| given[index].is_some())?;
        }
        let present = |values: &[Option<Value>], columns: &[_]| -> Result<Components> {
            values
                .iter()
                .zip(columns)
                .map(|(value, column)| value.clone().flatten().ok_or_else(|| null_in_condition(column)))
                .collect()
        };
        let key = value::key_bytes(&present(key, partition_key)?)?;
        if !only_statics {
            self.extent = Extent::Rows([value::clustering(clustering, &present(row, clustering)?)?].into());
        }
        ensure!(!key.is_empty(), "Key may not be empty");
        self.keys.push(env.partitioner.decorate(key));
        Ok(())
    }

    /// Reads the WHERE clause of an UPDATE or DELETE.
    fn locate(&mut self, modify: &Modify, compiler: &mut Compiler) -> Result<()> {
        let (table, verb) = (compiler.table, self.verb);
        for relation in &modify.relations {
            ensure!(
                !matches!(relation.operator, Operator::Contains | Operator::ContainsKey),
                "Cannot use {verb} with {}",
                relation.operator
            );
        }
        let restrictions = Restrictions::new(&modify.relations, compiler, &|_| false)?;
        let is_restricted = |index: usize| restrictions.on(index).is_some();
        ensure!(
            restrictions.token.is_none(),
            "The token function cannot be used in WHERE clauses for {verb} statements"
        );
        check_complete(table, PartitionKey, &is_restricted)?;
        ensure!(
            restrictions.of(table, PartitionKey).iter().all(Restriction::is_equality),
            "Only EQ and IN relation are supported on the partition key (unless you use the token() function) \
             for {verb} statements"
        );
        let clustering = restrictions.of(table, Clustering);
        let only_statics = (self.touches(Static) || self.tests(Static))
            && !self.touches(Regular)
            && !self.tests(Regular)
            && !self.operations.is_empty();
        ensure!(
            !only_statics || clustering.is_empty(),
            "Invalid restrictions on clustering columns since the {verb} statement modifies only static columns"
        );
        let has_slice = clustering.iter().any(Restriction::is_slice);
        if verb == "DELETE" {
            restrictions.check_no_gap(table)?;
        } else if !only_statics {
            ensure!(!has_slice, "Slice restrictions are not supported on the clustering columns in UPDATE statements");
            check_complete(table, Clustering, &is_restricted)?;
        }
        let others: Vec<_> =
            restrictions.non_key(table).iter().map(|each| table.columns[each.columns.start].clone()).collect();
        ensure!(others.is_empty(), "Non PRIMARY KEY columns found in where clause: {} ", column_names(&others));

        let names_rows =
            !has_slice && clustering.iter().map(|each| each.columns.len()).sum::<usize>() == table.clustering().len();
        self.check_using(modify)?;
        if self.guard.is_some() {
            self.check_conditional(names_rows)?;
        }
        self.has_in = [PartitionKey, Clustering].map(|kind| restrictions.has_in(table, kind));
        self.keys = restrictions.keys(table, &mut compiler.context)?;
        let slices = restrictions.slices(table, self.keys.len(), &mut compiler.context.budget)?;
        compiler.context.budget.spend(self.keys.len().saturating_mul(slices.len() * CELL_OVERHEAD))?;
        ensure!(self.keys.iter().all(|key| !key.key.is_empty()), "Key may not be empty");
        self.extent = match () {
            () if names_rows => Extent::Rows(slices.into_iter().map(|slice| slice.start).collect()),
            () if clustering.is_empty() && (only_statics || self.operations.is_empty()) => Extent::Partition,
            () if self.operations.is_empty() || slices.is_empty() || self.keys.is_empty() => Extent::Ranges(slices),
            () => bail!("Range deletions are not supported for specific columns"),
        };
        Ok(())
    }

    fn check_conditional(&self, names_rows: bool) -> Result<()> {
        if !names_rows && self.verb == "DELETE" {
            let rule = "DELETE statements must restrict all PRIMARY KEY columns with equality relations in order to";
            ensure!(!self.touches(Regular) && !self.operations.is_empty(), "{rule} delete non static columns");
            ensure!(!self.tests(Regular), "{rule} use IF condition on non static columns");
        }
        Ok(())
    }

    /// A conditional write, or a batch with one, may name only one partition, and one row in each statement.
    pub fn check_no_in(&self) -> Result<()> {
        let noun = if self.verb == "DELETE" { "deletions" } else { "updates" };
        for (has_in, place) in self.has_in.into_iter().zip(["partition key", "clustering key columns"]) {
            ensure!(!has_in, "IN on the {place} is not supported with conditional {noun}");
        }
        Ok(())
    }

    pub fn reads_first(&self) -> bool {
        self.operations.iter().any(|(index, operation)| operation.reads_first(&self.table.columns[*index]))
    }

    pub fn rows(&self) -> &[Sorted] {
        if let Extent::Rows(rows) = &self.extent { rows } else { &[] }
    }

    /// Reads the rows that this changes in one partition.
    pub fn read(&self, key: &DecoratedKey, now: Second) -> ReadCommand {
        read_rows(&self.table, key, self.rows(), now)
    }

    /// The change to one partition. `current` is needed only by list operations that read first.
    pub fn update(
        &self,
        key: &DecoratedKey,
        current: Option<&Partition>,
        timestamp: Timestamp,
        context: &mut Context,
    ) -> Result<Partition> {
        let stamp = Stamp::new(
            self.timestamp.unwrap_or(timestamp),
            self.ttl_seconds,
            context.wall.second(),
            self.verb == "DELETE",
        );
        let deletes_rows = stamp.deletes && self.operations.is_empty();
        let mut fill = |row: &mut Row, kind: ColumnKind| -> Result<()> {
            let old = current.and_then(|current| current.row(&row.clustering));
            let old =
                RowView::new(&self.table, &[], current.and_then(|current| current.statics.as_deref()), old, stamp.now);
            for (index, operation) in
                self.operations.iter().filter(|(index, _)| self.table.columns[*index].kind == kind)
            {
                let known = row.cells.len();
                operation.apply(*index, &old, &stamp, context, row)?;
                let added = row.cells[known..].iter().map(|cell| cell.value.len() + cell.path.values.len());
                context.budget.spend(added.len().max(1) * CELL_OVERHEAD + added.sum::<usize>())?;
            }
            Ok(())
        };
        let mut update = Partition::new(key.clone());
        match &self.extent {
            Extent::Partition => update.deletion = deletes_rows.then_some(stamp.deletion()),
            Extent::Ranges(slices) => {
                let tombstone = |slice: &Slice| RangeTombstone { slice: slice.clone(), deletion: stamp.deletion() };
                slices.iter().for_each(|slice| {
                    crate::model::add_range_tombstone(&mut update.range_tombstones, tombstone(slice))
                });
                return Ok(update);
            }
            Extent::Rows(rows) if rows.is_empty() => return Ok(update),
            Extent::Rows(_) if deletes_rows && self.table.clustering().is_empty() => {
                update.deletion = Some(stamp.deletion())
            }
            Extent::Rows(rows) => {
                update.rows.reserve_exact(rows.len());
                for clustering in rows {
                    let mut row = Row {
                        clustering: clustering.clone(),
                        cells: Vec::with_capacity(self.operations.len()),
                        ..Row::default()
                    };
                    row.marker =
                        (self.verb == "INSERT").then_some(Marker { timestamp: stamp.timestamp, expiry: stamp.expiry });
                    row.deletion = deletes_rows.then_some(stamp.deletion());
                    fill(&mut row, Regular)?;
                    settle(&mut row);
                    update.rows.extend((!row.is_empty()).then_some(row));
                }
            }
        }
        if self.touches(Static) {
            let mut statics = Row::default();
            // As in Cassandra, an append or an increment happens once for each row of an IN.
            (0..self.rows().len().max(1)).try_for_each(|_| fill(&mut statics, Static))?;
            settle(&mut statics);
            update.statics = (!statics.is_empty()).then(|| Box::new(statics));
        }
        Ok(update)
    }
}

/// Reads the given rows, which are sorted. Without any, it reads the static cells and the first rows.
pub fn read_rows(table: &Rc<Table>, key: &DecoratedKey, rows: &[Sorted], now: Second) -> ReadCommand {
    let whole = ReadCommand::key(table.clone(), key.clone(), now);
    match rows {
        [] => ReadCommand { limit: 20, ..whole },
        _ => ReadCommand { slices: rows.iter().cloned().map(Slice::prefix).collect(), ..whole },
    }
}

fn check_complete(table: &Table, kind: ColumnKind, is_given: &dyn Fn(usize) -> bool) -> Result<()> {
    let key = table.columns.iter().take_while(|column| column.is_primary_key()).enumerate();
    let mut missing = key.filter(|&(index, column)| column.kind == kind && !is_given(index)).peekable();
    ensure!(
        missing.peek().is_none(),
        "Some {} are missing: {}",
        if kind == PartitionKey { "partition key parts" } else { "clustering keys" },
        joined(missing.map(|(_, column)| column.name.to_string()))
    );
    Ok(())
}

fn listed(names: &[Text], terms: &[Expr], compiler: &mut Compiler) -> Result<Vec<(usize, Operation)>> {
    ensure!(names.len() == terms.len(), "Unmatched column names/values");
    let mut operations = Vec::with_capacity(names.len());
    for (name, term) in names.iter().zip(terms) {
        let index = column_index(compiler.table, name)?;
        ensure!(operations.iter().all(|(other, _)| *other != index), "The column names contains duplicates");
        operations.push((index, Operation::Set(compiler.value(term, name, &compiler.table.columns[index].ty)?)));
    }
    Ok(operations)
}

/// The columns of INSERT JSON. Those that it leaves out are nulled, unless they are to stay `unset`.
fn decoded(json: &str, unset: bool, table: &Table, budget: &mut Budget) -> Result<Vec<(usize, Operation)>> {
    ensure!(json.trim() != "null", "Got null for INSERT JSON values");
    let mut members = value::members(json)
        .map_err(|error| invalid!("Could not decode JSON string as a map: {error}. (String was: {json})"))?;
    // No table has more columns, so one of these is refused below.
    members.truncate(limits::COLUMNS.most() + 1);
    let mut operations = Vec::new();
    for (index, column) in table.columns.iter().enumerate() {
        match members.iter().position(|(name, _)| **name == *column.name) {
            Some(position) => {
                let value = value::from_json(&column.ty, members.remove(position).1, budget);
                let value = value.map_err(|error| {
                    reworded(error, |cause| invalid!("Error decoding JSON value for {}: {cause}", column.name))
                })?;
                operations.push((index, Operation::Set(value)));
            }
            None if unset => ensure!(!column.is_primary_key(), "Invalid unset value for column {}", column.name),
            None => operations.push((index, Operation::Set(None))),
        }
    }
    if let Some((name, _)) = members.first() {
        bail!("JSON values map contains unrecognized column: {name}");
    }
    Ok(operations)
}
