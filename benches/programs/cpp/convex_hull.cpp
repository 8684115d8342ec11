// Builds convex hulls of point clouds with the monotone chain method.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <tuple>
#include <vector>

constexpr int kRounds = 200;

struct Rng {
    uint32_t state = 67;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

struct Point {
    int64_t x, y;
    bool operator<(const Point &o) const { return std::tie(x, y) < std::tie(o.x, o.y); }
    bool operator==(const Point &o) const { return x == o.x && y == o.y; }
};

static int64_t cross(Point o, Point a, Point b) { return (a.x - o.x) * (b.y - o.y) - (a.y - o.y) * (b.x - o.x); }

template <class It> void appendChain(It first, It last, std::vector<Point> &hull) {
    const size_t base = hull.size();
    std::for_each(first, last, [&](const Point &p) {
        while (hull.size() >= base + 2 && cross(hull[hull.size() - 2], hull.back(), p) <= 0) hull.pop_back();
        hull.push_back(p);
    });
    hull.pop_back();
}

int main() {
    Rng rng;
    int64_t area = 0;
    std::vector<Point> points, hull;
    for (int r = 0; r < kRounds; ++r) {
        points.resize(4000);
        std::generate(points.begin(), points.end(), [&] { return Point{rng.below(1000), rng.below(1000)}; });
        std::sort(points.begin(), points.end());
        points.erase(std::unique(points.begin(), points.end()), points.end());
        hull.clear();
        appendChain(points.begin(), points.end(), hull);
        appendChain(points.rbegin(), points.rend(), hull);
        for (size_t i = 2; i < hull.size(); ++i) area += cross(hull[0], hull[i - 1], hull[i]);
    }
    std::printf("%lld\n", static_cast<long long>(area));
}
