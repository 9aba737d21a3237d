//! The WHERE clause: each relation checked and evaluated, then merged by column under Cassandra's rules.

mod rows;

use std::ops::Range;

use smallvec::SmallVec;

use super::expr::Compiler;
use super::syntax::{Expr, Operator, Part, Place, Relation, Subject, Text};
use super::value::Value;
use super::{bail, column_index, ensure, joined};
use crate::model::{Column, ColumnKind, Result, Table, Type};

pub use rows::null_in_condition;

pub type Values = SmallVec<[Value; 1]>;

/// Everything that is asked of one column, or of a run of clustering columns.
#[derive(Clone, Debug)]
pub struct Restriction {
    pub columns: Range<usize>,
    /// Written with the columns in parentheses.
    pub multi: bool,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub enum Test {
    /// One value for each column.
    Eq(Values),
    /// One value for each column of each choice.
    In(Values),
    /// The lower and the upper bound.
    Slice(Box<[Option<Bound>; 2]>),
    Contains(Vec<Contained>),
}

#[derive(Clone, Debug)]
pub struct Bound {
    pub values: Values,
    pub inclusive: bool,
}

/// A key, a value or a whole entry of a collection.
#[derive(Clone, Debug)]
pub struct Contained {
    pub key: Option<Value>,
    pub value: Option<Value>,
}

#[derive(Default)]
pub struct Restrictions {
    /// Sorted by column, and disjoint.
    pub list: SmallVec<[Restriction; 3]>,
    pub token: Option<Test>,
}

pub fn column_names(columns: &[Column]) -> String {
    joined(columns.iter().map(|column| column.name.to_string()))
}

impl Restrictions {
    /// `excused` says whether a restriction may follow a slice, because it will be filtered for or looked up.
    pub fn new(
        relations: &[Relation],
        compiler: &mut Compiler,
        excused: &dyn Fn(&Restriction) -> bool,
    ) -> Result<Self> {
        let table = compiler.table;
        let mut restrictions = Restrictions::default();
        for relation in relations {
            match relation.operator {
                Operator::IsNot => bail!("Unsupported restriction: {relation}"),
                Operator::Neq => bail!("Unsupported \"!=\" relation: {relation}"),
                _ => {}
            }
            let new = match &relation.subject {
                Subject::Place(place) => single(place, relation, compiler)?,
                Subject::Columns(names) => multiple(names, relation, compiler)?,
                Subject::Token(names) => {
                    let test = token(names, relation, compiler)?;
                    match &mut restrictions.token {
                        Some(old) => merge(old, test, &column_names(table.partition_key()), "Columns")?,
                        none => *none = Some(test),
                    }
                    continue;
                }
            };
            restrictions.add(new, table, excused)?;
        }
        Ok(restrictions)
    }

    fn add(&mut self, new: Restriction, table: &Table, excused: &dyn Fn(&Restriction) -> bool) -> Result<()> {
        let (start, name) = (new.columns.start, |index: usize| &table.columns[index].name);
        let is_clustering = table.columns[start].kind == ColumnKind::Clustering;
        let last = self.of(table, ColumnKind::Clustering).last().filter(|_| is_clustering && !excused(&new));
        let (last, is_slice) = (last.map(|last| (last.columns.start, last.is_slice())), new.is_slice());
        let position = self.list.partition_point(|old| old.columns.end <= start);
        match self.list.get_mut(position).filter(|old| old.columns.start < new.columns.end) {
            None => self.list.insert(position, new),
            Some(old) => {
                let shared = old.columns.start.max(start)..old.columns.end.min(new.columns.end);
                ensure!(
                    !(old.is_slice() && is_slice) || old.columns.start == start,
                    "Column \"{}\" cannot be restricted by two inequalities not starting with the same column",
                    name(shared.start)
                );
                merge(&mut old.test, new.test, &column_names(&table.columns[shared]), "Column")?;
                old.multi |= new.multi;
                old.columns.end = old.columns.end.max(new.columns.end);
            }
        }
        let (role, later, earlier) = match last {
            Some((last, true)) if start > last => ("Clustering", start, last),
            Some((last, _)) if start < last && is_slice => {
                let next = self.list.iter().flat_map(|old| old.columns.clone()).find(|&index| index > start);
                ("PRIMARY KEY", next.unwrap_or(last), start)
            }
            _ => return Ok(()),
        };
        bail!(
            "{role} column \"{}\" cannot be restricted (preceding column \"{}\" is restricted by a non-EQ relation)",
            name(later),
            name(earlier)
        )
    }

    pub fn of(&self, table: &Table, kind: ColumnKind) -> &[Restriction] {
        let kind_of = |restriction: &Restriction| table.columns[restriction.columns.start].kind;
        &self.list[self.list.partition_point(|each| kind_of(each) < kind)
            ..self.list.partition_point(|each| kind_of(each) <= kind)]
    }

