//! The statements of a block, up to its terminator.

use crate::function::{Function, Line};
use crate::intrinsic::FLUSH_SUBNORMALS;
use crate::names::{bare, call};
use lanewright_ir::{Access, Align, Block, Effect, Inst, Intrinsic, List, Op, Ordering, RmwOp, Type, Value};

/// A longer expression gets a variable, though it has one use.
const LONGEST_FOLDED: usize = 56;
/// Reading a local that was never written is undefined in C++, and a masked assignment does so. Large arrays are left
/// alone all the same, for speed: their bytes are only copied.
const LARGEST_ZEROED: u64 = 1024;

/// Lane `i` of a gather or a scatter is at `base + scale * indices[i]`.
struct Indexed {
    base: Value,
    indices: Value,
    scale: u64,
}

impl Function<'_> {
    /// The values that the instruction's C++ mentions.
    pub fn inputs(&self, inst: Inst) -> Vec<Value> {
        let operands = self.body.operands(inst);
        match (self.body.op(inst), operands) {
            (Op::Shuffle(_), _) => self.splatted(inst).map_or_else(|| operands.to_vec(), |scalar| vec![scalar]),
            (Op::Intrinsic(Intrinsic::Gather, _), &[pointers, mask, values])
            | (Op::Intrinsic(Intrinsic::Scatter, _), &[values, pointers, mask]) => {
                let Indexed { base, indices, .. } = self.indexed(pointers);
                vec![base, indices, mask, values]
            }
            (Op::Intrinsic(Intrinsic::Expect, _), _) => operands[..1].to_vec(),
            (Op::Intrinsic(Intrinsic::IsConstant, _), _) => Vec::new(),
            _ => operands.to_vec(),
        }
    }

    /// Whether the instruction must be written though nothing uses its value.
    pub fn has_effect(&self, inst: Inst) -> bool {
        use Intrinsic::*;
        match self.body.op(inst) {
            Op::Intrinsic(LifetimeStart | LifetimeEnd | Assume | NoAliasScopeDecl, _) => false,
            Op::Intrinsic(intrinsic, _) => !matches!(intrinsic.effect(), Effect::Pure | Effect::ReadsArguments),
            Op::Load(access) => !access.is_plain(),
            Op::Phi | Op::Alloca { .. } | Op::InsertValue(_) => false,
            op => !only_computes(op),
        }
    }

    fn splatted(&self, shuffle: Inst) -> Option<Value> {
        let Op::Shuffle(list) = self.body.op(shuffle) else { return None };
        let (Op::InsertElement, &[_, scalar, lane]) = self.body.definition(self.body.operand(shuffle, 0))? else {
            return None;
        };
        let repeats_first = self.unit.cx.list_items(list).iter().all(|&lane| lane == 0 || lane == List::POISON_LANE);
        (repeats_first && self.unit.cx.is_zero(lane)).then_some(scalar)
    }

    fn indexed(&self, pointers: Value) -> Indexed {
        let cx = self.unit.cx;
        if let Some((Op::Gep(element), &[base, indices])) = self.body.definition(pointers)
            && self.body.type_of(base) == Type::PTR
            && matches!(cx.int_bits(self.body.type_of(indices)), Some(32 | 64))
            && let scale @ (1 | 2 | 4 | 8) = cx.alloc_size(element)
        {
            return Indexed { base, indices, scale };
        }
        Indexed { base: cx.zero(Type::PTR).into(), indices: pointers, scale: 1 }
    }

    pub fn statements(&mut self, block: Block, out: &mut Vec<Line>) {
        let body = self.body;
        for inst in body.insts(block).filter(|&inst| !body.is_phi(inst) && !body.op(inst).is_terminator()) {
            if self.is_live(inst) {
                let lines = self.instruction(inst);
                out.extend(lines.into_iter().map(|text| Line::Code(text, body.location(inst))));
            }
        }
        out.extend(self.declare_ahead(block).into_iter().map(|text| Line::Code(text, None)));
    }

    fn instruction(&mut self, inst: Inst) -> Vec<String> {
        let (unit, op, ty) = (self.unit, self.body.op(inst), self.body.type_of(inst));
        if let Op::Call(_) = op {
            let text = self.call(inst);
            return vec![self.bind(inst, text)];
        }
        let operands: Vec<_> = self.inputs(inst).into_iter().map(|value| self.operand(value)).collect();
        let text = match (op, &operands[..]) {
            (Op::Alloca { ty, align, .. }, _) => return self.allocate(inst, ty, align),
            (Op::InsertValue(path), [aggregate, member]) => {
                let (copy, path) =
                    (self.bind(inst, aggregate.text.clone()), unit.member_path(ty, unit.cx.list_items(path)));
                return vec![copy, format!("{}{path} = {};", self.operand(inst.into()), bare(&member.text))];
            }
            (Op::Load(access) | Op::Store(access), _) if access.volatile => unit.refuse("a volatile access"),
            (Op::Load(Access { ordering: Ordering::NotAtomic, .. }), [address]) => unit.load(ty, &address.text),
            (Op::Load(_), [address]) => {
                let (name, bits) = (unit.type_name(ty), 8 * unit.cx.store_size(ty));
                format!("lw::bit_cast<{name}>(lw::atomic_load<u{bits}>({address}))")
            }
            (Op::Store(Access { ordering: Ordering::NotAtomic, .. }), [value, address]) => {
                return unit.store(value.ty, &value.text, &address.text).into_iter().map(|text| text + ";").collect();
            }
            (Op::Store(_), [value, address]) => unit.atomic_update(RmwOp::Xchg, address, value),
            (Op::AtomicRmw(op, _), [address, value]) => unit.atomic_update(op, address, value),
            (Op::CmpXchg { .. }, _) => call(&format!("lw::compare_exchange<{}>", unit.type_name(ty)), &operands),
            (Op::Fence(_), _) => "lw::fence()".into(),
            (Op::Shuffle(_), [scalar]) => unit.splat(ty, scalar),
            (Op::Intrinsic(Intrinsic::Expect, _), [value]) => value.text.clone(),
            (Op::Intrinsic(access @ (Intrinsic::Gather | Intrinsic::Scatter), _), [.., values]) => {
                unit.check_whole_bytes(values.ty);
                let (helper, position) = if access == Intrinsic::Gather { ("gather", 0) } else { ("scatter", 1) };
                call(&format!("lw::{helper}<{}>", self.indexed(self.body.operand(inst, position)).scale), &operands)
            }
            (Op::Intrinsic(intrinsic, _), _) => unit.intrinsic(intrinsic, ty, &operands),
            (Op::VaArg, _) => unit.refuse("`va_arg`"),
            _ if op.is_pad() => unit.refuse("exception handling"),
            _ => unit.expression(op, ty, &operands),
        };
        if only_computes(op) && text.len() <= LONGEST_FOLDED && self.can_fold(inst) {
            self.spell(inst.into(), text);
            return Vec::new();
        }
        vec![self.bind(inst, text)]
    }

    fn allocate(&mut self, inst: Inst, ty: Type, align: Align) -> Vec<String> {
        let (unit, align, count) = (self.unit, align.bytes(), self.operand(self.body.operand(inst, 0)));
        let size = unit.cx.alloc_size(ty);
        match unit.cx.as_int(count.value).filter(|_| self.body.block_of(inst) == self.body.entry()) {
            Some(count) => {
                let (name, size) = (self.fresh_name(self.body.name(inst)), size.saturating_mul(count as u64).max(1));
                let initializer = if size <= LARGEST_ZEROED { " = {}" } else { "" };
                self.declarations.push(format!("alignas({align}) u8 {name}[{size}]{initializer};"));
                self.spell(inst.into(), format!("ptr({name})"));
                Vec::new()
            }
            None => {
                // Some compilers' `alloca` cannot stand among the arguments of a call.
                let start = self.bind(inst, format!("LW_ALLOCA(size_t({count}) * {size} + {align})"));
                vec![start, format!("{0} = lw::align_up({0}, {align});", self.operand(inst.into()))]
            }
        }
    }

    fn call(&mut self, inst: Inst) -> String {
        let (unit, body) = (self.unit, self.body);
        let (info, callee) = body.call_info(inst).zip(body.callee(inst)).expect("the instruction is a call");
        unit.check_convention(info.convention);
        let named = body.called_global(inst).map(|id| (id, &unit.module.globals[id]));
        let function = match named {
            Some((_, global)) if unit.cx.name_bytes(global.name) == FLUSH_SUBNORMALS.as_bytes() => {
                "lw::flush_subnormals".to_owned()
            }
            Some((_, global)) if unit.cx.name_bytes(global.name).starts_with(b"llvm.") => {
                return unit.refuse(format_args!("the intrinsic `{}`", unit.cx.name_text(global.name)));
            }
            Some((id, global)) if global.ty == info.ty => unit.globals[&id].clone(),
            _ => format!("(({}){})", unit.signature(info.ty, &info.attrs, "(*)", &[]), self.operand(callee)),
        };
        let arguments = body.call_arguments(inst).iter().map(|&value| self.operand(value));
        let text = call(&function, arguments.map(|argument| unit.pass(argument.ty, argument.text)));
        if self.is_used(inst.into()) { unit.receive(body.type_of(inst), text) } else { text }
    }
}

fn only_computes(op: Op) -> bool {
    use Op::*;
    matches!(op, FNeg | Binary(_) | Cast(_) | ICmp(_) | FCmp(_) | Select | Freeze | Gep(_) | ExtractValue(_))
        || matches!(op, ExtractElement | InsertElement | Shuffle(_))
        || op.intrinsic().is_some_and(|intrinsic| intrinsic.effect() == Effect::Pure)
}
