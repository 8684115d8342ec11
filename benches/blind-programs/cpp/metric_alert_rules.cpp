// Feeds server metrics through sliding-window alert rules and counts how often each rule starts to fire.
#include <algorithm>
#include <cstdint>
#include <deque>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

struct Window {
    virtual ~Window() = default;
    virtual double push(std::int64_t time, double value) = 0;
};

template <class Better>
class Extreme : public Window {
    std::deque<std::pair<std::int64_t, double>> candidates_;

public:
    double push(std::int64_t time, double value) override {
        while (!candidates_.empty() && !Better{}(candidates_.back().second, value)) candidates_.pop_back();
        candidates_.emplace_back(time, value);
        while (candidates_.front().first < time - 300) candidates_.pop_front();
        return candidates_.front().second;
    }
};

class Median : public Window {
    std::deque<double> arrivals_;
    std::vector<double> sorted_;

public:
    double push(std::int64_t, double value) override {
        arrivals_.push_back(value);
        sorted_.insert(std::upper_bound(sorted_.begin(), sorted_.end(), value), value);
        if (arrivals_.size() > 31) {
            sorted_.erase(std::lower_bound(sorted_.begin(), sorted_.end(), arrivals_.front()));
            arrivals_.pop_front();
        }
        return sorted_[sorted_.size() / 2];
    }
};

class Variance : public Window {
    std::deque<double> recent_;

public:
    double push(std::int64_t, double value) override {
        recent_.push_back(value);
        if (recent_.size() > 32) recent_.pop_front();
        double mean = std::accumulate(recent_.begin(), recent_.end(), 0.0) / 32;
        return std::inner_product(recent_.begin(), recent_.end(), recent_.begin(), 0.0) / 32 - mean * mean;
    }
};

struct Rule {
    std::string name;
    std::unique_ptr<Window> window;
    double threshold;
    bool firing = false;
};

int main() {
    std::minstd_rand rng(9090);
    std::vector<std::vector<Rule>> hosts(40);
    for (auto& rules : hosts) {
        rules.push_back({"spike", std::make_unique<Extreme<std::greater<>>>(), 900});
        rules.push_back({"saturated", std::make_unique<Extreme<std::less<>>>(), 450});
        rules.push_back({"slow", std::make_unique<Median>(), 600});
        rules.push_back({"flapping", std::make_unique<Variance>(), 15000});
    }
    std::vector<int> load(hosts.size(), 400);
    std::map<std::string, int> alerts;
    double checksum = 0;
    for (std::int64_t time = 0; time < 300000; time += 15)
        for (std::size_t h = 0; h < hosts.size(); ++h) {
            load[h] += int(rng() % 101) - 50 + (400 - load[h]) / 32;
            double sample = load[h] + (rng() % 200 ? 0 : 500);
            for (Rule& rule : hosts[h]) {
                double level = rule.window->push(time, sample);
                bool was_firing = std::exchange(rule.firing, level > rule.threshold);
                if (rule.firing && !was_firing) ++alerts[rule.name];
                checksum += level;
            }
        }
    for (const auto& [name, count] : alerts) std::cout << name << ' ' << count << '\n';
    std::cout << "checksum " << static_cast<std::int64_t>(checksum) << '\n';
}