    /// Those on static and regular columns.
    pub fn non_key(&self, table: &Table) -> &[Restriction] {
        &self.list[self.list.partition_point(|each| table.columns[each.columns.start].is_primary_key())..]
    }

    pub fn on(&self, column: usize) -> Option<&Restriction> {
        self.list.iter().find(|restriction| restriction.columns.contains(&column))
    }

    pub fn is_fixed(&self, column: usize) -> bool {
        self.on(column).is_some_and(|restriction| matches!(restriction.test, Test::Eq(_)))
    }

    pub fn has_in(&self, table: &Table, kind: ColumnKind) -> bool {
        self.of(table, kind).iter().any(|restriction| matches!(restriction.test, Test::In(_)))
    }

    /// How many of the clustering restrictions select a run of rows: a prefix by = or IN, then at most one slice.
    pub fn contiguous(&self, table: &Table) -> usize {
        let mut next = Some(table.partition_key().len());
        let follows = |restriction: &&Restriction| {
            let follows = next == Some(restriction.columns.start) && !matches!(restriction.test, Test::Contains(_));
            next = (!restriction.is_slice()).then_some(restriction.columns.end);
            follows
        };
        self.of(table, ColumnKind::Clustering).iter().take_while(follows).count()
    }

    /// Refuses clustering restrictions that skip a column.
    pub fn check_no_gap(&self, table: &Table) -> Result<()> {
        let restricted = self.of(table, ColumnKind::Clustering).iter().flat_map(|each| each.columns.clone());
        for (expected, actual) in (table.partition_key().len()..).zip(restricted) {
            ensure!(
                expected == actual,
                "PRIMARY KEY column \"{}\" cannot be restricted as preceding column \"{}\" is not restricted",
                table.columns[actual].name,
                table.columns[expected].name
            );
        }
        Ok(())
    }
}

impl Restriction {
    pub fn is_slice(&self) -> bool {
        matches!(self.test, Test::Slice(_))
    }

    pub fn is_equality(&self) -> bool {
        matches!(self.test, Test::Eq(_) | Test::In(_))
    }
}

fn merge(old: &mut Test, new: Test, names: &str, noun: &str) -> Result<()> {
    match (old, new) {
        (Test::Eq(_), _) => bail!("{names} cannot be restricted by more than one relation if it includes an Equal"),
        (Test::In(_), _) => bail!("{names} cannot be restricted by more than one relation if it includes a IN"),
        (Test::Slice(old), Test::Slice(new)) => {
            for ((old, new), side) in old.iter_mut().zip(*new).zip(["start", "end"]) {
                ensure!(
                    old.is_none() || new.is_none(),
                    "More than one restriction was found for the {side} bound on {names}"
                );
                *old = old.take().or(new);
            }
        }
        (Test::Slice(_), _) => {
            bail!("{noun} \"{names}\" cannot be restricted by both an equality and an inequality relation")
        }
        (Test::Contains(old), Test::Contains(new)) => old.extend(new),
        (Test::Contains(_), _) => {
            bail!("Collection column {names} can only be restricted by CONTAINS, CONTAINS KEY, or map-entry equality")
        }
    }
    Ok(())
}

/// The test of a comparison or an IN, given how to evaluate one right-hand side.
fn compared(relation: &Relation, evaluate: &mut dyn FnMut(&Expr, &mut Values) -> Result<()>) -> Result<Test> {
    let choices = match (&relation.value, relation.operator) {
        (Expr::Tuple(choices), Operator::In) => choices,
        (value, _) => std::slice::from_ref(value),
    };
    let mut values = Values::new();
    choices.iter().try_for_each(|choice| evaluate(choice, &mut values))?;
    let inclusive = matches!(relation.operator, Operator::Gte | Operator::Lte);
    Ok(match relation.operator {
        Operator::Gt | Operator::Gte => Test::Slice(Box::new([Some(Bound { values, inclusive }), None])),
        Operator::Lt | Operator::Lte => Test::Slice(Box::new([None, Some(Bound { values, inclusive })])),
        _ if choices.len() == 1 => Test::Eq(values),
        _ => Test::In(values),
    })
}

/// How a type holds a duration, in the words of the messages that refuse to order one.
pub fn holds_duration(ty: &Type) -> Option<&'static str> {
    ty.any(&|part| *part == Type::Duration).then(|| match ty.bare() {
        Type::Duration => "duration columns",
        Type::Tuple(_) => "tuples containing durations",
        Type::User(_) => "UDTs containing durations",
        _ => "collections containing durations",
    })
}

