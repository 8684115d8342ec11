// Computes realized capital gains from trades under three ways of choosing tax lots.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <list>
#include <map>
#include <random>
#include <vector>

using namespace std::chrono;
struct Trade { sys_days date; int security; long shares, cents; };
enum class Method { Oldest, Newest, Dearest };

static long tax_due(const std::vector<Trade> &trades, Method method) {
    std::map<int, std::list<Trade>> holdings;
    std::map<std::pair<year, bool>, long> gains;
    for (const Trade &trade : trades) {
        auto &lots = holdings[trade.security];
        if (trade.shares > 0) lots.push_back(trade);
        for (long left = -trade.shares; left > 0 && !lots.empty();) {
            auto lot = method == Method::Oldest   ? lots.begin()
                       : method == Method::Newest ? std::prev(lots.end())
                                                  : std::ranges::max_element(lots, {}, &Trade::cents);
            long sold = std::min(left, lot->shares);
            bool long_term = trade.date - lot->date > days{365};
            gains[{year_month_day{trade.date}.year(), long_term}] += sold * (trade.cents - lot->cents);
            left -= sold;
            if ((lot->shares -= sold) == 0) lots.erase(lot);
        }
    }
    long tax = 0;
    for (const auto &[key, gain] : gains) tax += std::max(gain, 0L) * (key.second ? 15 : 32) / 100;
    return tax;
}

int main() {
    std::mt19937 rng(17);
    std::vector<long> price(150, 5000);
    std::vector<Trade> trades;
    for (int i = 0; i < 300000; ++i) {
        int security = rng() % price.size();
        price[security] = std::max(100L, price[security] + long(rng() % 103) - 50);
        trades.push_back({sys_days{2001y / 1 / 1} + days{i / 40}, security, long(rng() % 201) - 100, price[security]});
    }
    std::printf("%ld %ld %ld\n", tax_due(trades, Method::Oldest), tax_due(trades, Method::Newest),
                tax_due(trades, Method::Dearest));
}
