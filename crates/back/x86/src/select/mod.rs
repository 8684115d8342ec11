//! Instruction selection.
//!
//! Every IR instruction is translated, in order. One that can fold its operands (an address, a load, a comparison, a
//! product) looks through them, and what is then unused is removed afterwards.

mod abi;
mod address;
mod build;
mod calls;
mod conditions;
mod constants;
mod counts;
mod coverage;
mod elements;
mod floats;
mod fusion;
mod integers;
mod masked;
mod masks;
mod memory;
mod resize;
mod rules;
mod shuffle;
mod stack;
mod system;
mod values;
mod variables;
mod vectors;
mod wide;

use crate::isa::{Isa, Kind};
use crate::mir::{Action, Address, Base, Function, Instruction, MachineBlock, Reg};
use crate::opcodes::LEA;
use lanewright_analysis::View;
use lanewright_ir::{BinOp, Block, Context, Entity, EntityMap, Inst, Intrinsic, Md, Op, Value};
use lanewright_machine::{BlockOrder, Unsupported};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How much less often a cold block runs than its branches suggest.
const COLD_SHARE: f32 = 0.1;

/// The registers of a value. See [`Kind`].
type Parts = SmallVec<[Reg; 2]>;

/// A value in another form than it was made in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    /// A constant or an address, which is made where it is used.
    Made(Value),
    Symbol(lanewright_machine::Symbol),
    Extended(Value, bool),
    Mask(Value, u32),
    Chunk(Value, u32),
    /// Two lanes of 32 bits in a general register.
    Pair(Value, u32),
    /// An index times a number.
    Scaled(Value, i64),
    /// The words of a register, in the order of an immediate.
    Reordered(Reg, Option<i64>),
    Zeros,
}

struct Selector<'a> {
    f: View<'a>,
    cx: &'a Context,
    isa: &'a Isa,
    order: &'a BlockOrder,
    out: Function,
    current: Inst,
    results: EntityMap<Inst, Parts>,
    arguments: Vec<Parts>,
    /// The width of the lanes that a mask has been made in.
    mask_lanes: EntityMap<Inst, u32>,
    slots: FxHashMap<Inst, u32>,
    /// Each with the place where it was made.
    forms: FxHashMap<Form, (usize, Parts)>,
    /// For a general register that has been copied from the start of a vector: that vector, and the bytes.
    first_lanes: FxHashMap<Reg, (Reg, u32)>,
    /// Registers that hold the opposite of another's bits.
    opposites: FxHashMap<Reg, Reg>,
    /// The registers of this block that have been joined from two, and the bytes of each of those.
    halves: FxHashMap<Reg, ([Reg; 2], u32)>,
    /// The vectors that this block has put on the stack, to index them.
    stored: FxHashMap<Value, Address>,
    constants: FxHashMap<Box<[u8]>, u32>,
    /// It grows with each block and each write to memory. A load can move as long as it stays the same.
    epoch: u32,
    /// 0 until the instruction has been translated.
    epochs: EntityMap<Inst, u32>,
    block_start: usize,
    late_steps: Vec<Inst>,
    labels: EntityMap<Block, usize>,
    /// Where a result that does not fit in registers goes.
    result_pointer: Option<Reg>,
    guard_slot: Option<u32>,
    /// Of each variable, with the call that it has been inlined at.
    variable_numbers: FxHashMap<(Md, Option<Md>), usize>,
    location: Option<Md>,
}

