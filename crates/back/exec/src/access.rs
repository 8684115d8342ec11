//! Checked reads and writes of memory. After a finding the program goes on: a bad read gives zeros, and a bad write
//! is dropped. Only an address that belongs to no block ends it, as it would on the machine.

use crate::code::{Bounds, Cell, Masked, Part, Shape, Span, signed};
use crate::finding::{Blame, Kind};
use crate::machine::{Machine, Run, fail};
use crate::memory::{Block, Region, STRAY, split};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    Write,
    Atomic,
}

#[inline(always)]
fn read_cells<const N: usize>(block: &Block, offset: usize, cells: &mut [Cell]) {
    let word = |bytes: &[u8; N]| {
        let mut word = [0; 8];
        word[..N].copy_from_slice(bytes);
        u64::from_le_bytes(word)
    };
    let pairs = block.bytes[offset..].as_chunks::<N>().0.iter().zip(block.shadow[offset..].as_chunks::<N>().0);
    for (index, (cell, (bytes, shadow))) in cells.iter_mut().zip(pairs).enumerate() {
        let undefined = word(shadow);
        *cell = Cell {
            bits: word(bytes),
            undefined,
            origin: if undefined == 0 { 0 } else { block.origin_at(offset + index * N) },
        };
    }
}

#[inline(always)]
fn write_cells<const N: usize>(block: &mut Block, offset: usize, cells: &[Cell]) {
    for (index, cell) in cells.iter().enumerate() {
        let at = offset + index * N;
        block.bytes[at..at + N].copy_from_slice(&cell.bits.to_le_bytes()[..N]);
        block.shadow[at..at + N].copy_from_slice(&cell.undefined.to_le_bytes()[..N]);
        if cell.undefined != 0 {
            block.set_origin(at, N, cell.origin);
        }
    }
}

/// Calls a function that is generic in the size of a cell.
macro_rules! by_size {
    ($size:expr, $function:ident $arguments:tt) => {
        match $size {
            4 => $function::<4> $arguments,
            8 => $function::<8> $arguments,
            1 => $function::<1> $arguments,
            _ => $function::<2> $arguments,
        }
    };
}

impl Machine<'_, '_> {
    /// The block and the offset of an access that may go ahead. `blame` gives the lane of a byte of the access.
    #[inline(always)]
    pub fn resolve(
        &mut self,
        address: Cell,
        size: u64,
        intent: Intent,
        blame: impl Fn(u64) -> Blame,
    ) -> Run<Option<(usize, usize)>> {
        let found = self.memory.find(address.bits, size);
        match found {
            Some((index, _))
                if address.undefined == 0
                    && !self.tasks.may_race()
                    && (intent != Intent::Write || self.memory.blocks[index].region != Region::Constant) =>
            {
                Ok(found)
            }
            _ => self.resolve_slowly(address, size, intent, &blame),
        }
    }

    #[inline(never)]
    fn resolve_slowly(
        &mut self,
        address: Cell,
        size: u64,
        intent: Intent,
        blame: &dyn Fn(u64) -> Blame,
    ) -> Run<Option<(usize, usize)>> {
        if address.undefined != 0 {
            self.report_undefined(
                Kind::UninitialisedAddress,
                "an address depends on an undefined value",
                address,
                blame(0),
            );
            return Ok(self.memory.find(address.bits, size).filter(|_| intent == Intent::Read));
        }
        let is_write = intent != Intent::Read;
        let is_allowed =
            |found: &(usize, usize)| intent != Intent::Write || self.memory.blocks[found.0].region != Region::Constant;
        let Some((index, offset)) = self.memory.find(address.bits, size).filter(is_allowed) else {
            return self.report_bad_access(address.bits, size, is_write, blame).map(|()| None);
        };
        let block = &mut self.memory.blocks[index];
        if block.region != Region::Constant
            && let Some((byte, message)) =
                self.tasks.touch(&mut block.history, block.bytes.len(), offset..offset + size as usize, intent)
        {
            let origin = block.origin;
            self.report(Kind::DataRace, blame(byte as u64), |_| message, &[("the memory is", origin)]);
        }
        Ok(Some((index, offset)))
    }

