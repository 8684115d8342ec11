//! Merges `llvm.module.flags`. Each flag is a behaviour, a key and a value, and the behaviour settles a disagreement.

use lanewright_ir::{Context, Md, MdValue};

const WARNING: u128 = 2;
const REQUIRE: u128 = 3;
const OVERRIDE: u128 = 4;
const APPEND: u128 = 5;
const APPEND_UNIQUE: u128 = 6;
const MAX: u128 = 7;
const MIN: u128 = 8;

fn number(cx: &Context, value: MdValue) -> Option<u128> {
    if let MdValue::Constant(constant) = value { cx.as_int(constant) } else { None }
}

fn merged(cx: &Context, old: Md, new: Md) -> Option<Md> {
    let (&[behaviour, key, first], &[other, _, second]) = (cx.node_items(old), cx.node_items(new)) else { return None };
    let items = |value| if let MdValue::Node(node) = value { cx.node_items(node) } else { &[] };
    let pick = |keeps_old| Some(if keeps_old { old } else { new });
    match (number(cx, behaviour)?, number(cx, other)?) {
        (APPEND, APPEND) | (APPEND_UNIQUE, APPEND_UNIQUE) => {
            let is_added = |item: &&MdValue| number(cx, other) == Some(APPEND) || !items(first).contains(item);
            let all: Vec<MdValue> = items(first).iter().chain(items(second).iter().filter(is_added)).copied().collect();
            Some(cx.tuple(&[behaviour, key, MdValue::Node(cx.tuple(&all))]))
        }
        _ if first == second => Some(old),
        (OVERRIDE, OVERRIDE) => None,
        (OVERRIDE, _) | (WARNING, WARNING) => Some(old),
        (_, OVERRIDE) => Some(new),
        (MAX | WARNING, MAX | WARNING) => pick(number(cx, first) >= number(cx, second)),
        (MIN | WARNING, MIN | WARNING) => pick(number(cx, first) <= number(cx, second)),
        _ => None,
    }
}

/// The error is the key of a flag whose values cannot be reconciled.
pub(super) fn add_flag(cx: &Context, flags: &mut Vec<Md>, new: Md) -> Result<(), String> {
    let key = |flag: Md| match *cx.node_items(flag) {
        [behaviour, MdValue::String(key), _] if number(cx, behaviour) != Some(REQUIRE) => Some(key),
        _ => None,
    };
    match key(new).and_then(|name| Some((name, flags.iter_mut().find(|old| key(**old) == Some(name))?))) {
        Some((name, old)) => *old = merged(cx, *old, new).ok_or_else(|| cx.name_text(name))?,
        None => flags.push(new),
    }
    Ok(())
}

/// A flag that takes the least value counts as 0 in a module that lacks it.
pub(super) fn zero_if_least(cx: &Context, flag: Md) -> Md {
    match *cx.node_items(flag) {
        [behaviour, key, MdValue::Constant(value)] if number(cx, behaviour) == Some(MIN) => {
            cx.tuple(&[behaviour, key, MdValue::Constant(cx.zero(cx.constant_type(value)))])
        }
        _ => flag,
    }
}
