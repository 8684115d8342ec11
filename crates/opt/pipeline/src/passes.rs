//! Every pass, a row each.

use crate::Options;
use lanewright_attributor::Scope;
use lanewright_combine as combine;
use lanewright_gpu as gpu;
use lanewright_instrument as instrument;
use lanewright_ipo as ipo;
use lanewright_ir::Module;
use lanewright_link as link;
use lanewright_loops as loops;
use lanewright_scalar as scalar;
use lanewright_transform::Editor;
use lanewright_vector as vector;

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Function(fn(&mut Editor)),
    Module(fn(&mut Module)),
    /// A module pass that flags steer.
    Configured(fn(&mut Module, &Options)),
    /// A module pass that refuses what it does not support.
    Lowering(fn(&mut Module) -> Result<(), String>),
    /// Callees first, as are the next.
    Inline(ipo::Policy),
    DeduceAttributes,
    /// A module pass that has the functions it changes cleaned up between its rounds.
    Rounds(fn(&mut Module, ipo::Simplify) -> Result<(), String>),
}

/// A set of the kinds of needless code that a pass leaves in a function that it changes.
pub(crate) type Mess = u8;
const BRANCHES: Mess = 1;
const FOLDS: Mess = 1 << 1;
const COPIES: Mess = 1 << 2;
const SLOTS: Mess = 1 << 3;

/// What clears up each kind, in the order in which they run.
pub(crate) const CLEANERS: [(Mess, &str); 4] =
    [(BRANCHES, "simplifycfg"), (FOLDS, "peephole"), (COPIES, "early-cse"), (SLOTS, "sroa")];

pub struct Pass {
    /// The name, then older names and those of LLVM's passes that this one stands in for.
    pub names: &'static [&'static str],
    pub summary: &'static str,
    pub(crate) action: Action,
    pub(crate) leaves: Mess,
    /// Whether it runs only on code that came from ISPC.
    pub(crate) is_spmd: bool,
    /// Whether it changes nothing, and is there for an [`Observer`](crate::Observer) to print something.
    pub is_report: bool,
}

impl Pass {
    const fn leaves(self, leaves: Mess) -> Pass {
        Pass { leaves, ..self }
    }

    const fn spmd(self) -> Pass {
        Pass { is_spmd: true, ..self }
    }
}

const fn function(names: &'static [&'static str], run: fn(&mut Editor), summary: &'static str) -> Pass {
    special(names, Action::Function(run), summary)
}

const fn module(names: &'static [&'static str], run: fn(&mut Module), summary: &'static str) -> Pass {
    special(names, Action::Module(run), summary)
}

const fn configured(names: &'static [&'static str], run: fn(&mut Module, &Options), summary: &'static str) -> Pass {
    special(names, Action::Configured(run), summary)
}

const fn special(names: &'static [&'static str], action: Action, summary: &'static str) -> Pass {
    Pass { names, summary, action, leaves: 0, is_spmd: false, is_report: false }
}

const fn report(names: &'static [&'static str], summary: &'static str) -> Pass {
    Pass { is_report: true, ..function(names, |_| {}, summary) }
}

fn attributor(module: &mut Module, scope: Scope, options: &Options) {
    let graph = lanewright_attributor::run(module, scope, options.on_dependences.is_some());
    options.on_dependences.into_iter().zip(graph).for_each(|(report, graph)| report(graph));
}

/// Passes of LLVM's standard pipelines that have nothing to do here, and why. They are accepted.
#[rustfmt::skip]
pub static WITHOUT_JOB: &[(&str, &str)] = &[
    ("annotation2metadata", "it serves only `annotation-remarks`"),
    ("annotation-remarks", "annotations are not counted"),
    ("callsite-splitting", "no call is copied into the blocks before it"),
    ("cg-profile", "profiles are not used"),
    ("chr", "profiles are not used"),
    ("coro-elide", "a coroutine's frame is always allocated"),
    ("coro-annotation-elide", "a coroutine's frame is always allocated"),
    ("inject-tli-mappings", "no library of vector functions is called"),
    ("openmp-opt", "calls of OpenMP's library stay as they are"),
    ("openmp-opt-cgscc", "calls of OpenMP's library stay as they are"),
    ("alloc-token", "`llvm.alloc.token.id` is refused before machine code"),
];

