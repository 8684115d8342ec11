// Splits access-log lines into fields and totals the bytes by status class.
#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

constexpr int kRounds = 350;

struct Rng {
    uint32_t state = 123;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

static void split(std::string_view line, char separator, std::vector<std::string_view> &fields) {
    fields.clear();
    for (auto it = line.begin(); it != line.end();) {
        auto end = std::find(it, line.end(), separator);
        fields.push_back(line.substr(it - line.begin(), end - it));
        it = std::find_if(end, line.end(), [=](char c) { return c != separator; });
    }
}

static unsigned number(std::string_view text) {
    unsigned value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

int main() {
    Rng rng;
    std::vector<std::string> lines(4000);
    for (auto &line : lines) {
        line = rng.below(4) ? "GET " : "POST ";
        for (int depth = rng.below(4); depth >= 0; --depth) line += "/item" + std::to_string(rng.below(5000));
        line += " " + std::to_string(200 + rng.below(400));
        line += "  " + std::to_string(rng.below(900000));
    }
    std::array<uint64_t, 6> bytes{};
    std::vector<std::string_view> fields;
    for (int r = 0; r < kRounds; ++r)
        for (const auto &line : lines) {
            split(line, ' ', fields);
            if (fields[0] == "GET" && std::count(fields[1].begin(), fields[1].end(), '/') > r % 3)
                bytes.at(number(fields[2]) / 100) += number(fields[3]);
        }
    uint64_t sum = 0;
    for (auto b : bytes) sum = sum * 31 + b;
    std::printf("%llu\n", static_cast<unsigned long long>(sum));
}
