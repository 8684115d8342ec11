// Breaks paragraphs of proportional text into lines with the least total badness, at several column widths.
#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Font {
    std::array<std::uint8_t, 128> advance{};
    int measure(std::string_view word) const {
        return std::accumulate(word.begin(), word.end(), 0, [this](int sum, char c) { return sum + advance[c & 127]; });
    }
};

std::vector<std::string_view> split(std::string_view text) {
    std::vector<std::string_view> words;
    for (auto it = text.begin(); it != text.end();) {
        auto end = std::find(it, text.end(), ' ');
        words.push_back(text.substr(it - text.begin(), end - it));
        it = std::find_if(end, text.end(), [](char c) { return c != ' '; });
    }
    return words;
}

std::vector<std::string> justify(std::string_view text, const Font& font, int column) {
    const auto words = split(text);
    std::vector<int> edge(words.size() + 1);
    std::transform(words.begin(), words.end(), edge.begin() + 1, [&](auto w) { return font.measure(w) + 5; });
    std::partial_sum(edge.begin(), edge.end(), edge.begin());
    std::vector<std::pair<long long, std::size_t>> best(words.size() + 1, {0, 0});
    for (std::size_t i = words.size(); i-- > 0;) {
        best[i] = {std::numeric_limits<long long>::max(), i + 1};
        for (std::size_t j = i + 1; j <= words.size(); ++j) {
            long long slack = column - (edge[j] - edge[i] - 5);
            if (slack < 0 && j > i + 1) break;
            long long badness = j == words.size() ? 0 : slack * slack + (words[j - 1].size() == 1 ? 400 : 0);
            best[i] = std::min(best[i], {badness + best[j].first, j});
        }
    }
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < words.size(); i = best[i].second) {
        auto& line = lines.emplace_back(words[i]);
        for (std::size_t j = i + 1; j < best[i].second; ++j) (line += ' ') += words[j];
    }
    return lines;
}

}  // namespace

int main() {
    std::minstd_rand rng(1981);
    Font font;
    std::generate(font.advance.begin(), font.advance.end(), [&] { return 4 + rng() % 9; });
    std::vector<std::string> book(400);
    for (auto& paragraph : book)
        for (auto words = 40 + rng() % 250; words > 0; --words) {
            for (auto n = 1 + rng() % 9; n > 0; --n) paragraph.push_back(static_cast<char>('a' + rng() % 26));
            paragraph += rng() % 12 ? " " : ". ";
        }
    std::uint64_t lines = 0, checksum = 0;
    for (int column = 300; column < 900; column += 25)
        for (const auto& paragraph : book)
            for (const auto& line : justify(paragraph, font, column)) {
                ++lines;
                checksum = checksum * 1099511628211u + line.size() + line.back();
            }
    std::cout << "lines " << lines << "\nchecksum " << checksum << '\n';
}
