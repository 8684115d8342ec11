//! What each attribute of a function means for inlining and for merging functions, a row each.
//!
//! An attribute that has no row may change what code means. It stops `mergefunc`, and stops inlining unless both
//! functions have it alike or the call insists.

use Inlining::{Any, CallerHas, Equal, Never, OnlyForced, Protected, Subnormals};
use Joining::{Both, Caller, Either, Greater, Less, Protector, Wider};
use lanewright_ir::{AttrKind, AttrValue, Attribute, Attrs, Context};

/// What a callee and its caller must have. A call that insists is stopped only by `Never`.
#[derive(Clone, Copy, PartialEq)]
enum Inlining {
    Any,
    /// The callee must not have it.
    Never,
    OnlyForced,
    Equal,
    /// If the callee has it, so must the caller.
    CallerHas,
    /// If the callee has this stack protector, the caller must have some.
    Protected,
    /// As `Equal`, but a callee that is `dynamic` runs in any mode.
    Subnormals,
}

/// What the caller has afterwards.
#[derive(Clone, Copy, PartialEq)]
enum Joining {
    /// What it had.
    Caller,
    /// A promise, which holds only if both made it.
    Both,
    /// A demand, which holds if either made it.
    Either,
    /// The greater or the lesser number, or the only one.
    Greater,
    Less,
    /// The greater number, where none at all is the greatest.
    Wider,
    /// The stronger stack protector. A caller that has none may rely on that.
    Protector,
}

/// What two functions that differ in nothing else may do.
#[derive(Clone, Copy, PartialEq)]
enum Merging {
    /// Become one, if both have it alike.
    IfEqual,
    /// Become one, which has it if both did.
    Hint,
    /// Stay apart: it ties the code to the function's own entry or frame.
    Apart,
}

type Row = (Inlining, Joining, Merging);

/// It is about calls of the function, or about its frame, and not about the code in it.
const OWN: Row = (Any, Caller, Merging::IfEqual);
const HINT: Row = (Any, Caller, Merging::Hint);
const PROMISE: Row = (Any, Both, Merging::IfEqual);
const DEMAND: Row = (Any, Either, Merging::IfEqual);
/// The code is instrumented, or compiled in another way.
const MODE: Row = (Equal, Caller, Merging::IfEqual);
/// Something finds the function by its address, and patches or enters it in a way of its own.
const ENTRY: Row = (Any, Caller, Merging::Apart);

fn row_of_kind(kind: AttrKind) -> Option<Row> {
    use AttrKind::*;
    Some(match kind {
        Cold | Hot | InlineHint => HINT,
        AllocKind | AllocSize | AlwaysInline | Builtin | Convergent | Memory | NoBuiltin | NoCallback => OWN,
        NoCreateUndefOrPoison | NoDivergenceSource | NoDuplicate | NoFree | NoMerge | NoRecurse | NoReturn => OWN,
        NoSync | NoUnwind | NonLazyBind | Speculatable | WillReturn | CoroElideSafe | CoroOnlyDestroyWhenComplete => {
            OWN
        }
        MinSize | OptDebug | OptForFuzzing | OptNone | OptSize | SkipProfile | UwTable | VScaleRange => OWN,
        DisableSanitizerInstrumentation | NoSanitizeBounds | NoSanitizeCoverage => OWN,
        FnRetThunkExtern | JumpTable | NoCfCheck => OWN,
        HybridPatchable => ENTRY,
        NoInline => (OnlyForced, Caller, Merging::IfEqual),
        Naked | PresplitCoroutine | ReturnsTwice => (Never, Caller, Merging::Apart),
        MustProgress => PROMISE,
        NoImplicitFloat | NoRedZone | SpeculativeLoadHardening => DEMAND,
        AlignStack => (Any, Greater, Merging::IfEqual),
        NullPointerIsValid => (CallerHas, Either, Merging::IfEqual),
        SafeStack | StrictFp => (Equal, Either, Merging::IfEqual),
        Ssp | SspReq | SspStrong => (Protected, Protector, Merging::IfEqual),
        SanitizeAddress | SanitizeAllocToken | SanitizeHwAddress | SanitizeMemTag | SanitizeMemory => MODE,
        SanitizeNumericalStability | SanitizeRealtime | SanitizeRealtimeBlocking | SanitizeThread => MODE,
        SanitizeType | ShadowCallStack | NoProfile => MODE,
        _ => return None,
    })
}

