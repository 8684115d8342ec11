// Finds the earliest common free slot for meetings by merging the attendees' calendars.
#include <algorithm>
#include <cstdio>
#include <optional>
#include <random>
#include <vector>

struct Interval {
    int start, end;
    auto operator<=>(const Interval &) const = default;
};
using Calendar = std::vector<Interval>;

static std::optional<Interval> first_gap(Calendar busy, int from, int length, int horizon) {
    std::ranges::sort(busy);
    for (auto [start, end] : busy) {
        if (start - from >= length) break;
        from = std::max(from, end);
    }
    if (from + length > horizon) return std::nullopt;
    return Interval{from, from + length};
}

int main() {
    std::mt19937 rng(1);
    std::vector<Calendar> people(200);
    long booked = 0, waiting = 0;
    for (int now = 0; now < 50000; ++now) {
        std::vector<unsigned> invited(2 + rng() % 6);
        std::ranges::generate(invited, [&] { return rng() % people.size(); });
        std::ranges::sort(invited);
        invited.erase(std::unique(invited.begin(), invited.end()), invited.end());
        Calendar busy;
        for (unsigned p : invited) {
            std::erase_if(people[p], [now](const Interval &i) { return i.end <= now; });
            busy.insert(busy.end(), people[p].begin(), people[p].end());
        }
        int wanted = now + rng() % 600, length = 15 * (1 + rng() % 4);
        if (auto slot = first_gap(std::move(busy), wanted, length, now + 1200)) {
            for (unsigned p : invited) people[p].insert(std::ranges::upper_bound(people[p], *slot), *slot);
            ++booked;
            waiting += slot->start - wanted;
        }
    }
    std::printf("%ld %ld\n", booked, waiting);
}
