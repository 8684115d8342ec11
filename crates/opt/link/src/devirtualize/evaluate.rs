//! Runs a virtual function that computes an integer from constants alone.

use lanewright_analysis::View;
use lanewright_ir::{Constant, EntityMap, GlobalId, Inst, Module, Op, Value, ValueKind};

const MAX_STEPS: usize = 1000;

/// `arguments` are those after `this`. Nothing if the function looks at `this`, or does anything but compute.
pub(super) fn evaluate(module: &Module, id: GlobalId, arguments: &[Constant]) -> Option<u128> {
    let (cx, body) = (&module.cx, module.bodies.get(id).filter(|_| !module.globals.is_interposable(id))?);
    let f = View { cx, globals: &module.globals, id, body };
    let mut results: EntityMap<Inst, Option<Constant>> = EntityMap::default();
    let value = |results: &EntityMap<Inst, Option<Constant>>, value: Value| match value.kind() {
        ValueKind::Inst(inst) => results[inst],
        ValueKind::Argument(index) => arguments.get(index.checked_sub(1)?).copied(),
        ValueKind::Constant(constant) => Some(constant),
    };
    let mut inst = body.first_inst(body.entry())?;
    for _ in 0..MAX_STEPS {
        let operands: Vec<Constant> =
            body.operands(inst).iter().map(|&operand| value(&results, operand)).collect::<Option<_>>()?;
        let way = match body.op(inst) {
            Op::Ret => return cx.as_int(*operands.first()?),
            Op::Br => 0,
            Op::CondBr => usize::from(cx.as_int(operands[0])? == 0),
            Op::Switch => {
                cx.as_int(operands[0]).map(|_| (1..operands.len()).find(|&i| operands[i] == operands[0]))?.unwrap_or(0)
            }
            Op::Load(_) | Op::Store(_) | Op::Call(_) => return None,
            op => {
                results[inst] = Some(f.fold(op, body.flags(inst), body.type_of(inst), &operands)?);
                inst = body.next_inst(inst)?;
                continue;
            }
        };
        let (from, to) = (body.block_of(inst), body.targets(inst)[way]);
        let entering: Vec<_> =
            body.phis(to).map(|phi| (phi, body.incoming_from(phi, from).and_then(|v| value(&results, v)))).collect();
        entering.into_iter().for_each(|(phi, constant)| results[phi] = constant);
        inst = body.first_non_phi(to)?;
    }
    None
}
