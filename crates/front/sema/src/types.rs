//! ISPC's types. A type is an interned core with a rate and a `const` beside it, so that qualifying one costs nothing.

use crate::tree::TemplateArgument;
use crate::{Layout, Scalar};
use lanewright_target::Target;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rate {
    Uniform,
    Varying,
    Soa(u16),
    /// Not yet decided: only in typedefs, members of structs and casts.
    Unbound,
}

impl Rate {
    pub fn varying_if(is_varying: bool) -> Rate {
        if is_varying { Rate::Varying } else { Rate::Uniform }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Core(u32);

/// The rate and the `const` of an array or a short vector are those of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub core: Core,
    pub rate: Rate,
    pub is_const: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EnumId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SignatureId(u32);

/// A pointer into `soa` data is a slice: the address of a block, and a position within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slice {
    No,
    Yes,
    /// Points into a member, so arithmetic leaves the position as it is.
    Frozen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Scalar(Scalar),
    Enum(EnumId),
    Pointer(Type, Slice),
    Reference(Type),
    /// The length is 0 if it is not given.
    Array(Core, u32),
    Vector(Core, u32),
    Struct(StructId),
    Function(SignatureId),
    /// A template's parameter, in a pattern for deduction.
    Parameter(u32),
    /// The name of several functions, until its use picks one.
    Overloads,
    String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// Without their outermost `const`.
    pub parameters: Vec<Type>,
    pub result: Type,
    pub is_task: bool,
    pub takes_mask: bool,
}

#[derive(Debug)]
pub struct Member {
    /// Empty for an unnamed struct, whose members count as those of the outer one.
    pub name: String,
    pub span: lanewright_source::Span,
    pub(crate) declared: Type,
}

#[derive(Debug, Default)]
pub struct Structure {
    /// Empty if it has none. That of an instance has the arguments.
    pub name: String,
    /// The template that it is an instance of, and the arguments.
    pub(crate) instance: Option<(usize, Rc<[TemplateArgument]>)>,
    pub members: Vec<Member>,
    pub is_defined: bool,
    /// Of its variables, from the `aligned` attribute.
    pub alignment: Option<u32>,
    /// Whether a member, at any depth, is bound to be varying.
    pub has_varying_member: bool,
    pub(crate) positions: FxHashMap<lanewright_source::Symbol, usize>,
    /// The name of a member, at any depth, that is bound to be uniform; the same for either rate, and for `const`.
    pub(crate) uniform_member: Option<String>,
    pub(crate) bound_member: Option<String>,
    pub(crate) const_member: Option<String>,
    pub(crate) depth: u32,
}

#[derive(Debug, Default)]
pub struct Enumeration {
    /// Empty if it has none.
    pub name: String,
    pub enumerators: Vec<(String, u32)>,
}

const SCALARS: [Scalar; 12] = {
    use Scalar::*;
    [Bool, Int8, Uint8, Int16, Uint16, Int32, Uint32, Float16, Float, Int64, Uint64, Double]
};

impl Type {
    pub const VOID: Type = Type { core: Core(SCALARS.len() as u32), rate: Rate::Uniform, is_const: false };

    /// `void * uniform`
    pub const POINTER: Type = Type { core: Core(SCALARS.len() as u32 + 1), rate: Rate::Uniform, is_const: false };

    pub const fn scalar(scalar: Scalar, rate: Rate) -> Type {
        Type { core: Core(scalar as u32), rate, is_const: false }
    }

    pub const fn uniform(scalar: Scalar) -> Type {
        Type::scalar(scalar, Rate::Uniform)
    }

    pub fn as_scalar(self) -> Option<Scalar> {
        SCALARS.get(self.core.0 as usize).copied()
    }

    pub fn is_void(self) -> bool {
        self.core == Type::VOID.core
    }

    pub fn is_varying(self) -> bool {
        self.rate == Rate::Varying
    }

    pub fn is_soa(self) -> bool {
        matches!(self.rate, Rate::Soa(_))
    }

    pub fn with_rate(self, rate: Rate) -> Type {
        if self.is_void() { self } else { Type { rate, ..self } }
    }

    pub fn varying_if(self, is_varying: bool) -> Type {
        if is_varying { self.with_rate(Rate::Varying) } else { self }
    }

    pub fn with_const(self, is_const: bool) -> Type {
        Type { is_const, ..self }
    }

