//! Expressions for the operations that only compute. Each has exactly its value's C++ type, and where the IR gives
//! poison it gives some value.

use crate::Unit;
use crate::constant::{Operand, from_lane, to_lane};
use crate::names::{bare, call};
use crate::types::container_bits;
use lanewright_ir::{BinOp, CastOp, FloatPred, IntPred, List, Op, Type, int};

impl Unit<'_> {
    pub fn expression(&self, op: Op, ty: Type, operands: &[Operand]) -> String {
        match (op, operands) {
            (Op::Freeze, [a]) => a.text.clone(),
            (Op::FNeg, [a]) if self.is_half(ty) => {
                let bits = self.cx.with_scalar(ty, Type::I16);
                self.wrap(bits, format!("({a} ^ {})", self.number(bits, 0x8000)))
            }
            (Op::FNeg, [a]) => format!("(-{a})"),
            (Op::Binary(op), [a, b]) if op.is_float() => self.float_binary(op, a, b),
            (Op::Binary(op), [a, b]) if self.cx.scalar_type(ty) == Type::I1 => self.logic(op, a, b),
            (Op::Binary(op), [a, b]) => self.integer_binary(op, a, b),
            (Op::ICmp(predicate), [a, b]) => self.compare_integers(predicate, a, b),
            (Op::FCmp(predicate), [a, b]) => self.compare_floats(predicate, ty, a, b),
            (Op::Cast(op), [a]) => self.cast(op, a, ty),
            (Op::Select, [test, a, b]) => self.select(test, a, b),
            (Op::Gep(element), [base, indices @ ..]) => self.address(element, ty, base, indices),
            (Op::ExtractElement, [vector, index]) => from_lane(
                ty,
                match self.constant_lane(vector, index) {
                    Some(lane) => call("lw::lane", [&vector.text, &lane]),
                    None => call("lw::extract", [vector, index]),
                },
            ),
            (Op::InsertElement, [vector, element, index]) => {
                let element = to_lane(element.ty, element.text.clone());
                match self.constant_lane(vector, index) {
                    Some(lane) => call("lw::with_lane", [&vector.text, &lane, &element]),
                    None => call("lw::insert", [&vector.text, &index.text, &element]),
                }
            }
            (Op::Shuffle(list), [a, b]) => self.shuffle(list, a, b),
            (Op::ExtractValue(path), [a]) => format!("{a}{}", self.member_path(a.ty, self.cx.list_items(path))),
            _ => self.refuse("this constant expression"),
        }
    }

    pub fn splat(&self, ty: Type, scalar: &Operand) -> String {
        call(&format!("lw::splat<{}>", self.type_name(ty)), [to_lane(scalar.ty, scalar.text.clone())])
    }

    pub fn not(&self, ty: Type, text: &str) -> String {
        if ty == Type::I1 { format!("(!{text})") } else { format!("(~{text})") }
    }

    /// Cuts a result down to the bits of `ty`, undoing C++'s promotions too.
    pub fn wrap(&self, ty: Type, text: String) -> String {
        let bits = self.cx.int_bits(ty).expect("an integer type");
        let container = self.cx.with_scalar(ty, self.cx.int_type(container_bits(bits)));
        let text = if container == ty {
            text
        } else {
            format!("({text} & {})", self.number(container, int::mask(bits) as i128))
        };
        if bits <= 16 && !self.cx.is_vector(ty) { call(&self.type_name(ty), [text]) } else { text }
    }

    /// The integer's value in a signed type.
    pub fn signed(&self, a: &Operand) -> String {
        let (bits, is_vector) = (self.cx.int_bits(a.ty).expect("an integer type"), self.cx.is_vector(a.ty));
        let reinterpret =
            |text| if is_vector { call("lw::as_signed", [text]) } else { call(&self.signed_name(a.ty), [text]) };
        if bits == container_bits(bits) || self.is_mask(a.ty) {
            return reinterpret(a.text.clone());
        }
        let container = self.cx.with_scalar(a.ty, self.cx.int_type(container_bits(bits)));
        let sign = self.number(container, int::sign_bit(bits) as i128);
        reinterpret(format!("(({a} ^ {sign}) - {sign})"))
    }

    /// A signed result as a value of `ty`.
    pub fn unsigned(&self, ty: Type, text: String) -> String {
        let is_narrow_scalar = !self.cx.is_vector(ty) && self.cx.int_bits(ty) <= Some(16);
        match self.cx.is_vector(ty) {
            true => self.wrap(ty, call("lw::as_unsigned", [text])),
            false if is_narrow_scalar => self.wrap(ty, text),
            false => self.wrap(ty, call(&self.type_name(ty), [text])),
        }
    }

    /// A float in a type that C++ computes with.
    pub fn computable(&self, a: &Operand) -> String {
        if self.is_half(a.ty) { call("lw::from_half", [a]) } else { a.text.clone() }
    }

    pub fn rounded(&self, ty: Type, text: String) -> String {
        if self.is_half(ty) { call("lw::to_half", [text]) } else { text }
    }

    /// Converts the value, or each lane, as C++ does.
    pub fn convert(&self, ty: Type, text: String) -> String {
        let name = self.type_name(ty);
        if self.cx.is_vector(ty) { call(&format!("lw::cast<{name}>"), [text]) } else { call(&name, [text]) }
    }

    fn float_binary(&self, op: BinOp, a: &Operand, b: &Operand) -> String {
        let (left, right) = (self.computable(a), self.computable(b));
        let text = match ["+", "-", "*", "/"].get(op as usize - BinOp::FAdd as usize) {
            Some(sign) => format!("({left} {sign} {right})"),
            None => call("lw::modulo", [left, right]),
        };
        self.rounded(a.ty, text)
    }

    fn logic(&self, op: BinOp, a: &Operand, b: &Operand) -> String {
        let [if_scalar, if_vector] = match op {
            BinOp::Xor if self.cx.is_all_ones(b.value) => return self.not(a.ty, &a.text),
            BinOp::And | BinOp::Mul => ["&&", "&"],
            BinOp::Or => ["||", "|"],
            BinOp::Xor | BinOp::Add | BinOp::Sub => ["!=", "^"],
            BinOp::URem | BinOp::SRem => return self.number(a.ty, 0),
            // The only divisor is 1, and the only shift is by 0.
            _ => return a.text.clone(),
        };
        format!("({a} {} {b})", if a.ty == Type::I1 { if_scalar } else { if_vector })
    }

    pub fn integer_binary(&self, op: BinOp, a: &Operand, b: &Operand) -> String {
        let (cx, ty) = (self.cx, a.ty);
        let (bits, is_vector) = (cx.int_bits(ty).expect("an integer type"), cx.is_vector(ty));
        let sign = ["+", "-", "*", "/", "/", "%", "%", "<<", ">>", ">>", "&", "|", "^"][op as usize];
        let count = || match cx.as_int(b.value).is_some_and(|count| count < bits.into()) {
            true => b.text.clone(),
            false => format!("({b} & {})", self.number(ty, container_bits(bits) - 1)),
        };
        // A narrow integer would be promoted to `int`, which can overflow.
        let wide = if bits <= 16 && !is_vector { call("u32", [a]) } else { a.text.clone() };
        match op {
            BinOp::SDiv | BinOp::SRem => self.unsigned(ty, format!("({} {sign} {})", self.signed(a), self.signed(b))),
            BinOp::AShr if is_vector => {
                self.unsigned(ty, format!("({} >> {})", self.signed(a), call("lw::as_signed", [count()])))
            }
            BinOp::AShr => self.unsigned(ty, format!("({} >> {})", self.signed(a), count())),
            BinOp::Shl | BinOp::LShr => self.wrap(ty, format!("({wide} {sign} {})", count())),
            BinOp::Mul => self.wrap(ty, format!("({wide} * {b})")),
            _ => self.wrap(ty, format!("({a} {sign} {b})")),
        }
    }

    pub fn compare_integers(&self, predicate: IntPred, a: &Operand, b: &Operand) -> String {
        let sign = ["==", "!=", ">", ">=", "<", "<="][predicate.unsigned() as usize];
        let [a, b] = [a, b].map(|operand| {
            let mut operand = operand.clone();
            if self.cx.scalar_type(operand.ty) == Type::PTR {
                operand.text = to_lane(operand.ty, operand.text);
                operand.ty = self.cx.with_scalar(operand.ty, self.address_type());
            }
            match operand.ty {
                _ if predicate.is_signed() => self.signed(&operand),
                Type::I1 => call("u32", [operand]),
                _ => operand.text,
            }
        });
        format!("({a} {sign} {b})")
    }

    fn compare_floats(&self, predicate: FloatPred, ty: Type, a: &Operand, b: &Operand) -> String {
        use FloatPred::*;
        let (left, right) = (self.computable(a), self.computable(b));
        match predicate {
            False | True => self.number(ty, i32::from(predicate == True)),
            Oeq | Ogt | Oge | Olt | Ole => {
                format!("({left} {} {right})", ["==", ">", ">=", "<", "<="][predicate as usize - Oeq as usize])
            }
            Une => format!("({left} != {right})"),
            One => call("lw::less_or_greater", [left, right]),
            Ord => call("lw::ordered", [left, right]),
            Uno | Ueq | Ugt | Uge | Ult | Ule => self.not(ty, &self.compare_floats(predicate.inverse(), ty, a, b)),
        }
    }

    fn select(&self, test: &Operand, a: &Operand, b: &Operand) -> String {
        if test.ty == a.ty && self.cx.is_zero(b.value) {
            self.logic(BinOp::And, test, a)
        } else if test.ty == a.ty && self.cx.is_all_ones(a.value) {
            self.logic(BinOp::Or, test, b)
        } else if test.ty == Type::I1 {
            format!("({test} ? {a} : {b})")
        } else {
            call("lw::select", [test, a, b])
        }
    }

    fn constant_lane(&self, vector: &Operand, index: &Operand) -> Option<String> {
        Some((self.cx.as_int(index.value)? % u128::from(self.cx.lanes(vector.ty)?)).to_string())
    }

    fn shuffle(&self, list: List, a: &Operand, b: &Operand) -> String {
        let lanes = self.cx.list_items(list);
        // A poison lane repeats its neighbour, so that it draws on no further register.
        let mut last = lanes.iter().copied().find(|&lane| lane != List::POISON_LANE).unwrap_or(0);
        let fill = |&lane: &u32| {
            last = if lane == List::POISON_LANE { last } else { lane };
            last.to_string()
        };
        call(&format!("lw::shuffle<{}>", lanes.iter().map(fill).collect::<Vec<_>>().join(", ")), [a, b])
    }

    /// The integer's value in an unsigned type.
    fn magnitude(&self, a: &Operand) -> String {
        let words = self.cx.with_scalar(a.ty, Type::I32);
        if self.is_mask(a.ty) { format!("({a} & {})", self.number(words, 1)) } else { a.text.clone() }
    }

    /// An integer converted to another width.
    pub fn resize(&self, a: &Operand, ty: Type, has_sign: bool) -> String {
        if a.ty == ty {
            return a.text.clone();
        }
        if self.cx.scalar_type(ty) == Type::I1 {
            return format!("(({a} & {}) != {})", self.number(a.ty, 1), self.number(a.ty, 0));
        }
        let value = if has_sign { self.signed(a) } else { self.magnitude(a) };
        let is_exact = self.cx.int_bits(ty).is_some_and(|bits| bits == container_bits(bits));
        if is_exact { self.convert(ty, value) } else { self.wrap(ty, self.convert(ty, value)) }
    }

    fn cast(&self, op: CastOp, a: &Operand, ty: Type) -> String {
        let (cx, address) = (self.cx, self.cx.with_scalar(ty, self.address_type()));
        let to_float = |text| match self.is_half(ty) {
            true => self.rounded(ty, self.convert(cx.with_scalar(ty, Type::FLOAT), text)),
            false => self.convert(ty, text),
        };
        match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => self.resize(a, ty, op == CastOp::SExt),
            CastOp::FPTrunc if self.is_half(ty) => self.rounded(ty, a.text.clone()),
            CastOp::FPTrunc | CastOp::FPExt => self.convert(ty, self.computable(a)),
            CastOp::UIToFP => to_float(self.magnitude(a)),
            CastOp::SIToFP => to_float(self.signed(a)),
            CastOp::FPToUI | CastOp::FPToSI if cx.scalar_type(ty) == Type::I1 => {
                format!("({} != {}{{}})", self.computable(a), self.type_name(self.computable_type(a.ty)))
            }
            CastOp::FPToUI => {
                self.wrap(ty, call(&format!("lw::to_integer<{}>", self.type_name(ty)), [self.computable(a)]))
            }
            CastOp::FPToSI => {
                self.unsigned(ty, call(&format!("lw::to_integer<{}>", self.signed_name(ty)), [self.computable(a)]))
            }
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                self.resize(&Operand { ty: address, text: to_lane(a.ty, a.text.clone()), ..*a }, ty, false)
            }
            CastOp::IntToPtr => from_lane(ty, self.resize(a, address, false)),
            CastOp::BitCast => self.reinterpret(a, ty),
            CastOp::AddrSpaceCast => self.refuse("a cast between address spaces"),
        }
    }

    fn computable_type(&self, ty: Type) -> Type {
        if self.is_half(ty) { self.cx.with_scalar(ty, Type::FLOAT) } else { ty }
    }

    /// The length of a mask whose bits fit a `u64`.
    pub fn packed_lanes(&self, ty: Type) -> u32 {
        let lanes = self.cx.lanes(ty).expect("a mask has lanes");
        if lanes > 64 {
            self.refuse("the bits of a mask of more than 64 lanes");
        }
        lanes
    }

    fn reinterpret(&self, a: &Operand, ty: Type) -> String {
        let name = self.type_name(ty);
        if self.type_name(a.ty) == name && self.cx.int_bits(a.ty) != Some(1) {
            return a.text.clone();
        }
        if self.is_mask(a.ty) {
            self.packed_lanes(a.ty);
            let is_integer = self.cx.int_bits(ty).is_some() && !self.cx.is_vector(ty);
            return call(
                &if is_integer { name } else { format!("lw::bit_cast<{name}>") },
                [call("lw::mask_bits", [a])],
            );
        }
        if self.is_mask(ty) {
            return format!("lw::mask_from_bits<{}>(lw::bit_cast<u64>({}))", self.packed_lanes(ty), bare(&a.text));
        }
        self.check_whole_bytes(a.ty);
        self.check_whole_bytes(ty);
        call(&format!("lw::bit_cast<{name}>"), [a])
    }

    /// The IR packs the lanes of a vector, which C++ can only do for those that fill their type.
    pub fn check_whole_bytes(&self, ty: Type) {
        if let Some(bits) = self.cx.int_bits(ty).filter(|&bits| self.cx.is_vector(ty) && bits != container_bits(bits)) {
            self.refuse(format_args!("the bytes of a vector of `i{bits}`"));
        }
    }
}
