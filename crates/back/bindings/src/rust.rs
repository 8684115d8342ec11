//! Rust bindings, with assertions that Rust lays out each struct as the compiled code does.

use crate::{Interface, Layout, Scalar, Type};

const KEYWORDS: &str = "abstract as async await become box dyn final fn gen impl let loop macro match mod move mut \
    override priv pub ref trait try type typeof unsafe unsized use virtual where yield";
const DERIVE: &str = "#[derive(Clone, Copy, Debug)]";

pub fn rust_bindings(interface: &Interface) -> String {
    let mut text = String::from("// Written by Lanewright. Changes will be lost.\n");
    for vector in interface.vectors() {
        let (name, align, element, count) = (vector.name(), vector.align, scalar(vector.element), vector.count);
        text += &format!(
            "\n#[repr(C, align({align}))]\n{DERIVE}\npub struct {name} {{\n    pub v: [{element}; {count}],\n}}\n"
        );
    }
    // An ISPC enum may hold any value, which a Rust enum may not.
    for enumeration in &interface.enums {
        let name = identifier(&enumeration.name);
        text += "\n#[repr(transparent)]\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\n";
        text += &format!("pub struct {name}(pub u32);\n\nimpl {name} {{\n");
        for (enumerator, value) in &enumeration.enumerators {
            text += &format!("    pub const {}: Self = Self({});\n", identifier(enumerator), *value as u32);
        }
        text += "}\n";
    }
    text.extend(
        interface
            .aliases
            .iter()
            .map(|(alias, name)| format!("\n#[allow(unused_imports)]\npub use self::{name} as {alias};\n")),
    );
    for record in &interface.structs {
        let name = identifier(&record.name);
        text += &match &record.layout {
            Some(layout) => definition(&name, layout),
            None => format!("\n#[repr(C)]\npub struct {name} {{\n    _opaque: [u8; 0],\n}}\n"),
        };
    }
    text += "\nunsafe extern \"C\" {\n";
    for function in &interface.functions {
        let parameters = function.parameters.iter().map(|(name, ty)| format!("{}: {}", identifier(name), spell(ty)));
        let (name, parameters) = (identifier(&function.name), parameters.collect::<Vec<_>>().join(", "));
        text += &format!(
            "    #[link_name = \"{}\"]\n    pub fn {name}({parameters}){};\n",
            function.name,
            arrow(&function.result)
        );
    }
    text + "}\n"
}

fn definition(name: &str, layout: &Layout) -> String {
    let Layout { size, align, members } = layout;
    let mut text = format!("\n#[repr(C, align({align}))]\n{DERIVE}\npub struct {name} {{\n");
    let mut checks = format!("    assert!(size_of::<{name}>() == {size} && align_of::<{name}>() == {align});\n");
    let mut end = 0;
    for (index, member) in members.iter().enumerate() {
        // Rust has no alignment for a single field.
        if member.align.is_some() && member.offset > end {
            text += &format!("    pub _padding_{end}: [u8; {}],\n", member.offset - end);
        }
        end = member.offset + member.size;
        let field = if member.name.is_empty() { format!("_unnamed_{index}") } else { identifier(&member.name) };
        text += &format!("    pub {field}: {},\n", spell(&member.ty));
        checks += &format!("    assert!(::core::mem::offset_of!({name}, {field}) == {});\n", member.offset);
    }
    format!("{text}}}\n\nconst _: () = {{\n{checks}}};\n")
}

fn identifier(name: &str) -> String {
    match name {
        "" => "_".to_owned(),
        "_" | "self" | "Self" | "super" | "crate" => format!("{name}_"),
        _ if KEYWORDS.split(' ').any(|word| word == name) => format!("r#{name}"),
        _ => name.to_owned(),
    }
}

fn arrow(result: &Type) -> String {
    if *result == Type::Void { String::new() } else { format!(" -> {}", spell(result)) }
}

fn is_const(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => is_const(element),
        _ => matches!(ty, Type::Const(_)),
    }
}

fn spell(ty: &Type) -> String {
    match ty {
        Type::Void => "::core::ffi::c_void".to_owned(),
        Type::Scalar(element) => scalar(*element),
        Type::Enum(name) | Type::Struct(name) => identifier(name),
        Type::Vector(vector) => vector.name(),
        Type::Const(inner) => spell(inner),
        Type::Pointer(target) if matches!(**target, Type::Function(..)) => format!("Option<{}>", spell(target)),
        Type::Pointer(target) | Type::Reference(target) => {
            format!("*{} {}", if is_const(target) { "const" } else { "mut" }, spell(target))
        }
        Type::Array(element, count) => format!("[{}; {count}]", spell(element)),
        Type::Function(result, parameters) => {
            format!(
                "unsafe extern \"C\" fn({}){}",
                parameters.iter().map(spell).collect::<Vec<_>>().join(", "),
                arrow(result)
            )
        }
    }
}

fn scalar(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "bool".to_owned(),
        Scalar::Signed(bits) => format!("i{bits}"),
        // Stable Rust has no `f16`, so its bits stand for it.
        Scalar::Unsigned(bits) | Scalar::Float(bits @ 16) => format!("u{bits}"),
        Scalar::Float(bits) => format!("f{bits}"),
    }
}
