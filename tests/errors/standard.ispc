// flags: --std=ispc
template <typename T> struct Box { T value; }; //~ error: a struct template is an extension, which `--std=ispc` rules out
constexpr uniform int SIZE = 4; //~ error: `constexpr` is an extension
constexpr int twice(int x) { return 2 * x; } //~ error: `constexpr` is an extension
template <typename T> constexpr T same(T x) { return x; } //~ error: `constexpr` is an extension
struct Point { struct { float x, y; }; }; //~ error: an unnamed member is an extension

void uses(float<2> v, uniform int *varying pointer) {
    auto x = 1; //~ error: `auto` is an extension
    if constexpr (true) {} //~ error: `if constexpr` is an extension
    v.yx = v; //~ error: assignment to a swizzle is an extension
    v = (float<2>){1, 2}; //~ error: a compound literal is an extension
    pointer = broadcast(pointer, 0); //~ error: `broadcast` of a pointer is an extension
}
