//! A replica's side of a read.

use std::borrow::Cow;
use std::rc::Rc;

use smallvec::SmallVec;

use super::codec::Encoder;
use super::merge::{Source, Sources, merge};
use super::scan::{Run, Scan};
use super::{SsTable, Store, StoreConfig, TableStore};
use crate::model::{
    CellState, DecoratedKey, Error, Lookup, Partition, Position, Purge, ReadCommand, ReadResponse, ReadTarget, Result,
    Row, Slice, Span, Timestamp, Token, TokenRange, murmur3,
};

#[derive(Clone, Debug)]
pub struct Read {
    pub response: Rc<ReadResponse>,
    pub cost: Span,
    pub live_rows: u32,
    pub tombstones: u32,
    pub warning: Option<String>,
    pub probes: Probes,
}

/// Where a read looked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Probes {
    /// Whether a memtable held anything that was asked for.
    pub memtable: bool,
    /// By generation, in the order tried: newest data first.
    pub sstables: SmallVec<[(u32, Probe); 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// The key lies outside the file's first and last keys.
    OutOfRange,
    /// None of the file's rows lies in the slices asked for.
    OutOfSlice,
    /// What was already found is newer than anything in the file.
    Superseded,
    BloomNo,
    /// The bloom filter said maybe, and the index said no.
    FalsePositive,
    Read,
}

impl Probes {
    pub fn count(&self, wanted: Probe) -> u32 {
        self.sstables.iter().filter(|(_, probe)| *probe == wanted).count() as u32
    }
}

/// What a digest read answers with.
pub fn digest(response: &ReadResponse) -> [u8; 16] {
    digest_of(&response.partitions)
}

pub fn partition_digest(partition: &Partition) -> [u8; 16] {
    digest_of(std::slice::from_ref(partition))
}

fn digest_of(partitions: &[Partition]) -> [u8; 16] {
    let mut bytes = Vec::with_capacity(256);
    for partition in partitions {
        let mut out = Encoder(&mut bytes);
        out.bytes(&partition.key.key);
        out.body(partition);
    }
    md5::compute(bytes).0
}

impl Store {
    /// Fails with `LimitExceeded` past the tombstone failure threshold, and with `Refused` on a bad checksum.
    pub fn read(&self, command: &ReadCommand) -> Result<Read> {
        self.read_quoting(command, |command| format!("SELECT * FROM {}.{}", command.table.keyspace, command.table.name))
    }

    /// Storage cannot print keys, so `query` words the command for a warning or error about tombstones.
    pub fn read_quoting(&self, command: &ReadCommand, query: fn(&ReadCommand) -> String) -> Result<Read> {
        let purge = Purge::new(command.now, command.table.params.gc_grace_seconds);
        let (response, probes, tombstones) = Default::default();
        let (config, left, token) = (&self.config, command.limit, Token(0));
        let mut reader = Reader { command, query, config, purge, response, probes, tombstones, left, token };
        match (self.table(command.table.id), &command.target) {
            (Some(table), ReadTarget::Key(key)) => reader.key(table, key)?,
            (Some(table), ReadTarget::Range(range)) => reader.range(table, *range)?,
            (None, _) => drop(self.definition(command.table.id)?),
        }
        Ok(reader.finish())
    }
}

struct Reader<'a> {
    command: &'a ReadCommand,
    query: fn(&ReadCommand) -> String,
    config: &'a StoreConfig,
    purge: Purge,
    response: ReadResponse,
    probes: Probes,
    tombstones: u32,
    /// How many more live rows the limit allows.
    left: u32,
    /// Of the last partition read.
    token: Token,
}

