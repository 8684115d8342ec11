// Prunes genetic markers by linkage disequilibrium, from genotype dosages with missing calls.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MISSING 3

static double r_squared(const uint8_t *a, const uint8_t *b, size_t samples) {
    int n = 0, sa = 0, sb = 0, saa = 0, sbb = 0, sab = 0;
    for (size_t i = 0; i < samples; i++) {
        if (a[i] == MISSING || b[i] == MISSING) continue;
        n++;
        sa += a[i];
        sb += b[i];
        saa += a[i] * a[i];
        sbb += b[i] * b[i];
        sab += a[i] * b[i];
    }
    double covariance = (double)n * sab - (double)sa * sb;
    double spread = ((double)n * saa - (double)sa * sa) * ((double)n * sbb - (double)sb * sb);
    return spread > 0 ? covariance * covariance / spread : 0;
}

int main(void) {
    size_t markers = 1800, samples = 1003, window = 45;
    uint8_t **calls = malloc(markers * sizeof *calls);
    if (!calls) return 1;
    uint32_t seed = 404;
    for (size_t m = 0; m < markers; m++) {
        if (!(calls[m] = malloc(samples))) return 1;
        for (size_t i = 0; i < samples; i++) {
            seed = seed * 1664525u + 1013904223u;
            if (seed >> 24 < 3) calls[m][i] = MISSING;
            else if (m && seed >> 24 > 30 + m % 7 * 20 && calls[m - 1][i] != MISSING) calls[m][i] = calls[m - 1][i];
            else calls[m][i] = (seed >> 15 & 1) + (seed >> 19 & 1);
        }
    }
    double score = 0;
    int kept = 0;
    for (size_t m = 0; m < markers; m++) {
        bool linked = false;
        for (size_t other = m + 1; other < markers && other <= m + window; other++) {
            double r2 = r_squared(calls[m], calls[other], samples);
            score += r2;
            linked |= r2 > 0.5;
        }
        kept += !linked;
        free(calls[m]);
    }
    printf("%d %.2f\n", kept, score);
    free(calls);
    return 0;
}
