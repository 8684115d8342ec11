//! The scalar address of each lane of a gather or a scatter, with as few moves out of vectors as its form allows.

use crate::access::{LaneAccess, uniform_pointer};
use crate::indexed::Indexed;
use lanewright_analysis::{Factor, Footprint, View};
use lanewright_ir::{Align, BinOp, Builder, CastOp, Flags, Op, Type, Value};
use lanewright_transform::{Editor, Expander};

/// Accesses this near to one pointer share its choice between the lane's own address and the scratch slot.
const SCRATCH_BYTES: u64 = 64;
const SCRATCH_ALIGN: u64 = 16;
/// An addressing mode reaches the others with the step, or with one multiple of it.
const LANES_PER_POINTER: usize = 4;

/// Where inactive lanes go. The slot that they read holds zeros, as a stale bit pattern may be a subnormal, and slow.
#[derive(Default)]
pub(crate) struct Scratch {
    /// For loads, and for stores.
    slots: [Option<Value>; 2],
    bytes_read: u64,
}

impl Scratch {
    pub fn slot(&mut self, b: &mut Builder, is_store: bool, bytes: u64) -> Value {
        self.bytes_read = self.bytes_read.max(if is_store { 0 } else { bytes });
        let ty = b.cx.array_type(Type::I8, SCRATCH_BYTES);
        *self.slots[usize::from(is_store)].get_or_insert_with(|| b.entry_alloca(ty, Align::of(SCRATCH_ALIGN)))
    }

    /// Clears as much as is read.
    pub fn finish(self, f: &mut Editor) {
        let Some(slot) = self.slots[0].filter(|&slot| !f.is_unused(slot)) else { return };
        let point = f.insts(f.entry()).find(|&inst| !f.view().is_alloca(inst.into())).expect("a block has an end");
        let zeros = f.cx.zero(f.cx.vector_type(Type::I32, 4)).into();
        let mut b = f.before(point);
        for offset in (0..self.bytes_read).step_by(SCRATCH_ALIGN as usize) {
            let piece = b.offset(Flags::INBOUNDS, slot, offset as i64);
            b.store(zeros, piece, Align::of(SCRATCH_ALIGN));
        }
    }
}

/// A vector of pointers as another, and the bytes that all its lanes add to that.
fn without_constant(f: View, mut pointers: Value) -> (Value, i64) {
    let mut total = 0i64;
    while let Some((Op::Gep(element), [base, indices @ ..])) = f.body.definition(pointers) {
        let (mut bytes, mut is_constant) = (0i64, f.type_of(*base) == f.type_of(pointers));
        let is_known = f.gep_steps(element, indices, |index, scale| match index {
            Some(_) => is_constant = false,
            None => bytes = bytes.wrapping_add(scale),
        });
        if !is_known || !is_constant {
            break;
        }
        (pointers, total) = (*base, total.wrapping_add(bytes));
    }
    (pointers, total)
}

enum Form {
    /// Each lane is at a constant from the first.
    Fixed {
        first: Value,
        offsets: Vec<i64>,
    },
    /// `base + distances[lane] + offsets[lane]`, where each distance exceeds the one before it by `step`. Distances as
    /// wide as an address are pointers, include the base, and serve [`LANES_PER_POINTER`] lanes each.
    Stepped {
        base: Value,
        step: Value,
        distances: Vec<Value>,
        offsets: Vec<i64>,
    },
    Indexed(Indexed),
    Own {
        pointers: Value,
        offset: i64,
    },
}

pub(crate) struct LaneAddresses(Form);

