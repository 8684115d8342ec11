//! Copies what a module holds into another context, where types, constants, names and metadata have other ids.

use lanewright_ir::{
    Access, AttrList, AttrValue, Attribute, Attrs, Block, Body, Call, CallInfo, Constant, ConstantKind, Context,
    DebugRecord, Entity, EntityMap, FunctionInfo, Global, GlobalId, GlobalKind, InlineAsm, Inst, Location, Md, MdNode,
    MdValue, Name, Op, Position, Type, TypeKind, Value, ValueKind, Variable,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The named structs of the result. Those of one name and one body become one.
#[derive(Default)]
pub(super) struct Structs {
    known: FxHashMap<(Name, Option<Type>), Type>,
    taken: FxHashSet<Name>,
}

pub(super) struct Importer<'a> {
    from: &'a Context,
    to: &'a Arc<Context>,
    structs: &'a mut Structs,
    /// The id that each global has in the result.
    ids: EntityMap<GlobalId, Option<GlobalId>>,
    types: FxHashMap<Type, Type>,
    constants: FxHashMap<Constant, Constant>,
    calls: FxHashMap<Call, Call>,
    /// `None` while the operands of a node are being copied.
    nodes: FxHashMap<Md, Option<Md>>,
    /// Distinct nodes that have an id and no contents yet. Putting them off keeps the recursion shallow.
    pending: Vec<(Md, Md)>,
}

impl<'a> Importer<'a> {
    pub fn new(
        from: &'a Context,
        to: &'a Arc<Context>,
        structs: &'a mut Structs,
        ids: EntityMap<GlobalId, Option<GlobalId>>,
    ) -> Self {
        let (types, constants, calls, nodes, pending) = Default::default();
        Importer { from, to, structs, ids, types, constants, calls, nodes, pending }
    }

    pub fn finish(mut self) {
        while let Some((old, new)) = self.pending.pop() {
            self.to.define_node(new, self.node_contents(old));
        }
    }

    pub fn name(&self, name: Name) -> Name {
        if name == Name::EMPTY { name } else { self.to.name(self.from.name_bytes(name)) }
    }

    fn named_struct(&mut self, ty: Type, name: Name) -> Type {
        let (shape, to) = (self.from.shape(ty), self.to);
        let body = matches!(shape, TypeKind::Struct { .. }).then(|| self.ty(self.from.ty(shape.clone())));
        let (name, Structs { known, taken }) = (self.name(name), &mut *self.structs);
        *known.entry((name, body)).or_insert_with(|| {
            let numbered = (taken.len()..).map(|number| to.name(format!("{}.{number}", to.name_text(name))));
            let free = std::iter::once(name).chain(numbered).find(|&name| name == Name::EMPTY || taken.insert(name));
            let named = to.new_named_struct(free.expect("the numbers do not run out"));
            body.map(|body| to.set_struct_body(named, body));
            named
        })
    }

    fn ty(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let mut kind = self.from.type_kind(ty).clone();
        match &mut kind {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => *element = self.ty(*element),
            TypeKind::Struct { fields, .. } => fields.iter_mut().for_each(|field| *field = self.ty(*field)),
            TypeKind::Function { result, parameters, .. } => {
                parameters.iter_mut().chain([result]).for_each(|part| *part = self.ty(*part))
            }
            TypeKind::Target { name, types, .. } => {
                *name = self.name(*name);
                types.iter_mut().for_each(|part| *part = self.ty(*part));
            }
            _ => {}
        }
        let new = if let TypeKind::Named { name, .. } = kind { self.named_struct(ty, name) } else { self.to.ty(kind) };
        self.types.insert(ty, new);
        new
    }

