//! A checked program's exported functions and their types, as they lie in memory.

use lanewright_bindings::{Enum, Function, Interface, Layout, Member, Scalar, Struct, Type, Vector};
use lanewright_sema::types::{self as ispc, Kind, Rate, Types};
use lanewright_sema::{self as sema, Linkage, Program};
use std::collections::{HashMap, HashSet};

pub fn describe(program: &Program) -> Interface {
    let mut describer = Describer {
        types: &program.types,
        width: program.options.target.width.into(),
        interface: Interface::default(),
        described: HashSet::new(),
        names: HashMap::new(),
        taken_names: HashSet::new(),
        pointed_to: Vec::new(),
    };
    for function in
        program.functions.iter().filter(|function| function.linkage == Linkage::Export && function.body.is_some())
    {
        let parameters = function
            .parameters
            .iter()
            .map(|parameter| (parameter.name.clone().unwrap_or_default(), describer.ty(parameter.ty, true)));
        let parameters = parameters.collect();
        let result = describer.ty(function.signature.result.mutable(), true);
        let is_vectorcall = program.options.vectorcall;
        let targets = function.parameters.iter().map(|parameter| program.types.target(parameter.ty));
        let alignments = targets.map(|target| target.map_or(1, |target| program.types.layout(target).align)).collect();
        describer.interface.functions.push(Function {
            name: function.name.clone(),
            result,
            parameters,
            is_vectorcall,
            alignments,
        });
    }
    // The host defines these, with types from the header.
    for function in program.functions.iter().filter(|function| function.linkage == Linkage::C && !function.is_library) {
        for &ty in function.signature.parameters.iter().chain([&function.signature.result]) {
            describer.ty(ty, true);
        }
    }
    // The host may declare a global for itself, with a type from the header.
    for global in program.globals.iter().filter(|global| !global.is_internal) {
        describer.ty(global.ty, true);
    }
    while let Some(ty) = describer.pointed_to.pop() {
        describer.ty(ty, true);
    }
    describer.interface
}

struct Describer<'a> {
    types: &'a Types,
    width: u64,
    interface: Interface,
    described: HashSet<String>,
    /// What each struct is called in C, without its rate.
    names: HashMap<ispc::StructId, String>,
    taken_names: HashSet<String>,
    /// Structs that wait for their turn, since they may hold the one being described.
    pointed_to: Vec<ispc::Type>,
}

