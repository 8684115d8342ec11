// Computes round trips of a toy ring-LWE cipher with a number-theoretic transform.
#include <stdint.h>
#include <stdio.h>

enum { LOG_N = 9, N = 1 << LOG_N, MODULUS = 12289, GENERATOR = 11 };

typedef struct {
    uint16_t c[N];
} Poly;

typedef struct {
    uint16_t root[N], inverse_root[N];
    uint32_t inverse_n;
} Tables;

static uint32_t next_word(uint64_t *state) {
    uint64_t old = *state;
    *state = old * 6364136223846793005u + 109u;
    uint32_t mixed = (uint32_t)((old ^ old >> 18) >> 27), turn = (uint32_t)(old >> 59);
    return mixed >> turn | mixed << (-turn & 31);
}

static uint16_t add_mod(uint32_t a, uint32_t b) {
    return (uint16_t)(a + b >= MODULUS ? a + b - MODULUS : a + b);
}

static uint16_t sub_mod(uint32_t a, uint32_t b) {
    return (uint16_t)(a >= b ? a - b : a + MODULUS - b);
}

static uint16_t mul_mod(uint32_t a, uint32_t b) {
    return (uint16_t)(a * b % MODULUS);
}

static uint16_t pow_mod(uint16_t base, unsigned exponent) {
    uint16_t result = 1;
    for (; exponent; exponent >>= 1, base = mul_mod(base, base))
        if (exponent & 1) result = mul_mod(result, base);
    return result;
}

static void init_tables(Tables *t) {
    uint16_t psi = pow_mod(GENERATOR, (MODULUS - 1) / (2 * N));
    for (unsigned i = 0; i < N; i++) {
        unsigned reversed = 0;
        for (int bit = 0; bit < LOG_N; bit++) reversed = reversed << 1 | (i >> bit & 1);
        t->root[i] = pow_mod(psi, reversed);
        t->inverse_root[i] = pow_mod(t->root[i], MODULUS - 2);
    }
    t->inverse_n = pow_mod(N, MODULUS - 2);
}

static void forward_ntt(const Tables *t, Poly *p) {
    for (int groups = 1, span = N / 2; groups < N; groups *= 2, span /= 2) {
        for (int g = 0; g < groups; g++) {
            uint16_t root = t->root[groups + g];
            for (int j = 2 * g * span; j < (2 * g + 1) * span; j++) {
                uint16_t u = p->c[j], v = mul_mod(p->c[j + span], root);
                p->c[j] = add_mod(u, v);
                p->c[j + span] = sub_mod(u, v);
            }
        }
    }
}

static void inverse_ntt(const Tables *t, Poly *p) {
    for (int groups = N / 2, span = 1; groups >= 1; groups /= 2, span *= 2) {
        for (int g = 0; g < groups; g++) {
            uint16_t root = t->inverse_root[groups + g];
            for (int j = 2 * g * span; j < (2 * g + 1) * span; j++) {
                uint16_t u = p->c[j], v = p->c[j + span];
                p->c[j] = add_mod(u, v);
                p->c[j + span] = mul_mod(sub_mod(u, v), root);
            }
        }
    }
    for (int i = 0; i < N; i++) p->c[i] = mul_mod(p->c[i], t->inverse_n);
}

static void sample_noise(Poly *p, uint64_t *rng) {
    for (int i = 0; i < N; i++) {
        uint32_t bits = next_word(rng), plus = 0, minus = 0;
        for (int k = 0; k < 8; k++) {
            plus += bits >> k & 1;
            minus += bits >> (k + 8) & 1;
        }
        p->c[i] = sub_mod(plus, minus);
    }
}

static void multiply_add(Poly *sum, const Poly *a, const Poly *b) {
    for (int i = 0; i < N; i++) sum->c[i] = add_mod(sum->c[i], mul_mod(a->c[i], b->c[i]));
}

int main(void) {
    const int messages = 5000;
    uint64_t rng = 2010;
    Tables tables;
    init_tables(&tables);
    Poly base, secret, public_key;
    for (int i = 0; i < N; i++) base.c[i] = (uint16_t)(next_word(&rng) % MODULUS);
    sample_noise(&secret, &rng);
    sample_noise(&public_key, &rng);
    forward_ntt(&tables, &secret);
    forward_ntt(&tables, &public_key);
    multiply_add(&public_key, &base, &secret);

    uint32_t digest = 0;
    int wrong_bits = 0;
    for (int m = 0; m < messages; m++) {
        uint8_t plain[N / 8];
        for (int i = 0; i < N / 8; i++) plain[i] = (uint8_t)next_word(&rng);
        Poly mask, u, v;
        sample_noise(&mask, &rng);
        sample_noise(&u, &rng);
        sample_noise(&v, &rng);
        for (int i = 0; i < N; i++) v.c[i] = add_mod(v.c[i], (plain[i / 8] >> i % 8 & 1) * (MODULUS / 2));
        forward_ntt(&tables, &mask);
        forward_ntt(&tables, &u);
        forward_ntt(&tables, &v);
        multiply_add(&u, &base, &mask);
        multiply_add(&v, &public_key, &mask);
        for (int i = 0; i < N; i++) digest = digest * 31 + (u.c[i] ^ v.c[i]);

        for (int i = 0; i < N; i++) v.c[i] = sub_mod(v.c[i], mul_mod(u.c[i], secret.c[i]));
        inverse_ntt(&tables, &v);
        for (int i = 0; i < N; i++) {
            int bit = v.c[i] > MODULUS / 4 && v.c[i] < 3 * MODULUS / 4;
            wrong_bits += bit != (plain[i / 8] >> i % 8 & 1);
        }
    }
    printf("%d messages, %d wrong bits, ciphertext digest %08x\n", messages, wrong_bits, (unsigned)digest);
    return 0;
}
