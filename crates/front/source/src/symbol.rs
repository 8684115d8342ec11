//! Interned spellings.

use rustc_hash::FxHashMap;
use std::rc::Rc;

/// An interned spelling. Symbols are numbered densely from 0, so they can index a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Symbols {
    spellings: Vec<Rc<str>>,
    by_spelling: FxHashMap<Rc<str>, Symbol>,
}

impl Symbols {
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        if let Some(&symbol) = self.by_spelling.get(spelling) {
            return symbol;
        }
        let symbol = Symbol(self.spellings.len() as u32);
        let spelling: Rc<str> = spelling.into();
        self.spellings.push(Rc::clone(&spelling));
        self.by_spelling.insert(spelling, symbol);
        symbol
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.spellings[symbol.index()]
    }
}
