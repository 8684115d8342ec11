// What the IR programs of this folder call. It is compiled apart, so the optimizer cannot see into it.
#include <cfenv>
#include <cstdio>
#include <cstdlib>

extern "C" {
void expect(int actual, int expected) {
    if (actual == expected) return;
    std::printf("got %d, not %d\n", actual, expected);
    std::exit(1);
}

int opaque(int value) { return value; }

void throw_int(int value) { throw value; }

// What `body` throws, or -1.
int catch_int(void (*body)(void *), void *argument) {
    try {
        body(argument);
    } catch (int value) {
        return value;
    }
    return -1;
}

// Overwrites the part of the stack that earlier calls have used.
void scribble() {
    volatile char bytes[4096];
    for (volatile char &byte : bytes) byte = 0x55;
}

void round_upward(bool on) { std::fesetround(on ? FE_UPWARD : FE_TONEAREST); }
}
