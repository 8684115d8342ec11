// Finds cheapest routes across weighted terrain with A* search.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <limits>
#include <queue>
#include <vector>

constexpr int kRounds = 110;

struct Rng {
    uint32_t state = 151;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

constexpr int kSide = 128;

static int route(const std::vector<uint8_t> &terrain, int start, int goal) {
    using Entry = std::pair<int, int>;
    constexpr std::array<Entry, 4> moves{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};
    auto estimate = [&](int c) { return std::abs(c % kSide - goal % kSide) + std::abs(c / kSide - goal / kSide); };
    std::vector<int> cost(terrain.size(), std::numeric_limits<int>::max());
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
    cost[start] = 0;
    open.emplace(estimate(start), start);
    while (!open.empty() && open.top().second != goal) {
        auto [bound, cell] = open.top();
        open.pop();
        if (bound > cost[cell] + estimate(cell)) continue;
        for (auto [dx, dy] : moves) {
            int x = cell % kSide + dx, y = cell / kSide + dy, to = y * kSide + x;
            if (x < 0 || y < 0 || x >= kSide || y >= kSide || cost[cell] + terrain[to] >= cost[to]) continue;
            cost[to] = cost[cell] + terrain[to];
            open.emplace(cost[to] + estimate(to), to);
        }
    }
    return cost[goal];
}

int main() {
    Rng rng;
    std::vector<uint8_t> terrain(kSide * kSide);
    for (auto &t : terrain) t = 1 + rng.below(9);
    long total = 0;
    for (int r = 0; r < kRounds; ++r) {
        int start = rng.below(terrain.size());
        total += route(terrain, start, rng.below(terrain.size()));
    }
    std::printf("%ld\n", total);
}
