// Audio: a two-pole filter over 64 interleaved channels.
export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    uniform int channels = 64;
    uniform int frames = 4 * n / channels;
    foreach (channel = 0 ... channels) {
        float gain = 0.1f + 0.2f * src[channel], first = 0, second = 0;
        for (int frame = 0; frame < frames; ++frame) {
            float input = src[frame * channels + channel];
            float output = gain * input + first;
            first = 2 * gain * input + 0.6f * output + second;
            second = gain * input - 0.3f * output;
            dst[frame * channels + channel] = output;
        }
    }
}
