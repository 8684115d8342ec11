// expect: data-race line 8 lane -
#ifdef FIXED
#define SLOT threadIndex
#else
#define SLOT threadIndex / 2
#endif
uniform int scratch[64];
task void count() { scratch[SLOT] = 1; } // BUG
export uniform int main() {
    launch[8] count();
    return 0;
}
