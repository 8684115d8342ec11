//! The standard pipelines as one table, and the reasons for its order.
//!
//! Passes for SPMD code run on no other. A pass is skipped on a function that has not changed since that pass last saw
//! it. A pass that changes one leaves a [`Mess`](crate::passes::Mess), and a `TIDY` row runs only the passes that clear
//! up what has been left.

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

impl Level {
    pub const NAMES: [(&str, Level); 6] = [
        ("O0", Level::O0),
        ("O1", Level::O1),
        ("O2", Level::O2),
        ("O3", Level::O3),
        ("Os", Level::Os),
        ("Oz", Level::Oz),
    ];

    pub(crate) fn goal(self) -> Goal {
        match self {
            Level::O3 => Goal::MostSpeed,
            Level::Os => Goal::Size,
            Level::Oz => Goal::LeastSize,
            Level::O0 | Level::O1 | Level::O2 => Goal::Speed,
        }
    }

    pub(crate) fn part(self, is_link_time: bool) -> Parts {
        let (plain, at_link_time) = match self {
            Level::O0 => (PLAIN_O0, LINK_O0),
            Level::O1 => (PLAIN_O1, LINK_O1),
            Level::O2 | Level::O3 | Level::Os | Level::Oz => (PLAIN_O2, LINK_O2),
        };
        (if is_link_time { at_link_time } else { plain }) | if self == Level::O3 { O3 } else { 0 }
    }
}

/// A set of the pipelines that are made from the table.
pub(crate) type Parts = u16;
const PLAIN_O0: Parts = 1;
const PLAIN_O1: Parts = 1 << 1;
const PLAIN_O2: Parts = 1 << 2;
const LINK_O0: Parts = 1 << 3;
const LINK_O1: Parts = 1 << 4;
const LINK_O2: Parts = 1 << 5;
/// After each round of a module pass that spreads constants, on the functions that it changed.
pub(crate) const NEW_CONSTANTS: Parts = 1 << 6;
pub(crate) const SANITIZE: Parts = 1 << 7;
pub(crate) const NATIVE: Parts = 1 << 8;
pub(crate) const CPP: Parts = 1 << 9;
/// With [`NATIVE`], where the code generator is LLVM's.
pub(crate) const LLVM: Parts = 1 << 10;

/// With [`NATIVE`], where it is ours, and optimizes.
pub(crate) const OWN: Parts = 1 << 11;
/// Besides the rows of `O2`.
const O3: Parts = 1 << 12;

