#pragma once

#include <bit>
#include <graft/registry/table.hpp>
#include <memory>

namespace graft {

/// A table that owns the layers below it. Copies share them.
template <class Entry> class table_stack : public table<Entry> {
 public:
  /// `owner` keeps alive what `top` points to, for a table that is made at run time.
  table_stack(const table<Entry>& top, std::shared_ptr<const void> owner = nullptr)
      : table<Entry>(top), owner_(std::move(owner)) {
    if (top.below_ != nullptr) lay_on(*top.below_);
  }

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

  [[nodiscard]] const table_stack& operator*() const { return *this; }
  const table_stack* operator->() const { return this; }

  [[nodiscard]] result<table_stack> over(const table_stack& base) const {
    result<table_stack> lower = lower_ != nullptr ? lower_->over(base) : base;
    if (!lower) return lower;
    for (const auto& old : lower->rows())
      for (const registration& added : this->operators_)
        if (!added.replaces && detail::clash(*added.decl, *old.decl))
          return failure(error_kind::request, {*added.decl, " is already registered for opsets ", old.decl->opsets,
                                               "; use graft::replacing<Op> to replace it"});
    table_stack out = *this;
    out.lay_on(*lower);
    return out;
  }

 private:
  void lay_on(const table_stack& lower) {
    lower_ = std::make_shared<const table_stack>(lower);
    this->below_ = lower_.get();
  }

  std::shared_ptr<const void> owner_;
  std::shared_ptr<const table_stack> lower_;
};

}  // namespace graft
