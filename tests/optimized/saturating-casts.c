// flags: -fno-strict-float-cast-overflow
// Vectorized casts that saturate, as Rust's do, must agree with the scalar instruction at every edge.
#include <math.h>
#include <stdint.h>

static const double EDGES[] = {0, 0.5, 1, 127, 127.9, 128, 128.9, 129, 255, 255.5, 256, 32767, 32767.5, 32768, 32769, 65535, 65536,
                               2147483520.0, 2147483647.0, 2147483647.5, 2147483648.0, 2147483649.0, 4294967040.0, 4294967295.0,
                               4294967295.5, 4294967296.0, 1e30, INFINITY, NAN};
enum { KINDS = sizeof EDGES / sizeof *EDGES, COUNT = 8 * KINDS };

#define CASE(From, To)                                                                 \
    __attribute__((noinline)) void From##To(const From *in, To *out, int count) {      \
        for (int i = 0; i < count; i++) out[i] = (To)in[i];                            \
    }                                                                                  \
    int agrees_##From##To(void) {                                                      \
        From in[COUNT];                                                                \
        To out[COUNT];                                                                 \
        for (int i = 0; i < COUNT; i++) in[i] = EDGES[i / 2 % KINDS] * (i % 2 ? -1 : 1); \
        From##To(in, out, COUNT);                                                      \
        for (int i = 0; i < COUNT; i++)                                                \
            if (out[i] != (To)((volatile From *)in)[i]) return 0;                      \
        return 1;                                                                      \
    }
#define ALL(X, From) X(From, uint8_t) X(From, int8_t) X(From, uint16_t) X(From, int16_t) X(From, int32_t) X(From, uint32_t)
#define CHECK(From, To) &&agrees_##From##To()

ALL(CASE, float)
ALL(CASE, double)

int main(void) { return !(1 ALL(CHECK, float) ALL(CHECK, double)); }