    pub fn constant(&mut self, constant: Constant) -> Constant {
        if let Some(&known) = self.constants.get(&constant) {
            return known;
        }
        let (ty, mut kind) = (self.ty(self.from.constant_type(constant)), self.from.constant_kind(constant).clone());
        match &mut kind {
            ConstantKind::Global(id) => match self.ids[*id] {
                Some(new) => *id = new,
                None => kind = ConstantKind::Poison,
            },
            ConstantKind::BlockAddress(id, _) => *id = self.ids[*id].expect("a function with a body is linked"),
            ConstantKind::Splat(element) => *element = self.constant(*element),
            ConstantKind::Aggregate(parts) | ConstantKind::Wrapper(_, parts) => {
                parts.iter_mut().for_each(|part| *part = self.constant(*part))
            }
            ConstantKind::Expression { op, operands, .. } => {
                *op = self.op(*op);
                operands.iter_mut().for_each(|part| *part = self.constant(*part));
            }
            ConstantKind::Asm(InlineAsm { code, constraints, .. }) => {
                (*code, *constraints) = (self.name(*code), self.name(*constraints))
            }
            ConstantKind::Metadata(value) => *value = self.md_value(*value),
            ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_) | ConstantKind::Bytes(_) => {}
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {}
        }
        let new = self.to.constant(ty, kind);
        self.constants.insert(constant, new);
        new
    }

    fn md_value(&mut self, value: MdValue) -> MdValue {
        match value {
            MdValue::Null | MdValue::Number(_) => value,
            MdValue::Node(node) => MdValue::Node(self.node(node)),
            MdValue::String(name) => MdValue::String(self.name(name)),
            MdValue::Word(name) => MdValue::Word(self.name(name)),
            MdValue::Constant(constant) => MdValue::Constant(self.constant(constant)),
        }
    }

    fn node_contents(&mut self, node: Md) -> MdNode {
        let mut contents = self.from.node_data(node).expect("every node of a module is defined").clone();
        match &mut contents {
            MdNode::Tuple { items, .. } => items.iter_mut().for_each(|item| *item = self.md_value(*item)),
            MdNode::Location(Location { scope, file, inlined_at, .. }) => {
                *file = self.name(*file);
                scope.iter_mut().chain(inlined_at).for_each(|node| *node = self.node(*node));
            }
            MdNode::Specialized { kind, fields, .. } => {
                *kind = self.name(*kind);
                fields.iter_mut().for_each(|field| *field = (self.name(field.0), self.md_value(field.1)));
            }
        }
        contents
    }

    /// Equal nodes of different modules become one, unless they are distinct or in a cycle.
    pub fn node(&mut self, node: Md) -> Md {
        let to = self.to;
        if let Some(slot) = self.nodes.get_mut(&node) {
            return *slot.get_or_insert_with(|| to.reserve_node());
        }
        let new = if self.from.node_data(node).is_some_and(MdNode::is_distinct) {
            let new = to.reserve_node();
            self.pending.push((node, new));
            new
        } else {
            self.nodes.insert(node, None);
            let contents = self.node_contents(node);
            match self.nodes[&node] {
                Some(reserved) => {
                    to.define_node(reserved, contents);
                    reserved
                }
                None => to.node(contents),
            }
        };
        self.nodes.insert(node, Some(new));
        new
    }

    fn attachments(&mut self, items: &[(Name, Md)]) -> Vec<(Name, Md)> {
        items.iter().map(|&(kind, node)| (self.name(kind), self.node(node))).collect()
    }

    fn attrs(&mut self, attrs: Attrs) -> Attrs {
        let (from, to) = (self.from, self.to);
        to.attrs(from.attr_items(attrs).iter().map(|item| {
            let value = match item.value {
                AttrValue::Type(ty) => AttrValue::Type(self.ty(ty)),
                AttrValue::Range(low, high) => AttrValue::Range(self.constant(low), self.constant(high)),
                AttrValue::Text(key, value) => AttrValue::Text(self.name(key), self.name(value)),
                AttrValue::None | AttrValue::Int(_) | AttrValue::Ranges(_) => item.value.clone(),
            };
            Attribute { kind: item.kind, value }
        }))
    }

    fn attr_list(&mut self, old: &AttrList) -> AttrList {
        let mut new = AttrList::default();
        (new.function, new.result) = (self.attrs(old.function), self.attrs(old.result));
        old.parameters().iter().enumerate().for_each(|(index, &attrs)| new.set_parameter(index, self.attrs(attrs)));
        new
    }

    fn call(&mut self, call: Call) -> Call {
        if let Some(&known) = self.calls.get(&call) {
            return known;
        }
        let &CallInfo { ty, ref attrs, convention, tail, ref bundles } = self.from.call_info(call);
        let bundles = bundles.iter().map(|&(tag, count)| (self.name(tag), count)).collect();
        let new = self.to.call(CallInfo { ty: self.ty(ty), attrs: self.attr_list(attrs), convention, tail, bundles });
        self.calls.insert(call, new);
        new
    }

    fn op(&mut self, mut op: Op) -> Op {
        match &mut op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) | Op::Intrinsic(_, call) => *call = self.call(*call),
            Op::Shuffle(list) | Op::ExtractValue(list) | Op::InsertValue(list) => {
                *list = self.to.list(self.from.list_items(*list))
            }
            Op::Gep(ty) | Op::Alloca { ty, .. } => *ty = self.ty(*ty),
            Op::Load(access) | Op::Store(access) | Op::Fence(access) | Op::AtomicRmw(_, access) => self.access(access),
            Op::CmpXchg { access, .. } => self.access(access),
            _ => {}
        }
        op
    }

    fn access(&self, access: &mut Access) {
        access.scope = self.name(access.scope);
    }

    pub fn global(&mut self, old: &Global) -> Global {
        let kind = match &old.kind {
            GlobalKind::Variable(variable) => GlobalKind::Variable(Variable {
                code_model: self.name(variable.code_model),
                sanitizer_keywords: variable.sanitizer_keywords.iter().map(|&word| self.name(word)).collect(),
                attrs: self.attrs(variable.attrs),
                ..*variable
            }),
            GlobalKind::Function(info) => GlobalKind::Function(FunctionInfo {
                attrs: self.attr_list(&info.attrs),
                garbage_collector: self.name(info.garbage_collector),
                ..*info
            }),
            kind @ (GlobalKind::Alias(_) | GlobalKind::IFunc(_)) => kind.clone(),
        };
        let mut new = Global {
            name: self.name(old.name),
            kind,
            ty: self.ty(old.ty),
            section: self.name(old.section),
            partition: self.name(old.partition),
            comdat: old.comdat.map(|comdat| self.name(comdat)),
            metadata: self.attachments(&old.metadata),
            ..*old
        };
        new.constants_mut().for_each(|slot| *slot = self.constant(*slot));
        new
    }

    fn value(&mut self, value: Value, insts: &EntityMap<Inst, Option<Inst>>) -> Value {
        match value.kind() {
            ValueKind::Inst(inst) => insts[inst].expect("an operand is in a block").into(),
            ValueKind::Argument(_) => value,
            ValueKind::Constant(constant) => self.constant(constant).into(),
        }
    }

    fn record(&mut self, old: &Body, record: &DebugRecord, insts: &EntityMap<Inst, Option<Inst>>) -> DebugRecord {
        let weak = |this: &mut Self, value| this.value(old.resolve_weak(value), insts);
        DebugRecord {
            values: record.values.iter().map(|&value| weak(self, value)).collect(),
            variable: self.node(record.variable),
            expression: record.expression.map(|node| self.node(node)),
            location: self.node(record.location),
            assignment: record.assignment.map(|(id, address, expression)| {
                (self.node(id), address.map(|address| weak(self, address)), self.node(expression))
            }),
            ..*record
        }
    }

    /// Blocks keep their ids, which a `blockaddress` holds.
    pub fn body(&mut self, old: &Body) -> Body {
        let parameters: Vec<Type> =
            (0..old.argument_count()).map(|i| self.ty(old.type_of(Value::argument(i)))).collect();
        let (mut new, mut insts) = (Body::new(self.to, &parameters), EntityMap::with_len(old.inst_bound()));
        (0..parameters.len()).for_each(|index| new.set_argument_name(index, self.name(old.argument_name(index))));
        (0..old.block_bound()).for_each(|index| assert_eq!(new.create_block(), Block::new(index)));
        for block in old.blocks() {
            new.place_block(block, None);
            new.set_block_name(block, self.name(old.block_name(block)));
            if old.is_address_taken(block) {
                new.set_address_taken(block);
            }
        }
        for inst in old.all_insts() {
            let unset = vec![Value::FALSE; old.operands(inst).len()];
            let copy = new.create(self.op(old.op(inst)), self.ty(old.type_of(inst)), &unset);
            new.set_flags(copy, old.flags(inst));
            new.set_name(copy, self.name(old.name(inst)));
            new.set_location(copy, old.location(inst).map(|node| self.node(node)));
            let attachments = self.attachments(self.from.attachment_items(old.attachments(inst)));
            new.set_attachments(copy, self.to.attachments(attachments));
            new.place(copy, Position::End(old.block_of(inst)));
            if !old.targets(inst).is_empty() {
                new.set_targets(copy, old.targets(inst));
            }
            insts[inst] = Some(copy);
        }
        for (inst, copy) in old.all_insts().filter_map(|inst| Some((inst, insts[inst]?))) {
            for (index, &operand) in old.operands(inst).iter().enumerate() {
                new.set_operand(copy, index, self.value(operand, &insts));
            }
            for record in old.debug_records(inst) {
                new.add_debug_record(Position::Before(copy), self.record(old, record, &insts));
            }
        }
        new
    }
}
