// Clustering: the nearest of 24 centres, for points stored as three planes.
export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    foreach (i = 0 ... n / 2) {
        float least = 1e30f;
        int nearest = 0;
        for (uniform int centre = 0; centre < 24; ++centre) {
            float dx = src[i] - src[3 * n + 3 * centre];
            float dy = src[n + i] - src[3 * n + 3 * centre + 1];
            float dz = src[2 * n + i] - src[3 * n + 3 * centre + 2];
            float distance = dx * dx + dy * dy + dz * dz;
            if (distance < least) {
                least = distance;
                nearest = centre;
            }
        }
        dst[i] = nearest;
    }
}
