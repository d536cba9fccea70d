find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED)
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

heed_layer(backend USES tensor LIBRARIES Eigen3::Eigen OpenMP::OpenMP_CXX)
# Highway includes each kernel file again for every instruction set, so they cannot share a unit.
set_target_properties(heed_backend PROPERTIES UNITY_BUILD OFF)
target_include_directories(heed_backend SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
# Highway serves as headers alone, its assertions off: loading its library would add to every launch.
target_compile_definitions(heed_backend PRIVATE HWY_IS_DEBUG_BUILD=0 EIGEN_DONT_PARALLELIZE)
target_compile_options(heed_backend PRIVATE -fno-math-errno)
if(HEED_SANITIZE MATCHES address)
  # Watching the scope of every unrolled vector would triple the time to compile.
  target_compile_options(heed_backend PRIVATE -fno-sanitize-address-use-after-scope)
endif()
