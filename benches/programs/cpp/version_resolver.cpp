// Parses version strings and picks the newest release that satisfies each requirement.
#include <algorithm>
#include <charconv>
#include <iostream>
#include <optional>
#include <random>
#include <ranges>
#include <string>
#include <unordered_map>
#include <vector>

struct Version {
    int major = 0, minor = 0, patch = 0;
    auto operator<=>(const Version &) const = default;
};

static std::optional<Version> parse(std::string_view text) {
    Version v;
    const char *p = text.data(), *end = p + text.size();
    for (int *part : {&v.major, &v.minor, &v.patch}) {
        auto [rest, error] = std::from_chars(p, end, *part);
        if (error != std::errc{} || (rest != end && *rest != '.')) return std::nullopt;
        p = rest == end ? end : rest + 1;
    }
    return v;
}

int main() {
    std::mt19937 rng(9);
    auto version = [&] {
        std::string s = std::to_string(rng() % 5);
        for (int i = 0; i < 2; ++i) s += "." + std::to_string(rng() % 14);
        return rng() % 20 ? s : s + "-beta";
    };
    auto package = [&] { return "library-" + std::to_string(rng() % 700); };
    std::unordered_map<std::string, std::vector<Version>> index;
    for (int i = 0; i < 40000; ++i)
        if (auto v = parse(version())) index[package()].push_back(*v);
    for (auto &[name, releases] : index) std::ranges::sort(releases);
    long total = 0;
    for (int i = 0; i < 650000; ++i) {
        auto wanted = parse(version());
        auto entry = index.find(package());
        if (!wanted || entry == index.end()) continue;
        bool same_minor = rng() % 3 == 0;
        auto matches = entry->second | std::views::reverse | std::views::filter([&](const Version &v) {
            return v >= *wanted && v.major == wanted->major && (!same_minor || v.minor == wanted->minor);
        });
        if (!matches.empty()) total += matches.front().minor * 100 + matches.front().patch;
    }
    std::cout << total << '\n';
}
