#include "interface.isph"

uniform bool shared_flag = true;
Small shared_small = {2, true, NULL};

bool odd(int8 x, uniform bool inverted) { return (x % 2 != 0) != inverted; }

Small changed(Small small, const uniform Point &point, Side side) {
    small.x += side == LEFT ? point.x : point.y;
    small.flag = !small.flag;
    ++small.pointer;
    return small;
}

Large incremented(Large large) {
    large.values[39] += large.tag;
    return large;
}

uniform float<3> reversed(uniform float<3> v, uniform double<5> &wide) {
    wide[4] = v.y;
    return v.zyx;
}

double<2> applied(uniform Operation operation, uniform int table[][2], const uint16 index) {
    double<2> result = {operation(table[index][0]), table[index][1]};
    return result;
}

float sliced(soa<4> Point *points) { return points[1].y; }

unmasked int everywhere(int x) { return x + reduce_max(programIndex); }

task void marked(uniform int8 offset, int8 chosen, uniform int out[]) { out[programIndex] = offset + (chosen ? 1 : 0); }

export void counted(uniform int out[]) { out[programIndex] += 10; }