const O1_ONLY: Parts = PLAIN_O1 | LINK_O1;
const O2: Parts = PLAIN_O2 | LINK_O2;
const O1: Parts = O1_ONLY | O2;
const ALL: Parts = PLAIN_O0 | LINK_O0 | O1;
const LINK: Parts = LINK_O0 | LINK_O1 | LINK_O2;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Row {
    Run(&'static str),
    /// Only on a function that the last `Run` changed.
    Again(&'static str),
    Tidy,
}

use Row::{Again, Run, Tidy as TIDY};

#[rustfmt::skip]
const TABLE: &[(Parts, Row)] = &[
    (ALL, Run("lower-intrinsics")),
    (ALL, Run("coro-split")),
    (ALL, Run("flush-to-zero")),
    (PLAIN_O0, Run("always-inline")),
    (PLAIN_O0, Run("globaldce")),

    // Functions become small before the inliner judges them, and constants cross calls.
    (O1, Run("inferattrs")),
    (O1, Run("globaldce")),
    (O1, Run("sroa")),
    (O1, Run("lower-expect")),
    (O1, Run("simplifycfg")),
    (O1, Run("peephole")),
    (O1, Run("early-cse")),
    (O1, Run("simplifycfg")),
    (O1, Run("globalopt")),
    (O1, Run("ipsccp")),
    (O1, Run("clone-all-lanes")),
    (O1, Run("deadargelim")),
    (LINK, Run("wholeprogramdevirt")),
    (LINK, Run("lowertypetests")),
    (LINK_O2, Run("globaldce")),
    (LINK_O2, Run("attributor")),
    (LINK_O2, Run("globalopt")),

    // From here to `function-attrs`, each function is finished before its callers start.
    (O1, Run("inline")),
    (O1, Run("sroa")),
    (O1, Run("simplifycfg")),
    (O1, Run("peephole")),
    (O1, Run("early-cse")),
    (O2, Run("tail-recursion")),
    (O2, Run("flags-to-masks")),
    (O2, Run("flatten-masked")),
    (O2, TIDY),
    (O2, Again("blend-arms")),
    (O2, Run("dead-blends")),
    (O2, Run("scalarize-uniform")),
    (O2, TIDY),
    (O2, Run("contiguous-accesses")),
    (O2, TIDY),
    (O2, Again("scalarize-uniform")),
    (O2, Again("contiguous-accesses")),
    (O2, Run("jump-threading")),
    (O2, Run("simplifycfg")),
    (O2, Run("licm")),
    (O1, Run("loop-rotate")),
    (O2, TIDY),
    (O2, Again("licm")),
    (O1_ONLY, Run("licm")),
    (O2, Run("simple-loop-unswitch")),
    (O2, TIDY),
    (O2, Run("final-values")),
    (O2, TIDY),
    (O2, Again("final-values")),
    (O2, Run("loop-crc")),
    (O2, TIDY),
    (O2, Run("loop-unroll-full")),
    (O2, TIDY),
    (O2, Again("loop-unroll-full")),
    (O2, TIDY),
    (O2, Run("gvn")),
    (O2, Run("constraint-elimination")),
    (O2, Run("peephole")),
    (O2, Run("jump-threading")),
    (O2, Run("memcpyopt")),
    (O2, Run("dse")),
    (O1, Run("adce")),
    (O2, TIDY),
    (O2, Run("loop-deletion")),
    (O1, Run("simplifycfg")),
    (O1, Run("instcombine")),
    (O1, Run("function-attrs")),

    (O1, Run("elim-avail-extern")),
    (O1, Run("globaldce")),
    (O2, Run("ipsccp")),
    (O2, Run("clone-all-lanes")),
    (O2, Run("globalopt")),
    (O2, Run("deadargelim")),
    (O2, Run("plain-library-calls")),
    (O2, Run("align-arrays")),
    (O2, Run("globaldce")),
    (O3, Run("argpromotion")),

    // What would mislead the inliner, or is wasted on a function that is then inlined.
    (O1, Run("switch-to-lookup")),
    (O1, Run("stack-arguments")),
    (O1, Run("sroa")),
    (O3, Run("peephole")),
    (O3, Run("early-cse")),
    (O1, Run("lower-constant-intrinsics")),
    (O1, Again("sccp")),
    (O1, Run("drop-unnecessary-assumes")),
    (O1, TIDY),
    (O1, Again("jump-threading")),
    (O1, Again("simplifycfg")),
    (O1, Again("loop-rotate")),
    (O1, Run("blend-stack-stores")),
    (O1, Again("gvn")),
    (O1, Again("peephole")),
    (O1, Again("dse")),
    (O1, Run("flags-to-masks")),
    (O1, Again("peephole")),
    (O1, Run("flatten-masked")),
    (O1, Run("blend-arms")),
    (O1, Run("dead-blends")),
    (O1, Run("scalarize-uniform")),
    (O1, TIDY),
    (O1, Run("version-accesses")),
    (O1, Run("choose-vectors")),
    (O1, Run("contiguous-accesses")),
    (O1, TIDY),
    (O1, Again("blend-stack-stores")),
    (O1, Again("gvn")),
    (O1, Run("merge-masked-stores")),
    (O1, Again("flatten-masked")),
    (O1, Run("unmask-loads")),
    (O1, Again("early-cse")),
    (O1, Again("flatten-masked")),
    (O1, Run("strided-accesses")),
    (O1, TIDY),
    (O1, Run("narrow-arithmetic")),
    (O2, Run("unroll-inner-loops")),
    (O2, TIDY),
    (O2, Run("constraint-elimination")),
    (O2, TIDY),
    (O2, Run("share-reciprocals")),
    (O1, Run("licm")),
    (O1, Run("indvars")),
    (O1, TIDY),
    (O1, Again("licm")),
    (O1, Run("loop-idiom")),
    (O1, Again("adce")),
    (O1, Again("loop-deletion")),
    (O2, Again("peephole")),
    (O2, Again("simplifycfg")),
    (O2, Again("peephole")),
    (O2, Run("loop-distribute")),
    (O2, Again("loop-deletion")),
    (O2, Again("simplifycfg")),
    (O1, Run("loop-vectorize")),
    (O1, Again("adce")),
    (O1, Again("vector-combine")),
    (O2, Again("infer-alignment")),
    (O2, Again("simplifycfg")),
    (O2, Run("loop-load-elim")),
    (O2, Run("slp-vectorizer")),
    (O3, Run("reassociate")),
    (O3, Again("licm")),
    (O1, Run("interleave-gangs")),
    (O1, Run("loop-unroll")),
    (O1, TIDY),
    (O1, Run("adce")),
    (O1, Run("simplifycfg")),
    (O1, Run("sink")),
    (O2, Run("merge-tails")),
    (O2, Again("simplifycfg")),
    (O2, Run("div-rem-pairs")),
    (O1, Run("tailcallelim")),
    (O2, Run("prefetch-heaps")),
    (O2, Run("flip-signs")),
    (O2, Run("guess-branches")),
    (O2, Run("constmerge")),
    (LINK_O2, Run("mergefunc")),
    (LINK_O2, Run("globaldce")),

    (SANITIZE, Run("sanitize-accesses")),

    // The IR takes the shape that a back end needs.
    (NATIVE, Run("test-strides")),
    (NATIVE, Again("sink")),
    (NATIVE, Run("contiguous-accesses")),
    (NATIVE, Run("strided-accesses")),
    (NATIVE, Run("merge-narrow-accesses")),
    (NATIVE, Again("contiguous-accesses")),
    (NATIVE, TIDY),
    (NATIVE, Run("test-adjacent")),
    (NATIVE, Run("transpose-gathers")),
    (NATIVE, Run("lower-gathers")),
    (NATIVE, Run("split-permutes")),
    (CPP, Run("index-gathers")),
    (NATIVE | CPP, Run("vector-division")),
    (NATIVE | CPP, TIDY),
    (NATIVE, Run("extract-from-memory")),
    (NATIVE, Run("lower-masked-accesses")),
    (LLVM, Run("widen-masks")),
    (NATIVE, Again("dce")),
    (OWN, Run("hoist-arithmetic")),
    (OWN, Run("loop-reduce")),
    (OWN, Again("adce")),
    (LLVM, Run("reduce-long-loops")),
    (CPP, Run("globaldce")),

    (NEW_CONSTANTS, Run("peephole")),
    (NEW_CONSTANTS, Run("sccp")),
    (NEW_CONSTANTS, Run("simplifycfg")),
    (NEW_CONSTANTS, Run("peephole")),
    (NEW_CONSTANTS, Run("simplifycfg")),
];

pub(crate) fn rows(part: Parts) -> impl Iterator<Item = Row> {
    TABLE.iter().filter(move |row| row.0 & part != 0).map(|row| row.1)
}

#[cfg(test)]
mod order;
