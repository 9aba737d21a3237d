//! `traffic` and `fill`.

use std::rc::Rc;

use super::scan::among;
use super::words::{Words, named_table};
use super::{Step, clients};
use crate::model::{Error, Result};
use crate::sim::{Action, Fill, Load, Settings, Workload, World};

const FLAGS: [&str; 2] = ["hot", "conditional"];
const MAX_RATE: f64 = 10_000.0;
const MAX_ROWS: u32 = 1_000_000;
const MAX_WORKLOADS: usize = 16;

fn table_name<'a>(words: &mut Words<'a>) -> Option<&'a str> {
    words.take(|word| (!word.contains('=') && among(&FLAGS, word).is_none()).then_some(word))
}

/// The workload's client starts as a copy of the current one, unpinned.
pub(super) fn traffic(words: &mut Words, current: &Settings, world: &World) -> Result<Step> {
    if words.keyword("off") {
        let name = words.next();
        if let Some(name) = name.filter(|name| world.workloads().all(|other| *other.settings.name != **name)) {
            return Err(Error::usage(format!("No workload is called {name}.")));
        }
        return Ok(Action::StopTraffic(name.map(Rc::from)).into());
    }
    let table = named_table(table_name(words), current, world)?;
    let mut settings = Settings { name: "traffic".into(), via: None, ..current.clone() };
    let (mut rate, mut read_percent, mut delete_percent, mut keys, mut rows) = (10.0, 50, 0, 100, 1);
    let (mut hot, mut conditional) = (false, false);
    loop {
        while let Some(flag) = words.take(|word| among(&FLAGS, word)) {
            *if flag == "hot" { &mut hot } else { &mut conditional } = true;
        }
        let Some(option) = words.option() else { break };
        match &*option.key {
            "rate" => rate = option.number(0.001, MAX_RATE)?,
            "reads" => read_percent = option.number(0, 100_u8)?,
            "deletes" => delete_percent = option.number(0, 100_u8)?,
            "keys" => keys = option.number(1, MAX_ROWS)?,
            "rows" => rows = option.number(1, MAX_ROWS)?,
            "name" => settings.name = option.name()?,
            _ => clients::configure(&mut settings, &option, world)?,
        }
    }
    if read_percent + delete_percent > 100 {
        return Err(words.misuse("Reads and deletes come to more than 100%."));
    } else if conditional && table.is_counter() {
        return Err(words.misuse("A counter table takes no conditions."));
    } else if world.workloads().filter(|other| other.settings.name != settings.name).count() >= MAX_WORKLOADS {
        return Err(Error::limit(format!("At most {MAX_WORKLOADS} workloads run at once.")));
    }
    Ok(Action::Traffic(Workload {
        settings: Rc::new(settings),
        table,
        rate,
        read_percent,
        delete_percent,
        keys,
        rows,
        hot,
        conditional,
    })
    .into())
}

pub(super) fn fill(words: &mut Words, settings: &Settings, world: &World) -> Result<Step> {
    let client = settings.name.clone();
    let range = |word: &str| {
        let (first, last) = word.split_once("..")?;
        Some((first.parse::<u64>().ok()?, last.parse::<u64>().ok()?))
    };
    if let Some((first, last)) = words.take(range) {
        if first > last {
            return Err(words.misuse("The numbers must rise."));
        } else if last - first >= MAX_ROWS.into() {
            return Err(Error::limit(format!("A fill runs at most {MAX_ROWS} statements.")));
        } else if last >= u32::MAX.into() {
            return Err(Error::limit(format!("A fill's numbers are at most {}.", u32::MAX - 1)));
        }
        let numbers = first as u32..last as u32 + 1;
        let template = words.rest();
        if crate::cql::conceal_passwords(template, world.seed()) != Ok(None) {
            return Err(words.misuse("A fill cannot make or change roles."));
        }
        return Ok(Action::Fill(Fill { client, load: Load::Template(template.into()), numbers }).into());
    }
    let table = named_table(table_name(words), settings, world)?;
    let (mut rows, mut partitions) = (1000, None);
    while let Some(option) = words.option() {
        match &*option.key {
            "rows" => rows = option.number(1, MAX_ROWS)?,
            "partitions" if table.clustering().is_empty() => {
                return Err(words.misuse("That table has one row in each partition."));
            }
            "partitions" => partitions = Some(option.number(1, MAX_ROWS)?),
            _ => return Err(option.unknown()),
        }
    }
    Ok(Action::Fill(Fill { client, load: Load::Rows(table, partitions.unwrap_or(rows)), numbers: 0..rows }).into())
}
