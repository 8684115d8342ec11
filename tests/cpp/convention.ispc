// Scalars of every width cross to C and back, in registers and on the stack.
extern "C" uniform int64 host_sum(uniform int8, uniform uint8, uniform int16, uniform uint16, uniform int32,
                                  uniform uint32, uniform bool, uniform float, uniform double, uniform int8,
                                  uniform uint32);
extern "C" uniform bool host_is_greatest(uniform uint32);
extern "C" uniform int8 host_narrow(uniform int64);

export uniform int64 spread(uniform int64 x) {
    return host_sum(x, x, x, x, x, x, x != 0, x, x, x, x) + host_is_greatest(x) + host_narrow(x);
}

export uniform int64 sum(uniform int8 a, uniform uint8 b, uniform int16 c, uniform uint16 d, uniform int32 e,
                         uniform uint32 f, uniform bool g, uniform float h, uniform double i, uniform int8 j,
                         uniform uint32 k) {
    return (uniform int64)a + b + c + d + e + f + g + (uniform int64)h + (uniform int64)i + j + k;
}

// A C++ compiler trusts the extension of what it receives, so each side must know the other's sign.
export uniform int64 flip_signs(uniform uint8 a, uniform uint16 b, uniform uint32 c) {
    return (uniform int64)(uniform int8)a + (uniform int16)b + (uniform int32)c;
}

export uniform int8 to_int8(uniform int64 x) { return x; }
export uniform uint16 to_uint16(uniform int64 x) { return x; }
export uniform int32 to_int32(uniform int64 x) { return x; }
export uniform uint32 to_uint32(uniform int64 x) { return x; }
