// Runs audio blocks through a chain of polymorphic effects.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <numeric>
#include <vector>

constexpr int kRounds = 47000;

struct Rng {
    uint32_t state = 235;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

using Block = std::array<float, 256>;

struct Effect {
    virtual ~Effect() = default;
    virtual void process(Block &block) = 0;
};

struct Drive : Effect {
    float gain;
    explicit Drive(float g) : gain(g) {}
    void process(Block &b) override {
        std::transform(b.begin(), b.end(), b.begin(), [this](float x) { return std::clamp(x * gain, -1.f, 1.f); });
    }
};

struct Echo : Effect {
    std::vector<float> line;
    size_t at = 0;
    explicit Echo(size_t delay) : line(delay) {}
    void process(Block &b) override {
        for (float &x : b) {
            line[at] = x += 0.4f * line[at];
            if (++at == line.size()) at = 0;
        }
    }
};

int main() {
    Rng rng;
    std::vector<std::unique_ptr<Effect>> chain;
    for (int i = 0; i < 3; ++i) {
        chain.push_back(std::make_unique<Drive>(1.5f + rng.below(10) * 0.1f));
        chain.push_back(std::make_unique<Echo>(300 + rng.below(900)));
    }
    double energy = 0;
    for (int r = 0; r < kRounds; ++r) {
        Block block;
        std::generate(block.begin(), block.end(), [&] { return rng.below(2048) / 2048.f - 0.5f; });
        for (auto &effect : chain) effect->process(block);
        energy += std::inner_product(block.begin(), block.end(), block.begin(), 0.f);
    }
    std::printf("%.6g\n", energy);
}
