//! The source of a Python module, for nanobind. It holds the header, so it needs only the object to link with.

use crate::header::{declare, identifier, scalar_name};
use crate::{Function, HeaderOptions, Interface, Layout, Scalar, Type, header};

const HELPERS: &str = include_str!("nanobind.h");

/// `module` is the name that Python imports.
pub fn nanobind_wrapper(interface: &Interface, module: &str) -> Result<String, String> {
    if module.starts_with(|c: char| c.is_ascii_digit())
        || module.is_empty()
        || !module.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return Err(format!("`{module}` cannot be the name of a Python module"));
    }
    let mut body = String::new();
    for enumeration in &interface.enums {
        body += &format!("    nb::enum_<enum {0}>(module_, \"{0}\", nb::is_arithmetic())", enumeration.name);
        body.extend(
            enumeration.enumerators.iter().map(|(name, _)| format!("\n        .value(\"{name}\", ::ispc::{name})")),
        );
        body += ";\n";
    }
    for vector in interface.vectors() {
        let elements = Type::Array(Box::new(Type::Scalar(vector.element)), vector.count);
        body += &class(&vector.name(), &property(&vector.name(), "v", &elements));
    }
    for record in &interface.structs {
        body.extend(
            record.layout.iter().map(|layout| class(&record.name, &properties(interface, &record.name, layout))),
        );
    }
    for function in &interface.functions {
        body += &binding(interface, function)?;
    }
    let declarations = header(interface, &HeaderOptions { file_name: module, pragma_once: false, instrumented: false });
    Ok(format!(
        "{declarations}\n{HELPERS}\nnamespace ispc {{\nstatic void lanewright_bind(nb::module_ &module_) {{\n{body}}}\n}}\n\n\
         NB_MODULE({module}, module_) {{ ispc::lanewright_bind(module_); }}\n"
    ))
}

fn class(name: &str, properties: &str) -> String {
    format!("    lanewright::zeroed_class<struct {name}>(module_, \"{name}\"){properties};\n")
}

/// A type without its arrays and its `const`; the lengths; and whether it was `const`.
fn element(mut ty: &Type) -> (&Type, Vec<String>, bool) {
    let (mut shape, mut is_const) = (Vec::new(), false);
    loop {
        match ty {
            Type::Array(inner, count) => {
                shape.push(count.to_string());
                ty = inner;
            }
            Type::Const(inner) => (ty, is_const) = (inner, true),
            _ => return (ty, shape, is_const),
        }
    }
}

/// The elements of an array of `float16` are its bits.
fn array_element(scalar: Scalar, is_const: bool) -> String {
    let name = scalar_name(if scalar == Scalar::Float(16) { Scalar::Unsigned(16) } else { scalar });
    if is_const { format!("const {name}") } else { name }
}

fn spelled(ty: &Type) -> String {
    declare(ty, String::new(), '*')
}

/// The type as which Python has a single value.
fn in_python(ty: &Type) -> String {
    match ty {
        Type::Scalar(Scalar::Float(16)) => "float".to_owned(),
        Type::Pointer(_) | Type::Reference(_) => "uintptr_t".to_owned(),
        _ => spelled(ty),
    }
}

fn properties(interface: &Interface, owner: &str, layout: &Layout) -> String {
    let of_member = |member| match interface.layout_within(member) {
        Some(inner) => properties(interface, owner, inner),
        None => property(owner, &member.name, &member.ty),
    };
    layout.members.iter().map(of_member).collect()
}

/// Nothing for an array of anything but numbers.
fn property(owner: &str, name: &str, ty: &Type) -> String {
    let ((inner, shape, is_const), field) = (element(ty), format!("self.{}", identifier(name)));
    let (getter, parameter, setter) = match (inner, shape.is_empty()) {
        (Type::Scalar(scalar), false) => {
            let [viewed, plain] = [is_const, false].map(|is_const| array_element(*scalar, is_const));
            let view = format!("{{ return lanewright::view<{viewed}>({field}, {{{}}}); }}", shape.join(", "));
            (
                view,
                format!("lanewright::array<const {plain}>"),
                format!("lanewright::fill<{plain}>({field}, sizeof {field}, value)"),
            )
        }
        (_, false) => return String::new(),
        (Type::Struct(_) | Type::Vector(_), true) => (
            format!("-> auto & {{ return {field}; }}"),
            format!("const {} &", spelled(inner)),
            format!("std::memmove((void *)&{field}, &value, sizeof value)"),
        ),
        _ => (
            format!("{{ return ({}){field}; }}", in_python(inner)),
            in_python(inner),
            format!("{field} = ({})value", spelled(inner)),
        ),
    };
    let getter = format!("\"{name}\", [](struct {owner} &self) {getter}");
    match is_const {
        true => format!("\n        .def_prop_ro({getter})"),
        false => format!(
            "\n        .def_prop_rw({getter},\n            [](struct {owner} &self, {parameter} value) {{ {setter}; }})"
        ),
    }
}

/// The type that Python passes, the argument made from `name`, and what follows `nb::arg`.
fn parameter(interface: &Interface, ty: &Type, name: &str) -> (String, String, &'static str) {
    let (Type::Pointer(target) | Type::Reference(target)) = element(ty).0 else {
        return (in_python(element(ty).0), name.to_owned(), "");
    };
    let cast = format!(
        "{}({})",
        if matches!(ty, Type::Reference(_)) { "*" } else { "" },
        spelled(&Type::Pointer(target.clone()))
    );
    let is_defined =
        |name: &String| interface.structs.iter().any(|record| record.name == *name && record.layout.is_some());
    let (inner, _, is_const) = element(target);
    let class = match inner {
        // A converted copy would lose what is written to it.
        Type::Scalar(scalar) => {
            let array = format!("lanewright::array<{}>", array_element(*scalar, is_const));
            return (array, format!("{cast}{name}.data()"), if is_const { "" } else { ".noconvert()" });
        }
        Type::Struct(name) if is_defined(name) => spelled(inner),
        Type::Vector(_) => spelled(inner),
        _ => "void".to_owned(),
    };
    let may_be_null = if matches!(ty, Type::Reference(_)) { "" } else { ".none()" };
    ("nb::handle".to_owned(), format!("{cast}lanewright::address<{class}>({name}, {})", !is_const), may_be_null)
}

fn binding(interface: &Interface, function: &Function) -> Result<String, String> {
    let Function { name, result, parameters, is_vectorcall: _, alignments: _ } = function;
    let cast = match result {
        Type::Struct(_) | Type::Vector(_) => {
            return Err(format!(
                "`{name}` returns a struct or a short vector by value, which Python cannot be given; use a pointer"
            ));
        }
        Type::Reference(_) => "(uintptr_t)&".to_owned(),
        _ => format!("({})", in_python(result)),
    };
    let (mut declared, mut arguments, mut labels) = (Vec::new(), Vec::new(), String::new());
    for (index, (own_name, ty)) in parameters.iter().enumerate() {
        let (passed, argument, rule) = parameter(interface, ty, &format!("argument{index}"));
        declared.push(format!("{passed} argument{index}"));
        arguments.push(argument);
        let label = if own_name.is_empty() { format!("argument{index}") } else { own_name.clone() };
        labels += &format!(", nb::arg(\"{label}\"){rule}");
    }
    let (declared, arguments) = (declared.join(", "), arguments.join(", "));
    Ok(format!(
        "    module_.def(\"{name}\", []({declared}) {{\n        return {cast}::ispc::{name}({arguments});\n    }}{labels});\n"
    ))
}
