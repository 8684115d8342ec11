// Float operations, each for scalars and for vectors.

//: LW_UNARY
// Defines a function of one register, `a`.
#define LW_UNARY(name, T, N, result) LW_INLINE vec<T, N> name(vec<T, N> a) { return {(vec<T, N>::native)result}; }

//: absolute
template <class V> LW_INLINE V absolute(V a) {
    using U = decltype(as_unsigned(a));
    return bit_cast<V>(as_unsigned(a) & splat<U>(element_of<U>(-1) >> 1));
}

//: copy_sign
template <class V> LW_INLINE V copy_sign(V a, V b) {
    return bit_cast<V>(as_unsigned(absolute(a)) | (as_unsigned(b) & as_unsigned(splat<V>(-0.0f))));
}

//: square_root
LW_INLINE float square_root(float a) { return LW_BUILTIN(sqrtf)(a); }
LW_INLINE double square_root(double a) { return LW_BUILTIN(sqrt)(a); }
#ifdef LW_SSE2
LW_UNARY(square_root, float, 4, _mm_sqrt_ps(a.v))
LW_UNARY(square_root, double, 2, _mm_sqrt_pd(a.v))
#endif
#ifdef LW_AVX2
LW_UNARY(square_root, float, 8, _mm256_sqrt_ps(a.v))
LW_UNARY(square_root, double, 4, _mm256_sqrt_pd(a.v))
#endif
#ifdef LW_AVX512
LW_UNARY(square_root, float, 16, _mm512_maskz_sqrt_ps(0xffff, a.v))
LW_UNARY(square_root, double, 8, _mm512_maskz_sqrt_pd(0xff, a.v))
#endif
#ifdef LW_NEON
LW_UNARY(square_root, float, 4, vsqrtq_f32((float32x4_t)a.v))
LW_UNARY(square_root, double, 2, vsqrtq_f64((float64x2_t)a.v))
#endif
LW_LANEWISE(square_root)

//: estimate_reciprocal
#ifdef LW_SSE2
LW_UNARY(estimate_reciprocal, float, 4, _mm_rcp_ps(a.v))
#endif
#ifdef LW_AVX2
LW_UNARY(estimate_reciprocal, float, 8, _mm256_rcp_ps(a.v))
#endif
#ifdef LW_AVX512
LW_UNARY(estimate_reciprocal, float, 16, _mm512_maskz_rcp14_ps(0xffff, a.v))
#endif
template <class V> LW_INLINE V estimate_reciprocal(V a) {
    if constexpr (is_split<element_of<V>, count_of<V>>) return {estimate_reciprocal(a.lo), estimate_reciprocal(a.hi)};
    else return splat<V>(1) / a;
}

//: estimate_inverse_root
#ifdef LW_SSE2
LW_UNARY(estimate_inverse_root, float, 4, _mm_rsqrt_ps(a.v))
#endif
#ifdef LW_AVX2
LW_UNARY(estimate_inverse_root, float, 8, _mm256_rsqrt_ps(a.v))
#endif
#ifdef LW_AVX512
LW_UNARY(estimate_inverse_root, float, 16, _mm512_maskz_rsqrt14_ps(0xffff, a.v))
#endif
template <class V> LW_INLINE V estimate_inverse_root(V a) {
    if constexpr (!is_split<element_of<V>, count_of<V>>) return splat<V>(1) / square_root(a);
    else return {estimate_inverse_root(a.lo), estimate_inverse_root(a.hi)};
}

//: LW_ROUNDING
#ifdef LW_AVX512
#define LW_ROUNDING_512(name, mode)                                                                                    \
    LW_UNARY(name, float, 16, _mm512_mask_roundscale_ps(a.v, __mmask16(-1), a.v, mode))                                \
    LW_UNARY(name, double, 8, _mm512_mask_roundscale_pd(a.v, __mmask8(-1), a.v, mode))
#else
#define LW_ROUNDING_512(name, mode)
#endif
#ifdef LW_AVX2
#define LW_ROUNDING_256(name, mode)                                                                                    \
    LW_UNARY(name, float, 8, _mm256_round_ps(a.v, mode)) LW_UNARY(name, double, 4, _mm256_round_pd(a.v, mode))
#else
#define LW_ROUNDING_256(name, mode)
#endif
#if defined(LW_SSE4)
#define LW_ROUNDING(name, mode, neon)                                                                                  \
    LW_UNARY(name, float, 4, _mm_round_ps(a.v, mode)) LW_UNARY(name, double, 2, _mm_round_pd(a.v, mode))               \
    LW_ROUNDING_256(name, mode) LW_ROUNDING_512(name, mode)
