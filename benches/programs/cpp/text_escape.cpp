// Escapes text for HTML and collapses its white space.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

constexpr int kRounds = 300;

struct Rng {
    uint32_t state = 375;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

static void escape(std::string_view text, std::string &out) {
    for (char c : text) {
        switch (c) {
        case '<': out += "&lt;"; break;
        case '>': out += "&gt;"; break;
        case '&': out += "&amp;"; break;
        case '"': out += "&quot;"; break;
        default: out.push_back(c);
        }
    }
}

static void collapse(std::string &s) {
    std::replace_if(s.begin(), s.end(), [](char c) { return c == '\t' || c == '\n'; }, ' ');
    s.erase(std::unique(s.begin(), s.end(), [](char a, char b) { return a == ' ' && b == ' '; }), s.end());
}

int main() {
    Rng rng;
    std::vector<std::string> paragraphs(200);
    for (auto &p : paragraphs) {
        p.resize(50 + rng.below(400));
        for (char &c : p) c = rng.below(6) ? char('a' + rng.below(26)) : "       \t\n<>&\""[rng.below(13)];
    }
    std::string out;
    uint32_t sum = 0;
    for (int r = 0; r < kRounds; ++r)
        for (const auto &p : paragraphs) {
            out.clear();
            escape(std::string_view(p).substr(r % 16), out);
            collapse(out);
            for (unsigned char c : out) sum = sum * 31 + c;
        }
    std::printf("%u\n", sum);
}
