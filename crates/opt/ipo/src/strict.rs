//! Spells a `strictfp` function's plain float operations as constrained intrinsics. They come from a callee that
//! insisted on being inlined, and could otherwise be moved past a change of the rounding mode.

use lanewright_ir::{
    AttrKind, Builder, CallInfo, CastOp, ConstantKind, FloatPred, GlobalId, Inst, Intrinsic, MdValue, Module, Op, Type,
    Value,
};

/// Which types are part of the intrinsic's name.
#[derive(Clone, Copy)]
enum Overloads {
    Result,
    Operand,
    Both,
}

/// The name after `llvm.experimental.constrained.`, and whether it takes a rounding mode.
fn constrained(op: Op) -> Option<(&'static str, bool, Overloads)> {
    use Intrinsic::*;
    let stem = |intrinsic: Intrinsic| intrinsic.base_name().trim_start_matches("llvm.");
    Some(match op {
        Op::Binary(op) if op.is_float() => (op.keyword(), true, Overloads::Result),
        Op::FCmp(FloatPred::False | FloatPred::True) => return None,
        Op::FCmp(_) => ("fcmp", false, Overloads::Operand),
        Op::Cast(op @ (CastOp::FPTrunc | CastOp::SIToFP | CastOp::UIToFP)) => (op.keyword(), true, Overloads::Both),
        Op::Cast(op @ (CastOp::FPExt | CastOp::FPToSI | CastOp::FPToUI)) => (op.keyword(), false, Overloads::Both),
        Op::Intrinsic(id @ (Sqrt | Fma | FMulAdd | Rint | NearbyInt), _) => (stem(id), true, Overloads::Result),
        Op::Intrinsic(id @ (Floor | Ceil | Trunc | Round | RoundEven), _) => (stem(id), false, Overloads::Result),
        Op::Intrinsic(id @ (MinNum | MaxNum | Minimum | Maximum), _) => (stem(id), false, Overloads::Result),
        _ => return None,
    })
}

pub(crate) fn constrain_floats(module: &mut Module, id: GlobalId) {
    let (cx, Some(mut body)) = (module.cx.clone(), module.bodies.take(id)) else { return };
    let text =
        |word: &str| Value::from(cx.constant(Type::METADATA, ConstantKind::Metadata(MdValue::String(cx.name(word)))));
    for inst in body.all_insts().collect::<Vec<Inst>>() {
        let op = body.op(inst);
        let Some((stem, rounds, overloads)) = constrained(op) else {
            if let Some(call) = op.call() {
                let strict =
                    |info: &mut CallInfo| info.attrs.function = cx.with_attr(info.attrs.function, AttrKind::StrictFp);
                body.set_op(inst, op.with_call(cx.edit_call(call, strict)));
            }
            continue;
        };
        let (result, mut arguments) = (body.type_of(inst), body.call_arguments(inst).to_vec());
        let (mut name, operand) = (format!("llvm.experimental.constrained.{stem}"), body.type_of(arguments[0]));
        let types = match overloads {
            Overloads::Result => vec![result],
            Overloads::Operand => vec![operand],
            Overloads::Both => vec![result, operand],
        };
        for ty in types {
            name.push('.');
            cx.mangle_type(ty, &mut name);
        }
        if let Op::FCmp(pred) = op {
            arguments.push(text(pred.keyword()));
        }
        // The callee was compiled for the default environment.
        arguments.extend(rounds.then(|| text("round.tonearest")).into_iter().chain([text("fpexcept.ignore")]));
        let ty = cx.function_type(result, &Vec::from_iter(arguments.iter().map(|&value| body.type_of(value))), false);
        let callee = module.declare_function(&name, ty);
        crate::intrinsics::annotate(module, callee);
        let mut info = CallInfo { ty, ..CallInfo::default() };
        info.attrs.function = cx.attrs([AttrKind::StrictFp.into()]);
        let call = Builder::before(&cx, &mut body, inst).call_with(info, module.address(callee).into(), &arguments);
        body.set_name(call, body.name(inst));
        body.replace(inst, call);
    }
    module.bodies.put(id, body);
}
