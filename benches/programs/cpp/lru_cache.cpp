// Serves skewed requests from a least-recently-used cache.
#include <cstdint>
#include <cstdio>
#include <list>
#include <optional>
#include <unordered_map>

constexpr int kRounds = 2800000;

struct Rng {
    uint32_t state = 95;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

template <class Key, class Value> class LruCache {
    using Entries = std::list<std::pair<Key, Value>>;
    Entries entries;
    std::unordered_map<Key, typename Entries::iterator> index;
    size_t capacity;

public:
    explicit LruCache(size_t limit) : capacity(limit) {}
    std::optional<Value> get(const Key &key) {
        auto it = index.find(key);
        if (it == index.end()) return std::nullopt;
        entries.splice(entries.begin(), entries, it->second);
        return it->second->second;
    }
    void put(const Key &key, Value value) {
        if (entries.size() == capacity) {
            index.erase(entries.back().first);
            entries.pop_back();
        }
        index[key] = entries.emplace(entries.begin(), key, std::move(value));
    }
};

int main() {
    Rng rng;
    LruCache<uint32_t, uint64_t> cache(4000);
    uint64_t sum = 0;
    for (int r = 0; r < kRounds; ++r) {
        uint32_t key = rng.below(1 + rng.below(5000)) * 2654435761u;
        if (auto hit = cache.get(key)) sum += *hit;
        else cache.put(key, r);
    }
    std::printf("%llu\n", static_cast<unsigned long long>(sum));
}
