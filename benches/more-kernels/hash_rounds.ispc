// Hashing: rounds of add, rotate and exclusive or over blocks of four words.
static inline void mix(uint32 &a, uint32 &b, uint32 &c, uniform int by) {
    a += b;
    c ^= a;
    c = c << by | c >> (32 - by);
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    foreach (block = 0 ... n) {
        uint32 word[4];
        for (uniform int i = 0; i < 4; ++i)
            word[i] = intbits(src[4 * block + i]);
        for (uniform int round = 0; round < 4; ++round) {
            mix(word[0], word[1], word[3], 16);
            mix(word[2], word[3], word[1], 12);
            mix(word[0], word[1], word[3], 8);
            mix(word[2], word[3], word[1], 7);
        }
        dst[block] = (int)((word[0] ^ word[1] ^ word[2] ^ word[3]) >> 12);
    }
}
