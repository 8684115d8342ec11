// Functions whose arguments and results take every route: registers, the stack, the float stack and memory.
struct Floats { uniform float x, y; uniform double z; uniform float w; };
struct Long { float lanes[6]; uniform int8 tag; };

noinline double many(int8 a, uniform int16 b, double c, bool d, uniform float e, int64 f, float g, float h, int i,
                     uniform bool j, float16 k, uniform int64 l, uniform int m, uniform int n, uniform int o,
                     uniform uint8 p) {
    if (d && j)
        return a + b + c + e + f;
    return g * h + i + (float)k + l + m + n + o + p;
}

noinline uniform Floats floats(uniform float first) {
    uniform Floats result = {first, first + 1, first + 2, first + 3};
    return result;
}

noinline Long longer(Long given, float more) {
    given.lanes[5] += more;
    given.tag++;
    return given;
}

noinline bool is_odd(int number) { return (number & 1) != 0; }
