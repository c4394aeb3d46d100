#pragma once

#include <bit>
#include <graft/registry/table.hpp>

namespace graft {

/// Any number of tables, each laid over the one before. Unlike the result of `table::over`, it owns its layers.
template <class Entry> class table_stack {
 public:
  /// `owner` keeps alive what `only` points to, for a table that is made at run time.
  table_stack(const table<Entry>& only, std::shared_ptr<const void> owner = nullptr)
      : top_(std::make_shared<const layer>(layer{only, only, std::move(owner), nullptr})) {}

  /// A table of operators that are known only at run time, no two of which clash. `owner` keeps their schemas alive.
  [[nodiscard]] static table_stack of(std::vector<registration> operators, std::vector<Entry> entries,
                                      std::shared_ptr<const void> owner) {
    struct storage {
      std::vector<registration> operators;
      std::vector<Entry> entries;
      std::shared_ptr<const void> schemas;
      std::vector<std::uint16_t> slots{};
    };
    const auto kept = std::make_shared<storage>(storage{std::move(operators), std::move(entries), std::move(owner)});
    kept->slots.assign(std::bit_ceil(2 * kept->operators.size() + 1), detail::empty_slot);
    for (std::size_t k = 0; k < kept->operators.size(); ++k) {
      std::size_t at = detail::name_hash(kept->operators[k].decl->name);
      while (kept->slots[at % kept->slots.size()] != detail::empty_slot) ++at;
      kept->slots[at % kept->slots.size()] = static_cast<std::uint16_t>(k);
    }
    return {table<Entry>(kept->operators, kept->entries, kept->slots), kept};
  }

  [[nodiscard]] const table<Entry>& operator*() const { return top_->whole; }
  const table<Entry>* operator->() const { return &top_->whole; }

  /// These layers on top of those of `base`. An operator of both must be registered here as `replacing<Op>`.
  [[nodiscard]] result<table_stack> over(const table_stack& base) const {
    result<table_stack> out = top_->below ? table_stack(top_->below).over(base) : base;
    if (!out) return out;
    const result<table<Entry>> whole = top_->own.over(out->top_->whole);
    if (!whole) return whole.error();
    return table_stack(std::make_shared<const layer>(layer{top_->own, *whole, top_->owner, out->top_}));
  }

 private:
  struct layer {
    table<Entry> own, whole;  // without and with the layers below
    std::shared_ptr<const void> owner;
    std::shared_ptr<const layer> below;
  };

  explicit table_stack(std::shared_ptr<const layer> top) : top_(std::move(top)) {}

  std::shared_ptr<const layer> top_;
};

}  // namespace graft
