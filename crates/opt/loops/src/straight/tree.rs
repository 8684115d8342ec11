//! A tree of bundles: scalars that are alike, each to become a lane.
//!
//! A bundle's vector is made where its last scalar stands. Later users of a scalar take its lane out again; with an
//! earlier user the scalar stays, and saves nothing.

use crate::vectorize::operation;
use lanewright_analysis::Aliases;
use lanewright_cpu::{Feature, LANE_MOVE};
use lanewright_ir::{BinOp, Block, Call, Flags, Inst, Intrinsic, ModRef, Op, Type, Use, Value};
use lanewright_transform::Editor;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_NODES: usize = 48;
/// How many instructions an access may pass.
const MAX_DISTANCE: usize = 200;
/// How deep operands are compared, to choose the order of those that commute.
const LOOK_AHEAD: u32 = 2;

pub(super) fn is_element(f: &Editor, ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::FLOAT | Type::DOUBLE)
        || (ty == Type::PTR && !f.cx.is_non_integral(ty))
}

/// The order of a block's instructions. New ones have no place, and join no bundle.
pub(super) struct Places {
    block: Block,
    numbers: FxHashMap<Inst, usize>,
}

impl Places {
    pub fn new(f: &Editor, block: Block) -> Places {
        Places { block, numbers: f.insts(block).zip(1..).collect() }
    }

    pub fn of(&self, inst: Inst) -> usize {
        self.numbers.get(&inst).copied().unwrap_or(0)
    }

    pub fn last(&self, insts: &[Inst]) -> Inst {
        insts.iter().copied().max_by_key(|&inst| self.of(inst)).expect("a bundle has lanes")
    }

    /// Whether each of these accesses may wait for the last. The stores in `later` will be made after all of them.
    pub fn may_meet_at_last(&self, f: &Editor, aliases: &mut Aliases, accesses: &[Inst], later: &[Inst]) -> bool {
        let (view, last) = (f.view(), self.last(accesses));
        accesses.iter().filter(|&&access| access != last).all(|&access| {
            let is_store = matches!(f.op(access), Op::Store(_));
            let Some(place) = view.read_place(access).or_else(|| view.written_place(access)) else { return false };
            let mut passed = std::iter::successors(f.next_inst(access), |&inst| f.next_inst(inst)).take(MAX_DISTANCE);
            let stops = |&inst: &Inst| {
                let effect = if later.contains(&inst) { ModRef::NONE } else { aliases.effect_on(view, inst, &place) };
                inst == last || effect.writes() || (is_store && (effect.reads() || !view.always_continues(inst)))
            };
            passed.find(stops) == Some(last)
        })
    }
}

enum Kind {
    /// Put together from its scalars.
    Gathered,
    /// These lanes of a vector that is there already.
    Reused(Value, Vec<u32>),
    /// The phis that carry the root round its loop.
    Carried,
    /// Loads of adjacent elements: the lowest, and which each lane takes.
    Loaded(Inst, Vec<u32>),
    /// One operation, or two that alternate, on the nodes of the operands.
    Computed(Vec<usize>),
}

struct Node {
    scalars: Vec<Value>,
    kind: Kind,
}

/// Operands come before their users.
pub(super) struct Tree(Vec<Node>);

struct Grower<'a, 'f> {
    f: &'a Editor<'f>,
    places: &'a Places,
    aliases: &'a mut Aliases,
    stores: &'a [Inst],
    phis: &'a [Value],
    nodes: Vec<Node>,
    steps: usize,
}

fn is_alternative(first: Op, other: Op) -> bool {
    let pairs = [[BinOp::Add, BinOp::Sub], [BinOp::FAdd, BinOp::FSub]].map(|pair| pair.map(Op::Binary));
    first == other || pairs.iter().any(|pair| pair.contains(&first) && pair.contains(&other))
}

