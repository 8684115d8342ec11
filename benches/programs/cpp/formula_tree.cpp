// Evaluates a spreadsheet formula whose subexpressions are shared, row by row.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

constexpr int kRounds = 480;

struct Rng {
    uint32_t state = 459;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

using Row = std::vector<double>;

struct Expr {
    virtual ~Expr() = default;
    virtual double eval(const Row &row) const = 0;
};
using ExprPtr = std::shared_ptr<const Expr>;

struct Column : Expr {
    size_t index;
    explicit Column(size_t i) : index(i) {}
    double eval(const Row &row) const override { return row.at(index); }
};

template <class Op> struct Binary : Expr {
    ExprPtr left, right;
    Binary(ExprPtr l, ExprPtr r) : left(std::move(l)), right(std::move(r)) {}
    double eval(const Row &row) const override { return Op{}(left->eval(row), right->eval(row)); }
};

struct Larger {
    double operator()(double a, double b) const { return std::max(a, b); }
};

static ExprPtr grow(Rng &rng, int depth) {
    if (depth == 0) return std::make_shared<Column>(rng.below(12));
    ExprPtr left = grow(rng, depth - 1), right = rng.below(4) ? grow(rng, depth - 1) : left;
    if (depth < 3 && rng.below(2)) return std::make_shared<Binary<std::multiplies<>>>(left, right);
    if (rng.below(3)) return std::make_shared<Binary<std::plus<>>>(left, right);
    return std::make_shared<Binary<Larger>>(left, right);
}

int main() {
    Rng rng;
    std::vector<Row> sheet(1000, Row(12));
    for (auto &row : sheet) std::generate(row.begin(), row.end(), [&] { return rng.below(1000) * 0.001; });
    double total = 0;
    for (int r = 0; r < kRounds; ++r) {
        ExprPtr formula = grow(rng, 5);
        for (const auto &row : sheet) total += formula->eval(row);
    }
    std::printf("%.6g\n", total);
}
