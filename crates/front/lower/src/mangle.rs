//! Symbols of functions. They are ispc's, so that objects of the two compilers link together.

use lanewright_sema::tree::{Function, TemplateArgument};
use lanewright_sema::types::{Kind, Rate, Slice, Type, Types};

pub(crate) fn mangled_name(types: &Types, function: &Function) -> String {
    let mut name = function.name.clone();
    if !function.template_arguments.is_empty() {
        name += "___";
    }
    for &argument in &function.template_arguments {
        match argument {
            TemplateArgument::Type(ty) | TemplateArgument::Bound(ty) => append(types, ty, &mut name),
            TemplateArgument::Value(ty, bits) => {
                append(types, ty.with_const(true), &mut name);
                name += &(bits as i64).to_string();
            }
        }
    }
    append_parameters(types, function.signature.takes_mask, function.parameters.iter().map(|p| p.ty), &mut name);
    name
}

/// Types that share parts can spell out to any length. A name is cut near this one, which no real symbol reaches.
const MAX_LENGTH: usize = 1 << 16;

fn append_parameters(types: &Types, takes_mask: bool, parameters: impl Iterator<Item = Type>, out: &mut String) {
    *out += if takes_mask { "___" } else { "___UM_" };
    parameters.for_each(|ty| append(types, ty, out));
}

fn append(types: &Types, ty: Type, out: &mut String) {
    if out.len() > MAX_LENGTH {
        return;
    }
    let rate = match ty.rate {
        Rate::Uniform => "un".to_owned(),
        Rate::Soa(width) => format!("soa<{width}>"),
        Rate::Varying | Rate::Unbound => "vy".to_owned(),
    };
    let constant = if ty.is_const { "C" } else { "" };
    match types.kind(ty) {
        Kind::Scalar(scalar) => *out += &format!("{constant}{rate}{}", b"btTsSiuhfIUd"[scalar as usize] as char),
        Kind::Enum(id) => *out += &format!("{constant}{rate}enum_5B_{}_5D_", types.enumeration(id).name),
        Kind::Struct(id) => {
            *out += &format!("s_5B_{}{rate}", if ty.is_const { "_c_" } else { "" });
            // The name of an instance has its arguments.
            for character in types.structure(id).name.chars() {
                match character.is_ascii_punctuation() && !"_$".contains(character) || character == ' ' {
                    true => *out += &format!("_{:02X}_", character as u8),
                    false => out.push(character),
                }
            }
            *out += "_5D_";
        }
        Kind::Pointer(target, slice) => {
            *out += &format!("{rate}_3C_{}", if slice == Slice::No { "" } else { "-s-" });
            append(types, target, out);
            *out += "_3E_";
        }
        Kind::Reference(target) => {
            *out += "REF";
            append(types, target, out);
        }
        Kind::Array(_, length) => {
            append(types, types.element(ty), out);
            *out += &format!("_5B_{}_5D_", if length == 0 { String::new() } else { length.to_string() });
        }
        Kind::Vector(_, length) => {
            append(types, types.element(ty), out);
            *out += &format!("_3C_{length}_3E_");
        }
        Kind::Function(id) => {
            let signature = types.signature(id);
            append_parameters(types, signature.takes_mask, signature.parameters.iter().copied(), out);
        }
        Kind::Void | Kind::Parameter(_) | Kind::Overloads | Kind::String => *out += &format!("{constant}unv"),
    }
}
