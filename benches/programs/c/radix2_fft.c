// Accumulates the power spectrum of overlapping frames with an in-place FFT.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 1100 };

static uint32_t seed = 67;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

enum { N = 4096 };
typedef struct { double re, im; } Complex;

static void fft(Complex *x, const Complex *twiddle, int n) {
    for (int i = 1, j = 0; i < n; i++) {
        int bit = n >> 1;
        for (; j & bit; bit >>= 1) j ^= bit;
        j ^= bit;
        if (i < j) { Complex t = x[i]; x[i] = x[j]; x[j] = t; }
    }
    for (int half = 1; half < n; half *= 2)
        for (int i = 0; i < n; i += 2 * half)
            for (int k = 0; k < half; k++) {
                Complex w = twiddle[k * (n / (2 * half))], a = x[i + k], b = x[i + k + half];
                Complex t = {w.re * b.re - w.im * b.im, w.re * b.im + w.im * b.re};
                x[i + k] = (Complex){a.re + t.re, a.im + t.im};
                x[i + k + half] = (Complex){a.re - t.re, a.im - t.im};
            }
}

int main(void) {
    static Complex twiddle[N / 2], x[N];
    static double signal[2 * N];
    for (int k = 0; k < N / 2; k++) twiddle[k] = (Complex){cos(6.283185307 * k / N), -sin(6.283185307 * k / N)};
    for (int i = 0; i < 2 * N; i++) signal[i] = unit() - 0.5;
    double power = 0;
    for (int r = 0; r < ROUNDS; r++) {
        for (int i = 0; i < N; i++) x[i] = (Complex){signal[i + r * 5 % N], 0};
        fft(x, twiddle, N);
        for (int k = 0; k < N / 8; k++) power += x[k].re * x[k].re + x[k].im * x[k].im;
    }
    printf("%.6g\n", power);
}
