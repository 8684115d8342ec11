// Deals five-card poker hands to six seats and ranks them to count each seat's wins.
#include <algorithm>
#include <array>
#include <cstdio>
#include <random>
#include <span>
#include <vector>

struct Card { int rank, suit; };
enum class Kind { High, Pair, TwoPair, Trips, Straight, Flush, FullHouse, Quads, StraightFlush };
using Strength = std::pair<Kind, std::vector<std::pair<int, int>>>;

static Strength evaluate(std::span<const Card> hand) {
    std::array<int, 13> count{};
    for (const Card &c : hand) ++count[c.rank];
    std::vector<std::pair<int, int>> groups;
    for (int rank = 0; rank < 13; ++rank)
        if (count[rank]) groups.emplace_back(count[rank], rank);
    std::sort(groups.rbegin(), groups.rend());
    bool flush = std::ranges::all_of(hand, [&](const Card &c) { return c.suit == hand[0].suit; });
    bool straight = groups.size() == 5 && groups.front().second - groups.back().second == 4;
    Kind kind = Kind::High;
    if (straight) kind = flush ? Kind::StraightFlush : Kind::Straight;
    else if (flush) kind = Kind::Flush;
    else if (groups[0].first == 4) kind = Kind::Quads;
    else if (groups[0].first == 3) kind = groups[1].first == 2 ? Kind::FullHouse : Kind::Trips;
    else if (groups[0].first == 2) kind = groups[1].first == 2 ? Kind::TwoPair : Kind::Pair;
    return {kind, std::move(groups)};
}

int main() {
    std::mt19937 rng(8);
    std::vector<Card> deck;
    for (int i = 0; i < 52; ++i) deck.push_back({i % 13, i / 13});
    unsigned hash = 0;
    for (int deal = 0; deal < 140000; ++deal) {
        for (int i = 0; i < 30; ++i) std::swap(deck[i], deck[i + rng() % (52 - i)]);
        std::array<Strength, 6> seats;
        for (size_t s = 0; s < seats.size(); ++s) seats[s] = evaluate(std::span(deck).subspan(5 * s, 5));
        auto best = std::ranges::max_element(seats);
        hash = hash * 59 + (best - seats.begin()) * 9 + int(best->first);
    }
    std::printf("%u\n", hash);
}
