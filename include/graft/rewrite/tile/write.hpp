// Writing the model of a plan.
//
// Each tile is responsible for a *share* of the results, and the shares do not overlap. layout.hpp works out backwards
// what every member has to make and to read for that. The writer slices those parts out, adds the members as their
// piece rules edit them, and crops the results to the share. The shares are then concatenated, or combined if they are
// partial sums.
#pragma once

#include <graft/ops/onnx/containers.hpp>
#include <graft/ops/onnx/control.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/rewrite/tile/search.hpp>
#include <graft/rewrite/writer.hpp>

namespace graft::detail::tiling {

/// Writes one stretch: its tiles, one after the other or as the body of a Loop, and the nodes that join their results.
class stretch_writer {
 public:
  stretch_writer(graph_writer& out, const step_graph& steps, const stretch& part, const division& how)
      : out_(out), graph_(steps), part_(part), how_(how) {
    for (std::size_t k = 0; k < part.members.size(); ++k)
      for (std::size_t port = 0; part.members[k].is_result && port < step_of(k).outputs.size(); ++port)
        if (step_of(k).outputs[port] != value_id::none) results_.push_back({k, port, step_of(k).outputs[port]});
  }

  result<> write() {
    const value_list joined = sweep(0);
    for (std::size_t k = 0; k < results_.size() && !how_.is_whole(); ++k)
      out_.give_name(combined(results_[k], joined[k]), results_[k].value);
    return outcome_;
  }

  /// The pieces of the results of a Loop's tile, as if the tensors had no ends. The nodes only serve to be measured.
  [[nodiscard]] value_list write_widest_tile() {
    has_ends_ = false;
    for (std::size_t d = 0; d < directions; ++d)
      if (how_.cuts(d)) choose_share(d, {how_.lengths[d], 2 * how_.lengths[d]});
    return write_tile();
  }

 private:
  struct result_port {
    std::size_t member, port;
    value_id value;
  };

  [[nodiscard]] const step& step_of(std::size_t k) const { return graph_.steps()[part_.members[k].index]; }
  [[nodiscard]] bool reduces(const result_port& at) const { return part_.members[at.member].any_axis().reduces(); }
  /// The partial results of a reduction are stacked along a new first dim.
  [[nodiscard]] std::size_t joined_dim(const result_port& at, std::size_t d) const {
    return reduces(at) ? 0 : part_.members[at.member].axes[d]->output_dim(at.port);
  }
  [[nodiscard]] range inside(range part, expr extent) const {
    return has_ends_ ? range{max(part.begin, 0), min(part.end, extent)} : part;
  }

  /// The results over all of this direction and those after it.
  [[nodiscard]] value_list sweep(std::size_t d) {
    if (d == directions) return write_tile();
    if (!how_.cuts(d)) return sweep(d + 1);
    if (how_.loops()) return write_loop(d);
    std::vector<value_list> pieces(results_.size());
    for (index_[d] = 0; index_[d] < how_.counts[d]; ++index_[d]) {
      const auto edge = [&](std::int64_t index) { return floor_div(*part_.extents[d] * index, how_.counts[d]); };
      choose_share(d, {edge(index_[d]), edge(index_[d] + 1)});
      const value_list made = sweep(d + 1);
      for (std::size_t k = 0; k < made.size(); ++k) pieces[k].push_back(made[k]);
    }
    value_list out;
    for (std::size_t k = 0; k < results_.size(); ++k)
      out.push_back(moved(results_[k].value, pieces[k],
                          [&](const value_list& parts) { return out_.concat(parts, joined_dim(results_[k], d)); }));
    return out;
  }

  void choose_share(std::size_t d, range share) {
    shares_[d] = share;
    layout_[d] = lay_out(part_, how_, d, share);
  }

