//! The JIT for Rust: signatures are types, and are compared with the source's at look-up.

use crate::runtime::to_standard_output;
use crate::{Argument, Error, Program, Request, spell, unqualified};
use lanewright_bindings::{Interface, Scalar, Type};
use lanewright_driver::{Messages, Source};
use std::ffi::c_void;
use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};

/// The settings of a compilation. It can be used many times, and from several threads.
#[derive(Clone, Debug, Default)]
pub struct Compiler(Request);

impl Compiler {
    pub fn new() -> Compiler {
        Compiler::default()
    }

    /// A target such as `avx2-i32x16`, which this processor must run. The default is its best.
    pub fn target(mut self, name: impl Into<String>) -> Compiler {
        self.0.target = Some(name.into());
        self
    }

    /// Defines a macro.
    pub fn define(mut self, name: &str, value: impl Display) -> Compiler {
        self.0.macros.push(format!("{name}={value}"));
        self
    }

    /// Adds a folder to search for included files.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Compiler {
        self.0.include_paths.push(folder.into());
        self
    }

    /// Gives the text of an included file, which then need not exist.
    pub fn header(mut self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) -> Compiler {
        self.0.overlay.insert(path.as_ref(), text.as_ref());
        self
    }

    /// Gives the address of an `extern "C"` function. Others are sought in the process and its C library.
    pub fn symbol(mut self, name: impl Into<String>, address: *const c_void) -> Compiler {
        self.0.symbols.push((name.into(), address as usize));
        self
    }

    /// Messages call the text `<source>`. Its quoted includes are sought in the current folder first.
    pub fn compile(&self, text: impl AsRef<[u8]>) -> Result<Module, Error> {
        self.build(Program::source_of(text.as_ref()))
    }

    pub fn compile_file(&self, path: impl AsRef<Path>) -> Result<Module, Error> {
        self.build(Program::read(path.as_ref())?)
    }

    fn build(&self, source: Source) -> Result<Module, Error> {
        let mut messages = Messages::default();
        Program::compile(source, &self.0, &mut messages)
            .map(|program| Module { program, warnings: messages.to_string() })
    }
}

/// Compiled code, with its global variables and the threads of its tasks. Dropping it frees them all.
pub struct Module {
    program: Program,
    warnings: String,
}

impl Module {
    /// As the command would print them.
    pub fn warnings(&self) -> &str {
        &self.warnings
    }

    /// An exported function, if its signature is `S`, such as `fn(*mut f32, i32) -> f32`.
    pub fn function<S: Signature>(&self, name: &str) -> Result<Function<'_, S>, Error> {
        let interface = &self.program.interface;
        let index = interface.functions.iter().position(|function| function.name == name);
        let index = index.ok_or_else(|| Error::Signature(format!("the module exports no function `{name}`")))?;
        let (function, (parameters, result)) = (&interface.functions[index], S::shapes());
        let differs = |((_, ty), shape): (&(String, Type), &Shape)| !shape.describes(ty, interface);
        let problem = match function.parameters.iter().zip(&parameters).position(differs) {
            _ if parameters.len() != function.parameters.len() => "the number of parameters".to_owned(),
            Some(at) => format!("the parameter `{}`", function.parameters[at].0),
            None if !result.describes(&function.result, interface) => "the result".to_owned(),
            None => return Ok(Function { program: &self.program, index, signature: PhantomData }),
        };
        let own = Type::Function(
            function.result.clone().into(),
            function.parameters.iter().map(|one| one.1.clone()).collect(),
        );
        let (own, asked) = (spell(&own), std::any::type_name::<S>());
        Err(Error::Signature(format!("`{name}` is `{own}`, which differs from `{asked}` in {problem}")))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = self.program.interface.functions.iter().map(|function| &function.name);
        f.debug_tuple("Module").field(&names.collect::<Vec<_>>()).finish()
    }
}

/// An exported function whose signature is `S`.
pub struct Function<'m, S> {
    program: &'m Program,
    index: usize,
    signature: PhantomData<fn() -> S>,
}

impl<S> Clone for Function<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Function<'_, S> {}

impl<S> fmt::Debug for Function<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Function").field(&self.program.interface.functions[self.index].name).finish()
    }
}

/// What look-up compares of a Rust type. It cannot be named outside, so only this crate can describe a type.
pub enum Shape {
    Void,
    Scalar(Scalar),
    Struct { size: usize, align: usize },
    Array(Box<Shape>, usize),
    Pointer { target: Box<Shape>, is_mutable: bool },
}

