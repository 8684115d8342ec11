//! A tree of bundles: scalars that are alike, each to become a lane.
//!
//! A bundle's vector is made where its last scalar stands. Other users of a scalar take its lane out again. An earlier
//! user moves down for that, or else the scalar stays, and saves nothing. A tree may have several roots, which share bundles.

use super::columns;
use super::places::Places;
use crate::vectorize::operation;
use lanewright_analysis::Aliases;
use lanewright_cpu::{Feature, LANE_MOVE};
use lanewright_ir::{BinOp, Block, Call, Flags, Inst, Intrinsic, Op, Position, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashSet;

/// For each root.
const MAX_NODES: usize = 96;
const CARRIED_LANE: i32 = 3 * LANE_MOVE as i32;
/// How deep operands are compared, to choose the order of those that commute.
pub(super) const LOOK_AHEAD: u32 = 2;

pub(super) fn is_element(f: &Editor, ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::FLOAT | Type::DOUBLE)
        || (ty == Type::PTR && !f.cx.is_non_integral(ty))
}

enum Kind {
    /// Put together from its scalars.
    Gathered,
    /// These lanes of a vector that is there already.
    Reused(Value, Vec<u32>),
    /// The phis that carry the root of this number round its loop.
    Carried(usize),
    /// Loads of adjacent elements: the lowest, and which each lane takes.
    Loaded(Inst, Vec<u32>),
    /// This element of each of the rows that start at these loads. The tree has all columns.
    Column(Vec<Inst>, u32),
    /// One operation, or two that alternate, on the nodes of the operands.
    Computed(Vec<usize>),
}

struct Node {
    scalars: Vec<Value>,
    kind: Kind,
}

pub(super) struct Tree {
    /// Operands come before their users.
    nodes: Vec<Node>,
    roots: Vec<usize>,
}

struct Extracted {
    node: usize,
    lane: usize,
    /// The earlier users, and theirs.
    moved: Vec<Inst>,
}

/// What making a tree would do.
pub(super) struct Outcome {
    /// What the scalars that go would have cost, less the vectors.
    pub gain: i32,
    extracted: Vec<Extracted>,
}

struct Grower<'a, 'f> {
    f: &'a Editor<'f>,
    places: &'a Places,
    aliases: &'a mut Aliases,
    stores: &'a [Inst],
    roots: &'a [&'a [Value]],
    nodes: Vec<Node>,
    steps: usize,
}

fn is_alternative(first: Op, other: Op) -> bool {
    let pairs = [[BinOp::Add, BinOp::Sub], [BinOp::FAdd, BinOp::FSub]].map(|pair| pair.map(Op::Binary));
    first == other || pairs.iter().any(|pair| pair.contains(&first) && pair.contains(&other))
}

