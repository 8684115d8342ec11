// Tests of masks, and selection.

//: mask_bits
#ifdef LW_SSE2
LW_INLINE u64 mask_bits(mask<4> m) { return u32(_mm_movemask_ps((__m128)m.v)); }
#endif
#ifdef LW_AVX2
LW_INLINE u64 mask_bits(mask<8> m) { return u32(_mm256_movemask_ps((__m256)m.v)); }
#endif
#ifdef LW_AVX512
LW_INLINE u64 mask_bits(mask<16> m) { return _mm512_movepi32_mask((__m512i)m.v); }
#endif
#ifdef LW_NEON
LW_INLINE u64 mask_bits(mask<4> m) { return vaddvq_u32((uint32x4_t)m.v & uint32x4_t{1, 2, 4, 8}); }
#endif
template <int N> LW_INLINE u64 mask_bits(vec<u32, N> m) {
    static_assert(N <= 64);
    if constexpr (is_split<u32, N>) return mask_bits(m.lo) | mask_bits(m.hi) << N / 2;
    else {
        u64 r = 0;
        LW_EACH(i, N) r |= u64(m.v[i] & 1) << i;
        return r;
    }
}

//: mask_from_bits
template <int N> LW_INLINE mask<N> mask_from_bits(u64 bits) {
    if constexpr (is_split<u32, N>) return {mask_from_bits<N / 2>(bits), mask_from_bits<N / 2>(bits >> N / 2)};
    else {
        mask<N> r{};
        if constexpr (is_native<u32, N>) {
            LW_EACH(i, N) r.v[i] = u32(1) << i;
            return (splat<mask<N>>(u32(bits)) & r) == r;
        } else {
            LW_EACH(i, N) r.v[i] = 0 - u32(bits >> i & 1);
            return r;
        }
    }
}

//: any
#ifdef LW_NEON
LW_INLINE bool any(mask<4> m) { return vmaxvq_u32((uint32x4_t)m.v) != 0; }
#endif
template <int N> LW_INLINE bool any(vec<u32, N> m) {
    if constexpr (is_split<u32, N>) return any(m.lo | m.hi);
#ifdef LW_SSE2
    else if constexpr (is_native<u32, N>) return mask_bits(m) != 0;
#endif
    else {
        u32 r = 0;
        LW_EACH(i, N) r |= m.v[i];
        return r != 0;
    }
}

//: all
template <int N> LW_INLINE bool all(vec<u32, N> m) {
    if constexpr (is_split<u32, N>) return all(m.lo & m.hi);
#ifdef LW_SSE2
    else if constexpr (is_native<u32, N>) return mask_bits(m) == (u64(1) << N) - 1;
#endif
    else return !any(~m);
}

//: mask_like
// The mask with lanes as wide as `T`.
template <class T, int N> LW_INLINE auto mask_like(vec<u32, N> m) { return cast<vec<signed_like<T>, N>>(as_signed(m)); }

//: select
template <class T> LW_INLINE T select(bool holds, T a, T b) { return holds ? a : b; }
template <class T, int N> LW_INLINE vec<T, N> select(vec<u32, N> m, vec<T, N> a, vec<T, N> b) {
    if constexpr (is_split<T, N>) return {select(low(m), a.lo, b.lo), select(high(m), a.hi, b.hi)};
    else if constexpr (is_native<T, N>) {
        auto on = mask_like<T>(m);
#ifdef LW_SSE4
        return {on.v < 0 ? a.v : b.v};
#else
        return bit_cast<vec<T, N>>((on & as_signed(a)) | (~on & as_signed(b)));
#endif
    } else {
        LW_EACH(i, N) a.v[i] = lane(m, i) ? a.v[i] : b.v[i];
        return a;
    }
}
