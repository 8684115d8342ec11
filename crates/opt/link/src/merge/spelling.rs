//! Spells a function as a list of numbers. Two functions with one spelling do the same, and the order of the lists is
//! a total order on functions.
//!
//! Blocks and values are numbered as a walk from the entry meets them, types count by their layout, and a
//! `getelementptr` with constant indices by its offset.

use lanewright_ir::{
    AttrList, AttrValue, Attribute, Attrs, Block, Body, CallInfo, Constant, ConstantKind, Context, EntityMap, Flags,
    GlobalId, Inst, Intrinsic, Md, MdNode, MdValue, Module, Name, Op, Type, TypeKind, UnnamedAddress, Value, ValueKind,
};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

/// Metadata that says nothing of what the code does.
const IGNORED: [&[u8]; 3] = [b"DIAssignID", b"heapallocsite", b"srcloc"];
/// Metadata whose distinct nodes mean something only within their function.
const SCOPED: [&[u8]; 4] = [b"alias.scope", b"noalias", b"llvm.loop", b"llvm.access.group"];

#[derive(PartialEq, Eq, Hash)]
enum Word {
    Signature(Type, AttrList, u32, [Name; 3], [Option<Constant>; 3], u32, bool),
    Inst(Op, Flags, Type, usize),
    Offset(i64, Flags, Type),
    Argument(usize),
    Local(u32),
    Block(u32),
    Constant(Constant),
    Itself,
    Attachment(Name),
    Tuple(usize),
    Metadata(MdValue),
}

/// The reachable blocks, in an order that depends on the flow graph alone.
fn walk(body: &Body) -> Vec<Block> {
    let (mut order, mut seen, mut next) = (vec![body.entry()], EntityMap::<Block, bool>::default(), 0);
    while let Some(&block) = order.get(next) {
        order.extend(body.successors(block).iter().filter(|&&target| !std::mem::replace(&mut seen[target], true)));
        next += 1;
    }
    order
}

/// Equal for functions of one spelling, and much cheaper.
pub(super) fn structural_hash(body: &Body) -> u64 {
    let mut hasher = FxHasher::default();
    body.argument_count().hash(&mut hasher);
    let insts = walk(body).into_iter().flat_map(|block| body.insts(block));
    insts.for_each(|inst| std::mem::discriminant(&body.op(inst)).hash(&mut hasher));
    hasher.finish()
}

/// One type for all that have the same layout and travel in the same registers.
fn congruent(cx: &Context, ty: Type) -> Type {
    let mut kind = cx.shape(ty).clone();
    match &mut kind {
        TypeKind::Pointer(0) if !cx.is_non_integral(ty) => {
            let integer = cx.int_type(cx.layout().pointer_bits(0));
            return if cx.abi_align(integer) == cx.abi_align(ty) { integer } else { ty };
        }
        TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => *element = congruent(cx, *element),
        TypeKind::Struct { fields, .. } => fields.iter_mut().for_each(|field| *field = congruent(cx, *field)),
        TypeKind::Function { result, parameters, .. } => {
            parameters.iter_mut().chain([result]).for_each(|part| *part = congruent(cx, *part))
        }
        _ => return ty,
    }
    cx.ty(kind)
}

pub(super) struct Speller<'a> {
    module: &'a Module,
    words: FxHashMap<Word, u32>,
    types: FxHashMap<Type, Type>,
    ops: FxHashMap<Op, Op>,
    /// Of the function being spelled.
    text: Vec<u32>,
    scopes: FxHashMap<Md, u32>,
}

