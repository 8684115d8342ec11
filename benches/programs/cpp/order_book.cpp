// Matches limit orders against price levels kept in ordered maps.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <functional>
#include <map>

constexpr int kRounds = 88;

struct Rng {
    uint32_t state = 11;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

struct Order { uint32_t id, quantity; };

template <class Opposite, class Own> uint64_t submit(Opposite &opposite, Own &own, int price, Order order) {
    uint64_t traded = 0;
    while (order.quantity && !opposite.empty() && !opposite.key_comp()(price, opposite.begin()->first)) {
        auto &[level, queue] = *opposite.begin();
        uint32_t fill = std::min(order.quantity, queue.front().quantity);
        traded += uint64_t(fill) * level + queue.front().id % 7;
        order.quantity -= fill;
        if ((queue.front().quantity -= fill) == 0) queue.pop_front();
        if (queue.empty()) opposite.erase(opposite.begin());
    }
    if (order.quantity) own[price].push_back(order);
    return traded;
}

int main() {
    Rng rng;
    uint64_t volume = 0;
    for (int r = 0; r < kRounds; ++r) {
        std::map<int, std::deque<Order>> asks;
        std::map<int, std::deque<Order>, std::greater<>> bids;
        for (uint32_t id = 0; id < 20000; ++id) {
            Order order{id, 1 + rng.below(100)};
            int offset = int(rng.below(24)) - 4;
            volume += rng.below(2) ? submit(asks, bids, 1000 - offset, order)
                                   : submit(bids, asks, 1000 + offset, order);
        }
    }
    std::printf("%llu\n", static_cast<unsigned long long>(volume));
}
