// Renders letters from a template with named fields and a table of text filters.
#include <algorithm>
#include <cctype>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <string_view>

using Record = std::map<std::string, std::string, std::less<>>;
using Filters = std::map<std::string, std::function<std::string(std::string)>, std::less<>>;

static std::string render(std::string_view text, const Record &record, const Filters &filters) {
    std::string out;
    for (size_t open; (open = text.find("{{")) != text.npos;) {
        size_t close = text.find("}}", open);
        out += text.substr(0, open);
        auto tag = text.substr(open + 2, close - open - 2);
        size_t bar = tag.find('|');
        auto field = record.find(tag.substr(0, bar));
        std::string value = field == record.end() ? "n/a" : field->second;
        out += bar == tag.npos ? value : filters.find(tag.substr(bar + 1))->second(std::move(value));
        text.remove_prefix(close + 2);
    }
    return out.append(text);
}

int main() {
    Filters filters;
    filters["upper"] = [](std::string s) {
        std::ranges::transform(s, s.begin(), [](unsigned char c) { return std::toupper(c); });
        return s;
    };
    filters["money"] = [](std::string s) {
        for (int i = int(s.size()) - 3; i > 0; i -= 3) s.insert(i, ",");
        return "$" + s;
    };
    std::mt19937 rng(2);
    auto word = [&] {
        std::string s(4 + rng() % 16, ' ');
        for (char &c : s) c = 'a' + rng() % 26;
        return s;
    };
    unsigned hash = 0;
    for (int i = 0; i < 100000; ++i) {
        Record record{{"name", word()}, {"city", word()}, {"due", std::to_string(rng() % 9000000)}};
        auto letter = render("Dear {{name}}, your account at our {{city|upper}} branch shows {{due|money}} due. "
                             "Quote {{reference}} and {{name|upper}} when you pay.", record, filters);
        for (char c : letter) hash = hash * 33 + c;
    }
    std::cout << hash << '\n';
}
