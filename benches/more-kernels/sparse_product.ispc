// Sparse linear algebra: a matrix with rows of uneven length times a vector.
export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    foreach (row = 0 ... n / 8) {
        int length = 2 + (int)(src[row] * 10);
        float sum = 0;
        for (int k = 0; k < length; ++k) {
            int entry = row * 12 + k;
            sum += src[entry] * src[(int)(src[2 * n + entry] * (n - 1))];
        }
        dst[row] = sum;
    }
}
