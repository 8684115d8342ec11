// expect: double-free line 10 lane 1
#ifdef FIXED
#define OWNERS 1
#else
#define OWNERS 2
#endif
export uniform int main() {
    uniform int *varying shared = uniform new uniform int[4];
    if (programIndex < OWNERS)
        delete[] shared; // BUG
    return 0;
}
