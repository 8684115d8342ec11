//! Warnings about the gathers and scatters that the optimizer could not remove.

use crate::Options;
use lanewright_ir::{Intrinsic, Module, Op};
use lanewright_source::{Diagnostic, Severity, SourceMap};
use std::collections::BTreeMap;

pub fn warnings(module: &Module, sources: &SourceMap, options: &Options) -> Vec<Diagnostic> {
    // Without optimization every varying address is one of them.
    if options.level() == 0 || options.warnings.off || options.warnings.no_performance {
        return Vec::new();
    }
    let cx = &module.cx;
    let mut places = BTreeMap::new();
    for (_, body) in module.bodies.iter() {
        for inst in body.blocks().flat_map(|block| body.insts(block)) {
            let message = match body.op(inst) {
                Op::Intrinsic(Intrinsic::Gather, _) => {
                    "this load needs a gather, as its lanes' addresses are not consecutive"
                }
                Op::Intrinsic(Intrinsic::Scatter, _) => {
                    "this store needs a scatter, as its lanes' addresses are not consecutive"
                }
                _ => continue,
            };
            let location = body.location(inst).and_then(|node| cx.location(node));
            let span = location.and_then(|at| sources.span_at(&cx.name_text(at.file), at.line, at.column));
            places.extend(span.map(|span| ((span.start, message), span)));
        }
    }
    places.into_iter().map(|((_, message), span)| Diagnostic::new(Severity::Performance, span, message)).collect()
}
