// Schedules exams so that no student has a clash, then spreads them out by swapping Kempe chains between periods.
#include <algorithm>
#include <array>
#include <bitset>
#include <iostream>
#include <numeric>
#include <queue>
#include <random>
#include <vector>

constexpr std::size_t kExams = 320, kStudents = 2500;
constexpr int kPeriods = 40;

struct Conflict {
    unsigned short exam, students;
};
using Graph = std::vector<std::vector<Conflict>>;

static long penalty(const Graph& graph, const std::vector<int>& period, const std::vector<std::size_t>& exams) {
    constexpr std::array<int, 6> closeness{1000, 16, 8, 4, 2, 1};
    long total = 0;
    for (auto exam : exams)
        for (auto [other, students] : graph[exam]) {
            std::size_t gap = std::abs(period[exam] - period[other]);
            if (gap < closeness.size()) total += closeness[gap] * students;
        }
    return total;
}

static std::vector<std::size_t> kempeChain(const Graph& graph, const std::vector<int>& period, std::size_t exam,
                                           int target) {
    std::vector<std::size_t> chain;
    std::bitset<kExams> seen;
    std::queue<std::size_t> pending;
    pending.push(exam);
    for (seen.set(exam); !pending.empty(); pending.pop()) {
        chain.push_back(pending.front());
        for (const Conflict& c : graph[pending.front()])
            if (!seen[c.exam] && (period[c.exam] == target || period[c.exam] == period[exam])) {
                seen.set(c.exam);
                pending.push(c.exam);
            }
    }
    return chain;
}

int main() {
    std::mt19937 rng(1879);
    std::vector<std::bitset<kStudents>> enrolled(kExams);
    for (std::size_t student = 0; student < kStudents; ++student) {
        auto faculty = rng() % 16 * 20;
        for (int i = 0; i < 6; ++i) enrolled[(faculty + rng() % (i ? 30 : kExams)) % kExams].set(student);
    }
    Graph graph(kExams);
    for (unsigned short a = 0; a < kExams; ++a)
        for (unsigned short b = 0; b < kExams; ++b)
            if (auto shared = (enrolled[a] & enrolled[b]).count(); shared && a != b)
                graph[a].push_back({b, static_cast<unsigned short>(shared)});
    std::vector<std::size_t> order(kExams);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return graph[a].size() > graph[b].size(); });
    std::vector<int> period(kExams, -1);
    for (auto exam : order) {
        std::array<int, kPeriods> clashes{};
        for (const Conflict& c : graph[exam])
            if (period[c.exam] >= 0) clashes[period[c.exam]] += c.students;
        period[exam] = std::min_element(clashes.begin(), clashes.end()) - clashes.begin();
    }
    std::cout << "first penalty " << penalty(graph, period, order) << '\n';
    for (int move = 0; move < 25000; ++move) {
        std::size_t exam = rng() % kExams;
        int target = rng() % kPeriods, both = target + period[exam];
        const auto chain = kempeChain(graph, period, exam, target);
        auto flip = [&] { std::for_each(chain.begin(), chain.end(), [&](auto e) { period[e] = both - period[e]; }); };
        long before = penalty(graph, period, chain);
        flip();
        if (penalty(graph, period, chain) > before) flip();
    }
    std::cout << "final penalty " << penalty(graph, period, order) << "\nchecksum "
              << std::inner_product(period.begin(), period.end(), order.begin(), std::size_t{0}) << '\n';
}
