// Cuts an operator in two along each axis that it declares, runs the reference on both pieces, and compares their
// combination with the whole.
#pragma once

#include <graft/slice/inferer.hpp>
#include <graft/slice/sample.hpp>
#include <graft/slice/swept_axis.hpp>

namespace graft::detail {

class axis_checker {
 public:
  /// `fixed` tells for each input whether the rules may know its elements.
  axis_checker(const schema& decl, inference_entry rules, slicing_entry inferer, const trial& given,
               const std::vector<bool>& fixed, reference_function reference)
      : decl_(decl),
        rules_(rules),
        inferer_(inferer),
        whole_(given),
        fixed_(fixed),
        reference_(reference),
        expected_(reference(given)) {}

  result<> run(function_ref<std::int64_t(std::int64_t, std::int64_t)> between) {
    const result<slice_answer> answer =
        slice_call(space_, decl_, rules_, inferer_, call_of(whole_), 0, whole(expected_.sizes()));
    if (!answer) return answer.error();
    for (const axis_description& along : answer->axes) {
      const bool joins = along.kind.pieces == combine::concatenate;
      if (joins ? along.outputs.empty() : along.inputs.empty()) continue;
      const std::int64_t extent = joins ? expected_.dims[along.outputs[0].dim] : extent_of(along.inputs[0]);
      if (extent < 2) continue;
      const std::int64_t middle = between(1, extent - 1);
      const result<> verdict = joins ? check_joined(along, middle, extent) : check_combined(along, middle, extent);
      if (!verdict)
        return failure({"cut at ", middle, " along its ", along.kind.name, " axis, ", verdict.error().message});
    }
    return {};
  }

 private:
  [[nodiscard]] std::int64_t extent_of(cut at) const { return whole_.inputs[at.port].dims[at.dim]; }

  [[nodiscard]] operator_call call_of(const trial& given) {
    operator_call out{{}, given.attributes};
    for (const sample& input : given.inputs) {
      const shape dims = input.sizes();
      std::vector<element> elements;
      for (const double value : input.values) elements.push_back(element::real(value));
      const bool is_fixed = out.inputs.size() >= fixed_.size() || fixed_[out.inputs.size()];
      out.inputs.push_back(is_fixed ? space_.tensor_of(input.type, dims, elements)
                                    : space_.tensor_of(input.type, dims));
    }
    return out;
  }

  [[nodiscard]] static sample part_of(const sample& all, std::size_t dim, range part) {
    integer_list dims = all.dims;
    dims[dim] = part.size().offset();
    sample out = sample::of(dims, [&](math::position at) {
      at[dim] += part.begin.offset();
      return all.at(at);
    });
    out.type = all.type;
    return out;
  }

  [[nodiscard]] static bool agree(const sample& a, const sample& b) {
    const auto is_near = [](double x, double y) { return x == y || std::abs(x - y) <= 1e-4 * (1 + std::abs(x)); };
    return a.has_dims(b.dims) &&
           std::equal(a.values.begin(), a.values.end(), b.values.begin(), b.values.end(), is_near);
  }

  /// Applies the piece rule. Nothing if it refuses this piece, or does not take the padding that is asked for.
  [[nodiscard]] std::optional<trial> edited(trial piece, const piece_cut& place) {
    const operator_call given = call_of(whole_);
    owned_call one(space_, decl_, given);
    apply_rules(rules_, one.state);
    const result<piece_edits> edits = apply_piece_rule(inferer_.piece, one.state, std::span(&place, 1));
    if (!edits || (place.padding && !edits->takes_padding)) return std::nullopt;
    piece.attributes = edits->attributes;
    // A sample cannot be absent, so an empty one stands for an input that is left out.
    for (const piece_edits::sizes& sizes : edits->inputs) {
      piece.inputs.resize(std::max(piece.inputs.size(), sizes.port + 1), {{0}});
      sample& input = piece.inputs[sizes.port];
      input = {sizes.is_scalar ? integer_list() : integer_list{to_signed(sizes.elements.size())}, {}, dtype::int64};
      for (const expr size : sizes.elements) input.values.push_back(static_cast<double>(size.offset()));
    }
    for (const std::size_t port : edits->dropped_inputs)
      if (port < piece.inputs.size()) piece.inputs[port] = {{0}};
    return piece;
  }

