// Finds duplicate customer records by phonetic blocking and Jaro-Winkler similarity, and merges them into groups.
#include <algorithm>
#include <bitset>
#include <cstdint>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

struct Customer {
    std::string surname, street;
};

std::string soundex(const std::string& name) {
    static const std::string codes = "01230120022455012623010202";
    std::string key(1, name.front());
    char previous = codes[name.front() - 'a'];
    for (char letter : name) {
        char code = codes[letter - 'a'];
        if (code != '0' && code != previous) key += code;
        previous = code;
    }
    key.resize(3, '0');
    return key;
}

// Similarity in thousandths.
int jaroWinkler(const std::string& a, const std::string& b) {
    const int n = a.size(), m = b.size(), window = std::max(n, m) / 2 - 1;
    std::bitset<64> taken;
    std::string matched;
    for (int i = 0; i < n; i++)
        for (int j = std::max(0, i - window); j < std::min(m, i + window + 1); j++)
            if (!taken[j] && a[i] == b[j]) {
                taken[j] = true;
                matched.push_back(a[i]);
                break;
            }
    if (matched.empty()) return 0;
    int count = 0, swapped = 0;
    for (int j = 0; j < m; j++)
        if (taken[j]) swapped += b[j] != matched[count++];
    int jaro = (1000 * count / n + 1000 * count / m + 1000 - 500 * swapped / count) / 3;
    int prefix = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
    return jaro + std::min(prefix, 4) * (1000 - jaro) / 10;
}

int main() {
    std::mt19937 rng(1990);
    auto word = [&](unsigned syllables) {
        std::string text;
        while (syllables--) text += {"bcdfghklmnprstvw"[rng() % 16], "aeiou"[rng() % 5]};
        return text;
    };
    std::vector<Customer> customers;
    while (customers.size() < 28000) {
        Customer c{word(3 + rng() % 3), word(5 + rng() % 5)};
        if (!customers.empty() && rng() % 4 == 0) {
            c = customers[rng() % customers.size()];
            auto at = c.surname.begin() + 1 + rng() % 4;
            std::iter_swap(at, at + 1);
            c.street.replace(rng() % 8, 2, "ee");
        }
        customers.push_back(std::move(c));
    }
    std::map<std::string, std::vector<std::size_t>> blocks;
    for (std::size_t i = 0; i < customers.size(); i++) blocks[soundex(customers[i].surname)].push_back(i);
    std::vector<std::size_t> group(customers.size());
    std::iota(group.begin(), group.end(), 0);
    auto leader = [&](std::size_t i) {
        while (group[i] != i) i = group[i] = group[group[i]];
        return i;
    };
    std::uint64_t compared = 0, merged = 0, checksum = 0;
    for (const auto& [key, members] : blocks)
        for (auto a = members.begin(); a != members.end(); ++a)
            for (auto b = std::next(a); b != members.end(); ++b, ++compared) {
                int score = jaroWinkler(customers[*a].surname, customers[*b].surname);
                if (score > 750) score += jaroWinkler(customers[*a].street, customers[*b].street);
                checksum += score;
                auto x = leader(*a), y = leader(*b);
                if (score > 1750 && x != y) group[x] = y, ++merged;
            }
    std::cout << "pairs " << compared << "\nmerged " << merged << "\nchecksum " << checksum << '\n';
}
