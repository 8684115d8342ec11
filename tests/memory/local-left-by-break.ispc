// expect: use-after-free line 17 lane -
#ifdef FIXED
#define STORAGE static
#else
#define STORAGE 
#endif
uniform int limit = 3;
export uniform int main() {
    uniform int *uniform kept;
    for (uniform int round = 0; round < 9; ++round) {
        STORAGE uniform int row[2];
        row[0] = round;
        kept = row;
        if (round == limit)
            break;
    }
    return *kept - limit; // BUG
}