/// How well `next` would do in the lane after `previous`.
fn likeness(f: &Editor, previous: Value, next: Value, depth: u32) -> u32 {
    match (f.definition(previous), f.definition(next)) {
        _ if previous == next => 3,
        _ if previous.is_constant() && next.is_constant() => 2,
        (Some((Op::Load(_), &[first])), Some((Op::Load(_), &[second]))) => {
            let distance = f.view().address(second).distance_from(&f.view().address(first));
            distance
                .map_or(1, |distance| 2 + 2 * u32::from(distance.unsigned_abs() == f.cx.store_size(f.type_of(next))))
        }
        (Some((op, first)), Some((other, second))) if op == other && op != Op::Phi => {
            let pairs = first.iter().zip(second).take(if depth > 0 { 2 } else { 0 });
            2 + pairs.map(|(&first, &second)| likeness(f, first, second, depth - 1)).sum::<u32>()
        }
        _ => 0,
    }
}

impl Grower<'_, '_> {
    fn loads(&mut self, loads: &[Inst]) -> Option<Kind> {
        let (f, size) = (self.f, self.f.cx.store_size(self.f.type_of(loads[0])) as i64);
        let address = |load: Inst| f.view().address(f.operand(load, 0));
        let (first, is_plain) =
            (address(loads[0]), |load: Inst| matches!(f.op(load), Op::Load(access) if access.is_plain()));
        let distance =
            |&load: &Inst| address(load).distance_from(&first).filter(|bytes| bytes % size == 0 && is_plain(load));
        let distances: Vec<i64> = loads.iter().map(distance).collect::<Option<_>>()?;
        let (lowest, least) = loads.iter().zip(&distances).min_by_key(|pair| pair.1)?;
        let order: Vec<u32> = distances
            .iter()
            .map(|bytes| u32::try_from(bytes.checked_sub(*least)? / size).ok())
            .collect::<Option<_>>()?;
        let count = order.iter().max()? + 1;
        let is_dense = count.is_power_of_two()
            && count as usize <= loads.len()
            && (0..count).all(|element| order.contains(&element));
        (is_dense && self.places.may_meet_at_last(f, self.aliases, loads, self.stores))
            .then_some(Kind::Loaded(*lowest, order))
    }

    fn operations(&mut self, insts: &[Inst]) -> Option<Kind> {
        let (f, op) = (self.f, self.f.op(insts[0]));
        let types = |inst: Inst| f.operands(inst).iter().map(|&operand| f.type_of(operand));
        let is_alike = |(index, &inst): (usize, &Inst)| {
            is_alternative(op.with_call(Call::PLAIN), f.op(inst).with_call(Call::PLAIN))
                && types(inst).eq(types(insts[0]))
                && !insts[..index].contains(&inst)
        };
        let has_lanes = types(insts[0]).all(|ty| is_element(f, ty) || ty == Type::I1) && !matches!(op, Op::Gep(_));
        let is_movable = f.view().is_lanewise(insts[0]) && insts.iter().all(|&inst| f.view().is_speculatable(inst));
        if !has_lanes || !is_movable || !insts.iter().enumerate().all(is_alike) {
            return None;
        }
        let mut rows: Vec<Vec<Value>> = insts.iter().map(|&inst| f.operands(inst).to_vec()).collect();
        for lane in (1..rows.len()).filter(|&lane| f.op(insts[lane]).is_commutative()) {
            let score = |order: [usize; 2]| {
                (0..2).map(|side| likeness(f, rows[lane - 1][side], rows[lane][order[side]], LOOK_AHEAD)).sum::<u32>()
            };
            if score([1, 0]) > score([0, 1]) {
                rows[lane].swap(0, 1);
            }
        }
        let has_flag = matches!(op.intrinsic(), Some(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz));
        f.cpu().lanewise_cost(f.cx, operation(f, insts[0], |_| false), insts.len() as u32)?;
        let count = if has_flag { 1 } else { rows[0].len() };
        Some(Kind::Computed((0..count).map(|index| self.node(rows.iter().map(|row| row[index]).collect())).collect()))
    }

