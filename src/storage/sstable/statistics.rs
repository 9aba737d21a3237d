//! Statistics.db: what reads and compaction strategies know of a file without opening its data.

use crate::model::{Bytes, CellState, Partition, Row, Second, Slice, Timestamp, sort};
use crate::storage::codec::{Decoded, Decoder, Encoder};

/// How many points of the distribution of deletion times are kept.
const QUANTILES: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub level: u8,
    pub created: Second,
    pub partitions: u32,
    pub rows: u32,
    pub cells: u32,
    /// Of every kind. Cells that expire are not counted until a compaction turns them into tombstones.
    pub tombstones: u32,
    pub min_timestamp: Timestamp,
    pub max_timestamp: Timestamp,
    pub min_partition_bytes: u32,
    pub max_partition_bytes: u32,
    /// Markers, cells and deletions.
    items: u32,
    /// The items that are tombstones or will expire.
    mortal: u32,
    /// Evenly spaced quantiles of when those die. The last is the latest.
    deaths: Vec<Second>,
    /// Static rows, and deletions of more than a cell.
    broad: u32,
    lowest_clustering: Bytes,
    highest_clustering: Bytes,
}

impl Statistics {
    /// Whether the file has only rows and cells, so that a read which wants none of those can skip it.
    pub(in crate::storage) fn is_plain(&self) -> bool {
        self.broad == 0
    }

    pub(in crate::storage) fn has_rows_in(&self, slice: &Slice) -> bool {
        slice.start.order <= self.highest_clustering && self.lowest_clustering < slice.end.order
    }

    /// Whether anything in the file is a tombstone or will expire.
    pub fn is_mortal(&self) -> bool {
        self.mortal > 0
    }

    /// When the last thing in the file dies, if everything does.
    pub fn expires(&self) -> Option<Second> {
        self.deaths.last().copied().filter(|_| self.mortal == self.items)
    }

    /// An estimate of the share of the file that was dead before `gc_before`.
    pub fn droppable_ratio(&self, gc_before: Second) -> f64 {
        self.ratio(self.deaths.partition_point(|death| *death < gc_before))
    }

    /// The death that takes the dead share of the file past `threshold`.
    pub(in crate::storage) fn passes_ratio(&self, threshold: f64) -> Option<Second> {
        (0..self.deaths.len()).find(|index| self.ratio(index + 1) > threshold).map(|index| self.deaths[index])
    }

    fn ratio(&self, quantiles: usize) -> f64 {
        f64::from(self.mortal) * quantiles as f64 / self.deaths.len().max(1) as f64 / f64::from(self.items.max(1))
    }

    /// While a file is being written, `deaths` holds every death.
    pub(super) fn add(&mut self, partition: &Partition, bytes: u32) {
        let (oldest, newest) = partition.timestamp_range().unwrap_or_default();
        if self.partitions == 0 {
            (self.min_timestamp, self.max_timestamp, self.min_partition_bytes) = (oldest, newest, bytes);
        }
        self.partitions += 1;
        self.min_timestamp = self.min_timestamp.min(oldest);
        self.max_timestamp = self.max_timestamp.max(newest);
        self.min_partition_bytes = self.min_partition_bytes.min(bytes);
        self.max_partition_bytes = self.max_partition_bytes.max(bytes);
        if let (Some(first), Some(last)) = (partition.rows.first(), partition.rows.last()) {
            if self.rows == 0 || first.clustering.order < self.lowest_clustering {
                self.lowest_clustering = first.clustering.order.clone();
            }
            if last.clustering.order > self.highest_clustering {
                self.highest_clustering = last.clustering.order.clone();
            }
        }
        self.rows += partition.rows.len() as u32;
        self.broad += u32::from(partition.statics.is_some());
        let ranges = partition.range_tombstones.iter().map(|tombstone| &tombstone.deletion);
        ranges.chain(&partition.deletion).for_each(|deletion| self.add_deletion(deletion.at));
        partition.rows.iter().chain(partition.statics.as_deref()).for_each(|row| self.add_row(row));
    }

    fn add_row(&mut self, row: &Row) {
        let collections = row.collection_deletions.iter().map(|(_, deletion)| deletion);
        collections.chain(&row.deletion).for_each(|deletion| self.add_deletion(deletion.at));
        self.cells += row.cells.len() as u32;
        self.items += row.cells.len() as u32 + u32::from(row.marker.is_some());
        self.deaths.extend(row.marker.and_then(|marker| marker.expiry).map(|expiry| expiry.at));
        for cell in &row.cells {
            match cell.state {
                CellState::Expiring(expiry) => self.deaths.push(expiry.at),
                CellState::Deleted(at) => {
                    self.tombstones += 1;
                    self.deaths.push(at);
                }
                CellState::Live | CellState::Counter => {}
            }
        }
    }

    fn add_deletion(&mut self, at: Second) {
        self.items += 1;
        self.tombstones += 1;
        self.broad += 1;
        self.deaths.push(at);
    }

    pub(super) fn finish(&mut self, level: u8, created: Second) {
        sort(&mut self.deaths);
        let (mortal, kept) = (self.deaths.len(), self.deaths.len().min(QUANTILES));
        self.deaths = (1..=kept).map(|index| self.deaths[index * mortal / kept - 1]).collect();
        (self.mortal, self.level, self.created) = (mortal as u32, level, created);
    }

    pub(super) fn encode(&self, out: &mut Encoder) {
        out.unsigned(self.level.into());
        [self.created.0, self.min_timestamp.0, self.max_timestamp.0].into_iter().for_each(|time| out.signed(time));
        let sizes = [self.min_partition_bytes, self.max_partition_bytes];
        let counts = [self.partitions, self.rows, self.cells, self.tombstones, self.items, self.mortal, self.broad];
        sizes.into_iter().chain(counts).for_each(|count| out.unsigned(count.into()));
        out.bytes(&self.lowest_clustering);
        out.bytes(&self.highest_clustering);
        out.unsigned(self.deaths.len() as u64);
        self.deaths.iter().for_each(|death| out.signed(death.0));
    }

    pub(super) fn decode(input: &mut Decoder) -> Decoded<Statistics> {
        Ok(Statistics {
            level: input.number()?,
            created: Second(input.signed()?),
            min_timestamp: Timestamp(input.signed()?),
            max_timestamp: Timestamp(input.signed()?),
            min_partition_bytes: input.number()?,
            max_partition_bytes: input.number()?,
            partitions: input.number()?,
            rows: input.number()?,
            cells: input.number()?,
            tombstones: input.number()?,
            items: input.number()?,
            mortal: input.number()?,
            broad: input.number()?,
            lowest_clustering: input.owned()?,
            highest_clustering: input.owned()?,
            deaths: (0..input.unsigned()?).map(|_| input.signed().map(Second)).collect::<Decoded<_>>()?,
        })
    }
}
