/* The few operations that have no portable spelling. Each has a guarded fallback. */
#ifndef IAGACORE_INTRINSICS_H
#define IAGACORE_INTRINSICS_H

#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "iagacore needs a little-endian CPU"
#endif

#if defined(__GNUC__) && !defined(IAGACORE_PORTABLE)
#define ic_popcount(x) __builtin_popcountll(x)
#define ic_lowest_bit(x) __builtin_ctzll(x)
#define ic_multiply_high(a, b) ((uint64_t)(((unsigned __int128)(a) * (b)) >> 64))
#define ic_prefetch(p) __builtin_prefetch(p)
typedef uint64_t ic_lanes __attribute__((vector_size(32), aligned(8), may_alias));
#else
static inline int ic_popcount(uint64_t x) {
    x -= (x >> 1) & 0x5555555555555555ULL;
    x = (x & 0x3333333333333333ULL) + ((x >> 2) & 0x3333333333333333ULL);
    return (int)((((x + (x >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL) >> 56);
}
static inline int ic_lowest_bit(uint64_t x) { return ic_popcount(~x & (x - 1)); }
static inline uint64_t ic_multiply_high(uint64_t a, uint64_t b) {
    uint64_t cross = (a >> 32) * (uint32_t)b + (((uint64_t)(uint32_t)a * (uint32_t)b) >> 32);
    uint64_t carry = ((uint32_t)a * (b >> 32) + (uint32_t)cross) >> 32;
    return (a >> 32) * (b >> 32) + (cross >> 32) + carry;
}
#define ic_prefetch(p) ((void)0)
typedef uint64_t ic_lanes;
#endif
#define IC_LANE_WORDS ((int)(sizeof(ic_lanes) / 8))

/* As a return type: compile the function for each kind of vector unit, and
   let the loader pick by CPU. */
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__) \
    && !defined(IAGACORE_PORTABLE)
#define IC_DISPATCHED __attribute__((target_clones("avx512f", "avx2", "default"))) void
#else
#define IC_DISPATCHED void
#endif

/* Of each of 16 bytes: bit `bit`, or whether any bit is set. */
#if (defined(__SSE2__) || defined(_M_X64)) && !defined(IAGACORE_PORTABLE)
#include <emmintrin.h>
static inline uint64_t ic_gather_bit(const uint8_t *bytes, int bit) {
    return _mm_movemask_epi8(_mm_slli_epi64(_mm_loadu_si128((const __m128i *)bytes), 7 - bit));
}
static inline uint64_t ic_gather_any(const uint8_t *bytes) {
    __m128i zeros = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)bytes), _mm_setzero_si128());
    return _mm_movemask_epi8(zeros) ^ 0xFFFF;
}
#else
static inline uint64_t ic_gather_bit(const uint8_t *bytes, int bit) {
    uint64_t half[2];
    memcpy(half, bytes, 16);
    for (int i = 0; i < 2; i++)
        half[i] = (((half[i] >> bit) & 0x0101010101010101ULL) * 0x0102040810204080ULL) >> 56;
    return half[0] | half[1] << 8;
}
static inline uint64_t ic_gather_any(const uint8_t *bytes) {
    uint8_t any[16];
    for (int i = 0; i < 16; i++) any[i] = bytes[i] != 0;
    return ic_gather_bit(any, 0);
}
#endif

/* A monotonic clock that needs no GIL. */
#ifdef _WIN32
__declspec(dllimport) unsigned long long __stdcall GetTickCount64(void);
static inline double ic_seconds(void) { return 1e-3 * GetTickCount64(); }
#else
#include <time.h>
static inline double ic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}
#endif

#endif
