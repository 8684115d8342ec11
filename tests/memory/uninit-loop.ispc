// expect: uninitialised-branch line 11 lane 5
#ifdef FIXED
#define SET 8
#else
#define SET 5
#endif
export uniform int main() {
    int rounds;
    if (programIndex < SET)
        rounds = 2;
    while (rounds > 0) // BUG
        rounds--;
    return 0;
}
