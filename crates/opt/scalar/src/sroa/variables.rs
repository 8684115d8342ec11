//! Tells a debugger which bits of a variable each part of its `alloca` holds.

use lanewright_ir::{DebugExpression, DebugRecord, DebugRecordKind, Inst, Position, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// For each `alloca`, the records that declare a variable in it.
#[derive(Default)]
pub(super) struct Declarations(FxHashMap<Inst, Vec<DebugRecord>>);

impl Declarations {
    pub fn of(f: &Editor) -> Declarations {
        let mut all = Declarations::default();
        let records = f.all_insts().take_while(|_| f.has_debug_records()).flat_map(|inst| f.debug_records(inst));
        for record in records.filter(|record| record.kind == DebugRecordKind::Declare) {
            let alloca = record.values.first().and_then(|&address| f.resolve_weak(address).as_inst());
            alloca.into_iter().for_each(|alloca| all.0.entry(alloca).or_default().push(record.clone()));
        }
        all
    }

    fn of_part(&self, f: &Editor, alloca: Inst, bytes: &Range<u64>, value: Value) -> Vec<DebugRecord> {
        let bits = |bytes: u64| i64::try_from(bytes).ok()?.checked_mul(8);
        let narrowed = |record: &DebugRecord| {
            let whole = DebugExpression::read(f.cx, record.expression);
            let part = whole.part(f.cx, record.variable, bits(bytes.start)?, bits(bytes.end - bytes.start)?)?;
            Some(DebugRecord {
                values: smallvec::smallvec![value],
                expression: Some(part.node(f.cx)),
                ..record.clone()
            })
        };
        self.0.get(&alloca).into_iter().flatten().filter_map(narrowed).collect()
    }

    /// These bytes of `alloca` now live in `home`.
    pub fn move_part(&mut self, f: &mut Editor, alloca: Inst, bytes: Range<u64>, home: Inst) {
        for record in self.of_part(f, alloca, &bytes, home.into()) {
            f.body.add_debug_record(Position::Before(alloca), record.clone());
            self.0.entry(home).or_default().push(record);
        }
    }

    /// The whole of `alloca` now lives in `home`, which its records follow by themselves.
    pub fn move_whole(&mut self, alloca: Inst, home: Inst) {
        self.0.remove(&alloca).into_iter().for_each(|records| _ = self.0.insert(home, records));
    }

    /// A store to bytes that nothing reads is about to go.
    pub fn keep_stored(&self, f: &mut Editor, alloca: Inst, bytes: Range<u64>, store: Inst) {
        for record in self.of_part(f, alloca, &bytes, f.operand(store, 0)) {
            f.body.add_debug_record(Position::Before(store), DebugRecord { kind: DebugRecordKind::Value, ..record });
        }
    }
}