    fn reused(&self, scalars: &[Value]) -> Option<Kind> {
        let lane_of = |&scalar: &Value| {
            let (Op::ExtractElement, &[vector, lane]) = self.f.definition(scalar)? else { return None };
            Some((
                vector,
                self.f
                    .cx
                    .as_int(lane)
                    .filter(|&lane| Some(lane) < self.f.cx.lanes(self.f.type_of(vector)).map(u128::from))?
                    as u32,
            ))
        };
        let lanes: Vec<(Value, u32)> = scalars.iter().map(lane_of).collect::<Option<_>>()?;
        lanes
            .iter()
            .all(|lane| lane.0 == lanes[0].0)
            .then(|| Kind::Reused(lanes[0].0, lanes.iter().map(|lane| lane.1).collect()))
    }

    fn node(&mut self, scalars: Vec<Value>) -> usize {
        if let Some(known) = self.nodes.iter().position(|node| node.scalars == scalars) {
            return known;
        }
        self.steps += 1;
        let f = self.f;
        let in_block = |value: &Value| {
            value.as_inst().filter(|&inst| f.block_of(inst) == self.places.block && self.places.of(inst) > 0)
        };
        let insts: Option<Vec<Inst>> = scalars.iter().map(in_block).collect();
        let is_splat = scalars.iter().all(|&scalar| scalar == scalars[0]);
        let kind = insts.filter(|_| !is_splat && self.steps < MAX_NODES).and_then(|insts| {
            let are_loads =
                insts.iter().all(|&inst| matches!(f.op(inst), Op::Load(_))) && is_element(f, f.type_of(insts[0]));
            if are_loads { self.loads(&insts) } else { self.operations(&insts) }
        });
        let kind = kind.or_else(|| (scalars == self.phis).then_some(Kind::Carried)).or_else(|| self.reused(&scalars));
        self.nodes.push(Node { scalars, kind: kind.unwrap_or(Kind::Gathered) });
        self.nodes.len() - 1
    }
}

impl Node {
    fn insts(&self) -> Vec<Inst> {
        self.scalars.iter().filter_map(|scalar| scalar.as_inst()).collect()
    }

    fn is_splat(&self) -> bool {
        self.scalars.iter().all(|&scalar| scalar == self.scalars[0])
    }

    fn variables(&self) -> usize {
        self.scalars.iter().filter(|scalar| !scalar.is_constant()).count()
    }
}

impl Tree {
    /// `users` are the stores of the scalars, or the phis that carry them round the block, or else what joins them.
    pub fn grow(f: &Editor, places: &Places, aliases: &mut Aliases, scalars: &[Value], users: &[Inst]) -> Tree {
        let stores = if matches!(f.op(users[0]), Op::Store(_)) { users } else { &[] };
        let phis = &Vec::from_iter(users.iter().filter(|&&user| f.is_phi(user)).map(|&phi| Value::from(phi)));
        let mut grower = Grower { f, places, aliases, stores, phis, nodes: Vec::new(), steps: 0 };
        grower.node(scalars.to_vec());
        Tree(grower.nodes)
    }

