// Arrays in soa layout, and slice pointers.
#include "expect.isph"

struct Particle { float mass; int8 cells[3]; float<2> speed; };

static soa<4> Particle cloud[32];

noinline float mass_at(soa<4> Particle *particle) { return particle->mass; }

export uniform int main() {
    foreach (i = 0 ... 128) {
        Particle particle = {i, {1, 2, i}, {-i, 0}};
        cloud[i] = particle;
    }
    EXPECT(sizeof(soa<4> Particle) == 60 && ((uniform float *uniform)(uniform uint64)&cloud[4].mass)[1] == 5);
    uniform Particle one = cloud[OPAQUE(6)];
    EXPECT(one.mass == 6 && one.cells[2] == 6 && one.speed.x == -6);
    EXPECT(cloud[programIndex + 3].cells[programIndex % 2 + 1] == (programIndex % 2 ? programIndex + 3 : 2));

    soa<4> Particle *uniform cursor = cloud + 5;
    cursor -= 2;
    ++cursor;
    EXPECT(cursor->mass == 4 && cursor[-1].mass == 3 && cursor - cloud == 4 && cursor > cloud + 3 && cursor != NULL);
    EXPECT(mass_at(cursor + programIndex) == 4 + programIndex && &cloud[programIndex] - cursor == programIndex - 4);
    EXPECT((uniform uint64)&cloud[2].mass - (uniform uint64)&cloud[1].mass == 4);
    cloud[1] = cloud[9];
    EXPECT(cloud[1].speed.x == -9 && cloud[2].mass == 2);
    return failures;
}
