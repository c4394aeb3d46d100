// The walk that writes each node for a batch.
//
// A value that depends on the samples keeps its rank, and holds them one after the other in one of its dims. A node
// stays as it is where it can (as_is.hpp). Any other is written out by its definition, with the sample in its
// positions.
#pragma once

#include <graft/infer/annotate.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/batch/as_is.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/rewrite/writer.hpp>
#include <graft/rewrite/written_out.hpp>
#include <graft/slice/reads.hpp>
#include <graft/support/obstacles.hpp>

namespace graft::detail::batching {

class batch_pass final : private stored_sizes {
 public:
  batch_pass(const analysis& known, const slicing_table& inferers)
      : known_(known), source_(known.source().main), inferers_(inferers), graph_(known), out_(graph_, *this) {
    std::string name = "batch";
    while (known.space().symbols.find_symbol(name).known()) name += "_";
    count_ = known.space().symbols.symbol(name, {1, std::numeric_limits<std::int32_t>::max()});
  }
  batch_pass(const batch_pass&) = delete;
  batch_pass& operator=(const batch_pass&) = delete;
  ~batch_pass() = default;

  result<model> run(const std::map<std::string, std::size_t>& along, progress_monitor* monitor) && {
    take_inputs(along);
    for (const declaration& output : source_.outputs) returned_.insert(output.value);
    obstacle_list obstacles;
    for (std::size_t k = 0; k < known_.order().size(); ++k) {
      if (const result<> goes_on = report_progress(monitor, "batching", k, known_.order().size()); !goes_on)
        return goes_on.error();
      const node& op = source_.nodes[to_index(known_.order()[k])];
      result<> taken = take_node(op);
      if (const result<> written = out_.take_outcome(); taken) taken = written;
      if (taken) continue;
      obstacles.add(printable(op.type), taken.error().message);
      obstacles.blame(node_name(source_, op));
    }
    if (const result<> clear = obstacles.verdict({"the model cannot take a batch"}); !clear) return clear.error();
    for (declaration& output : graph_.target().outputs) give_output(output);
    return std::move(graph_).finish();
  }

 private:
  [[nodiscard]] expr stored(expr size) override { return size; }
  [[nodiscard]] value_id value_of(expr symbol) override {
    return graph_.can_compute(symbol) ? graph_.scalar(symbol) : value_id::none;
  }

  [[nodiscard]] fact about(value_id id) const { return known_.space().refreshed(known_[id]); }
  [[nodiscard]] shape dims_of(value_id id) const {
    return dims_.contains(id) ? with_batch(about(id).dims, dims_.at(id), count_) : shape(about(id).dims);
  }
  [[nodiscard]] value_id operand(value_id id) const { return renamed_.contains(id) ? renamed_.at(id) : id; }

  void take_inputs(const std::map<std::string, std::size_t>& along) {
    graph_.target().value_info.clear();
    for (declaration& input : graph_.target().inputs) {
      const auto own = along.find(std::string(source_.values.name(input.value)));
      if (own == along.end() || !input.type.dims) continue;
      (*input.type.dims)[own->second] = dimension(std::string(symbol_name(count_)));
      dims_.emplace(input.value, own->second);
    }
    const auto [input, dim] = *dims_.begin();
    graph_.define_symbol(count_, out_.shared<onnx::Gather>({out_.shared<onnx::Shape>({input}), out_.number(dim)}));
  }

  void give_output(declaration& output) {
    const value_id id = output.value;
    if (renamed_.contains(id) && !dims_.contains(id)) {
      emit_into<onnx::Identity>(out_, {id}, {repeated(id, 0)});
      dims_.emplace(id, 0);
    }
    if (dims_.contains(id)) output.type = to_value_type(known_.space().tensor_of(about(id).type, dims_of(id)));
  }

  /// A value that the samples share, once for each.
  [[nodiscard]] value_id repeated(value_id id, std::size_t dim) {
    const shape dims = about(id).dims, counts = with_batch(shape::filled(dims.size(), 1), dim, count_);
    return identical(dims.value_or(dim, 1), 1) ? out_.shared<onnx::Expand>({operand(id), out_.list(counts)})
                                               : out_.shared<onnx::Tile>({operand(id), out_.list(counts)});
  }

