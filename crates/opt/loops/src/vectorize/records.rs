//! Where all members of a record are computed alike, they stay in the order of memory, and need no transposing.
//!
//! ```text
//! p[i].x += v[i].x * t;  p[i].y += v[i].y * t;        p[0..8] += v[0..8] * t;      // four records of two
//! ```

use super::accesses::Layout;
use super::emit::Emitter;
use super::plan::Plan;
use lanewright_ir::{Call, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::{Editor, concatenate};

const MAX_DEPTH: u32 = 12;
const MAX_OPERATIONS: usize = 256;
/// More would cost as much as transposing.
const MAX_SHUFFLES: u32 = 4;

/// A value for each column of a record.
enum Row {
    /// No round changes them.
    Fixed(Vec<Value>),
    /// All columns have this one.
    Shared(Value),
    /// Members of one record that is loaded whole, each with its column there.
    Loads(Vec<(Inst, u32)>),
    Operation(Vec<Inst>, Vec<Row>),
}

/// The stores of a record, and what they store.
pub(super) struct Record {
    pub stores: Vec<Inst>,
    /// The loads that serve nothing else.
    pub own_loads: Vec<Inst>,
    /// For each register that is stored.
    pub shuffles: u32,
    row: Row,
}

struct Matcher<'a> {
    f: &'a Editor<'a>,
    plan: &'a Plan,
    /// The stores, and the operations of the rows so far.
    users: Vec<Inst>,
    loads: Vec<Inst>,
    shuffles: u32,
}

impl Matcher<'_> {
    fn varying(&self, value: Value) -> Option<Inst> {
        let is_fixed = |inst: Inst| self.plan.access(inst).is_some_and(|planned| planned.layout == Layout::Same);
        value.as_inst().filter(|&inst| self.plan.widened.contains(&inst) && !is_fixed(inst))
    }

    fn loads(&mut self, insts: &[Inst]) -> Option<Row> {
        let (first, period) = (self.plan.access(insts[0])?, insts.len() as u32);
        let Layout::Interleaved { column: first_column, .. } = first.layout else { return None };
        let size = i128::from(self.f.cx.store_size(first.ty));
        let with_column = |&inst: &Inst| {
            let planned = self.plan.access(inst)?;
            let Layout::Interleaved { period: own, column, width, .. } = planned.layout else { return None };
            let is_of_record = planned.distance_from(first)? == (i128::from(column) - i128::from(first_column)) * size;
            (is_of_record && [own, width] == [period; 2]).then_some((inst, column))
        };
        let members: Vec<(Inst, u32)> = insts.iter().map(with_column).collect::<Option<_>>()?;
        let is_in_order = members.iter().map(|member| member.1).eq(0..period);
        // Only then does no record span two registers.
        if !is_in_order && !period.is_power_of_two() {
            return None;
        }
        self.shuffles += u32::from(!is_in_order);
        self.loads.extend(insts);
        Some(Row::Loads(members))
    }

    /// Whether two values are likely to be in one row.
    fn go_together(&self, first: Value, second: Value) -> bool {
        match [first, second].map(|value| self.varying(value)) {
            [Some(first), Some(second)] => match [first, second].map(|inst| self.plan.access(inst)) {
                [Some(first), Some(second)] => first.distance_from(second).is_some(),
                _ => self.f.op(first) == self.f.op(second),
            },
            sides => sides == [None; 2],
        }
    }

    fn operation(&mut self, insts: Vec<Inst>, depth: u32) -> Option<Row> {
        let (f, op) = (self.f, self.f.op(insts[0]).with_call(Call::PLAIN));
        let types = |inst: Inst| f.operands(inst).iter().map(|&operand| f.type_of(operand));
        let is_alike = |&inst: &Inst| {
            f.op(inst).with_call(Call::PLAIN) == op
                && types(inst).eq(types(insts[0]))
                && !self.plan.counters.contains_key(&inst)
        };
        let has_flag = matches!(op.intrinsic(), Some(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz));
        let is_special = matches!(op, Op::Phi | Op::Gep(_)) || has_flag;
        if is_special || !insts.iter().all(is_alike) {
            return None;
        }
        let mut operands = Vec::from_iter(insts.iter().map(|&inst| f.operands(inst).to_vec()));
        let first = operands[0].clone();
        for own in operands.iter_mut().filter(|_| op.is_commutative()) {
            if !self.go_together(first[0], own[0]) {
                own.swap(0, 1);
            }
        }
        self.users.extend(&insts);
        let row = |index: usize| self.row(operands.iter().map(|own| own[index]).collect(), depth);
        Some(Row::Operation(insts, (0..first.len()).map(row).collect::<Option<_>>()?))
    }

    fn row(&mut self, values: Vec<Value>, depth: u32) -> Option<Row> {
        if values.iter().all(|&value| self.varying(value).is_none()) {
            return Some(Row::Fixed(values));
        }
        if values.iter().all(|&value| value == values[0]) {
            self.shuffles += 1;
            return Some(Row::Shared(values[0]));
        }
        let insts: Vec<Inst> = values.iter().map(|&value| self.varying(value)).collect::<Option<_>>()?;
        match self.f.op(insts[0]) {
            Op::Load(_) => self.loads(&insts),
            _ if self.users.len() < MAX_OPERATIONS => self.operation(insts, depth.checked_sub(1)?),
            _ => None,
        }
    }
}

