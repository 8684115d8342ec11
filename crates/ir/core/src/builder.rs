//! Makes instructions at a position, and works out their types. Operations on constants are folded instead.

use crate::{
    Access, Align, Attribute, BinOp, Block, Body, Call, CallInfo, CastOp, Constant, Context, Flags, FloatPred, Inst,
    IntPred, Intrinsic, List, Md, Op, Position, Type, TypeKind, Value,
};
use smallvec::SmallVec;

pub struct Builder<'a> {
    pub cx: &'a Context,
    pub body: &'a mut Body,
    pub position: Position,
    /// Given to each new instruction.
    pub location: Option<Md>,
}

impl<'a> Builder<'a> {
    pub fn at_end(cx: &'a Context, body: &'a mut Body, block: Block) -> Self {
        Builder { cx, body, position: Position::End(block), location: None }
    }

    /// New instructions take the location of `inst`.
    pub fn before(cx: &'a Context, body: &'a mut Body, inst: Inst) -> Self {
        Builder { cx, location: body.location(inst), body, position: Position::Before(inst) }
    }

    pub fn block(&self) -> Block {
        self.body.block_at(self.position)
    }

    pub fn move_to_end(&mut self, block: Block) {
        self.position = Position::End(block);
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(value)
    }

    /// An integer constant, or a splat of one.
    pub fn int(&self, ty: Type, value: impl Into<i128>) -> Value {
        self.cx.int(ty, value).into()
    }

    /// Makes exactly this instruction.
    pub fn insert(&mut self, op: Op, ty: Type, operands: &[Value]) -> Inst {
        let inst = self.body.create(op, ty, operands);
        self.body.set_location(inst, self.location);
        self.body.place(inst, self.position);
        inst
    }

    /// Makes this instruction, or gives the constant that it would compute. Arithmetic that takes or gives a subnormal
    /// is not folded, as the function may flush those.
    pub fn emit(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        if let Some(constants) = operands.iter().map(|value| value.as_constant()).collect::<Option<SmallVec<[_; 4]>>>()
            && let Some(folded) = self.cx.fold_wrapping(op, flags, ty, &constants)
            && !(op.reads_float_mode() && constants.iter().chain([&folded]).any(|&value| self.cx.has_subnormal(value)))
        {
            return folded.into();
        }
        let inst = self.insert(op, ty, operands);
        self.body.set_flags(inst, flags);
        inst.into()
    }

    pub fn binary(&mut self, op: BinOp, left: Value, right: Value) -> Value {
        self.binary_with(op, Flags::NONE, left, right)
    }

