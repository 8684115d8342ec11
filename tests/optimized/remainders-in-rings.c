// A remainder is a subtraction only where the loop's bounds keep the quotient under 2.
volatile int seven = 7, none = 0;

#define SAME(value, n) if ((value) % (n) != ((value) + none) % ((n) + none)) return __LINE__

int main(void) {
    int n = seven;
    for (int i = 0; i < n; i++) { SAME(i + 1, n); SAME(i - 1, n); SAME(i + n - 1, n); SAME(i + n + 1, n); SAME(i, -n); }
    for (unsigned i = 0; i < (unsigned)n; i++) { SAME(i + 1, n); SAME(i - 1, n); SAME(2 * i + 2, n); }
    for (int i = none; i < 150; i++) { SAME(i + 1, 150); SAME(i - 1, 150); }
    for (int i = 0; i < 150; i++) { SAME(i + 149, 150); SAME(i + 150, 150); SAME(i + 151, 150); SAME(i, -100); }
    return 0;
}
