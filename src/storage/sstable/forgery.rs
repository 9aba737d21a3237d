//! Damage that no checksum would catch, so that tests can reach the decoders behind the checksums.

use super::Components;
use super::chunks::{Chunks, Compression};
use super::writer::component;
use crate::model::TableParams;
use crate::storage::Disk;
use crate::storage::codec::{Decoded, Decoder};
use crate::storage::file::{File, entry, read_entry};

/// Is given some bytes, and gives those that are to take their place.
type Edit<'a> = &'a mut dyn FnMut(&[u8]) -> Vec<u8>;

impl Disk {
    /// Edits each entry of the commit log.
    pub fn forge_log(&mut self, edit: Edit) {
        for (_, file) in &mut self.segments {
            let mut forged = File::default();
            file.entries(0).for_each(|(payload, _)| forged.append(&edit(payload)));
            *file = forged;
        }
    }

    /// Edits what each file of each SSTable holds, and then the file itself.
    pub fn forge_sstables(&mut self, edit: Edit) {
        for files in self.directories.iter_mut().flat_map(|directory| &mut directory.sstables) {
            _ = files.forge(edit);
        }
    }
}

impl Components {
    fn forge(&mut self, edit: Edit) -> Decoded<()> {
        let Components { data, compression_info, index, filter, statistics, .. } = self;
        let chunks = Chunks::open(data, &mut Decoder(read_entry(&mut Decoder(compression_info))?))?;
        let plain = edit(chunks.read(0..chunks.len())?.0);
        *compression_info = component(|info| *data = Compression::of(&TableParams::default()).write(&plain, info));
        *data = edit(data).into();
        for file in [compression_info, index, filter, statistics] {
            let sealed = entry(&edit(read_entry(&mut Decoder(file))?));
            *file = edit(&sealed).into();
        }
        Ok(())
    }
}
