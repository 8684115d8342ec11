// Mixes looping 16-bit voices, each with its own pitch, envelope and pan, into an interleaved bus
// and soft-clips the sum.

enum Interpolation { INTERP_NEAREST, INTERP_LINEAR, INTERP_HERMITE };

struct Voice {
    const uniform int16 *pcm;
    int frames, channels;
    uint32 step; // 16.16 fixed point
    float gain[2];
    int attack, release;
};

struct MixerSettings {
    int voiceCount, busChannels, blockFrames;
    Interpolation interpolation;
    float masterGain;
};

#define MAX_VOICES 16
#define MAX_BLOCK 512

uniform MixerSettings gMixer = {6, 2, 480, INTERP_HERMITE, 0.8f};

static inline float Tap(const uniform Voice &v, int frame, uniform int channel) {
    if (frame >= v.frames)
        frame -= v.frames;
    return v.pcm[frame * v.channels + channel] * (1.0f / 32768.0f);
}

static inline float Resample(const uniform Voice &v, int frame, float t, uniform int channel) {
    float b = Tap(v, frame + 1, channel);
    if (gMixer.interpolation == INTERP_NEAREST)
        return b;
    float c = Tap(v, frame + 2, channel);
    if (gMixer.interpolation == INTERP_LINEAR)
        return b + t * (c - b);
    float a = Tap(v, frame, channel), d = Tap(v, frame + 3, channel);
    float c2 = a - 2.5f * b + 2.0f * c - 0.5f * d;
    float c3 = 0.5f * (d - a) + 1.5f * (b - c);
    return ((c3 * t + c2) * t + 0.5f * (c - a)) * t + b;
}

static void MixVoice(const uniform Voice &v, uniform float left[], uniform float right[], uniform int start,
                     uniform int count, uniform int total) {
    foreach (i = 0 ... count) {
        int now = start + i;
        uint64 phase = (uint64)now * v.step;
        int frame = (int)(phase >> 16) % v.frames;
        float t = (int)(phase & 0xffff) * (1.0f / 65536.0f);
        float envelope = min(1.0f, min((float)now / v.attack, (float)(total - now) / v.release));
        float l = Resample(v, frame, t, 0);
        float r = l;
        if (v.channels > 1)
            r = Resample(v, frame, t, 1);
        left[i] += l * envelope * v.gain[0];
        right[i] += r * envelope * v.gain[1];
    }
}

static inline float SoftClip(float x) {
    x = clamp(x, -3.0f, 3.0f);
    return x * (27.0f + x * x) / (27.0f + 9.0f * x * x);
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    uniform Voice voices[MAX_VOICES];
    for (uniform int v = 0; v < gMixer.voiceCount; ++v) {
        voices[v].pcm = (const uniform int16 *uniform)(src + v * (n / 8));
        voices[v].frames = n / 8 - 37 * v;
        voices[v].channels = v % 3 == 0 ? 2 : 1;
        voices[v].step = 32768 + (uniform int)(src[2 * v] * 65536.0f);
        voices[v].gain[0] = 0.5f * cos(src[2 * v + 1] * 1.5707963f);
        voices[v].gain[1] = 0.5f * sin(src[2 * v + 1] * 1.5707963f);
        voices[v].attack = 200 + 300 * v;
        voices[v].release = 4000 + 500 * v;
    }
    const uniform int total = n / 2;
    uniform float left[MAX_BLOCK], right[MAX_BLOCK];
    for (uniform int start = 0; start < total; start += gMixer.blockFrames) {
        uniform int count = min(gMixer.blockFrames, total - start);
        foreach (i = 0 ... count) {
            left[i] = 0.0f;
            right[i] = 0.0f;
        }
        for (uniform int v = 0; v < gMixer.voiceCount; ++v)
            MixVoice(voices[v], left, right, start, count, total);
        foreach (i = 0 ... count) {
            dst[(start + i) * gMixer.busChannels] = SoftClip(left[i] * gMixer.masterGain);
            dst[(start + i) * gMixer.busChannels + 1] = SoftClip(right[i] * gMixer.masterGain);
        }
    }
    foreach (i = total * gMixer.busChannels ... 4 * n)
        dst[i] = 0.0f;
}
