//! Overload resolution: each argument's conversion has a cost, and the function with the least sum wins.

use crate::checker::{Checked, Checker};
use crate::scope::Overload;
use crate::tree::{Expr, ExprKind, FunctionId, PlaceKind, TemplateArgument};
use crate::types::{Kind, Rate, Type};
use crate::{Fact, Scalar};
use lanewright_source::{Diagnostic, Span, Symbol};
use smallvec::SmallVec;

const DIFFERENT_CONST: u64 = 1;
const REFERENCE: u64 = 2;
const WIDENING: u64 = 8;
const TO_VARYING: u64 = 16;
const ANY_CONVERSION: u64 = 32;
const WIDENING_TO_VARYING: u64 = 64;
const ANY_TO_VARYING: u64 = 128;
const COPY_FOR_REFERENCE: u64 = 1 << 20;
/// Converting a constant costs this many times less than converting anything else.
const CONSTANT_DISCOUNT: u64 = 512;

const CANDIDATES_SHOWN: usize = 12;

/// A name, and all that the costs of a call depend on.
pub(crate) type CallKey = (Symbol, SmallVec<[(Type, u32); 4]>);

/// The best functions for a call. Headers repeat few calls often, and declare overloads between them.
#[derive(Clone, Default)]
pub(crate) struct Ranking {
    /// How many of the user's overloads took part, besides all of the library's.
    own_seen: usize,
    rank: Option<(u64, u32, bool, u32)>,
    best: SmallVec<[FunctionId; 2]>,
}

/// Whether ispc holds the conversion to lose nothing.
fn widens(from: Scalar, to: Scalar) -> bool {
    match from {
        Scalar::Bool => true,
        Scalar::Int8 | Scalar::Uint8 | Scalar::Int16 | Scalar::Uint16 => to != Scalar::Bool && to.bits() >= from.bits(),
        _ => to.is_float() == from.is_float() && to.bits() >= from.bits(),
    }
}

