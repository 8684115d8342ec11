//! `mem2reg`: turns `alloca`s that are only loaded and stored whole into SSA values.
//!
//! Phis go on the iterated dominance frontier of the stores, where the variable is live. One walk of the dominator tree
//! then renames all variables.

use lanewright_analysis::DominatorTree;
use lanewright_ir::{
    Block, DebugRecord, DebugRecordKind, Entity, EntityMap, Inst, Intrinsic, Op, Position, Type, Value,
};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// A variable that is live in this many blocks is taken to be live in all, and may get phis that nothing needs.
const MAX_LIVE_BLOCKS: usize = 200;

/// The type in which an `alloca` is accessed, if it can be promoted.
pub(crate) fn promotable_type(f: &Editor, alloca: Inst) -> Option<Type> {
    let Op::Alloca { ty: allocated, swifterror: false, .. } = f.op(alloca) else { return None };
    let mut found = None;
    for at in f.uses(alloca) {
        let ty = match f.op(at.user) {
            Op::Load(access) if !access.volatile => f.type_of(at.user),
            Op::Store(access) if !access.volatile && at.index == 1 => f.type_of(f.operand(at.user, 0)),
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => continue,
            _ => return None,
        };
        if *found.get_or_insert(ty) != ty {
            return None;
        }
    }
    Some(found.unwrap_or(allocated))
}

pub fn promote_allocas(f: &mut Editor) {
    loop {
        let variables: Vec<(Inst, Type)> =
            f.insts(f.entry()).filter_map(|inst| Some((inst, promotable_type(f, inst)?))).collect();
        if variables.is_empty() {
            return;
        }
        promote(f, &variables);
    }
}

fn frontiers(f: &Editor, dominators: &DominatorTree) -> EntityMap<Block, SmallVec<[Block; 2]>> {
    let mut frontiers: EntityMap<Block, SmallVec<[Block; 2]>> = EntityMap::with_len(f.block_bound());
    for &join in dominators.order().iter().filter(|&&block| f.predecessors(block).len() > 1) {
        for &from in f.predecessors(join) {
            for block in std::iter::successors(Some(from), |&block| dominators.parent(block)) {
                if Some(block) == dominators.parent(join) || frontiers[block].last() == Some(&join) {
                    break;
                }
                frontiers[block].push(join);
            }
        }
    }
    frontiers
}

/// The blocks that write a variable, and those that read it before they write it.
#[derive(Default, Clone)]
struct Accesses {
    writing: SmallVec<[Block; 4]>,
    reading: SmallVec<[Block; 4]>,
}

struct Promoter {
    variable_of: EntityMap<Inst, Option<u32>>,
    /// For each variable, the records that declare it.
    declarations: Vec<Vec<DebugRecord>>,
}

impl Promoter {
    /// The variable that an instruction accesses. A lifetime marker counts as a write of undef.
    #[inline]
    fn accessed(&self, f: &Editor, inst: Inst) -> Option<usize> {
        let pointer = match f.op(inst) {
            Op::Load(_) | Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => f.operand(inst, 0),
            Op::Store(_) => f.operand(inst, 1),
            _ => return None,
        };
        self.variable_of[pointer.as_inst()?].map(|variable| variable as usize)
    }

    fn take_declarations(&mut self, f: &mut Editor) {
        for inst in f.inst_list() {
            for record in f.body.take_debug_records(inst) {
                let address = record.values.first().filter(|_| record.kind == DebugRecordKind::Declare);
                match address.and_then(|&address| self.variable_of[f.resolve_weak(address).as_inst()?]) {
                    Some(variable) => self.declarations[variable as usize].push(record),
                    None => f.body.add_debug_record(Position::Before(inst), record),
                }
            }
        }
    }

    fn describe(&self, f: &mut Editor, variable: usize, value: Value, before: Option<Inst>) {
        for (declaration, before) in self.declarations.get(variable).into_iter().flatten().zip(before.iter().cycle()) {
            let record =
                DebugRecord { kind: DebugRecordKind::Value, values: smallvec::smallvec![value], ..declaration.clone() };
            f.body.add_debug_record(Position::Before(*before), record);
        }
    }

