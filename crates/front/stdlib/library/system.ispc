// Hints to the optimizer, and facts about the machine.

static inline void assume(uniform bool condition) { __assume(condition); }
static inline void fastmath() { __flush_subnormals(); }
static inline uniform int64 clock() { return __clock(); }

static inline uniform int num_cores() {
    if (__target_os == 1)
        return __libm1("GetActiveProcessorCount", 0xffff);
    // `_SC_NPROCESSORS_ONLN` of Linux, of the BSD family and of Android.
    return __libm1("sysconf", __target_os == 0 ? 84 : __target_os == 2 ? 58 : 97);
}
