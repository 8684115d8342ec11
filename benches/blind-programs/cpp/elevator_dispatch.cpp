// Simulates a bank of lifts with an event queue and reports the percentiles of passengers' journey times.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <queue>
#include <random>
#include <vector>

struct Passenger {
    long called;
    int from, to;
};
struct Car {
    int floor = 0, direction = 1;
    bool moving = false;
    std::vector<Passenger> waiting, riding;
};
struct Event {
    long time, serial;
    std::function<void()> action;
    bool operator<(const Event& o) const { return time != o.time ? time > o.time : serial > o.serial; }
};

class Building {
    std::priority_queue<Event> events;
    std::vector<Car> cars{6};
    std::minstd_rand rng{1852};
    long now = 0, serial = 0;

    void after(long delay, std::function<void()> action) { events.push({now + delay, serial++, std::move(action)}); }

    void arrive(Car& car) {
        auto leaving = std::partition(car.riding.begin(), car.riding.end(), [&](auto& p) { return p.to != car.floor; });
        auto boarding =
            std::partition(car.waiting.begin(), car.waiting.end(), [&](auto& p) { return p.from != car.floor; });
        bool doors = leaving != car.riding.end() || boarding != car.waiting.end();
        std::for_each(leaving, car.riding.end(), [&](auto& p) { journeys.push_back(now - p.called); });
        car.riding.erase(leaving, car.riding.end());
        car.riding.insert(car.riding.end(), boarding, car.waiting.end());
        car.waiting.erase(boarding, car.waiting.end());
        car.moving = !car.riding.empty() || !car.waiting.empty();
        if (!car.moving) return;
        auto ahead = [&](int floor) { return (floor - car.floor) * car.direction > 0; };
        if (std::none_of(car.riding.begin(), car.riding.end(), [&](auto& p) { return ahead(p.to); }) &&
            std::none_of(car.waiting.begin(), car.waiting.end(), [&](auto& p) { return ahead(p.from); }))
            car.direction = -car.direction;
        car.floor += car.direction;
        after(doors ? 95 : 15, [this, &car] { arrive(car); });
    }

    void call(int remaining) {
        int floor = 1 + rng() % 29;
        Passenger p = rng() % 3 ? Passenger{now, 0, floor} : Passenger{now, floor, 0};
        auto cost = [&](const Car& c) {
            int behind = c.moving && (p.from - c.floor) * c.direction < 0;
            return std::abs(p.from - c.floor) + 25 * behind + 3 * (c.waiting.size() + c.riding.size());
        };
        Car& car = *std::min_element(cars.begin(), cars.end(), [&](auto& a, auto& b) { return cost(a) < cost(b); });
        car.waiting.push_back(p);
        if (!car.moving) arrive(car);
        if (remaining > 1) after(rng() % 70, [this, remaining] { call(remaining - 1); });
    }

public:
    std::vector<long> journeys;

    void run(int passengers) {
        call(passengers);
        while (!events.empty()) {
            Event event = events.top();
            events.pop();
            now = event.time;
            event.action();
        }
    }
};

int main() {
    Building building;
    building.run(400000);
    auto& times = building.journeys;
    unsigned long checksum = 0;
    for (long t : times) checksum += t * t;
    for (int percent : {50, 90, 99}) {
        auto nth = times.begin() + times.size() * percent / 100;
        std::nth_element(times.begin(), nth, times.end());
        std::printf("p%d %.1f s\n", percent, *nth / 10.0);
    }
    std::printf("checksum %lu\n", checksum);
}
