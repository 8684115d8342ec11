struct Point { float x, y; };
struct Tagged { uniform int tag; };
enum Colour { RED };
void takes(int &x);
void takes(float a, float b);
void tie(int8 x);
void tie(int16 x);
task void job();
__attribute__((deprecated("use another"))) void old();
__attribute__((external_only)) export void outside() {}

void check(int v, uniform int u, Point p, uniform int array[], const int c, void *any, soa<4> Point *uniform cloud) {
    u = v; //~ error: a varying value cannot become uniform
    c = 1; //~ error: cannot assign to `const
    v + 1 = 2; //~ error: not an lvalue
    Colour colour = 0; //~ error: only a cast
    float *f = array; //~ error: incompatible
    void *erased = (void *)cloud; //~ error: SOA
    p.z = 1; //~ error: no member `z`
    p->x = 1; //~ error: not a pointer
    p + p; //~ error: no overload matches the call `operator+
    v[0]; //~ error: cannot index
    *any; //~ error: pointer to `void`
    ++any; //~ error: pointer arithmetic
    p.x % 2; //~ error: `%` cannot apply
    arary; //~ error: undeclared name `arary`
    takes(array[v]); //~ error: varying lvalue
    takes(p); //~ error: no overload matches
    tie(v); //~ error: ambiguous
    v(); //~ error: cannot call
    job(); //~ error: only be called by `launch`
    launch takes(v); //~ error: needs a `task`
    outside(); //~ error: no version that ISPC code can call
    old(); //~ warning: deprecated: use another
    delete v; //~ error: not a pointer
    float<3> three;
    float<2> two = three; //~ error: differ in length
    (three + three).xy = 1; //~ error: not an lvalue
    three.w; //~ error: no element `w`
    uniform Tagged tags[8];
    Tagged tag = tags[v]; //~ error: cannot gather
    v = @llvm.ctpop(v); //~ error: --enable-llvm-intrinsics
    print("% %", v); //~ error: too few
    print("%", p); //~ error: only basic types
}
