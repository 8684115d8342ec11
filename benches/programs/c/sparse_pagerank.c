// Runs power iteration on a graph in compressed sparse rows.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 400 };

static uint32_t seed = 39;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { NODES = 12000, MAX_EDGES = NODES * 16 };
typedef struct { int rows, *start, *column; float *weight; } Csr;

static void multiply(const Csr *m, const float *x, float *y, float damping) {
    for (int i = 0; i < m->rows; i++) {
        float s = 0;
        for (int e = m->start[i]; e < m->start[i + 1]; e++) s += m->weight[e] * x[m->column[e]];
        y[i] = 1 - damping + damping * s;
    }
}

int main(void) {
    static int start[NODES + 1], column[MAX_EDGES], degree[NODES];
    static float weight[MAX_EDGES], rank[2][NODES];
    int edges = 0;
    for (int i = 0; i < NODES; i++) {
        for (int k = 2 + next() % 14; k > 0; k--) degree[column[edges++] = next() % NODES]++;
        start[i + 1] = edges;
    }
    for (int e = 0; e < edges; e++) weight[e] = 1.0f / degree[column[e]];
    Csr m = {NODES, start, column, weight};
    for (int r = 0; r < ROUNDS; r++) multiply(&m, rank[r & 1], rank[~r & 1], 0.85f);
    double sum = 0;
    for (int i = 0; i < NODES; i++) sum += rank[0][i] * (i % 7);
    printf("%.6g\n", sum);
}
