// Integer operations, each for scalars and for vectors.

//: bits_of
template <class V> constexpr int bits_of = 8 * sizeof(element_of<V>);

//: lesser
template <class T> LW_INLINE if_scalar<T> lesser(T a, T b) { return a < b ? a : b; }
template <class T, int N> LW_INLINE vec<T, N> lesser(vec<T, N> a, vec<T, N> b) {
    if constexpr (is_split<T, N>) return {lesser(a.lo, b.lo), lesser(a.hi, b.hi)};
    else if constexpr (is_native<T, N>) return {a.v < b.v ? a.v : b.v};
    else return select(a < b, a, b);
}

//: greater
template <class T> LW_INLINE if_scalar<T> greater(T a, T b) { return a > b ? a : b; }
template <class T, int N> LW_INLINE vec<T, N> greater(vec<T, N> a, vec<T, N> b) {
    if constexpr (is_split<T, N>) return {greater(a.lo, b.lo), greater(a.hi, b.hi)};
    else if constexpr (is_native<T, N>) return {a.v > b.v ? a.v : b.v};
    else return select(a > b, a, b);
}

//: magnitude
template <class S> LW_INLINE auto magnitude(S a) {
    using V = decltype(as_unsigned(a));
    return as_unsigned(greater(a, as_signed(V(V{} - as_unsigned(a)))));
}

//: count_ones
template <class T> LW_INLINE if_scalar<T> count_ones(T a) {
#ifdef LW_GNU
    return T(__builtin_popcountll(a));
#else
    T count = 0;
    for (; a != 0; a = T(a & (a - 1))) ++count;
    return count;
#endif
}
LW_LANEWISE(count_ones)

//: leading_zeros
template <class T> LW_INLINE if_scalar<T> leading_zeros(T a) {
#ifdef LW_GNU
    return T(a == 0 ? bits_of<T> : __builtin_clzll(a) - (64 - bits_of<T>));
#else
    T count = bits_of<T>;
    for (; a != 0; a = T(a >> 1)) --count;
    return count;
#endif
}
LW_LANEWISE(leading_zeros)

//: trailing_zeros
template <class T> LW_INLINE if_scalar<T> trailing_zeros(T a) {
#ifdef LW_GNU
    return T(a == 0 ? bits_of<T> : __builtin_ctzll(a));
#else
    return count_ones(T(~a & (a - 1)));
#endif
}
LW_LANEWISE(trailing_zeros)

//: reverse
// Reverses the order of groups of `Group` bits.
template <int Group, class V> LW_INLINE V reverse(V a) {
    using T = element_of<V>;
    if constexpr (Group >= bits_of<V>) return a;
    else {
        V even = splat<V>(T(T(-1) / T((T(1) << Group) + 1))), count = splat<V>(Group);
        return reverse<2 * Group>(V(V(V(a & even) << count) | V(V(a >> count) & even)));
    }
}

//: funnel_left
template <class V> LW_INLINE V funnel_left(V a, V b, V count) {
    V most = splat<V>(bits_of<V> - 1);
    return V(V(a << (count & most)) | V(V(b >> splat<V>(1)) >> (~count & most)));
}

//: funnel_right
template <class V> LW_INLINE V funnel_right(V a, V b, V count) {
    V most = splat<V>(bits_of<V> - 1);
    return V(V(V(a << splat<V>(1)) << (~count & most)) | V(b >> (count & most)));
}

//: is_negative
template <class V> LW_INLINE auto is_negative(V a) { return as_signed(a) < as_signed(V{}); }

//: signed_add_overflows
template <class V> LW_INLINE auto signed_add_overflows(V a, V b) { return is_negative(V(~(a ^ b) & (a ^ V(a + b)))); }

//: signed_sub_overflows
template <class V> LW_INLINE auto signed_sub_overflows(V a, V b) { return is_negative(V((a ^ b) & (a ^ V(a - b)))); }

//: unsigned_add_overflows
template <class V> LW_INLINE auto unsigned_add_overflows(V a, V b) { return V(a + b) < a; }

//: unsigned_sub_overflows
template <class V> LW_INLINE auto unsigned_sub_overflows(V a, V b) { return a < b; }

//: unsigned_mul_overflows
template <class V> LW_INLINE auto unsigned_mul_overflows(V a, V b) { return b > V(V(~V{}) / greater(a, splat<V>(1))); }

//: signed_limit
// The greatest number, or the least where `a` is negative.
template <class V> LW_INLINE V signed_limit(V a) {
    return V((a >> splat<V>(bits_of<V> - 1)) + (V(~V{}) >> splat<V>(1)));
}

//: signed_mul_overflows
template <class V> LW_INLINE auto signed_mul_overflows(V a, V b) {
    V most = V(signed_limit(V(a ^ b)) / greater(magnitude(as_signed(a)), splat<V>(1)));
    return magnitude(as_signed(b)) > select(a == V{}, V(~V{}), most);
}

//: signed_add_saturated
template <class V> LW_INLINE V signed_add_saturated(V a, V b) {
    return select(signed_add_overflows(a, b), signed_limit(a), V(a + b));
}

//: signed_sub_saturated
template <class V> LW_INLINE V signed_sub_saturated(V a, V b) {
    return select(signed_sub_overflows(a, b), signed_limit(a), V(a - b));
}

//: unsigned_add_saturated
template <class V> LW_INLINE V unsigned_add_saturated(V a, V b) { return V(lesser(a, V(~b)) + b); }

//: unsigned_sub_saturated
template <class V> LW_INLINE V unsigned_sub_saturated(V a, V b) { return V(greater(a, b) - b); }
