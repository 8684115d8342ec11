// expect: clean
// The library branches on lanes that hold nothing, and whose results nobody uses.
uniform int count = 3;
export uniform int main() {
    float x;
    double wide;
    uniform float unset;
    if (programIndex < count)
        wide = x = 1e9f + programIndex;
    float y = sin(x) + tan(x + 1e9f) + exp(-x) + log(x) + pow(x, 0.5f) + fmod(x, 3.0f) + rsqrt(x) + erfc(x) + cbrt(x);
    float sine, cosine;
    sincos(x, &sine, &cosine);
    double z = cos(wide) + log1p(wide) + (double)exp((float16)x);
    uniform float unused = log(unset);
    if (programIndex < count)
        print("% % %\n", y, z, sine + cosine);
    return 0;
}
