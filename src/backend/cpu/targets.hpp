#pragma once

// This comes before any Highway header.
#ifdef __aarch64__
// Every such processor has NEON, so that is the one target.
#define HWY_COMPILE_ONLY_STATIC
#else
// Each kernel file is compiled once for each of these targets. Highway wants one of them as its baseline, but
// device.cpp still asks the CPU before it uses any.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4))
#define HWY_BASELINE_TARGETS HWY_SSE4
#define HWY_DISABLE_PCLMUL_AES
#endif

// Standard and shared headers must be parsed before a target's flags apply, or the linker could merge an inline
// function that was built for AVX-512 with its plain twin.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>

#include "backend/cpu/lookahead.hpp"
#include "backend/cpu/parallel.hpp"
#include "backend/cpu/product.hpp"
#include "backend/cpu/shared_kernels.hpp"
#include "base/random.hpp"
#include "base/token_score.hpp"
#include "tensor/device.hpp"
#include "tensor/host_view.hpp"

/// After a lambda's parameters, this builds it for the current target, and always inlines it.
#define HEED_SIMD HWY_ATTR __attribute__((always_inline))
#define HEED_UNROLL _Pragma("GCC unroll 16")
