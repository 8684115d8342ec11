// Indexes help-desk articles in compressed posting lists and answers keyword queries with BM25 ranking.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

class Postings {
    std::vector<std::uint8_t> bytes_;
    unsigned last_ = 0;

    void put(unsigned v) {
        for (; v >= 128; v >>= 7) bytes_.push_back(v | 128);
        bytes_.push_back(v);
    }

public:
    unsigned documents = 0;

    void add(unsigned doc, unsigned frequency) {
        put(doc - last_);
        put(frequency);
        last_ = doc;
        ++documents;
    }

    template <typename Visit>
    void for_each(Visit&& visit) const {
        auto it = bytes_.begin();
        auto get = [&it] {
            unsigned v = 0, shift = 0;
            for (; *it & 128; shift += 7) v |= (*it++ & 127u) << shift;
            return v | unsigned{*it++} << shift;
        };
        for (unsigned doc = 0; it != bytes_.end();) {
            doc += get();
            visit(doc, get());
        }
    }
};

int main() {
    std::mt19937 rng(25);
    std::vector<std::string> vocabulary(4000);
    for (auto& word : vocabulary)
        std::generate_n(std::back_inserter(word), 3 + rng() % 7, [&] { return char('a' + rng() % 26); });
    auto pick = [&]() -> const std::string& {
        const auto commonest = vocabulary.size() >> (rng() % 8);
        return vocabulary[rng() % commonest];
    };

    std::unordered_map<std::string, Postings> index;
    std::vector<float> length(4000);
    for (unsigned doc = 0; doc < length.size(); ++doc) {
        std::vector<std::string> words(20 + rng() % 60);
        std::generate(words.begin(), words.end(), pick);
        std::sort(words.begin(), words.end());
        for (auto run = words.begin(); run != words.end();) {
            auto end = std::upper_bound(run, words.end(), *run);
            index[*run].add(doc, end - run);
            run = end;
        }
        length[doc] = words.size() / 50.0f;
    }
    std::size_t matches = 0;
    double checksum = 0;
    std::vector<float> score(length.size());
    for (int query = 0; query < 12000; ++query) {
        std::vector<unsigned> touched;
        for (auto terms = 2 + rng() % 4; terms > 0; --terms) {
            auto found = index.find(pick());
            if (found == index.end()) continue;
            const float rarity = std::log(1.0f + length.size() / (found->second.documents + 0.5f));
            found->second.for_each([&](unsigned doc, unsigned frequency) {
                if (score[doc] == 0) touched.push_back(doc);
                score[doc] += rarity * frequency * 2.2f / (frequency + 0.3f + 0.9f * length[doc]);
            });
        }
        auto top = touched.begin() + std::min<std::size_t>(10, touched.size());
        std::partial_sort(touched.begin(), top, touched.end(), [&](auto a, auto b) { return score[a] > score[b]; });
        std::for_each(touched.begin(), top, [&](unsigned doc) { checksum += score[doc]; });
        for (unsigned doc : touched) score[doc] = 0;
        matches += touched.size();
    }
    std::printf("terms %zu\nmatches %zu\nchecksum %.4e\n", index.size(), matches, checksum);
}
