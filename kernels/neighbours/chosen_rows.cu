// Takes some rows out of the queries, and puts their answers back in the same places.
// Launch: any 1-D grid.
__global__ void take_rows(const float* query, const int* rows, float* taken, int count, int dim) {
    long long stride = (long long)gridDim.x * blockDim.x, size = (long long)count * dim;
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < size; i += stride)
        taken[i] = query[(long long)rows[i / dim] * dim + i % dim];
}

__global__ void put_answers(const long long* answers, const int* rows, long long* nearest, int count) {
    long long stride = (long long)gridDim.x * blockDim.x;
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
        nearest[rows[i]] = answers[i];
}