    fn cost(&self, f: &Editor, node: &Node) -> u32 {
        let lanes = node.scalars.len() as u32;
        let registers = f.cpu().registers_for_lanes(f.cx.size_in_bits(f.type_of(node.scalars[0])) as u32, lanes);
        match &node.kind {
            Kind::Gathered if node.variables() == 0 => {
                u32::from(!node.scalars.iter().all(|&scalar| f.cx.is_zero(scalar)))
            }
            Kind::Gathered if node.is_splat() => 1 + u32::from(f.cx.float_kind(f.type_of(node.scalars[0])).is_none()),
            // A float is in a vector register already, and an integer must cross over.
            Kind::Gathered if f.cx.float_kind(f.type_of(node.scalars[0])).is_some() => LANE_MOVE * (lanes - 1),
            Kind::Gathered => {
                let inserts_from_memory = !f.cpu().triple.is_x86() || f.cpu().has(Feature::Sse41);
                let is_load =
                    |&inst: &Inst| inserts_from_memory && matches!(f.op(inst), Op::Load(_)) && f.has_one_use(inst);
                LANE_MOVE * (lanes - 1 + (node.variables() - node.insts().into_iter().filter(is_load).count()) as u32)
            }
            Kind::Carried => 0,
            Kind::Reused(_, order) => registers * u32::from(!order.iter().copied().eq(0..lanes)),
            Kind::Loaded(_, order) => registers * (1 + u32::from(!order.iter().copied().eq(0..lanes))),
            Kind::Computed(operands) => {
                let (insts, last) = (node.insts(), &self.0[operands[operands.len() - 1]]);
                let alternates =
                    insts.iter().any(|&inst| matches!(f.op(inst), Op::Binary(_)) && f.op(inst) != f.op(insts[0]));
                let cost = f.cpu().lanewise_cost(f.cx, operation(f, insts[0], |_| last.is_splat()), lanes);
                cost.expect("it has a vector form") + 2 * registers * u32::from(alternates)
            }
        }
    }

    /// What the scalars that go would have cost, less the vectors; and the scalars that come out of their lanes. `users`
    /// go too.
    pub fn gain(&self, f: &Editor, places: &Places, users: &[Inst]) -> (i32, FxHashSet<Inst>) {
        let gathered = self.0.iter().filter(|node| matches!(node.kind, Kind::Gathered)).flat_map(Node::insts);
        let (kept, mut freed) = (FxHashSet::from_iter(gathered), FxHashSet::from_iter(users.iter().copied()));
        let (mut gain, mut extracted) = (0, FxHashSet::default());
        for node in self.0.iter().rev() {
            gain -= self.cost(f, node) as i32;
            let insts = node.insts();
            for (lane, &inst) in insts.iter().enumerate().filter(|(_, inst)| !kept.contains(*inst) && !f.is_phi(**inst))
            {
                let others = Vec::from_iter(f.users(inst).filter(|user| !freed.contains(user)));
                let is_inside = |&user: &Inst| f.block_of(user) == places.block;
                let is_later = |user: &Inst| {
                    !is_inside(user) || f.is_phi(*user) || places.of(*user) > places.of(places.last(&insts))
                };
                let can_extract = matches!(node.kind, Kind::Computed(_))
                    && f.type_of(inst) != Type::I1
                    && others.iter().all(is_later);
                if (others.is_empty() || can_extract) && freed.insert(inst) {
                    gain += f.cpu().scalar_cost(operation(f, inst, |value| value.is_constant())) as i32;
                    // The first float is in its place already, and a use after a loop is made only once.
                    let is_free = (lane == 0 && f.cx.float_kind(f.type_of(inst)).is_some())
                        || (f.successors(places.block).contains(&places.block) && !others.iter().any(is_inside));
                    gain -= (LANE_MOVE * u32::from(!others.is_empty() && !is_free)) as i32;
                    extracted.extend((!others.is_empty()).then_some(inst));
                }
            }
        }
        // Phis that stay as scalars would need all their lanes in every round.
        let has_lost_use = |&user: &Inst| !freed.contains(&user) && f.block_of(user) == places.block;
        let are_phis_freed = users
            .iter()
            .all(|&phi| !f.is_phi(phi) || (!kept.contains(&phi) && !f.users(phi).any(|user| has_lost_use(&user))));
        (if are_phis_freed { gain } else { i32::MIN / 2 }, extracted)
    }

