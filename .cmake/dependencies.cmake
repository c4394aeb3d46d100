# All dependencies are header-only, so finding one header of each is enough. The installed package uses this file too.

# Appends to the list `folders` the folder that holds `header`, or stops and says how to get it.
function(graft_require_header folders name header package)
  find_path(GRAFT_${name}_INCLUDE_DIR ${header})
  if(NOT GRAFT_${name}_INCLUDE_DIR)
    message(FATAL_ERROR "graft needs ${name}, but <${header}> was not found. On Debian: apt-get install ${package}. "
                        "Elsewhere, set GRAFT_${name}_INCLUDE_DIR to the folder that holds it.")
  endif()
  set(${folders} ${${folders}} ${GRAFT_${name}_INCLUDE_DIR} PARENT_SCOPE)
endfunction()

function(graft_find_dependencies result)
  set(found)
  graft_require_header(found Boost boost/hana.hpp libboost-dev)
  graft_require_header(found nlohmann_json nlohmann/json.hpp nlohmann-json3-dev)
  graft_require_header(found protozero protozero/pbf_reader.hpp libprotozero-dev)
  list(REMOVE_DUPLICATES found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()
