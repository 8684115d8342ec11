// Atomics, which are all sequentially consistent, and the processor's services.

//: atomic_load atomic_add compare_exchange
#ifdef LW_GNU
template <class T> struct shared { typedef T __attribute__((may_alias)) type; };
template <class T> LW_INLINE T atomic_load(ptr at) {
    return __atomic_load_n((typename shared<T>::type *)at, __ATOMIC_SEQ_CST);
}
template <class T> LW_INLINE T atomic_add(ptr at, T a) {
    return __atomic_fetch_add((typename shared<T>::type *)at, a, __ATOMIC_SEQ_CST);
}
template <class T> LW_INLINE bool exchange_if(ptr at, T &seen, T a) {
    return __atomic_compare_exchange_n((typename shared<T>::type *)at, &seen, a, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}
#else
template <class T> LW_INLINE T atomic_load(ptr at) { return ((std::atomic<T> *)at)->load(); }
template <class T> LW_INLINE T atomic_add(ptr at, T a) { return ((std::atomic<T> *)at)->fetch_add(a); }
template <class T> LW_INLINE bool exchange_if(ptr at, T &seen, T a) {
    return ((std::atomic<T> *)at)->compare_exchange_strong(seen, a);
}
#endif
template <class Pair, class T> LW_INLINE Pair compare_exchange(ptr at, T expected, T a) {
    bool succeeded = exchange_if(at, expected, a);
    return {expected, succeeded};
}

//: atomic_update
// Replaces the value `old` by `step(old, a)`, and returns `old`.
template <class T, class Step> LW_INLINE T atomic_update(ptr at, T a, Step step) {
    auto seen = atomic_load<unsigned_like<T>>(at);
    while (!exchange_if(at, seen, bit_cast<unsigned_like<T>>(T(step(bit_cast<T>(seen), a))))) {}
    return bit_cast<T>(seen);
}

//: fence
LW_INLINE void fence() {
#ifdef LW_GNU
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#else
    std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

//: trap
[[noreturn]] LW_INLINE void trap() {
#ifdef LW_GNU
    __builtin_trap();
#else
    abort();
#endif
}

//: cycle_count
// 0 where a program cannot read a counter.
LW_INLINE u64 cycle_count() {
    u64 count = 0;
#if defined(LW_GNU) && (defined(__x86_64__) || defined(__i386__))
    count = __builtin_ia32_rdtsc();
#elif defined(LW_GNU) && defined(__aarch64__)
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
#elif defined(LW_GNU) && defined(__powerpc64__)
    count = __builtin_ppc_get_timebase();
#elif defined(LW_GNU) && defined(__riscv) && __riscv_xlen == 64
    __asm__ volatile("rdtime %0" : "=r"(count));
#endif
    return count;
}

//: flush_subnormals
// Does nothing where the processor has no such mode.
LW_INLINE void flush_subnormals() {
#if defined(LW_GNU) && defined(__SSE__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(LW_GNU) && defined(__aarch64__)
    u64 control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1 << 24) : "memory");
#endif
}
