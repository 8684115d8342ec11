// Smooths GPS tracks, simplifies them with Douglas-Peucker and sums the kept distance.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <numeric>
#include <random>
#include <stack>
#include <vector>

using Point = std::complex<double>;

static std::vector<Point> simplify(const std::vector<Point> &track, double tolerance) {
    std::vector<bool> keep(track.size());
    keep.front() = keep.back() = true;
    std::stack<std::pair<size_t, size_t>> pending;
    pending.emplace(0, track.size() - 1);
    while (!pending.empty()) {
        auto [first, last] = pending.top();
        pending.pop();
        if (last - first < 2) continue;
        Point chord = track[last] - track[first];
        auto offset = [&](Point p) { return std::abs(((p - track[first]) * std::conj(chord)).imag()); };
        auto worst = std::ranges::max_element(track.begin() + first + 1, track.begin() + last, {}, offset);
        if (offset(*worst) <= tolerance * std::abs(chord)) continue;
        size_t split = worst - track.begin();
        keep[split] = true;
        pending.emplace(first, split);
        pending.emplace(split, last);
    }
    std::vector<Point> kept;
    for (size_t i = 0; i < track.size(); ++i)
        if (keep[i]) kept.push_back(track[i]);
    return kept;
}

int main() {
    std::mt19937 rng(16);
    double distance = 0;
    for (int trip = 0; trip < 170; ++trip) {
        std::vector<Point> track(5000), smooth;
        double heading = 0;
        std::ranges::generate(track, [&] { return std::polar(3.0, heading += rng() % 1001 / 2000.0 - 0.25); });
        std::partial_sum(track.begin(), track.end(), track.begin());
        for (auto p = track.begin(); p + 5 != track.end(); ++p) smooth.push_back(std::reduce(p, p + 5) / 5.0);
        for (double tolerance : {1.0, 5.0, 25.0}) {
            auto line = simplify(smooth, tolerance);
            distance += std::inner_product(line.begin() + 1, line.end(), line.begin(), 0.0, std::plus{},
                                           [](Point a, Point b) { return std::abs(a - b); });
        }
    }
    std::printf("%.1f km\n", distance / 1000);
}
