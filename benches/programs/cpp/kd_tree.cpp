// Builds a k-d tree by median splits and answers nearest-neighbour queries.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <vector>

constexpr int kRounds = 21;

struct Rng {
    uint32_t state = 291;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

using Point = std::array<float, 3>;
using Iterator = std::vector<Point>::iterator;

static void build(Iterator first, Iterator last, int axis) {
    if (last - first < 2) return;
    auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, [axis](const Point &a, const Point &b) { return a[axis] < b[axis]; });
    build(first, middle, (axis + 1) % 3);
    build(middle + 1, last, (axis + 1) % 3);
}

static void nearest(Iterator first, Iterator last, int axis, const Point &query, float &best) {
    if (first == last) return;
    auto middle = first + (last - first) / 2;
    float distance = 0, side = query[axis] - (*middle)[axis];
    for (size_t k = 0; k < query.size(); ++k) distance += (query[k] - (*middle)[k]) * (query[k] - (*middle)[k]);
    best = std::min(best, distance);
    auto close = std::make_pair(first, middle), distant = std::make_pair(middle + 1, last);
    if (side > 0) std::swap(close, distant);
    nearest(close.first, close.second, (axis + 1) % 3, query, best);
    if (side * side < best) nearest(distant.first, distant.second, (axis + 1) % 3, query, best);
}

int main() {
    Rng rng;
    auto point = [&] { return Point{rng.below(9973) * 0.01f, rng.below(9973) * 0.01f, rng.below(9973) * 0.01f}; };
    std::vector<Point> cloud(5000);
    double total = 0;
    for (int r = 0; r < kRounds; ++r) {
        std::generate(cloud.begin(), cloud.end(), point);
        build(cloud.begin(), cloud.end(), 0);
        for (int q = 0; q < 5000; ++q) {
            float best = std::numeric_limits<float>::max();
            nearest(cloud.begin(), cloud.end(), 0, point(), best);
            total += best;
        }
    }
    std::printf("%.6g\n", total);
}
