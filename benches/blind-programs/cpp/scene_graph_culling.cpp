// Animates a hierarchy of scene nodes, culls them against a view cone and sorts the draw list for each frame.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <numeric>
#include <random>
#include <tuple>
#include <vector>

struct Vec3 {
    float x, y, z;
    Vec3 operator+(Vec3 o) const { return {x + o.x, y + o.y, z + o.z}; }
    Vec3 operator*(float s) const { return {x * s, y * s, z * s}; }
    float dot(Vec3 o) const { return x * o.x + y * o.y + z * o.z; }
    Vec3 cross(Vec3 o) const { return {y * o.z - z * o.y, z * o.x - x * o.z, x * o.y - y * o.x}; }
};

struct Quat {
    float w = 1;
    Vec3 v{};
    Quat operator*(const Quat& o) const { return {w * o.w - v.dot(o.v), o.v * w + v * o.w + v.cross(o.v)}; }
    Vec3 rotate(Vec3 p) const { return p + v.cross(v.cross(p) + p * w) * 2; }
    Quat normalized() const {
        float scale = 1 / std::sqrt(w * w + v.dot(v));
        return {w * scale, v * scale};
    }
};

struct Material {
    int shader;
};
struct Node {
    Vec3 offset;
    Quat rotation, spin;
    std::shared_ptr<const Material> material;
    std::vector<std::unique_ptr<Node>> children;
};
struct Draw {
    std::shared_ptr<const Material> material;
    float depth;
};

static void visit(Node& node, const Quat& turn, Vec3 origin, std::vector<Draw>& draws) {
    static constexpr std::array<Vec3, 4> planes{{{.9f, 0, .4f}, {-.9f, 0, .4f}, {0, .95f, .3f}, {0, -.95f, .3f}}};
    node.rotation = (node.rotation * node.spin).normalized();
    const Vec3 centre = origin + turn.rotate(node.offset);
    if (std::all_of(planes.begin(), planes.end(), [&](Vec3 n) { return n.dot(centre) > -1; }))
        draws.push_back({node.material, centre.z});
    const Quat world = turn * node.rotation;
    for (auto& child : node.children) visit(*child, world, centre, draws);
}

int main() {
    std::mt19937 rng(60);
    auto signed_unit = [&] { return (rng() % 2001) / 1000.0f - 1; };
    auto direction = [&] { return Vec3{signed_unit(), signed_unit(), signed_unit()}; };
    std::vector<std::shared_ptr<const Material>> materials;
    for (int i = 0; i < 20; ++i) materials.push_back(std::make_shared<Material>(Material{i % 7}));
    Node root{{0, 0, 10}, {}, {}, materials[0], {}};
    std::vector<Node*> all{&root};
    while (all.size() < 4000) {
        Node* parent = all[rng() % all.size()];
        Node child{direction() * 12, {}, {1, direction() * 0.01f}, materials[rng() % materials.size()], {}};
        all.push_back(parent->children.emplace_back(std::make_unique<Node>(std::move(child))).get());
    }
    constexpr int frames = 1000;
    double drawn = 0, checksum = 0;
    std::vector<Draw> draws;
    for (int frame = 0; frame < frames; ++frame) {
        draws.clear();
        visit(root, Quat{}, Vec3{}, draws);
        std::sort(draws.begin(), draws.end(), [](const Draw& a, const Draw& b) {
            return std::tie(a.material->shader, a.depth) < std::tie(b.material->shader, b.depth);
        });
        drawn += draws.size();
        checksum += std::accumulate(draws.begin(), draws.end(), 0.0, [](double run, const Draw& d) {
            return run * 0.999 + d.depth;
        });
    }
    std::printf("draws per frame %.0f\nchecksum %.2e\n", drawn / frames, checksum);
}
