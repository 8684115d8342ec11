//! `inline`: replaces calls by the bodies of their callees. It reads only callees that are finished, so the functions
//! of one level of the call graph can be done in parallel.

mod cost;
mod exceptions;
mod funclets;
mod legality;
mod locations;
mod results;
mod scopes;
mod splice;

use crate::CallGraph;
use crate::attribute_table::{self, Inlinable};
use cost::Site;
use lanewright_analysis::{DominatorTree, Frequencies, LoopForest, View};
use lanewright_ir::{AttrKind, Attrs, Bodies, Body, Constant, ConstantKind, EntityMap, GlobalId, Inst, Module, Value};
use lanewright_transform::Editor;

/// A function takes no more than this many instructions from callees that do not insist.
const MAX_CALLER_SIZE: usize = 30_000;
/// Nor, whatever they insist on, more than this.
const MAX_FORCED_CALLER_SIZE: usize = 300_000;
/// A callee of at most this many instructions fits into a caller of any size.
const TINY_SIZE: usize = 8;
/// How deep the calls that inlining brings in are themselves inlined.
const MAX_DEPTH: u32 = 6;
/// Code is optimized again in each function that absorbs it, so a chain of those is cut at so many instructions in all.
const MAX_CHAIN_SIZE: usize = 12_000;
/// A function of this many instructions adds nothing to that.
const LIGHT_SIZE: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    OnlyForced,
    ByCost,
}

pub struct Inliner<'a> {
    graph: &'a CallGraph,
    policy: Policy,
    /// In place of the goal's own budget, and in LLVM's units.
    threshold: Option<i32>,
    /// A function that is not finished is never inlined.
    inlinable: EntityMap<GlobalId, Inlinable>,
    /// The sum of the sizes of the functions, one inside the next, that each function has absorbed.
    chain_sizes: EntityMap<GlobalId, usize>,
}

/// What inlining into one function means for the module, to be committed at the next barrier.
pub struct Inlined {
    personality: Option<Constant>,
    attrs: Attrs,
    /// Whether it now has code that is `strictfp`, and code that is not.
    mixes_float_modes: bool,
    /// Local functions whose only call is gone.
    absorbed: Vec<GlobalId>,
}

/// Whether the copy of a call has a constant, or a variable of the caller, where the original had neither.
fn gained_knowledge(f: &Editor, copy: Inst, callee: &Body, original: Inst) -> bool {
    let is_constant = |value: &Value| f.cx.lane_kind(*value).is_some_and(|kind| *kind != ConstantKind::Poison);
    let is_local = |value: &Value| f.view().is_alloca(f.view().strip_offsets(*value).0);
    let arguments = f.call_arguments(copy).iter().zip(callee.call_arguments(original));
    let callees = f.operands(copy).last().zip(callee.operands(original).last());
    arguments.chain(callees).any(|(new, old)| !old.is_constant() && (is_constant(new) || is_local(new)))
}

impl<'a> Inliner<'a> {
    pub fn new(graph: &'a CallGraph, policy: Policy, threshold: Option<i32>) -> Self {
        Inliner { graph, policy, threshold, inlinable: EntityMap::default(), chain_sizes: EntityMap::default() }
    }

    /// From now on the function may be inlined.
    pub fn finish(&mut self, module: &Module, id: GlobalId) {
        let view = |body| View { cx: &module.cx, globals: &module.globals, id, body };
        self.inlinable[id] = module.bodies.get(id).map(view).map_or(Inlinable::Never, legality::inlinable);
    }

