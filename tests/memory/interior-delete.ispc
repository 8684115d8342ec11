// expect: invalid-free line 10 lane -
#ifdef FIXED
#define SHIFT 0
#else
#define SHIFT 1
#endif
uniform int *uniform block;
export uniform int main() {
    block = uniform new uniform int[4];
    delete[] (block + SHIFT); // BUG
    return 0;
}
