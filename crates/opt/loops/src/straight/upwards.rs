//! Follows adjacent loads to the users that are alike, and those to theirs, as far as they stay alike.

use super::places::Places;
use super::tree::{LOOK_AHEAD, likeness};
use lanewright_ir::{Inst, Op, Value};
use lanewright_transform::Editor;

const MAX_USERS: usize = 6;
const MAX_BUNDLES: usize = 16;

/// A user for each lane that is most like `first`, which uses the first lane. None is an operand of another.
fn alike_users(f: &Editor, places: &Places, bundle: &[Inst], first: Inst) -> Option<Vec<Inst>> {
    let mut users = vec![first];
    for &inst in &bundle[1..] {
        let are_linked = |one: Inst, other: Inst| one == other || f.operands(one).contains(&other.into());
        let is_alike = |&user: &Inst| {
            f.op(user) == f.op(first)
                && places.of(user) > 0
                && !users.iter().any(|&other| are_linked(user, other) || are_linked(other, user))
        };
        let previous = Value::from(users[users.len() - 1]);
        let score = |&user: &Inst| (likeness(f, previous, user.into(), LOOK_AHEAD), !places.of(user));
        users.push(f.users(inst).take(MAX_USERS).filter(is_alike).max_by_key(score)?);
    }
    Some(users)
}

/// The last bundles. There are none if they lead to adjacent stores or to a sum, which are better roots.
pub(super) fn roots(f: &Editor, places: &Places, loads: &[Inst]) -> Vec<Vec<Value>> {
    let (mut bundles, mut roots, mut next) = (vec![loads.to_vec()], Vec::new(), 0);
    while let Some(bundle) = bundles.get(next).cloned() {
        let mut firsts = Vec::from_iter(f.users(bundle[0]).take(MAX_USERS).filter(|&user| places.of(user) > 0));
        firsts.sort_by_key(|&user| places.of(user));
        let (mut goes_on, mut is_carried) = (false, false);
        for first in firsts {
            let Some(users) = alike_users(f, places, &bundle, first) else {
                if super::reduction(f, first).is_some() {
                    return Vec::new();
                }
                continue;
            };
            match f.op(first) {
                Op::Phi => is_carried = true,
                Op::Store(_) => {
                    let [low, high] = [users[0], users[1]].map(|store| f.view().address(f.operand(store, 1)));
                    if high.distance_from(&low) == Some(f.cx.store_size(f.type_of(bundle[0])) as i64) {
                        return Vec::new();
                    }
                }
                _ if f.view().is_lanewise(first) && f.cx.float_kind(f.type_of(first)).is_some() => {
                    let is_new = bundles.len() < MAX_BUNDLES && !bundles.contains(&users);
                    goes_on |= is_new || bundles.contains(&users);
                    bundles.extend(is_new.then_some(users));
                }
                _ => {}
            }
        }
        if next > 0 && (is_carried || !goes_on) {
            roots.push(bundle.into_iter().map(Value::from).collect());
        }
        next += 1;
    }
    roots
}
