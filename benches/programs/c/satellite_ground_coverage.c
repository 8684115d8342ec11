// Computes a day of ground-station coverage for a constellation on Kepler orbits with J2 drift.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const double PI = 3.141592653589793;
static const double EARTH_MU = 398600.4418, EARTH_RADIUS = 6378.137;
static const double EARTH_SPIN = 7.2921159e-5, EARTH_J2 = 1.08263e-3;

typedef struct {
    double x, y, z;
} Vec3;

typedef struct {
    double semi_major, eccentricity, inclination, node, perigee, mean_anomaly;
} Orbit;

typedef struct {
    Vec3 up;
    int covered_steps, gap, longest_gap;
} Station;

static double draw(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return (double)((z ^ z >> 31) >> 11) * 0x1p-53;
}

static double dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static double eccentric_anomaly(double mean, double e) {
    double anomaly = mean;
    for (int i = 0; i < 20; i++) {
        double correction = (anomaly - e * sin(anomaly) - mean) / (1.0 - e * cos(anomaly));
        anomaly -= correction;
        if (fabs(correction) < 1e-11) break;
    }
    return anomaly;
}

static Vec3 earth_fixed_position(const Orbit *o, double t) {
    double a = o->semi_major, e = o->eccentricity;
    double motion = sqrt(EARTH_MU / (a * a * a));
    double ci = cos(o->inclination), si = sin(o->inclination);
    double drift = 1.5 * EARTH_J2 * motion * pow(EARTH_RADIUS / (a * (1.0 - e * e)), 2);
    double node = o->node - (drift * ci + EARTH_SPIN) * t;
    double perigee = o->perigee + drift * (2.0 - 2.5 * si * si) * t;
    double anomaly = eccentric_anomaly(fmod(o->mean_anomaly + motion * t, 2.0 * PI), e);
    double px = a * (cos(anomaly) - e), py = a * sqrt(1.0 - e * e) * sin(anomaly);
    double u = px * cos(perigee) - py * sin(perigee), v = px * sin(perigee) + py * cos(perigee);
    return (Vec3){u * cos(node) - v * ci * sin(node), u * sin(node) + v * ci * cos(node), v * si};
}

static int count_visible(Vec3 up, const Vec3 *satellites, int count, double sin_mask) {
    int visible = 0;
    for (int i = 0; i < count; i++) {
        Vec3 sight = {satellites[i].x - EARTH_RADIUS * up.x, satellites[i].y - EARTH_RADIUS * up.y,
                      satellites[i].z - EARTH_RADIUS * up.z};
        if (dot(sight, up) > sin_mask * sqrt(dot(sight, sight))) visible++;
    }
    return visible;
}

int main(void) {
    const int satellites = 96, stations = 110, steps = 4320;
    const double step_seconds = 20.0, sin_mask = sin(15.0 * PI / 180.0);
    Orbit *orbit = malloc(satellites * sizeof *orbit);
    Vec3 *position = malloc(satellites * sizeof *position);
    Station *station = calloc(stations, sizeof *station);
    if (!orbit || !position || !station) return 1;

    uint64_t rng = 1957;
    for (int i = 0; i < satellites; i++) {
        orbit[i].semi_major = 7400.0 + 900.0 * draw(&rng);
        orbit[i].eccentricity = 0.07 * draw(&rng);
        orbit[i].inclination = (45.0 + 53.0 * draw(&rng)) * PI / 180.0;
        orbit[i].node = 2.0 * PI * (i % 12) / 12.0;
        orbit[i].perigee = 2.0 * PI * draw(&rng);
        orbit[i].mean_anomaly = 2.0 * PI * draw(&rng);
    }
    for (int s = 0; s < stations; s++) {
        double latitude = asin(1.9 * draw(&rng) - 0.95), longitude = 2.0 * PI * draw(&rng);
        station[s].up = (Vec3){cos(latitude) * cos(longitude), cos(latitude) * sin(longitude), sin(latitude)};
    }

    long links = 0;
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < satellites; i++) position[i] = earth_fixed_position(&orbit[i], step * step_seconds);
        for (int s = 0; s < stations; s++) {
            Station *st = &station[s];
            int visible = count_visible(st->up, position, satellites, sin_mask);
            links += visible;
            st->covered_steps += visible > 0;
            st->gap = visible ? 0 : st->gap + 1;
            if (st->gap > st->longest_gap) st->longest_gap = st->gap;
        }
    }

    double covered = 0.0, gap = 0.0, samples = (double)stations * steps;
    for (int s = 0; s < stations; s++) {
        covered += station[s].covered_steps;
        gap += station[s].longest_gap * step_seconds;
    }
    printf("coverage %.2f%%, mean in view %.3f, mean longest gap %.0f s\n", 100.0 * covered / samples,
           links / samples, gap / stations);
    free(orbit);
    free(position);
    free(station);
    return 0;
}
