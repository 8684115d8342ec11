// Composites a stack of offset layers, each with its own pixel format, blend mode and opacity,
// onto a float RGBA canvas.

enum PixelFormat { FORMAT_RGBA8, FORMAT_RGB565, FORMAT_GRAY_ALPHA16, FORMAT_RGBA32F };
enum BlendMode { BLEND_NORMAL, BLEND_MULTIPLY, BLEND_SCREEN, BLEND_OVERLAY, BLEND_SOFT_LIGHT };

struct Color {
    float r, g, b, a;
};

struct Layer {
    PixelFormat format;
    BlendMode mode;
    int left, top, width, height, rowBytes;
    float opacity;
};

uniform int gCanvasWidth = 256;
uniform int gLayerCount = 5;
uniform Layer gLayers[5] = {
    {FORMAT_RGB565, BLEND_NORMAL, 0, 0, 256, 256, 512, 1.0f},
    {FORMAT_RGBA8, BLEND_OVERLAY, -13, 9, 250, 230, 1024, 0.8f},
    {FORMAT_GRAY_ALPHA16, BLEND_MULTIPLY, 31, -20, 240, 256, 960, 0.5f},
    {FORMAT_RGBA32F, BLEND_SOFT_LIGHT, 17, 40, 201, 190, 3216, 0.9f},
    {FORMAT_RGBA8, BLEND_SCREEN, 70, 60, 150, 150, 640, 0.4f},
};

static inline Color ReadPixel(const uniform uint8 *uniform row, uniform PixelFormat format, int x) {
    Color c;
    if (format == FORMAT_RGBA8) {
        c.r = row[4 * x + 0] / 255.0f;
        c.g = row[4 * x + 1] / 255.0f;
        c.b = row[4 * x + 2] / 255.0f;
        c.a = row[4 * x + 3] / 255.0f;
    } else if (format == FORMAT_RGB565) {
        int bits = ((const uniform uint16 *uniform)row)[x];
        c.r = (bits >> 11) / 31.0f;
        c.g = ((bits >> 5) & 63) / 63.0f;
        c.b = (bits & 31) / 31.0f;
        c.a = 1.0f;
    } else if (format == FORMAT_GRAY_ALPHA16) {
        const uniform uint16 *uniform words = (const uniform uint16 *uniform)row;
        c.r = c.g = c.b = words[2 * x] / 65535.0f;
        c.a = words[2 * x + 1] / 65535.0f;
    } else {
        c = ((const uniform Color *uniform)row)[x];
    }
    return c;
}

static inline float Blend(uniform BlendMode mode, float under, float over) {
    switch (mode) {
    case BLEND_MULTIPLY:
        return under * over;
    case BLEND_SCREEN:
        return under + over - under * over;
    case BLEND_OVERLAY:
        return under < 0.5f ? 2.0f * under * over : 1.0f - 2.0f * (1.0f - under) * (1.0f - over);
    case BLEND_SOFT_LIGHT:
        if (over <= 0.5f)
            return under - (1.0f - 2.0f * over) * under * (1.0f - under);
        return under + (2.0f * over - 1.0f) * (sqrt(max(under, 0.0f)) - under);
    default:
        return over;
    }
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    const uniform int width = gCanvasWidth;
    const uniform int height = n / width;
    uniform Color *uniform canvas = (uniform Color *uniform)dst;
    foreach (i = 0 ... 4 * n)
        dst[i] = 0.0f;
    for (uniform int l = 0; l < gLayerCount; ++l) {
        const uniform Layer &layer = gLayers[l];
        const uniform uint8 *uniform pixels = (const uniform uint8 *uniform)(src + l * (n / 4));
        uniform int x0 = max(layer.left, 0), x1 = min(layer.left + layer.width, width);
        for (uniform int y = max(layer.top, 0); y < min(layer.top + layer.height, height); ++y) {
            foreach (x = x0 ... x1) {
                Color over = ReadPixel(pixels + (y - layer.top) * layer.rowBytes, layer.format, x - layer.left);
                float alpha = over.a * layer.opacity;
                if (alpha > 0.0f) {
                    Color c = canvas[y * width + x];
                    c.r += alpha * (Blend(layer.mode, c.r, over.r) - c.r);
                    c.g += alpha * (Blend(layer.mode, c.g, over.g) - c.g);
                    c.b += alpha * (Blend(layer.mode, c.b, over.b) - c.b);
                    c.a += alpha * (1.0f - c.a);
                    canvas[y * width + x] = c;
                }
            }
        }
    }
}
