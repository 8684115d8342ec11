// expect: data-race line 11 lane -
#ifdef FIXED
#define CLEARS false
#else
#define CLEARS true
#endif
uniform int total;
task void count() {
    if (CLEARS && taskIndex == 0)
        total = 0;
    atomic_add_global(&total, 1); // BUG
}
export uniform int main() {
    launch[3] count();
    return 0;
}