impl<'a> Speller<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (words, types, ops, text, scopes) = Default::default();
        Speller { module, words, types, ops, text, scopes }
    }

    fn put(&mut self, word: Word) {
        let next = self.words.len() as u32;
        self.text.push(*self.words.entry(word).or_insert(next));
    }

    fn ty(&mut self, ty: Type) -> Type {
        *self.types.entry(ty).or_insert_with(|| congruent(&self.module.cx, ty))
    }

    fn attr_list(&self, old: &AttrList) -> AttrList {
        let (cx, mut new) = (&self.module.cx, old.clone());
        let item = |item: &Attribute| match item.value {
            AttrValue::Type(ty) => Attribute { kind: item.kind, value: AttrValue::Type(congruent(cx, ty)) },
            _ => item.clone(),
        };
        let set = |attrs: Attrs| cx.attrs(cx.attr_items(attrs).iter().map(item));
        old.parameters().iter().enumerate().for_each(|(index, &attrs)| new.set_parameter(index, set(attrs)));
        new
    }

    fn op(&mut self, op: Op) -> Op {
        let cx = &self.module.cx;
        match (op, op.call()) {
            (Op::Gep(ty), _) => Op::Gep(self.ty(ty)),
            (Op::Alloca { ty, align, inalloca, swifterror }, _) => {
                Op::Alloca { ty: self.ty(ty), align, inalloca, swifterror }
            }
            (_, None) => op,
            (_, Some(_)) if self.ops.contains_key(&op) => self.ops[&op],
            (_, Some(call)) => {
                let info = cx.call_info(call);
                let info = CallInfo { ty: self.ty(info.ty), attrs: self.attr_list(&info.attrs), ..info.clone() };
                *self.ops.entry(op).or_insert(op.with_call(cx.call(info)))
            }
        }
    }

    fn scoped(&mut self, value: MdValue) {
        let MdValue::Node(node) = value else { return };
        let (cx, next) = (&self.module.cx, self.scopes.len() as u32);
        let Some(MdNode::Tuple { items, .. }) = cx.node_data(node) else { return };
        let number = *self.scopes.entry(node).or_insert(next);
        self.put(Word::Local(number));
        if number == next {
            self.put(Word::Tuple(items.len()));
            // The string in a scope or a domain is only its name.
            let is_named = items.first() == Some(&value);
            for &item in items {
                match item {
                    MdValue::Node(_) => self.scoped(item),
                    _ if is_named => {}
                    _ => self.put(Word::Metadata(item)),
                }
            }
        }
    }

    fn constant(&mut self, id: GlobalId, body: &Body, inst: Inst, index: usize, constant: Constant) {
        let (cx, global) = (&self.module.cx, &self.module.globals[id]);
        let is_callee = body.callee(inst).is_some() && index + 1 == body.operands(inst).len();
        let word = match *cx.constant_kind(constant) {
            ConstantKind::Global(named) if named == id && !self.module.globals.is_interposable(id) => {
                let may_move = is_callee || global.unnamed_address == UnnamedAddress::Global;
                if may_move { Word::Itself } else { Word::Constant(constant) }
            }
            ConstantKind::Metadata(value) if body.op(inst).intrinsic() == Some(Intrinsic::NoAliasScopeDecl) => {
                return self.scoped(value);
            }
            ConstantKind::Zero => Word::Constant(cx.zero(self.ty(cx.constant_type(constant)))),
            ConstantKind::Undef => Word::Constant(cx.undef(self.ty(cx.constant_type(constant)))),
            ConstantKind::Poison => Word::Constant(cx.poison(self.ty(cx.constant_type(constant)))),
            _ => Word::Constant(constant),
        };
        self.put(word);
    }

    pub fn spell(&mut self, id: GlobalId, body: &Body) -> Vec<u32> {
        let (cx, global) = (&self.module.cx, &self.module.globals[id]);
        let info = global.function().expect("a function");
        let mut attrs = self.attr_list(&info.attrs);
        attrs.function = lanewright_ipo::merging_key(cx, attrs.function).unwrap_or(attrs.function);
        let signature = Word::Signature(
            self.ty(global.ty),
            attrs,
            info.convention,
            [info.garbage_collector, global.section, global.partition],
            [info.personality, info.prefix, info.prologue],
            global.address_space,
            // A call of a function with debug info needs a location, which a call of one without may lack.
            global.metadata.iter().any(|item| item.0 == Name::DBG),
        );
        self.put(signature);
        self.scopes.clear();
        let order = walk(body);
        let (mut blocks, mut insts) = (EntityMap::<Block, u32>::default(), EntityMap::<Inst, u32>::default());
        order.iter().zip(1..).for_each(|(&block, number)| blocks[block] = number);
        order.iter().flat_map(|&block| body.insts(block)).zip(1..).for_each(|(inst, number)| insts[inst] = number);
        for inst in order.iter().flat_map(|&block| body.insts(block)) {
            let (op, flags, ty, mut operands) =
                (body.op(inst), body.flags(inst), self.ty(body.type_of(inst)), body.operands(inst));
            let offset =
                if let Op::Gep(element) = op { cx.gep_offset(element, operands[1..].iter().copied()) } else { None };
            // With a negative step, `inbounds` says more than the sum does.
            let offset =
                offset.filter(|_| operands.len() == 2 || operands[1..].iter().all(|&step| cx.as_i64(step) >= Some(0)));
            let word = match offset {
                Some(offset) => Word::Offset(offset, flags, ty),
                None => Word::Inst(self.op(op), flags, ty, operands.len()),
            };
            self.put(word);
            operands = &operands[..if offset.is_some() { 1 } else { operands.len() }];
            for (index, operand) in operands.iter().map(|&operand| Value::kind(operand)).enumerate() {
                match operand {
                    ValueKind::Inst(source) => self.put(Word::Local(insts[source])),
                    ValueKind::Argument(index) => self.put(Word::Argument(index)),
                    ValueKind::Constant(constant) => self.constant(id, body, inst, index, constant),
                }
            }
            body.targets(inst).iter().for_each(|&target| self.put(Word::Block(blocks[target])));
            for &(kind, node) in cx.attachment_items(body.attachments(inst)) {
                if SCOPED.contains(&cx.name_bytes(kind)) {
                    self.put(Word::Attachment(kind));
                    self.scoped(MdValue::Node(node));
                } else if !IGNORED.contains(&cx.name_bytes(kind)) {
                    self.put(Word::Attachment(kind));
                    self.put(Word::Metadata(MdValue::Node(node)));
                }
            }
        }
        std::mem::take(&mut self.text)
    }
}
