#include "sums.h"

extern "C" int printf(const char *, ...);

struct Guard {
    int *count;
    virtual ~Guard() { ++*count; }
};

int main() {
    int destroyed = 0;
    try {
        Guard guard;
        guard.count = &destroyed;
        if (pick(9) < 0) throw 7;
    } catch (int thrown) {
        printf("%d %d\n", thrown, destroyed);
    }
}
