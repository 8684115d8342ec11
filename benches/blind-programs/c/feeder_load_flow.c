// Solves hourly AC load flow on a radial distribution feeder with rooftop solar by backward-forward sweeps.
#include <complex.h>
#include <math.h>
#include <stdio.h>

#define BUSES 600
#define DAYS 600

static int parent[BUSES];
static double complex impedance[BUSES], demand[BUSES], power[BUSES], voltage[BUSES], current[BUSES];
static double solar[BUSES];
static unsigned long long seed = 230;

static double uniform(void) {
    seed = (seed * 25214903917ULL + 11) & 0xffffffffffffULL;
    return (double)(seed >> 16) / 4294967296.0;
}

static double norm2(double complex z) { return creal(z) * creal(z) + cimag(z) * cimag(z); }

static double sweep(void) {
    for (int b = 0; b < BUSES; b++) current[b] = conj(power[b]) * voltage[b] / norm2(voltage[b]);
    for (int b = BUSES - 1; b > 0; b--) current[parent[b]] += current[b];
    double change = 0;
    for (int b = 1; b < BUSES; b++) {
        double complex v = voltage[parent[b]] - impedance[b] * current[b];
        double moved = norm2(v - voltage[b]);
        if (moved > change) change = moved;
        voltage[b] = v;
    }
    return change;
}

static void build_feeder(void) {
    for (int b = 1; b < BUSES; b++) {
        parent[b] = uniform() < 0.8 ? b - 1 : (int)(uniform() * b);
        impedance[b] = (0.002 + 0.004 * uniform()) * (1 + 0.7 * I);
        demand[b] = (0.001 + 0.003 * uniform()) * (1 + 0.3 * I);
        solar[b] = uniform() < 0.3 ? 0.008 : 0;
    }
    for (int b = 0; b < BUSES; b++) voltage[b] = 1.03;
}

int main(void) {
    build_feeder();
    double losses = 0, lowest = 2, checksum = 0;
    long out_of_band = 0;
    for (int hour = 0; hour < 24 * DAYS; hour++) {
        double phase = hour % 24 * 0.2617993877991494;
        double usage = 0.7 - 0.3 * cos(phase - 1) + 0.1 * uniform();
        double sun = fmax(0, -cos(phase)) * uniform();
        for (int b = 1; b < BUSES; b++) power[b] = demand[b] * usage - solar[b] * sun;
        for (int iter = 0; iter < 30; iter++)
            if (sweep() < 1e-16) break;
        for (int b = 1; b < BUSES; b++) {
            double magnitude = sqrt(norm2(voltage[b]));
            losses += creal(impedance[b]) * norm2(current[b]);
            out_of_band += magnitude < 0.97 || magnitude > 1.05;
            if (magnitude < lowest) lowest = magnitude;
            checksum += cimag(voltage[b]);
        }
    }
    printf("losses %.3f\nlowest voltage %.4f\nout of band %ld\n", losses, lowest, out_of_band);
    printf("checksum %.1f\n", checksum);
    return 0;
}
