// expect: out-of-bounds-write line 9 lane 7
#ifdef FIXED
#define SHIFT 0
#else
#define SHIFT 1
#endif
export uniform int main() {
    uniform int slots[8];
    slots[programIndex + SHIFT] = 1; // BUG
    return 0;
}
