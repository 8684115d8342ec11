//! The module's own records: variables, aliases, comdats and the headers of functions.

use super::stream::Record;
use super::{Reader, lookup};
use crate::format::code::module::*;
use crate::format::{
    CODE_MODELS, COMDAT_KINDS, DLL_STORAGES, LINKAGES, SANITIZER_KEYWORDS, THREAD_LOCALS, UNNAMED_ADDRESSES,
    VISIBILITIES,
};
use crate::{Fallible, damage, require, unsupported};
use lanewright_ir::{Align, Constant, FunctionInfo, Global, GlobalId, GlobalKind, Linkage, Name, Variable, Visibility};
use lanewright_text::upgrade::is_intrinsic_name;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The numbers of the values that go in [`Global::constants_mut`], which are defined later.
type Constants = SmallVec<[u64; 1]>;

#[derive(Default)]
pub struct Pending {
    pub constants: Vec<(GlobalId, Constants)>,
    /// In the order of their bodies.
    pub definitions: Vec<GlobalId>,
}

/// What records name by one more than its index.
#[derive(Default)]
struct Tables {
    sections: Vec<Name>,
    collectors: Vec<Name>,
    comdats: Vec<Name>,
}

fn optional_name(table: &[Name], number: u64, what: &str) -> Fallible<Option<Name>> {
    number.checked_sub(1).map(|index| lookup(table, index, what).copied()).transpose()
}

/// From one more than its logarithm.
pub fn alignment(number: u64) -> Fallible<Option<Align>> {
    require(number <= 33, "an alignment is too large")?;
    Ok(number.checked_sub(1).map(|exponent| Align::of(1 << exponent)))
}

/// Notes the value that a record names by one more than its number, and gives a stand-in.
fn later(constants: &mut Constants, number: u64) -> Option<Constant> {
    constants.push(number.checked_sub(1)?);
    Some(Constant::FALSE)
}

