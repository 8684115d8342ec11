//! `flags-to-masks`: a varying `bool` that comes from a struct or an array is carried as bytes. This makes it a mask again.

use lanewright_ir::{CastOp, EntityMap, Flags, Inst, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

const MAX_WEB: usize = 64;

fn is_choice(f: &Editor, inst: Inst) -> bool {
    matches!(f.op(inst), Op::Phi | Op::Select)
        && f.cx.is_vector(f.type_of(inst))
        && f.cx.scalar_type(f.type_of(inst)) == Type::I8
}

fn arms<'a>(f: &'a Editor, choice: Inst) -> &'a [Value] {
    &f.operands(choice)[usize::from(f.op(choice) == Op::Select)..]
}

fn is_test(f: &Editor, inst: Inst) -> bool {
    matches!(f.op(inst), Op::ICmp(pred) if pred.is_equality()) && f.cx.is_zero(f.operand(inst, 1))
}

/// The mask whose lanes these bytes repeat.
fn as_mask(f: &Editor, bytes: Value) -> Option<Value> {
    let (ty, extension) = (f.cx.with_scalar(f.type_of(bytes), Type::I1), Op::Cast(CastOp::SExt));
    let Some(constant) = bytes.as_constant() else {
        return f.definition(bytes).filter(|made| made.0 == extension).map(|made| made.1[0]);
    };
    let mask = f.cx.fold(Op::Cast(CastOp::Trunc), Flags::NONE, ty, &[constant])?;
    let is_whole = f.cx.is_undef_or_poison(bytes)
        || f.cx.fold(extension, Flags::NONE, f.type_of(bytes), &[mask]) == Some(constant);
    is_whole.then_some(mask.into())
}

/// The phis and `select`s that pass values to each other.
fn web_of(f: &Editor, first: Inst, is_seen: &mut EntityMap<Inst, bool>) -> Vec<Inst> {
    let (mut web, mut next) = (vec![first], 0);
    while let Some(&link) = web.get(next) {
        next += 1;
        let neighbours = f.users(link).chain(arms(f, link).iter().filter_map(|arm| arm.as_inst()));
        web.extend(neighbours.filter(|&inst| is_choice(f, inst) && !std::mem::replace(&mut is_seen[inst], true)));
    }
    web
}

fn convert(f: &mut Editor, web: &[Inst]) {
    let ty = f.cx.with_scalar(f.type_of(web[0]), Type::I1);
    let (unset, mut masks) = (Value::from(f.cx.poison(ty)), FxHashMap::<Value, Inst>::default());
    for &link in web {
        let (block, condition) = (f.block_of(link), f.operands(link).first().copied().unwrap_or(unset));
        let mask = match f.op(link) {
            Op::Phi => f.at_end(block).phi(block, ty, &[]),
            _ => f.before(link).insert(Op::Select, ty, &[condition, unset, unset]),
        };
        masks.insert(link.into(), mask);
    }
    for &link in web {
        let (mask, sources) = (masks[&link.into()], arms(f, link).to_vec());
        for (index, source) in sources.into_iter().enumerate() {
            let source =
                masks.get(&source).map(|&own| own.into()).or_else(|| as_mask(f, source)).expect("it was checked");
            match f.op(link) {
                Op::Phi => {
                    let from = f.targets(link)[index];
                    f.body.add_entry(mask, from, source);
                }
                _ => f.body.set_operand(mask, index + 1, source),
            }
        }
    }
    for &link in web {
        let (mask, bytes) = (masks[&link.into()], f.type_of(link));
        let point = f.first_point_after(mask.into()).expect("an ISPC function has no pads");
        let extended = f.before(point).cast(CastOp::SExt, mask.into(), bytes);
        f.body.replace(link, extended);
    }
}

pub fn flags_to_masks(f: &mut Editor) {
    let mut is_seen = EntityMap::default();
    for first in f.all_insts().filter(|&inst| is_choice(f, inst)).collect::<Vec<_>>() {
        if std::mem::replace(&mut is_seen[first], true) {
            continue;
        }
        let web = web_of(f, first, &mut is_seen);
        let is_flag = |&arm: &Value| arm.as_inst().is_some_and(|inst| is_choice(f, inst)) || as_mask(f, arm).is_some();
        let is_tested = web.iter().any(|&link| f.users(link).any(|user| is_test(f, user)));
        if web.len() <= MAX_WEB && is_tested && web.iter().all(|&link| arms(f, link).iter().all(is_flag)) {
            convert(f, &web);
        }
    }
}
