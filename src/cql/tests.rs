//! The layer on its own, over partitions kept in memory. What it says is judged by the recordings under `tests/`.

use std::collections::BTreeMap;

use super::*;
use crate::model::{DecoratedKey, ErrorKind, Partition, ReadCommand, ReadResponse, ReadTarget, Slice, TableId, Type};

struct OneNode;

impl ClusterInfo for OneNode {
    fn cluster_name(&self) -> &str {
        "Test Cluster"
    }

    fn local(&self) -> NodeInfo {
        let location = Location { datacenter: "datacenter1".into(), rack: "rack1".into() };
        let (host_id, schema_version) = (Uuid::nil(), Uuid::nil());
        NodeInfo { id: NodeId(1), location, host_id, tokens: Rc::new([Token(0)]), schema_version, generation: 1 }
    }

    fn peers(&self) -> Vec<NodeInfo> {
        Vec::new()
    }
}

struct Database {
    schema: Rc<Schema>,
    partitions: BTreeMap<(TableId, DecoratedKey), Partition>,
    clock: Timestamp,
    random: Random,
    page_size: Option<u32>,
    /// Replicas answer with at most this many rows, whatever they are asked for.
    short_reads: u32,
    warnings: Vec<String>,
}

impl Database {
    fn new(statements: &[&str]) -> Database {
        let mut database = Database {
            schema: Rc::default(),
            partitions: BTreeMap::new(),
            clock: Timestamp::START,
            random: Random::new(1, "test", 0),
            page_size: None,
            short_reads: u32::MAX,
            warnings: Vec::new(),
        };
        database
            .run("CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
            .unwrap();
        statements.iter().for_each(|statement| drop(database.run(statement).unwrap()));
        database
    }

    fn answer(&self, command: &ReadCommand) -> ReadResponse {
        let (mut response, mut left) = (ReadResponse::default(), command.limit.min(self.short_reads));
        for ((table, key), partition) in &self.partitions {
            let targeted = match &command.target {
                ReadTarget::Key(wanted) => wanted == key,
                ReadTarget::Range(range) => range.contains(key.token),
            };
            let unread = match &command.after {
                Some(after) if after.key == *key => {
                    after.clustering.as_ref().map(|last| Slice::split_at(last, command.reversed).1)
                }
                after => after.as_ref().is_none_or(|after| after.key < *key).then(Slice::all),
            };
            if let Some(unread) = unread.filter(|_| *table == command.table.id && targeted && left > 0) {
                let mut partition = partition.clone();
                partition.rows.retain(|row| command.slices.iter().any(|slice| slice.contains(&row.clustering)));
                partition.keep(&unread);
                command.admit(&mut response, &mut left, partition);
            }
        }
        response
    }

    /// The rows of every page, each as its cells joined by spaces.
    fn run(&mut self, text: &str) -> Result<Vec<String>> {
        self.clock.0 += 1000;
        let mut env = Env {
            schema: &self.schema,
            partitioner: Partitioner::Murmur3,
            keyspace: Some("ks"),
            timestamp: self.clock,
            wall: self.clock,
            random: &mut self.random,
            consistency: Consistency::One,
            page_size: self.page_size,
            cluster: &OneNode,
            warnings: &mut self.warnings,
        };
        let mut pages = Vec::new();
        match plan(&parse(text)?, &mut env)? {
            Plan::Schema(schema) => self.schema = schema,
            Plan::Rows(rows) if rows.description().is_some() => {
                return Ok(vec![rows.description().unwrap().to_string()]);
            }
            Plan::Rows(rows) => pages.push(rows),
            Plan::Write(write) => {
                let answers: Vec<_> = write.reads().iter().map(|command| self.answer(command)).collect();
                for mutation in write.mutations(&answers)? {
                    let key = mutation.update.key.clone();
                    self.partitions
                        .entry((mutation.table, key.clone()))
                        .or_insert(Partition::new(key))
                        .merge(mutation.update);
                }
            }
            Plan::Select(mut select) => loop {
                let answers: Vec<_> = select.reads().iter().map(|command| Rc::new(self.answer(command))).collect();
                if !answers.is_empty() {
                    select.feed(answers)?;
                    continue;
                }
                let (rows, more) = select.page()?;
                assert!(
                    self.page_size.is_none_or(|size| rows.rows.len() == size as usize || !more),
                    "a short page: {text}"
                );
                pages.push(rows);
                if !more {
                    break;
                }
            },
            _ => {}
        }
        let line = |row: Vec<Option<String>>| {
            row.into_iter().map(|cell| cell.unwrap_or("null".into())).collect::<Vec<_>>().join(" ")
        };
        Ok(pages.iter().flat_map(Rows::text).map(line).collect())
    }
}

#[test]
fn pages_and_short_reads_change_no_result() {
    let mut database =
        Database::new(&["CREATE TABLE t (k int, a int, b int, s int static, v int, PRIMARY KEY (k, a, b))"]);
    let mut random = Random::new(7, "rows", 0);
    for _ in 0..300 {
        let [k, a, b, v] = [12, 4, 4, 3].map(|bound| random.below(bound));
        let statement = match random.below(12) {
            0 => format!("INSERT INTO t (k, s) VALUES ({}, {v})", k + 6),
            1 => format!("DELETE FROM t WHERE k = {k} AND a > {a}"),
            2 | 3 => format!("DELETE FROM t WHERE k = {k} AND a = {a} AND b = {b}"),
            _ => format!("INSERT INTO t (k, a, b, v) VALUES ({k}, {a}, {b}, {v})"),
        };
        database.run(&statement).unwrap();
    }
    for query in [
        "* FROM t",
        "* FROM t LIMIT 17",
        "* FROM t PER PARTITION LIMIT 3 LIMIT 31",
        "* FROM t WHERE k IN (1, 3, 5, 14, 15, 16) PER PARTITION LIMIT 5",
        "* FROM t WHERE k = 2 ORDER BY a DESC",
        "* FROM t WHERE v = 1 PER PARTITION LIMIT 2 ALLOW FILTERING",
        "DISTINCT k, s FROM t",
        "count(*), max(v) FROM t",
        "k, a, sum(v) FROM t GROUP BY k, a PER PARTITION LIMIT 2 LIMIT 19",
    ] {
        let query = format!("SELECT {query}");
        (database.page_size, database.short_reads) = (None, u32::MAX);
        let expected = database.run(&query).unwrap();
        assert!(!expected.is_empty(), "{query}");
        for (page_size, short_reads) in [(1, u32::MAX), (2, 1), (3, 2), (7, 3), (100, 1)] {
            (database.page_size, database.short_reads) = (Some(page_size), short_reads);
            assert_eq!(
                database.run(&query).unwrap(),
                expected,
                "{query} in pages of {page_size}, reads of {short_reads}"
            );
        }
    }
}

#[test]
fn what_describe_prints_runs_again() {
    let mut database = Database::new(&[
        "CREATE TYPE z (\"Odd \"\" name\" int)",
        "CREATE TYPE a (inner frozen<z>, pair tuple<int, list<text>>)",
        "CREATE TABLE \"Table\" (k int, \"select\" text, c date, s set<int> static, u frozen<a>, m map<int, text>, \
         PRIMARY KEY ((k, \"select\"), c)) WITH CLUSTERING ORDER BY (c DESC) AND comment = 'it''s; odd' \
         AND compaction = {'class': 'LeveledCompactionStrategy'} AND speculative_retry = 'MAX(10ms,95p)'",
        "CREATE INDEX ON \"Table\" (keys(m))",
        "CREATE INDEX ON \"Table\" (m) USING 'sai' WITH OPTIONS = {'case_sensitive': 'false'}",
    ]);
    let described = database.run("DESCRIBE KEYSPACE ks").unwrap().remove(0);
    database.run("DROP KEYSPACE ks").unwrap();
    described.split(";\n").filter(|text| !text.is_empty()).for_each(|text| drop(database.run(text).unwrap()));
    assert_eq!(database.run("DESCRIBE SCHEMA").unwrap(), [described]);
}

#[test]
fn errors_say_where() {
    for (text, message) in [
        ("SELECT * FORM t", "line 1:9 mismatched input 'FORM' expecting 'FROM'"),
        ("INSERT INTO t (k)\r\n  VALUES ('é', 'x", "line 2:15 this string is never closed"),
        ("SELECT * FROM t WHERE", "line 1:21 mismatched input '<EOF>' expecting a name"),
    ] {
        assert_eq!(parse(text).unwrap_err(), Error::new(ErrorKind::Syntax, message));
    }
}

#[test]
fn pasted_text_runs_and_says_what_cassandra_would_refuse() {
    let mut database =
        Database::new(&["CREATE TABLE t (key int PRIMARY KEY, text text,) WITH read_repair_chance = 0.1"]);
    database.run("\u{feff}INSERT\u{a0}INTO t (key, text) VALUES (1, ‘O’Brien’) # a comment; it's long").unwrap();
    database.run("INSERT INTO t /* ; */ (key, text) VALUES (2, “two”) // ;").unwrap();
    assert_eq!(database.run("SELECT text FROM t -- ;").unwrap(), ["O’Brien", "two"]);
    let topics = ["read_repair_chance", "Curly", "#", "Curly"];
    assert!(database.warnings.iter().map(|warning| warning.split(' ').next().unwrap()).eq(topics));
    let wrong = "CREATE KEYSPACE other WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3}";
    assert_eq!(database.run(wrong).unwrap_err().kind, ErrorKind::Configuration);
    assert!(database.run(wrong).unwrap_err().hint.as_ref().unwrap().contains("'datacenter1'"));
}

#[test]
fn keys_read_and_print_as_nodetool_spells_them() {
    let database = Database::new(&["CREATE TABLE t (a text, b int, PRIMARY KEY ((a, b)))"]);
    let table = database.schema.table("ks", "t").unwrap();
    let key = partition_key(table, "x\\:y:7").unwrap();
    assert_eq!(key_text(table, &key), ["x:y", "7"]);
    let statement = parse("SELECT * FROM ks.t WHERE b = 7 AND a = 'x:y'").unwrap();
    let (_, token) = routing(&statement, &database.schema, Partitioner::Murmur3, None).unwrap();
    assert_eq!(token, Partitioner::Murmur3.token(&key));
    assert!(partition_key(table, "x").is_err());
}

#[test]
fn any_bytes_print_and_sort_without_a_panic() {
    let mut random = Random::new(3, "bytes", 0);
    let natives = Type::NATIVE.map(|(_, native)| Rc::new(native));
    for native in &natives {
        let compounds = [
            Type::Map(native.clone(), native.clone()),
            Type::Vector(native.clone(), 2),
            Type::Tuple([(**native).clone()].into()),
        ];
        for ty in compounds.iter().chain([&**native]) {
            for _ in 0..200 {
                let bytes: Bytes = (0..random.below(24))
                    .map(|_| [0, 0, 1, 0xff, random.below(256) as u8][random.below(5) as usize])
                    .collect();
                let value = Some(bytes.clone());
                assert!(value::compare(ty, &value, &value).is_eq());
                assert!(value::display(ty, &bytes).len() + value::to_json(ty, &value).len() > 0);
            }
        }
    }
}
