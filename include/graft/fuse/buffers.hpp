// Where the buffers of a fused program lie in one block of memory, its *arena*, at every size.
#pragma once

#include <graft/fuse/fuse.hpp>

namespace graft {

/// A symbol that stands for a long formula. Offsets build on one another, and would be huge if they were written out.
struct named_size {
  expr symbol, formula;
};

struct buffer_place {
  /// The buffer whose bytes it has: itself, or the source of a view. `none` for a buffer that no nest stores or loads.
  buffer_id owner = buffer_id::none;
  expr offset{};  // in bytes; unknown unless the owner is an intermediate
};

struct buffer_plan {
  std::vector<buffer_place> places{};  // by buffer
  expr arena_bytes = 0;
  /// The same where all sizes are large, without any named size.
  expr bytes_at_large_sizes = 0;
  std::vector<named_size> names{};  // each uses only those before it

  [[nodiscard]] const buffer_place& operator[](buffer_id id) const { return places[to_index(id)]; }
};

struct plan_options {
  std::int64_t alignment = 64;  // of each offset, in bytes
  bool reuses_in_place = true;  // whether a nest may overwrite a buffer that it is the last to read
};

/// For the nests in the order in which they stand. Each offset is the largest end among the buffers that lie below it
/// and are alive at the same time, so no two overlap at any size. A nest that `is_view` has nothing to do. The error
/// names a buffer whose size has no bound.
///
/// Inputs, outputs and constants lie outside the arena. Before this call a host may reorder the nests, give a buffer
/// another `layout`, and append scratch buffers to the `writes` of a nest.
result<buffer_plan> plan_buffers(const fused_program& fused, const plan_options& options = {});

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/fuse/buffers.ipp>
#endif
