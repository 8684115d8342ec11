// Improves a wind farm layout by hill climbing on the annual yield under a Jensen wake model.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define TURBINES 48
#define SECTORS 24
#define TRIALS 3000

typedef struct {
    double x[TURBINES], y[TURBINES];
} Layout;
typedef struct {
    double east, north, speed, share;
} Sector;

static const double power_curve[] = {0, 0, 0, 30, 160, 350, 630, 1010, 1520, 2130, 2700, 3050, 3250, 3300, 3300};

static double draw(uint32_t *s) {
    *s = (uint32_t)((uint64_t)*s * 48271 % 2147483647);
    return *s / 2147483647.0;
}

static double kilowatts(double speed) {
    if (speed <= 0) return 0;
    if (speed >= 14) return power_curve[14];
    int i = (int)speed;
    return power_curve[i] + (speed - i) * (power_curve[i + 1] - power_curve[i]);
}

static double wake_deficit(const Layout *farm, int target, const Sector *wind) {
    const double rotor = 56;
    double sum = 0;
    for (int t = 0; t < TURBINES; t++) {
        double dx = farm->x[target] - farm->x[t], dy = farm->y[target] - farm->y[t];
        double along = dx * wind->east + dy * wind->north;
        if (along <= 0) continue;
        double radius = rotor + 0.06 * along;
        double overlap = (radius + rotor - fabs(dx * wind->north - dy * wind->east)) / (2 * rotor);
        if (overlap <= 0) continue;
        double deficit = 0.55 * rotor * rotor / (radius * radius) * (overlap < 1 ? overlap : 1);
        sum += deficit * deficit;
    }
    return sqrt(sum);
}

static double annual_gwh(const Layout *farm, const Sector *rose) {
    double total = 0;
    for (const Sector *wind = rose; wind < rose + SECTORS; wind++)
        for (int t = 0; t < TURBINES; t++) {
            double speed = wind->speed * (1 - wake_deficit(farm, t, wind));
            total += wind->share * (kilowatts(0.6 * speed) + 2 * kilowatts(speed) + kilowatts(1.4 * speed)) / 4;
        }
    return total * 8760e-6;
}

static int permitted(const Layout *farm, int moved) {
    if (fabs(farm->x[moved]) > 2000 || fabs(farm->y[moved]) > 1500) return 0;
    for (int t = 0; t < TURBINES; t++)
        if (t != moved && hypot(farm->x[t] - farm->x[moved], farm->y[t] - farm->y[moved]) < 280) return 0;
    return 1;
}

int main(void) {
    uint32_t seed = 1991;
    Sector rose[SECTORS];
    for (int s = 0; s < SECTORS; s++) {
        double angle = 0.1 + 6.283185307179586 * s / SECTORS;
        rose[s] = (Sector){cos(angle), sin(angle), 7 + 4 * draw(&seed), (1 + 0.6 * cos(angle)) / SECTORS};
    }
    Layout best;
    for (int t = 0; t < TURBINES; t++) best.x[t] = t % 8 * 500 - 1750, best.y[t] = t / 8 * 500 - 1250;
    double start = annual_gwh(&best, rose), yield = start, checksum = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Layout next = best;
        int t = trial % TURBINES;
        next.x[t] += 400 * (draw(&seed) - 0.5);
        next.y[t] += 400 * (draw(&seed) - 0.5);
        if (!permitted(&next, t)) continue;
        double candidate = annual_gwh(&next, rose);
        if (candidate > yield + 1e-6) yield = candidate, best = next;
    }
    for (int t = 0; t < TURBINES; t++) checksum += (t + 1) * (best.x[t] + best.y[t]);
    printf("grid %.2f GWh\nimproved %.2f GWh\nchecksum %.1f\n", start, yield, checksum);
    return 0;
}
