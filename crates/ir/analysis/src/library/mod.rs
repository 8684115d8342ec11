//! What a call of a library function means, and whether a pass may make one.
//!
//! A name alone says nothing: the prototype must fit, and the program must not have turned the function off. Only this
//! file reads `nobuiltin`, `"no-builtins"` and `"no-builtin-NAME"`.

mod table;

use crate::View;
use lanewright_ir::{
    AttrKind, AttrValue, Attrs, Constant, Context, Global, Inst, Intrinsic, MemoryEffects, ModRef, Type, Value,
};
use smallvec::SmallVec;

/// The bits of `allockind`.
const ALLOC: u64 = 1;
const REALLOC: u64 = 2;
const FREE: u64 = 4;
const UNINITIALIZED: u64 = 8;
const ZEROED: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Touches {
    Nothing,
    ReadsArguments,
    Arguments,
    Errno,
    /// The allocator's own state, `errno`, and the block that it is given.
    Allocator,
    /// It may also never return.
    Anything,
}

/// What can stand for a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fold {
    /// This intrinsic on the same arguments.
    Intrinsic(Intrinsic),
    /// This intrinsic, and the first argument as the result.
    Memory(Intrinsic),
    /// As `Memory`, if the length is at most the last argument.
    CheckedMemory(Intrinsic),
    AbsoluteValue,
    StringLength,
    CopyString,
    CompareStrings,
    CompareMemory,
}

