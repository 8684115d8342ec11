// Tracks the rolling maximum and median of a price series.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <numeric>
#include <vector>

constexpr int kRounds = 83;

struct Rng {
    uint32_t state = 487;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

static int64_t sumOfMaxima(const std::vector<int> &series, size_t window) {
    std::deque<size_t> candidates;
    int64_t sum = 0;
    for (size_t i = 0; i < series.size(); ++i) {
        while (!candidates.empty() && series[candidates.back()] <= series[i]) candidates.pop_back();
        candidates.push_back(i);
        if (candidates.front() + window <= i) candidates.pop_front();
        sum += series[candidates.front()];
    }
    return sum;
}

static int64_t sumOfMedians(const std::vector<int> &series, size_t window) {
    std::vector<int> sorted;
    int64_t sum = 0;
    for (size_t i = 0; i < series.size(); ++i) {
        if (i >= window) sorted.erase(std::lower_bound(sorted.begin(), sorted.end(), series[i - window]));
        sorted.insert(std::upper_bound(sorted.begin(), sorted.end(), series[i]), series[i]);
        sum += sorted[sorted.size() / 2];
    }
    return sum;
}

int main() {
    Rng rng;
    std::vector<int> series(10000);
    int64_t total = 0;
    for (int r = 0; r < kRounds; ++r) {
        std::generate(series.begin(), series.end(), [&] { return int(rng.below(201)) - 100; });
        std::partial_sum(series.begin(), series.end(), series.begin());
        for (size_t window : {10, 50, 200}) total += sumOfMaxima(series, window);
        total -= sumOfMedians(series, 15 + r % 20);
    }
    std::printf("%lld\n", static_cast<long long>(total));
}
