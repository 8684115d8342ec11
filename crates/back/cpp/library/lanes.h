// Operations across lanes.

//: extract
template <class T, int N> LW_INLINE T extract(vec<T, N> a, u64 i) {
    T lanes[N];
    store(lanes, a);
    return lanes[i % N];
}

//: insert
template <class T, int N> LW_INLINE vec<T, N> insert(vec<T, N> a, u64 i, T x) {
    T lanes[N];
    store(lanes, a);
    lanes[i % N] = x;
    return load<vec<T, N>>(lanes);
}

//: shuffle
// Lane `k` is lane `I[k]` of `a` and `b` laid end to end. Split vectors are taken apart until registers remain.
template <int... I, class T, int N> LW_INLINE vec<T, sizeof...(I)> shuffle(vec<T, N> a, vec<T, N> b);
template <int... I> struct lane_list { static constexpr int at[] = {I...}; };
template <class List, int First, class V, int... K>
LW_INLINE auto shuffle_part(V a, V b, std::integer_sequence<int, K...>) {
    return shuffle<List::at[First + K]...>(a, b);
}
template <int N, int... I, class V, int... K> LW_INLINE V blend(V a, V b, std::integer_sequence<int, K...>) {
    return choose<(I < N ? K : K + count_of<V>)...>(a, b);
}
template <int... I, class T, int N> LW_INLINE vec<T, sizeof...(I)> shuffle(vec<T, N> a, vec<T, N> b) {
    constexpr int M = sizeof...(I);
    if constexpr (form_of<T, M> == form::plain || form_of<T, N> == form::plain) {
        return make<vec<T, M>>({lane(I < N ? a : b, I % N)...});
    } else if constexpr (is_split<T, M>) {
        auto half = std::make_integer_sequence<int, M / 2>();
        return {shuffle_part<lane_list<I...>, 0>(a, b, half), shuffle_part<lane_list<I...>, M / 2>(a, b, half)};
    } else if constexpr (is_native<T, N>) {
        return choose<I...>(a, b);
    } else if constexpr (((I < N) && ...)) {
        return shuffle<I...>(a.lo, a.hi);
    } else if constexpr (((I >= N) && ...)) {
        return shuffle<(I - N)...>(b.lo, b.hi);
    } else {
        return blend<N, I...>(shuffle<(I % N)...>(a.lo, a.hi), shuffle<(I % N)...>(b.lo, b.hi),
                              std::make_integer_sequence<int, M>());
    }
}

//: permute
template <class T, int N> LW_INLINE vec<T, N> permute(vec<T, N> a, vec<u32, N> indices) {
    using V = vec<T, N>;
#ifdef LW_AVX512
    if constexpr (sizeof(T) == 4 && N == 16) {
        return {(typename V::native)_mm512_maskz_permutexvar_ps(0xffff, (__m512i)indices.v, (__m512)a.v)};
    }
#endif
#ifdef LW_AVX2
    if constexpr (sizeof(T) == 4 && N == 8) {
        return {(typename V::native)_mm256_permutevar8x32_ps((__m256)a.v, (__m256i)indices.v)};
    } else if constexpr (sizeof(T) == 4 && N == 4) {
        return {(typename V::native)_mm_permutevar_ps((__m128)a.v, (__m128i)indices.v)};
    }
#endif
    T lanes[N];
    store(lanes, a);
    V r{};
    LW_EACH(i, N) set_lane(r, i, lanes[lane(indices, i) % N]);
    return r;
}

//: compress
// The active lanes first.
template <class T, int N> LW_INLINE vec<T, N> compress(vec<T, N> a, vec<u32, N> m) {
    using V = vec<T, N>;
#ifdef LW_AVX512
    if constexpr (sizeof(T) == 4 && N == 16) {
        return {(typename V::native)_mm512_maskz_compress_ps(__mmask16(mask_bits(m)), (__m512)a.v)};
    } else if constexpr (sizeof(T) == 4 && N == 8) {
        return {(typename V::native)_mm256_maskz_compress_ps(__mmask8(mask_bits(m)), (__m256)a.v)};
    }
#endif
    T lanes[N] = {};
    u32 count = 0;
    LW_EACH(i, N) {
        lanes[count] = lane(a, i);
        count += lane(m, i) & 1;
    }
    return load<V>(lanes);
}

//: reduce
// `step` is associative and commutative, and takes vectors of any length.
template <class T, int N, class Step> LW_INLINE T reduce(vec<T, N> a, Step step) {
    if constexpr (form_of<T, N> != form::plain && N > 2) return reduce(step(low(a), high(a)), step);
    else {
        vec<T, 1> r{{T(a.v[0])}};
        LW_EACH(i, N - 1) r = step(r, vec<T, 1>{{T(a.v[i + 1])}});
        return r.v[0];
    }
}

//: reduce_in_order
template <class T, int N, class Step> LW_INLINE T reduce_in_order(T first, vec<T, N> a, Step step) {
    LW_EACH(i, N) first = step(first, lane(a, i));
    return first;
}
