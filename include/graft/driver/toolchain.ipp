#pragma once

#include <graft/driver/toolchain.hpp>

namespace graft::driver {

GRAFT_INLINE result<toolchain> toolchain::over(const toolchain& base) const {
  toolchain out = *this;
  result<> verdict;
  const auto lay = [&]<class Entry>(table_stack<Entry> toolchain::* pass) {
    const result<table_stack<Entry>> stacked = (this->*pass).over(base.*pass);
    if (stacked)
      out.*pass = *stacked;
    else if (verdict)
      verdict = stacked.error();
  };
  lay(&toolchain::rules);
  lay(&toolchain::inferers);
  lay(&toolchain::lowerings);
  lay(&toolchain::raisings);
  lay(&toolchain::simplifications);
  lay(&toolchain::contracts);
  lay(&toolchain::streams);
  if (!verdict) return verdict.error();
  rewrite_set both = all_rewrites();
  both.add(base.rewrites);
  out.rewrites = std::move(both.named);
  return out;
}

GRAFT_INLINE rewrite_set toolchain::all_rewrites() const {
  rewrite_set out;
  out.named = rewrites;
  out.rules = *simplifications;
  return out;
}

}  // namespace graft::driver
