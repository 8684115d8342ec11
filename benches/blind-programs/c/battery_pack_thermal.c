// Simulates charge, voltage and temperature of every cell in a liquid-cooled battery pack over a drive cycle.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define STEPS 12000

struct pack {
    unsigned series, parallel;
    float *charge, *temp, *polarization, *resistance, *emf, *conductance, *heat;
};

static float open_circuit_voltage(float soc) { return 3.0f + soc * (2.6f + soc * (-3.9f + soc * 2.5f)); }

static float electrical_step(struct pack *p, float current, float dt) {
    for (unsigned i = 0; i < p->series * p->parallel; i++) {
        float cold = p->temp[i] < 25 ? 25 - p->temp[i] : 0;
        p->emf[i] = open_circuit_voltage(p->charge[i]) - p->polarization[i];
        p->conductance[i] = 1 / (p->resistance[i] * (1 + 0.03f * cold));
    }
    float pack_voltage = 0;
    for (unsigned s = 0; s < p->series; s++) {
        unsigned first = s * p->parallel, last = first + p->parallel;
        float source = 0, total = 0;
        for (unsigned i = first; i < last; i++) {
            source += p->emf[i] * p->conductance[i];
            total += p->conductance[i];
        }
        float voltage = (source - current) / total;
        for (unsigned i = first; i < last; i++) {
            float amps = (p->emf[i] - voltage) * p->conductance[i];
            p->charge[i] -= amps * dt / 17000;
            p->polarization[i] += (amps * 0.012f - p->polarization[i]) * dt / 30;
            p->heat[i] = amps * amps / p->conductance[i];
        }
        pack_voltage += voltage;
    }
    return pack_voltage;
}

static void thermal_step(struct pack *p, float inlet, float dt) {
    unsigned n = p->series * p->parallel, w = p->parallel;
    for (unsigned i = 0; i + w < n; i++) p->heat[i] += 0.2f * (p->temp[i + w] - p->temp[i]);
    for (unsigned i = w; i < n; i++) p->heat[i] += 0.2f * (p->temp[i - w] - p->temp[i]);
    for (unsigned s = 0; s < p->series; s++) {
        float coolant = inlet;
        for (unsigned i = s * w; i < (s + 1) * w; i++) {
            float removed = 0.05f * (p->temp[i] - coolant);
            coolant += removed / 6;
            p->temp[i] += (p->heat[i] - removed) * dt / 70;
        }
    }
}

int main(void) {
    const unsigned n = 96 * 31;
    float *store = calloc(7 * n, sizeof *store);
    if (!store) return 1;
    struct pack p = {96, 31, store, store + n, store + 2 * n, store + 3 * n, store + 4 * n, store + 5 * n,
                     store + 6 * n};
    uint32_t seed = 21700;
    for (unsigned i = 0; i < n; i++) {
        seed = seed * 134775813u + 1;
        p.charge[i] = 0.92f, p.temp[i] = 12, p.resistance[i] = 0.02f + (seed >> 24) * 3e-5f;
    }
    double energy = 0, checksum = 0;
    float current = 0, hottest = 0;
    for (int step = 0; step < STEPS; step++) {
        seed = seed * 134775813u + 1;
        if (step % 40 == 0) current = (float)(seed >> 24) - 50;
        energy += electrical_step(&p, current, 0.25f) * current * 0.25;
        thermal_step(&p, 20, 0.25f);
    }
    for (unsigned i = 0; i < n; i++) {
        if (p.temp[i] > hottest) hottest = p.temp[i];
        checksum += p.charge[i] * p.temp[i];
    }
    printf("delivered %.2f kWh\nhottest cell %.1f C\nchecksum %.3e\n", energy / 3.6e6, hottest, checksum);
    free(store);
    return 0;
}
