// Spawns, moves and retires particles in a vector.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <iterator>
#include <numeric>
#include <vector>

constexpr int kRounds = 2300;

struct Rng {
    uint32_t state = 347;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

struct Vec2 {
    float x, y;
    Vec2 operator+(Vec2 o) const { return {x + o.x, y + o.y}; }
    Vec2 operator*(float s) const { return {x * s, y * s}; }
};

struct Particle {
    Vec2 position, velocity;
    float alpha;
    int life;
};

int main() {
    Rng rng;
    std::vector<Particle> pool;
    const Vec2 gravity{0, -9.8f};
    const float dt = 1.f / 60;
    double total = 0;
    for (int r = 0; r < kRounds; ++r) {
        std::generate_n(std::back_inserter(pool), 80, [&] {
            return Particle{{0, 1}, {rng.below(100) * 0.05f, rng.below(100) * 0.1f}, 1, 30 + int(rng.below(90))};
        });
        for (auto &p : pool) {
            p.velocity = (p.velocity + gravity * dt) * 0.995f;
            p.position = p.position + p.velocity * dt;
            p.position.y = std::max(p.position.y, 0.f);
            if (--p.life < 20) p.alpha *= 0.85f;
        }
        pool.erase(std::remove_if(pool.begin(), pool.end(), [](const auto &p) { return p.life <= 0; }), pool.end());
        total += std::accumulate(pool.begin(), pool.end(), 0.0,
                                 [](double s, const Particle &p) { return s + p.alpha * p.position.y; });
    }
    std::printf("%.6g\n", total);
}
