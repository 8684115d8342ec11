// Projects a mortgage pool's monthly cash in whole cents under rate scenarios and pays it down a tranche waterfall.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LOANS 2000
#define MONTHS 360
#define SCENARIOS 120
#define TRANCHES 4

struct loan {
    int64_t balance, payment;
    int32_t rate_bp;
    uint16_t credit_score;
    uint8_t floating;
};
struct cash {
    int64_t collected, lost;
};

static unsigned draw(uint64_t *s, unsigned n) {
    *s = *s * 2862933555777941757u + 3037000493u;
    return (unsigned)(*s >> 33) % n;
}

static int64_t monthly(int64_t cents, int32_t annual_bp) { return (cents * annual_bp + 60000) / 120000; }

static struct cash service(struct loan *loan, const struct loan *end, int market_bp) {
    struct cash cash = {0, 0};
    for (; loan != end; ++loan) {
        if (loan->balance == 0) continue;
        int32_t rate = loan->floating ? market_bp + 175 : loan->rate_bp;
        int64_t interest = monthly(loan->balance, rate);
        int64_t principal = loan->payment > interest ? loan->payment - interest : 0;
        if (rate > market_bp + 50) principal += monthly(loan->balance, (rate - market_bp) * 3);
        int64_t loss = loan->credit_score < 680 ? monthly(loan->balance, 2 * (680 - loan->credit_score)) : 0;
        if (principal > loan->balance - loss) principal = loan->balance - loss;
        loan->balance -= principal + loss;
        cash.collected += interest + principal;
        cash.lost += loss;
    }
    return cash;
}

int main(void) {
    static struct loan pool[LOANS], live[LOANS];
    static const int share[TRANCHES] = {60, 20, 12, 8}, coupon_bp[TRANCHES] = {420, 510, 640, 900};
    uint64_t seed = 2008, checksum = 0;
    int64_t face = 0, losses = 0, unpaid = 0;
    for (size_t i = 0; i < LOANS; i++) {
        pool[i].balance = 8000000 + draw(&seed, 50000000);
        pool[i].rate_bp = 300 + (int32_t)draw(&seed, 450);
        pool[i].payment = monthly(pool[i].balance, pool[i].rate_bp + 150);
        pool[i].credit_score = (uint16_t)(580 + draw(&seed, 260));
        pool[i].floating = draw(&seed, 5) == 0;
        face += pool[i].balance;
    }
    for (int s = 0; s < SCENARIOS; s++) {
        int64_t owed[TRANCHES];
        int market = 450;
        memcpy(live, pool, sizeof live);
        for (int t = 0; t < TRANCHES; t++) owed[t] = face * share[t] / 100;
        for (int m = 0; m < MONTHS; m++) {
            market += (int)draw(&seed, 41) - 20 + (450 - market) / 40;
            struct cash cash = service(live, live + LOANS, market);
            losses += cash.lost;
            for (int t = 0; t < TRANCHES; t++) {
                owed[t] += monthly(owed[t], coupon_bp[t]);
                int64_t paid = cash.collected < owed[t] ? cash.collected : owed[t];
                owed[t] -= paid;
                cash.collected -= paid;
                checksum = checksum * 33 + (uint64_t)paid;
            }
        }
        unpaid += owed[TRANCHES - 1];
    }
    printf("mean loss %" PRId64 "\nmean junior shortfall %" PRId64 "\n", losses / SCENARIOS, unpaid / SCENARIOS);
    printf("checksum %016" PRIx64 "\n", checksum);
    return 0;
}
