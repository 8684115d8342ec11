// A loop for each function and type that `accuracy.c` measures. With -DUNIFORM the loops call the uniform overloads.

#ifdef UNIFORM
#define LOOP for (uniform int i = 0; i < count; ++i)
#else
#define LOOP foreach (i = 0 ... count)
#endif

#define KERNEL(T, name, arguments)                                                                         \
    export void name##_##T(const uniform T x[], const uniform T y[], uniform T out[], uniform int count) { \
        LOOP out[i] = name arguments;                                                                      \
    }
#define UNARY(name, range) KERNEL(float, name, (x[i])) KERNEL(double, name, (x[i]))
#define BINARY(name, range) KERNEL(float, name, (x[i], y[i])) KERNEL(double, name, (x[i], y[i]))

#include "functions.h"
