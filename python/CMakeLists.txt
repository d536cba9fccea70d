# The package is laid out in the build folder as it is in a wheel, so that PYTHONPATH=build/python finds it.
if(HEED_PYTHON)
  set(Python_EXECUTABLE ${HEED_PYTHON})
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
# nanobind's own sources are not written for heed's warnings, or to share a unit.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
set(CMAKE_UNITY_BUILD OFF)
find_package(nanobind 3.1 CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/heed)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cpp)
get_directory_property(warnings DIRECTORY ${PROJECT_SOURCE_DIR} COMPILE_OPTIONS)
target_compile_options(_core PRIVATE ${warnings})
target_link_libraries(_core PRIVATE heed_api)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
nanobind_add_stub(core_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS _core)
add_custom_target(python_package DEPENDS core_stub heed)

file(MAKE_DIRECTORY ${package}/bin ${package}/share/heed)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/heed heed/*.py heed/py.typed)
foreach(name IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/heed/${name} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/heed ${package}/bin/heed SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${package}/share/heed/data SYMBOLIC)

if(SKBUILD)
  # Libraries outside the system's folders, such as conda's, must still be found once heed is installed.
  set_target_properties(_core heed PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _core LIBRARY DESTINATION heed COMPONENT python)
  install(FILES ${package}/_core.pyi DESTINATION heed COMPONENT python)
  install(TARGETS heed DESTINATION heed/bin COMPONENT python)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/configs ${PROJECT_SOURCE_DIR}/data DESTINATION heed/share/heed COMPONENT python
          PATTERN "*.py" EXCLUDE PATTERN __pycache__ EXCLUDE)
endif()
