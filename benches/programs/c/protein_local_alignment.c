// Computes Smith-Waterman scores with affine gaps of one protein against a database.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALPHABET = 20 };

typedef struct {
    int8_t substitution[ALPHABET][ALPHABET];
    int gap_open, gap_extend, report_threshold;
} Scoring;

typedef struct {
    uint8_t *residues;
    int length;
} Sequence;

static int random_below(uint64_t *state, int bound) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (int)((*state >> 33) % (unsigned)bound);
}

static inline int max_int(int a, int b) {
    return a > b ? a : b;
}

static void fill_substitutions(Scoring *scoring, uint64_t *rng) {
    for (int a = 0; a < ALPHABET; a++) {
        scoring->substitution[a][a] = (int8_t)(4 + random_below(rng, 5));
        for (int b = 0; b < a; b++) {
            int score = a / 4 == b / 4 ? random_below(rng, 3) : -1 - random_below(rng, 4);
            scoring->substitution[a][b] = scoring->substitution[b][a] = (int8_t)score;
        }
    }
}

static Sequence random_sequence(int length, uint64_t *rng) {
    Sequence s = {malloc(length), length};
    if (!s.residues) exit(1);
    for (int i = 0; i < length; i++) s.residues[i] = (uint8_t)random_below(rng, ALPHABET);
    return s;
}

// Copies a mutated stretch of the query so that the database holds true homologues.
static void plant_domain(Sequence *target, const Sequence *query, uint64_t *rng) {
    int from = random_below(rng, query->length / 2);
    int to = random_below(rng, target->length / 2);
    while (from < query->length && to < target->length) {
        int event = random_below(rng, 100);
        if (event < 60) target->residues[to] = query->residues[from];
        if (event != 98) from++;
        if (event != 99) to++;
    }
}

static int align(const Scoring *s, const Sequence *query, const Sequence *target, int *score, int *gap) {
    int best = 0;
    for (int j = 0; j < query->length; j++) score[j] = gap[j] = 0;
    for (int i = 0; i < target->length; i++) {
        const int8_t *row = s->substitution[target->residues[i]];
        int diagonal = 0, left = 0, row_gap = 0;
        for (int j = 0; j < query->length; j++) {
            gap[j] = max_int(gap[j] - s->gap_extend, score[j] - s->gap_open);
            row_gap = max_int(row_gap - s->gap_extend, left - s->gap_open);
            int cell = max_int(diagonal + row[query->residues[j]], 0);
            cell = max_int(cell, max_int(gap[j], row_gap));
            diagonal = score[j];
            score[j] = left = cell;
            if (cell > best) best = cell;
        }
    }
    return best;
}

int main(void) {
    const int entries = 750;
    uint64_t rng = 1981;
    Scoring scoring = {.gap_open = 11, .gap_extend = 1, .report_threshold = 80};
    fill_substitutions(&scoring, &rng);
    Sequence query = random_sequence(347, &rng);
    Sequence *database = malloc(entries * sizeof *database);
    int *score = malloc(query.length * sizeof *score), *gap = malloc(query.length * sizeof *gap);
    if (!database || !score || !gap) return 1;
    for (int i = 0; i < entries; i++) {
        database[i] = random_sequence(90 + random_below(&rng, 600), &rng);
        if (random_below(&rng, 12) == 0) plant_domain(&database[i], &query, &rng);
    }

    long total = 0;
    int hits = 0, top_score = 0, top_entry = -1;
    for (int i = 0; i < entries; i++) {
        int result = align(&scoring, &query, &database[i], score, gap);
        total += result;
        hits += result >= scoring.report_threshold;
        if (result > top_score) {
            top_score = result;
            top_entry = i;
        }
    }
    printf("%d hits, best entry %d scores %d, score sum %ld\n", hits, top_entry, top_score, total);
    for (int i = 0; i < entries; i++) free(database[i].residues);
    free(database);
    free(query.residues);
    free(score);
    free(gap);
    return 0;
}
