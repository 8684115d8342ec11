// flags: -finstrument-functions
// A function reports its entry and its exit even where it is inlined.
static int depth, deepest;
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *function, void *site) {
    if (++depth > deepest) deepest = depth;
}
__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *function, void *site) { depth--; }
static int inner(int x) { return x + 1; }
static int outer(int x) { return inner(x) * 2; }
__attribute__((no_instrument_function)) int main(void) { return outer(1) != 4 || depth != 0 || deepest != 2; }
