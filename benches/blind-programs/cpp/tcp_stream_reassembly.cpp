// Reassembles reordered and repeated segments into byte streams, verifying checksums and counting messages.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <unordered_map>
#include <variant>
#include <vector>

using Bytes = std::vector<std::uint8_t>;
struct Open {
    std::uint32_t sequence;
};
struct Data {
    std::uint32_t sequence;
    std::uint16_t checksum;
    Bytes payload;
};
struct Close {};
using Packet = std::pair<std::uint32_t, std::variant<Open, Data, Close>>;  // flow and body

template <class... Fs>
struct Overloaded : Fs... {
    using Fs::operator()...;
};
template <class... Fs>
Overloaded(Fs...) -> Overloaded<Fs...>;

static std::uint16_t internet_checksum(const Bytes& bytes) {
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) sum += bytes[i] << 8 | bytes[i + 1];
    if (bytes.size() % 2) sum += bytes.back() << 8;
    while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
    return static_cast<std::uint16_t>(~sum);
}

struct Stream {
    std::uint32_t base = 0, delivered = 0, messages = 0;
    std::map<std::uint32_t, const Bytes*> early;

    void accept(const Data& data) {
        early.emplace(data.sequence - base, &data.payload);
        for (auto it = early.begin(); it != early.end() && it->first <= delivered; it = early.erase(it)) {
            const Bytes& bytes = *it->second;
            auto skip = std::min<std::size_t>(delivered - it->first, bytes.size());
            messages += std::count(bytes.begin() + skip, bytes.end(), '\n');
            delivered += bytes.size() - skip;
        }
    }
};

static std::vector<Packet> capture(std::mt19937& rng, std::uint32_t flows) {
    std::vector<Packet> packets;
    std::vector<std::uint32_t> sequence(flows);
    for (std::uint32_t f = 0; f < flows; ++f) packets.push_back({f, Open{sequence[f] = rng()}});
    while (packets.size() < 12000) {
        std::uint32_t f = rng() % flows;
        Bytes payload(20 + rng() % 300);
        std::generate(payload.begin(), payload.end(), [&] { return rng() % 96; });
        Data data{sequence[f], internet_checksum(payload), payload};
        sequence[f] += payload.size();
        packets.push_back({f, data});
        if (rng() % 10) continue;
        data.payload[0] ^= rng() % 2;
        packets.push_back({f, std::move(data)});
    }
    for (std::size_t i = flows; i + 200 < packets.size(); i += 3) packets[i].swap(packets[i + rng() % 200]);
    for (std::uint32_t f = 0; f < flows; ++f) packets.push_back({f, Close{}});
    return packets;
}

int main() {
    std::mt19937 rng(793);
    const auto packets = capture(rng, 80);
    std::uint64_t corrupt = 0, messages = 0, checksum = 0;
    for (std::uint32_t filter = 0; filter < 80; ++filter) {
        std::unordered_map<std::uint32_t, Stream> streams;
        for (const auto& packet : packets) {
            if (packet.first == filter) continue;
            Stream& stream = streams[packet.first];
            std::visit(Overloaded{[&](const Open& open) { stream.base = open.sequence; },
                                  [&](const Data& data) {
                                      if (internet_checksum(data.payload) == data.checksum) stream.accept(data);
                                      else ++corrupt;
                                  },
                                  [&](Close) {
                                      messages += stream.messages;
                                      checksum = checksum * 131 + stream.delivered;
                                      streams.erase(packet.first);
                                  }},
                       packet.second);
        }
    }
    std::cout << "corrupt " << corrupt << "\nmessages " << messages << "\nchecksum " << checksum << '\n';
}
