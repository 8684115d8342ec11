// Replays an editing session on a piece-table text buffer with undo, redrawing the visible text after each key.
#include <algorithm>
#include <cstdint>
#include <deque>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <string_view>
#include <vector>

class Buffer {
    struct Piece {
        std::size_t start, length;
    };
    std::string store_;
    std::vector<Piece> pieces_;
    std::deque<std::vector<Piece>> history_;

    std::size_t split(std::size_t offset) {
        auto it = pieces_.begin();
        for (; it != pieces_.end() && offset >= it->length; ++it) offset -= it->length;
        if (it == pieces_.end() || offset == 0) return it - pieces_.begin();
        Piece tail{it->start + offset, it->length - offset};
        it->length = offset;
        it = pieces_.insert(it + 1, tail);
        return it - pieces_.begin();
    }

public:
    explicit Buffer(std::string text) : store_(std::move(text)), pieces_{{0, store_.size()}} {}

    std::size_t size() const {
        return std::transform_reduce(pieces_.begin(), pieces_.end(), std::size_t{0}, std::plus<>{},
                                     [](const Piece& p) { return p.length; });
    }
    void replace(std::size_t offset, std::size_t length, std::string_view text) {
        auto first = split(offset), last = split(offset + length);
        auto at = pieces_.erase(pieces_.begin() + first, pieces_.begin() + last);
        if (!text.empty()) pieces_.insert(at, {store_.size(), text.size()});
        store_ += text;
    }
    void checkpoint() {
        history_.push_back(pieces_);
        if (history_.size() > 20) history_.pop_front();
    }
    void undo() {
        if (history_.empty()) return;
        pieces_ = std::move(history_.back());
        history_.pop_back();
    }
    std::string read(std::size_t offset, std::size_t length) const {
        std::string out;
        for (const auto& [start, count] : pieces_) {
            if (out.size() == length) break;
            if (offset < count) out.append(store_, start + offset, std::min(count - offset, length - out.size()));
            offset -= std::min(offset, count);
        }
        return out;
    }
};

int main() {
    std::minstd_rand rng(1974);
    constexpr std::string_view alphabet = "etaoin shrdlu(cmf) wyp\n";
    std::uint64_t rows = 0, checksum = 0;
    for (int session = 0; session < 25; ++session) {
        std::string text(60000, ' ');
        for (char& c : text) c = alphabet[rng() % alphabet.size()];
        Buffer buffer(std::move(text));
        std::size_t cursor = 0;
        for (int key = 0; key < 3000; ++key) {
            auto action = rng() % 100;
            if (action < 6) buffer.checkpoint(), cursor = rng() % buffer.size();
            else if (action < 7) buffer.undo();
            else if (action < 25) buffer.replace(cursor, 1 + rng() % 5, {});
            else buffer.replace(cursor++, 0, alphabet.substr(rng() % alphabet.size(), 1));
            const std::string view = buffer.read(cursor - std::min<std::size_t>(cursor, 400), 800);
            rows += std::count(view.begin(), view.end(), '\n');
            int depth = 0;
            for (char c : view) depth = std::max(0, depth + (c == '(') - (c == ')'));
            checksum = checksum * 19 + depth + buffer.size();
        }
    }
    std::cout << "rows drawn " << rows << "\nchecksum " << checksum << '\n';
}
