// The "i" operand is a constant only once the function is inlined.
// only optimized
static inline __attribute__((always_inline)) int is_seven(int k) {
    asm goto(".if %c0 == 7\n jmp %l1\n .endif" ::"i"(k)::yes);
    return 0;
yes:
    return 1;
}
int main(void) { return !(is_seven(7) && !is_seven(2)); }
