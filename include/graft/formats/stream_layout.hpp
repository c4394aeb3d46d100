// How a streaming model is called.
#pragma once

#include <cstdint>
#include <graft/support/config.hpp>
#include <optional>
#include <string>
#include <vector>

namespace graft {

/// The key of the metadata that holds a `stream_layout` as JSON.
inline constexpr std::string_view stream_key = "graft.stream";

struct stream_layout {
  /// An input or an output that comes in chunks along its dim `axis`.
  struct port {
    std::string name;
    std::size_t axis = 0;
    std::int64_t chunk = 0;
    std::int64_t delay = 0;  // how many positions at the start of an output are to be dropped
    std::string length{};    // of the whole, as a Python expression in `along`
    /// Of a chunk of an output, as Python expressions. A runtime may infer others than it computes.
    std::vector<std::string> dims{};
  };
  /// Each step takes at `input` what the step before gave at `output`, and the first takes zeros.
  struct state {
    std::string input, output;
    bool is_constant = false;  // after the first step, so that both may be one buffer
  };

  /// An output that is made from the end of the signal, such as the last state of a recurrence.
  struct final_output {
    std::string name;
    std::int64_t steps = 0;  // it is right from so many steps after the one that takes the last position of the input
  };

  std::string along{};  // the symbol for the length of the whole input
  std::vector<port> inputs{}, outputs{};
  std::vector<state> states{};
  /// An int64 scalar input, if the model needs it: -1 while the chunks are full, and from then on the length of the
  /// whole.
  std::optional<std::string> length{};
  /// Whether a step takes any multiple of the chunks of its inputs, and gives that multiple of those of its outputs.
  bool takes_multiples = false;
  std::vector<final_output> finals{};
};

[[nodiscard]] std::string to_json(const stream_layout& layout);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/stream_layout.ipp>
#endif
