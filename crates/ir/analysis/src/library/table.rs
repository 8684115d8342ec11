//! The functions of the C and C++ libraries that we know, a row each.
//!
//! A prototype is the result, a colon, and the parameters:
//!
//! | Letter | Type | Letter | Pointer |
//! |---|---|---|---|
//! | `v` | `void` | `p` | may be kept or returned |
//! | `i`, `l`, `L` | `int`, `long`, `long long` | `r` | is only read, and not kept |
//! | `z` | `size_t` | `w` | is not kept |
//! | `f`, `d`, `D` | `float`, `double`, `long double` | `n` | is new (a result) |
//! | `.` | any more arguments | | |

use super::Contents::{Copied, Uninitialized, Zeroed};
use super::Family::{Malloc, New, NewArray};
use super::Touches::{Allocator, Anything, Arguments, Errno, Nothing, ReadsArguments};
use super::{Contents, Family, Fold, Heap, LibraryFunction};
use lanewright_ir::Intrinsic;

/// The block's size is the product of the arguments that `size` lists. It is not known if there are none.
const fn allocates(family: Family, size: &'static [usize], contents: Contents) -> Heap {
    Heap { family: Some(family), frees_first: false, allocates: Some((size, contents)) }
}

const fn frees(family: Family) -> Heap {
    Heap { family: Some(family), frees_first: true, allocates: None }
}

const NO_HEAP: Heap = Heap { family: None, frees_first: false, allocates: None };

const fn same_as(intrinsic: Intrinsic) -> Option<Fold> {
    Some(Fold::Intrinsic(intrinsic))
}

macro_rules! functions {
    ($($name:literal $prototype:literal $touches:ident $(, $field:ident: $value:expr)*;)*) => {
        pub(super) fn find(name: &str) -> Option<&'static LibraryFunction> {
            const PLAIN: LibraryFunction =
                LibraryFunction { name: "", prototype: "", touches: Anything, may_unwind: false, heap: NO_HEAP, fold: None };
            match name {
                $($name => Some(&const {
                    LibraryFunction { name: $name, prototype: $prototype, touches: $touches, $($field: $value,)* ..PLAIN }
                }),)*
                _ => None,
            }
        }
    };
}

