//! `flush-to-zero`: on x86, subnormals count as zero from the start of a marked function until its return.

use lanewright_cpu::Triple;
use lanewright_ir::{Align, BinOp, Builder, GlobalId, Mark, Module, Op, Type};

/// The FTZ and DAZ bits of MXCSR.
const FLUSH: u32 = 0x8040;

pub fn flush_subnormals(module: &mut Module) {
    let cx = module.cx.clone();
    let is_marked = |&id: &GlobalId| {
        module.globals[id].function().is_some_and(|info| Mark::FlushesToZero.is_in(&cx, info.attrs.function))
    };
    let marked: Vec<GlobalId> = module.bodies.iter().map(|(id, _)| id).filter(is_marked).collect();
    if marked.is_empty() || !Triple::parse(&module.triple).is_x86() {
        return;
    }
    let ty = cx.function_type(Type::VOID, &[Type::PTR], false);
    let [save, restore] = ["llvm.x86.sse.stmxcsr", "llvm.x86.sse.ldmxcsr"].map(|name| {
        let id = module.declare_function(name, ty);
        module.address(id).into()
    });
    for id in marked {
        let (Some(info), Some(body)) = (module.globals[id].function_mut(), module.bodies.get_mut(id)) else { continue };
        info.attrs.function = Mark::FlushesToZero.removed_from(&cx, info.attrs.function);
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
