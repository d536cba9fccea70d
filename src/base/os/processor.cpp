#include "base/os/processor.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#elif defined(__aarch64__)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

namespace heed {

#ifdef __x86_64__
namespace {

bool has_extended_feature(unsigned bit) {
  unsigned eax = 0;
  unsigned unused = 0;
  return __get_cpuid_count(7, 1, &eax, &unused, &unused, &unused) != 0 && (eax & (1U << bit)) != 0;
}

}  // namespace

bool has_optional_byte_dots() { return has_extended_feature(4); }
bool has_bfloat16_dots() { return has_extended_feature(5); }
#elif defined(__aarch64__)
bool has_optional_byte_dots() { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
bool has_bfloat16_dots() { return (getauxval(AT_HWCAP2) & HWCAP2_BF16) != 0; }
#else
bool has_optional_byte_dots() { return false; }
bool has_bfloat16_dots() { return false; }
#endif

}  // namespace heed
