// Finds each particle's deepest contact with a list of spheres, capsules, boxes and planes,
// and writes the contact normal and the depth.

struct Vec3 {
    float x, y, z;
};

enum ShapeType { SHAPE_SPHERE, SHAPE_CAPSULE, SHAPE_BOX, SHAPE_PLANE };

struct Shape {
    ShapeType type;
    Vec3 center, axis; // a box keeps its half extents in axis
    float radius;
    uint32 channels;
};

struct Particle {
    Vec3 position;
    float size;
};

struct Contact {
    Vec3 normal;
    float depth;
};

#define MAX_SHAPES 32

uniform int gShapeCount = 9;
uniform float gContactOffset = 0.02f;

static inline Vec3 Make(float x, float y, float z) {
    Vec3 v = {x, y, z};
    return v;
}
static inline Vec3 operator-(Vec3 a, Vec3 b) { return Make(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline Vec3 operator*(Vec3 a, float s) { return Make(a.x * s, a.y * s, a.z * s); }
static inline float Dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static float SignedDistance(const uniform Shape &shape, Vec3 point, Vec3 &normal) {
    Vec3 axis = shape.axis, center = shape.center;
    Vec3 d = point - center;
    switch (shape.type) {
    case SHAPE_PLANE:
        normal = Make(0.0f, 1.0f, 0.0f);
        return point.y - shape.radius;
    case SHAPE_CAPSULE:
        d = d - axis * clamp(Dot(d, axis) / Dot(axis, axis), -1.0f, 1.0f);
        break;
    case SHAPE_BOX:
        d = d - Make(clamp(d.x, -axis.x, axis.x), clamp(d.y, -axis.y, axis.y), clamp(d.z, -axis.z, axis.z));
        break;
    default:
        break;
    }
    float length = sqrt(Dot(d, d));
    if (length < 1e-5f) {
        normal = Make(0.0f, 1.0f, 0.0f);
        return -shape.radius;
    }
    normal = d * (1.0f / length);
    return length - shape.radius;
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    uniform Shape shapes[MAX_SHAPES];
    for (uniform int s = 0; s < gShapeCount; ++s) {
        const uniform float *uniform p = src + 8 * s;
        uniform Vec3 center = {p[0], p[1], p[2]};
        uniform Vec3 axis = {0.02f + 0.15f * p[3], 0.02f + 0.15f * p[4], 0.02f + 0.15f * p[5]};
        shapes[s].type = s == 0 ? SHAPE_PLANE : (uniform ShapeType)((uniform int)(p[7] * 3.0f));
        shapes[s].center = center;
        shapes[s].axis = axis;
        shapes[s].radius = 0.03f + 0.1f * p[6];
        shapes[s].channels = s % 4 == 3 ? 0x3 : 0xf;
    }
    const uniform Particle *uniform particles = (const uniform Particle *uniform)src;
    uniform Contact *uniform contacts = (uniform Contact *uniform)dst;
    foreach (i = 0 ... n) {
        Particle particle = particles[i];
        uint32 channel = 1 << (i & 3);
        Contact best = {{0.0f, 0.0f, 0.0f}, 0.0f};
        for (uniform int s = 0; s < gShapeCount; ++s) {
            if ((shapes[s].channels & channel) != 0) {
                Vec3 normal;
                float distance = SignedDistance(shapes[s], particle.position, normal);
                float depth = gContactOffset + 0.03f * particle.size - distance;
                if (depth > best.depth) {
                    best.normal = normal;
                    best.depth = depth;
                }
            }
        }
        contacts[i] = best;
    }
}
