// Structs, arrays and their initializers, small enough for registers and too large for them.
#include "expect.isph"

struct Pair { int a; float b; };
struct Mixed { uniform int8 tag; varying double weight; bool flag; };
struct Table { int values[40]; Pair last; };

static const uniform int primes[] = {2, 3, 5, 7};
static uniform int grid[][] = {{1, 2, 3}, {4, 5, 6}};
static const uniform Pair origin = {primes[2], 0.5};
static const uniform int *uniform second_prime = primes + 1;
static uniform int8 sparse[2][100000] = {{1}, {2, 3}};
static int lanes = programIndex * 2;
static uniform bool flags[3] = {true, false, true};

noinline Table public_bump(Table table) {
    table.values[39] += 1;
    return table;
}

static noinline Table private_bump(Table table) {
    if (programIndex == 0)
        return table;
    table.values[39] += 1;
    return table;
}

noinline Mixed flipped(Mixed mixed) {
    mixed.flag = !mixed.flag;
    return mixed;
}

static void small() {
    uniform Pair pairs[64];
    for (uniform int i = 0; i < 64; ++i) {
        uniform Pair pair = {i, 2 * i};
        pairs[i] = pair;
    }
    Pair gathered = pairs[63 - programIndex], other = {1};
    EXPECT(gathered.b == 2 * (63 - programIndex) && other.b == 0);
    if (programIndex % 2)
        pairs[programIndex] = other;
    EXPECT(pairs[1].a == 1 && pairs[2].a == 2 && pairs[3].b == 0);
    EXPECT((programIndex == 1 ? gathered : other).a == (programIndex == 1 ? 62 : 1));
    Mixed mixed = {3, programIndex, programIndex == 2};
    varying Mixed *varying pointer = &mixed;
    Mixed fetched = *pointer;
    EXPECT(fetched.tag == 3 && fetched.weight == programIndex);
    EXPECT(flipped(mixed).flag == (programIndex != 2) && flipped(mixed).tag == 3);
}

static void large() {
    uniform Table one = {{1, 2}, {3, 4}};
    Table wide = one, copy = {};
    wide.values[39] = programIndex;
    if (programIndex % 2)
        copy = wide;
    EXPECT(copy.values[1] == 2 * (programIndex % 2) && copy.last.b == 4 * (programIndex % 2));
    EXPECT(public_bump(wide).values[39] == programIndex + 1 && wide.values[39] == programIndex);
    EXPECT(private_bump(wide).values[39] == (programIndex ? programIndex + 1 : 0) && wide.values[39] == programIndex);
    EXPECT((programIndex == 2 ? wide : copy).last.a == (programIndex == 2 || programIndex % 2 ? 3 : 0));
    uniform Table tables[2] = {one, {{9}}};
    Table chosen = tables[programIndex % 2];
    EXPECT(chosen.values[0] == (programIndex % 2 ? 9 : 1));
    wide.values[programIndex % 3] = -1;
    EXPECT(wide.values[1] == (programIndex % 3 == 1 ? -1 : 2));
}

static uniform int next_ticket() {
    static uniform int ticket = 10;
    return ticket++;
}

export uniform int main() {
    small();
    large();
    EXPECT(sizeof(uniform Pair) == 8 && sizeof(Pair) == 8 * programCount && sizeof(grid) == 24);
    EXPECT(sizeof(uniform Mixed) == 3 * 8 * programCount);
    EXPECT(grid[1][programIndex % 3] == 4 + programIndex % 3 && origin.a == 5 && *second_prime == 3);
    EXPECT(lanes == 2 * programIndex && flags[programIndex % 3] == (programIndex % 3 != 1));
    EXPECT(sparse[1][programIndex] == (programIndex < 2 ? programIndex + 2 : 0) && sparse[0][OPAQUE(99999)] == 0);
    EXPECT(next_ticket() == 10 && next_ticket() == 11);
    uniform int side = 4, area = side * side;
    {
        uniform int area = area + 1;
        float floor = floor(area + 0.5);
        EXPECT(floor == 17);
    }
    __attribute__((aligned(256))) uniform int8 aligned[3];
    EXPECT((uniform uint64)aligned % 256 == 0);
    return failures;
}
