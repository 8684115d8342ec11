// Recomputes smooth vertex normals of a deforming triangle mesh.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int kRounds = 590;

struct Rng {
    uint32_t state = 515;
    uint32_t below(uint32_t n) { return ((state = state * 1664525u + 1013904223u) >> 8) % n; }
};

struct Vec3 {
    float x = 0, y = 0, z = 0;
    Vec3 operator-(const Vec3 &o) const { return {x - o.x, y - o.y, z - o.z}; }
    Vec3 &operator+=(const Vec3 &o) { return *this = {x + o.x, y + o.y, z + o.z}; }
    Vec3 cross(const Vec3 &o) const { return {y * o.z - z * o.y, z * o.x - x * o.z, x * o.y - y * o.x}; }
    Vec3 unit() const {
        float length = std::sqrt(x * x + y * y + z * z);
        return length > 0 ? Vec3{x / length, y / length, z / length} : Vec3{};
    }
};

struct Mesh {
    std::vector<Vec3> positions, normals;
    std::vector<std::array<uint32_t, 3>> faces;
    void updateNormals() {
        normals.assign(positions.size(), Vec3{});
        for (const auto &face : faces) {
            Vec3 n = (positions[face[1]] - positions[face[0]]).cross(positions[face[2]] - positions[face[0]]);
            for (uint32_t v : face) normals[v] += n;
        }
        std::transform(normals.begin(), normals.end(), normals.begin(), [](const Vec3 &n) { return n.unit(); });
    }
};

int main() {
    Rng rng;
    constexpr uint32_t kSide = 90;
    Mesh mesh;
    for (uint32_t v = 0; v < kSide * kSide; ++v) {
        mesh.positions.push_back({float(v % kSide), float(v / kSide), rng.below(100) * 0.01f});
        if (v % kSide == 0 || v < kSide) continue;
        mesh.faces.push_back({v - kSide - 1, v - kSide, v});
        mesh.faces.push_back({v - kSide - 1, v, v - 1});
    }
    double total = 0;
    for (int r = 0; r < kRounds; ++r) {
        for (int k = 0; k < 50; ++k) mesh.positions[rng.below(kSide * kSide)].z += 0.05f;
        mesh.updateNormals();
        for (const auto &n : mesh.normals) total += n.z;
    }
    std::printf("%.6g\n", total);
}
