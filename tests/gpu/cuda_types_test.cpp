// Where NVIDIA's headers are installed, this holds the types that stand in for them to the real ones, as it compiles.
#ifdef HEED_HAS_CUDA_HEADERS
#include "backend/gpu/cuda_types.hpp"
#include "backend/gpu/cuda_functions.hpp"

namespace heed::gpu {
namespace {

#define SAME_VALUE(name) \
  static_assert(static_cast<int>(own_types::name) == ::name && sizeof(own_types::name) == sizeof(::name))  // NOLINT
SAME_VALUE(CUDA_SUCCESS);
SAME_VALUE(CUDA_ERROR_OUT_OF_MEMORY);
SAME_VALUE(CUDA_ERROR_NO_DEVICE);
SAME_VALUE(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME_VALUE(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME_VALUE(NVRTC_SUCCESS);
SAME_VALUE(NVRTC_ERROR_INVALID_OPTION);
SAME_VALUE(CUBLAS_STATUS_SUCCESS);
SAME_VALUE(CUBLAS_STATUS_ALLOC_FAILED);
SAME_VALUE(CUBLAS_OP_N);
SAME_VALUE(CUBLAS_OP_T);
SAME_VALUE(CUDA_R_32F);
SAME_VALUE(CUBLAS_GEMM_DEFAULT);
SAME_VALUE(CUBLAS_COMPUTE_32F);
SAME_VALUE(CUBLAS_COMPUTE_32F_FAST_16BF);
SAME_VALUE(CUBLAS_COMPUTE_32F_FAST_TF32);
static_assert(std::is_same_v<own_types::CUdevice, ::CUdevice> && std::is_same_v<own_types::CUdeviceptr, ::CUdeviceptr>);

}  // namespace
}  // namespace heed::gpu
#endif
