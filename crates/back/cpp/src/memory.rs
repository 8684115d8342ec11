//! Addresses, loads, stores and atomics.

use crate::Unit;
use crate::constant::{Operand, to_lane};
use crate::names::{bare, call};
use crate::types::container_bits;
use lanewright_ir::{BinOp, Intrinsic, RmwOp, Type, Value};

fn offset(address: &str, bytes: i64) -> String {
    match bytes {
        0 => address.to_owned(),
        1.. => format!("lw::offset({}, {bytes})", bare(address)),
        _ => format!("lw::offset({}, uptr({bytes}))", bare(address)),
    }
}

impl Unit<'_> {
    /// What the indices of a `getelementptr` add: a number of bytes, and each other index with its stride.
    pub fn address_terms<'o>(&self, element: Type, indices: &'o [Operand]) -> (i64, Vec<(&'o Operand, u64)>) {
        let cx = self.cx;
        let (mut ty, mut bytes, mut terms) = (cx.array_type(element, 0), 0i64, Vec::new());
        for index in indices {
            let (known, is_field) = (cx.as_i64(index.value), cx.fields(ty).is_some());
            let member = cx.member_type(ty, known.unwrap_or(0) as u64).expect("the indices are verified");
            match known {
                Some(field) if is_field => bytes = bytes.wrapping_add(cx.member_offset(ty, field as u64) as i64),
                Some(count) => bytes = bytes.wrapping_add(count.wrapping_mul(cx.alloc_size(member) as i64)),
                None => terms.push((index, cx.alloc_size(member))),
            }
            ty = member;
        }
        (bytes, terms)
    }

    pub fn address(&self, element: Type, ty: Type, base: &Operand, indices: &[Operand]) -> String {
        let cx = self.cx;
        let (bytes, terms) = self.address_terms(element, indices);
        let scaled = |&(index, stride): &(&Operand, u64)| {
            let wide = cx.with_scalar(index.ty, self.address_type());
            let text = self.resize(index, wide, true);
            if stride == 1 { text } else { format!("{text} * {}", self.number(wide, stride)) }
        };
        let sum = |is_vector| -> Vec<_> {
            terms.iter().filter(|term| cx.is_vector(term.0.ty) == is_vector).map(scaled).collect()
        };
        let (mut scalars, mut vectors) = (sum(false), sum(true));
        if ty == Type::PTR && scalars.is_empty() {
            return offset(&base.text, bytes);
        }
        scalars.extend((bytes != 0).then(|| self.number(self.address_type(), bytes)));
        if ty == Type::PTR {
            return call("lw::offset", [&base.text, &scalars.join(" + ")]);
        }
        let side = if base.ty == Type::PTR { &mut scalars } else { &mut vectors };
        side.insert(0, to_lane(base.ty, base.text.clone()));
        if !scalars.is_empty() {
            vectors.push(call(&format!("lw::splat<{}>", self.type_name(ty)), [scalars.join(" + ")]));
        }
        format!("({})", vectors.join(" + "))
    }

    /// The members of an aggregate, each with its path and its address.
    fn members_at(&self, ty: Type, address: &str) -> Vec<(Type, String, String)> {
        let member = |index: u64| {
            let address = offset(address, self.cx.member_offset(ty, index) as i64);
            Some((self.cx.member_type(ty, index)?, self.member_path(ty, &[index as u32]), address))
        };
        (0..self.cx.member_count(ty).unwrap_or(0)).filter_map(member).collect()
    }

    /// Whether the C++ type has the IR type's bytes.
    fn is_copied_whole(&self, ty: Type) -> bool {
        match self.cx.member_type(ty, 0).filter(|_| self.cx.is_aggregate(ty)) {
            _ if self.cx.fields(ty).is_some() || self.cx.member_count(ty) == Some(0) => false,
            Some(element) => {
                self.is_copied_whole(element) && self.cx.alloc_size(element) == self.cx.store_size(element)
            }
            None => self.cx.int_bits(ty).is_none_or(|bits| bits == container_bits(bits)),
        }
    }

    pub fn load(&self, ty: Type, address: &str) -> String {
        let (name, bytes) = (self.type_name(ty), self.cx.store_size(ty));
        if self.is_copied_whole(ty) {
            call(&format!("lw::load<{name}>"), [address])
        } else if self.cx.is_aggregate(ty) {
            let members: Vec<_> = self.members_at(ty, address).iter().map(|(ty, _, at)| self.load(*ty, at)).collect();
            let members = members.join(", ");
            if self.cx.fields(ty).is_some() {
                format!("{name}{{{members}}}")
            } else {
                format!("{name}{{{{{members}}}}}")
            }
        } else if self.is_mask(ty) {
            format!("lw::mask_from_bits<{}>(lw::load_bytes<u64, {bytes}>({address}))", self.packed_lanes(ty))
        } else {
            self.check_whole_bytes(ty);
            self.wrap(ty, format!("lw::load_bytes<{}, {bytes}>({address})", if ty == Type::I1 { "u8" } else { &name }))
        }
    }

    /// The calls that store a value.
    pub fn store(&self, ty: Type, value: &str, address: &str) -> Vec<String> {
        let partial = format!("lw::store_bytes<{}>", self.cx.store_size(ty));
        if self.is_copied_whole(ty) {
            vec![call("lw::store", [address, value])]
        } else if self.cx.is_aggregate(ty) {
            let members = self.members_at(ty, address);
            members.iter().flat_map(|(ty, path, at)| self.store(*ty, &format!("{value}{path}"), at)).collect()
        } else if self.is_mask(ty) {
            self.packed_lanes(ty);
            vec![call(&partial, [address, &call("lw::mask_bits", [value])])]
        } else {
            self.check_whole_bytes(ty);
            vec![call(&partial, [address, value])]
        }
    }

    pub fn atomic_update(&self, op: RmwOp, address: &Operand, operand: &Operand) -> String {
        let ty = operand.ty;
        let pair = ["a", "b"].map(|name| Operand { value: Value::argument(0), ty, text: name.into() });
        let binary = |op| self.expression(lanewright_ir::Op::Binary(op), ty, &pair);
        let intrinsic = |intrinsic| self.intrinsic(intrinsic, ty, &pair);
        let step = match op {
            RmwOp::Add => return call("lw::atomic_add", [address, operand]),
            RmwOp::Xchg => "(void(a), b)".to_owned(),
            RmwOp::Sub => binary(BinOp::Sub),
            RmwOp::And => binary(BinOp::And),
            RmwOp::Nand => self.not(ty, &binary(BinOp::And)),
            RmwOp::Or => binary(BinOp::Or),
            RmwOp::Xor => binary(BinOp::Xor),
            RmwOp::FAdd => binary(BinOp::FAdd),
            RmwOp::FSub => binary(BinOp::FSub),
            RmwOp::Max => intrinsic(Intrinsic::SMax),
            RmwOp::Min => intrinsic(Intrinsic::SMin),
            RmwOp::UMax => intrinsic(Intrinsic::UMax),
            RmwOp::UMin => intrinsic(Intrinsic::UMin),
            RmwOp::FMax => intrinsic(Intrinsic::MaxNum),
            RmwOp::FMin => intrinsic(Intrinsic::MinNum),
            _ => self.refuse(format_args!("`atomicrmw {}`", op.keyword())),
        };
        let name = self.type_name(ty);
        call(
            "lw::atomic_update",
            [&address.text, &operand.text, &format!("[]({name} a, {name} b) {{ return {step}; }}")],
        )
    }
}
