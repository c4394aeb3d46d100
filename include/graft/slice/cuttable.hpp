// Whether a node of a graph really runs on a piece, along an axis that it declares.
//
// An axis may leave out an input that would have to be cut too, and an attribute may state a size of the whole. Both
// show when the shape rule is asked about a piece: it then refuses, or gives other dims than the axis promises.
#pragma once

#include <graft/infer/node_call.hpp>
#include <graft/slice/slice.hpp>
#include <graft/slice/swept_axis.hpp>

namespace graft::detail {

/// The edits that make `op` compute this piece.
inline result<piece_edits> piece_of(const analysis& known, const slicing_table& inferers, const node& op,
                                    std::span<const piece_cut> cuts) {
  node_call asked(known, inferers, op);
  return apply_piece_rule(asked.found.row ? asked.found.row.entry->piece : nullptr, asked.state, cuts);
}

struct cuttable_axis : swept_axis {
  [[nodiscard]] bool reduces() const { return along.kind.pieces != combine::concatenate; }
  /// The dim that is cut in an input, if one is.
  [[nodiscard]] std::optional<std::size_t> input_dim(std::size_t port) const {
    const auto found = std::lower_bound(along.inputs.begin(), along.inputs.end(), port,
                                        [](cut at, std::size_t wanted) { return at.port < wanted; });
    return found != along.inputs.end() && found->port == port ? std::optional(found->dim) : std::nullopt;
  }
  /// Where an input lies in the row of an axis that has shifts.
  struct placement {
    expr shift, extent;
  };
  std::map<std::size_t, placement> placed{};  // by port

  [[nodiscard]] std::size_t output_dim(std::size_t port = 0) const {
    for (const cut at : along.outputs)
      if (at.port == port) return at.dim;
    return 0;
  }
};

class piece_probe {
 public:
  piece_probe(const analysis& known, const slicing_table& inferers, const node& op)
      : known_(known), inferers_(inferers), op_(op) {}

  /// The axis, or why the node cannot be cut along it.
  [[nodiscard]] result<cuttable_axis> check(const axis_description& declared) const {
    const inference_table::row row = known_.operator_of(op_);
    if (row.decl->random && !row.entry->properties.random_in_training) return error{"it draws random numbers"};
    if (!has_portable_cuts(declared)) return error{"runtimes cannot cut and join its element type"};
    if (!declared.beside.empty() || !declared.once.empty()) return error{"not all of its inputs are cut alike"};
    cuttable_axis out{{declared, {}, {}}};
    if (const result<> measured = measure(out); !measured) return measured.error();
    if (!out.reduces() && !out.is_regular()) return error{"its window or its padding is not fixed"};
    if (const result<> ran = run_piece(out); !ran) return ran.error();
    return out;
  }

  /// An error unless the node's piece rule also takes a piece whose place and length are formulas, as in a Loop.
  result<> check_moving_piece(const cuttable_axis& way) const {
    if (way.reduces()) return {};
    const auto anywhere = [&] {
      return known_.space().fresh("place", symbol_origin::lost, {1, std::numeric_limits<std::int32_t>::max()});
    };
    const expr begin = anywhere();
    const piece_cut piece{way.output_dim(), {begin, begin + anywhere()}};
    const result<piece_edits> edits = piece_of(known_, inferers_, op_, std::span(&piece, 1));
    return edits ? result<>() : edits.error();
  }

  /// Whether the node's piece rule gives a piece this padding.
  [[nodiscard]] bool takes_padding(const cuttable_axis& way, margins padding) const {
    const piece_cut piece{way.output_dim(), {0, way.output_extent}, padding};
    const result<piece_edits> edits = piece_of(known_, inferers_, op_, std::span(&piece, 1));
    return edits && edits->takes_padding;
  }

 private:
  [[nodiscard]] bool has_portable_cuts(const axis_description& along) const {
    return std::ranges::all_of(along.inputs, [&](cut at) { return is_portable(known_[op_.inputs[at.port]].type); }) &&
           std::ranges::all_of(along.outputs, [&](cut at) { return is_portable(known_[op_.outputs[at.port]].type); });
  }

  [[nodiscard]] expr extent_of(const value_list& values, cut at) const {
    return simplified(known_[values[at.port]].dims[at.dim]);
  }

