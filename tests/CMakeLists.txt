find_package(GTest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(heed_test_support STATIC ${support_sources})
target_include_directories(heed_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(heed_test_support PUBLIC heed_base GTest::gtest GTest::gmock GTest::gtest_main Iconv::Iconv
                                               LibArchive::LibArchive PkgConfig::zlib)
target_compile_definitions(heed_test_support PUBLIC HEED_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# scripts/test.sh points this at the environment that it makes.
find_program(HEED_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin REQUIRED)

add_custom_target(unit_tests)

# heed_tests(NAME library...) makes the program NAME_tests of the current folder.
function(heed_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE heed_test_support ${ARGN})
  target_compile_options(${name}_tests PRIVATE -O0)
  add_dependencies(unit_tests ${name}_tests)
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES LABELS unit)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
