# Finding graft's dependencies, all of which are header-only. The installed package uses this file too.

# Lets `target` use the headers of a dependency. The first of these that exists gives them:
#   1. the folder in GRAFT_<name>_INCLUDE_DIR;
#   2. TARGET, if the host has made or found it;
#   3. HEADER under <name>_ROOT, or else an installed package or HEADER;
#   4. the release at URL, where GRAFT_<name>_URL and GRAFT_<name>_SHA256 may name another.
function(graft_depend_on target name)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "TARGET;HEADER;DEBIAN;URL;SHA256;FOLDER" "")
  if(NOT TARGET "${given_TARGET}")
    string(TOUPPER ${name} capitals)
    find_path(GRAFT_${name}_INCLUDE_DIR ${given_HEADER} PATH_SUFFIXES include NO_DEFAULT_PATH
              HINTS ${${name}_ROOT} ${${capitals}_ROOT} ENV ${name}_ROOT ENV ${capitals}_ROOT)
  endif()
  if(NOT GRAFT_${name}_INCLUDE_DIR AND given_TARGET)
    if(NOT TARGET ${given_TARGET})
      find_package(${name} CONFIG QUIET)
    endif()
    if(TARGET ${given_TARGET})
      target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:${given_TARGET}>)
      return()
    endif()
  endif()

  find_path(GRAFT_${name}_INCLUDE_DIR ${given_HEADER})
  set(folder ${GRAFT_${name}_INCLUDE_DIR})
  if(NOT folder)
    if(DEFINED GRAFT_FETCH_DEPENDENCIES AND NOT GRAFT_FETCH_DEPENDENCIES)
      message(FATAL_ERROR "graft needs ${name}, but <${given_HEADER}> was not found. On Debian: apt-get install "
                          "${given_DEBIAN}. Elsewhere, set GRAFT_${name}_INCLUDE_DIR to the folder that holds it.")
    endif()
    if(GRAFT_${name}_URL)
      set(given_URL ${GRAFT_${name}_URL})
    endif()
    if(GRAFT_${name}_SHA256)
      set(given_SHA256 ${GRAFT_${name}_SHA256})
    endif()
    message(NOTICE "graft: ${name} is not installed (on Debian: ${given_DEBIAN}), so it is taken from ${given_URL}")
    graft_fetch(${name} ${given_URL} ${given_SHA256} folder)
    string(APPEND folder /${given_FOLDER})
  endif()
  target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${folder}>)
endfunction()

if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)  # unpacked files get the time of their unpacking
endif()

function(graft_fetch name url sha256 folder)
  include(FetchContent)
  string(TOLOWER graft_${name} content)
  # Only the headers are wanted. A SOURCE_SUBDIR that does not exist keeps the release's own build out.
  FetchContent_Declare(${content} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${content})
  set(${folder} ${${content}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

function(graft_depend_on_libraries target)
  graft_depend_on(${target} Boost TARGET Boost::headers HEADER boost/hana.hpp DEBIAN libboost-dev FOLDER .
                  URL https://archives.boost.io/release/1.86.0/source/boost_1_86_0.tar.bz2
                  SHA256 1bed88e40401b2cb7a1f76d4bab499e352fa4d0c5f31c0dbae64e24d34d7513b)
  # Where Boost is a subdirectory of the host, each of its libraries has an include folder of its own.
  if(TARGET boost_hana AND TARGET boost_container)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:Boost::hana> $<BUILD_INTERFACE:Boost::container>)
  endif()
  graft_depend_on(${target} nlohmann_json TARGET nlohmann_json::nlohmann_json HEADER nlohmann/json.hpp
                  DEBIAN nlohmann-json3-dev FOLDER include
                  URL https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
                  SHA256 d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d)
  graft_depend_on(${target} protozero HEADER protozero/pbf_reader.hpp DEBIAN libprotozero-dev FOLDER include
                  URL https://github.com/mapbox/protozero/archive/refs/tags/v1.7.1.tar.gz
                  SHA256 27e0017d5b3ba06d646a3ec6391d5ccc8500db821be480aefd2e4ddc3de5ff99)
endfunction()
