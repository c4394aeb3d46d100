// Whether a node keeps its operator in a batch.
//
// It does if, on the larger tensors, it has one axis through all the dims that hold the batch, and runs on a piece of
// that axis in the same way wherever the piece lies. Each sample is then such a piece.
#pragma once

#include <graft/slice/cuttable.hpp>

namespace graft::detail::batching {

/// By port, the dim that holds the batch. The samples lie one after the other in it. A scalar becomes a list.
using batch_dims = std::map<std::size_t, std::size_t>;

[[nodiscard]] inline shape with_batch(std::span<const expr> dims, std::size_t dim, expr count) {
  return dims.empty() ? shape{count} : math::with(dims, dim, count * dims[dim]);
}

struct kept_node {
  batch_dims inputs{}, outputs{};  // an input that the samples share has to be repeated if it is listed
  std::optional<piece_edits> edits{};
};

class as_is_finder {
 public:
  as_is_finder(const analysis& known, const slicing_table& inferers, const node& op, expr count)
      : known_(known), inferers_(inferers), op_(op), count_(count) {}

  [[nodiscard]] std::optional<kept_node> find(const batch_dims& given) const {
    const slicing_table::row row = known_.operators().resolve(op_, inferers_).row;
    if (!row) return std::nullopt;
    const slicing_entry& traits = *row.entry;
    if (std::optional<kept_node> kept = verified({given}, traits)) return kept;
    if (const batch_dims more = with_repeated(given); more.size() > given.size())
      if (std::optional<kept_node> kept = verified({more}, traits)) return kept;
    // A node that states its sizes is asked for a piece that is longer than the whole.
    const std::span<const expr> dims = known_[op_.outputs[0]].dims;
    for (std::size_t dim = 0; traits.edits_pieces && dim < dims.size(); ++dim) {
      const piece_cut longer{dim, {0, count_ * dims[dim]}};
      if (result<piece_edits> edits = piece_of(known_, inferers_, op_, std::span(&longer, 1)))
        if (std::optional<kept_node> kept = verified({given, {}, std::move(*edits)}, traits)) return kept;
    }
    return std::nullopt;
  }

 private:
  void infer_batched(node_call<>& asked, const batch_dims& inputs, const std::optional<piece_edits>& edits) const {
    workspace& space = known_.space();
    (void)assume(count_ >= 2);
    for (const auto& [port, dim] : inputs)
      asked.inputs[port] = space.tensor_of(asked.inputs[port].type, with_batch(asked.inputs[port].dims, dim, count_));
    if (edits) {
      apply_edits(space, *edits, asked.inputs);
      asked.state.inputs = asked.inputs;
      asked.state.attributes = &edits->attributes;
    }
    for (fact& output : asked.outputs) output = output.present() ? fact{} : output;
    apply_rules(*asked.found.row.entry, asked.state);
  }

  /// Adds the shared inputs that the shape rule ties to the batch, as it does the first state of a recurrence.
  [[nodiscard]] batch_dims with_repeated(batch_dims given) const {
    node_call asked(known_, op_);
    const expr extent = shape(asked.inputs[given.begin()->first].dims).value_or(given.begin()->second, 1);
    std::vector<std::pair<cut, expr>> opened;
    for (std::size_t port = 0; port < asked.inputs.size(); ++port) {
      fact& input = asked.inputs[port];
      shape dims = input.dims;
      if (given.contains(port) || !dims.contains(extent) || (dims.size() == 1 && input.type == dtype::int64)) continue;
      for (std::size_t dim = 0; dim < dims.size(); ++dim) {
        if (!identical(dims[dim], extent)) continue;
        dims[dim] = known_.space().fresh("shared", symbol_origin::input, {identical(extent, 1) ? 1 : 2, int64_max});
        opened.emplace_back(cut{port, dim}, dims[dim]);
      }
      input = known_.space().tensor_of(input.type, dims);
    }
    infer_batched(asked, given, std::nullopt);
    for (const auto& [at, size] : opened)
      if (proved(simplified(size) == simplified(count_ * extent))) given.emplace(at.port, at.dim);
    return given;
  }

