//! `--opt=reset-ftz-daz`: subnormals count as zero from a call by the host until its return.

use crate::dispatch::MANGLING;
use lanewright_ir::{Align, BinOp, Builder, Module, Op, Type};

/// The FTZ and DAZ bits of MXCSR.
const FLUSH: u32 = 0x8040;

pub fn apply(module: &mut Module) {
    let cx = module.cx.clone();
    let ty = cx.function_type(Type::VOID, &[Type::PTR], false);
    let [save, restore] = ["llvm.x86.sse.stmxcsr", "llvm.x86.sse.ldmxcsr"].map(|name| {
        let id = module.declare_function(name, ty);
        module.address(id).into()
    });
    for (id, body) in module.bodies.iter_mut() {
        let global = &module.globals[id];
        if global.linkage.is_local() || cx.name_text(global.name).contains(MANGLING) {
            continue;
        }
        let insts: Vec<_> = body.blocks().flat_map(|block| body.insts(block)).collect();
        let first = insts.iter().find(|&&inst| !matches!(body.op(inst), Op::Alloca { .. }));
        let mut builder = Builder::before(&cx, body, *first.expect("a block has a terminator"));
        let align = Align::of(4);
        let [saved, flushing] = [(); 2].map(|()| builder.entry_alloca(Type::I32, align));
        builder.call(ty, save, &[saved]);
        let control = builder.load(Type::I32, saved, align);
        let control = builder.binary_int(BinOp::Or, control, FLUSH);
        builder.store(control, flushing, align);
        builder.call(ty, restore, &[flushing]);
        for inst in insts {
            if body.op(inst) == Op::Ret {
                Builder::before(&cx, body, inst).call(ty, restore, &[saved]);
            }
        }
    }
}
