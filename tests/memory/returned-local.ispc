// expect: use-after-free line 12 lane -
#ifdef FIXED
#define STORAGE static
#else
#define STORAGE
#endif
static uniform int *uniform counter() {
    STORAGE uniform int count = 0;
    return &count;
}
export uniform int main() {
    *counter() = 1; // BUG
    return 0;
}
