// Computes the value and delta of a book of American options on binomial lattices.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum { CALL, PUT } OptionKind;

typedef struct {
    OptionKind kind;
    double strike, expiry, volatility;
    int quantity;
} Option;

typedef struct {
    double spot, rate, dividend_yield;
} Market;

typedef struct {
    double price, delta;
} Valuation;

static double uniform(uint64_t *state, double low, double high) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return low + (high - low) * (double)(*state >> 11) * 0x1p-53;
}

static double payoff(const Option *option, double spot) {
    double gain = option->kind == CALL ? spot - option->strike : option->strike - spot;
    return gain > 0.0 ? gain : 0.0;
}

static double normal_cdf(double x) {
    return 0.5 * erfc(-x / sqrt(2.0));
}

static double european_price(const Option *o, const Market *m) {
    double spread = o->volatility * sqrt(o->expiry);
    double forward = m->spot * exp((m->rate - m->dividend_yield) * o->expiry);
    double d1 = log(forward / o->strike) / spread + 0.5 * spread;
    double sign = o->kind == CALL ? 1.0 : -1.0;
    return sign * exp(-m->rate * o->expiry) *
           (forward * normal_cdf(sign * d1) - o->strike * normal_cdf(sign * (d1 - spread)));
}

static Valuation american_value(const Option *o, const Market *m, int steps, double *spot, double *value) {
    double dt = o->expiry / steps;
    double up = exp(o->volatility * sqrt(dt)), down = 1.0 / up;
    double p_up = (exp((m->rate - m->dividend_yield) * dt) - down) / (up - down);
    double discount = exp(-m->rate * dt);
    Valuation result = {0.0, 0.0};

    for (int i = 0; i <= steps; i++) {
        spot[i] = m->spot * pow(up, 2 * i - steps);
        value[i] = payoff(o, spot[i]);
    }
    for (int level = steps - 1; level >= 0; level--) {
        for (int i = 0; i <= level; i++) {
            spot[i] *= up;
            double hold = discount * (p_up * value[i + 1] + (1.0 - p_up) * value[i]);
            double exercise = payoff(o, spot[i]);
            value[i] = hold > exercise ? hold : exercise;
        }
        if (level == 1) result.delta = (value[1] - value[0]) / (spot[1] - spot[0]);
    }
    result.price = value[0];
    return result;
}

int main(void) {
    const int count = 650, max_steps = 800;
    Market market = {.spot = 100.0, .rate = 0.045, .dividend_yield = 0.02};
    Option *book = malloc(count * sizeof *book);
    double *spot = malloc((max_steps + 1) * sizeof *spot);
    double *value = malloc((max_steps + 1) * sizeof *value);
    if (!book || !spot || !value) return 1;

    uint64_t rng = 0x1234abcd5678ef01u;
    for (int i = 0; i < count; i++) {
        book[i].kind = uniform(&rng, 0, 1) < 0.45 ? CALL : PUT;
        book[i].strike = uniform(&rng, 70, 130);
        book[i].expiry = uniform(&rng, 0.1, 2.5);
        book[i].volatility = uniform(&rng, 0.12, 0.55);
        book[i].quantity = (int)uniform(&rng, -10, 25);
    }

    double total = 0.0, delta = 0.0, premium = 0.0;
    for (int i = 0; i < count; i++) {
        int steps = 200 + (int)(book[i].expiry * 300.0);
        if (steps > max_steps) steps = max_steps;
        Valuation v = american_value(&book[i], &market, steps, spot, value);
        total += book[i].quantity * v.price;
        delta += book[i].quantity * v.delta;
        premium += v.price - european_price(&book[i], &market);
    }
    printf("book value %.2f, delta %.2f, mean early-exercise premium %.4f\n", total, delta, premium / count);
    free(book);
    free(spot);
    free(value);
    return 0;
}
