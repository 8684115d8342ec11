//! `wholeprogramdevirt`: with all vtables of a type in view, a virtual call may need no call through a pointer.
//!
//! | If the functions in the slot | the call becomes |
//! |---|---|
//! | are all one | a direct call |
//! | give one constant | that constant |
//! | give booleans, and one vtable alone gives its value | a comparison with that vtable |
//! | give constants | a load from in front of the vtable |

mod evaluate;
mod sites;
mod vtables;

use crate::type_tests::{CheckedLoad, Member, expand_checked_loads, members_by_type};
use lanewright_ir::{Align, Builder, Constant, Flags, GlobalId, IntPred, Module, Name, Op, Tail, Type, Value};
use lanewright_transform::{Editor, Goal};
use rustc_hash::FxHashMap;
use sites::{Site, Sites};
use vtables::Prefixes;

#[derive(Clone, Copy)]
enum Answer {
    Uniform(u128),
    Unique(IntPred, Constant),
    Stored { ty: Type, distance: u64, align: Align },
}

fn editor(module: &mut Module, id: GlobalId) -> Editor<'_> {
    let body = module.bodies.get_mut(id).expect("a call is in a body");
    Editor::new(&module.cx, &module.globals, id, body, &module.triple, Goal::Speed)
}

fn call_directly(module: &mut Module, Site { function, call, .. }: Site, target: GlobalId) {
    let (address, f) = (module.address(target), editor(module, function));
    let (cx, op, mut operands) = (f.cx, f.op(call), f.call_arguments(call).to_vec());
    let mut bundled = &f.operands(call)[operands.len()..];
    let details = cx.edit_call(op.call().expect("a call"), |info| {
        info.bundles.retain(|&(tag, count)| {
            let own = bundled.split_off(..count as usize).unwrap_or_default();
            // These guard a call through a pointer.
            let stays = !matches!(cx.name_bytes(tag), b"ptrauth" | b"kcfi");
            operands.extend(own.iter().filter(|_| stays));
            stays
        })
    });
    operands.push(address.into());
    f.body.set_operands(call, &operands);
    f.body.set_op(call, op.with_call(details));
    f.body.retain_metadata(call, |kind, _| kind != Name::PROF && cx.name_bytes(kind) != b"callees");
}

/// The function type and the arguments after `this`, if the call is for an integer and these are constants.
fn question(module: &Module, site: Site) -> Option<(Type, Vec<Constant>)> {
    let (cx, body) = (&module.cx, module.bodies.get(site.function)?);
    let is_small = |ty: Type| !cx.is_vector(ty) && cx.int_bits(ty).is_some_and(|bits| bits <= 64);
    let info =
        body.call_info(site.call).filter(|info| info.tail != Tail::MustTail && is_small(body.type_of(site.call)))?;
    let constant = |argument: &Value| argument.as_constant().filter(|&constant| is_small(cx.constant_type(constant)));
    Some((info.ty, body.call_arguments(site.call).get(1..)?.iter().map(constant).collect::<Option<_>>()?))
}

fn answer(
    module: &Module,
    targets: &[(Member, GlobalId)],
    (ty, arguments): &(Type, Vec<Constant>),
    prefixes: &mut Prefixes,
) -> Option<Answer> {
    let run = |&(member, id): &(Member, GlobalId)| {
        (module.globals[id].ty == *ty).then(|| Some((member, evaluate::evaluate(module, id, arguments)?)))?
    };
    let (cx, values) = (&module.cx, targets.iter().map(run).collect::<Option<Vec<_>>>()?);
    if values.iter().all(|value| value.1 == values[0].1) {
        return Some(Answer::Uniform(values[0].1));
    }
    let result = cx.signature(*ty).0;
    for (wanted, pred) in [(1, IntPred::Eq), (0, IntPred::Ne)].into_iter().filter(|_| result == Type::I1) {
        if let [only] = values.iter().filter(|value| value.1 == wanted).collect::<Vec<_>>()[..] {
            return Some(Answer::Unique(pred, only.0.address(module)));
        }
    }
    let size = cx.store_size(result).next_power_of_two();
    let (distance, align) = prefixes.store(module, &values, size)?;
    Some(Answer::Stored { ty: cx.int_type(8 * size as u32), distance, align })
}

fn replace_call(module: &mut Module, Site { function, call, vtable }: Site, answer: Answer) {
    let f = &mut editor(module, function);
    let result = f.type_of(call);
    let mut b = Builder::before(f.cx, f.body, call);
    let value = match answer {
        Answer::Uniform(value) => b.int(result, value as i128),
        Answer::Unique(pred, member) => b.icmp(pred, vtable, member.into()),
        Answer::Stored { ty, distance, align } => {
            let address = b.offset(Flags::NONE, vtable, -(distance as i64));
            let stored = b.load(ty, address, align);
            b.resize(stored, result, false)
        }
    };
    f.body.replace_uses(call, value);
    if let (Op::Invoke(_), &[normal, unwind]) = (f.op(call), f.targets(call)) {
        f.drop_incoming(f.block_of(call), unwind);
        f.body.set_operands(call, &[]);
        f.body.set_op(call, Op::Br);
        f.body.set_type(call, Type::VOID);
        f.body.set_name(call, Name::EMPTY);
        f.body.set_attachments(call, Default::default());
        f.body.set_targets(call, &[normal]);
    } else {
        f.body.erase(call);
    }
}

/// `sees_all` promises that no class is derived from outside the module, whatever its vtable says.
pub fn devirtualize(module: &mut Module, sees_all: bool) {
    let mut checked = expand_checked_loads(module);
    let is_unused = |module: &Module, load: &CheckedLoad| {
        module.bodies.get(load.function).is_some_and(|body| body.is_unused(load.loaded))
    };
    checked.retain(|load| !is_unused(module, load));
    let (members, mut prefixes) = (members_by_type(module), Prefixes::default());
    for (slot, sites) in Sites::find(module, &checked, sees_all).slots {
        let targets =
            members.get(&slot.type_id).and_then(|members| vtables::targets(module, members, slot.offset, sees_all));
        let Some(targets) = targets.filter(|targets| !targets.is_empty()) else { continue };
        let mut answers = FxHashMap::default();
        for site in sites {
            if targets.iter().all(|target| target.1 == targets[0].1) {
                call_directly(module, site, targets[0].1);
            } else if let Some(question) = question(module, site)
                && let Some(answer) = *answers
                    .entry(question)
                    .or_insert_with_key(|question| answer(module, &targets, question, &mut prefixes))
            {
                replace_call(module, site, answer);
            }
        }
    }
    // A check guards the calls through the loaded pointer. Where none is left, it has nothing to guard.
    for load in checked {
        if is_unused(module, &load) {
            let mut f = editor(module, load.function);
            f.body.replace(load.test, Value::TRUE);
            f.erase_with_operands(load.loaded);
        }
    }
    prefixes.commit(module);
}
