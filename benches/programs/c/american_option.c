// Prices American puts on a binomial tree.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 400 };

static uint32_t seed = 179;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

typedef struct { double spot, strike, rate, volatility, years; } Option;

static double price(const Option *o, int steps, double *value, double *asset) {
    double dt = o->years / steps, up = exp(o->volatility * sqrt(dt)), down = 1 / up;
    double discount = exp(-o->rate * dt), p = (1 / discount - down) / (up - down);
    asset[0] = o->spot * exp(-steps * o->volatility * sqrt(dt));
    for (int i = 1; i <= steps; i++) asset[i] = asset[i - 1] * up * up;
    for (int i = 0; i <= steps; i++) value[i] = o->strike > asset[i] ? o->strike - asset[i] : 0;
    for (int t = steps - 1; t >= 0; t--)
        for (int i = 0; i <= t; i++) {
            asset[i] *= up;
            double hold = discount * (p * value[i + 1] + (1 - p) * value[i]);
            double exercise = o->strike - asset[i];
            value[i] = hold > exercise ? hold : exercise;
        }
    return value[0];
}

int main(void) {
    static double value[801], asset[801];
    double total = 0;
    for (int r = 0; r < ROUNDS; r++) {
        Option o = {80 + 40 * unit(), 100, 0.03, 0.2, 0.5 + r % 4};
        o.volatility += 0.2 * unit();
        total += price(&o, 600 + next() % 200, value, asset);
    }
    printf("%.6g\n", total);
}
