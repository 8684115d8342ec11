//! `slp-vectorizer`: does alike operations of one block together, in lanes.
//!
//! ```text
//! to[0] = a[0] + b[0];  to[1] = a[1] + b[1];        to[0..2] = a[0..2] + b[0..2];
//! ```
//!
//! A tree grows through operands that are alike: from stores to adjacent addresses, the lanes of a vector, the phis of a
//! loop, the terms of a long sum, the two sides of an operation, two divisions, or what adjacent loads lead to. It is
//! made if it costs less than the scalars that it frees.

mod carried;
mod columns;
mod divisions;
mod ordered;
mod places;
mod stores;
mod tree;
mod upwards;

use lanewright_analysis::{Address, Aliases};
use lanewright_ir::{AttrKind, BinOp, Block, Call, Flags, Inst, Intrinsic, Name, Op, Type, Value};
use lanewright_transform::Editor;
use places::Places;
use rustc_hash::FxHashMap;
use tree::Tree;

/// The most terms of a sum that are looked at.
const MAX_TERMS: usize = 64;
const MIN_TERMS: usize = 4;
/// Joining the lanes takes this much for each halving.
const HALVING: i32 = 2;
/// Two lanes that are taken apart again wait for the shuffles, so they must gain more than this.
const TWIN_MARGIN: i32 = 4;
const LOAD_MARGIN: i32 = 2;
const MAX_TWINS: usize = 16;

/// The numbers of lanes to try, most first.
fn widths(f: &Editor, ty: Type) -> impl Iterator<Item = usize> + Clone + use<> {
    let most = (u64::from(f.cpu().preferred_register_bits()) / f.cx.size_in_bits(ty)) as usize;
    std::iter::successors(Some(most), |lanes| Some(lanes / 2)).take_while(|&lanes| lanes >= 2)
}

/// The type that a load or a store moves, and its address.
fn access(f: &Editor, inst: Inst) -> Option<(Type, Value)> {
    match (f.op(inst), f.operands(inst)) {
        (Op::Load(how), &[pointer]) if how.is_plain() => Some((f.type_of(inst), pointer)),
        (Op::Store(how), &[value, pointer]) if how.is_plain() => Some((f.type_of(value), pointer)),
        _ => None,
    }
}

fn runs_of_stores(f: &Editor, block: Block) -> Vec<Vec<Inst>> {
    runs(f, block, |op, ty| matches!(op, Op::Store(_)) && tree::is_element(f, ty))
}

/// The block's runs of accesses to adjacent addresses, each from the lowest.
fn runs(f: &Editor, block: Block, is_wanted: impl Fn(Op, Type) -> bool) -> Vec<Vec<Inst>> {
    let is_seed = |&(inst, (ty, _)): &(Inst, (Type, Value))| {
        is_wanted(f.op(inst), ty) && f.metadata(inst, Name::NONTEMPORAL).is_none()
    };
    let accesses = Vec::from_iter(f.insts(block).filter_map(|inst| Some((inst, access(f, inst)?))).filter(is_seed));
    if accesses.len() < 2 {
        return Vec::new();
    }
    let (mut numbers, mut groups) = (FxHashMap::default(), Vec::<Vec<(i64, Inst)>>::new());
    for (inst, (ty, pointer)) in accesses {
        let address = f.view().address(pointer);
        let (offset, key) = (address.offset, (Address { offset: 0, ..address }, ty));
        let number = *numbers.entry(key).or_insert(groups.len());
        groups.resize(groups.len().max(number + 1), Vec::new());
        groups[number].push((offset, inst));
    }
    let mut runs = Vec::new();
    for mut group in groups.into_iter().filter(|group| group.len() > 1) {
        let size = access(f, group[0].1).map_or(0, |(ty, _)| f.cx.store_size(ty)) as i64;
        group.sort_by_key(|entry| entry.0);
        let adjacent = group.chunk_by(|low, high| high.0.wrapping_sub(low.0) == size).filter(|run| run.len() > 1);
        runs.extend(adjacent.map(|run| Vec::from_iter(run.iter().map(|entry| entry.1))));
    }
    runs
}

