//! `libcalls-shrinkwrap`: a math function that is called only for what it does to `errno` is called only with arguments
//! that may be an error.

use lanewright_ir::{FloatKind, FloatPred, Inst, Op};
use lanewright_transform::Editor;

/// Each function of `double`, with the arguments for which neither it nor its form for `float` reports an error.
#[rustfmt::skip]
const HARMLESS: &[(&str, f64, f64)] = &[
    ("sqrt", 0.0, f64::INFINITY), ("log", 1e-37, f64::INFINITY), ("log2", 1e-37, f64::INFINITY),
    ("log10", 1e-37, f64::INFINITY), ("acos", -1.0, 1.0), ("acosh", 1.0, f64::INFINITY), ("cos", -1e38, 1e38),
    ("exp", -87.0, 88.0), ("exp2", -126.0, 127.0), ("cosh", -89.0, 89.0),
];

fn harmless_arguments(f: &Editor, inst: Inst) -> Option<(f64, f64)> {
    let is_plain = matches!(f.op(inst), Op::Call(_)) && f.is_unused(inst) && f.view().may_copy(inst);
    matches!(f.cx.float_kind(f.type_of(inst)).filter(|_| is_plain)?, FloatKind::Float | FloatKind::Double)
        .then_some(())?;
    let name = f.view().library_call(inst).filter(|_| !crate::cfg::must_precede_return(f, inst))?.name;
    HARMLESS.iter().find(|row| row.0 == name || name.strip_suffix('f') == Some(row.0)).map(|row| (row.1, row.2))
}

pub fn guard_errno_calls(f: &mut Editor) {
    if !f.goal.is_speed() || f.view().has_attr(lanewright_ir::AttrKind::StrictFp) {
        return;
    }
    for call in f.inst_list() {
        let Some((least, most)) = harmless_arguments(f, call) else { continue };
        let (head, ty) = (f.block_of(call), f.type_of(call));
        let argument = f.frozen_before(f.operand(call, 0), call);
        f.body.set_operand(call, 0, argument);
        let rest = f.split_block(f.next_inst(call).expect("a call is no terminator"));
        let (rare, jump) = (f.split_block(call), f.terminator(head));
        let mut b = f.before(jump);
        let is_low = b.fcmp(FloatPred::Olt, argument, b.cx.float(ty, least).into());
        let is_high = b.fcmp(FloatPred::Ogt, argument, b.cx.float(ty, most).into());
        let may_fail = b.logical_or(is_low, is_high);
        let branch = b.cond_br(may_fail, rare, rest);
        f.body.erase(jump);
        f.set_branch_weights(branch, &[1, crate::hints::LIKELY]);
    }
}
