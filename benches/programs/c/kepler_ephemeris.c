// Propagates asteroid orbits by solving Kepler's equation and counts close approaches to a planet.
#include <math.h>
#include <stdio.h>

#define BODIES 1500
#define TWO_PI 6.283185307179586
typedef struct { double axis, eccentricity, tilt, node, anomaly; } Orbit;
static unsigned long long seed = 2024;

static double between(double lo, double hi) {
    seed = seed * 6364136223846793005ULL + 1;
    return lo + (hi - lo) * (seed >> 11) * 0x1p-53;
}

static void position(const Orbit *o, double years, double out[3]) {
    double e = o->eccentricity, mean = fmod(o->anomaly + TWO_PI * years / (o->axis * sqrt(o->axis)), TWO_PI);
    double anomaly = mean + e * sin(mean), step;
    do {
        step = (anomaly - e * sin(anomaly) - mean) / (1 - e * cos(anomaly));
        anomaly -= step;
    } while (fabs(step) > 1e-10);
    double x = o->axis * (cos(anomaly) - e), y = o->axis * sqrt(1 - e * e) * sin(anomaly);
    out[0] = x * cos(o->node) - y * cos(o->tilt) * sin(o->node);
    out[1] = x * sin(o->node) + y * cos(o->tilt) * cos(o->node);
    out[2] = y * sin(o->tilt);
}

int main(void) {
    static Orbit belt[BODIES];
    const Orbit planet = {1, 0.0167, 0, 0, 0};
    for (Orbit *o = belt; o < belt + BODIES; o++) {
        o->axis = between(0.8, 3);
        o->eccentricity = between(0, 0.7);
        o->tilt = between(0, 0.4);
        o->node = between(0, TWO_PI);
        o->anomaly = between(0, TWO_PI);
    }
    int approaches = 0;
    double closest = 1e9;
    for (int week = 0; week < 520; week++) {
        double home[3], rock[3];
        position(&planet, week / 52.0, home);
        for (int i = 0; i < BODIES; i++) {
            position(&belt[i], week / 52.0, rock);
            double square = 0;
            for (int k = 0; k < 3; k++) square += (rock[k] - home[k]) * (rock[k] - home[k]);
            approaches += square < 0.04;
            if (square < closest) closest = square;
        }
    }
    printf("%d %.5f\n", approaches, sqrt(closest));
    return 0;
}