impl Describer<'_> {
    fn ty(&mut self, ty: ispc::Type, by_value: bool) -> Type {
        let types = self.types;
        let qualified = |inner: Type| if ty.is_const { Type::Const(Box::new(inner)) } else { inner };
        let lane = match types.kind(ty) {
            Kind::Scalar(element) => Type::Scalar(scalar(element)),
            Kind::Enum(id) => self.enumeration(id),
            // C cannot point to an array of unknown length in any useful way.
            Kind::Pointer(target, _) if matches!(types.kind(target), Kind::Array(_, 0)) => {
                Type::Pointer(Box::new(self.ty(types.element(target), false)))
            }
            Kind::Pointer(target, _) => Type::Pointer(Box::new(self.ty(target, false))),
            Kind::Reference(target) => return Type::Reference(Box::new(self.ty(target, false))),
            Kind::Vector(_, count) if ty.rate == Rate::Uniform => {
                let element = types.element(ty).as_scalar().map_or(Scalar::Unsigned(32), scalar);
                Type::Vector(Vector { element, count: count.into(), align: types.layout(ty).align })
            }
            Kind::Array(_, count) | Kind::Vector(_, count) => {
                return Type::Array(Box::new(self.ty(types.element(ty), by_value)), count.into());
            }
            Kind::Struct(id) => return qualified(self.structure(id, ty, by_value)),
            Kind::Function(id) => {
                let signature = types.signature(id);
                let parameters = signature.parameters.iter().map(|&parameter| self.ty(parameter, false)).collect();
                return Type::Function(Box::new(self.ty(signature.result, false)), parameters);
            }
            Kind::Void | Kind::Parameter(_) | Kind::Overloads | Kind::String => return qualified(Type::Void),
        };
        match ty.rate {
            Rate::Uniform => qualified(lane),
            Rate::Soa(width) => Type::Array(Box::new(qualified(lane)), width.into()),
            Rate::Varying | Rate::Unbound => Type::Array(Box::new(qualified(lane)), self.width),
        }
    }

    fn enumeration(&mut self, id: ispc::EnumId) -> Type {
        let enumeration = self.types.enumeration(id);
        let name = match enumeration.name.as_str() {
            "" => format!("anonymous_enum_{}", fingerprint(&format!("{:?}", enumeration.enumerators))),
            name => name.to_owned(),
        };
        if self.described.insert(format!("enum {name}")) {
            let enumerators =
                enumeration.enumerators.iter().map(|(name, value)| (name.clone(), (*value as i32).into()));
            self.interface.enums.push(Enum { name: name.clone(), enumerators: enumerators.collect() });
            self.interface
                .aliases
                .extend(enumeration.name.is_empty().then(|| (format!("anonymous_enum_{}", id.0), name.clone())));
        }
        Type::Enum(name)
    }

    /// An unnamed struct is named by its members, so that two headers give one name only to one layout. An instance is
    /// named by its arguments: `Vec<float, 3>` is `Vec_float_3`.
    fn name_of(&mut self, id: ispc::StructId, ty: ispc::Type) -> String {
        if let Some(name) = self.names.get(&id) {
            return name.clone();
        }
        let (types, structure) = (self.types, self.types.structure(id));
        let mut name = if structure.name.is_empty() {
            let members = structure.members.iter().enumerate().map(|(index, member)| {
                let declared = types.member(ty.with_rate(Rate::Unbound).mutable(), index);
                format!("{} {} {};", types.display(declared), self.name_within(declared), member.name)
            });
            format!("anonymous_struct_{}", fingerprint(&members.collect::<String>()))
        } else {
            let spelled = structure.name.replace('*', " ptr ").replace('&', " ref ").replace('-', " minus ");
            let words = spelled.split(|c: char| "<>[](),# ".contains(c)).filter(|word| !word.is_empty());
            words.collect::<Vec<_>>().join("_")
        };
        while !self.taken_names.insert(name.clone()) {
            name += &format!("_{}", id.0);
        }
        self.names.insert(id, name.clone());
        name
    }

    /// The name of the struct that a type is made from, if there is one.
    fn name_within(&mut self, ty: ispc::Type) -> String {
        match self.types.kind(ty) {
            Kind::Struct(id) => self.name_of(id, ty),
            Kind::Array(..) => self.name_within(self.types.element(ty)),
            _ => self.types.target(ty).map_or(String::new(), |target| self.name_within(target)),
        }
    }

    fn structure(&mut self, id: ispc::StructId, ty: ispc::Type, by_value: bool) -> Type {
        let (structure, plain) = (self.types.structure(id), self.name_of(id, ty));
        let name = match ty.rate {
            Rate::Uniform => plain.clone(),
            Rate::Soa(width) => format!("{plain}_SOA{width}"),
            Rate::Varying | Rate::Unbound => format!("v{}_varying_{plain}", self.width),
        };
        if !by_value && !self.described.contains(&name) {
            self.pointed_to.push(ty);
        } else if self.described.insert(name.clone()) {
            let layout = structure.is_defined.then(|| self.layout(structure, ty.mutable()));
            self.interface.structs.push(Struct { name: name.clone(), layout });
            let alias = || (name.replace(&plain, &format!("anonymous_struct_{}", id.0)), name.clone());
            self.interface.aliases.extend(structure.name.is_empty().then(alias));
        }
        Type::Struct(name)
    }

    fn layout(&mut self, structure: &ispc::Structure, ty: ispc::Type) -> Layout {
        let types = self.types;
        let members = structure.members.iter().enumerate().map(|(index, member)| {
            let member_type = types.member(ty, index);
            let sema::Layout { size, align, .. } = types.layout(member_type);
            Member {
                name: member.name.clone(),
                ty: self.ty(member_type, true),
                offset: types.member_offset(ty, index),
                size,
                align: member_type.is_varying().then_some(align),
            }
        });
        let sema::Layout { size, align, .. } = types.layout(ty);
        Layout { size, align, members: members.collect() }
    }
}

/// FNV-1a, which is the same in every version.
fn fingerprint(text: &str) -> String {
    let hash = text
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}

fn scalar(scalar: sema::Scalar) -> Scalar {
    use sema::Scalar::*;
    match scalar {
        Bool => Scalar::Bool,
        Int8 | Int16 | Int32 | Int64 => Scalar::Signed(scalar.bits()),
        Uint8 | Uint16 | Uint32 | Uint64 => Scalar::Unsigned(scalar.bits()),
        Float16 | Float | Double => Scalar::Float(scalar.bits()),
    }
}
