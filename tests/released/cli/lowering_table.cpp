#include <graft/builtin.hpp>
#include <graft/targets/ge/all.hpp>
#include "tables.hpp"

const graft::lowering_table<graft::ge::target>& cli::lowerings() {
  return graft::table_of<graft::lowering_entry<graft::ge::target>, graft::builtin>;
}
