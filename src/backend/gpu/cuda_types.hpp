#pragma once

// These stand in for NVIDIA's headers where the toolkit is not installed. Where it is, tests/gpu/cuda_types_test.cpp
// compares the two.
// NOLINTBEGIN(readability-identifier-naming)
namespace heed::gpu::own_types {

using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct CudaContext*;
using CUmodule = struct Module*;
using CUfunction = struct Function*;
using CUstream = struct Stream*;
enum CUresult : unsigned { CUDA_SUCCESS = 0, CUDA_ERROR_OUT_OF_MEMORY = 2, CUDA_ERROR_NO_DEVICE = 100 };
enum CUdevice_attribute : unsigned {
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76
};

using nvrtcProgram = struct Program*;
enum nvrtcResult : unsigned { NVRTC_SUCCESS = 0, NVRTC_ERROR_INVALID_OPTION = 5 };

using cublasHandle_t = struct Handle*;
enum cublasStatus_t : unsigned { CUBLAS_STATUS_SUCCESS = 0, CUBLAS_STATUS_ALLOC_FAILED = 3 };
enum cublasOperation_t : unsigned { CUBLAS_OP_N = 0, CUBLAS_OP_T = 1 };
enum cudaDataType : unsigned { CUDA_R_32F = 0 };
enum cublasGemmAlgo_t : int { CUBLAS_GEMM_DEFAULT = -1 };
enum cublasComputeType_t : unsigned {
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
};

}  // namespace heed::gpu::own_types
// NOLINTEND(readability-identifier-naming)