/// How well `next` would do in the lane after `previous`.
pub(super) fn likeness(f: &Editor, previous: Value, next: Value, depth: u32) -> u32 {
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

/// The block from which a loop of this one block is entered. What an `invoke` gives is not there yet before it.
pub(super) fn entry_of_loop(f: &Editor, block: Block) -> Option<Block> {
    let from = f.predecessors(block);
    let entry = from.iter().copied().find(|&entry| entry != block).filter(|_| from.len() == 2 && from.contains(&block));
    entry.filter(|&entry| matches!(f.op(f.terminator(entry)), Op::Br | Op::CondBr))
}

impl Grower<'_, '_> {
    fn carried(&self, phis: &[Inst]) -> Option<Kind> {
        let (f, block) = (self.f, self.places.block);
        entry_of_loop(f, block)?;
        let next: Vec<Value> = phis.iter().map(|&phi| f.incoming_from(phi, block)).collect::<Option<_>>()?;
        let is_taken = |phi: &Inst| {
            self.nodes.iter().any(|node| matches!(node.kind, Kind::Carried(_)) && node.scalars.contains(&(*phi).into()))
        };
        let are_own = phis.iter().enumerate().all(|(lane, phi)| !phis[..lane].contains(phi) && !is_taken(phi));
        self.roots.iter().position(|root| are_own && **root == next).map(Kind::Carried)
    }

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
        let kind = insts.filter(|_| !is_splat && self.steps < MAX_NODES * self.roots.len()).and_then(|insts| {
            let are_loads =
                insts.iter().all(|&inst| matches!(f.op(inst), Op::Load(_))) && is_element(f, f.type_of(insts[0]));
            if are_loads {
                self.loads(&insts)
            } else if insts.iter().all(|&inst| f.is_phi(inst)) {
                self.carried(&insts)
            } else {
                self.operations(&insts)
            }
        });
        let kind = kind.or_else(|| self.reused(&scalars));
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
    /// `stores` are those of the root, if they are to become one.
    pub fn grow(f: &Editor, places: &Places, aliases: &mut Aliases, roots: &[&[Value]], stores: &[Inst]) -> Tree {
        let mut grower = Grower { f, places, aliases, stores, roots, nodes: Vec::new(), steps: 0 };
        let roots = roots.iter().map(|root| grower.node(root.to_vec())).collect();
        let mut tree = Tree { nodes: grower.nodes, roots };
        tree.find_columns(f, places);
        tree
    }

    /// Gathered loads that fill a square are better loaded by rows, and transposed.
    fn find_columns(&mut self, f: &Editor, places: &Places) {
        let gathered = (0..self.nodes.len()).filter(|&index| matches!(self.nodes[index].kind, Kind::Gathered));
        let loads = |index: usize| Some((index, columns::loads_of(f, places, &self.nodes[index].scalars)?));
        let mut free = Vec::from_iter(gathered.filter_map(loads));
        while let Some(square) = (0..free.len()).find_map(|first| columns::square(f, places, &free, first)) {
            let rows = self.nodes[square[0]].insts();
            (0..).zip(&square).for_each(|(column, &node)| self.nodes[node].kind = Kind::Column(rows.clone(), column));
            free.retain(|entry| !square.contains(&entry.0));
        }
    }

    fn insts_where(&self, is_wanted: impl Fn(&Kind) -> bool) -> FxHashSet<Inst> {
        self.nodes.iter().filter(|node| is_wanted(&node.kind)).flat_map(Node::insts).collect()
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
            Kind::Carried(_) => 0,
            Kind::Column(..) => 1 + lanes.ilog2(),
            Kind::Reused(_, order) => registers * u32::from(!order.iter().copied().eq(0..lanes)),
            Kind::Loaded(_, order) => registers * (1 + u32::from(!order.iter().copied().eq(0..lanes))),
            Kind::Computed(operands) => {
                let (insts, last) = (node.insts(), &self.nodes[operands[operands.len() - 1]]);
                let alternates =
                    insts.iter().any(|&inst| matches!(f.op(inst), Op::Binary(_)) && f.op(inst) != f.op(insts[0]));
                let cost = f.cpu().lanewise_cost(f.cx, operation(f, insts[0], |_| last.is_splat()), lanes);
                cost.expect("it has a vector form") + 2 * registers * u32::from(alternates)
            }
        }
    }

    /// `users` go too.
    pub fn outcome(&self, f: &Editor, places: &Places, users: &[Inst]) -> Outcome {
        let kept = self.insts_where(|kind| matches!(kind, Kind::Gathered));
        let (phis, members) = (self.insts_where(|kind| matches!(kind, Kind::Carried(_))), self.insts_where(|_| true));
        let mut freed = FxHashSet::from_iter(users.iter().chain(&phis).copied());
        let (mut gain, mut extracted) = (0, Vec::new());
        let is_inside = |&user: &Inst| f.block_of(user) == places.block;
        for (index, node) in self.nodes.iter().enumerate().rev() {
            gain -= self.cost(f, node) as i32;
            let insts = node.insts();
            for (lane, &inst) in insts.iter().enumerate().filter(|(_, inst)| !kept.contains(*inst) && !f.is_phi(**inst))
            {
                let others = Vec::from_iter(f.users(inst).filter(|user| !freed.contains(user)));
                let is_fixed = |user: Inst| members.contains(&user) || users.contains(&user);
                let can_extract = matches!(node.kind, Kind::Computed(_)) && f.type_of(inst) != Type::I1;
                let moved = (others.is_empty() || can_extract)
                    .then(|| places.waiting_for(f, places.last(&insts), others.iter().copied(), is_fixed));
                if let Some(moved) = moved.flatten().filter(|_| freed.insert(inst)) {
                    gain += f.cpu().scalar_cost(operation(f, inst, |value| value.is_constant())) as i32;
                    // The first float is in its place already, and a use after a loop is made only once.
                    let is_free = (lane == 0 && f.cx.float_kind(f.type_of(inst)).is_some())
                        || (f.successors(places.block).contains(&places.block) && !others.iter().any(is_inside));
                    gain -= (LANE_MOVE * u32::from(!others.is_empty() && !is_free)) as i32;
                    extracted.extend((!others.is_empty()).then_some(Extracted { node: index, lane, moved }));
                }
            }
        }
        // A phi that is still needed as a scalar makes each round wait for its lane.
        let is_needed =
            |phi: &&Inst| kept.contains(*phi) || f.users(**phi).any(|user| is_inside(&user) && !freed.contains(&user));
        Outcome { gain: gain - CARRIED_LANE * phis.iter().filter(is_needed).count() as i32, extracted }
    }

    /// The vector of a node. One that is gathered is made anew before `user`, and takes what it can from the loads among
    /// the `siblings`, which that user has too.
    fn vector(&self, f: &mut Editor, made: &[Option<Value>], index: usize, user: Inst, siblings: &[usize]) -> Value {
        let (node, mut b) = (&self.nodes[index], f.before(user));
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
            let loaded = |scalar: Value| {
                siblings.iter().find_map(|&other| {
                    let Node { scalars, kind: Kind::Loaded(..) } = &self.nodes[other] else { return None };
                    Some((made[other]?, scalars.iter().position(|&own| own == scalar)? as u32))
                })
            };
            variables.fold(start, |vector, (lane, &scalar)| {
                let scalar = loaded(scalar).map_or(scalar, |(other, lane)| b.extract_lane(other, lane));
                b.insert_lane(vector, scalar, lane)
            })
        })
    }

    /// Gives the first root's vector, for use at `user`.
    pub fn emit(&self, f: &mut Editor, places: &mut Places, user: Inst, outcome: &Outcome) -> Value {
        self.emit_roots(f, places, &[user], outcome)[0]
    }

    /// The same for as many roots as there are users.
    pub fn emit_roots(&self, f: &mut Editor, places: &mut Places, users: &[Inst], outcome: &Outcome) -> Vec<Value> {
        let (mut made, mut rows) = (Vec::<Option<Value>>::new(), Default::default());
        for node in &self.nodes {
            let (insts, lanes) = (node.insts(), node.scalars.len() as u32);
            let vector = match &node.kind {
                Kind::Gathered | Kind::Reused(..) => None,
                Kind::Carried(_) => Some(start_phi(f, places.block, &insts).into()),
                Kind::Column(firsts, column) => Some(columns::emit(f, &mut rows, firsts, *column, places.last(&insts))),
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
                        Vec::from_iter(operands.iter().map(|&operand| self.vector(f, &made, operand, last, operands)));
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
        let roots = self.roots.iter().zip(users).map(|(&root, &user)| self.vector(f, &made, root, user, &[])).collect();
        let mut carried = Vec::new();
        for (node, vector) in self.nodes.iter().zip(&made) {
            if let (Kind::Carried(root), Some(phi)) = (&node.kind, vector.and_then(Value::as_inst)) {
                let next = self.vector(f, &made, self.roots[*root], f.terminator(places.block), &[]);
                f.body.add_entry(phi, places.block, next);
                carried.extend(node.insts().into_iter().zip(0..).map(|(scalar, lane)| (scalar, phi, lane)));
            }
        }
        self.extract(f, places, &made, outcome);
        for &(scalar, phi, lane) in &carried {
            let point = f.insertion_point(places.block).expect("a loop's header is no pad");
            let value = f.before(point).extract_lane(phi.into(), lane);
            f.body.replace_uses(scalar, value);
        }
        carried.iter().for_each(|entry| f.erase_if_dead(entry.0.into()));
        roots
    }

    fn extract(&self, f: &mut Editor, places: &mut Places, made: &[Option<Value>], outcome: &Outcome) {
        let mut by_node = Vec::from_iter(outcome.extracted.chunk_by(|first, second| first.node == second.node));
        // What waits for several vectors ends after the last of them.
        by_node.sort_by_key(|lanes| places.of(places.last(&self.nodes[lanes[0].node].insts())));
        let mut range = None;
        for lanes in by_node {
            let (insts, vector) = (self.nodes[lanes[0].node].insts(), made[lanes[0].node].expect("it was made"));
            let (last, mut waiting) = (places.last(&insts), Vec::<Inst>::new());
            for Extracted { lane, moved, .. } in lanes {
                let is_served = |user: Inst| places.follows(f, user, last) || moved.contains(&user);
                let uses = Vec::from_iter(f.uses(insts[*lane]).filter(|at| is_served(at.user)));
                let scalar = f.before(last).extract_lane(vector, *lane as u32);
                uses.iter().for_each(|at| f.body.set_operand(at.user, at.index, scalar));
                waiting.extend(moved);
            }
            waiting.sort_by_key(|&inst| places.of(inst));
            waiting.iter().for_each(|&inst| f.body.place(inst, Position::Before(last)));
            if let Some(first) = waiting.first().map(|&first| places.of(first)) {
                range = Some((range.map_or(first, |(least, _)| first.min(least)), last));
            }
        }
        range.inspect(|&(first, last)| places.renumber(f, first, last));
    }
}

/// A phi for the vector of `phis`, with no entry yet for the way round the loop.
fn start_phi(f: &mut Editor, block: Block, phis: &[Inst]) -> Inst {
    let entry = entry_of_loop(f, block).expect("they are carried");
    let starts = Vec::from_iter(phis.iter().filter_map(|&phi| f.incoming_from(phi, entry)));
    let (ty, mut b) = (f.cx.vector_type(f.type_of(phis[0]), phis.len() as u32), f.before_end(entry));
    let first =
        (0..).zip(starts).fold(b.cx.poison(ty).into(), |vector, (lane, start)| b.insert_lane(vector, start, lane));
    b.phi(block, ty, &[(entry, first)])
}
