//! What a coordinator asks of a replica, and what comes back.

use std::rc::Rc;

use super::{DecoratedKey, Mutation, Partition, Row, Second, Slice, Sorted, Table, TokenRange};

#[derive(Clone, Debug)]
pub struct ReadCommand {
    pub table: Rc<Table>,
    pub target: ReadTarget,
    /// Sorted and disjoint. The static row is always read.
    pub slices: Rc<[Slice]>,
    /// Walk each partition from its last row.
    pub reversed: bool,
    /// Stop after this many live rows.
    pub limit: u32,
    /// Leave a partition after this many live rows.
    pub per_partition_limit: u32,
    /// Start just after this position, in the order of the read.
    pub after: Option<Position>,
    /// The coordinator's clock, so that every replica expires the same cells.
    pub now: Second,
    /// Answer only with the rows that an index lists.
    pub lookup: Option<Rc<dyn Lookup>>,
}

/// A search of a secondary index. What matches depends on types, which only the `cql` layer knows.
pub trait Lookup {
    /// Without a row, whether the partition matches by its key or its static cells.
    fn matches(&self, key: &DecoratedKey, statics: Option<&Row>, row: Option<&Row>) -> bool;
}

impl std::fmt::Debug for dyn Lookup {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Lookup")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadTarget {
    Key(DecoratedKey),
    /// Never wraps.
    Range(TokenRange),
}

/// How far a read got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub key: DecoratedKey,
    /// The last row read, or `None` when the whole partition is done.
    pub clustering: Option<Sorted>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadResponse {
    /// In token order. Holds tombstones, but nothing that they shadow.
    pub partitions: Vec<Partition>,
    /// Set when there may be more: the same command with this as `after` goes on.
    pub stopped_at: Option<Position>,
}

impl ReadResponse {
    /// Statics alone count as a row, except in a partition that the read stopped in the middle of.
    pub fn live_rows(&self, now: Second) -> u32 {
        let unfinished = self.stopped_at.as_ref().filter(|stop| stop.clustering.is_some()).map(|stop| &stop.key);
        let counts = |partition: &&Partition| {
            Some(&partition.key) != unfinished || partition.rows.iter().any(|row| row.is_live(now))
        };
        self.partitions.iter().filter(counts).map(|partition| partition.live_rows(now)).sum()
    }

    pub fn partition(&self, key: &DecoratedKey) -> Option<&Partition> {
        self.partitions.binary_search_by(|partition| partition.key.cmp(key)).ok().map(|index| &self.partitions[index])
    }
}

impl ReadCommand {
    /// Reads a whole partition.
    pub fn key(table: Rc<Table>, key: DecoratedKey, now: Second) -> ReadCommand {
        ReadCommand::everything(table, ReadTarget::Key(key), now)
    }

    /// Reads every partition in a range that does not wrap.
    pub fn range(table: Rc<Table>, range: TokenRange, now: Second) -> ReadCommand {
        ReadCommand::everything(table, ReadTarget::Range(range), now)
    }

    fn everything(table: Rc<Table>, target: ReadTarget, now: Second) -> ReadCommand {
        let (slices, limit) = (Rc::new([Slice::all()]), u32::MAX);
        ReadCommand {
            table,
            target,
            slices,
            reversed: false,
            limit,
            per_partition_limit: limit,
            after: None,
            now,
            lookup: None,
        }
    }

