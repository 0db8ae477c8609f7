// Points rounded to halves for the tensor cores, and how far that can move a distance.
// A rounded point is `scale` times its halves, with a power of two of its own as the scale.
#pragma once
#include "../sgemm/packing.cuh"

constexpr int GROUP = 64;  // the points that a warp multiplies at a time
constexpr int PIECES = GROUP / 16;

// 16 dimensions of a group, as eight halves for each lane from each piece of 16×16.
struct Slice {
    uint4 pieces[PIECES][32];
};

struct alignas(8) Size {
    float scale, square;  // the rounded point's squared length: infinite or NaN if it has none
};

// Rounded points as they lie in `room`: the slices of each group in turn, and then a size for each point.
struct Rounded {
    int groups, steps;
    Slice* slices;
    Size* sizes;

    __device__ Rounded(const void* room, int count, int dim)
        : groups((count + GROUP - 1) / GROUP), steps((dim + 15) / 16), slices((Slice*)room),
          sizes((Size*)slices_of(groups)) {}

    __device__ Slice* slices_of(int group) const { return slices + (long long)group * steps; }
};

// A score is |r|² − 2 q·r for rounded points, which is their squared distance less the query's `square`.
// Given the least such distance, this is a score that the nearest reference and its equals stay below.
// It is -INFINITY where squares come near to overflowing, so that no reference makes the list.
__device__ inline float score_limit(float least, float square, int dim) {
    // Rounding moves a point by this share of its length at most. The triangle inequality does the rest,
    // with |r| ≤ |q| + distance. The last term is for values so small that their squares underflow.
    constexpr float MOVE = 1.01f * 0x1p-11f;
    float shift = 2 * MOVE * sqrtf(square) + 0x1p-50f;

    // A tensor core may drop a float's last bit at each term of a sum. With the rounding of the squares and of
    // these lines, a score is off by less than slip * (|q|² + |r|²), and |r|² ≤ 2 |q|² + 2 distance².
    float slip = 3 * 0x1p-24f * (dim + 16), noise = 3 * slip * square;

    float best_rounded = sqrtf((least + noise) / (1 - 2 * slip));
    float best = (best_rounded + shift) / (1 - MOVE);
    float winner = best * (1 + slip);  // float32 picks it, with rounding errors of its own
    float winner_rounded = winner * (1 + MOVE) + shift;
    float limit = winner_rounded * winner_rounded * (1 + 2 * slip) + noise;
    return limit < 0x1p100f ? limit - square : -INFINITY;
}
