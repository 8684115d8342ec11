// Computes steady heads in a pumped aquifer with preconditioned conjugate gradients on a CSR matrix.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int rows;
    int *row_start, *column;
    double *value;
} SparseMatrix;

typedef struct {
    int nx, ny, wells, max_iterations;
    double river_head, pump_rate, tolerance;
} Aquifer;

static void *allocate(size_t count, size_t size) {
    void *p = calloc(count, size);
    if (!p) exit(1);
    return p;
}

static uint32_t next_random(uint64_t *state) {
    *state = *state * 2862933555777941757u + 3037000493u;
    return (uint32_t)(*state >> 32);
}

// The diagonal is stored last in each row; the river runs along the western edge.
static SparseMatrix assemble(const Aquifer *aq, const double *transmissivity, double *rhs) {
    static const int di[4] = {0, -1, 1, 0}, dj[4] = {-1, 0, 0, 1};
    int n = aq->nx * aq->ny, used = 0;
    SparseMatrix m = {n, allocate(n + 1, sizeof(int)), allocate(5 * n, sizeof(int)), allocate(5 * n, sizeof(double))};
    for (int cell = 0; cell < n; cell++) {
        int i = cell % aq->nx, j = cell / aq->nx;
        double own = transmissivity[cell], diagonal = i == 0 ? 2.0 * own : 0.0;
        rhs[cell] += diagonal * aq->river_head;
        for (int side = 0; side < 4; side++) {
            int ni = i + di[side], nj = j + dj[side];
            if (ni < 0 || nj < 0 || ni >= aq->nx || nj >= aq->ny) continue;
            double other = transmissivity[nj * aq->nx + ni];
            double conductance = 2.0 * own * other / (own + other);
            m.column[used] = nj * aq->nx + ni;
            m.value[used++] = -conductance;
            diagonal += conductance;
        }
        m.column[used] = cell;
        m.value[used++] = diagonal;
        m.row_start[cell + 1] = used;
    }
    return m;
}

static void multiply(const SparseMatrix *m, const double *x, double *y) {
    for (int row = 0; row < m->rows; row++) {
        double sum = 0.0;
        for (int k = m->row_start[row]; k < m->row_start[row + 1]; k++) sum += m->value[k] * x[m->column[k]];
        y[row] = sum;
    }
}

static double dot(int n, const double *a, const double *b) {
    double sum = 0.0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

static void axpy(int n, double alpha, const double *x, double *y) {
    for (int i = 0; i < n; i++) y[i] += alpha * x[i];
}

// Starts from x = 0 and overwrites the right-hand side with the residual.
static int solve(const Aquifer *aq, const SparseMatrix *m, double *r, double *x) {
    int n = m->rows, converged = 0;
    double *work = allocate(4 * (size_t)n, sizeof *work);
    double *scale = work, *z = work + n, *p = work + 2 * n, *ap = work + 3 * n;
    for (int i = 0; i < n; i++) {
        scale[i] = 1.0 / m->value[m->row_start[i + 1] - 1];
        p[i] = z[i] = scale[i] * r[i];
    }
    double rho = dot(n, r, z), target = rho * aq->tolerance * aq->tolerance;
    for (int iteration = 0; iteration < aq->max_iterations && !converged; iteration++) {
        multiply(m, p, ap);
        double alpha = rho / dot(n, p, ap);
        axpy(n, alpha, p, x);
        axpy(n, -alpha, ap, r);
        for (int i = 0; i < n; i++) z[i] = scale[i] * r[i];
        double next_rho = dot(n, r, z), beta = next_rho / rho;
        for (int i = 0; i < n; i++) p[i] = z[i] + beta * p[i];
        rho = next_rho;
        converged = rho < target;
    }
    free(work);
    return converged;
}

int main(void) {
    Aquifer aq = {.nx = 170, .ny = 130, .wells = 14, .max_iterations = 5000,
                  .river_head = 50.0, .pump_rate = 150.0, .tolerance = 1e-11};
    int n = aq.nx * aq.ny;
    double *transmissivity = allocate(n, sizeof(double));
    double *rhs = allocate(n, sizeof(double)), *head = allocate(n, sizeof(double));
    uint64_t rng = 1856;
    for (int i = 0; i < n; i++) transmissivity[i] = 40.0 * exp(3.0 * next_random(&rng) / 4294967296.0);
    for (int w = 0; w < aq.wells; w++) rhs[next_random(&rng) % n] -= aq.pump_rate;

    SparseMatrix m = assemble(&aq, transmissivity, rhs);
    int converged = solve(&aq, &m, rhs, head);
    double lowest = head[0], sum = 0.0;
    for (int i = 0; i < n; i++) {
        sum += head[i];
        if (head[i] < lowest) lowest = head[i];
    }
    printf("%s: mean head %.4f m, lowest %.4f m\n", converged ? "converged" : "stalled", sum / n, lowest);
    free(m.row_start);
    free(m.column);
    free(m.value);
    free(transmissivity);
    free(rhs);
    free(head);
    return 0;
}
