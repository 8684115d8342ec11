// Renders a pyramid of spheres, shaded by how much of the sky each point sees, into ambient_occlusion.bmp.
//
//     lanewright run examples/ambient_occlusion.ispc
//
// Each row of the picture is a task, and the pixels of a row share out the lanes of the gang.

#define WIDTH 640
#define HEIGHT 400
#define SAMPLES 256
#define LAYERS 3
#define SPHERES (LAYERS * (LAYERS + 1) * (2 * LAYERS + 1) / 6)
#define RADIUS 0.5f
#define FAR 1e30f

typedef float<3> Vector;

static inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vector normalize(Vector a) { return a * rsqrt(dot(a, a)); }

static inline Vector vector(float x, float y, float z) {
    Vector result = {x, y, z};
    return result;
}

static inline Vector cross(Vector a, Vector b) {
    return vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

struct Hit {
    float distance;
    Vector normal;
};

// The nearest of the floor and the spheres, along a direction of length 1.
static inline Hit trace(const uniform Vector centres[], Vector origin, Vector direction) {
    Hit hit;
    hit.distance = direction.y < 0.0f ? -origin.y / direction.y : FAR;
    hit.normal = vector(0.0f, 1.0f, 0.0f);
    for (uniform int i = 0; i < SPHERES; ++i) {
        Vector offset = origin - centres[i];
        float along = dot(offset, direction);
        float discriminant = along * along - dot(offset, offset) + RADIUS * RADIUS;
        if (discriminant > 0.0f) {
            float distance = -along - sqrt(discriminant);
            if (distance > 0.0f && distance < hit.distance) {
                hit.distance = distance;
                hit.normal = (offset + direction * distance) * (1.0f / RADIUS);
            }
        }
    }
    return hit;
}

// A random point on the unit sphere, added to the normal, favours directions as a matte surface does.
static inline Vector scatter(Vector normal, varying RNGState *uniform state) {
    float height = 2.0f * frandom(state) - 1.0f;
    float sine, cosine;
    sincos(2.0f * PI * frandom(state), &sine, &cosine);
    float radius = sqrt(1.0f - height * height);
    return normalize(normal * 1.001f + vector(radius * cosine, height, radius * sine));
}

task void render_row(const uniform Vector centres[], uniform uint8 pixels[]) {
    const Vector eye = vector(3.6f, 2.6f, 5.6f);
    const Vector forward = normalize(vector(0.0f, 0.9f, 0.0f) - eye);
    const Vector right = normalize(cross(forward, vector(0.0f, 1.0f, 0.0f)));
    const Vector up = cross(right, forward);
    uniform int row = taskIndex;
    RNGState state;
    seed_rng(&state, (uint32)(row * programCount + programIndex + 1) * 2654435761u);

    foreach (column = 0 ... WIDTH) {
        int escaped = 0;
        for (uniform int sample = 0; sample < SAMPLES; ++sample) {
            float x = (column + frandom(&state) - WIDTH / 2) / HEIGHT;
            float y = (row + frandom(&state) - HEIGHT / 2) / HEIGHT;
            Vector direction = normalize(forward * 1.8f + right * x + up * y);
            Hit hit = trace(centres, eye, direction);
            if (hit.distance == FAR) {
                ++escaped;
                continue;
            }
            Vector point = eye + direction * hit.distance + hit.normal * 1e-3f;
            Vector bounce = scatter(hit.normal, &state);
            if (bounce.y > 0.0f && trace(centres, point, bounce).distance == FAR)
                ++escaped;
        }
        for (uniform int channel = 0; channel < 3; ++channel)
            pixels[3 * (row * WIDTH + column) + channel] = (uint8)float_to_srgb8(0.95f * escaped / SAMPLES);
    }
}

extern "C" void *uniform fopen(const uniform int8 *uniform path, const uniform int8 *uniform mode);
extern "C" uniform uint64 fwrite(void *uniform data, uniform uint64 size, uniform uint64 count, void *uniform file);
extern "C" uniform int fclose(void *uniform file);

static uniform bool write_bitmap(uniform uint8 pixels[]) {
    // The language has no strings.
    uniform int8 path[] = {97,  109, 98,  105, 101, 110, 116, 95, 111, 99,  99,
                           108, 117, 115, 105, 111, 110, 46,  98, 109, 112, 0};
    uniform int8 mode[] = {119, 98, 0};
    uniform uint8 signature[] = {66, 77};
    uniform uint32 header[13] = {54 + 3 * WIDTH * HEIGHT, 0, 54, 40, WIDTH, HEIGHT, 1 | 24 << 16};
    void *uniform file = fopen(path, mode);
    if (file == NULL)
        return false;
    uniform uint64 parts = fwrite(signature, 2, 1, file);
    parts += fwrite(header, 52, 1, file);
    parts += fwrite(pixels, 3 * WIDTH * HEIGHT, 1, file);
    return fclose(file) == 0 && parts == 3;
}

export uniform int main() {
    uniform Vector centres[SPHERES];
    uniform int count = 0;
    for (uniform int side = LAYERS; side > 0; --side) {
        for (uniform int i = 0; i < side * side; ++i) {
            centres[count].x = RADIUS * (2 * (i % side) - side + 1);
            centres[count].y = RADIUS * (1.0f + sqrt(2.0f) * (LAYERS - side));
            centres[count].z = RADIUS * (2 * (i / side) - side + 1);
            ++count;
        }
    }

    uniform uint8 *uniform pixels = uniform new uniform uint8[3 * WIDTH * HEIGHT];
    launch[HEIGHT] render_row(centres, pixels);
    sync;
    uniform bool written = write_bitmap(pixels);
    delete[] pixels;
    if (written)
        print("wrote ambient_occlusion.bmp\n");
    else
        print("cannot write ambient_occlusion.bmp\n");
    return written ? 0 : 1;
}
