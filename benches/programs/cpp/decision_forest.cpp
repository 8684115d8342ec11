// Trains bagged decision trees on tabular data and scores their majority vote.
#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <random>
#include <span>
#include <vector>

struct Row { std::array<float, 6> feature; bool label; };
struct Node {
    int feature = 0;
    float threshold = 0;
    bool label = false;
    std::unique_ptr<Node> low, high;
    bool predict(const Row &r) const { return low ? (r.feature[feature] < threshold ? low : high)->predict(r) : label; }
};

static std::unique_ptr<Node> grow(std::span<Row> rows, int depth) {
    auto node = std::make_unique<Node>();
    double n = rows.size(), positive = std::ranges::count(rows, true, &Row::label), best = n;
    node->label = 2 * positive > n;
    if (depth == 0 || n < 20 || positive == 0 || positive == n) return node;
    for (int f = 0; f < 6; ++f) {
        std::ranges::sort(rows, {}, [f](const Row &r) { return r.feature[f]; });
        double left = 0;
        for (size_t i = 1; i < rows.size(); ++i) {
            left += rows[i - 1].label;
            if (rows[i].feature[f] == rows[i - 1].feature[f]) continue;
            double right = positive - left, impurity = left * (i - left) / i + right * (n - i - right) / (n - i);
            if (impurity < best) best = impurity, node->feature = f, node->threshold = rows[i].feature[f];
        }
    }
    auto below = [&](const Row &r) { return r.feature[node->feature] < node->threshold; };
    auto middle = std::partition(rows.begin(), rows.end(), below);
    node->low = grow({rows.begin(), middle}, depth - 1);
    node->high = grow({middle, rows.end()}, depth - 1);
    return node;
}

int main() {
    std::mt19937 rng(14);
    std::vector<Row> rows(20000);
    for (auto &[x, label] : rows) {
        std::ranges::generate(x, [&] { return rng() % 4096 / 4096.0f; });
        label = (x[0] * x[1] > x[2] - x[4]) != (rng() % 10 == 0);
    }
    std::vector<std::unique_ptr<Node>> forest;
    for (int t = 0; t < 15; ++t) {
        std::vector<Row> bag(3000);
        std::ranges::generate(bag, [&] { return rows[rng() % rows.size()]; });
        forest.push_back(grow(bag, 8));
    }
    long correct = std::ranges::count_if(rows, [&](const Row &r) {
        return (std::ranges::count_if(forest, [&](auto &tree) { return tree->predict(r); }) > 7) == r.label;
    });
    std::printf("%ld\n", correct);
}
