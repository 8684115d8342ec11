// Machine learning: softmax over rows of 250 scores.
export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    uniform int width = 250;
    for (uniform int row = 0; row < n / width; ++row) {
        const uniform float *uniform scores = src + row * width;
        float most = -1e30f, sum = 0;
        foreach (i = 0 ... width)
            most = max(most, 8 * scores[i]);
        uniform float shift = reduce_max(most);
        foreach (i = 0 ... width) {
            float weight = exp(8 * scores[i] - shift);
            dst[row * width + i] = weight;
            sum += weight;
        }
        uniform float scale = 100 / reduce_add(sum);
        foreach (i = 0 ... width)
            dst[row * width + i] *= scale;
    }
}
