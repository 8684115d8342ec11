//! Declarations, and the C types through which values cross a call.
//!
//! A symbol is attached to our own identifier by an assembler label, so it may be a keyword, or a function that a
//! standard header declares otherwise. Compilers without labels get `extern "C"` and the symbol itself as identifier.

use crate::Unit;
use crate::names::{call, symbol};
use lanewright_ir::{
    AttrKind, AttrList, Attrs, DllStorage, Global, GlobalId, GlobalKind, Linkage, Mark, Type, Variable,
};

/// LLVM's numbers for `ccc`, `fastcc` and `coldcc`.
const PLAIN_CONVENTIONS: [u32; 3] = [0, 8, 9];

/// The C functions that lowering calls and a header declares with other types than ours. Without assembler labels, each
/// is reached through this definition, in which `@` stands for our identifier.
const C_LIBRARY: &[(&str, &str, &str)] = &[
    (
        "printf",
        "stdio.h",
        "template <class... A> static i32 @(ptr text, A... a) { return printf((const char *)text, a...); }",
    ),
    ("fflush", "stdio.h", "LW_INLINE i32 @(ptr file) { return fflush((FILE *)file); }"),
    (
        "posix_memalign",
        "stdlib.h",
        "LW_INLINE i32 @(ptr to, uptr align, uptr size) { return posix_memalign((ptr *)to, align, size); }",
    ),
    ("_aligned_malloc", "malloc.h", "LW_INLINE ptr @(uptr size, uptr align) { return _aligned_malloc(size, align); }"),
];

impl Unit<'_> {
    fn library_row(&self, global: &Global) -> Option<&'static (&'static str, &'static str, &'static str)> {
        let is_declared = global.function().is_some_and(|function| !function.is_defined);
        C_LIBRARY.iter().find(|row| is_declared && row.0.as_bytes() == self.cx.name_bytes(global.name))
    }
    /// Narrow integers are extended by their sign unless they say otherwise.
    pub fn passed_type(&self, ty: Type, attrs: Attrs) -> String {
        for kind in [AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated] {
            if self.cx.has_attr(attrs, kind) {
                return self.refuse(format_args!("a `{}` parameter", kind.keyword()));
            }
        }
        let is_unsigned = self.cx.has_attr(attrs, AttrKind::ZeroExt) || Mark::Unsigned.is_in(self.cx, attrs);
        match ty {
            Type::I8 | Type::I16 | Type::I32 if !is_unsigned => self.signed_name(ty),
            Type::HALF => "lw::passed_half".into(),
            _ => self.type_name(ty),
        }
    }

    pub fn pass(&self, ty: Type, text: String) -> String {
        if ty == Type::HALF { call("lw::bit_cast<lw::passed_half>", [text]) } else { text }
    }

    pub fn receive(&self, ty: Type, text: String) -> String {
        match ty {
            Type::I8 | Type::I16 | Type::I32 => call(&self.type_name(ty), [text]),
            Type::HALF => call("lw::bit_cast<u16>", [text]),
            _ => text,
        }
    }

    /// `result declarator(parameters)`, with the parameters' names that are given.
    pub fn signature(&self, ty: Type, attrs: &AttrList, declarator: &str, names: &[String]) -> String {
        let (result, parameters, is_variadic) = self.cx.signature(ty);
        let parameter = |(index, &ty): (usize, &Type)| {
            let name = names.get(index).map_or("", String::as_str);
            format!("{} {name}", self.passed_type(ty, attrs.parameter(index))).trim_end().to_owned()
        };
        let list = parameters.iter().enumerate().map(parameter).chain(is_variadic.then(|| "...".to_owned()));
        format!("{} {}", self.passed_type(result, attrs.result), call(declarator, list))
    }

    pub fn check_convention(&self, convention: u32) {
        if !PLAIN_CONVENTIONS.contains(&convention) {
            self.refuse("a calling convention other than C's");
        }
    }

    /// The declaration, and for a variable the definition.
    pub fn declare(&self, id: GlobalId) -> (String, String) {
        let (global, name) = (&self.module.globals[id], &self.globals[&id]);
        let text = self.cx.name_text(global.name);
        if text.starts_with("llvm.") || text == crate::intrinsic::FLUSH_SUBNORMALS {
            // A call of an intrinsic is refused where it stands, to name the function that makes it.
            let refusal = global.variable().map(|_| self.refuse("a variable that is special to LLVM"));
            return (refusal.unwrap_or_default(), String::new());
        }
        match &global.kind {
            GlobalKind::Function(function) => {
                self.check_convention(function.convention);
                let head = self.signature(global.ty, &function.attrs, name, &[]);
                let declaration = match self.library_row(global) {
                    _ if global.linkage.is_local() => format!("[[maybe_unused]] static {head};\n"),
                    None => self.public_declaration(global, &head),
                    Some((_, header, wrapper)) => {
                        let (labelled, wrapper) = (self.public_declaration(global, &head), wrapper.replace('@', name));
                        format!("#ifdef LW_GNU\n{labelled}#else\n#include <{header}>\n{wrapper}\n#endif\n")
                    }
                };
                (declaration, String::new())
            }
            GlobalKind::Variable(variable) => self.declare_variable(global, variable, name),
            GlobalKind::Alias(_) => (self.refuse("an alias"), String::new()),
            GlobalKind::IFunc(_) => (self.refuse("an ifunc"), String::new()),
        }
    }

    fn public_declaration(&self, global: &Global, head: &str) -> String {
        let weak = if global.linkage == Linkage::External { "" } else { "LW_WEAK " };
        let storage = if global.dll_storage == DllStorage::Export { "__declspec(dllexport) " } else { "" };
        format!("LW_EXTERN {storage}{weak}{head} LW_SYMBOL(\"{}\");\n", symbol(self.cx.name_bytes(global.name)))
    }

    fn declare_variable(&self, global: &Global, variable: &Variable, name: &str) -> (String, String) {
        let storage = if global.thread_local.is_some() { "thread_local " } else { "" };
        let Some(initializer) = variable.initializer else {
            return (self.public_declaration(global, &format!("{storage}u8 {name}[]")), String::new());
        };
        let (members, value) = self.image(initializer);
        let align = global.align.unwrap_or_else(|| self.cx.preferred_align(global.ty)).bytes();
        // `alignas` may not ask for less than the members need.
        let aligned = if members.starts_with("char") && align == 1 {
            String::new()
        } else {
            format!("alignas({}) ", align.max(8))
        };
        let layout = format!("struct {aligned}{name}type {{ {members} }};\n");
        let head = format!("{storage}{}{name}type {name}", if variable.is_constant { "const " } else { "" });
        if global.linkage.is_local() {
            (
                format!("{layout}namespace {{ [[maybe_unused]] extern {head}; }}\n"),
                format!("namespace {{ {head} = {value}; }}\n"),
            )
        } else {
            (layout + &self.public_declaration(global, &head), format!("{head} = {value};\n"))
        }
    }

    /// For compilers without assembler labels.
    pub fn plain_symbols(&self) -> String {
        let globals = &self.module.globals;
        let public =
            globals.ids().filter(|&id| !globals[id].linkage.is_local() && self.library_row(&globals[id]).is_none());
        let define = |id| format!("#define {} {}\n", self.globals[&id], symbol(self.cx.name_bytes(globals[id].name)));
        format!("#ifndef LW_GNU\n{}#endif\n", public.map(define).collect::<String>())
    }
}
