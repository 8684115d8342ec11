//! What a function is compiled for, and how its values sit in registers.

use lanewright_cpu::{Cpu, Feature, Os};
use lanewright_ir::{Context, Type, TypeKind};
use regalloc2::{PReg, PRegSet, RegClass};

pub(crate) const GENERAL: RegClass = RegClass::Int;
pub(crate) const VECTOR: RegClass = RegClass::Vector;
/// The allocator has three classes, and floats are in vector registers.
pub(crate) const MASK: RegClass = RegClass::Float;

pub(crate) const RAX: u8 = 0;
pub(crate) const RCX: u8 = 1;
pub(crate) const RDX: u8 = 2;
pub(crate) const RBX: u8 = 3;
pub(crate) const RSP: u8 = 4;
pub(crate) const RBP: u8 = 5;
pub(crate) const RSI: u8 = 6;
pub(crate) const RDI: u8 = 7;

/// The first mask register cannot mask an instruction.
pub(crate) const WRITE_MASKS: std::ops::Range<u8> = 1..8;

/// The bytes of an `xmm` register. Most shuffles stay within chunks of this size.
pub(crate) const CHUNK: u32 = 16;

pub(crate) fn register_set(class: RegClass, numbers: impl Iterator<Item = u8>) -> PRegSet {
    numbers.fold(PRegSet::empty(), |set, number| set.with(PReg::new(number.into(), class)))
}

#[derive(Clone, Copy)]
pub(crate) struct Isa {
    pub cpu: Cpu,
    /// The bytes of the widest vector register that is computed with.
    pub width: u32,
    /// The same for arguments. AVX passes `ymm` registers, although its integers cannot use them.
    pub argument_width: u32,
    pub position_independent: bool,
}

/// Lanes in vector registers. A float is a vector of one lane. What lies beyond the last lane is garbage.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    /// The bytes of a lane.
    pub lane: u32,
    pub lanes: u32,
    /// The bytes of each register.
    pub size: u32,
    pub parts: usize,
}

impl Shape {
    pub fn new(lane: u32, lanes: u32, width: u32) -> Shape {
        let bytes = lane * lanes.next_power_of_two();
        Shape { lane, lanes, size: bytes.clamp(CHUNK, width), parts: bytes.div_ceil(width) as usize }
    }

    pub fn lanes_per_part(self) -> u32 {
        self.lanes.next_power_of_two() / self.parts as u32
    }

    /// Whether there is no garbage.
    pub fn is_full(self) -> bool {
        self.lane * self.lanes == self.size * self.parts as u32
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// So many bits, in words from the least up. The bits above are garbage, but an `i1` is 0 or 1.
    Integer(u32),
    Vector(Shape),
    /// So many lanes of `i1`. It is split like a vector whose lanes have some width, and each part is a mask register, or
    /// else such lanes that are all ones or all zeros.
    Mask(u32),
    /// The parts of the members, in order.
    Aggregate,
}

impl Isa {
    pub fn new(cpu: Cpu, avoids_zmm: bool, position_independent: bool) -> Isa {
        let width = (cpu.register_bits() / 8).min(if avoids_zmm { 32 } else { 64 });
        Isa {
            cpu,
            width,
            argument_width: if cpu.has(Feature::Avx) { width.max(32) } else { width },
            position_independent,
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.cpu.has(feature)
    }

    pub fn has_masks(&self) -> bool {
        self.cpu.has_mask_registers()
    }

    pub fn is_windows(&self) -> bool {
        self.cpu.triple.os == Os::Windows
    }

    pub fn shape(&self, lane: u32, lanes: u32) -> Shape {
        Shape::new(lane, lanes, self.width)
    }

    /// The width of a mask's lanes where nothing suggests another.
    pub fn mask_lane(&self, lanes: u32) -> u32 {
        if 4 * lanes <= 2 * self.width { 4 } else { (self.width / lanes.next_power_of_two()).max(1) }
    }

    /// Nothing for a type that no register holds.
    pub fn kind(&self, cx: &Context, ty: Type) -> Option<Kind> {
        let lane = |ty: Type| match cx.shape(ty) {
            TypeKind::Int(bits @ (8 | 16 | 32 | 64)) => Some(bits / 8),
            TypeKind::Pointer(0) => Some(8),
            _ => [Type::HALF, Type::FLOAT, Type::DOUBLE].contains(&ty).then(|| cx.store_size(ty) as u32),
        };
        match *cx.shape(ty) {
            TypeKind::Int(bits) => Some(Kind::Integer(bits)),
            TypeKind::Pointer(0) => Some(Kind::Integer(64)),
            TypeKind::Float(_) => Some(Kind::Vector(self.shape(lane(ty)?, 1))),
            TypeKind::Vector { element: Type::I1, count, scalable: false } => Some(Kind::Mask(count)),
            TypeKind::Vector { element, count, scalable: false } => {
                Some(Kind::Vector(self.shape(lane(element)?, count)))
            }
            TypeKind::Array { element, .. } => self.kind(cx, element).map(|_| Kind::Aggregate),
            TypeKind::Struct { ref fields, .. } => {
                fields.iter().all(|&field| self.kind(cx, field).is_some()).then_some(Kind::Aggregate)
            }
            TypeKind::Void => Some(Kind::Aggregate),
            _ => None,
        }
    }
}
