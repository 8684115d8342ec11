// Splits datagrams into fragments, reorders them and reassembles those that arrive whole.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <unordered_map>
#include <vector>

using Bytes = std::vector<std::uint8_t>;
struct Fragment { int id; size_t offset, total; Bytes payload; };

class Reassembler {
    std::unordered_map<int, std::map<size_t, Bytes>> partial;

public:
    std::optional<Bytes> accept(Fragment f) {
        auto &pieces = partial[f.id];
        pieces.try_emplace(f.offset, std::move(f.payload));
        auto add_size = [](size_t n, const auto &piece) { return n + piece.second.size(); };
        if (std::accumulate(pieces.begin(), pieces.end(), size_t{0}, add_size) < f.total) return std::nullopt;
        Bytes whole;
        for (const auto &[offset, bytes] : pieces) std::ranges::copy(bytes, std::back_inserter(whole));
        partial.erase(f.id);
        return whole;
    }
    size_t expire(int before) { return std::erase_if(partial, [=](const auto &p) { return p.first < before; }); }
};

int main() {
    std::mt19937 rng(19);
    Bytes source(1 << 16);
    std::ranges::generate(source, std::ref(rng));
    Reassembler receiver;
    size_t sum = 0, lost = 0;
    for (int id = 0; id < 28000;) {
        std::vector<Fragment> wire;
        for (int burst = 0; burst < 40; ++burst, ++id) {
            size_t total = 100 + rng() % 3000;
            auto data = source.begin() + rng() % 60000;
            for (size_t at = 0; at < total; at += 256)
                if (rng() % 100) wire.push_back({id, at, total, Bytes(data + at, data + std::min(at + 256, total))});
        }
        for (size_t i = wire.size() - 1; i > 0; --i) std::swap(wire[i], wire[rng() % i]);
        for (auto &fragment : wire)
            if (auto whole = receiver.accept(std::move(fragment))) sum += std::reduce(whole->begin(), whole->end(), 0u);
        lost += receiver.expire(id - 100);
    }
    std::printf("%zu %zu\n", sum, lost);
}
