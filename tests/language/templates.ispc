// Function templates: deduction, non-type parameters, specialization and instantiation.
#include "expect.isph"

enum Rounding { DOWN, UP };

template <typename T> T sum(T a, T b) { return a + b; }
template <typename T> uniform int size_of(T) { return sizeof(T); }
template <typename T> uniform int overridden(uniform T) { return sizeof(T); }
template <typename T> uniform int shape(T) { return 0; }
template <typename T, int N> uniform int shape(T<N>) { return N; }
template <typename T> uniform int shape(T *uniform) { return -1; }
uniform int shape(uniform bool) { return -2; }
template <typename T, int N> uniform int length(T (&)[N]) { return N; }
template <typename T> void exchange(T &a, T &b);
template <Rounding R, bool Twice> int half(int x) { return (R == UP ? x + 1 : x) / (Twice ? 4 : 2); }

template <int N> uniform int factorial();
template <> uniform int factorial<0>() { return 1; }
template <int N> uniform int factorial() { return N * factorial<N - 1>(); }

template <> double sum<double>(double a, double b) { return -1; }
template int16 sum<int16>(int16, int16);

struct Box { int content; };
template <typename T> Box operator<<(Box box, T count) {
    box.content <<= count;
    return box;
}

template <typename T, int N> T total(T<N> v) {
    T result = 0;
#pragma unroll N
    for (uniform int i = 0; i < N; ++i)
        result = sum(result, v[i]);
    return result;
}

export uniform int main() {
    uniform int<3> three = {1, 2, 3};
    uniform int five[5];
    EXPECT(sum(1, programIndex) == programIndex + 1 && sum<uniform float>(1, 0.5) == 1.5 && sum<double>(1, 2) == -1);
    EXPECT(sum(programIndex + 0.5, 1) == programIndex + 1.5);
    EXPECT(size_of(1) == 4 && size_of<int>(1) == 4 * programCount && overridden(1) == 4 * programCount);
    EXPECT(shape(1) == 0 && shape(three) == 3 && shape(five) == -1 && shape(true) == -2 && length(five) == 5);
    EXPECT(half<UP, false>(5) == 3 && half<DOWN, true>(9) == 2 && factorial<5>() == 120 && total(three) == 6);
    int a = 1, b = 2;
    if (programIndex == 0)
        exchange(a, b);
    Box box = {1};
    int16 (*uniform pointer)(int16, int16) = sum;
    EXPECT(a == (programIndex ? 1 : 2) && (box << 3).content == 8 && pointer(2, 3) == 5);
    return failures;
}

template <typename U> void exchange(U &a, U &b) {
    U old = a;
    a = b;
    b = old;
}
