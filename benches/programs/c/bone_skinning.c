// Deforms a mesh by linear blend skinning for each animation frame and takes its bounding box.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define BONES 40
typedef struct { float x, y, z; } Vec3;
typedef struct { float m[3][4]; } Transform;
typedef struct { Vec3 position; uint8_t bone[4]; float weight[4]; } Vertex;
static uint32_t seed = 1234;

static float uniform(void) { return ((seed = seed * 1664525u + 1013904223u) >> 8) / 16777216.0f; }
static float row_times(const float r[4], Vec3 p) { return r[0] * p.x + r[1] * p.y + r[2] * p.z + r[3]; }

static void skin(Vec3 *out, const Vertex *mesh, size_t count, const Transform *pose) {
    for (size_t i = 0; i < count; i++) {
        Transform blend = {0};
        for (int k = 0; k < 4; k++)
            for (int r = 0; r < 3; r++)
                for (int c = 0; c < 4; c++) blend.m[r][c] += mesh[i].weight[k] * pose[mesh[i].bone[k]].m[r][c];
        Vec3 p = mesh[i].position;
        out[i] = (Vec3){row_times(blend.m[0], p), row_times(blend.m[1], p), row_times(blend.m[2], p)};
    }
}

int main(void) {
    size_t count = 15000;
    Vertex *mesh = malloc(count * sizeof *mesh);
    Vec3 *out = malloc(count * sizeof *out);
    if (!mesh || !out) return 1;
    for (Vertex *v = mesh; v < mesh + count; v++) {
        v->position.x = uniform(), v->position.y = 2 * uniform(), v->position.z = uniform();
        float left = 1;
        for (int k = 0; k < 4; k++) {
            v->bone[k] = (uint8_t)(uniform() * (BONES - 1));
            left -= v->weight[k] = k == 3 ? left : left * uniform();
        }
    }
    double volume = 0;
    for (int frame = 0; frame < 450; frame++) {
        Transform pose[BONES];
        for (int b = 0; b < BONES; b++) {
            float c = cosf(0.001f * frame * b), s = sinf(0.001f * frame * b);
            pose[b] = (Transform){{{c, -s, 0, 0.01f * b}, {s, c, 0, 0}, {0, 0, 1, 0.1f * s}}};
        }
        skin(out, mesh, count, pose);
        Vec3 lo = out[0], hi = out[0];
        for (size_t i = 1; i < count; i++) {
            lo = (Vec3){fminf(lo.x, out[i].x), fminf(lo.y, out[i].y), fminf(lo.z, out[i].z)};
            hi = (Vec3){fmaxf(hi.x, out[i].x), fmaxf(hi.y, out[i].y), fmaxf(hi.z, out[i].z)};
        }
        volume += (hi.x - lo.x) * (hi.y - lo.y) * (hi.z - lo.z);
    }
    printf("%.0f\n", volume);
    free(mesh);
    free(out);
    return 0;
}
