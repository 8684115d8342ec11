// Classifies three-axis accelerometer gestures by banded dynamic time warping against stored templates.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define LEN 96
#define BAND 10
#define KINDS 12
#define TEMPLATES 96
#define QUERIES 450
#define FAR (INT_MAX / 2)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct gesture {
    int kind;
    signed char sample[LEN][3];
};

static int pick(unsigned *s, int n) {
    *s = *s * 1664525u + 1013904223u;
    return (int)((*s >> 16) * (unsigned)n >> 16);
}

static void perform(const struct gesture *ideal, struct gesture *out, unsigned *s) {
    int at = 0;
    out->kind = ideal->kind;
    for (int i = 0; i < LEN; i++) {
        for (int a = 0; a < 3; a++)
            out->sample[i][a] = (signed char)(ideal->sample[MIN(at / 16, LEN - 1)][a] + pick(s, 61) - 30);
        at += 4 + pick(s, 25);
    }
}

static int warp_distance(const struct gesture *p, const struct gesture *q, int give_up) {
    int rows[2][LEN + 1], *above = rows[0], *here = rows[1];
    for (int j = 0; j <= LEN; j++) above[j] = here[j] = FAR;
    above[0] = 0;
    for (int i = 1; i <= LEN; i++) {
        int lo = MAX(1, i - BAND), hi = MIN(LEN, i + BAND), row_best = FAR;
        here[lo - 1] = FAR;
        for (int j = lo; j <= hi; j++) {
            int cost = 0;
            for (int a = 0; a < 3; a++) cost += abs(p->sample[i - 1][a] - q->sample[j - 1][a]);
            here[j] = cost + MIN(above[j - 1], MIN(above[j], here[j - 1]));
            row_best = MIN(row_best, here[j]);
        }
        if (row_best >= give_up) return FAR;
        int *swap = above;
        above = here, here = swap;
    }
    return above[LEN];
}

int main(void) {
    static struct gesture ideal[KINDS], library[TEMPLATES];
    unsigned seed = 981, checksum = 0;
    for (int k = 0; k < KINDS; k++) {
        ideal[k].kind = k;
        for (int a = 0; a < 3; a++)
            for (int i = 0, v = 0; i < LEN; i++) {
                v += pick(&seed, 17) - 8;
                ideal[k].sample[i][a] = (signed char)MAX(-90, MIN(90, v));
            }
    }
    for (int t = 0; t < TEMPLATES; t++) perform(&ideal[t % KINDS], &library[t], &seed);
    int correct = 0;
    for (int n = 0; n < QUERIES; n++) {
        struct gesture query;
        perform(&ideal[pick(&seed, KINDS)], &query, &seed);
        int best = FAR, guess = -1;
        for (int t = 0; t < TEMPLATES; t++) {
            int d = warp_distance(&query, &library[t], best);
            if (d < best) best = d, guess = library[t].kind;
        }
        correct += guess == query.kind;
        checksum = checksum * 101 + (unsigned)best;
    }
    printf("recognised %d of %d\nchecksum %08x\n", correct, QUERIES, checksum);
    return 0;
}
