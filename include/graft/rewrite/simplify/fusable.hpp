// The nodes that onnxruntime's transformer optimizer would fuse.
//
// It looks for the very chains of nodes that exporters write, arithmetic on sizes included. One fused kernel is worth
// more than the few nodes that simplifying such a chain saves, so the chain is kept from every rewrite.
#pragma once

#include <graft/ops/onnx/activations.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/ops/onnx/unary.hpp>
#include <graft/rewrite/editor.hpp>

namespace graft::detail {

class fusable_finder {
 public:
  explicit fusable_finder(const graph_editor& editor) : editor_(editor) {}

  [[nodiscard]] std::set<node_id> run() && {
    for (const node_id id : editor_.order()) {
      if (is<onnx::Softmax>(id)) find_attention(id);
      if (is<onnx::Concat>(id)) find_rotation(id);
      if (is<onnx::Add>(id)) find_embeddings(id);
      if (is<onnx::Tanh>(id)) find_fast_gelu(id);
    }
    return std::move(kept_);
  }

 private:
  template <operator_type... Op> [[nodiscard]] bool is(node_id id) const { return (is(id, Op::decl) || ...); }
  /// At any opset.
  [[nodiscard]] bool is(node_id id, const schema& decl) const {
    const schema* own = editor_.operator_of(id).decl;
    return own != nullptr && own->name == decl.name && own->domain == decl.domain;
  }
  [[nodiscard]] node_id source(node_id id, std::size_t port) const {
    return id != node_id::none && port < editor_.at(id).inputs.size() ? editor_.producer_id(editor_.at(id).inputs[port])
                                                                      : node_id::none;
  }
  /// A reader of this operator, perhaps past a Cast.
  template <operator_type Op> [[nodiscard]] node_id reader(node_id id) const {
    constexpr std::size_t most_readers = 8;  // the others measure it
    if (id == node_id::none || editor_.uses(editor_.at(id).outputs[0]) > most_readers) return node_id::none;
    for (const node_id next : editor_.readers(editor_.at(id).outputs[0]))
      if (is<Op, onnx::Cast>(next)) return is<Op>(next) ? next : reader<Op>(next);
    return node_id::none;
  }

  /// The optimizer drops idle Casts itself, so one has to stay only where it would be folded.
  void keep(node_id id) {
    if (!is<onnx::Cast>(id) || editor_.about(editor_.at(id).outputs[0]).has_value) kept_.insert(id);
  }

  /// Keeps the nodes of a chain that leads back from `id`, through any inputs and past Casts. False if there is none.
  template <operator_type... Op> bool keep_chain(node_id id) {
    constexpr std::array<const schema*, sizeof...(Op)> chain{&Op::decl...};
    return keep_rest(id, chain, 0);
  }
  bool keep_rest(node_id id, std::span<const schema* const> chain, std::size_t casts) {
    constexpr std::size_t most_casts = 2, most_inputs = 4;
    for (std::size_t port = 0; id != node_id::none && port < std::min(editor_.at(id).inputs.size(), most_inputs);
         ++port) {
      const node_id next = source(id, port);
      if (is<onnx::Cast>(next) ? casts < most_casts && keep_rest(next, chain, casts + 1)
                               : is(next, *chain[0]) && (chain.size() == 1 || keep_rest(next, chain.subspan(1), 0))) {
        keep(next);
        return true;
      }
    }
    return false;
  }

  /// Keeps `id` and what leads to it, as far back as `goes_on` says.
  void keep_back(node_id id, function_ref<bool(node_id)> belongs, function_ref<bool(node_id)> goes_on,
                 std::size_t depth = 16) {
    if (id == node_id::none || depth == 0 || !belongs(id) || !followed_.insert(id).second) return;
    keep(id);
    for (std::size_t port = 0; goes_on(id) && port < editor_.at(id).inputs.size(); ++port)
      keep_back(source(id, port), belongs, goes_on, depth - 1);
  }

  [[nodiscard]] bool has_data(node_id id) const { return editor_.about(editor_.at(id).outputs[0]).from_data; }

