// Builds nested JSON documents and writes them out with indentation.
#include <iostream>
#include <random>
#include <string>
#include <variant>
#include <vector>

struct Member;
struct Json {
    std::variant<std::nullptr_t, bool, long, std::string, std::vector<Json>, std::vector<Member>> value;
};
struct Member { std::string key; Json value; };

static Json generate(std::mt19937 &rng, int depth) {
    switch (depth < 2 ? 4 + rng() % 2 : rng() % (depth < 5 ? 6 : 4)) {
    case 0: return {nullptr};
    case 1: return {rng() % 2 == 0};
    case 2: return {long(rng() % 200000) - 100000};
    case 3: return {std::string(rng() % 24, char('a' + depth))};
    case 4: {
        std::vector<Json> items;
        for (int n = rng() % 9; n > 0; --n) items.push_back(generate(rng, depth + 1));
        return {std::move(items)};
    }
    default:
        std::vector<Member> members;
        for (int n = rng() % 7; n > 0; --n) members.push_back({"field" + std::to_string(n), generate(rng, depth + 1)});
        return {std::move(members)};
    }
}

struct Writer {
    std::string out;
    int indent = 0;
    void operator()(std::nullptr_t) { out += "null"; }
    void operator()(bool b) { out += b ? "true" : "false"; }
    void operator()(long n) { out += std::to_string(n); }
    void operator()(const std::string &s) { out += '"' + s + '"'; }
    void operator()(const Json &j) { std::visit(*this, j.value); }
    void operator()(const Member &m) { (*this)(m.key), out += ": ", (*this)(m.value); }
    template <class T> void operator()(const std::vector<T> &items) {
        const char *brackets = std::is_same_v<T, Json> ? "[]" : "{}";
        out += brackets[0];
        indent += 2;
        for (const T &item : items) {
            out.append(&item == &items.front() ? "\n" : ",\n").append(indent, ' ');
            (*this)(item);
        }
        indent -= 2;
        out.append("\n").append(indent, ' ').push_back(brackets[1]);
    }
};

int main() {
    std::mt19937 rng(6);
    unsigned hash = 0;
    for (int i = 0; i < 18000; ++i) {
        Writer writer;
        writer(generate(rng, 0));
        for (char c : writer.out) hash = hash * 31 + c;
    }
    std::cout << hash << '\n';
}
