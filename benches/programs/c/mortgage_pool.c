// Values a pool of mortgages under interest rate scenarios, with rate-dependent prepayment.
#include <math.h>
#include <stdio.h>

#define LOANS 700
#define MONTHS 360
static double principal[LOANS], coupon[LOANS];
static int term[LOANS];
static unsigned seed = 1987;

static double uniform(void) {
    seed = seed * 1103515245u + 12345u;
    return (seed >> 8) / 16777216.0;
}

static double present_value(const double *rates) {
    double balance[LOANS], payment[LOANS], value = 0, discount = 1;
    for (int i = 0; i < LOANS; i++) {
        balance[i] = principal[i];
        payment[i] = principal[i] * coupon[i] / (1 - pow(1 + coupon[i], -term[i]));
    }
    for (int month = 0; month < MONTHS; month++) {
        double cash = 0, seasoning = month < 30 ? month / 30.0 : 1;
        for (int i = 0; i < LOANS; i++) {
            if (month >= term[i]) continue;
            double incentive = 1200 * (coupon[i] - rates[month]);
            double prepaid = seasoning * (0.012 + 0.009 * incentive / (1 + fabs(incentive)));
            double remaining = balance[i] * (1 + coupon[i]) - payment[i];
            cash += payment[i] + prepaid * remaining;
            balance[i] = remaining * (1 - prepaid);
            payment[i] *= 1 - prepaid;
        }
        discount /= 1 + rates[month];
        value += discount * cash;
    }
    return value;
}

int main(void) {
    for (int i = 0; i < LOANS; i++) {
        principal[i] = 80e3 + 500e3 * uniform();
        coupon[i] = (0.03 + 0.04 * uniform()) / 12;
        term[i] = 180 + (int)(180 * uniform());
    }
    int scenarios = 300;
    double mean = 0, rates[MONTHS];
    for (int s = 0; s < scenarios; s++) {
        double rate = 0.045;
        for (int m = 0; m < MONTHS; m++) rates[m] = (rate += 0.02 * (0.05 - rate) + 0.008 * (uniform() - 0.5)) / 12;
        mean += present_value(rates) / scenarios;
    }
    printf("%.3f million\n", mean / 1e6);
    return 0;
}
