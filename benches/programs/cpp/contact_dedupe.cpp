// Finds duplicate contacts by phonetic code and the overlap of their names' letter pairs.
#include <algorithm>
#include <cstdio>
#include <iterator>
#include <map>
#include <random>
#include <string>
#include <vector>

struct Contact { std::string name; std::vector<std::string> pairs; };

static std::string soundex(const std::string &name) {
    static constexpr std::string_view digits = "01230120022455012623010202";
    std::string code;
    std::ranges::transform(name, std::back_inserter(code), [](char c) { return digits[c - 'a']; });
    code.erase(std::unique(code.begin(), code.end()), code.end());
    code[0] = name[0];
    std::erase(code, '0');
    code.resize(4, '0');
    return code;
}

int main() {
    std::mt19937 rng(13);
    std::map<std::string, std::vector<Contact>> blocks;
    for (int i = 0; i < 32000; ++i) {
        Contact c;
        for (int syllables = 3 + rng() % 4; syllables > 0; --syllables) {
            c.name += "bdklmnrstv"[rng() % 10];
            c.name += "aeio"[rng() % 4];
        }
        for (size_t k = 0; k + 1 < c.name.size(); ++k) c.pairs.push_back(c.name.substr(k, 2));
        std::ranges::sort(c.pairs);
        std::string key = soundex(c.name);
        blocks[key].push_back(std::move(c));
    }
    long duplicates = 0;
    std::vector<std::string> common;
    for (const auto &[code, block] : blocks)
        for (auto a = block.begin(); a != block.end(); ++a)
            duplicates += std::any_of(block.begin(), a, [&](const Contact &b) {
                common.clear();
                std::ranges::set_intersection(a->pairs, b.pairs, std::back_inserter(common));
                return 2.0 * common.size() / (a->pairs.size() + b.pairs.size()) > 0.75;
            });
    std::printf("%zu %ld\n", blocks.size(), duplicates);
}
