// Routes storm runoff through a branching river network with the Muskingum method and counts overbank hours.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REACHES 3000
#define HOURS 20000
#define GAUGES 16

typedef struct {
    int downstream, gauge, flooded_hours;
    float area, soil, soil_capacity, bankfull;
    float c0, c1, c2;
    float inflow, last_inflow, outflow, peak;
} Reach;

static uint32_t next(uint32_t *s) {
    *s ^= *s << 13;
    *s ^= *s >> 17;
    return *s ^= *s << 5;
}

static float between(uint32_t *s, float lo, float hi) { return lo + (hi - lo) * (next(s) % 4096) / 4096.0f; }

static float runoff(Reach *r, float rain) {
    float wetness = r->soil / r->soil_capacity;
    float quick = rain * wetness * wetness;
    float base = 0.01f * r->soil;
    r->soil += rain - quick - base;
    if (r->soil > r->soil_capacity) {
        quick += r->soil - r->soil_capacity;
        r->soil = r->soil_capacity;
    }
    return (quick + base) * r->area;
}

static void route_hour(Reach *net, int count, const float *rain) {
    for (int i = count - 1; i >= 0; i--) {
        Reach *r = &net[i];
        float in = r->inflow + runoff(r, rain[r->gauge]);
        r->outflow = r->c0 * in + r->c1 * r->last_inflow + r->c2 * r->outflow;
        r->last_inflow = in;
        r->inflow = 0;
        if (r->outflow > r->peak) r->peak = r->outflow;
        if (r->outflow > r->bankfull) r->flooded_hours++;
        if (r->downstream >= 0) net[r->downstream].inflow += r->outflow;
    }
}

int main(void) {
    uint32_t seed = 1953;
    Reach *net = calloc(REACHES, sizeof *net);
    if (!net) return 1;
    for (int i = REACHES - 1; i >= 0; i--) {
        Reach *r = &net[i];
        float k = between(&seed, 1, 2.4f), x = 0.2f, d = 2 * k * (1 - x) + 1;
        r->downstream = i ? i - 1 - (int)(next(&seed) % (i < 40 ? i : 40)) : -1;
        r->gauge = i * GAUGES / REACHES;
        r->area = between(&seed, 0.2f, 2);
        r->soil_capacity = between(&seed, 60, 200);
        r->c0 = (1 - 2 * k * x) / d;
        r->c1 = (1 + 2 * k * x) / d;
        r->c2 = 1 - r->c0 - r->c1;
        r->bankfull += 2 * r->area;
        if (i) net[r->downstream].bankfull += r->bankfull;
    }
    float rain[GAUGES] = {0};
    double volume = 0, peaks = 0;
    for (int hour = 0; hour < HOURS; hour++) {
        for (int g = 0; g < GAUGES; g++) rain[g] = next(&seed) % 90 ? rain[g] * 0.8f + 0.01f : between(&seed, 2, 25);
        route_hour(net, REACHES, rain);
        volume += net[0].outflow;
    }
    long flooded = 0;
    for (int i = 0; i < REACHES; i++) {
        flooded += net[i].flooded_hours;
        peaks += net[i].peak;
    }
    printf("outlet volume %.3e\nflooded share %.3f\n", volume, (double)flooded / REACHES / HOURS);
    printf("checksum %.3e\n", peaks);
    free(net);
    return 0;
}