    pub fn mutable(self) -> Type {
        self.with_const(false)
    }
}

pub(crate) type StructLayouts = FxHashMap<(StructId, Rate), Rc<(Layout, Vec<u64>)>>;

pub struct Types {
    pub(crate) target: Target,
    kinds: Vec<Kind>,
    /// How many derivations and members deep each core is.
    depths: Vec<u32>,
    cores: FxHashMap<Kind, Core>,
    signatures: Vec<Rc<Signature>>,
    signature_ids: FxHashMap<Rc<Signature>, SignatureId>,
    pub(crate) structures: Vec<Structure>,
    pub(crate) enumerations: Vec<Enumeration>,
    pub(crate) struct_layouts: RefCell<StructLayouts>,
}

impl Types {
    pub(crate) fn new(target: Target) -> Types {
        let mut types = Types {
            target,
            kinds: Vec::new(),
            depths: Vec::new(),
            cores: FxHashMap::default(),
            signatures: Vec::new(),
            signature_ids: FxHashMap::default(),
            structures: Vec::new(),
            enumerations: Vec::new(),
            struct_layouts: RefCell::default(),
        };
        for kind in SCALARS.map(Kind::Scalar).into_iter().chain([Kind::Void, Kind::Pointer(Type::VOID, Slice::No)]) {
            types.intern(kind, Rate::Uniform);
        }
        types
    }

    pub(crate) fn intern(&mut self, kind: Kind, rate: Rate) -> Type {
        let core = self.cores.get(&kind).copied().unwrap_or_else(|| {
            let depth = match kind {
                Kind::Pointer(inner, _) | Kind::Reference(inner) => self.depth(inner) + 1,
                Kind::Array(core, _) | Kind::Vector(core, _) => self.depth(Type { core, ..Type::VOID }) + 1,
                Kind::Function(id) => {
                    let Signature { parameters, result, .. } = &**self.signature(id);
                    parameters.iter().chain([result]).map(|&ty| self.depth(ty) + 1).max().unwrap_or(0)
                }
                _ => 0,
            };
            let core = Core(self.kinds.len() as u32);
            self.kinds.push(kind);
            self.depths.push(depth);
            self.cores.insert(kind, core);
            core
        });
        Type { core, rate, is_const: false }
    }

    pub(crate) fn depth(&self, ty: Type) -> u32 {
        match self.kind(ty) {
            Kind::Struct(id) => self.structure(id).depth,
            _ => self.depths[ty.core.0 as usize],
        }
    }

    pub(crate) fn pointer(&mut self, target: Type, rate: Rate) -> Type {
        let is_slice = target.is_soa() && !matches!(self.kind(target), Kind::Array(..));
        self.intern(Kind::Pointer(target, if is_slice { Slice::Yes } else { Slice::No }), rate)
    }

    pub(crate) fn array(&mut self, element: Type, length: u32) -> Type {
        self.intern(Kind::Array(element.core, length), element.rate).with_const(element.is_const)
    }

    pub(crate) fn vector(&mut self, element: Type, length: u32) -> Type {
        self.intern(Kind::Vector(element.core, length), element.rate).with_const(element.is_const)
    }

    pub(crate) fn function(&mut self, signature: Rc<Signature>) -> Type {
        let next = SignatureId(self.signatures.len() as u32);
        let id = *self.signature_ids.entry(Rc::clone(&signature)).or_insert(next);
        if id == next {
            self.signatures.push(signature);
        }
        self.intern(Kind::Function(id), Rate::Uniform)
    }

    pub(crate) fn add_structure(&mut self, structure: Structure) -> StructId {
        self.structures.push(structure);
        StructId(self.structures.len() as u32 - 1)
    }

    pub fn kind(&self, ty: Type) -> Kind {
        self.kinds[ty.core.0 as usize]
    }

    pub fn signature(&self, id: SignatureId) -> &Rc<Signature> {
        &self.signatures[id.0 as usize]
    }

    pub fn structure(&self, id: StructId) -> &Structure {
        &self.structures[id.0 as usize]
    }

    pub fn enumeration(&self, id: EnumId) -> &Enumeration {
        &self.enumerations[id.0 as usize]
    }

    /// The element of an array or a short vector, and any other type itself.
    pub fn element(&self, ty: Type) -> Type {
        match self.kind(ty) {
            Kind::Array(core, _) | Kind::Vector(core, _) => Type { core, ..ty },
            _ => ty,
        }
    }

