//! The module's own records, and the declarations that modelled intrinsics need.

use super::{Numbering, Operands, Writer};
use crate::format::code::module::*;
use crate::format::{
    CODE_MODELS, COMDAT_KINDS, DLL_STORAGES, LINKAGES, SANITIZER_KEYWORDS, THREAD_LOCALS, UNNAMED_ADDRESSES,
    VISIBILITIES,
};
use crate::{Fallible, unsupported};
use lanewright_ir::{
    Align, AttrList, Body, Constant, Entity, FunctionInfo, Global, GlobalId, GlobalKind, Inst, Intrinsic, Module, Name,
    Type,
};
use lanewright_text::downgrade::{dropped_argument, is_declared_anew};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// An intrinsic with its result type and its argument types.
type Overload = (Intrinsic, Type, SmallVec<[Type; 4]>);

pub struct Globals {
    pub order: Vec<GlobalId>,
    /// By the index of the id.
    numbers: Vec<Option<u64>>,
    /// Of the intrinsics that the module does not declare. They come after its own globals.
    declarations: Vec<Global>,
    /// The number and the type of each one's declaration.
    overloads: FxHashMap<Overload, (u64, Type)>,
}

fn overload(body: &Body, inst: Inst, intrinsic: Intrinsic) -> Overload {
    (intrinsic, body.type_of(inst), body.call_arguments(inst).iter().map(|&value| body.type_of(value)).collect())
}

/// One more than its logarithm, or 0.
pub fn alignment(align: impl Into<Option<Align>>) -> u64 {
    align.into().map_or(0, |align| u64::from(align.bytes().ilog2()) + 1)
}

impl Globals {
    pub fn of(module: &Module, version: u32) -> Globals {
        let cx = &module.cx;
        let is_kept = |&id: &GlobalId| !is_declared_anew(cx.name_bytes(module.globals[id].name), version);
        let order: Vec<_> = module.globals.ids().filter(is_kept).collect();
        let mut numbers = vec![None; module.globals.id_bound()];
        (0..).zip(&order).for_each(|(number, id)| numbers[id.index()] = Some(number));
        let mut globals = Globals { order, numbers, declarations: Vec::new(), overloads: FxHashMap::default() };
        let mut declared = FxHashMap::default();
        for body in module.globals.ids().filter_map(|id| module.bodies.get(id)) {
            for key in body.all_insts().filter_map(|inst| Some(overload(body, inst, body.op(inst).intrinsic()?))) {
                if globals.overloads.contains_key(&key) {
                    continue;
                }
                let mut parameters = key.2.clone();
                dropped_argument(key.0, version).into_iter().for_each(|(place, ty)| parameters.insert(place, ty));
                let (name, ty) =
                    (cx.name(key.0.mangled_name(cx, key.1, &key.2)), cx.function_type(key.1, &parameters, false));
                let own = module.globals.find(name).and_then(|id| globals.numbers[id.index()]);
                let number = own.unwrap_or_else(|| {
                    *declared.entry(name).or_insert_with(|| {
                        let mut global = Global::new(name, ty, GlobalKind::Function(FunctionInfo::default()));
                        global.address_space = cx.layout().program_space;
                        globals.declarations.push(global);
                        globals.count() - 1
                    })
                });
                globals.overloads.insert(key, (number, ty));
            }
        }
        globals
    }

    pub fn count(&self) -> u64 {
        (self.order.len() + self.declarations.len()) as u64
    }

    pub fn number(&self, id: GlobalId) -> Fallible<u64> {
        self.numbers[id.index()].ok_or_else(|| unsupported("a global that is gone"))
    }

    pub fn intrinsic(&self, body: &Body, inst: Inst, intrinsic: Intrinsic) -> (u64, Type) {
        self.overloads[&overload(body, inst, intrinsic)]
    }
}

/// What records name by one more than its index.
#[derive(Default)]
struct Tables {
    sections: Numbering<Name>,
    collectors: Numbering<Name>,
    comdats: Numbering<Name>,
}

fn optional_name(table: &mut Numbering<Name>, name: Name) -> u64 {
    if name == Name::EMPTY { 0 } else { table.number(name) + 1 }
}

