//! The `foreach` family. The body of `foreach` is lowered twice: with all lanes on, and masked for the ragged edge.

use crate::emitter::Emitter;
use crate::shape::Val;
use lanewright_ir::{self as ir, BinOp, Flags, IntPred, Value};
use lanewright_sema::Unroll;
use lanewright_sema::tree::{Expr, Foreach, LocalId, Stmt};

struct Axis {
    index: LocalId,
    range: [Value; 2],
    /// How many values of this dimension one gang covers, and each lane's offset among them.
    span: u32,
    offsets: Value,
}

/// The shape of the tile that a gang covers, outermost dimension first. The innermost stays the longest.
fn spans(dimensions: usize, width: u32, is_tiled: bool) -> Vec<u32> {
    let mut lanes = width;
    let mut spans = Vec::new();
    for inner in (1..dimensions as u32).rev() {
        let span = match (is_tiled && inner < lanes.ilog2(), inner == 1 && lanes >= 16) {
            (false, _) => 1,
            (true, false) => 2,
            (true, true) => 4,
        };
        lanes /= span;
        spans.push(span);
    }
    spans.push(lanes);
    spans
}

impl Emitter<'_, '_> {
    pub fn foreach(&mut self, source: &Foreach) {
        let width = self.unit.width;
        let mut stride = width;
        let axes = source.dimensions.iter().zip(spans(source.dimensions.len(), width, source.is_tiled)).map(
            |(dimension, span)| {
                stride /= span;
                let offsets =
                    self.b.cx.int_vector(ir::Type::I32, (0..width).map(|lane| (lane / stride % span).into())).into();
                Axis {
                    index: dimension.index,
                    range: [&dimension.start, &dimension.end].map(|bound| self.value(bound).one()),
                    span,
                    offsets,
                }
            },
        );
        let axes: Vec<Axis> = axes.collect();
        let was_inherited = std::mem::replace(&mut self.flow.is_inherited, false);
        self.under_mask(self.flow.all_on, |emitter| emitter.sweep(source, &axes, Value::TRUE, emitter.flow.all_on));
        self.flow.is_inherited = was_inherited;
    }

    /// `is_whole` and `inside` say whether the outer dimensions fill the tile, and which lanes they leave in it.
    fn sweep(&mut self, source: &Foreach, axes: &[Axis], is_whole: Value, inside: Value) {
        let [axis, inner @ ..] = axes else { return };
        let [start, end] = axis.range;
        if !inner.is_empty() {
            return self.count(axis.range, axis.span, axis.span == 1, Unroll::Unspecified, |emitter, counter| {
                if axis.span == 1 {
                    emitter.bind_index(axis, counter);
                    return emitter.sweep(source, inner, is_whole, inside);
                }
                let inside = emitter.lanes_inside(axis, counter, inside);
                let left = emitter.b.binary(BinOp::Sub, end, counter);
                let fills = emitter.b.icmp(IntPred::Uge, left, emitter.i32(axis.span));
                let is_whole = emitter.b.logical_and(is_whole, fills);
                emitter.sweep(source, inner, is_whole, inside);
            });
        }
        let (done, all_on) = (self.new_join(), self.flow.all_on);
        let has_work = self.b.icmp(IntPred::Slt, start, end);
        self.guard(has_work, done, all_on);
        if self.flow.is_reachable {
            let length = if self.b.cx.is_zero(start) { end } else { self.b.binary(BinOp::Sub, end, start) };
            let extra = self.b.binary_int(BinOp::And, length, axis.span - 1);
            let whole_end = self.b.binary_with(BinOp::Sub, Flags::NSW, end, extra);
            let whole_end = self.b.select(is_whole, whole_end, start);
            self.count([start, whole_end], axis.span, true, source.unroll, |emitter, counter| {
                emitter.bind_index(axis, counter);
                emitter.under_mask(all_on, |emitter| emitter.loop_body(&source.body, None, false));
            });
            let edge = |emitter: &mut Self, counter| {
                let lanes = emitter.lanes_inside(axis, counter, inside);
                emitter.under_mask(lanes, |emitter| emitter.loop_body(&source.body, None, false));
            };
            if is_whole == Value::TRUE {
                let has_edge = self.b.icmp(IntPred::Ne, extra, self.i32(0));
                self.guard(has_edge, done, all_on);
                if self.flow.is_reachable {
                    edge(self, whole_end);
                }
            } else {
                self.count([whole_end, end], axis.span, false, Unroll::Never, edge);
            }
        }
        self.enter_with(done, all_on);
        if !self.flow.is_reachable {
            self.next_block();
        }
    }

    fn bind_index(&mut self, axis: &Axis, counter: Value) {
        let mut index = self.spread(counter);
        if axis.span > 1 {
            index = self.b.binary_with(BinOp::Add, Flags::NSW, index, axis.offsets);
        }
        self.bind(axis.index, Val::One(index));
    }

    /// Compares offsets, not indices: the index of a lane past the end may overflow.
    fn lanes_inside(&mut self, axis: &Axis, counter: Value, outer: Value) -> Value {
        self.bind_index(axis, counter);
        let left = self.b.binary(BinOp::Sub, axis.range[1], counter);
        let left = self.spread(left);
        let inside = self.b.icmp(IntPred::Slt, axis.offsets, left);
        self.b.logical_and(outer, inside)
    }

    pub fn foreach_active(&mut self, local: LocalId, body: &Stmt) {
        self.each_lane(|emitter, lane| {
            let number = emitter.b.resize(lane, ir::Type::I64, false);
            emitter.bind(local, Val::One(number));
            let lane = emitter.spread(lane);
            let mask = emitter.b.icmp(IntPred::Eq, emitter.lane_numbers(), lane);
            emitter.under_mask(mask, |emitter| emitter.loop_body(body, None, false));
        });
    }

    pub fn foreach_unique(&mut self, local: LocalId, values: &Expr, body: &Stmt) {
        let values = self.value(values);
        self.each_distinct(&values, |emitter, value| {
            emitter.bind(local, value);
            emitter.loop_body(body, None, false);
        });
    }
}
