// expect: division-by-zero line 10 lane 3
#ifdef FIXED
#define SKIPPED 3
#else
#define SKIPPED 2
#endif
uniform int pole = 3;
export uniform int main() {
    if (programIndex != SKIPPED)
        print("%\n", 12 / (programIndex - pole)); // BUG
    return 0;
}
