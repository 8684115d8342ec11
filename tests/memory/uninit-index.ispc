// expect: uninitialised-address line 12 lane 6
#ifdef FIXED
#define SET 8
#else
#define SET 6
#endif
uniform int table[8];
export uniform int main() {
    int index;
    if (programIndex < SET)
        index = programIndex;
    table[index] = 1; // BUG
    return 0;
}
