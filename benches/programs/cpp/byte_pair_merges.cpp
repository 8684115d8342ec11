// Learns byte-pair merges by counting adjacent tokens in a hash map.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <unordered_map>
#include <vector>

constexpr int kRounds = 110;

struct Rng {
    uint32_t state = 543;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

using Word = std::vector<uint16_t>;

static void merge(Word &word, uint32_t pair, uint16_t token) {
    auto matches = [pair](uint16_t a, uint16_t b) { return (uint32_t(a) << 16 | b) == pair; };
    for (auto it = word.begin(); (it = std::adjacent_find(it, word.end(), matches)) != word.end();) {
        *it = token;
        it = word.erase(it + 1);
    }
}

int main() {
    Rng rng;
    std::vector<Word> corpus(6000);
    for (auto &word : corpus) {
        word.resize(3 + rng.below(14));
        for (auto &t : word) t = rng.below(1 + rng.below(26));
    }
    std::unordered_map<uint32_t, int> counts;
    uint64_t sum = 0;
    for (int r = 0; r < kRounds; ++r) {
        for (auto &entry : counts) entry.second = 0;
        for (const auto &word : corpus)
            for (size_t i = 1; i < word.size(); ++i) ++counts[uint32_t(word[i - 1]) << 16 | word[i]];
        auto best = *std::max_element(counts.begin(), counts.end(), [](const auto &a, const auto &b) {
            return std::make_pair(a.second, a.first) < std::make_pair(b.second, b.first);
        });
        for (auto &word : corpus) merge(word, best.first, 26 + r);
        sum = sum * 31 + best.first + best.second;
    }
    std::printf("%llu\n", static_cast<unsigned long long>(sum));
}
