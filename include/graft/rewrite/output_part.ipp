// It is one tile of a tiling. The pass goes backwards to find what each node has to make, and then writes forwards.
#pragma once

#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/formula_nodes.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/rewrite/output_part.hpp>
#include <graft/rewrite/pieces.hpp>
#include <graft/rewrite/writer.hpp>
#include <graft/slice/cuttable.hpp>

namespace graft {

namespace detail {

class part_writer {
 public:
  part_writer(const analysis& known, const slicing_table& inferers)
      : known_(known), source_(known.source().main), inferers_(inferers), out_(known) {}

  result<model> run(const output_part& asked) && {
    const value_id result_id = source_.values.find(asked.output);
    const fact about = known_.space().refreshed(known_[result_id]);
    if (asked.dim >= about.dims.size() || !is_computable(about.dims[asked.dim]))
      return failure(error_kind::request, {"dim ", asked.dim, " of ", quote(asked.output), ", which is ", about,
                                           ", does not follow from the sizes of the inputs; --set decides a branch"});
    const expr extent = about.dims[asked.dim];
    const auto place = [&](std::int64_t end) {
      return end < 0 ? max(extent + end, 0) : end == int64_max ? extent : min(extent, end);
    };
    const dim_range wanted{asked.dim, {place(asked.begin), max(place(asked.begin), place(asked.end))}};
    if (wanted.part.proved_empty())
      return failure(error_kind::request, {"the part of dim ", asked.dim, " of ", quote(asked.output), " is empty"});
    for (const declaration& output : source_.outputs)
      want(output.value, output.value == result_id ? std::optional(wanted) : std::nullopt);
    for (std::size_t step = known_.order().size(); step-- > 0;) plan(source_.nodes[to_index(known_.order()[step])]);
    for (const node_id id : known_.order()) write(source_.nodes[to_index(id)], result_id);
    if (!pieces_.contains(result_id) || is_captured_)
      return failure(error_kind::request,
                     {quote(asked.output),
                      is_captured_ ? " is read by a subgraph, which needs all of it" : " is computed by no node"});

    value_id made = piece(result_id, wanted);
    shape dims = math::with(about.dims, asked.dim, wanted.part.size());
    if (asked.drops_dim) {
      made = emit<onnx::Squeeze>(out_, {made}, {{"axes", integer_list{to_signed(asked.dim)}}});
      dims = math::joined(math::part_of(dims, 0, asked.dim), math::part_of(dims, asked.dim + 1));
    }
    emit_into<onnx::Identity>(out_, {result_id}, {made});
    for (declaration& output : out_.target().outputs)
      if (output.value == result_id) output.type = to_value_type(known_.space().tensor_of(about.type, dims));
    out_.target().value_info.clear();
    return std::move(out_).finish();
  }

 private:
  struct cut_node {
    cuttable_axis way;
    range read, made;
    std::optional<piece_edits> edits{};
  };

  /// Without a part, all of it is wanted.
  void want(value_id id, std::optional<dim_range> part) {
    const auto [entry, is_new] = wanted_.try_emplace(id, part);
    std::optional<dim_range>& own = entry->second;
    if (is_new || !own) return;
    own =
        part && part->dim == own->dim ? std::optional(dim_range{own->dim, hull(own->part, part->part)}) : std::nullopt;
  }

  void plan(const node& op) {
    if (is_formula_node(known_, op)) return;
    const std::optional<cut_node> own = cut_for(op);
    if (!own) {
      for (const value_id id : values_read(source_, op)) want(id, std::nullopt);
      return;
    }
    for (std::size_t port = 0; port < op.inputs.size(); ++port) {
      const std::optional<std::size_t> dim = own->way.input_dim(port);
      want(op.inputs[port], dim ? std::optional(dim_range{*dim, own->read}) : std::nullopt);
    }
    cuts_.emplace(&op, *own);
  }