#elif defined(LW_NEON)
#define LW_ROUNDING(name, mode, neon)                                                                                  \
    LW_UNARY(name, float, 4, neon##_f32((float32x4_t)a.v)) LW_UNARY(name, double, 2, neon##_f64((float64x2_t)a.v))
#else
#define LW_ROUNDING(name, mode, neon)
#endif

//: round_even
LW_INLINE float round_even(float a) { return LW_BUILTIN(nearbyintf)(a); }
LW_INLINE double round_even(double a) { return LW_BUILTIN(nearbyint)(a); }
LW_ROUNDING(round_even, _MM_FROUND_TO_NEAREST_INT, vrndnq)
template <class T, int N> LW_INLINE vec<T, N> round_even(vec<T, N> a) {
    if constexpr (is_split<T, N>) return {round_even(a.lo), round_even(a.hi)};
    else {
        // From this number on, floats have no fraction.
        auto whole = splat<vec<T, N>>(sizeof(T) == 4 ? T(0x1p23) : T(0x1p52));
        return select(absolute(a) < whole, copy_sign(absolute(a) + whole - whole, a), a);
    }
}

//: round_down
LW_INLINE float round_down(float a) { return LW_BUILTIN(floorf)(a); }
LW_INLINE double round_down(double a) { return LW_BUILTIN(floor)(a); }
LW_ROUNDING(round_down, _MM_FROUND_TO_NEG_INF, vrndmq)
template <class T, int N> LW_INLINE vec<T, N> round_down(vec<T, N> a) {
    if constexpr (is_split<T, N>) return {round_down(a.lo), round_down(a.hi)};
    else {
        auto nearest = round_even(a);
        return select(nearest > a, nearest - splat<vec<T, N>>(1), nearest);
    }
}

//: round_up
LW_INLINE float round_up(float a) { return LW_BUILTIN(ceilf)(a); }
LW_INLINE double round_up(double a) { return LW_BUILTIN(ceil)(a); }
LW_ROUNDING(round_up, _MM_FROUND_TO_POS_INF, vrndpq)
template <class T, int N> LW_INLINE vec<T, N> round_up(vec<T, N> a) {
    if constexpr (is_split<T, N>) return {round_up(a.lo), round_up(a.hi)};
    else return -round_down(-a);
}

//: round_to_zero
LW_INLINE float round_to_zero(float a) { return LW_BUILTIN(truncf)(a); }
LW_INLINE double round_to_zero(double a) { return LW_BUILTIN(trunc)(a); }
LW_ROUNDING(round_to_zero, _MM_FROUND_TO_ZERO, vrndq)
template <class T, int N> LW_INLINE vec<T, N> round_to_zero(vec<T, N> a) {
    if constexpr (is_split<T, N>) return {round_to_zero(a.lo), round_to_zero(a.hi)};
    else return copy_sign(round_down(absolute(a)), a);
}

//: round_away
LW_INLINE float round_away(float a) { return LW_BUILTIN(roundf)(a); }
LW_INLINE double round_away(double a) { return LW_BUILTIN(round)(a); }
LW_LANEWISE(round_away)

//: modulo
LW_INLINE float modulo(float a, float b) { return LW_BUILTIN(fmodf)(a, b); }
LW_INLINE double modulo(double a, double b) { return LW_BUILTIN(fmod)(a, b); }
LW_LANEWISE(modulo)

//: fused_multiply_add
LW_INLINE float fused_multiply_add(float a, float b, float c) { return LW_BUILTIN(fmaf)(a, b, c); }
LW_INLINE double fused_multiply_add(double a, double b, double c) { return LW_BUILTIN(fma)(a, b, c); }
LW_LANEWISE(fused_multiply_add)

//: lesser_number
template <class V> LW_INLINE V lesser_number(V a, V b) { return select(b != b, a, lesser(a, b)); }

//: greater_number
template <class V> LW_INLINE V greater_number(V a, V b) { return select(b != b, a, greater(a, b)); }

//: lesser_or_nan
template <class V> LW_INLINE V lesser_or_nan(V a, V b) {
    return select(a != a, a, select(a == b, bit_cast<V>(as_unsigned(a) | as_unsigned(b)), lesser(a, b)));
}

//: greater_or_nan
template <class V> LW_INLINE V greater_or_nan(V a, V b) { return -lesser_or_nan(-a, -b); }

//: ordered
template <class V> LW_INLINE auto ordered(V a, V b) { return decltype(a == a)((a == a) & (b == b)); }

//: less_or_greater
template <class V> LW_INLINE auto less_or_greater(V a, V b) { return decltype(a == a)((a < b) | (a > b)); }

//: to_integer
// Truncates to the integers of `R`. A number out of range gives some integer, where a C++ cast would be undefined.
template <class R, class V> LW_INLINE R to_integer(V a) {
    using T = element_of<V>;
    using U = element_of<R>;
    constexpr int N = count_of<V>;
    [[maybe_unused]] constexpr bool is_word = std::is_same_v<U, i32>, is_single = sizeof(T) == 4;
    if constexpr (sizeof(U) < 4 && is_vector<V>) return cast<R>(to_integer<vec<i32, N>>(a));
    else if constexpr (sizeof(U) < 4) return R(to_integer<i32>(a));
    else if constexpr (is_split<T, N>) return join(to_integer<vec<U, N / 2>>(a.lo), to_integer<vec<U, N / 2>>(a.hi));
#ifdef LW_SSE2
    else if constexpr (is_word && is_single && !is_vector<V>) return _mm_cvttss_si32(_mm_set_ss(a));
    else if constexpr (is_word && is_single && N == 4) return {(typename R::native)_mm_cvttps_epi32(a.v)};
#endif
#ifdef LW_AVX2
    else if constexpr (is_word && is_single && N == 8) return {(typename R::native)_mm256_cvttps_epi32(a.v)};
    else if constexpr (is_word && N == 4) return {(typename R::native)_mm256_cvttpd_epi32(a.v)};
#endif
#ifdef LW_AVX512
    else if constexpr (is_word && N == 16) return {(typename R::native)_mm512_maskz_cvttps_epi32(0xffff, a.v)};
    else if constexpr (is_word && N == 8) return {(typename R::native)_mm512_maskz_cvttpd_epi32(0xff, a.v)};
#endif
#ifdef LW_NEON
    else if constexpr (is_word && is_single && N == 4) return {(typename R::native)vcvtq_s32_f32((float32x4_t)a.v)};
#endif
    else {
        constexpr bool has_sign = U(-1) < U(0);
        constexpr T end = T(unsigned_like<U>(1) << (bits_of<U> - 1)) * (has_sign ? 1 : 2);
        V least = splat<V>(has_sign ? -end : 0), inside = select(a < splat<V>(end), greater(a, least), least);
        if constexpr (is_vector<V>) return cast<R>(inside);
        else return R(inside);
    }
}

//: from_half
// A `float16` is kept as its bits, and computed with as a `float`.
LW_INLINE float from_half(u16 a) {
    u32 sign = u32(a & 0x8000) << 16, rest = a & 0x7fff;
    if (rest < 0x400) return bit_cast<float>(sign | bit_cast<u32>(float(rest) * 0x1p-24f));
    return bit_cast<float>(sign | ((rest << 13) + (rest < 0x7c00 ? 0x38000000 : 0x70000000)));
}
template <int N> LW_INLINE vec<float, N> from_half(vec<u16, N> a) {
    using V = vec<u32, N>;
    V whole = cast<V>(a), rest = whole & splat<V>(0x7fff);
    V tiny = as_unsigned(cast<vec<float, N>>(as_signed(rest)) * splat<vec<float, N>>(0x1p-24f));
    V bias = select(rest < splat<V>(0x7c00), splat<V>(0x38000000), splat<V>(0x70000000));
    V size = select(rest < splat<V>(0x400), tiny, (rest << splat<V>(13)) + bias);
    return bit_cast<vec<float, N>>(size | (whole ^ rest) << splat<V>(16));
}

//: to_half
[[maybe_unused]] static inline u16 to_half(double a) {
    u64 bits = bit_cast<u64>(absolute(a)), sign = bit_cast<u64>(a) >> 63 << 15;
    if (a != a) return u16(sign | 0x7e00 | (bits >> 42 & 0x1ff));
    if (absolute(a) >= 65520) return u16(sign | 0x7c00);
    if (absolute(a) < 0x1p-14) return u16(sign | (bit_cast<u64>(absolute(a) + 0x1p28) & 0x7ff));
    return u16(sign | (((bits + (u64(1) << 41) - 1 + (bits >> 42 & 1)) >> 42) - (u64(1023 - 15) << 10)));
}
template <class T, int N> static vec<u16, N> to_half(vec<T, N> a) {
    vec<u16, N> r{};
    for (int i = 0; i < N; ++i) set_lane(r, i, to_half(lane(a, i)));
    return r;
}

//: passed_half
#if defined(__FLT16_MAX__) && (defined(__clang__) || defined(__SSE2__) || __GNUC__ >= 13)
using passed_half = _Float16;
#elif defined(__aarch64__)
using passed_half = __fp16;
#else
using passed_half = u16;
#endif
