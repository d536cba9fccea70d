// Any card with OpenCL 1.2, with CLBlast for the products.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clblast_c.h>

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <vector>

#include "backend/gpu/driver.hpp"
#include "backend/gpu/sizes.hpp"
#include "base/error.hpp"
#include "base/os/shared_library.hpp"

#define HEED_OPENCL_FUNCTION(name) decltype(&::name) name = library.function<decltype(&::name)>(#name)  // NOLINT

namespace heed::gpu {
namespace {

// NOLINTBEGIN(readability-identifier-naming)
struct OpenclFunctions {
  SharedLibrary library{"libOpenCL.so.1",
                        "install the package ocl-icd-libopencl1 and your card's OpenCL driver, or use --device cpu"};
  HEED_OPENCL_FUNCTION(clGetPlatformIDs);
  HEED_OPENCL_FUNCTION(clGetDeviceIDs);
  HEED_OPENCL_FUNCTION(clGetDeviceInfo);
  HEED_OPENCL_FUNCTION(clCreateContext);
  HEED_OPENCL_FUNCTION(clCreateCommandQueue);
  HEED_OPENCL_FUNCTION(clCreateProgramWithSource);
  HEED_OPENCL_FUNCTION(clBuildProgram);
  HEED_OPENCL_FUNCTION(clGetProgramBuildInfo);
  HEED_OPENCL_FUNCTION(clCreateKernel);
  HEED_OPENCL_FUNCTION(clSetKernelArg);
  HEED_OPENCL_FUNCTION(clEnqueueNDRangeKernel);
  HEED_OPENCL_FUNCTION(clCreateBuffer);
  HEED_OPENCL_FUNCTION(clReleaseMemObject);
  HEED_OPENCL_FUNCTION(clEnqueueWriteBuffer);
  HEED_OPENCL_FUNCTION(clEnqueueReadBuffer);
  HEED_OPENCL_FUNCTION(clFinish);
};

struct ClblastFunctions {
  SharedLibrary library{"libclblast.so.1", "install the package libclblast1"};
  HEED_OPENCL_FUNCTION(CLBlastClearCache);
  HEED_OPENCL_FUNCTION(CLBlastSgemm);
  HEED_OPENCL_FUNCTION(CLBlastSgemmStridedBatched);
};
// NOLINTEND(readability-identifier-naming)

const OpenclFunctions& opencl() {
  static const OpenclFunctions functions;
  return functions;
}

bool is_lack_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
}

// A driver may take a buffer's memory only at its first use, so any call can run out.
void check_opencl(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  throw std::runtime_error(fmt::format(
      "OpenCL could not {} (error {}); {}", action, status,
      is_lack_of_memory(status) ? "the card may be out of memory, so lower training.shard_tokens or --batch-size"
                                : "`heed info --check-device opencl` tests the card"));
}

template <typename Value>
Value fact_of(cl_device_id device, cl_device_info which) {
  Value value{};
  check_opencl(opencl().clGetDeviceInfo(device, which, sizeof(value), &value, nullptr), "describe the card");
  return value;
}

std::string text_of(cl_device_id device, cl_device_info which) {
  return fact_of<std::array<char, 1024>>(device, which).data();
}

bool is_processor(cl_device_id device) {
  return (fact_of<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

/// Lists the cards of all platforms. The processors count only if there is no other.
std::vector<cl_device_id> opencl_cards() {
  constexpr cl_uint most = 64;
  std::array<cl_platform_id, most> platforms{};
  cl_uint count = 0;
  if (opencl().clGetPlatformIDs(most, platforms.data(), &count) != CL_SUCCESS) count = 0;
  std::vector<cl_device_id> cards;
  for (cl_platform_id platform : std::span(platforms).first(std::min(count, most))) {
    std::array<cl_device_id, most> own{};
    if (opencl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most, own.data(), &count) == CL_SUCCESS)
      cards.insert(cards.end(), own.begin(), own.begin() + std::min(count, most));
  }
  if (cards.empty())
    refuse("OpenCL sees no card; install your card's OpenCL driver, which clinfo then lists, or use --device cpu");
  if (!std::ranges::all_of(cards, is_processor)) std::erase_if(cards, is_processor);
  return cards;
}

cl_mem buffer_of(const Memory& memory) { return std::bit_cast<cl_mem>(memory.handle); }

/// The context, the queue and the kernels last as long as the process.
class OpenclDriver final : public Driver {
 public:
  explicit OpenclDriver(cl_device_id device)
      : facts_{text_of(device, CL_DEVICE_NAME),
               fmt::format("{}, driver {}", text_of(device, CL_DEVICE_VERSION), text_of(device, CL_DRIVER_VERSION)),
               static_cast<double>(fact_of<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)), is_processor(device)} {
    if (fact_of<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) < group_threads)
      refuse("{} cannot run {} threads together, as heed's kernels need; use --device cpu", facts_.name,
             +group_threads);
    // CLBlast counts a matrix's offset in an int.
    facts_.largest_buffer =
        std::min<size_t>(fact_of<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE), sizeof(float) * INT32_MAX);
    cl_int status = CL_SUCCESS;
    context_ = opencl().clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check_opencl(status, "open the card");
    queue_ = opencl().clCreateCommandQueue(context_, device, 0, &status);
    check_opencl(status, "open the card");
    const char* source = kernel_source().c_str();
    program_ = opencl().clCreateProgramWithSource(context_, 1, &source, nullptr, &status);
    check_opencl(status, "read the kernels");
    if (opencl().clBuildProgram(program_, 1, &device, "-cl-std=CL1.2 -w", nullptr, nullptr) == CL_SUCCESS) return;
    size_t size = 0;
    opencl().clGetProgramBuildInfo(program_, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    opencl().clGetProgramBuildInfo(program_, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    throw std::runtime_error(fmt::format("the OpenCL driver could not compile heed's kernels: {}", log.c_str()));
  }

  // CLBlast would free its programs as the process exits, when some drivers can no longer be called.
  ~OpenclDriver() override { clblast_.CLBlastClearCache(); }

  const CardFacts& facts() const override { return facts_; }

  uint64_t allocate(size_t bytes) override {
    if (bytes > facts_.largest_buffer) return 0;
    cl_int status = CL_SUCCESS;
    cl_mem buffer = opencl().clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    if (is_lack_of_memory(status)) return 0;
    check_opencl(status, "allocate memory");
    return std::bit_cast<uint64_t>(buffer);
  }

  void release(uint64_t handle) override {
    opencl().clFinish(queue_);
    opencl().clReleaseMemObject(buffer_of({handle}));
  }

  void write(const Memory& to, size_t offset, std::span<const std::byte> bytes) override {
    check_opencl(opencl().clEnqueueWriteBuffer(queue_, buffer_of(to), CL_TRUE, offset, bytes.size(), bytes.data(), 0,
                                               nullptr, nullptr),
                 "copy to the card");
  }

  void read(const Memory& from, size_t offset, std::span<std::byte> bytes) override {
    check_opencl(opencl().clEnqueueReadBuffer(queue_, buffer_of(from), CL_TRUE, offset, bytes.size(), bytes.data(), 0,
                                              nullptr, nullptr),
                 "finish its work");
  }

  void launch(const char* name, int groups, std::span<const Argument> arguments) override {
    cl_kernel& kernel = kernels_[name];
    cl_int status = CL_SUCCESS;
    if (kernel == nullptr) kernel = opencl().clCreateKernel(program_, name, &status);
    for (cl_uint index = 0; index < arguments.size() && status == CL_SUCCESS; ++index) {
      const Argument& each = arguments[index];
      status =
          opencl().clSetKernelArg(kernel, index, each.size, each.memory != nullptr ? &each.memory->handle : &each.bits);
    }
    const size_t threads = group_threads;
    const size_t all = threads * groups;
    if (status == CL_SUCCESS)
      status = opencl().clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &all, &threads, 0, nullptr, nullptr);
    if (status != CL_SUCCESS) check_opencl(status, fmt::format("launch the kernel {}", name));
  }

