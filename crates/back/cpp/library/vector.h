// The vector type, its lanes and its operators.

//: u128 i128
__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 i128;

//: integer signed_like unsigned_like
template <size_t Bytes> struct integer;
template <> struct integer<1> { using with_sign = i8; using without_sign = u8; };
template <> struct integer<2> { using with_sign = i16; using without_sign = u16; };
template <> struct integer<4> { using with_sign = i32; using without_sign = u32; };
template <> struct integer<8> { using with_sign = i64; using without_sign = u64; };
#ifdef __SIZEOF_INT128__
template <> struct integer<16> { using with_sign = __int128_t; using without_sign = __uint128_t; };
#endif
template <class T> using signed_like = typename integer<sizeof(T)>::with_sign;
template <class T> using unsigned_like = typename integer<sizeof(T)>::without_sign;

//: array
template <class T, size_t N> struct array { T m[N ? N : 1]; };

//: vec mask element_of count_of is_split is_native is_vector if_scalar LW_EACH
// A vector is an array, one register, or two halves. GCC goes lane by lane through a vector wider than a register.
enum class form { plain, native, split };
#if defined(LW_AVX512)
constexpr size_t register_bytes = 64;
#elif defined(LW_AVX2)
constexpr size_t register_bytes = 32;
#else
constexpr size_t register_bytes = 16;
#endif
#ifdef LW_VECTORS
constexpr bool has_extensions = true;
#define LW_EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < count; ++i)
#else
constexpr bool has_extensions = false;
#define LW_EACH(i, count) for (int i = 0; i < count; ++i)
#endif
template <class T, int N>
constexpr form form_of = !has_extensions || N < 2 || (N & (N - 1)) != 0 || sizeof(T) > 8 ? form::plain
                         : sizeof(T) * N > register_bytes                                ? form::split
                                                                                         : form::native;
template <class T, int N> constexpr bool is_split = form_of<T, N> == form::split;
template <class T, int N> constexpr bool is_native = form_of<T, N> == form::native;
template <class T, int N, form = form_of<T, N>> struct vec { T v[N]; };
#ifdef LW_VECTORS
template <class T, int N> struct vec<T, N, form::native> {
    typedef T native __attribute__((vector_size(sizeof(T) * N)));
    native v;
};
template <class T, int N> struct vec<T, N, form::split> { vec<T, N / 2> lo, hi; };
#endif
// Each lane of a mask is all ones or all zeros.
template <int N> using mask = vec<u32, N>;
template <class T> struct shape { using element = T; static constexpr int count = 1; };
template <class T, int N, form F> struct shape<vec<T, N, F>> { using element = T; static constexpr int count = N; };
template <class V> using element_of = typename shape<V>::element;
template <class V> constexpr int count_of = shape<V>::count;
template <class V> constexpr bool is_vector = std::is_class_v<V>;
template <class T> using if_scalar = std::enable_if_t<!is_vector<T>, T>;

//: lane
template <class T, int N> LW_INLINE T lane(vec<T, N> a, int i) {
    if constexpr (is_split<T, N>) return i < N / 2 ? lane(a.lo, i & (N / 2 - 1)) : lane(a.hi, i & (N / 2 - 1));
    else return a.v[i];
}

//: set_lane
template <class T, int N> LW_INLINE void set_lane(vec<T, N> &a, int i, T x) {
    if constexpr (!is_split<T, N>) a.v[i] = x;
    else if (i < N / 2) set_lane(a.lo, i & (N / 2 - 1), x);
    else set_lane(a.hi, i & (N / 2 - 1), x);
}

//: with_lane
template <class T, int N> LW_INLINE vec<T, N> with_lane(vec<T, N> a, int i, T x) {
    set_lane(a, i, x);
    return a;
}

