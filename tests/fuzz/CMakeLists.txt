option(HEED_FUZZ "Build the fuzzers; needs Clang and HEED_SANITIZE=address,undefined,fuzzer-no-link" OFF)
if(NOT HEED_FUZZ)
  return()
endif()

# No parser calls a kernel, and instrumenting the kernels would be most of the build.
if(TARGET heed_cpu)
  target_compile_options(heed_cpu PRIVATE -fno-sanitize=all -O0)
endif()

# heed_fuzzer(NAME library...) makes the program NAME_fuzzer of NAME_fuzzer.cpp.
function(heed_fuzzer name)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

heed_fuzzer(archive heed_data LibArchive::LibArchive)
heed_fuzzer(cgroups heed_base)
heed_fuzzer(corpus heed_data)
heed_fuzzer(markup heed_data)
heed_fuzzer(document heed_document)
target_include_directories(document_fuzzer PRIVATE ..)
heed_fuzzer(config heed_experiment)
heed_fuzzer(formula heed_nn heed_backend)
heed_fuzzer(form heed_server)
heed_fuzzer(model_file heed_checkpoint)
heed_fuzzer(imported_weights heed_interop)
