// Writing the values of one attention for the queries and the keys of a step.
#pragma once

#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/slice/cuttable.hpp>
#include <graft/stream/detail/roles.hpp>
#include <graft/stream/rule.hpp>

namespace graft::detail {

/// The part of a value that a step needs. It is a formula, a signal, or the result of a node; or else it has no time.
struct block {
  value_id value = value_id::none;
  time_roles roles{};
  const defined_tensor* formula = nullptr;
  std::optional<streamed_value> signal{};
  const node* op = nullptr;
  std::map<std::size_t, std::size_t> inputs{};  // by port, an earlier block
  std::vector<std::size_t> sizes{};             // the ports that depend on the length, and that it does not load
  /// What this input has to hold at a key outside the signal.
  struct filler {
    std::size_t port;
    double number;
  };
  std::optional<filler> filled{};
};

struct attention_plan {
  expr length{};
  std::int64_t chunk = 1;
  std::vector<block> blocks{};
  moving_range queries{}, keys{};
  bool grows = false;       // `keys` are then the new ones, which follow all earlier ones
  bool passes_end = false;  // whether a query inside the signal may meet a key past its end
};

/// Whether a tree only has formulas, literals and choices, none of which depends on the length of the whole.
[[nodiscard]] inline bool is_plain_formula(const scalar& element, expr time) {
  return std::ranges::all_of(parts_of(element), [&](const scalar_parts* one) {
    const bool is_leaf =
        one->kind == scalar_kind::number || (one->kind == scalar_kind::formula && is_computable(one->formula));
    return one->kind == scalar_kind::choice ? one->type != dtype::boolean
                                            : is_leaf && !mentions(simplified(one->formula), time);
  });
}

class block_writer {
 public:
  block_writer(const analysis& known, const slicing_table& inferers, stream_writer& out)
      : known_(known), inferers_(inferers), out_(out) {}

  result<value_id> write(const attention_plan& plan, std::size_t last) {
    plan_ = &plan;
    // The first cache tells how many keys there are.
    for (const block& one : plan.blocks)
      if (plan.grows && one.signal && one.roles.begin()->second == time_role::key) (void)written(one);
    for (const block& one : plan.blocks) (void)written(one);
    return fault_ ? result<value_id>(written(plan.blocks[last])) : std::exchange(fault_, {}).error();
  }

 private:
  [[nodiscard]] range range_of(time_role role) const {
    const moving_range part = role == time_role::query ? plan_->queries : plan_->keys;
    const expr count = out_.stretched(plan_->chunk, part.count), first = out_.step() * plan_->chunk + part.first;
    return role == time_role::key && plan_->grows ? range{part.first, part.first + out_.past(plan_->chunk) + count}
                                                  : range{first, first + count};
  }

  [[nodiscard]] shape dims_of(const block& one) const {
    shape dims = known_[one.value].dims;
    for (expr& size : dims) size = simplified(size);
    for (const auto& [dim, role] : one.roles) dims[dim] = range_of(role).size();
    return dims;
  }

  /// A list as a tensor that lies along one dim.
  [[nodiscard]] value_id along(value_id list, std::size_t dim, std::size_t rank) {
    return emit<onnx::Reshape>(out_, {list, out_.integers(math::with(shape::filled(rank, 1), dim, -1))});
  }

  [[nodiscard]] value_id positions(time_role role) {
    const range part = range_of(role);
    return emit<onnx::Add>(out_, {out_.counting(part.size()), out_.integers({part.begin})});
  }

  /// Layers with the same ranges share a block, as they do their mask.
  [[nodiscard]] value_id written(const block& one) {
    if (one.roles.empty()) return one.value;
    const std::array where{plan_->queries.first, plan_->keys.first, plan_->keys.count,
                           plan_->grows ? 1 : std::int64_t{0}};
    const auto [entry, is_new] = written_.try_emplace({one.value, one.roles, where});
    if (!is_new) return entry->second;
    if (one.formula != nullptr) return entry->second = of_formula(one);
    if (!one.signal) return entry->second = of_node(one);
    if (one.roles.begin()->second == time_role::query) return entry->second = one.signal->read(plan_->queries);
    return entry->second =
               plan_->grows ? out_.with_all_earlier(*one.signal, plan_->keys) : one.signal->read(plan_->keys);
  }

  [[nodiscard]] value_id literal(double number, dtype type) {
    return emit_cast(out_, out_.constant(make_scalar(number)), type);
  }

