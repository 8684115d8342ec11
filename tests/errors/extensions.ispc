// Misuses of what ispc lacks.
template <typename T, int N> struct Vec { T at[N]; }; //~ error: an array of `void` //~ error: cannot be negative
template <typename T> struct Later;
template <typename T> struct Itself { Itself<T> again; }; //~ error: incomplete type
template <typename T, typename U> struct Both { T first, second; U third; };
template <typename T> struct Both<T, int> { T first; };
template <typename U> struct Both<int, U> { U first; };
template <typename T, int N> struct Vec<T, N + 1> { T at; }; //~ error: must stand alone
template <int N> struct Later { int x; }; //~ error: other parameters
template <typename T, int N> struct Vec { T other; }; //~ error: already defined
Vec<int, 2> used;
template <> struct Vec<int, 2> { int x; }; //~ error: specialized after its use
template <int8 N> struct Small { int x; };

void structs(Vec<float, 2> two) {
    Vec<void, 1> nothing;
    Vec<int, -1> negative;
    Vec<int> few; //~ error: takes 2 arguments, not 1
    Vec<3, int> swapped; //~ error: argument 1 of `Vec` must be a type
    Vec bare; //~ error: needs arguments
    Later<int> later; //~ error: incomplete type
    Itself<int> itself;
    Both<int, int> both; //~ error: ambiguous
    Both conflicting = {1, 2.0f, 3}; //~ error: cannot deduce
    Small<300> small; //~ error: is no `uniform int8`
    Vec<float, 3> three = two; //~ error: cannot convert `varying struct Vec<float, 2>`
}

uniform int changing = 1;
uniform int ordinary() { return 1; }
constexpr uniform int divide(uniform int a, uniform int b) { return a / b; }
constexpr uniform int unset() { uniform int x; return x; }
constexpr uniform int endless(uniform int n) { return endless(n + 1); }
constexpr uniform int checked(uniform int n) { assert(n > 0); return n; }
constexpr uniform int *uniform dangling() { uniform int x = 1; return &x; }
constexpr uniform int PRIMES[] = {2, 3};
constexpr uniform int ITSELF = ITSELF + 1; //~ error: uses the variable `ITSELF`
constexpr int missing; //~ error: needs an initializer
struct Holder { constexpr int member; }; //~ error: a member cannot be `constexpr`
auto result() { return 1; } //~ error: `auto` is allowed only for a variable

void constants(uniform int n, auto *parameter); //~ error: `auto` is allowed only for a variable
void constants(uniform int n) {
    constexpr int a = changing; //~ error: uses the variable `changing`
    constexpr int b = ordinary(); //~ error: `ordinary`, which is not `constexpr`
    constexpr int c = divide(1, 0); //~ error: divides by zero
    constexpr int d = unset(); //~ error: has no value
    constexpr int e = endless(0); //~ error: nests deeper than the limit
    constexpr int f = checked(0); //~ error: the assertion `n > 0` fails
    constexpr int g = *dangling(); //~ error: a local that has ended
    constexpr int h = PRIMES[divide(2, 1)]; //~ error: the index 2 is outside
    int row[divide(n, 1)]; //~ error: uses the variable `n`
    PRIMES[0] = 1; //~ error: cannot assign
    if constexpr (n > 0) {} //~ error: uses the variable `n`
    if constexpr (programIndex > 0) {} //~ error: the same in all lanes
    if constexpr (false) undeclared(); //~ error: undeclared name
    auto list = {1, 2}; //~ error: a list in braces
    auto *pointer = n; //~ error: does not fit
    uniform auto lanes = programIndex; //~ error: a varying value cannot become uniform
    auto shared = 0;
    shared += programIndex; //~ error: a varying value cannot become uniform
}

struct Clash { int x; struct { int x; }; }; //~ error: already has a member named `x`
struct Range { int low, high; };

void conveniences(float<3> v, const float<3> fixed, uniform int *varying pointer, uniform float other[]) {
    v.xx = 1; //~ error: names an element twice
    v.xy = v; //~ error: differ in length
    fixed.xy = 1; //~ error: cannot assign
    (v + v).xy = 1; //~ error: not an lvalue
    (Range){1, 2, 3}; //~ error: at most 2 initializers
    (uniform Range){programIndex}; //~ error: a varying value cannot become uniform
    pointer = insert(pointer, 0, other); //~ error: cannot convert
}
