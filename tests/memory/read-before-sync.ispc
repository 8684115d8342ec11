// expect: data-race line 12 lane -
#ifdef FIXED
#define WAIT sync
#else
#define WAIT
#endif
uniform int result;
task void work() { result = 1; }
export uniform int main() {
    launch work();
    WAIT;
    print("%\n", result); // BUG
    return 0;
}
