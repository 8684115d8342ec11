// Memory. Every access copies bytes, so none breaks a rule of aliasing or alignment; no inactive lane makes one.

//: offset
// Through integers, since the result may lie outside any object.
LW_INLINE ptr offset(const void *base, uptr bytes) { return ptr(uptr(base) + bytes); }

//: load
template <class V> LW_INLINE V load(const void *from) {
    if constexpr (is_split<element_of<V>, count_of<V>>) {
        using half = vec<element_of<V>, count_of<V> / 2>;
        return {load<half>(from), load<half>(offset(from, sizeof(half)))};
    } else if constexpr (is_native<element_of<V>, count_of<V>>) {
        typename V::native r;
        LW_BUILTIN(memcpy)(&r, from, sizeof r);
        return {r};
    } else {
        V r;
        LW_BUILTIN(memcpy)(&r, from, sizeof r);
        return r;
    }
}

//: store
template <class V> LW_INLINE void store(ptr to, V a) {
    if constexpr (is_split<element_of<V>, count_of<V>>) {
        store(to, a.lo);
        store(offset(to, sizeof a.lo), a.hi);
    } else if constexpr (is_native<element_of<V>, count_of<V>>) {
        typename V::native whole = a.v;
        LW_BUILTIN(memcpy)(to, &whole, sizeof whole);
    } else {
        LW_BUILTIN(memcpy)(to, &a, sizeof a);
    }
}

//: load_bytes
template <class T, size_t Bytes> LW_INLINE T load_bytes(const void *from) {
    T r = 0;
    LW_BUILTIN(memcpy)(&r, from, Bytes);
    return r;
}

//: store_bytes
template <size_t Bytes, class T> LW_INLINE void store_bytes(ptr to, T a) { LW_BUILTIN(memcpy)(to, &a, Bytes); }

//: make
template <class V> LW_INLINE V make(const element_of<V> (&lanes)[count_of<V>]) { return load<V>(lanes); }

//: copy_bytes
LW_INLINE void copy_bytes(ptr to, ptr from, size_t count) {
    if (count != 0) LW_BUILTIN(memmove)(to, from, count);
}

//: fill_bytes
LW_INLINE void fill_bytes(ptr to, u8 byte, size_t count) {
    if (count != 0) LW_BUILTIN(memset)(to, byte, count);
}

//: masked_load
template <class T, int N> LW_INLINE vec<T, N> masked_load(ptr from, vec<u32, N> m, vec<T, N> rest) {
    using V = vec<T, N>;
    [[maybe_unused]] constexpr size_t size = is_native<T, N> ? sizeof(T) : 0, bytes = sizeof(V);
    if constexpr (is_split<T, N>) {
        return {masked_load(from, low(m), rest.lo), masked_load(offset(from, bytes / 2), high(m), rest.hi)};
    }
#ifdef LW_AVX512
    else if constexpr (size == 4 && bytes == 64) {
        return {(typename V::native)_mm512_mask_loadu_epi32((__m512i)rest.v, __mmask16(mask_bits(m)), from)};
    } else if constexpr (size == 8 && bytes == 64) {
        return {(typename V::native)_mm512_mask_loadu_epi64((__m512i)rest.v, __mmask8(mask_bits(m)), from)};
    }
#endif
#ifdef LW_AVX2
    else if constexpr (size >= 4 && bytes == 32) {
        return select(m, V{(typename V::native)_mm256_maskload_ps((float *)from, (__m256i)mask_like<T>(m).v)}, rest);
    } else if constexpr (size >= 4 && bytes == 16) {
        return select(m, V{(typename V::native)_mm_maskload_ps((float *)from, (__m128i)mask_like<T>(m).v)}, rest);
    }
#endif
    else {
        if (all(m)) return load<V>(from);
        LW_EACH(i, N) if (lane(m, i)) rest.v[i] = load<T>(offset(from, i * sizeof(T)));
        return rest;
    }
}