  void multiply(const Product& p) override {
    const auto turn = [](const Product::Matrix& x) { return x.transposed ? CLBlastTransposeYes : CLBlastTransposeNo; };
    const float beta = p.accumulate ? 1 : 0;
    check_opencl(
        p.count == 1
            ? clblast_.CLBlastSgemm(CLBlastLayoutRowMajor, turn(p.a), turn(p.b), p.m, p.n, p.k, 1,
                                    buffer_of(*p.a.memory), p.a.offset, p.a.stride, buffer_of(*p.b.memory), p.b.offset,
                                    p.b.stride, beta, buffer_of(*p.c.memory), p.c.offset, p.c.stride, &queue_, nullptr)
            : clblast_.CLBlastSgemmStridedBatched(
                  CLBlastLayoutRowMajor, turn(p.a), turn(p.b), p.m, p.n, p.k, 1, buffer_of(*p.a.memory), p.a.offset,
                  p.a.stride, p.a.step, buffer_of(*p.b.memory), p.b.offset, p.b.stride, p.b.step, beta,
                  buffer_of(*p.c.memory), p.c.offset, p.c.stride, p.c.step, p.count, &queue_, nullptr),
        "multiply two matrices");
  }

 private:
  ClblastFunctions clblast_;
  CardFacts facts_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  std::unordered_map<const char*, cl_kernel> kernels_;
};

}  // namespace

int count_opencl_cards() { return static_cast<int>(opencl_cards().size()); }

std::unique_ptr<Driver> open_opencl(int card) { return std::make_unique<OpenclDriver>(opencl_cards().at(card)); }

}  // namespace heed::gpu