/// The intrinsic that joins lanes as `inst` joins its operands, in any order.
fn reduction(f: &Editor, inst: Inst) -> Option<Intrinsic> {
    match f.op(inst) {
        Op::Binary(BinOp::FAdd) => f.flags(inst).has(Flags::REASSOC | Flags::NSZ).then_some(Intrinsic::ReduceFAdd),
        Op::Binary(BinOp::Add) => Some(Intrinsic::ReduceAdd),
        Op::Binary(BinOp::Or) => Some(Intrinsic::ReduceOr),
        Op::Binary(BinOp::And) => Some(Intrinsic::ReduceAnd),
        Op::Binary(BinOp::Xor) => Some(Intrinsic::ReduceXor),
        Op::Select if f.view().as_logical(inst.into(), true).is_some() => Some(Intrinsic::ReduceAnd),
        Op::Select if f.view().as_logical(inst.into(), false).is_some() => Some(Intrinsic::ReduceOr),
        Op::Intrinsic(Intrinsic::SMin, _) => Some(Intrinsic::ReduceSMin),
        Op::Intrinsic(Intrinsic::SMax, _) => Some(Intrinsic::ReduceSMax),
        Op::Intrinsic(Intrinsic::UMin, _) => Some(Intrinsic::ReduceUMin),
        Op::Intrinsic(Intrinsic::UMax, _) => Some(Intrinsic::ReduceUMax),
        _ => None,
    }
}

fn is_link(f: &Editor, inst: Inst, root: Inst) -> bool {
    f.has_one_use(inst) && f.block_of(inst) == f.block_of(root) && reduction(f, inst) == reduction(f, root)
}

/// The terms of a sum from left to right, and the operations between them.
fn terms(f: &Editor, root: Inst) -> (Vec<Value>, Vec<Inst>) {
    let (mut work, mut terms, mut links) = (vec![Value::from(root)], Vec::new(), Vec::new());
    while let Some(value) = work.pop() {
        match value.as_inst().filter(|&inst| inst == root || (links.len() < MAX_TERMS && is_link(f, inst, root))) {
            Some(link) => {
                links.push(link);
                let tests = f.view().as_logical(link.into(), reduction(f, link) == Some(Intrinsic::ReduceAnd));
                let (left, right) = tests.unwrap_or((f.operand(link, 0), f.operand(link, 1)));
                work.extend([right, left]);
            }
            None => terms.push(value),
        }
    }
    (terms, links)
}

fn vectorize_sum(f: &mut Editor, places: &mut Places, aliases: &mut Aliases, root: Inst, reduce: Intrinsic) {
    let ((mut terms, links), ty) = (terms(f, root), f.type_of(root));
    // Alike terms go side by side, in the order in which they are computed.
    let kind =
        |term: &Value| term.as_inst().filter(|&inst| f.block_of(inst) == f.block_of(root)).map(|inst| f.op(inst));
    let Some(usual) =
        terms.iter().map(kind).max_by_key(|&op| terms.iter().filter(|term| op.is_some() && kind(term) == op).count())
    else {
        return;
    };
    terms.sort_by_key(|term| (kind(term) != usual, term.as_inst().map(|inst| places.of(inst))));
    let alike = terms.iter().filter(|term| usual.is_some() && kind(term) == usual).count();
    let most = Some(alike).filter(|&alike| alike >= MIN_TERMS).map(|alike| 1 << alike.ilog2());
    // A test fills a lane as wide as what it compares.
    let compared = terms[0].as_inst().filter(|&test| matches!(f.op(test), Op::ICmp(_) | Op::FCmp(_)));
    let bits = f.cx.size_in_bits(compared.map_or(ty, |test| f.type_of(f.operand(test, 0))));
    let Some(lanes) = most.filter(|&lanes| lanes as u64 * bits <= 4 * u64::from(f.cpu().preferred_register_bits()))
    else {
        return;
    };
    let tree = Tree::grow(f, places, aliases, &[&terms[..lanes]], &[]);
    let outcome = tree.outcome(f, places, &links);
    let registers = f.cpu().registers_for_lanes(bits as u32, lanes as u32);
    let halvings = if ty == Type::I1 { 1 } else { (lanes as u32 / registers).ilog2() };
    let joining = registers as i32 + HALVING * halvings as i32;
    if outcome.gain + lanes as i32 - 1 - joining <= 0 {
        return;
    }
    let (vector, flags) = (tree.emit(f, places, root, &outcome), f.flags(root) & (Flags::REASSOC | Flags::NSZ));
    // A `select` hides the poison of a later test behind an earlier one.
    let hides_poison = links.iter().any(|&link| f.op(link) == Op::Select);
    let op = reduce.reduction_step().filter(|_| hides_poison).unwrap_or(f.op(root));
    let mut b = f.before(root);
    let mut guarded = |value: Value| match b.body.definition(value) {
        _ if !hides_poison => value,
        // LLVM's code generator tests whole registers only where it sees the comparison.
        Some((Op::ICmp(pred), &[left, right])) if pred.is_equality() && value == vector => {
            let [left, right] = [left, right].map(|side| b.freeze(side));
            b.icmp(pred, left, right)
        }
        _ => b.freeze(value),
    };
    let (vector, others) = (guarded(vector), Vec::from_iter(terms[lanes..].iter().copied().map(guarded)));
    let start = (reduce == Intrinsic::ReduceFAdd).then(|| b.cx.float(ty, -0.0).into());
    let joined =
        b.emit(Op::Intrinsic(reduce, Call::PLAIN), flags, ty, &Vec::from_iter(start.into_iter().chain([vector])));
    let total =
        others.into_iter().fold(joined, |total, term| b.emit(op.with_call(Call::PLAIN), flags, ty, &[total, term]));
    f.replace_with_operands(root, total);
}