impl<'a> Reader<'a> {
    /// `None` when an earlier page finished this partition.
    fn slices(&self, key: &DecoratedKey) -> Option<Cow<'a, [Slice]>> {
        let ReadCommand { after, slices, reversed, .. } = self.command;
        match after {
            Some(Position { key: last, clustering }) if last == key => {
                let (_, rest) = Slice::split_at(clustering.as_ref()?, *reversed);
                Some(slices.iter().filter_map(|slice| slice.intersect(&rest)).collect())
            }
            _ => Some(Cow::Borrowed(slices)),
        }
    }

    fn key(&mut self, table: &TableStore, key: &DecoratedKey) -> Result<()> {
        let Some(slices) = self.slices(key) else { return Ok(()) };
        let mut sources: Sources =
            table.memtables().filter_map(|held| held.partitions.get(key)).map(Source::Memory).collect();
        self.probes.memtable = !sources.is_empty();
        let (mut hash, mut settled, mut examined) = (None, Settled::default(), 0);
        for sstable in table.sstables() {
            let statistics = &sstable.statistics;
            sources[examined..].iter().for_each(|source| settled.learn(source, self.command, &slices));
            examined = sources.len();
            let probe = if !sstable.covers(key) {
                Probe::OutOfRange
            } else if settled.supersedes(sstable) {
                Probe::Superseded
            } else if statistics.is_plain() && !slices.iter().any(|slice| statistics.has_rows_in(slice)) {
                Probe::OutOfSlice
            } else if !sstable.filter.may_hold(*hash.get_or_insert_with(|| murmur3(&key.key))) {
                Probe::BloomNo
            } else if let Some(rank) = sstable.find(key) {
                sources.push(Source::File(sstable.body_at(rank).map_err(|_| sstable.corruption())?));
                Probe::Read
            } else {
                Probe::FalsePositive
            };
            self.probes.sstables.push((sstable.generation, probe));
        }
        self.response.partitions.reserve_exact(usize::from(!sources.is_empty()));
        self.partition(key.clone(), &sources, &slices)
    }

    fn range(&mut self, table: &TableStore, range: TokenRange) -> Result<()> {
        let mut scan = Scan::new(table.runs(), range, self.command.after.as_ref().map(|after| &after.key));
        for run in scan.open_runs() {
            match run {
                Run::Memory(_) => self.probes.memtable = true,
                Run::File(sstable) => self.probes.sstables.push((sstable.generation, Probe::Read)),
            }
        }
        while self.left > 0
            && let Some(key) = scan.advance()
        {
            if let Some(slices) = self.slices(&key) {
                self.partition(key, &scan.sources().map_err(SsTable::corruption)?, &slices)?;
            }
        }
        Ok(())
    }

    /// Tombstones past their grace are neither counted nor sent, even while they are on disk.
    fn partition(&mut self, key: DecoratedKey, sources: &[Source], slices: &[Slice]) -> Result<()> {
        if let Some(lookup) = &self.command.lookup {
            return self.matches(&**lookup, key, sources, slices);
        }
        let (command, purge, failure) = (self.command, self.purge, self.config.tombstone_failure_threshold);
        let tombstones = &mut self.tombstones;
        let mut clean = |row: &mut Row| {
            command.table.forget_dropped_columns(row);
            purge.row(row);
            let dead = row.cells.iter().filter(|cell| !cell.is_live(command.now)).count() as u32;
            *tombstones += dead.max(u32::from(!row.is_empty() && !row.is_live(command.now)));
            *tombstones <= failure
        };
        self.token = key.token;
        let mut wanted = command.per_partition_limit.min(self.left);
        let mut partition = merge(key, sources, slices, command.reversed, &mut |row| {
            let bearable = clean(row);
            wanted = wanted.saturating_sub(u32::from(row.is_live(command.now)));
            bearable && wanted > 0
        })?;
        partition.statics.as_deref_mut().map(clean);
        purge.head(&mut partition);

        let response = &mut self.response;
        let before = response.partitions.len();
        command.admit(response, &mut self.left, partition);
        self.tombstones += response.partitions.get(before).map_or(0, |sent| 2 * sent.range_tombstones.len() as u32);
        if self.tombstones > failure {
            let (scanned, query, token) = (failure + 1, (self.query)(self.command), self.token);
            return Err(Error::limit(format!(
                "Scanned over {scanned} tombstones during query '{query}' (last scanned row token was {token}); \
                 query aborted"
            )));
        }
        Ok(())
    }

    /// The rows of a partition that an index lists. No index is stored, so they are found by looking at each.
    fn matches(&mut self, lookup: &dyn Lookup, key: DecoratedKey, sources: &[Source], slices: &[Slice]) -> Result<()> {
        let (command, mut wanted) = (self.command, self.left);
        let mut partition = merge(key.clone(), sources, slices, command.reversed, &mut |row| {
            command.table.forget_dropped_columns(row);
            self.purge.row(row);
            wanted -= u32::from(row.is_live(command.now) && lookup.matches(&key, None, Some(row)));
            wanted > 0
        })?;
        if !lookup.matches(&key, partition.statics.as_deref(), None) {
            partition.rows.retain(|row| row.is_live(command.now) && lookup.matches(&key, None, Some(row)));
            if partition.rows.is_empty() {
                return Ok(());
            }
        }
        self.purge.head(&mut partition);
        command.admit(&mut self.response, &mut self.left, partition);
        Ok(())
    }

    fn finish(self) -> Read {
        let Reader { command, response, probes, tombstones, token, .. } = self;
        let live_rows = command.limit - self.left;
        let warning = (tombstones > self.config.tombstone_warn_threshold).then(|| {
            format!(
                "Read {live_rows} live rows and {tombstones} tombstone cells for query {}; token {token} (see \
                 tombstone_warn_threshold)",
                (self.query)(command)
            )
        });
        let seeks = probes.count(Probe::Read) + probes.count(Probe::FalsePositive);
        let cost = Span(40 + 60 * i64::from(seeks) + i64::from(live_rows) + i64::from(tombstones));
        Read { response: Rc::new(response), cost, live_rows, tombstones, warning, probes }
    }
}

/// What the sources found so far make older SSTables irrelevant by.
#[derive(Default)]
struct Settled {
    deleted: Option<Timestamp>,
    /// The oldest timestamp in a version of the one row asked for that has its marker and every column.
    whole_row: Option<Timestamp>,
}

impl Settled {
    fn learn(&mut self, source: &Source, command: &ReadCommand, slices: &[Slice]) {
        self.deleted = self.deleted.max(source.deletion().map(|deletion| deletion.timestamp));
        let ([slice], table) = (slices, &command.table) else { return };
        let ranks = source.rows_in(slice);
        let Some(Ok(row)) = (ranks.len() == 1).then(|| source.row(ranks.start)) else { return };
        let named = table.clustering().is_empty() || *slice == Slice::prefix(row.clustering.clone());
        let columns = table.columns.iter().filter(|column| !column.is_primary_key()).count();
        let simple = row.cells.iter().all(|cell| {
            cell.path.is_empty() && cell.state != CellState::Counter && table.column_by_id(cell.column).is_some()
        });
        if named && simple && row.marker.is_some() && row.cells.len() == columns {
            self.whole_row = self.whole_row.max(row.timestamps().min());
        }
    }

    /// A file with deletions is still read, or replicas that hold the same data could give different digests.
    fn supersedes(&self, sstable: &SsTable) -> bool {
        let newest = Some(sstable.statistics.max_timestamp);
        newest < self.deleted || (newest < self.whole_row && sstable.statistics.is_plain())
    }
}
