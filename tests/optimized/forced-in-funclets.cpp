// only optimized
// also for: x86_64-pc-windows-msvc
// The "i" operands are constants only once these functions are inlined: into a `try`, a handler and a cleanup.
#define FORCED static inline __attribute__((always_inline))
volatile int trace;
__attribute__((noinline)) void step(int digit, bool fails) {
    trace = trace * 10 + digit;
    if (fails) throw digit;
}
struct Guard {
    int digit;
    ~Guard() { step(digit, false); }
};
FORCED void guarded(int digit, bool fails) {
    Guard guard{digit + 1};
    asm volatile("" ::"i"(digit));
    step(digit, fails);
}
FORCED void catching(int digit) {
    try {
        guarded(digit, true);
    } catch (int) {
        guarded(digit + 2, false);
    }
    asm volatile("" ::"i"(digit));
}
struct Last {
    __attribute__((always_inline)) ~Last() { guarded(8, false); }
};
int main() {
    try {
        Last last;
        guarded(1, true);
    } catch (...) {
        catching(3);
    }
    return trace != 12893456;
}
