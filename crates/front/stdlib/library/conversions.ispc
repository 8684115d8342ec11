// Half-precision storage and the sRGB transfer curve.

static inline V float half_to_float_fast(V uint16 bits) {
    if (__have_f16c)
        return (V float)__from_bits(bits);
    V uint32 wide = (V uint32)bits;
    return __from_bits((((wide & 0x7fffu) << 13) + (112u << 23)) | ((wide & 0x8000u) << 16));
}

static inline V float half_to_float(V uint16 bits) {
    if (__have_f16c)
        return (V float)__from_bits(bits);
    V uint32 wide = (V uint32)bits;
    V uint32 exponent = wide & 0x7c00u;
    V uint32 normal = ((wide & 0x7fffu) << 13) + __select(exponent == 0x7c00u, 224u << 23, 112u << 23);
    V uint32 subnormal = __to_bits((V float)(V int)(wide & 0x3ffu) * 0x1p-24f);
    return __from_bits(__select(exponent == 0u, subnormal, normal) | ((wide & 0x8000u) << 16));
}

// The magnitude as a normal half, rounded to even.
static inline V uint32 __normal_half(V uint32 magnitude) {
    return (magnitude - (112u << 23) + 0xfffu + ((magnitude >> 13) & 1u)) >> 13;
}

static inline V int16 float_to_half_fast(V float x) {
    if (__have_f16c)
        return (V int16)__to_bits((V float16)x);
    V uint32 magnitude = __normal_half(__to_bits(__min(__abs(x), 0x1p16f)));
    return (V int16)(__select(__abs(x) < 0x1p-14f, 0u, magnitude) | (signbits(x) >> 16));
}

static inline V int16 float_to_half(V float x) {
    if (__have_f16c)
        return (V int16)__to_bits((V float16)x);
    V float magnitude = __abs(x);
    V uint32 normal = __select(isnan(x), 0x7e00u, __normal_half(__to_bits(__min(magnitude, 0x1p16f))));
    // The last place of 0.5 is that of a subnormal half, so the addition does the rounding.
    V uint32 subnormal = __to_bits(magnitude + 0.5f) - __to_bits(0.5f);
    return (V int16)(__select(magnitude < 0x1p-14f, subnormal, normal) | (signbits(x) >> 16));
}

static inline V int float_to_srgb8(V float linear) {
    V float x = __min(__max(linear, 0x1p-16f), 1.0f);
    return (V int)__select(x < 0.0031308f, 255.0f * 12.92f * x + 0.5f, __srgb_series(__sqrt(x), x));
}

static inline V float srgb8_to_float(V int encoded) {
    V float x = (V float)__min(__max(encoded, 0), 255) / 255.0f;
    return __select(x < 0.04045f, x / 12.92f, __min(exp(2.4f * log((x + 0.055f) / 1.055f)), 1.0f));
}
