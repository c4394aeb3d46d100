#pragma once

#include <graft/define/copier.hpp>
#include <graft/define/define.hpp>
#include <graft/define/formulas.hpp>
#include <graft/define/tables.hpp>
#include <graft/fuse/program.hpp>
#include <graft/ir/order.hpp>

namespace graft {

GRAFT_INLINE scalar load_of(buffer_id source, dtype type, std::vector<expr> position) {
  return scalar(scalar_parts{
      .kind = scalar_kind::load, .type = type, .indices = std::move(position), .source = to_index(source)});
}

GRAFT_INLINE std::vector<expr> buffer::strides() const {
  std::vector<expr> out(dims.size());
  expr stride = 1;
  for (std::size_t place = dims.size(); place-- > 0;) {
    const std::size_t dim = layout.empty() ? place : layout[place];
    out[dim] = stride;
    stride *= dims[dim];
  }
  return out;
}

GRAFT_INLINE buffer_id loop_program::add(buffer made) {
  buffers.push_back(std::move(made));
  return static_cast<buffer_id>(buffers.size() - 1);
}

namespace detail {

[[nodiscard]] inline bool is_unit(expr index) { return identical(extent_of(index), 1); }

/// A reduction without its loops of one turn.
[[nodiscard]] inline scalar without_unit_loops(scalar_parts parts) {
  for (const expr index : parts.indices) {
    if (!is_unit(index) || parts.how >= reducer::place_of_max) continue;
    parts.operands[0] = substituted(parts.operands[0], index, 0);
    parts.when = condition(substitute(parts.when.form(), index, 0));
  }
  if (parts.how < reducer::place_of_max) std::erase_if(parts.indices, is_unit);
  return parts.indices.empty() && proved(parts.when) ? parts.operands[0] : fold_part(std::move(parts));
}

}  // namespace detail

/// Its indices are numbered anew, so equal steps have equal trees.
GRAFT_INLINE loop_step loop_program::tidied(node_id node, buffer_id output, const tensor_stage& body,
                                            std::size_t levels) const {
  defined_tensor into{.symbols = symbols_};
  std::vector<expr> indices, position;
  for (const expr dim : (*this)[output].dims) {
    indices.push_back(symbols_->index(into.levels++, dim));
    position.push_back(identical(dim, 1) ? 0 : indices.back());
  }
  const auto fold = [](scalar_parts parts) { return fold_part(std::move(parts)); };
  const auto tidy = [&](scalar_parts parts) {
    if (parts.kind == scalar_kind::reduction) return detail::without_unit_loops(std::move(parts));
    const auto found = parts.kind == scalar_kind::load ? formulas_.find(source_of(parts)) : formulas_.end();
    return found != formulas_.end() ? tree_copier(into, fold).element_at(found->second, parts.indices)
                                    : fold(std::move(parts));
  };
  loop_step out{node, {}, {output}, {indices, tree_copier(into, tidy).element_at(body, position)}, into.levels};
  if (!out.body.element.known()) out = {node, {}, {output}, body, levels};
  for (const scalar_parts* parts : parts_of(out.body.element))
    if (parts->kind == scalar_kind::load && std::ranges::count(out.reads, source_of(*parts)) == 0)
      out.reads.push_back(source_of(*parts));
  return out;
}

GRAFT_INLINE void loop_program::keep(loop_step step) {
  if (decompose(step.body.element).operands.empty() && step.reads.empty()) formulas_.emplace(step.writes[0], step.body);
  if (!add_running_total(step)) steps.push_back(std::move(step));
}

GRAFT_INLINE void loop_program::add_step(node_id node, buffer_id output, const tensor_stage& body, std::size_t levels) {
  keep(tidied(node, output, body, levels));
}

/// A sum whose length follows the position would take quadratic time, so it is read from a recurrence.
GRAFT_INLINE bool loop_program::add_running_total(const loop_step& step) {
  const scalar_parts& total = decompose(step.body.element);
  if (total.kind != scalar_kind::reduction || total.how > reducer::product || total.indices.size() != 1 ||
      !proved(total.when) || std::ranges::count(step.reads, step.writes[0]) > 0)
    return false;
  const expr length = extent_of(total.indices[0]);
  const std::vector<expr> moving = indices_in(length);
  if (moving.size() != 1 || (has_index(length - moving[0]) && has_index(length + moving[0])) ||
      is_among(moving[0], free_indices(total.operands[0]).at(&decompose(total.operands[0]))))
    return false;
  const std::vector<expr>& own = step.body.indices;
  const auto dim = to_index(std::ranges::find_if(own, is_formula(moving[0])) - own.begin());

  buffer partial{total.type, (*this)[step.writes[0]].dims, buffer_role::intermediate,
                 (*this)[step.writes[0]].name + ".running"};
  partial.dims[dim] = max(substitute(length, moving[0], has_index(length + moving[0]) ? partial.dims[dim] - 1 : 0), 0);
  const buffer_id running = add(partial);
  const expr place = symbols_->index(step.levels, partial.dims[dim]);
  const auto with = [&](expr position) {
    std::vector<expr> out = own;
    out[dim] = position;
    return out;
  };
  const bool sums = total.how == reducer::sum;
  const auto total_of = [&](expr count) {
    return where(count > 0, load_of(running, total.type, with(count - 1)), scalar_of(sums ? 0 : 1, total.type));
  };
  const scalar next = scalar::of(sums ? scalar_function::add : scalar_function::multiply, total_of(place),
                                 substituted(total.operands[0], total.indices[0], place));
  add_step(step.node, running, {with(place), next}, step.levels + 1);
  add_step(step.node, step.writes[0], {own, total_of(length)}, step.levels);
  return true;
}

GRAFT_INLINE void loop_program::add_definition(node_id node, const defined_tensor& defined,
                                               std::span<const buffer_id> ports, buffer_id output) {
  std::vector<buffer_id> stages(defined.stages.size(), buffer_id::none);
  const auto step_for = [&](std::size_t number, buffer_id into) {
    stages[number] = into;
    const scalar element = rebuilt(defined.stages[number].element, [&](const scalar& value) {
      const scalar_parts& parts = decompose(value);
      if (parts.kind != scalar_kind::load && parts.kind != scalar_kind::recall) return value;
      return load_of(parts.kind == scalar_kind::load ? ports[parts.source] : stages[parts.source], parts.type,
                     parts.indices);
    });
    return tidied(node, into, {defined.stages[number].indices, element}, defined.levels);
  };
  const auto add_stage = [&](const auto& self, std::size_t number) -> void {
    const tensor_stage& one = defined.stages[number];
    buffer made{one.element.type(), {}, buffer_role::intermediate, concat({(*this)[output].name, ".stage", number})};
    for (const expr index : one.indices) made.dims.push_back(extent_of(index));
    const buffer_id own = stages[number] = number == 0 ? output : add(made);
    for (const scalar_parts* parts : parts_of(one.element))
      if (parts->kind == scalar_kind::recall && stages[parts->source] == buffer_id::none) self(self, parts->source);
    for (auto other = steps.rbegin(); number != 0 && other != steps.rend() && other->node == node; ++other)
      if (identical((*this)[other->writes[0]].dims, made.dims) &&
          is_same_tree(step_for(number, other->writes[0]).body.element, other->body.element))
        return;
    keep(step_for(number, own));
  };
  add_stage(add_stage, 0);
}

GRAFT_INLINE void loop_program::add_kernel(node_id node, std::vector<buffer_id> reads, std::vector<buffer_id> writes,
                                           std::string obstacle) {
  steps.push_back({node, std::move(reads), std::move(writes), {}, 0, std::move(obstacle)});
}

namespace detail {

class program_reader {
 public:
  explicit program_reader(const analysis& known)
      : known_(known), source_(known.source().main), out_(known.space().symbols), is_made_(source_.values.size()) {
    for (std::size_t k = 0; k < source_.values.size(); ++k) {
      const fact about = known.space().refreshed(known[static_cast<value_id>(k)]);
      buffer made{about.type, {about.dims.begin(), about.dims.end()}};
      made.name = source_.values.name(static_cast<value_id>(k));
      if (about.kind != value_kind::tensor || !is_exact(about)) made.dims = {expr()};
      out_.add(std::move(made));
    }
  }

