// Computes the sunlight that reaches the ground under a leaf canopy by ray-triangle tests.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float x, y, z;
} Vec;

typedef struct {
    Vec corner, edge1, edge2;
    float transmittance;
} Leaf;

typedef struct {
    Vec centre;
    float radius;
    int first_leaf, leaf_count;
} Crown;

typedef struct {
    int crown_count, sensors_per_side, sun_positions;
    float plot_size;
    Crown *crowns;
    Leaf *leaves;
} Plot;

static Vec add(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vec sub(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vec scale(Vec a, float s) { return (Vec){a.x * s, a.y * s, a.z * s}; }
static float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec cross(Vec a, Vec b) { return (Vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

static float uniform(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return (float)(*state >> 8) * 0x1p-24f;
}

static Vec random_offset(uint32_t *rng, float extent) {
    float x = uniform(rng), y = uniform(rng), z = uniform(rng);
    return scale((Vec){x - 0.5f, y - 0.5f, z - 0.5f}, 2.0f * extent);
}

static void grow(Plot *plot, int max_leaves, uint32_t rng) {
    int used = 0;
    for (int c = 0; c < plot->crown_count; c++) {
        Crown *crown = &plot->crowns[c];
        crown->centre = random_offset(&rng, 0.6f * plot->plot_size);
        crown->centre.z = 5.0f + 4.0f * uniform(&rng);
        float extent = 1.0f + uniform(&rng), leaf_size = 0.5f;
        crown->radius = sqrtf(3.0f) * (extent + leaf_size);
        crown->first_leaf = used;
        crown->leaf_count = max_leaves / 2 + (int)(rng % (max_leaves / 2));
        for (int i = 0; i < crown->leaf_count; i++) {
            Leaf *leaf = &plot->leaves[used++];
            leaf->corner = add(crown->centre, random_offset(&rng, extent));
            leaf->edge1 = random_offset(&rng, leaf_size);
            leaf->edge2 = random_offset(&rng, leaf_size);
            leaf->transmittance = 0.05f + 0.2f * uniform(&rng);
        }
    }
}

static bool hits_leaf(const Leaf *leaf, Vec origin, Vec direction) {
    Vec p = cross(direction, leaf->edge2);
    float determinant = dot(leaf->edge1, p);
    if (fabsf(determinant) < 1e-7f) return false;
    float inverse = 1.0f / determinant;
    Vec offset = sub(origin, leaf->corner);
    float u = dot(offset, p) * inverse;
    if (u < 0.0f || u > 1.0f) return false;
    Vec q = cross(offset, leaf->edge1);
    float v = dot(direction, q) * inverse;
    return v >= 0.0f && u + v <= 1.0f && dot(leaf->edge2, q) * inverse > 0.0f;
}

static float transmitted(const Plot *plot, Vec origin, Vec direction) {
    float light = 1.0f;
    for (int c = 0; c < plot->crown_count && light > 0.01f; c++) {
        const Crown *crown = &plot->crowns[c];
        Vec to_centre = sub(crown->centre, origin);
        float along = dot(to_centre, direction);
        if (dot(to_centre, to_centre) - along * along > crown->radius * crown->radius) continue;
        const Leaf *leaves = plot->leaves + crown->first_leaf;
        for (int i = 0; i < crown->leaf_count; i++)
            if (hits_leaf(&leaves[i], origin, direction)) light *= leaves[i].transmittance;
    }
    return light;
}

int main(void) {
    const int max_leaves = 240;
    Plot plot = {.crown_count = 45, .sensors_per_side = 64, .sun_positions = 13, .plot_size = 30.0f};
    plot.crowns = malloc(plot.crown_count * sizeof(Crown));
    plot.leaves = malloc((size_t)plot.crown_count * max_leaves * sizeof(Leaf));
    if (!plot.crowns || !plot.leaves) return 1;
    grow(&plot, max_leaves, 19970601);

    int n = plot.sensors_per_side;
    double received = 0.0, open_sky = 0.0, shaded = 0.0;
    for (int s = 0; s < plot.sun_positions; s++) {
        float hour_angle = 2.4f * ((s + 0.5f) / plot.sun_positions - 0.5f);
        Vec sun = {sinf(hour_angle), -0.6f * cosf(hour_angle), 0.8f * cosf(hour_angle)};
        for (int j = 0; j < n; j++) {
            for (int i = 0; i < n; i++) {
                Vec sensor = scale((Vec){(i + 0.5f) / n - 0.5f, (j + 0.5f) / n - 0.5f, 0.0f}, plot.plot_size);
                float light = transmitted(&plot, sensor, sun);
                received += light * sun.z;
                open_sky += sun.z;
                shaded += light < 1.0f;
            }
        }
    }
    printf("light fraction %.3f, shaded fraction %.3f\n", received / open_sky, shaded / (n * n * plot.sun_positions));
    free(plot.crowns);
    free(plot.leaves);
    return 0;
}
