// LLVM intrinsics by name.
#include "expect.isph"

// flags: --enable-llvm-intrinsics

export uniform int main() {
    float x = OPAQUE(programIndex);
    EXPECT(@llvm.sqrt(x * x) == x && @llvm.sqrt.f32(OPAQUE(16.0)) == 4);
    EXPECT(@llvm.bswap.i32(OPAQUE(1)) == 1 << 24 && @llvm.vector.reduce.smax(programIndex) == programCount - 1);
    return failures;
}
