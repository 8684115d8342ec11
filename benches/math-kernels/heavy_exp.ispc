// The math library: four calls of `exp` for each element, and little else.
export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    foreach (i = 0 ... n) {
        float x = src[i] + 0.5f, sum = 0;
        for (uniform int k = 1; k <= 4; ++k)
            sum += exp(x * k + src[n + i]);
        dst[i] = sum;
    }
}
