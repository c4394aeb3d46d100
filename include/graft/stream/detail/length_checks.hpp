// The conditions on the length of a signal. No step has that length as a dim, so it takes checks of its own.
#pragma once

#include <graft/expr/prove.hpp>
#include <graft/rewrite/pieces.hpp>
#include <graft/stream/detail/pass.hpp>

namespace graft::detail {

class length_checker {
 public:
  length_checker(const piece_source& source, streaming_pass& pass)
      : known_(*source.plain.known), pass_(pass), out_(pass.writer()) {
    for (const assumption& stated : source.origin.known->bound_inputs().conditions) add(stated.holds, stated.text);
    for (const analysis* one : {source.origin.known.get(), &known_})
      for (const guard& bound : one->presumptions()) add(bound.holds);
    for (const guard& needed : source.origin.probe->guards()) add(needed.holds);
    conditions_.push_back({out_.checked_length() >= 1, concat({out_.time(), " >= 1"})});
    for (const condition relied_on : out_.assumptions()) add(relied_on);
    // A condition that allows only some lengths is also a bound, which need not wait for the end.
    if (const std::int64_t longest = bounds(out_.time()).hi; longest < limits::stream_length)
      conditions_.push_back({out_.checked_length() <= longest, concat({out_.time(), " <= ", longest})});
  }

  /// It also lists the conditions that matter, and those of them that nothing checks.
  void write(checking how, std::vector<std::string>& assumed, std::vector<std::string>& unchecked) {
    std::vector<condition> taken;
    // A step with nothing but zeros is a usual way to warm a runtime up, and its length is 0.
    const condition is_idle = leaves_no_output(out_.checked_length() >= 1) && out_.checked_length() <= 0;
    for (const auto& [holds, text] : conditions_) {
      if (follows(holds, taken)) continue;
      assumed.push_back(text);
      if (leaves_no_output(holds)) continue;
      taken.push_back(holds);
      if (how == checking::by_nodes && out_.can_compute(holds.form()))
        out_.check_length(out_.is_upper_bound(holds) ? holds : holds || is_idle, text);
      else
        unchecked.push_back(text);
    }
  }

 private:
  [[nodiscard]] expr at_checked_length(expr e) const {
    return substitute(e, [&](expr symbol) {
      const expr size = known_.space().symbols.find_symbol(symbol_name(symbol));
      return substitute(size.is_same_formula(out_.time()) ? size : simplified(size), out_.time(),
                        out_.checked_length());
    });
  }

  void add(condition holds, const std::string& text = {}) {
    if (!is_computable(holds.form())) return;
    const expr form = at_checked_length(holds.form());
    if (mentions(form, out_.checked_length()))
      conditions_.push_back({condition(form), text.empty() ? to_string(holds) : text});
  }

  /// Only a bound that is checked from the start can stand in for another.
  [[nodiscard]] bool follows(condition holds, std::span<const condition> taken) const {
    const bool is_bound = out_.is_upper_bound(holds);
    return std::ranges::any_of(
        taken, [&](condition other) { return provable(holds || !other) && (!is_bound || out_.is_upper_bound(other)); });
  }

  /// A signal that is too short for a window has no output that could be wrong.
  [[nodiscard]] bool leaves_no_output(condition holds) const {
    return std::ranges::all_of(known_.source().main.outputs, [&](const declaration& output) {
      const streamed_value* signal = pass_.streamed(output.value);
      return signal == nullptr || provable(holds || at_checked_length(signal->length) <= 0);
    });
  }

  const analysis& known_;
  const streaming_pass& pass_;
  stream_writer& out_;
  std::vector<assumption> conditions_;
};

}  // namespace graft::detail
