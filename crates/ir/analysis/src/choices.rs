//! Shows two places apart by trying each value that a phi or a `select` in their addresses may take.

use crate::offsets::compare_offsets;
use crate::{Address, Alias, Aliases, Place, View};
use lanewright_ir::{Op, Value};
use smallvec::SmallVec;

/// How many pairs of addresses one question may compare.
const MAX_PAIRS: u32 = 16;

pub(crate) struct Choices<'a> {
    aliases: &'a mut Aliases,
    f: View<'a>,
    pairs_left: u32,
    /// Pairs of phis, with the distance that is added to them, which are being shown apart by induction.
    assumed: SmallVec<[(Value, Value, i64); 2]>,
}

impl<'a> Choices<'a> {
    pub fn are_apart(aliases: &'a mut Aliases, f: View<'a>, first: &Place, second: &Place) -> bool {
        Choices { aliases, f, pairs_left: MAX_PAIRS, assumed: SmallVec::new() }.search(first, second, true)
    }

    /// Whether the value is computed once in a call of the function.
    fn is_fixed(&self, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| self.f.block_of(inst) == self.f.entry())
    }

    fn has_fixed_terms(&self, address: &Address) -> bool {
        address.terms.iter().all(|term| self.is_fixed(term.value))
    }

    fn rebased(&self, place: &Place, base: Value) -> Place {
        let mut address = self.f.address(base);
        address.offset = address.offset.wrapping_add(place.address.offset);
        place.address.terms.iter().for_each(|&term| address.add_term(term));
        Place { object: self.f.underlying_object(address.base), address, is_bounded: false, ..*place }
    }

    /// `in_step` says that a value in both addresses means one evaluation, which ends once one side passes a phi alone.
    fn search(&mut self, first: &Place, second: &Place, in_step: bool) -> bool {
        let (f, a, b) = (self.f, first.address.base, second.address.base);
        let Some(left) = self.pairs_left.checked_sub(1) else { return false };
        self.pairs_left = left;
        let has_fixed_terms = self.has_fixed_terms(&first.address) && self.has_fixed_terms(&second.address);
        if a == b {
            return (in_step || (self.is_fixed(a) && has_fixed_terms))
                && compare_offsets(f, first, second) == Alias::No;
        }
        let (x, y) = (first.object, second.object);
        if x != y && (self.aliases.excludes(f, x, y) || self.aliases.excludes(f, y, x)) {
            return true;
        }
        let block = |value: Value| value.as_inst().map(|inst| f.block_of(inst));
        match (f.definition(a), f.definition(b)) {
            (Some((Op::Select, p)), Some((Op::Select, q))) if in_step && p[0] == q[0] => {
                (1..3).all(|arm| self.search(&self.rebased(first, p[arm]), &self.rebased(second, q[arm]), true))
            }
            (Some((Op::Phi, _)), Some((Op::Phi, _))) if in_step && has_fixed_terms && block(a) == block(b) => {
                self.on_each_edge(first, second)
            }
            (Some((Op::Select, arms)), _) => {
                arms[1..].iter().all(|&arm| self.search(&self.rebased(first, arm), second, in_step))
            }
            (Some((Op::Phi, values)), _) => {
                self.has_fixed_terms(&first.address)
                    && values.iter().all(|&value| value == a || self.search(&self.rebased(first, value), second, false))
            }
            (_, Some((Op::Select | Op::Phi, _))) => self.search(second, first, in_step),
            _ => false,
        }
    }

    /// For two phis of one block.
    fn on_each_edge(&mut self, first: &Place, second: &Place) -> bool {
        let (f, a, b) = (self.f, &first.address, &second.address);
        let (Some(one), Some(other)) = (a.base.as_inst(), b.base.as_inst()) else { return false };
        let claim = (a.base, b.base, a.offset.wrapping_sub(b.offset));
        // A claim says nothing of terms, nor of which size goes with which phi.
        let is_simple = a.terms == b.terms && first.size == second.size;
        if is_simple && self.assumed.contains(&claim) {
            return true;
        }
        let height = self.assumed.len();
        self.assumed.extend(is_simple.then_some(claim));
        let holds = f.incoming(one).all(|(from, value)| {
            f.incoming_from(other, from)
                .is_some_and(|twin| self.search(&self.rebased(first, value), &self.rebased(second, twin), true))
        });
        self.assumed.truncate(height);
        holds
    }
}