    pub fn commit(&mut self, module: &mut Module, caller: GlobalId, inlined: Inlined) {
        let Inlined { personality, attrs, mixes_float_modes, absorbed } = inlined;
        let info = module.globals[caller].function_mut().expect("a function");
        (info.personality, info.attrs.function) = (personality, attrs);
        if mixes_float_modes {
            crate::strict::constrain_floats(module, caller);
        }
        for id in absorbed {
            let size = module.bodies.get(id).map(Body::inst_count).filter(|&size| size > LIGHT_SIZE).unwrap_or(0);
            self.chain_sizes[caller] = self.chain_sizes[caller].max(self.chain_sizes[id] + size);
            if module.globals[id].comdat.is_none() {
                module.remove(id);
            }
        }
    }

    fn is_wanted(&self, f: View, call: Inst) -> bool {
        match f.called_global(call).map_or(Inlinable::Never, |id| self.inlinable[id]) {
            Inlinable::Never => false,
            Inlinable::IfItPays if self.policy == Policy::ByCost => true,
            _ => legality::is_forced(f, call),
        }
    }

    /// Whether optimizing the function has made a call direct, whose callee was not `known` and could be inlined.
    pub fn has_more_to_do(&self, f: &Editor, known: &[GlobalId]) -> bool {
        let is_new = |call: Inst| f.called_global(call).is_some_and(|id| known.binary_search(&id).is_err());
        self.policy == Policy::ByCost && f.all_insts().any(|inst| is_new(inst) && self.is_wanted(f.view(), inst))
    }

    /// The functions that this one calls directly, sorted, if it also makes a call that is not direct.
    pub fn callees_beside_unknown(f: &Editor) -> Option<Vec<GlobalId>> {
        f.all_insts().find(|&inst| f.callee(inst).is_some_and(|callee| !callee.is_constant()))?;
        let mut callees: Vec<GlobalId> = f.all_insts().filter_map(|inst| f.called_global(inst)).collect();
        callees.sort_unstable();
        Some(callees)
    }

    fn is_last_call(&self, f: View, site: Site, callee: GlobalId) -> bool {
        // A caller that insists on being copied would multiply it.
        let is_multiplied = f.has_attr(AttrKind::AlwaysInline) && self.graph.reference_counts[f.id] > 1;
        site.depth == 0
            && !is_multiplied
            && self.graph.reference_counts[callee] == 1
            && f.globals[callee].linkage.is_local()
    }

