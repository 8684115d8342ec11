//! The standard pipelines, in the language of `-passes`.
//!
//! `then(...)` runs only on a function that the pass before it changed. A pass is also skipped on a function that has
//! not changed since that pass last saw it.

use lanewright_transform::Goal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

/// Comes first at every level, so that no other pass sees a coroutine, and no callee is inlined before it is instrumented.
const LOWER: &str = "lower-intrinsics, coro-split";

/// Makes functions small before the inliner judges them, and finds the constants that cross calls.
const EARLY: &str = "inferattrs, globaldce, \
    function(sroa, lower-expect, simplifycfg, peephole, early-cse, simplifycfg), globalopt, ipsccp, deadargelim";

/// Runs on each function once its callees are finished. Gathers become loads before the passes that move loads, and
/// unrolling makes indices constant, so SROA follows it.
const SIMPLIFY: &str = "cgscc(inline, function(sroa, simplifycfg, peephole, early-cse, \
    flatten-masked, then(peephole, blend-arms), dead-blends, scalarize-uniform, then(peephole, simplifycfg), \
    contiguous-accesses, then(peephole, early-cse, scalarize-uniform, contiguous-accesses, sroa), \
    jump-threading, simplifycfg, \
    licm, loop-rotate, then(simplifycfg, peephole, licm), simple-loop-unswitch, then(simplifycfg), \
    loop-unroll-full, then(simplifycfg, instsimplify, sroa), gvn, peephole, jump-threading, memcpyopt, dse, adce, \
    loop-deletion, simplifycfg, peephole), function-attrs), \
    elim-avail-extern, globaldce, ipsccp, globalopt, deadargelim, globaldce";

const QUICK_SIMPLIFY: &str = "cgscc(inline, function(sroa, simplifycfg, peephole, early-cse, loop-rotate, licm, \
    adce, simplifycfg), function-attrs), elim-avail-extern, globaldce";

/// What would mislead the inliner, or is wasted on a function that is then inlined.
const LATE: &str = "switch-to-lookup, stack-arguments, function(sroa, then(peephole), \
    lower-constant-intrinsics, then(sccp, simplifycfg), \
    drop-unnecessary-assumes, then(simplifycfg, peephole, jump-threading, simplifycfg, loop-rotate), \
    blend-stack-stores, then(gvn, peephole, dse), \
    flatten-masked, blend-arms, dead-blends, scalarize-uniform, then(peephole, simplifycfg), \
    contiguous-accesses, then(peephole, sroa, gvn), unmask-loads, then(early-cse, flatten-masked), \
    strided-accesses, then(peephole, early-cse), \
    narrow-arithmetic, licm, indvars, then(peephole, licm), loop-idiom, then(adce, loop-deletion), loop-vectorize, interleave-gangs, \
    loop-unroll, then(simplifycfg, early-cse, peephole), adce, simplifycfg, sink, tailcallelim)";

/// Comes before the passes that would drop or move the assumptions about vtables.
const DEVIRTUALIZE: &str = "wholeprogramdevirt, lowertypetests";

/// Comes before the inliner, which judges functions better once constants and dead code have crossed calls.
const WHOLE_PROGRAM: &str = "globaldce, attributor, globalopt";

/// After each round of `ipsccp`, on the functions that it changed.
pub(crate) const AFTER_NEW_CONSTANTS: &str = "peephole, sccp, simplifycfg, peephole, simplifycfg";

pub(crate) const BEFORE_NATIVE: &str = "test-adjacent, transpose-gathers, then(dce), \
    lower-gathers, then(early-cse), vector-division, then(early-cse), lower-masked-accesses, widen-masks, then(dce)";

pub(crate) const BEFORE_CPP: &str =
    "function(index-gathers, then(early-cse), vector-division, then(early-cse)), globaldce";

impl Level {
    pub const NAMES: [(&str, Level); 6] = [
        ("O0", Level::O0),
        ("O1", Level::O1),
        ("O2", Level::O2),
        ("O3", Level::O3),
        ("Os", Level::Os),
        ("Oz", Level::Oz),
    ];

    pub(crate) fn stages(self) -> &'static [&'static str] {
        match self {
            Level::O0 => &[LOWER, "always-inline, globaldce"],
            Level::O1 => &[LOWER, EARLY, QUICK_SIMPLIFY, LATE],
            _ => &[LOWER, EARLY, SIMPLIFY, LATE],
        }
    }

    pub(crate) fn link_time_stages(self) -> &'static [&'static str] {
        match self {
            Level::O0 => &[LOWER, DEVIRTUALIZE],
            Level::O1 => &[LOWER, EARLY, DEVIRTUALIZE, QUICK_SIMPLIFY, LATE],
            _ => &[LOWER, EARLY, DEVIRTUALIZE, WHOLE_PROGRAM, SIMPLIFY, LATE, "mergefunc, globaldce"],
        }
    }

    pub(crate) fn goal(self) -> Goal {
        match self {
            Level::O3 => Goal::MostSpeed,
            Level::Os => Goal::Size,
            Level::Oz => Goal::LeastSize,
            Level::O0 | Level::O1 | Level::O2 => Goal::Speed,
        }
    }
}
