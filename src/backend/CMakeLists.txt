add_library(heed_backend STATIC cards.cpp host_backend.cpp registry.cpp)
target_link_libraries(heed_backend PUBLIC heed_tensor)

# heed_backend(NAME third-party...) compiles the back end in the current folder, as the target heed_NAME, and defines
# HEED_HAS_NAME, in capitals, for the registry.
function(heed_backend name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(heed_${name} OBJECT ${sources})
  target_link_libraries(heed_${name} PRIVATE heed_tensor ${ARGN})
  string(TOUPPER ${name} capitals)
  target_compile_definitions(heed_backend PRIVATE HEED_HAS_${capitals})
  target_link_libraries(heed_backend PRIVATE heed_${name})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file IN LISTS folders)
  get_filename_component(folder ${file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
