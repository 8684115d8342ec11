//! Several targets in one program.
//!
//! Each variant's functions take its instruction set as a suffix. The dispatcher defines the plain names: on the first
//! call it asks the processor and the operating system what they support, and from then on it jumps to the best
//! variant. Shared variables live in the least variant.

mod cpuid;

use crate::front::Unit;
use cpuid::{Support, define_support};
use lanewright_ir::{
    BinOp, Body, Builder, CallInfo, FunctionInfo, Global, GlobalKind, IntPred, Intrinsic, Module, Tail, Type, Value,
};
use lanewright_target::Target;

/// What separates a function's name from its parameter types. Only ISPC code calls such a function.
pub const MANGLING: &str = "___";

/// Prepares the variants to be linked together. Returns the dispatcher, and the target that it runs on.
pub fn link(units: &mut [Unit]) -> Result<(Module, Target), String> {
    let targets: Vec<Target> = units.iter().map(|unit| unit.target).collect();
    let exported: Vec<String> = units[0].interface.functions.iter().map(|function| function.name.clone()).collect();
    let mut modules: Vec<&mut Module> = units.iter_mut().flat_map(|unit| &mut unit.module).collect();
    share_variables(&mut modules)?;

    let mut dispatcher = Module::new(modules[0].cx.clone());
    dispatcher.source_filename = modules[0].source_filename;
    let support = define_support(&mut dispatcher, &targets);
    for id in modules[0].globals.ids() {
        let global = &modules[0].globals[id];
        let name = dispatcher.cx.name_text(global.name).into_owned();
        let is_entry = !name.contains(MANGLING) || exported.contains(&name);
        if global.function().is_some() && !global.is_declaration() && !global.linkage.is_local() && is_entry {
            let has_variant =
                |module: &&mut Module| module.find(&name).is_some_and(|id| !module.globals[id].is_declaration());
            let variants = targets.iter().zip(&modules).map(|(target, module)| has_variant(module).then_some(target));
            define_entry(&mut dispatcher, global, support, &variants.collect::<Vec<_>>());
        }
    }
    modules.iter_mut().zip(&targets).for_each(|(module, target)| add_suffixes(module, target));
    Ok((dispatcher, Target::new(targets[0].arch.baseline(), Some(targets[0].arch), Some(targets[0].os))?))
}

fn share_variables(modules: &mut [&mut Module]) -> Result<(), String> {
    let (least, others) = modules.split_first_mut().expect("there are several variants");
    for module in others {
        for id in module.globals.ids().collect::<Vec<_>>() {
            let global = &mut module.globals[id];
            let name = module.cx.name_text(global.name);
            let is_shared = global.variable().is_some() && !global.is_declaration() && !global.linkage.is_local();
            let Some(home) = least.find(&name).filter(|_| is_shared).map(|home| &mut least.globals[home]) else {
                continue;
            };
            if least.cx.alloc_size(home.ty) != module.cx.alloc_size(global.ty) {
                return Err(format!(
                    "the size of the global variable `{name}` differs between the targets; make it `static`"
                ));
            }
            home.align = home.align.max(global.align);
            global.variable_mut().expect("it is a variable").initializer = None;
        }
    }
    Ok(())
}

fn add_suffixes(module: &mut Module, target: &Target) {
    for id in module.globals.ids().collect::<Vec<_>>() {
        let global = &module.globals[id];
        let name = module.cx.name_text(global.name);
        if global.function().is_some()
            && !global.linkage.is_local()
            && (!global.is_declaration() || name.contains(MANGLING))
        {
            module.globals.rename(id, module.cx.name(format!("{name}_{}", target.isa.symbol_suffix())));
        }
    }
}

/// `variants` holds the target of each variant that defines the function, the least first.
fn define_entry(dispatcher: &mut Module, model: &Global, support: Support, variants: &[Option<&Target>]) {
    let cx = dispatcher.cx.clone();
    let (result, parameters, _) = cx.signature(model.ty);
    // Varying values are passed differently by each target.
    if parameters.iter().chain([&result]).any(|&ty| cx.is_vector(ty)) {
        return;
    }
    let mut info = model.function().expect("it is a function").clone();
    info.attrs.function = Default::default();
    let declare =
        |name| Global::new(name, model.ty, GlobalKind::Function(FunctionInfo { is_defined: false, ..info.clone() }));

    let mut body = Body::new(&cx, parameters);
    let arguments: Vec<Value> = (0..parameters.len()).map(Value::argument).collect();
    let entry = body.add_block();
    let mut builder = Builder::at_end(&cx, &mut body, entry);
    let supported = support.read(&mut builder, dispatcher);
    for (index, target) in variants.iter().enumerate().rev() {
        let Some(target) = target else { continue };
        let name = cx.name(format!("{}_{}", cx.name_text(model.name), target.isa.symbol_suffix()));
        let variant = dispatcher.globals.add(declare(name));
        let (chosen, next) = (builder.body.add_block(), builder.body.add_block());
        let bit = builder.binary_int(BinOp::And, supported, 1 << index);
        let runs = builder.icmp(IntPred::Ne, bit, builder.int(Type::I32, 0));
        builder.cond_br(runs, chosen, next);
        builder.move_to_end(chosen);
        let call = CallInfo {
            ty: model.ty,
            attrs: info.attrs.clone(),
            convention: info.convention,
            tail: Tail::Tail,
            bundles: Vec::new(),
        };
        let value = builder.call_with(call, dispatcher.address(variant).into(), &arguments);
        builder.ret((result != Type::VOID).then_some(value.into()));
        builder.move_to_end(next);
    }
    builder.intrinsic(Intrinsic::Trap, Type::VOID, &[]);
    builder.unreachable();
    let id = dispatcher.globals.add(declare(model.name));
    dispatcher.set_body(id, Some(body));
}
