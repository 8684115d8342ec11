#define CHUNK 1024

enum Wall { WALL_ABSORBS, WALL_REFLECTS };

struct Particle {
    float<3> position;
    float<3> velocity;
    int bounces;
};

task void advance_chunk(uniform Particle particles[], uniform int count, uniform float seconds, uniform Wall floor) {
    foreach (i = taskIndex * CHUNK ... min((uniform int)(taskIndex + 1) * CHUNK, count)) {
        Particle particle = particles[i];
        particle.position += particle.velocity * seconds;
        if (particle.position.y < 0) {
            uniform float kept = floor == WALL_REFLECTS ? -1 : 0;
            particle.position.y *= kept;
            particle.velocity.y *= kept;
            ++particle.bounces;
        }
        particles[i] = particle;
    }
}

export void advance(uniform Particle particles[], uniform int count, uniform float seconds, uniform Wall floor) {
    launch[(count + CHUNK - 1) / CHUNK] advance_chunk(particles, count, seconds, floor);
}

template <typename T> struct Range { T low, high; };

struct Survey {
    Range<float> height;
    struct { int64 bounces; };
};

export void survey(const uniform Particle particles[], uniform int count, uniform Survey &result) {
    Range<float> height = {1.0 / 0.0, -1.0 / 0.0};
    int bounces = 0;
    foreach (i = 0 ... count) {
        auto y = particles[i].position.y;
        height.low = min(height.low, y);
        height.high = max(height.high, y);
        bounces += particles[i].bounces;
    }
    result.height.low = reduce_min(height.low);
    result.height.high = reduce_max(height.high);
    result.bounces = reduce_add(bounces);
}
