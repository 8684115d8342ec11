// With an argument it overflows a buffer. Without, it throws through each frame while registers hold its values.
#include <stdlib.h>

extern "C" {
int grows(int), overflows(int);
static int visits_left;
void visit(int *) {
    if (--visits_left == 0)
        throw 1;
}
// Microsoft's library has these.
unsigned long long __security_cookie = 0x2b992ddfa232;
void __security_check_cookie(unsigned long long cookie) {
    if (cookie != __security_cookie)
        _Exit(9);
}
}

int main(int count, char **) {
    if (count > 1)
        return overflows(12) * 0;
    volatile double seed = 1;
    for (int thrower = 1; thrower <= 3; thrower++) {
        double a = seed + 1, b = seed + 2, c = seed + 3, d = seed + 4, e = seed + 5;
        long long i = seed + 6, j = seed + 7, k = seed + 8;
        asm volatile("" : "+x"(a), "+x"(b), "+x"(c), "+x"(d), "+x"(e), "+r"(i), "+r"(j), "+r"(k));
        try {
            visits_left = thrower;
            grows(15000);
            return 2;
        } catch (int) {
        }
        if (a != 2 || b != 3 || c != 4 || d != 5 || e != 6 || i != 7 || j != 8 || k != 9)
            return 3;
    }
    return grows(20000) == 20003 && overflows(4) == 1 ? 0 : 4;
}
