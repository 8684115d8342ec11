// Written by coefficients.py. Change that script, not this file.

#if BITS == 32
#define INVERSE_PI 0x1.45f306p-2f
#define LN2 0x1.62e43p-1f
#define LOG2_E 0x1.715476p0f
#define SQRT_HALF 0x1.6a09e6p-1f
#define PI_0 (0x1.921fb6p1f)
#define PI_1 (-0x1.777a5cp-24f)
#define PI_2 (-0x1.ee59dap-49f)
#define SHORT_PI_0 (0x1.922p1f)
#define SHORT_PI_1 (-0x1.2aep-17f)
#define SHORT_PI_2 (-0x1.deap-30f)
#define SHORT_PI_3 (0x1.184698p-43f)
#define SHORT_LN2_0 (0x1.62e4p-1f)
#define SHORT_LN2_1 (0x1.7f7d1cp-20f)
#define TWICE_LOG2_E_0 (0x1.715476p1f)
#define TWICE_LOG2_E_1 (0x1.4ae0cp-25f)
#define SHORT_TWICE_LOG2_E_0 (0x1.716p1f)
#define SHORT_TWICE_LOG2_E_1 (-0x1.7135a8p-12f)

// (sin(x) - x) / x^3 in x^2
static inline V float __sin_series(V float x) {
    // Within 2^-27.3.
    return (-0x1.55554cp-3f + x * (0x1.110ecap-7f + x * (-0x1.9f6e3ep-13f + x * 0x1.5da3bap-19f)));
}

// (tan(x) - x) / x^3 in x^2
static inline V float __tan_series(V float x) {
    if (FAST)
        // Within 2^-21.8.
        return (0x1.555a6ap-2f + x * (0x1.102f2cp-3f + x * (0x1.d31ff8p-5f + x * (0x1.a1262ep-7f + x *
            0x1.4cba44p-6f))));
    // Within 2^-29.4.
    return (0x1.555562p-2f + x * (0x1.110d4ap-3f + x * (0x1.bae86ap-5f + x * (0x1.5c2a9cp-6f + x * (0x1.65d702p-7f + x
        * (-0x1.5508f8p-16f + x * 0x1.226f9cp-8f))))));
}

// (asin(x) - x) / x^3 in x^2
static inline V float __asin_series(V float x) {
    if (FAST)
        // Within 2^-19.1.
        return (0x1.559be6p-3f + x * (0x1.268068p-4f + x * 0x1.06956p-4f));
    // Within 2^-27.6.
    return (0x1.5555c8p-3f + x * (0x1.3301e4p-4f + x * (0x1.747e4ap-5f + x * (0x1.8c283ep-6f + x * 0x1.596d26p-5f))));
}

// (atan(x) - x) / x^3 in x^2
static inline V float __atan_series(V float x) {
    V float square = x * x;
    if (FAST)
        // Within 2^-20.4.
        return (-0x1.5548a4p-2f + x * (0x1.97822ap-3f + x * (-0x1.156498p-3f + x * (0x1.5b824cp-4f + x *
            (-0x1.35a182p-5f + x * 0x1.09a132p-7f)))));
    // Within 2^-25.8.
    return -0x1.5554dcp-2f + x * ((0x1.9978f4p-3f + square * (0x1.b4e128p-4f + square * (0x1.61fdd4p-5f + square *
        0x1.7ed228p-9f))) + x * (-0x1.230adcp-3f + square * (-0x1.3556b2p-4f + square * -0x1.0c2c0ep-6f)));
}

// (sinh(x) - x) / x^3 in x^2
static inline V float __sinh_series(V float x) {
    // Within 2^-25.3.
    return (0x1.555598p-3f + x * (0x1.10f77cp-7f + x * 0x1.ab3c62p-13f));
}

// (tanh(x) - x) / x^3 in x^2
static inline V float __tanh_series(V float x) {
    // Within 2^-27.8.
    return (-0x1.555532p-2f + x * (0x1.110726p-3f + x * (-0x1.b83c5ap-5f + x * (0x1.52269cp-6f + x *
        -0x1.75e1d2p-8f))));
}

