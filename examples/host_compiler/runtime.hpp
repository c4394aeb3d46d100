// The C that every file starts with: vectors of the processor's width, their functions, and the product kernel.
#pragma once

#include <string_view>

namespace host {

inline constexpr std::string_view c_integers = R"(#include <math.h>
#include <string.h>

#define UNUSED __attribute__((unused))
#define INLINE UNUSED static inline __attribute__((always_inline))
#define OUTLINE UNUSED static __attribute__((noinline))

INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int64_t from_start(int64_t index, int64_t extent) { return index < 0 ? index + extent : index; }
INLINE int64_t trunc_div(int64_t a, int64_t b) { return b == 0 ? 0 : b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b; }
INLINE int64_t floor_mod(int64_t a, int64_t b) {
  const int64_t rest = b == 0 || b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
INLINE int64_t floor_div(int64_t a, int64_t b) { return trunc_div(a, b) - (floor_mod(a, b) != 0 && (a < 0) != (b < 0)); }
INLINE double real_mod(double a, double b) {
  const double rest = fmod(a, b);
  return rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}
/* C leaves it undefined what a real becomes that no integer holds. */
INLINE uint64_t whole_part(double x) { return x >= 0 && x < 0x1p64 ? (uint64_t)x : x < 0 && x > -0x1p63 ? (uint64_t)(int64_t)x : 1ULL << 63; }
OUTLINE uint64_t whole_power(int64_t base, int64_t exponent) {
  uint64_t out = exponent >= 0 || base == 1 || base == -1, factor = (uint64_t)base;
  for (; exponent != 0; exponent /= 2, factor *= factor)
    if (exponent % 2 != 0) out *= factor;
  return out;
}
INLINE int64_t bits_of(float x) {
  uint32_t bits;
  return memcpy(&bits, &x, 4), bits;
}
INLINE float float_of(int64_t slot) {
  const uint32_t bits = (uint32_t)slot;
  float x;
  return memcpy(&x, &bits, 4), x;
}
)";

inline constexpr std::string_view c_vectors = R"(
#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#elif defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>
#define LANES 8
#else
#define LANES 4
#endif

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t whole_vec __attribute__((vector_size(4 * LANES)));
typedef uint32_t mask; /* one bit for each lane */
#define ALL ((1u << LANES) - 1)
#define EACH_LANE(m) for (mask rest = (m), lane; rest != 0 && (lane = (mask)__builtin_ctz(rest), 1); rest &= rest - 1)

INLINE vec splat(float x) { return x - (vec){0}; }
INLINE mask below(int64_t count) { return (1u << least(most(count, 0), LANES)) - 1; }
INLINE mask m_not(mask a) { return ~a & ALL; }
INLINE mask m_and(mask a, mask b) { return a & b; }
INLINE mask m_or(mask a, mask b) { return a | b; }

/* No lane outside `m` touches memory. */
OUTLINE vec gather(const float* p, int64_t at, int64_t step, mask m) {
  vec x = {0};
  if (m == ALL && step == 1) return memcpy(&x, p + at, sizeof x), x;
  EACH_LANE(m) x[lane] = p[at + lane * step];
  return x;
}
OUTLINE void scatter(float* p, int64_t at, int64_t step, vec x, mask m) { EACH_LANE(m) p[at + lane * step] = x[lane]; }

#if LANES == 16
/* The first lane may lie before the buffer, where C allows no pointer. */
INLINE vec load(const float* p, int64_t at, mask m) { return _mm512_maskz_loadu_ps((__mmask16)m, (const void*)((uintptr_t)p + (uintptr_t)at * 4)); }
INLINE void store(float* p, int64_t at, vec x, mask m) { _mm512_mask_storeu_ps(p + at, (__mmask16)m, x); }
INLINE vec blend(mask m, vec a, vec b) { return _mm512_mask_blend_ps((__mmask16)m, b, a); }
INLINE mask v_equal(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
INLINE mask v_less(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
INLINE mask v_at_most(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
INLINE vec if_less(vec a, vec b, vec then, vec otherwise) { return blend(v_less(a, b), then, otherwise); }
INLINE vec v_min(vec a, vec b) { return _mm512_mask_min_ps(a, (__mmask16)v_equal(a, a), a, b); }
INLINE vec v_max(vec a, vec b) { return _mm512_mask_max_ps(a, (__mmask16)v_equal(a, a), a, b); }
INLINE vec fused(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vec v_sqrt(vec a) { return _mm512_sqrt_ps(a); }
INLINE float sum_of(vec a) { return _mm512_reduce_add_ps(a); }
INLINE float max_of(vec a) { return v_equal(a, a) == ALL ? _mm512_reduce_max_ps(a) : NAN; }
#else
#if LANES == 8
INLINE whole_vec spread(mask m) { return ((int32_t)m & (whole_vec){1, 2, 4, 8, 16, 32, 64, 128}) != 0; }
INLINE mask packed(whole_vec truths) { return (mask)_mm256_movemask_ps((vec)truths); }
INLINE vec load_some(const float* p, int64_t at, mask m) { return _mm256_maskload_ps((const float*)((uintptr_t)p + (uintptr_t)at * 4), (__m256i)spread(m)); }
INLINE vec fused(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vec v_sqrt(vec a) { return _mm256_sqrt_ps(a); }
#else
INLINE whole_vec spread(mask m) { return ((int32_t)m & (whole_vec){1, 2, 4, 8}) != 0; }
INLINE mask packed(whole_vec truths) { return (mask)((truths[0] & 1) | (truths[1] & 2) | (truths[2] & 4) | (truths[3] & 8)); }
INLINE vec load_some(const float* p, int64_t at, mask m) { return gather(p, at, 1, m); }
INLINE vec fused(vec a, vec b, vec c) { return a * b + c; }
INLINE vec v_sqrt(vec a) { return (vec){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])}; }
#endif
INLINE vec load(const float* p, int64_t at, mask m) {
  vec x;
  return m == ALL ? (memcpy(&x, p + at, sizeof x), x) : load_some(p, at, m);
}
INLINE void store(float* p, int64_t at, vec x, mask m) {
  if (m == ALL) memcpy(p + at, &x, sizeof x);
  else scatter(p, at, 1, x, m);
}
INLINE vec mix(whole_vec truths, vec a, vec b) { return (vec)((truths & (whole_vec)a) | (~truths & (whole_vec)b)); }
INLINE vec blend(mask m, vec a, vec b) { return mix(spread(m), a, b); }
INLINE mask v_equal(vec a, vec b) { return packed(a == b); }
INLINE mask v_less(vec a, vec b) { return packed(a < b); }
INLINE mask v_at_most(vec a, vec b) { return packed(a <= b); }
INLINE vec if_less(vec a, vec b, vec then, vec otherwise) { return mix(a < b, then, otherwise); }
INLINE vec v_min(vec a, vec b) { return mix((a < b) | (a != a), a, b); }
INLINE vec v_max(vec a, vec b) { return mix((a > b) | (a != a), a, b); }
INLINE float sum_of(vec a) {
  float sum = 0;
  for (int lane = 0; lane < LANES; lane++) sum += a[lane];
  return sum;
}
INLINE float max_of(vec a) {
  float best = a[0];
  for (int lane = 1; lane < LANES; lane++) best = best > a[lane] || isnan(best) ? best : a[lane];
  return best;
}
#endif

INLINE float min_of(vec a) { return -max_of(-a); }
INLINE vec v_negate(vec a) { return -a; }
INLINE vec v_add(vec a, vec b) { return a + b; }
INLINE vec v_subtract(vec a, vec b) { return a - b; }
INLINE vec v_multiply(vec a, vec b) { return a * b; }
INLINE vec v_divide(vec a, vec b) { return a / b; }
INLINE vec v_abs(vec a) { return (vec)((whole_vec)a & INT32_MAX); }
INLINE vec with_sign(vec size, vec of) { return (vec)((whole_vec)size | ((whole_vec)of & INT32_MIN)); }
INLINE vec horner(vec x, vec sum, float next) { return fused(sum, x, splat(next)); }
)";

inline constexpr std::string_view c_functions = R"(
/* With x = n ln 2 + r, this gives e^r - 1 by its Taylor series, and 2^n as two factors, since n may be 128. */
INLINE vec reduced_exp(vec x, vec* first, vec* second) {
  const vec held = if_less(x, splat(-87), splat(-87), if_less(splat(89), x, splat(89), x));
  const vec shifted = fused(held, splat(0x1.715476p0f), splat(0x1.8p23f)), n = shifted - 0x1.8p23f;
  const vec r = fused(n, splat(-0x1.7f7d1cp-20f), fused(n, splat(-0x1.62e4p-1f), held));
  const whole_vec biased = (((whole_vec)shifted & 511) + 254) & 511;
  *first = (vec)((biased >> 1) << 23);
  *second = (vec)(((biased - (biased >> 1)) & 255) << 23);
  vec sum = horner(r, splat(1.f / 5040), 1.f / 720);
  sum = horner(r, horner(r, horner(r, horner(r, sum, 1.f / 120), 1.f / 24), 1.f / 6), 1.f / 2);
  return fused(r * r, sum, r);
}
/* It is 0 below 2e-38. */
INLINE vec v_exp(vec x) {
  vec first, second;
  const vec rest = reduced_exp(x, &first, &second);
  return if_less(x, splat(-87), splat(0), fused(rest, first, first) * second);
}
INLINE vec v_expm1(vec x) {
  vec first, second;
  const vec rest = reduced_exp(x, &first, &second);
  return if_less(v_abs(x), splat(0.34f), rest, fused(rest, first, first) * second - 1);
}
INLINE vec v_logistic(vec x) { return 1 / (1 + v_exp(-x)); }
INLINE vec v_tanh(vec x) {
  const vec grown = v_expm1(if_less(splat(10), v_abs(x), splat(20), 2 * v_abs(x)));
  return with_sign(grown / (grown + 2), x);
}
/* Its Taylor series near 0, and elsewhere formula 7.1.26 of Abramowitz and Stegun. */
INLINE vec v_erf(vec x) {
  const vec square = x * x, t = 1 / horner(v_abs(x), splat(0.3275911f), 1);
  const vec tail = horner(t, horner(t, horner(t, horner(t, splat(1.061405429f), -1.453152027f), 1.421413741f), -0.284496736f), 0.254829592f);
  const vec series = horner(square, horner(square, horner(square, horner(square, splat(1.f / 216), -1.f / 42), 1.f / 10), -1.f / 3), 1);
  return if_less(square, splat(0.16f), 1.128379167f * x * series, with_sign(1 - t * tail * v_exp(-square), x));
}
)";

inline constexpr std::string_view c_product = R"(
/* Where a run starts: after the start of its row, and in the panel. */
struct tap { int64_t scanned, packed; };
#define PRODUCT_PARAMETERS const float* panel, const struct tap* taps, int64_t taken, int64_t run, int64_t step, float* tile
#define UNROLLED _Pragma("GCC unroll 10")

/* The sums of `rows` rows and `vectors` vectors of a panel that is `width` floats wide. They all stay in registers. */
INLINE void multiply_block(int rows, int vectors, int64_t width, const float* const* starts, PRODUCT_PARAMETERS) {
  vec sums[10][4];
  const float* own[10];
  UNROLLED for (int r = 0; r < rows; r++) {
    own[r] = starts[r];
    UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] = splat(0);
  }
  for (const struct tap* tap = taps; tap != taps + taken; tap++) {
    const float *weights = panel + tap->packed, *const end = weights + run * width;
    for (int64_t at = tap->scanned; weights != end; weights += width, at += step) {
      vec columns[4];
      UNROLLED for (int v = 0; v < vectors; v++) memcpy(&columns[v], weights + v * LANES, sizeof(vec));
      UNROLLED for (int r = 0; r < rows; r++) {
        const vec x = splat(own[r][at]);
        UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] = fused(x, columns[v], sums[r][v]);
      }
    }
  }
  UNROLLED for (int r = 0; r < rows; r++) {
    UNROLLED for (int v = 0; v < vectors; v++) memcpy(tile + r * width + v * LANES, &sums[r][v], sizeof(vec));
  }
}

