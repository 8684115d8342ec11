//! The gathers and scatters that the optimizer could not remove.

use crate::Options;
use lanewright_ir::{Intrinsic, Module, Op};
use lanewright_source::{Diagnostic, Severity, SourceMap, Span};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Gather,
    Scatter,
}

impl Access {
    pub fn explanation(self) -> &'static str {
        match self {
            Access::Gather => "this load needs a gather, as its lanes' addresses are not consecutive",
            Access::Scatter => "this store needs a scatter, as its lanes' addresses are not consecutive",
        }
    }
}

/// Those of an optimized module, once for each place, in the order of the source.
pub fn slow_accesses(module: &Module, sources: &SourceMap) -> Vec<(Span, Access)> {
    let cx = &module.cx;
    let mut places = BTreeMap::new();
    for (_, body) in module.bodies.iter() {
        for inst in body.all_insts() {
            let access = match body.op(inst) {
                Op::Intrinsic(Intrinsic::Gather, _) => Access::Gather,
                Op::Intrinsic(Intrinsic::Scatter, _) => Access::Scatter,
                _ => continue,
            };
            let location = body.location(inst).and_then(|node| cx.location(node));
            let span = location.and_then(|at| sources.span_at(&cx.name_text(at.file), at.line, at.column));
            places.extend(span.map(|span| ((span.start, access), span)));
        }
    }
    places.into_iter().map(|((_, access), span)| (span, access)).collect()
}

pub fn warnings(module: &Module, sources: &SourceMap, options: &Options) -> Vec<Diagnostic> {
    // Without optimization every varying address is one of them.
    if options.level() == 0 || options.warnings.off || options.warnings.no_performance {
        return Vec::new();
    }
    let warning = |(span, access): (Span, Access)| Diagnostic::new(Severity::Performance, span, access.explanation());
    slow_accesses(module, sources).into_iter().map(warning).collect()
}
