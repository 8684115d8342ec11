//! Registers and slots, and which value each register holds.

use regalloc2::{PReg, PRegSet, RegClass};

/// A register's number is its encoding, after so many for each class before its own.
const CLASS_SIZE: u8 = 32;
pub(super) const CLASSES: [RegClass; 3] = [RegClass::Int, RegClass::Float, RegClass::Vector];
pub(super) const REGISTER_COUNT: usize = CLASSES.len() * CLASS_SIZE as usize;
const NOWHERE: u8 = u8::MAX;

/// A bit for each number.
pub(super) type Set = u128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Register(u8),
    /// By the value that stands for all that share it.
    Slot(u32),
}

pub(super) fn number_of(register: PReg) -> u8 {
    register.class() as u8 * CLASS_SIZE + register.hw_enc() as u8
}

pub(super) fn register(number: u8) -> PReg {
    PReg::new((number % CLASS_SIZE).into(), CLASSES[usize::from(number / CLASS_SIZE)])
}

pub(super) fn set_of(registers: PRegSet) -> Set {
    if registers == PRegSet::empty() { 0 } else { registers.into_iter().fold(0, |set, own| set | 1 << number_of(own)) }
}

pub(super) fn of_class(class: RegClass) -> Set {
    Set::from(u32::MAX) << (class as u8 * CLASS_SIZE)
}

pub(super) fn has(set: Set, number: u8) -> bool {
    set >> number & 1 != 0
}

pub(super) fn members(mut set: Set) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as u8)?;
        set &= set - 1;
        Some(first)
    })
}

/// A live value that is in no register is in its slot.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub taken: Set,
    /// The registers whose values are in their slots too.
    pub saved: Set,
    pub values: [u32; REGISTER_COUNT],
}

impl State {
    pub const EMPTY: State = State { taken: 0, saved: 0, values: [0; REGISTER_COUNT] };

    pub fn held(&self) -> impl Iterator<Item = (u8, u32)> + '_ {
        members(self.taken).map(|number| (number, self.values[usize::from(number)]))
    }

    pub fn find(&self, value: u32, class: RegClass) -> Option<u8> {
        members(self.taken & of_class(class)).find(|&number| self.values[usize::from(number)] == value)
    }
}

/// A state that also knows the register of each value.
pub(super) struct Registers {
    pub state: State,
    homes: Vec<u8>,
}

impl Registers {
    pub fn new(value_count: usize) -> Registers {
        Registers { state: State::EMPTY, homes: vec![NOWHERE; value_count] }
    }

    pub fn home(&self, value: u32) -> Option<u8> {
        Some(self.homes[value as usize]).filter(|&number| number != NOWHERE)
    }

    pub fn value_in(&self, number: u8) -> Option<u32> {
        has(self.state.taken, number).then(|| self.state.values[usize::from(number)])
    }

    pub fn is_saved(&self, number: u8) -> bool {
        has(self.state.saved, number)
    }

    pub fn put(&mut self, value: u32, number: u8, is_saved: bool) {
        debug_assert!(self.value_in(number).is_none() && self.home(value).is_none());
        self.state.taken |= 1 << number;
        self.state.saved |= Set::from(is_saved) << number;
        (self.state.values[usize::from(number)], self.homes[value as usize]) = (value, number);
    }

    pub fn release(&mut self, number: u8) {
        if let Some(value) = self.value_in(number) {
            self.homes[value as usize] = NOWHERE;
            self.state.taken &= !(1 << number);
            self.state.saved &= !(1 << number);
        }
    }

    pub fn clear(&mut self) {
        members(self.state.taken).for_each(|number| self.release(number));
    }
}