impl Selector<'_> {
    /// The allocator needs a block of its own on such an edge, for its moves.
    fn needs_edge_block(&self, target: Block) -> bool {
        self.f.predecessors(target).len() > 1 || self.f.phis(target).next().is_some()
    }

    /// `like` is a block that runs as often, in the same loop.
    fn begin_block(&mut self, like: Block, is_cold: bool) {
        self.block_start = self.out.instructions.len();
        self.epoch += 1;
        (self.halves, self.stored) = Default::default();
        let frequency = self.order.frequencies.of(like) * if is_cold { COLD_SHARE } else { 1.0 };
        self.out.blocks.push(MachineBlock {
            is_cold,
            frequency,
            loop_depth: self.order.loops.depth(like),
            ..MachineBlock::default()
        });
    }

    fn end_block(&mut self, successors: &[usize]) -> &mut MachineBlock {
        let block = self.out.blocks.last_mut().expect("a block has begun");
        block.instructions = self.block_start..self.out.instructions.len();
        block.successors = successors.iter().map(|&label| regalloc2::Block::new(label)).collect();
        block
    }

    fn jump(&mut self, from: Block, target: Block, incoming: &Incoming) {
        let mut arguments = Vec::new();
        for phi in self.f.body.phis(target) {
            let value = incoming[&(phi, from)];
            arguments.extend(match self.kind(phi.into()) {
                Kind::Mask(_) => {
                    let lane = self.lane_of_phi(phi);
                    self.mask(value, lane)
                }
                _ => self.parts(value),
            });
        }
        self.push(Instruction::special(Action::Jump));
        self.end_block(&[self.labels[target]]).arguments = arguments;
    }

    /// A counter and its step, if the block's branch tests the counter's old value. The step then comes after the test,
    /// so that both values can share a register.
    fn late_step(&self, inst: Inst) -> Option<(Value, i32)> {
        let (Op::Binary(BinOp::Add), &[counter, step]) = (self.f.op(inst), self.f.operands(inst)) else { return None };
        let branch =
            Some(self.f.terminator(self.f.block_of(inst))).filter(|&branch| self.f.op(branch) == Op::CondBr)?;
        let is_tested =
            matches!(self.local(self.f.operand(branch, 0))?, (Op::ICmp(_), sides) if sides.contains(&counter));
        let is_word = matches!(self.kind(counter), Kind::Integer(32 | 64)) && !counter.is_constant();
        (is_tested && is_word && self.f.users(inst).all(|user| self.f.is_phi(user)))
            .then_some((counter, self.cx.as_i64(step)?.try_into().ok()?))
    }

    fn branch(&mut self, from: Block, targets: [Block; 2], incoming: &Incoming) {
        let condition = self.condition(self.f.operand(self.current, 0));
        for step in std::mem::take(&mut self.late_steps) {
            let (counter, offset) = self.late_step(step).expect("a step");
            let (size, counter) = (integers::word_size(self.bits(counter)), self.reg(counter));
            self.results[step] =
                Parts::from_elem(self.unary(LEA, size, Address { offset, ..Address::of(Base::Reg(counter)) }), 1);
        }
        self.push(condition.read_by(Instruction::special(Action::Branch(condition.code))));
        // The way back comes first, so that the way on can fall through.
        let mut edges: SmallVec<[usize; 2]> = (0..2).filter(|&side| self.needs_edge_block(targets[side])).collect();
        edges.sort_by_key(|&side| self.labels[targets[side]] > self.labels[from]);
        let first_edge = self.out.blocks.len();
        let label = |side: usize| {
            edges.iter().position(|&edge| edge == side).map_or(self.labels[targets[side]], |at| first_edge + at)
        };
        self.end_block(&[label(0), label(1)]);
        for side in edges {
            let (order, target) = (self.order, targets[side]);
            let leaves_loop = order.loops.loop_of(from).is_some_and(|id| !order.loops.contains(id, target));
            let stays_in_loop = self.labels[targets[1 - side]] > self.labels[from];
            self.begin_block(
                if leaves_loop { target } else { from },
                order.is_cold[from] || order.is_cold[target] || (leaves_loop && stays_in_loop),
            );
            self.jump(from, target, incoming);
        }
    }

    fn block(&mut self, block: Block, incoming: &Incoming) -> Result<(), Unsupported> {
        let (body, loops) = (self.f.body, &self.order.loops);
        self.begin_block(block, self.order.is_cold[block]);
        let starts_inner_loop =
            loops.loop_of(block).is_some_and(|id| loops[id].header == block && loops[id].children.is_empty());
        self.out.blocks[self.labels[block]].starts_inner_loop = starts_inner_loop;
        if block == body.entry() {
            self.enter()?;
        }
        for inst in body.insts(block) {
            self.current = inst;
            self.location = body
                .location(inst)
                .filter(|&node| self.cx.location(node).is_some_and(|location| location.scope.is_some()));
            if body.has_debug_records() {
                self.bind_variables(inst);
            }
            match (body.op(inst), body.targets(inst)) {
                (Op::Br, &[target]) => self.jump(block, target, incoming),
                (Op::CondBr, &[if_true, if_false]) => self.branch(block, [if_true, if_false], incoming),
                (op @ (Op::Ret | Op::Unreachable), _) => {
                    if op == Op::Ret {
                        self.leave()
                    } else {
                        self.push(Instruction::special(Action::Stop))
                    }
                    self.end_block(&[]);
                }
                _ if self.late_step(inst).is_some() => self.late_steps.push(inst),
                _ => self.results[inst] = self.instruction(inst)?,
            }
            if self.f.has_side_effects(inst) {
                self.epoch += 1;
            }
            self.epochs[inst] = self.epoch;
        }
        Ok(())
    }

    fn phi(&mut self, phi: Inst) -> Parts {
        let parts = match self.kind(phi.into()) {
            Kind::Mask(lanes) => {
                let lane = self.lane_of_phi(phi);
                (0..self.isa.shape(lane, lanes).parts).map(|_| self.new_reg(self.mask_class())).collect()
            }
            _ => self.classes(self.f.type_of(phi)).into_iter().map(|class| self.new_reg(class)).collect::<Parts>(),
        };
        self.out.blocks.last_mut().expect("a block has begun").parameters.extend(&parts);
        parts
    }

    fn instruction(&mut self, inst: Inst) -> Result<Parts, Unsupported> {
        let (op, operands, ty) = (self.f.op(inst), self.f.body.operands(inst), self.f.type_of(inst));
        let is_vector_result = self.cx.is_vector(ty);
        Ok(match op {
            Op::Phi => self.phi(inst),
            Op::Call(_) => self.call(inst)?,
            Op::Freeze => self.parts(operands[0]),
            Op::Alloca { ty, align, .. } => self.allocate(inst, ty, align)?,
            Op::Load(_) => {
                let (address, start) = (self.address(operands[0]), self.out.instructions.len());
                let parts = self.load(ty, address);
                self.out.instructions[start..]
                    .iter_mut()
                    .for_each(|made| made.is_kept |= !matches!(op, Op::Load(access) if access.is_plain()));
                parts
            }
            Op::Store(access) => self.store_instruction(inst, access),
            Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => self.atomic(op, operands),
            // Its users take it apart.
            Op::Gep(_) if is_vector_result => Parts::new(),
            Op::Gep(_) => self.computed_address(inst),
            Op::ExtractValue(_) | Op::InsertValue(_) => self.member_operation(op, operands),
            Op::Cast(cast) => self.cast(cast, operands[0], ty),
            Op::Select => self.select(operands[0], [operands[1], operands[2]]),
            Op::ICmp(_) | Op::FCmp(_) if is_vector_result => self.compare_lanes(op, operands[0], operands[1]),
            Op::ICmp(_) | Op::FCmp(_) | Op::Intrinsic(Intrinsic::ReduceOr | Intrinsic::ReduceAnd, _) => {
                self.truth(inst)
            }
            Op::ExtractElement => self.extract_element(operands[0], operands[1]),
            Op::InsertElement => self.insert_elements(inst),
            Op::Shuffle(list) => self.shuffle_instruction(inst, self.cx.list_items(list)),
            Op::Intrinsic(id, _) if id.effect() != lanewright_ir::Effect::Pure => {
                self.effectful_intrinsic(id, operands)
            }
            Op::Intrinsic(Intrinsic::Permute, _) => self.permute(operands[0], operands[1]),
            Op::Intrinsic(Intrinsic::ReduceAdd, _) => self.sum_of_bytes(operands[0]),
            Op::Intrinsic(Intrinsic::Compress, _) => self.compress(operands[0], operands[1]),
            _ => match self.kind(inst.into()) {
                Kind::Mask(_) => self.mask_logic(op, operands[0], operands[1]),
                Kind::Vector(shape) if self.cx.float_kind(ty).is_some() => self.float_arithmetic(op, operands, shape),
                Kind::Vector(shape) => self.vector_arithmetic(op, operands, shape),
                Kind::Integer(bits @ ..=64) => Parts::from_elem(self.integer_arithmetic(op, operands, bits), 1),
                _ => self.wide_arithmetic(op, operands[0], operands[1]),
            },
        })
    }
}

