// expect: out-of-bounds-read line 14 lane 4
#ifdef FIXED
#define COUNT 4
#else
#define COUNT 5
#endif
struct Pair {
    int first[4];
    int second[4];
};
export uniform int main() {
    uniform Pair pair = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    if (programIndex < COUNT)
        print("%\n", pair.first[programIndex]); // BUG
    return 0;
}
