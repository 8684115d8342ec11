//! Keeps debug records true where a pass gives a value several definitions.

use crate::Editor;
use lanewright_ir::{Block, DebugExpression, DebugRecord, DebugRecordKind, Inst, Md, Position, Value};
use rustc_hash::FxHashSet;

/// How many blocks before a join are searched for what its variables hold.
const MAX_CHAIN: usize = 4;
const MAX_PREDECESSORS: usize = 8;
/// How many instructions and records of those blocks.
const MAX_STEPS: usize = 200;

/// A variable of the source, in one of its inlined copies.
type Variable = (Md, Option<Md>);

impl Editor<'_> {
    fn variable_of(&self, record: &DebugRecord) -> Variable {
        (record.variable, self.cx.location(record.location).and_then(|location| location.inlined_at))
    }

    /// Rewrites the values that the records of some blocks name.
    pub fn map_debug_records(&mut self, blocks: &[Block], map: impl Fn(Value) -> Value) {
        for inst in blocks.iter().flat_map(|&block| self.insts(block)).collect::<Vec<Inst>>() {
            for record in self.body.take_debug_records(inst) {
                let mut record = self.current_record(&record);
                record.values.iter_mut().for_each(|value| *value = map(*value));
                self.body.add_debug_record(Position::Before(inst), record);
            }
        }
    }

    /// The code of these blocks is about to run on all paths, so what it assigns is no longer known at `point`.
    pub fn forget_assignments(&mut self, blocks: &[Block], point: Inst) {
        let insts = blocks.iter().take_while(|_| self.has_debug_records()).flat_map(|&block| self.insts(block));
        for inst in insts.collect::<Vec<Inst>>() {
            for mut record in self.body.take_debug_records(inst) {
                if record.kind == DebugRecordKind::Value {
                    record.values.iter_mut().for_each(|value| *value = self.poison_like(*value));
                }
                self.body.add_debug_record(Position::Before(point), record);
            }
        }
    }

    /// Removes the records that a later one before the same instruction overrides.
    pub fn drop_overridden_records(&mut self) {
        self.retain_records(|f, records| {
            let mut seen = FxHashSet::default();
            records.reverse();
            records.retain(|record| record.kind != DebugRecordKind::Value || seen.insert(f.piece_of(record)));
            records.reverse();
        });
    }

    /// Removes the records of the inlined variables that have a value nowhere, such as a `this` whose object now lives
    /// in registers. A debugger still lists them, from the description of the inlined function.
    pub fn drop_valueless_variables(&mut self) {
        let is_known = |record: &&DebugRecord| {
            record.kind != DebugRecordKind::Value
                || !record.values.iter().any(|&value| self.cx.is_undef_or_poison(self.resolve_weak(value)))
        };
        let records = self.all_insts().flat_map(|inst| self.debug_records(inst));
        let known: FxHashSet<Variable> = records.filter(is_known).map(|record| self.variable_of(record)).collect();
        let is_kept = |variable: Variable| variable.1.is_none() || known.contains(&variable);
        self.retain_records(|f, records| records.retain(|record| is_kept(f.variable_of(record))));
    }

    fn retain_records(&mut self, retain: impl Fn(&Editor, &mut Vec<DebugRecord>)) {
        for inst in self.all_insts().filter(|&inst| !self.debug_records(inst).is_empty()).collect::<Vec<Inst>>() {
            let mut records = self.body.take_debug_records(inst);
            retain(self, &mut records);
            records.into_iter().for_each(|record| self.body.add_debug_record(Position::Before(inst), record));
        }
    }

    fn piece_of(&self, record: &DebugRecord) -> (Variable, Option<(i64, i64)>) {
        (self.variable_of(record), DebugExpression::read(self.cx, record.expression).fragment)
    }

    /// Some of the records that hold at the end of a block.
    fn last_records(&self, block: Block) -> Vec<&DebugRecord> {
        let only_source = |&block: &Block| if let [from] = *self.predecessors(block) { Some(from) } else { None };
        let chain = std::iter::successors(Some(block), only_source).take(MAX_CHAIN);
        let insts = chain.flat_map(|block| self.insts_reversed(block)).take(MAX_STEPS);
        let records = insts.flat_map(|inst| self.debug_records(inst).iter().rev()).take(MAX_STEPS);
        let mut seen = FxHashSet::default();
        let is_last = |record: &&DebugRecord| seen.insert(self.piece_of(record));
        records.filter(is_last).filter(|record| record.kind == DebugRecordKind::Value && !record.is_list).collect()
    }

    /// Says that a variable is a phi, where on each edge it is what the phi takes. The code generator cannot tell if
    /// one of those is a constant.
    pub fn describe_phis(&mut self) {
        for block in self.blocks().collect::<Vec<Block>>() {
            let (sources, phis) = (self.predecessors(block), self.phi_list(block));
            let Some(point) = self.insertion_point(block).filter(|_| !phis.is_empty()) else { continue };
            if !(2..=MAX_PREDECESSORS).contains(&sources.len()) {
                continue;
            }
            let held: Vec<Vec<&DebugRecord>> = sources.iter().map(|&from| self.last_records(from)).collect();
            let is_alike = |first: &DebugRecord, second: &DebugRecord| {
                self.variable_of(first) == self.variable_of(second) && first.expression == second.expression
            };
            let joined = |&model: &&DebugRecord| {
                let value = |records: &Vec<&DebugRecord>| {
                    Some(self.resolve_weak(*records.iter().find(|record| is_alike(record, model))?.values.first()?))
                };
                let values: Vec<Value> = held.iter().map(value).collect::<Option<_>>()?;
                let joins = |&&phi: &&Inst| {
                    sources
                        .iter()
                        .map(|&from| self.incoming_from(phi, from))
                        .eq(values.iter().map(|&value| Some(value)))
                };
                let phi = *phis.iter().find(joins)?;
                let is_new = !self.debug_records(point).iter().any(|record| is_alike(record, model));
                is_new.then(|| DebugRecord { values: smallvec::smallvec![phi.into()], ..model.clone() })
            };
            let mut records: Vec<DebugRecord> = held[0].iter().rev().filter_map(joined).collect();
            records.extend(self.body.take_debug_records(point));
            records.into_iter().for_each(|record| self.body.add_debug_record(Position::Before(point), record));
        }
    }
}
