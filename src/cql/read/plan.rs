//! Checks a SELECT, in the order in which Cassandra does, and decides how its rows are found.

use std::rc::Rc;

use super::filter::Predicate;
use super::index::Search;
use super::select::Route;
use super::shape::{Grouping, Output, Shape};
use super::{Select, index};
use crate::cql::expr::{Compiler, Context, Node};
use crate::cql::restrictions::{Restriction, Restrictions, Test};
use crate::cql::syntax::{Expr, Query};
use crate::cql::{ColumnSpec, Env, bail, column_index, ensure, value};
use crate::model::ColumnKind::{Clustering, PartitionKey, Regular, Static};
use crate::model::{ReadCommand, ReadTarget, Result, Slice, Table, TokenRange, Type};

const NEEDS_FILTERING: &str = "Cannot execute this query as it might involve data filtering and thus may have \
    unpredictable performance. If you want to execute this query despite the performance unpredictability, use ALLOW \
    FILTERING";

/// How the rows are reached.
struct Access<'r> {
    /// By token range, and not by key.
    scans: bool,
    uses_index: bool,
    /// What keys and slices may leave untested.
    unsettled: Vec<&'r Restriction>,
}

impl Select {
    pub(in crate::cql) fn plan(query: &Query, table: &Rc<Table>, env: &mut Env) -> Result<Box<Select>> {
        let mut compiler = Compiler::new(env.schema, table, Context::of(env));
        compiler.selecting = true;
        let outputs = query.selectors.iter().map(|(expr, _)| compiler.selector(expr)).collect::<Result<Vec<Node>>>()?;
        let (selected, aggregates) =
            (std::mem::take(&mut compiler.mentioned), std::mem::take(&mut compiler.aggregates));
        let order_by = orderings(query, table)?;

        compiler.selecting = false;
        let excused = |restriction: &Restriction| query.allow_filtering || index::is_supported(table, restriction);
        let restrictions = Restrictions::new(&query.relations, &mut compiler, &excused)?;
        let has = |kind| selected.iter().any(|&index| table.columns[index].kind == kind);
        let access =
            access(table, &restrictions, query.allow_filtering, has(Static) && !has(Clustering) && !has(Regular))?;
        if query.distinct {
            // Sorting across partitions needs its columns to be selected too.
            let sorted =
                order_by.iter().map(|&(column, _)| column).filter(|_| restrictions.has_in(table, PartitionKey));
            check_distinct(
                query,
                table,
                &restrictions,
                &selected.iter().copied().chain(sorted).collect::<Vec<_>>(),
                access.scans,
            )?;
        }
        let grouping = grouping(query, &restrictions, !aggregates.is_empty(), &mut compiler)?;
        let reversed = is_reversed(table, &order_by, &restrictions, &access)?;
        if !query.allow_filtering && (access.scans || access.uses_index) {
            let unsettled_rows = access.unsettled.is_empty() && !restrictions.of(table, Clustering).is_empty();
            ensure!(
                !unsettled_rows && (access.unsettled.is_empty() || index::cover(table, &access.unsettled)),
                "{NEEDS_FILTERING}"
            );
        }

        let several_keys = restrictions.has_in(table, PartitionKey) && !(access.scans && restrictions.token.is_some());
        let (columns, json) = headings(query, table, &outputs);
        let shape = Shape {
            columns,
            json,
            outputs: (!outputs.is_empty()).then_some(outputs),
            aggregates,
            limit: limit(&query.limit, "[limit]", &mut compiler)?,
            per_partition_limit: limit(&query.per_partition_limit, "[per_partition_limit]", &mut compiler)?,
            sort: if several_keys { order_by } else { Vec::new() },
            grouping,
        };
        let filter = predicates(table, &restrictions, &access)?;
        let (targets, slices) = extent(table, &restrictions, access.scans, &mut compiler.context)?;
        check_paging(&shape, !targets.is_empty(), several_keys, &restrictions, table, env)?;

        if !targets.is_empty() {
            check_intersection(table, &filter, env)?;
        }
        let now = env.wall.second();
        let indexed = filter.iter().find(|predicate| access.uses_index && predicate.index.is_some());
        let lookup =
            indexed.map(|predicate| Rc::new(Search { table: table.clone(), predicate: predicate.clone(), now }) as _);
        let scan = ReadCommand::range(table.clone(), TokenRange::ALL, now);
        let template = ReadCommand { slices: slices.into(), reversed, lookup, ..scan };
        let whole_partitions = [Clustering, Regular].iter().all(|&kind| restrictions.of(table, kind).is_empty());
        let route = Route { template, targets, filter, distinct: query.distinct, whole_partitions };
        Select::new(route, Output::new(shape, compiler.context), env)
    }
}