    pub fn binary_with(&mut self, op: BinOp, flags: Flags, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), flags, self.type_of(left), &[left, right])
    }

    /// With an integer constant on the right.
    pub fn binary_int(&mut self, op: BinOp, left: Value, right: impl Into<i128>) -> Value {
        self.binary(op, left, self.int(self.type_of(left), right))
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_int(BinOp::Xor, value, -1)
    }

    pub fn fneg(&mut self, value: Value) -> Value {
        self.emit(Op::FNeg, Flags::NONE, self.type_of(value), &[value])
    }

    pub fn freeze(&mut self, value: Value) -> Value {
        self.emit(Op::Freeze, Flags::NONE, self.type_of(value), &[value])
    }

    pub fn icmp(&mut self, pred: IntPred, left: Value, right: Value) -> Value {
        self.emit(Op::ICmp(pred), Flags::NONE, self.cx.with_scalar(self.type_of(left), Type::I1), &[left, right])
    }

    pub fn fcmp(&mut self, pred: FloatPred, left: Value, right: Value) -> Value {
        self.emit(Op::FCmp(pred), Flags::NONE, self.cx.with_scalar(self.type_of(left), Type::I1), &[left, right])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        if if_true == if_false || self.cx.is_all_ones(condition) {
            if_true
        } else if self.cx.is_zero(condition) {
            if_false
        } else {
            self.emit(Op::Select, Flags::NONE, self.type_of(if_true), &[condition, if_true, if_false])
        }
    }

    /// `first and second`, where `second` may be poison wherever `first` is false.
    pub fn logical_and(&mut self, first: Value, second: Value) -> Value {
        if self.cx.is_all_ones(second) { first } else { self.select(first, second, self.int(self.type_of(second), 0)) }
    }

    /// `first or second`, where `second` may be poison wherever `first` is true.
    pub fn logical_or(&mut self, first: Value, second: Value) -> Value {
        if self.cx.is_zero(second) { first } else { self.select(first, self.int(self.type_of(second), 1), second) }
    }

    /// Gives `value` itself if it has the type already.
    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Op::Cast(op), Flags::NONE, ty, &[value]) }
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let extension = if signed { CastOp::SExt } else { CastOp::ZExt };
        let narrows = self.cx.int_bits(ty) < self.cx.int_bits(self.type_of(value));
        self.cast(if narrows { CastOp::Trunc } else { extension }, value, ty)
    }

    pub fn extract_element(&mut self, vector: Value, index: Value) -> Value {
        self.emit(Op::ExtractElement, Flags::NONE, self.cx.scalar_type(self.type_of(vector)), &[vector, index])
    }

    pub fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        self.extract_element(vector, self.int(Type::I64, lane))
    }

    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Value {
        self.emit(Op::InsertElement, Flags::NONE, self.type_of(vector), &[vector, element, index])
    }

    pub fn insert_lane(&mut self, vector: Value, element: Value, lane: u32) -> Value {
        self.insert_element(vector, element, self.int(Type::I64, lane))
    }

    pub fn shuffle(&mut self, first: Value, second: Value, lanes: &[u32]) -> Value {
        let TypeKind::Vector { element, scalable, .. } = *self.cx.type_kind(self.type_of(first)) else {
            panic!("only vectors are shuffled")
        };
        let ty = self.cx.ty(TypeKind::Vector { element, count: lanes.len() as u32, scalable });
        self.emit(Op::Shuffle(self.cx.list(lanes)), Flags::NONE, ty, &[first, second])
    }

    /// A shuffle of one vector.
    pub fn swizzle(&mut self, vector: Value, lanes: &[u32]) -> Value {
        let ty = self.type_of(vector);
        let stays = |(lane, &from): (usize, &u32)| from as usize == lane || from == List::POISON_LANE;
        if self.cx.lanes(ty) == Some(lanes.len() as u32) && lanes.iter().enumerate().all(stays) {
            return vector;
        }
        self.shuffle(vector, self.cx.poison(ty).into(), lanes)
    }

    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        let ty = self.cx.vector_type(self.type_of(scalar), lanes);
        if let Some(constant) = scalar.as_constant() {
            return self.cx.broadcast(ty, constant).into();
        }
        let poison = self.cx.poison(ty).into();
        let first = self.insert_lane(poison, scalar, 0);
        self.shuffle(first, poison, &SmallVec::<[u32; 16]>::from_elem(0, lanes as usize))
    }

    pub fn extract_value(&mut self, aggregate: Value, path: &[u32]) -> Value {
        let member = path.iter().try_fold(self.type_of(aggregate), |ty, &index| self.cx.member_type(ty, index.into()));
        let member = member.expect("the path names a member");
        self.emit(Op::ExtractValue(self.cx.list(path)), Flags::NONE, member, &[aggregate])
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, path: &[u32]) -> Value {
        self.emit(Op::InsertValue(self.cx.list(path)), Flags::NONE, self.type_of(aggregate), &[aggregate, member])
    }

    /// The result is a vector of pointers if the base or an index is a vector.
    pub fn gep(&mut self, flags: Flags, element: Type, base: Value, indices: &[Value]) -> Value {
        let operands: SmallVec<[Value; 4]> = std::iter::once(base).chain(indices.iter().copied()).collect();
        let pointer = self.type_of(base);
        let vector = operands.iter().map(|&operand| self.type_of(operand)).find(|&ty| self.cx.is_vector(ty));
        let ty = vector.map_or(pointer, |vector| self.cx.with_scalar(vector, self.cx.scalar_type(pointer)));
        if ty == pointer && indices.iter().all(|&index| self.cx.is_zero(index)) {
            return base;
        }
        self.emit(Op::Gep(element), flags, ty, &operands)
    }

    /// The address `bytes` after `base`.
    pub fn offset(&mut self, flags: Flags, base: Value, bytes: i64) -> Value {
        self.gep(flags, Type::I8, base, &[self.int(self.cx.index_type(self.type_of(base)), bytes)])
    }

    /// Room for one value, made at the start of the function.
    pub fn entry_alloca(&mut self, ty: Type, align: Align) -> Value {
        let pointer = self.cx.pointer_type(self.cx.layout().alloca_space);
        let inst = self.body.create(Op::alloca(ty, align), pointer, &[self.int(Type::I32, 1)]);
        let entry = self.body.entry();
        self.body.place(inst, self.body.first_inst(entry).map_or(Position::End(entry), Position::Before));
        inst.into()
    }

    pub fn load(&mut self, ty: Type, address: Value, align: Align) -> Value {
        self.insert(Op::Load(Access::plain(align)), ty, &[address]).into()
    }

    pub fn store(&mut self, value: Value, address: Value, align: Align) -> Inst {
        self.insert(Op::Store(Access::plain(align)), Type::VOID, &[value, address])
    }

    /// A call with the C convention and no attributes. `ty` is the callee's function type.
    pub fn call(&mut self, ty: Type, callee: Value, arguments: &[Value]) -> Inst {
        self.call_with(CallInfo { ty, ..CallInfo::default() }, callee, arguments)
    }

    pub fn call_with(&mut self, info: CallInfo, callee: Value, arguments: &[Value]) -> Inst {
        let operands: SmallVec<[Value; 8]> = arguments.iter().copied().chain([callee]).collect();
        let result = self.cx.signature(info.ty).0;
        self.insert(Op::Call(self.cx.call(info)), result, &operands)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, result: Type, arguments: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic, Call::PLAIN), Flags::NONE, result, arguments)
    }

    /// An intrinsic whose pointer arguments, given by index, have known alignments.
    pub fn aligned_intrinsic(
        &mut self,
        id: Intrinsic,
        ty: Type,
        arguments: &[Value],
        aligns: &[(usize, Align)],
    ) -> Inst {
        let mut info = CallInfo::default();
        for &(index, align) in aligns {
            info.attrs.set_parameter(index, self.cx.attrs([Attribute::align(align)]));
        }
        self.insert(Op::Intrinsic(id, self.cx.call(info)), ty, arguments)
    }

    /// Whether any lane of a mask is on.
    pub fn any(&mut self, mask: Value) -> Value {
        self.intrinsic(Intrinsic::ReduceOr, Type::I1, &[mask])
    }

    /// A masked load, or a gather if `address` is a vector. Inactive lanes come from `otherwise`.
    pub fn masked_load(&mut self, address: Value, align: Align, mask: Value, otherwise: Value) -> Value {
        let (ty, gathers) = (self.type_of(otherwise), self.cx.is_vector(self.type_of(address)));
        if !gathers && self.cx.is_all_ones(mask) {
            return self.load(ty, address, align);
        }
        let intrinsic = if gathers { Intrinsic::Gather } else { Intrinsic::MaskedLoad };
        self.aligned_intrinsic(intrinsic, ty, &[address, mask, otherwise], &[(0, align)]).into()
    }

    /// A masked store, or a scatter if `address` is a vector.
    pub fn masked_store(&mut self, value: Value, address: Value, align: Align, mask: Value) -> Inst {
        let scatters = self.cx.is_vector(self.type_of(address));
        if !scatters && self.cx.is_all_ones(mask) {
            return self.store(value, address, align);
        }
        let intrinsic = if scatters { Intrinsic::Scatter } else { Intrinsic::MaskedStore };
        self.aligned_intrinsic(intrinsic, Type::VOID, &[value, address, mask], &[(1, align)])
    }

    pub fn memcpy(&mut self, destination: (Value, Align), source: (Value, Align), length: Value) -> Inst {
        let arguments = [destination.0, source.0, length, Value::FALSE];
        self.aligned_intrinsic(Intrinsic::Memcpy, Type::VOID, &arguments, &[(0, destination.1), (1, source.1)])
    }

    pub fn memset(&mut self, destination: (Value, Align), byte: Value, length: Value) -> Inst {
        let arguments = [destination.0, byte, length, Value::FALSE];
        self.aligned_intrinsic(Intrinsic::Memset, Type::VOID, &arguments, &[(0, destination.1)])
    }

    /// A phi at the start of `block`. [`Body::add_entry`] adds further incoming values.
    pub fn phi(&mut self, block: Block, ty: Type, incoming: &[(Block, Value)]) -> Inst {
        let (blocks, values): (SmallVec<[Block; 4]>, SmallVec<[Value; 4]>) = incoming.iter().copied().unzip();
        let phi = self.body.create(Op::Phi, ty, &values);
        self.body.set_targets(phi, &blocks);
        self.body.place(phi, self.body.first_inst(block).map_or(Position::End(block), Position::Before));
        phi
    }

    pub fn terminate(&mut self, op: Op, operands: &[Value], targets: &[Block]) -> Inst {
        let inst = self.insert(op, Type::VOID, operands);
        self.body.set_targets(inst, targets);
        inst
    }

    pub fn br(&mut self, target: Block) -> Inst {
        self.terminate(Op::Br, &[], &[target])
    }

    pub fn cond_br(&mut self, condition: Value, if_true: Block, if_false: Block) -> Inst {
        self.terminate(Op::CondBr, &[condition], &[if_true, if_false])
    }

    pub fn switch(&mut self, condition: Value, default: Block, cases: &[(Constant, Block)]) -> Inst {
        let inst = self.terminate(Op::Switch, &[condition], &[default]);
        cases.iter().for_each(|&(value, block)| self.body.add_entry(inst, block, value));
        inst
    }

    pub fn ret(&mut self, value: Option<Value>) -> Inst {
        self.terminate(Op::Ret, value.as_slice(), &[])
    }

    pub fn unreachable(&mut self) -> Inst {
        self.terminate(Op::Unreachable, &[], &[])
    }
}
