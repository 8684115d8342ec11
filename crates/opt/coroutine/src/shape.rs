//! Finds the intrinsics that give a coroutine its structure, and makes each suspension an edge that can be entered:
//!
//! ```text
//! %how = call i8 @llvm.coro.suspend(...)        br label %landing
//! switch i8 %how, ...                     =>  landing:
//!                                               %how = phi i8 [-1, %suspending]  ; and 0 or 1 from an entry
//!                                               switch i8 %how, ...
//! ```

use crate::calls::{Coro, Intrinsics};
use lanewright_analysis::DominatorTree;
use lanewright_ir::{Align, AttrKind, Block, Inst, Op, Type, Value};
use lanewright_transform::Editor;

pub(crate) struct Suspension {
    /// The jump to the landing, which is all that is left of the call.
    pub jump: Inst,
    /// From here on the coroutine counts as suspended, and another thread may resume it.
    pub save: Inst,
    pub landing: Block,
    /// The phi that says whether it is being suspended, resumed or destroyed.
    pub outcome: Inst,
    pub is_final: bool,
}

pub(crate) struct Shape {
    /// The call of `llvm.coro.begin`, which stands for the frame until the parts are made.
    pub begin: Inst,
    pub promise: Option<Inst>,
    /// What the allocator promises of the frame.
    pub allocated_align: Align,
    pub suspensions: Vec<Suspension>,
    /// The calls whose lowering waits for the frame, or differs between the parts.
    pub calls: Vec<(Inst, Coro)>,
    /// The calls that resume another coroutine.
    pub resumptions: Vec<Inst>,
}

/// The first instruction before which `inst` can be used. A phi before a `catchswitch` has none.
pub(crate) fn point_after(f: &mut Editor, inst: Inst) -> Option<Inst> {
    if !matches!(f.op(inst), Op::Invoke(_) | Op::CallBr(_)) {
        return f.first_point_after(inst.into());
    }
    let (block, normal) = (f.block_of(inst), f.targets(inst)[0]);
    let own = if f.predecessors(normal).len() == 1 { normal } else { f.split_predecessors(normal, &[block]) };
    f.insertion_point(own)
}

/// Where a branch goes if its condition is the constant `value`.
pub(crate) fn target_for(f: &Editor, branch: Inst, value: Value) -> Block {
    let targets = f.targets(branch);
    match f.op(branch) {
        Op::CondBr => targets[usize::from(value == Value::FALSE)],
        _ => f.incoming(branch).skip(1).find(|case| case.1 == value).map_or(targets[0], |case| case.0),
    }
}

/// Replaces a call by a constant, and decides the branches on it.
pub(crate) fn settle(f: &mut Editor, call: Inst, value: Value) {
    let branches: Vec<Inst> = f.users(call).filter(|&user| matches!(f.op(user), Op::CondBr | Op::Switch)).collect();
    f.body.replace(call, value);
    for branch in branches {
        f.end_with_jump(f.block_of(branch), Some(target_for(f, branch, value)));
    }
}

/// The copy that a caller makes for `byval` ends with the ramp, so the coroutine needs one of its own.
fn copy_by_value_arguments(f: &mut Editor) {
    for (index, argument) in (0..f.argument_count()).map(|index| (index, Value::argument(index))) {
        let (cx, attrs) = (f.cx, f.view().argument_attrs(index));
        let Some(ty) = cx.type_attr(attrs, AttrKind::ByVal).filter(|_| !f.is_unused(argument)) else { continue };
        let align = cx.int_attr(attrs, AttrKind::Align).map_or(cx.abi_align(ty), Align::of);
        let start = f.first_point_after(argument).expect("a block has a terminator");
        let mut b = f.before(start);
        let copy = b.entry_alloca(ty, align);
        b.body.replace_uses(argument, copy);
        b.memcpy((copy, align), (argument, Align::ONE), b.int(Type::I64, cx.store_size(ty)));
    }
}