//: masked_store
template <class T, int N> LW_INLINE void masked_store(ptr to, vec<u32, N> m, vec<T, N> a) {
    [[maybe_unused]] constexpr size_t size = is_native<T, N> ? sizeof(T) : 0, bytes = sizeof a;
    if constexpr (is_split<T, N>) {
        masked_store(to, low(m), a.lo);
        masked_store(offset(to, bytes / 2), high(m), a.hi);
    }
#ifdef LW_AVX512
    else if constexpr (size == 4 && bytes == 64) _mm512_mask_storeu_epi32(to, __mmask16(mask_bits(m)), (__m512i)a.v);
    else if constexpr (size == 8 && bytes == 64) _mm512_mask_storeu_epi64(to, __mmask8(mask_bits(m)), (__m512i)a.v);
    else if constexpr (size == 4 && bytes == 32) _mm256_mask_storeu_epi32(to, __mmask8(mask_bits(m)), (__m256i)a.v);
    else if constexpr (size == 2 && bytes == 32) _mm256_mask_storeu_epi16(to, __mmask16(mask_bits(m)), (__m256i)a.v);
    else if constexpr (size == 1 && bytes == 16) _mm_mask_storeu_epi8(to, __mmask16(mask_bits(m)), (__m128i)a.v);
#endif
#ifdef LW_AVX2
    else if constexpr (size >= 4 && bytes == 32) {
        _mm256_maskstore_ps((float *)to, (__m256i)mask_like<T>(m).v, (__m256)a.v);
    } else if constexpr (size >= 4 && bytes == 16) {
        _mm_maskstore_ps((float *)to, (__m128i)mask_like<T>(m).v, (__m128)a.v);
    }
#endif
    else if (all(m)) store(to, a);
    else {
        LW_EACH(i, N) if (lane(m, i)) store(offset(to, i * sizeof(T)), T(a.v[i]));
    }
}

//: lane_address
template <int Scale, class I> LW_INLINE ptr lane_address(ptr base, I index) {
    return offset(base, uptr(signed_like<I>(index)) * Scale);
}

//: gather
// Lane `i` comes from `base + Scale * indices[i]`, where the indices have a sign.
template <int Scale, class T, class I, int N>
LW_INLINE vec<T, N> gather(ptr base, vec<I, N> indices, vec<u32, N> m, vec<T, N> rest) {
    using V [[maybe_unused]] = vec<T, N>;
    [[maybe_unused]] constexpr size_t size = is_native<T, N> ? sizeof(T) : 0, index = sizeof(I);
    if constexpr (is_split<T, N> || is_split<I, N>) {
        return join(gather<Scale>(base, low(indices), low(m), low(rest)),
                    gather<Scale>(base, high(indices), high(m), high(rest)));
    }
#ifdef LW_AVX512
    else if constexpr (size >= 4 && (size * N == 64 || index * N == 64)) {
        return join(gather<Scale>(base, low(indices), low(m), low(rest)),
                    gather<Scale>(base, high(indices), high(m), high(rest)));
    }
#endif
#ifdef LW_AVX2
#define LW_GATHER(instruction, U, values, offsets)                                                                     \
    return {(typename V::native)instruction((values)rest.v, (U *)base, (offsets)indices.v, (values)mask_like<T>(m).v,  \
                                            Scale)};
    else if constexpr (size == 4 && index == 4 && N == 8) LW_GATHER(_mm256_mask_i32gather_ps, float, __m256, __m256i)
    else if constexpr (size == 4 && index == 4 && N == 4) LW_GATHER(_mm_mask_i32gather_ps, float, __m128, __m128i)
    else if constexpr (size == 4 && index == 8 && N == 4) LW_GATHER(_mm256_mask_i64gather_ps, float, __m128, __m256i)
    else if constexpr (size == 8 && index == 4 && N == 4) LW_GATHER(_mm256_mask_i32gather_pd, double, __m256d, __m128i)
    else if constexpr (size == 8 && index == 8 && N == 4) LW_GATHER(_mm256_mask_i64gather_pd, double, __m256d, __m256i)
#endif
    else {
        LW_EACH(i, N) if (lane(m, i)) rest.v[i] = load<T>(lane_address<Scale>(base, I(indices.v[i])));
        return rest;
    }
}

//: scatter
// Where lanes share an address, the last one's value stays.
template <int Scale, class T, class I, int N>
LW_INLINE void scatter(ptr base, vec<I, N> indices, vec<u32, N> m, vec<T, N> a) {
    if constexpr (is_split<T, N> || is_split<I, N>) {
        scatter<Scale>(base, low(indices), low(m), low(a));
        scatter<Scale>(base, high(indices), high(m), high(a));
    } else {
        LW_EACH(i, N) if (lane(m, i)) store(lane_address<Scale>(base, I(indices.v[i])), T(a.v[i]));
    }
}

//: prefetch
template <int IsWrite, int Locality> LW_INLINE void prefetch([[maybe_unused]] ptr address) {
#ifdef LW_GNU
    __builtin_prefetch(address, IsWrite, Locality);
#endif
}

//: align_up
#ifdef __GNUC__
#define LW_ALLOCA __builtin_alloca
#else
extern "C" void *_alloca(size_t);
#define LW_ALLOCA _alloca
#endif
LW_INLINE ptr align_up(ptr address, uptr align) { return offset(address, (0 - uptr(address)) & (align - 1)); }
