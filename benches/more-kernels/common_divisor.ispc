// Number theory: Euclid's algorithm.
export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    foreach (i = 0 ... n / 8) {
        int a = 1 + (int)(src[i] * 100000), b = 1 + (int)(src[n + i] * 100000);
        while (b != 0) {
            int rest = a % b;
            a = b;
            b = rest;
        }
        dst[i] = a;
    }
}
