struct Point { float x; };
enum Left { LEFT };
enum Right { RIGHT };

template <typename T> T negated(T x) { return ~x; } //~ error: `~` cannot apply
template <typename T> T same(T a, T b) { return a; }
template <Left L> void sided() {}
template <float F> void inexact(); //~ error: uniform integer or enum
template <typename T> export void exported(T); //~ error: cannot be `export`

void check(int i, float f) {
    negated(f);
    same(i, i);
    same(i, f); //~ error: no overload matches
    sided<RIGHT>(); //~ error: no overload matches
}

template <> int same<int>(int a, int b) { return b; } //~ error: after its use
template <> void same<float>(float a); //~ error: no template `same` matches