    #[cold]
    fn report_bad_access(&mut self, address: u64, size: u64, is_write: bool, blame: &dyn Fn(u64) -> Blame) -> Run {
        let (index, offset) = split(address);
        let (bounds_kind, verb) =
            if is_write { (Kind::OutOfBoundsWrite, "write") } else { (Kind::OutOfBoundsRead, "read") };
        let Some(block) = self.memory.blocks.get(index).filter(|block| block.region != Region::Nowhere) else {
            let place = match index {
                0 => "through a null pointer",
                _ if self.memory.blocks.get(split(address ^ STRAY).0).is_some() => "more than 2 GiB outside its block",
                _ => "at an address that is in no block",
            };
            self.report(bounds_kind, blame(0), |_| format!("a {verb} of {size} bytes {place}"), &[]);
            return fail("the program cannot go on after that access");
        };
        let &Block { region, size: block_size, origin, release, is_dead, is_out_of_scope, .. } = block;
        if region == Region::Missing {
            return fail(format!(
                "{} is not defined",
                self.findings.origin(origin).map_or("a variable", |origin| &origin.0)
            ));
        }
        let is_inside = offset >= 0 && (offset as u64).saturating_add(size) <= block_size;
        let (kind, state, first_bad) = match is_dead {
            _ if is_out_of_scope => (Kind::UseAfterFree, " whose scope has ended", 0),
            true if region == Region::Stack => (Kind::UseAfterFree, " whose function has returned", 0),
            true => (Kind::UseAfterFree, " that was freed", 0),
            false if is_inside => (bounds_kind, " that is constant", 0),
            false => (bounds_kind, "", if offset < 0 { 0 } else { block_size.saturating_sub(offset as u64) }),
        };
        let message =
            |_: &Self| format!("a {verb} of {size} bytes at offset {offset} of a block of {block_size} bytes{state}");
        self.report(
            kind,
            blame(first_bad),
            message,
            &[("the block is", origin), ("it was freed by", if is_dead { release } else { 0 })],
        );
        Ok(())
    }

