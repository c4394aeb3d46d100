// Writing a node out where its sizes are read from its own inputs, so that it may stand in any graph.
#pragma once

#include <graft/define/parts.hpp>
#include <graft/infer/rules.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/rewrite/written_out.hpp>

namespace graft::detail {

class node_expansion final : private stored_sizes {
 public:
  /// It changes the facts of `state`, and what the workspace assumes.
  node_expansion(call& state, const inference_entry& rules, const node& op, node_sink& out)
      : state_(state), rules_(rules), op_(op), out_(out, *this) {}

  result<> write() {
    if (rules_.define == nullptr) return failure({"it has no definition"});
    for (std::size_t port = 0; port < op_.inputs.size(); ++port)
      if (const fact& input = state_.inputs[port];
          op_.inputs[port] != value_id::none && (input.kind != value_kind::tensor || input.type == dtype::undefined))
        return failure({"its input ", port, " is not known to be a tensor of one type"});
    workspace& space = *state_.space;
    if (!acts_on_elements()) {
      if (result<> measured = measure(); !measured) return measured;
    }
    std::vector<stored_tensor> inputs;
    for (std::size_t port = 0; port < op_.inputs.size(); ++port) {
      space.refresh(state_.inputs[port]);
      inputs.push_back({op_.inputs[port], state_.inputs[port].dims});
    }
    for (std::size_t port = 0; port < op_.outputs.size(); ++port) {
      if (op_.outputs[port] == value_id::none) continue;
      space.refresh(state_.outputs[port]);
      result<defined_tensor> defined = define(rules_.define, state_, port);
      if (!defined) return defined.error();
      const result<stored_tensor> made = write_out(out_, std::move(*defined), inputs,
                                                   [](const scalar&, std::span<const expr>) { return junk_kind::any; });
      if (!made) return made.error();
      emit_into<onnx::Identity>(out_, {op_.outputs[port]}, {made->value});
    }
    return {};
  }

 private:
  struct source {
    expr symbol;
    value_id value;
    std::size_t place;
    bool is_dim;
  };

  [[nodiscard]] expr stored(expr size) override { return size; }
  [[nodiscard]] value_id value_of(expr symbol) override {
    const auto found = std::ranges::find_if(sources_, [&](const source& one) { return identical(one.symbol, symbol); });
    if (found == sources_.end()) return value_id::none;
    const value_id all = found->is_dim ? out_.shared<onnx::Shape>({found->value})
                                       : out_.shared<onnx::Reshape>({found->value, out_.list({-1})});
    return out_.shared<onnx::Gather>({all, out_.number(found->place)});
  }

  /// Such a node is written as if its tensors were scalars, and the nodes broadcast by themselves.
  [[nodiscard]] bool acts_on_elements() {
    if (!rules_.properties.elementwise && !rules_.properties.pointwise) return false;
    std::vector<fact> inputs(state_.inputs.begin(), state_.inputs.end()),
        outputs(state_.outputs.begin(), state_.outputs.end());
    for (std::vector<fact>* ports : {&inputs, &outputs})
      for (fact& one : *ports)
        if (one.present() && (!one.ranked || !one.dims.empty())) one = state_.space->tensor_of(one.type, {});
    call scalars = state_;
    scalars.inputs = inputs;
    scalars.outputs = outputs;
    const result<defined_tensor> defined = outputs.size() == 1 ? define(rules_.define, scalars, 0) : error{};
    if (!defined) return false;
    const std::vector<const scalar_parts*> parts = parts_of(defined->element());
    for (std::size_t port = 0; port < inputs.size(); ++port) {
      const bool is_loaded = std::ranges::any_of(
          parts, [&](const scalar_parts* one) { return one->kind == scalar_kind::load && one->source == port; });
      const bool gives_dims = inputs[port].present() && (port == 0 || rules_.properties.elementwise);
      if (gives_dims ? !is_loaded : is_loaded && (!state_.inputs[port].ranked || !state_.inputs[port].dims.empty()))
        return false;
    }
    std::ranges::copy(inputs, state_.inputs.begin());
    std::ranges::copy(outputs, state_.outputs.begin());
    return true;
  }

  /// Gives a symbol of its own to each size that is no number, and infers the node again.
  result<> measure() {
    workspace& space = *state_.space;
    std::unordered_map<expr, expr> symbols;
    const auto own = [&](expr size, std::size_t port, std::size_t place, bool is_dim) {
      if (size.is_constant()) return size;
      if (size.known() && symbols.contains(size)) return symbols.at(size);
      const interval range = size.known() ? bounds(size) : interval{};
      const expr symbol =
          space.fresh("size", symbol_origin::input,
                      {std::max<std::int64_t>(range.lo, is_dim ? 0 : -limits::stream_length), limits::stream_length});
      sources_.push_back({symbol, op_.inputs[port], place, is_dim});
      return symbols[size] = symbol;
    };
    for (std::size_t port = 0; port < op_.inputs.size(); ++port) {
      fact& input = state_.inputs[port];
      if (!input.present()) continue;
      if (!input.ranked) return failure({"the rank of its input ", port, " is not known"});
      shape dims = input.dims;
      for (std::size_t dim = 0; dim < dims.size(); ++dim) dims[dim] = own(dims[dim], port, dim, true);
      if (input.constant != nullptr ||
          (input.has_value && std::ranges::all_of(input.value, [](element one) { return one.literal().has_value(); })))
        continue;
      std::vector<element> sizes(input.value.begin(), input.value.end());
      const bool may_be_sizes = port > 0 && input.type == dtype::int64 && dims.size() <= 1 &&
                                input.count().value_or(int64_max) <= to_signed(limits::rank);
      sizes.resize(may_be_sizes ? to_index(input.count().value_or(0)) : 0);
      for (std::size_t k = 0; k < sizes.size(); ++k) sizes[k] = own(sizes[k].integer(), port, k, false);
      input = may_be_sizes ? space.tensor_of(input.type, dims, sizes) : space.tensor_of(input.type, dims);
    }
    for (fact& output : state_.outputs) output = output.present() ? fact{} : output;
    state_.state = status::answered;
    state_.shapes = {};
    apply_rules(rules_, state_);
    return state_.state == status::answered ? result<>() : error{state_.reason};
  }

  call& state_;
  const inference_entry& rules_;
  const node& op_;
  indexed_writer out_;
  std::vector<source> sources_;
};

}  // namespace graft::detail
