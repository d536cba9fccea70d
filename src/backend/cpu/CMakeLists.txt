# Other processors have no vectorised kernels, and use the reference back end.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64|aarch64")
  return()
endif()

find_package(OpenMP REQUIRED)
heed_module(libhwy 0.16)

heed_backend(cpu OpenMP::OpenMP_CXX)
# Highway includes each kernel file again for every instruction set, so they cannot share a unit.
set_target_properties(heed_cpu PROPERTIES UNITY_BUILD OFF)
target_include_directories(heed_cpu SYSTEM PRIVATE ${libhwy_INCLUDE_DIRS})
# Highway serves as headers alone, its assertions off: loading its library would add to every launch.
target_compile_definitions(heed_cpu PRIVATE HWY_IS_DEBUG_BUILD=0)
target_compile_options(heed_cpu PRIVATE -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # Highway follows these flags, and with later ones it would take SVE, whose vectors have no fixed size.
  target_compile_options(heed_cpu PRIVATE -march=armv8-a)
  # GCC would load all of a tile's factors at once, and then lack the registers for its sums.
  target_compile_options(heed_cpu PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
endif()
if(HEED_SANITIZE MATCHES address)
  # Watching the scope of every unrolled vector would triple the time to compile.
  target_compile_options(heed_cpu PRIVATE -fno-sanitize-address-use-after-scope)
endif()