    /// Registers are counted from the start of all frames here.
    #[inline(always)]
    pub fn load(&mut self, out: usize, address: Cell, shape: &Shape, intent: Intent) -> Run {
        let found = self.resolve(address, shape.size, intent, |byte| shape.blame(byte))?;
        let cells = &mut self.registers[out..out + shape.pieces.len()];
        match found.map(|(index, offset)| (&self.memory.blocks[index], offset)) {
            Some((block, offset)) if shape.stride != 0 => by_size!(shape.stride, read_cells(block, offset, cells)),
            Some((block, offset)) => {
                shape.decode(&block.bytes[offset..], &block.shadow[offset..], cells);
                let undefined = cells.iter_mut().zip(&shape.pieces).filter(|(cell, _)| cell.undefined != 0);
                undefined.for_each(|(cell, piece)| cell.origin = block.origin_at(offset + piece.0 as usize / 8));
            }
            None => cells.fill(Cell::of(0)),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn store(&mut self, from: usize, address: Cell, shape: &Shape, intent: Intent) -> Run {
        let Some((index, offset)) = self.resolve(address, shape.size, intent, |byte| shape.blame(byte))? else {
            return Ok(());
        };
        let (block, cells) = (&mut self.memory.blocks[index], &self.registers[from..from + shape.pieces.len()]);
        if shape.stride != 0 {
            by_size!(shape.stride, write_cells(block, offset, cells));
        } else {
            shape.encode(cells, &mut block.bytes[offset..], &mut block.shadow[offset..]);
            let undefined = cells.iter().zip(&shape.pieces).filter(|(cell, _)| cell.undefined != 0);
            undefined.for_each(|(cell, piece)| block.set_origin(offset + piece.0 as usize / 8, 1, cell.origin));
        }
        Ok(())
    }

    /// A load leaves its inactive lanes as they are.
    pub fn masked(&mut self, base: usize, access: &Masked) -> Run {
        let Masked { values, addresses, mask, bytes, is_store } = *access;
        let intent = if is_store { Intent::Write } else { Intent::Read };
        for lane in 0..values.count as usize {
            let blame = Blame::lane(lane, values.count, Some(Span { start: mask, count: values.count }));
            let on = self.registers[base + mask as usize + lane];
            if on.undefined != 0 {
                self.report_undefined(Kind::UninitialisedBranch, "whether a lane is active is undefined", on, blame);
            }
            if on.bits == 0 {
                continue;
            }
            let address = self.lane_address(base, addresses, lane, bytes as u64);
            let found = self.resolve(address, bytes as u64, intent, |_| blame)?;
            let cell = &mut self.registers[base + values.start as usize + lane..][..1];
            match found {
                Some((index, offset)) if is_store => {
                    by_size!(bytes, write_cells(&mut self.memory.blocks[index], offset, cell))
                }
                Some((index, offset)) => by_size!(bytes, read_cells(&self.memory.blocks[index], offset, cell)),
                None if is_store => {}
                None => cell[0] = Cell::of(0),
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn lane_address(&self, base: usize, addresses: Span, lane: usize, stride: u64) -> Cell {
        let first = base + addresses.start as usize;
        if addresses.count > 1 {
            return self.registers[first + lane];
        }
        Cell { bits: self.registers[first].bits.wrapping_add(lane as u64 * stride), ..self.registers[first] }
    }

    /// An access that also leaves its block is left to the access itself to report.
    pub fn check_bounds(&mut self, base: usize, bounds: &Bounds) {
        let Bounds { addresses, part, access_size, mask, is_contiguous, is_store } = *bounds;
        for lane in 0..mask.map_or(1, |mask| mask.count as usize) {
            let address = self.lane_address(base, addresses, lane, if is_contiguous { access_size } else { 0 });
            let (position, is_outside) = match part {
                Part::Member { start, size } => {
                    let offset = address.bits.wrapping_sub(self.lane_address(base, start, lane, 0).bits);
                    (offset as i64, offset.saturating_add(access_size) > size)
                }
                Part::Row { index, bits, limit, .. } => {
                    let index = signed(self.lane_address(base, index, lane, 0).bits, bits);
                    (index, index as u64 >= limit)
                }
            };
            if is_outside
                && mask.is_none_or(|mask| self.registers[base + mask.start as usize + lane].bits != 0)
                && address.undefined == 0
                && let Some((index, _)) = self.memory.find(address.bits, access_size)
            {
                let kind = if is_store { Kind::OutOfBoundsWrite } else { Kind::OutOfBoundsRead };
                let blame = mask.map_or(Blame::default(), |mask| Blame::lane(lane, mask.count, Some(mask)));
                let message = |_: &Self| match part {
                    Part::Member { size, .. } => {
                        format!("an access at offset {position} leaves a struct's member of {size} bytes")
                    }
                    Part::Row { length, .. } => format!("the index {position} leaves a row of {length} elements"),
                };
                self.report(kind, blame, message, &[("the array is in", self.memory.blocks[index].origin)]);
            }
        }
    }

    /// The end of a block counts as a write of all of it, as an unsynced task may be using it.
    pub fn check_last_use(&mut self, index: usize, verb: &str, blame: Blame) {
        let block = &mut self.memory.blocks[index];
        if let Some(message) = self.tasks.last_use(&block.history, verb) {
            let origin = block.origin;
            self.report(Kind::DataRace, blame, |_| message, &[("the memory is", origin)]);
        }
    }

    /// For the C library, where a call is blamed on the lane that its arguments came from.
    pub fn resolve_for_call(&mut self, address: Cell, size: u64, intent: Intent) -> Run<Option<(usize, usize)>> {
        let blame = Blame { lane: self.calling_lane, ..Blame::default() };
        if size == 0 { Ok(None) } else { self.resolve(address, size, intent, |_| blame) }
    }

    /// Bytes that a library function depends on. An undefined one is a finding of the given kind.
    pub fn read_bytes(&mut self, address: Cell, size: u64, kind: Kind) -> Run<Vec<u8>> {
        let Some((index, offset)) = self.resolve_for_call(address, size, Intent::Read)? else {
            let rest =
                self.memory.find(address.bits, 0).map(|(index, offset)| &self.memory.blocks[index].bytes[offset..]);
            return Ok(rest.unwrap_or_default().iter().copied().take(size as usize).collect());
        };
        let (block, range) = (&self.memory.blocks[index], offset..offset + size as usize);
        let bytes = block.bytes[range.clone()].to_vec();
        if let Some(at) = block.shadow[range].iter().position(|&shadow| shadow != 0) {
            let cell = Cell { origin: block.origin_at(offset + at), ..Cell::default() };
            self.report_undefined(kind, "the C library is given undefined bytes", cell, Blame::default());
        }
        Ok(bytes)
    }

    pub fn read_word(&mut self, address: Cell) -> Run<u64> {
        let bytes = self.read_bytes(address, 8, Kind::UninitialisedAddress)?;
        Ok(bytes.try_into().map_or(0, u64::from_le_bytes))
    }

    /// The bytes up to the first for which `ends` holds, or to `limit`; and whether there was one.
    pub fn read_until(
        &mut self,
        address: Cell,
        limit: u64,
        kind: Kind,
        ends: impl Fn(u8) -> bool,
    ) -> Run<(Vec<u8>, bool)> {
        let rest = self.memory.find(address.bits, 0).map(|(index, offset)| &self.memory.blocks[index].bytes[offset..]);
        let rest = rest.unwrap_or_default();
        let end = rest.iter().take(limit as usize).position(|&byte| ends(byte));
        let mut bytes = self.read_bytes(address, (end.unwrap_or(rest.len()) as u64 + 1).min(limit), kind)?;
        bytes.truncate(end.unwrap_or(usize::MAX));
        Ok((bytes, end.is_some()))
    }

    pub fn read_string(&mut self, address: Cell) -> Run<Vec<u8>> {
        Ok(self.read_until(address, u64::MAX, Kind::UninitialisedBranch, |byte| byte == 0)?.0)
    }

    pub fn write_bytes(&mut self, address: Cell, bytes: &[u8]) -> Run {
        if let Some((index, offset, size)) = self.writable_part(address, bytes.len() as u64)? {
            let bytes = &bytes[..size as usize];
            let block = &mut self.memory.blocks[index];
            block.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
            block.shadow[offset..][..bytes.len()].fill(0);
        }
        Ok(())
    }

    /// Of a long write that runs off its block, the part inside is still done, lest more findings follow.
    fn writable_part(&mut self, address: Cell, size: u64) -> Run<Option<(usize, usize, u64)>> {
        let found = self.resolve_for_call(address, size, Intent::Write)?.or(self.memory.find(address.bits, 1));
        let found = found.filter(|found| self.memory.blocks[found.0].region != Region::Constant);
        Ok(found.map(|(index, offset)| (index, offset, size.min(self.memory.blocks[index].size - offset as u64))))
    }

    pub fn fill(&mut self, address: Cell, byte: Cell, size: u64) -> Run {
        if let Some((index, offset, size)) = self.writable_part(address, size)? {
            let block = &mut self.memory.blocks[index];
            block.bytes[offset..][..size as usize].fill(byte.bits as u8);
            block.shadow[offset..][..size as usize].fill(byte.undefined as u8);
        }
        Ok(())
    }

    /// Undefined bytes are copied as such.
    pub fn copy(&mut self, to: Cell, from: Cell, size: u64) -> Run {
        let Some((source, start)) = self.resolve_for_call(from, size, Intent::Read)? else {
            return self.fill(to, Cell::of(0), size);
        };
        let Some((target, offset, size)) = self.writable_part(to, size)? else { return Ok(()) };
        let (size, range) = (size as usize, start..start + size as usize);
        match self.memory.blocks.get_disjoint_mut([source, target]) {
            Ok([source, target]) => {
                target.bytes[offset..][..size].copy_from_slice(&source.bytes[range.clone()]);
                target.shadow[offset..][..size].copy_from_slice(&source.shadow[range.clone()]);
                for (index, word) in source.shadow[range].chunks(4).enumerate() {
                    if word.iter().any(|&shadow| shadow != 0) {
                        target.set_origin(offset + 4 * index, word.len(), source.origin_at(start + 4 * index));
                    }
                }
            }
            Err(_) => {
                self.memory.blocks[source].bytes.copy_within(range.clone(), offset);
                self.memory.blocks[source].shadow.copy_within(range, offset);
            }
        }
        Ok(())
    }
}

impl Shape {
    fn blame(&self, byte: u64) -> Blame {
        let lane = self.pieces.partition_point(|piece| piece.0 <= 8 * byte).saturating_sub(1);
        if self.is_vector { Blame::lane(lane, self.pieces.len() as u32, None) } else { Blame::default() }
    }
}
