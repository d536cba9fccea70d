// NVIDIA's cards, through the driver's API, NVRTC and cuBLAS. All work goes to the default stream, in which the plain
// copies wait for the kernels before them.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "backend/gpu/cuda_functions.hpp"
#include "backend/gpu/driver.hpp"
#include "backend/gpu/sizes.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/os/cache_folder.hpp"

namespace heed::gpu {
namespace {

std::string account_of(const CudaFunctions& cuda, CUresult result) {
  const char* text = nullptr;
  cuda.cuGetErrorString(result, &text);
  return fmt::format("{} (error {})", text != nullptr ? text : "unknown", static_cast<int>(result));
}

const CudaFunctions& cuda() {
  static const CudaFunctions functions = [] {
    const CudaFunctions loaded{SharedLibrary("libcuda.so.1", "install NVIDIA's driver, or use --device cpu")};
    const CUresult result = loaded.cuInit(0);
    if (result == CUDA_ERROR_NO_DEVICE)
      refuse("NVIDIA's driver sees no card; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu");
    if (result != CUDA_SUCCESS)
      refuse("NVIDIA's driver does not start: {}; check nvidia-smi, or use --device cpu", account_of(loaded, result));
    return loaded;
  }();
  return functions;
}

void check_cuda(CUresult result, std::string_view action) {
  if (result == CUDA_SUCCESS) return;
  throw std::runtime_error(fmt::format("CUDA could not {}: {}; {}", action, account_of(cuda(), result),
                                       result == CUDA_ERROR_OUT_OF_MEMORY
                                           ? "see in nvidia-smi what else uses the card's memory"
                                           : "`heed info --check-device cuda` tests the card"));
}

void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("cuBLAS failed with status {}; {}", static_cast<int>(status),
                                       status == CUBLAS_STATUS_ALLOC_FAILED
                                           ? "the card is out of memory, so lower training.shard_tokens or --batch-size"
                                           : "`heed info --check-device cuda` tests the card"));
}

/// A driver runs the toolkits of its own major version and of earlier ones. CUDA 13 has dropped the cards before
/// Turing.
SharedLibrary toolkit_library(std::string_view stem, int driver_major, int architecture) {
  if (driver_major < 12)
    refuse("NVIDIA's driver is for CUDA {}, and heed needs 12 or 13; update the driver", driver_major);
  const bool takes_13 = driver_major >= 13 && architecture >= 75;
  std::vector<std::string> names;
  for (int major = takes_13 ? 13 : 12; major >= 12; --major) names.push_back(fmt::format("lib{}.so.{}", stem, major));
  return {names, fmt::format("install CUDA's toolkit{}, and put its libraries on LD_LIBRARY_PATH",
                             takes_13 ? "" : fmt::format(" 12, the last for this driver and sm_{}", architecture))};
}

int architecture_of(int card) {
  CUdevice device = 0;
  int major = 0;
  int minor = 0;
  check_cuda(cuda().cuDeviceGet(&device, card), "find the card");
  check_cuda(cuda().cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
             "describe the card");
  check_cuda(cuda().cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device),
             "describe the card");
  return 10 * major + minor;
}

std::string compiled(const NvrtcFunctions& nvrtc, int architecture) {
  log::info("compiling the kernels for sm_{}, which is needed only once", architecture);
  nvrtcProgram program = nullptr;
  if (nvrtc.nvrtcCreateProgram(&program, kernel_source().c_str(), "heed.cu", 0, nullptr, nullptr) != NVRTC_SUCCESS)
    throw std::bad_alloc();
  const std::string option = fmt::format("--gpu-architecture=sm_{}", architecture);
  const char* options = option.c_str();
  const nvrtcResult result = nvrtc.nvrtcCompileProgram(program, 1, &options);
  const bool has_code = result == NVRTC_SUCCESS;
  size_t size = 0;
  (has_code ? nvrtc.nvrtcGetCUBINSize : nvrtc.nvrtcGetProgramLogSize)(program, &size);
  std::string output(size, '\0');
  (has_code ? nvrtc.nvrtcGetCUBIN : nvrtc.nvrtcGetProgramLog)(program, output.data());
  nvrtc.nvrtcDestroyProgram(&program);
  if (result == NVRTC_ERROR_INVALID_OPTION)
    refuse(
        "this CUDA toolkit does not know the card's architecture, sm_{}; install one that does, or use --device opencl",
        architecture);
  if (!has_code) throw std::runtime_error(fmt::format("NVRTC could not compile heed's kernels: {}", output.c_str()));
  return output;
}

int driver_version() {
  int version = 0;
  check_cuda(cuda().cuDriverGetVersion(&version), "tell its version");
  return version;
}

