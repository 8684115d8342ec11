// What a host calls, and what calls it back. For a gang of eight.
extern "C" float blend(float a, uniform int b, int c, uniform double d, float e, uniform float f, float g);
extern "C" __regcall float blend_in_registers(float a, uniform int b, int c, uniform double d);
#ifdef WINDOWS
extern "C" __vectorcall float blend_in_vectors(float a, uniform int b, int c, uniform double d, float e, uniform float f, float g);
#else
#define blend_in_vectors blend
#endif

extern "C" float scaled(float a, uniform int8 b, int c, uniform double d, float e) { return a * b + c * (float)d - e; }
extern "C" __regcall float scaled_in_registers(float a, uniform int b, int c) { return a * b + c; }

export uniform float blends(varying float *uniform x, uniform float a, uniform int b, uniform float c, uniform float d,
                            uniform double e, uniform float f) {
    int lane = programIndex;
    *x = blend(*x, b, lane, e, a, c, d) + blend_in_vectors(*x, b, lane, e, a, c, d) + blend_in_registers(*x, b, lane, e);
    return f;
}

task void number(uniform int out[], float more) { out[taskIndex] = taskIndex0 + 10 * taskIndex1 + extract(more, 3); }

export void launches(uniform int out[]) { launch[2, 3] number(out, 100 * programIndex); }

template <typename T> noinline T twice(T x) { return x + x; }
template float twice<float>(float x);

export uniform float uses_the_library(uniform double x) {
    uniform float16 *uniform halves = uniform new uniform float16[programCount];
    halves[programIndex] = x + programIndex;
    float wide = twice((float)halves[programCount - 1 - programIndex]);
    delete[] halves;
    assert(x > 0);
    print("% and %\n", x, (int)wide);
    return reduce_add(round(wide) + fmod(wide, 2.0f));
}
