#include "tables.hpp"
#include <graft/builtin.hpp>

const graft::inference_table& cli::rules() { return graft::table_of<graft::inference_entry, graft::builtin>; }