/// The columns of ORDER BY, with true for DESC. A column named twice keeps its last direction.
fn orderings(query: &Query, table: &Table) -> Result<Vec<(usize, bool)>> {
    let mut order_by = Vec::new();
    for (name, descending) in &query.order_by {
        let column = column_index(table, name)?;
        match order_by.iter_mut().find(|(known, _)| *known == column) {
            Some(repeated) => *repeated = (column, *descending),
            None => order_by.push((column, *descending)),
        }
    }
    Ok(order_by)
}

/// What to read, the first target last. There is no target if no row can match.
fn extent(
    table: &Table,
    restrictions: &Restrictions,
    scans: bool,
    context: &mut Context,
) -> Result<(Vec<ReadTarget>, Vec<Slice>)> {
    let targets: Vec<ReadTarget> = if scans {
        restrictions.token_range(context.partitioner)?.map(ReadTarget::Range).into_iter().collect()
    } else {
        restrictions.keys(table, context)?.into_iter().rev().map(ReadTarget::Key).collect()
    };
    let slices =
        if targets.is_empty() { Vec::new() } else { restrictions.slices(table, targets.len(), &mut context.budget)? };
    if slices.is_empty() {
        return Ok((Vec::new(), slices));
    }
    ensure!(
        !targets.iter().any(|target| matches!(target, ReadTarget::Key(key) if key.key.is_empty())),
        "Key may not be empty"
    );
    Ok((targets, slices))
}

fn access<'r>(
    table: &Table,
    restrictions: &'r Restrictions,
    allow_filtering: bool,
    only_statics: bool,
) -> Result<Access<'r>> {
    let (key, clustering, others) =
        (restrictions.of(table, PartitionKey), restrictions.of(table, Clustering), restrictions.non_key(table));
    let indexed = |group: &[Restriction]| group.iter().any(|restriction| index::is_supported(table, restriction));
    let has_index = indexed(&restrictions.list);
    let excused = allow_filtering || has_index;

    let scans = key.len() < table.partition_key().len() || !key.iter().all(Restriction::is_equality);
    let filters_key = scans && !key.is_empty();
    ensure!(!filters_key || excused, "{NEEDS_FILTERING}");
    let mut uses_index = has_index && scans && (filters_key || restrictions.token.is_none());
    let mut unsettled: Vec<&Restriction> = if filters_key { key.iter().collect() } else { Vec::new() };

    ensure!(
        !only_statics || clustering.is_empty(),
        "Cannot restrict clustering columns when selecting only static columns"
    );
    ensure!(
        excused || !clustering.iter().any(|restriction| matches!(restriction.test, Test::Contains(_))),
        "Clustering columns can only be restricted with CONTAINS with a secondary index or filtering"
    );
    let filters_rows = restrictions.contiguous(table) < clustering.len();
    if filters_rows && !excused {
        restrictions.check_no_gap(table)?;
    }
    uses_index |= filters_rows && has_index || scans && indexed(clustering);
    if uses_index || filters_rows {
        unsettled.extend(clustering);
    }

    ensure!(others.is_empty() || excused, "{NEEDS_FILTERING}");
    uses_index |= !others.is_empty() && has_index;
    unsettled.extend(others);
    ensure!(
        !uses_index || !restrictions.has_in(table, PartitionKey) || scans && restrictions.token.is_some(),
        "Select on indexed columns and with IN clause for the PRIMARY KEY are not supported"
    );
    Ok(Access { scans, uses_index, unsettled })
}

fn predicates(table: &Table, restrictions: &Restrictions, access: &Access) -> Result<Vec<Predicate>> {
    let sliced = &restrictions.of(table, Clustering)[..restrictions.contiguous(table)];
    let mut predicates = Vec::new();
    for restriction in &access.unsettled {
        if !sliced.iter().any(|settled| settled.columns == restriction.columns)
            || index::is_supported(table, restriction)
        {
            Predicate::split(restriction, table, &mut predicates)?;
        }
    }
    Ok(predicates)
}

