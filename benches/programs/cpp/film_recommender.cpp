// Recommends films from the ratings of the most similar viewers.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <span>
#include <vector>

struct Rating { int film, stars; };

static double similarity(std::span<const Rating> a, std::span<const Rating> b) {
    int dot = 0;
    for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
        if (i->film < j->film) ++i;
        else if (j->film < i->film) ++j;
        else dot += (i++)->stars * (j++)->stars;
    }
    auto square = [](const Rating &r) { return r.stars * r.stars; };
    return dot / std::sqrt(double(std::transform_reduce(a.begin(), a.end(), 0, std::plus{}, square)) *
                           std::transform_reduce(b.begin(), b.end(), 0, std::plus{}, square));
}

int main() {
    constexpr int films = 600;
    std::mt19937 rng(5);
    std::vector<std::vector<Rating>> viewers(550);
    for (auto &ratings : viewers)
        for (int film = rng() % 8; film < films; film += 1 + rng() % (4 + film / 12))
            ratings.push_back({film, int(1 + rng() % 5)});
    unsigned hash = 0;
    for (size_t me = 0; me < viewers.size(); ++me) {
        std::vector<std::pair<double, size_t>> peers;
        for (size_t other = 0; other < viewers.size(); ++other)
            if (other != me) peers.emplace_back(similarity(viewers[me], viewers[other]), other);
        std::partial_sort(peers.begin(), peers.begin() + 20, peers.end(), std::greater{});
        std::vector<double> score(films);
        for (auto [weight, peer] : std::span(peers).first(20))
            for (auto [film, stars] : viewers[peer]) score[film] += weight * stars;
        for (const auto &seen : viewers[me]) score[seen.film] = 0;
        hash = hash * 17 + (std::ranges::max_element(score) - score.begin());
    }
    std::printf("%u\n", hash);
}