  /// The pieces are gathered in sequences. Before a Loop could carry one, each is appended to a tensor instead.
  [[nodiscard]] value_list write_loop(std::size_t d) {
    constexpr std::int64_t carries_sequences = 13;
    const bool in_sequences = out_.opset() >= carries_sequences;
    const expr trips = max(ceil_div(*part_.extents[d], how_.lengths[d]), 1);
    value_list started{out_.scalar(trips), out_.scalar(1, dtype::boolean)}, out;
    for (const result_port& at : results_) {
      const dtype type = graph_.known()[at.value].type;
      started.push_back(in_sequences ? emit<onnx::SequenceEmpty>(out_, {}, {{"dtype", static_cast<std::int64_t>(type)}})
                                     : out_.zeros(type, empty_dims(at, d)));
      out.push_back(out_.fresh("pieces"));
    }

    out_.open_body();
    std::vector<declaration> inputs{{out_.fresh("index"), tensor_type(dtype::int64, {})},
                                    {out_.fresh("goes_on"), tensor_type(dtype::boolean, {})}};
    std::vector<declaration> outputs{{emit<onnx::Identity>(out_, {inputs[1].value}), inputs[1].type}};
    const expr index =
        graph_.known().space().fresh("index", symbol_origin::lost, {0, std::numeric_limits<std::int32_t>::max()});
    out_.define_symbol(index, inputs[0].value);
    choose_share(d, {index * how_.lengths[d], (index + 1) * how_.lengths[d]});
    const value_list made = sweep(d + 1);
    for (std::size_t k = 0; k < made.size(); ++k) {
      const value_type piece{value_kind::tensor, graph_.known()[results_[k].value].type};
      value_type carried = in_sequences ? value_type{value_kind::sequence} : piece;
      if (in_sequences) carried.item = piece;
      const value_id earlier = inputs.emplace_back(declaration{out_.fresh("earlier"), carried}).value;
      outputs.push_back({in_sequences ? emit<onnx::SequenceInsert>(out_, {earlier, made[k]})
                                      : out_.concat({earlier, made[k]}, joined_dim(results_[k], d)),
                         carried});
    }
    emit_into<onnx::Loop>(out_, out, started, {{"body", out_.close_body(std::move(inputs), std::move(outputs))}});
    for (std::size_t k = 0; k < out.size() && in_sequences; ++k)
      out[k] = emit<onnx::ConcatFromSequence>(out_, {out[k]}, {{"axis", to_signed(joined_dim(results_[k], d))}});
    return out;
  }

  /// The dims of a result before the first piece in this direction.
  [[nodiscard]] shape empty_dims(const result_port& at, std::size_t d) const {
    shape dims = graph_.known()[at.value].dims;
    if (reduces(at)) return math::joined({0}, dims);
    if (d == 1 && how_.cuts(0)) dims[joined_dim(at, 0)] = inside(shares_[0], *part_.extents[0]).size();
    return math::with(dims, joined_dim(at, d), 0);
  }

  [[nodiscard]] const piece_step* step_in(std::size_t d, std::size_t k) const {
    return how_.cuts(d) && layout_[d][k] ? &*layout_[d][k] : nullptr;
  }

  [[nodiscard]] value_list write_tile() {
    pieces_.clear();
    keys_ = lay_out_keys(graph_, part_, layout_);
    for (std::size_t k = 0; k < part_.members.size(); ++k) write_member(k);
    value_list out;
    for (const result_port& at : how_.is_whole() ? std::vector<result_port>() : results_)
      out.push_back(reduces(at) ? partial(at) : share_of(at));
    return out;
  }

  void write_member(std::size_t k) {
    const member& one = part_.members[k];
    const step& whole = step_of(k);
    node op = *whole.op;
    for (std::size_t port = 0; port < op.inputs.size(); ++port) {
      const node* dequantizer = graph_.dequantizer(op.inputs[port]);
      op.inputs[port] = input_piece(k, port);
      if (dequantizer != nullptr) op.inputs[port] = write_copy(*dequantizer, op.inputs[port], out_.fresh("restored"));
    }
    std::vector<piece_cut> cuts;
    for (std::size_t d = 0; d < directions; ++d)
      if (const piece_step* own = step_in(d, k); own != nullptr && !one.axes[d]->reduces())
        cuts.push_back({one.axes[d]->output_dim(), inside(own->made, one.axes[d]->output_extent), own->padding});
    if (const std::optional<key_step>& own = keys_[k]; own && own->dims.output)
      cuts.push_back({*own->dims.output, inside(own->keys, own->dims.extent)});
    if (!cuts.empty() && one.any_axis().edits_pieces) {
      result<piece_edits> edits = piece_of(graph_.known(), graph_.inferers(), *whole.op, cuts);
      if (edits)
        op = out_.edited(std::move(op), std::move(*edits));
      else if (outcome_)
        outcome_ = failure_at(graph_.source(), *whole.op, {" cannot run on a tile: ", edits.error().message});
    }
    const std::string suffix = how_.is_whole() ? ""
                               : how_.loops()  ? "/piece"
                                               : concat({"/tile_", index_[0], "_", index_[1]});
    if (!op.name.empty()) op.name += suffix;
    for (std::size_t port = 0; port < op.outputs.size(); ++port) {
      const value_id id = whole.outputs[port];
      if (id == value_id::none) continue;
      pieces_[id] =
          one.is_result && how_.is_whole() ? id : out_.fresh(concat({graph_.source().values.name(id), suffix}));
      op.outputs[port] = whole.quantizer != nullptr ? out_.fresh("real") : pieces_[id];
    }
    const value_id real = op.outputs[0];
    out_.insert(std::move(op));
    if (whole.quantizer != nullptr) write_copy(*whole.quantizer, real, pieces_[whole.outputs[0]]);
  }