/// A key that ends in `*` stands for all that start so.
const KEYS: &[(&[&str], Row)] = &[
    // The inliner asks the CPU crate about these.
    (&["target-cpu", "target-features", "tune-cpu", "fmv-features", "prefer-vector-width"], OWN),
    (&["min-legal-vector-width"], (Any, Wider, Merging::IfEqual)),
    (&["frame-pointer", "no-frame-pointer-elim*", "no-realign-stack", "disable-tail-calls", "warn-stack-size"], OWN),
    (&["alloc-family", "alloc-variant-zeroed", "dontcall-error", "dontcall-warn", "modular-format"], OWN),
    (&["branch-target-enforcement", "guarded-control-stack", "zero-call-used-regs", "no-prototype"], OWN),
    (&["sample-profile-suffix-elision-policy", "uniform-work-group-size", "no-inline-line-tables"], OWN),
    (&["lanewright-*", "amdgpu-*", "nvvm.*", "wasm-import-*", "xray-*", "trap-func-name", "reciprocal-estimates"], OWN),
    (&["instrument-function-*", "patchable-function*", "function-instrument", "fentry-call"], ENTRY),
    (&["interrupt", "signal", "wasm-export-name", "cmse_nonsecure_entry"], ENTRY),
    (&["no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math", "no-trapping-math"], PROMISE),
    (&["unsafe-fp-math", "approx-func-fp-math", "less-precise-fpmad"], PROMISE),
    (&["no-jump-tables", "probe-stack", "stackrealign", "profile-sample-accurate"], DEMAND),
    (&["correctly-rounded-divide-sqrt-fp-math"], DEMAND),
    (&["stack-probe-size", "stack-protector-buffer-size"], (Any, Less, Merging::IfEqual)),
    (&["no-builtin*"], (CallerHas, Either, Merging::IfEqual)),
    (&["denormal-fp-math", "denormal-fp-math-f32"], (Subnormals, Caller, Merging::IfEqual)),
    (&["use-soft-float", "use-sample-profile", "sign-return-address*", "branch-protection-pauth-lr"], MODE),
    (&["ptrauth-*", "split-stack", "no-stack-arg-probe"], MODE),
];

/// From the weakest.
const PROTECTORS: [AttrKind; 3] = [AttrKind::Ssp, AttrKind::SspStrong, AttrKind::SspReq];

fn row(cx: &Context, item: &Attribute) -> Option<Row> {
    let AttrValue::Text(key, _) = item.value else { return row_of_kind(item.kind) };
    let key = cx.name_bytes(key);
    let matches = |pattern: &&str| match pattern.strip_suffix('*') {
        Some(start) => key.starts_with(start.as_bytes()),
        None => key == pattern.as_bytes(),
    };
    KEYS.iter().find(|row| row.0.iter().any(matches)).map(|row| row.1)
}

fn text<'a>(cx: &'a Context, item: &Attribute) -> Option<&'a [u8]> {
    if let AttrValue::Text(_, value) = item.value { Some(cx.name_bytes(value)) } else { None }
}

/// Whether the attribute only spells out what holds without it.
fn is_default(cx: &Context, item: &Attribute) -> bool {
    matches!(text(cx, item), Some(b"false" | b"ieee" | b"ieee,ieee"))
}

fn number(cx: &Context, item: &Attribute) -> Option<u64> {
    if let AttrValue::Int(number) = item.value {
        Some(number)
    } else {
        str::from_utf8(text(cx, item)?).ok()?.parse().ok()
    }
}

fn has_same_key(first: &Attribute, second: &Attribute) -> bool {
    match (&first.value, &second.value) {
        (AttrValue::Text(first, _), AttrValue::Text(second, _)) => first == second,
        _ => first.kind == second.kind,
    }
}

/// An attribute that the two do not have alike.
struct Difference<'a> {
    /// As one of them has it.
    item: &'a Attribute,
    caller: Option<&'a Attribute>,
    callee: Option<&'a Attribute>,
}

