// Runs causal multi-head self-attention layers with residual connections and RMS normalization.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { int tokens, heads, head_size; } Shape;

static void rms_norm(float *out, const float *x, int n) {
    float squares = 0;
    for (int i = 0; i < n; i++) squares += x[i] * x[i];
    float scale = 1.0f / sqrtf(squares / n + 1e-5f);
    for (int i = 0; i < n; i++) out[i] = x[i] * scale;
}

static void attend(const Shape *s, float *x, const float *q, const float *k, const float *v, float *score) {
    int dim = s->heads * s->head_size;
    for (int t = 0; t < s->tokens; t++)
        for (int h = 0; h < s->heads; h++) {
            int base = h * s->head_size;
            float top = -INFINITY, sum = 0;
            for (int u = 0; u <= t; u++) {
                float dot = 0;
                for (int i = 0; i < s->head_size; i++) dot += q[t * dim + base + i] * k[u * dim + base + i];
                score[u] = dot / sqrtf(s->head_size);
                if (score[u] > top) top = score[u];
            }
            for (int u = 0; u <= t; u++) sum += score[u] = expf(score[u] - top);
            for (int u = 0; u <= t; u++) {
                float weight = score[u] / sum;
                for (int i = 0; i < s->head_size; i++) x[t * dim + base + i] += weight * v[u * dim + base + i];
            }
        }
}

int main(void) {
    Shape s = {192, 6, 48};
    int dim = s.heads * s.head_size, n = s.tokens * dim;
    float *x = malloc((4 * n + s.tokens) * sizeof *x);
    if (!x) return 1;
    float *q = x + n, *k = q + n, *v = k + n;
    unsigned seed = 77;
    for (int i = 0; i < 4 * n; i++) x[i] = ((seed = seed * 1664525u + 1013904223u) >> 8) / 8388608.0f - 1;
    for (int layer = 0; layer < 28; layer++) {
        for (int t = 0; t < s.tokens; t++) rms_norm(q + t * dim, x + t * dim, dim);
        attend(&s, x, q, k, v, v + n);
    }
    double total = 0;
    for (int i = 0; i < n; i++) total += fabsf(x[i]);
    printf("%.3f\n", total / n);
    free(x);
    return 0;
}