  value_id write_copy(node op, value_id input, value_id output) {
    op.inputs[0] = input;
    op.outputs[0] = output;
    out_.insert(std::move(op));
    return output;
  }

  /// Adds to `crops` what takes `wanted` out of `held`, unless the two are the same.
  void crop(std::vector<dim_range>& crops, std::size_t dim, range wanted, range held) const {
    const expr origin = max(held.begin, 0);
    if (wanted == held) return;
    // Without ends a crop is a Pad, which can make any length, and the range holds its two amounts.
    crops.push_back({dim, has_ends_ ? range{max(wanted.begin, 0) - origin, wanted.end - origin}
                                    : range{0, wanted.size() - held.size()}});
  }

  [[nodiscard]] value_id input_piece(std::size_t k, std::size_t port) {
    const member& one = part_.members[k];
    const value_id id = step_of(k).inputs[port];
    const std::optional<std::size_t> source = one.sources[port];
    std::vector<dim_range> crops;
    for (std::size_t d = 0; d < directions; ++d) {
      const piece_step* own = step_in(d, k);
      if (own == nullptr || !one.axes[d]->input_dim(port)) continue;
      const tile_axis& way = *one.axes[d];
      const expr extent = way.placed.empty() ? way.input_extent : way.placed.at(port).extent;
      crop(crops, *way.input_dim(port), read_of(way, port, own->read),
           source ? step_in(d, *source)->made : range{0, extent});
    }
    if (const std::optional<key_step>& own = keys_[k];
        own && own->dims.inputs.contains(port) && !(source && keys_[*source] && keys_[*source]->dims.output))
      crop(crops, own->dims.inputs.at(port), own->keys, {0, own->dims.extent});
    return sliced(id, source ? pieces_.at(id) : id, crops);
  }

  /// The part of an input that lies in `read`. Where inputs lie side by side, it may be empty.
  [[nodiscard]] range read_of(const tile_axis& way, std::size_t port, range read) const {
    if (way.placed.empty()) return read;
    if (!has_ends_) return {0, port == way.along.inputs[0].port ? read.size() : 0};
    const auto [shift, extent] = way.placed.at(port);
    const range row = inside(read, way.input_extent);
    return {clamp(row.begin + shift, 0, extent), clamp(row.end + shift, 0, extent)};
  }

  [[nodiscard]] value_id share_of(const result_port& at) {
    std::vector<dim_range> crops;
    for (std::size_t d = 0; d < directions; ++d)
      if (const piece_step* own = step_in(d, at.member)) crop(crops, joined_dim(at, d), shares_[d], own->made);
    // A runtime fuses a group only if a dequantizing node follows it, which a Slice brings.
    if (crops.empty() && how_.loops() && graph_.quantizer(at.value) != nullptr)
      crops.push_back({0, {0, has_ends_ ? int64_max : 0}});
    return sliced(at.value, pieces_.at(at.value), crops);
  }

  [[nodiscard]] value_id sliced(value_id whole, value_id piece, const std::vector<dim_range>& crops) {
    if (crops.empty()) return piece;
    return moved(whole, {piece}, [&](const value_list& parts) {
      if (has_ends_) return out_.slice(parts[0], crops);
      const std::size_t rank = graph_.known()[whole].dims.size();
      std::vector<expr> amounts(2 * rank, 0);
      for (const dim_range& along : crops) amounts[rank + along.dim] = along.part.end;
      return emit<onnx::Pad>(out_, {parts[0], out_.integers(amounts)});
    });
  }