/// The phis of a loop of one block that are computed alike, in groups, each in the order of that computation.
fn runs_of_phis(f: &Editor, block: Block) -> Vec<Vec<Inst>> {
    if tree::entry_of_loop(f, block).is_none() {
        return Vec::new();
    }
    let mut groups: Vec<Vec<Inst>> = Vec::new();
    let next = |phi: Inst| f.incoming_from(phi, block).and_then(|next| next.as_inst());
    for inst in f.insts(block).filter(|&inst| !f.is_phi(inst) && tree::is_element(f, f.type_of(inst))) {
        // A counter is better left to addresses.
        let is_counter =
            f.operands(inst).iter().any(|operand| operand.is_constant()) && f.cx.float_kind(f.type_of(inst)).is_none();
        let Some(phi) = f.users(inst).find(|&user| f.is_phi(user) && f.block_of(user) == block).filter(|_| !is_counter)
        else {
            continue;
        };
        let is_alike = |group: &&mut Vec<Inst>| {
            next(group[0]).is_some_and(|other| (f.op(other), f.type_of(other)) == (f.op(inst), f.type_of(inst)))
        };
        match groups.iter_mut().find(is_alike) {
            Some(group) => group.push(phi),
            None => groups.push(vec![phi]),
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// Makes the tree of roots that no user takes whole, if it gains more than `margin`.
fn vectorize_roots(
    f: &mut Editor,
    places: &mut Places,
    aliases: &mut Aliases,
    roots: &[&[Value]],
    margin: i32,
) -> bool {
    let tree = Tree::grow(f, places, aliases, roots, &[]);
    let outcome = tree.outcome(f, places, &[]);
    if outcome.gain > margin {
        let vector = tree.emit(f, places, f.terminator(places.block), &outcome);
        roots.iter().copied().flatten().chain([&vector]).for_each(|&value| f.erase_if_dead(value));
    }
    outcome.gain > margin
}

fn vectorize_phis(f: &mut Editor, places: &mut Places, aliases: &mut Aliases, phis: &[Inst]) -> bool {
    let next = Vec::from_iter(phis.iter().filter_map(|&phi| f.incoming_from(phi, places.block)));
    vectorize_roots(f, places, aliases, &[&next], 0)
}

fn vectorize_loads(f: &mut Editor, places: &mut Places, aliases: &mut Aliases, loads: &[Inst]) -> bool {
    let roots = upwards::roots(f, places, loads);
    !roots.is_empty()
        && vectorize_roots(f, places, aliases, &Vec::from_iter(roots.iter().map(Vec::as_slice)), LOAD_MARGIN)
}

/// The scalars with which a chain of insertions that ends here fills a whole vector, and the chain.
fn built_from(f: &Editor, last: Inst) -> Option<(Vec<Value>, Vec<Inst>)> {
    let lanes =
        f.cx.lanes(f.type_of(last)).filter(|lanes| f.op(last) == Op::InsertElement && lanes.is_power_of_two())?;
    let fits = f.cx.size_in_bits(f.type_of(last)) <= f.cpu().preferred_register_bits().into();
    if !fits || lanes < 2 || !tree::is_element(f, f.cx.scalar_type(f.type_of(last))) {
        return None;
    }
    let (mut scalars, mut chain, mut link) = (vec![None; lanes as usize], Vec::new(), Value::from(last));
    for _ in 0..lanes {
        let (Op::InsertElement, &[rest, scalar, lane]) = f.definition(link)? else { return None };
        *scalars.get_mut(usize::try_from(f.cx.as_int(lane)?).ok()?)? = Some(scalar);
        chain.push(link.as_inst().filter(|&link| link == last || f.has_one_use(link))?);
        link = rest;
    }
    Some((scalars.into_iter().collect::<Option<_>>()?, chain))
}

fn vectorize_insertions(f: &mut Editor, places: &mut Places, aliases: &mut Aliases, scalars: &[Value], chain: &[Inst]) {
    let tree = Tree::grow(f, places, aliases, &[scalars], &[]);
    let outcome = tree.outcome(f, places, chain);
    if outcome.gain + chain.len() as i32 - 1 > 0 {
        let vector = tree.emit(f, places, chain[0], &outcome);
        f.replace_with_operands(chain[0], vector);
    }
}

/// The two operands of an operation on floats, if they are computed alike in its block.
fn twins(f: &Editor, inst: Inst) -> Option<[Value; 2]> {
    let (Op::Binary(_) | Op::FCmp(_), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    let (first, second) = (left.as_inst()?, right.as_inst()?);
    // Integers are dear to take out of their lanes again, but a scalar minimum may become a branch.
    let is_bound =
        matches!(f.op(first).intrinsic(), Some(Intrinsic::SMin | Intrinsic::SMax | Intrinsic::UMin | Intrinsic::UMax));
    let is_alike = (is_bound && f.type_of(first) == Type::I32
        || matches!(f.type_of(first), Type::FLOAT | Type::DOUBLE))
        && first != second
        && f.op(first) == f.op(second);
    let is_here = [first, second]
        .iter()
        .all(|&twin| f.block_of(twin) == f.block_of(inst) && !matches!(f.op(twin), Op::Load(_) | Op::Phi));
    (is_alike && is_here).then_some([left, right])
}

fn vectorize_twins(f: &mut Editor, places: &mut Places, aliases: &mut Aliases, user: Inst, twins: [Value; 2]) {
    let tree = Tree::grow(f, places, aliases, &[&twins], &[]);
    let outcome = tree.outcome(f, places, &[user]);
    if outcome.gain > TWIN_MARGIN {
        let vector = tree.emit(f, places, user, &outcome);
        for lane in 0..2 {
            let (old, new) = (f.operand(user, lane), f.before(user).extract_lane(vector, lane as u32));
            f.body.set_operand(user, lane, new);
            f.erase_if_dead(old);
        }
    }
}

/// Offers `try_lanes` the longest pieces of a run that it will take.
fn by_pieces(f: &mut Editor, run: &[Inst], ty: Type, mut try_lanes: impl FnMut(&mut Editor, &[Inst]) -> bool) {
    let (widths, mut rest) = (widths(f, ty), run);
    while rest.len() > 1 {
        let is_taken =
            |&lanes: &usize| rest[..lanes].iter().all(|&inst| f.is_placed(inst)) && try_lanes(f, &rest[..lanes]);
        rest = &rest[widths.clone().filter(|&lanes| lanes <= rest.len()).find(is_taken).unwrap_or(1)..];
    }
}

fn vectorize_block(f: &mut Editor, aliases: &mut Aliases, block: Block) {
    let joins_tests = |inst: Inst| {
        f.type_of(inst) == Type::I1 && matches!(reduction(f, inst), Some(Intrinsic::ReduceAnd | Intrinsic::ReduceOr))
    };
    let is_root = |&inst: &Inst| {
        let has_links =
            || f.operands(inst).iter().filter_map(|operand| operand.as_inst()).any(|inner| is_link(f, inner, inst));
        reduction(f, inst).is_some()
            && has_links()
            && !f.users(inst).any(|user| is_link(f, inst, user))
            && (tree::is_element(f, f.type_of(inst)) || joins_tests(inst))
            && terms(f, inst).0.len() >= MIN_TERMS
    };
    let (runs, sums) = (runs_of_stores(f, block), Vec::from_iter(f.insts(block).filter(is_root)));
    let carried = runs_of_phis(f, block);
    let pairs = Vec::from_iter(f.insts_reversed(block).filter(|&inst| twins(f, inst).is_some()).take(MAX_TWINS));
    let built = Vec::from_iter(f.insts(block).filter(|&inst| built_from(f, inst).is_some()));
    // Integers are dear to take out of their lanes again.
    let loaded = self::runs(f, block, |op, ty| matches!((op, ty), (Op::Load(_), Type::FLOAT | Type::DOUBLE)));
    let has_divisions = f.insts(block).filter(|&inst| divisions::is_slow(f, inst)).nth(1).is_some();
    let in_order = ordered::runs_of_terms(f, block);
    if [&runs, &carried, &loaded, &in_order].iter().all(|seeds| seeds.is_empty())
        && !has_divisions
        && [&sums, &pairs, &built].iter().all(|seeds| seeds.is_empty())
    {
        return;
    }
    let mut places = Places::new(f, block);
    for last in built {
        if let Some((scalars, chain)) = f.is_placed(last).then(|| built_from(f, last)).flatten() {
            vectorize_insertions(f, &mut places, aliases, &scalars, &chain);
        }
    }
    for run in loaded {
        let ty = f.type_of(run[0]);
        by_pieces(f, &run, ty, |f, loads| vectorize_loads(f, &mut places, aliases, loads));
    }
    let mut try_stores = |f: &mut Editor, places: &mut Places, runs: Vec<Vec<Inst>>| {
        for run in runs {
            let ty = f.type_of(f.operand(run[0], 0));
            by_pieces(f, &run, ty, |f, stores| stores::vectorize(f, places, aliases, &[stores]));
        }
    };
    let edits = f.edit_count();
    try_stores(f, &mut places, runs);
    // Stores that did not pay alone may do so with the vectors that later ones have made.
    if f.edit_count() != edits {
        places = Places::new(f, block);
        try_stores(f, &mut places, runs_of_stores(f, block));
    }
    stores::vectorize_together(f, &mut places, aliases);
    for run in carried {
        let ty = f.type_of(run[0]);
        by_pieces(f, &run, ty, |f, phis| vectorize_phis(f, &mut places, aliases, phis));
    }
    for root in sums {
        if let Some(reduce) = f.is_placed(root).then(|| reduction(f, root)).flatten() {
            vectorize_sum(f, &mut places, aliases, root, reduce);
        }
    }
    for run in in_order {
        let ty = f.type_of(run[0]);
        by_pieces(f, &run, ty, |f, terms| {
            let terms = Vec::from_iter(terms.iter().copied().map(Value::from));
            vectorize_roots(f, &mut places, aliases, &[&terms], TWIN_MARGIN)
        });
    }
    for user in pairs {
        if let Some(twins) = f.is_placed(user).then(|| twins(f, user)).flatten() {
            vectorize_twins(f, &mut places, aliases, user, twins);
        }
    }
    for pair in if has_divisions { divisions::pairs(f, block) } else { Vec::new() } {
        if pair.iter().all(|&inst| f.is_placed(inst)) {
            vectorize_roots(f, &mut places, aliases, &[&pair.map(Value::from)], TWIN_MARGIN);
        }
    }
}

pub fn vectorize_straight_code(f: &mut Editor) {
    if f.cpu().has_vectors() && !f.view().has_attr(AttrKind::NoImplicitFloat) {
        let (mut aliases, edits_before) = (Aliases::default(), f.edit_count());
        for block in f.dominators().order().to_vec() {
            let (edits, location) = (f.edit_count(), f.location(f.terminator(block)));
            vectorize_block(f, &mut aliases, block);
            if f.edit_count() != edits {
                f.remark("slp-vectorizer", location, || Ok("SLP vectorized a block".to_owned()));
            }
        }
        if f.edit_count() != edits_before {
            carried::carry_vectors(f);
        }
    }
}
