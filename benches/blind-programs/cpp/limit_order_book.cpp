// Matches a stream of limit orders and cancellations by price and time, and reports volume and positions.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <random>
#include <unordered_map>

struct Order {
    std::uint32_t id;
    int trader, price, quantity;
    bool buy;
};

class Book {
public:
    void submit(Order order) { order.buy ? execute(order, asks_, bids_) : execute(order, bids_, asks_); }

    bool cancel(std::uint32_t id) {
        auto found = resting_.find(id);
        if (found == resting_.end()) return false;
        auto order = found->second;
        auto remove = [&](auto& side) {
            auto level = side.find(order->price);
            level->second.erase(order);
            if (level->second.empty()) side.erase(level);
        };
        order->buy ? remove(bids_) : remove(asks_);
        resting_.erase(found);
        return true;
    }

    std::int64_t volume = 0, turnover = 0;
    std::array<std::int64_t, 32> position{};

private:
    template <class Opposite, class Own>
    void execute(Order order, Opposite& opposite, Own& own) {
        while (order.quantity > 0 && !opposite.empty()) {
            auto& [price, queue] = *opposite.begin();
            if (opposite.key_comp()(order.price, price)) break;
            Order& maker = queue.front();
            int traded = std::min(order.quantity, maker.quantity);
            order.quantity -= traded;
            maker.quantity -= traded;
            volume += traded;
            turnover += std::int64_t{traded} * price;
            position[order.trader] += order.buy ? traded : -traded;
            position[maker.trader] -= order.buy ? traded : -traded;
            if (maker.quantity == 0) cancel(maker.id);
        }
        if (order.quantity == 0) return;
        auto& queue = own[order.price];
        resting_.emplace(order.id, queue.insert(queue.end(), order));
    }

    std::map<int, std::list<Order>, std::greater<>> bids_;
    std::map<int, std::list<Order>> asks_;
    std::unordered_map<std::uint32_t, std::list<Order>::iterator> resting_;
};

int main() {
    std::minstd_rand rng(930);
    Book book;
    int mid = 100000, cancelled = 0;
    for (std::uint32_t id = 0; id < 1500000; ++id) {
        int bits = static_cast<int>(rng());
        bool buy = bits & 1;
        if (id % 64 == 0) mid += static_cast<int>(rng() % 5) - 2;
        int offset = (bits >> 1) % 40 - 8;
        book.submit({id, (bits >> 8) % 32, buy ? mid - offset : mid + offset, 1 + (bits >> 14) % 300, buy});
        if (id >= 2000) cancelled += book.cancel(id - 2000);
    }
    std::uint64_t checksum = book.turnover;
    for (auto held : book.position) checksum = checksum * 31 + held;
    std::cout << "volume " << book.volume << "\ncancelled " << cancelled << "\nchecksum " << checksum << '\n';
}
