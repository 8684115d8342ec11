enum Shape { ROUND, SQUARE = 5, FLAT = -1 };

struct Handle;
struct Corner { int8 tag; double weight; };

struct Scene {
    bool visible;
    float<3> origin;
    Corner corners[2][3];
    Shape shape;
    varying int16 lanes;
    Scene *uniform next;
    const float *const uniform samples;
    uint64 class;
};

typedef uniform int (*uniform Visitor)(uniform Corner *uniform, uniform float);

export void describe(uniform Scene &scene, uniform Handle *uniform handle, uniform float grid[][2], Visitor visitor) {
    scene.origin.z = 3;
    scene.corners[1][2].weight = grid[1][0];
    scene.shape = FLAT;
    scene.lanes = programIndex;
    scene.class = sizeof(uniform Scene);
}

export uniform float second_weight(const varying Corner *uniform corners) { return extract(corners->weight, 1); }
