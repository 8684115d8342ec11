//! `lowertypetests`: spells out the intrinsics that ask whether an address has a type, by the module's `!type` metadata.

use crate::symbols::calls_of;
use lanewright_ir::{
    BinOp, Body, Builder, Constant, ConstantKind, Flags, GlobalId, Inst, IntPred, Intrinsic, Linkage, MdValue, Module,
    Name, Op, Type, Value,
};
use rustc_hash::FxHashMap;

pub(crate) const TEST: &str = "llvm.type.test";
/// Of a class that may have members outside the module.
pub(crate) const PUBLIC_TEST: &str = "llvm.public.type.test";
pub(crate) const LOAD_RELATIVE: &str = "llvm.load.relative.i32";

/// A type with more members is tested by a search of a table.
const MAX_COMPARISONS: usize = 8;

/// An address that has a type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Member {
    pub global: GlobalId,
    pub offset: u64,
}

impl Member {
    pub fn address(self, module: &Module) -> Constant {
        let (cx, base) = (&module.cx, module.address(self.global));
        let operands = [base, cx.int(Type::I64, self.offset)];
        if self.offset == 0 {
            base
        } else {
            cx.expression(Op::Gep(Type::I8), Flags::NONE, cx.constant_type(base), &operands)
        }
    }
}

pub(crate) fn members_by_type(module: &Module) -> FxHashMap<MdValue, Vec<Member>> {
    let mut members: FxHashMap<MdValue, Vec<Member>> = FxHashMap::default();
    for global in module.globals.ids() {
        for &(_, node) in module.globals[global].metadata.iter().filter(|item| item.0 == Name::TYPE) {
            if let [MdValue::Constant(offset), type_id] = *module.cx.node_items(node)
                && let Some(offset) = module.cx.as_int(offset).and_then(|offset| offset.try_into().ok())
            {
                members.entry(type_id).or_default().push(Member { global, offset });
            }
        }
    }
    members
}

/// The address and the type of a test.
pub(crate) fn tested(body: &Body, test: Inst) -> Option<(Value, MdValue)> {
    let &[address, type_id] = body.call_arguments(test) else { return None };
    let &ConstantKind::Metadata(type_id) = body.cx().lane_kind(type_id)? else { return None };
    (body.type_of(address) == Type::PTR && body.type_of(test) == Type::I1).then_some((address, type_id))
}

/// A `type.checked.load` that has become a load and a test.
pub(crate) struct CheckedLoad {
    pub function: GlobalId,
    pub offset: Value,
    pub loaded: Inst,
    pub test: Inst,
}

fn intrinsic(module: &mut Module, name: &str, result: Type, parameters: &[Type]) -> (Type, Value) {
    let ty = module.cx.function_type(result, parameters, false);
    let id = module.declare_function(name, ty);
    (ty, module.address(id).into())
}

fn expand_checked_load(module: &mut Module, function: GlobalId, call: Inst, is_relative: bool) -> Option<CheckedLoad> {
    let (cx, body) = (module.cx.clone(), module.bodies.get(function)?);
    let &[vtable, offset, type_id] = body.call_arguments(call) else { return None };
    let pair_type = Some(body.type_of(call)).filter(|&ty| cx.fields(ty) == Some(&[Type::PTR, Type::I1]))?;
    let (test_type, test) = intrinsic(module, TEST, Type::I1, &[Type::PTR, cx.constant_type(type_id.as_constant()?)]);
    let relative = is_relative.then(|| intrinsic(module, LOAD_RELATIVE, Type::PTR, &[Type::PTR, Type::I32]));
    let body = module.bodies.get_mut(function)?;
    let part = |field| body.users(call).filter(|&user| body.op(user) == Op::ExtractValue(cx.list(&[field]))).collect();
    let parts: [Vec<Inst>; 2] = [part(0), part(1)];
    let is_used_whole = parts[0].len() + parts[1].len() != body.users(call).count();
    // The load may be safe only once the test has passed, so it goes where its value is taken.
    let place = |part: &[Inst]| if part.len() == 1 && !is_used_whole { part[0] } else { call };
    let mut b = Builder::before(&cx, body, place(&parts[0]));
    let loaded = match relative {
        Some((ty, callee)) => b.call(ty, callee, &[vtable, offset]),
        None => {
            let slot = b.insert(Op::Gep(Type::I8), Type::PTR, &[vtable, offset]);
            b.load(Type::PTR, slot.into(), cx.abi_align(Type::PTR)).as_inst()?
        }
    };
    let test = Builder::before(&cx, body, place(&parts[1])).call(test_type, test, &[vtable, type_id]);
    parts.iter().zip([loaded, test]).for_each(|(part, new)| part.iter().for_each(|&old| body.replace(old, new)));
    if is_used_whole {
        let mut b = Builder::before(&cx, body, call);
        let pair = b.insert_value(cx.poison(pair_type).into(), loaded.into(), &[0]);
        let pair = b.insert_value(pair, test.into(), &[1]);
        body.replace_uses(call, pair);
    }
    body.erase(call);
    Some(CheckedLoad { function, offset, loaded, test })
}

