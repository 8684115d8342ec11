// expect: division-by-zero line 9 lane -
#ifdef FIXED
#define DIVISOR 1
#else
#define DIVISOR 0
#endif
export uniform int main() {
    uniform int divisor = DIVISOR;
    uniform int unused = 60 % divisor; // BUG
    return 0;
}
