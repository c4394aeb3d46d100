// What a definition reads: each load with its position, and what holds wherever it is chosen.
#pragma once

#include <cmath>
#include <deque>
#include <graft/define/stages.hpp>
#include <graft/slice/axis.hpp>
#include <set>

namespace graft::detail {

/// One dim of one load.
struct dim_access {
  expr position;
  /// The position before it was held at the edge, mirrored, or set to 0 for a dim that broadcasts.
  expr unfolded;
  const window_note* window = nullptr;
  /// What it sees where the unfolded position lies outside the input. Nothing if the definition does not test that.
  std::optional<border> outside{};
  bool reads_all = false;
};

/// What two reads both see.
[[nodiscard]] inline std::optional<border> merged(std::optional<border> a, std::optional<border> b) {
  if (!a || !b) return a ? a : b;
  border out = a->sees == b->sees && a->filler == b->filler ? *a : border{};
  out.mirrors = std::max(a->mirrors, b->mirrors);
  return out;
}

struct input_read {
  std::vector<dim_access> dims;
  std::vector<condition> narrowing;  // all that holds here, but for the tests that only keep it inside its input
};

/// It refers to the definition.
class tree_reads {
 public:
  tree_reads(defined_tensor& defined, std::span<const fact> inputs)
      : root(without_stages(defined, 0, defined.indices())),
        by_port(inputs.size()),
        defined_(defined),
        inputs_(inputs) {
    visit(root, nullptr);
    for (const test& asked : tests_) {
      // A test is a border if all of it is one on either side.
      const auto is_border = [](const guard& side) { return !side.conjuncts.empty() && side.unmatched.empty(); };
      if (std::ranges::any_of(asked.sides, is_border)) continue;
      for (const condition part : asked.sides[0].unmatched) numbers.push_back(part.form());
    }
  }

  scalar root;
  std::vector<std::vector<input_read>> by_port;
  /// The formulas that are computed with or tested, other than positions and borders.
  std::vector<expr> numbers;
  /// The reductions and lookups, each before those inside it.
  std::vector<const scalar_parts*> binders;

 private:
  /// One side of a test on the indices.
  struct guard {
    std::vector<condition> conjuncts{}, unmatched{};
    const scalar_parts* owner = nullptr;  // the choice or the reduction
    std::size_t branch = 0;               // which operand of it this side is
    bool feeds_maximum = false;
    guard* outer = nullptr;
  };
  struct test {
    std::array<guard, 2> sides;
  };

  void visit(const scalar& value, guard* inside, bool feeds_maximum = false) {
    const scalar_parts& parts = decompose(value);
    if (!seen_.emplace(&parts, inside).second) return;
    if (parts.kind == scalar_kind::formula && has_index(parts.formula)) numbers.push_back(parts.formula);
    if (parts.kind == scalar_kind::load) return add_read(parts, inside);
    if (binds_indices(parts.kind) && bound_.insert(&parts).second) binders.push_back(&parts);

    const auto side = [&](condition holds, std::size_t branch) {
      return guard{conjuncts_of(holds), conjuncts_of(holds), &parts, branch, feeds_maximum, inside};
    };
    const bool takes_maximum =
        parts.kind == scalar_kind::reduction ? parts.how == reducer::max : applies(value, scalar_function::max);
    if (parts.kind == scalar_kind::choice && decompose(parts.operands[0]).kind == scalar_kind::formula) {
      const condition holds(decompose(parts.operands[0]).formula);
      test& added = tests_.emplace_back(test{{side(holds, 1), side(!holds, 2)}});
      for (guard& one : added.sides) visit(parts.operands[one.branch], &one);
    } else if (!proved(parts.when)) {
      visit(parts.operands[0], tests_.emplace_back(test{{side(parts.when, 0), {}}}).sides.data(), takes_maximum);
    } else {
      for (const scalar& operand : parts.operands) visit(operand, inside, takes_maximum);
    }
  }

  void add_read(const scalar_parts& load, guard* inside) {
    input_read& read = by_port[load.source].emplace_back();
    const std::span<const expr> extents = inputs_[load.source].dims;
    for (std::size_t dim = 0; dim < extents.size(); ++dim)
      read.dims.push_back(access_to(load.indices[dim], extents[dim]));
    for (guard* around = inside; around != nullptr; around = around->outer) {
      for (const condition part : around->conjuncts) {
        bool is_border = false;
        for (std::size_t dim = 0; dim < extents.size(); ++dim) {
          if (!keeps_inside(part, read.dims[dim], extents[dim])) continue;
          is_border = true;
          read.dims[dim].outside = merged(read.dims[dim].outside, seen_past(*around, load));
        }
        if (is_border)
          std::erase(around->unmatched, part);
        else
          read.narrowing.push_back(part);
      }
    }
  }

