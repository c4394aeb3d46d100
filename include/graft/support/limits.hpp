// The limits that several parts of the library share. They keep time and memory bounded on any input. For the same
// reason, the readers allocate for what they have read, and never for a length that a file states.
//
// Past a limit:
// - A file that nests too deeply is refused.
// - Inference goes on, with that shape or value unknown. Lowering refuses subgraphs and functions that were not
//   inferred.
// - A longer loop gets a formula by induction, or is unknown. A longer sequence gets one fact for all its items.
// - A condition is not proved. The second argument of `provable` changes that limit.
// - A node is not folded, and one whose definition is too large counts as having none.
// - A search for tiles does not try the plan.
// - A request to tile, to stream, to pad or to write out a node is refused.
// - A streaming model takes its signal to end at `stream_length`.
//
// A limit that only one part needs is a constant beside its use. `inference_options::limits` sets the size of the
// tensors whose elements are followed. An integer that overflows 64 bits is unknown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <graft/support/config.hpp>

namespace graft::limits {

inline constexpr std::size_t rank = 32;
inline constexpr std::size_t nesting = 64;  // of graphs, attributes, types and function calls
inline constexpr std::size_t json_nesting = 512;
inline constexpr std::size_t text_nesting = 256;      // of messages in protobuf's text form
inline constexpr std::size_t expression_size = 1000;  // symbols and operations, written out as a tree
inline constexpr std::size_t expression_depth = 100;
inline constexpr std::size_t float_roundings = 3;         // on the way from symbols through float32 to a size
inline constexpr std::int64_t float_size = 1 << 24;       // float32 holds every integer up to this
inline constexpr std::int64_t small_input = 100'000;      // elements; no presumption excludes an input of this many
inline constexpr std::size_t look_ahead = 256;            // nodes after branches of unequal rank
inline constexpr std::size_t probed_nodes = 1024;         // that are tried first for the sizes that cannot be 0
inline constexpr std::size_t nested_nodes = 1'000'000;    // visits inside function bodies and subgraphs, per analysis
inline constexpr std::size_t nested_bytes = 512U << 20U;  // of the facts and formulas made there
inline constexpr std::int64_t unrolled_iterations = 64;
inline constexpr std::size_t sequence_items = 1024;        // longer sequences are summarized
inline constexpr std::size_t listed_items = 200'000;       // in all long sequences of an analysis together
inline constexpr std::size_t proof_steps = 2'000'000;      // coefficients that one `provable` may compute
inline constexpr std::size_t folded_elements = 1U << 20U;  // of a tensor that a kernel reads or computes while folding
inline constexpr std::int64_t all_folded_elements = 1 << 26;  // that kernels compute for one graph
inline constexpr std::int64_t folded_terms = 1 << 24;         // of all the sums of one reference kernel
inline constexpr std::size_t definition_size = 1U << 16U;     // parts of a definition, written out as a tree
inline constexpr std::size_t definition_depth = 200;
inline constexpr std::size_t indices = 4096;                     // of one definition
inline constexpr std::int64_t written_out_elements = 1LL << 31;  // of a tensor inside a node that is written out
inline constexpr std::size_t padded_models = 256;                // of one request
inline constexpr std::int64_t tiles = 4096;
inline constexpr std::int64_t searched_tiles = 1024;
inline constexpr std::size_t repeated_steps = 16;      // in how many stretches a plan may have a step, on average
inline constexpr std::int64_t stream_chunk = 1 << 24;  // positions in a chunk, or in a delay, of any value
inline constexpr std::int64_t stream_length = std::int64_t{1} << 40;  // positions of a whole signal
inline constexpr std::size_t stream_views = 8;                        // of a streamed value, one on top of the other

}  // namespace graft::limits
