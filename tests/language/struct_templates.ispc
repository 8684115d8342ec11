// Struct templates: instances at each rate, deduction, and specializations.
#include "expect.isph"

template <typename T, int N> struct Vec {
    T at[N];
};
template <typename A, typename B> struct Pair {
    A first;
    B second;
};
template <typename T> struct Node;
template <typename T> struct Node {
    T value;
    Node *uniform next;
    Node<T *> *uniform deeper;
};

template <typename T, int N> T sum(Vec<T, N> v) {
    T total = 0;
    for (uniform int i = 0; i < N; ++i)
        total += v.at[i];
    return total;
}
template <typename T, int N> Vec<T, N> operator+(const Vec<T, N> &a, const Vec<T, N> &b) {
    Vec<T, N> result;
    for (uniform int i = 0; i < N; ++i)
        result.at[i] = a.at[i] + b.at[i];
    return result;
}
template <typename A, typename B> Pair<B, A> swapped(Pair<A, B> pair) {
    Pair<B, A> result = {pair.second, pair.first};
    return result;
}
template <typename T> Vec<T, 2> twice(T x) {
    Vec<T, 2> result = {{x, x}};
    return result;
}
template <typename T, int N> Vec<T, N + 1> longer(Vec<T, N> v) {
    Vec<T, N + 1> result = {{v.at[0]}};
    return result;
}
template <typename T> uniform int kind(Vec<T, 2> v) { return 2; }
template <typename T, int N> uniform int kind(Vec<T, N> v) { return 0; }

template <typename T, int N> struct Tag { int8 primary[1]; };
template <int N> struct Tag<bool, N> { int8 of_bool[2]; };
template <typename T> struct Tag<T *, 1> { int8 of_pointer[3]; };
template <> struct Tag<bool, 7> { int8 of_seven[4]; };
template <typename T, int N> struct Tag<Vec<T, N>, N> { T of_vec[N]; };
template <typename T> struct Tag<Vec<T, 5>, 5> { int8 of_five[6]; };
template struct Tag<float, 1>;

template <int N> struct Nest {
    Nest<N - 1> inner;
    int8 own;
};
template <> struct Nest<0> { int8 own; };

static int defaulted(Pair<int, int8> pair = {1, 2}) { return pair.second; }

export uniform int main() {
    EXPECT(defaulted() == 2);
    uniform Vec<float, 3> shared = {{1, 2, 3}};
    Vec<float, 3> own = shared;
    if (programIndex == OPAQUE(1))
        own = own + own;
    EXPECT(sum(own) == (programIndex == 1 ? 12 : 6) && sum<float>(shared) == 6);
    EXPECT(sizeof(uniform Vec<int16, 5>) == 10 && sizeof(Vec<int16, 5>) == 10 * programCount);

    Pair<uniform int, Vec<int8, 2>> mixed = {3, {{programIndex, 1}}};
    uniform int count = swapped(mixed).second;
    EXPECT(count == 3 && sum(swapped(mixed).first) == programIndex + 1);
    Vec<float, 2> both = twice(OPAQUE(2.0f));
    EXPECT(sum(longer(both)) == 2 && kind(both) == 2 && kind(own) == 0);

    uniform Node<int> tail = {5, NULL}, head = {4, &tail};
    uniform Vec<int, 2> rows[2] = {{{1, 2}}, {{3, 4}}};
    soa<4> Pair<int, float> columns[2];
    columns[5].second = 2;
    EXPECT(head.next->value == 5 && sum(rows[programIndex & 1]) == 3 + 4 * (programIndex & 1) && columns[5].second == 2);

    EXPECT(sizeof(uniform Tag<int, 7>) == 1 && sizeof(uniform Tag<bool, 1>) == 2 && sizeof(uniform Tag<int *, 1>) == 3);
    EXPECT(sizeof(uniform Tag<bool, 7>) == 4 && sizeof(uniform Tag<Vec<double, 2>, 2>) == 16);
    EXPECT(sizeof(uniform Tag<Vec<double, 2>, 3>) == 1 && sizeof(uniform Tag<Vec<double, 5>, 5>) == 6);
    EXPECT(sizeof(uniform Nest<20>) == 21);

    Pair deduced = {programIndex, 0.5d};
    uniform Vec listed = {{1.5f, 2.5f, 3.5f}};
    Pair<int, double> same = deduced;
    Vec copy = own;
    shared = listed;
    EXPECT(same.first == programIndex && sum(shared) == 7.5f && sum(copy) == sum(own));
    return failures;
}
