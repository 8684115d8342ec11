// Develops a Bayer mosaic: black level, edge-directed demosaicing, white balance, vignette removal,
// a colour matrix and a tone curve, written as planar or interleaved channels.

struct Sensor {
    int width, pitch, bits;
    int redX, redY;
    float black;
};

struct Development {
    float whiteBalance[3];
    float matrix[9];
    float vignette;
    bool planar;
};

#define CURVE_SIZE 256

uniform Sensor gSensor = {256, 272, 12, 1, 0, 64.0f};
uniform Development gDevelopment = {
    {1.9f, 1.0f, 1.5f}, {1.6f, -0.45f, -0.15f, -0.2f, 1.45f, -0.25f, 0.05f, -0.5f, 1.45f}, 0.35f, true};

static inline int Mirror(int v, uniform int size) {
    v = abs(v);
    return v >= size ? 2 * size - 2 - v : v;
}

static inline float Raw(const uniform uint16 data[], uniform int height, int x, int y) {
    uniform int white = (1 << gSensor.bits) - 1;
    int code = data[Mirror(y, height) * gSensor.pitch + Mirror(x, gSensor.width)] & white;
    return max(code - gSensor.black, 0.0f);
}

static inline float ApplyCurve(const uniform float curve[], float v) {
    float at = clamp(v, 0.0f, 1.0f) * (CURVE_SIZE - 1);
    int i = min((int)at, CURVE_SIZE - 2);
    return curve[i] + (at - i) * (curve[i + 1] - curve[i]);
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    const uniform uint16 *uniform data = (const uniform uint16 *uniform)src;
    const uniform Development *uniform dev = &gDevelopment;
    const uniform int width = gSensor.width;
    const uniform int height = n / width;
    const uniform int pixelStep = dev->planar ? 1 : 4, channelStep = dev->planar ? n : 1;
    const uniform float normalize = 0.5f / ((1 << gSensor.bits) - 1 - gSensor.black);
    uniform float curve[CURVE_SIZE];
    foreach (i = 0 ... CURVE_SIZE) {
        float v = (float)i / (CURVE_SIZE - 1);
        curve[i] = 1.3f * v / (v + 0.3f);
    }
    foreach (y = 0 ... height, x = 0 ... width) {
        float center = Raw(data, height, x, y);
        float west = Raw(data, height, x - 1, y), east = Raw(data, height, x + 1, y);
        float north = Raw(data, height, x, y - 1), south = Raw(data, height, x, y + 1);
        float across = 0.5f * (west + east), along = 0.5f * (north + south);
        bool redRow = (y & 1) == gSensor.redY, redColumn = (x & 1) == gSensor.redX;
        float rgb[3];
        if (redRow != redColumn) {
            rgb[0] = redRow ? across : along;
            rgb[1] = center;
            rgb[2] = redRow ? along : across;
        } else {
            float diagonal = 0.25f * (Raw(data, height, x - 1, y - 1) + Raw(data, height, x + 1, y - 1) +
                                      Raw(data, height, x - 1, y + 1) + Raw(data, height, x + 1, y + 1));
            rgb[0] = redRow ? center : diagonal;
            rgb[1] = abs(west - east) < abs(north - south) ? across : along;
            rgb[2] = redRow ? diagonal : center;
        }
        float u = 2.0f * x / width - 1.0f, v = 2.0f * y / height - 1.0f;
        float gain = normalize * (1.0f + dev->vignette * (u * u + v * v));
        for (uniform int c = 0; c < 3; ++c)
            rgb[c] *= gain * dev->whiteBalance[c];
        int at = (y * width + x) * pixelStep;
        for (uniform int c = 0; c < 3; ++c) {
            float mixed = dev->matrix[3 * c] * rgb[0] + dev->matrix[3 * c + 1] * rgb[1] +
                          dev->matrix[3 * c + 2] * rgb[2];
            dst[at + c * channelStep] = ApplyCurve(curve, mixed);
        }
        dst[at + 3 * channelStep] = 1.0f;
    }
}
