//! Thread-local variables on Android before API level 29, whose loader has none.
//!
//! `llc` emulates them there, but LLVM's C interface has no way to ask for that. A variable `x` becomes a descriptor
//! `__emutls_v.x`, and its address is what `__emutls_get_address` makes of that.

use lanewright_cpu::{Os, Triple};
use lanewright_ir::{
    Builder, ComdatKind, Constant, ConstantKind, Global, GlobalId, GlobalKind, Linkage, Module, Op, Type, Value,
    Variable,
};
use std::collections::HashMap;

const FIRST_NATIVE_LEVEL: u32 = 29;

fn is_emulated(triple: &str) -> bool {
    let level = triple.rsplit(|letter: char| !letter.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
    Triple::parse(triple).os == Os::Android && level.is_none_or(|level: u32| level < FIRST_NATIVE_LEVEL)
}

/// A variable that is linked as `model` is.
fn add_companion(module: &mut Module, model: &Global, prefix: &str, ty: Type, variable: Variable) -> GlobalId {
    let cx = module.cx.clone();
    let name = module.globals.free_name(&cx, [prefix.as_bytes(), cx.name_bytes(model.name)].concat());
    let comdat = model.comdat.map(|_| name);
    module.comdats.extend(comdat.map(|name| (name, ComdatKind::Any)));
    module.globals.add(Global {
        linkage: if model.linkage == Linkage::Common { Linkage::Weak } else { model.linkage },
        visibility: model.visibility,
        dso_local: model.dso_local,
        comdat,
        ..Global::new(name, ty, GlobalKind::Variable(variable))
    })
}

/// It holds the size, the alignment, a word for the run-time library, and the initial contents unless they are zero.
fn add_descriptor(module: &mut Module, id: GlobalId) -> Constant {
    let (cx, model) = (module.cx.clone(), module.globals[id].clone());
    let (word, null) = (cx.index_type(Type::PTR), cx.zero(Type::PTR));
    let ty = cx.struct_type(&[word, word, Type::PTR, Type::PTR], false);
    let initializer = model.variable().and_then(|variable| variable.initializer).map(|contents| {
        let align = model.align.unwrap_or_else(|| cx.abi_align(model.ty));
        let template = (!cx.is_zero(contents)).then(|| {
            let variable = Variable { initializer: Some(contents), is_constant: true, ..Variable::default() };
            let template = add_companion(module, &model, "__emutls_t.", model.ty, variable);
            module.globals[template].align = Some(align);
            module.address(template)
        });
        let sizes = [cx.store_size(model.ty), align.bytes()].map(|bytes| cx.int(word, bytes));
        cx.aggregate(ty, &[sizes[0], sizes[1], null, template.unwrap_or(null)])
    });
    let descriptor = add_companion(module, &model, "__emutls_v.", ty, Variable { initializer, ..Variable::default() });
    module.address(descriptor)
}

struct Emulation {
    descriptors: HashMap<GlobalId, Constant>,
    get_address: (Type, Constant),
}

impl Emulation {
    /// Instructions that compute a constant, if it holds the address of a thread-local variable.
    fn compute(&self, b: &mut Builder, constant: Constant) -> Option<Value> {
        let (cx, ty) = (b.cx, b.cx.constant_type(constant));
        if let Some(id) = cx.as_global(constant).filter(|_| cx.is_pointer(ty)) {
            let descriptor = *self.descriptors.get(&id)?;
            return Some(b.call(self.get_address.0, self.get_address.1.into(), &[descriptor.into()]).into());
        }
        let parts = cx.constant_operands(constant);
        let computed: Vec<Option<Value>> = parts.iter().map(|&part| self.compute(b, part)).collect();
        computed.iter().find(|part| part.is_some())?;
        let parts: Vec<Value> = parts.iter().zip(computed).map(|(&part, new)| new.unwrap_or(part.into())).collect();
        let insert = |b: &mut Builder, whole: Value, index: u32| {
            let part = parts[index as usize % parts.len()];
            if cx.is_vector(ty) { b.insert_lane(whole, part, index) } else { b.insert_value(whole, part, &[index]) }
        };
        Some(match *cx.constant_kind(constant) {
            ConstantKind::Expression { op, flags, .. } => b.emit(op, flags, ty, &parts),
            _ => (0..cx.member_count(ty)? as u32).fold(cx.poison(ty).into(), |whole, index| insert(b, whole, index)),
        })
    }
}

pub(crate) fn lower(module: &mut Module, triple: &str) {
    let is_local =
        |&id: &GlobalId| module.globals[id].thread_local.is_some() && module.globals[id].variable().is_some();
    let variables: Vec<GlobalId> = module.globals.ids().filter(is_local).collect();
    if variables.is_empty() || !is_emulated(triple) {
        return;
    }
    let cx = module.cx.clone();
    let mut descriptors: HashMap<_, _> = variables.iter().map(|&id| (id, add_descriptor(module, id))).collect();
    // An alias of such a variable is one of its descriptor.
    for id in module.globals.ids().collect::<Vec<_>>() {
        let GlobalKind::Alias(target) = module.globals[id].kind else { continue };
        let Some(&descriptor) = cx.as_global(target).and_then(|target| descriptors.get(&target)) else { continue };
        let name = module.globals.free_name(&cx, [b"__emutls_v.", cx.name_bytes(module.globals[id].name)].concat());
        module.globals.rename(id, name);
        (module.globals[id].kind, module.globals[id].thread_local) = (GlobalKind::Alias(descriptor), None);
        descriptors.insert(id, module.address(id));
    }
    let signature = cx.function_type(Type::PTR, &[Type::PTR], false);
    let get_address = module.declare_function("__emutls_get_address", signature);
    let emulation = Emulation { descriptors, get_address: (signature, module.address(get_address)) };
    let is_marker = |id: GlobalId| cx.name_bytes(module.globals[id].name).starts_with(b"llvm.threadlocal.address");
    for (_, body) in module.bodies.iter_mut() {
        for inst in body.all_insts().collect::<Vec<_>>() {
            for index in 0..body.operands(inst).len() {
                let Some(constant) = body.operand(inst, index).as_constant() else { continue };
                let from = (body.op(inst) == Op::Phi).then(|| body.targets(inst)[index]);
                let before = from.map_or(inst, |from| body.terminator(from));
                let Some(value) = emulation.compute(&mut Builder::before(&cx, body, before), constant) else {
                    continue;
                };
                // A phi has one value for all the edges from one block.
                let twins = (0..body.targets(inst).len()).filter(|&other| Some(body.targets(inst)[other]) == from);
                twins.chain([index]).collect::<Vec<_>>().into_iter().for_each(|at| body.set_operand(inst, at, value));
            }
            if body.called_global(inst).is_some_and(is_marker) {
                body.replace(inst, body.operand(inst, 0));
            }
        }
    }
    // Only `llvm.used` and debug information can still name one, and a declaration leaves no trace in the object.
    for id in variables {
        let global = &mut module.globals[id];
        (global.linkage, global.comdat, global.metadata) = (Linkage::External, None, Vec::new());
        (global.visibility, global.dso_local) = (lanewright_ir::Visibility::Default, false);
        global.variable_mut().expect("it is a variable").initializer = None;
    }
}
