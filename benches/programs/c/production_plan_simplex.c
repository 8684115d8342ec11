// Computes the most profitable product mix under resource limits with the tableau simplex method.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EPSILON 1e-9

typedef struct {
    int resources, products, columns;
    double **row;
    int *basic;
} Tableau;

static double uniform(uint64_t *state) {
    *state = *state * 3935559000370003845u + 2691343689449507681u;
    return (double)(*state >> 11) / 9007199254740992.0;
}

// The last row holds the reduced costs and the last column the right-hand side.
static Tableau make_problem(int resources, int products, uint64_t *rng) {
    Tableau t = {resources, products, products + resources + 1, malloc((resources + 1) * sizeof(double *)),
                 malloc(resources * sizeof(int))};
    if (!t.row || !t.basic) exit(1);
    for (int i = 0; i <= resources; i++) {
        t.row[i] = calloc(t.columns, sizeof(double));
        if (!t.row[i]) exit(1);
    }
    for (int i = 0; i < resources; i++) {
        for (int j = 0; j < products; j++)
            if (uniform(rng) < 0.3) t.row[i][j] = 0.5 + 9.5 * uniform(rng);
        t.row[i][products + i] = 1.0;
        t.row[i][t.columns - 1] = 800.0 + 400.0 * uniform(rng);
        t.basic[i] = products + i;
    }
    for (int j = 0; j < products; j++) t.row[resources][j] = -(20.0 + 10.0 * uniform(rng));
    return t;
}

static void free_tableau(Tableau *t) {
    for (int i = 0; i <= t->resources; i++) free(t->row[i]);
    free(t->row);
    free(t->basic);
}

static int entering_column(const Tableau *t) {
    const double *cost = t->row[t->resources];
    int best = 0;
    for (int j = 1; j < t->columns - 1; j++)
        if (cost[j] < cost[best]) best = j;
    return cost[best] < -EPSILON ? best : -1;
}

static int leaving_row(const Tableau *t, int column) {
    int best = -1;
    double tightest = INFINITY;
    for (int i = 0; i < t->resources; i++) {
        if (t->row[i][column] <= EPSILON) continue;
        double ratio = t->row[i][t->columns - 1] / t->row[i][column];
        if (ratio < tightest) {
            tightest = ratio;
            best = i;
        }
    }
    return best;
}

static void pivot(Tableau *t, int row, int column) {
    double inverse = 1.0 / t->row[row][column];
    for (int j = 0; j < t->columns; j++) t->row[row][j] *= inverse;
    t->row[row][column] = 1.0;
    for (int i = 0; i <= t->resources; i++) {
        double factor = t->row[i][column];
        if (i == row || factor == 0.0) continue;
        for (int j = 0; j < t->columns; j++) t->row[i][j] -= factor * t->row[row][j];
    }
    t->basic[row] = column;
}

static int maximize(Tableau *t, int max_pivots) {
    for (int count = 0; count < max_pivots; count++) {
        int column = entering_column(t);
        if (column < 0) return 1;
        int row = leaving_row(t, column);
        if (row < 0) return 0;
        pivot(t, row, column);
    }
    return 0;
}

int main(void) {
    const int plants = 7;
    uint64_t rng = 1947;
    int solved = 0, products_made = 0;
    double profit = 0.0, top_shadow_price = 0.0;
    for (int plant = 0; plant < plants; plant++) {
        Tableau t = make_problem(120 + 5 * plant, 230 + 11 * plant, &rng);
        if (maximize(&t, 20000)) {
            const double *cost = t.row[t.resources];
            solved++;
            profit += cost[t.columns - 1];
            for (int i = 0; i < t.resources; i++) {
                products_made += t.basic[i] < t.products;
                top_shadow_price = fmax(top_shadow_price, cost[t.products + i]);
            }
        }
        free_tableau(&t);
    }
    printf("%d plants solved, profit %.2f, %d products made, top shadow price %.4f\n", solved, profit,
           products_made, top_shadow_price);
    return 0;
}