impl Writer<'_> {
    /// Each with its code.
    pub(super) fn global_records(&mut self) -> Fallible<Vec<(u64, Operands)>> {
        let (cx, module, mut tables) = (self.cx, self.module, Tables::default());
        let text = |code, bytes: &[u8]| (code, bytes.iter().map(|&byte| u64::from(byte)).collect::<Operands>());
        let lines = module.assembly.iter().flat_map(|&line| [cx.name_bytes(line), b"\n"]);
        let mut records = vec![
            text(TRIPLE, module.triple.as_bytes()),
            text(LAYOUT, cx.layout().text().as_bytes()),
            text(ASSEMBLY, &lines.collect::<Vec<_>>().concat()),
            text(SOURCE_FILENAME, cx.name_bytes(module.source_filename)),
        ];
        records.retain(|record| !record.1.is_empty());
        for &(name, kind) in &module.comdats {
            let [offset, length] = self.symbol_name(name);
            tables.comdats.number(name);
            records.push((COMDAT, smallvec![offset, length, COMDAT_KINDS.encode(kind)?]));
        }
        let (order, declarations) = (self.globals.order.clone(), self.globals.declarations.clone());
        let globals = order.into_iter().map(|id| &module.globals[id]).chain(&declarations);
        let globals = globals.map(|global| self.global(global, &mut tables)).collect::<Fallible<Vec<_>>>()?;
        records.extend(tables.sections.items.iter().map(|&name| text(SECTION, cx.name_bytes(name))));
        records.extend(tables.collectors.items.iter().map(|&name| text(COLLECTOR, cx.name_bytes(name))));
        records.extend(globals);
        Ok(records)
    }

    /// An offset and a length in the table of names.
    fn symbol_name(&mut self, name: Name) -> [u64; 2] {
        let bytes = self.cx.name_bytes(name);
        let offset = if bytes.is_empty() { 0 } else { self.strings.len() };
        self.strings.extend(bytes);
        [offset as u64, bytes.len() as u64]
    }

    fn optional_constant(&mut self, constant: Option<Constant>) -> Fallible<u64> {
        constant.map_or(Ok(0), |constant| Ok(self.constant(constant)? + 1))
    }

    fn global(&mut self, global: &Global, tables: &mut Tables) -> Fallible<(u64, Operands)> {
        let mut out = Operands::from_slice(&self.symbol_name(global.name));
        out.push(self.ty(global.ty)?);
        let (linkage, visibility) = (LINKAGES.encode(global.linkage)?, VISIBILITIES.encode(global.visibility)?);
        let (storage, unnamed) =
            (DLL_STORAGES.encode(global.dll_storage)?, UNNAMED_ADDRESSES.encode(global.unnamed_address)?);
        let (thread_local, space) = (THREAD_LOCALS.encode(global.thread_local)?, u64::from(global.address_space));
        let (align, section) = (alignment(global.align), optional_name(&mut tables.sections, global.section));
        let comdat = global.comdat.map_or(0, |name| tables.comdats.number(name) + 1);
        let (local, [partition, length]) = (u64::from(global.dso_local), self.symbol_name(global.partition));
        let code = match &global.kind {
            GlobalKind::Variable(variable) => {
                let (cx, mut attrs) = (self.cx, AttrList::default());
                attrs.function = variable.attrs;
                let sanitizers =
                    variable.sanitizer_keywords.iter().map(|&word| SANITIZER_KEYWORDS.encode(&*cx.name_text(word)));
                let sanitizers = sanitizers.into_iter().try_fold(0, |all, bit| bit.map(|bit| all | bit))?;
                out.extend([
                    space << 2 | 2 | u64::from(variable.is_constant),
                    self.optional_constant(variable.initializer)?,
                ]);
                out.extend([linkage, align, section, visibility, thread_local, unnamed]);
                out.extend([
                    variable.externally_initialized.into(),
                    storage,
                    comdat,
                    self.attribute_list(&attrs)?,
                    local,
                ]);
                out.extend([partition, length, sanitizers, CODE_MODELS.encode(&*cx.name_text(variable.code_model))?]);
                VARIABLE
            }
            GlobalKind::Function(info) => {
                let collector = optional_name(&mut tables.collectors, info.garbage_collector);
                let personality = info.personality.filter(|_| info.is_defined);
                out.extend([
                    info.convention.into(),
                    (!info.is_defined).into(),
                    linkage,
                    self.attribute_list(&info.attrs)?,
                ]);
                out.extend([align, section, visibility, collector, unnamed, self.optional_constant(info.prologue)?]);
                out.extend([
                    storage,
                    comdat,
                    self.optional_constant(info.prefix)?,
                    self.optional_constant(personality)?,
                ]);
                out.extend([local, space, partition, length]);
                FUNCTION
            }
            &GlobalKind::Alias(target) => {
                out.extend([space, self.constant(target)?, linkage, visibility, storage, thread_local, unnamed]);
                out.extend([local, partition, length]);
                ALIAS
            }
            &GlobalKind::IFunc(resolver) => {
                out.extend([space, self.constant(resolver)?, linkage, visibility, local, partition, length]);
                IFUNC
            }
        };
        Ok((code, out))
    }
}
