// Names and text that mean something else to C++.
// prints: "); */ ??/ \n é \.
#include "expect.isph"

uniform int errno = 2, lw = 3;
struct std { float this, private; };

export uniform int namespace(uniform int class) { return class + errno; }

static noinline float throw(std ptr, float u32, float t1) { return ptr.this * u32 + ptr.private * t1; }
static noinline uniform int throw(uniform int linux) { return linux * lw; }

export uniform int main() {
    std EOF = {OPAQUE(2.0f), programIndex};
    EXPECT(throw(EOF, 3, 5) == 6 + 5 * programIndex);
    EXPECT(throw(namespace(OPAQUE(1))) == 9);
    EXPECT(intbits(OPAQUE(1.0f) * 0x1.fffffep-3f) == 0x3e7fffff && intbits(OPAQUE(1.0f) * 0x1p-149f) == 1);
    print("\"); */ ??/ \\n é \\.\n");
    return failures;
}
