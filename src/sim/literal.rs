//! Made-up statements for any table, for workloads, bulk rows and the page's buttons.

use std::fmt::Write;

use crate::cql::Quoted;
use crate::model::{Column, ColumnId, ColumnKind, Error, Result, Table, Type};

const NAMES: [&str; 24] = [
    "ada", "bo", "cy", "dee", "eve", "fay", "gus", "hal", "ida", "jo", "kim", "lee", "max", "nia", "oz", "pia", "raj",
    "sam", "tao", "uma", "val", "wen", "yun", "zoe",
];
const CITIES: [&str; 13] = [
    "London", "Lagos", "Lima", "Oslo", "Seoul", "Cairo", "Delhi", "Quito", "Hanoi", "Perth", "Kyoto", "Accra", "Porto",
];

/// The `number`th value of a type, or `None` for a type that is left null.
fn literal(ty: &Type, number: u32, words: &[&str]) -> Option<String> {
    Some(match ty {
        Type::Ascii | Type::Text => match (words[number as usize % words.len()], number as usize / words.len()) {
            (word, 0) => format!("'{word}'"),
            (word, round) => format!("'{word}{round}'"),
        },
        Type::Int | Type::Bigint | Type::Varint | Type::Decimal | Type::Double | Type::Float | Type::Time => {
            number.to_string()
        }
        Type::Smallint => (number as i16).to_string(),
        Type::Tinyint => (number as i8).to_string(),
        Type::Boolean => (number % 2 == 1).to_string(),
        Type::Blob => format!("0x{number:08x}"),
        Type::Timestamp => (1_767_225_600_000 + i64::from(number) * 1000).to_string(),
        // Days, with 1970 in the middle of the range.
        Type::Date => ((1 << 31) + 20_454 + number % 1_000_000).to_string(),
        Type::Uuid => format!("{number:08x}-0000-4000-8000-000000000000"),
        Type::Timeuuid => format!("{number:08x}-e6a4-11f0-8000-000000000000"),
        Type::Inet => format!("'{}'", std::net::Ipv4Addr::from_bits(0x0a00_0000 | number & 0x00ff_ffff)),
        _ => return None,
    })
}

/// Which row a statement is about, and what it writes there.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    /// The partition key's literals, in place of those made up from `partition`.
    pub key: Option<&'a [(ColumnId, String)]>,
    pub partition: u32,
    pub row: u32,
    pub value: u32,
}

fn value_of(column: &Column, choice: Choice) -> Option<String> {
    match column.kind {
        ColumnKind::PartitionKey => match choice.key {
            Some(key) => key.iter().find(|(id, _)| *id == column.id).map(|(_, literal)| literal.clone()),
            None => literal(&column.ty, choice.partition, &NAMES),
        },
        ColumnKind::Clustering => literal(&column.ty, choice.row, &NAMES),
        _ if matches!(column.ty, Type::Text | Type::Ascii) => {
            literal(&column.ty, choice.value % CITIES.len() as u32, &CITIES)
        }
        _ => literal(&column.ty, choice.value, &CITIES),
    }
}

/// With its keyspace, as a statement names it.
pub fn name_of(table: &Table) -> String {
    begin("", table)
}

/// A statement as far as the name of its table. Workloads make thousands a second, so each grows in one buffer.
fn begin(verb: &str, table: &Table) -> String {
    let mut text = String::with_capacity(128);
    _ = write!(text, "{verb}{}.{}", Quoted(&table.keyspace), Quoted(&table.name));
    text
}

/// Ends a statement with the row that it is about, and then with `ending`.
fn restrict(mut text: String, table: &Table, choice: Choice, ending: &str) -> Result<String> {
    let mut joint = " WHERE ";
    for column in table.columns.iter().take_while(|column| column.is_primary_key()) {
        let value = value_of(column, choice).ok_or_else(|| {
            Error::usage(format!("Values of {} cannot be made up for key column {}.", column.ty, column.name))
        })?;
        _ = write!(text, "{joint}{} = {value}", Quoted(&column.name));
        joint = " AND ";
    }
    Ok(text + ending)
}

pub fn select(table: &Table, choice: Choice) -> Result<String> {
    restrict(begin("SELECT * FROM ", table), table, choice, ";")
}

pub fn delete(table: &Table, choice: Choice, if_exists: bool) -> Result<String> {
    restrict(begin("DELETE FROM ", table), table, choice, if if_exists { " IF EXISTS;" } else { ";" })
}

/// An update on the guess that the row was last written `age` statements ago or, for a small age, a plainer condition.
pub fn compare_and_set(table: &Table, choice: Choice, age: u32) -> Result<String> {
    let guess = Choice { value: choice.value.saturating_sub(age / 2), ..choice };
    let mut settable = table.columns_of(ColumnKind::Regular).iter();
    let Some((name, new, old)) = settable
        .find_map(|column| Some((Quoted(&column.name), value_of(column, choice)?, value_of(column, guess)?)))
        .filter(|_| age > 0)
    else {
        return Ok(format!("{} IF NOT EXISTS;", write(table, choice)?.trim_end_matches(';')));
    };
    let condition = if age == 1 { "EXISTS".into() } else { format!("{name} = {old}") };
    restrict(format!("UPDATE {} SET {name} = {new}", name_of(table)), table, choice, &format!(" IF {condition};"))
}

/// An INSERT, or for a counter table an increment.
pub fn write(table: &Table, choice: Choice) -> Result<String> {
    if let Some(counter) = table.columns.iter().find(|column| column.ty == Type::Counter) {
        let name = Quoted(&counter.name);
        return restrict(format!("UPDATE {} SET {name} = {name} + 1", name_of(table)), table, choice, ";");
    }
    let (mut text, mut values, mut joint) = (begin("INSERT INTO ", table) + " (", String::with_capacity(64), "");
    for column in &table.columns {
        if let Some(value) = value_of(column, choice) {
            _ = write!(text, "{joint}{}", Quoted(&column.name));
            values = values + joint + &value;
            joint = ", ";
        }
    }
    Ok(text + ") VALUES (" + &values + ");")
}
