//! The code generator for x86-64: from a module to an object file, or to assembly.
//!
//! Each function is legalized, translated to machine instructions, given registers, encoded and laid out.

mod allocate;
mod convention;
mod disassemble;
mod emit;
mod encode;
mod fold;
mod frame;
mod hoist;
mod isa;
mod layout;
mod merge;
mod mir;
mod opcodes;
mod schedule;
mod select;

pub use disassemble::Syntax;
pub use lanewright_machine::Unsupported;

use isa::Isa;
use lanewright_analysis::View;
use lanewright_cpu::{Arch, Cpu, Feature};
use lanewright_ir::{Body, GlobalId, Module};
use lanewright_machine::{Code, write_assembly, write_object};
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub struct Settings {
    pub position_independent: bool,
    pub optimizes: bool,
    /// Proves that the allocation of registers keeps every value, or panics. It is slow.
    pub checks_allocation: bool,
}

/// A module with fewer instructions is compiled before threads would have started.
const MIN_PARALLEL_SIZE: usize = 4000;

fn isa_of(module: &Module, id: GlobalId, settings: Settings) -> Result<Isa, Unsupported> {
    let (cx, attrs) = (&module.cx, module.globals[id].function().expect("a function").attrs.function);
    let cpu = Cpu::of_function(cx, &module.triple, attrs);
    let is_whole =
        [Feature::Avx512bw, Feature::Avx512dq, Feature::Avx512vl].into_iter().all(|feature| cpu.has(feature));
    if cpu.triple.arch != Arch::X86_64 || cpu.triple.has_short_pointers {
        return Err(Unsupported(format!("the target `{}`", module.triple)));
    }
    if !cpu.has_vectors() || (cpu.has_mask_registers() && !is_whole) {
        return Err(Unsupported("processors without SSE2, or with AVX-512 but without its BW, DQ and VL".into()));
    }
    Ok(Isa::new(cpu, cx.text_attr(attrs, "prefer-vector-width") == Some(b"256"), settings.position_independent))
}

fn compile_function(module: &Module, id: GlobalId, body: &Body, settings: Settings) -> Result<Code, Unsupported> {
    let (cx, globals, isa, mut body) = (&*module.cx, &module.globals, isa_of(module, id, settings)?, body.clone());
    lanewright_legalize::legalize(cx, globals, id, &mut body, &isa).map_err(|inst| {
        Unsupported(format!("`{}`", lanewright_text::print_instruction(globals, &body, inst).trim()))
    })?;
    let mut function = select::select(View { cx, globals, id, body: &body }, &isa)?;
    if settings.optimizes {
        merge::merge_equal(&mut function);
    }
    function.remove_unused();
    if settings.optimizes {
        schedule::lower_pressure(&mut function, isa.cpu.vector_register_count() as usize);
        hoist::hoist_invariants(&mut function, isa.cpu.vector_register_count() as usize);
        hoist::hoist_constants(&mut function, isa::VECTOR, isa.cpu.vector_register_count() as usize);
        if isa.has_masks() {
            hoist::hoist_constants(&mut function, isa::MASK, isa::WRITE_MASKS.len());
        }
        fold::fold_operands(&mut function, &isa);
        fold::broadcast_constants(&mut function);
    }
    let allocated = allocate::allocate(&function, &isa, settings);
    let frame = frame::Frame::new(&function, &allocated, &isa)?;
    Ok(emit::emit(&function, &allocated, &frame, &isa))
}

fn compile(module: &Module, settings: Settings) -> Result<Vec<(GlobalId, Code)>, Unsupported> {
    if !module.assembly.is_empty() {
        return Err(Unsupported("assembly in a module".into()));
    }
    let bodies: Vec<(GlobalId, &Body)> =
        module.globals.ids().filter_map(|id| Some((id, module.bodies.get(id)?))).collect();
    let compile = |&(id, body): &(GlobalId, &Body)| {
        let name = || module.cx.name_text(module.globals[id].name);
        compile_function(module, id, body, settings)
            .map(|code| (id, code))
            .map_err(|cause| Unsupported(format!("{}, in `{}`", cause.0, name())))
    };
    let is_large =
        bodies.len() > 1 && bodies.iter().map(|pair| pair.1.inst_count()).sum::<usize>() >= MIN_PARALLEL_SIZE;
    let outcomes: Vec<_> = if is_large {
        bodies.par_iter().with_max_len(1).map(compile).collect()
    } else {
        bodies.iter().map(compile).collect()
    };
    outcomes.into_iter().collect()
}

/// The format is the one of the module's triple.
pub fn object(module: &Module, settings: Settings) -> Result<Vec<u8>, Unsupported> {
    write_object(module, &compile(module, settings)?)
}

pub fn assembly(module: &Module, settings: Settings, syntax: Syntax) -> Result<String, Unsupported> {
    write_assembly(module, &compile(module, settings)?, &syntax)
}
