// Finds minimum spanning forests with Kruskal's method and disjoint sets.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int kRounds = 80;

struct Rng {
    uint32_t state = 431;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

class DisjointSets {
    std::vector<int> parent, size;

public:
    explicit DisjointSets(int n) : parent(n), size(n, 1) { std::iota(parent.begin(), parent.end(), 0); }
    int find(int x) {
        while (parent[x] != x) x = parent[x] = parent[parent[x]];
        return x;
    }
    bool unite(int a, int b) {
        a = find(a);
        b = find(b);
        if (a == b) return false;
        if (size[a] < size[b]) std::swap(a, b);
        parent[b] = a;
        size[a] += size[b];
        return true;
    }
};

struct Edge { uint32_t from, to, weight; };

int main() {
    Rng rng;
    constexpr int kNodes = 5000;
    std::vector<Edge> edges(3 * kNodes);
    uint64_t total = 0;
    for (int r = 0; r < kRounds; ++r) {
        for (auto &e : edges) e = {rng.below(kNodes), rng.below(kNodes), rng.below(1000)};
        std::sort(edges.begin(), edges.end(), [](const Edge &a, const Edge &b) { return a.weight < b.weight; });
        DisjointSets sets(kNodes);
        for (const auto &[from, to, weight] : edges)
            if (sets.unite(from, to)) total += weight;
    }
    std::printf("%llu\n", static_cast<unsigned long long>(total));
}
