//! Links modules into one: resolves the symbols, gives each winner an id, and copies the winners into a new context.

mod flags;
mod import;
mod resolve;

use import::{Importer, Structs};
use lanewright_ir::{
    Constant, Context, EntityMap, Global, GlobalId, GlobalKind, Linkage, Module, Name, Type, UnnamedAddress, Variable,
    Visibility,
};
use resolve::{Resolution, Symbol};

/// For each input, the id that each of its globals has in the result.
type Ids = Vec<EntityMap<GlobalId, Option<GlobalId>>>;

const FLAGS: &str = "llvm.module.flags";

fn symbols(inputs: &[(String, Module)]) -> impl Iterator<Item = Symbol> {
    inputs.iter().enumerate().flat_map(|(input, (_, module))| module.globals.ids().map(move |id| Symbol { input, id }))
}

/// Adds an empty global for each winner. Local ones are named last, as only they may be renamed.
fn declare(result: &mut Module, inputs: &[(String, Module)], resolution: &Resolution) -> Ids {
    let (mut ids, mut locals): (Ids, _) = (vec![EntityMap::default(); inputs.len()], Vec::new());
    for symbol in symbols(inputs) {
        let (Symbol { input, id }, module) = (resolution.winner(symbol), &inputs[symbol.input].1);
        let global = &module.globals[symbol.id];
        let new = *ids[input][id].get_or_insert_with(|| {
            let name = result.cx.name(module.cx.name_bytes(global.name));
            let shared = if global.linkage.is_local() { Name::EMPTY } else { name };
            let new = result.globals.add(Global::new(shared, Type::VOID, GlobalKind::Variable(Variable::default())));
            locals.extend((shared != name).then_some((new, name)));
            new
        });
        ids[symbol.input][symbol.id] = Some(new);
    }
    let (free, taken): (Vec<_>, Vec<_>) = locals.into_iter().partition(|local| result.globals.find(local.1).is_none());
    for (id, name) in free.into_iter().chain(taken) {
        let stem = result.cx.name_bytes(name);
        let numbered = || [stem, format!(".{}", lanewright_ir::Entity::index(id)).as_bytes()].concat();
        let stem = if result.globals.find(name).is_some() { numbered() } else { stem.to_vec() };
        result.globals.rename(id, result.globals.free_name(&result.cx, stem));
    }
    ids
}

/// What a losing declaration or definition says still binds the winner.
fn constrain(winner: &mut Global, other: &Global) {
    if other.visibility == Visibility::Hidden
        || (other.visibility, winner.visibility) == (Visibility::Protected, Visibility::Default)
    {
        winner.visibility = other.visibility;
        winner.dso_local |= winner.linkage != Linkage::ExternWeak;
    }
    if other.unnamed_address == UnnamedAddress::No || winner.unnamed_address == UnnamedAddress::Global {
        winner.unnamed_address = other.unnamed_address;
    }
    if other.variable().is_some() && winner.variable().is_some() && !other.is_declaration() {
        winner.align = winner.align.max(other.align);
    }
    if let (Some(variable), Some(other)) = (winner.variable_mut().filter(|v| v.initializer.is_none()), other.variable())
    {
        variable.is_constant &= other.is_constant;
    }
}

/// The members of an appending array. A constructor goes with the comdat of the global that it is for.
fn members(module: &Module, symbol: Symbol, resolution: &Resolution) -> Vec<Constant> {
    let (cx, global) = (&module.cx, &module.globals[symbol.id]);
    let is_keyed = matches!(cx.name_bytes(global.name), b"llvm.global_ctors" | b"llvm.global_dtors");
    let is_dropped = |member: Constant| {
        let key = cx.member(member, 2).and_then(|key| cx.as_global(key)).map(|id| Symbol { id, ..symbol });
        key.is_some_and(|key| resolution.winner(key) != key && resolution.is_duplicate(key))
    };
    let all = global.constants().flat_map(|list| (0..).map_while(move |index| cx.member(list, index)));
    all.filter(|&member| !(is_keyed && is_dropped(member))).collect()
}

