//! The `sstabledump` command, and how tools name SSTables.

mod json;

use std::rc::Rc;

use super::Step;
use super::nodetool::{Arguments, hosts};
use super::words::Words;
use crate::cql;
use crate::model::{Bytes, Error, Result, Schema, Table, sorted_set};
use crate::sim::{Product, Settings, World};
use crate::storage::SsTable;
use json::{Dump, array};

/// Reads `KEYSPACE.TABLE`, `KEYSPACE TABLE` or `TABLE`, and generations as `2`, `nb-2-big-Data.db` or whole paths.
///
/// A path's last two directories name the keyspace and the table. What is left out must be plain from the schema.
pub(super) fn named_files(words: &[&str], keyspace: Option<&str>, schema: &Schema) -> Result<(Rc<Table>, Vec<u32>)> {
    let (mut names, mut generations) = (Vec::new(), Vec::new());
    for word in words.iter().flat_map(|word| word.split(',')) {
        let mut parts = word.rsplit('/');
        let file = parts.next().unwrap_or_default();
        let generation = file.split('-').take(2).find_map(|part| part.parse::<u32>().ok());
        if generation.is_none() && !file.contains('*') && !word.contains('/') {
            names.extend(word.split('.'));
        } else if let Some(table) =
            parts.next().and_then(|directory| directory.split(['-', '*']).next()).filter(|name| *name != ".")
        {
            names = parts.next().filter(|name| *name != ".").into_iter().chain([table]).collect();
        }
        generations.extend(generation);
    }
    let (keyspace, name) = match names[..] {
        [] | [_] => (keyspace, names.first().copied()),
        [keyspace, name] => (Some(keyspace), Some(name)),
        _ => return Err(Error::usage(format!("Found unexpected parameters: [{}]", names[2..].join(", ")))),
    };
    super::words::only_table(keyspace, name, schema).map(|table| (table, sorted_set(generations)))
}

/// Reads the files themselves, so it also works on a node that is down.
pub(super) fn dump(words: &mut Words, settings: &Settings, world: &World) -> Result<Step> {
    let words: Vec<&str> = std::iter::from_fn(|| words.next()).collect();
    let arguments = Arguments::parse(&words, "-h|--host= -k= -x= -e -t !-d|-l", false)?;
    let [host] = hosts(&arguments, settings, world)?[..] else {
        return Err(Error::usage("sstabledump takes one host."));
    };
    let machine = world.require(host)?;
    let schema = machine.node().map(|node| node.schema()).or(machine.drive().map(|drive| &drive.system.schema));
    let (table, generations) =
        named_files(&arguments.plain, settings.keyspace.as_deref(), schema.unwrap_or(world.schema()))?;
    let live = machine.node().and_then(|node| node.store().table(table.id)).map(|store| store.sstables().to_vec());
    let held = live.or(machine.drive().map(|drive| drive.disk.sstables(table.id))).unwrap_or_default();
    let present: Vec<u32> = sorted_set(held.iter().map(|file| file.generation).collect());
    let name = format!("{}.{} on {host}", table.keyspace, table.name);
    if present.is_empty() {
        return Err(Error::usage(format!("{name} has no SSTable yet. `nodetool flush` writes one.")));
    }
    let dump = Dump { table: &table, now: world.now_on(host).wall.second(), raw_times: arguments.has("-t") };
    let text = |generation: &u32| {
        let file = held.iter().find(|file| file.generation == *generation);
        let missing = || {
            Error::usage(format!(
                "Cannot find file nb-{generation}-big-Data.db. {name} has the generations {present:?}."
            ))
        };
        dump_file(file.ok_or_else(missing)?, &dump, &arguments)
    };
    let texts = if generations.is_empty() { &present } else { &generations }.iter().map(text);
    Ok(Step::Print(Product::Note(texts.collect::<Result<Vec<_>>>()?.join("\n"))))
}

fn dump_file(file: &SsTable, dump: &Dump, arguments: &Arguments) -> Result<String> {
    let keys = |option| {
        arguments.values(option).iter().map(|key| cql::partition_key(dump.table, key)).collect::<Result<Vec<Bytes>>>()
    };
    let (only, except, keys_alone) = (keys("-k")?, keys("-x")?, arguments.has("-e"));
    let mut items = Vec::new();
    for entry in file.partitions() {
        let (position, partition) = entry?;
        if (only.is_empty() || only.contains(&partition.key.key)) && !except.contains(&partition.key.key) {
            items.push(if keys_alone { dump.key(&partition.key.key) } else { dump.partition(&partition, position) });
        }
    }
    Ok(array(&items))
}