fn open_suspension(f: &mut Editor, call: Inst) -> Suspension {
    let (block, ty, is_final) = (f.block_of(call), f.type_of(call), !f.cx.is_zero(f.operand(call, 1)));
    let landing = f.split_block(f.next_inst(call).expect("a call is no terminator"));
    let suspending = f.cx.int(ty, -1).into();
    let outcome = f.at_end(landing).phi(landing, ty, &[(block, suspending)]);
    let jump = f.terminator(block);
    let save = f.operand(call, 0).as_inst().unwrap_or(jump);
    f.body.replace(call, outcome);
    Suspension { jump, save, landing, outcome, is_final }
}

impl Shape {
    /// Nothing if the function has no `llvm.coro.begin` that still waits for its frame.
    pub fn find(f: &mut Editor, intrinsics: &Intrinsics, resumptions: Vec<Inst>) -> Result<Option<Shape>, String> {
        let calls: Vec<(Inst, Coro)> = intrinsics.calls_in(f).collect();
        // The last argument of the id lists the parts of a coroutine that has been split.
        let unsplit_id = |begin: Inst| {
            let id = f.operand(begin, 0).as_inst().filter(|&id| calls.contains(&(id, Coro::Id)))?;
            f.cx.is_zero(f.operand(id, 3)).then_some((begin, id))
        };
        let mut begins = calls.iter().filter(|call| call.1 == Coro::Begin).filter_map(|call| unsplit_id(call.0));
        let Some((begin, id)) = begins.next() else { return Ok(None) };
        if begins.next().is_some() {
            return Err("a coroutine has only one `llvm.coro.begin`".to_owned());
        }
        let promise = Some(f.operand(id, 1)).filter(|&promise| !f.cx.is_zero(promise));
        if promise.is_some_and(|promise| !f.view().is_alloca(promise) || f.view().object_size(promise).is_none()) {
            return Err("the promise of `llvm.coro.id` is not an `alloca` of a fixed size".to_owned());
        }
        let stated = f.cx.as_int(f.operand(id, 0)).unwrap_or(0) as u64;
        let allocated_align = Align::of(if stated == 0 { 2 * f.cx.alloc_size(Type::PTR) } else { stated });
        let promise = promise.and_then(Value::as_inst);
        let mut shape = Shape { begin, promise, allocated_align, suspensions: Vec::new(), calls: vec![], resumptions };
        copy_by_value_arguments(f);
        let dominators = f.dominators();
        let needs_frame = |kind| matches!(kind, Coro::Suspend | Coro::Save | Coro::Frame);
        if let Some(early) =
            calls.iter().find(|call| needs_frame(call.1) && !shape.has_frame_at(f, &dominators, call.0))
        {
            return Err(format!("`{}` is not after a call of `llvm.coro.begin`", early.1.name()));
        }
        for (call, kind) in calls {
            match kind {
                Coro::Id => f.body.replace(call, f.cx.zero(Type::TOKEN)),
                Coro::Alloc => settle(f, call, Value::TRUE),
                Coro::Frame => f.body.replace(call, begin),
                Coro::Free => f.body.replace(call, f.operand(call, 1)),
                Coro::Begin if call == begin => {}
                Coro::Begin => f.body.replace(call, f.operand(call, 1)),
                Coro::Suspend => shape.suspensions.push(open_suspension(f, call)),
                _ => shape.calls.push((call, kind)),
            }
        }
        Ok(Some(shape))
    }

    /// Whether `llvm.coro.begin` has run on every path to `inst`.
    pub fn has_frame_at(&self, f: &Editor, dominators: &DominatorTree, inst: Inst) -> bool {
        let (home, block) = (f.block_of(self.begin), f.block_of(inst));
        match home == block {
            true => f.insts(home).find(|&first| first == inst || first == self.begin) != Some(inst),
            false => dominators.dominates(home, block),
        }
    }

    pub fn calls_of(&self, kind: Coro) -> impl Iterator<Item = Inst> {
        self.calls.iter().filter(move |call| call.1 == kind).map(|call| call.0)
    }
}
