//! `inline`: replaces calls by the bodies of their callees. It reads only callees that are finished, so the functions
//! of one level of the call graph can be done in parallel.

mod cost;
mod locations;
mod splice;

use crate::CallGraph;
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Bodies, Constant, ConstantKind, EntityMap, GlobalId, Inst, Intrinsic, Module, Op, Tail};
use lanewright_transform::Editor;

/// A function takes no more than this many instructions from callees that do not insist.
const MAX_CALLER_SIZE: usize = 30_000;
/// Nor, whatever they insist on, more than this.
const MAX_FORCED_CALLER_SIZE: usize = 300_000;
/// How deep the calls that inlining brings in are themselves inlined.
const MAX_DEPTH: u32 = 6;
/// Code is optimized again in each function that absorbs it, so a longer chain of those is cut.
const MAX_HEIGHT: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    OnlyForced,
    ByCost,
}

pub struct Inliner<'a> {
    graph: &'a CallGraph,
    policy: Policy,
    /// Whether each function is finished, and has nothing in it that ties it to its own frame.
    is_inlinable: EntityMap<GlobalId, bool>,
    /// How many functions, one inside the next, each function has absorbed.
    heights: EntityMap<GlobalId, u32>,
}

/// What inlining into one function means for the module, to be committed at the next barrier.
#[derive(Default)]
pub struct Inlined {
    personality: Option<Constant>,
    /// Local functions whose only call is gone.
    absorbed: Vec<GlobalId>,
}

fn can_be_inlined(f: View) -> bool {
    let is_tied = |inst: Inst| match f.op(inst) {
        Op::IndirectBr
        | Op::CallBr(_)
        | Op::CatchSwitch { .. }
        | Op::CleanupPad
        | Op::Intrinsic(Intrinsic::VaStart, _) => true,
        Op::Alloca { inalloca, .. } => inalloca,
        Op::Call(call) | Op::Invoke(call) => {
            let name = f.called_global(inst).map(|id| f.cx.name_bytes(f.globals[id].name)).unwrap_or_default();
            let tied_intrinsics: [&[u8]; 5] = [
                b"llvm.localescape",
                b"llvm.icall.",
                b"llvm.experimental.deopt",
                b"llvm.experimental.conv",
                b"llvm.coro.",
            ];
            f.cx.call_info(call).tail == Tail::MustTail
                || f.called_global(inst) == Some(f.id)
                || f.call_has(inst, AttrKind::ReturnsTwice)
                || f.call_has(inst, AttrKind::NoDuplicate)
                || tied_intrinsics.iter().any(|prefix| name.starts_with(prefix))
        }
        _ => false,
    };
    let is_in_memory = |&attrs: &_| {
        [AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError]
            .iter()
            .any(|&kind| f.cx.has_attr(attrs, kind))
    };
    !f.globals[f.id].linkage.is_interposable()
        && ![AttrKind::NoInline, AttrKind::Naked, AttrKind::PresplitCoroutine].iter().any(|&kind| f.has_attr(kind))
        && !f.info().attrs.parameters().iter().any(is_in_memory)
        && !f.blocks().any(|block| f.is_address_taken(block))
        && !f.all_insts().any(is_tied)
}

/// Whether the callee's code means the same, and can be compiled, in the caller.
fn are_compatible(caller: View, callee: View) -> bool {
    use AttrKind::*;
    let text = |f: View<'_>, key| f.cx.text_attr(f.info().attrs.function, key).map(<[u8]>::to_vec).unwrap_or_default();
    let has_features = || {
        let (own, wanted) = (text(caller, "target-features"), text(callee, "target-features"));
        let enabled = |list: &[u8], feature: &[u8]| list.split(|&byte| byte == b',').any(|item| item == feature);
        wanted.split(|&byte| byte == b',').all(|feature| !feature.starts_with(b"+") || enabled(&own, feature))
    };
    let must_agree = [SanitizeAddress, SanitizeMemory, SanitizeThread, SanitizeHwAddress, StrictFp, NullPointerIsValid];
    let agrees = || {
        must_agree.iter().all(|&kind| caller.has_attr(kind) == callee.has_attr(kind))
            && ["denormal-fp-math", "no-builtins"].iter().all(|key| text(caller, key) == text(callee, key))
            && has_features()
    };
    caller.info().garbage_collector == callee.info().garbage_collector
        && (caller.info().attrs.function == callee.info().attrs.function || agrees())
}

impl<'a> Inliner<'a> {
    pub fn new(graph: &'a CallGraph, policy: Policy) -> Self {
        Inliner { graph, policy, is_inlinable: EntityMap::default(), heights: EntityMap::default() }
    }

