// expect: data-race line 12 lane -
#ifdef FIXED
#define WAIT sync
#else
#define WAIT 
#endif
uniform int total;
task void count() { atomic_add_global(&total, 1); }
export uniform int main() {
    launch[3] count();
    WAIT;
    total = 0; // BUG
    return 0;
}
