// Intrinsics whose result differs in type from their first argument. For a gang of four.
#include "../expect.isph"

export uniform int main() {
    int lane = OPAQUE(programIndex);
    uniform int16<8> packed = @llvm.x86.sse2.packssdw.128(lane * 20000, -lane);
    EXPECT(packed[1] == 20000 && packed[2] == 32767 && packed[7] == -3);

    uniform int<4> sums = @llvm.x86.sse2.pmadd.wd(packed, packed);
    EXPECT(sums[0] == 400000000 && sums[3] == 13);

    uniform uint8<16> bytes = @llvm.x86.sse2.packuswb.128(packed, packed);
    EXPECT(bytes[1] == 255 && bytes[7] == 0 && @llvm.x86.sse2.pmovmskb.128(bytes) == 0x0e0e);

    uniform float<4> halves = {OPAQUE(0.5), 1.5, 2.5, 3.5};
    uniform int<4> rounded = @llvm.x86.sse2.cvtps2dq(halves);
    EXPECT(rounded[0] == 0 && rounded[1] == 2 && rounded[2] == 2 && rounded[3] == 4);

    float x = lane + 7.75;
    EXPECT(@llvm.x86.sse.cvttss2si(x) == 7 && @llvm.x86.sse.comilt.ss(x, x + 1) == 1);
    EXPECT(@llvm.fptosi.sat.v4i8.v4f32(x * 15) == (lane == 0 ? 116 : 127));
    EXPECT(@llvm.scmp.i8.i32(OPAQUE(1), 2) == -1);
    return failures;
}