    /// From now on the function may be inlined.
    pub fn finish(&mut self, module: &Module, id: GlobalId) {
        let view = |body| View { cx: &module.cx, globals: &module.globals, id, body };
        self.is_inlinable[id] = module.bodies.get(id).map(view).is_some_and(can_be_inlined);
    }

    pub fn commit(&mut self, module: &mut Module, caller: GlobalId, Inlined { personality, absorbed }: Inlined) {
        module.globals[caller].function_mut().expect("a function").personality = personality;
        for id in absorbed {
            self.heights[caller] = self.heights[caller].max(self.heights[id] + 1);
            if module.globals[id].comdat.is_none() {
                module.remove(id);
            }
        }
    }

    pub fn inline_into(&self, f: &mut Editor, bodies: &Bodies) -> Inlined {
        let (mut personality, mut absorbed) = (f.view().info().personality, Vec::new());
        let is_wanted = |f: &Editor, inst: Inst| f.called_global(inst).is_some_and(|id| self.is_inlinable[id]);
        if !f.all_insts().any(|inst| is_wanted(f, inst)) {
            return Inlined { personality, absorbed };
        }
        f.remove_unreachable_blocks();
        let loops = f.loops();
        let site = |call: Inst| cost::Site {
            call,
            depth: 0,
            is_in_loop: loops.depth(f.block_of(call)) > 0,
            is_cold: cost::is_cold(f, f.block_of(call)),
        };
        let mut work: std::collections::VecDeque<cost::Site> =
            f.all_insts().filter(|&inst| is_wanted(f, inst)).map(site).collect();
        // Splitting a block moves what follows the call, so the last calls go first.
        while let Some(site) = work.pop_back() {
            let (view, call) = (f.view(), site.call);
            let Some(id) = Some(call)
                .filter(|&call| f.is_placed(call) && is_wanted(f, call))
                .and_then(|call| view.called_function(call))
            else {
                continue;
            };
            let (Some(body), Some(info)) = (bodies.get(id), f.call_info(call)) else { continue };
            let callee = View { id, body, ..view };
            let is_plain =
                info.bundles.is_empty() && info.tail != Tail::MustTail && info.convention == callee.info().convention;
            let unwinds_plainly = f
                .targets(call)
                .get(1)
                .is_none_or(|&pad| f.first_non_phi(pad).is_some_and(|pad| matches!(f.op(pad), Op::LandingPad { .. })));
            let shares_personality = personality.zip(callee.info().personality).is_none_or(|(own, other)| own == other);
            if !is_plain
                || !unwinds_plainly
                || !shares_personality
                || view.call_has(call, AttrKind::NoInline)
                || !are_compatible(view, callee)
            {
                continue;
            }
            let is_last_call =
                site.depth == 0 && self.graph.reference_counts[id] == 1 && f.globals[id].linkage.is_local();
            let size = f.inst_count() + body.inst_count();
            let is_worthwhile = if view.call_has(call, AttrKind::AlwaysInline) {
                size <= MAX_FORCED_CALLER_SIZE
            } else {
                let has_room = size <= MAX_CALLER_SIZE || body.inst_count() <= 8;
                self.policy == Policy::ByCost
                    && has_room
                    && !view.has_attr(AttrKind::OptNone)
                    && cost::pays(f, callee, site, is_last_call && self.heights[id] < MAX_HEIGHT)
            };
            if is_worthwhile {
                personality = personality.or(callee.info().personality);
                absorbed.extend(is_last_call.then_some(id));
                let callee = View { cx: f.cx, globals: f.globals, id, body };
                let brought = splice::inline_call(f, call, callee);
                // The callee has turned down its own calls, so only a constant can make one of them worth more here.
                let has_new_constant = |&(copy, original): &(Inst, Inst)| {
                    let is_constant = |value: &lanewright_ir::Value| {
                        f.cx.lane_kind(*value).is_some_and(|kind| *kind != ConstantKind::Poison)
                    };
                    f.is_placed(copy)
                        && f.operands(copy)
                            .iter()
                            .zip(body.operands(original))
                            .any(|(new, old)| is_constant(new) && !old.is_constant())
                };
                let again = brought
                    .iter()
                    .filter(|_| site.depth < MAX_DEPTH)
                    .filter(|pair| self.graph.is_in_cycle[id] || has_new_constant(pair));
                work.extend(again.map(|pair| cost::Site { call: pair.0, depth: site.depth + 1, ..site }));
            }
        }
        Inlined { personality, absorbed }
    }
}
