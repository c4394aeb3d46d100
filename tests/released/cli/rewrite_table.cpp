#include <graft/rewrite/simplifications.hpp>
#include "tables.hpp"

const graft::rewrite_table<graft::simplification>& cli::simplifications() {
  return graft::table_of<graft::rewrite_entry<graft::simplification>, graft::simplified_operators>;
}
