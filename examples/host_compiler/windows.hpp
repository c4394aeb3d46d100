// Making the factors of convolutions bare loads, which is all that the product kernel reads.
#pragma once

#include <graft/fuse/program.hpp>

namespace host {

/// A factor that is 0 outside its buffer gets a padded copy. A transposed window keeps only the taps that meet an
/// input.
void make_factors_plain(graft::loop_program& program);

}  // namespace host
