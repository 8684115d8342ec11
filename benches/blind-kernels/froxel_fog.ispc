// Integrates height fog lit by point and spot lights along each view ray up to the scene depth,
// and writes the in-scattered light and the transmittance.

typedef float<3> vec3;

struct Light {
    vec3 position, direction, color;
    float range, cosInner, cosOuter;
    bool spot;
};

struct FogSettings {
    int width, slices, lightCount;
    float density, heightFalloff, anisotropy;
    float farPlane, tanHalfFov;
};

#define MAX_LIGHTS 16

uniform FogSettings gFog = {160, 12, 4, 0.12f, 0.25f, 0.4f, 24.0f, 0.6f};

static inline float Dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline float SmoothStep(uniform float low, uniform float high, float x) {
    float t = clamp((x - low) / (high - low), 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

static inline float HenyeyGreenstein(uniform float g, float cosTheta) {
    float d = 1.0f + g * g - 2.0f * g * cosTheta;
    return (1.0f - g * g) / (12.566371f * d * sqrt(d));
}

static float Irradiance(const uniform Light &light, vec3 point, vec3 view, uniform float g) {
    vec3 toLight = light.position - point;
    float distSq = Dot(toLight, toLight);
    if (distSq >= light.range * light.range)
        return 0.0f;
    toLight = toLight * rsqrt(distSq + 1e-6f);
    float window = 1.0f - distSq / (light.range * light.range);
    float falloff = window * window / (1.0f + distSq);
    if (light.spot)
        falloff *= SmoothStep(light.cosOuter, light.cosInner, -Dot(toLight, light.direction));
    return falloff * HenyeyGreenstein(g, Dot(toLight, view));
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    const uniform FogSettings &fog = gFog;
    const uniform int height = n / 4 / fog.width;
    uniform Light lights[MAX_LIGHTS];
    for (uniform int l = 0; l < fog.lightCount; ++l) {
        const uniform float *uniform p = src + 8 * l;
        uniform vec3 position = {10.0f * p[0] - 5.0f, 1.0f + 3.0f * p[1], 3.0f + 12.0f * p[2]};
        uniform vec3 down = {0.0f, -1.0f, 0.0f};
        uniform vec3 color = {p[3], p[4], p[5]};
        lights[l].position = position;
        lights[l].direction = down;
        lights[l].color = color * 60.0f;
        lights[l].range = 5.0f + 5.0f * p[6];
        lights[l].cosInner = 0.85f;
        lights[l].cosOuter = 0.55f;
        lights[l].spot = p[7] > 0.5f;
    }
    foreach_tiled (y = 0 ... height, x = 0 ... fog.width) {
        int pixel = y * fog.width + x;
        uniform float scale = 2.0f * fog.tanHalfFov / height;
        vec3 view = {(x + 0.5f - 0.5f * fog.width) * scale, (0.5f * height - y - 0.5f) * scale, 1.0f};
        view = view * rsqrt(Dot(view, view));
        float sceneDepth = fog.farPlane * (0.3f + 0.7f * src[n + pixel]);
        vec3 scattered = {0.0f, 0.0f, 0.0f};
        float transmittance = 1.0f, start = 0.0f;
        for (int slice = 1; slice <= fog.slices && start < sceneDepth; ++slice) {
            float t = (float)slice / fog.slices;
            float end = min(fog.farPlane * t * t, sceneDepth);
            vec3 point = view * (0.5f * (start + end));
            float absorbed = 1.0f - exp(-fog.density * exp(-fog.heightFalloff * point.y) * (end - start));
            for (uniform int l = 0; l < fog.lightCount; ++l) {
                vec3 color = lights[l].color;
                scattered += color * (Irradiance(lights[l], point, view, fog.anisotropy) * absorbed * transmittance);
            }
            transmittance *= 1.0f - absorbed;
            if (transmittance < 1e-3f)
                break;
            start = end;
        }
        dst[4 * pixel] = scattered.x;
        dst[4 * pixel + 1] = scattered.y;
        dst[4 * pixel + 2] = scattered.z;
        dst[4 * pixel + 3] = transmittance;
    }
    foreach (i = 4 * height * fog.width ... 4 * n)
        dst[i] = 0.0f;
}