/// A block goes back to the allocator that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    Malloc,
    New,
    NewArray,
    /// The value of `"alloc-family"`.
    Named(lanewright_ir::Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contents {
    Uninitialized,
    Zeroed,
    /// Anything else.
    Copied,
}

#[derive(Clone, Copy, Debug)]
struct Heap {
    family: Option<Family>,
    frees_first: bool,
    allocates: Option<(&'static [usize], Contents)>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct LibraryFunction {
    pub name: &'static str,
    prototype: &'static str,
    touches: Touches,
    pub may_unwind: bool,
    heap: Heap,
    pub fold: Option<Fold>,
}

/// The block that a call returns, if it returns one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Allocation {
    /// The factors of its size in bytes, which are unsigned. None are listed if the size is not known.
    pub size: SmallVec<[Value; 2]>,
    pub contents: Contents,
    /// Known only if the call does nothing but allocate, so that it may go when its block is not needed.
    pub family: Option<Family>,
}

/// Whether `"no-builtins"` or `"no-builtin-NAME"` is among `attrs`.
fn turns_off(cx: &Context, attrs: Attrs, name: &str) -> bool {
    cx.attr_items(attrs).iter().any(|item| {
        let AttrValue::Text(key, _) = item.value else { return false };
        let rest = cx.name_bytes(key).strip_prefix(b"no-builtin");
        rest.is_some_and(|rest| rest == b"s" || rest.strip_prefix(b"-") == Some(name.as_bytes()))
    })
}

impl LibraryFunction {
    /// The row of a declaration with the right prototype, whether or not the function is turned off.
    fn with_prototype_of(cx: &Context, global: &Global) -> Option<&'static LibraryFunction> {
        let info = global.function().filter(|info| !info.is_defined && info.convention == 0)?;
        let function = table::find(str::from_utf8(cx.name_bytes(global.name)).ok()?)?;
        let is_passed_in_memory = |&attrs: &Attrs| cx.has_attr(attrs, AttrKind::ByVal);
        (function.fits(cx, global.ty) && !info.attrs.parameters().iter().any(is_passed_in_memory)).then_some(function)
    }

    /// The function that a declaration declares. A single call may still be of another: see [`View::library_call`].
    pub fn declared_by(cx: &Context, global: &Global) -> Option<&'static LibraryFunction> {
        let (function, attrs) = (Self::with_prototype_of(cx, global)?, global.function()?.attrs.function);
        (!cx.has_attr(attrs, AttrKind::NoBuiltin) && !turns_off(cx, attrs, function.name)).then_some(function)
    }

    fn parameter_letters(&self) -> &'static [u8] {
        self.prototype[2..].trim_end_matches('.').as_bytes()
    }

    fn fits(&self, cx: &Context, ty: Type) -> bool {
        let (result, parameters, is_variadic) = cx.signature(ty);
        let size = cx.index_type(Type::PTR);
        let is_letter = |ty: Type, letter: u8| match letter {
            b'v' => ty == Type::VOID,
            b'i' => ty == if size == Type::I16 { Type::I16 } else { Type::I32 },
            b'l' => ty == Type::I32 || ty == Type::I64,
            b'L' => ty == Type::I64,
            b'z' => ty == size,
            b'f' => ty == Type::FLOAT,
            b'd' => ty == Type::DOUBLE,
            b'D' => cx.float_kind(ty).is_some() && !cx.is_vector(ty) && cx.size_in_bits(ty) >= 64 && ty == result,
            _ => ty == Type::PTR,
        };
        let letters = self.parameter_letters();
        is_letter(result, self.prototype.as_bytes()[0])
            && is_variadic == self.prototype.ends_with('.')
            && parameters.len() == letters.len()
            && parameters.iter().zip(letters).all(|(&ty, &letter)| is_letter(ty, letter))
            && (self.prototype != "l:l" || result == parameters[0])
    }

    pub fn effects(&self) -> MemoryEffects {
        let on = MemoryEffects::only;
        let (arguments, errno) = (on(MemoryEffects::ARGUMENTS, ModRef::BOTH), on(MemoryEffects::ERRNO, ModRef::WRITE));
        match self.touches {
            Touches::Nothing => MemoryEffects::NONE,
            Touches::ReadsArguments => on(MemoryEffects::ARGUMENTS, ModRef::READ),
            Touches::Arguments => arguments,
            Touches::Errno => errno,
            Touches::Allocator => arguments | errno | on(MemoryEffects::INACCESSIBLE, ModRef::BOTH),
            Touches::Anything => MemoryEffects::ANY,
        }
    }

    /// Whether it is a function of numbers, which does nothing besides but set `errno`.
    pub fn is_mathematical(&self) -> bool {
        self.touches == Touches::Errno
    }

    pub fn will_return(&self) -> bool {
        self.touches != Touches::Anything
    }

    pub fn returns_new_pointer(&self) -> bool {
        self.prototype.starts_with('n')
    }

    /// The pointer parameters that are not kept, each with whether it is only read.
    pub fn borrowed_parameters(&self) -> impl Iterator<Item = (usize, bool)> {
        let letters = self.parameter_letters().iter().enumerate();
        letters.filter(|item| matches!(item.1, b'r' | b'w')).map(|(index, &letter)| (index, letter == b'r'))
    }
}