//: splat
template <class V, int... I> LW_INLINE V repeat(element_of<V> x, std::integer_sequence<int, I...>) {
    return {typename V::native{(void(I), x)...}};
}
template <class V> LW_INLINE V splat(element_of<V> x) {
    using T = element_of<V>;
    constexpr int N = count_of<V>;
    if constexpr (!is_vector<V>) return x;
    else if constexpr (is_split<T, N>) return {splat<vec<T, N / 2>>(x), splat<vec<T, N / 2>>(x)};
    else if constexpr (is_native<T, N>) return repeat<V>(x, std::make_integer_sequence<int, N>());
    else {
        V r{};
        LW_EACH(i, N) r.v[i] = x;
        return r;
    }
}

//: bit_cast
template <class R, class V> LW_INLINE R bit_cast(V a) {
    using T = element_of<V>;
    using U = element_of<R>;
    if constexpr (is_split<T, count_of<V>> && is_split<U, count_of<R>>) {
        return {bit_cast<vec<U, count_of<R> / 2>>(a.lo), bit_cast<vec<U, count_of<R> / 2>>(a.hi)};
    } else if constexpr (is_native<T, count_of<V>> && is_native<U, count_of<R>>) {
        return {(typename R::native)a.v};
    } else {
        R r{};
        LW_BUILTIN(memcpy)(&r, &a, sizeof r < sizeof a ? sizeof r : sizeof a);
        return r;
    }
}

//: as_signed
template <class T> LW_INLINE signed_like<T> as_signed(T a, if_scalar<T> * = nullptr) {
    return bit_cast<signed_like<T>>(a);
}
template <class T, int N> LW_INLINE auto as_signed(vec<T, N> a) { return bit_cast<vec<signed_like<T>, N>>(a); }

//: as_unsigned
template <class T> LW_INLINE unsigned_like<T> as_unsigned(T a, if_scalar<T> * = nullptr) {
    return bit_cast<unsigned_like<T>>(a);
}
template <class T, int N> LW_INLINE auto as_unsigned(vec<T, N> a) { return bit_cast<vec<unsigned_like<T>, N>>(a); }

//: choose
// Lanes from two registers, the second's numbered after the first's.
template <int... I, class T, int N> LW_INLINE vec<T, sizeof...(I)> choose(vec<T, N> a, vec<T, N> b) {
#if defined(__clang__) || __GNUC__ >= 12
    return {__builtin_shufflevector(a.v, b.v, I...)};
#else
    return {typename vec<T, sizeof...(I)>::native{(I < N ? a.v[I % N] : b.v[I % N])...}};
#endif
}

//: run_of
template <int First, int Step, class V, int... I> LW_INLINE auto run_of(V a, V b, std::integer_sequence<int, I...>) {
    return choose<(First + Step * I)...>(a, b);
}

//: low high
template <class T, int N> LW_INLINE vec<T, N / 2> low(vec<T, N> a) {
    if constexpr (is_split<T, N>) return a.lo;
    else return run_of<0, 1>(a, a, std::make_integer_sequence<int, N / 2>());
}
template <class T, int N> LW_INLINE vec<T, N / 2> high(vec<T, N> a) {
    if constexpr (is_split<T, N>) return a.hi;
    else return run_of<N / 2, 1>(a, a, std::make_integer_sequence<int, N / 2>());
}

//: join
template <class T, int N> LW_INLINE vec<T, 2 * N> join(vec<T, N> a, vec<T, N> b) {
    if constexpr (is_split<T, 2 * N>) return {a, b};
    else return run_of<0, 1>(a, b, std::make_integer_sequence<int, 2 * N>());
}

//: LW_LANEWISE
// Extends a function of scalars to vectors. Overloads for single registers come first, and are preferred.
#define LW_LANEWISE(name)                                                                                              \
    template <class T, int N, class... More> LW_INLINE vec<T, N> name(vec<T, N> a, More... more) {                     \
        if constexpr (is_split<T, N>) return {name(a.lo, more.lo...), name(a.hi, more.hi...)};                         \
        else {                                                                                                         \
            vec<T, N> r{};                                                                                             \
            LW_EACH(i, N) r.v[i] = name(T(a.v[i]), T(more.v[i])...);                                                   \
            return r;                                                                                                  \
        }                                                                                                              \
    }

