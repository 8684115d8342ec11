//! The header, valid as C and as C++. Its names and guards are ispc's, so that headers of both compilers mix.

use crate::{Function, Interface, Layout, Scalar, Type};

pub struct HeaderOptions<'a> {
    /// The header's file name, which the include guard is made from.
    pub file_name: &'a str,
    pub pragma_once: bool,
    pub instrumented: bool,
}

const PRELUDE: &str = r#"#include <stdint.h>
#if !defined(__cplusplus)
#include <stdbool.h>
#endif

/* `print` and `assert` call printf, which Microsoft's library otherwise has only inline. */
#if defined(_MSC_VER) && _MSC_VER >= 1900
#pragma comment(lib, "legacy_stdio_definitions")
#endif

#ifndef __ISPC_ALIGN__
#if defined(__cplusplus) && __cplusplus >= 201103L
#define __ISPC_ALIGN__(x) alignas(x)
#elif defined(__GNUC__) || defined(__clang__)
#define __ISPC_ALIGN__(x) __attribute__((aligned(x)))
#else
#define __ISPC_ALIGN__(x) __declspec(align(x))
#endif
#endif

#ifdef __cplusplus
namespace ispc { /* namespace */
#endif
"#;
const IF_EXTERN_C: &str = "#if defined(__cplusplus) && (!defined(__ISPC_NO_EXTERN_C) || !__ISPC_NO_EXTERN_C)";
const INSTRUMENT: &str = "    void ISPCInstrument(const char *file, const char *note, int line, uint64_t mask);\n";

/// Keywords of C or C++ that an ISPC program may use as names.
const RESERVED: &str = "alignas alignof and asm auto bitand bitor catch char class compl concept constexpr decltype \
    explicit friend long mutable namespace noexcept not nullptr or private protected public register requires restrict \
    short this throw try typeid union using virtual volatile xor";

pub fn header(interface: &Interface, options: &HeaderOptions) -> String {
    let guard: String = options
        .file_name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' })
        .collect();
    let mut text = String::from("/* Written by Lanewright. Changes will be lost. */\n\n");
    text += &if options.pragma_once {
        "#pragma once\n".into()
    } else {
        format!("#ifndef ISPC_{guard}\n#define ISPC_{guard}\n")
    };
    if options.instrumented {
        text += "#define ISPC_INSTRUMENTATION 1\n";
    }
    text += PRELUDE;

    for vector in interface.vectors() {
        let (name, element) = (vector.name(), scalar_name(vector.element));
        let body = format!("struct __ISPC_ALIGN__({}) {name} {{ {element} v[{}]; }};\n", vector.align, vector.count);
        text += &guarded("VECTOR", &name, &body);
    }
    for enumeration in &interface.enums {
        let enumerators: Vec<_> =
            enumeration.enumerators.iter().map(|(name, value)| format!("    {name} = {value}")).collect();
        let body = format!("enum {} {{\n{}\n}};\n", enumeration.name, enumerators.join(",\n"));
        text += &guarded("ENUM", &enumeration.name, &body);
    }
    text += "\n";
    text.extend(interface.structs.iter().map(|record| format!("struct {};\n", record.name)));
    for record in &interface.structs {
        text.extend(
            record
                .layout
                .iter()
                .map(|layout| guarded("STRUCT", &record.name, &definition(interface, &record.name, layout))),
        );
    }

    text.extend(
        interface.aliases.iter().map(|(alias, name)| format!("\n#ifndef {alias}\n#define {alias} {name}\n#endif\n")),
    );

    text += &format!("\n{IF_EXTERN_C}\nextern \"C\" {{\n#endif\n");
    if options.instrumented {
        text += INSTRUMENT;
    }
    for function in &interface.functions {
        let (in_cpp, in_c) = (prototype(function, '&'), prototype(function, '*'));
        text += &if in_cpp == in_c { in_c } else { format!("#if defined(__cplusplus)\n{in_cpp}#else\n{in_c}#endif\n") };
    }
    text +=
        &format!("{IF_EXTERN_C}\n}} /* end extern C */\n#endif\n\n#ifdef __cplusplus\n}} /* namespace */\n#endif\n");
    if !options.pragma_once {
        text += "\n#endif\n";
    }
    text
}

fn guarded(kind: &str, name: &str, body: &str) -> String {
    format!("\n#ifndef __ISPC_{kind}_{name}__\n#define __ISPC_{kind}_{name}__\n{body}#endif\n")
}

fn definition(interface: &Interface, name: &str, layout: &Layout) -> String {
    let natural = layout.members.iter().all(|member| member.align.is_none()) && layout.align <= 8;
    let aligned = |align: Option<u64>| align.map(|align| format!("__ISPC_ALIGN__({align}) ")).unwrap_or_default();
    let mut text =
        format!("struct {}{name}", aligned((!natural).then_some(layout.align))).trim_end().to_owned() + " {\n";
    for member in &layout.members {
        text += &match interface.layout_within(member) {
            Some(inner) => definition(interface, "", inner).lines().map(|line| format!("    {line}\n")).collect(),
            None => format!("    {}{};\n", aligned(member.align), declare(&member.ty, identifier(&member.name), '*')),
        };
    }
    text + "};\n"
}

fn prototype(function: &Function, reference: char) -> String {
    let parameters = function.parameters.iter().map(|(name, ty)| declare(ty, identifier(name), reference));
    let convention = if function.is_vectorcall { "__vectorcall " } else { "" };
    let declarator = format!("{convention}{}({})", function.name, parameter_list(parameters));
    format!("    extern {};\n", declare(&function.result, declarator, reference))
}

fn parameter_list(parameters: impl Iterator<Item = String>) -> String {
    let list = parameters.collect::<Vec<_>>().join(", ");
    if list.is_empty() { "void".to_owned() } else { list }
}

pub(crate) fn identifier(name: &str) -> String {
    if RESERVED.split(' ').any(|word| word == name) { format!("{name}_") } else { name.to_owned() }
}

/// Wraps `declarator` from the inside out, as C does.
pub(crate) fn declare(ty: &Type, declarator: String, reference: char) -> String {
    let bound = || if declarator.starts_with(['*', '&']) { format!("({declarator})") } else { declarator.clone() };
    let named = |name: &str| format!("{name} {declarator}").trim_end().to_owned();
    match ty {
        Type::Void => named("void"),
        Type::Scalar(scalar) => named(&scalar_name(*scalar)),
        Type::Enum(name) => named(&format!("enum {name}")),
        Type::Struct(name) => named(&format!("struct {name}")),
        Type::Vector(vector) => named(&format!("struct {}", vector.name())),
        Type::Const(inner) if matches!(**inner, Type::Pointer(_)) => declare(inner, named("const"), reference),
        Type::Const(inner) => format!("const {}", declare(inner, declarator, reference)),
        Type::Pointer(target) => {
            declare(target, format!("*{}{declarator}", if declarator.is_empty() { "" } else { " " }), reference)
        }
        Type::Reference(target) => declare(target, format!("{reference}{declarator}"), reference),
        Type::Array(element, count) => declare(element, format!("{}[{count}]", bound()), reference),
        Type::Function(result, parameters) => {
            let list = parameter_list(parameters.iter().map(|ty| declare(ty, String::new(), reference)));
            declare(result, format!("{}({list})", bound()), reference)
        }
    }
}

pub(crate) fn scalar_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "bool".to_owned(),
        Scalar::Signed(bits) => format!("int{bits}_t"),
        Scalar::Unsigned(bits) => format!("uint{bits}_t"),
        Scalar::Float(16) => "_Float16".to_owned(),
        Scalar::Float(32) => "float".to_owned(),
        Scalar::Float(_) => "double".to_owned(),
    }
}
