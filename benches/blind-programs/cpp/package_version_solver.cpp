// Chooses package versions that satisfy every dependency range by backtracking, for a batch of projects.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <optional>
#include <random>
#include <tuple>
#include <vector>

struct Version {
    std::uint16_t epoch, feature, patch;
    friend bool operator<(const Version& a, const Version& b) {
        return std::tie(a.epoch, a.feature, a.patch) < std::tie(b.epoch, b.feature, b.patch);
    }
};
struct Requirement {
    std::size_t package;
    Version low, high;
    bool admits(const Version& v) const { return !(v < low) && v < high; }
};
struct Release {
    Version version;
    std::vector<Requirement> needs;
};
using Registry = std::vector<std::vector<Release>>;

struct Solver {
    const Registry& registry;
    std::vector<Requirement> wanted;
    std::vector<std::optional<Version>> chosen;
    int steps = 0;

    bool solve(std::size_t next) {
        while (next < wanted.size() && chosen[wanted[next].package]) ++next;
        if (next == wanted.size()) return true;
        const std::size_t package = wanted[next].package, mark = wanted.size();
        const auto& releases = registry[package];
        for (auto it = releases.rbegin(); it != releases.rend() && ++steps < 2000; ++it) {
            auto rejects = [&](const Requirement& r) { return r.package == package && !r.admits(it->version); };
            auto holds = [&](const Requirement& r) { return !chosen[r.package] || r.admits(*chosen[r.package]); };
            if (std::any_of(wanted.begin(), wanted.end(), rejects)) continue;
            if (!std::all_of(it->needs.begin(), it->needs.end(), holds)) continue;
            chosen[package] = it->version;
            wanted.insert(wanted.end(), it->needs.begin(), it->needs.end());
            if (solve(next + 1)) return true;
            wanted.resize(mark);
            chosen[package].reset();
        }
        return false;
    }
};

int main() {
    std::mt19937 rng(4);
    auto small = [&](unsigned n) { return static_cast<std::uint16_t>(rng() % n); };
    auto requirement = [&](std::size_t below) {
        Requirement r{rng() % below, {small(3), small(3), 0}, {}};
        r.high = {static_cast<std::uint16_t>(r.low.epoch + 1 + small(3)), 0, 0};
        return r;
    };
    Registry registry(300);
    for (std::size_t p = 0; p < registry.size(); ++p) {
        for (std::uint16_t epoch = 0; epoch < 3; ++epoch)
            for (std::uint16_t feature = 0; feature < 5; ++feature) {
                Release release{{epoch, feature, small(9)}, {}};
                if (p > 20)
                    std::generate_n(std::back_inserter(release.needs), small(4), [&] { return requirement(p); });
                registry[p].push_back(std::move(release));
            }
    }
    std::uint64_t solved = 0, steps = 0, checksum = 0;
    for (int project = 0; project < 5000; ++project) {
        Solver solver{registry, {}, std::vector<std::optional<Version>>(registry.size())};
        for (int i = 0; i < 12; ++i) solver.wanted.push_back(requirement(registry.size()));
        solved += solver.solve(0);
        steps += solver.steps;
        for (const auto& v : solver.chosen)
            if (v) checksum = checksum * 131 + v->epoch * 100 + v->feature * 10 + v->patch;
    }
    std::cout << "solved " << solved << "\nsteps " << steps << "\nchecksum " << checksum << '\n';
}
