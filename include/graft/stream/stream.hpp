// Turning a model of whole signals into one that takes a signal chunk by chunk.
//
// The result is simplified, without any rewrite that changes roundings. The delay is the least that the model allows,
// and may be larger for a smaller chunk. A step fails as soon as the signal has outgrown a bound on its length. Any
// other condition on the length is checked in the first step that is told the length.
//
// Besides the nodes that need the whole signal, these are refused:
// - an AveragePool with both `ceil_mode` and `count_include_pad`, on whose last window runtimes disagree;
// - attention whose keys have another rate than its queries, or have learned keys or a sink beside them;
// - a softmax over the queries, and Trilu on the scores themselves;
// - a mask that depends on the length, hides a query's own key, or is a stored table of no regular form;
// - random numbers, a subgraph that reads the signal, and a recurrence with `sequence_lens`.
#pragma once

#include <graft/formats/stream_layout.hpp>
#include <graft/rewrite/checks.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/slice.hpp>
#include <graft/stream/rule.hpp>

namespace graft {

/// As a chunk, it lets each step take any multiple of the hop.
inline constexpr std::int64_t any_chunk = int64_max;

struct stream_options {
  inference_options sizes{};
  std::string along{};                  // the name of the inputs' dim that is time
  std::optional<std::int64_t> chunk{};  // how many of its positions a step takes; the hop if this is empty
  bool pack_state = false;              // one flat state for each element type, but for caches and constant states
  checking checks = checking::by_nodes;
  std::optional<std::int64_t> max_length{};  // of the signal; a cache then has that size from the start
};

struct streamed {
  graft::model model{};
  stream_layout layout{};
  /// Every chunk is a multiple of this.
  std::int64_t hop = 1;
  /// At most how many positions of the input, before and after a chunk, its outputs depend on. A recurrence has no
  /// bound on its history. Rounded up to hops, they are also enough overlap for running the offline model on chunks.
  std::optional<std::int64_t> history = 0;
  std::int64_t look_ahead = 0;
  std::string state_bytes{};             // a Python expression in the other sizes
  std::vector<std::string> unchecked{};  // the conditions outside which the result may give other numbers
  std::vector<std::string> warnings{};
};

/// A standard ONNX model of one step. Its chunks of output, joined and without the delay, are the outputs of `source`.
result<streamed> stream(const model& source, const inference_table& rules, const slicing_table& inferers,
                        const streaming_table& streams, const rewrite_set& rewrites, const stream_options& options);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/stream/stream.ipp>
#endif