functions! {
    "strlen" "z:r" ReadsArguments, fold: Some(Fold::StringLength);
    "wcslen" "z:r" ReadsArguments;
    "strnlen" "z:rz" ReadsArguments;
    "strcmp" "i:rr" ReadsArguments, fold: Some(Fold::CompareStrings);
    "strncmp" "i:rrz" ReadsArguments;
    "strspn" "z:rr" ReadsArguments;
    "strcspn" "z:rr" ReadsArguments;
    "memcmp" "i:rrz" ReadsArguments, fold: Some(Fold::CompareMemory);
    "bcmp" "i:rrz" ReadsArguments, fold: Some(Fold::CompareMemory);
    "strchr" "p:pi" ReadsArguments;
    "strrchr" "p:pi" ReadsArguments;
    "strstr" "p:pr" ReadsArguments;
    "strpbrk" "p:pr" ReadsArguments;
    "memchr" "p:piz" ReadsArguments;
    "memrchr" "p:piz" ReadsArguments;
    "strcpy" "p:pr" Arguments, fold: Some(Fold::CopyString);
    "stpcpy" "p:pr" Arguments;
    "strcat" "p:pr" Arguments;
    "strncpy" "p:prz" Arguments;
    "strncat" "p:prz" Arguments;
    "memcpy" "p:prz" Arguments, fold: Some(Fold::Memory(Intrinsic::Memcpy));
    "memmove" "p:prz" Arguments, fold: Some(Fold::Memory(Intrinsic::Memmove));
    "memset" "p:piz" Arguments, fold: Some(Fold::Memory(Intrinsic::Memset));
    "__memcpy_chk" "p:przz" Anything, fold: Some(Fold::CheckedMemory(Intrinsic::Memcpy));
    "__memmove_chk" "p:przz" Anything, fold: Some(Fold::CheckedMemory(Intrinsic::Memmove));
    "__memset_chk" "p:pizz" Anything, fold: Some(Fold::CheckedMemory(Intrinsic::Memset));

    "malloc" "n:z" Allocator, heap: allocates(Malloc, &[0], Uninitialized);
    "calloc" "n:zz" Allocator, heap: allocates(Malloc, &[0, 1], Zeroed);
    "aligned_alloc" "n:zz" Allocator, heap: allocates(Malloc, &[1], Uninitialized);
    "memalign" "n:zz" Allocator, heap: allocates(Malloc, &[1], Uninitialized);
    "valloc" "n:z" Allocator, heap: allocates(Malloc, &[0], Uninitialized);
    "realloc" "n:wz" Allocator, heap: Heap { frees_first: true, ..allocates(Malloc, &[1], Copied) };
    "strdup" "n:r" Allocator, heap: allocates(Malloc, &[], Copied);
    "strndup" "n:rz" Allocator, heap: allocates(Malloc, &[], Copied);
    "free" "v:w" Allocator, heap: frees(Malloc);

    // A program may replace these, so only a call that is marked `builtin` is one of them.
    "_Znwm" "p:z" Anything, may_unwind: true, heap: allocates(New, &[0], Uninitialized);
    "_Znwj" "p:z" Anything, may_unwind: true, heap: allocates(New, &[0], Uninitialized);
    "_Znam" "p:z" Anything, may_unwind: true, heap: allocates(NewArray, &[0], Uninitialized);
    "_Znaj" "p:z" Anything, may_unwind: true, heap: allocates(NewArray, &[0], Uninitialized);
    "_ZdlPv" "v:p" Anything, heap: frees(New);
    "_ZdlPvm" "v:pz" Anything, heap: frees(New);
    "_ZdlPvj" "v:pz" Anything, heap: frees(New);
    "_ZdaPv" "v:p" Anything, heap: frees(NewArray);
    "_ZdaPvm" "v:pz" Anything, heap: frees(NewArray);
    "_ZdaPvj" "v:pz" Anything, heap: frees(NewArray);

    "isdigit" "i:i" Nothing;
    "isascii" "i:i" Nothing;
    "abs" "i:i" Nothing, fold: Some(Fold::AbsoluteValue);
    "labs" "l:l" Nothing, fold: Some(Fold::AbsoluteValue);
    "llabs" "L:L" Nothing, fold: Some(Fold::AbsoluteValue);
    "fabs" "d:d" Nothing, fold: same_as(Intrinsic::Fabs);
    "fabsf" "f:f" Nothing, fold: same_as(Intrinsic::Fabs);
    "floor" "d:d" Nothing, fold: same_as(Intrinsic::Floor);
    "floorf" "f:f" Nothing, fold: same_as(Intrinsic::Floor);
    "ceil" "d:d" Nothing, fold: same_as(Intrinsic::Ceil);
    "ceilf" "f:f" Nothing, fold: same_as(Intrinsic::Ceil);
    "trunc" "d:d" Nothing, fold: same_as(Intrinsic::Trunc);
    "truncf" "f:f" Nothing, fold: same_as(Intrinsic::Trunc);
    "round" "d:d" Nothing, fold: same_as(Intrinsic::Round);
    "roundf" "f:f" Nothing, fold: same_as(Intrinsic::Round);
    "rint" "d:d" Nothing, fold: same_as(Intrinsic::Rint);
    "rintf" "f:f" Nothing, fold: same_as(Intrinsic::Rint);
    "nearbyint" "d:d" Nothing, fold: same_as(Intrinsic::NearbyInt);
    "nearbyintf" "f:f" Nothing, fold: same_as(Intrinsic::NearbyInt);
    "copysign" "d:dd" Nothing, fold: same_as(Intrinsic::CopySign);
    "copysignf" "f:ff" Nothing, fold: same_as(Intrinsic::CopySign);
    "fmin" "d:dd" Nothing, fold: same_as(Intrinsic::MinNum);
    "fminf" "f:ff" Nothing, fold: same_as(Intrinsic::MinNum);
    "fmax" "d:dd" Nothing, fold: same_as(Intrinsic::MaxNum);
    "fmaxf" "f:ff" Nothing, fold: same_as(Intrinsic::MaxNum);
    "frexp" "d:dw" Arguments; "frexpf" "f:fw" Arguments;
    "modf" "d:dw" Arguments; "modff" "f:fw" Arguments;
    "sin" "d:d" Errno; "sinf" "f:f" Errno;
    "cos" "d:d" Errno; "cosf" "f:f" Errno;
    "tan" "d:d" Errno; "tanf" "f:f" Errno;
    "asin" "d:d" Errno; "asinf" "f:f" Errno;
    "acos" "d:d" Errno; "acosf" "f:f" Errno;
    "atan" "d:d" Errno; "atanf" "f:f" Errno;
    "sinh" "d:d" Errno; "sinhf" "f:f" Errno;
    "cosh" "d:d" Errno; "coshf" "f:f" Errno;
    "tanh" "d:d" Errno; "tanhf" "f:f" Errno;
    "cbrt" "d:d" Errno; "cbrtf" "f:f" Errno;
    "sqrt" "d:d" Errno; "sqrtf" "f:f" Errno;
    "exp" "d:d" Errno; "expf" "f:f" Errno;
    "exp2" "d:d" Errno; "exp2f" "f:f" Errno;
    "expm1" "d:d" Errno; "expm1f" "f:f" Errno;
    "log" "d:d" Errno; "logf" "f:f" Errno;
    "log2" "d:d" Errno; "log2f" "f:f" Errno;
    "log10" "d:d" Errno; "log10f" "f:f" Errno;
    "log1p" "d:d" Errno; "log1pf" "f:f" Errno;
    "pow" "d:dd" Errno; "powf" "f:ff" Errno;
    "atan2" "d:dd" Errno; "atan2f" "f:ff" Errno;
    "fmod" "d:dd" Errno; "fmodf" "f:ff" Errno;
    "hypot" "d:dd" Errno; "hypotf" "f:ff" Errno;
    "ldexp" "d:di" Errno; "ldexpf" "f:fi" Errno;

    "sqrtl" "D:D" Errno; "logl" "D:D" Errno; "log2l" "D:D" Errno; "log10l" "D:D" Errno; "expl" "D:D" Errno;
    "sinl" "D:D" Errno; "cosl" "D:D" Errno; "powl" "D:DD" Errno;
    "puts" "i:r" Anything;
    "putchar" "i:i" Anything;
    "fputc" "i:iw" Anything;
    "printf" "i:r." Anything;
    "fprintf" "i:wr." Anything;
    "sprintf" "i:wr." Anything;
    "snprintf" "i:wzr." Anything;
    "fputs" "i:rw" Anything;
    "fwrite" "z:rzzw" Anything;
    "fread" "z:wzzw" Anything;
    "atoi" "i:r" Anything;
    "atol" "l:r" Anything;
    "atof" "d:r" Anything;
}
