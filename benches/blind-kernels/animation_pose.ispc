// Samples two rotation tracks per bone by binary search over key times, interpolates them,
// and blends the two poses under a per-bone mask.

struct Quat {
    float x, y, z, w;
};

struct Clip {
    const uniform float *times;
    const uniform Quat *keys;
    int keyCount;
    float duration;
    bool loop;
};

struct PoseSettings {
    int boneCount, keyCount;
    bool exactSlerp;
    float playRate;
};

#define MAX_KEYS 64

uniform PoseSettings gPose = {75, 40, true, 1.25f};

static inline float Dot(const Quat &a, const Quat &b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

static inline Quat Combine(const Quat &a, float s, const Quat &b, float t) {
    Quat q = {a.x * s + b.x * t, a.y * s + b.y * t, a.z * s + b.z * t, a.w * s + b.w * t};
    return q;
}

static inline Quat Normalize(const Quat &q) {
    float s = rsqrt(max(Dot(q, q), 1e-12f));
    Quat r = {q.x * s, q.y * s, q.z * s, q.w * s};
    return r;
}

static Quat Interpolate(const Quat &a, const Quat &b, float t, uniform bool exact) {
    float cosine = Dot(a, b);
    float s = 1.0f - t;
    if (exact && abs(cosine) < 0.995f) {
        float angle = acos(abs(cosine));
        s = sin(s * angle);
        t = sin(t * angle);
    }
    return Normalize(Combine(a, s, b, cosine < 0.0f ? -t : t));
}

static inline Quat LoadKey(const uniform Clip &clip, int index) {
    Quat q = clip.keys[index];
    q.x -= 0.5f;
    q.y -= 0.5f;
    q.z -= 0.5f;
    q.w += 0.25f;
    return Normalize(q);
}

static Quat SampleTrack(const uniform Clip &clip, int bone, float time) {
    time = clip.loop ? time - clip.duration * floor(time / clip.duration) : min(time, clip.duration);
    int low = 0, high = clip.keyCount - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (clip.times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    float t = (time - clip.times[low]) / (clip.times[high] - clip.times[low]);
    int first = bone * clip.keyCount;
    return Interpolate(LoadKey(clip, first + low), LoadKey(clip, first + high), t, gPose.exactSlerp);
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    uniform float times[2][MAX_KEYS];
    uniform Clip clips[2];
    for (uniform int c = 0; c < 2; ++c) {
        for (uniform int k = 0; k < gPose.keyCount; ++k)
            times[c][k] = k == 0 ? 0.0f : times[c][k - 1] + 0.03f + 0.05f * src[c * MAX_KEYS + k];
        clips[c].times = &times[c][0];
        clips[c].keys = (const uniform Quat *uniform)(src + (c + 1) * n);
        clips[c].keyCount = gPose.keyCount;
        clips[c].duration = times[c][gPose.keyCount - 1];
        clips[c].loop = c == 0;
    }
    const uniform int characters = n / 4 / gPose.boneCount;
    for (uniform int who = 0; who < characters; ++who) {
        uniform Quat *uniform pose = (uniform Quat *uniform)dst + who * gPose.boneCount;
        uniform float time = 2.0f * src[3 * n + who] * gPose.playRate;
        foreach (bone = 0 ... gPose.boneCount) {
            Quat q = SampleTrack(clips[0], bone, time);
            float weight = clamp(2.0f * src[512 + bone] - 0.5f, 0.0f, 1.0f);
            if (weight > 0.0f)
                q = Interpolate(q, SampleTrack(clips[1], bone, time), weight, false);
            pose[bone] = q;
        }
    }
    foreach (i = 4 * characters * gPose.boneCount ... 4 * n)
        dst[i] = 0.0f;
}
