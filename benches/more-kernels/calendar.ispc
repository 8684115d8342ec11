// Databases: days since an epoch to year, month and day, for the rows that pass a filter.
export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    foreach (i = 0 ... n) {
        int days = 700000 + (int)(src[i] * 40000), packed = 0;
        if (src[n + i] > 0.2f) {
            int era = days / 146097, day_of_era = days % 146097;
            int year = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146096) / 365;
            int day_of_year = day_of_era - (365 * year + year / 4 - year / 100);
            int month = (5 * day_of_year + 2) / 153;
            packed = (year + era * 400) % 100 * 400 + month * 32 + day_of_year - (153 * month + 2) / 5;
        }
        dst[i] = packed;
    }
}
