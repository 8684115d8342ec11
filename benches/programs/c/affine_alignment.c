// Scores protein sequences against a query by local alignment with affine gap penalties.
#include <stdint.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
enum { QUERY = 350, TARGETS = 180, GAP_OPEN = 11, GAP_EXTEND = 1 };
static int8_t substitution[20][20];
static uint32_t state = 2463534242u;

static uint32_t next(void) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

static int align(const uint8_t *query, const uint8_t *target, int length) {
    int h[QUERY] = {0}, e[QUERY] = {0}, best = 0;
    for (int i = 0; i < length; i++) {
        const int8_t *row = substitution[target[i]];
        int diagonal = 0, left = 0, f = 0;
        for (int j = 0; j < QUERY; j++) {
            e[j] = MAX(e[j] - GAP_EXTEND, h[j] - GAP_OPEN);
            f = MAX(f - GAP_EXTEND, left - GAP_OPEN);
            int score = MAX(diagonal + row[query[j]], 0);
            score = MAX(score, MAX(e[j], f));
            diagonal = h[j];
            h[j] = left = score;
            if (score > best) best = score;
        }
    }
    return best;
}

int main(void) {
    uint8_t query[QUERY], target[600];
    for (int a = 0; a < 20; a++)
        for (int b = 0; b < a; b++) substitution[a][b] = substitution[b][a] = (int)(next() % 6) - 4;
    for (int a = 0; a < 20; a++) substitution[a][a] = 6;
    for (int j = 0; j < QUERY; j++) query[j] = next() % 20;
    long total = 0;
    for (int t = 0; t < TARGETS; t++) {
        int length = 100 + next() % 500;
        for (int i = 0; i < length; i++) target[i] = next() % 4 ? next() % 20 : query[i % QUERY];
        total += align(query, target, length);
    }
    printf("%ld\n", total);
    return 0;
}
