// Plays the 2048 sliding game with a two-move lookahead.
#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <optional>
#include <random>
#include <vector>

using Board = std::array<std::array<int, 4>, 4>;

static std::optional<Board> slide(const Board &before, int direction) {
    Board after{};
    for (int r = 0; r < 4; ++r) {
        std::array<int, 4> line;
        for (int c = 0; c < 4; ++c) line[c] = direction & 1 ? before[c][r] : before[r][c];
        if (direction & 2) std::ranges::reverse(line);
        auto end = std::remove(line.begin(), line.end(), 0);
        for (auto it = line.begin(); (it = std::adjacent_find(it, end)) != end;) {
            *it++ *= 2;
            end = std::shift_left(it, end, 1);
        }
        std::fill(end, line.end(), 0);
        if (direction & 2) std::ranges::reverse(line);
        for (int c = 0; c < 4; ++c) (direction & 1 ? after[c][r] : after[r][c]) = line[c];
    }
    return after == before ? std::nullopt : std::optional(after);
}

static int appraise(const Board &board, int depth) {
    static constexpr Board weight{{{40, 30, 22, 16}, {6, 8, 10, 12}, {4, 3, 2, 2}, {0, 0, 1, 1}}};
    int score = 0;
    for (int r = 0; r < 4; ++r)
        score += std::inner_product(board[r].begin(), board[r].end(), weight[r].begin(), 0) +
                 60 * std::ranges::count(board[r], 0);
    for (int d = 0; depth > 0 && d < 4; ++d)
        if (auto next = slide(board, d)) score = std::max(score, appraise(*next, depth - 1));
    return score;
}

int main() {
    std::mt19937 rng(20);
    long moves = 0;
    for (int game = 0; game < 90; ++game)
        for (Board board{};; ++moves) {
            std::vector<int *> empty;
            for (auto &row : board)
                for (int &tile : row)
                    if (!tile) empty.push_back(&tile);
            *empty[rng() % empty.size()] = rng() % 10 ? 2 : 4;
            std::vector<std::pair<int, Board>> options;
            for (int d = 0; d < 4; ++d)
                if (auto next = slide(board, d)) options.emplace_back(appraise(*next, 1), *next);
            if (options.empty()) break;
            board = std::ranges::max(options).second;
        }
    std::printf("%ld\n", moves);
}