    /// Adds the next partition to an answer, cut to the limits. `left` is how many live rows may still come.
    ///
    /// A partition that a read resumes in gets a fresh `per_partition_limit`.
    pub fn admit(&self, response: &mut ReadResponse, left: &mut u32, mut partition: Partition) {
        let allowed = self.per_partition_limit.min(*left);
        let (mut live, last) = self.count_up_to(&partition, allowed);
        let last = last.filter(|last| !last.is_empty()).cloned();
        if let Some(last) = &last {
            partition.keep(&Slice::split_at(last, self.reversed).0);
        }
        let resumed = self.after.as_ref().is_some_and(|after| after.key == partition.key);
        if live == 0 && partition.has_live_statics(self.now) && !resumed && self.slices.iter().any(Slice::is_all) {
            live = 1;
        }
        *left = left.saturating_sub(live);
        if *left == 0 {
            let clustering = last.filter(|_| live < self.per_partition_limit);
            let more = clustering.is_some() || matches!(self.target, ReadTarget::Range(_));
            response.stopped_at = more.then(|| Position { key: partition.key.clone(), clustering });
        }
        if !partition.is_empty() {
            response.partitions.push(partition);
        }
    }

    /// Counts live rows in the order of the read, and names the row at which the count reaches `limit`.
    fn count_up_to<'a>(&self, partition: &'a Partition, limit: u32) -> (u32, Option<&'a Sorted>) {
        let mut rows = partition.rows.iter();
        let mut live = 0;
        while let Some(row) = if self.reversed { rows.next_back() } else { rows.next() } {
            live += u32::from(row.is_live(self.now));
            if live == limit {
                return (live, Some(&row.clustering));
            }
        }
        (live, None)
    }

    /// Merges several replicas' answers, as far as all of them have spoken.
    ///
    /// One replica's tombstones can hide the rows with which another filled its limit. The result then has too few
    /// rows and a `stopped_at`, from which the coordinator reads on: this is short-read protection.
    pub fn reconcile(&self, responses: &[&ReadResponse]) -> ReadResponse {
        let mut merged = ReadResponse::default();
        let mut left = self.limit;
        let mut rest: Vec<&[Partition]> = responses.iter().map(|response| &*response.partitions).collect();
        let stops = || responses.iter().filter_map(|response| response.stopped_at.as_ref());
        while left > 0 && merged.stopped_at.is_none() {
            let keys = rest.iter().filter_map(|rest| rest.first()).map(|partition| &partition.key);
            let Some(key) = keys.chain(stops().map(|stop| &stop.key)).min() else { break };
            let mut partition = Partition::new(key.clone());
            let stops_here = || stops().filter(|stop| stop.key == *key);
            let mut edges: Vec<&Sorted> = stops_here().filter_map(|stop| stop.clustering.as_ref()).collect();
            for rest in &mut rest {
                if let Some((theirs, tail)) = rest.split_first().filter(|(theirs, _)| theirs.key == *key) {
                    edges.extend(self.count_up_to(theirs, self.per_partition_limit).1.filter(|last| !last.is_empty()));
                    partition.merge(theirs.clone());
                    *rest = tail;
                }
            }
            let mut edge = if self.reversed { edges.into_iter().max() } else { edges.into_iter().min() };
            if let Some(last) = edge {
                partition.keep(&Slice::split_at(last, self.reversed).0);
                edge = edge.filter(|_| self.count_up_to(&partition, self.per_partition_limit).1.is_none());
            }
            // Statics alone are a row only once the whole partition is known to have no other.
            let undecided = edge.is_some() && self.count_up_to(&partition, 1).0 == 0;
            self.admit(&mut merged, &mut left, partition);
            if undecided || left > 0 && (edge.is_some() || stops_here().next().is_some()) {
                merged.stopped_at = Some(Position { key: key.clone(), clustering: edge.cloned() });
            }
        }
        merged
    }

    /// The writes that bring the replica that answered `theirs` up to `merged`.
    pub fn repairs(&self, merged: &ReadResponse, theirs: &ReadResponse) -> Vec<Mutation> {
        let lacking = |ours: &Partition| match theirs.partition(&ours.key) {
            Some(theirs) => ours.diff(theirs),
            None => Some(ours.clone()),
        };
        merged.partitions.iter().filter_map(lacking).map(|update| Mutation { table: self.table.id, update }).collect()
    }
}
