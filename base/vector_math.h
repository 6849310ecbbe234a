// Float arithmetic that vectorises, in a form that both nvcc and the C compiler can read.
#ifndef COLLAPARTE_BASE_VECTOR_MATH_H
#define COLLAPARTE_BASE_VECTOR_MATH_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define CP_FORMULA static __host__ __device__ __forceinline__
#define CP_UNROLLED // nvcc unrolls short loops unasked
#else
#define CP_FORMULA static inline __attribute__((always_inline))
#define CP_UNROLLED _Pragma("GCC unroll 16")
#endif

/// Compiles a CPU function for several instruction sets. The loader picks the best one. The
/// function must be static, or GCC exports it from the library.
#if !defined(__x86_64__) || defined(__SANITIZE_THREAD__) // Which is not ready when the loader picks
#define CP_VECTORISED
#elif __GNUC__ >= 12
#define CP_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define CP_VECTORISED __attribute__((target_clones("avx512f", "fma", "default")))
#endif

#define CP_LN_2 0.69314718F

CP_FORMULA float cp_min(float a, float b) {
  return a < b ? a : b;
}

CP_FORMULA float cp_max(float a, float b) {
  return a > b ? a : b;
}

CP_FORMULA float cp_clamp(float x, float low, float high) {
  return cp_min(cp_max(x, low), high);
}

CP_FORMULA int32_t cp_bits(float x) {
  int32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

CP_FORMULA float cp_from_bits(int32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

// The C library's exp and log would keep loops from being vectorised, so the CPU has series.

/// e^x to 1 part in 10^5, held between e^-40 and e^40 so that products stay normal numbers.
CP_FORMULA float cp_exp(float x) {
  const float held = cp_clamp(x, -40, 40);
#ifdef __CUDA_ARCH__
  return __expf(held);
#else
  const int32_t exponent = (int32_t)(held * (1 / CP_LN_2) + 127.5F);
  const float r = held - (float)(exponent - 127) * CP_LN_2;
  const float series = 1 + r * (1 + r * (0.5F + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120)))));
  return series * cp_from_bits(exponent << 23);
#endif
}

/// ln x to within 10^-5, for a positive, normal x.
CP_FORMULA float cp_log(float x) {
#ifdef __CUDA_ARCH__
  return __logf(x);
#else
  const int32_t exponent = (cp_bits(x) - cp_bits(0.70710678F)) >> 23;
  const float mantissa = cp_from_bits(cp_bits(x) - exponent * (1 << 23));
  const float s = (mantissa - 1) / (mantissa + 1);
  return (float)exponent * CP_LN_2 + s * (2 + s * s * (2.F / 3 + s * s * 0.4F));
#endif
}

/// NaN and infinity stay what they are.
CP_FORMULA float cp_decibels(float power, float floor_db) {
  const float level = 4.3429448F * cp_log(cp_max(power, FLT_MIN));
  return power <= FLT_MAX ? cp_max(level, floor_db) : power;
}

#endif
