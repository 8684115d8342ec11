// Uses each intrinsic, in text that is both C and ISPC. `f` and `g` hold floats, `d` and `e` doubles, `i` and `j`
// integers, and `count` a shift count. `floats`, `doubles` and `bytes` can be read, and `SLOT` gives 16 bytes to write.
#define BOTH(name) PS(_mm_##name##_ps(f, g)) PD(_mm_##name##_pd(d, e))
#define ALL_FOUR(name) BOTH(name) PS(_mm_##name##_ss(f, g)) PD(_mm_##name##_sd(d, e))
// C compilers disagree on these for NaN.
#define ORDERED(name)                                                                       \
    INT(_mm_comi##name##_ss(whole, _mm_cvtepi32_ps(j))) INT(_mm_ucomi##name##_ss(whole, whole)) \
    INT(_mm_comi##name##_sd(_mm_cvtepi32_pd(i), _mm_cvtepi32_pd(j))) INT(_mm_ucomi##name##_sd(_mm_cvtepi32_pd(j), _mm_cvtepi32_pd(j)))
#define PAIR(name) SI(_mm_##name(i, j))
#define SHIFT(name, size) SI(_mm_##name##_epi##size(i, count)) SI(_mm_##name##i_epi##size(i, 5)) SI(_mm_##name##i_epi##size(i, 70))

ALL_FOUR(add) ALL_FOUR(sub) ALL_FOUR(mul) ALL_FOUR(div) ALL_FOUR(min) ALL_FOUR(max)
ALL_FOUR(cmpeq) ALL_FOUR(cmplt) ALL_FOUR(cmple) ALL_FOUR(cmpgt) ALL_FOUR(cmpge) ALL_FOUR(cmpord) ALL_FOUR(cmpunord)
ALL_FOUR(cmpneq) ALL_FOUR(cmpnlt) ALL_FOUR(cmpnle) ALL_FOUR(cmpngt) ALL_FOUR(cmpnge)
ORDERED(eq) ORDERED(neq) ORDERED(lt) ORDERED(le) ORDERED(gt) ORDERED(ge)
BOTH(and) BOTH(andnot) BOTH(or) BOTH(xor) BOTH(unpacklo) BOTH(unpackhi)
PS(_mm_sqrt_ps(f)) PS(_mm_sqrt_ss(f)) PD(_mm_sqrt_pd(d)) PD(_mm_sqrt_sd(d, e))
PS(_mm_rcp_ps(f)) PS(_mm_rcp_ss(f)) PS(_mm_rsqrt_ps(f)) PS(_mm_rsqrt_ss(f))
PS(_mm_move_ss(f, g)) PD(_mm_move_sd(d, e)) PS(_mm_movehl_ps(f, g)) PS(_mm_movelh_ps(f, g))
PS(_mm_shuffle_ps(f, g, _MM_SHUFFLE(0, 3, 1, 2))) PD(_mm_shuffle_pd(d, e, _MM_SHUFFLE2(0, 1))) PD(_mm_shuffle_pd(d, e, 2))
INT(_mm_movemask_ps(f)) INT(_mm_movemask_pd(d)) INT(_mm_movemask_epi8(i))

PAIR(add_epi8) PAIR(add_epi16) PAIR(add_epi32) PAIR(add_epi64) PAIR(sub_epi8) PAIR(sub_epi16) PAIR(sub_epi32) PAIR(sub_epi64)
PAIR(adds_epi8) PAIR(adds_epi16) PAIR(adds_epu8) PAIR(adds_epu16) PAIR(subs_epi8) PAIR(subs_epi16) PAIR(subs_epu8)
PAIR(subs_epu16) PAIR(avg_epu8) PAIR(avg_epu16) PAIR(min_epu8) PAIR(max_epu8) PAIR(min_epi16) PAIR(max_epi16)
PAIR(cmpeq_epi8) PAIR(cmpeq_epi16) PAIR(cmpeq_epi32) PAIR(cmpgt_epi8) PAIR(cmpgt_epi16) PAIR(cmpgt_epi32)
PAIR(cmplt_epi8) PAIR(cmplt_epi16) PAIR(cmplt_epi32) PAIR(and_si128) PAIR(andnot_si128) PAIR(or_si128) PAIR(xor_si128)
PAIR(mullo_epi16) PAIR(mulhi_epi16) PAIR(mulhi_epu16) PAIR(mul_epu32) PAIR(madd_epi16) PAIR(sad_epu8)
PAIR(packs_epi16) PAIR(packs_epi32) PAIR(packus_epi16)
PAIR(unpacklo_epi8) PAIR(unpacklo_epi16) PAIR(unpacklo_epi32) PAIR(unpacklo_epi64)
PAIR(unpackhi_epi8) PAIR(unpackhi_epi16) PAIR(unpackhi_epi32) PAIR(unpackhi_epi64)
SHIFT(sll, 16) SHIFT(sll, 32) SHIFT(sll, 64) SHIFT(srl, 16) SHIFT(srl, 32) SHIFT(srl, 64) SHIFT(sra, 16) SHIFT(sra, 32)
SI(_mm_slli_si128(i, 3)) SI(_mm_srli_si128(i, 13)) SI(_mm_srli_si128(i, 20)) SI(_mm_move_epi64(i))
SI(_mm_shuffle_epi32(i, 0x8d)) SI(_mm_shufflelo_epi16(i, 0x8d)) SI(_mm_shufflehi_epi16(i, 0x72))
SI(_mm_insert_epi16(i, -7, 5)) INT(_mm_extract_epi16(i, 3))

PS(_mm_castsi128_ps(i)) PD(_mm_castsi128_pd(i)) PS(_mm_castpd_ps(d)) PD(_mm_castps_pd(f))
PS(whole) PD(_mm_cvtepi32_pd(i)) PD(_mm_cvtps_pd(f)) PS(_mm_cvtpd_ps(d)) PS(_mm_cvtsd_ss(f, d)) PD(_mm_cvtss_sd(d, f))
SI(_mm_cvtps_epi32(f)) SI(_mm_cvttps_epi32(f)) SI(_mm_cvtpd_epi32(d)) SI(_mm_cvttpd_epi32(d))
INT(_mm_cvtss_si32(f)) INT(_mm_cvttss_si32(f)) INT(_mm_cvtss_si64(f)) INT(_mm_cvttss_si64(f))
INT(_mm_cvt_ss2si(f)) INT(_mm_cvtt_ss2si(f))
INT(_mm_cvtsd_si32(d)) INT(_mm_cvttsd_si32(d)) INT(_mm_cvtsd_si64(d)) INT(_mm_cvttsd_si64(d))
PS(_mm_cvtsi32_ss(f, _mm_cvtsi128_si32(i))) PS(_mm_cvtsi64_ss(f, _mm_cvtsi128_si64(i))) PS(_mm_cvt_si2ss(f, 9))
PD(_mm_cvtsi32_sd(d, _mm_cvtsi128_si32(i))) PD(_mm_cvtsi64_sd(d, _mm_cvtsi128_si64(i)))
SI(_mm_cvtsi32_si128(_mm_cvtsi128_si32(j)))

PS(_mm_set_ps(1, 2, 3, _mm_cvtss_f32(f))) PS(_mm_setr_ps(1, 2, 3, 4)) PS(_mm_set1_ps(2)) PS(_mm_set_ps1(3)) PS(_mm_set_ss(4))
PD(_mm_set_pd(1, _mm_cvtsd_f64(d))) PD(_mm_setr_pd(1, 2)) PD(_mm_set1_pd(2)) PD(_mm_set_pd1(3)) PD(_mm_set_sd(4))
PS(_mm_setzero_ps()) PD(_mm_setzero_pd()) SI(_mm_setzero_si128())
SI(_mm_set1_epi8(-3)) SI(_mm_set1_epi16(-3)) SI(_mm_set1_epi32(-3)) SI(_mm_set1_epi64x(-3)) SI(_mm_set_epi64x(1, -2))
SI(_mm_set_epi32(1, 2, 3, -4)) SI(_mm_setr_epi32(1, 2, 3, -4))
SI(_mm_set_epi16(1, 2, 3, -4, 5, 6, 7, 8)) SI(_mm_setr_epi16(1, 2, 3, -4, 5, 6, 7, 8))
SI(_mm_set_epi8(1, 2, 3, -4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16))
SI(_mm_setr_epi8(1, 2, 3, -4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16))

PS(_mm_loadu_ps(floats + 1)) PS(_mm_loadr_ps(floats)) PS(_mm_load1_ps(floats)) PS(_mm_load_ps1(floats)) PS(_mm_load_ss(floats))
PD(_mm_loadu_pd(doubles + 1)) PD(_mm_loadr_pd(doubles)) PD(_mm_load1_pd(doubles)) PD(_mm_load_pd1(doubles))
PD(_mm_load_sd(doubles)) PD(_mm_loadl_pd(e, doubles)) PD(_mm_loadh_pd(e, doubles))
SI(_mm_loadu_si128((const __m128i *)(bytes + 3))) SI(_mm_loadl_epi64((const __m128i *)(bytes + 5)))
_mm_storeu_ps(SLOT(float), f), _mm_stream_ps(SLOT(float), f), _mm_storer_ps(SLOT(float), f), _mm_store_ss(SLOT(float), f);
_mm_store1_ps(SLOT(float), f), _mm_store_ps1(SLOT(float), f), _mm_store1_pd(SLOT(double), d), _mm_store_pd1(SLOT(double), d);
_mm_storeu_pd(SLOT(double), d), _mm_stream_pd(SLOT(double), d), _mm_storer_pd(SLOT(double), d), _mm_store_sd(SLOT(double), d);
_mm_storel_pd(SLOT(double), d), _mm_storeh_pd(SLOT(double), d), _mm_storel_epi64(SLOT(__m128i), i);
_mm_storeu_si128(SLOT(__m128i), i), _mm_stream_si128(SLOT(__m128i), i), _mm_stream_si32(SLOT(int), 7);
_mm_maskmoveu_si128(i, j, SLOT(void));
_MM_TRANSPOSE4_PS(f, g, whole, spare);
PS(f) PS(g) PS(whole) PS(spare)
_mm_prefetch(bytes, _MM_HINT_T1), _mm_sfence(), _mm_lfence(), _mm_mfence();
