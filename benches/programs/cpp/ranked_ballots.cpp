// Counts ranked ballots by instant runoff and compares the winner with pairwise preferences.
#include <algorithm>
#include <array>
#include <bitset>
#include <cstdio>
#include <numeric>
#include <random>
#include <ranges>
#include <vector>

constexpr int candidates = 14;
using Ballot = std::vector<int>;

static int runoff(const std::vector<Ballot> &ballots) {
    std::bitset<candidates> out;
    auto standing = [&](int c) { return !out[c]; };
    for (;;) {
        std::array<int, candidates> tally{};
        for (const auto &ballot : ballots)
            if (auto it = std::ranges::find_if(ballot, standing); it != ballot.end()) ++tally[*it];
        auto top = std::ranges::max_element(tally);
        if (*top * 2 > std::reduce(tally.begin(), tally.end())) return top - tally.begin();
        auto field = std::views::iota(0, candidates) | std::views::filter(standing);
        out.set(std::ranges::min(field, {}, [&](int c) { return tally[c]; }));
    }
}

int main() {
    std::mt19937 rng(3);
    unsigned hash = 0;
    for (int district = 0; district < 100; ++district) {
        std::vector<Ballot> ballots;
        std::array<std::array<int, candidates>, candidates> prefers{};
        for (int voter = 0; voter < 6000; ++voter) {
            Ballot b(candidates);
            std::iota(b.begin(), b.end(), 0);
            int ranked = 1 + rng() % 9;
            for (int i = 0; i < ranked; ++i) {
                std::swap(b[i], b[i + rng() % (candidates - i)]);
            }
            for (int i = 0; i < ranked; ++i)
                for (int lower : b | std::views::drop(i + 1)) ++prefers[b[i]][lower];
            b.resize(ranked);
            ballots.push_back(std::move(b));
        }
        int winner = runoff(ballots);
        auto beats_winner = [&](int c) { return prefers[c][winner] > prefers[winner][c]; };
        hash = hash * 31 + winner + 16 * std::ranges::count_if(std::views::iota(0, candidates), beats_winner);
    }
    std::printf("%u\n", hash);
}
