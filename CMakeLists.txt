cmake_minimum_required(VERSION 3.22)
project(heed VERSION 0.1.0 DESCRIPTION "Neural machine translation for CPUs" LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(HEED_TESTS "Build the tests" OFF)
option(HEED_BENCHMARKS "Build the kernel and layer benchmarks" OFF)
option(HEED_PYTHON_PACKAGE "Build the Python package" OFF)
option(HEED_WERROR "Treat compiler warnings as errors" OFF)
set(HEED_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# A layer may include only from those before it. tests/scripts/test_layers.py reads this list, and checks the includes.
set(HEED_LAYERS base text io tokenizer metrics tensor backend autodiff nn models search data config checkpoint interop
                translate document evaluate report train experiment server api cli)
foreach(layer IN LISTS HEED_LAYERS)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(packaging)

if(HEED_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()
if(HEED_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HEED_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
