// Finds heartbeats in 16-bit ECG recordings with a fixed-point filter chain and an adaptive threshold.
#include <stdint.h>
#include <stdio.h>

#define SAMPLES 150000
#define TAPS 21
#define WINDOW 32
#define PATIENTS 90

static const int16_t band_pass[TAPS] = {-410, -820, -1350, -1790, -1830, -1210, 130,   1920,  3710, 5020, 5500,
                                        5020, 3710, 1920,  130,   -1210, -1830, -1790, -1350, -820, -410};
static int16_t raw[SAMPLES], filtered[SAMPLES];
static uint32_t energy[SAMPLES];
static int beats[SAMPLES / 50];

static void record(uint32_t seed) {
    static const int16_t spike[10] = {-300, -700, 900, 4200, 7800, 4000, -400, -1900, -900, -200};
    int phase = 0, period = 200;
    for (int i = 0; i < SAMPLES; i++) {
        seed = seed * 1664525u + 1013904223u;
        raw[i] = (int16_t)((int)(seed >> 23) - 256 + (phase < 10 ? spike[phase] : 0));
        if (++phase == period) phase = 0, period = 170 + (int)(seed >> 26);
    }
}

static int16_t saturate(int32_t v) { return v > INT16_MAX ? INT16_MAX : v < INT16_MIN ? INT16_MIN : (int16_t)v; }

static void fir(int16_t *out, const int16_t *in, int n) {
    for (int i = TAPS - 1; i < n; i++) {
        int32_t acc = 1 << 13;
        for (int t = 0; t < TAPS; t++) acc += band_pass[t] * in[i - t];
        out[i] = saturate(acc / 16384);
    }
}

static void slope_energy(uint32_t *out, const int16_t *in, int n) {
    uint32_t ring[WINDOW] = {0}, sum = 0;
    for (int i = 4; i < n; i++) {
        int32_t slope = (2 * in[i] + in[i - 1] - in[i - 3] - 2 * in[i - 4]) / 8;
        uint32_t square = (uint32_t)(slope * slope) >> 6;
        sum += square - ring[i % WINDOW];
        ring[i % WINDOW] = square;
        out[i] = sum / WINDOW;
    }
}

static int pick_beats(const uint32_t *e, int n) {
    uint32_t signal = 20000, noise = 0;
    int count = 0;
    for (int i = 1; i + 1 < n; i++) {
        if (e[i] <= e[i - 1] || e[i] < e[i + 1]) continue;
        if (count && i - beats[count - 1] < 60) continue;
        if (e[i] > (3 * noise + signal) / 4) {
            beats[count++] = i;
            signal = (7 * signal + e[i]) / 8;
        } else {
            noise = (7 * noise + e[i]) / 8;
        }
    }
    return count;
}

int main(void) {
    long total = 0, irregular = 0;
    uint64_t checksum = 0;
    for (unsigned p = 0; p < PATIENTS; p++) {
        record(p * 7919 + 3);
        fir(filtered, raw, SAMPLES);
        slope_energy(energy, filtered, SAMPLES);
        int count = pick_beats(energy, SAMPLES);
        for (int b = 2; b < count; b++) {
            int change = beats[b] - 2 * beats[b - 1] + beats[b - 2];
            irregular += change > 40 || change < -40;
            checksum = checksum * 131 + (uint64_t)beats[b];
        }
        total += count;
    }
    printf("beats %ld\nirregular %ld\nchecksum %016llx\n", total, irregular, (unsigned long long)checksum);
    return 0;
}
