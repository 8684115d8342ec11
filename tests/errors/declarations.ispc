struct Opaque;
struct Bound { uniform int a; };
struct Twice { int a, a; }; //~ error: already has a member
struct Bound { int b; }; //~ error: already defined
struct Open { int a[]; int b; }; //~ error: only the last member
struct Hollow { int a[]; }; //~ error: incomplete
enum Big { HUGE = 0x100000000 }; //~ error: fit in 32 bits
Opaque hidden; //~ error: incomplete type
unsigned float sign; //~ error: only to integer types
uniform varying int both; //~ error: both `uniform` and `varying`
inline int qualified; //~ error: only a function
int negative[-1]; //~ error: cannot be negative
int open[]; //~ error: needs an initializer
int crowded[1] = {1, 2}; //~ error: at most 1
int ragged[][] = {{1}, {1, 2}}; //~ error: different lengths
int lanes = {1, 2}; //~ error: 1 or 8
soa<3> Twice odd[2]; //~ error: power of two
soa<4> Bound bound[2]; //~ error: bound rate
Bound<2> vector; //~ error: basic type
__attribute__((aligned(3))) int aligned; //~ error: power of 2
uniform int variable;
uniform int derived = variable; //~ error: must be a constant
extern float variable; //~ error: conflicts
uniform int variable; //~ error: already defined

void defined() {}
void defined() {} //~ error: already defined
int defined(); //~ error: return type alone
task int returns(); //~ error: must return `void`
export void spread(int x); //~ error: cannot be varying
export void whole(uniform Bound b); //~ error: struct by value
export void exported();
export void exported(uniform int); //~ error: cannot be overloaded
void gap(int a = 1, int b); //~ error: needs one too

void locals() {
    int a;
    int a; //~ error: already declared
    int &r; //~ error: needs an initializer
    const int c; //~ error: needs an initializer
    uniform int n = 2;
    int sized[n]; //~ error: compile-time
    sized[0] = 1;
}
