// Astronomy: Kepler's equation, by Newton's method.
export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    foreach (i = 0 ... n / 4) {
        float mean = 0.2f + 6 * src[i], eccentricity = 0.8f * src[n + i];
        float anomaly = mean, change;
        int rounds = 0;
        do {
            change = (anomaly - eccentricity * sin(anomaly) - mean) / (1 - eccentricity * cos(anomaly));
            anomaly -= change;
        } while (abs(change) > 1e-4f && ++rounds < 20);
        dst[i] = anomaly;
    }
}
