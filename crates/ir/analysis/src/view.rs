//! A function with its surroundings, which is what most questions about it need.

use lanewright_ir::{
    AttrKind, AttrList, Attrs, BinOp, Body, Context, FunctionInfo, GlobalId, Globals, Inst, Intrinsic, List, Op, Value,
};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub cx: &'a Context,
    pub globals: &'a Globals,
    pub id: GlobalId,
    pub body: &'a Body,
}

impl std::ops::Deref for View<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl<'a> View<'a> {
    pub fn info(self) -> &'a FunctionInfo {
        self.globals[self.id].function().expect("a body belongs to a function")
    }

    pub fn has_attr(self, kind: AttrKind) -> bool {
        self.cx.has_attr(self.info().attrs.function, kind)
    }

    pub fn argument_attrs(self, index: usize) -> Attrs {
        self.info().attrs.parameter(index)
    }

    /// The function that is called, if it is known and has the type of the call.
    #[inline]
    pub fn called_function(self, call: Inst) -> Option<GlobalId> {
        let id = self.called_global(call)?;
        let global = &self.globals[id];
        (global.function().is_some() && global.ty == self.call_info(call)?.ty).then_some(id)
    }

    /// The attributes that `pick` finds on a call, and those that it finds on its callee.
    #[inline]
    pub fn call_attrs(self, call: Inst, pick: impl Fn(&AttrList) -> Attrs) -> [Attrs; 2] {
        let callee = self.called_function(call).and_then(|id| self.globals[id].function());
        [self.call_info(call).map(|info| &info.attrs), callee.map(|info| &info.attrs)]
            .map(|list| list.map_or(Attrs::NONE, &pick))
    }

    #[inline]
    fn either_has(self, sets: [Attrs; 2], kind: AttrKind) -> bool {
        self.cx.has_attr(sets[0], kind) || self.cx.has_attr(sets[1], kind)
    }

    pub fn call_has(self, call: Inst, kind: AttrKind) -> bool {
        self.either_has(self.call_attrs(call, |list| list.function), kind)
    }

    pub fn call_result_has(self, call: Inst, kind: AttrKind) -> bool {
        self.either_has(self.call_attrs(call, |list| list.result), kind)
    }

    pub fn call_argument_has(self, call: Inst, index: usize, kind: AttrKind) -> bool {
        self.either_has(self.call_attrs(call, |list| list.parameter(index)), kind)
    }

    /// The operands of `value`, if it is this binary operation.
    #[inline]
    pub fn as_binary(self, value: Value, op: BinOp) -> Option<(Value, Value)> {
        let inst = value.as_inst().filter(|&inst| matches!(self.op(inst), Op::Binary(found) if found == op))?;
        Some((self.operand(inst, 0), self.operand(inst, 1)))
    }

    #[inline]
    pub fn as_intrinsic(self, value: Value, intrinsic: Intrinsic) -> Option<&'a [Value]> {
        self.body.definition(value).filter(|(op, _)| op.intrinsic() == Some(intrinsic)).map(|(_, operands)| operands)
    }

    /// `x` in `xor x, -1`.
    pub fn as_not(self, value: Value) -> Option<Value> {
        self.as_binary(value, BinOp::Xor).filter(|&(_, right)| self.cx.is_all_ones(right)).map(|(left, _)| left)
    }

    /// The two sides of an `and` of booleans, or with `is_and` false of an `or`; be it spelled as a `select`.
    pub fn as_logical(self, value: Value, is_and: bool) -> Option<(Value, Value)> {
        let (op, operands) = self.definition(value)?;
        let ty = self.type_of(value);
        match op {
            _ if self.cx.int_bits(ty) != Some(1) => None,
            Op::Binary(op) if op == if is_and { BinOp::And } else { BinOp::Or } => Some((operands[0], operands[1])),
            Op::Select if self.type_of(operands[0]) != ty => None,
            Op::Select if is_and && self.cx.is_zero(operands[2]) => Some((operands[0], operands[1])),
            Op::Select if !is_and && self.cx.is_all_ones(operands[1]) => Some((operands[0], operands[2])),
            _ => None,
        }
    }

    /// The scalar and the constant vector of which a vector is the sum, as the indices of a rotation are.
    pub fn as_splat_plus_constants(self, value: Value) -> Option<(Value, lanewright_ir::Constant)> {
        let (splat, steps) = self.as_binary(value, BinOp::Add)?;
        Some((self.as_splat(splat)?, steps.as_constant()?))
    }

    /// The scalar that is in every lane of a vector.
    pub fn as_splat(self, value: Value) -> Option<Value> {
        if let Some(constant) = value.as_constant() {
            let is_splat = matches!(self.cx.constant_kind(constant), lanewright_ir::ConstantKind::Splat(_));
            return is_splat.then(|| self.cx.constant_operands(constant)[0].into());
        }
        let (Op::Shuffle(list), &[source, _]) = self.definition(value)? else { return None };
        let (Op::InsertElement, &[_, scalar, index]) = self.definition(source)? else { return None };
        let lane = self.cx.as_int(index).filter(|&lane| lane < List::POISON_LANE.into())?;
        let in_range = self.cx.lanes(self.type_of(source)).is_none_or(|count| lane < count.into());
        (in_range && self.cx.list_items(list).iter().all(|&from| u128::from(from) == lane)).then_some(scalar)
    }
}
