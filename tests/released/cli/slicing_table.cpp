#include <graft/builtin.hpp>
#include "tables.hpp"

const graft::slicing_table& cli::inferers() { return graft::table_of<graft::slicing_entry, graft::builtin>; }
