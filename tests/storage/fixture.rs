//! A store with one table, and short ways to write to it.

use std::rc::Rc;

use ringside::model::*;
use ringside::storage::*;

pub const TABLE: TableId = TableId(uuid::Uuid::from_u128(1));
pub const OTHER: TableId = TableId(uuid::Uuid::from_u128(2));
pub const DAY: i64 = 86_400;

pub struct Fixture {
    pub store: Store,
    pub schema: Rc<Schema>,
    pub table: Rc<Table>,
    pub now: Second,
}

pub fn key(id: u32) -> DecoratedKey {
    DecoratedKey { token: Token(murmur3(&id.to_be_bytes()).0.into()), key: id.to_be_bytes().into() }
}

pub fn clustering(row: u32) -> Sorted {
    Sorted { order: Bytes::fused(&[1], &row.to_be_bytes()), values: row.to_be_bytes().into() }
}

pub fn rows(range: std::ops::Range<u32>) -> Slice {
    Slice { start: clustering(range.start), end: clustering(range.end) }
}

pub fn number(bytes: &[u8]) -> u32 {
    u32::from_be_bytes(bytes.try_into().unwrap())
}

pub fn cell(timestamp: i64, state: CellState, value: &[u8]) -> Cell {
    Cell { column: ColumnId(2), path: Sorted::default(), timestamp: Timestamp(timestamp), state, value: value.into() }
}

pub fn insert(id: u32, row: u32, timestamp: i64, expiry: Option<Expiry>) -> Partition {
    let marker = Some(Marker { timestamp: Timestamp(timestamp), expiry });
    let cells = vec![cell(timestamp, expiry.map_or(CellState::Live, CellState::Expiring), &timestamp.to_be_bytes())];
    Partition {
        rows: vec![Row { clustering: clustering(row), marker, cells, ..Row::default() }],
        ..Partition::new(key(id))
    }
}

pub fn delete_row(id: u32, row: u32, timestamp: i64, at: Second) -> Partition {
    let deletion = Some(Deletion { timestamp: Timestamp(timestamp), at });
    Partition { rows: vec![Row { clustering: clustering(row), deletion, ..Row::default() }], ..Partition::new(key(id)) }
}

pub fn params(class: CompactionClass, options: &[(&str, &str)]) -> TableParams {
    let options = options.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    TableParams { compaction: CompactionParams { class, options }, ..TableParams::default() }
}

pub fn small(memtable_bytes: u64) -> StoreConfig {
    StoreConfig { memtable_bytes, ..StoreConfig::default() }
}

impl Default for Fixture {
    fn default() -> Fixture {
        Fixture::new(TableParams::default(), StoreConfig::default())
    }
}

impl Fixture {
    pub fn new(params: TableParams, config: StoreConfig) -> Fixture {
        let mut table = Table { params, ..Table::new(TABLE, "depot", "crate") };
        table.add_column("id", ColumnKind::PartitionKey, Type::Int);
        table.add_column("row", ColumnKind::Clustering, Type::Int);
        table.add_column("value", ColumnKind::Regular, Type::Blob);
        let other = Rc::new(Table { id: OTHER, name: "other".into(), ..table.clone() });
        let table = Rc::new(table);
        let keyspace = Keyspace { name: "depot".into(), replication: Replication::Simple(1), durable_writes: true };
        let definitions =
            [Definition::Keyspace(keyspace.into()), Definition::Table(table.clone()), Definition::Table(other)];
        let schema = Rc::new(Schema::default().edited(definitions.map(Edit::Put).into(), Timestamp(0)));
        let now = Timestamp::START.second();
        Fixture { store: Store::open(Disk::default(), schema.clone(), config, now), schema, table, now }
    }

    pub fn apply(&mut self, update: Partition) {
        self.store.apply(&Mutation { table: TABLE, update }).unwrap();
    }

    pub fn put(&mut self, id: u32, row: u32, timestamp: i64) {
        self.apply(insert(id, row, timestamp, None));
    }

    pub fn settle(&mut self) {
        for _ in 0..100_000 {
            if !self.store.is_busy() {
                return;
            }
            self.store.work(self.now);
        }
        panic!("the store never comes to rest");
    }

    pub fn flush(&mut self) {
        self.store.flush(TABLE);
        self.settle();
    }

    pub fn compact(&mut self, only: Option<&[u32]>) {
        self.store.compact(TABLE, only);
        self.settle();
    }

    /// Jumps from deadline to deadline, as a node does in a `skip`.
    pub fn skip(&mut self, seconds: i64) {
        let end = Second(self.now.0 + seconds);
        while let Some(next) = self.store.next_check(self.now).filter(|next| *next <= end) {
            self.now = next;
            self.store.check_compactions(next);
            self.settle();
        }
        self.now = end;
    }

    pub fn restart(&mut self, loss: Loss) {
        let disk = self.store.clone().close(loss);
        self.store = Store::open(disk, self.schema.clone(), self.store.config().clone(), self.now);
    }

    pub fn command(&self, id: u32) -> ReadCommand {
        ReadCommand::key(self.table.clone(), key(id), self.now)
    }

    pub fn scan(&self) -> ReadCommand {
        ReadCommand::range(self.table.clone(), TokenRange::ALL, self.now)
    }

    pub fn read(&self, id: u32) -> Read {
        self.store.read(&self.command(id)).unwrap()
    }

    pub fn live_rows(&self) -> u32 {
        self.store.read(&self.scan()).unwrap().live_rows
    }

    pub fn files(&self) -> &[Rc<SsTable>] {
        self.store.table(TABLE).unwrap().sstables()
    }
}