impl Checker<'_> {
    fn names_reference(&self, argument: &Expr) -> bool {
        matches!(&argument.kind, ExprKind::Load(place) if matches!(&place.kind, PlaceKind::Dereference(pointer)
            if matches!(self.types.kind(pointer.ty), Kind::Reference(_))))
    }

    /// An argument that names a reference prefers a reference parameter, and any other prefers a value.
    fn conversion_cost(&mut self, argument: &Expr, parameter: Type) -> Option<u64> {
        let cost = self.cost_by_type(argument, parameter)?;
        let is_reference = matches!(self.types.kind(parameter), Kind::Reference(_));
        Some(cost + if self.names_reference(argument) == is_reference { 0 } else { REFERENCE })
    }

    fn cost_by_type(&mut self, argument: &Expr, parameter: Type) -> Option<u64> {
        if let Kind::Reference(target) = self.types.kind(parameter) {
            let actual = argument.ty;
            let is_open_array = matches!(self.types.kind(target), Kind::Array(_, 0))
                && self.types.element(actual) != actual
                && self.types.element(actual).mutable() == self.types.element(target).mutable();
            if actual.mutable() != target.mutable() && !is_open_array {
                return Some(COPY_FOR_REFERENCE + self.conversion_cost(argument, target).filter(|_| target.is_const)?);
            }
            let is_const = actual.is_const || !matches!(argument.kind, ExprKind::Load(_));
            return match (is_const, target.is_const) {
                (true, false) if actual.is_const => None,
                (true, true) | (false, false) => Some(0),
                _ => Some(REFERENCE + DIFFERENT_CONST),
            };
        }
        let (mut from, to) = (argument.ty.mutable(), parameter.mutable());
        match (self.types.kind(from), &argument.kind) {
            (_, ExprKind::Overloads(symbol, explicit)) => {
                return self.matching_function(*symbol, explicit, to).map(|_| 0);
            }
            (Kind::Array(..), ExprKind::Load(place)) => {
                from = self.types.pointer(self.types.element(place.stored), Rate::varying_if(place.is_varying));
            }
            _ => {}
        }
        if from == to {
            return Some(0);
        }
        if self.types.is_pointer(to) && self.is_null(argument) {
            return Some(if to.is_varying() { TO_VARYING } else { DIFFERENT_CONST });
        }
        if self.refusal(from, to, false).is_some() {
            return None;
        }
        let is_same_target = !self.drops_const(from, to)
            && self.types.target(from).is_some_and(|a| Some(a.mutable()) == self.types.target(to).map(Type::mutable));
        let is_widening = from.as_scalar().zip(to.as_scalar()).is_some_and(|(from, to)| widens(from, to));
        Some(match (from.rate != to.rate, from.core == to.core || is_same_target, is_widening) {
            (false, true, _) => DIFFERENT_CONST,
            (false, _, true) => WIDENING,
            (false, ..) => ANY_CONVERSION,
            (true, true, _) => TO_VARYING + u64::from(from.core != to.core),
            (true, _, true) => WIDENING_TO_VARYING,
            (true, ..) => ANY_TO_VARYING,
        })
    }

    fn call_cost(&mut self, id: FunctionId, arguments: &[Expr]) -> Option<u64> {
        let parameters = &self.functions[id.0].parameters;
        if parameters.get(arguments.len()..)?.first().is_some_and(|next| next.default.is_none()) {
            return None;
        }
        let costs = arguments.iter().enumerate().map(|(index, argument)| {
            let cost = self.conversion_cost(argument, self.functions[id.0].parameters[index].ty)?;
            Some(if matches!(argument.kind, ExprKind::Constant(_)) { cost } else { cost * CONSTANT_DISCOUNT })
        });
        costs.sum()
    }

    /// Orders overloads of the library that ispc's costs leave tied: the nearer type first, and `float` among floats.
    fn distance(&self, id: FunctionId, arguments: &[Expr]) -> u32 {
        let pairs = arguments.iter().zip(&self.functions[id.0].parameters);
        let scalars = pairs.filter_map(|(a, p)| self.types.representation(a.ty).zip(self.types.representation(p.ty)));
        let distance = |(from, to): (Scalar, Scalar)| match (from.is_float(), to) {
            _ if from == to => 0,
            (false, Scalar::Float) => 20,
            (false, _) if to.is_float() => 40 - to.bits() / 8,
            _ if to.bits() < from.bits() => 60 - to as u32,
            _ => 1 + 2 * to.bits().abs_diff(from.bits().max(32)) / 8 + u32::from(to.is_signed() != from.is_signed()),
        };
        scalars.map(distance).sum()
    }

    /// The functions that match best: one, unless the call is ambiguous or nothing matches.
    pub fn best_overloads(
        &mut self,
        symbol: Symbol,
        explicit: &[TemplateArgument],
        arguments: &[Expr],
    ) -> SmallVec<[FunctionId; 2]> {
        let key = self.call_key(symbol, explicit, arguments);
        let own = self.reachable_own_overloads(symbol);
        let known = key.as_ref().and_then(|key| self.rankings.get(key)).filter(|known| known.own_seen <= own);
        if let Some(known) = known.filter(|known| known.own_seen == own) {
            return known.best.clone();
        }
        let known_before = known.is_some();
        let (mut ranking, mut overloads) = (known.cloned().unwrap_or_default(), self.overloads(symbol));
        let key = key.filter(|_| overloads.iter().all(|overload| matches!(overload, Overload::Function(_))));
        overloads.truncate(if known_before { own } else { usize::MAX });
        for &overload in &overloads[ranking.own_seen..] {
            let (id, generality) = match overload {
                Overload::Function(_) if !explicit.is_empty() => continue,
                Overload::Function(id) => (id, 0),
                Overload::Template(index) => {
                    let types: Vec<Type> = arguments.iter().map(|argument| argument.ty).collect();
                    let Some(id) = self.deduce(index, explicit, &types) else { continue };
                    (id, u32::MAX - self.specificity(index))
                }
            };
            let Some(cost) = self.call_cost(id, arguments) else { continue };
            let is_library = self.functions[id.0].is_library;
            let rank = (cost, generality, is_library, if is_library { self.distance(id, arguments) } else { 0 });
            if ranking.rank.is_none_or(|best| rank < best) {
                ranking.rank = Some(rank);
                ranking.best.clear();
            }
            if ranking.rank == Some(rank) {
                ranking.best.push(id);
            }
        }
        if let Some(key) = key {
            self.rankings.insert(key, Ranking { own_seen: own, ..ranking.clone() });
        }
        ranking.best
    }

    /// Nothing where the costs depend on more than a key holds.
    fn call_key(&self, symbol: Symbol, explicit: &[TemplateArgument], arguments: &[Expr]) -> Option<CallKey> {
        let describe = |argument: &Expr| {
            let is_simple = !matches!(argument.kind, ExprKind::Overloads(..))
                && !matches!(self.types.kind(argument.ty), Kind::Array(..));
            let traits = [
                matches!(argument.kind, ExprKind::Load(_)),
                matches!(argument.kind, ExprKind::Constant(_)),
                self.names_reference(argument),
                self.is_null(argument),
            ];
            is_simple.then_some((argument.ty, u32::from_ne_bytes(traits.map(u8::from))))
        };
        // The library may be in the middle of declaring this very name.
        (explicit.is_empty() && !self.context.is_library).then_some(())?;
        Some((symbol, arguments.iter().map(describe).collect::<Option<_>>()?))
    }

    pub fn resolve_call(
        &mut self,
        symbol: Symbol,
        explicit: &[TemplateArgument],
        arguments: &[Expr],
        span: Span,
    ) -> Checked<FunctionId> {
        let best = self.best_overloads(symbol, explicit, arguments);
        if let [only] = best[..] {
            return Ok(only);
        }
        self.excuse(symbol)?;
        let call =
            format!("{}({})", self.text(symbol), self.show_all(arguments.iter().map(|argument| argument.ty.mutable())));
        let (message, candidates) = if best.is_empty() {
            (format!("no overload matches the call `{call}`"), self.overloads(symbol))
        } else {
            (format!("the call `{call}` is ambiguous"), best.into_iter().map(Overload::Function).collect())
        };
        let mut error = Diagnostic::error(span, message);
        for &candidate in candidates.iter().take(CANDIDATES_SHOWN) {
            let (span, text) = match candidate {
                Overload::Function(id) => {
                    (self.functions[id.0].span, self.describe(id) + "`" + &self.mismatch(id, arguments))
                }
                Overload::Template(index) => {
                    (self.templates[index].name.span, format!("{}`, a template", self.text(symbol)))
                }
            };
            error.notes.push((Some(span).filter(|&span| span != Span::default()), format!("candidate: `{text}")));
        }
        if candidates.len() > CANDIDATES_SHOWN {
            error.notes.push((None, format!("and {} more", candidates.len() - CANDIDATES_SHOWN)));
        }
        self.reject(error)
    }

    /// Why a candidate does not match, as the end of a sentence.
    fn mismatch(&mut self, id: FunctionId, arguments: &[Expr]) -> String {
        let types = self.functions[id.0].signature.parameters.clone();
        match arguments.iter().zip(&types).position(|(argument, &ty)| self.conversion_cost(argument, ty).is_none()) {
            _ if self.call_cost(id, arguments).is_some() => String::new(),
            Some(index) if arguments.len() <= types.len() => format!(", but argument {} does not convert", index + 1),
            _ => format!(", which takes {} arguments", types.len()),
        }
    }

    /// The overload whose address converts to the pointer type `wanted`.
    fn matching_function(&mut self, symbol: Symbol, explicit: &[TemplateArgument], wanted: Type) -> Option<FunctionId> {
        let parameters = match self.types.kind(self.types.target(wanted)?) {
            Kind::Function(signature) => self.types.signature(signature).parameters.clone(),
            _ => return self.only_function(symbol, explicit),
        };
        let strip = |&ty: &Type| if let Kind::Reference(target) = self.types.kind(ty) { target } else { ty };
        let arguments: Vec<Type> = parameters.iter().map(strip).collect();
        self.overloads(symbol).into_iter().find_map(|overload| {
            let id = match overload {
                Overload::Function(id) => Some(id).filter(|_| explicit.is_empty())?,
                Overload::Template(index) => self.deduce(index, explicit, &arguments)?,
            };
            (self.functions[id.0].signature.parameters == parameters).then_some(id)
        })
    }

    fn only_function(&mut self, symbol: Symbol, explicit: &[TemplateArgument]) -> Option<FunctionId> {
        match self.overloads(symbol)[..] {
            [Overload::Function(id)] => Some(id),
            [Overload::Template(index)] => self.deduce(index, explicit, &[]),
            _ => None,
        }
    }

    /// The address of a named function. The type that is wanted chooses among overloads.
    pub fn function_pointer(&mut self, name: Expr, wanted: Option<Type>) -> Checked<Expr> {
        let ExprKind::Overloads(symbol, explicit) = &name.kind else { return Ok(name) };
        let matching = wanted.and_then(|wanted| self.matching_function(*symbol, explicit, wanted));
        let Some(id) = matching.or_else(|| self.only_function(*symbol, explicit)) else {
            return self
                .fail(name.span, format!("the use of the overloaded function `{}` is ambiguous", self.text(*symbol)));
        };
        self.note(name.span, Fact::Function(id));
        self.mark_used(id, name.span)?;
        self.functions[id.0].is_address_taken = true;
        if self.functions[id.0].convention != self.options.convention() {
            let name_text = self.text(*symbol);
            self.warn(
                name.span,
                format!("a call through a pointer does not use the calling convention of `{name_text}`"),
            );
        }
        let function = self.types.function(self.functions[id.0].signature.clone());
        Ok(Expr::new(ExprKind::Function(id), self.types.pointer(function, Rate::Uniform), name.span))
    }
}
