// Runs puts, deletes and gets against a log-structured store with Bloom filters and merging compaction.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <vector>

using Key = std::uint64_t;
using Value = std::optional<std::uint32_t>;  // empty is a tombstone
using Entry = std::pair<Key, Value>;

constexpr auto by_key = [](const Entry& a, const Entry& b) { return a.first < b.first; };

class Run {
public:
    explicit Run(std::vector<Entry> sorted) : entries(std::move(sorted)), filter_(entries.size() * 10 + 1) {
        for (const auto& entry : entries)
            for (int k = 0; k < 3; ++k) filter_[slot(entry.first, k)] = true;
    }
    const Entry* find(Key key) const {
        for (int k = 0; k < 3; ++k)
            if (!filter_[slot(key, k)]) return nullptr;
        auto it = std::lower_bound(entries.begin(), entries.end(), Entry{key, {}}, by_key);
        return it != entries.end() && it->first == key ? &*it : nullptr;
    }
    const std::vector<Entry> entries;

private:
    std::size_t slot(Key key, int k) const {
        Key hash = key * 0x9e3779b97f4a7c15u;
        return ((hash >> 32) + k * (hash >> 8 & 0xffffff)) % filter_.size();
    }
    std::vector<bool> filter_;
};

struct Store {
    std::map<Key, Value> memtable;
    std::vector<std::shared_ptr<const Run>> runs;
    std::size_t rewritten = 0;

    void put(Key key, Value value) {
        memtable.insert_or_assign(key, value);
        if (memtable.size() < 512) return;
        std::vector<Entry> fresh(memtable.begin(), memtable.end());
        memtable.clear();
        while (!runs.empty() && runs.back()->entries.size() <= 2 * fresh.size()) {
            const auto& old = runs.back()->entries;
            std::vector<Entry> merged;
            merged.reserve(old.size() + fresh.size());
            std::set_union(fresh.begin(), fresh.end(), old.begin(), old.end(), std::back_inserter(merged), by_key);
            fresh.swap(merged);
            runs.pop_back();
        }
        auto deleted = [](const Entry& e) { return !e.second; };
        if (runs.empty()) fresh.erase(std::remove_if(fresh.begin(), fresh.end(), deleted), fresh.end());
        rewritten += fresh.size();
        runs.push_back(std::make_shared<Run>(std::move(fresh)));
    }

    Value get(Key key) const {
        if (auto it = memtable.find(key); it != memtable.end()) return it->second;
        for (auto run = runs.rbegin(); run != runs.rend(); ++run)
            if (const Entry* entry = (*run)->find(key)) return entry->second;
        return std::nullopt;
    }
};

int main() {
    std::mt19937_64 rng(2006);
    Store store;
    std::uint64_t hits = 0, checksum = 0;
    for (std::uint32_t op = 0; op < 1000000; ++op) {
        auto bits = rng();
        Key key = (bits >> 8) % 90000;
        if (bits % 16 < 6) {
            store.put(key, bits % 16 ? Value{op} : std::nullopt);
        } else if (auto value = store.get(key)) {
            ++hits;
            checksum = checksum * 7 + *value;
        }
    }
    std::cout << "hits " << hits << "\nrewritten " << store.rewritten << "\nchecksum " << checksum << '\n';
}