    /// An error says why the call stays.
    fn judge(&self, f: &Editor, site: Site, callee: View, so_far: &Inlined) -> Result<(), &'static str> {
        let (view, size) = (f.view(), f.inst_count() + callee.inst_count());
        let unless = |holds: bool, why| if holds { Ok(()) } else { Err(why) };
        let is_possible = legality::is_possible(view, site.call, callee, so_far.personality, f.triple);
        unless(is_possible, "the call or the caller rules it out")?;
        if legality::is_forced(view, site.call) {
            return unless(size <= MAX_FORCED_CALLER_SIZE, "the caller is too large");
        }
        unless(size <= MAX_CALLER_SIZE || callee.inst_count() <= TINY_SIZE, "the caller is too large")?;
        unless(!view.has_attr(AttrKind::OptNone), "the caller is not optimized")?;
        let are_compatible =
            attribute_table::are_compatible(f.cx, view.info().attrs.function, callee.info().attrs.function);
        unless(are_compatible, "their attributes conflict")?;
        let absorbs = self.is_last_call(view, site, callee.id) && self.chain_sizes[callee.id] < MAX_CHAIN_SIZE;
        unless(cost::pays(f, callee, site, absorbs, self.threshold), "too costly to inline")
    }

    fn remark(f: &Editor, call: Inst, callee: GlobalId, verdict: Result<(), &str>) {
        f.remark("inline", f.location(call), || {
            let [callee, caller] = [callee, f.id].map(|id| f.cx.name_text(f.globals[id].name));
            verdict
                .map(|()| format!("'{callee}' inlined into '{caller}'"))
                .map_err(|why| format!("'{callee}' not inlined into '{caller}' because {why}"))
        });
    }

    /// The calls that are not even judged.
    fn remark_on_unwanted(&self, f: &Editor) {
        for call in f.all_insts().filter(|&inst| !self.is_wanted(f.view(), inst)) {
            let Some(callee) = f.view().called_function(call) else { continue };
            let why = match f.globals[callee].is_declaration() {
                true if f.cx.name_bytes(f.globals[callee].name).starts_with(b"llvm.") => continue,
                true => "its definition is unavailable",
                false if self.graph.is_in_cycle[callee] => "it is recursive",
                false => "it should never be inlined",
            };
            Self::remark(f, call, callee, Err(why));
        }
    }

    /// After the first round some calls are copies, so that none can be taken for the only one.
    pub fn inline_into(&self, f: &mut Editor, bodies: &Bodies, is_first_round: bool) -> Inlined {
        let (cx, globals, info) = (f.cx, f.globals, f.view().info());
        let (personality, attrs) = (info.personality, info.attrs.function);
        let mut inlined = Inlined { personality, attrs, mixes_float_modes: false, absorbed: Vec::new() };
        if f.listener.is_some() && is_first_round && self.policy == Policy::ByCost {
            self.remark_on_unwanted(f);
        }
        if !f.all_insts().any(|inst| self.is_wanted(f.view(), inst)) {
            return inlined;
        }
        f.remove_unreachable_blocks();
        let (dominators, loops) = (f.dominators(), f.loops());
        let frequencies = Frequencies::new(f.view(), &dominators, &loops);
        let site =
            |call: Inst| Site { call, depth: u32::from(!is_first_round), frequency: frequencies.of(f.block_of(call)) };
        let mut work: Vec<Site> = f.all_insts().filter(|&inst| self.is_wanted(f.view(), inst)).map(site).collect();
        // Splitting a block moves what follows the call, so the last calls go first. Cold ones are judged by what is left.
        work.sort_by_key(|site| !site.is_cold());
        while let Some(site) = work.pop() {
            let (view, call) = (f.view(), site.call);
            if !f.is_placed(call) || !self.is_wanted(view, call) {
                continue;
            }
            let Some((id, body)) = view.called_function(call).and_then(|id| Some((id, bodies.get(id)?))) else {
                continue;
            };
            let callee = View { cx, globals, id, body };
            let verdict = self.judge(f, site, callee, &inlined);
            Self::remark(f, call, id, verdict);
            if verdict.is_err() {
                if self.policy == Policy::ByCost && !view.has_attr(AttrKind::OptNone) {
                    results::restate(f, call, callee);
                }
                continue;
            }
            inlined.personality = inlined.personality.or(callee.info().personality);
            inlined.attrs = attribute_table::after_inlining(cx, inlined.attrs, callee.info().attrs.function);
            inlined.mixes_float_modes |= view.has_attr(AttrKind::StrictFp) != callee.has_attr(AttrKind::StrictFp);
            inlined.absorbed.extend(self.is_last_call(view, site, id).then_some(id));
            // The callee has turned down its own calls. One is worth another look if it has gained a constant or a loop, or if
            // the callee could not judge it as the caller does.
            let judges_otherwise =
                self.graph.is_in_cycle[id] || legality::is_forced(view, call) || !legality::has_same_cpu(view, callee);
            let in_callee = std::cell::LazyCell::new(|| {
                let dominators = DominatorTree::new(body);
                Frequencies::new(callee, &dominators, &LoopForest::new(body, &dominators))
            });
            for (copy, original) in splice::inline_call(f, call, callee) {
                if site.depth < MAX_DEPTH
                    && f.is_placed(copy)
                    && self.is_wanted(f.view(), copy)
                    && (judges_otherwise || site.is_hot() || gained_knowledge(f, copy, body, original))
                {
                    let frequency = site.frequency * in_callee.of(body.block_of(original));
                    work.push(Site { call: copy, depth: site.depth + 1, frequency });
                }
            }
        }
        inlined
    }
}