fn differences(cx: &Context, caller: Attrs, callee: Attrs) -> impl Iterator<Item = Difference<'_>> {
    let [own, other] = [caller, callee].map(|attrs| if caller == callee { &[] } else { cx.attr_items(attrs) });
    let of_caller = own.iter().filter(|item| !other.contains(item));
    let only_of_callee = other.iter().filter(|item| !own.iter().any(|own| has_same_key(own, item)));
    of_caller.chain(only_of_callee).filter_map(move |item| {
        let [caller, callee] =
            [own, other].map(|list| list.iter().find(|found| has_same_key(found, item) && !is_default(cx, found)));
        caller.or(callee).map(|item| Difference { item, caller, callee })
    })
}

fn protection(cx: &Context, attrs: Attrs) -> Option<usize> {
    PROTECTORS.iter().rposition(|&kind| cx.has_attr(attrs, kind))
}

/// Which calls of a function may be inlined.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Inlinable {
    #[default]
    Never,
    IfForced,
    IfItPays,
}

/// As far as the callee's own attributes go.
pub(crate) fn inlinable(cx: &Context, callee: Attrs) -> Inlinable {
    let has = |rule| cx.attr_items(callee).iter().any(|item| row_of_kind(item.kind).is_some_and(|row| row.0 == rule));
    match (has(Never), has(OnlyForced)) {
        (true, _) => Inlinable::Never,
        (false, true) => Inlinable::IfForced,
        (false, false) => Inlinable::IfItPays,
    }
}

/// Whether the callee's code would mean the same in the caller, and be compiled alike.
pub(crate) fn are_compatible(cx: &Context, caller: Attrs, callee: Attrs) -> bool {
    differences(cx, caller, callee).all(|difference| match row(cx, difference.item).map_or(Equal, |row| row.0) {
        Any | Never | OnlyForced => true,
        Equal => false,
        CallerHas => difference.caller.is_some(),
        Protected => protection(cx, caller).is_some(),
        Subnormals => {
            matches!(difference.callee.and_then(|item| text(cx, item)), Some(b"dynamic" | b"dynamic,dynamic"))
        }
    })
}

/// The attributes of a caller that holds the callee's code.
pub(crate) fn after_inlining(cx: &Context, caller: Attrs, callee: Attrs) -> Attrs {
    let mut joined = caller;
    for Difference { item, caller: own, callee: other } in differences(cx, caller, callee) {
        let both = || own.into_iter().chain(other);
        let kept = match row(cx, item).map_or(Caller, |row| row.1) {
            Caller | Protector => own,
            Both => None,
            Either => own.or(other),
            Wider if own.is_none() || other.is_none() => None,
            Greater | Wider => both().max_by_key(|item| number(cx, item)),
            Less => both().min_by_key(|item| number(cx, item)),
        };
        if kept != own {
            let others = cx.attr_items(joined).iter().filter(|other| !has_same_key(other, item));
            joined = cx.attrs(others.chain(kept).cloned());
        }
    }
    match (protection(cx, caller), protection(cx, callee)) {
        (Some(own), Some(other)) if other > own => {
            cx.with_attr(cx.without_attrs(joined, &PROTECTORS), PROTECTORS[other])
        }
        _ => joined,
    }
}

/// What another function must have too if the two are to become one. Nothing if this one must stay as it is.
pub fn merging_key(cx: &Context, attrs: Attrs) -> Option<Attrs> {
    let rule = |item: &Attribute| row(cx, item).map_or(Merging::Apart, |row| row.2);
    let items = cx.attr_items(attrs);
    let is_tied = items.iter().any(|item| rule(item) == Merging::Apart);
    (!is_tied).then(|| cx.attrs(items.iter().filter(|item| rule(item) == Merging::IfEqual).cloned()))
}

/// The attributes of a function that stands for another with the same key.
pub fn after_merging(cx: &Context, kept: Attrs, other: Attrs) -> Attrs {
    cx.attrs(cx.attr_items(kept).iter().filter(|item| cx.attr_items(other).contains(item)).cloned())
}
