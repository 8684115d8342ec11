// Counts rainflow cycles in strain-rosette records on each cutting plane and sums the fatigue damage.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SAMPLES 300000
#define PLANES 90
#define CLASSES 64

typedef struct {
    int xx, yy, xy;
} Strain;

static void resolve(const Strain *in, size_t n, double angle, int *out) {
    int c = (int)lround(1024 * cos(2 * angle)), s = (int)lround(1024 * sin(2 * angle));
    for (size_t i = 0; i < n; i++)
        out[i] = (in[i].xx + in[i].yy) / 2 + ((in[i].xx - in[i].yy) * c + in[i].xy * s) / 2048;
}

// Keeps only the reversals larger than the gate, in place.
static size_t turning_points(int *v, size_t n, int gate) {
    size_t kept = 0;
    int extreme = v[0], direction = 1;
    for (size_t i = 1; i < n; i++) {
        int move = (v[i] - extreme) * direction;
        if (move > 0) {
            extreme = v[i];
        } else if (-move > gate) {
            v[kept++] = extreme;
            extreme = v[i];
            direction = -direction;
        }
    }
    return kept;
}

static void count_cycles(int *v, size_t n, unsigned matrix[CLASSES][CLASSES]) {
    size_t top = 0;
    for (size_t i = 0; i < n; i++) {
        v[top++] = v[i];
        while (top >= 4) {
            int *p = v + top - 4, inner = abs(p[1] - p[2]);
            if (inner > abs(p[0] - p[1]) || inner > abs(p[2] - p[3])) break;
            int range = inner / 32, mean = abs(p[1] + p[2]) / 64;
            matrix[range < CLASSES ? range : CLASSES - 1][mean < CLASSES ? mean : CLASSES - 1]++;
            p[1] = p[3];
            top -= 2;
        }
    }
}

int main(void) {
    Strain *record = malloc(SAMPLES * sizeof *record), now = {0, 0, 0};
    int *work = malloc(SAMPLES * sizeof *work), worst_plane = 0;
    if (!record || !work) return 1;
    unsigned long long seed = 1968, checksum = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        seed = seed * 6364136223846793005ull + 1;
        now.xx += (int)(seed >> 56) - 128 - now.xx / 16;
        now.yy += (int)(seed >> 48 & 127) - 64 - now.yy / 8;
        now.xy += (int)(seed >> 40 & 255) - 128 + (now.xx - 2 * now.xy) / 16;
        record[i] = now;
    }
    double worst = 0;
    for (int plane = 0; plane < PLANES; plane++) {
        unsigned matrix[CLASSES][CLASSES] = {{0}};
        resolve(record, SAMPLES, plane * 3.141592653589793 / PLANES, work);
        count_cycles(work, turning_points(work, SAMPLES, 20), matrix);
        double damage = 0;
        for (int r = 0; r < CLASSES; r++)
            for (int m = 0; m < CLASSES; m++) {
                double amplitude = (r + 0.5) * 16 / (1 - m / 200.0);
                damage += matrix[r][m] * amplitude * amplitude * amplitude / 2e13;
                checksum = checksum * 37 + matrix[r][m];
            }
        if (damage > worst) worst = damage, worst_plane = plane;
    }
    printf("critical plane %d\ndamage %.5f\nchecksum %016llx\n", worst_plane, worst, checksum);
    free(record);
    free(work);
    return 0;
}