  /// Nothing if the node has to run whole, or would save nothing.
  [[nodiscard]] std::optional<cut_node> cut_for(const node& op) const {
    std::vector<cut> through;
    std::optional<range> all;
    for (std::size_t port = 0; port < op.outputs.size(); ++port) {
      const auto own = wanted_.find(op.outputs[port]);
      if (op.outputs[port] == value_id::none || own == wanted_.end()) continue;
      if (!own->second) return std::nullopt;
      through.push_back({port, own->second->dim});
      all = all ? hull(*all, own->second->part) : own->second->part;
    }
    const slicing_table::row traits = known_.operators().resolve(op, inferers_).row;
    if (!all || !all->known() || !traits || traits.entry->piece == nullptr) return std::nullopt;
    for (const axis_description& along : axes_of(known_, inferers_, op)) {
      const auto passes = [&](cut at) { return std::ranges::count(along.outputs, at) > 0; };
      if (along.kind.pieces != combine::concatenate || !along.shifts.empty() || !std::ranges::all_of(through, passes))
        continue;
      const result<cuttable_axis> way = piece_probe(known_, inferers_, op).check(along);
      // A window may fail on an empty piece.
      if (!way || (along.kind.overhangs && !proved(all->begin < all->end))) return std::nullopt;
      const range read = way->reads(*all);
      cut_node out{*way, clip(read, way->input_extent), clip(way->makes(read), way->output_extent)};
      if (!out.read.known() || !out.made.known() || out.made == range{0, way->output_extent}) return std::nullopt;
      if (!traits.entry->edits_pieces) return out;
      const piece_cut part{way->output_dim(), out.made};
      result<piece_edits> edits = piece_of(known_, inferers_, op, std::span(&part, 1));
      if (!edits) return std::nullopt;
      out.edits = std::move(*edits);
      return out;
    }
    return std::nullopt;
  }

  [[nodiscard]] value_id piece(value_id id, std::optional<dim_range> part) {
    const value_id stored = pieces_.contains(id) ? pieces_.at(id) : id;
    if (!part) return stored;
    const range held = held_.contains(id) ? held_.at(id) : range{0, known_[id].dims[part->dim]};
    if (held == part->part) return stored;
    return out_.slice(stored, part->dim, {part->part.begin - held.begin, part->part.end - held.begin});
  }

  void write(const node& whole_op, value_id result_id) {
    node op = whole_op;
    for (const std::string_view name : captures(op))
      is_captured_ = is_captured_ || source_.values.find(name) == result_id;
    const auto own = cuts_.find(&whole_op);
    for (std::size_t port = 0; port < op.inputs.size(); ++port) {
      const std::optional<std::size_t> dim = own != cuts_.end() ? own->second.way.input_dim(port) : std::nullopt;
      op.inputs[port] = piece(op.inputs[port], dim ? std::optional(dim_range{*dim, own->second.read}) : std::nullopt);
    }
    for (value_id& output : op.outputs) {
      if (output == value_id::none || (own == cuts_.end() && output != result_id)) continue;
      if (own != cuts_.end()) held_.emplace(output, own->second.made);
      const value_id part = pieces_[output] = out_.fresh(concat({source_.values.name(output), "/part"}));
      output = part;
    }
    if (is_formula_node(known_, whole_op) && held_.contains(whole_op.inputs[0])) {
      const fact& sizes = known_[whole_op.outputs[0]];
      std::vector<expr> listed;
      for (const element size : sizes.value) listed.push_back(size.integer());
      emit_into<onnx::Identity>(out_, op.outputs,
                                {sizes.dims.empty() ? out_.scalar(listed[0]) : out_.integers(listed)});
    } else {
      out_.insert(own != cuts_.end() && own->second.edits ? out_.edited(std::move(op), *own->second.edits)
                                                          : std::move(op));
    }
  }

  const analysis& known_;
  const graph& source_;
  const slicing_table& inferers_;
  graph_writer out_;
  std::unordered_map<value_id, std::optional<dim_range>> wanted_;
  std::unordered_map<const node*, cut_node> cuts_;
  std::unordered_map<value_id, value_id> pieces_;
  std::unordered_map<value_id, range> held_;
  bool is_captured_ = false;
};

}  // namespace detail

GRAFT_INLINE result<model> with_output_part(model source, const inference_table& rules, const slicing_table& inferers,
                                            const rewrite_set& rewrites, const output_part& wanted) {
  if (std::ranges::count(source.main.outputs, source.main.values.find(wanted.output), &declaration::value) == 0)
    return failure(error_kind::request, {"the model has no output ", quote(wanted.output)});
  result<detail::piece_source> prepared = detail::prepare_pieces(std::move(source), rules, {});
  if (!prepared) return prepared.error();
  if (const result<> made = detail::make_plain(*prepared, rewrites); !made) return made.error();
  result<model> out = detail::part_writer(*prepared->plain.known, inferers).run(wanted);
  if (!out) return out;
  set_assumptions(*out, prepared->plain.assumptions);
  mend_references(*out, prepared->origin.source());
  return simplify(std::move(*out), rules, rewrites, {.weights = weight_folding::never});
}

}  // namespace graft
