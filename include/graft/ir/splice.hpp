// Copying one graph into another: the inlining of functions and of branches.
#pragma once

#include <graft/ir/functions.hpp>
#include <graft/ir/order.hpp>
#include <graft/support/function_ref.hpp>
#include <graft/support/limits.hpp>

namespace graft {

namespace detail {
using renaming = function_ref<std::string(std::string_view)>;
using attribute_change = function_ref<attribute_list(const attribute_list&)>;

[[nodiscard]] graph renamed(const graph& source, renaming rename, attribute_change change);

[[nodiscard]] attribute_list renamed(const attribute_list& attributes, renaming rename, attribute_change change);

/// Adds the names that the subgraphs of `op` use to `names`, so that no fresh name is one of them.
void reserve_inner_names(value_table& names, const node& op);
}  // namespace detail

/// Appends the contents of `body` to `target` under fresh names, so that they compute the outputs of `caller` from its
/// inputs. `caller` must not be among the nodes of `target`.
void splice(graph& target, const graph& body, const node& caller);

/// Replaces every call of a model-local function by its body.
result<> inline_functions(model& target);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/splice.ipp>
#endif
