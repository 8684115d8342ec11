// A folded call gives what the library gives, which a volatile pointer reaches.
#include <math.h>
#include <string.h>
int isdigit(int), isascii(int);

double (*volatile power)(double, double) = pow;
char *(*volatile find)(const char *, int) = strchr;
void *(*volatile scan)(const void *, int, size_t) = memchr;
int (*volatile compare)(const char *, const char *, size_t) = strncmp;
volatile double bases[] = {0.0, -0.0, 1, -1, 2.25, -4, 1e300, INFINITY, -INFINITY, NAN};
const char *volatile texts[] = {"", "a", "ab", "\xff"};
volatile int last = 511;

double pure_power(double, double) __asm__("llvm.pow.f64");
static int same(double a, double b) { return a != a ? b != b : a == b && !signbit(a) == !signbit(b); }
static int sign(int order) { return (order > 0) - (order < 0); }

#define POWER(n) (same(pow(x, n), power(x, n)) && same(pure_power(x, n), power(x, n)))
#define SET(s) (!strchr(s, c) == !find(s, c) && !memchr(s, c, sizeof s - 1) == !scan(s, c, sizeof s - 1))

int main(void) {
    for (int i = 0; i < 10; i++) {
        double x = bases[i];
        if (!(POWER(0) && POWER(1) && POWER(2) && POWER(-1) && POWER(0.5))) return 1;
    }
    for (int c = -256; c <= last; c++) {
        if (!(SET("") && SET("aeiou") && SET(" \t?@~\x80\xbf\xc0\xff"))) return 2;
        if (c >= -1 && c < 256 && (!isdigit(c) == (c >= '0' && c <= '9') || !isascii(c) == (c >= 0 && c < 128))) return 3;
    }
    for (int i = 0; i < 16; i++) {
        const char *a = texts[i / 4], *b = texts[i % 4];
        if (sign(strncmp(a, b, 1)) != sign(compare(a, b, 1)) || sign(strcmp("", b)) != sign(compare("", b, 9))) return 4;
        if ((strlen(a) == 0) != (i < 4)) return 5;
    }
    return 0;
}
