// `constexpr` and `auto`. Each constant must be what the same function gives at run time.
#include "expect.isph"

constexpr uniform int factorial(uniform int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr int collatz(int n) {
    int steps = 0;
    while (n != 1) {
        if (steps++ == 50)
            return -1;
        switch (n & 1) {
        case 0:
            n /= 2;
            continue;
        default:
            n = 3 * n + 1;
        }
    }
    return steps;
}

struct Table {
    uint32 entries[16];
    float<3> point;
};
constexpr void fill(uniform uint32 entries[], uniform int count, uniform uint32 &last) {
    foreach (i = 0 ... count) {
        uint32 crc = i;
        for (int bit = 0; bit < 8; ++bit)
            crc = (crc & 1) != 0 ? crc >> 1 ^ 0xedb88320u : crc >> 1;
        entries[i] = crc;
    }
    for (uniform uint32 *uniform at = entries; at != entries + count; ++at)
        last = *at;
}
constexpr uniform Table table(uniform float scale) {
    uniform Table result = {{0}, {1, 2, 3}};
    fill(result.entries, 15, result.entries[15]);
    result.point.zx *= sqrt(max(scale, 4.0f));
    return result;
}

template <typename T, int N> constexpr T power(T x) {
    if constexpr (N == 0)
        return 1;
    else
        return x * power<T, N - 1>(x);
}
template <typename T> uniform int size_class(T x) {
    if constexpr (sizeof(uniform T) == 12)
        return sizeof(x.entries);
    else if constexpr (sizeof(uniform T) == factorial(2))
        return 2;
    return 0;
}

constexpr uniform Table TABLE = table(16);
constexpr int STEPS = collatz(programIndex + 1);
constexpr int COUNT = collatz(6), WEIGHTS[] = {1, COUNT};
constexpr auto LENGTH = factorial(4);
uniform int sized[LENGTH + collatz(6)], initialized[2] = {factorial(3), TABLE.entries[0]};
enum Limit { LIMIT = power<int, 5>(2) };

// Names, where they cannot be keywords.
static uniform int plain(uniform int auto, uniform int constexpr) {
    auto *= 2;
    return auto * constexpr;
}

export uniform int main() {
    uniform Table computed = table(OPAQUE(16));
    foreach (i = 0 ... 16)
        EXPECT(TABLE.entries[i] == computed.entries[i]);
    EXPECT(TABLE.entries[1] == 0x77073096u && TABLE.entries[15] == TABLE.entries[14]);
    EXPECT(TABLE.point.x == 4 && TABLE.point.y == 2 && TABLE.point.z == 12);
    EXPECT(STEPS == collatz(OPAQUE(programIndex + 1)));
    EXPECT(sizeof(sized) == 4 * 32 && initialized[0] == 6 && LIMIT == 32);
    EXPECT(power<float, 3>(programIndex) == programIndex * programIndex * programIndex && size_class((int16)1) == 2);
    constexpr uniform float WAVE = exp(1.0f) * sin(0.5f);
    EXPECT(abs(WAVE - 1.3032137f) < 1e-6f && plain(2, 3) == 12);
    uniform int weight = WEIGHTS[COUNT - OPAQUE(7)];
    EXPECT(weight == 8);
    const uniform int six = factorial(3);
    uniform int8 local[six];
    switch (sizeof(local)) {
    case factorial(3):
        break;
    default:
        EXPECT(false);
    }

    auto shared = OPAQUE(1.5f);
    auto own = programIndex, *to_own = &own;
    varying auto spread = shared;
    const auto &first = computed.entries[1];
    auto row = computed.entries;
    auto *scattered = row + programIndex % 16;
    uniform float still_uniform = shared;
    if (programIndex == 1)
        *to_own = 7, spread = 0;
    for (auto i = 0; i < 2; ++i)
        ++row[i];
    EXPECT(own == (programIndex == 1 ? 7 : programIndex) && spread == (programIndex == 1 ? 0 : still_uniform));
    EXPECT(first == 0x77073097u && sizeof(row) == sizeof(void *uniform) && *scattered == row[programIndex % 16]);
    return failures;
}
