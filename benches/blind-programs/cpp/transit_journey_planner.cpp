// Plans earliest-arrival journeys on a bus timetable, one round per change of vehicle.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <optional>
#include <random>
#include <set>
#include <vector>

using Minutes = std::chrono::duration<int, std::ratio<60>>;
using namespace std::chrono_literals;

struct Route {
    std::vector<int> stops;
    std::vector<Minutes> offsets, departures;
};
struct Journey {
    Minutes arrival;
    int legs;
};

class Timetable {
    std::vector<Route> routes_;
    std::vector<std::vector<std::size_t>> serving_;

public:
    explicit Timetable(int stops) : serving_(stops) {}

    void add(Route route) {
        for (int stop : route.stops) serving_[stop].push_back(routes_.size());
        routes_.push_back(std::move(route));
    }

    std::optional<Journey> plan(int from, int to, Minutes start) const {
        std::vector<Minutes> best(serving_.size(), Minutes::max());
        std::set<int> improved{from};
        std::optional<Journey> result;
        best[from] = start;
        for (int leg = 1; leg <= 6 && !improved.empty(); ++leg) {
            std::vector<std::size_t> scan;
            for (int stop : improved) scan.insert(scan.end(), serving_[stop].begin(), serving_[stop].end());
            std::sort(scan.begin(), scan.end());
            scan.erase(std::unique(scan.begin(), scan.end()), scan.end());
            improved.clear();
            const auto previous = best;
            for (std::size_t id : scan) {
                const auto& [stops, offsets, departures] = routes_[id];
                auto trip = departures.end();
                for (std::size_t i = 0; i < stops.size(); ++i) {
                    if (trip != departures.end() && *trip + offsets[i] < std::min(best[stops[i]], best[to])) {
                        best[stops[i]] = *trip + offsets[i];
                        improved.insert(stops[i]);
                    }
                    if (previous[stops[i]] != Minutes::max())
                        trip = std::lower_bound(departures.begin(), trip, previous[stops[i]] + 2min - offsets[i]);
                }
            }
            if (improved.count(to)) result = Journey{best[to], leg};
        }
        return result;
    }
};

int main() {
    constexpr int stops = 1200;
    std::mt19937 rng(66);
    Timetable timetable(stops);
    for (int r = 0; r < 220; ++r) {
        Route route;
        Minutes elapsed{0}, headway(6 + rng() % 25);
        for (int i = 0, stop = rng() % stops; i < 28; ++i, stop = (stop + 1 + rng() % 40) % stops) {
            route.stops.push_back(stop);
            route.offsets.push_back(elapsed += Minutes(1 + rng() % 4));
        }
        for (Minutes t = 5h + Minutes(rng() % 20); t < 23h; t += headway) route.departures.push_back(t);
        timetable.add(std::move(route));
    }
    long found = 0, legs = 0, checksum = 0;
    for (int query = 0; query < 350; ++query) {
        int from = rng() % stops, to = rng() % stops;
        Minutes start = 6h + Minutes(rng() % 840);
        if (auto journey = timetable.plan(from, to, start)) {
            ++found;
            legs += journey->legs;
            checksum += (journey->arrival - start).count() * (query % 7 + 1);
        }
    }
    std::cout << "journeys " << found << "\nlegs " << legs << "\nchecksum " << checksum << '\n';
}