// expm1(x) / x
static inline V float __exp_series(V float x) {
    if (FAST)
        // Within 2^-18.4.
        return (0x1.fffba6p-1f + x * (0x1.0003f4p-1f + x * (0x1.57cf2ap-3f + x * 0x1.54149ap-5f)));
    // Within 2^-28.9.
    return (0x1.0p0f + x * (0x1.fffffcp-2f + x * (0x1.555418p-3f + x * (0x1.555824p-5f + x * (0x1.1267cp-7f + x *
        0x1.6ae6f2p-10f)))));
}

// (expm1(x) - x) / x^2
static inline V float __expm1_series(V float x) {
    // Within 2^-26.2.
    return (0x1.fffffep-2f + x * (0x1.5554bp-3f + x * (0x1.555674p-5f + x * (0x1.12279cp-7f + x * 0x1.6becp-10f))));
}

// erf(x) / x - 1 in x^2
static inline V float __erf_series(V float x) {
    // Within 2^-29.7.
    return (0x1.06eba8p-3f + x * (-0x1.81273ep-2f + x * (0x1.ce2d2p-4f + x * (-0x1.b7fbb4p-6f + x * (0x1.5419f4p-8f +
        x * (-0x1.a485ecp-11f + x * 0x1.4ae4dp-14f))))));
}

// erfc(a) exp(a^2) (1 + 2a) - 1 in (a - 2) / (a + 2)
static inline V float __erfc_series(V float x) {
    V float square = x * x;
    // Within 2^-26.4.
    return 0x1.1ba03ap-2f + x * ((-0x1.7bf5f4p-4f + square * (0x1.4ffa94p-3f + square * (-0x1.0761bcp-7f + square *
        (0x1.496ad2p-10f + square * -0x1.70075p-12f)))) + x * (-0x1.540852p-3f + square * (-0x1.bc06ap-5f + square *
        (0x1.1a8532p-7f + square * -0x1.3ef0a6p-10f))));
}

// (log1p(x) - x) / x^2
static inline V float __log1p_series(V float x) {
    V float square = x * x;
    if (FAST)
        // Within 2^-19.5.
        return (-0x1.00011cp-1f + x * (0x1.55304ep-2f + x * (-0x1.fe57d4p-3f + x * (0x1.a2ce22p-3f + x *
            (-0x1.7caabp-3f + x * 0x1.e95ab2p-4f)))));
    // Within 2^-25.0.
    return -0x1.fffffap-2f + x * ((0x1.5556f4p-2f + square * (0x1.98d29ap-3f + square * (0x1.31877cp-3f + square *
        0x1.65affap-4f))) + x * (-0x1.000498p-2f + square * (-0x1.535daep-3f + square * -0x1.250176p-3f)));
}

// (2^x - 1) / x
static inline V float __exp2_series(V float x) {
    // Within 2^-28.9.
    return (0x1.62e43p-1f + x * (0x1.ebfbdcp-3f + x * (0x1.c6aee8p-5f + x * (0x1.3b2d4ep-7f + x * (0x1.5f3e8p-10f + x
        * 0x1.41fb9cp-13f)))));
}

// half more than the sRGB level of the light x^2
static inline V float __srgb_series(V float x, V float square) {
    // Within 2^-20.8.
    return ((-0x1.3727f4p-1f + square * (0x1.64e024p8f + square * 0x1.4e98acp7f)) + x * (0x1.726f8cp3f + square *
        0x1.8d73b4p9f)) / ((0x1.941644p-5f + square * 0x1.889ebap1f) + x * (0x1.16c7c8p0f + square));
}

// log2((1 + x) / (1 - x)) / x in x^2
static inline V double __log2_series(V double x) {
    // Within 2^-36.3.
    return (0x1.71547652bee9ap1d + x * (0x1.ec709d1215b4p-1d + x * (0x1.2777806927bf8p-1d + x * (0x1.a58d4fe169cf3p-2d
        + x * 0x1.5cec41b9531c2p-2d))));
}

// (log2((1 + x) / (1 - x)) - 2x log2(e)) / x^3 in x^2
static inline V float __log2_tail_series(V float x) {
    // Within 2^-36.1.
    return (0x1.ec709ep-1f + x * (0x1.277768p-1f + x * (0x1.a59642p-2f + x * 0x1.5c63fp-2f)));
}
#endif

