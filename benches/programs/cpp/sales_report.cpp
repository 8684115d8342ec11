// Filters rows with stored predicates, sorts them and aggregates runs of equal keys.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <iterator>
#include <numeric>
#include <tuple>
#include <vector>

constexpr int kRounds = 140;

struct Rng {
    uint32_t state = 403;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

struct Sale {
    uint16_t region, product;
    int day, quantity;
    double price;
};

int main() {
    Rng rng;
    std::vector<Sale> sales(12000), rows;
    for (auto &s : sales)
        s = {uint16_t(rng.below(12)), uint16_t(rng.below(50)), int(rng.below(365)), int(rng.below(20)),
             rng.below(10000) * 0.01};
    auto byKey = [](const Sale &a, const Sale &b) {
        return std::tie(a.region, a.product) < std::tie(b.region, b.product);
    };
    double total = 0;
    for (int r = 0; r < kRounds; ++r) {
        const int from = rng.below(180);
        const std::vector<std::function<bool(const Sale &)>> filters{
            [from](const Sale &s) { return s.day >= from && s.day < from + 180; },
            [r](const Sale &s) { return s.region != r % 12; },
            [](const Sale &s) { return s.quantity > 0; }};
        rows.clear();
        std::copy_if(sales.begin(), sales.end(), std::back_inserter(rows), [&](const Sale &s) {
            return std::all_of(filters.begin(), filters.end(), [&](const auto &keep) { return keep(s); });
        });
        std::sort(rows.begin(), rows.end(), byKey);
        for (auto first = rows.begin(); first != rows.end();) {
            auto last = std::upper_bound(first, rows.end(), *first, byKey);
            auto addRevenue = [](double sum, const Sale &s) { return sum + s.quantity * s.price; };
            total += std::accumulate(first, last, 0.0, addRevenue) / (last - first);
            first = last;
        }
    }
    std::printf("%.6g\n", total);
}
