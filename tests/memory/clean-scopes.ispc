// expect: clean
// Locals that live on: past `unmasked`, in each round of a loop, after a jump, and until the function's own `sync`.
task void fill(uniform int out[]) { out[0] = 1; }
static void bump(int &x) { ++x; }
static void jumps(uniform int which) {
    for (uniform int round = 0; round < 2; ++round)
        switch (round + which) {
        case 0:
            int skipped;
        case 1:
            skipped = 0;
            bump(skipped);
        }
}
export uniform int main() {
    uniform int row[2];
    launch fill(row);
    unmasked { int kept = 0; }
    bump(kept);
    for (int i = 0; i < programIndex; bump(i)) {
        int own = i;
        if (own == 2)
            continue;
        bump(own);
    }
    foreach (i = 0 ... 11) {
        int own = i;
        bump(own);
    }
    jumps(0);
    return 0;
}
