// Prepares points for 04_shortlist.cu: moves them near to the origin, and rounds them to halves.
// Launch `find_centre` first: block 32, one block for each dimension.
// Then `round_points`: block GROUP * 2, one block for each GROUP of points.
// Needs sm_80.
#include "rounded.cuh"

// The median of 32 of the points, which a few strays cannot drag away as they would a mean.
// Any centre gives the right answer in the end, but a good one gives short lists.
__global__ void find_centre(const float* points, float* centre, int count, int dim) {
    int lane = threadIdx.x, below = 0;
    float value = points[(long long)lane * count / 32 * dim + blockIdx.x];
    if (!isfinite(value)) value = 0;
    for (int other = 0; other < 32; other++) {
        float theirs = __shfl_sync(~0u, value, other);
        below += theirs < value || (theirs == value && other < lane);
    }
    if (below == 16) centre[blockIdx.x] = value;
}

// Each warp rounds 16 points. Four lanes share two of them, and each takes four of every 16 dimensions.
__global__ void round_points(const float* points, const float* centre, void* room, int count, int dim,
                             bool are_queries) {
    const Rounded rounded(room, count, dim);
    int piece = threadIdx.x / 32, steps = rounded.steps;
    int first = blockIdx.x * GROUP + piece * 16 + lane_group();
    auto read = [&](int which, int step, int e) {
        int point = first + which * 8, d = step * 16 + lane_in_group() * 4 + e;
        return point < count && d < dim ? points[(long long)point * dim + d] - centre[d] : 0.0f;
    };

    float greatest[2] = {0x1p-46f, 0x1p-46f};  // so that a scale's square cannot underflow
#pragma unroll 2
    for (int step = 0; step < steps; step++)
#pragma unroll
        for (int i = 0; i < 8; i++) greatest[i / 4] = fmaxf(greatest[i / 4], fabsf(read(i / 4, step, i % 4)));

    float scales[2], inverses[2], squares[2] = {};
#pragma unroll
    for (int which = 0; which < 2; which++) {
        float top = greatest[which];
        for (int apart = 1; apart < 4; apart *= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, apart));
        scales[which] = __uint_as_float(__float_as_uint(top) & 0x7f800000) * 0x1p-14f;  // as in packing.cuh
        inverses[which] = 1 / scales[which];
    }

#pragma unroll 2
    for (int step = 0; step < steps; step++) {
        unsigned pairs[2][2];
#pragma unroll
        for (int which = 0; which < 2; which++)
#pragma unroll
            for (int pair = 0; pair < 2; pair++) {
                unsigned bits = to_halves(read(which, step, pair * 2) * inverses[which],
                                          read(which, step, pair * 2 + 1) * inverses[which]);
                float low = from_half(bits), high = from_half(bits >> 16);
                squares[which] += low * low + high * high;
                pairs[which][pair] = bits;
            }
        // The mma takes its left operand's quarters down first, and its right operand's along first.
        rounded.slices_of(blockIdx.x)[step].pieces[piece][threadIdx.x % 32] =
            are_queries ? make_uint4(pairs[0][0], pairs[1][0], pairs[0][1], pairs[1][1])
                        : make_uint4(pairs[0][0], pairs[0][1], pairs[1][0], pairs[1][1]);
    }

#pragma unroll
    for (int which = 0; which < 2; which++) {
        float square = squares[which], scale = scales[which];
        for (int apart = 1; apart < 4; apart *= 2) square += __shfl_xor_sync(~0u, square, apart);
        int point = first + which * 8;
        square = point < count ? square * scale * scale : INFINITY;  // so that padding is never close
        if (lane_in_group() == 0) rounded.sizes[point] = {scale, square};
    }
}
