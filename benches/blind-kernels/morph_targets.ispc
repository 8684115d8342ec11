// Adds weighted, quantized morph targets to an interleaved vertex buffer, renormalizes the normals
// and moves the result to world space.

typedef float<3> vec3;

enum DeltaFormat { DELTA_FLOAT32, DELTA_SNORM16, DELTA_SNORM8 };

struct VertexLayout {
    int stride, position, normal, uv;
};

struct MorphTarget {
    const uniform uint8 *deltas;
    DeltaFormat format;
    int strideBytes;
    float weight;
};

#define MAX_TARGETS 8

uniform VertexLayout gLayout = {8, 0, 3, 6};
uniform int gTargetCount = 5;
uniform DeltaFormat gFormats[MAX_TARGETS] = {DELTA_SNORM16, DELTA_SNORM16, DELTA_FLOAT32, DELTA_SNORM8,
                                             DELTA_SNORM16, DELTA_SNORM8,  DELTA_SNORM8,  DELTA_FLOAT32};
uniform float gToWorld[3][4] = {{0.8f, 0.0f, 0.6f, 2.0f}, {0.0f, 1.0f, 0.0f, 1.0f}, {-0.6f, 0.0f, 0.8f, 3.0f}};

static inline vec3 Vec3(float x, float y, float z) {
    vec3 v = {x, y, z};
    return v;
}

static inline vec3 ReadDelta(const uniform MorphTarget &t, int vertex, uniform int first) {
    const uniform uint8 *p = t.deltas + vertex * t.strideBytes;
    if (t.format == DELTA_SNORM16) {
        const uniform int16 *s = (const uniform int16 *)p + first;
        return Vec3(s[0], s[1], s[2]) * (1.0f / 32767.0f);
    } else if (t.format == DELTA_SNORM8) {
        const uniform int8 *s = (const uniform int8 *)p + first;
        return Vec3(s[0], s[1], s[2]) * (1.0f / 127.0f);
    }
    const uniform float *f = (const uniform float *)p + first;
    return Vec3(f[0], f[1], f[2]);
}

static inline void StoreTransformed(uniform float out[], int at, vec3 v, uniform float w) {
    for (uniform int r = 0; r < 3; ++r)
        out[at + r] = gToWorld[r][0] * v.x + gToWorld[r][1] * v.y + gToWorld[r][2] * v.z + gToWorld[r][3] * w;
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    const uniform VertexLayout layout = gLayout;
    const uniform int vertexCount = 4 * n / layout.stride;
    uniform MorphTarget targets[MAX_TARGETS];
    for (uniform int t = 0; t < gTargetCount; ++t) {
        targets[t].deltas = (const uniform uint8 *uniform)(src + t * (n / 16));
        targets[t].format = gFormats[t];
        targets[t].strideBytes = gFormats[t] == DELTA_FLOAT32 ? 24 : gFormats[t] == DELTA_SNORM16 ? 12 : 6;
        targets[t].weight = 0.02f + 0.1f * src[t];
    }

    foreach (v = 0 ... vertexCount) {
        int base = v * layout.stride;
        int p = base + layout.position, q = base + layout.normal;
        vec3 position = Vec3(src[p], src[p + 1], src[p + 2]);
        vec3 normal = Vec3(src[q], src[q + 1], src[q + 2]);
        for (uniform int t = 0; t < gTargetCount; ++t) {
            if (abs(targets[t].weight) < 1e-3f)
                continue;
            position += ReadDelta(targets[t], v, 0) * targets[t].weight;
            normal += ReadDelta(targets[t], v, 3) * targets[t].weight;
        }
        float lengthSq = normal.x * normal.x + normal.y * normal.y + normal.z * normal.z;
        if (lengthSq > 1e-8f)
            normal = normal * rsqrt(lengthSq);
        else
            normal = Vec3(0.0f, 0.0f, 1.0f);
        StoreTransformed(dst, p, position, 1.0f);
        StoreTransformed(dst, q, normal, 0.0f);
        if (layout.uv >= 0) {
            dst[base + layout.uv] = src[base + layout.uv];
            dst[base + layout.uv + 1] = 1.0f - src[base + layout.uv + 1];
        }
    }
}