  result<> measure(cuttable_axis& way) const {
    std::vector<cut>& inputs = way.along.inputs;
    if (!way.reduces()) {
      const auto present = std::ranges::count_if(op_.outputs, [](value_id id) { return id != value_id::none; });
      if (std::ssize(way.along.outputs) != present || way.along.outputs[0].port != 0)
        return error{"not all of its outputs have the axis"};
      way.output_extent = extent_of(op_.outputs, way.along.outputs[0]);
      if (!way.along.kind.overhangs && !identical(way.output_extent, 1))
        std::erase_if(inputs, [&](cut at) { return identical(extent_of(op_.inputs, at), 1); });
    }
    if (!way.along.shifts.empty()) return place_inputs(way);
    std::sort(inputs.begin(), inputs.end(), [](cut a, cut b) { return a.port < b.port; });
    way.input_extent = inputs.empty() ? way.output_extent : extent_of(op_.inputs, inputs[0]);
    if (way.reduces()) way.output_extent = way.input_extent;
    for (std::size_t k = 1; k < inputs.size(); ++k)
      if (inputs[k].port == inputs[k - 1].port || !identical(extent_of(op_.inputs, inputs[k]), way.input_extent))
        return error{"its inputs are not known to have one length"};
    if (!way.along.kind.overhangs && !identical(way.input_extent, way.output_extent))
      return error{"its input is not known to be as long as its output"};
    if (!is_computable(way.input_extent) || !is_computable(way.output_extent))
      return error{"its size is no formula in the sizes of the inputs"};
    return {};
  }

  result<> place_inputs(cuttable_axis& way) const {
    way.input_extent = way.row_length();
    for (std::size_t k = 0; k < way.along.inputs.size(); ++k) {
      const cut at = way.along.inputs[k];
      const cuttable_axis::placement own{way.along.shifts[k], extent_of(op_.inputs, at)};
      if (!is_computable(own.shift + own.extent) || !is_computable(own.shift) || !is_computable(way.input_extent))
        return error{"its size is no formula in the sizes of the inputs"};
      way.placed.emplace(at.port, own);
    }
    return {};
  }

  result<> run_piece(const cuttable_axis& way) const {
    // Any length will do that is not the whole's own. A prime is unlikely to be one that an attribute states.
    constexpr std::int64_t trial_length = 37;
    const auto reads = [&](range wanted) { return way.reduces() ? wanted : way.reads(wanted); };
    range read = reads({0, trial_length});
    if (identical(read.size(), way.input_extent))
      read = reads({0, trial_length + 4 * way.along.geometry.sweep.stride * way.along.geometry.grow});
    std::vector<piece_cut> cuts;
    if (!way.reduces()) cuts.push_back({way.output_dim(), way.makes(read)});
    const result<piece_edits> edits = piece_of(known_, inferers_, op_, cuts);
    if (!edits) return edits.error();
    for (const piece_edits::sizes& given : edits->inputs)
      if (!std::ranges::all_of(given.elements, is_computable))
        return error{"its sizes are no formulas in those of the inputs"};

    node_call piece(known_, known_.rules(), op_);
    workspace& space = known_.space();
    std::vector<fact> expected = piece.outputs;
    for (const cut at : way.along.inputs)
      resize(piece.inputs[at.port], at.dim, way.placed.empty() || at == way.along.inputs[0] ? read.size() : 0);
    for (const cut at : cuts.empty() ? std::vector<cut>() : way.along.outputs)
      resize(expected[at.port], at.dim, cuts[0].part.size());
    apply_edits(space, *edits, piece.inputs);
    for (fact& output : piece.outputs) output = output.present() ? fact{} : output;
    piece.state.inputs = piece.inputs;
    piece.state.attributes = &edits->attributes;
    const std::size_t guards = space.guards.size();
    apply_rules(*piece.found.row.entry, piece.state);
    const auto agrees = [](const fact& a, const fact& b) { return a.ranked == b.ranked && identical(a.dims, b.dims); };
    if (piece.state.state != status::answered || space.guards.size() != guards ||
        !std::equal(expected.begin(), expected.end(), piece.outputs.begin(), agrees))
      return error{"a piece of it is not known to have the right shape"};
    return {};
  }

  void resize(fact& value, std::size_t dim, expr extent) const {
    value = known_.space().tensor_of(value.type, math::with(value.dims, dim, extent));
  }

  const analysis& known_;
  const slicing_table& inferers_;
  const node& op_;
};

/// The mistake in a node's definition or slice inferer; empty if there is none.
[[nodiscard]] inline std::string fault_of_rules(const analysis& known, const slicing_table& inferers, const node& op) {
  const bool has_output = !op.outputs.empty() && op.outputs[0] != value_id::none;
  return has_output ? slice_node(known, inferers, op, 0, graft::whole(known[op.outputs[0]].dims)).fault : "";
}

/// Why a node has no axis through some dim.
[[nodiscard]] inline std::string why_no_axis(const analysis& known, const slicing_table& inferers, const node& op) {
  if (!known.operator_of(op)) return known.operators().resolve(op, known.rules()).obstacle();
  const slicing_table::row row = known.operators().resolve(op, inferers).row;
  if (!row || row.entry->inferer == nullptr) return "its operator has no definition and no slice inferer";
  const std::string fault = fault_of_rules(known, inferers, op);
  return fault.empty() ? "it has no axis through the dims that are cut" : fault;
}

}  // namespace graft::detail