    fn place_phis(&mut self, f: &mut Editor, dominators: &DominatorTree, variables: &[(Inst, Type)]) {
        let mut accesses = vec![Accesses::default(); variables.len()];
        for &block in dominators.order() {
            for inst in f.insts(block) {
                let Some(variable) = self.accessed(f, inst) else { continue };
                let Accesses { writing, reading } = &mut accesses[variable];
                if writing.last() != Some(&block) {
                    let list = if matches!(f.op(inst), Op::Load(_)) { reading } else { writing };
                    list.extend((list.last() != Some(&block)).then_some(block));
                }
            }
        }
        let frontiers = frontiers(f, dominators);
        // Each holds the variable for which the block was last marked.
        let [mut writes, mut is_live, mut has_phi] = [(); 3].map(|()| vec![usize::MAX; f.block_bound()]);
        for (variable, Accesses { writing, reading }) in accesses.into_iter().enumerate() {
            if writing.iter().all(|&block| frontiers[block].is_empty()) {
                continue;
            }
            writing.iter().for_each(|block| writes[block.index()] = variable);
            let (mut work, mut steps) = (reading, 0);
            while let Some(block) = work.pop().filter(|_| steps < MAX_LIVE_BLOCKS) {
                if std::mem::replace(&mut is_live[block.index()], variable) != variable {
                    steps += 1;
                    work.extend(f.predecessors(block).iter().copied().filter(|from| writes[from.index()] != variable));
                }
            }
            let mut work = writing;
            while let Some(block) = work.pop() {
                for &join in &frontiers[block] {
                    if std::mem::replace(&mut has_phi[join.index()], variable) != variable
                        && (is_live[join.index()] == variable || steps == MAX_LIVE_BLOCKS)
                    {
                        let phi = f.at_end(join).phi(join, variables[variable].1, &[]);
                        f.body.set_name(phi, f.name(variables[variable].0));
                        self.variable_of[phi] = Some(variable as u32);
                        work.push(join);
                    }
                }
            }
        }
    }
}

pub(crate) fn promote(f: &mut Editor, variables: &[(Inst, Type)]) {
    f.remove_unreachable_blocks();
    let (dominators, first_phi) = (f.dominators(), Inst::new(f.inst_bound()));
    let mut promoter = Promoter { variable_of: EntityMap::with_len(f.inst_bound()), declarations: Vec::new() };
    (0..).zip(variables).for_each(|(variable, &(alloca, _))| promoter.variable_of[alloca] = Some(variable));
    if f.has_debug_records() {
        promoter.declarations.resize(variables.len(), Vec::new());
        promoter.take_declarations(f);
    }
    promoter.place_phis(f, &dominators, variables);
    // A pointer that is one of the new phis is not the variable that the phi stands for.
    let phi_variables = promoter.variable_of.clone();
    (first_phi.index()..f.inst_bound()).for_each(|index| promoter.variable_of[Inst::new(index)] = None);

    let undefined: Vec<Value> = variables.iter().map(|variable| f.cx.undef(variable.1).into()).collect();
    let (mut current, mut undo) = (undefined.clone(), Vec::<(usize, Value)>::new());
    let mut stack = vec![(f.entry(), 0)];
    while let Some((block, height)) = stack.pop() {
        undo.drain(height..).rev().for_each(|(variable, old)| current[variable] = old);
        let mut cursor = f.first_inst(block);
        while let Some(inst) = cursor {
            cursor = f.next_inst(inst);
            let (variable, value) = match promoter.accessed(f, inst) {
                None if inst < first_phi => continue,
                None => (phi_variables[inst].expect("a new phi") as usize, inst.into()),
                Some(variable) if matches!(f.op(inst), Op::Load(_)) => {
                    f.body.replace(inst, current[variable]);
                    continue;
                }
                Some(variable) => {
                    let value =
                        if matches!(f.op(inst), Op::Store(_)) { f.operand(inst, 0) } else { undefined[variable] };
                    f.body.erase(inst);
                    (variable, value)
                }
            };
            undo.push((variable, std::mem::replace(&mut current[variable], value)));
            if f.has_debug_records() {
                let point = if inst < first_phi { cursor } else { f.insertion_point(block) };
                promoter.describe(f, variable, value, point);
            }
        }
        for index in 0..f.successors(block).len() {
            let mut cursor = f.first_inst(f.successors(block)[index]);
            while let Some(phi) = cursor.filter(|&inst| inst >= first_phi) {
                f.body.add_entry(phi, block, current[phi_variables[phi].expect("a new phi") as usize]);
                cursor = f.next_inst(phi);
            }
        }
        stack.extend(dominators.children(block).iter().rev().map(|&child| (child, undo.len())));
    }
    variables.iter().for_each(|&(alloca, _)| f.body.erase(alloca));

    let mut work: Vec<Inst> = (first_phi.index()..f.inst_bound()).map(Inst::new).collect();
    while let Some(phi) = work.pop() {
        if f.is_placed(phi) && f.is_unused(phi) {
            work.extend(
                f.operands(phi).iter().filter_map(|operand| operand.as_inst()).filter(|&inst| inst >= first_phi),
            );
            f.body.erase(phi);
        } else if let Some(value) = Some(phi).filter(|&phi| f.is_placed(phi)).and_then(|phi| f.only_incoming(phi)) {
            work.extend(f.users(phi).filter(|&user| user >= first_phi));
            f.body.replace(phi, value);
        }
    }
}
