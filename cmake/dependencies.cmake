# Each least version is the oldest that heed has been built with, which is Ubuntu 22.04's. On Debian and Ubuntu,
# scripts/install-deps.sh installs them all, and packaging/environment.yml lists them for conda.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  message(FATAL_ERROR "heed needs GCC 11 or later, or Clang 16 or later. Name one in the variable CXX.")
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "heed needs Clang 16 or later, or GCC 11 or later. Name one in the variable CXX.")
endif()

# heed_require(NAME VERSION LEAST) stops unless the package was found, in that version or a later one. CMake's own check
# would also refuse a later major version.
function(heed_require name version least)
  set(cure "On Debian or Ubuntu, run scripts/install-deps.sh. docs/installing.md has the other ways.")
  if(version STREQUAL "")
    message(FATAL_ERROR "heed needs ${name}, which was not found. ${cure}")
  elseif(version VERSION_LESS least)
    message(FATAL_ERROR "heed needs ${name} ${least} or later, and found ${version}. ${cure}")
  endif()
endfunction()

macro(heed_package name least)
  find_package(${name} QUIET ${ARGN})
  heed_require(${name} "${${name}_VERSION}" ${least})
endmacro()

# This gives the target PkgConfig::NAME.
macro(heed_module name least)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${name})
  heed_require(${name} "${${name}_VERSION}" ${least})
endmacro()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)

heed_package(CLI11 2.1)
heed_package(Eigen3 3.4 NO_MODULE)
heed_package(fmt 8.1)
heed_package(ICU 70 COMPONENTS uc)
heed_package(LibArchive 3.6)
heed_package(nlohmann_json 3.10)
heed_package(spdlog 1.9)

heed_module(expat 2.4)
heed_module(gumbo 0.10)
heed_module(libutf8proc 2.5)
heed_module(libxxhash 0.8)
heed_module(zlib 1.2.11)
# Older releases of RE2 all call themselves 0.0.0.
heed_module(re2 0)

# SentencePiece's module asks for Protobuf's, which heed does not need, so only its version is read.
find_file(SENTENCEPIECE_MODULE sentencepiece.pc PATH_SUFFIXES lib/pkgconfig lib64/pkgconfig
                                                             lib/${CMAKE_LIBRARY_ARCHITECTURE}/pkgconfig)
if(SENTENCEPIECE_MODULE)
  file(STRINGS ${SENTENCEPIECE_MODULE} line REGEX "^Version:")
  string(REGEX MATCH "[0-9.]+" sentencepiece_VERSION ${line})
endif()
heed_require(sentencepiece "${sentencepiece_VERSION}" 0.1.96)
find_library(SENTENCEPIECE_LIBRARY sentencepiece REQUIRED)
find_library(SENTENCEPIECE_TRAIN_LIBRARY sentencepiece_train REQUIRED)

# cpp-httplib describes itself to CMake or to pkg-config, depending on how it was packaged.
find_package(httplib QUIET CONFIG)
if(httplib_FOUND)
  heed_require(cpp-httplib ${httplib_VERSION} 0.10)
else()
  heed_module(cpp-httplib 0.10)
  add_library(httplib::httplib ALIAS PkgConfig::cpp-httplib)
endif()

# Without these two, heed reads no Markdown, and detects no language.
pkg_check_modules(md4c QUIET IMPORTED_TARGET md4c>=0.4.8)
find_library(CLD2_LIBRARY cld2)
include(CheckIncludeFileCXX)
check_include_file_cxx(cld2/public/encodings.h CLD2_HEADERS)
if(CLD2_HEADERS)
  find_library(CLD2_TABLES cld2_full)
endif()
if(NOT md4c_FOUND)
  message(WARNING "MD4C 0.4.8 or later was not found, so heed will not translate Markdown.")
endif()
if(NOT CLD2_TABLES)
  message(WARNING "CLD2 was not found, so heed's server will not detect languages.")
endif()
