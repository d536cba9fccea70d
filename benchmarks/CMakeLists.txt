add_executable(fma_peak fma_peak.cpp)
target_link_libraries(fma_peak PRIVATE heed_base)
target_compile_options(fma_peak PRIVATE -O2 -ffp-contract=fast)

add_executable(layer_cost layer_cost.cpp)
target_link_libraries(layer_cost PRIVATE heed_models heed_backend)

add_executable(gpu_counts gpu_counts.cpp)
target_link_libraries(gpu_counts PRIVATE heed_train)

add_executable(many_cores many_cores.cpp)
target_link_libraries(many_cores PRIVATE heed_train)

add_executable(false_alarms false_alarms.cpp)
target_link_libraries(false_alarms PRIVATE heed_metrics heed_io)

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Google Benchmark was not found, so kernel_benchmarks is left out")
  return()
endif()
add_executable(kernel_benchmarks kernels.cpp)
target_link_libraries(kernel_benchmarks PRIVATE heed_backend benchmark::benchmark_main)

# oneDNN is a peer here: the product does not use it.
find_library(DNNL_LIBRARY dnnl)
if(DNNL_LIBRARY)
  target_sources(kernel_benchmarks PRIVATE kernels_onednn.cpp)
  target_link_libraries(kernel_benchmarks PRIVATE ${DNNL_LIBRARY})
endif()