  [[nodiscard]] loop_program run(function_ref<bool(node_id)> claims) && {
    for (const declaration& input : source_.inputs) {
      if (input.value == value_id::none || known_[input.value].constant != nullptr) continue;
      out_.inputs.push_back(buffer_of(input.value));
      out_[out_.inputs.back()].role = buffer_role::input;
      is_made_[to_index(input.value)] = true;
    }
    for (const initializer& weight : source_.initializers) add_known(node_id::none, weight.value);
    for (const node_id id : known_.order()) add_node(id, claims(id));
    for (const declaration& output : source_.outputs)
      if (output.value != value_id::none) add_output(buffer_of(output.value));
    return std::move(out_);
  }

 private:
  [[nodiscard]] static buffer_id buffer_of(value_id id) { return static_cast<buffer_id>(id); }

  [[nodiscard]] static std::vector<buffer_id> buffers_of(const value_list& values) {
    std::vector<buffer_id> out(values.size());
    std::ranges::transform(values, out.begin(), buffer_of);
    return out;
  }

  [[nodiscard]] std::vector<expr> indices_of(buffer_id id) const {
    std::vector<expr> out;
    for (const expr dim : out_[id].dims) out.push_back(out_.symbols().index(out.size(), dim));
    return out;
  }

  /// A value whose elements inference knows needs no definition. Sizes and single numbers become formulas.
  void add_known(node_id node, value_id id) {
    if (id == value_id::none || is_made_[to_index(id)] || !is_exact(known_[id])) return;
    fact about = known_.space().refreshed(known_[id]);
    if (about.count() == 1 || is_integer(about.type)) about = known_.space().with_value(about);
    const std::optional<std::vector<std::int64_t>> dims = constant_dims(about);
    if (!dims || about.kind != value_kind::tensor) return;
    const std::optional<tensor> data = about.constant != nullptr && about.constant->dims == *dims ? *about.constant
                                       : about.has_value ? encode_elements(about.type, *dims, about.value)
                                                         : std::nullopt;
    const std::vector<expr> indices = indices_of(buffer_of(id));
    const bool may_be_formula = about.has_value && (!data || about.count() == 1 || is_integer(about.type));
    const scalar formula = may_be_formula ? table_formula(about, indices) : scalar();
    if (formula.known() && (!data || decompose(formula).operands.empty())) {
      out_.add_step(node, buffer_of(id), {indices, formula}, indices.size());
    } else if (data) {
      out_[buffer_of(id)].role = buffer_role::constant;
      out_[buffer_of(id)].data = *data;
    } else {
      return;
    }
    is_made_[to_index(id)] = true;
  }

