//! `extract-from-memory`: a lane that memory can give is loaded, which takes no shuffle.

use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, Flags, Inst, Name, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

const MAX_DISTANCE: usize = 1024;

fn has_whole_bytes(f: &Editor, ty: Type) -> bool {
    let element = f.cx.scalar_type(ty);
    8 * f.cx.alloc_size(element) == f.cx.size_in_bits(element)
}

/// A loop that picks lanes of one vector, as `foreach_active` does, has it stored once.
fn store_before_loops(f: &mut Editor) {
    let is_pick = |&inst: &Inst| {
        f.op(inst) == Op::ExtractElement && !f.operands(inst).iter().any(|operand| operand.is_constant())
    };
    let (picks, mut slots) = (Vec::from_iter(f.all_insts().filter(is_pick)), FxHashMap::default());
    for pick in picks {
        let (loops, vector, lane) = (f.loops(), f.operand(pick, 0), f.operand(pick, 1));
        let (ty, element) = (f.type_of(vector), f.type_of(pick));
        let around = loops.loop_of(f.block_of(pick)).filter(|&id| loops.is_invariant(f, id, vector));
        let lanes = f.cx.lanes(ty).filter(|lanes| lanes.is_power_of_two() && has_whole_bytes(f, ty));
        let (Some(above), Some(lanes)) = (around.and_then(|id| f.dominators().parent(loops[id].header)), lanes) else {
            continue;
        };
        let align = f.cx.abi_align(element);
        let slot = *slots.entry((vector, above)).or_insert_with(|| {
            let mut b = f.before_end(above);
            let slot = b.entry_alloca(ty, b.cx.abi_align(ty));
            b.store(vector, slot, align);
            slot
        });
        let mut b = f.before(pick);
        let lane = b.resize(lane, b.cx.index_type(Type::PTR), false);
        let lane = b.freeze(lane);
        let lane = b.binary_int(BinOp::And, lane, lanes - 1);
        let pointer = b.gep(Flags::NONE, element, slot, &[lane]);
        let loaded = b.load(element, pointer, align);
        f.body.replace(pick, loaded);
    }
}

/// The one lane of its first operand that a shuffle repeats.
fn repeated_lane(f: &Editor, inst: Inst, vector: Inst) -> Option<u32> {
    let Op::Shuffle(list) = f.op(inst) else { return None };
    let (&first, others) = f.cx.list_items(list).split_first()?;
    let is_own = f.operand(inst, 0) == vector.into() && Some(first) < f.cx.lanes(f.type_of(vector));
    (is_own && others.iter().all(|&lane| lane == first)).then_some(first)
}

/// AVX repeats a word from memory as quickly as it loads.
fn broadcast_from_memory(f: &mut Editor) {
    for load in f.all_insts().filter(|&inst| matches!(f.op(inst), Op::Load(_))).collect::<Vec<_>>() {
        let (Op::Load(access), ty) = (f.op(load), f.type_of(load)) else { continue };
        let size = f.cx.size_in_bits(f.cx.scalar_type(ty)) / 8;
        if !access.is_plain() || !f.cx.is_vector(ty) || !matches!(size, 4 | 8) {
            continue;
        }
        let is_near = |user: Inst| f.block_of(user) == f.block_of(load);
        let splats = f.users(load).filter(|&user| is_near(user) && f.operands(user).get(1) != Some(&load.into()));
        let splats = Vec::from_iter(splats.filter_map(|user| Some((user, repeated_lane(f, user, load)?))));
        // One stays beside its use unless something may write between.
        let later = std::iter::successors(f.next_inst(load), |&inst| f.next_inst(inst)).take(MAX_DISTANCE);
        let unwritten = later.take_while(|&inst| !f.view().memory_effect(inst).writes());
        let free =
            Vec::from_iter(unwritten.filter(|inst| splats.iter().any(|splat| splat.0 == *inst)).take(splats.len()));
        for (user, lane) in splats {
            let is_free = free.contains(&user);
            let (pointer, lanes, element) =
                (f.operand(load, 0), f.cx.lanes(f.type_of(user)).unwrap_or(1), f.cx.scalar_type(ty));
            let mut b = f.before(if is_free { user } else { load });
            let pointer = b.offset(Flags::NONE, pointer, (u64::from(lane) * size) as i64);
            let scalar = b.load(element, pointer, access.align.at_offset(size));
            let splat: Value = b.splat(scalar, lanes);
            f.body.replace(user, splat);
        }
        if f.is_unused(load) {
            f.body.erase(load);
        }
    }
}

/// A vector that is only taken apart into its halves, as for a reduction, is loaded as those.
fn halves_from_memory(f: &mut Editor) {
    for load in f.all_insts().filter(|&inst| matches!(f.op(inst), Op::Load(_))).collect::<Vec<_>>() {
        let (Op::Load(access), ty) = (f.op(load), f.type_of(load)) else { continue };
        let is_split = access.is_plain() && f.metadata(load, Name::NONTEMPORAL).is_none() && has_whole_bytes(f, ty);
        let Some(half) = f.cx.lanes(ty).filter(|_| is_split && f.cx.size_in_bits(ty) >= 256).map(|lanes| lanes / 2)
        else {
            continue;
        };
        let first_lane = |user: Inst| {
            let Op::Shuffle(list) = f.op(user) else { return None };
            let is_own = f.operand(user, 0) == load.into();
            let first =
                [0, half].into_iter().find(|&first| f.cx.list_items(list).iter().copied().eq(first..first + half));
            Some((user, first.filter(|_| is_own)?))
        };
        let Some(halves) = f.users(load).map(first_lane).collect::<Option<Vec<_>>>().filter(|all| all.len() == 2)
        else {
            continue;
        };
        for (user, first) in
            halves.into_iter().filter(|&(user, _)| f.operand(user, 1).is_constant()).collect::<Vec<_>>()
        {
            let (bytes, pointer) = (u64::from(first) * f.cx.alloc_size(f.cx.scalar_type(ty)), f.operand(load, 0));
            let (ty, mut b) = (f.type_of(user), f.before(load));
            let pointer = b.offset(Flags::NONE, pointer, bytes as i64);
            let loaded = b.load(ty, pointer, access.align.at_offset(bytes));
            f.body.replace(user, loaded);
        }
        f.erase_if_dead(load.into());
    }
}

pub fn extract_from_memory(f: &mut Editor) {
    if f.cpu().has(Feature::Avx) {
        halves_from_memory(f);
        broadcast_from_memory(f);
    }
    store_before_loops(f);
}