/// A row can pass tests of several columns only once replicas are reconciled, which storage-attached indexes allow for
/// with every operator but IN.
fn check_intersection(table: &Table, filter: &[Predicate], env: &Env) -> Result<()> {
    let mut mutable =
        filter.iter().map(|predicate| predicate.column).filter(|&index| !table.columns[index].is_primary_key());
    let has_static = filter.iter().any(|predicate| table.columns[predicate.column].kind == Static);
    let intersects =
        has_static && filter.len() > 1 || mutable.next().is_some_and(|first| mutable.any(|other| other != first));
    let reconciles = || {
        super::select::reconciles(env.consistency)
            && env.schema.keyspace(&table.keyspace).is_some_and(|keyspace| keyspace.replication.factor() > 1)
    };
    ensure!(
        !(intersects
            && reconciles()
            && table.indexes.iter().any(|index| index.class.is_some())
            && filter.iter().any(|predicate| matches!(predicate.test, Test::In(_)))),
        "Operator IN is only supported in intersections for reads that do not require replica reconciliation."
    );
    Ok(())
}

fn check_distinct(
    query: &Query,
    table: &Table,
    restrictions: &Restrictions,
    selected: &[usize],
    scans: bool,
) -> Result<()> {
    ensure!(query.per_partition_limit.is_none(), "PER PARTITION LIMIT is not allowed with SELECT DISTINCT queries");
    ensure!(
        [Clustering, Regular].iter().all(|&kind| restrictions.of(table, kind).is_empty()),
        "SELECT DISTINCT with WHERE clause only supports restriction by partition key and/or static columns."
    );
    let everything: Vec<usize> = (0..table.columns.len()).collect();
    let selected = if query.selectors.is_empty() { &everything } else { selected };
    for column in selected.iter().map(|&index| &table.columns[index]) {
        ensure!(
            matches!(column.kind, PartitionKey | Static),
            "SELECT DISTINCT queries must only request partition key columns and/or static columns (not {})",
            column.name
        );
    }
    for (index, column) in table.partition_key().iter().enumerate() {
        ensure!(
            !scans || selected.contains(&index),
            "SELECT DISTINCT queries must request all the partition key columns (missing {})",
            column.name
        );
    }
    Ok(())
}

fn grouping(query: &Query, restrictions: &Restrictions, aggregates: bool, compiler: &mut Compiler) -> Result<Grouping> {
    if query.group_by.is_empty() {
        ensure!(
            !aggregates || query.per_partition_limit.is_none(),
            "PER PARTITION LIMIT is not allowed with aggregate queries."
        );
        return Ok(if aggregates { Grouping::Everything } else { Grouping::None });
    }
    let table = compiler.table;
    let mut nodes: Vec<Node> = Vec::new();
    let mut after_function = false;
    compiler.selecting = true;
    for expr in &query.group_by {
        let node = compiler.selector(expr)?;
        let mentioned = std::mem::take(&mut compiler.mentioned);
        let Some(&index) = mentioned.first() else {
            bail!("GROUP BY functions must have one clustering column name as parameter")
        };
        let column = &table.columns[index];
        if let Expr::Column(name) = expr {
            ensure!(
                column.is_primary_key(),
                "Group by is currently only supported on the columns of the PRIMARY KEY, got {name}"
            );
            ensure!(!after_function, "Functions are only supported on the last element of the GROUP BY clause");
        } else {
            let heading = format!("{expr:#}");
            let function = heading.split('(').next().unwrap_or_default();
            ensure!(
                compiler.aggregates.is_empty(),
                "Aggregate functions are not supported within the GROUP BY clause, got: {function}"
            );
            ensure!(
                mentioned.len() == 1,
                "GROUP BY functions accept only one clustering column as parameter, got: {expr}"
            );
            ensure!(
                column.kind == Clustering,
                "Group by functions are only supported on clustering columns, got {}",
                column.name
            );
            ensure!(
                node.is_monotonic(),
                "Only monotonic functions are supported in the GROUP BY clause. Got: {function} : {} ",
                node.signature()
            );
            after_function = true;
        }
        ensure!(
            index >= nodes.len() && (nodes.len()..index).all(|skipped| restrictions.is_fixed(skipped)),
            "Group by currently only support groups of columns following their declared order in the PRIMARY KEY"
        );
        nodes.extend((nodes.len()..index).map(|skipped| Node::column(table, skipped)));
        nodes.push(node);
    }
    compiler.selecting = false;
    let key_width = table.partition_key().len();
    ensure!(nodes.len() >= key_width, "Group by is not supported on only a part of the partition key");
    ensure!(
        nodes.len() == key_width || !query.distinct,
        "Grouping on clustering columns is not allowed for SELECT DISTINCT queries"
    );
    Ok(Grouping::By(nodes))
}

