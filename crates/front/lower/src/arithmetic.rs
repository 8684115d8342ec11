//! Operators and conversions.

use crate::emitter::Emitter;
use crate::memory::Address;
use crate::shape::{Parts, Val, scalar_type};
use lanewright_ir::{self as ir, BinOp, CastOp, Flags, FloatPred, IntPred, Op, Value};
use lanewright_sema::types::{Rate, Type};
use lanewright_sema::{BinaryOp, Scalar, UnaryOp};

/// For unsigned integers, signed integers and floats, in the order of `BinaryOp`.
const OPERATIONS: [[BinOp; 3]; 10] = {
    use BinOp::*;
    [
        [Add, Add, FAdd],
        [Sub, Sub, FSub],
        [Mul, Mul, FMul],
        [UDiv, SDiv, FDiv],
        [URem, SRem, FRem],
        [Shl; 3],
        [LShr, AShr, AShr],
        [And; 3],
        [Or; 3],
        [Xor; 3],
    ]
};

/// In the order of `BinaryOp`, from `Less`.
const COMPARISONS: [(IntPred, FloatPred); 6] = [
    (IntPred::Ult, FloatPred::Olt),
    (IntPred::Ugt, FloatPred::Ogt),
    (IntPred::Ule, FloatPred::Ole),
    (IntPred::Uge, FloatPred::Oge),
    (IntPred::Eq, FloatPred::Oeq),
    (IntPred::Ne, FloatPred::Une),
];

impl Emitter<'_, '_> {
    fn flags(&self, scalar: Scalar) -> Flags {
        let options = self.unit.options;
        if scalar.is_float() {
            let is_fast = self.unit.program.options.fast_math && !self.function.is_library;
            return Flags::CONTRACT.when(options.fma)
                | Flags::ARCP.when(is_fast)
                | (Flags::REASSOC | Flags::NSZ).when(is_fast && options.reassociate)
                | (Flags::NNAN | Flags::NINF).when(is_fast && options.finite_only);
        }
        Flags::NSW.when(scalar.is_signed() && scalar.bits() >= 32 && !options.wrap_signed_int)
    }

    pub fn unary(&mut self, op: UnaryOp, value: Value, ty: Type) -> Value {
        let scalar = self.unit.types.representation(ty).expect("the operand is a number");
        match op {
            UnaryOp::Plus => value,
            UnaryOp::Not | UnaryOp::Complement => self.b.not(value),
            UnaryOp::Negate if scalar.is_float() => {
                self.b.emit(Op::FNeg, self.flags(scalar), self.b.type_of(value), &[value])
            }
            UnaryOp::Negate => {
                self.b.binary_with(BinOp::Sub, self.flags(scalar), self.b.int(self.b.type_of(value), 0), value)
            }
        }
    }

    /// `ty` is the type of the operands.
    pub fn binary(&mut self, op: BinaryOp, left: &Val, right: &Val, ty: Type) -> Val {
        if self.unit.types.is_slice(ty) {
            return Val::One(self.compare_slices(op, left.leaves(), right.leaves()));
        }
        let scalar = self.unit.types.representation(ty).unwrap_or(Scalar::Uint64);
        left.zip(right, |left, right| self.scalar_binary(op, left, right, scalar, ty.is_varying()))
    }

    fn compare_slices(&mut self, op: BinaryOp, left: Vec<Value>, right: Vec<Value>) -> Value {
        let [blocks, positions] =
            [0, 1].map(|part| self.scalar_binary(op, left[part], right[part], Scalar::Uint64, false));
        let is_same_block = self.b.icmp(IntPred::Eq, left[0], right[0]);
        self.b.select(is_same_block, positions, blocks)
    }

    pub fn scalar_binary(
        &mut self,
        op: BinaryOp,
        left: Value,
        mut right: Value,
        scalar: Scalar,
        is_varying: bool,
    ) -> Value {
        if op.is_comparison() {
            let (integers, floats) = COMPARISONS[op as usize - BinaryOp::Less as usize];
            return match scalar {
                _ if scalar.is_float() => self.b.fcmp(floats, left, right),
                _ if scalar.is_signed() => self.b.icmp(integers.signed(), left, right),
                _ => self.b.icmp(integers, left, right),
            };
        }
        let operation = OPERATIONS[op as usize][if scalar.is_float() { 2 } else { usize::from(scalar.is_signed()) }];
        if scalar == Scalar::Float16
            && let Some(sum) = self.contract_halves(operation, [left, right])
        {
            return sum;
        }
        if op.is_shift() {
            right = self.b.binary_int(BinOp::And, right, scalar.bits() - 1);
        } else if operation.is_division() && is_varying && self.b.cx.as_i64(right).is_none_or(|divisor| divisor <= 0) {
            let mask = self.mask();
            right = self.b.select(mask, right, self.b.int(self.b.type_of(right), 1));
        }
        if operation.is_division() && self.is_for_check() {
            // Folding would hide a constant divisor of 0.
            return self.b.insert(Op::Binary(operation), self.b.type_of(left), &[left, right]).into();
        }
        let has_flags = scalar.is_float() || matches!(operation, BinOp::Add | BinOp::Sub | BinOp::Mul);
        self.b.binary_with(operation, self.flags(scalar).when(has_flags), left, right)
    }

