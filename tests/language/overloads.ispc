// Overloaded functions and operators, and default arguments.
#include "expect.isph"

#define KIND(type, number) static uniform int kind(type) { return number; }
KIND(uniform int, 1) KIND(int, 2) KIND(uniform float, 3) KIND(int64, 4) KIND(uniform int *uniform, 5)
KIND(const uniform int *uniform, 6)

static uniform int passing(float x) { return 1; }
static uniform int passing(float &x) { return 2; }
static uniform int passing(const float &x) { return 3; }
static float scale(float x, uniform float by = 2, float plus = 0.5) { return x * by + plus; }
static float min(float a, float b) { return -1; }

static inline uniform int up(uniform int v) { return v + 1; }
static inline int up(int v) { return v + 1; }
#define UP5(v) up(up(up(up(up(v)))))
#define UP20(v) UP5(UP5(UP5(UP5(v))))

struct Money { int cents; };
static Money money(int cents) {
    Money result = {cents};
    return result;
}
static Money operator+(Money a, const Money &b) { return money(a.cents + b.cents); }
static Money operator*(int n, Money a) { return money(n * a.cents); }
static Money operator-(Money a) { return money(-a.cents); }
static bool operator<(Money a, Money b) { return a.cents < b.cents; }
static bool operator!(Money a) { return a.cents == 0; }
static Money operator++(Money &a) { return money(++a.cents); }
static Money operator++(Money &a, int) { return money(a.cents++); }
static Money &operator=(Money &a, float units) {
    a.cents = 100 * units;
    return a;
}
static Money &operator-=(Money &a, Money b) {
    a = a + -b;
    return a;
}

extern "C" uniform int atoi(const uniform int8 *uniform text);
extern "C" float halve(float x) { return x / 2; }

// The same call chooses anew after each declaration.
static uniform int pick(uniform double x) { return 1; }
static uniform int first_pick(uniform float x) { return pick(x); }
static uniform int pick(uniform float x, uniform int extra);
static uniform int second_pick(uniform float x) { return pick(x); }
static uniform int pick(uniform float x, uniform int extra = 5) { return extra; }
static uniform int third_pick(uniform float x) { return pick(x); }
static uniform int before_abs(uniform int16 x) { return abs(x); }
static uniform int abs(uniform int16 x) { return 7; }
static uniform int after_abs(uniform int16 x) { return abs(x); }

export uniform int main() {
    EXPECT(first_pick(0) == 1 && second_pick(0) == 1 && third_pick(0) == 5);
    EXPECT(before_abs(-3) == 3 && after_abs(-3) == 7);
    uniform int numbers[1];
    const uniform int constants[1] = {0};
    EXPECT(kind(1) == 1 && kind(programIndex) == 2 && kind(1.5) == 3 && kind(1ll + programIndex) == 4);
    EXPECT(kind(numbers) == 5 && kind(constants) == 6);
    float x = 1;
    float &reference = x;
    const float &view = x;
    EXPECT(passing(x) == 1 && passing(reference) == 2 && passing(view) == 3);
    EXPECT(scale(1) == 2.5 && scale(1, 3) == 3.5 && min(x, x) == -1 && min(1, 2) == 1);
    EXPECT(UP20(UP20(programIndex)) == programIndex + 40);

    Money purse;
    purse = 1.5;
    EXPECT(purse++.cents == 150 && (++purse).cents == 152);
    if (programIndex == 0)
        purse -= 2 * money(76);
    EXPECT(!purse == (programIndex == 0) && -money(1) < +purse);

    uniform int8 digits[] = {52, 50, 0};
    EXPECT(atoi(digits) == 42 && halve(programIndex * 2) == programIndex);
    return failures;
}
