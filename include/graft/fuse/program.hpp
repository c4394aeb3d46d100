// A graph as buffers, and steps that each say how one element of a buffer is computed. Fusion starts from this.
#pragma once

#include <graft/define/parts.hpp>
#include <graft/infer/analysis.hpp>

namespace graft {

enum class buffer_id : std::uint32_t { none = ~0U };
[[nodiscard]] constexpr std::size_t to_index(buffer_id id) { return static_cast<std::size_t>(id); }

/// The buffer that a load of a step or of a nest reads.
[[nodiscard]] inline buffer_id source_of(const scalar_parts& load) { return static_cast<buffer_id>(load.source); }
[[nodiscard]] scalar load_of(buffer_id source, dtype type, std::vector<expr> position);

enum class buffer_role : std::uint8_t { intermediate, input, constant, output };

/// A dense tensor. One whose size is not known has an unknown dim.
struct buffer {
  dtype type = dtype::undefined;
  std::vector<expr> dims{};
  buffer_role role = buffer_role::intermediate;
  std::string name{};
  tensor data{};  // of a constant
  /// Its dims in the order of memory, the slowest first. If this is empty, it is row-major.
  std::vector<std::size_t> layout{};

  /// For each dim, how many elements lie between two neighbours.
  [[nodiscard]] std::vector<expr> strides() const;
  [[nodiscard]] expr bytes() const { return ceil_div(product(dims) * info(type).bits, 8); }
};

/// A step that loads its own buffer is a *recurrence*. One without a body is left to a *kernel* of the host.
struct loop_step {
  node_id node = node_id::none;
  /// A step with a body writes one buffer. A kernel has those of its node's ports, or `none`.
  std::vector<buffer_id> reads{}, writes{};
  tensor_stage body{};
  std::size_t levels = 0;  // as a `defined_tensor` has them
  std::string obstacle{};  // why its node has no definition; empty if the host has claimed it

  [[nodiscard]] bool is_kernel() const { return !body.element.known(); }
};

/// A host with its own IR adds its buffers, and then its operators in an order in which they can run. It may number
/// its nodes as it likes.
class loop_program {
 public:
  explicit loop_program(arena& symbols) : symbols_(&symbols) {}

  [[nodiscard]] arena& symbols() const { return *symbols_; }
  [[nodiscard]] const buffer& operator[](buffer_id id) const { return buffers[to_index(id)]; }
  [[nodiscard]] buffer& operator[](buffer_id id) { return buffers[to_index(id)]; }

  buffer_id add(buffer made);
  /// One output of a node, with a buffer for each port of `define_operator`, of the dims that it was given. Each stage
  /// becomes a step, unless another output of the node has it too.
  void add_definition(node_id node, const defined_tensor& defined, std::span<const buffer_id> ports, buffer_id output);
  /// The loads of `body` read buffers. Its indices have levels below `levels`.
  void add_step(node_id node, buffer_id output, const tensor_stage& body, std::size_t levels);
  void add_kernel(node_id node, std::vector<buffer_id> reads, std::vector<buffer_id> writes, std::string obstacle = {});

  std::vector<buffer> buffers;
  std::vector<loop_step> steps;
  std::vector<buffer_id> inputs, outputs;

 private:
  [[nodiscard]] loop_step tidied(node_id node, buffer_id output, const tensor_stage& body, std::size_t levels) const;
  [[nodiscard]] bool add_running_total(const loop_step& step);
  void keep(loop_step step);

  arena* symbols_;
  /// The buffers whose element is a number or a formula. Each load of one is replaced at once.
  std::unordered_map<buffer_id, tensor_stage> formulas_;
};

/// The main graph of a model. A value has the buffer of its own number. A node becomes a kernel if it has no
/// definition, or if `claims` says so. Its formulas point into the analysis.
[[nodiscard]] loop_program program_of(const analysis& known, function_ref<bool(node_id)> claims);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/fuse/program.ipp>
#endif
