// Answers boolean search queries over sorted posting lists.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <iterator>
#include <numeric>
#include <vector>

constexpr int kRounds = 1000;

struct Rng {
    uint32_t state = 207;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

using Postings = std::vector<uint32_t>;

int main() {
    Rng rng;
    std::vector<Postings> index(64);
    for (auto &list : index) {
        uint32_t gap = 4 + rng.below(60);
        for (uint32_t doc = rng.below(gap); doc < 40000; doc += 1 + rng.below(gap)) list.push_back(doc);
    }
    uint64_t sum = 0;
    Postings either, both, kept;
    for (int r = 0; r < kRounds; ++r) {
        const Postings &a = index[rng.below(64)], &b = index[rng.below(64)];
        const Postings &required = index[rng.below(64)], &banned = index[rng.below(64)];
        either.clear();
        both.clear();
        kept.clear();
        std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(either));
        std::set_intersection(either.begin(), either.end(), required.begin(), required.end(),
                              std::back_inserter(both));
        std::copy_if(both.begin(), both.end(), std::back_inserter(kept),
                     [&](uint32_t doc) { return !std::binary_search(banned.begin(), banned.end(), doc); });
        sum = std::accumulate(kept.begin(), kept.end(), sum);
    }
    std::printf("%llu\n", static_cast<unsigned long long>(sum));
}
