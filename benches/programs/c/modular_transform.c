// Runs number-theoretic transforms modulo a prime.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 410 };

static uint32_t seed = 431;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { N = 8192, MOD = 998244353 };

static uint32_t mul(uint32_t a, uint32_t b) { return (uint64_t)a * b % MOD; }

static uint32_t power(uint32_t base, uint32_t e) {
    uint32_t result = 1;
    for (; e; e >>= 1, base = mul(base, base))
        if (e & 1) result = mul(result, base);
    return result;
}

static void transform(uint32_t *a, int n) {
    static uint32_t roots[N / 2] = {1};
    for (int half = n / 2; half > 0; half /= 2) {
        uint32_t root = power(3, (MOD - 1) / (2 * half));
        for (int k = 1; k < half; k++) roots[k] = mul(roots[k - 1], root);
        for (int i = 0; i < n; i += 2 * half)
            for (int k = 0; k < half; k++) {
                uint32_t u = a[i + k], v = a[i + k + half];
                a[i + k] = u + v >= MOD ? u + v - MOD : u + v;
                a[i + k + half] = mul(u + MOD - v, roots[k]);
            }
    }
}

int main(void) {
    static uint32_t a[N];
    uint32_t sum = 0;
    for (int i = 0; i < N; i++) a[i] = next();
    for (int r = 0; r < ROUNDS; r++) {
        transform(a, N);
        sum = sum * 31 + a[next() % N];
    }
    printf("%u\n", sum);
}