impl Shape {
    fn describes(&self, ty: &Type, interface: &Interface) -> bool {
        let ty = unqualified(ty).0;
        let is_laid_out = |size, align, wanted| crate::size_of(ty, interface) == size as u64 && align as u64 >= wanted;
        match (self, ty) {
            (Shape::Void, Type::Void) | (Shape::Scalar(Scalar::Signed(32) | Scalar::Unsigned(32)), Type::Enum(_)) => {
                true
            }
            (Shape::Scalar(own), Type::Scalar(wanted)) => own == wanted,
            (&Shape::Struct { size, align }, Type::Vector(vector)) => is_laid_out(size, align, vector.align),
            (&Shape::Struct { size, align }, Type::Struct(name)) => {
                let layouts =
                    interface.structs.iter().filter(|record| record.name == *name).flat_map(|record| &record.layout);
                layouts.into_iter().any(|layout| is_laid_out(size, align, layout.align))
            }
            (Shape::Array(own, length), Type::Array(wanted, count)) => {
                *length as u64 == *count && own.describes(wanted, interface)
            }
            (Shape::Pointer { target, is_mutable }, Type::Pointer(wanted) | Type::Reference(wanted)) => {
                let (plain, is_const) = unqualified(wanted);
                let is_open = matches!(**target, Shape::Void) || *plain == Type::Void;
                let may_write = !is_const && !matches!(plain, Type::Function(..));
                (*is_mutable || !may_write) && (is_open || target.describes(wanted, interface))
            }
            _ => false,
        }
    }
}

/// A type that ISPC code can take, give or point to.
///
/// | ISPC | Rust |
/// |---|---|
/// | `bool`, integers, `float`, `double`, `float16` | `bool`, integers, `f32`, `f64`, [`Float16`] |
/// | An enum | `i32` or `u32` |
/// | A pointer, an array or a reference | `*mut T` or `*mut [T]`; `*const` too if its target is `const` |
/// | Any pointer | `*mut c_void` |
/// | Behind a pointer, an array or a varying value | `[T; N]` |
/// | A struct or a short vector | A type for which you write `unsafe impl Data for Name {}` |
///
/// # Safety
/// A struct must have the members of ISPC's at the same offsets, as `#[repr(C)]` gives. Look-up compares only its size and
/// its alignment.
pub unsafe trait Data: Sized {
    #[doc(hidden)]
    fn shape() -> Shape {
        Shape::Struct { size: size_of::<Self>(), align: align_of::<Self>() }
    }

    #[doc(hidden)]
    fn argument(self) -> Argument {
        unreachable!("no exported function takes an aggregate by value")
    }
}

/// The bits of a `float16`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
#[non_exhaustive]
pub struct Float16(u16);

impl Float16 {
    pub const fn from_bits(bits: u16) -> Float16 {
        Float16(bits)
    }

    pub const fn to_bits(self) -> u16 {
        self.0
    }
}

macro_rules! data {
    ($([$($generics:tt)*] $ty:ty => $shape:expr $(, |$value:ident| $argument:expr)?;)*) => {$(
        // SAFETY: the shape is that of the type.
        unsafe impl<$($generics)*> Data for $ty {
            fn shape() -> Shape {
                $shape
            }

            $(fn argument(self) -> Argument {
                let $value = self;
                $argument
            })?
        }
    )*};
}

fn pointer<T: Data>(is_mutable: bool) -> Shape {
    Shape::Pointer { target: Box::new(T::shape()), is_mutable }
}

fn array<T>(slice: *const [T], is_writable: bool) -> Argument {
    Argument::Array { address: slice.cast::<T>() as usize, bytes: slice.len() * size_of::<T>(), is_writable }
}

