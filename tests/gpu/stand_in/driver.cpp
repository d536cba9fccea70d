// A strict stand-in for NVIDIA's driver and cuBLAS, written against their headers. It ends the process at any call that
// their documentation forbids. A card's addresses are the host's, and the kernels run on the host.
//
// These variables of the environment set it up: STAND_IN_CARDS, STAND_IN_DRIVER (such as 13000), STAND_IN_SM (such as
// 90), STAND_IN_FREE_MIB, STAND_IN_WRONG (a kernel that does nothing), and STAND_IN_LAST_LAUNCH (after which the card
// is lost).
#include <cublas_v2.h>
#include <cuda.h>

#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "threads.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct CUctx_st {
  std::map<CUdeviceptr, std::vector<char>> allocations;
  size_t used = 0;
};
struct CUmod_st {
  CUcontext context;
  std::string image;
};
struct CUfunc_st {
  CUcontext context;
  stand_in::Kernel kernel;
};
struct cublasContext {
  CUcontext context;
};

namespace {

using stand_in::require;

long setting(const char* name, long usual) {
  return std::getenv(name) != nullptr ? std::stol(std::getenv(name)) : usual;
}

std::mutex one_at_a_time;
bool is_started = false;
long launches = 0;
std::array<CUctx_st, 8> contexts;
thread_local CUcontext current = nullptr;

CUresult for_card(CUdevice card) {
  require(is_started, "cuInit comes first");
  return card >= 0 && card < setting("STAND_IN_CARDS", 1) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

std::unique_lock<std::mutex> in_context() {
  require(current != nullptr, "this thread has a current context");
  return std::unique_lock(one_at_a_time);
}

CUresult health() {
  return launches > setting("STAND_IN_LAST_LAUNCH", launches) ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

char* on_card(CUdeviceptr address, size_t bytes) {
  auto next = current->allocations.upper_bound(address);
  require(next != current->allocations.begin() && address + bytes <= (--next)->first + next->second.size(),
          "memory lies within one allocation of the current context");
  return std::bit_cast<char*>(address);
}

/// Holds a matrix in cuBLAS's order, column after column.
struct Matrix {
  Matrix(const void* start, cudaDataType type, int stride, int rows, int cols, cublasOperation_t operation)
      : step(stride), is_turned(operation == CUBLAS_OP_T) {
    if (is_turned) std::swap(rows, cols);
    require(type == CUDA_R_32F && stride >= std::max(rows, 1), "a leading dimension is at least the rows");
    require(std::bit_cast<CUdeviceptr>(start) % sizeof(float) == 0, "a matrix is aligned");
    floats = reinterpret_cast<float*>(
        on_card(std::bit_cast<CUdeviceptr>(start), sizeof(float) * ((cols - 1L) * stride + rows)));
  }
  float& operator()(long i, long j) const { return is_turned ? floats[j + i * step] : floats[i + j * step]; }

  float* floats;
  long step;
  bool is_turned;
};

}  // namespace

CUresult cuInit(unsigned flags) {
  require(flags == 0, "cuInit's flags are 0");
  is_started = setting("STAND_IN_CARDS", 1) > 0;
  return is_started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

// NVRTC asks for this, to reach the driver's cache of compiled code.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
  *text = "a failure of the stand-in";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = static_cast<int>(setting("STAND_IN_DRIVER", CUDA_VERSION));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = static_cast<int>(setting("STAND_IN_CARDS", 1));
  return for_card(0);
}

CUresult cuDeviceGet(CUdevice* card, int number) { return for_card(*card = number); }

CUresult cuDeviceGetName(char* name, int size, CUdevice card) {
  std::snprintf(name, size, "Stand-in");
  return for_card(card);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice card) {
  const bool is_major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  require(is_major || attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
          "the attribute is one that the stand-in knows");
  *value = static_cast<int>(is_major ? setting("STAND_IN_SM", 90) / 10 : setting("STAND_IN_SM", 90) % 10);
  return for_card(card);
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice card) {
  *bytes = size_t{1} << 30U;
  return for_card(card);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice card) {
  *context = &contexts.at(card);
  return for_card(card);
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  const auto lock = in_context();
  return health();
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  const auto lock = in_context();
  require(bytes > 0, "an allocation has a size");
  if (current->used + bytes > static_cast<size_t>(setting("STAND_IN_FREE_MIB", 1024)) << 20U)
    return CUDA_ERROR_OUT_OF_MEMORY;
  // New memory holds NaNs, and not zeros.
  std::vector<char> memory(bytes, -1);
  *address = std::bit_cast<CUdeviceptr>(memory.data());
  current->allocations[*address] = std::move(memory);
  current->used += bytes;
  return health();
}

CUresult cuMemFree(CUdeviceptr address) {
  const auto lock = in_context();
  require(current->allocations.contains(address), "what is freed was allocated, in this context");
  current->used -= current->allocations.extract(address).mapped().size();
  return health();
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  const auto lock = in_context();
  std::memcpy(on_card(to, bytes), from, bytes);
  return health();
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  const auto lock = in_context();
  std::memcpy(to, on_card(from, bytes), bytes);
  return health();
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const auto lock = in_context();
  require(std::memcmp(image, "\177ELF", 4) == 0, "the image is a cubin");
  // The names of the kernels lie before the table of sections, whose place is at this byte of the header.
  constexpr size_t table_field = 40;
  size_t size = 0;
  std::memcpy(&size, static_cast<const char*>(image) + table_field, sizeof(size));
  *module = new CUmod_st{current, std::string(static_cast<const char*>(image), size)};
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const auto lock = in_context();
  const stand_in::Kernel kernel = stand_in::find_kernel(name);
  if (kernel == nullptr || module->image.find(std::string(".text.") + name + '\0') == std::string::npos)
    return CUDA_ERROR_NOT_FOUND;
  const char* wrong = std::getenv("STAND_IN_WRONG");
  *function = new CUfunc_st{module->context, wrong != nullptr && std::strcmp(wrong, name) == 0 ? nullptr : kernel};
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** parameters,
                        void** extra) {
  const auto lock = in_context();
  require(function->context == current, "a kernel runs in the context of its module");
  require(grid_x > 0 && grid_x < (1U << 31U) && grid_y * grid_z == 1 && block_x == 256 && block_y * block_z == 1,
          "the launch has a valid shape");
  require(shared_bytes == 0 && stream == nullptr && extra == nullptr,
          "the launch has no options that the stand-in lacks");
  ++launches;
  // The failure of a kernel is told only by a later call.
  if (function->kernel == nullptr || health() != CUDA_SUCCESS) return CUDA_SUCCESS;
  function->kernel(parameters, static_cast<int>(grid_x),
                   [](const void* pointer) { on_card(std::bit_cast<CUdeviceptr>(pointer), 1); });
  return CUDA_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  const auto lock = in_context();
  *handle = new cublasContext{current};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t turn_a, cublasOperation_t turn_b, int m, int n,
                            int k, const void* alpha, const void* a_start, cudaDataType a_type, int lda,
                            const void* b_start, cudaDataType b_type, int ldb, const void* beta, void* c_start,
                            cudaDataType c_type, int ldc, cublasComputeType_t type, cublasGemmAlgo_t algorithm) {
  const auto lock = in_context();
  require(handle->context == current, "a handle serves the context in which it was made");
  require(m > 0 && n > 0 && k > 0 && algorithm == CUBLAS_GEMM_DEFAULT,
          "the product has a size, and the default algorithm");
  const unsigned dropped = type == CUBLAS_COMPUTE_32F_FAST_TF32 ? 13 : type == CUBLAS_COMPUTE_32F_FAST_16BF ? 16 : 0;
  require(type == CUBLAS_COMPUTE_32F || (dropped > 0 && setting("STAND_IN_SM", 90) >= 80),
          "the card has the type of computation");
  const auto rounded = [&](float value) {
    return std::bit_cast<float>((std::bit_cast<unsigned>(value) + (1U << dropped) / 2) >> dropped << dropped);
  };
  const Matrix a(a_start, a_type, lda, m, k, turn_a);
  const Matrix b(b_start, b_type, ldb, k, n, turn_b);
  const Matrix c(c_start, c_type, ldc, m, n, CUBLAS_OP_N);
  const float kept = *static_cast<const float*>(beta);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < m; ++i) {
      float sum = 0;
      for (int p = 0; p < k; ++p) sum += rounded(a(i, p)) * rounded(b(p, j));
      c(i, j) = *static_cast<const float*>(alpha) * sum + (kept == 0 ? 0 : kept * c(i, j));
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t turn_a, cublasOperation_t turn_b,
                                          int m, int n, int k, const void* alpha, const void* a, cudaDataType a_type,
                                          int lda, long long a_step, const void* b, cudaDataType b_type, int ldb,
                                          long long b_step, const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long c_step, int count, cublasComputeType_t type,
                                          cublasGemmAlgo_t algorithm) {
  require(c_step >= (n - 1LL) * ldc + m, "the results do not overlap");
  for (int i = 0; i < count; ++i) {
    cublasGemmEx(handle, turn_a, turn_b, m, n, k, alpha, static_cast<const float*>(a) + i * a_step, a_type, lda,
                 static_cast<const float*>(b) + i * b_step, b_type, ldb, beta, static_cast<float*>(c) + i * c_step,
                 c_type, ldc, type, algorithm);
  }
  return CUBLAS_STATUS_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
