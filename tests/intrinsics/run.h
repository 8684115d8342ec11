// The body of a function that runs the cases, in C or in ISPC. `V` is the variability. It gives the number of results.
#define SLOT(T) ((T *V)(results + 16 * used++))
#define PS(value) _mm_store_ps(SLOT(float), value);
#define PD(value) _mm_store_pd(SLOT(double), value);
#define SI(value) _mm_store_si128(SLOT(__m128i), value);
#define INT(value) SI(_mm_cvtsi64_si128(value))

V __m128 f = _mm_load_ps(floats), g = _mm_load_ps(floats + 4), spare = _mm_set1_ps(5);
V __m128d d = _mm_load_pd(doubles), e = _mm_load_pd(doubles + 2);
V __m128i i = _mm_load_si128((const __m128i *)bytes), j = _mm_load_si128((const __m128i *)(bytes + 16));
V __m128i count = _mm_cvtsi32_si128(bytes[0] % 70);
V __m128 whole = _mm_cvtepi32_ps(i);
#include "cases.h"
return used;
