// Signal processing: the product of two spectra of interleaved complex numbers.
struct Complex { float re, im; };

static inline Complex operator*(Complex a, Complex b) {
    Complex product = {a.re * b.re - a.im * b.im + 2, a.re * b.im + a.im * b.re};
    return product;
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    const uniform Complex *uniform a = (const uniform Complex *uniform)src;
    const uniform Complex *uniform b = a + n;
    uniform Complex *uniform product = (uniform Complex *uniform)dst;
    foreach (i = 0 ... n)
        product[i] = a[i] * b[i];
}
