extern "C" double fill(float *, float, signed char, double, long long, float, int);

extern "C" void visit(int count) {
    if (count == 1)
        throw count;
}

int main(int count, char **) {
    static float out[2999];
    double sum = fill(out, 1.5f, -3, 2.25, 7, 0.5f, 2999);
    for (int i = 0; i < 2999; i++)
        if (out[i] != 5.25f * (2998 - i) * (i % 3 == 0 ? 0.25f : i % 3 == 1 ? 0.5f : 2) + 1.5f)
            return 2;
    try {
        fill(out, 0, 0, 0, 0, 0, count);
        return 3;
    } catch (int) {
    }
    return sum == 9.25 ? 0 : 4;
}
