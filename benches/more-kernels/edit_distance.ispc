// Bioinformatics: the edit distance of many pairs of reads of 16 bases.
#define LENGTH 16

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    foreach (pair = 0 ... n / LENGTH) {
        int row[LENGTH + 1], second[LENGTH];
        for (uniform int j = 0; j < LENGTH; ++j)
            second[j] = (int)(4 * src[n + pair * LENGTH + j]);
        for (uniform int j = 0; j <= LENGTH; ++j)
            row[j] = j;
        for (uniform int i = 0; i < LENGTH; ++i) {
            int base = (int)(4 * src[pair * LENGTH + i]), diagonal = row[0];
            row[0] = i + 1;
            for (uniform int j = 1; j <= LENGTH; ++j) {
                int best = min(row[j], row[j - 1]) + 1;
                if (base == second[j - 1])
                    best = min(best, diagonal);
                else
                    best = min(best, diagonal + 1);
                diagonal = row[j];
                row[j] = best;
            }
        }
        dst[pair] = row[LENGTH];
    }
}
