// expect: out-of-bounds-write line 12 lane 1
#ifdef FIXED
#define FAR 1
#else
#define FAR (1 << 30)
#endif
export uniform int main() {
    uniform int *uniform first = uniform new uniform int[8];
    uniform int *uniform others[4];
    for (uniform int i = 0; i < 4; ++i)
        others[i] = uniform new uniform int[8];
    first[programIndex == 1 ? 2 * (int64)FAR : 0] = 1; // BUG
    for (uniform int i = 0; i < 4; ++i)
        delete[] others[i];
    delete[] first;
    return 0;
}
