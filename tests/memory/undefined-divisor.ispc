// expect: division-by-zero line 11 lane 2
#ifdef FIXED
#define SAFE 1
#else
#define SAFE 0
#endif
export uniform int main() {
    int divisor;
    if (programIndex != 2)
        divisor = 5;
    int unused = 60 / (divisor | SAFE); // BUG
    return 0;
}
