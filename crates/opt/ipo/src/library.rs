//! `inferattrs`: gives declarations of C library functions the attributes that the standard promises.

use lanewright_ir::{AttrKind, Attribute, Captures, MemoryEffects, ModRef, Module, Type};

#[derive(Clone, Copy)]
enum Touches {
    Nothing,
    ReadsArguments,
    Arguments,
    Errno,
    /// The allocator's own state, and the block that it is given.
    Heap,
    /// It may also never return.
    Anything,
}

/// What the functions touch, their signature, and their names. In a signature the result comes first: `p` is a pointer
/// that may be kept, `n` a new one, `r` one that is only read, `w` one that is not kept, and `-` anything else.
const FUNCTIONS: &[(Touches, &str, &str)] = &[
    (Touches::ReadsArguments, "-r", "strlen wcslen"),
    (Touches::ReadsArguments, "-r-", "strnlen"),
    (Touches::ReadsArguments, "-rr", "strcmp strspn strcspn"),
    (Touches::ReadsArguments, "-rr-", "strncmp memcmp bcmp"),
    (Touches::ReadsArguments, "pp-", "strchr strrchr"),
    (Touches::ReadsArguments, "ppr", "strstr strpbrk"),
    (Touches::ReadsArguments, "pp--", "memchr memrchr"),
    (Touches::Arguments, "ppr", "strcpy stpcpy strcat"),
    (Touches::Arguments, "ppr-", "strncpy strncat memcpy memmove"),
    (Touches::Arguments, "pp--", "memset"),
    (Touches::Arguments, "--w", "frexp frexpf modf modff"),
    (Touches::Heap, "n-", "malloc"),
    (Touches::Heap, "n--", "calloc aligned_alloc"),
    (Touches::Heap, "nw-", "realloc"),
    (Touches::Heap, "nr", "strdup"),
    (Touches::Heap, "-w", "free"),
    (Touches::Nothing, "--", "abs labs llabs fabs fabsf floor floorf ceil ceilf trunc truncf round roundf"),
    (
        Touches::Errno,
        "--",
        "sin sinf cos cosf tan tanf asin asinf acos acosf atan atanf sinh cosh tanh cbrt sqrt sqrtf",
    ),
    (Touches::Errno, "--", "exp expf exp2 exp2f expm1 log logf log2 log2f log10 log10f log1p"),
    (Touches::Errno, "---", "pow powf atan2 atan2f fmod fmodf hypot ldexp ldexpf"),
    (Touches::Anything, "-r", "puts printf atoi atol atof"),
    (Touches::Anything, "-wr", "fprintf sprintf"),
    (Touches::Anything, "-w-r", "snprintf"),
    (Touches::Anything, "-rw", "fputs"),
    (Touches::Anything, "-r--w", "fwrite"),
    (Touches::Anything, "-w--w", "fread"),
];

impl Touches {
    fn effects(self) -> MemoryEffects {
        let on = MemoryEffects::only;
        let (arguments, errno) = (on(MemoryEffects::ARGUMENTS, ModRef::BOTH), on(MemoryEffects::ERRNO, ModRef::WRITE));
        match self {
            Touches::Nothing => MemoryEffects::NONE,
            Touches::ReadsArguments => on(MemoryEffects::ARGUMENTS, ModRef::READ),
            Touches::Arguments => arguments,
            Touches::Errno => errno,
            Touches::Heap => arguments | errno | on(MemoryEffects::INACCESSIBLE, ModRef::BOTH),
            Touches::Anything => MemoryEffects::ANY,
        }
    }
}

pub fn annotate_library_functions(module: &mut Module) {
    crate::annotate_intrinsics(module);
    let cx = module.cx.clone();
    for (touches, signature, name) in FUNCTIONS.iter().flat_map(|row| row.2.split(' ').map(|name| (row.0, row.1, name)))
    {
        let Some(global) = module.find(name).map(|id| &mut module.globals[id]).filter(|global| global.is_declaration())
        else {
            continue;
        };
        let ty = global.ty;
        let Some(info) = global.function_mut().filter(|info| !cx.has_attr(info.attrs.function, AttrKind::NoBuiltin))
        else {
            continue;
        };
        let (result, parameters, _) = cx.signature(ty);
        if !std::iter::once(&result)
            .chain(parameters)
            .map(|&ty| ty == Type::PTR)
            .eq(signature.chars().map(|letter| letter != '-'))
        {
            continue;
        }
        let mut attrs = cx.with_attr(info.attrs.function, AttrKind::NoUnwind);
        if !matches!(touches, Touches::Anything) {
            let stated = cx.int_attr(attrs, AttrKind::Memory).map_or(MemoryEffects::ANY, MemoryEffects);
            attrs = cx.with_attr(
                cx.with_attr(attrs, AttrKind::WillReturn),
                Attribute::int(AttrKind::Memory, (touches.effects() & stated).0),
            );
        }
        info.attrs.function = attrs;
        if signature.starts_with('n') {
            info.attrs.result = cx.with_attr(info.attrs.result, AttrKind::NoAlias);
        }
        for (index, letter) in signature.chars().skip(1).enumerate().filter(|item| matches!(item.1, 'r' | 'w')) {
            let attrs = cx.without_attrs(info.attrs.parameter(index), &[AttrKind::ReadNone, AttrKind::WriteOnly]);
            let attrs = cx.with_attr(attrs, Attribute::int(AttrKind::Captures, Captures::NONE.0));
            info.attrs
                .set_parameter(index, if letter == 'r' { cx.with_attr(attrs, AttrKind::ReadOnly) } else { attrs });
        }
    }
}
