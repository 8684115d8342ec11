// Propagates transforms down a tree of owned nodes and accumulates bounds.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <vector>

constexpr int kRounds = 1400;

struct Rng {
    uint32_t state = 39;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

struct Affine {
    float a = 1, b = 0, c = 0, d = 1, x = 0, y = 0;
    Affine operator*(const Affine &o) const {
        return {a * o.a + b * o.c, a * o.b + b * o.d,     c * o.a + d * o.c,
                c * o.b + d * o.d, a * o.x + b * o.y + x, c * o.x + d * o.y + y};
    }
};

struct Node {
    Affine local, world;
    std::vector<std::unique_ptr<Node>> children;
    float update(const Affine &parent) {
        world = parent * local;
        float reach = world.x * world.x + world.y * world.y;
        for (auto &child : children) reach = std::max(reach, child->update(world));
        return reach;
    }
};

int main() {
    Rng rng;
    Node root;
    std::vector<Node *> nodes{&root};
    while (nodes.size() < 5000) {
        Node *node = nodes[rng.below(nodes.size())]->children.emplace_back(std::make_unique<Node>()).get();
        node->local = {0.96f, -0.28f, 0.28f, 0.96f, rng.below(100) * 0.01f, rng.below(100) * 0.01f};
        nodes.push_back(node);
    }
    double total = 0;
    for (int r = 0; r < kRounds; ++r) {
        nodes[rng.below(nodes.size())]->local.x += 0.1f;
        total += root.update({});
    }
    std::printf("%.6g\n", total);
}
