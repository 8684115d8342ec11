// Computes a gradient-boosted ensemble of histogram regression trees and its held-out error.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEATURES = 14, BINS = 32, DEPTH = 4, LEAVES = 1 << DEPTH };

typedef struct {
    int rounds, min_leaf;
    float learning_rate, l2;
} Settings;

typedef struct {
    int rows;
    uint8_t (*binned)[FEATURES];
    float *target, *prediction;
} Dataset;

// Nodes are numbered as in a heap, from 1.
typedef struct {
    int feature[LEAVES], threshold[LEAVES];
    float value[LEAVES];
} Tree;

typedef struct {
    double residual;
    int count;
} Bucket;

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1u;
    return (uint32_t)(*state >> 40);
}

static Dataset make_dataset(int rows, uint64_t *rng) {
    Dataset d = {rows, malloc(rows * sizeof *d.binned), malloc(rows * sizeof(float)), calloc(rows, sizeof(float))};
    if (!d.binned || !d.target || !d.prediction) exit(1);
    for (int i = 0; i < rows; i++) {
        uint8_t *x = d.binned[i];
        for (int f = 0; f < FEATURES; f++) x[f] = (uint8_t)(next_random(rng) % BINS);
        int signal = x[0] * x[1] + 2 * (x[2] - 16) * (x[2] - 16) + 11 * x[3] + (x[4] > 20 ? 9 * x[5] : 0);
        d.target[i] = (float)(signal + (int)(next_random(rng) % 128)) / 64.0f;
    }
    return d;
}

static void choose_split(const Settings *s, Bucket histogram[FEATURES][BINS], Tree *tree, int node) {
    Bucket all = {0.0, 0};
    for (int b = 0; b < BINS; b++) {
        all.residual += histogram[0][b].residual;
        all.count += histogram[0][b].count;
    }
    double best = 0.0;
    tree->feature[node] = 0;
    tree->threshold[node] = BINS;
    for (int f = 0; f < FEATURES; f++) {
        Bucket left = {0.0, 0};
        for (int b = 0; b < BINS - 1; b++) {
            left.residual += histogram[f][b].residual;
            left.count += histogram[f][b].count;
            Bucket right = {all.residual - left.residual, all.count - left.count};
            if (left.count < s->min_leaf || right.count < s->min_leaf) continue;
            double gain = left.residual * left.residual / (left.count + s->l2) +
                          right.residual * right.residual / (right.count + s->l2);
            if (gain > best) {
                best = gain;
                tree->feature[node] = f;
                tree->threshold[node] = b;
            }
        }
    }
}

static int descend(const Tree *tree, int node, const uint8_t *x) {
    return 2 * node + (x[tree->feature[node]] > tree->threshold[node]);
}

static void fit_tree(const Settings *s, const Dataset *d, int *node_of, Tree *tree) {
    Bucket histogram[LEAVES / 2][FEATURES][BINS], leaf[LEAVES] = {{0.0, 0}};
    for (int i = 0; i < d->rows; i++) node_of[i] = 1;
    for (int first = 1; first < LEAVES; first *= 2) {
        memset(histogram, 0, first * sizeof histogram[0]);
        for (int i = 0; i < d->rows; i++) {
            float residual = d->target[i] - d->prediction[i];
            for (int f = 0; f < FEATURES; f++) {
                Bucket *bucket = &histogram[node_of[i] - first][f][d->binned[i][f]];
                bucket->residual += residual;
                bucket->count++;
            }
        }
        for (int k = 0; k < first; k++) choose_split(s, histogram[k], tree, first + k);
        for (int i = 0; i < d->rows; i++) node_of[i] = descend(tree, node_of[i], d->binned[i]);
    }
    for (int i = 0; i < d->rows; i++) {
        leaf[node_of[i] - LEAVES].residual += d->target[i] - d->prediction[i];
        leaf[node_of[i] - LEAVES].count++;
    }
    for (int k = 0; k < LEAVES; k++)
        tree->value[k] = (float)(s->learning_rate * leaf[k].residual / (leaf[k].count + s->l2));
}

// Adds the tree to the predictions and returns their root-mean-square error.
static double apply_tree(const Tree *tree, Dataset *d) {
    double squares = 0.0;
    for (int i = 0; i < d->rows; i++) {
        int node = 1;
        for (int level = 0; level < DEPTH; level++) node = descend(tree, node, d->binned[i]);
        d->prediction[i] += tree->value[node - LEAVES];
        double error = d->target[i] - d->prediction[i];
        squares += error * error;
    }
    return sqrt(squares / d->rows);
}

static void free_dataset(Dataset *d) {
    free(d->binned);
    free(d->target);
    free(d->prediction);
}

int main(void) {
    Settings settings = {.rounds = 70, .min_leaf = 40, .learning_rate = 0.2f, .l2 = 1.0f};
    uint64_t rng = 1999;
    Dataset train = make_dataset(36000, &rng), test = make_dataset(9000, &rng);
    int *node_of = malloc(train.rows * sizeof *node_of);
    if (!node_of) return 1;
    double train_error = 0.0, test_error = 0.0;
    for (int round = 0; round < settings.rounds; round++) {
        Tree tree;
        fit_tree(&settings, &train, node_of, &tree);
        train_error = apply_tree(&tree, &train);
        test_error = apply_tree(&tree, &test);
    }
    printf("rmse: training %.3f, held out %.3f\n", train_error, test_error);
    free_dataset(&train);
    free_dataset(&test);
    free(node_of);
    return 0;
}
