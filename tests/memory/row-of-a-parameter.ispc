// expect: out-of-bounds-write line 7 lane -
#ifdef FIXED
#define COLUMN 0
#else
#define COLUMN -1
#endif
static void clear(uniform float rows[][4], uniform int column) { rows[1][column] = 0; } // BUG
export uniform int main() {
    uniform float rows[2][4];
    clear(rows, COLUMN);
    return 0;
}
