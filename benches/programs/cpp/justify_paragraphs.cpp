// Breaks paragraphs into lines with the least raggedness and justifies them.
#include <iostream>
#include <limits>
#include <random>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

static std::vector<std::string> justify(std::string_view text, size_t width) {
    std::vector<std::string_view> words;
    for (auto word : text | std::views::split(' '))
        if (!word.empty()) words.emplace_back(word.begin(), word.end());
    size_t n = words.size();
    std::vector<size_t> cost(n + 1, std::numeric_limits<size_t>::max()), next(n), slack(n);
    cost[n] = 0;
    for (size_t i = n; i-- > 0;)
        for (size_t j = i, used = 0; j < n && used + words[j].size() <= width; used += words[j++].size() + 1) {
            size_t spare = j + 1 == n ? 0 : width - used - words[j].size();
            if (size_t c = spare * spare + cost[j + 1]; c < cost[i]) cost[i] = c, next[i] = j + 1, slack[i] = spare;
        }
    std::vector<std::string> lines;
    for (size_t i = 0; i < n; i = next[i]) {
        std::string line(words[i]);
        size_t gaps = next[i] - i - 1;
        for (size_t g = 0; g < gaps; ++g)
            line.append(1 + slack[i] / gaps + (g < slack[i] % gaps), ' ').append(words[i + g + 1]);
        lines.push_back(std::move(line));
    }
    return lines;
}

int main() {
    std::minstd_rand rng(12);
    unsigned hash = 0;
    for (int paragraph = 0; paragraph < 2200; ++paragraph) {
        std::string text;
        for (int words = 40 + rng() % 200; words > 0; --words) {
            for (int letters = 1 + rng() % 10; letters > 0; --letters) text += char('a' + rng() % 26);
            text += ' ';
        }
        for (size_t width : {32, 48, 60, 72, 100})
            for (const auto &line : justify(text, width))
                for (char c : line) hash = hash * 31 + c;
    }
    std::cout << hash << '\n';
}