  [[nodiscard]] bool is_sized(buffer_id id) const { return std::ranges::all_of(out_[id].dims, &expr::known); }

  [[nodiscard]] bool is_sized(const node& op, std::size_t port, const defined_tensor& defined) const {
    for (std::size_t k = 0; k < defined.loaded.size(); ++k)
      if (defined.loaded[k] && !is_sized(buffer_of(op.inputs[k]))) return false;
    return is_sized(buffer_of(op.outputs[port]));
  }

  void add_node(node_id id, bool is_claimed) {
    const node& op = source_.nodes[to_index(id)];
    std::vector<buffer_id> writes;
    std::vector<defined_tensor> definitions;
    std::string obstacle;
    for (std::size_t port = 0; port < op.outputs.size(); ++port) {
      const value_id output = op.outputs[port];
      if (!is_claimed) add_known(id, output);
      const bool is_wanted = output != value_id::none && !is_made_[to_index(output)];
      writes.push_back(is_wanted ? buffer_of(output) : buffer_id::none);
      definitions.emplace_back();
      if (!is_wanted || is_claimed || !obstacle.empty()) continue;
      result<defined_tensor> defined = definition_of(known_, op, port);
      if (defined && !is_sized(op, port, *defined))
        defined = failure_at(source_, op, {" has a tensor of unknown dims"});
      if (defined)
        definitions.back() = std::move(*defined);
      else
        obstacle = defined.error().message;
    }
    if (is_claimed || !obstacle.empty())
      return out_.add_kernel(id, buffers_of(captures(op).empty() ? op.inputs : values_read(source_, op)), writes,
                             obstacle);
    for (std::size_t port = 0; port < writes.size(); ++port)
      if (writes[port] != buffer_id::none)
        out_.add_definition(id, definitions[port], buffers_of(op.inputs), writes[port]);
  }

  /// An input, a constant or another output is copied.
  void add_output(buffer_id id) {
    buffer_id own = id;
    if (out_[id].role != buffer_role::intermediate) {
      own = out_.add({out_[id].type, out_[id].dims, buffer_role::intermediate, out_[id].name});
      const std::vector<expr> indices = indices_of(id);
      if (is_sized(id))
        out_.add_step(node_id::none, own, {indices, load_of(id, out_[id].type, indices)}, indices.size());
      else
        out_.add_kernel(node_id::none, {id}, {own}, concat({"the output ", quote(out_[id].name), " has unknown dims"}));
    }
    out_[own].role = buffer_role::output;
    out_.outputs.push_back(own);
  }

  const analysis& known_;
  const graph& source_;
  loop_program out_;
  std::vector<bool> is_made_;  // by value
};

}  // namespace detail

GRAFT_INLINE loop_program program_of(const analysis& known, function_ref<bool(node_id)> claims) {
  return detail::program_reader(known).run(claims);
}

}  // namespace graft
