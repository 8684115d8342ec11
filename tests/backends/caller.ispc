// Calls the functions of callee.ispc, which another code generator has compiled.
struct Floats { uniform float x, y; uniform double z; uniform float w; };
struct Long { float lanes[6]; uniform int8 tag; };

double many(int8 a, uniform int16 b, double c, bool d, uniform float e, int64 f, float g, float h, int i,
            uniform bool j, float16 k, uniform int64 l, uniform int m, uniform int n, uniform int o, uniform uint8 p);
uniform Floats floats(uniform float first);
Long longer(Long given, float more);
bool is_odd(int number);

extern "C" uniform int main() {
    int lane = programIndex;
    double sum = -1;
    if (lane != 2)
        sum = many(-3, -200, lane, is_odd(lane), 0.5, 7, lane, 2, 1, true, 2, 10, 20, 30, 40, 200);
    uniform Floats four = floats(5);
    Long given = {{0, 1, 2, 3, 4, lane}, 7};
    Long taken = longer(given, 100);
    bool holds = sum == (lane == 2 ? -1 : lane % 2 == 1 ? lane - 195.5 : 2 * lane + 303);
    holds &= four.x == 5 && four.y == 6 && four.z == 7 && four.w == 8;
    holds &= taken.lanes[4] == 4 && taken.lanes[5] == lane + 100 && taken.tag == 8;
    return all(holds) ? 0 : 1;
}
