// Counts ranked ballots by single transferable vote, then recounts with each candidate withdrawn in turn.
#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

constexpr int kCandidates = 24;
constexpr std::int64_t kWholeVote = 100000;
using Ballot = std::vector<std::uint8_t>;

struct Paper {
    Ballot::const_iterator next, end;
    std::int64_t weight;
};

using Piles = std::array<std::vector<Paper>, kCandidates>;

static std::vector<int> count(const std::vector<Ballot>& ballots, std::size_t seats, int withdrawn, Piles& piles) {
    for (auto& pile : piles) pile.clear();
    std::bitset<kCandidates> hopeful;
    hopeful.set().reset(withdrawn);
    auto pass_on = [&](Paper paper) {
        paper.next = std::find_if(paper.next, paper.end, [&](auto c) { return hopeful.test(c); });
        if (paper.next != paper.end && paper.weight > 0) piles[*paper.next].push_back(paper);
    };
    for (const auto& ballot : ballots) pass_on({ballot.begin(), ballot.end(), kWholeVote});
    const std::int64_t quota = ballots.size() * kWholeVote / (seats + 1) + 1;
    std::vector<int> elected;
    while (elected.size() < seats) {
        std::vector<std::pair<std::int64_t, int>> totals;
        for (int c = 0; c < kCandidates; ++c) {
            if (!hopeful[c]) continue;
            auto add = [](std::int64_t sum, const Paper& p) { return sum + p.weight; };
            totals.emplace_back(std::accumulate(piles[c].begin(), piles[c].end(), std::int64_t{0}, add), c);
        }
        auto [last, first] = std::minmax_element(totals.begin(), totals.end());
        bool wins = first->first >= quota || totals.size() + elected.size() <= seats;
        auto [votes, who] = wins ? *first : *last;
        hopeful.reset(who);
        if (wins) elected.push_back(who);
        for (Paper paper : piles[who]) {
            if (wins) paper.weight = paper.weight * std::max<std::int64_t>(votes - quota, 0) / votes;
            pass_on(paper);
        }
    }
    return elected;
}

int main() {
    std::minstd_rand rng(1918);
    std::vector<Ballot> ballots(20000);
    for (auto& ballot : ballots) {
        int leaning = rng() % (kCandidates * 10);
        std::array<std::pair<int, int>, kCandidates> dislike;
        for (int c = 0; c < kCandidates; ++c) dislike[c] = {std::abs(c * 10 - leaning) + rng() % 120, c};
        auto ranked = dislike.begin() + 4 + rng() % 12;
        std::partial_sort(dislike.begin(), ranked, dislike.end());
        std::transform(dislike.begin(), ranked, std::back_inserter(ballot), [](auto d) { return d.second; });
    }
    Piles piles;
    std::array<int, kCandidates> wins{};
    std::uint64_t checksum = 0;
    for (std::size_t seats = 3; seats <= 7; ++seats)
        for (int withdrawn = 0; withdrawn < kCandidates; ++withdrawn)
            for (int winner : count(ballots, seats, withdrawn, piles)) {
                ++wins[winner];
                checksum = checksum * 29 + winner;
            }
    auto safest = std::max_element(wins.begin(), wins.end());
    std::cout << "safest candidate " << safest - wins.begin() << " with " << *safest << " wins\n";
    std::cout << "checksum " << checksum << '\n';
}