    /// Few processors compute in `float16`, so LLVM rounds after every step and never contracts. Here a product goes
    /// into its sum as a `float`, in which it is exact.
    fn contract_halves(&mut self, operation: BinOp, operands: [Value; 2]) -> Option<Value> {
        let target = self.unit.program.options.target;
        let may_contract = self.unit.options.fma && !target.isa.has_half_arithmetic;
        let products =
            operands.map(|operand| operand.as_inst().filter(|&inst| self.b.body.op(inst) == Op::Binary(BinOp::FMul)));
        if !may_contract || !matches!(operation, BinOp::FAdd | BinOp::FSub) || products == [None; 2] {
            return None;
        }
        let narrow = self.b.type_of(operands[0]);
        let wide = self.b.cx.with_scalar(narrow, ir::Type::FLOAT);
        let [left, right] = [0, 1].map(|side| match products[side] {
            Some(product) => {
                let [a, b] =
                    [0, 1].map(|factor| self.b.cast(CastOp::FPExt, self.b.body.operands(product)[factor], wide));
                self.b.binary_with(BinOp::FMul, Flags::CONTRACT, a, b)
            }
            None => self.b.cast(CastOp::FPExt, operands[side], wide),
        });
        let sum = self.b.binary_with(operation, Flags::CONTRACT, left, right);
        Some(self.b.cast(CastOp::FPTrunc, sum, narrow))
    }

    /// A float's bits as an integer. Any other value stays as it is.
    pub fn float_bits(&mut self, value: Value) -> Value {
        let (cx, ty) = (self.b.cx, self.b.type_of(value));
        cx.float_kind(ty)
            .map_or(value, |kind| self.b.cast(CastOp::BitCast, value, cx.with_scalar(ty, cx.int_type(kind.bits()))))
    }

    /// The integer type that holds a pointer or a vector of them.
    pub fn address_type(&self, like: Value) -> ir::Type {
        self.b.cx.with_scalar(self.b.type_of(like), self.b.cx.index_type(ir::Type::PTR))
    }

    /// Keeps the number of lanes.
    pub fn convert_scalar(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let (cx, source) = (self.b.cx, self.b.type_of(value));
        let target = cx.with_scalar(source, scalar_type(to));
        let op = match (from.is_float(), to.is_float()) {
            _ if source == target => return value,
            _ if to == Scalar::Bool => {
                return self.scalar_binary(BinaryOp::NotEqual, value, cx.zero(source).into(), from, false);
            }
            (false, false) => return self.b.resize(value, target, from.is_signed()),
            (true, true) if to.bits() < from.bits() => CastOp::FPTrunc,
            (true, true) => CastOp::FPExt,
            (false, true) if from.is_signed() => CastOp::SIToFP,
            (false, true) => CastOp::UIToFP,
            // Narrow integers wrap as they do through `int32`, which is what the hardware converts to.
            (true, false) if to.bits() < 32 => {
                let wide = self.convert_scalar(value, from, Scalar::Int32);
                return self.b.resize(wide, target, false);
            }
            (true, false) if to.is_signed() => CastOp::FPToSI,
            (true, false) => CastOp::FPToUI,
        };
        self.b.cast(op, value, target)
    }

    pub fn convert(&mut self, value: Val, from: Type, to: Type) -> Val {
        let types = self.unit.types;
        if from.mutable() == to.mutable() || matches!(value, Val::At(_)) {
            return value;
        }
        if let Some(target) = types.target(from) {
            return self.convert_pointer(Address::behind(&value, target), to);
        }
        let scalars = types.representation(from).zip(types.representation(to));
        if let Some(count) = types.member_count(to) {
            if let (Some((from_scalar, to_scalar)), true) = (scalars, types.is_packed(to)) {
                let converted = self.convert_scalar(value.one(), from_scalar, to_scalar);
                return Val::One(if types.is_packed(from) { converted } else { self.b.splat(converted, count as u32) });
            }
            if types.member_count(from).is_none() {
                return Val::Parts(vec![self.convert(value, from, types.element(to)); count]);
            }
            let parts = self.split(value, count).into_iter().enumerate();
            return Val::Parts(
                parts.map(|(index, part)| self.convert(part, types.part(from, index), types.part(to, index))).collect(),
            );
        }
        let Some((from_scalar, to_scalar)) = scalars else {
            let source = types.representation(from).expect("only an integer becomes a pointer");
            let address =
                self.b.resize(value.one(), self.address_type(value.one()), source.is_signed() && source.bits() == 64);
            let pointer =
                self.b.cast(CastOp::IntToPtr, address, self.b.cx.with_scalar(self.b.type_of(address), ir::Type::PTR));
            return self.pointer_to(Address::shared(pointer, to), to);
        };
        let converted = self.convert_scalar(value.one(), from_scalar, to_scalar);
        Val::One(self.spread_if(converted, to.is_varying()))
    }

    fn convert_pointer(&mut self, address: Address, to: Type) -> Val {
        let Some(scalar) = self.unit.types.representation(to) else { return self.pointer_to(address, to) };
        let converted = if scalar == Scalar::Bool {
            self.b.icmp(IntPred::Ne, address.pointer, self.b.cx.zero(self.b.type_of(address.pointer)).into())
        } else {
            let integer = self.pointer_number(address);
            self.b.resize(integer, self.b.cx.with_scalar(self.b.type_of(integer), scalar_type(scalar)), false)
        };
        Val::One(self.spread_if(converted, to.is_varying()))
    }

    /// A slice of a scalar counts as the address of its element. Any other slice has its position added, in bytes.
    pub fn pointer_number(&mut self, address: Address) -> Value {
        let mut pointer = address.pointer;
        if let Some(position) = address.position {
            let one = address.stored.with_rate(Rate::Uniform);
            let step =
                if self.unit.types.part_count(one).is_none() { self.unit.memory_type(one) } else { ir::Type::I8 };
            pointer = self.b.gep(Flags::NONE, step, pointer, &[position]);
        }
        self.b.cast(CastOp::PtrToInt, pointer, self.address_type(pointer))
    }
}
