// expect: uninitialised-output line 12 lane 2
#ifdef FIXED
#define SET 3
#else
#define SET 2
#endif
export uniform int main() {
    float value;
    if (programIndex < SET)
        value = 1;
    if (programIndex < 3)
        print("%\n", value); // BUG
    return 0;
}