  [[nodiscard]] dim_access access_to(expr position, expr extent) const {
    if (!has_index(position) || is_index(position)) return {position, position};
    for (const window_note& note : defined_.windows)
      if (identical(note.position, position)) return {position, position, &note};
    for (const reflection_note& note : defined_.reflections) {
      const border mirror{.sees = border::kind::reflection,
                          .mirrors = note.may_repeat ? border::mirroring::repeatedly : border::mirroring::once};
      if (identical(note.position, position) && !identical(note.unfolded, position))
        return {position, note.unfolded, nullptr, mirror, note.may_repeat};
    }
    if (position.node()->branches == 0) return {position, position};
    for (const expr index : indices_in(position))
      if (identical(position, select(extent == 1, 0, index))) return {position, index};
    const expr unfolded = unclamped(position, extent);
    return {position, unfolded, nullptr,
            identical(unfolded, position) ? std::nullopt : std::optional(border{border::kind::edge})};
  }

  /// `p` for `clamp(p, 0, extent - 1)`, or for one side of that.
  [[nodiscard]] static expr unclamped(expr position, expr extent) {
    const expr_node* atom = terms_of(position).size() == 1 ? terms_of(position)[0].factor : nullptr;
    if (atom != position.node() || atom == nullptr || atom->operands.size() != 2) return position;
    const expr end = atom->kind == expr_kind::max ? 0 : atom->kind == expr_kind::min ? extent - 1 : expr();
    for (const std::size_t k : {0U, 1U})
      if (identical(atom->operands[k] + position.offset(), end))
        return unclamped(atom->operands[1 - k] + position.offset(), extent);
    return position;
  }

  [[nodiscard]] static bool keeps_inside(condition part, const dim_access& access, expr extent) {
    if (!has_index(access.position) || !has_index(part.form())) return false;
    const auto is_among = [&](condition whole) { return std::ranges::count(conjuncts_of(whole), part) > 0; };
    return access.window != nullptr ? is_among(access.window->exists)
                                    : is_among(access.position >= 0) || is_among(access.position < extent);
  }

  /// Whether a value is 0 where this load is.
  [[nodiscard]] static bool vanishes_with(const scalar& value, const scalar_parts& load) {
    const scalar_parts& parts = decompose(uncast(value));
    if (applies(uncast(value), scalar_function::multiply))
      return vanishes_with(parts.operands[0], load) || vanishes_with(parts.operands[1], load);
    const bool keeps_zero = applies(uncast(value), scalar_function::abs) ||
                            (applies(uncast(value), scalar_function::power) && literal_of(parts.operands[1]) > 0);
    return &parts == &load || (keeps_zero && vanishes_with(parts.operands[0], load));
  }

  /// With what the input would have to be padded, so that the test is not needed.
  [[nodiscard]] border seen_past(const guard& side, const scalar_parts& load) const {
    const scalar& chosen = side.owner->operands[side.branch];
    const bool is_bare = &decompose(uncast(chosen)) == &load;
    if (side.owner->kind == scalar_kind::reduction) {
      if (side.owner->how == reducer::sum && vanishes_with(chosen, load)) return {border::kind::constant};
      if (side.owner->how == reducer::max && is_bare) return {border::kind::lowest};
      const bool is_mean = side.owner->how == reducer::mean && is_bare && side.owner == &decompose(root);
      return {is_mean ? border::kind::skipped : border::kind::unstated};
    }
    const scalar& otherwise = side.owner->operands[3 - side.branch];
    const scalar_parts& filler = decompose(otherwise);
    if (literal_of(otherwise) == 0 && vanishes_with(chosen, load)) return {border::kind::constant};
    if (is_bare && side.feeds_maximum && literal_of(otherwise) == -HUGE_VAL) return {border::kind::lowest};
    if (&decompose(chosen) == &load && filler.kind == scalar_kind::load && inputs_[filler.source].count() == 1)
      return {border::kind::constant, filler.source};
    return {};
  }

  const defined_tensor& defined_;
  std::span<const fact> inputs_;
  std::deque<test> tests_;
  std::set<std::pair<const scalar_parts*, const guard*>> seen_;
  std::unordered_set<const scalar_parts*> bound_;
};

/// A definition together with what it reads.
struct definition_reads {
  definition_reads(defined_tensor given, const call& state) : defined(std::move(given)), reads(defined, state.inputs) {}
  definition_reads(const definition_reads&) = delete;
  definition_reads& operator=(const definition_reads&) = delete;
  ~definition_reads() = default;

  defined_tensor defined;
  tree_reads reads;
};

}  // namespace graft::detail
