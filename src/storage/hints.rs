//! Writes that are kept for nodes which missed them: one file for each such node.

use super::Store;
use super::codec::{Decoded, Decoder, Encoder};
use super::file::File;
use crate::model::{Mutation, NodeId, Second, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub mutation: Mutation,
    pub created: Timestamp,
    pub gc_grace_seconds: u32,
}

fn decode(payload: &[u8]) -> Decoded<Hint> {
    let mut input = Decoder(payload);
    Ok(Hint { created: Timestamp(input.signed()?), gc_grace_seconds: input.number()?, mutation: input.mutation()? })
}

#[derive(Clone, Debug)]
struct Queue {
    target: NodeId,
    file: File,
    /// The offset of the first hint that was not delivered.
    start: u64,
    count: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Sorted by target. None is empty.
    queues: Vec<Queue>,
    pub needs_sync: bool,
}

impl Hints {
    /// Copies what is sound into new files, so that nothing is appended after a torn entry.
    pub fn open(files: &[(NodeId, File, u64)]) -> Hints {
        let mut hints = Hints::default();
        for (target, file, start) in files {
            file.entries(*start).for_each(|(payload, _)| hints.append(*target, payload));
        }
        hints.sync();
        hints
    }

    pub fn into_files(self) -> Vec<(NodeId, File, u64)> {
        self.queues.into_iter().map(|queue| (queue.target, queue.file, queue.start)).collect()
    }

    pub fn sync(&mut self) {
        self.queues.iter_mut().for_each(|queue| queue.file.sync());
        self.needs_sync = false;
    }

    fn position(&self, target: NodeId) -> Result<usize, usize> {
        self.queues.binary_search_by_key(&target, |queue| queue.target)
    }

    fn append(&mut self, target: NodeId, payload: &[u8]) {
        let index = self.position(target).unwrap_or_else(|index| {
            self.queues.insert(index, Queue { target, file: File::default(), start: 0, count: 0 });
            index
        });
        self.queues[index].file.append(payload);
        self.queues[index].count += 1;
        self.needs_sync = true;
    }

    fn pending(&self, target: NodeId) -> impl Iterator<Item = (&[u8], u64)> {
        let queue = self.position(target).ok().map(|index| &self.queues[index]);
        queue.into_iter().flat_map(|queue| queue.file.entries(queue.start))
    }
}

impl Store {
    pub fn add_hint(&mut self, target: NodeId, hint: &Hint) {
        let mut out = Encoder(&mut self.scratch);
        out.signed(hint.created.0);
        out.unsigned(hint.gc_grace_seconds.into());
        out.mutation(&hint.mutation);
        self.hints.append(target, &self.scratch);
        self.scratch.clear();
    }

    pub fn hint_targets(&self) -> Vec<NodeId> {
        self.hints.queues.iter().map(|queue| queue.target).collect()
    }

    pub fn hint_count(&self, target: NodeId) -> u32 {
        self.hints.position(target).map_or(0, |index| self.hints.queues[index].count)
    }

    pub fn oldest_hint(&self, target: NodeId) -> Option<Second> {
        self.hints
            .pending(target)
            .next()
            .and_then(|(payload, _)| Decoder(payload).signed().ok())
            .map(|created| Timestamp(created).second())
    }

    /// The oldest hints for a node.
    pub fn hint_page(&self, target: NodeId, max: u32) -> Vec<Hint> {
        self.hints.pending(target).take(max as usize).flat_map(|(payload, _)| decode(payload)).collect()
    }

    /// Forgets the oldest `count` hints for a node.
    pub fn drop_hints(&mut self, target: NodeId, count: u32) {
        let Ok(index) = self.hints.position(target) else { return };
        if count >= self.hints.queues[index].count {
            self.hints.queues.remove(index);
        } else if let Some((_, end)) = self.hints.pending(target).take(count as usize).last() {
            let queue = &mut self.hints.queues[index];
            (queue.start, queue.count) = (end, queue.count - count);
        }
    }
}
