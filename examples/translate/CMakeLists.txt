cmake_minimum_required(VERSION 3.20)
project(translate LANGUAGES CXX)

find_package(heed REQUIRED)
add_executable(translate main.cpp)
target_link_libraries(translate PRIVATE heed::heed)