pub(crate) fn expand_checked_loads(module: &mut Module) -> Vec<CheckedLoad> {
    let mut expanded = Vec::new();
    for (name, is_relative) in [("llvm.type.checked.load", false), ("llvm.type.checked.load.relative", true)] {
        let calls = calls_of(module, name).into_iter();
        expanded.extend(calls.filter_map(|(function, call)| expand_checked_load(module, function, call, is_relative)));
    }
    expanded
}

/// A new function that says whether its argument is one of the addresses.
fn add_search(module: &mut Module, addresses: &[Constant]) -> (Type, Value) {
    let (cx, count) = (module.cx.clone(), addresses.len() as u64);
    let table = module.add_constant("type.members", cx.aggregate(cx.array_type(Type::PTR, count), addresses));
    let mut body = Body::new(&cx, &[Type::PTR]);
    let [entry, search, done] = [(); 3].map(|()| body.add_block());
    let mut b = Builder::at_end(&cx, &mut body, entry);
    b.br(search);
    b.move_to_end(search);
    let index = b.phi(search, Type::I32, &[(entry, b.int(Type::I32, 0))]);
    let slot = b.gep(Flags::INBOUNDS, Type::PTR, module.address(table).into(), &[index.into()]);
    let member = b.load(Type::PTR, slot, cx.abi_align(Type::PTR));
    let (is_found, next) = (b.icmp(IntPred::Eq, member, Value::argument(0)), b.binary_int(BinOp::Add, index.into(), 1));
    let is_last = b.icmp(IntPred::Eq, next, b.int(Type::I32, count));
    let stops = b.binary(BinOp::Or, is_found, is_last);
    b.cond_br(stops, done, search);
    b.move_to_end(done);
    b.ret(Some(is_found));
    body.add_entry(index, search, next);
    let name = cx.name_text(module.globals.free_name(&cx, "type.test")).into_owned();
    let (ty, address) = intrinsic(module, &name, Type::I1, &[Type::PTR]);
    let id = cx.as_global(address).expect("a function");
    (module.globals[id].linkage, module.globals[id].dso_local) = (Linkage::Private, true);
    module.set_body(id, Some(body));
    (ty, address)
}

pub fn lower_type_tests(module: &mut Module) {
    expand_checked_loads(module);
    let (cx, members, mut searches) = (module.cx.clone(), members_by_type(module), FxHashMap::default());
    for name in [PUBLIC_TEST, TEST] {
        for (function, test) in calls_of(module, name) {
            let body = module.bodies.get_mut(function).expect("a call is in a body");
            let Some((address, type_id)) = tested(body, test) else { continue };
            // What was only assumed may be of a class whose members are not all here.
            let assumed_only = is_only_assumed(body, test);
            if name == PUBLIC_TEST || assumed_only {
                let assumes = body.users(test).filter(|&user| body.op(user).intrinsic() == Some(Intrinsic::Assume));
                assumes.collect::<Vec<_>>().into_iter().for_each(|assume| body.erase(assume));
                body.replace(test, Value::TRUE);
                continue;
            }
            let all = members.get(&type_id).into_iter().flatten().map(|member| member.address(module));
            let addresses: Vec<Constant> = all.filter(|&member| cx.constant_type(member) == Type::PTR).collect();
            let search = (addresses.len() > MAX_COMPARISONS)
                .then(|| *searches.entry(type_id).or_insert_with(|| add_search(module, &addresses)));
            let mut b = Builder::before(&cx, module.bodies.get_mut(function).expect("a call is in a body"), test);
            let answer = match search {
                Some((ty, callee)) => b.call(ty, callee, &[address]).into(),
                None => addresses.iter().fold(Value::FALSE, |so_far, &member| {
                    let is_this = b.icmp(IntPred::Eq, address, member.into());
                    if so_far == Value::FALSE { is_this } else { b.binary(BinOp::Or, so_far, is_this) }
                }),
            };
            b.body.replace(test, answer);
        }
    }
}

/// Also through the phis that merging two assumptions leaves.
fn is_only_assumed(body: &Body, test: Inst) -> bool {
    let is_assume = |user: Inst| body.op(user).intrinsic() == Some(Intrinsic::Assume);
    body.users(test).all(|user| is_assume(user) || (body.is_phi(user) && body.users(user).all(is_assume)))
}
