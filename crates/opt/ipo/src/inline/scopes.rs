//! Keeps what a callee's `noalias` parameters and alias scopes say, which holds for one call. Each copy gets scopes of
//! its own, and a declaration of them where it starts.

use lanewright_analysis::View;
use lanewright_ir::{AttrKind, ConstantKind, Context, Inst, Intrinsic, Md, MdNode, MdValue, Name, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

/// The lists on each access grow with every inlining, and alias analysis searches them.
const MAX_SCOPES: usize = 8;

/// A node that names itself first, so that it is like no other.
fn unique(cx: &Context, rest: Option<MdValue>) -> MdValue {
    let node = cx.reserve_node();
    let items = std::iter::once(MdValue::Node(node)).chain(rest).collect();
    cx.define_node(node, MdNode::Tuple { distinct: true, items });
    MdValue::Node(node)
}

pub(super) struct Scopes<'a> {
    callee: View<'a>,
    /// The copy of each of the callee's scopes and domains.
    renamed: FxHashMap<MdValue, MdValue>,
    /// The `noalias` parameters, each with its scope and whether other pointers may come from it.
    parameters: Vec<(Value, MdValue, bool)>,
    /// All new scopes, in the order made.
    made: Vec<MdValue>,
    /// The lists of the callee's own scopes that have been copied.
    lists: FxHashMap<Md, Vec<MdValue>>,
}

impl<'a> Scopes<'a> {
    /// Nothing if scopes would not pay. A callee has been optimized with what its parameters say, and only its loops
    /// have more to gain. SPMD code makes its own assumptions.
    pub fn new(f: &Editor, callee: View<'a>) -> Option<Self> {
        let is_restricted = |index: &usize| f.cx.has_attr(callee.argument_attrs(*index), AttrKind::NoAlias);
        let mut restricted = (0..callee.argument_count()).filter(is_restricted).map(Value::argument).peekable();
        let declares = |inst| callee.op(inst).intrinsic() == Some(Intrinsic::NoAliasScopeDecl);
        let declared = callee.all_insts().filter(|&inst| declares(inst)).count();
        if f.gang().is_some()
            || declared > MAX_SCOPES
            || (declared == 0 && restricted.peek().is_none())
            || !has_loop(callee)
        {
            return None;
        }
        let domain = unique(f.cx, None);
        let parameter = |value| (value, unique(f.cx, Some(domain)), callee.find_capture(value, |_| true));
        let parameters: Vec<_> = restricted.take(MAX_SCOPES - declared).map(parameter).collect();
        let made = parameters.iter().map(|parameter| parameter.1).collect();
        Some(Scopes { callee, renamed: FxHashMap::default(), parameters, made, lists: FxHashMap::default() })
    }

    fn copy_list(&mut self, list: Md) -> Vec<MdValue> {
        let cx = self.callee.cx;
        if let Some(copy) = self.lists.get(&list) {
            return copy.clone();
        }
        let mut copy_scope = |&scope: &MdValue| {
            let MdValue::Node(node) = scope else { return scope };
            let domain =
                cx.node_items(node).get(1).map(|&old| *self.renamed.entry(old).or_insert_with(|| unique(cx, None)));
            *self.renamed.entry(scope).or_insert_with(|| {
                self.made.push(unique(cx, domain));
                self.made[self.made.len() - 1]
            })
        };
        let copy: Vec<MdValue> = cx.node_items(list).iter().map(&mut copy_scope).collect();
        self.lists.insert(list, copy.clone());
        copy
    }

    /// The scopes of parameters that an access is in, and those that it keeps out of.
    fn of_parameters(&self, access: Inst) -> [Vec<MdValue>; 2] {
        let callee = self.callee;
        let pointer = match callee.op(access) {
            Op::Load(_) | Op::Store(_) if !self.parameters.is_empty() => callee.operands(access).last(),
            _ => None,
        };
        let Some(objects) = pointer.and_then(|&pointer| callee.underlying_objects(pointer)) else {
            return Default::default();
        };
        // A pointer from memory or from a call is based on a parameter only if that was captured.
        let is_foreign =
            |object: &Value| matches!(callee.definition(*object), Some((Op::Load(_) | Op::Call(_) | Op::Invoke(_), _)));
        let is_named = |object: &Value| object.as_inst().is_none() || callee.is_alloca(*object);
        let scopes = |wanted: &dyn Fn(Value, bool) -> bool| {
            self.parameters.iter().filter(|row| wanted(row.0, row.2)).map(|row| row.1).collect()
        };
        let is_restricted = objects.iter().all(|object| self.parameters.iter().any(|row| row.0 == *object));
        let is_apart = |parameter, is_captured: bool| {
            objects
                .iter()
                .all(|object| *object != parameter && (is_named(object) || is_foreign(object) && !is_captured))
        };
        [scopes(&|parameter, _| is_restricted && objects.contains(&parameter)), scopes(&is_apart)]
    }

    pub fn annotate(&mut self, f: &mut Editor, original: Inst, copy: Inst) {
        for (kind, mut scopes) in [Name::ALIAS_SCOPE, Name::NOALIAS].into_iter().zip(self.of_parameters(original)) {
            scopes.extend(self.callee.metadata(original, kind).into_iter().flat_map(|list| self.copy_list(list)));
            if !scopes.is_empty() {
                f.body.set_metadata(copy, kind, Some(f.cx.tuple(&scopes)));
            }
        }
    }

    /// The operand for the copy of a declaration.
    pub fn redeclare(&mut self, list: Value) -> Option<Value> {
        let Some(&ConstantKind::Metadata(MdValue::Node(list))) = self.callee.cx.lane_kind(list) else { return None };
        let scope = *self.copy_list(list).first()?;
        Some(operand(self.callee.cx, scope))
    }

    /// Declares at the call the scopes that the copied body does not.
    pub fn declare(self, f: &mut Editor, call: Inst, declared: &[Value]) {
        for list in
            self.made.iter().map(|&scope| operand(self.callee.cx, scope)).filter(|list| !declared.contains(list))
        {
            f.before(call).intrinsic(Intrinsic::NoAliasScopeDecl, Type::VOID, &[list]);
        }
    }
}

fn operand(cx: &Context, scope: MdValue) -> Value {
    cx.constant(Type::METADATA, ConstantKind::Metadata(MdValue::Node(cx.tuple(&[scope])))).into()
}

/// Whether some branch goes back in the order of the blocks.
fn has_loop(f: View) -> bool {
    let mut is_passed = lanewright_ir::EntityMap::<lanewright_ir::Block, bool>::with_len(f.block_bound());
    f.blocks().any(|block| {
        is_passed[block] = true;
        f.successors(block).iter().any(|&next| is_passed[next])
    })
}