impl Reader<'_> {
    pub(super) fn globals(&mut self, records: Vec<Record>) -> Fallible<Pending> {
        let (mut tables, mut globals) = (Tables::default(), Vec::new());
        for mut record in records {
            let (record, mut constants) = (&mut record, Constants::new());
            match record.code {
                VERSION if record.peek() == [2] => continue,
                TRIPLE | LAYOUT | SYMBOLS_OFFSET | HASH => continue,
                SOURCE_FILENAME => self.module.source_filename = self.cx.name(record.text()),
                ASSEMBLY => {
                    let text = record.text();
                    let lines = text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n');
                    self.module.assembly.extend(lines.map(|line| self.cx.name(line)));
                }
                SECTION => tables.sections.push(self.cx.name(record.text())),
                COLLECTOR => tables.collectors.push(self.cx.name(record.text())),
                COMDAT => {
                    let name = self.symbol_name(record)?;
                    tables.comdats.push(name);
                    self.module.comdats.push((name, COMDAT_KINDS.decode(record.take()?)?));
                }
                VARIABLE => globals.push((self.variable(record, &tables, &mut constants)?, constants)),
                FUNCTION => globals.push((self.function_header(record, &tables, &mut constants)?, constants)),
                ALIAS | IFUNC => globals.push((self.alias(record, &mut constants)?, constants)),
                _ => return record.unknown("module"),
            }
            record.finish("module")?;
        }
        let distinct: FxHashSet<Name> = tables.comdats.iter().copied().collect();
        require(distinct.len() == tables.comdats.len(), "a comdat is defined twice")?;
        self.sort_comdats(&globals);
        self.add_globals(globals)
    }

    /// LLVM's text lists them by their first use, among functions and then among variables.
    fn sort_comdats(&mut self, globals: &[(Global, Constants)]) {
        let mut ranks = FxHashMap::default();
        for (index, (global, _)) in globals.iter().enumerate() {
            let rank = (global.function().is_none(), index);
            ranks.entry(global.comdat).and_modify(|least| *least = rank.min(*least)).or_insert(rank);
        }
        self.module.comdats.sort_by_key(|comdat| ranks.get(&Some(comdat.0)).copied());
    }

    /// Ids are given in the order of the text, so that passes meet the globals in the same order.
    fn add_globals(&mut self, globals: Vec<(Global, Constants)>) -> Fallible<Pending> {
        let mut pending = Pending::default();
        require(self.values.is_empty(), "a value comes before the globals")?;
        self.values.resize(globals.len(), Constant::FALSE.into());
        let mut globals: Vec<_> = globals.into_iter().enumerate().collect();
        globals.sort_by_key(|(_, (global, _))| match global.kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Alias(_) => 1,
            GlobalKind::IFunc(_) => 2,
            GlobalKind::Function(_) => 3,
        });
        for (number, (mut global, constants)) in globals {
            require(self.module.globals.find(global.name).is_none(), "two globals have one name")?;
            let is_hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
            global.dso_local |= global.linkage.is_local() || is_hidden;
            let has_body = global.function_mut().is_some_and(|info| std::mem::take(&mut info.is_defined));
            let id = self.module.globals.add(global);
            self.values[number] = self.module.address(id).into();
            pending.constants.push((id, constants));
            pending.definitions.extend(has_body.then_some(id));
        }
        Ok(pending)
    }

    pub(super) fn fill_globals(&mut self, pending: &[(GlobalId, Constants)]) -> Fallible {
        for (id, numbers) in pending {
            let constants = numbers.iter().map(|&number| self.static_constant(number));
            let constants = constants.collect::<Fallible<SmallVec<[Constant; 3]>>>()?;
            let global = &mut self.module.globals[*id];
            let expected = match global.kind {
                GlobalKind::Variable(_) => Some(global.ty),
                GlobalKind::Alias(_) | GlobalKind::IFunc(_) => Some(self.cx.pointer_type(global.address_space)),
                GlobalKind::Function(_) => None,
            };
            for (slot, constant) in global.constants_mut().zip(constants) {
                let fits = expected.is_none_or(|ty| ty == self.cx.constant_type(constant));
                require(fits, "a global and its value differ in type")?;
                *slot = constant;
            }
        }
        Ok(())
    }

    /// An offset and a length in the table of names.
    fn symbol_name(&self, record: &mut Record) -> Fallible<Name> {
        let (offset, length) = (record.or_zero() as usize, record.or_zero() as usize);
        let name = self.strings.get(offset..).and_then(|rest| rest.get(..length));
        name.map(|name| self.cx.name(name)).ok_or_else(|| damage("a name is outside the table of names"))
    }

    fn variable(&self, record: &mut Record, tables: &Tables, constants: &mut Constants) -> Fallible<Global> {
        let (name, ty, bits) = (self.symbol_name(record)?, self.ty(record)?, record.narrow::<u32>()?);
        require(bits & 2 != 0, "a variable has no type of its own")?;
        let initializer = later(constants, record.take()?);
        let mut variable = Variable { initializer, is_constant: bits & 1 != 0, ..Variable::default() };
        let mut global = Global::new(name, ty, GlobalKind::Alias(Constant::FALSE));
        global.address_space = bits >> 2;
        global.linkage = LINKAGES.decode(record.take()?)?;
        global.align = alignment(record.take()?)?;
        global.section = optional_name(&tables.sections, record.take()?, "section")?.unwrap_or_default();
        global.visibility = VISIBILITIES.decode(record.or_zero())?;
        global.thread_local = THREAD_LOCALS.decode(record.or_zero())?;
        global.unnamed_address = UNNAMED_ADDRESSES.decode(record.or_zero())?;
        variable.externally_initialized = record.or_zero() != 0;
        global.dll_storage = DLL_STORAGES.decode(record.or_zero())?;
        global.comdat = optional_name(&tables.comdats, record.or_zero(), "comdat")?;
        variable.attrs = self.attribute_list(record.or_zero(), 0)?.function;
        global.dso_local = record.or_zero() != 0;
        global.partition = self.symbol_name(record)?;
        let sanitizers = record.or_zero();
        for bit in (0..64).map(|index| sanitizers & 1 << index).filter(|&bit| bit != 0) {
            variable.sanitizer_keywords.push(self.cx.name(SANITIZER_KEYWORDS.decode(bit)?));
        }
        variable.code_model = self.cx.name(CODE_MODELS.decode(record.or_zero())?);
        Ok(Global { kind: GlobalKind::Variable(variable), ..global })
    }

    fn function_header(&self, record: &mut Record, tables: &Tables, constants: &mut Constants) -> Fallible<Global> {
        let (name, ty) = (self.symbol_name(record)?, self.function_type(record)?);
        let mut global = Global::new(name, ty, GlobalKind::Alias(Constant::FALSE));
        let mut info =
            FunctionInfo { convention: record.narrow()?, is_defined: record.take()? == 0, ..Default::default() };
        global.linkage = LINKAGES.decode(record.take()?)?;
        info.attrs = self.attribute_list(record.take()?, self.cx.signature(ty).1.len())?;
        global.align = alignment(record.take()?)?;
        global.section = optional_name(&tables.sections, record.take()?, "section")?.unwrap_or_default();
        global.visibility = VISIBILITIES.decode(record.take()?)?;
        info.garbage_collector = optional_name(&tables.collectors, record.take()?, "collector")?.unwrap_or_default();
        global.unnamed_address = UNNAMED_ADDRESSES.decode(record.take()?)?;
        let prologue = record.take()?;
        global.dll_storage = DLL_STORAGES.decode(record.take()?)?;
        global.comdat = optional_name(&tables.comdats, record.take()?, "comdat")?;
        let (prefix, personality) = (record.take()?, record.take()?);
        [info.personality, info.prefix, info.prologue] =
            [personality, prefix, prologue].map(|number| later(constants, number));
        global.dso_local = record.take()? != 0;
        global.address_space = record.narrow()?;
        global.partition = self.symbol_name(record)?;
        if info.is_defined && is_intrinsic_name(self.cx.name_bytes(name)) {
            return Err(unsupported("a definition of an intrinsic"));
        }
        Ok(Global { kind: GlobalKind::Function(info), ..global })
    }

    /// Or an ifunc.
    fn alias(&self, record: &mut Record, constants: &mut Constants) -> Fallible<Global> {
        let is_alias = record.code == ALIAS;
        let kind = if is_alias { GlobalKind::Alias } else { GlobalKind::IFunc }(Constant::FALSE);
        let mut global = Global::new(self.symbol_name(record)?, self.any_type(record)?, kind);
        global.address_space = record.narrow()?;
        constants.push(record.take()?);
        global.linkage = LINKAGES.decode(record.take()?)?;
        global.visibility = VISIBILITIES.decode(record.take()?)?;
        if is_alias {
            global.dll_storage = DLL_STORAGES.decode(record.take()?)?;
            global.thread_local = THREAD_LOCALS.decode(record.take()?)?;
            global.unnamed_address = UNNAMED_ADDRESSES.decode(record.take()?)?;
        }
        global.dso_local = record.take()? != 0;
        global.partition = self.symbol_name(record)?;
        Ok(global)
    }
}
