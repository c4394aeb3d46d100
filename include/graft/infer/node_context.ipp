#pragma once

#include <graft/expr/presume.hpp>
#include <graft/expr/walk.hpp>
#include <graft/infer/node_context.hpp>

namespace graft {

GRAFT_INLINE const shape& detail::input_shapes::of(std::span<const fact> inputs, std::size_t port) {
  if (port >= first_.size() && others_.empty())
    others_.resize(std::max(inputs.size(), first_.size()) + 1 - first_.size());
  // All ports that the node lacks share the last shape, which stays empty.
  shape& kept = port < first_.size() ? first_[port] : others_[std::min(port - first_.size(), others_.size() - 1)];
  if (kept.empty() && port < inputs.size()) kept.append(inputs[port].dims);
  return kept;
}

GRAFT_INLINE void node_context::unsupported(text_parts why) const { fail(status::unsupported, why); }

GRAFT_INLINE void node_context::invalid(text_parts why) const { fail(status::invalid, why); }

GRAFT_INLINE void node_context::warn(text_parts message) const {
  if (ok()) space().warnings.push_back(concat(message));
}

GRAFT_INLINE void node_context::dispute(text_parts message) const {
  warn(message);
  call_->disputed = true;
}

[[gnu::noinline]] GRAFT_INLINE void node_context::require(condition needed, text_parts otherwise) const {
  if (!ok() || proved(needed)) return;
  check_formula(needed.form());
  if (!ok()) return;
  needed = simplified(needed);
  if (proved(needed) || !needed.known()) return;
  if (!assume(needed)) return invalid(otherwise);
  space().guards.push_back({needed});
}

[[gnu::noinline]] GRAFT_INLINE expr node_context::same(expr a, expr b, const char* what) const {
  if (identical(a, b)) return a;
  for (const expr size : {a, b}) check_formula(size);
  if (!a.known() || !b.known()) return a.known() ? a : b;
  require(equal(a, b), {"expected equal ", what, ", found ", a, " and ", b});
  return simplified(b.is_constant() || origin_of(b) < origin_of(a) ? b : a);
}

[[gnu::noinline]] GRAFT_INLINE const shape& node_context::dims(std::size_t port) const {
  if (!has(port)) {
    check_port(port);
    invalid({"expected input ", port, ", found none"});
  } else if (!input(port).ranked) {
    missed(port, "rank");
  }
  return call_->shapes.of(call_->inputs, port);
}

[[gnu::noinline]] GRAFT_INLINE const shape& node_context::dims(std::size_t port, std::size_t least,
                                                               std::size_t most) const {
  const shape& out = dims(port);
  if (least <= out.size() && out.size() <= most) return out;
  const std::string upper = least == most ? "" : most == limits::rank ? " or more" : concat({" to ", most});
  invalid({"expected input ", port, " to have rank ", least, upper, ", found ", out});
  return out;
}

[[gnu::noinline]] GRAFT_INLINE bool node_context::has_value(std::size_t port) const {
  if (!input(port).has_value && input(port).constant != nullptr) call_->inputs[port] = space().with_value(input(port));
  return input(port).has_value;
}

[[gnu::noinline]] GRAFT_INLINE expr_list node_context::integers(std::size_t port) const {
  expr_list out;
  if (has_value(port)) {
    for (const element item : input(port).value) out.push_back(item.integer());
  } else {
    if (!input(port).count()) missed(port, "length");
    out = expr_list::filled(to_index(input(port).count().value_or(0)), expr());
  }
  if (out.overflowed()) unsupported({"input ", port, " is a list longer than any shape"});
  if (std::ranges::any_of(out, [](expr item) { return !item.known(); })) call_->blamed = port;
  return out;
}

[[gnu::noinline]] GRAFT_INLINE integer_list node_context::constants(std::size_t port) const {
  integer_list out;
  for (const expr item : integers(port)) {
    if (!item.is_constant()) missed(port, "value");
    out.push_back(item.constant().value_or(0));
  }
  return out;
}

GRAFT_INLINE bool node_context::is_constant(std::size_t port) const {
  return has_value(port) &&
         std::all_of(value(port).begin(), value(port).end(), [](element item) { return item.literal().has_value(); });
}

[[gnu::noinline]] GRAFT_INLINE element node_context::single(std::size_t port) const {
  if (has_value(port) && input(port).value.size() == 1 && input(port).value[0].known()) return input(port).value[0];
  if (has(port))
    call_->blamed = port;
  else
    check_port(port);
  return {};
}

[[gnu::noinline]] GRAFT_INLINE std::size_t node_context::axis(std::int64_t given, std::size_t rank) const {
  const std::int64_t count = to_signed(rank);
  check(-count <= given && given < count, {"expected an axis of a tensor of rank ", rank, ", found ", given});
  return ok() ? to_index(given < 0 ? given + count : given) : 0;
}

[[gnu::noinline]] GRAFT_INLINE integer_list node_context::axes(const integer_list& given, std::size_t rank) const {
  integer_list out;
  for (const std::int64_t item : given) {
    const std::int64_t position = to_signed(axis(item, rank));
    check(!out.contains(position), {"expected distinct axes, found ", given});
    out.push_back(position);
  }
  return out;
}

GRAFT_INLINE void node_context::allow_empty(std::size_t port, std::size_t dim) const {
  if (dim >= input(port).dims.size()) return;
  if (input(port).input_dims == nullptr || space().purpose() != analysis_purpose::report) return;
  const expr declared = input(port).input_dims[dim];
  if (!symbol_name(declared).empty() && declared_range(declared).lo > 0) space().may_be_zero.push_back(declared);
}

[[gnu::noinline]] GRAFT_INLINE void node_context::set(std::size_t port, const fact& inferred) const {
  if (!output(port).present()) {
    call_->set_stray_port =
        call_->set_stray_port || (call_->decl != nullptr && !detail::has_port(call_->decl->outputs, port));
    return;
  }
  for (const expr dim : inferred.dims) check_formula(dim);
  if (ok()) call_->outputs[port] = space().adopted(inferred);
}

[[gnu::noinline]] GRAFT_INLINE void node_context::set(std::size_t port, const shape& dims) const {
  if (dims.overflowed()) unsupported({"the rank is above ", limits::rank});
  set(port, output(port).present() ? space().tensor_of(output(port).type, dims) : fact{});
}

[[gnu::noinline]] GRAFT_INLINE std::span<element> node_context::set_value(std::size_t port, const shape& dims) const {
  const std::optional<std::size_t> count = space().small_count(dims);
  if (!count || dims.overflowed()) unsupported({"the result is not a small tensor"});
  if (!ok() || !output(port).present()) return {};
  set(port, dims);
  const std::span<element> elements = space().make<element>(*count);
  call_->outputs[port].value = elements;
  call_->outputs[port].has_value = true;
  return elements;
}

GRAFT_INLINE void node_context::set_extremes(std::size_t port, expr least, expr most) const {
  const auto wraps = [&](expr end) {
    return output(port).type == dtype::int32 && end.known() && !presume(end, int32_range, presumption_kind::no_wrap);
  };
  if (!ok() || !output(port).present() || wraps(least) || wraps(most)) return;
  const std::array ends{least, most};
  call_->outputs[port].extremes = least.known() || most.known() ? space().keep<expr>(ends) : std::span<expr>();
}

GRAFT_INLINE void node_context::set_ceiling(std::size_t port, expr most) const {
  if (ok() && output(port).present() && space().purpose() == analysis_purpose::report)
    call_->outputs[port].ceiling = most;
}

[[gnu::noinline]] GRAFT_INLINE expr node_context::data_size(std::string_view hint, expr most,
                                                            std::int64_t least) const {
  if (identical(most, least)) return most;
  const expr size =
      space().fresh(hint, symbol_origin::data, {least, most.known() ? std::max(least, bounds(most).hi) : int64_max});
  if (!most.known()) return size;
  (void)assume(size <= most);
  // The maximum keeps the bound true outside a subgraph too, where the size means nothing.
  space().symbols.data_bounds.emplace(symbol_name(size), max(most, least));
  return size;
}

GRAFT_INLINE void node_context::fail(status state, text_parts why) const {
  if (!ok()) return;
  call_->state = state;
  call_->reason = concat(why);
}

GRAFT_INLINE void node_context::blame_rule(text_parts what) const {
  if (!ok()) return;
  invalid({"its rule has a fault: ", concat(what)});
  call_->rule_at_fault = true;
}

GRAFT_INLINE void node_context::check_port(std::size_t port) const {
  if (call_->decl != nullptr && !detail::has_port(call_->decl->inputs, port))
    blame_rule({"it reads input ", port, ", which the schema of ", *call_->decl, " lacks"});
}

GRAFT_INLINE void node_context::check_formula(expr given) const {
  if (given.node() != nullptr && given.node()->owner != &space().symbols)
    return blame_rule({"it uses a formula of another workspace"});
  if (!given.is_out_of_range()) return;
  // An input of unknown rank has no dims at all, and reading one is how rules leave a size unknown.
  const auto has_rank = [](const fact& one) { return one.ranked || !one.present(); };
  if (std::ranges::all_of(inputs(), has_rank))
    blame_rule({"it reads past the end of a shape or a list, with the inputs ", join(inputs()),
                "; it should check the rank first"});
}

GRAFT_INLINE void node_context::missed(std::size_t port, const char* what) const {
  if (!has(port)) check_port(port);
  if (ok()) call_->blamed = port;
  unsupported({"the ", what, " of input ", port, " is not known"});
}

}  // namespace graft
