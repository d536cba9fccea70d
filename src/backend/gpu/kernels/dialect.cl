// The kernels are written in what CUDA C and OpenCL C 1.2 share. This file has all that differs between the two.
//
// Two rules hold everywhere. All threads of a group reach each BARRIER, so a thread with no work goes on and only skips
// its reads and writes. And each element is written by one thread, which sums in a fixed order, so a run repeats.

#ifdef __OPENCL_VERSION__

#define KERNEL __kernel __attribute__((reqd_work_group_size(group_threads, 1, 1))) void
#define FUNCTION static
#define GLOBAL __global
#define SHARED __local
#define IN_SHARED __local
#define THREAD ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define GROUPS ((int)get_num_groups(0))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)

/// This is never fused with a later sum, so that a score less the highest one is exactly 0 if it is that one.
FUNCTION float rounded_product(float a, float b) {
#pragma OPENCL FP_CONTRACT OFF
  return a * b;
}

/// Gives each lane the sum or the maximum over its team. `room` has a float for each thread.
FUNCTION float over_team(float value, int takes_max, IN_SHARED float* room) {
  BARRIER;
  room[THREAD] = value;
  BARRIER;
  const int first = THREAD / team_lanes * team_lanes;
  float result = room[first];
  for (int i = first + 1; i < first + team_lanes; ++i) result = takes_max ? fmax(result, room[i]) : result + room[i];
  return result;
}

#else

#define KERNEL extern "C" __global__ void __launch_bounds__(group_threads)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define SHARED __shared__
#define IN_SHARED
#define THREAD ((int)threadIdx.x)
#define GROUP ((int)blockIdx.x)
#define GROUPS ((int)gridDim.x)
#define BARRIER __syncthreads()
#define rounded_product __fmul_rn
#define as_uint __float_as_uint
#define as_float __uint_as_float
#ifndef INFINITY
#define INFINITY as_float(0x7f800000U)
#endif
#ifndef NAN
#define NAN as_float(0x7fc00000U)
#endif
typedef unsigned int uint;
typedef unsigned long ulong;

FUNCTION float over_team(float value, int takes_max, float* /*room*/) {
  for (int step = team_lanes / 2; step > 0; step /= 2) {
    const float other = __shfl_xor_sync(0xffffffffU, value, step);
    value = takes_max ? fmax(value, other) : value + other;
  }
  return value;
}

#endif

#define LANE (THREAD % team_lanes)
#define TEAM (GROUP * group_teams + THREAD / team_lanes)

// OpenCL cannot point into a buffer, so each argument is a buffer and an offset. One that is not given has the offset
// -1.
#define MATRIX_OF(type, x) GLOBAL type *x##_buffer, long x##_offset, int x##_stride
#define MATRIX(x) MATRIX_OF(float, x)
#define LIST(x) GLOBAL const int *x##_buffer, long x##_offset
#define PASS(x) x##_buffer, x##_offset, x##_stride
#define GIVEN(x) (x##_offset >= 0)
#define AT(x, i, j) x##_buffer[x##_offset + (long)(i)*x##_stride + (j)]
#define ITEM(x, i) x##_buffer[x##_offset + (i)]

/// Runs the next statement for this thread's elements (i, j). Neighbouring threads get neighbouring columns.
#define EACH_ELEMENT(rows, cols)                                                                                     \
  for (uint at = (uint)GROUP * group_threads + THREAD, i = at / (uint)(cols), j = at - i * (cols); i < (uint)(rows); \
       at += (uint)GROUPS * group_threads, i = at / (uint)(cols), j = at - i * (cols))

/// Gives each thread the sum or the maximum over its group.
FUNCTION float over_group(float value, int takes_max, IN_SHARED float* room) {
  const float of_team = over_team(value, takes_max, room);
  BARRIER;
  room[THREAD] = of_team;
  BARRIER;
  float result = room[0];
  for (int i = team_lanes; i < group_threads; i += team_lanes)
    result = takes_max ? fmax(result, room[i]) : result + room[i];
  return result;
}

FUNCTION float team_sum(float value, IN_SHARED float* room) { return over_team(value, 0, room); }
FUNCTION float team_max(float value, IN_SHARED float* room) { return over_team(value, 1, room); }
FUNCTION float group_sum(float value, IN_SHARED float* room) { return over_group(value, 0, room); }
FUNCTION float group_max(float value, IN_SHARED float* room) { return over_group(value, 1, room); }
