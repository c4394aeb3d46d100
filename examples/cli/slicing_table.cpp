#include "tables.hpp"
#include <graft/builtin.hpp>

const graft::slicing_table& cli::inferers() { return graft::table_of<graft::slicing_entry, graft::builtin>; }