/// The right-hand side of CONTAINS or CONTAINS KEY.
pub fn contained(name: &str, ty: &Type, relation: &Relation, compiler: &mut Compiler) -> Result<Contained> {
    let mut evaluate =
        |role: &str, ty: &Type| compiler.value(&relation.value, &format!("{role}({name})"), ty).map(Some);
    match (relation.operator, ty.bare()) {
        (Operator::ContainsKey, Type::Map(key, _)) => Ok(Contained { key: evaluate("key", key)?, value: None }),
        (Operator::ContainsKey, _) => bail!("Cannot use CONTAINS KEY on non-map column {name}"),
        (_, Type::List(value) | Type::Set(value) | Type::Map(_, value)) => {
            Ok(Contained { key: None, value: evaluate("value", value)? })
        }
        _ => bail!("Cannot use CONTAINS on non-collection column {name}"),
    }
}

fn single(place: &Place, relation: &Relation, compiler: &mut Compiler) -> Result<Restriction> {
    let index = column_index(compiler.table, &place.column)?;
    let (Column { name, ty, .. }, operator) = (&compiler.table.columns[index], relation.operator);
    if operator.is_slice()
        && let Some(holder) = holds_duration(ty)
    {
        bail!("Slice restrictions are not supported on {holder}");
    }
    let test = match (place.part.as_deref(), ty) {
        _ if matches!(operator, Operator::Contains | Operator::ContainsKey) => {
            // To Cassandra a frozen collection in descending order is no collection.
            let ty = if compiler.table.columns[index].descending { &Type::Blob } else { ty };
            Test::Contains(vec![contained(name, ty, relation, compiler)?])
        }
        (Some(Part::Element(element)), Type::Map(key, value)) => {
            ensure!(operator == Operator::Eq, "Only EQ relations are supported on map entries");
            let key = Some(compiler.value(element, &format!("key({name})"), key)?);
            Test::Contains(vec![Contained {
                key,
                value: Some(compiler.value(&relation.value, &format!("value({name})"), value)?),
            }])
        }
        (Some(_), _) => match ty.bare() {
            Type::List(_) => bail!("Indexes on list entries ({name}[index] = value) are not currently supported."),
            Type::Map(..) => bail!("Map-entry equality predicates on frozen map column {name} are not supported"),
            _ => bail!("Column {name} cannot be used as a map"),
        },
        (_, Type::User(_)) => bail!("Non-frozen UDT column '{name}' ({ty}) cannot be restricted by any relation"),
        _ if ty.is_multi_cell() => {
            bail!("Collection column '{name}' ({ty}) cannot be restricted by a '{operator}' relation")
        }
        _ => compared(relation, &mut |term, values| compiler.value(term, name, ty).map(|value| values.push(value)))?,
    };
    ensure!(
        operator != Operator::Like,
        "LIKE restriction is only supported on properly indexed columns. {relation} is not valid."
    );
    Ok(Restriction { columns: index..index + 1, multi: false, test })
}

fn multiple(names: &[Text], relation: &Relation, compiler: &mut Compiler) -> Result<Restriction> {
    let table = compiler.table;
    let start = column_index(table, &names[0])?;
    for (expected, name) in (start..).zip(names) {
        let index = column_index(table, name)?;
        ensure!(
            table.columns[index].kind == ColumnKind::Clustering,
            "Multi-column relations can only be applied to clustering columns but was applied to: {name}"
        );
        ensure!(!(start..expected).contains(&index), "Column \"{name}\" appeared twice in a relation: {relation}");
        ensure!(
            index == expected,
            "Clustering columns must appear in the PRIMARY KEY order in multi-column relations: {relation}"
        );
    }
    let test = compared(relation, &mut |tuple, values| {
        let terms = if let Expr::Tuple(terms) = tuple { terms } else { std::slice::from_ref(tuple) };
        ensure!(
            terms.len() == names.len(),
            "Expected {} elements in value tuple, but got {}: {tuple}",
            names.len(),
            terms.len()
        );
        for (term, column) in terms.iter().zip(&table.columns[start..]) {
            values.push(compiler.value(term, &column.name, &column.ty)?);
        }
        Ok(())
    })?;
    Ok(Restriction { columns: start..start + names.len(), multi: true, test })
}

fn token(names: &[Text], relation: &Relation, compiler: &mut Compiler) -> Result<Test> {
    let table = compiler.table;
    let given = names.iter().map(|name| column_index(table, name)).collect::<Result<Vec<usize>>>()?;
    let width = table.partition_key().len();
    if !given.iter().copied().eq(0..width) {
        ensure!(
            (0..width).all(|index| given.contains(&index)),
            "The token() function must be applied to all partition key components or none of them"
        );
        ensure!(
            given.iter().enumerate().all(|(at, index)| !given[..at].contains(index)),
            "The token() function contains duplicate partition key components"
        );
        ensure!(given.len() == width, "The token() function must contains only partition key components");
        bail!(
            "The token function arguments must be in the partition key order: {}",
            column_names(table.partition_key())
        );
    }
    let ty = compiler.context.token_type();
    compared(relation, &mut |term, values| {
        compiler.value(term, "partition key token", &ty).map(|value| values.push(value))
    })
}