  [[nodiscard]] std::optional<kept_node> verified(kept_node plan, const slicing_entry& traits) const {
    node_call asked(known_, op_);
    const std::vector<fact> sample = asked.outputs;
    const std::vector<guard>& guards = known_.space().guards;
    const std::ptrdiff_t earlier = std::ssize(guards);
    infer_batched(asked, plan.inputs, plan.edits);
    if (asked.state.state != status::answered ||
        std::any_of(guards.begin() + earlier, guards.end(),
                    [&](const guard& added) { return mentions(added.holds.form(), count_); }))
      return std::nullopt;
    for (std::size_t port = 0; port < sample.size(); ++port) {
      if (!sample[port].present()) continue;
      const fact made = asked.outputs[port];
      if (!made.ranked) return std::nullopt;
      const slice_answer answer = apply_inferer(traits, asked.state, port, whole(made.dims));
      const bool reads_batch =
          std::ranges::any_of(plan.inputs, [&](const auto& input) { return answer.inputs[input.first].needed; });
      if (!reads_batch && identical(made.dims, sample[port].dims)) continue;
      const std::size_t dim = to_index(
          std::ranges::find_if(made.dims, [&](expr size) { return mentions(size, count_); }) - made.dims.begin());
      if (dim == made.dims.size() || !identical(made.dims, with_batch(sample[port].dims, dim, count_)))
        return std::nullopt;
      const bool is_noise = asked.found.row.decl->random && !reads_batch;
      const auto is_batch = [&](const axis_description& along) {
        return std::ranges::count(along.outputs, cut{port, dim}) > 0 && holds_batch(along, asked, answer, plan.inputs);
      };
      if (!is_noise && std::ranges::none_of(answer.axes, is_batch)) return std::nullopt;
      if (!is_noise && plan.outputs.empty() && !is_alike_everywhere(asked, traits, dim, sample[port]))
        return std::nullopt;
      plan.outputs.emplace(port, dim);
    }
    return plan;
  }

  [[nodiscard]] static bool holds_batch(const axis_description& along, const node_call<>& asked,
                                        const slice_answer& answer, batch_dims open) {
    if (along.kind.pieces != combine::concatenate || along.kind.overhangs || !along.shifts.empty()) return false;
    for (const std::vector<cut>* cuts : {&along.inputs, &along.beside}) {
      for (const cut at : *cuts) {
        if (identical(asked.inputs[at.port].dims[at.dim], 1)) continue;
        if (!open.contains(at.port) || open.at(at.port) != at.dim) return false;
        open.erase(at.port);
      }
    }
    return std::ranges::none_of(open, [&](const auto& input) { return answer.inputs[input.first].needed; });
  }

  [[nodiscard]] bool is_alike_everywhere(node_call<>& asked, const slicing_entry& traits, std::size_t dim,
                                         const fact& sample) const {
    const expr row = known_.space().fresh("row", symbol_origin::lost, {0, std::numeric_limits<std::int32_t>::max()});
    const expr extent = shape(sample.dims).value_or(dim, 1);
    const piece_cut piece{dim, {row * extent, (row + 1) * extent}};
    const result<piece_edits> edits = apply_piece_rule(traits.piece, asked.state, std::span(&piece, 1));
    const auto moves = [&](const piece_edits::sizes& given) {
      return std::ranges::any_of(given.elements, [&](expr size) { return mentions(size, row); });
    };
    return traits.piece != nullptr && edits && std::ranges::none_of(edits->inputs, moves);
  }

  const analysis& known_;
  const slicing_table& inferers_;
  const node& op_;
  expr count_;
};

}  // namespace graft::detail::batching
