//! Keeps a variable visible when the instruction that gave its value is erased: its record computes the value instead.
//!
//! A debugger computes in integers as wide as a pointer. Of a narrower value only its own bits are right.

use super::Body;
use crate::{
    BinOp, CastOp, Context, DebugExpression, DebugRecord, DebugRecordKind, Entity, Inst, IntPred, MdValue, Op,
    Position, Value, int,
};

/// How many erased instructions one record stands for.
const MAX_STEPS: usize = 8;

#[rustfmt::skip]
const BINARY: [(BinOp, &str, Option<bool>); 10] = [
    (BinOp::Add, "plus", None), (BinOp::Sub, "minus", None), (BinOp::Mul, "mul", None), (BinOp::And, "and", None),
    (BinOp::Or, "or", None), (BinOp::Xor, "xor", None), (BinOp::Shl, "shl", Some(false)),
    (BinOp::LShr, "shr", Some(false)), (BinOp::AShr, "shra", Some(true)), (BinOp::SDiv, "div", Some(true)),
];

#[rustfmt::skip]
const COMPARISONS: [(IntPred, &str); 6] = [
    (IntPred::Eq, "eq"), (IntPred::Ne, "ne"), (IntPred::Sgt, "gt"), (IntPred::Sge, "ge"), (IntPred::Slt, "lt"),
    (IntPred::Sle, "le"),
];

/// What turns an instruction's first operand into its result.
struct Steps<'a> {
    cx: &'a Context,
    items: Vec<MdValue>,
    /// Those of the record, to which other operands are added.
    values: &'a mut smallvec::SmallVec<[Value; 1]>,
}

impl Steps<'_> {
    fn operation(&mut self, name: &str) {
        self.items.push(DebugExpression::operation(self.cx, name));
    }

    fn number(&mut self, number: i64) {
        self.operation("constu");
        self.items.push(MdValue::Number(if number < 0 { !number } else { number }));
        if number < 0 {
            self.operation("not");
        }
    }

    fn extend(&mut self, bits: u32, is_signed: bool) {
        let spare = i64::from(self.cx.layout().pointer_bits(0) - bits);
        let steps = if is_signed { &[(spare, "shl"), (spare, "shra")][..] } else { &[(int::mask(bits) as i64, "and")] };
        for &(number, name) in steps.iter().filter(|_| spare > 0) {
            self.number(number);
            self.operation(name);
        }
    }

    /// Pushes a value, and extends it if `is_signed` says how.
    fn value(&mut self, value: Value, bits: u32, is_signed: Option<bool>) {
        match self.cx.as_int(value) {
            Some(number) if is_signed == Some(false) => self.number(number as i64),
            Some(_) => self.number(self.cx.as_i64(value).unwrap_or_default()),
            None => {
                self.operation("LLVM_arg");
                self.items.push(MdValue::Number(self.values.len() as i64));
                self.values.push(value);
                is_signed.into_iter().for_each(|is_signed| self.extend(bits, is_signed));
            }
        }
    }
}

impl Body {
    #[inline]
    pub(super) fn remember_operands(&mut self, inst: Inst) {
        if self.debug.is_some() && matches!(self.op(inst), Op::Binary(_) | Op::Cast(_) | Op::Gep(_) | Op::ICmp(_)) {
            let operands = smallvec::SmallVec::from(self.operands(inst));
            self.debug.iter_mut().for_each(|debug| _ = debug.former_operands.entry(inst).or_insert(operands.clone()));
        }
    }

    /// What was built just before an instruction, at its location, takes its place, and so goes after its records.
    #[inline]
    pub(super) fn pass_records_to_replacement(&mut self, inst: Inst) {
        if self.debug_records(inst).is_empty() {
            return;
        }
        let is_named = |built: Inst| {
            let mut values = self.debug_records(inst).iter().flat_map(|record| &record.values);
            values.any(|&value| self.resolve_weak(value) == built.into())
        };
        let replaces = |&built: &Inst| {
            built.index() > inst.index()
                && self.location(built) == self.location(inst)
                && self.op(built) != Op::Phi
                && !is_named(built)
        };
        let earlier = std::iter::successors(self.previous_inst(inst), |&later| self.previous_inst(later));
        let Some(first) = earlier.take(MAX_STEPS).take_while(replaces).last() else { return };
        for record in self.take_debug_records(inst) {
            self.add_debug_record(Position::Before(first), record);
        }
    }

    fn debugger_bits(&self, value: Value) -> Option<u32> {
        let (ty, most) = (self.type_of(value), self.cx.layout().pointer_bits(0));
        let bits = self.cx.int_bits(ty).or((ty == crate::Type::PTR).then_some(most));
        bits.filter(|&bits| bits <= most.min(64) && !self.cx.is_vector(ty))
    }

