//! The calls that `-finstrument-functions` asks for at a function's entry and exits. They go in before any inlining.

use lanewright_ir::{
    AttrKind, AttrValue, Attribute, Builder, GlobalId, Inst, Location, MdNode, Module, Name, Op, Tail, Type, Value,
};

const ENTRY: &str = "instrument-function-entry";
const EXIT: &str = "instrument-function-exit";

fn add_call(module: &mut Module, id: GlobalId, hook: &str, before: Inst) {
    let cx = module.cx.clone();
    // Other hooks, such as `mcount`, find their caller themselves.
    let takes_addresses = matches!(hook, "__cyg_profile_func_enter" | "__cyg_profile_func_exit");
    let mut declare = |name: &str, result: Type, parameters: &[Type]| {
        let ty = cx.function_type(result, parameters, false);
        let callee = module.declare_function(name, ty);
        (ty, Value::from(module.address(callee)))
    };
    let site = takes_addresses.then(|| declare("llvm.returnaddress", Type::PTR, &[Type::I32]));
    let (ty, callee) = declare(hook, Type::VOID, if takes_addresses { &[Type::PTR; 2] } else { &[] });
    let scope = module.globals[id].metadata.iter().find(|item| item.0 == Name::DBG).map(|item| item.1);
    let own = module.address(id).into();
    let mut b = Builder::before(&cx, module.bodies.get_mut(id).expect("a defined function"), before);
    b.location = b.location.or(scope.map(|_| cx.node(MdNode::Location(Location { scope, ..Location::default() }))));
    let arguments = site.map(|(ty, callee)| [own, b.call(ty, callee, &[b.int(Type::I32, 0)]).into()]);
    b.call(ty, callee, arguments.as_ref().map_or(&[], |both| both));
}

pub(super) fn instrument_functions(module: &mut Module) {
    let cx = module.cx.clone();
    for id in module.bodies.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        let attrs = &mut module.globals[id].function_mut().expect("a function").attrs.function;
        let [entry, exit] = [ENTRY, EXIT].map(|key| cx.text_attr(*attrs, key).map(String::from_utf8_lossy));
        if (entry.is_none() && exit.is_none()) || cx.has_attr(*attrs, AttrKind::Naked) {
            continue;
        }
        let keys = [ENTRY, EXIT].map(|key| cx.name(key));
        let stays = |item: &&Attribute| !matches!(item.value, AttrValue::Text(key, _) if keys.contains(&key));
        *attrs = cx.attrs(cx.attr_items(*attrs).iter().filter(stays).cloned());
        let body = module.bodies.get(id).expect("a defined function");
        let start = body.insts(body.entry()).find(|&inst| !matches!(body.op(inst), Op::Alloca { .. }));
        let is_musttail = |&inst: &Inst| body.call_info(inst).is_some_and(|info| info.tail == Tail::MustTail);
        let returns = body.blocks().map(|block| body.terminator(block)).filter(|&end| body.op(end) == Op::Ret);
        let ends: Vec<Inst> = returns.map(|end| body.previous_inst(end).filter(is_musttail).unwrap_or(end)).collect();
        entry.iter().zip(start).for_each(|(hook, start)| add_call(module, id, hook, start));
        exit.iter().for_each(|hook| ends.iter().for_each(|&end| add_call(module, id, hook, end)));
    }
}