/// The value of a phi that comes from a block.
type Incoming = FxHashMap<(Inst, Block), Value>;

/// The function must have been legalized.
pub(crate) fn select(f: View, isa: &Isa) -> Result<Function, Unsupported> {
    let (order, bound) = (&BlockOrder::new(f), f.inst_bound());
    let (
        out,
        arguments,
        slots,
        forms,
        opposites,
        first_lanes,
        halves,
        constants,
        result_pointer,
        guard_slot,
        variable_numbers,
        location,
    ) = Default::default();
    let (results, mask_lanes, epochs) =
        (EntityMap::with_len(bound), EntityMap::with_len(bound), EntityMap::with_len(bound));
    let (cx, current, labels) = (f.cx, Inst::new(0), EntityMap::with_len(f.block_bound()));
    let mut s = Selector {
        f,
        cx,
        isa,
        order,
        out,
        current,
        results,
        arguments,
        mask_lanes,
        slots,
        forms,
        opposites,
        first_lanes,
        halves,
        constants,
        epoch: 0,
        epochs,
        block_start: 0,
        late_steps: Vec::new(),
        stored: FxHashMap::default(),
        labels,
        result_pointer,
        guard_slot,
        variable_numbers,
        location,
    };
    let (mut count, mut incoming) = (0, Incoming::default());
    for &block in &order.blocks {
        let successors = f.successors(block);
        s.labels[block] = count;
        count += 1 + successors.iter().filter(|&&target| successors.len() > 1 && s.needs_edge_block(target)).count();
        incoming
            .extend(f.phis(block).flat_map(|phi| f.body.incoming(phi).map(move |(from, value)| ((phi, from), value))));
    }
    s.out.instructions.reserve(2 * f.inst_count());
    order.blocks.iter().try_for_each(|&block| s.block(block, &incoming))?;
    let mut function = s.out;
    for label in 0..function.blocks.len() {
        for successor in function.blocks[label].successors.clone() {
            function.blocks[successor.index()].predecessors.push(regalloc2::Block::new(label));
        }
    }
    function.keeps_frame_pointer |=
        cx.text_attr(f.info().attrs.function, "frame-pointer").is_some_and(|text| text != b"none");
    Ok(function)
}
