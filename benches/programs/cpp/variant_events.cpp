// Replays a journal of account events held in variants.
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <variant>
#include <vector>

constexpr int kRounds = 500;

struct Rng {
    uint32_t state = 179;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

struct Deposit { uint32_t account; int64_t amount; };
struct Transfer { uint32_t from, to; int64_t amount; };
struct Interest { uint32_t account; int basisPoints; };
struct Freeze { uint32_t account; bool frozen; };
using Event = std::variant<Deposit, Transfer, Interest, Freeze>;

struct Ledger {
    std::vector<int64_t> balance = std::vector<int64_t>(512);
    std::vector<bool> frozen = std::vector<bool>(512);
    void operator()(const Deposit &e) { balance[e.account] += e.amount; }
    void operator()(const Interest &e) { balance[e.account] += balance[e.account] * e.basisPoints / 100000; }
    void operator()(const Freeze &e) { frozen[e.account] = e.frozen; }
    void operator()(const Transfer &e) {
        if (frozen[e.from] || balance[e.from] < e.amount) return;
        balance[e.from] -= e.amount;
        balance[e.to] += e.amount;
    }
};

int main() {
    Rng rng;
    std::vector<Event> journal;
    for (int i = 0; i < 20000; ++i) {
        uint32_t kind = rng.below(10), account = rng.below(512);
        if (kind < 3) journal.push_back(Deposit{account, rng.below(9000)});
        else if (kind < 8) journal.push_back(Transfer{account, rng.below(512), rng.below(20000)});
        else if (kind < 9) journal.push_back(Interest{account, int(rng.below(41)) - 20});
        else journal.push_back(Freeze{account, rng.below(5) == 0});
    }
    Ledger ledger;
    for (int r = 0; r < kRounds; ++r)
        for (const auto &event : journal) std::visit(ledger, event);
    std::printf("%lld\n", std::accumulate(ledger.balance.begin(), ledger.balance.end(), 0LL));
}