impl Record {
    fn of(f: &Editor, plan: &Plan, stores: &[Inst]) -> Option<Record> {
        let column = |&store: &Inst| match plan.access(store)?.layout {
            Layout::Interleaved { column, .. } => Some(column),
            _ => None,
        };
        let mut by_column = stores.to_vec();
        by_column.sort_by_key(column);
        let mut matcher = Matcher { f, plan, users: stores.to_vec(), loads: Vec::new(), shuffles: 0 };
        let row = matcher.row(by_column.iter().map(|&store| f.operand(store, 0)).collect(), MAX_DEPTH)?;
        let Matcher { users, mut loads, shuffles, .. } = matcher;
        let is_own = |&inst: &Inst| f.users(inst).all(|user| users.contains(&user));
        loads.retain(is_own);
        // What else needs an operation would have it computed twice.
        let pays = users.iter().all(is_own) && shuffles <= MAX_SHUFFLES;
        pays.then(|| Record { stores: stores.to_vec(), own_loads: loads, shuffles, row })
    }

    pub fn all(f: &Editor, plan: &Plan) -> Vec<Record> {
        let groups = plan.accesses.iter().filter_map(|planned| match &planned.layout {
            Layout::Interleaved { members, .. } if members.last() == Some(&planned.access.inst) => Some(members),
            _ => None,
        });
        groups.filter_map(|stores| Record::of(f, plan, stores)).collect()
    }
}

/// The elements of as many records as there are lanes make one vector for each column. This is one of those.
#[derive(Clone, Copy)]
struct Piece {
    index: u32,
    period: u32,
    lanes: u32,
}

impl Piece {
    /// The record and the column of each lane.
    fn elements(self) -> impl Iterator<Item = (u32, u32)> {
        (self.index * self.lanes..(self.index + 1) * self.lanes).map(move |at| (at / self.period, at % self.period))
    }
}

impl Emitter<'_, '_> {
    fn loaded_piece(&mut self, members: &[(Inst, u32)], piece: Piece) -> Value {
        let source = |(record, column): (u32, u32)| record * piece.period + members[column as usize].1;
        let (order, start) = (Vec::from_iter(piece.elements().map(source)), piece.index * piece.lanes);
        let is_within = order.iter().all(|at| (start..start + piece.lanes).contains(at));
        let mut result = None;
        // Each member has loaded all records. The loads merge, and these blends fold, unless a store parts them.
        for (column, &(load, _)) in (0..).zip(members) {
            let pieces = self.loaded_records[&load].clone();
            let mut b = self.at(load);
            let own = if is_within {
                b.swizzle(pieces[piece.index as usize], &Vec::from_iter(order.iter().map(|at| at - start)))
            } else {
                let all = concatenate(&mut b, &pieces);
                b.swizzle(all, &order)
            };
            let is_own = Vec::from_iter(piece.elements().map(|element| b.cx.bool(element.1 == column)));
            let mask = b.cx.aggregate(b.cx.vector_type(Type::I1, piece.lanes), &is_own).into();
            result = Some(
                result.map_or(own, |others| b.emit(Op::Select, Flags::NONE, b.type_of(own), &[mask, own, others])),
            );
        }
        result.expect("a record has members")
    }

    fn piece(&mut self, row: &Row, piece: Piece) -> Value {
        match row {
            Row::Fixed(values) => {
                let splats = Vec::from_iter(values.iter().map(|&value| self.vector(value)));
                if values.iter().all(|&value| value == values[0]) {
                    return splats[0];
                }
                let mut b = self.f.before_end(self.before);
                let all = concatenate(&mut b, &splats);
                b.swizzle(all, &Vec::from_iter(piece.elements().map(|(_, column)| column * piece.lanes)))
            }
            Row::Shared(value) => {
                let vector = self.vector(*value);
                let order = Vec::from_iter(piece.elements().map(|(record, _)| record));
                self.at(value.as_inst().expect("it varies")).swizzle(vector, &order)
            }
            Row::Loads(members) => self.loaded_piece(members, piece),
            Row::Operation(insts, rows) => {
                let operands = Vec::from_iter(rows.iter().map(|row| self.piece(row, piece)));
                let flags = insts.iter().fold(self.f.flags(insts[0]), |all, &inst| all & self.f.flags(inst));
                self.emit_like(insts[0], flags, &operands)
            }
        }
    }

    /// What all lanes store, in the order of memory.
    pub fn record_pieces(&mut self, record: &Record) -> Vec<Value> {
        let (period, lanes) = (record.stores.len() as u32, self.lanes);
        (0..period).map(|index| self.piece(&record.row, Piece { index, period, lanes })).collect()
    }
}