#if BITS == 64
#define INVERSE_PI 0x1.45f306dc9c883p-2d
#define LN2 0x1.62e42fefa39efp-1d
#define LOG2_E 0x1.71547652b82fep0d
#define SQRT_HALF 0x1.6a09e667f3bcdp-1d
#define PI_0 (0x1.921fb54442d18p1d)
#define PI_1 (0x1.1a62633145c07p-53d)
#define PI_2 (-0x1.f1976b7ed8fbcp-109d)
#define SHORT_PI_0 (0x1.921fb544p1d)
#define SHORT_PI_1 (0x1.0b4611a6p-33d)
#define SHORT_PI_2 (0x1.3198a2ep-68d)
#define SHORT_PI_3 (0x1.b839a252049c1p-103d)
#define SHORT_LN2_0 (0x1.62e42fefa38p-1d)
#define SHORT_LN2_1 (0x1.ef35793c7673p-45d)
#define TWO_THIRDS_0 (0x1.5555555555555p-1d)
#define TWO_THIRDS_1 (0x1.5555555555555p-55d)

// (sin(x) - x) / x^3 in x^2
static inline V double __sin_series(V double x) {
    V double square = x * x;
    // Within 2^-61.7.
    return -0x1.5555555555555p-3d + x * ((0x1.11111111110c1p-7d + square * (0x1.71de3a5287c1dp-19d + square *
        (0x1.6123cb285338dp-33d + square * 0x1.88299de0ba68bp-49d))) + x * (-0x1.a01a01a0148bcp-13d + square *
        (-0x1.ae6454cb54a68p-26d + square * -0x1.ae431d6966fb9p-41d)));
}

// (tan(x) - x) / x^3 in x^2
static inline V double __tan_series(V double x) {
    V double square = x * x;
    // Within 2^-60.0.
    return 0x1.555555555555dp-2d + x * ((0x1.111111111067dp-3d + square * (0x1.664f485f1c048p-6d + square *
        (0x1.d6d2f231269f3p-9d + square * (0x1.34c202ab3c0c7p-11d + square * (0x1.602e21f2bd4dcp-14d + square *
        (-0x1.9e338e4ed690dp-16d + square * -0x1.90a412c839543p-16d)))))) + x * (0x1.ba1ba1bab613fp-5d + square *
        (0x1.226e3a41708dcp-7d + square * (0x1.7db0f88c917adp-10d + square * (0x1.fed9b46bc281bp-13d + square *
        (0x1.16d363597c613p-14d + square * (0x1.91578801ec2eep-15d + square * 0x1.45d9830d1484fp-17d)))))));
}

// (asin(x) - x) / x^3 in x^2
static inline V double __asin_series(V double x) {
    V double square = x * x;
    // Within 2^-55.9.
    return 0x1.555555555539p-3d + x * ((0x1.333333336e7c8p-4d + square * (0x1.f1c72c385f0dap-6d + square *
        (0x1.1c6be0fe74f35p-6d + square * (0x1.8ec2b7078d55cp-7d + square * (0x1.3ff349e33b7a3p-6d + square *
        0x1.056cc641d53f5p-5d))))) + x * (0x1.6db6db427c937p-5d + square * (0x1.6e89f44cb8baep-6d + square *
        (0x1.c6fdcd50eab38p-7d + square * (0x1.abd186cbf46bbp-8d + square * -0x1.09d1246607382p-6d)))));
}

// (atan(x) - x) / x^3 in x^2
static inline V double __atan_series(V double x) {
    V double square = x * x;
    // Within 2^-57.6.
    return -0x1.5555555555526p-2d + x * ((0x1.9999999995549p-3d + square * (0x1.c71c717f95778p-4d + square *
        (0x1.3b136676a229fp-4d + square * (0x1.e1bb9b56cf9b5p-5d + square * (0x1.82da471f7e79cp-5d + square *
        (0x1.2c2bad74b30a9p-5d + square * (0x1.683340e40de04p-6d + square * (0x1.d7a193099ced9p-8d + square *
        (0x1.b3da9673dd18ep-11d + square * 0x1.bbc338fa0762dp-17d))))))))) + x * (-0x1.249249237e27ep-3d + square *
        (-0x1.745d11ab01ef3p-4d + square * (-0x1.110e5021d8175p-4d + square * (-0x1.ae5e4526ce33ep-5d + square *
        (-0x1.59a29ae09d95p-5d + square * (-0x1.e9f1f1fecefd7p-6d + square * (-0x1.c77e8a5c14424p-7d + square *
        (-0x1.7a221c1fdc539p-9d + square * -0x1.3f1b2804e260ep-13d)))))))));
}

