// Recalculates a sheet of formula trees after each edit, evaluating only the cells that the edit affects.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

using Values = std::vector<double>;

struct Formula {
    virtual ~Formula() = default;
    virtual double eval(const Values& cells) const = 0;
    virtual void references(const std::function<void(int)>&) const {}
};
using FormulaPtr = std::unique_ptr<Formula>;

struct Number final : Formula {
    double value;
    explicit Number(double v) : value(v) {}
    double eval(const Values&) const override { return value; }
};

struct Average final : Formula {
    int first, count;
    Average(int f, int n) : first(f), count(n) {}
    double eval(const Values& cells) const override {
        return std::accumulate(cells.begin() + first, cells.begin() + first + count, 0.0) / count;
    }
    void references(const std::function<void(int)>& visit) const override {
        for (int i = 0; i < count; ++i) visit(first + i);
    }
};

template <class Op>
struct Binary final : Formula {
    FormulaPtr left, right;
    Op op;
    Binary(FormulaPtr l, FormulaPtr r, Op o) : left(std::move(l)), right(std::move(r)), op(o) {}
    double eval(const Values& cells) const override { return op(left->eval(cells), right->eval(cells)); }
    void references(const std::function<void(int)>& visit) const override {
        left->references(visit);
        right->references(visit);
    }
};

static FormulaPtr randomFormula(std::mt19937& rng, int cell, int depth) {
    if (cell < 200 || rng() % 9 == 0) return std::make_unique<Number>(rng() % 1000);
    if (depth == 0) {
        int count = rng() % 3 ? 1 : 2 + rng() % 10;
        return std::make_unique<Average>(rng() % (cell - count), count);
    }
    auto left = randomFormula(rng, cell, depth - 1);
    auto right = randomFormula(rng, cell, rng() % depth);
    auto join = [&](auto op) -> FormulaPtr {
        return std::make_unique<Binary<decltype(op)>>(std::move(left), std::move(right), op);
    };
    switch (rng() % 3) {
    case 0: return join([](double a, double b) { return std::max(a, b); });
    case 1: return join([](double a, double b) { return std::min(a, b); });
    default: return join([](double a, double b) { return 0.75 * a + 0.25 * b; });
    }
}

int main() {
    constexpr int kCells = 4000;
    std::mt19937 rng(123);
    std::vector<FormulaPtr> formulas;
    std::vector<std::vector<int>> dependents(kCells);
    Values values(kCells);
    for (int cell = 0; cell < kCells; ++cell) {
        formulas.push_back(randomFormula(rng, cell, 3));
        formulas.back()->references([&](int source) { dependents[source].push_back(cell); });
        values[cell] = formulas.back()->eval(values);
    }
    long evaluated = 0;
    double checksum = 0;
    for (int edit = 0; edit < 500; ++edit) {
        int target = rng() % 200;
        formulas[target] = std::make_unique<Number>(rng() % 1000);
        std::vector<bool> dirty(kCells);
        dirty[target] = true;
        for (int cell = target; cell < kCells; ++cell) {
            if (!dirty[cell]) continue;
            values[cell] = formulas[cell]->eval(values);
            ++evaluated;
            for (int user : dependents[cell]) dirty[user] = true;
        }
        checksum += std::accumulate(values.end() - 50, values.end(), 0.0);
    }
    std::printf("cells evaluated %ld\nchecksum %.1f\n", evaluated, checksum);
}
