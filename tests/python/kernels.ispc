enum Mode { ADD, SCALE };
template <typename T, int N> struct Grid { T cells[N][2]; };
struct Settings {
    Mode mode;
    struct {
        float16 amount;
    };
    Grid<int16, 3> grid;
    float<3> point;
    const int version;
    float *spare;
};
struct Hidden;

export uniform float apply(uniform float values[], const uniform int32 order[], uniform int count,
                           uniform Settings &settings, uniform Hidden *uniform hidden) {
    float sum = 0;
    foreach (i = 0 ... count) {
        float value = values[order[i]];
        sum += values[order[i]] = settings.mode == ADD ? value + settings.amount : value * settings.amount;
    }
    settings.grid.cells[2][1] += settings.point.z + (hidden == NULL ? 0 : 100);
    return reduce_add(sum);
}

export void count_cells(const uniform Grid<int16, 3> grids[], uniform int count, uniform int64 &total) {
    for (uniform int i = 0; i < count; ++i)
        total += grids[i].cells[2][1];
}