class CudaDriver final : public Driver {
 public:
  CudaDriver(int card, int architecture) : cublas_{toolkit_library("cublas", driver_version() / 1000, architecture)} {
    CUdevice device = 0;
    std::array<char, 256> name{};
    size_t bytes = 0;
    check_cuda(cuda().cuDeviceGet(&device, card), "find the card");
    check_cuda(cuda().cuDeviceGetName(name.data(), name.size() - 1, device), "describe the card");
    check_cuda(cuda().cuDeviceTotalMem_v2(&bytes, device), "describe the card");
    // The context, the module and cuBLAS's handle last as long as the process.
    check_cuda(cuda().cuDevicePrimaryCtxRetain(&context_, device), "open the card");
    enter();
    int cublas_version = 0;
    check_cublas(cublas_.cublasCreate_v2(&handle_));
    check_cublas(cublas_.cublasGetVersion_v2(handle_, &cublas_version));

    const NvrtcFunctions nvrtc{toolkit_library("nvrtc", driver_version() / 1000, architecture)};
    std::array<int, 2> version{};
    nvrtc.nvrtcVersion(&version[0], &version[1]);
    const std::string software = fmt::format("driver for CUDA {}, NVRTC {}.{}, cuBLAS {}, sm_{}", driver_version(),
                                             version[0], version[1], cublas_version, architecture);
    facts_ = {name.data(), software, static_cast<double>(bytes), false, architecture >= 80};
    const std::string image =
        remembered(hash(kernel_source(), hash(software)), [&] { return compiled(nvrtc, architecture); });
    check_cuda(cuda().cuModuleLoadData(&module_, image.data()), "load the kernels");
  }

  const CardFacts& facts() const override { return facts_; }

  uint64_t allocate(size_t bytes) override {
    enter();
    CUdeviceptr address = 0;
    const CUresult result = cuda().cuMemAlloc_v2(&address, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return 0;
    check_cuda(result, "allocate memory");
    return address;
  }

  void release(uint64_t handle) override {
    cuda().cuCtxSetCurrent(context_);
    cuda().cuCtxSynchronize();
    cuda().cuMemFree_v2(handle);
  }

  void write(const Memory& to, size_t offset, std::span<const std::byte> bytes) override {
    enter();
    check_cuda(cuda().cuMemcpyHtoD_v2(to.handle + offset, bytes.data(), bytes.size()), "copy to the card");
  }

  void read(const Memory& from, size_t offset, std::span<std::byte> bytes) override {
    enter();
    check_cuda(cuda().cuMemcpyDtoH_v2(bytes.data(), from.handle + offset, bytes.size()), "finish its work");
  }

  void launch(const char* kernel, int groups, std::span<const Argument> arguments) override {
    enter();
    CUfunction& function = functions_[kernel];
    if (function == nullptr) check_cuda(cuda().cuModuleGetFunction(&function, module_, kernel), "find a kernel");
    places_.clear();
    for (const Argument& each : arguments)
      places_.push_back(const_cast<uint64_t*>(each.memory != nullptr ? &each.memory->handle : &each.bits));
    check_cuda(cuda().cuLaunchKernel(function, groups, 1, 1, group_threads, 1, 1, 0, nullptr, places_.data(), nullptr),
               "launch a kernel");
  }

  // cuBLAS reads a row-major matrix as its transpose, so it is asked for c' = b' a'.
  void multiply(const Product& p) override {
    enter();
    const auto start = [](const Product::Matrix& x) {
      return std::bit_cast<void*>(x.memory->handle + sizeof(float) * x.offset);
    };
    const auto turn = [](const Product::Matrix& x) { return x.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const float alpha = 1;
    const float beta = p.accumulate ? 1 : 0;
    const cublasComputeType_t type = p.precision == Precision::tf32       ? CUBLAS_COMPUTE_32F_FAST_TF32
                                     : p.precision == Precision::bfloat16 ? CUBLAS_COMPUTE_32F_FAST_16BF
                                                                          : CUBLAS_COMPUTE_32F;
    check_cublas(p.count == 1 ? cublas_.cublasGemmEx(handle_, turn(p.b), turn(p.a), p.n, p.m, p.k, &alpha, start(p.b),
                                                     CUDA_R_32F, p.b.stride, start(p.a), CUDA_R_32F, p.a.stride, &beta,
                                                     start(p.c), CUDA_R_32F, p.c.stride, type, CUBLAS_GEMM_DEFAULT)
                              : cublas_.cublasGemmStridedBatchedEx(
                                    handle_, turn(p.b), turn(p.a), p.n, p.m, p.k, &alpha, start(p.b), CUDA_R_32F,
                                    p.b.stride, p.b.step, start(p.a), CUDA_R_32F, p.a.stride, p.a.step, &beta,
                                    start(p.c), CUDA_R_32F, p.c.stride, p.c.step, p.count, type, CUBLAS_GEMM_DEFAULT));
  }

 private:
  /// The current context belongs to a thread, and any thread may serve any card.
  void enter() const { check_cuda(cuda().cuCtxSetCurrent(context_), "use the card"); }

  CublasFunctions cublas_;
  CardFacts facts_;
  CUcontext context_ = nullptr;
  CUmodule module_ = nullptr;
  cublasHandle_t handle_ = nullptr;
  std::unordered_map<const char*, CUfunction> functions_;
  std::vector<void*> places_;
};

}  // namespace

int count_cuda_cards() {
  int count = 0;
  check_cuda(cuda().cuDeviceGetCount(&count), "count the cards");
  if (count == 0) refuse("NVIDIA's driver sees no card; check nvidia-smi, or use --device cpu");
  return count;
}

std::unique_ptr<Driver> open_cuda(int card) { return std::make_unique<CudaDriver>(card, architecture_of(card)); }

}  // namespace heed::gpu
