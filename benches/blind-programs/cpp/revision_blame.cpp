// Attributes each line of a file to the revision that introduced it by diffing successive snapshots.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

using Lines = std::vector<int>;

class Interner {
    std::map<std::string, int, std::less<>> ids_;

public:
    int operator()(const std::string& text) { return ids_.try_emplace(text, int(ids_.size())).first->second; }
};

// Myers' algorithm; returns the index pairs of the lines that both sides keep.
static std::vector<std::pair<int, int>> common_lines(const Lines& a, const Lines& b) {
    const int n = int(a.size()), m = int(b.size());
    std::vector<std::vector<int>> trace;
    auto from_insert = [&](int d, int i) { return i == 0 || (i != d && trace[d - 1][i - 1] < trace[d - 1][i]); };
    for (int d = 0, done = 0; !done; ++d) {
        std::vector<int> reach(d + 1);
        for (int i = 0; i <= d && !done; ++i) {
            int x = d == 0 ? 0 : from_insert(d, i) ? trace[d - 1][i] : trace[d - 1][i - 1] + 1;
            int y = x - (2 * i - d);
            while (x < n && y < m && a[x] == b[y]) ++x, ++y;
            reach[i] = x;
            done = x == n && y == m;
        }
        trace.push_back(std::move(reach));
    }
    std::vector<std::pair<int, int>> kept;
    for (int d = int(trace.size()) - 1, i = (n - m + d) / 2; d >= 0; --d) {
        bool insert = from_insert(d, i);
        int start = d == 0 ? 0 : insert ? trace[d - 1][i] : trace[d - 1][i - 1] + 1;
        for (int x = trace[d][i] - 1; x >= start; --x) kept.emplace_back(x, x - (2 * i - d));
        i -= !insert;
    }
    std::reverse(kept.begin(), kept.end());
    return kept;
}

int main() {
    std::mt19937 rng(1986);
    Interner intern;
    auto new_line = [&] { return intern(rng() % 4 ? "call_" + std::to_string(rng() % 400) + "();" : "}"); };
    Lines file(2000);
    std::generate(file.begin(), file.end(), new_line);
    std::vector<int> origin(file.size(), 0);
    std::size_t churn = 0;
    for (int revision = 1; revision <= 2600; ++revision) {
        Lines next = file;
        for (auto hunks = 1 + rng() % 8; hunks > 0; --hunks) {
            auto at = next.begin() + rng() % (next.size() - 60);
            switch (rng() % 3) {
            case 0: std::generate_n(at, 1 + rng() % 12, new_line); break;
            case 1: std::rotate(at, at + 1 + rng() % 25, at + 55); break;
            default: std::rotate(next.begin() + rng() % (at - next.begin() + 1), at, at + 30);
            }
        }
        std::vector<int> carried(next.size(), revision);
        auto kept = common_lines(file, next);
        for (auto [before, after] : kept) carried[after] = origin[before];
        churn += next.size() - kept.size();
        file = std::move(next);
        origin = std::move(carried);
    }
    std::uint64_t checksum = 0;
    for (int revision : origin) checksum = checksum * 33 + revision;
    std::cout << "lines changed " << churn << "\noldest line " << *std::min_element(origin.begin(), origin.end())
              << "\nchecksum " << checksum << '\n';
}
