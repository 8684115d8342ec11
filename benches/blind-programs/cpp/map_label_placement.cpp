// Places town names on a map without overlaps at a series of zoom levels, using a quadtree of placed labels.
#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <memory>
#include <random>
#include <string>
#include <vector>

template <typename T>
struct Rect {
    T left, top, right, bottom;
    bool intersects(const Rect& o) const {
        return left < o.right && o.left < right && top < o.bottom && o.top < bottom;
    }
    bool contains(const Rect& o) const {
        return left <= o.left && o.right <= right && top <= o.top && o.bottom <= bottom;
    }
};

template <typename T>
class QuadTree {
public:
    explicit QuadTree(Rect<T> bounds) : bounds_(bounds) {}

    bool collides(const Rect<T>& r) const {
        return std::any_of(items_.begin(), items_.end(), [&](const auto& item) { return item.intersects(r); }) ||
               std::any_of(children_.begin(), children_.end(), [&](const auto& child) {
                   return child && child->bounds_.intersects(r) && child->collides(r);
               });
    }

    void insert(const Rect<T>& r) {
        const auto [left, top, right, bottom] = bounds_;
        const T x = (left + right) / 2, y = (top + bottom) / 2;
        const std::array<Rect<T>, 4> parts{
            {{left, top, x, y}, {x, top, right, y}, {left, y, x, bottom}, {x, y, right, bottom}}};
        auto part = std::find_if(parts.begin(), parts.end(), [&](const auto& p) { return p.contains(r); });
        if (items_.size() < 6 || part == parts.end()) return items_.push_back(r);
        auto& child = children_[part - parts.begin()];
        if (!child) child = std::make_unique<QuadTree>(*part);
        child->insert(r);
    }

private:
    Rect<T> bounds_;
    std::vector<Rect<T>> items_;
    std::array<std::unique_ptr<QuadTree>, 4> children_;
};

struct Town {
    std::string name;
    float x, y;
    unsigned population;
};

static bool is_narrow(char c) { return c == 'i' || c == 'l'; }

int main() {
    std::mt19937 rng(1569);
    std::vector<Town> towns(9000);
    for (auto& town : towns) {
        for (auto n = 4 + rng() % 9; n > 0; --n) town.name += char('a' + rng() % 26);
        town.x = (rng() % 4096) / 16.0f;
        town.y = (rng() % 4096) / 16.0f;
        town.population = 4000000 / (1 + rng() % 20000);
    }
    std::stable_sort(towns.begin(), towns.end(), [](auto& a, auto& b) { return a.population > b.population; });
    constexpr std::array<std::pair<float, float>, 6> anchors{
        {{0, -1}, {0, 0}, {-1, -1}, {-1, 0}, {-0.5f, -1.25f}, {-0.5f, 0.25f}}};
    std::uint64_t placed = 0, checksum = 0;
    for (float zoom = 4; zoom <= 24; zoom += 1) {
        QuadTree<float> tree({-128, -128, 256 * zoom + 128, 256 * zoom + 128});
        for (const Town& town : towns) {
            const float height = town.population > 5000 ? 16 : 10;
            auto narrow = std::count_if(town.name.begin(), town.name.end(), is_narrow);
            const float width = height * (town.name.size() * 0.5f - narrow * 0.25f);
            for (auto [dx, dy] : anchors) {
                const float x = town.x * zoom + dx * width, y = town.y * zoom + dy * height;
                const Rect<float> label{x, y, x + width, y + height};
                if (tree.collides(label)) continue;
                tree.insert(label);
                ++placed;
                checksum = checksum * 43 + static_cast<int>(x + y);
                break;
            }
        }
    }
    std::cout << "labels placed " << placed << "\nchecksum " << checksum << '\n';
}