// (sinh(x) - x) / x^3 in x^2
static inline V double __sinh_series(V double x) {
    // Within 2^-63.3.
    return (0x1.5555555555556p-3d + x * (0x1.11111111110a6p-7d + x * (0x1.a01a01a02899dp-13d + x *
        (0x1.71de3a465b209p-19d + x * (0x1.ae64671b17391p-26d + x * (0x1.611a561e2ca34p-33d + x *
        0x1.b4c75a82929cp-41d))))));
}

// (tanh(x) - x) / x^3 in x^2
static inline V double __tanh_series(V double x) {
    V double square = x * x;
    // Within 2^-61.2.
    return -0x1.5555555555552p-2d + x * ((0x1.1111111110c03p-3d + square * (0x1.664f4870376e3p-6d + square *
        (0x1.d6d3584e4fc88p-9d + square * (0x1.350ae191bee3fp-11d + square * (0x1.80061775585dp-14d + square *
        0x1.9580c80d24811p-18d))))) + x * (-0x1.ba1ba1b9ce669p-5d + square * (-0x1.226e32c13153fp-7d + square *
        (-0x1.7d9c1d5a86afp-10d + square * (-0x1.f10cb3daf099cp-13d + square * -0x1.fa751b2b028d8p-16d)))));
}

// expm1(x) / x
static inline V double __exp_series(V double x) {
    V double square = x * x;
    // Within 2^-58.0.
    return 0x1.0p0d + x * ((0x1.000000000000bp-1d + square * (0x1.555555555014dp-5d + square * (0x1.6c16c1856aaa3p-10d
        + square * (0x1.a019972fd9f53p-16d + square * 0x1.28afc1498764fp-22d)))) + x * (0x1.55555555554b3p-3d + square
        * (0x1.111111112f9a5p-7d + square * (0x1.a01a01117d1ap-13d + square * (0x1.71df492ad624fp-19d + square *
        0x1.ad594fa0ed3b7p-26d)))));
}

// (expm1(x) - x) / x^2
static inline V double __expm1_series(V double x) {
    V double square = x * x;
    // Within 2^-61.7.
    return 0x1.0p-1d + x * ((0x1.5555555555559p-3d + square * (0x1.111111110f6ccp-7d + square *
        (0x1.a01a01afda44bp-13d + square * (0x1.71ddf86ce3787p-19d + square * 0x1.af5e96ea65b4bp-26d)))) + x *
        (0x1.555555555553fp-5d + square * (0x1.6c16c16c1f0bfp-10d + square * (0x1.a01a017bb8223p-16d + square *
        (0x1.27e5363b16792p-22d + square * 0x1.1ee8889b16b5ap-29d)))));
}

// erf(x) / x - 1 in x^2
static inline V double __erf_series(V double x) {
    V double square = x * x;
    // Within 2^-57.0.
    return 0x1.06eba8214db68p-3d + x * ((-0x1.812746b0379c2p-2d + square * (-0x1.b82ce3120628ap-6d + square *
        (-0x1.c02db072eacf1p-11d + square * (-0x1.f4ca9491f5aafp-17d + square * (-0x1.5c16e26a4f2dap-23d + square *
        -0x1.acdffb351200dp-31d))))) + x * (0x1.ce2f21a041017p-4d + square * (0x1.565bccfa9a328p-8d + square *
        (0x1.f9a2bf734c4acp-14d + square * (0x1.b9827ae9c667ep-20d + square * 0x1.d78491b930456p-27d)))));
}