fn is_reversed(
    table: &Table,
    order_by: &[(usize, bool)],
    restrictions: &Restrictions,
    access: &Access,
) -> Result<bool> {
    let flips = |&(index, descending): &(usize, bool)| descending != table.columns[index].descending;
    let Some(reversed) = order_by.first().map(flips) else { return Ok(false) };
    ensure!(!access.uses_index, "ORDER BY with 2ndary indexes is not supported, except for ANN queries.");
    ensure!(!access.scans, "ORDER BY is only supported when the partition key is restricted by an EQ or an IN.");
    let mut next = table.partition_key().len();
    for &(index, _) in order_by {
        let column = &table.columns[index];
        ensure!(
            column.kind == Clustering,
            "Order by is currently only supported on the clustered columns of the PRIMARY KEY, got {}",
            column.name
        );
        ensure!(
            index >= next && (next..index).all(|skipped| restrictions.is_fixed(skipped)),
            "Order by currently only supports the ordering of columns following their declared order in the PRIMARY KEY"
        );
        next = index + 1;
    }
    ensure!(order_by.iter().all(|ordering| flips(ordering) == reversed), "Unsupported order by relation");
    Ok(reversed)
}

fn limit(term: &Option<Expr>, name: &str, compiler: &mut Compiler) -> Result<u32> {
    let Some(term) = term else { return Ok(u32::MAX) };
    let limit = value::integer(&compiler.value(term, name, &Type::Int)?.unwrap_or_default());
    ensure!(limit > 0, "LIMIT must be strictly positive");
    Ok(limit as u32)
}

type Headings = Rc<[ColumnSpec]>;

/// The columns of the result and, for JSON, those within its one column.
fn headings(query: &Query, table: &Table, outputs: &[Node]) -> (Headings, Option<Headings>) {
    let heading = |((expr, alias), node): (&(Expr, Option<_>), &Node)| {
        let name = match (alias, expr) {
            (Some(name), _) | (None, Expr::Column(name)) => Rc::from(&**name),
            (None, Expr::Cast(inner, _)) if node.as_column().is_some() => inner.to_string().into(),
            _ => format!("{expr:#}").into(),
        };
        ColumnSpec { name, ty: node.ty.clone() }
    };
    let columns: Headings = if outputs.is_empty() {
        table.columns.iter().map(|column| ColumnSpec { name: column.name.clone(), ty: column.ty.clone() }).collect()
    } else {
        query.selectors.iter().zip(outputs).map(heading).collect()
    };
    if query.json {
        (Rc::new([ColumnSpec { name: "[json]".into(), ty: Type::Text }]), Some(columns))
    } else {
        (columns, None)
    }
}

fn check_paging(
    shape: &Shape,
    reads: bool,
    several_keys: bool,
    restrictions: &Restrictions,
    table: &Table,
    env: &mut Env,
) -> Result<()> {
    let aggregates = !matches!(shape.grouping, Grouping::None);
    ensure!(
        shape.sort.is_empty() || env.page_size.is_none() || !reads && !aggregates,
        "Cannot page queries with both ORDER BY and a IN restriction on the partition key; you must either remove the \
         ORDER BY or the IN and sort client side, or disable paging for this query"
    );
    if aggregates && restrictions.of(table, PartitionKey).is_empty() && restrictions.token.is_none() {
        env.warnings.push("Aggregation query used without partition key".into());
    } else if aggregates && several_keys {
        env.warnings.push("Aggregation query used on multiple partition keys (IN restriction)".into());
    }
    Ok(())
}