fn add_named_metadata(result: &mut Module, module: &Module, importer: &mut Importer) -> Result<(), String> {
    for (name, nodes) in &module.named_metadata {
        let (name, lists) = (importer.name(*name), &mut result.named_metadata);
        let index = lists.iter().position(|list| list.0 == name).unwrap_or(lists.len());
        lists.resize(lists.len().max(index + 1), (name, Vec::new()));
        for node in nodes.iter().map(|&node| importer.node(node)) {
            if name == result.cx.name(FLAGS) {
                flags::add_flag(&result.cx, &mut lists[index].1, node)?;
            } else if name != result.cx.name("llvm.ident") || !lists[index].1.contains(&node) {
                lists[index].1.push(node);
            }
        }
    }
    Ok(())
}

/// An empty module for the platform of the inputs. An input that states none fits any.
fn empty_result(inputs: &[(String, Module)]) -> Result<Module, String> {
    let mut stated = inputs.iter().filter(|input| !input.1.cx.layout().text().is_empty());
    let (name, model) = stated.next().or(inputs.first()).ok_or("there is nothing to link")?;
    if let Some((other, _)) = stated.find(|input| input.1.cx.layout().text() != model.cx.layout().text()) {
        return Err(format!("`{name}` and `{other}` have different data layouts"));
    }
    let mut result = Module::new(Context::new(model.cx.layout().clone()));
    result.triple = inputs.iter().map(|input| &input.1.triple).find(|t| !t.is_empty()).cloned().unwrap_or_default();
    result.source_filename = result.cx.name(model.cx.name_bytes(model.source_filename));
    Ok(result)
}

/// Each input is a valid module, with the name that messages give it.
pub fn link(inputs: &[(String, Module)]) -> Result<Module, String> {
    let (mut result, resolution) = (empty_result(inputs)?, Resolution::new(inputs)?);
    let (cx, ids, mut structs) = (result.cx.clone(), declare(&mut result, inputs, &resolution), Structs::default());
    let mut appended: EntityMap<GlobalId, Vec<Constant>> = EntityMap::default();
    for (input, (file, module)) in inputs.iter().enumerate() {
        let mut importer = Importer::new(&module.cx, &cx, &mut structs, ids[input].clone());
        for (id, new) in module.globals.ids().filter_map(|id| Some((id, ids[input][id]?))) {
            let symbol = Symbol { input, id };
            if module.globals[id].linkage == Linkage::Appending {
                appended[new].extend(members(module, symbol, &resolution).into_iter().map(|m| importer.constant(m)));
            }
            if resolution.winner(symbol) == symbol {
                let global = importer.global(&module.globals[id]);
                let comdat = global.comdat.filter(|_| !resolution.is_duplicate(symbol));
                result.globals[new] = Global { name: result.globals[new].name, comdat, ..global };
                module.bodies.get(id).into_iter().for_each(|body| result.set_body(new, Some(importer.body(body))));
            }
        }
        result.assembly.extend(module.assembly.iter().map(|&line| importer.name(line)));
        result.comdats.extend(module.comdats.iter().map(|&(name, kind)| (importer.name(name), kind)));
        add_named_metadata(&mut result, module, &mut importer)
            .map_err(|key| format!("the module flag `{key}` of `{file}` conflicts with that of an earlier file"))?;
        importer.finish();
    }
    for Symbol { input, id } in symbols(inputs).filter(|&symbol| resolution.winner(symbol) != symbol) {
        constrain(&mut result.globals[ids[input][id].expect("declared")], &inputs[input].1.globals[id]);
    }
    for id in result.globals.ids().filter(|&id| !appended[id].is_empty()).collect::<Vec<_>>() {
        let (global, element) = (&mut result.globals[id], cx.constant_type(appended[id][0]));
        if appended[id].iter().any(|&member| cx.constant_type(member) != element) {
            return Err(format!("the parts of `{}` have different element types", cx.name_text(global.name)));
        }
        global.ty = cx.array_type(element, appended[id].len() as u64);
        let list = cx.aggregate(global.ty, &appended[id]);
        global.constants_mut().for_each(|slot| *slot = list);
    }
    for flag in result.named_metadata.iter_mut().filter(|list| list.0 == cx.name(FLAGS)).flat_map(|list| &mut list.1) {
        if let Some(&lanewright_ir::MdValue::String(key)) = cx.node_items(*flag).get(1)
            && !inputs.iter().all(|input| input.1.flag(&cx.name_text(key)).is_some())
        {
            *flag = flags::zero_if_least(&cx, *flag);
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    result.comdats.retain(|comdat| seen.insert(comdat.0));
    Ok(result)
}