  /// A value with its batch in this dim.
  [[nodiscard]] value_id moved(value_id id, std::size_t to) {
    const std::size_t from = dims_.at(id);
    if (from == to) return id;
    const shape dims = about(id).dims;
    const auto between = [&](std::size_t begin, std::size_t end) { return product(math::part_of(dims, begin, end)); };
    const std::size_t low = std::min(from, to), high = std::max(from, to);
    shape parted{between(0, low), count_, between(low, high), between(high, dims.size())};
    if (to < from) std::swap(parted[1], parted[2]);
    const value_id swapped =
        out_.shared<onnx::Transpose>({reshaped(id, parted, to < from ? 2 : 1)}, {{"perm", integer_list{0, 2, 1, 3}}});
    return reshaped(swapped, with_batch(dims, to, count_), to);
  }

  result<> take_node(const node& op) {
    const value_list reads = values_read(source_, op);
    const auto is_batched = [&](value_id id) { return dims_.contains(id); };
    const auto differs = [&](value_id id) { return is_batched(id) || renamed_.contains(id); };
    if (has_subgraphs(op) && std::ranges::any_of(reads, differs))
      return failure({"its subgraphs read values of single samples"});
    if (std::ranges::none_of(reads, is_batched)) return keep(op, {});
    if (!known_.operator_of(op)) return error{known_.operators().resolve(op, known_.rules()).obstacle()};
    const auto has_formulas = [&](value_id id) {
      const fact value = id != value_id::none ? about(id) : known_.space().tensor_of(dtype::int64, {});
      return value.kind == value_kind::tensor && value.ranked && std::ranges::all_of(value.dims, is_computable);
    };
    if (!std::ranges::all_of(op.outputs, has_formulas))
      return failure({"its output is no tensor that has one shape in all samples"});
    const operator_properties kind = known_.properties_of(op);
    if (kind.measuring && about(op.outputs[0]).has_value) return take_sizes(op);
    batch_dims given;
    for (std::size_t port = 0; port < op.inputs.size(); ++port)
      if (is_batched(op.inputs[port])) given.emplace(port, dims_.at(op.inputs[port]));
    if (kind.reshaping && given.size() == 1 && given.contains(0)) return take_reshape(op.inputs[0], op.outputs[0]);
    const as_is_finder finder(known_, inferers_, op, count_);
    if (std::optional<kept_node> kept = finder.find(given)) return keep(op, std::move(*kept));
    // The operator may have a dim for a batch where the first such input does not hold it.
    const std::size_t first = given.begin()->first;
    const shape dims = about(op.inputs[first]).dims;
    for (std::size_t dim = 0; dim < dims.size(); ++dim) {
      batch_dims other = given;
      other[first] = dim;
      if (std::optional<kept_node> kept = identical(dims[dim], 1) ? finder.find(other) : std::nullopt)
        return keep(op, std::move(*kept));
    }
    return write_by_definition(op, given);
  }

  result<> keep(node op, kept_node plan) {
    for (std::size_t port = 0; port < op.inputs.size(); ++port) {
      value_id& input = op.inputs[port];
      input = !plan.inputs.contains(port) ? operand(input)
              : dims_.contains(input)     ? moved(input, plan.inputs.at(port))
                                          : repeated(input, plan.inputs.at(port));
    }
    for (std::size_t port = 0; port < op.outputs.size(); ++port) {
      value_id& output = op.outputs[port];
      if (plan.outputs.contains(port))
        dims_.emplace(output, plan.outputs.at(port));
      else
        output = shared_output(output);
    }
    out_.insert(plan.edits ? graph_.edited(std::move(op), std::move(*plan.edits)) : std::move(op));
    return {};
  }

  /// An output of the model is repeated at the end, and only then gets its name.
  [[nodiscard]] value_id shared_output(value_id id) {
    if (!returned_.contains(id) || about(id).kind != value_kind::tensor || !about(id).ranked) return id;
    return renamed_[id] = out_.new_value("shared");
  }

  /// They stay those of one sample.
  result<> take_sizes(const node& op) {
    const fact made = about(op.outputs[0]);
    std::vector<expr> sizes;
    for (const element size : made.value) sizes.push_back(size.integer());
    const value_id all = made.dims.empty() ? out_.number(sizes[0]) : out_.list(sizes);
    emit_into<onnx::Identity>(out_, {shared_output(op.outputs[0])}, {all});
    return {};
  }

