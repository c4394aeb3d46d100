// Choosing for each nest the loop that runs in the lanes of a vector, and with it the layout of its result.
#pragma once

#include <graft/fuse/fuse.hpp>
#include "address.hpp"

namespace host {

/// The floats in the widest vector. Panels are multiples of it, so one file of weights serves every processor.
inline constexpr std::int64_t widest_vector = 16;

/// A contraction for the product kernel. One factor is packed into *panels*, each with some columns of the result. The
/// elements of the other are read where they lie: for each row and each *tap*, a *run* of them at even steps.
struct product_plan {
  graft::scalar sum, scanned;
  std::vector<graft::expr> outer{}, rows{}, taps{}, run{};
  graft::expr panel{}, column{};                      // the loops over the panels, and over the columns of one
  graft::tensor_stage packed{};                       // one panel, by the taps, the run and the column
  std::int64_t vectors = 1;                           // the width of a panel
  graft::buffer_id scratch = graft::buffer_id::none;  // for one panel, unless the panels are weights
};

struct schedule {
  graft::expr vector{};  // unknown if no loop runs in lanes
  std::optional<product_plan> product{};
};

/// One for each nest. It reorders and splits their loops, sets the layouts of their results, and adds scratch buffers.
[[nodiscard]] std::vector<schedule> schedule_nests(graft::fused_program& fused);

/// The index of a reduction that should run in lanes where no loop around it does. Unknown if none should.
[[nodiscard]] graft::expr vector_index_of(const graft::loop_program& program, const graft::scalar_parts& reduction);

/// The buffer of a load, without its data. A constant gets the layout in which `vector` moves along its memory.
[[nodiscard]] graft::buffer as_read(const graft::loop_program& program, const graft::scalar_parts& load,
                                    graft::expr vector);

/// What a reduction of no terms gives.
[[nodiscard]] graft::scalar neutral_of(graft::reducer how, graft::dtype type);

/// The name of the function of the runtime that does an operation in all lanes; empty if there is none.
[[nodiscard]] std::string_view vector_function(const graft::scalar_parts& operation);

}  // namespace host
