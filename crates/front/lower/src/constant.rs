//! Constants, in registers and as the initial contents of globals.

use crate::shape::Parts;
use crate::unit::Unit;
use lanewright_ir::{self as ir, CastOp, Flags, Op};
use lanewright_sema::Scalar;
use lanewright_sema::tree::{Constant, Static};
use lanewright_sema::types::Type;

/// More zeros than this at the end of an array are not written out one by one.
const LONG_TAIL: usize = 4096;

impl Unit<'_> {
    /// A constant of the register type `ty`.
    pub fn constant(&self, constant: &Constant, ty: ir::Type) -> ir::Constant {
        let cx = self.cx;
        let element = cx.scalar_type(ty);
        let scalar = |bits: u64| match element {
            ir::Type::PTR if bits == 0 => cx.zero(element),
            ir::Type::PTR => {
                cx.expression(Op::Cast(CastOp::IntToPtr), Flags::NONE, element, &[cx.int(ir::Type::I64, bits)])
            }
            ir::Type::HALF | ir::Type::FLOAT | ir::Type::DOUBLE => cx.float(element, f64::from_bits(bits)),
            _ => cx.int(element, bits),
        };
        match constant {
            Constant::Splat(bits) if element == ty => scalar(*bits),
            Constant::Splat(bits) => cx.broadcast(ty, scalar(*bits)),
            Constant::Lanes(lanes) => cx.aggregate(ty, &lanes.iter().map(|&bits| scalar(bits)).collect::<Vec<_>>()),
        }
    }

    /// The contents of memory of type `ty`. The IR type may be another one of the same layout.
    pub fn static_constant(&mut self, value: &Static, ty: Type) -> ir::Constant {
        let (cx, types) = (self.cx, self.types);
        let memory = self.memory_type(ty);
        match (value, types.part_count(ty)) {
            (Static::Zero | Static::Constant(Constant::Splat(0)), _) => cx.zero(memory),
            (Static::Members(members), Some(count)) if count - members.len() > LONG_TAIL && !types.is_record(ty) => {
                let element = types.part(ty, 0);
                let mut fields: Vec<_> = members.iter().map(|member| self.static_constant(member, element)).collect();
                fields.push(cx.zero(cx.array_type(self.memory_type(element), (count - members.len()) as u64)));
                self.record(&fields)
            }
            (_, Some(count)) => {
                let members = (0..cx.member_count(memory).unwrap_or(count as u64) as usize).map(|index| {
                    let member = match value {
                        _ if index >= count => None,
                        Static::Members(members) => members.get(index).cloned(),
                        Static::Constant(Constant::Lanes(lanes)) if ty.is_soa() => {
                            Some(Static::Constant(Constant::Splat(lanes[index])))
                        }
                        _ if types.is_slice(ty) && index > 0 => None,
                        whole => Some(whole.clone()),
                    };
                    match member {
                        Some(member) => self.static_constant(&member, types.part(ty, index)),
                        None => cx.zero(cx.member_type(memory, index as u64).expect("the index is within the count")),
                    }
                });
                let members: Vec<_> = members.collect();
                let is_usual = (0..)
                    .zip(&members)
                    .all(|(index, &member)| cx.member_type(memory, index) == Some(cx.constant_type(member)));
                if is_usual { cx.aggregate(memory, &members) } else { self.record(&members) }
            }
            (Static::Members(lanes), None) => {
                let lane_type = ty.with_rate(lanewright_sema::types::Rate::Uniform);
                cx.aggregate(
                    memory,
                    &lanes.iter().map(|lane| self.static_constant(lane, lane_type)).collect::<Vec<_>>(),
                )
            }
            (Static::Constant(constant), None) if ty.as_scalar() == Some(Scalar::Bool) && ty.is_varying() => {
                let lanes = self.constant(constant, self.register_type(ty));
                cx.fold(Op::Cast(CastOp::SExt), Flags::NONE, memory, &[lanes]).expect("integers fold")
            }
            (Static::Constant(constant), None) => self.constant(constant, memory),
            (Static::Function(id), None) => {
                let address = self.function_address(*id);
                self.in_every_lane(address, memory)
            }
            (Static::Global(id, offset), None) => {
                let symbol = self.global(*id);
                let mut address = self.module.address(symbol);
                if *offset != 0 {
                    let operands = [address, cx.int(cx.index_type(ir::Type::PTR), *offset)];
                    address = cx.expression(Op::Gep(ir::Type::I8), Flags::NONE, ir::Type::PTR, &operands);
                }
                self.in_every_lane(address, memory)
            }
        }
    }

    fn record(&self, fields: &[ir::Constant]) -> ir::Constant {
        let types: Vec<_> = fields.iter().map(|&field| self.cx.constant_type(field)).collect();
        self.cx.aggregate(self.cx.struct_type(&types, false), fields)
    }

    fn in_every_lane(&self, scalar: ir::Constant, ty: ir::Type) -> ir::Constant {
        if self.cx.is_vector(ty) { self.cx.broadcast(ty, scalar) } else { scalar }
    }
}