  /// The dims before which the others have this many positions in all.
  [[nodiscard]] static std::vector<std::size_t> dims_behind(const shape& dims, expr positions) {
    std::vector<std::size_t> out;
    for (std::size_t dim = 0; dim < std::max<std::size_t>(dims.size(), 1); ++dim)
      if (identical(product(math::part_of(dims, 0, dim)), positions)) out.push_back(dim);
    return out;
  }

  /// The batch keeps its place in the order of the elements. It comes to the front if no dim starts there.
  result<> take_reshape(value_id input, value_id output) {
    const shape from = about(input).dims, to = about(output).dims;
    const expr before = product(math::part_of(from, 0, dims_.at(input)));
    const std::vector<std::size_t> places = dims_behind(to, before);
    const value_id source = places.empty() ? moved(input, 0) : input;
    // Among dims of 1 it keeps its rank too, so that it still lies where another operand has it.
    const std::size_t rank = dims_.at(input) - dims_behind(from, before)[0];
    const std::size_t dim = dims_[output] = places.empty() ? 0 : places[std::min(rank, places.size() - 1)];
    emit_into<onnx::Identity>(out_, {output}, {reshaped(source, dims_of(output), dim)});
    return {};
  }

  [[nodiscard]] value_id reshaped(value_id source, const shape& dims, std::size_t batch_dim) {
    if (!std::ranges::all_of(dims, [](expr size) { return proved(size > 0); })) return out_.reshaped(source, dims);
    return out_.shared<onnx::Reshape>({source, out_.list(math::with(dims, batch_dim, -1))});
  }

  result<> write_by_definition(const node& op, const batch_dims& given) {
    const node_call asked(known_, op);
    if (asked.found.row.entry->define == nullptr) return failure({"it has no definition, and may mix the samples"});
    std::vector<stored_tensor> inputs;
    for (const value_id id : op.inputs) inputs.push_back({operand(id), id != value_id::none ? dims_of(id) : shape()});
    for (std::size_t port = 0; port < op.outputs.size(); ++port) {
      if (op.outputs[port] == value_id::none) continue;
      result<defined_tensor> defined = define(asked.found.row.entry->define, asked.state, port);
      if (!defined) return defined.error();
      if (!flatten(*defined)) return failure({"it is a recurrence along the dim of the batch, or is too large"});
      add_sample(*defined, asked.inputs, given);
      const result<stored_tensor> made = write_out(out_, std::move(*defined), inputs,
                                                   [](const scalar&, std::span<const expr>) { return junk_kind::any; });
      if (!made) return made.error();
      emit_into<onnx::Identity>(out_, {op.outputs[port]}, {made->value});
      dims_.emplace(op.outputs[port], 0);
    }
    return {};
  }

  /// Makes it the definition of all samples, which lie along its first dim.
  void add_sample(defined_tensor& defined, std::span<const fact> inputs, const batch_dims& given) const {
    const tensor_stage one = defined.stages[0];
    shape dims;
    for (const expr index : one.indices) dims.push_back(extent_of(index));
    std::vector<expr> indices;
    for (const expr extent : with_batch(dims, 0, count_))
      indices.push_back(defined.symbols->index(defined.levels++, extent));
    const expr row = floor_div(indices[0], dims.value_or(0, 1));
    std::vector<expr> position(indices.begin(), indices.begin() + std::ssize(dims));
    if (!position.empty()) position[0] = floor_mod(indices[0], dims[0]);
    const auto in_row = [&](scalar_parts parts) {
      if (parts.kind != scalar_kind::load || !given.contains(parts.source))
        return tree_copier::remade(std::move(parts));
      const std::size_t dim = given.at(parts.source);
      const expr extent = shape(inputs[parts.source].dims).value_or(dim, 1);
      parts.indices.resize(std::max<std::size_t>(parts.indices.size(), 1));
      parts.indices[dim] = identical(extent, 1) ? row : parts.indices[dim] + row * extent;
      return scalar(std::move(parts));
    };
    defined.stages[0] = {indices, tree_copier(defined, in_row).element_at(one, position)};
  }

  const analysis& known_;
  const graph& source_;
  const slicing_table& inferers_;
  graph_writer graph_;
  indexed_writer out_;
  expr count_;
  std::map<value_id, std::size_t> dims_;  // of the values that depend on the samples
  std::unordered_map<value_id, value_id> renamed_;
  std::unordered_set<value_id> returned_;
};

}  // namespace graft::detail::batching
