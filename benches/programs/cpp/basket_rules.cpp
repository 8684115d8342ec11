// Mines frequent item sets from shopping baskets level by level.
#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <set>
#include <vector>

using Items = std::vector<short>;

static std::vector<Items> extend(const std::map<Items, int> &frequent) {
    std::vector<Items> candidates;
    for (auto a = frequent.begin(); a != frequent.end(); ++a)
        for (auto b = std::next(a); b != frequent.end(); ++b) {
            if (!std::equal(a->first.begin(), a->first.end() - 1, b->first.begin())) break;
            candidates.push_back(a->first);
            candidates.back().push_back(b->first.back());
        }
    return candidates;
}

int main() {
    std::mt19937 rng(10);
    std::vector<Items> baskets, candidates;
    for (int i = 0; i < 1200; ++i) {
        std::set<short> basket;
        for (int n = 3 + rng() % 14; n > 0; --n) {
            unsigned shelf = 1 + rng() % 60;
            basket.insert(rng() % shelf);
        }
        baskets.emplace_back(basket.begin(), basket.end());
    }
    for (short item = 0; item < 60; ++item) candidates.push_back({item});
    long sets = 0, weight = 0;
    while (!candidates.empty()) {
        std::map<Items, int> frequent;
        for (const Items &items : candidates) {
            int support = std::ranges::count_if(baskets, [&](auto &b) { return std::ranges::includes(b, items); });
            if (support >= 22) frequent.emplace(items, support);
        }
        for (const auto &[items, support] : frequent) ++sets, weight += support * items.size();
        candidates = extend(frequent);
    }
    std::printf("%ld %ld\n", sets, weight);
}