// erfc(a) exp(a^2) (1 + 2a) - 1 in (a - 4) / (a + 4)
static inline V double __erfc_series(V double x) {
    V double square = x * x;
    // Within 2^-58.1.
    return 0x1.dd2c8b74febf6p-3d + x * ((-0x1.1df1ad154a28fp-3d + square * (0x1.16ecefcfa54cfp-4d + square *
        (0x1.7fee004e0f7dep-4d + square * (0x1.3079edf6de9fcp-5d + square * (0x1.49c6726e5f816p-8d + square *
        (-0x1.a1df188de9e43p-13d + square * (-0x1.9959fad0f5fccp-16d + square * (0x1.7f248f089cd07p-18d + square *
        (-0x1.ba1851ef94fb7p-21d + square * (0x1.c902ac9d76831p-24d + square * -0x1.7080664650434p-27d)))))))))) + x *
        (0x1.f7f5df66fd4ebp-7d + square * (-0x1.9ddb23c3e793cp-4d + square * (-0x1.0fb06dfe70141p-4d + square *
        (-0x1.0962387cda711p-6d + square * (-0x1.8d4aa2107dc4p-11d + square * (0x1.3be0df75493ddp-13d + square *
        (-0x1.78a51ba02397dp-17d + square * (0x1.41ea81e578a28p-22d + square * (0x1.1ecc5d957032cp-24d + square *
        (-0x1.9ebda831658a3p-27d + square * -0x1.9910e4efcdf9ap-35d)))))))))));
}

// (2 atanh(x) - 2x) / x^3 in x^2
static inline V double __atanh_series(V double x) {
    // Within 2^-59.5.
    return (0x1.5555555555592p-1d + x * (0x1.999999997fcedp-2d + x * (0x1.24924941fd3e3p-2d + x *
        (0x1.c71c51fed9d53p-3d + x * (0x1.7466413292a53p-3d + x * (0x1.39a17c5cbcd6ap-3d + x *
        0x1.2f07f780cddabp-3d))))));
}

// (2 atanh(x) - 2x - 2x^3/3) / x^5 in x^2
static inline V double __atanh_tail_series(V double x) {
    V double square = x * x;
    // Within 2^-73.5.
    return 0x1.9999999999996p-2d + x * ((0x1.249249249303ap-2d + square * (0x1.745d1832a504bp-3d + square *
        (0x1.1120b8ec2f7dep-3d + square * 0x1.eb157975fc1f7p-4d))) + x * (0x1.c71c71c57fbccp-3d + square *
        (0x1.3b1362a02062ep-3d + square * 0x1.de32eb1b9f86dp-4d)));
}
#endif

// Entry i holds the 64 bits of 1/pi that end at binary place 32 i.
static const uniform uint64 __inverse_pi_bits[38] = {
    0x0000000000000000ull, 0x00000000517cc1b7ull, 0x517cc1b727220a94ull, 0x27220a94fe13abe8ull, 0xfe13abe8fa9a6ee0ull,
    0xfa9a6ee06db14accull, 0x6db14acc9e21c820ull, 0x9e21c820ff28b1d5ull, 0xff28b1d5ef5de2b0ull, 0xef5de2b0db92371dull,
    0xdb92371d2126e970ull, 0x2126e97003249775ull, 0x0324977504e8c90eull, 0x04e8c90e7f0ef58eull, 0x7f0ef58e5894d39full,
    0x5894d39f74411afaull, 0x74411afa975da242ull, 0x975da24274ce3813ull, 0x74ce38135a2fbf20ull, 0x5a2fbf209cc8eb1cull,
    0x9cc8eb1cc1a99cfaull, 0xc1a99cfa4e422fc5ull, 0x4e422fc5defc941dull, 0xdefc941d8ffc4bffull, 0x8ffc4bffef02cc07ull,
    0xef02cc07f79788c5ull, 0xf79788c5ad05368full, 0xad05368fb69b3f67ull, 0xb69b3f6793e584dbull, 0x93e584dba7a31fb3ull,
    0xa7a31fb34f2ff516ull, 0x4f2ff516ba93dd63ull, 0xba93dd63f5f2f8bdull, 0xf5f2f8bd9e839cfbull, 0x9e839cfbc5294975ull,
    0xc529497535fdafd8ull, 0x35fdafd88fc6ae84ull, 0x8fc6ae842b019823ull,
};
