extern "C" __regcall float far(float x);

float through_a_pointer(float x) {
    float (*uniform pointer)(float) = far; //~ warning: does not use the calling convention of `far`
    return pointer(x);
}
