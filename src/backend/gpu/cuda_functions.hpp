#pragma once

#include <cstddef>

#include "base/os/shared_library.hpp"

// With NVIDIA's headers, each function's type is taken from its declaration there, and a wrong one does not compile.
#ifdef HEED_HAS_CUDA_HEADERS
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>
#define HEED_CUDA_TYPE(name, ...) decltype(static_cast<__VA_ARGS__>(&::name))
#else
#include "backend/gpu/cuda_types.hpp"
#define HEED_CUDA_TYPE(name, ...) std::type_identity_t<__VA_ARGS__>
#endif

// A header's macro may turn a name into that of a newer version. The older one would load too, and then go wrong.
#define HEED_CUDA_TEXT(name) #name
#define HEED_CUDA_FUNCTION(name, ...)                             \
  static_assert(std::string_view(HEED_CUDA_TEXT(name)) == #name); \
  HEED_CUDA_TYPE(name, __VA_ARGS__) name = library.function<HEED_CUDA_TYPE(name, __VA_ARGS__)>(#name)

// NOLINTBEGIN(readability-identifier-naming)
namespace heed::gpu {

#ifndef HEED_HAS_CUDA_HEADERS
using namespace own_types;
#endif

struct CudaFunctions {
  SharedLibrary library;
  HEED_CUDA_FUNCTION(cuInit, CUresult (*)(unsigned));
  HEED_CUDA_FUNCTION(cuGetErrorString, CUresult (*)(CUresult, const char**));
  HEED_CUDA_FUNCTION(cuDriverGetVersion, CUresult (*)(int*));
  HEED_CUDA_FUNCTION(cuDeviceGetCount, CUresult (*)(int*));
  HEED_CUDA_FUNCTION(cuDeviceGet, CUresult (*)(CUdevice*, int));
  HEED_CUDA_FUNCTION(cuDeviceGetName, CUresult (*)(char*, int, CUdevice));
  HEED_CUDA_FUNCTION(cuDeviceGetAttribute, CUresult (*)(int*, CUdevice_attribute, CUdevice));
  HEED_CUDA_FUNCTION(cuDeviceTotalMem_v2, CUresult (*)(size_t*, CUdevice));
  HEED_CUDA_FUNCTION(cuDevicePrimaryCtxRetain, CUresult (*)(CUcontext*, CUdevice));
  HEED_CUDA_FUNCTION(cuCtxSetCurrent, CUresult (*)(CUcontext));
  HEED_CUDA_FUNCTION(cuCtxSynchronize, CUresult (*)());
  HEED_CUDA_FUNCTION(cuMemAlloc_v2, CUresult (*)(CUdeviceptr*, size_t));
  HEED_CUDA_FUNCTION(cuMemFree_v2, CUresult (*)(CUdeviceptr));
  HEED_CUDA_FUNCTION(cuMemcpyHtoD_v2, CUresult (*)(CUdeviceptr, const void*, size_t));
  HEED_CUDA_FUNCTION(cuMemcpyDtoH_v2, CUresult (*)(void*, CUdeviceptr, size_t));
  HEED_CUDA_FUNCTION(cuModuleLoadData, CUresult (*)(CUmodule*, const void*));
  HEED_CUDA_FUNCTION(cuModuleGetFunction, CUresult (*)(CUfunction*, CUmodule, const char*));
  HEED_CUDA_FUNCTION(cuLaunchKernel, CUresult (*)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,
                                                  unsigned, unsigned, CUstream, void**, void**));
};

struct NvrtcFunctions {
  SharedLibrary library;
  HEED_CUDA_FUNCTION(nvrtcVersion, nvrtcResult (*)(int*, int*));
  HEED_CUDA_FUNCTION(nvrtcCreateProgram, nvrtcResult (*)(nvrtcProgram*, const char*, const char*, int,
                                                         const char* const*, const char* const*));
  HEED_CUDA_FUNCTION(nvrtcDestroyProgram, nvrtcResult (*)(nvrtcProgram*));
  HEED_CUDA_FUNCTION(nvrtcCompileProgram, nvrtcResult (*)(nvrtcProgram, int, const char* const*));
  HEED_CUDA_FUNCTION(nvrtcGetProgramLogSize, nvrtcResult (*)(nvrtcProgram, size_t*));
  HEED_CUDA_FUNCTION(nvrtcGetProgramLog, nvrtcResult (*)(nvrtcProgram, char*));
  HEED_CUDA_FUNCTION(nvrtcGetCUBINSize, nvrtcResult (*)(nvrtcProgram, size_t*));
  HEED_CUDA_FUNCTION(nvrtcGetCUBIN, nvrtcResult (*)(nvrtcProgram, char*));
};

struct CublasFunctions {
  SharedLibrary library;
  HEED_CUDA_FUNCTION(cublasCreate_v2, cublasStatus_t (*)(cublasHandle_t*));
  HEED_CUDA_FUNCTION(cublasGetVersion_v2, cublasStatus_t (*)(cublasHandle_t, int*));
  HEED_CUDA_FUNCTION(cublasGemmEx,
                     cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                        const void*, const void*, cudaDataType, int, const void*, cudaDataType, int,
                                        const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t));
  HEED_CUDA_FUNCTION(cublasGemmStridedBatchedEx,
                     cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                        const void*, const void*, cudaDataType, int, long long, const void*,
                                        cudaDataType, int, long long, const void*, void*, cudaDataType, int, long long,
                                        int, cublasComputeType_t, cublasGemmAlgo_t));
};

}  // namespace heed::gpu
// NOLINTEND(readability-identifier-naming)