#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    function(&["instcombine", "aggressive-instcombine"], combine::combine, "rewrite instructions by rules, folds and a search"),
    function(&["peephole"], combine::apply_rules, "the same, but the search is left to the next `instcombine`"),
    function(&["instsimplify", "constprop", "loop-instsimplify"], combine::simplify_instructions, "peepholes that make no instruction"),
    function(&["mem2reg"], scalar::promote_allocas, "promote whole allocas to SSA values"),
    function(&["sroa", "scalarrepl", "scalarrepl-ssa"], scalar::split_allocas, "split allocas, and promote the parts").leaves(FOLDS),
    function(&["simplifycfg", "simplify-cfg", "loop-simplifycfg"], scalar::simplify_cfg, "simplify the flow graph"),
    function(&["early-cse", "early-cse-memssa"], scalar::number_values_locally, "merge equal values and nearby loads"),
    function(&["gvn", "newgvn"], scalar::number_values, "merge equal values, and forward loads across joins"),
    function(&["correlated-propagation"], scalar::propagate_conditions, "apply what dominating branches show"),
    function(&["sccp"], scalar::propagate_constants, "propagate constants, optimistically").leaves(BRANCHES),
    function(&["reassociate"], scalar::reassociate, "order sums and products so that what varies least meets first"),
    function(&["jump-threading"], scalar::thread_jumps, "skip the branches that an edge decides"),
    function(&["memcpyopt"], scalar::optimize_copies, "shorten chains of copies, and form fills"),
    function(&["dse"], scalar::remove_dead_stores, "remove writes that nothing reads"),
    function(&["dce", "die"], scalar::remove_unused, "remove unused instructions"),
    function(&["adce"], scalar::remove_dead_code, "remove unused instructions and cycles of them"),
    function(&["sink"], scalar::sink_instructions, "move instructions into the branch that uses them"),
    function(&["tail-recursion"], scalar::loop_tail_recursion, "make self-recursion a loop").leaves(BRANCHES | FOLDS),
    function(&["tailcallelim"], scalar::optimize_tail_calls, "mark tail calls, and make self-recursion a loop"),
    function(&["lower-expect"], scalar::lower_expect, "turn llvm.expect into branch weights"),
    function(&["lower-constant-intrinsics"], scalar::lower_constant_intrinsics, "answer is.constant and objectsize")
        .leaves(BRANCHES | FOLDS),
    function(&["drop-unnecessary-assumes"], scalar::drop_assumptions, "remove llvm.assume").leaves(BRANCHES | FOLDS),
    function(&["bdce"], combine::remove_dead_bits, "remove the operations on bits that nothing depends on"),
    function(&["mldst-motion"], scalar::merge_stores, "store once what the arms of a branch each store"),
    function(&["merge-tails"], scalar::merge_tails, "do once what the blocks before a join end in").leaves(BRANCHES),
    function(&["guess-branches"], scalar::guess_branches, "weigh the branches that lead to a call as less likely"),
    function(&["flip-signs"], scalar::flip_signs, "negate a float on a condition without a branch"),
    function(&["div-rem-pairs"], scalar::pair_divisions, "divide once for a quotient and its remainder"),
    function(&["share-reciprocals"], scalar::share_reciprocals, "divide once by one value, where flags allow it"),
    function(&["float2int"], scalar::compute_on_integers, "compute on integers what floats hold exactly").leaves(FOLDS),
    function(&["libcalls-shrinkwrap"], scalar::guard_errno_calls, "skip the math calls that only might set errno"),
    function(&["infer-alignment"], scalar::infer_alignment, "align accesses as their addresses are"),
    function(&["alignment-from-assumptions"], scalar::align_by_assumptions, "align accesses as llvm.assume says"),
    function(&["move-auto-init"], scalar::delay_automatic_initialization, "fill a variable only on the way to its use"),
    function(&["speculative-execution"], scalar::speculate_arms, "run the cheap start of an arm before its branch"),
    function(&["speculative-execution<only-if-divergent-target>"], scalar::speculate_divergent_arms, "the same, only on a GPU"),
    function(&["loop-sink"], scalar::sink_into_cold_blocks, "move invariants into the cold block that uses them"),
    function(&["transform-warning"], loops::report_unmet_requests, "warn of the loop hints that no pass has met"),
    function(&["lcssa"], scalar::close_loops, "let values leave loops only through phis"),
    function(&["instnamer"], scalar::name_values, "name the values and blocks that have no name"),
    function(&["reg2mem"], scalar::demote_registers, "pass values between blocks through the stack"),
    function(&["lower-switch", "lowerswitch"], scalar::lower_switches, "make switches trees of branches"),
    function(&["break-crit-edges"], scalar::split_critical_edges, "put a block on each critical edge"),
    function(&["mergereturn"], scalar::merge_returns, "return from one block"),
    function(&["unreachableblockelim"], |f| f.remove_unreachable_blocks(), "remove the blocks that cannot be reached"),
    report(&["aa-eval"], "print what alias analysis says of each pair of accesses"),
    report(&["print"], "print each function"),
    report(&["print<domtree>"], "print the tree of dominators"),
    report(&["print<loops>"], "print the loops"),
    report(&["print<scalar-evolution>"], "print the recurrences, and how often each loop goes round"),
    report(&["dot-cfg"], "write each flow graph for Graphviz, to `.FUNCTION.dot`"),
    report(&["dot-cfg-only"], "the same, without the instructions"),
    function(&["loop-simplify"], |f| drop(f.simplify_loops()), "give loops a preheader, one latch and their own exits"),
    function(&["loop-rotate"], loops::rotate_loops, "make loops test at their foot").leaves(BRANCHES | FOLDS),
    function(&["licm"], loops::hoist_invariants, "hoist invariants, and keep memory in registers through loops"),
    function(&["hoist-arithmetic"], loops::hoist_arithmetic, "hoist only the invariants that read no memory"),
    function(&["loop-reduce"], loops::reduce_strength, "step addresses by counters of bytes"),
    function(&["reduce-long-loops"], loops::reduce_long_loops, "`loop-reduce`, for loops of very many accesses").spmd(),
    function(&["indvars"], loops::simplify_inductions, "widen loop counters, and remove those that have a closed form").leaves(FOLDS),
    function(&["final-values"], loops::replace_final_counts, "compute before a loop how far it will count").leaves(BRANCHES | FOLDS),
    function(&["constraint-elimination"], loops::eliminate_constraints, "decide the tests that a loop's bounds imply").leaves(BRANCHES),
    function(&["simple-loop-unswitch", "loop-unswitch", "extra-simple-loop-unswitch-passes"], loops::unswitch_loops,
        "test invariant conditions before loops").leaves(BRANCHES),
    function(&["loop-idiom"], loops::recognize_idioms, "make loops that fill or copy calls of the library").leaves(FOLDS),
    function(&["loop-distribute"], loops::distribute_loops, "give a walk down columns an outer loop of its own").leaves(BRANCHES),
    function(&["loop-vectorize"], loops::vectorize_loops, "do several rounds of a counted loop at once, in lanes")
        .leaves(BRANCHES | FOLDS | COPIES),
    function(&["slp-vectorizer"], loops::vectorize_straight_code, "do alike operations of a block together, in lanes").leaves(FOLDS),
    function(&["vector-combine"], vector::narrow_arithmetic, "`narrow-arithmetic`, for any function"),
    function(&["loop-load-elim"], loops::carry_stores, "keep in a register what the next round loads"),
    function(&["prefetch-heaps"], loops::prefetch_heaps, "fetch ahead on the way down a tree in an array"),
    function(&["loop-crc"], loops::tabulate_crcs, "look up in a table what a loop computes of a CRC bit by bit").leaves(FOLDS),
    function(&["loop-deletion"], loops::delete_loops, "remove loops that do nothing"),
    function(&["loop-unroll-full"], loops::unroll_fully, "unroll short loops whole").leaves(BRANCHES | FOLDS | SLOTS),
    function(&["unroll-inner-loops"], loops::unroll_inner_loops, "the same, for those inside another").leaves(BRANCHES | FOLDS | SLOTS),
    function(&["loop-unroll"], loops::unroll_partly, "unroll loops, whole or in part").leaves(BRANCHES | FOLDS | COPIES | SLOTS),
    function(&["flatten-masked"], vector::flatten_masked_branches, "remove tests for no lane on that save too little").leaves(FOLDS).spmd(),
    function(&["blend-stack-stores"], vector::blend_stack_stores, "make masked stores to the stack plain ones").spmd(),
    function(&["flags-to-masks"], vector::flags_to_masks, "carry as masks the bools that came from memory").leaves(FOLDS).spmd(),
    function(&["blend-arms"], vector::simplify_blend_arms, "decide earlier blends within the arm of a later one").spmd(),
    function(&["dead-blends"], vector::remove_dead_blends, "remove blends whose inactive lanes are never seen").spmd(),
    function(&["scalarize-uniform"], vector::scalarize_uniform_values, "compute once what all lanes share").leaves(BRANCHES | FOLDS).spmd(),
    function(&["contiguous-accesses"], vector::find_contiguous_accesses, "make gathers and scatters loads and stores")
        .leaves(FOLDS | COPIES | SLOTS).spmd(),
    function(&["version-accesses"], vector::version_accesses, "test before a loop that its indices do not wrap")
        .leaves(FOLDS | COPIES).spmd(),
    function(&["merge-masked-stores"], vector::merge_masked_stores, "store once what both arms of an `if` store").leaves(FOLDS).spmd(),
    function(&["unmask-loads"], vector::unmask_loads, "load whole what was accessed whole before").spmd(),
    function(&["strided-accesses"], vector::combine_strided_accesses, "make strided ones wide accesses and shuffles")
        .leaves(FOLDS | COPIES).spmd(),
    function(&["narrow-arithmetic"], vector::narrow_arithmetic, "compute in 16-bit lanes what needs no more").spmd(),
    function(&["interleave-gangs"], vector::interleave_gangs, "run several gangs of a loop at once, to hide latency")
        .leaves(BRANCHES | FOLDS).spmd(),
    function(&["choose-vectors"], vector::choose_vectors, "blend the few vectors that an index can name")
        .leaves(FOLDS | COPIES | SLOTS).spmd(),
    function(&["test-strides"], vector::test_strides, "test for packed records, and for indices that do not wrap").spmd(),
    function(&["merge-narrow-accesses"], vector::merge_narrow_accesses, "gather neighbouring bytes as a word").leaves(FOLDS).spmd(),
    function(&["split-permutes"], vector::split_permutes, "permute long vectors register by register").leaves(COPIES).spmd(),
    function(&["extract-from-memory"], vector::extract_from_memory, "load the lanes that would take a shuffle").spmd(),
    function(&["test-adjacent"], vector::test_adjacent_gathers, "load whole what is gathered only at an array's edges").spmd(),
    function(&["transpose-gathers"], vector::transpose_gathers, "access a row a lane for adjacent members").leaves(COPIES).spmd(),
    function(&["lower-gathers"], vector::lower_gathers, "shape the remaining ones for the CPU").leaves(COPIES).spmd(),
    function(&["index-gathers"], vector::index_gathers, "only give them one base and 32-bit indices").leaves(COPIES).spmd(),
    function(&["lower-masked-accesses"], vector::lower_masked_accesses, "spell out the masked accesses that the CPU lacks").spmd(),
    function(&["vector-division"], vector::expand_division, "divide vectors of integers without going lane by lane").leaves(COPIES).spmd(),
    function(&["widen-masks"], vector::widen_masks, "carry masks as wide integers, for the code generator").spmd(),
    special(&["inline"], Action::Inline(ipo::Policy::ByCost), "inline the calls where it pays"),
    special(&["always-inline"], Action::Inline(ipo::Policy::OnlyForced), "inline the calls that insist"),
    special(&["function-attrs", "functionattrs"], Action::DeduceAttributes, "deduce attributes, callees first"),
    special(&["ipsccp", "ipconstprop"], Action::Rounds(ipo::propagate_arguments), "propagate constants into and out of functions"),
    special(&["clone-all-lanes"], Action::Rounds(ipo::clone_for_all_lanes), "copy masked functions for callers with all lanes on").spmd(),
    module(&["flush-to-zero"], instrument::flush_subnormals, "set the float mode in the functions that are marked for it").spmd(),
    special(&["sanitize-accesses"], Action::Lowering(instrument::sanitize_accesses), "check accesses against AddressSanitizer's shadow"),
    special(&["coro-split", "coro-early", "coro-cleanup"], Action::Lowering(lanewright_coroutine::lower_coroutines),
        "split coroutines into functions over a frame"),
    module(&["lower-intrinsics", "lower-matrix-intrinsics", "ee-instrument"], ipo::lower_intrinsics,
        "spell out what the code generator cannot"),
    module(&["inferattrs"], ipo::annotate_library_functions, "give C library functions their attributes"),
    special(&["globalopt"], Action::Rounds(ipo::optimize_globals), "find constant and unread globals, and use the fast convention"),
    module(&["plain-library-calls"], ipo::call_plainly, "call `puts`, `calloc` and their like where they do the job"),
    module(&["switch-to-lookup"], ipo::make_switch_tables, "make tables of the switches that choose constants"),
    module(&["stack-arguments"], ipo::mark_stack_arguments, "mark the parameters that point to varying stack variables").spmd(),
    module(&["globaldce"], ipo::remove_dead_globals, "remove unused globals"),
    module(&["deadargelim"], ipo::remove_dead_arguments, "remove unused arguments"),
    module(&["argpromotion"], ipo::promote_arguments, "pass by value what is only read through a pointer"),
    module(&["elim-avail-extern"], ipo::drop_available_externally, "drop definitions that were lent for inlining"),
    module(&["align-arrays"], ipo::align_arrays, "start long global arrays at a cache line"),
    module(&["constmerge"], link::merge_constants, "merge equal constants"),
    module(&["rel-lookup-table-converter"], link::make_tables_relative, "make tables of pointers tables of distances"),
    module(&["rpo-function-attrs"], ipo::deduce_from_callers, "deduce norecurse, callers first"),
    module(&["called-value-propagation"], ipo::list_callees, "list what each call through a pointer can reach"),
    module(&["memprof-remove-attributes"], link::remove_heap_profile, "remove the notes of a heap profile"),
    module(&["strip"], link::strip, "remove debug info and local names"),
    module(&["strip-debug"], Module::strip_debug_info, "remove debug info"),
    configured(&["forceattrs"], |m, o| ipo::force_attributes(m, o.forced_attributes), "apply -force-attribute"),
    configured(&["attributor"], |m, o| attributor(m, Scope::Module, o), "deduce attributes by one fixpoint, and simplify"),
    configured(&["attributor-cgscc"], |m, o| attributor(m, Scope::BottomUp, o), "the same, but nothing goes from callers to callees"),
    configured(&["internalize"], |m, o| link::internalize(m, o.public_names), "make definitions local"),
    configured(&["mergefunc"], |m, o| link::merge_functions(m, o.merge_with_aliases), "merge equal functions"),
    configured(&["wholeprogramdevirt"], |m, o| link::devirtualize(m, o.whole_program_visibility), "resolve virtual calls"),
    module(&["lowertypetests"], link::lower_type_tests, "spell out the tests of type metadata"),
    configured(&["infer-address-spaces"], |m, o| gpu::infer_address_spaces(m, o.default_is_flat), "give GPU accesses their address spaces"),
];
