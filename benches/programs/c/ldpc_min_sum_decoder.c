// Computes error rates of a quasi-cyclic LDPC code under layered fixed-point min-sum decoding.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ROWS = 4, BLOCK_COLS = 12, MESSAGE_LIMIT = 63 };

typedef struct {
    int lifting, max_iterations, offset;
    int shift[BLOCK_ROWS][BLOCK_COLS];
} Code;

static uint64_t next_random(uint64_t *state) {
    *state ^= *state >> 12;
    *state ^= *state << 25;
    *state ^= *state >> 27;
    return *state * 0x2545f4914f6cdd1du;
}

// The code is linear, so the all-zero word is enough; a sum of eight bytes stands in for Gaussian noise.
static void receive(int16_t *belief, int length, int noise_gain, uint64_t *rng) {
    for (int i = 0; i < length; i++) {
        uint64_t bits = next_random(rng);
        int noise = -1020;
        for (int k = 0; k < 8; k++) noise += (int)(bits >> 8 * k & 255);
        belief[i] = (int16_t)(16 + noise * noise_gain / 2048);
    }
}

static int variable_index(const Code *code, int row, int col, int z) {
    int rotated = z + code->shift[row][col];
    if (rotated >= code->lifting) rotated -= code->lifting;
    return col * code->lifting + rotated;
}

static void update_check(const Code *code, int row, int z, int16_t *belief, int8_t *message) {
    int incoming[BLOCK_COLS], smallest = MESSAGE_LIMIT, second = MESSAGE_LIMIT, weakest = 0;
    bool odd = false;
    for (int col = 0; col < BLOCK_COLS; col++) {
        incoming[col] = belief[variable_index(code, row, col, z)] - message[col];
        int magnitude = abs(incoming[col]);
        odd ^= incoming[col] < 0;
        if (magnitude < smallest) {
            second = smallest;
            smallest = magnitude;
            weakest = col;
        } else if (magnitude < second) {
            second = magnitude;
        }
    }
    for (int col = 0; col < BLOCK_COLS; col++) {
        int magnitude = (col == weakest ? second : smallest) - code->offset;
        if (magnitude < 0) magnitude = 0;
        message[col] = (int8_t)(odd != (incoming[col] < 0) ? -magnitude : magnitude);
        belief[variable_index(code, row, col, z)] = (int16_t)(incoming[col] + message[col]);
    }
}

static bool parity_holds(const Code *code, const int16_t *belief) {
    for (int row = 0; row < BLOCK_ROWS; row++) {
        for (int z = 0; z < code->lifting; z++) {
            int parity = 0;
            for (int col = 0; col < BLOCK_COLS; col++) parity ^= belief[variable_index(code, row, col, z)] < 0;
            if (parity) return false;
        }
    }
    return true;
}

static int decode(const Code *code, int16_t *belief, int8_t *messages) {
    memset(messages, 0, (size_t)BLOCK_ROWS * BLOCK_COLS * code->lifting);
    int iteration = 0;
    for (; iteration < code->max_iterations && !parity_holds(code, belief); iteration++)
        for (int row = 0; row < BLOCK_ROWS; row++)
            for (int z = 0; z < code->lifting; z++)
                update_check(code, row, z, belief, messages + (row * code->lifting + z) * BLOCK_COLS);
    return iteration;
}

int main(void) {
    const int frames = 200;
    Code code = {.lifting = 101, .max_iterations = 25, .offset = 2};
    uint64_t rng = 0x19630915u;
    for (int row = 0; row < BLOCK_ROWS; row++)
        for (int col = 0; col < BLOCK_COLS; col++) code.shift[row][col] = (int)(next_random(&rng) % code.lifting);
    int length = BLOCK_COLS * code.lifting;
    int16_t *belief = malloc(length * sizeof *belief);
    int8_t *messages = malloc((size_t)BLOCK_ROWS * length);
    if (!belief || !messages) return 1;

    long iterations = 0, bit_errors = 0;
    printf("failed frames by noise level:");
    for (int noise_gain = 94; noise_gain <= 110; noise_gain += 4) {
        int failed = 0;
        for (int frame = 0; frame < frames; frame++) {
            receive(belief, length, noise_gain, &rng);
            iterations += decode(&code, belief, messages);
            int wrong = 0;
            for (int i = 0; i < length; i++) wrong += belief[i] < 0;
            bit_errors += wrong;
            failed += wrong > 0;
        }
        printf(" %d", failed);
    }
    printf("\n%ld bit errors, %ld iterations\n", bit_errors, iterations);
    free(belief);
    free(messages);
    return 0;
}
