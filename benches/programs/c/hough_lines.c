// Detects straight lines in noisy images with Sobel edges and a Hough accumulator.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 400
#define ANGLES 180
#define OFFSET 570
static unsigned char image[SIZE * SIZE];
static unsigned short votes[ANGLES][2 * OFFSET];
static int cosine[ANGLES], sine[ANGLES];

static int edge_strength(const unsigned char *p, int stride) {
    int gx = p[1 - stride] + 2 * p[1] + p[1 + stride] - p[-1 - stride] - 2 * p[-1] - p[stride - 1];
    int gy = p[stride - 1] + 2 * p[stride] + p[stride + 1] - p[-stride - 1] - 2 * p[-stride] - p[1 - stride];
    return abs(gx) + abs(gy);
}

static int strongest_line(void) {
    memset(votes, 0, sizeof votes);
    for (int y = 1; y < SIZE - 1; y++)
        for (int x = 1; x < SIZE - 1; x++) {
            if (edge_strength(&image[y * SIZE + x], SIZE) < 260) continue;
            for (int a = 0; a < ANGLES; a++) votes[a][(x * cosine[a] + y * sine[a] + OFFSET * 1024) >> 10]++;
        }
    int best = 0, where = 0;
    for (int a = 0; a < ANGLES; a++)
        for (int r = 0; r < 2 * OFFSET; r++)
            if (votes[a][r] > best) best = votes[a][r], where = a * 2 * OFFSET + r;
    return where + best;
}

int main(void) {
    unsigned seed = 6, hash = 0;
    for (int a = 0; a < ANGLES; a++) {
        cosine[a] = (int)lround(1024 * cos(a * 3.14159265358979 / ANGLES));
        sine[a] = (int)lround(1024 * sin(a * 3.14159265358979 / ANGLES));
    }
    for (int frame = 0; frame < 60; frame++) {
        for (int y = 0; y < SIZE; y++)
            for (int x = 0; x < SIZE; x++) {
                seed = seed * 214013u + 2531011u;
                image[y * SIZE + x] = (x * frame + y * (70 - frame)) / 2000 % 2 * 120 + (seed >> 26);
            }
        hash = hash * 131 + strongest_line();
    }
    printf("%u\n", hash);
    return 0;
}