impl LaneAddresses {
    /// Works before `access`, which has the mask. In every lane, `bytes` bytes at the address may then be accessed.
    /// `footprint` may be of a neighbour, `shift` bytes from the access.
    pub fn new(
        f: &mut Editor,
        access: &LaneAccess,
        footprint: Option<&Footprint>,
        (shift, bytes): (i64, u64),
        scratch: &mut Scratch,
    ) -> LaneAddresses {
        let is_all_on = f.cx.is_all_ones(access.mask);
        if let Some(form) = footprint.filter(|_| is_all_on).and_then(|footprint| Self::regular(f, access, footprint)) {
            return LaneAddresses(form);
        }
        let can_read_first = |f: &Editor, table: &Indexed| {
            !access.is_store && f.view().is_dereferenceable(table.base, bytes, access.align.at_offset(shift as u64))
        };
        let (whole, (root, offset)) =
            match footprint.and_then(|footprint| Some(Indexed::of(f, access, footprint)?.wrapping(f, access))) {
                Some(table) if is_all_on || can_read_first(f, &table) => {
                    let mut b = f.before(access.inst);
                    let indices = b.select(access.mask, table.indices, b.int(b.type_of(table.indices), 0));
                    return LaneAddresses(Form::Indexed(Indexed { indices, ..table }));
                }
                Some(table) => {
                    let (base, offset) = f.view().strip_offsets(table.base);
                    let mut b = f.before(access.inst);
                    (table.pointers(&mut b), (Indexed { base, ..table }.pointers(&mut b), offset))
                }
                None => {
                    let (root, offset) = without_constant(f.view(), access.pointers);
                    let mut b = f.before(access.inst);
                    let whole = b.gep(Flags::NONE, Type::I8, access.pointers, &[b.int(Type::I64, shift)]);
                    (whole, (root, offset.wrapping_add(shift)))
                }
            };
        if is_all_on {
            f.erase_if_dead(whole);
            return LaneAddresses(Form::Own { pointers: root, offset });
        }
        let is_near = u64::try_from(offset)
            .is_ok_and(|offset| offset <= SCRATCH_BYTES - bytes && offset.is_multiple_of(access.align.bytes()));
        let (own, offset, unused) = if is_near { (root, offset, whole) } else { (whole, 0, root) };
        let mut b = f.before(access.inst);
        let slot = scratch.slot(&mut b, access.is_store, offset as u64 + bytes);
        let slot = b.cast(CastOp::AddrSpaceCast, slot, b.cx.scalar_type(b.type_of(own)));
        let slots = b.splat(slot, access.lanes);
        let pointers = b.select(access.mask, own, slots);
        f.erase_if_dead(unused);
        LaneAddresses(Form::Own { pointers, offset })
    }

    fn regular(f: &mut Editor, access: &LaneAccess, footprint: &Footprint) -> Option<Form> {
        let step = footprint.run_time_step(f.view());
        if step.is_none() && !footprint.has_uniform_origin(f.view()) {
            return None;
        }
        let start = footprint.offsets[0];
        let offsets = footprint.offsets.iter().map(|offset| offset.wrapping_sub(start)).collect();
        let mut b = f.before(access.inst);
        let Some(step) = step else {
            return Some(Form::Fixed { first: uniform_pointer(&mut b, footprint, start), offsets });
        };
        let step = Expander::default().scalar(&mut b, &step);
        // The constants come last, so that neighbours share the steps. Of a narrow sum, only a whole offset fits.
        let first = match b.type_of(step) == b.cx.index_type(b.type_of(footprint.base)) {
            true => {
                // Seeing through it, LLVM would give each lane a pointer of its own that goes round the loop, and spill.
                let first = uniform_pointer(&mut b, footprint, 0);
                b.freeze(first)
            }
            false => Expander::default().scalar(&mut b, &footprint.origin.without(Factor::Lane)),
        };
        Some(Form::Stepped { base: footprint.base, step, distances: vec![first], offsets: footprint.offsets.to_vec() })
    }

    pub fn get(&mut self, b: &mut Builder, lane: u32) -> Value {
        let at = lane as usize;
        match &mut self.0 {
            Form::Fixed { first, offsets } => b.offset(Flags::NONE, *first, offsets[at]),
            Form::Stepped { step, distances, offsets, .. } if b.cx.is_pointer(b.type_of(distances[0])) => {
                let stepped = |b: &mut Builder, from: Value, steps: usize| match steps {
                    0 => from,
                    _ => b.gep(Flags::NONE, b.cx.array_type(Type::I8, steps as u64), from, &[*step]),
                };
                while let Some(&last) = distances.last().filter(|_| distances.len() <= at / LANES_PER_POINTER) {
                    distances.push(stepped(b, last, LANES_PER_POINTER));
                }
                let pointer = stepped(b, distances[at / LANES_PER_POINTER], at % LANES_PER_POINTER);
                b.offset(Flags::NONE, pointer, offsets[at])
            }
            Form::Stepped { base, step, distances, offsets } => {
                while let Some(&last) = distances.last().filter(|_| distances.len() <= at) {
                    distances.push(b.binary(BinOp::Add, last, *step));
                }
                let distance = b.binary_int(BinOp::Add, distances[at], offsets[at]);
                b.gep(Flags::NONE, Type::I8, *base, &[distance])
            }
            Form::Indexed(table) => {
                // Where the index leaves a loop, its extension then goes with it.
                let index = b.extract_lane(table.indices, lane);
                let index = b.resize(index, b.cx.index_type(b.type_of(table.base)), true);
                b.gep(Flags::NONE, table.step(b), table.base, &[index])
            }
            Form::Own { pointers, offset } => {
                let pointer = b.extract_lane(*pointers, lane);
                b.offset(Flags::NONE, pointer, *offset)
            }
        }
    }
}
