// For clang, which knows `__vectorcall` and `__regcall`.
#include "kernels.h"
#include "twice.h"

typedef float Floats __attribute__((vector_size(32)));
typedef int Ints __attribute__((vector_size(32)));
#define FLOATS(x) __builtin_convertvector(x, Floats)

extern "C" {
Floats scaled(Floats, signed char, Ints, double, Floats);
Floats __regcall scaled_in_registers(Floats, int, Ints);

Floats blend(Floats a, int b, Ints c, double d, Floats e, float f, Floats g) {
    return a * (float)b + FLOATS(c) * (float)d + e * f - g;
}
Floats __vectorcall blend_in_vectors(Floats a, int b, Ints c, double d, Floats e, float f, Floats g) {
    return 2 * blend(a, b, c, d, e, f, g);
}
Floats __regcall blend_in_registers(Floats a, int b, Ints c, double d) { return a + (float)b - FLOATS(c) * (float)d; }

void *ISPCAlloc(void **handle, int64_t, int) {
    alignas(64) static char block[256];
    return *handle = block;
}
void ISPCLaunch(void **, void (*task)(void *, int, int, int, int, int, int, int, int, int, int), void *data, int x, int y, int) {
    for (int i = 0; i < x * y; i++)
        task(data, 0, 1, i, x * y, i % x, i / x, 0, x, y, 1);
}
void ISPCSync(void *) {}
}

int main() {
    Ints lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    Floats given = FLOATS(lanes) + 1, blended = given;
    Floats direct = scaled(given, -3, lanes, 0.5, given), in_registers = scaled_in_registers(given, 5, lanes);
    if (ispc::blends((float(*)[8])&blended, 2, 3, 4, 5, 6, 7) != 7)
        return 2;
    for (int i = 0; i < 8; i++)
        if (direct[i] != -3.5f * i - 4 || in_registers[i] != 6 * i + 5 || blended[i] != 22 * i + 22)
            return 3;
    int numbers[6];
    ispc::launches(numbers);
    if (numbers[0] != 300 || numbers[5] != 321)
        return 4;
    return ispc::uses_the_library(1.5) == 88 && ispc::doubled(4) == 8 ? 0 : 5;
}
