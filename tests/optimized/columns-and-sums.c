// Nests that are divided or vectorized across, and sums of rows, give what the same loops give on volatile arrays.
#define N 36
#define LOOPS(name, qualifier)                                                                      \
    static qualifier struct { float a[N][N], b[N][N], c[N][N], flat[N * N]; } name;                 \
    static float name##_run(void) {                                                                 \
        for (int i = 0; i < N * N; i++)                                                             \
            name.flat[i] = name.a[i / N][i % N] = name.b[i % N][i / N] = name.c[i / N][i % N] = i % 13 * 0.37f; \
        for (int i = 1; i < N; i++) {                                                               \
            for (int j = 1; j < N; j++) name.a[j][i] = name.a[j - 1][i] + name.c[j][i];             \
            for (int j = 1; j < N; j++) name.b[j][i] = name.b[j][i - 1] + name.c[j][i];             \
        }                                                                                           \
        for (int i = 1; i < N; i++) {                                                               \
            for (int j = 1; j < N; j++) name.a[j][i] = name.a[j - 1][i] - name.b[i - 1][j];         \
            for (int j = 1; j < N; j++) name.b[i][j] = name.c[i][j] - name.b[i - 1][j];             \
        }                                                                                           \
        for (int i = 0, k = 0; i < N; i++, k++)                                                     \
            for (int j = 1; j < N; j++, k++) name.c[j][i] = name.c[j - 1][i] + (name.flat[k] - name.a[j][i]); \
        for (int i = 1; i < N * N; i += 2) name.flat[i] = name.flat[i - 1] + name.c[i / N][0];      \
        float sum = 0;                                                                              \
        for (int i = 0; i < N; i++)                                                                 \
            for (int row = 0; row < 8; row++) {                                                     \
                float part = 0;                                                                     \
                for (int j = 0; j < 4; j++) part += name.c[i][4 * row + j];                         \
                sum += part;                                                                        \
            }                                                                                       \
        return sum;                                                                                 \
    }

LOOPS(plain, )
LOOPS(slow, volatile)

int main(void) {
    if (plain_run() != slow_run()) return 1;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            if (plain.a[i][j] != slow.a[i][j] || plain.b[i][j] != slow.b[i][j] || plain.c[i][j] != slow.c[i][j] ||
                plain.flat[i * N + j] != slow.flat[i * N + j])
                return 2;
    return 0;
}
