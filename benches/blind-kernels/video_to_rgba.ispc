// Converts a 4:2:0 video frame (planar or semi-planar, limited or full range) to linear RGBA,
// with bilinear chroma upsampling.

enum ChromaLayout { LAYOUT_I420, LAYOUT_NV12, LAYOUT_NV21 };

struct Plane {
    const uniform uint8 *data;
    int width, height;
    int rowBytes, pixelBytes;
};

struct ColorSpace {
    float kr, kb;
    bool fullRange;
    bool linearize;
};

uniform ChromaLayout gLayout = LAYOUT_NV12;
uniform ColorSpace gColorSpace = {0.2126f, 0.0722f, false, true};
uniform int gFrameWidth = 256;
uniform int gRowPadding = 32;

static inline float Fetch(const uniform Plane &p, int x, uniform int y) {
    x = clamp(x, 0, p.width - 1);
    y = clamp(y, 0, p.height - 1);
    return p.data[y * p.rowBytes + x * p.pixelBytes];
}

// Chroma is co-sited with luma horizontally and lies between the rows vertically.
static inline float SampleChroma(const uniform Plane &p, int x, uniform int y) {
    int x0 = x >> 1, x1 = (x + 1) >> 1;
    uniform int nearRow = y >> 1;
    uniform int farRow = (y & 1) ? nearRow + 1 : nearRow - 1;
    return 0.375f * (Fetch(p, x0, nearRow) + Fetch(p, x1, nearRow)) +
           0.125f * (Fetch(p, x0, farRow) + Fetch(p, x1, farRow));
}

static inline float Decode(const uniform ColorSpace &cs, float v) {
    v = clamp(v, 0.0f, 1.0f);
    if (!cs.linearize)
        return v;
    return v < 0.081f ? v / 4.5f : pow((v + 0.099f) / 1.099f, 1.0f / 0.45f);
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    const uniform int width = gFrameWidth;
    const uniform int height = n / width;
    const uniform int pitch = width + gRowPadding;
    const uniform uint8 *uniform frame = (const uniform uint8 *uniform)src;
    const uniform uint8 *uniform chroma = frame + pitch * height;
    uniform Plane cb = {chroma, width / 2, height / 2, pitch, 2};
    uniform Plane cr = cb;
    switch (gLayout) {
    case LAYOUT_I420:
        cb.rowBytes = cr.rowBytes = pitch / 2;
        cb.pixelBytes = cr.pixelBytes = 1;
        cr.data = chroma + cb.rowBytes * cb.height;
        break;
    case LAYOUT_NV12:
        cr.data = chroma + 1;
        break;
    case LAYOUT_NV21:
        cb.data = chroma + 1;
        break;
    }

    const uniform ColorSpace cs = gColorSpace;
    const uniform float black = cs.fullRange ? 0.0f : 16.0f;
    const uniform float lumaScale = 1.0f / (cs.fullRange ? 255.0f : 219.0f);
    const uniform float chromaScale = 1.0f / (cs.fullRange ? 255.0f : 224.0f);
    for (uniform int y = 0; y < height; ++y) {
        uniform float *uniform row = dst + 4 * y * width;
        foreach (x = 0 ... width) {
            float luma = ((float)frame[y * pitch + x] - black) * lumaScale;
            float r = luma + 2.0f * (1.0f - cs.kr) * (SampleChroma(cr, x, y) - 128.0f) * chromaScale;
            float b = luma + 2.0f * (1.0f - cs.kb) * (SampleChroma(cb, x, y) - 128.0f) * chromaScale;
            float g = (luma - cs.kr * r - cs.kb * b) / (1.0f - cs.kr - cs.kb);
            row[4 * x + 0] = Decode(cs, r);
            row[4 * x + 1] = Decode(cs, g);
            row[4 * x + 2] = Decode(cs, b);
            row[4 * x + 3] = 1.0f;
        }
    }
}
