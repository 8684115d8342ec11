// Smooths and simplifies GPS hiking tracks, then reports their length, climb and the area that they enclose.
#include <algorithm>
#include <cmath>
#include <complex>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <random>
#include <stack>
#include <valarray>
#include <vector>

using Point = std::complex<double>;
using Track = std::vector<Point>;

static double cross(Point a, Point b) { return a.real() * b.imag() - a.imag() * b.real(); }

static Track simplify(const Track& track, double tolerance) {
    Track kept{track.front()};
    std::stack<std::pair<Track::const_iterator, Track::const_iterator>> spans;
    spans.emplace(track.begin(), std::prev(track.end()));
    while (!spans.empty()) {
        auto first = spans.top().first, last = spans.top().second;
        spans.pop();
        const Point chord = *last - *first;
        auto offset = [&](Point p) { return std::abs(cross(chord, p - *first)); };
        auto far = std::max_element(first, last, [&](Point a, Point b) { return offset(a) < offset(b); });
        if (far != first && offset(*far) > tolerance * std::sqrt(std::norm(chord))) {
            spans.emplace(far, last);
            spans.emplace(first, far);
        } else {
            kept.push_back(*last);
        }
    }
    return kept;
}

static double hull_area(Track points) {
    std::sort(points.begin(), points.end(), [](Point a, Point b) { return a.real() < b.real(); });
    auto half = [](auto begin, auto end) {
        Track hull;
        for (; begin != end; ++begin) {
            while (hull.size() > 1 && cross(hull.back() - hull.end()[-2], *begin - hull.back()) <= 0) hull.pop_back();
            hull.push_back(*begin);
        }
        return std::inner_product(hull.begin(), hull.end() - 1, hull.begin() + 1, 0.0, std::plus<>{}, cross);
    };
    return (half(points.begin(), points.end()) + half(points.rbegin(), points.rend())) / 2;
}

static double climb(std::valarray<double> altitude) {
    for (int pass = 0; pass < 4; ++pass) altitude = 0.5 * altitude + 0.25 * (altitude.cshift(1) + altitude.cshift(-1));
    std::valarray<double> rise = altitude.cshift(1) - altitude;
    return rise.apply([](double r) { return std::max(r, 0.0); }).sum();
}

int main() {
    std::minstd_rand rng(8848);
    auto wobble = [&] { return rng() / 1073741823.5 - 1; };
    double length = 0, ascent = 0, area = 0;
    std::size_t vertices = 0;
    for (int hike = 0; hike < 120; ++hike) {
        Track track(6000);
        std::valarray<double> altitude(track.size());
        Point velocity{1, 0};
        for (std::size_t i = 1; i < track.size(); ++i) {
            velocity = velocity * 0.98 + Point{wobble(), wobble()} * 0.3;
            track[i] = track[i - 1] + velocity;
            altitude[i] = altitude[i - 1] + 0.1 * velocity.real() + wobble();
        }
        ascent += climb(altitude);
        for (double tolerance : {0.5, 2.0, 8.0, 32.0}) {
            const Track line = simplify(track, tolerance);
            vertices += line.size();
            area += hull_area(line);
            length += std::transform_reduce(line.begin() + 1, line.end(), line.begin(), 0.0, std::plus<>{},
                                            [](Point a, Point b) { return std::sqrt(std::norm(a - b)); });
        }
    }
    std::cout << std::fixed << std::setprecision(1) << "length " << length / 4000 << " km\nclimb " << ascent
              << " m\narea " << area / 4e6 << " km2\nchecksum " << vertices << '\n';
}