//: cast
// Converts each lane as `static_cast` would. Compilers widen and narrow well only by a factor of two.
template <class R, class T, int N> LW_INLINE R cast(vec<T, N> a) {
    using U = element_of<R>;
    constexpr bool from_integer = std::is_integral_v<T>, to_integer = std::is_integral_v<U>;
    if constexpr (std::is_same_v<T, U>) {
        return a;
    } else if constexpr (form_of<T, N> == form::plain || form_of<U, N> == form::plain) {
        R r{};
        LW_EACH(i, N) set_lane(r, i, U(lane(a, i)));
        return r;
    } else if constexpr (from_integer && sizeof(T) < 4 && (!to_integer || sizeof(U) > 2 * sizeof(T))) {
        return cast<R>(cast<vec<typename integer<2 * sizeof(T)>::with_sign, N>>(a));
    } else if constexpr (from_integer && to_integer && sizeof(T) > 2 * sizeof(U)) {
        return cast<R>(cast<vec<typename integer<sizeof(T) / 2>::with_sign, N>>(a));
    } else if constexpr (from_integer && to_integer && is_split<T, N> && !is_split<U, N>) {
        return run_of<0, 2>(bit_cast<R>(a.lo), bit_cast<R>(a.hi), std::make_integer_sequence<int, N>());
    } else if constexpr (is_split<T, N> || is_split<U, N>) {
        return join(cast<vec<U, N / 2>>(low(a)), cast<vec<U, N / 2>>(high(a)));
    } else {
#ifdef LW_VECTORS
        return {__builtin_convertvector(a.v, typename R::native)};
#endif
    }
}

//: operators
// Narrow lanes of an array are promoted to `unsigned`: as `int` their product could overflow.
template <class T> using promoted = std::conditional_t<std::is_unsigned_v<T> && sizeof(T) < 4, unsigned, T>;
#define LW_OPERATOR(op)                                                                                                \
    template <class T, int N> LW_INLINE vec<T, N> operator op(vec<T, N> a, vec<T, N> b) {                              \
        if constexpr (is_split<T, N>) return {a.lo op b.lo, a.hi op b.hi};                                             \
        else if constexpr (is_native<T, N>) return {a.v op b.v};                                                       \
        else {                                                                                                         \
            LW_EACH(i, N) a.v[i] = T(promoted<T>(a.v[i]) op b.v[i]);                                                   \
            return a;                                                                                                  \
        }                                                                                                              \
    }
LW_OPERATOR(+) LW_OPERATOR(-) LW_OPERATOR(*) LW_OPERATOR(/) LW_OPERATOR(%)
LW_OPERATOR(&) LW_OPERATOR(|) LW_OPERATOR(^) LW_OPERATOR(<<) LW_OPERATOR(>>)
template <class T, int N> LW_INLINE vec<T, N> operator~(vec<T, N> a) { return a ^ splat<vec<T, N>>(T(-1)); }
template <class T, int N> LW_INLINE vec<T, N> operator-(vec<T, N> a) {
    if constexpr (is_split<T, N>) return {-a.lo, -a.hi};
    else if constexpr (is_native<T, N>) return {-a.v};
    else {
        LW_EACH(i, N) a.v[i] = T(-a.v[i]);
        return a;
    }
}
#define LW_COMPARISON(op)                                                                                              \
    template <class T, int N> LW_INLINE mask<N> operator op(vec<T, N> a, vec<T, N> b) {                                \
        if constexpr (is_split<T, N>) return join(a.lo op b.lo, a.hi op b.hi);                                         \
        else if constexpr (is_native<T, N>) {                                                                          \
            using holds = vec<signed_like<T>, N>;                                                                      \
            return cast<mask<N>>(holds{(typename holds::native)(a.v op b.v)});                                         \
        } else {                                                                                                       \
            mask<N> r{};                                                                                               \
            LW_EACH(i, N) set_lane(r, i, a.v[i] op b.v[i] ? ~u32(0) : u32(0));                                         \
            return r;                                                                                                  \
        }                                                                                                              \
    }
LW_COMPARISON(==) LW_COMPARISON(!=) LW_COMPARISON(<) LW_COMPARISON(<=) LW_COMPARISON(>) LW_COMPARISON(>=)
