// The trait that says how an operator with a state of its own runs chunk by chunk.
//
// A step is written with ONNX's operators, so the context in stream/rule.hpp comes after their headers. A rule in one
// of those is therefore a template, which only a program that streams compiles.
#pragma once

#include <graft/infer/context.hpp>
#include <graft/registry/trait.hpp>

namespace graft {

/// A state that an operator takes at one of its inputs, and gives back at one of its outputs.
struct state_ports {
  std::size_t input = 0, output = 0;
  shape dims{};
};

class step_context;

template <operator_type Op> using stream_context = operator_context<Op, step_context>;

/// A stream rule derives from this if it also works where a step takes any multiple of its chunk. Such a rule writes
/// no count of positions into a node but what `stream_writer::stretched` gives.
struct for_any_chunk {};

/// Specialize with `static void apply(stream_context<Op>)`.
template <class Op> struct stream_rule : unspecialized {};

}  // namespace graft