impl View<'_> {
    fn may_be_builtin(self, call: Inst) -> bool {
        !self.call_has(call, AttrKind::NoBuiltin) || self.call_has(call, AttrKind::Builtin)
    }

    /// The library function that a `call` or an `invoke` goes to. Its arguments and result then have the right types.
    pub fn library_call(self, call: Inst) -> Option<&'static LibraryFunction> {
        let function = LibraryFunction::with_prototype_of(self.cx, &self.globals[self.called_function(call)?])?;
        let [site, callee] = self.call_attrs(call, |list| list.function);
        let sets = [self.info().attrs.function, site, callee];
        let is_on = self.may_be_builtin(call) && !sets.iter().any(|&attrs| turns_off(self.cx, attrs, function.name));
        (is_on && self.call_info(call)?.convention == 0).then_some(function)
    }

    /// Whether a pass may add a call of this library function. Not if the module defines it: the code at hand may be
    /// what that definition calls.
    pub fn may_add_library_call(self, name: &str) -> bool {
        let is_library = |id| LibraryFunction::declared_by(self.cx, &self.globals[id]).is_some();
        !turns_off(self.cx, self.info().attrs.function, name)
            && self.globals.find(self.cx.name(name)).is_none_or(is_library)
    }

    /// Whether a pass may make this intrinsic of plain code, as a `memset` of a loop or of a run of stores. The code
    /// generator may turn it into a call.
    pub fn may_add_intrinsic(self, intrinsic: Intrinsic) -> bool {
        let name = intrinsic.base_name().trim_start_matches("llvm.");
        table::find(name).is_none() || self.may_add_library_call(name)
    }

    /// `allockind` and the family, for an allocator that says what it is.
    fn stated_allocator(self, call: Inst) -> Option<(u64, Option<Family>)> {
        let sets = self.call_attrs(call, |list| list.function);
        let kind = sets.iter().find_map(|&attrs| self.cx.int_attr(attrs, AttrKind::AllocKind))?;
        let family = sets.iter().find_map(|&attrs| self.cx.text_attr(attrs, "alloc-family")).map(|name| match name {
            b"malloc" => Family::Malloc,
            _ => Family::Named(self.cx.name(name)),
        });
        self.may_be_builtin(call).then_some((kind, family))
    }

    /// What a call allocates, by the table or by its `allocsize` and `allockind`.
    pub fn allocation(self, call: Inst) -> Option<Allocation> {
        self.callee(call).filter(|_| self.cx.is_pointer(self.type_of(call)))?;
        let arguments = self.call_arguments(call);
        if let Some(Heap { family, frees_first, allocates: Some((size, contents)) }) =
            self.library_call(call).map(|function| function.heap)
        {
            let size = size.iter().map(|&index| arguments[index]).collect();
            return Some(Allocation { size, contents, family: family.filter(|_| !frees_first) });
        }
        let sets = self.call_attrs(call, |list| list.function);
        let stated_size = sets.iter().find_map(|&attrs| self.cx.int_attr(attrs, AttrKind::AllocSize));
        let (kind, family) = self.stated_allocator(call).unwrap_or((0, None));
        if stated_size.is_none() && kind & (ALLOC | REALLOC) == 0 {
            return None;
        }
        // `allocsize` holds two indices, of which the second is all ones if it is absent.
        let indices = stated_size.into_iter().flat_map(|pair| [(pair >> 32) as u32, pair as u32]);
        let factor = |index: u32| {
            arguments.get(index as usize).copied().filter(|&factor| self.cx.int_bits(self.type_of(factor)).is_some())
        };
        let size = indices.filter(|&index| index != u32::MAX).map(factor).collect::<Option<_>>().unwrap_or_default();
        let contents = match kind & (ALLOC | UNINITIALIZED | ZEROED) {
            kind if kind == ALLOC | ZEROED => Contents::Zeroed,
            kind if kind == ALLOC | UNINITIALIZED => Contents::Uninitialized,
            _ => Contents::Copied,
        };
        Some(Allocation { size, contents, family: family.filter(|_| kind & ALLOC != 0) })
    }

    /// The pointer that a call frees, if it does nothing else, and the allocator that it goes back to.
    pub fn freed_pointer(self, call: Inst) -> Option<(Value, Family)> {
        if let Some(Heap { family, frees_first: true, allocates: None }) =
            self.library_call(call).map(|function| function.heap)
        {
            return Some((self.operand(call, 0), family?));
        }
        let (_, family) = self.stated_allocator(call).filter(|stated| stated.0 == FREE)?;
        let arguments = self.call_arguments(call);
        let index = (0..arguments.len()).find(|&index| self.call_argument_has(call, index, AttrKind::AllocPtr))?;
        Some((arguments[index], family?))
    }

    /// What a call that allocates leaves in the new memory, as a `ty`.
    pub fn initial_contents(self, call: Inst, ty: Type) -> Option<Constant> {
        match self.allocation(call)?.contents {
            Contents::Uninitialized => Some(self.cx.undef(ty)),
            Contents::Zeroed => self.cx.fixed_size(ty).map(|_| self.cx.zero(ty)),
            Contents::Copied => None,
        }
    }
}
