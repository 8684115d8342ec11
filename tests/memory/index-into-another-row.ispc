// expect: out-of-bounds-read line 13 lane 6
#ifdef FIXED
#define COLUMNS 6
#else
#define COLUMNS 7
#endif
uniform int grid[3][6];
export uniform int main() {
    uniform int *uniform flat = &grid[0][0];
    uniform int *uniform row_end = &grid[0][6];
    int sum = flat[programIndex + 9] + row_end[-1];
    if (programIndex < COLUMNS)
        sum += grid[0][programIndex]; // BUG
    return reduce_add(sum);
}
