//! Why the table has its order. Each rule holds in every pipeline that has both of its passes.

use super::{CPP, LLVM, Level, NATIVE, Row, rows};
use Rule::{AllBefore, FollowedBy, Precedes};

#[derive(Debug)]
enum Rule {
    /// The first pass has run before the second first does.
    Precedes,
    /// The second pass runs after the first last does.
    FollowedBy,
    /// Every run of the first pass comes before every run of the second.
    AllBefore,
}

#[rustfmt::skip]
const RULES: &[(&str, Rule, &str, &str)] = &[
    ("coro-split", AllBefore, "sroa", "no other pass knows that a coroutine suspends"),
    ("lower-intrinsics", AllBefore, "inline", "a function is instrumented as itself, not as part of its caller"),
    ("flush-to-zero", AllBefore, "inline", "only the call from the host changes the mode"),
    ("inferattrs", Precedes, "early-cse", "a library call without attributes hides all memory"),
    ("lower-expect", Precedes, "simplifycfg", "weights decide which branches become selects"),
    ("peephole", Precedes, "inline", "the inliner judges by size"),
    ("ipsccp", Precedes, "clone-all-lanes", "a function that all callers give all lanes needs no second copy"),
    ("clone-all-lanes", FollowedBy, "deadargelim", "a copy no longer reads its mask"),
    ("ipsccp", FollowedBy, "globaldce", "constants decide branches, and so calls die"),
    ("wholeprogramdevirt", AllBefore, "inline", "direct calls can be inlined"),
    ("wholeprogramdevirt", AllBefore, "lowertypetests", "it reads the tests that the other spells out"),
    ("lowertypetests", AllBefore, "drop-unnecessary-assumes", "type tests are assumptions"),
    ("share-reciprocals", FollowedBy, "licm", "a reciprocal of what a loop does not change leaves the loop"),
    ("inline", FollowedBy, "sroa", "a variable whose address was passed can now be split"),
    ("flatten-masked", Precedes, "dead-blends", "a test of a mask counts as a look at its lanes"),
    ("scalarize-uniform", Precedes, "contiguous-accesses", "an address is taken apart only as far as its splats"),
    ("contiguous-accesses", FollowedBy, "licm", "loads can be moved and merged, and gathers cannot"),
    ("tail-recursion", AllBefore, "loop-rotate", "its loop is one like any other"),
    ("licm", Precedes, "simple-loop-unswitch", "a condition counts as invariant once it is outside"),
    ("loop-rotate", Precedes, "loop-unroll-full", "unrolling counts the test at the foot"),
    ("loop-unroll-full", FollowedBy, "sroa", "unrolling makes indices constant"),
    ("unroll-inner-loops", AllBefore, "loop-vectorize", "a loop around a short one is then innermost"),
    ("gvn", Precedes, "unroll-inner-loops", "an iterator in memory has a count only when its start is known"),
    ("final-values", AllBefore, "constraint-elimination", "a length that a loop has counted bounds later ones"),
    ("gvn", Precedes, "constraint-elimination", "two loads of one length must be one value"),
    ("constraint-elimination", AllBefore, "indvars", "a counter is widened only with the flags that it adds"),
    ("constraint-elimination", AllBefore, "loop-vectorize", "fewer exits are left to count"),
    ("memcpyopt", Precedes, "dse", "a bypassed copy leaves a write that nothing reads"),
    ("dse", Precedes, "loop-deletion", "a loop with a dead store still has an effect"),
    ("function-attrs", AllBefore, "elim-avail-extern", "a borrowed body may be inlined until then"),
    ("inline", AllBefore, "switch-to-lookup", "a constant argument folds a switch, and not a table"),
    ("loop-crc", AllBefore, "loop-unroll-full", "it needs the loop"),
    ("loop-crc", AllBefore, "switch-to-lookup", "its table is only a vector until then"),
    ("inline", AllBefore, "lower-constant-intrinsics", "a size is known only in the caller"),
    ("inline", AllBefore, "loop-vectorize", "the copy would count towards the callee's size"),
    ("stack-arguments", AllBefore, "blend-stack-stores", "it reads the marks"),
    ("version-accesses", FollowedBy, "contiguous-accesses", "it only makes addresses regular"),
    ("contiguous-accesses", Precedes, "strided-accesses", "a stride of one element needs no shuffle"),
    ("narrow-arithmetic", AllBefore, "interleave-gangs", "narrow lanes let several gangs share a register"),
    ("loop-idiom", AllBefore, "loop-vectorize", "the library fills and copies faster"),
    ("loop-vectorize", AllBefore, "loop-unroll", "unrolled accesses are no longer adjacent from round to round"),
    ("interleave-gangs", AllBefore, "loop-unroll", "an unrolled loop is marked as finished"),
    ("loop-vectorize", AllBefore, "reassociate", "it drops the promises that indices do not wrap"),
    ("argpromotion", FollowedBy, "early-cse", "a caller often has the values that it now loads"),
    ("licm", AllBefore, "sink", "hoisting would undo it"),
    ("peephole", Precedes, "instcombine", "the search is costly, so it sees only what has survived everything else"),
    ("test-strides", FollowedBy, "strided-accesses", "it only makes addresses regular"),
    ("merge-narrow-accesses", AllBefore, "transpose-gathers", "a row is made of words"),
    ("lower-gathers", AllBefore, "split-permutes", "a small table is read by a permutation"),
    ("test-adjacent", AllBefore, "lower-gathers", "only a gather that is still whole can be tested"),
    ("transpose-gathers", AllBefore, "lower-gathers", "as for the test"),
    ("test-adjacent", AllBefore, "lower-masked-accesses", "it makes masked accesses"),
    ("lower-masked-accesses", AllBefore, "widen-masks", "it reads masks as bits, and wide masks hide no poison"),
];

#[test]
fn the_table_keeps_each_rule() {
    let levels = Level::NAMES.iter().flat_map(|row| [false, true].map(|is_link_time| row.1.part(is_link_time)));
    let name = |row| if let Row::Run(name) | Row::Again(name) = row { Some(name) } else { None };
    let pipelines: Vec<Vec<&str>> =
        levels.chain([NATIVE | LLVM, CPP]).map(|part| rows(part).filter_map(name).collect()).collect();
    for (first, rule, second, reason) in RULES {
        let ends = |pipeline: &[&str], pass: &str| {
            pipeline.iter().position(|&name| name == pass).zip(pipeline.iter().rposition(|&name| name == pass))
        };
        let pairs: Vec<_> =
            pipelines.iter().filter_map(|pipeline| ends(pipeline, first).zip(ends(pipeline, second))).collect();
        assert!(!pairs.is_empty(), "no pipeline has both `{first}` and `{second}`");
        for (a, b) in pairs {
            let holds = match rule {
                Precedes => a.0 < b.0,
                FollowedBy => a.1 < b.1,
                AllBefore => a.1 < b.0,
            };
            assert!(holds, "`{first}` {rule:?} `{second}`: {reason}");
        }
    }
}
