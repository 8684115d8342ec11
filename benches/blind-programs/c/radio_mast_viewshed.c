// Computes which cells of a fractal terrain can see each of a set of radio masts, and the resulting coverage.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIDE 1025
#define RANGE 160
#define MASTS 240

static short ground[SIDE][SIDE];
static unsigned char seen[SIDE][SIDE], coverage[SIDE][SIDE];
static unsigned seed = 4411;

static int roll(int n) {
    seed = seed * 1103515245u + 12345u;
    return (int)(seed >> 12) % n;
}

static void make_terrain(void) {
    for (int step = (SIDE - 1) / 2; step > 0; step /= 2)
        for (int y = 0; y < SIDE; y += step)
            for (int x = 0; x < SIDE; x += step) {
                int dx = x & step, dy = y & step;
                if (!dx && !dy) continue;
                int sum = ground[y - dy][x - dx] + ground[y - dy][x + dx] + ground[y + dy][x - dx] +
                          ground[y + dy][x + dx];
                ground[y][x] = (short)(sum / 4 + roll(6 * step + 1) - 3 * step);
            }
}

static void cast(int x0, int y0, int eye, int x1, int y1) {
    int dx = abs(x1 - x0), dy = -abs(y1 - y0), sx = x0 < x1 ? 1 : -1, sy = y0 < y1 ? 1 : -1;
    int err = dx + dy, x = x0, y = y0;
    long horizon_rise = -100000, horizon_run = 1;
    for (long run = 1; x != x1 || y != y1; run++) {
        int twice = 2 * err;
        if (twice >= dy) err += dy, x += sx;
        if (twice <= dx) err += dx, y += sy;
        if (x < 0 || y < 0 || x >= SIDE || y >= SIDE) return;
        long rise = ground[y][x] - eye - run * run / 4000; // the earth curves away
        if ((rise + 2) * horizon_run >= horizon_rise * run) seen[y][x] = 1;
        if (rise * horizon_run > horizon_rise * run) horizon_rise = rise, horizon_run = run;
    }
}

static void add_mast(int x, int y, int height) {
    int eye = ground[y][x] + height;
    for (int k = -RANGE; k < RANGE; k++) {
        cast(x, y, eye, x + k, y - RANGE);
        cast(x, y, eye, x + RANGE, y + k);
        cast(x, y, eye, x - k, y + RANGE);
        cast(x, y, eye, x - RANGE, y - k);
    }
    for (int row = y > RANGE ? y - RANGE : 0; row <= y + RANGE && row < SIDE; row++) {
        for (int col = x > RANGE ? x - RANGE : 0; col <= x + RANGE && col < SIDE; col++)
            if (coverage[row][col] < 15) coverage[row][col] += seen[row][col];
        memset(seen[row], 0, SIDE);
    }
}

int main(void) {
    make_terrain();
    for (int m = 0; m < MASTS; m++) {
        int x = roll(SIDE), y = roll(SIDE);
        add_mast(x, y, 20 + roll(60));
    }
    unsigned histogram[16] = {0}, checksum = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            histogram[coverage[y][x]]++;
            checksum = checksum * 31 + coverage[y][x];
        }
    printf("dark cells %u\nsingly covered %u\nchecksum %08x\n", histogram[0], histogram[1], checksum);
    return 0;
}
