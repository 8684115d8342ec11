//! Finds the places of one instruction's operands.

use super::liveness::{NEVER, STEP, is_tracked};
use super::places::{Place, Set, has, members, number_of, of_class, set_of};
use super::{Allocator, Move, Phase, value_of};
use regalloc2::{Function, Inst, Operand, OperandConstraint, OperandKind, OperandPos, RegClass};
use smallvec::SmallVec;

/// The first register of a class is the one that instructions most often insist on.
const OFTEN_FIXED: Set = 1 | 1 << 32;
/// A value that could be read from memory is loaded if it is needed again this soon, and so many registers are free.
const SOON: u32 = 24 * STEP;
const PLENTY: u32 = 3;

/// What an instruction has claimed so far.
struct Claims {
    at: u32,
    /// When it runs, in the times of `next_use`.
    now: u32,
    /// The registers that it reads, and those that it names or destroys.
    read: Set,
    fixed: Set,
    lost: Set,
    /// The values that it takes in registers that it names, and that nothing needs afterwards.
    last_uses: SmallVec<[u32; 8]>,
}

impl<F: Function> Allocator<'_, F> {
    fn copy(&mut self, from: Place, to: u8, claims: &Claims) {
        self.moves.push(Move {
            before: claims.at,
            phase: Phase::ForOperands,
            from,
            to: Place::Register(to),
            saves: None,
        });
    }

    pub(super) fn free(&self, class: RegClass) -> Set {
        self.usable & of_class(class) & !self.now.state.taken
    }

    /// The best of some free registers for a value that is live from `point` on.
    pub(super) fn choose(&self, value: u32, free: Set, point: u32) -> Option<u8> {
        let outlives_call = self.liveness.outlives_call[value as usize];
        let lasting = if outlives_call { free & !self.cheap & of_class(RegClass::Int) } else { 0 };
        let free = if lasting == 0 { free } else { lasting };
        self.wishes.of(value).filter(|&wish| has(free, wish)).or_else(|| {
            let life = point..self.liveness.hulls[value as usize].end;
            let is_unclaimed = |&number: &u8| !life.contains(&self.wishes.due[usize::from(number)]);
            let mut in_order = [free & self.cheap & !OFTEN_FIXED, free & OFTEN_FIXED, free & !self.cheap]
                .into_iter()
                .flat_map(members);
            in_order.find(is_unclaimed).or(members(free).next())
        })
    }

    /// How little it costs to do without the value in a register.
    fn dispensability(&self, number: u8, claims: &Claims) -> u64 {
        let time = self.now.value_in(number).map_or(NEVER, |value| self.next_use[value as usize]);
        let is_saved = self.now.is_saved(number);
        u64::from(time.saturating_sub(claims.now) + STEP)
            << (u32::from(is_saved) + (time & 1) * (1 + u32::from(is_saved)))
    }

    fn evict(&mut self, number: u8, claims: &Claims) {
        if let Some(value) = self.now.value_in(number).filter(|_| !self.now.is_saved(number)) {
            self.save(value, number, claims.at, Phase::ForOperands);
        }
        self.now.release(number);
    }

    /// A register that is none of `barred`, and that holds nothing now.
    fn vacate(&mut self, value: u32, barred: Set, claims: &Claims) -> u8 {
        let class = self.liveness.classes[value as usize];
        self.choose(value, self.free(class) & !barred, 2 * claims.at + 1).unwrap_or_else(|| {
            let victim = members(self.usable & of_class(class) & !barred)
                .max_by_key(|&number| self.dispensability(number, claims));
            victim
                .inspect(|&number| self.evict(number, claims))
                .expect("an instruction has fewer operands than there are registers")
        })
    }

    /// Gets a value out of a register that the instruction needs: into another, if one is free or holds less.
    fn displace(&mut self, number: u8, barred: Set, claims: &Claims) {
        let Some(value) = self.now.value_in(number) else { return };
        let class = self.liveness.classes[value as usize];
        let others = self.usable & of_class(class) & !barred;
        let better = || {
            let victim = members(others).max_by_key(|&other| self.dispensability(other, claims))?;
            (self.dispensability(victim, claims) > 2 * self.dispensability(number, claims)).then_some(victim)
        };
        let Some(other) = self.choose(value, self.free(class) & others, 2 * claims.at).or_else(better) else {
            return self.evict(number, claims);
        };
        let is_saved = self.now.is_saved(number);
        self.evict(other, claims);
        self.copy(Place::Register(number), other, claims);
        self.now.release(number);
        self.now.put(value, other, is_saved);
    }

    fn read(&mut self, operand: Operand, later_use: u32, is_overwritten: bool, claims: &mut Claims) -> Place {
        let value = value_of(operand.vreg());
        let (place, barred) = (self.place_of(value), claims.read | claims.fixed);
        let number = match (operand.constraint(), place) {
            (OperandConstraint::FixedReg(register), _) => {
                let number = number_of(register);
                if place != Place::Register(number) && !has(claims.read, number) {
                    let dies = self.now.value_in(number).is_some_and(|value| claims.last_uses.contains(&value));
                    self.displace(number, if dies { barred } else { barred | claims.lost }, claims);
                    self.copy(place, number, claims);
                }
                number
            }
            (_, Place::Register(number)) => number,
            (OperandConstraint::Any, _)
                if later_use - claims.now > SOON || (self.free(operand.class()) & !barred).count_ones() < PLENTY =>
            {
                return place;
            }
            _ => {
                let number = self.vacate(value, barred, claims);
                self.copy(place, number, claims);
                if !is_overwritten {
                    self.now.put(value, number, true);
                }
                number
            }
        };
        claims.read |= 1 << number;
        Place::Register(number)
    }

    /// The register for a result that overwrites its input in `old`, which is copied if it is needed later.
    fn overwrite(&mut self, result: u32, old: u8, barred: Set, claims: &Claims) -> u8 {
        let Some(survivor) = self.now.value_in(old) else { return old };
        let class = self.liveness.classes[result as usize];
        let others = self.usable & of_class(class) & !barred;
        let is_least_needed =
            || members(others).all(|other| self.dispensability(other, claims) <= self.dispensability(old, claims));
        if self.free(class) & others == 0 && is_least_needed() {
            self.evict(old, claims);
        } else if self.wishes.of(result) == Some(old) && self.wishes.of(survivor) != Some(old) {
            self.displace(old, barred, claims);
        } else {
            let number = self.vacate(result, barred, claims);
            self.copy(Place::Register(old), number, claims);
            return number;
        }
        old
    }

    /// `later_uses` says when the value of each operand is needed again.
    pub(super) fn instruction(&mut self, inst: Inst, later_uses: &[u32]) {
        let (operands, start) = (self.f.inst_operands(inst), self.places.len());
        let mut claims = Claims {
            at: inst.raw_u32(),
            now: self.time,
            read: 0,
            fixed: 0,
            lost: set_of(self.f.inst_clobbers(inst)),
            last_uses: SmallVec::new(),
        };
        self.time += super::liveness::duration(self.f, inst);
        self.starts.push(start as u32);
        let (mut overwritten, mut is_fixed_read) = (None, false);
        for operand in operands {
            let number =
                if let OperandConstraint::FixedReg(register) = operand.constraint() { number_of(register) } else { 0 };
            self.places.push(Place::Register(number));
            match (operand.constraint(), operand.kind()) {
                (OperandConstraint::Reuse(index), _) => overwritten = Some(index),
                (OperandConstraint::FixedReg(_), OperandKind::Def) if is_tracked(operand) => claims.lost |= 1 << number,
                (OperandConstraint::FixedReg(_), _) if is_tracked(operand) => {
                    (claims.fixed, is_fixed_read) = (claims.fixed | 1 << number, true)
                }
                _ => {}
            }
        }
        let of_kind = |kind| {
            (0..operands.len()).filter(move |&index| operands[index].kind() == kind && is_tracked(&operands[index]))
        };
        let is_fixed = |index: &usize| matches!(operands[*index].constraint(), OperandConstraint::FixedReg(_));

        // What is in a register is claimed before a load can push it out.
        let (fixed_uses, value_at) = (
            || of_kind(OperandKind::Use).filter(|index| is_fixed_read && is_fixed(index)),
            |index: usize| value_of(operands[index].vreg()),
        );
        let is_only_use =
            |index: usize| of_kind(OperandKind::Use).all(|other| other == index || value_at(other) != value_at(index));
        claims
            .last_uses
            .extend(fixed_uses().filter(|&index| later_uses[index] == NEVER && is_only_use(index)).map(value_at));
        for index in fixed_uses() {
            self.places[start + index] = self.read(operands[index], later_uses[index], false, &mut claims);
            let home = self.now.home(value_at(index)).filter(|_| claims.last_uses.contains(&value_at(index)));
            home.into_iter().for_each(|number| self.now.release(number));
        }
        let free_uses = || of_kind(OperandKind::Use).filter(|index| !is_fixed(index));
        claims.read = free_uses()
            .filter_map(|index| self.now.home(value_of(operands[index].vreg())))
            .fold(claims.read, |set, number| set | 1 << number);
        for index in free_uses() {
            self.places[start + index] =
                self.read(operands[index], later_uses[index], overwritten == Some(index), &mut claims);
        }
        for index in of_kind(OperandKind::Use) {
            let value = value_of(operands[index].vreg());
            self.next_use[value as usize] = later_uses[index];
            self.now
                .home(value)
                .filter(|_| later_uses[index] == NEVER)
                .into_iter()
                .for_each(|number| self.now.release(number));
        }

        // Until the instruction runs, no move may write what it reads.
        members(claims.lost & self.now.state.taken)
            .for_each(|number| self.displace(number, claims.read | claims.lost, &claims));
        let mut written = claims.lost;
        let is_reuse = |index: &usize| matches!(operands[*index].constraint(), OperandConstraint::Reuse(_));
        for index in
            of_kind(OperandKind::Def).filter(is_reuse).chain(of_kind(OperandKind::Def).filter(|index| !is_reuse(index)))
        {
            let value = value_of(operands[index].vreg());
            let number = match (operands[index].constraint(), operands[index].pos()) {
                (OperandConstraint::FixedReg(register), _) => number_of(register),
                (OperandConstraint::Reuse(input), _) => {
                    let Place::Register(old) = self.places[start + input] else {
                        unreachable!("the input is in a register")
                    };
                    let number = self.overwrite(value, old, written | claims.read, &claims);
                    self.places[start + input] = Place::Register(number);
                    number
                }
                (_, OperandPos::Early) => self.vacate(value, written | claims.read, &claims),
                (_, OperandPos::Late) => self.vacate(value, written, &claims),
            };
            written |= 1 << number;
            self.places[start + index] = Place::Register(number);
            self.next_use[value as usize] = later_uses[index];
            if later_uses[index] != NEVER {
                self.now.put(value, number, false);
                self.wishes.note_for_heir(value, number);
                self.births[value as usize].place = Some((claims.at + 1, number, self.frequency));
            }
        }
    }
}