  /// The passes only cut where the shape rule confirms a piece's dims. Nor may the reference be called anywhere else.
  [[nodiscard]] bool is_confirmed(const trial& piece, const integer_list& dims) {
    const result<operator_outputs> out = infer_call(space_, decl_, rules_, call_of(piece));
    return out && out->front().ranked &&
           std::equal(dims.begin(), dims.end(), out->front().dims.begin(), out->front().dims.end(),
                      [](std::int64_t wanted, expr found) { return identical(found, wanted); });
  }

  result<> check_piece(const axis_description& along, range wanted, const swept_axis::step& step) {
    const std::size_t dim = along.outputs[0].dim;
    trial piece = whole_;
    for (std::size_t k = 0; k < along.inputs.size(); ++k) {
      const cut at = along.inputs[k];
      const auto placed = [&](expr position) {
        return clamp(position + (along.shifts.empty() ? 0 : along.shifts[k]), 0, extent_of(at));
      };
      if (along.kind.overhangs || extent_of(at) != 1)
        piece.inputs[at.port] =
            part_of(piece.inputs[at.port], at.dim, {placed(step.read.begin), placed(step.read.end)});
    }
    for (const cut at : along.beside) piece.inputs[at.port] = part_of(piece.inputs[at.port], at.dim, step.made);
    integer_list dims = expected_.dims;
    dims[dim] = step.made.size().offset();
    const std::optional<trial> ready = edited(std::move(piece), {dim, step.made, step.padding});
    if (!ready || !is_confirmed(*ready, dims)) return {};
    const sample made = reference_(*ready);
    const range kept{wanted.begin - step.made.begin, wanted.end - step.made.begin};
    if (made.has_dims(dims) && agree(part_of(made, dim, kept), part_of(expected_, dim, wanted))) return {};
    return failure({"the piece for ", wanted, " of dim ", dim, " differs from that part of the whole"});
  }

  result<> check_joined(const axis_description& along, std::int64_t middle, std::int64_t extent) {
    std::int64_t input_extent = along.inputs.empty() ? extent : 1;
    for (const cut at : along.inputs) input_extent = std::max(input_extent, extent_of(at));
    swept_axis way{along, input_extent, extent};
    if (!along.shifts.empty()) way.input_extent = way.row_length();
    if (!way.is_regular()) return {};
    for (const range wanted : {range{0, middle}, range{middle, extent}}) {
      if (result<> verdict = check_piece(along, wanted, way.padded_as_whole(wanted)); !verdict) return verdict;
      if (!way.may_pad_exactly()) continue;
      if (result<> verdict = check_piece(along, wanted, way.padded_exactly(wanted)); !verdict) return verdict;
    }
    return {};
  }

  /// `share` is the part of the axis that `a` covers. Nothing for a way of combining that needs more than two numbers.
  [[nodiscard]] static std::optional<double> combined(combine how, double a, double b, double share) {
    switch (how) {
      case combine::sum: return a + b;
      case combine::max: return std::max(a, b);
      case combine::min: return std::min(a, b);
      case combine::product: return a * b;
      case combine::weighted_mean: return a * share + b * (1 - share);
      default: return std::nullopt;
    }
  }

  result<> check_combined(const axis_description& along, std::int64_t middle, std::int64_t extent) {
    trial first = whole_, second = whole_;
    for (const cut at : along.inputs) {
      if (extent_of(at) != extent) continue;
      first.inputs[at.port] = part_of(first.inputs[at.port], at.dim, {0, middle});
      second.inputs[at.port] = part_of(second.inputs[at.port], at.dim, {middle, extent});
    }
    for (const std::size_t port : along.once)
      std::fill(second.inputs[port].values.begin(), second.inputs[port].values.end(), 0);
    if (!combined(along.kind.pieces, 0, 0, 0) || !is_confirmed(first, expected_.dims) ||
        !is_confirmed(second, expected_.dims))
      return {};
    const sample a = reference_(first), b = reference_(second);
    const double share = static_cast<double>(middle) / static_cast<double>(extent);
    const auto both = [&](const math::position& at) {
      return combined(along.kind.pieces, a.at(at), b.at(at), share).value_or(0);
    };
    if (a.has_dims(expected_.dims) && b.has_dims(expected_.dims) && agree(sample::of(expected_.dims, both), expected_))
      return {};
    return failure({"the ", to_string(along.kind.pieces), " of the pieces differs from the whole"});
  }

  const schema& decl_;
  inference_entry rules_;
  slicing_entry inferer_;
  const trial& whole_;
  const std::vector<bool>& fixed_;
  reference_function reference_;
  sample expected_;
  workspace space_;
};

}  // namespace graft::detail
