#include "intrinsics/emmintrin.isph"

export uniform int ours(const uniform float floats[], const uniform double doubles[], const uniform uint8 bytes[],
                        uniform uint8 results[]) {
    uniform int used = 0;
#include "run.h"
}