    /// What is left of a type without any of its arrays and vectors.
    pub(crate) fn innermost(&self, mut ty: Type) -> Type {
        while self.element(ty) != ty {
            ty = self.element(ty);
        }
        ty
    }

    /// The member at `index` of a struct, or the element of an array or a short vector.
    pub fn member(&self, ty: Type, index: usize) -> Type {
        let Kind::Struct(id) = self.kind(ty) else { return self.element(ty) };
        let declared = self.structure(id).members[index].declared;
        let rate = if declared.rate == Rate::Unbound { ty.rate } else { declared.rate };
        Type { core: declared.core, rate, is_const: declared.is_const || ty.is_const }
    }

    /// How many members or elements a type has, if it is made of them.
    pub fn member_count(&self, ty: Type) -> Option<usize> {
        match self.kind(ty) {
            Kind::Struct(id) => Some(self.structure(id).members.len()),
            Kind::Array(_, length) | Kind::Vector(_, length) => Some(length as usize),
            _ => None,
        }
    }

    /// What a pointer or a reference leads to.
    pub fn target(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            Kind::Pointer(target, _) | Kind::Reference(target) => Some(target),
            _ => None,
        }
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Pointer(..))
    }

    pub fn is_slice(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Pointer(_, Slice::Yes | Slice::Frozen))
    }

    /// The scalar that holds a number, an enumerator or an element of a short vector.
    pub fn representation(&self, ty: Type) -> Option<Scalar> {
        match self.kind(ty) {
            Kind::Scalar(scalar) => Some(scalar),
            Kind::Enum(_) => Some(Scalar::Uint32),
            Kind::Vector(..) => self.element(ty).as_scalar(),
            _ => None,
        }
    }

    pub fn vector_length(&self, ty: Type) -> Option<u32> {
        if let Kind::Vector(_, length) = self.kind(ty) { Some(length) } else { None }
    }

    /// The struct that `ty` is, or is an array of.
    pub(crate) fn structure_within(&self, ty: Type) -> Option<&Structure> {
        if let Kind::Struct(id) = self.kind(self.innermost(ty)) { Some(self.structure(id)) } else { None }
    }

    /// Gives `rate` to a type that has none. A template's parameter brings its own later.
    pub(crate) fn bind(&self, ty: Type, rate: Rate) -> Type {
        let is_open = ty.rate == Rate::Unbound && !matches!(self.kind(self.innermost(ty)), Kind::Parameter(_));
        if is_open { ty.with_rate(rate) } else { ty }
    }

    /// The type as the user would write it.
    pub fn display(&self, ty: Type) -> String {
        self.display_within(ty, 8)
    }

    fn display_within(&self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "...".to_owned() };
        let constant = if ty.is_const { "const " } else { "" };
        let rate = match ty.rate {
            Rate::Uniform => "uniform ".to_owned(),
            Rate::Varying => "varying ".to_owned(),
            Rate::Soa(width) => format!("soa<{width}> "),
            Rate::Unbound => String::new(),
        };
        let inner = |ty| self.display_within(ty, depth);
        match self.kind(ty) {
            Kind::Void => format!("{constant}void"),
            Kind::Scalar(scalar) => format!("{constant}{rate}{}", scalar.name()),
            Kind::Enum(id) => format!("{constant}{rate}enum {}", self.enumeration(id).name),
            Kind::Struct(id) => format!("{constant}{rate}struct {}", self.structure(id).name),
            Kind::Parameter(index) => format!("{constant}{rate}T{index}"),
            Kind::Pointer(target, _) => format!("{} * {constant}{rate}", inner(target)).trim_end().to_owned(),
            Kind::Reference(target) => format!("{} &", inner(target)),
            Kind::Vector(_, length) => format!("{}<{length}>", inner(self.element(ty))),
            Kind::Array(..) => {
                let (mut element, mut lengths) = (ty, String::new());
                while let Kind::Array(_, length) = self.kind(element) {
                    lengths += &if length == 0 { "[]".to_owned() } else { format!("[{length}]") };
                    element = self.element(element);
                }
                inner(element) + &lengths
            }
            Kind::Function(id) => {
                let signature = self.signature(id);
                let parameters: Vec<_> = signature.parameters.iter().map(|&ty| inner(ty)).collect();
                format!("{}({})", inner(signature.result), parameters.join(", "))
            }
            Kind::Overloads => "overloaded function".to_owned(),
            Kind::String => "string".to_owned(),
        }
    }
}