/* A tile that is not full repeats its first row. */
#define MOST_ROWS 10
#if LANES == 16
enum { ROWS1 = 10, ROWS2 = 10, ROWS3 = 8, ROWS4 = 6 };
INLINE void multiply_tile(int rows, int vectors, int64_t count, const float** starts, PRODUCT_PARAMETERS) {
  for (int64_t r = count; r < rows; r++) starts[r] = starts[0];
  if (count == 1) multiply_block(1, vectors, 16 * vectors, starts, panel, taps, taken, run, step, tile);
  else if (count <= rows / 2) multiply_block(rows / 2, vectors, 16 * vectors, starts, panel, taps, taken, run, step, tile);
  else multiply_block(rows, vectors, 16 * vectors, starts, panel, taps, taken, run, step, tile);
}
#else
enum { ROWS1 = 6, ROWS2 = 6, ROWS3 = 6, ROWS4 = 6 };
INLINE void multiply_tile(int rows, int vectors, int64_t count, const float** starts, PRODUCT_PARAMETERS) {
  for (int64_t r = count; r < rows; r++) starts[r] = starts[0];
  for (int first = 0; first < 16 * vectors; first += 2 * LANES) {
    if (count == 1) multiply_block(1, 2, 16 * vectors, starts, panel + first, taps, taken, run, step, tile + first);
    else multiply_block(rows, 2, 16 * vectors, starts, panel + first, taps, taken, run, step, tile + first);
  }
}
#endif
#define MULTIPLY(vectors) \
  OUTLINE void multiply##vectors(int64_t count, const float** starts, PRODUCT_PARAMETERS) { \
    multiply_tile(ROWS##vectors, vectors, count, starts, panel, taps, taken, run, step, tile); \
  }
MULTIPLY(1)
MULTIPLY(2)
MULTIPLY(3)
MULTIPLY(4)
)";

}  // namespace host