data! {
    [] () => Shape::Void;
    [] c_void => Shape::Void;
    [] bool => Shape::Scalar(Scalar::Bool), |value| Argument::Bits(value.into());
    [] i8 => Shape::Scalar(Scalar::Signed(8)), |value| Argument::Bits(value as u64);
    [] i16 => Shape::Scalar(Scalar::Signed(16)), |value| Argument::Bits(value as u64);
    [] i32 => Shape::Scalar(Scalar::Signed(32)), |value| Argument::Bits(value as u64);
    [] i64 => Shape::Scalar(Scalar::Signed(64)), |value| Argument::Bits(value as u64);
    [] isize => Shape::Scalar(Scalar::Signed(isize::BITS)), |value| Argument::Bits(value as u64);
    [] u8 => Shape::Scalar(Scalar::Unsigned(8)), |value| Argument::Bits(value.into());
    [] u16 => Shape::Scalar(Scalar::Unsigned(16)), |value| Argument::Bits(value.into());
    [] u32 => Shape::Scalar(Scalar::Unsigned(32)), |value| Argument::Bits(value.into());
    [] u64 => Shape::Scalar(Scalar::Unsigned(64)), |value| Argument::Bits(value);
    [] usize => Shape::Scalar(Scalar::Unsigned(usize::BITS)), |value| Argument::Bits(value as u64);
    [] Float16 => Shape::Scalar(Scalar::Float(16)), |value| Argument::Bits(value.0.into());
    [] f32 => Shape::Scalar(Scalar::Float(32)), |value| Argument::Bits(value.to_bits().into());
    [] f64 => Shape::Scalar(Scalar::Float(64)), |value| Argument::Bits(value.to_bits());
    [T: Data, const N: usize] [T; N] => Shape::Array(Box::new(T::shape()), N);
    [T: Data] *const T => pointer::<T>(false), |address| Argument::Bits(address as u64);
    [T: Data] *mut T => pointer::<T>(true), |address| Argument::Bits(address as u64);
}

/// A slice has two words, so it is only ever a parameter.
pub trait Parameter {
    fn shape() -> Shape;
    fn argument(self) -> Argument;
}

impl<T: Data> Parameter for T {
    fn shape() -> Shape {
        <T as Data>::shape()
    }

    fn argument(self) -> Argument {
        Data::argument(self)
    }
}

impl<T: Data> Parameter for *const [T] {
    fn shape() -> Shape {
        pointer::<T>(false)
    }

    fn argument(self) -> Argument {
        array(self, false)
    }
}

impl<T: Data> Parameter for *mut [T] {
    fn shape() -> Shape {
        pointer::<T>(true)
    }

    fn argument(self) -> Argument {
        array(self, true)
    }
}

/// A function pointer type of up to 20 parameters, each of which is [`Data`] or a raw slice of it.
pub trait Signature {
    #[doc(hidden)]
    fn shapes() -> (Vec<Shape>, Shape);
}

/// # Safety
/// If `call` succeeds, it has filled the bytes with an `R`.
unsafe fn result_of<R>(call: impl FnOnce(&mut [u8]) -> Result<(), Error>) -> Result<R, Error> {
    let mut result = MaybeUninit::<R>::zeroed();
    // SAFETY: all its bytes are 0, and then the caller's promise holds.
    unsafe {
        call(std::slice::from_raw_parts_mut(result.as_mut_ptr().cast(), size_of::<R>())).map(|()| result.assume_init())
    }
}

macro_rules! signatures {
    () => { signatures!(@one); };
    ($first:ident $First:ident $($name:ident $Type:ident)*) => {
        signatures!(@one $first $First $($name $Type)*);
        signatures!($($name $Type)*);
    };
    (@one $($name:ident $Type:ident)*) => {
        impl<$($Type: Parameter,)* Output: Data> Signature for fn($($Type),*) -> Output {
            fn shapes() -> (Vec<Shape>, Shape) {
                (vec![$(<$Type as Parameter>::shape()),*], <Output as Data>::shape())
            }
        }

        #[allow(clippy::too_many_arguments)]
        impl<$($Type: Parameter,)* Output: Data> Function<'_, fn($($Type),*) -> Output> {
            /// Fails if an `assert` does.
            ///
            /// # Safety
            /// As for a function of C: nothing checks its pointers, their alignment, or its accesses through them.
            pub unsafe fn call(&self, $($name: $Type),*) -> Result<Output, Error> {
                let words = [$($name.argument().bits()),*];
                // SAFETY: look-up has compared the signature, and the rest is the caller's promise.
                unsafe { result_of(|result| self.program.call(self.index, &words, result, &to_standard_output)) }
            }

            /// Runs in the checker, and fails at the first memory error. Arrays must be passed as slices.
            ///
            /// # Safety
            /// Each slice is valid, and writable if it is `*mut`.
            pub unsafe fn check(&self, $($name: $Type),*) -> Result<Output, Error> {
                let arguments = [$($name.argument()),*];
                // SAFETY: as above.
                unsafe { result_of(|result| self.program.check(self.index, &arguments, result, &to_standard_output)) }
            }
        }
    };
}

signatures!(a A b B c C d D e E f F g G h H i I j J k K l L m M n N o O p P q Q r R s S t T);
