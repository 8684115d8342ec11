// Pointers, references, pointers to functions, and memory from new and alloca.
#include "expect.isph"

struct Node { int value; Node *next; };
int marks;

noinline void stamp(int value) { marks = value; }
static void increment(int &x) { ++x; }
static int twice(const int &x) { return 2 * x; }
static uniform int &larger(uniform int &a, uniform int &b) {
    if (a > b)
        return a;
    return b;
}

static void addresses() {
    uniform int numbers[128];
    foreach (i = 0 ... 128)
        numbers[i] = i;
    int *each = numbers + 2 * programIndex;
    EXPECT(*each++ == 2 * programIndex && each[-1] == 2 * programIndex && each - numbers == 2 * programIndex + 1);
    int *sparse = programIndex % 2 ? each : NULL;
    EXPECT((sparse && *sparse > 0) == (programIndex % 2 == 1) && (sparse == 0) == !sparse);
    EXPECT(*(int *)((uint64)each - 4) == 2 * programIndex && each > numbers);
    EXPECT(*(varying int *uniform)&numbers[64] == 64 + programIndex);
    EXPECT((uniform int)&((uniform Node *uniform)NULL)->next == sizeof(uniform intptr_t));
    int own[2] = {programIndex, -programIndex};
    varying int *varying either = &own[programIndex % 2];
    EXPECT(*either == (programIndex % 2 ? -programIndex : programIndex));
}

static void references() {
    int x = 0;
    marks = -1;
    if (programIndex == 1) {
        increment(x);
        stamp(5);
    }
    EXPECT(x == (programIndex == 1 ? 1 : 0) && marks == (programIndex == 1 ? 5 : -1) && twice(programIndex + 1) > 1);
    uniform int a = 1, b = 2;
    uniform int &alias = a;
    larger(a, b) = 0;
    alias += 5;
    EXPECT(a == 6 && b == 0);
}

static int negate(int x) { return -x; }
static float negate(float x) { return 0; }
static int square(int x) { return x * x; }
typedef int (*Operation)(int);
static uniform Operation operations[] = {negate, &square};

static void functions() {
    Operation operation = operations[programIndex % 2];
    EXPECT(operation(3) == (programIndex % 2 ? 9 : -3) && (*operations[1])(programIndex) == square(programIndex));
    void (*effect)(int) = programIndex == 2 ? stamp : NULL;
    if (effect)
        effect(8);
    EXPECT((marks == 8) == (programIndex == 2));
}

static void heap() {
    Node *list = new Node(programIndex, NULL);
    if (programIndex % 2)
        list = new Node(100, list);
    EXPECT((list->next ? list->next->value : list->value) == programIndex);
    delete list->next;
    delete list;
    varying float *uniform block = uniform new varying float[OPAQUE(3)];
    block[2] = programIndex;
    EXPECT(block[2] == programIndex);
    delete[] block;
    uniform int *uniform stack = (uniform int *uniform)alloca(OPAQUE(4) * programCount);
    stack[programIndex] = programIndex;
    EXPECT(stack[3] == 3);
}

export uniform int main() {
    addresses();
    references();
    functions();
    heap();
    return failures;
}