  /// A position outside the signal takes the nearest one, since its formula may pick from a table.
  [[nodiscard]] value_id of_formula(const block& one) {
    const std::vector<expr>& indices = one.formula->indices();
    std::unordered_map<expr, value_id> values;
    const std::function<value_id(expr)> value_of = [&](expr formula) {
      if (!has_index(formula)) return out_.integers({formula});
      if (const auto found = values.find(formula); found != values.end()) return found->second;
      if (!is_index(formula)) return values[formula] = formula_emitter(out_, value_of)(formula);
      const auto dim = to_index(std::ranges::find_if(indices, is_formula(formula)) - indices.begin());
      if (!one.roles.contains(dim))
        return values[formula] = along(out_.counting(simplified(extent_of(formula))), dim, indices.size());
      const time_role role = one.roles.at(dim);
      const bool starts_early = (role == time_role::query ? plan_->queries : plan_->keys).first < 0;
      const std::int64_t longest = bounds(plan_->length).hi;
      const value_id inside = out_.clamped(positions(role), starts_early ? 0 : int64_min,
                                           longest < limits::float_size ? longest - 1 : int64_max);
      return values[formula] = along(inside, dim, indices.size());
    };
    const auto element = [&](const auto& self, const scalar& value) -> value_id {
      const scalar_parts& parts = decompose(value);
      if (const std::optional<double> number = parts.type != dtype::int64 ? literal_of(value) : std::nullopt)
        return literal(*number, parts.type);
      if (parts.kind == scalar_kind::formula) return emit_cast(out_, value_of(parts.formula), parts.type);
      const value_id test = self(self, parts.operands[0]), if_true = self(self, parts.operands[1]);
      return out_.chosen(test, if_true, self(self, parts.operands[2]), parts.type);
    };
    const value_id compact = element(element, one.formula->element());
    return emit<onnx::Expand>(out_, {compact, out_.integers(dims_of(one))});
  }

  [[nodiscard]] value_id without_outer_keys(const block& input, double filler) {
    const value_id all = written(input);
    if (plan_->keys.first >= 0 && !plan_->passes_end) return all;
    const value_id keys = positions(time_role::key);
    value_id inside = emit<onnx::Greater>(out_, {keys, out_.integers({-1})});
    if (plan_->passes_end)
      inside = emit<onnx::And>(out_, {inside, emit<onnx::Less>(out_, {keys, out_.integers({plan_->length})})});
    const fact& whole = known_[input.value];
    const std::size_t dim = std::ranges::find(input.roles, time_role::key, &time_roles::value_type::second)->first;
    return out_.chosen(along(inside, dim, whole.dims.size()), all, literal(filler, whole.type), whole.type);
  }

  [[nodiscard]] value_id of_node(const block& one) {
    node copy = *one.op;
    for (const auto& [port, number] : one.inputs) {
      const block& input = plan_->blocks[number];
      copy.inputs[port] =
          one.filled && one.filled->port == port ? without_outer_keys(input, one.filled->number) : written(input);
    }
    const value_id made = out_.fresh(std::string(out_.target().values.name(one.value)));
    copy.outputs = {made};
    out_.insert(out_.edited(std::move(copy), edits_of(one)));
    return made;
  }

  /// A node that is told the sizes of its output gets those of the block.
  [[nodiscard]] piece_edits edits_of(const block& one) {
    piece_edits unchanged{.attributes = one.op->attributes};
    if (one.sizes.empty()) return unchanged;
    std::vector<piece_cut> cuts;
    for (const auto& [dim, role] : one.roles) cuts.push_back({dim, range_of(role)});
    result<piece_edits> edits = piece_of(known_, inferers_, *one.op, cuts);
    const auto is_replaced = [&](std::size_t port) {
      const auto given = std::ranges::find(edits->inputs, port, &piece_edits::sizes::port);
      const auto is_free = [&](expr size) { return size.known() && !mentions(simplified(size), out_.time()); };
      return given != edits->inputs.end() ? std::ranges::all_of(given->elements, is_free)
                                          : std::ranges::count(edits->dropped_inputs, port) > 0;
    };
    if (edits && std::ranges::all_of(one.sizes, is_replaced)) return std::move(*edits);
    fault_ = failure_at(known_.source().main, *one.op,
                        {" cannot be streamed: it depends on the length of the whole signal"});
    return unchanged;
  }

  const analysis& known_;
  const slicing_table& inferers_;
  stream_writer& out_;
  const attention_plan* plan_ = nullptr;
  std::map<std::tuple<value_id, time_roles, std::array<std::int64_t, 4>>, value_id> written_;
  result<> fault_;
};

}  // namespace graft::detail
