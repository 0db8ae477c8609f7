// One pass of a radix sort in one launch, after Adinets and Merrill's Onesweep. n is below 2^30.
// Launch: blocks of DIGITS threads, one for each TILE keys. totals is this pass's row from 03_all_digits.cu.
// Set *tickets and the statuses, [tiles][DIGITS], to 0 first.
#include "scan/status.cuh"
#include "sort/digits.cuh"

#ifndef ITEMS
#define ITEMS 32
#endif
#ifndef RESIDENT
#define RESIDENT 3  // the blocks that an SM should have registers for
#endif
constexpr int WARPS = DIGITS / 32, TILE = DIGITS * ITEMS;

// How many keys with this digit the earlier tiles have. A status is 4 * count + flag.
__device__ inline int count_earlier(volatile unsigned* statuses, int tile, int digit) {
    int sum = 0;
    for (int other = tile - 1; other >= 0; other--) {
        unsigned seen;
        do seen = statuses[other * DIGITS + digit];
        while (seen % 4 == NOT_READY);
        sum += seen / 4;
        if (seen % 4 == FULL_PREFIX) break;
    }
    return sum;
}

__global__ void __launch_bounds__(DIGITS, RESIDENT)
sort_pass(const int* keys, int* out, const int* totals, volatile unsigned* statuses, int* tickets,
          int shift, int n) {
    __shared__ int next[WARPS][DIGITS], sorted[TILE], distance[DIGITS];
    int t = threadIdx.x, lane = t % 32, warp = t / 32;
    for (int w = 0; w < WARPS; w++) next[w][t] = 0;
    int tile = take_ticket(tickets);  // its barrier also protects the zeros
    int size = min(TILE, n - tile * TILE);

    // 1. Each warp loads its part of the tile, and counts the digits.
    int mine[ITEMS], first = warp * ITEMS * 32 + lane;
    const int* part = keys + tile * TILE + first;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) mine[k] = 32 * k < size - first ? part[32 * k] : LAST_KEY;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) atomicAdd(&next[warp][digit_of(mine[k], shift)], 1);
    __syncthreads();  // the counts are complete

    // 2. Thread t handles digit t. It publishes the count, and turns the warps' counts into places.
    int count = 0;
    for (int w = 0; w < WARPS; w++) count += next[w][t];
    statuses[tile * DIGITS + t] = 4u * count + TILE_TOTAL;
    int start_in_out = block_prefix(totals[t]).before, start_in_tile = block_prefix(count).before;
    for (int w = 0, place = start_in_tile; w < WARPS; w++) {
        int of_warp = next[w][t];
        next[w][t] = place;
        place += of_warp;
    }
    __syncthreads();  // a warp needs its places for all the digits

    // 3. The block sorts its tile by the digit, in shared memory.
#pragma unroll
    for (int k = 0; k < ITEMS; k++) sorted[take_place(next[warp], digit_of(mine[k], shift))] = mine[k];

    // 4. Thread t looks back, to find how far the keys with digit t must move.
    int earlier = count_earlier(statuses, tile, t);
    statuses[tile * DIGITS + t] = 4u * (earlier + count) + FULL_PREFIX;
    distance[t] = start_in_out + earlier - start_in_tile;
    __syncthreads();  // sorted and distance are complete

    // 5. Neighbouring threads store neighbouring keys.
#pragma unroll 8
    for (int i = t; i < size; i += DIGITS) out[i + distance[digit_of(sorted[i], shift)]] = sorted[i];
}
