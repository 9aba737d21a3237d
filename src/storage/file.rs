//! Checksummed entries, and files that they are appended to.

use std::rc::Rc;

use super::codec::{Decoded, Decoder, Malformed};
use crate::model::{Bytes, Tree, mix};

/// An entry is its length, the CRC32 of that, its payload, and the CRC32 of the payload.
pub const ENTRY_OVERHEAD: usize = 12;

/// The most that a write after a clone has to copy.
const TAIL_BYTES: usize = 4096;

pub fn write_entry(out: &mut Vec<u8>, payload: &[u8]) {
    let length = (payload.len() as u32).to_le_bytes();
    out.extend_from_slice(&length);
    out.extend_from_slice(&crc32fast::hash(&length).to_le_bytes());
    out.extend_from_slice(payload);
    out.extend_from_slice(&crc32fast::hash(payload).to_le_bytes());
}

pub fn entry(payload: &[u8]) -> Bytes {
    let mut out = Vec::with_capacity(payload.len() + ENTRY_OVERHEAD);
    write_entry(&mut out, payload);
    out.into()
}

pub fn read_entry<'a>(input: &mut Decoder<'a>) -> Decoded<&'a [u8]> {
    let mut checked = |length: usize| {
        let bytes = input.take(length)?;
        if input.array()? == crc32fast::hash(bytes).to_le_bytes() { Ok(bytes) } else { Err(Malformed) }
    };
    let length = u32::from_le_bytes(Decoder(checked(4)?).array()?);
    checked(length as usize)
}

/// A file of entries that knows how much of it has reached the platter.
#[derive(Clone, Debug, Default)]
pub struct File {
    /// Runs of whole entries, by offset.
    sealed: Rc<Tree<u64, Bytes>>,
    tail: Rc<Vec<u8>>,
    length: u64,
    synced: u64,
}

impl File {
    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn sync(&mut self) {
        self.synced = self.length;
    }

    pub fn append(&mut self, payload: &[u8]) {
        let tail = Rc::make_mut(&mut self.tail);
        write_entry(tail, payload);
        self.length += (payload.len() + ENTRY_OVERHEAD) as u64;
        if tail.len() >= TAIL_BYTES {
            let offset = self.length - tail.len() as u64;
            Rc::make_mut(&mut self.sealed).update(&offset, |run| *run = tail.as_slice().into());
            tail.clear();
            tail.shrink_to(2 * TAIL_BYTES);
        }
    }

    /// The bytes from `offset` to the end of the run that holds it.
    fn run_from(&self, offset: u64) -> &[u8] {
        let tail_start = self.length - self.tail.len() as u64;
        let (start, run) = if offset >= tail_start {
            (tail_start, &self.tail[..])
        } else {
            let (start, run) = self.sealed.at(self.sealed.rank(|start| *start <= offset) - 1);
            (*start, &run[..])
        };
        run.get((offset - start) as usize..).unwrap_or_default()
    }

    /// Payloads, each with the offset of its end, from `offset` up to the first that is damaged.
    pub fn entries(&self, mut offset: u64) -> impl Iterator<Item = (&[u8], u64)> {
        std::iter::from_fn(move || {
            let payload = read_entry(&mut Decoder(self.run_from(offset))).ok()?;
            offset += (payload.len() + ENTRY_OVERHEAD) as u64;
            Some((payload, offset))
        })
    }

    /// Loses what was never synced, except for a torn piece of its first entry.
    pub fn cut_power(&mut self, seed: u64) {
        let Some((payload, _)) = self.entries(self.synced).next() else { return };
        let torn = mix(seed, self.length) % (payload.len() + ENTRY_OVERHEAD) as u64;
        let torn = &self.run_from(self.synced)[..torn as usize];
        let mut kept = File::default();
        self.entries(0).take_while(|(_, end)| *end <= self.synced).for_each(|(payload, _)| kept.append(payload));
        Rc::make_mut(&mut kept.tail).extend_from_slice(torn);
        kept.length += torn.len() as u64;
        kept.sync();
        *self = kept;
    }
}
