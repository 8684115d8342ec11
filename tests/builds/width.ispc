#include "step.isph"

uniform int calls = 0;

export uniform int gang_width() {
    calls += STEP;
    return programCount;
}

export void scale(uniform float values[], uniform int count, uniform float factor, uniform bool negate) {
    calls += STEP;
    foreach (i = 0 ... count)
        values[i] = sqrt(values[i]) * (negate ? -factor : factor);
}
