// Valid code that is almost surely wrong, beside its correct neighbours.
uniform int table[4];
uniform float grid[3][4];
const uniform int primes[2] = {2, 3};
uniform int third = primes[2]; //~ warning: the index 2 is outside the 2 elements

template <int N> float last(float<N> v) {
    if (N > 3)
        return v[3];
    return v[N - 1];
}

float bounds(float<3> v) {
    table[4] = 1;    //~ warning: the index 4 is outside the 4 elements
    table[-1] += 1;  //~ warning: the index -1 is outside
    grid[3][0] = 1;  //~ warning: the index 3 is outside the 3 elements
    uniform int *uniform end = &table[4];
    uniform float *uniform grid_end = &grid[3][0];
    end = &table[5]; //~ warning: the index 5 is outside
    return v[3] + last(v) + sizeof(table[4]); //~ warning: the index 3 is outside
}

void collisions(uniform int out[], int value, int index, uniform int count) {
    int three = 3;
    out[three] = value; //~ warning: all lanes store their values to one address
    for (int k = 0; k < count; ++k)
        out[2 * k + 1] += value; //~ warning: all lanes store their values to one address
    uniform int *varying first = out;
    *first = programIndex; //~ warning: all lanes store their values to one address

    out[three] = count;
    out[index] = value;
    int own[4];
    own[three] = value;
    if (programIndex == 0)
        out[three] = value;
    foreach_active (lane)
        out[three] += value;
    int chosen = 0;
    if (value > 0)
        chosen = 1;
    out[chosen] = value;
    int steps = 0, copy = 0;
    for (; steps < value; ++steps)
        out[steps] = 0;
    copy = steps;
    out[copy] = value;
    for (int k = programIndex; k < count; k += programCount)
        out[k] = value;
}

struct Pair {
    int first, second;
};
static void add(int &sum, const int &term) { sum += term; }
static void add_twice(int &sum, int &term) { add(sum, term), add(sum, term); }
static int difference(int &a, int &b) { return a - b; }
static void spread(Pair &pair, const int &value) { pair.first = pair.second = value; }
void elsewhere(int &a, const int &b);

void aliases(int &x, uniform int i) {
    int row[4];
    Pair pair;
    add(x, x);                     //~ warning: arguments 1 and 2 refer to one object, and `add` writes to it
    add_twice(row[i + 1], row[i + 1]); //~ warning: `add_twice` writes to it
    spread(pair, pair.first);      //~ warning: `spread` writes to it
    elsewhere(x, x);               //~ warning: `elsewhere` writes to it
    difference(x, x);
    add(row[0], row[1]);
    add(pair.first, pair.second);
    add(x, x + 0);
}

uint32 word_of(uint8 high, uint16 middle, uint8 low) {
    uint32 wrong = high << 16; //~ warning: `uint8` has too few bits for a shift by 16
    return wrong | (uint32)high << 16 | middle << 8 | low << 7;
}
