//! Data.db: chunks that are compressed with LZ4 and checksummed one by one, so that damage stays local.

use std::ops::Range;

use crate::model::{Bytes, TableParams};
use crate::storage::codec::{Decoded, Decoder, Encoder, Malformed};

/// No byte of an LZ4 block stands for more than so many.
const MAX_RATIO: usize = 255;

#[derive(Clone, Copy, Debug)]
pub struct Compression {
    enabled: bool,
    chunk_bytes: u32,
}

impl Compression {
    /// Every compressor class is taken to mean LZ4.
    pub fn of(params: &TableParams) -> Compression {
        let option = |name: &str| params.compression.get(name);
        let kib = option("chunk_length_in_kb").and_then(|text| text.parse().ok()).unwrap_or(16_u32);
        let enabled = option("enabled").is_none_or(|text| !text.eq_ignore_ascii_case("false"));
        Compression { enabled, chunk_bytes: kib.clamp(1, 1 << 16) * 1024 }
    }

    /// Returns Data.db, and writes the contents of CompressionInfo.db. A chunk that LZ4 cannot shrink is stored as is.
    pub fn write(self, plain: &[u8], info: &mut Encoder) -> Bytes {
        let mut file = Vec::new();
        info.unsigned(plain.len() as u64);
        info.unsigned(self.chunk_bytes.into());
        for chunk in plain.chunks(self.chunk_bytes as usize) {
            let packed = self.enabled.then(|| super::lz4::compress(chunk));
            let stored = packed.as_deref().filter(|packed| packed.len() < chunk.len()).unwrap_or(chunk);
            info.unsigned(stored.len() as u64);
            file.extend_from_slice(stored);
            file.extend_from_slice(&crc32fast::hash(stored).to_le_bytes());
        }
        file.into()
    }
}

/// A data file as the chunk cache holds it: every chunk checked and decompressed once, when the file is opened.
#[derive(Clone, Debug)]
pub struct Chunks {
    plain: Vec<u8>,
    damaged: Vec<Range<usize>>,
}

impl Chunks {
    pub fn open(file: &[u8], info: &mut Decoder) -> Decoded<Chunks> {
        let length: usize = info.number()?;
        if length / MAX_RATIO > file.len() {
            return Err(Malformed);
        }
        let mut plain = vec![0; length];
        let chunk_bytes = info.number::<usize>()?.max(1);
        let (mut file, mut damaged) = (Decoder(file), Vec::new());
        for (index, chunk) in plain.chunks_mut(chunk_bytes).enumerate() {
            if unpack(&mut file, info.number()?, chunk).is_err() {
                damaged.push(index * chunk_bytes..index * chunk_bytes + chunk.len());
            }
        }
        Ok(Chunks { plain, damaged })
    }

    pub fn len(&self) -> usize {
        self.plain.len()
    }

    pub fn is_damaged(&self) -> bool {
        !self.damaged.is_empty()
    }

    pub fn read(&self, range: Range<usize>) -> Decoded<Decoder<'_>> {
        let sound = self.damaged.iter().all(|chunk| chunk.end <= range.start || range.end <= chunk.start);
        self.plain.get(range).filter(|_| sound).map(Decoder).ok_or(Malformed)
    }
}

fn unpack(file: &mut Decoder, length: usize, chunk: &mut [u8]) -> Decoded<()> {
    let stored = file.take(length)?;
    if file.array()? != crc32fast::hash(stored).to_le_bytes() {
        return Err(Malformed);
    }
    if stored.len() == chunk.len() {
        chunk.copy_from_slice(stored);
    } else if lz4_flex::block::decompress_into(stored, chunk).ok() != Some(chunk.len()) {
        return Err(Malformed);
    }
    Ok(())
}
