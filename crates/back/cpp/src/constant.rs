//! Constants as expressions. Undefined values become zeros.

use crate::Unit;
use crate::names::{bare, call};
use crate::types::container_bits;
use lanewright_ir::{Constant, ConstantKind, Type, Value, int};

impl Unit<'_> {
    /// An expression of exactly the constant's C++ type.
    pub fn constant(&self, constant: Constant) -> String {
        let (cx, ty) = (self.cx, self.cx.constant_type(constant));
        let name = self.type_name(ty);
        match *cx.constant_kind(constant) {
            ConstantKind::Int(value) => self.integer(ty, value),
            ConstantKind::Float(bits) if ty == Type::HALF => format!("u16({bits:#x})"),
            ConstantKind::Float(bits) => float_literal(ty, bits).unwrap_or_else(|| match ty {
                Type::FLOAT => format!("lw::bit_cast<float>(u32({bits:#x}))"),
                _ => format!("lw::bit_cast<double>(u64({bits:#x}))"),
            }),
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => format!("{name}{{}}"),
            ConstantKind::Splat(_) if cx.is_zero(constant) => format!("{name}{{}}"),
            ConstantKind::Splat(element) => call(&format!("lw::splat<{name}>"), [self.lane_constant(element)]),
            ConstantKind::Aggregate(ref lanes) if cx.is_vector(ty) => {
                let lanes: Vec<_> = lanes.iter().map(|&lane| bare(&self.lane_constant(lane)).to_owned()).collect();
                format!("lw::make<{name}>({{{}}})", lanes.join(", "))
            }
            ConstantKind::Aggregate(_) | ConstantKind::Bytes(_) => {
                let members: Vec<_> = self.members(constant).map(|member| self.constant(member)).collect();
                let members = members.join(", ");
                if cx.fields(ty).is_some() {
                    format!("{name}{{{members}}}")
                } else {
                    format!("{name}{{{{{members}}}}}")
                }
            }
            ConstantKind::Global(id) => format!("ptr(&{})", self.globals[&id]),
            ConstantKind::Expression { op, ref operands, .. } => {
                let operands: Vec<_> = operands.iter().map(|&operand| self.constant_operand(operand)).collect();
                self.expression(op, ty, &operands)
            }
            ConstantKind::WideInt(_) => name,
            ConstantKind::Asm(_) => self.refuse("inline assembly"),
            ConstantKind::BlockAddress(..) => self.refuse("the address of a block"),
            ConstantKind::Wrapper(keyword, _) => self.refuse(format_args!("`{keyword}`")),
            ConstantKind::Metadata(_) => self.refuse("metadata as an argument"),
        }
    }

    pub fn members(&self, constant: Constant) -> impl Iterator<Item = Constant> {
        (0..).map_while(move |index| self.cx.member(constant, index))
    }

    pub fn constant_operand(&self, constant: Constant) -> Operand {
        Operand { value: constant.into(), ty: self.cx.constant_type(constant), text: self.constant(constant) }
    }

    /// The number in every lane of `ty`.
    pub fn number(&self, ty: Type, value: impl Into<i128>) -> String {
        self.constant(self.cx.int(ty, value))
    }

    fn lane_constant(&self, constant: Constant) -> String {
        match self.cx.constant_type(constant) {
            Type::I1 => (if constant == Constant::TRUE { "~0u" } else { "0u" }).to_owned(),
            ty => to_lane(ty, self.constant(constant)),
        }
    }

    fn integer(&self, ty: Type, value: u128) -> String {
        let bits = container_bits(self.cx.int_bits(ty).expect("an integer type"));
        let (name, signed) = (self.type_name(ty), int::signed(value, bits));
        match signed {
            _ if ty == Type::I1 => (value != 0).to_string(),
            -65536..0 => format!("{name}({signed})"),
            0..=65536 if bits == 32 => format!("{value}u"),
            0..=65536 => format!("{name}({value})"),
            _ if bits == 32 => format!("{value:#x}u"),
            _ if bits == 128 => format!("({name}({:#x}) << 64 | {:#x}u)", value >> 64, value as u64),
            _ => format!("{name}({value:#x})"),
        }
    }
}

/// A value with its C++ text, which binds at least as tightly as any operator's operand must.
#[derive(Clone)]
pub struct Operand {
    pub value: Value,
    pub ty: Type,
    pub text: String,
}

impl AsRef<str> for Operand {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl std::fmt::Display for Operand {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.text)
    }
}

/// A scalar of type `ty` as a vector holds it.
pub fn to_lane(ty: Type, text: String) -> String {
    match ty {
        Type::I1 => format!("({text} ? ~0u : 0u)"),
        Type::PTR => call("uptr", [text]),
        _ => text,
    }
}

pub fn from_lane(ty: Type, text: String) -> String {
    match ty {
        Type::I1 => format!("({text} != 0)"),
        Type::PTR => call("ptr", [text]),
        _ => text,
    }
}

/// The shortest decimal that reads back as the same number. Infinities and NaNs have none.
pub fn float_literal(ty: Type, bits: u128) -> Option<String> {
    let text = match ty {
        Type::FLOAT => Some(f32::from_bits(bits as u32)).filter(|x| x.is_finite()).map(|x| format!("{x:?}f")),
        Type::DOUBLE => Some(f64::from_bits(bits as u64)).filter(|x| x.is_finite()).map(|x| format!("{x:?}")),
        _ => None,
    }?;
    Some(if text.starts_with('-') { format!("({text})") } else { text })
}
