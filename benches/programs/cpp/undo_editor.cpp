// Applies random edits to a text document through command objects with undo and redo.
#include <iostream>
#include <memory>
#include <random>
#include <string>
#include <vector>

using Document = std::vector<std::string>;
struct Command {
    virtual ~Command() = default;
    virtual void apply(Document &) = 0;
    virtual void revert(Document &) = 0;
};
struct Replace final : Command {
    size_t line, column, count;
    std::string text, removed;
    Replace(size_t l, size_t c, size_t n, std::string t) : line(l), column(c), count(n), text(std::move(t)) {}
    void apply(Document &d) override {
        removed = d[line].substr(column, count);
        d[line].replace(column, count, text);
    }
    void revert(Document &d) override { d[line].replace(column, text.size(), removed); }
};
struct MoveDown final : Command {
    size_t line;
    explicit MoveDown(size_t l) : line(l) {}
    void apply(Document &d) override { std::swap(d[line], d[line + 1]); }
    void revert(Document &d) override { apply(d); }
};

int main() {
    std::mt19937 rng(4);
    Document doc(500, std::string(60, '.'));
    std::vector<std::unique_ptr<Command>> done, undone;
    for (int step = 0; step < 1300000; ++step) {
        unsigned action = rng() % 10, line = rng() % (doc.size() - 1);
        if (action < 3 && !done.empty()) {
            undone.emplace_back(std::move(done.back()))->revert(doc);
            done.pop_back();
        } else if (action < 5 && !undone.empty()) {
            done.emplace_back(std::move(undone.back()))->apply(doc);
            undone.pop_back();
        } else {
            size_t column = rng() % (doc[line].size() + 1), count = rng() % 12;
            if (action == 9) done.push_back(std::make_unique<MoveDown>(line));
            else done.push_back(std::make_unique<Replace>(line, column, count, std::to_string(rng() % 99999)));
            done.back()->apply(doc);
            undone.clear();
        }
        if (done.size() > 400) done.erase(done.begin(), done.begin() + 200);
    }
    unsigned hash = 0;
    for (const auto &line : doc)
        for (char c : line) hash = hash * 131 + c;
    std::cout << hash << '\n';
}
