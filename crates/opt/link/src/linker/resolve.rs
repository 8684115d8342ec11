//! Decides which of the definitions of one name counts, by the rules of a static linker.

use lanewright_ir::{ComdatKind, Global, GlobalId, Linkage, Module, Name};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// A global of one of the inputs.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Symbol {
    pub input: usize,
    pub id: GlobalId,
}

#[derive(Clone, Copy, PartialEq)]
enum Strength {
    WeakReference,
    Reference,
    /// Lent for inlining, or in a comdat that another input supplies.
    Spare,
    LinkOnce,
    Weak,
    Common {
        size: u64,
    },
    Strong,
}

impl Strength {
    /// The greater wins.
    fn rank(self) -> (u8, u64) {
        match self {
            Strength::WeakReference => (0, 0),
            Strength::Reference => (1, 0),
            Strength::Spare => (2, 0),
            Strength::LinkOnce => (3, 0),
            Strength::Weak => (4, 0),
            Strength::Common { size } => (5, size),
            Strength::Strong => (6, 0),
        }
    }
}

pub(super) struct Resolution<'a> {
    inputs: &'a [(String, Module)],
    /// The input that supplies each comdat.
    comdats: FxHashMap<&'a [u8], usize>,
    winners: FxHashMap<&'a [u8], Symbol>,
}

impl<'a> Resolution<'a> {
    pub fn new(inputs: &'a [(String, Module)]) -> Result<Self, String> {
        let mut resolution = Resolution { inputs, comdats: FxHashMap::default(), winners: FxHashMap::default() };
        for (input, (_, module)) in inputs.iter().enumerate() {
            module.comdats.iter().try_for_each(|&(name, kind)| resolution.offer_comdat(input, name, kind))?;
        }
        for (input, (_, module)) in inputs.iter().enumerate() {
            module.globals.ids().try_for_each(|id| resolution.offer(Symbol { input, id }))?;
        }
        Ok(resolution)
    }

    fn clash(&self, name: &[u8], how: &str, first: usize, second: usize) -> String {
        let (name, first, second) = (String::from_utf8_lossy(name), &self.inputs[first].0, &self.inputs[second].0);
        format!("`{name}` {how} in `{first}` and in `{second}`")
    }

    fn offer_comdat(&mut self, input: usize, name: Name, kind: ComdatKind) -> Result<(), String> {
        let (inputs, name) = (self.inputs, self.inputs[input].1.cx.name_bytes(name));
        let size = |input: usize| {
            let module = &inputs[input].1;
            module.cx.fixed_size(module.globals[module.globals.find(module.cx.name(name))?].ty)
        };
        match (self.comdats.entry(name), kind) {
            (Entry::Vacant(slot), _) => _ = slot.insert(input),
            (Entry::Occupied(mut slot), ComdatKind::Largest) if size(input) > size(*slot.get()) => {
                *slot.get_mut() = input
            }
            (Entry::Occupied(slot), ComdatKind::SameSize | ComdatKind::ExactMatch)
                if size(input) != size(*slot.get()) =>
            {
                let first = *slot.get();
                return Err(self.clash(name, "is a comdat of different sizes", first, input));
            }
            _ => {}
        }
        Ok(())
    }

    fn global(&self, symbol: Symbol) -> &'a Global {
        &self.inputs[symbol.input].1.globals[symbol.id]
    }

    fn shared_name(&self, symbol: Symbol) -> Option<&'a [u8]> {
        let global = self.global(symbol);
        let is_shared = !global.linkage.is_local() && global.name != Name::EMPTY;
        is_shared.then(|| self.inputs[symbol.input].1.cx.name_bytes(global.name))
    }

    /// Whether the symbol is in a comdat that another input supplies.
    pub fn is_duplicate(&self, symbol: Symbol) -> bool {
        let module = &self.inputs[symbol.input].1;
        self.global(symbol).comdat.is_some_and(|comdat| {
            self.comdats.get(module.cx.name_bytes(comdat)) != Some(&symbol.input)
                && !module.comdats.contains(&(comdat, ComdatKind::NoDeduplicate))
        })
    }

    fn strength(&self, symbol: Symbol) -> Strength {
        let global = self.global(symbol);
        match global.linkage {
            Linkage::ExternWeak => Strength::WeakReference,
            _ if global.is_declaration() => Strength::Reference,
            Linkage::AvailableExternally => Strength::Spare,
            _ if self.is_duplicate(symbol) => Strength::Spare,
            Linkage::LinkOnce | Linkage::LinkOnceOdr => Strength::LinkOnce,
            Linkage::Weak | Linkage::WeakOdr | Linkage::Appending => Strength::Weak,
            Linkage::Common => Strength::Common { size: self.inputs[symbol.input].1.cx.alloc_size(global.ty) },
            Linkage::External | Linkage::Internal | Linkage::Private => Strength::Strong,
        }
    }

    fn offer(&mut self, new: Symbol) -> Result<(), String> {
        let Some(name) = self.shared_name(new) else { return Ok(()) };
        let old = *self.winners.entry(name).or_insert(new);
        let (first, second) = (self.global(old), self.global(new));
        let appends = |global: &Global| global.linkage == Linkage::Appending;
        let fault = match () {
            _ if old == new => return Ok(()),
            _ if (self.strength(old), self.strength(new)) == (Strength::Strong, Strength::Strong) => "is defined both",
            _ if first.address_space != second.address_space => "has different address spaces",
            _ if first.thread_local.is_some() != second.thread_local.is_some() => "differs in being thread-local",
            _ if appends(first) != appends(second) && !first.is_declaration() && !second.is_declaration() => {
                "differs in being appending"
            }
            _ => {
                self.winners
                    .insert(name, if self.strength(new).rank() > self.strength(old).rank() { new } else { old });
                return Ok(());
            }
        };
        Err(self.clash(name, fault, old.input, new.input))
    }

    /// The symbol that stands for this one in the result.
    pub fn winner(&self, symbol: Symbol) -> Symbol {
        self.shared_name(symbol).map_or(symbol, |name| self.winners[name])
    }
}