    /// The vector of a node. One that is gathered is made anew before `user`.
    fn vector(&self, f: &mut Editor, made: &[Option<Value>], index: usize, user: Inst) -> Value {
        let (node, mut b) = (&self.0[index], f.before(user));
        let lanes = node.scalars.len() as u32;
        made[index].unwrap_or_else(|| {
            if let Kind::Reused(vector, order) = &node.kind {
                return b.swizzle(*vector, order);
            }
            if node.is_splat() {
                return b.splat(node.scalars[0], lanes);
            }
            let (element, cx) = (b.type_of(node.scalars[0]), b.cx);
            let constants =
                Vec::from_iter(node.scalars.iter().map(|scalar| scalar.as_constant().unwrap_or(cx.poison(element))));
            let variables = (0..).zip(&node.scalars).filter(|(_, scalar)| !scalar.is_constant());
            let start = cx.aggregate(cx.vector_type(element, lanes), &constants).into();
            variables.fold(start, |vector, (lane, &scalar)| b.insert_lane(vector, scalar, lane))
        })
    }

    /// Gives the root's vector, for use at `user`. `carried` is the vector of the phis, if there are any.
    pub fn emit(
        &self,
        f: &mut Editor,
        places: &Places,
        user: Inst,
        extracted: &FxHashSet<Inst>,
        carried: Option<Value>,
    ) -> Value {
        let mut made: Vec<Option<Value>> = Vec::new();
        for node in &self.0 {
            let (insts, lanes) = (node.insts(), node.scalars.len() as u32);
            let vector = match &node.kind {
                Kind::Gathered | Kind::Reused(..) => None,
                Kind::Carried => carried,
                Kind::Loaded(lowest, order) => {
                    let (Op::Load(how), pointer) = (f.op(*lowest), f.operand(*lowest, 0)) else {
                        unreachable!("it is a load")
                    };
                    let ty = f.cx.vector_type(f.type_of(*lowest), order.iter().max().map_or(0, |most| most + 1));
                    let mut b = f.before(places.last(&insts));
                    let loaded = b.load(ty, pointer, how.align);
                    Some(b.swizzle(loaded, order))
                }
                Kind::Computed(operands) => {
                    let (last, op) = (places.last(&insts), f.op(insts[0]).with_call(Call::PLAIN));
                    let mut vectors =
                        Vec::from_iter(operands.iter().map(|&operand| self.vector(f, &made, operand, last)));
                    vectors.resize(f.operands(insts[0]).len(), Value::FALSE);
                    let flags =
                        insts.iter().map(|&inst| f.flags(inst)).reduce(|all, own| all & own).unwrap_or(Flags::NONE);
                    let is_first = Vec::from_iter(insts.iter().map(|&inst| f.op(inst).with_call(Call::PLAIN) == op));
                    let other = is_first.iter().position(|is_first| !is_first).map(|lane| f.op(insts[lane]));
                    let (ty, mut b) = (f.cx.vector_type(f.type_of(insts[0]), lanes), f.before(last));
                    let first = b.emit(op, flags, ty, &vectors);
                    Some(other.map_or(first, |other| {
                        let second = b.emit(other, flags, ty, &vectors);
                        b.shuffle(
                            first,
                            second,
                            &Vec::from_iter((0..lanes).map(|lane| lane + lanes * u32::from(!is_first[lane as usize]))),
                        )
                    }))
                }
            };
            made.push(vector);
        }
        let root = self.vector(f, &made, self.0.len() - 1, user);
        for (node, vector) in self.0.iter().zip(made).rev().filter(|pair| matches!(pair.0.kind, Kind::Computed(_))) {
            let (insts, vector) = (node.insts(), vector.expect("it was made"));
            let last = places.last(&insts);
            for (lane, &inst) in (0..).zip(&insts).filter(|(_, inst)| extracted.contains(*inst)) {
                let is_later = |at: &Use| {
                    f.block_of(at.user) != places.block || f.is_phi(at.user) || places.of(at.user) > places.of(last)
                };
                let uses = Vec::from_iter(f.uses(inst).filter(is_later));
                let scalar = f.before(last).extract_lane(vector, lane);
                uses.iter().for_each(|at| f.body.set_operand(at.user, at.index, scalar));
            }
        }
        root
    }
}
