//! The operations that the standard library is written over.
//!
//! A primitive is generic in one scalar type `T`, the common type of its generic arguments: varying if any of them is.
//! Primitives ignore the execution mask unless their row says otherwise. Pass `__mask` where it matters.
//!
//! The library also sees these `const uniform` values. An `if` on a constant condition lowers only the arm taken.
//!
//! | Name | Value |
//! |---|---|
//! | `__math_lib` | 0 for the default library, 1 for `fast`, 2 for `system` |
//! | `__have_fma`, `__fast_math` | Whether the target fuses multiply and add; whether `--opt=fast-math` is given |
//! | `__have_f16c`, `__have_rdrand` | Whether the target converts `float16`; whether it has `__rdrand` |
//! | `__have_fine_estimates` | Whether estimates have 14 bits, and take subnormals and `double` |
//! | `__target_os` | 0 for Linux, 1 for Windows, 3 for Android, 2 for the rest |

/// The type of a parameter or of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    T,
    UniformT,
    VaryingT,
    /// A `bool` that is varying when `T` is, and makes `T` varying.
    Condition,
    /// The unsigned integer of `T`'s size and variability.
    BitsOfT,
    /// The float of `T`'s size and variability.
    FloatOfT,
    /// A uniform pointer, whose target alone decides `T`.
    PointerToT,
    /// A uniform pointer to anything.
    Pointer,
    UniformBool,
    VaryingBool,
    UniformInt,
    VaryingInt,
    UniformInt64,
    UniformUint64,
    /// A string literal.
    Text,
    Void,
}

macro_rules! primitives {
    ($($(#[$doc:meta])* $variant:ident $name:literal ($($parameter:ident),*) -> $result:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Primitive { $($(#[$doc])* $variant),* }

        impl Primitive {
            pub fn named(name: &str) -> Option<Primitive> {
                match name { $($name => Some(Primitive::$variant),)* _ => None }
            }

            /// The parameters and the result.
            pub fn signature(self) -> (&'static [Slot], Slot) {
                match self { $(Primitive::$variant => (&[$(Slot::$parameter),*], Slot::$result)),* }
            }
        }
    };
}

primitives! {
    Sqrt "__sqrt" (T) -> T;
    /// Floats lose their sign bit. The least integer stays as it is.
    Abs "__abs" (T) -> T;
    Floor "__floor" (T) -> T;
    Ceil "__ceil" (T) -> T;
    Trunc "__trunc" (T) -> T;
    RoundEven "__roundeven" (T) -> T;
    /// Always fused, so a call into libm where `__have_fma` is false.
    Fma "__fma" (T, T, T) -> T;
    CopySign "__copysign" (T, T) -> T;
    RcpEstimate "__rcp_estimate" (T) -> T;
    RsqrtEstimate "__rsqrt_estimate" (T) -> T;
    CountOnes "__ctpop" (T) -> T;
    /// The width of `T` for 0.
    LeadingZeros "__ctlz" (T) -> T;
    /// The width of `T` for 0.
    TrailingZeros "__cttz" (T) -> T;
    /// For floats, `a < b ? a : b`.
    Min "__min" (T, T) -> T;
    /// For floats, `a > b ? a : b`.
    Max "__max" (T, T) -> T;
    SaturatingAdd "__add_sat" (T, T) -> T;
    SaturatingSub "__sub_sat" (T, T) -> T;
    ToBits "__to_bits" (T) -> BitsOfT;
    FromBits "__from_bits" (T) -> FloatOfT;
    /// Evaluates both values.
    Select "__select" (Condition, T, T) -> T;

    /// The lane's number is taken modulo the gang's width, here and in the next two.
    Extract "__extract" (VaryingT, UniformInt) -> UniformT;
    Insert "__insert" (VaryingT, UniformInt, UniformT) -> VaryingT;
    Permute "__permute" (VaryingT, VaryingInt) -> VaryingT;
    Compress "__compress" (VaryingT, VaryingBool) -> VaryingT;
    /// Lane `i` becomes bit `i`.
    MaskBits "__mask_bits" (VaryingBool) -> UniformUint64;
    Any "__any" (VaryingBool) -> UniformBool;
    /// Gives inactive lanes, which may be poison, some fixed value.
    Freeze "__freeze" (T) -> T;
    /// Over all lanes; floats are added in halves, as a tree.
    ReduceAdd "__reduce_add" (VaryingT) -> UniformT;
    ReduceMin "__reduce_min" (VaryingT) -> UniformT;
    ReduceMax "__reduce_max" (VaryingT) -> UniformT;
    ReduceAnd "__reduce_and" (VaryingT) -> UniformT;
    ReduceOr "__reduce_or" (VaryingT) -> UniformT;
    ReduceXor "__reduce_xor" (VaryingT) -> UniformT;

    /// Atomics are sequentially consistent and return the old value. `T` is uniform.
    AtomicAdd "__atomic_add" (PointerToT, T) -> T;
    AtomicSub "__atomic_sub" (PointerToT, T) -> T;
    AtomicMin "__atomic_min" (PointerToT, T) -> T;
    AtomicMax "__atomic_max" (PointerToT, T) -> T;
    AtomicAnd "__atomic_and" (PointerToT, T) -> T;
    AtomicOr "__atomic_or" (PointerToT, T) -> T;
    AtomicXor "__atomic_xor" (PointerToT, T) -> T;
    AtomicSwap "__atomic_swap" (PointerToT, T) -> T;
    /// The place, the expected value, the new value.
    AtomicCompareExchange "__atomic_compare_exchange" (PointerToT, T, T) -> T;
    Fence "__fence" () -> Void;

    /// The address, then two constants: 1 to write or 0 to read, and the locality from 0 to 3.
    Prefetch "__prefetch" (Pointer, UniformInt, UniformInt) -> Void;
    Memcpy "__memcpy" (Pointer, Pointer, UniformInt64) -> Void;
    Memmove "__memmove" (Pointer, Pointer, UniformInt64) -> Void;
    Memset "__memset" (Pointer, UniformInt, UniformInt64) -> Void;
    /// `T` may be varying. The address is a multiple of its size, or of 32.
    StreamingLoad "__streaming_load" (PointerToT) -> T;
    StreamingStore "__streaming_store" (PointerToT, T) -> Void;
    /// Makes this thread take subnormal floats for 0 from now on, if the processor has such a mode.
    FlushSubnormals "__flush_subnormals" () -> Void;
    Clock "__clock" () -> UniformInt64;
    /// A random `uint32` from the hardware, or -1 if it has none ready.
    Rdrand "__rdrand" () -> UniformInt64;
    Assume "__assume" (UniformBool) -> Void;
    /// Calls the C function of that name, whose parameters and result have type `T`: once a lane if `T` is varying.
    Libm1 "__libm1" (Text, T) -> T;
    Libm2 "__libm2" (Text, T, T) -> T;
    /// Whether the optimizer finds the value to be a constant.
    /// The condition, which seldom holds.
    Rarely "__rarely" (UniformBool) -> UniformBool;
    IsConstant "__is_constant" (T) -> UniformBool;
}
