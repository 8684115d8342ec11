//! Exceptions from before LLVM 3.1, when an `invoke` could unwind to any block and nothing needed a personality.

use lanewright_ir::{Body, Builder, Context, GlobalId, Inst, Module, Op, Type};

pub fn exception_type(cx: &Context) -> Type {
    cx.struct_type(&[Type::PTR, Type::I32], false)
}

/// Gives each `invoke` that lacks one a landing pad, and then the function a personality.
pub fn exceptions(module: &mut Module, function: GlobalId, body: &mut Body) {
    let cx = module.cx.clone();
    let terminators: Vec<Inst> = body.blocks().map(|block| body.terminator(block)).collect();
    let mut needs_personality = false;
    for inst in terminators {
        needs_personality |= matches!(body.op(inst), Op::Resume | Op::Invoke(_));
        let (Op::Invoke(_), &[_, handler]) = (body.op(inst), body.targets(inst)) else { continue };
        if body.first_non_phi(handler).is_some_and(|first| body.op(first).is_pad()) {
            continue;
        }
        let block = body.block_of(inst);
        let pad = body.add_block_after(block);
        let mut builder = Builder::at_end(&cx, body, pad);
        builder.insert(Op::LandingPad { cleanup: true }, exception_type(&cx), &[]);
        builder.br(handler);
        body.set_target(inst, 1, pad);
        for phi in body.phis(handler).collect::<Vec<_>>() {
            if let Some(index) = body.targets(phi).iter().rposition(|&from| from == block) {
                body.set_target(phi, index, pad);
            }
        }
    }
    if needs_personality && module.globals[function].function().is_some_and(|info| info.personality.is_none()) {
        let personality = module.declare_function("__gxx_personality_v0", cx.function_type(Type::I32, &[], true));
        let address = module.address(personality);
        module.globals[function].function_mut().into_iter().for_each(|info| info.personality = Some(address));
    }
}
