//! Laying out the globals, and running the program from its constructors to its exit.

use crate::code::Cell;
use crate::finding::Trace;
use crate::machine::{Function, Machine, Run, Stop, fail};
use crate::memory::{Region, split};
use crate::{libc, translate};
use lanewright_ir::{Constant, ConstantKind, Entity, GlobalId, GlobalKind, Linkage, Module};

impl Machine<'_, '_> {
    pub fn run_program(&mut self) -> Run<u8> {
        self.load_module()?;
        let Some(main) = self.module.find("main").filter(|&id| !self.module.globals[id].is_declaration()) else {
            return fail("there is no `main`; in ISPC, `export uniform int main()` serves");
        };
        let main = self.symbols[main.index()];
        let mut pointers = Vec::new();
        for argument in std::mem::take(&mut self.host.arguments) {
            pointers.push(self.static_data(&[&argument[..], &[0]].concat())?);
        }
        let count = pointers.len() as u64;
        let vector =
            self.static_data(&pointers.iter().chain(&[0]).flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        for constructor in self.structors("llvm.global_ctors")? {
            self.call_back(constructor, &[])?;
        }
        self.exit_handlers = [
            self.structors("llvm.global_dtors")?.into_iter().map(|function| (function, 0)).collect(),
            std::mem::take(&mut self.exit_handlers),
        ]
        .concat();
        let status = match self.call_back(main, &[count, vector, vector + 8 * count]) {
            Ok(result) => {
                if result.undefined & 0xff != 0 {
                    self.report_undefined(
                        crate::Kind::UninitialisedOutput,
                        "the exit status is undefined",
                        result,
                        Default::default(),
                    );
                }
                result.bits as u8
            }
            Err(Stop::Exit(status)) => status,
            Err(failure) => return Err(failure),
        };
        while let Some((function, argument)) = self.exit_handlers.pop() {
            self.call_back(function, &[argument])?;
        }
        Ok(status)
    }

    /// A block that lasts, holding these bytes.
    pub fn static_data(&mut self, bytes: &[u8]) -> Run<u64> {
        let address = self.allocate(Region::Global, bytes.len() as u64, 0)?;
        self.write_bytes(Cell::of(address), bytes).map(|()| address)
    }

    pub fn load_module(&mut self) -> Run {
        let Module { cx, globals, .. } = self.module;
        if cx.layout().is_big_endian() || cx.layout().pointer_bits(0) != 64 {
            return fail("only little-endian targets with 64-bit pointers can be checked");
        }
        self.symbols = vec![0; globals.id_bound()];
        for id in globals.ids() {
            self.symbols[id.index()] = self.place_global(id)?;
        }
        // An alias may name another alias. The verifier has ruled out cycles.
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for id in globals.ids() {
                let GlobalKind::Alias(target) = globals[id].kind else { continue };
                let address = self.constant_word(target)?;
                is_settled &= std::mem::replace(&mut self.symbols[id.index()], address) == address;
            }
        }
        for (id, initializer) in globals.ids().filter_map(|id| Some((id, globals[id].variable()?.initializer?))) {
            let block = split(self.symbols[id.index()]).0;
            self.memory.blocks[block].shadow.fill(0);
            self.initialize(block, 0, initializer)?;
        }
        Ok(())
    }

    fn place_global(&mut self, id: GlobalId) -> Run<u64> {
        let module = self.module;
        let (cx, global) = (&module.cx, &module.globals[id]);
        let name = cx.name_text(global.name).into_owned();
        let native = global.function().and_then(|_| libc::find(&name));
        if global.linkage == Linkage::ExternWeak && native.is_none() {
            return Ok(0);
        }
        let origin = self.findings.add_origin(format!("the global `{}`", name.escape_debug()), Trace::new());
        match &global.kind {
            GlobalKind::Variable(_) if global.is_declaration() => match libc::variable(&name) {
                Some(value) => self.static_data(&value.to_le_bytes()),
                None => self.allocate(Region::Missing, 0, origin),
            },
            GlobalKind::Variable(variable) => {
                let region = if variable.is_constant { Region::Constant } else { Region::Global };
                self.allocate(region, cx.alloc_size(global.ty), origin)
            }
            GlobalKind::Alias(_) => Ok(0),
            _ => {
                // The task system is always ours, as it is what finds races.
                let body = module.bodies.get(id).filter(|_| native.is_none() || !name.starts_with("ISPC"));
                self.functions.push(Function { name, id, body, code: None, native });
                self.allocate(Region::Function(self.functions.len() - 1), 0, origin)
            }
        }
    }

    fn constant_word(&self, constant: Constant) -> Run<u64> {
        let mut cells = Vec::new();
        translate::constant_cells(&self.module.cx, &self.symbols, constant, &mut cells).map_err(Stop::Failed)?;
        Ok(cells.first().map_or(0, |cell| cell.bits))
    }

    fn initialize(&mut self, block: usize, offset: u64, constant: Constant) -> Run {
        let cx = &self.module.cx;
        let ty = cx.constant_type(constant);
        match cx.constant_kind(constant) {
            // As on the machine, a global that is not given a value is zero.
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {}
            ConstantKind::Bytes(bytes) => {
                self.memory.blocks[block].bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes)
            }
            ConstantKind::Aggregate(members) if !cx.is_vector(ty) => {
                for (index, &member) in (0..).zip(members) {
                    self.initialize(block, offset + cx.member_offset(ty, index), member)?;
                }
            }
            _ => {
                let (shape, mut cells) = (translate::shape(cx, ty).map_err(Stop::Failed)?, Vec::new());
                translate::constant_cells(cx, &self.symbols, constant, &mut cells).map_err(Stop::Failed)?;
                let block = &mut self.memory.blocks[block];
                shape.encode(&cells, &mut block.bytes[offset as usize..], &mut block.shadow[offset as usize..]);
            }
        }
        Ok(())
    }

    /// The functions of `llvm.global_ctors` or its like, by priority.
    fn structors(&self, list: &str) -> Run<Vec<u64>> {
        let (module, mut functions) = (self.module, Vec::new());
        let entries = module.find(list).and_then(|id| module.globals[id].variable()?.initializer);
        for &entry in entries.map_or(&[][..], |entries| module.cx.constant_operands(entries)) {
            if let [priority, function, ..] = *module.cx.constant_operands(entry) {
                functions.push((module.cx.as_int(priority), self.constant_word(function)?));
            }
        }
        functions.sort_by_key(|entry| entry.0);
        Ok(functions.into_iter().map(|entry| entry.1).filter(|&address| address != 0).collect())
    }
}
