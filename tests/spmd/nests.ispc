// A nest with unsigned indices is tested once for wrapping, and the rounds of its outer loop run side by side.
#include "expect.isph"

#define TILE (2 * programCount)
#define TILES 7
#define ROWS 5

uniform float weights[ROWS], matrix[(ROWS + 1) * TILES * TILE], result[(TILES + 1) * TILE];

static noinline void combine_rows(uniform float to[], const uniform float from[], uniform uint32 rows,
                                  uniform uint32 stride, uniform uint32 first, uniform uint32 begin,
                                  uniform uint32 end) {
    unmasked {
        for (uniform uint32 column = begin; column < end; column += TILE) {
            float low = 0, high = 0;
            for (uniform uint32 row = 0; row < rows; ++row) {
                low += weights[row] * from[first + row * stride + column + programIndex];
                high += weights[row] * from[first + row * stride + column + programCount + programIndex];
            }
            to[column - begin + programIndex] = low;
            to[column - begin + programCount + programIndex] = high;
        }
    }
}

static void check(uniform int rows, uniform int tiles, uniform int stride, uniform int first, uniform uint32 begin) {
    foreach (i = 0 ... (TILES + 1) * TILE)
        result[i] = -1;
    combine_rows(result, matrix, OPAQUE(rows), OPAQUE(stride), first - begin, begin, begin + tiles * TILE);
    foreach (i = 0 ... (TILES + 1) * TILE) {
        int expected = 0;
        for (uniform int row = 0; row < rows; ++row)
            expected += (row + 1) * (first + row * stride + i);
        EXPECT(result[i] == (i < tiles * TILE ? expected : -1));
    }
}

export uniform int main() {
    foreach (i = 0 ... ROWS)
        weights[i] = i + 1;
    foreach (i = 0 ... (ROWS + 1) * TILES * TILE)
        matrix[i] = i;
    for (uniform int rows = 0; rows <= ROWS; ++rows) {
        for (uniform int tiles = 0; tiles <= TILES; ++tiles) {
            check(rows, tiles, TILES * TILE, 3, 0);
            // The indices wrap: down the rows, and from the first column on.
            check(rows, tiles, -TILES * TILE, ROWS * TILES * TILE, 0);
            check(rows, tiles, TILES * TILE, 0, 0xffff0000u);
        }
    }
    return failures;
}
