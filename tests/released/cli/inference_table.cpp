#include <graft/builtin.hpp>
#include "tables.hpp"

const graft::inference_table& cli::rules() { return graft::table_of<graft::inference_entry, graft::builtin>; }
