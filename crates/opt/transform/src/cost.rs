//! A rough measure of code size, in machine instructions.

use lanewright_analysis::View;
use lanewright_ir::{Block, CastOp, Inst, Intrinsic, Op};

pub fn size_of_inst(f: View, inst: Inst) -> usize {
    use Intrinsic::*;
    let operands = f.operands(inst);
    match f.op(inst) {
        Op::Phi | Op::Br | Op::Ret | Op::Unreachable | Op::Freeze | Op::Alloca { .. } => 0,
        Op::ExtractValue(_) | Op::InsertValue(_) => 0,
        Op::Cast(CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Trunc) => 0,
        Op::ICmp(_) if f.users(inst).all(|user| f.op(user).intrinsic() == Some(Assume)) => 0,
        Op::Gep(_) => usize::from(!operands[1..].iter().all(|index| index.is_constant())),
        Op::Intrinsic(
            LifetimeStart | LifetimeEnd | Assume | NoAliasScopeDecl | Expect | IsConstant | ObjectSize,
            _,
        ) => 0,
        Op::Intrinsic(Gather | Scatter | Memcpy | Memmove | Memset, _) => 4,
        Op::Call(_) if is_machine_instruction(f, inst) => 1,
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => 5 + operands.len(),
        Op::Switch if operands.len() <= 4 => 2 * (operands.len() - 1),
        Op::Switch => 4 + operands.len(),
        _ => 1,
    }
}

/// Nothing if some instruction may not be copied.
pub fn size_of_blocks(f: View, blocks: &[Block]) -> Option<usize> {
    if blocks.iter().any(|&block| f.is_address_taken(block)) {
        return None;
    }
    blocks
        .iter()
        .flat_map(|&block| f.body.insts(block))
        .map(|inst| f.may_copy(inst).then(|| size_of_inst(f, inst)))
        .sum()
}

/// Whether it calls an intrinsic of a processor.
pub fn is_machine_instruction(f: View, inst: Inst) -> bool {
    const PREFIXES: [&[u8]; 4] = [b"llvm.x86.", b"llvm.aarch64.", b"llvm.arm.", b"llvm.wasm."];
    let name = f.called_global(inst).map(|id| f.cx.name_bytes(f.globals[id].name));
    name.is_some_and(|name| PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}
