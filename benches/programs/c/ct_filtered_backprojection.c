// Computes a CT slice from noisy parallel-beam projections by filtered backprojection.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define PI_F 3.14159265f
#define NUM_LESIONS 9

typedef struct {
    int image_size, views, detectors;
    float detector_pitch, noise;
} Scanner;

typedef struct {
    float x, y, radius, density;
} Disc;

static float centred_random(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return (float)(*state >> 8) / 8388608.0f - 1.0f;
}

static void acquire(const Scanner *s, const Disc *discs, int count, float *sinogram, uint32_t *rng) {
    for (int v = 0; v < s->views; v++) {
        float angle = PI_F * v / s->views;
        float c = cosf(angle), sn = sinf(angle);
        for (int d = 0; d < s->detectors; d++) {
            float t = (d - 0.5f * (s->detectors - 1)) * s->detector_pitch;
            float integral = 0.0f;
            for (int k = 0; k < count; k++) {
                float offset = t - (discs[k].x * c + discs[k].y * sn);
                float half_chord2 = discs[k].radius * discs[k].radius - offset * offset;
                if (half_chord2 > 0.0f) integral += 2.0f * discs[k].density * sqrtf(half_chord2);
            }
            sinogram[v * s->detectors + d] = integral + s->noise * centred_random(rng);
        }
    }
}

static void make_shepp_logan_kernel(const Scanner *s, float *kernel) {
    for (int k = 1 - s->detectors; k < s->detectors; k++)
        kernel[k + s->detectors - 1] = 2.0f / (PI_F * PI_F * s->detector_pitch * (1 - 4 * k * k));
}

static void filter_view(const float *view, const float *kernel, float *filtered, int n) {
    for (int i = 0; i < n; i++) {
        float sum = 0.0f;
        for (int j = 0; j < n; j++) sum += view[j] * kernel[i - j + n - 1];
        filtered[i] = sum;
    }
}

static void backproject(const Scanner *s, const float *filtered, float angle, float *image) {
    int n = s->image_size;
    float c = cosf(angle) / s->detector_pitch, sn = sinf(angle) / s->detector_pitch;
    float pixel = 2.0f / n, centre = 0.5f * (s->detectors - 1), weight = PI_F / s->views;
    for (int row = 0; row < n; row++) {
        float y = (row + 0.5f) * pixel - 1.0f;
        for (int col = 0; col < n; col++) {
            float x = (col + 0.5f) * pixel - 1.0f;
            float position = x * c + y * sn + centre;
            if (position < 0.0f || position >= s->detectors - 1) continue;
            int bin = (int)position;
            float frac = position - bin;
            image[row * n + col] += weight * ((1.0f - frac) * filtered[bin] + frac * filtered[bin + 1]);
        }
    }
}

int main(void) {
    Scanner scanner = {.image_size = 320, .views = 480, .detectors = 420, .detector_pitch = 0.006f, .noise = 0.002f};
    int n = scanner.image_size;
    float *sinogram = malloc(sizeof(float) * scanner.views * scanner.detectors);
    float *kernel = malloc(sizeof(float) * (2 * scanner.detectors - 1));
    float *filtered = malloc(sizeof(float) * scanner.detectors);
    float *image = calloc((size_t)n * n, sizeof(float));
    if (!sinogram || !kernel || !filtered || !image) return 1;

    uint32_t rng = 19711001;
    Disc phantom[NUM_LESIONS + 2] = {{0, 0, 0.9f, 2.0f}, {0, 0, 0.84f, -1.0f}};
    for (int k = 2; k < NUM_LESIONS + 2; k++) {
        phantom[k].x = 0.45f * centred_random(&rng);
        phantom[k].y = 0.45f * centred_random(&rng);
        phantom[k].radius = 0.1f + 0.06f * centred_random(&rng);
        phantom[k].density = 0.3f * centred_random(&rng);
    }
    acquire(&scanner, phantom, NUM_LESIONS + 2, sinogram, &rng);
    make_shepp_logan_kernel(&scanner, kernel);
    for (int v = 0; v < scanner.views; v++) {
        filter_view(sinogram + v * scanner.detectors, kernel, filtered, scanner.detectors);
        backproject(&scanner, filtered, PI_F * v / scanner.views, image);
    }

    double sum = 0.0, squares = 0.0;
    for (int i = 0; i < n * n; i++) {
        sum += image[i];
        squares += (double)image[i] * image[i];
    }
    printf("mean density %.3f, rms %.3f, centre %.2f\n", sum / (n * n), sqrt(squares / (n * n)),
           image[n / 2 * n + n / 2]);
    free(sinogram);
    free(kernel);
    free(filtered);
    free(image);
    return 0;
}
