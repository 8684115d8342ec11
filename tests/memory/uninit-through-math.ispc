// expect: uninitialised-output line 13 lane 3
#ifdef FIXED
#define USED 3
#else
#define USED 4
#endif
export uniform int main() {
    float x;
    if (programIndex < 3)
        x = 2;
    float y = pow(2.0f, x);
    if (programIndex < USED)
        print("%\n", y); // BUG
    return 0;
}
