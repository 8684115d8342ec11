// The parser recovers, and reports each of these.
void statements(int x) {
    x = 1 //~ error: expected `;`
    x = 2;
    x = (x + ; //~ error: expected an expression
    char c; //~ error: unknown type `char`
    x = 'a'; //~ error: no character constants
    x = 12abc; //~ error: not a number
    x = 99999999999999999999; //~ error: does not fit
    print("\q"); //~ error: unknown escape
    launch <f()>; //~ error: takes no `<`
#pragma unroll 0 //~ error: must be positive
    for (;;) {}
#pragma unroll //~ error: before a loop
    ++x;
}
struct Bits { int a : 3; }; //~ error: no bit fields
int variadic(int a, ...); //~ error: variable number
extern "SYCL" void device(); //~ error: Xe GPUs
template <typename T = int> void defaulted(); //~ error: default value
void unfinished() { { } //~ error: end of the file
