// Computes Welch power spectra of machine vibration channels with a radix-2 FFT.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define TWO_PI 6.283185307179586

typedef struct {
    float re, im;
} Complex;

typedef struct {
    int size, hop;
    int *reversed;
    float *window;
    Complex *twiddle, *buffer;
    double window_power;
} Analyzer;

static Complex complex_mul(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static Analyzer make_analyzer(int log2_size) {
    int n = 1 << log2_size;
    Analyzer a = {n, n / 4, malloc(n * sizeof(int)), malloc(n * sizeof(float)),
                  malloc(n / 2 * sizeof(Complex)), malloc(n * sizeof(Complex)), 0.0};
    if (!a.reversed || !a.window || !a.twiddle || !a.buffer) exit(1);
    for (int i = 0; i < n; i++) {
        int r = 0;
        for (int bit = 0; bit < log2_size; bit++) r = r << 1 | (i >> bit & 1);
        a.reversed[i] = r;
        a.window[i] = (float)(0.5 - 0.5 * cos(TWO_PI * i / n));
        a.window_power += a.window[i] * a.window[i];
    }
    for (int i = 0; i < n / 2; i++)
        a.twiddle[i] = (Complex){(float)cos(TWO_PI * i / n), (float)-sin(TWO_PI * i / n)};
    return a;
}

static void butterflies(Complex *data, const Complex *twiddle, int n) {
    for (int half = 1; half < n; half *= 2) {
        int stride = n / (2 * half);
        for (int start = 0; start < n; start += 2 * half) {
            for (int k = 0; k < half; k++) {
                Complex even = data[start + k];
                Complex odd = complex_mul(data[start + k + half], twiddle[k * stride]);
                data[start + k] = (Complex){even.re + odd.re, even.im + odd.im};
                data[start + k + half] = (Complex){even.re - odd.re, even.im - odd.im};
            }
        }
    }
}

static void welch(const Analyzer *a, const int16_t *samples, int count, double *power) {
    int n = a->size, segments = 0;
    for (int k = 0; k < n / 2; k++) power[k] = 0.0;
    for (int start = 0; start + n <= count; start += a->hop, segments++) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += samples[start + i];
        float mean = (float)sum / n;
        for (int i = 0; i < n; i++)
            a->buffer[a->reversed[i]] = (Complex){(samples[start + i] - mean) * a->window[i], 0.0f};
        butterflies(a->buffer, a->twiddle, n);
        for (int k = 0; k < n / 2; k++)
            power[k] += a->buffer[k].re * a->buffer[k].re + a->buffer[k].im * a->buffer[k].im;
    }
    for (int k = 0; k < n / 2; k++) power[k] *= 2.0 / (segments * a->window_power * n);
}

// A triangle wave from the shaft, on top of sensor offset and noise.
static void record(int16_t *samples, int count, uint32_t phase_step, uint32_t *seed) {
    uint32_t phase = 0;
    for (int i = 0; i < count; i++, phase += phase_step) {
        *seed = *seed * 69069u + 12345u;
        samples[i] = (int16_t)(abs((int)(phase >> 20) - 2048) + (int)(*seed >> 22) - 1200);
    }
}

int main(void) {
    const int channels = 12, count = 560000;
    const double sample_rate = 25600.0;
    Analyzer analyzer = make_analyzer(11);
    int16_t *samples = malloc(count * sizeof *samples);
    double *power = malloc(analyzer.size / 2 * sizeof *power);
    if (!samples || !power) return 1;

    uint32_t seed = 1967;
    double peak_hz = 0.0, level_db = 0.0, flatness = 0.0;
    for (int channel = 0; channel < channels; channel++) {
        record(samples, count, 31000000u + 17300000u * channel, &seed);
        welch(&analyzer, samples, count, power);
        int peak = 1, bins = analyzer.size / 2 - 1;
        double total = 0.0, log_sum = 0.0;
        for (int k = 1; k <= bins; k++) {
            total += power[k];
            log_sum += log(power[k]);
            if (power[k] > power[peak]) peak = k;
        }
        peak_hz += peak * sample_rate / analyzer.size;
        level_db += 10.0 * log10(total);
        flatness += exp(log_sum / bins) / (total / bins);
    }
    printf("mean peak %.1f Hz, level %.2f dB, flatness %.3f\n", peak_hz / channels, level_db / channels,
           flatness / channels);
    free(analyzer.reversed);
    free(analyzer.window);
    free(analyzer.twiddle);
    free(analyzer.buffer);
    free(samples);
    free(power);
    return 0;
}
