//! A section that gimli writes, with the places in it that need relocating.

use gimli::write::{EndianVec, RelocateWriter};

#[derive(Clone)]
pub(crate) struct Relocatable {
    bytes: EndianVec<gimli::LittleEndian>,
    pub relocations: Vec<gimli::write::Relocation>,
}

impl Relocatable {
    pub fn new() -> Relocatable {
        Relocatable { bytes: EndianVec::new(gimli::LittleEndian), relocations: Vec::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.slice()
    }
}

impl RelocateWriter for Relocatable {
    type Writer = EndianVec<gimli::LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: gimli::write::Relocation) {
        self.relocations.push(relocation);
    }
}