  /// Applies `move` to pieces of `whole`. Where that is stored in integers, the move becomes a quantized group itself,
  /// since a bare one would part the groups on both of its sides.
  [[nodiscard]] value_id moved(value_id whole, value_list parts, function_ref<value_id(value_list)> move) {
    const node* quantizer = graph_.quantizer(whole);
    if (quantizer == nullptr || !is_integer(graph_.known()[whole].type) ||
        graph_.known()[quantizer->inputs[1]].type != dtype::float32)
      return move(std::move(parts));
    for (value_id& piece : parts)
      piece = write_copy({.type = std::string(onnx::DequantizeLinear::decl.name),
                          .inputs = quantizer->inputs,
                          .outputs = {piece},
                          .domain = quantizer->domain},
                         piece, out_.fresh("restored"));
    const value_id real = move(std::move(parts));
    return write_copy(*quantizer, real, out_.fresh("stored"));
  }

  /// The number of positions that a reduction takes in over these ranges.
  [[nodiscard]] value_id count_of(const result_port& at, const by_direction<range>& parts) {
    expr count = 1;
    for (std::size_t d = 0; d < directions; ++d)
      if (how_.cuts(d)) count *= inside(parts[d], *part_.extents[d]).size();
    return out_.scalar(max(count, 1), graph_.known()[at.value].type);  // so that the mean of nothing stays what it is
  }
  [[nodiscard]] by_direction<range> everything() const {
    return {range{0, part_.extents[0].value_or(0)}, range{0, part_.extents[1].value_or(0)}};
  }
  [[nodiscard]] combine combining(const result_port& at) const {
    return part_.members[at.member].any_axis().along.kind.pieces;
  }

  [[nodiscard]] value_id partial(const result_port& at) {
    const value_id piece = pieces_.at(at.value);
    return out_.unsqueeze(
        combining(at) == combine::weighted_mean ? emit<onnx::Mul>(out_, {piece, count_of(at, shares_)}) : piece, 0);
  }

  [[nodiscard]] value_id combined(const result_port& at, value_id joined) {
    if (!reduces(at)) return joined;
    const value_id all = out_.reduce(joined, combining(at));
    return combining(at) == combine::weighted_mean ? emit<onnx::Div>(out_, {all, count_of(at, everything())}) : all;
  }

  graph_writer& out_;
  const step_graph& graph_;
  const stretch& part_;
  division how_;
  std::vector<result_port> results_;
  result<> outcome_;
  bool has_ends_ = true;
  // Of the tile that is being written.
  by_direction<std::int64_t> index_{};
  by_direction<range> shares_{};
  by_direction<direction_layout> layout_{};
  key_layout keys_;
  std::unordered_map<value_id, value_id> pieces_;
};

inline void write_whole(graph_writer& out, const step_graph& steps, const step& one, std::set<value_id>& restored) {
  if (one.is_formula) {
    const fact& sizes = steps.known()[one.outputs[0]];
    std::vector<expr> formulas;
    for (const element size : sizes.value) formulas.push_back(size.integer());
    const value_id listed = sizes.dims.empty() ? out.scalar(formulas[0]) : out.integers(formulas);
    return emit_into<onnx::Identity>(out, one.outputs, {listed});
  }
  for (const value_id input : values_read(steps.source(), *one.op))
    if (steps.dequantizer(input) != nullptr && restored.insert(input).second) out.insert(*steps.dequantizer(input));
  out.insert(*one.op);
  if (one.quantizer != nullptr) out.insert(*one.quantizer);
}

inline result<model> write_model(const candidate& chosen, progress_monitor* monitor) {
  const step_graph& steps = *chosen.steps;
  const std::vector<unit>& order = chosen.planned->order;
  graph_writer out(steps.known());
  std::set<value_id> restored;
  for (std::size_t k = 0; k < order.size(); ++k) {
    result<> written = report_progress(monitor, "writing tiles", k, order.size());
    const std::size_t index = order[k].index;
    if (written && order[k].is_stretch)
      written = stretch_writer(out, steps, chosen.planned->stretches[index], chosen.divisions[index]).write();
    if (!written) return written.error();
    if (!order[k].is_stretch) write_whole(out, steps, steps.steps()[index], restored);
  }
  return std::move(out).finish();
}

}  // namespace graft::detail::tiling
