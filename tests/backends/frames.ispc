// A large, realigned frame, with arguments on the stack and a call from the middle of it.
extern "C" void visit(uniform int count);

static const uniform float weights[3] = {0.25, 0.5, 2};

static inline float weighed(float value, int position) {
    float weight = weights[position % 3];
    return value * weight;
}

static noinline float mixed(float a, uniform int b, double c, float d, uniform float e, int f) {
    return a * b + (float)c - d * e + f;
}

export uniform double fill(uniform float out[], uniform float a, uniform int8 b, uniform double c, uniform int64 d,
                           uniform float e, uniform int count) {
    uniform float large[3000];
    foreach (i = 0 ... count)
        large[i] = mixed(i, b, c * i, 2 * i, e, i * d);
    visit(count);
    foreach (i = 0 ... count)
        out[i] = weighed(large[count - 1 - i], i) + a;
    return c + d;
}
