// The same instance as in kernels.ispc. The linker keeps one.
template <typename T> noinline T twice(T x) { return x + x; }
template float twice<float>(float x);

export uniform float doubled(uniform float x) { return extract(twice((float)x), 0); }
