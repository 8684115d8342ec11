// Computes first-arrival travel times through layered rock by fast marching with a binary heap.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define UNREACHED 1e30

typedef struct {
    int nx, nz, shots;
    double spacing;
    float *slowness;
} Survey;

typedef struct {
    double time;
    int node;
} Arrival;

typedef struct {
    Arrival *items;
    int count;
} Heap;

static float jitter(uint32_t *state) {
    *state = *state * 214013u + 2531011u;
    return (float)(*state >> 16) / 65536.0f - 0.5f;
}

static void heap_push(Heap *h, Arrival a) {
    int i = h->count++;
    while (i > 0 && h->items[(i - 1) / 2].time > a.time) {
        h->items[i] = h->items[(i - 1) / 2];
        i = (i - 1) / 2;
    }
    h->items[i] = a;
}

static Arrival heap_pop(Heap *h) {
    Arrival top = h->items[0], last = h->items[--h->count];
    int i = 0;
    for (int child = 1; child < h->count; child = 2 * i + 1) {
        if (child + 1 < h->count && h->items[child + 1].time < h->items[child].time) child++;
        if (last.time <= h->items[child].time) break;
        h->items[i] = h->items[child];
        i = child;
    }
    h->items[i] = last;
    return top;
}

static double time_at(const Survey *s, const double *time, int x, int z) {
    return x < 0 || z < 0 || x >= s->nx || z >= s->nz ? UNREACHED : time[z * s->nx + x];
}

static double eikonal_update(const Survey *s, const double *time, int x, int z) {
    double a = fmin(time_at(s, time, x - 1, z), time_at(s, time, x + 1, z));
    double b = fmin(time_at(s, time, x, z - 1), time_at(s, time, x, z + 1));
    double crossing = s->spacing * s->slowness[z * s->nx + x];
    if (fabs(a - b) >= crossing) return fmin(a, b) + crossing;
    return 0.5 * (a + b + sqrt(2.0 * crossing * crossing - (a - b) * (a - b)));
}

static void march(const Survey *s, int source, double *time, Heap *front) {
    static const int offsets[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    for (int i = 0; i < s->nx * s->nz; i++) time[i] = UNREACHED;
    heap_push(front, (Arrival){0.0, source});
    while (front->count > 0) {
        Arrival next = heap_pop(front);
        if (time[next.node] < UNREACHED) continue;
        time[next.node] = next.time;
        for (int k = 0; k < 4; k++) {
            int x = next.node % s->nx + offsets[k][0], z = next.node / s->nx + offsets[k][1];
            if (x < 0 || z < 0 || x >= s->nx || z >= s->nz || time[z * s->nx + x] < UNREACHED) continue;
            heap_push(front, (Arrival){eikonal_update(s, time, x, z), z * s->nx + x});
        }
    }
}

int main(void) {
    Survey survey = {.nx = 480, .nz = 180, .shots = 13, .spacing = 12.5};
    int nodes = survey.nx * survey.nz;
    survey.slowness = malloc(nodes * sizeof(float));
    double *time = malloc(nodes * sizeof *time);
    Heap front = {malloc(4 * (size_t)nodes * sizeof(Arrival)), 0};
    if (!survey.slowness || !time || !front.items) return 1;

    uint32_t rng = 1909;
    for (int z = 0; z < survey.nz; z++) {
        for (int x = 0; x < survey.nx; x++) {
            int layer = (z + x / 14 + (x > 300 ? 11 : 0)) / 32;
            float velocity = 1600.0f + 520.0f * layer + 150.0f * jitter(&rng);
            survey.slowness[z * survey.nx + x] = 1.0f / velocity;
        }
    }

    double sum = 0.0, latest = 0.0;
    for (int shot = 0; shot < survey.shots; shot++) {
        march(&survey, (2 * shot + 1) * survey.nx / (2 * survey.shots), time, &front);
        for (int x = 0; x < survey.nx; x++) {
            sum += time[x];
            latest = fmax(latest, time[x]);
        }
    }
    printf("mean surface arrival %.4f s, latest %.4f s\n", sum / (survey.shots * survey.nx), latest);
    free(survey.slowness);
    free(time);
    free(front.items);
    return 0;
}
