//! What each kind of GPU says about its address spaces.

use lanewright_analysis::View;
use lanewright_cpu::{Arch, Triple};
use lanewright_ir::{AttrKind, BinOp, Op, Value, ValueKind};

const GLOBAL: u32 = 1;
const SHARED: u32 = 3;
const CONSTANT: u32 = 4;
const STACK: u32 = 5;

const PTX_KERNEL: u32 = 71;
const AMDGPU_KERNEL: u32 = 91;

/// The intrinsics that ask whether a flat pointer is in a space.
const QUERIES: [(&[u8], u32); 7] = [
    (b"llvm.amdgcn.is.shared", SHARED),
    (b"llvm.amdgcn.is.private", STACK),
    (b"llvm.nvvm.isspacep.global", GLOBAL),
    (b"llvm.nvvm.isspacep.shared", SHARED),
    (b"llvm.nvvm.isspacep.const", CONSTANT),
    (b"llvm.nvvm.isspacep.local", STACK),
    (b"llvm.nvvm.isspacep.shared.cluster", 7),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gpu {
    Amd,
    Nvidia,
    Spirv,
    /// Any other target, on which the user says that space 0 is flat.
    Unknown,
}

fn query(f: View, condition: Value) -> Option<(Value, u32)> {
    let call = condition.as_inst()?;
    let name = f.cx.name_bytes(f.globals[f.called_function(call)?].name);
    Some((*f.call_arguments(call).first()?, QUERIES.iter().find(|row| row.0 == name)?.1))
}

impl Gpu {
    pub fn of(triple: &str) -> Option<Gpu> {
        let known = [(Arch::AmdGpu, Gpu::Amd), (Arch::NvidiaGpu, Gpu::Nvidia), (Arch::Spirv, Gpu::Spirv)];
        known.into_iter().find(|row| row.0 == Triple::parse(triple).arch).map(|row| row.1)
    }

    /// The space that holds all others.
    pub fn flat(self) -> u32 {
        if self == Gpu::Spirv { 4 } else { 0 }
    }

    /// The space that the platform's conventions put a flat pointer in.
    pub fn origin(self, f: View, pointer: Value) -> Option<u32> {
        let convention = f.info().convention;
        match (self, pointer.kind()) {
            (Gpu::Amd | Gpu::Nvidia, ValueKind::Argument(index)) => {
                let has = |kind| f.cx.has_attr(f.argument_attrs(index), kind);
                match (matches!(convention, PTX_KERNEL | AMDGPU_KERNEL), has(AttrKind::ByVal) || has(AttrKind::ByRef)) {
                    (true, false) => Some(GLOBAL),
                    (false, true) if self == Gpu::Nvidia && has(AttrKind::ByVal) => Some(STACK),
                    _ => None,
                }
            }
            (Gpu::Nvidia, ValueKind::Inst(_)) if f.is_alloca(pointer) => Some(STACK),
            // Only the host fills constant memory, and it knows only global addresses.
            (Gpu::Amd, ValueKind::Inst(inst)) if matches!(f.op(inst), Op::Load(_)) => {
                (f.cx.address_space(f.type_of(f.operand(inst, 0))) == Some(CONSTANT)).then_some(GLOBAL)
            }
            _ => None,
        }
    }

    /// The pointer whose space follows from a condition, with that space.
    pub fn implied_by(self, f: View, condition: Value) -> Option<(Value, u32)> {
        query(f, condition).or_else(|| {
            let (left, right) = f.as_binary(condition, BinOp::And).filter(|_| self == Gpu::Amd)?;
            let (first, second) = (query(f, f.as_not(left)?)?, query(f, f.as_not(right)?)?);
            (first.0 == second.0 && first.1 != second.1).then_some((first.0, GLOBAL))
        })
    }

    /// Whether an address in the space has the same bits as the flat one.
    pub fn keeps_bits(self, space: u32) -> bool {
        self == Gpu::Amd && matches!(space, 0 | GLOBAL | CONSTANT)
    }

    pub fn has_volatile_access(self, space: u32) -> bool {
        self == Gpu::Nvidia && matches!(space, GLOBAL | SHARED)
    }
}
