// Solves backward liveness over a control-flow graph with bit sets and a work list.
#include <bitset>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <vector>

constexpr int kRounds = 400;

struct Rng {
    uint32_t state = 319;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

using Registers = std::bitset<384>;
struct Block {
    Registers uses, defines, liveIn;
    std::vector<int> successors, predecessors;
};

static size_t solve(std::vector<Block> &blocks) {
    std::deque<int> work;
    std::vector<bool> queued(blocks.size(), true);
    for (Block &block : blocks) block.liveIn.reset();
    for (size_t b = 0; b < blocks.size(); ++b) work.push_front(b);
    for (; !work.empty(); work.pop_front()) {
        Block &block = blocks[work.front()];
        queued[work.front()] = false;
        Registers live;
        for (int s : block.successors) live |= blocks[s].liveIn;
        live = block.uses | (live & ~block.defines);
        if (live == block.liveIn) continue;
        block.liveIn = live;
        for (int p : block.predecessors) {
            if (!queued[p]) work.push_back(p);
            queued[p] = true;
        }
    }
    size_t pressure = 0;
    for (const Block &block : blocks) pressure += block.liveIn.count();
    return pressure;
}

int main() {
    Rng rng;
    std::vector<Block> blocks(1000);
    for (int b = 0; b < 999; ++b) {
        blocks[b].successors.push_back(b + 1);
        if (rng.below(3) == 0) blocks[b].successors.push_back(rng.below(1000));
        for (int s : blocks[b].successors) blocks[s].predecessors.push_back(b);
        for (int k = 0; k < 6; ++k) blocks[b].defines.set(rng.below(384));
        for (int k = 0; k < 2; ++k) blocks[b].uses.set(rng.below(384));
    }
    size_t sum = 0;
    for (int r = 0; r < kRounds; ++r) {
        blocks[r * 37 % 1000].uses.flip(rng.below(384));
        sum += solve(blocks);
    }
    std::printf("%zu\n", sum);
}
