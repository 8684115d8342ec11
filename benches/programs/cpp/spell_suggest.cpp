// Suggests the nearest dictionary words by edit distance.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

constexpr int kRounds = 300;

struct Rng {
    uint32_t state = 263;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

static size_t editDistance(const std::string &a, const std::string &b, std::vector<size_t> &row) {
    row.resize(b.size() + 1);
    std::iota(row.begin(), row.end(), size_t{0});
    for (char c : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j) {
            size_t cost = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c != b[j - 1])});
            diagonal = row[j];
            row[j] = cost;
        }
    }
    return row.back();
}

int main() {
    Rng rng;
    auto word = [&] {
        std::string s(4 + rng.below(10), ' ');
        for (char &c : s) c = "etaoinshrdlucm"[rng.below(14)];
        return s;
    };
    std::vector<std::string> dictionary(2000);
    std::generate(dictionary.begin(), dictionary.end(), word);
    std::vector<std::pair<size_t, size_t>> ranked;
    std::vector<size_t> row;
    size_t sum = 0;
    for (int r = 0; r < kRounds; ++r) {
        const std::string query = word();
        ranked.clear();
        for (const auto &entry : dictionary) ranked.emplace_back(editDistance(query, entry, row), ranked.size());
        std::partial_sort(ranked.begin(), ranked.begin() + 5, ranked.end());
        for (int k = 0; k < 5; ++k) sum = sum * 31 + ranked[k].first + ranked[k].second;
    }
    std::printf("%zu\n", sum);
}
