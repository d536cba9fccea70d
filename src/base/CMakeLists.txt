find_package(spdlog REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

heed_layer(base LIBRARIES spdlog::spdlog Threads::Threads ${XXHASH_LIBRARY})
target_link_libraries(heed_base PUBLIC fmt::fmt)
target_compile_definitions(heed_base PUBLIC HEED_VERSION="${PROJECT_VERSION}")
