// The search for a handler passes through `guarded`, although its cleanup never resumes.
#include <cstdlib>
struct Guard {
    ~Guard() { std::exit(0); }
};
__attribute__((noinline)) void fail() { throw 1; }
__attribute__((noinline)) void guarded() {
    Guard guard;
    fail();
}
int main() {
    try {
        guarded();
    } catch (int) {
    }
    return 1;
}
