// The memory, the symbols, the guards and the warnings of one analysis.
#pragma once

#include <graft/expr/assume.hpp>
#include <graft/infer/fact.hpp>
#include <graft/ir/attribute.hpp>
#include <map>

namespace graft {

/// The largest tensors whose elements are followed.
struct value_limits {
  std::size_t rank = 8;
  std::size_t elements = 1024;
};

/// A condition that the model needs in order to run.
struct guard {
  condition holds;
  std::string node{};       // which imposes it, as messages name it
  std::string node_name{};  // the same, as `error::node` names it
};

/// What formulas are wanted for, which decides what they may take for granted.
enum class analysis_purpose : std::uint8_t {
  /// For a reader. Input sizes are positive unless they belong to a cache, and float32 may be presumed not to round.
  report,
  /// For finding the input sizes that can be 0 while the model runs. Otherwise as `rewrite`.
  probe,
  /// For a rewrite. Each dim of an input is a symbol of its own, the only presumption is that integers do not wrap, and
  /// what runtimes disagree on is unknown.
  rewrite
};

/// The symbols and the memory that facts point into, and the guards and warnings that rules leave behind.
class workspace {
 public:
  workspace();
  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;
  ~workspace();

  arena symbols;
  value_limits limits;
  std::vector<guard> guards;
  std::vector<std::string> warnings;

  [[nodiscard]] analysis_purpose purpose() const { return purpose_; }
  void set_purpose(analysis_purpose wanted);

  /// About how much memory the facts and formulas take, which is also a measure of the work that went into them.
  [[nodiscard]] std::size_t bytes_used() const { return memory_.size() + symbols.size() * sizeof(detail::expr_node); }

  /// Whether a sequence may have a fact for each of its items. Each edit copies them all, so long ones share a budget.
  [[nodiscard]] bool may_list(std::size_t items);

  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::span<T> make(std::size_t count) {
    return memory_.make<T>(count);
  }
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::span<T> keep(std::span<const T> items) {
    return memory_.copy(items);
  }

  /// `inferred`, with a copy of each of its lists that lies outside this workspace.
  [[nodiscard]] fact adopted(const fact& inferred);

  /// Keeps the tensors of these attributes alive, for the facts that point to them.
  void keep_alive(const attribute_list& attributes);

  /// A state to come back to, after an edit of the host's graph or a rewrite that was only tried.
  struct checkpoint {
    std::size_t assumptions, presumptions, guards, warnings;
  };
  [[nodiscard]] checkpoint mark() const;
  /// Withdraws every assumption, presumption, guard and warning since `to`. Later checkpoints are spent. Facts stay
  /// readable, but those made since may rest on what was withdrawn.
  void roll_back(const checkpoint& to);

  /// A symbol that stands for no other size, named `hint` and a number.
  [[nodiscard]] expr fresh(std::string_view hint, symbol_origin origin, interval range = {0, int64_max});

  [[nodiscard]] fact tensor_of(dtype type, const shape& dims);

  [[nodiscard]] fact tensor_of(dtype type, const shape& dims, std::span<const element> elements);

  /// `data` must outlive the fact. Only what is likely to be a size is read now; `with_value` reads the rest.
  [[nodiscard]] fact constant_of(const tensor& data);

  /// The number of elements, if a tensor of these dims is small enough to have a value.
  [[nodiscard]] std::optional<std::size_t> small_count(std::span<const expr> dims) const;

  /// `inferred` with the elements of its constant, if it has a small one.
  [[nodiscard]] fact with_value(fact inferred);

  /// `inferred` in the light of what is assumed now. It allocates only if something changes.
  [[nodiscard]] fact refreshed(fact inferred) {
    refresh(inferred);
    return inferred;
  }
  void refresh(fact& inferred);

  /// Input symbols that were taken to be positive, but that a rule has since allowed to be 0.
  std::vector<expr> may_be_zero;
  /// Whether some rule has left out a guard that only a probe gets.
  bool has_spared_guard = false;

  [[nodiscard]] std::uint32_t next_serial() { return ++serials_; }
  /// How many elements of a mask are set, by the mask's serial.
  std::map<std::uint32_t, expr> true_counts;
  /// How a sequence that does not list its items was cut from a tensor, by the address of the fact that covers them.
  struct chunks {
    std::size_t axis;
    expr total, width;
  };
  std::map<const fact*, chunks> cuts;

 private:
  [[nodiscard]] static bool is_symbolic(expr e) { return e.node() != nullptr; }
  [[nodiscard]] static bool is_symbolic(element e) { return is_symbolic(e.integer()); }

  template <class T> void refresh(std::span<const T>& items) {
    std::span<T> changed;
    for (std::size_t k = 0; k < items.size(); ++k) {
      if (!is_symbolic(items[k])) continue;
      const T simpler = simplified(items[k]);
      if (identical(simpler, items[k]) || !simpler.known()) continue;
      if (changed.empty()) changed = keep(items);
      changed[k] = simpler;
    }
    if (!changed.empty()) items = changed;
  }

  detail::pool memory_;
  std::array<std::size_t, 3> next_number_{};
  std::vector<attribute_value> kept_;
  std::size_t listed_items_ = 0;
  std::uint32_t serials_ = 0;
  analysis_purpose purpose_ = analysis_purpose::report;
};

/// Undoes, when it ends, all that calls have left in a workspace since it began: guards, warnings and assumptions.
/// The facts that they made stay valid.
class trial_scope {
 public:
  explicit trial_scope(workspace& space)
      : space_(space), assumptions_(space.symbols), guards_(space.guards.size()), warnings_(space.warnings.size()) {}
  trial_scope(const trial_scope&) = delete;
  trial_scope& operator=(const trial_scope&) = delete;
  ~trial_scope();

  /// Spares the warnings so far.
  void keep_warnings() { warnings_ = space_.warnings.size(); }

 private:
  workspace& space_;
  arena::scope assumptions_;
  std::size_t guards_, warnings_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/workspace.ipp>
#endif
