// Advances shallow water over a terrain by one step of the pipe model: outflow to the four neighbours,
// then the new depth, the velocity and the sediment capacity of each cell.

enum Boundary { BOUNDARY_WALL, BOUNDARY_WRAP };

struct Grid {
    int width, height;
    Boundary boundary;
    const uniform float *ground;
    const uniform float *water;
};

struct WaterSettings {
    float dt, gravity, cellSize;
    float rain, evaporation;
    float capacity, minTilt, dryDepth;
};

uniform WaterSettings gWater = {0.02f, 9.81f, 1.0f, 0.012f, 0.05f, 0.8f, 0.05f, 0.01f};
uniform Boundary gBoundary = BOUNDARY_WALL;
uniform int gGridWidth = 256;

static const uniform int kStepX[4] = {-1, 1, 0, 0};
static const uniform int kStepY[4] = {0, 0, -1, 1};

// At a wall the neighbour is the cell itself, so nothing flows.
static inline int CellIndex(const uniform Grid &g, int x, uniform int y) {
    if (g.boundary == BOUNDARY_WRAP)
        return ((y + g.height) % g.height) * g.width + (x + g.width) % g.width;
    return clamp(y, 0, g.height - 1) * g.width + clamp(x, 0, g.width - 1);
}

static inline float Surface(const uniform Grid &g, int cell) { return 2.0f * g.ground[cell] + g.water[cell]; }

static inline float Outflow(const uniform Grid &g, const uniform WaterSettings &s, int from, int to) {
    float head = Surface(g, from) - Surface(g, to);
    if (head <= 0.0f)
        return 0.0f;
    return min(s.dt * s.gravity * head * s.cellSize, 0.25f * g.water[from] * s.cellSize * s.cellSize / s.dt);
}

static inline float Tilt(const uniform Grid &g, const uniform WaterSettings &s, const int neighbours[]) {
    float dx = (g.ground[neighbours[1]] - g.ground[neighbours[0]]) / s.cellSize;
    float dy = (g.ground[neighbours[3]] - g.ground[neighbours[2]]) / s.cellSize;
    float slopeSq = dx * dx + dy * dy;
    return max(sqrt(slopeSq / (1.0f + slopeSq)), s.minTilt);
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    const uniform WaterSettings s = gWater;
    const uniform Grid grid = {gGridWidth, n / gGridWidth, gBoundary, src, src + n};
    float fastest = 0.0f;
    for (uniform int y = 0; y < grid.height; ++y) {
        foreach (x = 0 ... grid.width) {
            int cell = y * grid.width + x;
            int neighbours[4];
            float net[4], inflow = 0.0f;
            for (uniform int d = 0; d < 4; ++d) {
                neighbours[d] = CellIndex(grid, x + kStepX[d], y + kStepY[d]);
                net[d] = Outflow(grid, s, neighbours[d], cell) - Outflow(grid, s, cell, neighbours[d]);
                inflow += net[d];
            }
            float before = grid.water[cell];
            float after = before + s.dt * (inflow / (s.cellSize * s.cellSize) + s.rain * src[2 * n + cell]);
            after *= 1.0f - s.evaporation * s.dt;
            float mean = 0.5f * (before + after);
            float u = 0.0f, v = 0.0f, capacity = 0.0f;
            if (mean > s.dryDepth) {
                u = 0.5f * (net[0] - net[1]) / (mean * s.cellSize);
                v = 0.5f * (net[2] - net[3]) / (mean * s.cellSize);
                float speed = sqrt(u * u + v * v);
                capacity = s.capacity * Tilt(grid, s, neighbours) * speed;
                fastest = max(fastest, speed);
            }
            dst[cell] = after;
            dst[n + cell] = u;
            dst[2 * n + cell] = v;
            dst[3 * n + cell] = capacity;
        }
    }
    // The corner cell's last channel carries the speed that limits the next time step.
    dst[4 * n - 1] = reduce_max(fastest);
}