    fn spell(&self, inst: Inst, operands: &[Value], steps: &mut Steps) -> Option<()> {
        let bits = self.debugger_bits(*operands.first()?).filter(|_| self.debugger_bits(inst.into()).is_some())?;
        let (name, is_signed) = match (self.op(inst), operands) {
            (Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::BitCast), _) => return Some(()),
            (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::IntToPtr)), _) => {
                steps.extend(bits, op == CastOp::SExt);
                return Some(());
            }
            (Op::Gep(element), &[_, index]) if !index.is_constant() => {
                steps.value(index, self.debugger_bits(index)?, Some(true));
                steps.number(self.cx.fixed_size(element).map(|_| self.cx.alloc_size(element))? as i64);
                ["mul", "plus"].into_iter().for_each(|name| steps.operation(name));
                return Some(());
            }
            (Op::Gep(element), [_, indices @ ..]) => {
                steps.number(self.cx.gep_offset(element, indices.iter().copied())?);
                steps.operation("plus");
                return Some(());
            }
            (Op::Binary(op), [_, _]) => BINARY.iter().find(|row| row.0 == op).map(|row| (row.1, row.2))?,
            // The debugger compares with a sign, which no extended unsigned number has.
            (Op::ICmp(pred), [_, _]) if pred == pred.signed() || bits < self.cx.layout().pointer_bits(0) => {
                (COMPARISONS.iter().find(|row| row.0 == pred.signed())?.1, Some(pred.is_signed()))
            }
            _ => return None,
        };
        is_signed.into_iter().for_each(|is_signed| steps.extend(bits, is_signed));
        steps.value(operands[1], bits, is_signed);
        steps.operation(name);
        Some(())
    }

    /// The erased instruction that a weak reference ends at, if nothing but poison took its place.
    fn lost_instruction(&self, mut value: Value) -> Option<Inst> {
        loop {
            let inst = value.as_inst().filter(|&inst| self.data(inst).erased)?;
            match self.debug.as_ref()?.replaced.get(&inst) {
                Some(&next) if !self.cx.is_poison(next) => value = next,
                _ => return Some(inst),
            }
        }
    }

    fn salvaged(&self, record: &DebugRecord) -> Option<DebugRecord> {
        let lost = |values: &[Value]| (0..values.len()).find_map(|at| Some((at, self.lost_instruction(values[at])?)));
        lost(&record.values).filter(|_| record.kind == DebugRecordKind::Value)?;
        let (cx, mut values) = (&*self.cx, record.values.clone());
        let [argument, stack_value] = ["LLVM_arg", "stack_value"].map(|name| DebugExpression::operation(cx, name));
        let DebugExpression { mut steps, fragment } = DebugExpression::read(cx, record.expression);
        // Without `stack_value`, steps compute where the variable is, and not what it is.
        if steps.is_empty() {
            steps.push(stack_value);
        }
        if !record.is_list {
            steps.splice(..0, [argument, MdValue::Number(0)]);
        }
        for _ in 0..MAX_STEPS {
            let Some((index, inst)) = lost(&values) else { break };
            let operands = self.debug.as_ref()?.former_operands.get(&inst)?;
            let mut new = Steps { cx, items: Vec::new(), values: &mut values };
            self.spell(inst, operands, &mut new)?;
            for at in (1..steps.len()).rev() {
                if steps[at - 1..=at] == [argument, MdValue::Number(index as i64)] {
                    steps.splice(at + 1..at + 1, new.items.iter().copied());
                }
            }
            values[index] = operands[0];
        }
        let is_list = record.is_list || values.len() > 1;
        steps.drain(..if is_list { 0 } else { 2 });
        let expression = Some(DebugExpression { steps, fragment }.node(cx));
        Some(DebugRecord { values, is_list, expression, ..record.clone() })
    }

    /// The record in terms of the values that exist now.
    #[doc(hidden)]
    pub fn current_record(&self, record: &DebugRecord) -> DebugRecord {
        let mut record = self.salvaged(record).unwrap_or_else(|| record.clone());
        let address = record.assignment.as_mut().and_then(|assignment| assignment.1.as_mut());
        record.values.iter_mut().chain(address).for_each(|value| *value = self.resolve_weak(*value));
        record
    }

    pub(super) fn salvage_debug_records(&mut self) {
        let Some(debug) = self.debug.as_ref().filter(|debug| !debug.former_operands.is_empty()) else { return };
        let current = |records: &Vec<DebugRecord>| records.iter().map(|record| self.current_record(record)).collect();
        let before = debug.before.iter().map(|(&inst, records)| (inst, current(records))).collect();
        if let Some(debug) = &mut self.debug {
            (debug.before, debug.former_operands) = (before, Default::default());
        }
    }
}