  /// The halves of a head change places. Their length has to come from a Shape.
  void find_rotation(node_id joined) {
    using namespace onnx;
    const node_id scaled = reader<Mul>(joined), sum = reader<Add>(scaled);
    if (sum == node_id::none || !keep_chain<Neg, Slice, Unsqueeze, Div, Gather, Shape>(joined)) return;
    keep_chain<Slice, Unsqueeze, Div, Gather, Shape>(joined);
    kept_.insert({joined, scaled, sum, source(source(joined, 1), 0)});
    const auto is_angle = [&](node_id id) {
      return is<Unsqueeze, Squeeze, Cast, Mul, Sin, Cos, Concat, Transpose, MatMul, Gather, Slice, Add, Shape>(id);
    };
    for (const node_id product : {source(sum, 0), source(sum, 1)}) {
      kept_.insert(product);
      keep_back(
          source(product, 1), is_angle,
          [&](node_id id) {
            if (is<MatMul>(id)) keep_chain<Unsqueeze>(id);
            return !is<MatMul, Add, Shape>(id);
          },
          8);
    }
  }

  [[nodiscard]] bool keep_padding_mask(node_id masked) {
    using namespace onnx;
    return keep_chain<Mul, Sub, Unsqueeze, Unsqueeze>(masked) ||
           keep_chain<Where, Sub, Expand, Unsqueeze, Unsqueeze>(masked) ||
           keep_chain<Where, Expand, And, Reshape, Reshape, Gather, Flatten>(masked) ||
           keep_chain<Expand, Reshape, Equal>(masked) || keep_chain<Equal, Unsqueeze, Unsqueeze>(masked);
  }

  /// A table that is looked up by the logarithm of a distance.
  [[nodiscard]] bool keep_position_bias(node_id masked) {
    using namespace onnx;
    const node_id both = source(masked, 1);
    if (!is<Add>(both) || !keep_chain<Slice, Unsqueeze, Transpose, Gather>(both)) return false;
    kept_.insert(both);
    keep_back(
        source(source(both, 0), 0), [&](node_id id) { return !has_data(id) && !editor_.properties_of(id).constant; },
        [&](node_id id) { return !is<Range>(id); }, 32);
    return keep_chain<Slice, Mul, Sub, Unsqueeze, Unsqueeze>(both) || keep_chain<Mul, Sub, Unsqueeze, Unsqueeze>(both);
  }

  void find_attention(node_id weights) {
    using namespace onnx;
    const node_id masked = source(is<Cast>(source(weights, 0)) ? source(weights, 0) : weights, 0),
                  mixed = reader<MatMul>(weights), heads = reader<Transpose>(mixed), joined = reader<Reshape>(heads);
    if (joined == node_id::none || !is<Add, Where>(masked)) return;
    const bool has_bias = keep_position_bias(masked);
    if (!has_bias && !keep_padding_mask(masked)) return;
    kept_.insert({weights, masked, mixed, heads, reader<MatMul>(joined), reader<Add>(reader<MatMul>(joined))});
    const auto projects = [&](node_id id) {
      return is<MatMul>(id) && !editor_.about(editor_.at(id).inputs[1]).from_data;
    };
    std::vector<node_id> reshapes{joined};
    const auto belongs = [&](node_id id) {
      if (is<Reshape>(id)) reshapes.push_back(id);
      return is<Transpose, Add, Mul, Div, MatMul>(id) && has_data(id);
    };
    for (const node_id start : {source(masked, is<Where>(masked) ? 2 : 0), source(mixed, 1)})
      keep_back(start, belongs, [&](node_id id) { return !projects(id); }, 4);
    // A Reshape may get a constant target, unless the number of heads is read from the old one.
    for (const node_id reshape : std::vector(reshapes)) {
      if (reshape != joined) keep_back(source(reshape, 0), belongs, [&](node_id id) { return !projects(id); }, 2);
      if (has_bias && keep_chain<Concat, Unsqueeze, Gather, Shape>(reshape)) kept_.insert(reshape);
    }
  }

  /// The sum of the embeddings of words, segments and positions.
  void find_embeddings(node_id sum) {
    using namespace onnx;
    const node_id words = source(sum, 0), positions = source(sum, 1);
    if (!is<Add>(words) || !is<Gather>(positions) || !is<Gather>(source(words, 0)) || !is<Gather>(source(words, 1)))
      return;
    kept_.insert({sum, words, positions, source(words, 0), source(words, 1)});
    keep_chain<Slice, Unsqueeze, Gather, Shape>(positions) ||
        keep_chain<Slice, Unsqueeze, Add, Gather, Shape>(positions);
  }

  /// The optimizer knows this formula, but takes a Gelu node for the exact kind whatever its attribute says.
  void find_fast_gelu(node_id gate) {
    using namespace onnx;
    if (reader<Mul>(reader<Add>(gate)) != node_id::none && keep_chain<Mul, Add, Mul, Pow>(gate)) kept_.insert(gate);
  }

  const graph_editor& editor_;
  std::set<node_id> kept_, followed_;  // the first may hold none
};

}  // namespace graft::detail
