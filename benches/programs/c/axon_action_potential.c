// Computes spike conduction along Hodgkin-Huxley axons with an implicit cable equation.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double g_sodium, g_potassium, g_leak;
    double e_sodium, e_potassium, e_leak;
    double capacitance, resistivity;
} Membrane;

typedef struct {
    int segments;
    double radius, segment_length;
    double *voltage, *m, *h, *n, *diagonal, *rhs;
} Axon;

static double uniform(uint32_t *state) {
    *state = *state * 747796405u + 2891336453u;
    return (*state >> 8) / 16777216.0;
}

// x / (1 - exp(-x / scale)), with its removable singularity filled in.
static double rectified(double x, double scale) {
    return fabs(x) < 1e-6 ? scale + 0.5 * x : x / (1.0 - exp(-x / scale));
}

static double relax(double gate, double opening, double closing, double dt) {
    return (gate + dt * opening) / (1.0 + dt * (opening + closing));
}

static void update_gates(Axon *a, double dt) {
    for (int i = 0; i < a->segments; i++) {
        double v = a->voltage[i];
        a->m[i] = relax(a->m[i], 0.1 * rectified(v + 40.0, 10.0), 4.0 * exp(-(v + 65.0) / 18.0), dt);
        a->h[i] = relax(a->h[i], 0.07 * exp(-(v + 65.0) / 20.0), 1.0 / (1.0 + exp(-(v + 35.0) / 10.0)), dt);
        a->n[i] = relax(a->n[i], 0.01 * rectified(v + 55.0, 10.0), 0.125 * exp(-(v + 65.0) / 80.0), dt);
    }
}

static void update_voltage(Axon *a, const Membrane *p, double stimulus, double dt) {
    int last = a->segments - 1;
    double coupling = 1000.0 * a->radius / (2.0 * p->resistivity * a->segment_length * a->segment_length);
    for (int i = 0; i <= last; i++) {
        double sodium = p->g_sodium * a->m[i] * a->m[i] * a->m[i] * a->h[i];
        double n2 = a->n[i] * a->n[i], potassium = p->g_potassium * n2 * n2;
        int neighbours = (i > 0) + (i < last);
        a->diagonal[i] = p->capacitance / dt + sodium + potassium + p->g_leak + neighbours * coupling;
        a->rhs[i] = p->capacitance / dt * a->voltage[i] + sodium * p->e_sodium + potassium * p->e_potassium +
                    p->g_leak * p->e_leak;
    }
    a->rhs[0] += stimulus;
    for (int i = 1; i <= last; i++) {
        double factor = coupling / a->diagonal[i - 1];
        a->diagonal[i] -= factor * coupling;
        a->rhs[i] += factor * a->rhs[i - 1];
    }
    a->voltage[last] = a->rhs[last] / a->diagonal[last];
    for (int i = last - 1; i >= 0; i--) a->voltage[i] = (a->rhs[i] + coupling * a->voltage[i + 1]) / a->diagonal[i];
}

// Returns metres per second between electrodes at one and three quarters of the length.
static double conduction_velocity(Axon *a, const Membrane *p, int steps, double dt) {
    int electrode[2] = {a->segments / 4, 3 * a->segments / 4};
    double crossed[2] = {0.0, 0.0};
    for (int i = 0; i < a->segments; i++) {
        a->voltage[i] = -65.0;
        a->m[i] = 0.0529;
        a->h[i] = 0.5961;
        a->n[i] = 0.3177;
    }
    for (int step = 0; step < steps; step++) {
        double before[2] = {a->voltage[electrode[0]], a->voltage[electrode[1]]};
        update_gates(a, dt);
        update_voltage(a, p, step < 50 ? 2500.0 : 0.0, dt);
        for (int e = 0; e < 2; e++) {
            double after = a->voltage[electrode[e]];
            if (before[e] < 0.0 && after >= 0.0) crossed[e] = dt * (step + before[e] / (before[e] - after));
        }
    }
    if (crossed[1] <= crossed[0]) return 0.0;
    return 10.0 * (electrode[1] - electrode[0]) * a->segment_length / (crossed[1] - crossed[0]);
}

int main(void) {
    const int fibres = 10, n = 300;
    Membrane squid = {120.0, 36.0, 0.3, 50.0, -77.0, -54.4, 1.0, 35.4};
    double *storage = malloc(6 * n * sizeof *storage);
    if (!storage) return 1;
    Axon axon = {n, 0.0, 0.02, storage, storage + n, storage + 2 * n, storage + 3 * n, storage + 4 * n, storage + 5 * n};

    uint32_t rng = 1952;
    double sum = 0.0, slowest = INFINITY, fastest = 0.0;
    for (int f = 0; f < fibres; f++) {
        axon.radius = 0.01 + 0.02 * uniform(&rng);
        squid.g_sodium = 100.0 + 40.0 * uniform(&rng);
        double velocity = conduction_velocity(&axon, &squid, 1100, 0.01);
        sum += velocity;
        slowest = fmin(slowest, velocity);
        fastest = fmax(fastest, velocity);
    }
    printf("conduction velocity %.3f m/s (%.3f to %.3f)\n", sum / fibres, slowest, fastest);
    free(storage);
    return 0;
}
